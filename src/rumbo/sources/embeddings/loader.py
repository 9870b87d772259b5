"""Loads the encoder that the `embeddings` setting names. A sentence-transformers model runs here, in ONNX form."""

import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from rumbo.messages import Message
from rumbo.paths import typed_path
from rumbo.progress import Listener, Progress
from rumbo.settings import Settings
from rumbo.sources.embeddings.encoder import Encoder, Vectors, unavailable
from rumbo.sources.index.workers import usable_cores

WEIGHTS = [
    f"{folder}{name}.onnx" for name in ("model_quantized", "model_quint8_avx2", "model") for folder in ("onnx/", "")
]
"""Where models keep their weights. The 8-bit ones come first: they are a quarter of the size, and faster."""

SETTINGS = ["tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json"]

INCOMPLETE = Message("it has no ONNX model with a tokenizer.json", "no tiene un modelo ONNX con su tokenizer.json")

_MOST_TOKENS = 128
# An export with this output has the model's pooling inside, and any layers that follow it.
_POOLED = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Vectors], Any]] = {
    "cls": lambda by_token: by_token[0],
    "lasttoken": lambda by_token: by_token[-1],
    "max": lambda by_token: by_token.max(axis=0),
    "mean": lambda by_token: by_token.mean(axis=0),
    "mean_sqrt_len": lambda by_token: by_token.mean(axis=0),  # It differs only in length.
}


def weights_in(folder: Path) -> Path | None:
    """The model's weights, if the folder holds all that it takes to run them."""
    found = (folder / name for name in WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / "tokenizer.json").is_file() else None


class LocalEncoder:
    window = 50

    def __init__(self, name: str, folder: Path) -> None:
        weights = weights_in(folder)
        if weights is None:
            raise unavailable(name, INCOMPLETE)
        self._name = name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            pooling = _pooling(_settings(folder / "1_Pooling/config.json"))
            prompts = _settings(folder / "config_sentence_transformers.json").get("prompts", {})
        except Exception as error:  # Neither library has a base class for its errors.
            raise unavailable(name, error) from None
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._query_prompt = prompts.get("query", "")
        self._passage_prompt = prompts.get("document") or prompts.get("passage", "")
        outputs = [each.name for each in self._session.get_outputs()]
        self._output: str = _POOLED if _POOLED in outputs else outputs[0]
        pooling = "mean" if self._output == _POOLED else pooling  # The mean of its one vector.
        if pooling not in _POOLINGS:
            raise unavailable(
                name, Message(f"its pooling, {pooling}, is not supported", f"no se admite su pooling, {pooling}")
            )
        self._pool = _POOLINGS[pooling]
        status = weights.stat()
        self.identity = f"{weights.resolve()} {status.st_size} {status.st_mtime_ns} {pooling} {self._passage_prompt}"

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        # One text a call: nothing is spent on padding, and 8-bit scaling cannot depend on a text's neighbours.
        with ThreadPoolExecutor(usable_cores()) as threads:
            return np.stack(list(threads.map(self._encode, [self._passage_prompt + text for text in texts])))

    def encode_query(self, text: str) -> Vectors:
        return self._encode(self._query_prompt + text)

    def _encode(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(max_length=_MOST_TOKENS))
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        given["position_ids"] = list(range(len(tokens.ids)))
        try:
            output = self._session.run(
                [self._output], {name: np.array([given[name]], np.int64) for name in self._inputs}
            )
        except Exception as error:
            raise unavailable(self._name, error) from None
        return np.asarray(self._pool(np.atleast_2d(output[0][0])), np.float32)


def _pooling(settings: dict[str, Any]) -> str:
    """Newer settings name the mode, and older ones have a flag for each. Several are joined with a plus."""
    flagged = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "pooling_mode_" in key and on]
    modes = settings.get("pooling_mode") or flagged or "mean"
    return "+".join(re.sub("_tokens?$", "", mode) for mode in ([modes] if isinstance(modes, str) else modes))


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


# Two letters at least, so that a Windows drive is not taken for a provider.
_PROVIDER = re.compile(r"[a-z_]{2,}:.+")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SECONDS = 30

_loading = Lock()
_local_encoder = lru_cache(maxsize=1)(LocalEncoder)


def load_encoder(name: str, settings: Settings, on_progress: Listener) -> Encoder:
    """`name` is a folder, `provider:name`, or a Hugging Face model, which is downloaded the first time."""
    if _PROVIDER.fullmatch(name):
        from rumbo.sources.embeddings.provider import ProviderEncoder

        return ProviderEncoder(name, settings)
    with _loading:
        folder = typed_path(name)
        return _local_encoder(name, folder if folder.is_dir() else _from_hub(name, on_progress))


def _from_hub(name: str, on_progress: Listener) -> Path:
    if not _HUB_NAME.fullmatch(name):
        raise unavailable(
            name,
            Message(
                "it is not a folder, a Hugging Face model (owner/name) or provider:name",
                "no es una carpeta, un modelo de Hugging Face (autor/nombre) ni proveedor:nombre",
            ),
        )
    import huggingface_hub as hub

    try:
        # Not the hub's own cache: that is made of links, which onnxruntime refuses to follow to a model's data.
        folder = hub.cached_assets_path("rumbo", name)
        # Once downloaded, a model is used without asking the hub: searching stays offline and vectors stay valid.
        if not weights_in(folder):
            _download(name, folder, on_progress)
    except Exception as error:  # The hub's client also lets its HTTP library's errors through.
        raise unavailable(name, error) from None
    return folder


def _download(name: str, folder: Path, on_progress: Listener) -> None:
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    model = hub.model_info(name, timeout=_SECONDS)
    published = {each.rfilename for each in model.siblings or ()}
    weights = next((each for each in WEIGHTS if each in published), None)
    if weights is None or "tokenizer.json" not in published:
        return  # The encoder says what is missing.
    on_progress(Progress("download", name, Message("downloading", "descargando")))
    with disable_progress_bars():
        # The weights come last, so that having them means having the rest.
        for file in (*SETTINGS, f"{weights}_data", f"{weights}.data", weights):
            if file in published:
                hub.hf_hub_download(name, file, revision=model.sha, local_dir=folder)
    on_progress(Progress("download", name, Message("downloaded", "descargado"), finished=True))
