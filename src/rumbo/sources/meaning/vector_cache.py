"""Vectors kept by the text that they stand for, so that no text is encoded twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from rumbo.errors import RumboError
from rumbo.sources.meaning.encoder import Encoder, Vectors

_BATCH = 64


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
