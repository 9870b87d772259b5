"""From the `embeddings` setting to an encoder."""

import re
from functools import lru_cache
from pathlib import Path
from threading import Lock

from rumbo.messages import Message
from rumbo.paths import typed_path
from rumbo.progress import Listener, Progress
from rumbo.sources.meaning.encoder import Encoder, unavailable
from rumbo.sources.meaning.local import SETTINGS, WEIGHTS, LocalEncoder, weights_in

# Two letters at least, so that a Windows drive is not taken for a provider.
_PROVIDER = re.compile(r"[a-z_]{2,}:.+")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SECONDS = 30

_loading = Lock()
_local_encoder = lru_cache(maxsize=1)(LocalEncoder)


def load_encoder(name: str, on_progress: Listener) -> Encoder:
    """`name` is a folder, `provider:name`, or a Hugging Face model, which is downloaded the first time."""
    if _PROVIDER.fullmatch(name):
        from rumbo.sources.meaning.provider import ProviderEncoder

        return ProviderEncoder(name)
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
