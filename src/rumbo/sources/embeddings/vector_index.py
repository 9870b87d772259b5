"""Passages as vectors, cached by their text, and how similar a query is to each."""

import hashlib
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from math import ceil
from pathlib import Path

import numpy as np

from rumbo.errors import RumboError
from rumbo.language.sentences import split_sentences
from rumbo.messages import Message, say
from rumbo.progress import Listener, Progress
from rumbo.settings import Settings
from rumbo.sources.embeddings.encoder import Encoder, Vectors
from rumbo.sources.embeddings.loader import load_encoder
from rumbo.sources.index.entry import heading_of
from rumbo.sources.passage import Passage

_BATCH = 64

# Each model has its own similarity for unrelated texts, from 0 to 0.8. These show what it is.
_UNRELATED = [
    "The kettle was left on the stove all afternoon.",
    "Los tipos de interés subieron dos veces el año pasado.",
    "A defender was sent off shortly before half time.",
    "Las ballenas migran al sur cuando llega el invierno.",
    "The update fixes a fault in the printer driver.",
    "El tribunal aplazó la vista hasta nuevo aviso.",
    "Her second novel is set in a mountain village.",
    "La vacuna se administra en dos dosis.",
]
_LONGEST_QUERY = 4000


def cached_vectors(folder: Path, encoder: Encoder, texts: Sequence[str], on_encoded: Callable[[int], None]) -> Vectors:
    """The texts' unit vectors. They are saved a batch at a time, so an interruption loses only one.

    `on_encoded` is told how many texts are done after each batch that had some to encode.
    """
    path = folder / f"{_key(encoder.identity).hex()}.db"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            return _fill(db, encoder, texts, on_encoded)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise RumboError(
                "index_unwritable",
                f"Cannot write to {path}: {error}. Free some space, or set RUMBO_HOME.",
                f"No se puede escribir en {path} ({error.sqlite_errorname}). Libera espacio o cambia RUMBO_HOME.",
            ) from None
    path.unlink(missing_ok=True)
    return cached_vectors(folder, encoder, texts, on_encoded)


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def _fill(db: sqlite3.Connection, encoder: Encoder, texts: Sequence[str], on_encoded: Callable[[int], None]) -> Vectors:
    db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    packed = bytearray()
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        keys = [_key(text) for text in batch]
        known = dict(db.execute(f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(keys))})", keys))
        if missing := {key: text for key, text in zip(keys, batch, strict=True) if key not in known}:
            vectors = unit(encoder.encode_passages(list(missing.values()))).astype(np.float16)
            encoded = {key: vector.tobytes() for key, vector in zip(missing, vectors, strict=True)}
            with db:
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", encoded.items())
            known |= encoded
            on_encoded(start + len(batch))
        packed += b"".join(known[key] for key in keys)
    return np.frombuffer(packed, np.float16).reshape(len(texts), -1).astype(np.float32)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


class Similarity:
    """How close each passage is to one query: 0 for an unrelated text, 1 for the same text."""

    def __init__(self, ids: list[str], places: dict[str, int], sources: list[str], values: Vectors) -> None:
        self._ids, self._places, self._sources, self._values = ids, places, sources, values
        self.highest = float(values.max())

    def of(self, passage_id: str) -> float:
        return float(self._values[self._places[passage_id]])

    def nearest(self, limit: int, within: Collection[str] | None = None) -> list[str]:
        count, values = min(limit, len(self._ids)), self._values
        if within is not None:
            wanted = set(within)
            values = np.where([source in wanted for source in self._sources], values, -1)
        return [self._ids[place] for place in np.argpartition(-values, count - 1)[:count]]


class VectorIndex:
    def __init__(self, name: str, settings: Settings, passages: Iterable[Passage], on_progress: Listener) -> None:
        self._encoder = load_encoder(name, settings, on_progress)
        self._ids: list[str] = []
        self._sources: list[str] = []
        texts, starts = list(_UNRELATED), []
        for passage in passages:
            self._ids.append(passage.id)
            self._sources.append(passage.source)
            starts.append(len(texts))
            texts += _windows(passage, self._encoder.window)
        self._starts = np.array(starts)
        self._places = {passage_id: place for place, passage_id in enumerate(self._ids)}

        label = say("Search by meaning", "Búsqueda por significado")
        had_work = False

        def report(done: int) -> None:
            nonlocal had_work
            had_work = True
            on_progress(
                Progress("meaning", label, Message("encoding passages", "codificando pasajes"), done, len(texts))
            )

        self._vectors = cached_vectors(settings.folder("vectors"), self._encoder, texts, report)
        if had_work:
            on_progress(Progress("meaning", label, Message("ready", "lista"), finished=True))
        self._encode_query = lru_cache(maxsize=256)(self._encoder.encode_query)

    def closeness(self, query: str) -> Similarity:
        cosines = self._vectors @ unit(self._encode_query(query[:_LONGEST_QUERY].encode(errors="replace").decode()))
        floor = min(float(np.median(cosines[: len(_UNRELATED)])), 0.99)
        best = np.maximum.reduceat(cosines, self._starts)
        return Similarity(self._ids, self._places, self._sources, np.clip((best - floor) / (1 - floor), 0, 1))


def _windows(passage: Passage, size: int) -> Iterator[str]:
    """The text in even runs of whole sentences, since a small model blurs a long text."""
    total = len(passage.text.split())
    share = total / max(1, ceil(total / size))
    heading = heading_of(passage)
    window: list[str] = []
    for sentence in split_sentences(passage.text, passage.language):
        more = sentence.split()
        if window and len(window) + len(more) / 2 > share:
            yield f"{heading}. {' '.join(window)}".lstrip(". ")
            window = []
        window += more
    yield f"{heading}. {' '.join(window)}".lstrip(". ")
