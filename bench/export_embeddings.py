"""Exports a sentence-transformers model to a folder that RUMBO_EMBEDDINGS can name.

    python bench/export_embeddings.py FOLDER [--model NAME]

It is for models that are published without ONNX files, and for machines that cannot download those.
Run it in an environment of its own: pip install torch transformers onnx onnxruntime
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoModel, AutoTokenizer

SETTINGS = ["sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json"]


class TokenVectors(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, input_ids, attention_mask):
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(name, folder):
    source = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    model = TokenVectors(AutoModel.from_pretrained(source, attn_implementation="eager")).eval()
    sample = AutoTokenizer.from_pretrained(source)(["Uno", "One, two"], padding=True, return_tensors="pt")
    inputs, outputs = ["input_ids", "attention_mask"], ["last_hidden_state"]
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch) / "model.onnx"
        torch.onnx.export(
            model,
            tuple(sample[each] for each in inputs),
            full,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={each: {0: "texts", 1: "tokens"} for each in inputs + outputs},
            dynamo=False,
        )
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read as it loads.
        from onnxruntime.quantization import QuantType, quantize_dynamic

        quantize_dynamic(full, folder / "model_quantized.onnx", weight_type=QuantType.QInt8, per_channel=True)
    for each in ["tokenizer.json", *SETTINGS]:
        if (source / each).exists():
            shutil.copyfile(source / each, folder / each)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    arguments = parser.parse_args()
    export(arguments.model, arguments.folder)
    print(f"RUMBO_EMBEDDINGS={arguments.folder.absolute()}")
