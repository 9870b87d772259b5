"""What turns text into vectors."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.providers import without_secrets

Vectors = NDArray[np.float32]

_LONGEST_DETAIL = 240


class Encoder(Protocol):
    identity: str
    """Changes whenever the vectors would."""
    window: int
    """How many words one vector stands for well."""

    def encode_passages(self, texts: Sequence[str]) -> Vectors: ...

    def encode_query(self, text: str) -> Vectors: ...


def unavailable(name: str, cause: Message | Exception) -> RumboError:
    if isinstance(cause, Exception):
        detail = shorten(without_secrets(str(cause)) or type(cause).__name__, _LONGEST_DETAIL).rstrip(".")
        cause = Message(detail, detail)
    return RumboError(
        "embeddings_unavailable",
        f"Cannot search by meaning with “{name}”: {cause.en}. "
        "Check RUMBO_EMBEDDINGS, or unset it to search by words only.",
        f"No se puede buscar por significado con «{name}»: {cause.es}. "
        "Revisa RUMBO_EMBEDDINGS, o quítalo para buscar solo por palabras.",
    )
