"""Keeping the index of one set of paths on disk, and up to date.

A manifest says which files the index holds and what the index's own files look like. If the two
disagree, after a crash or for any other reason, the index is rebuilt.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

import msgspec
import Stemmer
from filelock import FileLock, Timeout

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message, say
from rumbo.progress import Listener, Progress
from rumbo.settings import Settings
from rumbo.sources.index.ingest import FileSummary, read_files
from rumbo.sources.index.inverted import FORMAT, InvertedIndex, Snapshot
from rumbo.sources.index.walk import Stamp, source_name, stamp_of
from rumbo.sources.ocr import Ocr, is_installed

_UNUSED_SECONDS = 90 * 24 * 3600
_SECONDS_BETWEEN_SAVES = 15
_SECOND = 10**9


class _Manifest(msgspec.Struct):
    version: str
    folder: str
    parts: dict[str, tuple[int, int]] = {}
    files: dict[str, tuple[Stamp, FileSummary]] = {}


def update_index(
    settings: Settings, roots: tuple[str, ...], files: Mapping[str, Stamp], on_progress: Listener
) -> tuple[Snapshot, dict[str, FileSummary]]:
    """The index of exactly these files, and what each gave, by source."""
    listed = b"\0".join(map(os.fsencode, roots))
    index_dir = settings.folder("index") / hashlib.sha256(listed).hexdigest()[:24]
    lock = FileLock(index_dir.with_suffix(".lock"))
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting = Message("waiting for another process", "esperando a otro proceso")
            on_progress(_progress(waiting))
            lock.acquire()
        manifest, index = _load(index_dir) or _start_afresh(index_dir, listed)
        _catch_up(index_dir, manifest, index, files, Ocr.of(settings, on_progress), on_progress)
        (index_dir / "roots").touch()
        return index.snapshot(), {source: summary for source, (_, summary) in sorted(manifest.files.items())}
    except (OSError, ValueError) as error:  # tantivy reports a full disk as a ValueError.
        raise RumboError(
            "index_unwritable",
            f"Cannot write the index in {index_dir.parent}: {cause_of(error).en}. Free some space, or set RUMBO_HOME.",
            f"No se puede escribir el índice en {index_dir.parent}: {cause_of(error).es}. "
            "Libera espacio o cambia RUMBO_HOME.",
        ) from None
    finally:
        lock.release()


def _catch_up(
    index_dir: Path,
    manifest: _Manifest,
    index: InvertedIndex,
    files: Mapping[str, Stamp],
    ocr: Ocr,
    on_progress: Listener,
) -> None:
    stamps = {source_name(path): stamp for path, stamp in files.items()}
    stale = [source for source, (stamp, was) in manifest.files.items() if stamps.get(source) != stamp or was.retry]
    for source in stale:
        del manifest.files[source]
    unread = {path: stamp for path, stamp in files.items() if source_name(path) not in manifest.files}
    if not stale and not unread and manifest.parts:
        return
    _outwait_clock_tick(unread.values())
    results = enumerate(read_files({path: size for path, (size, _, _) in unread.items()}, ocr), 1)
    finished = False
    while not finished:
        saving_time = time.monotonic() + _SECONDS_BETWEEN_SAVES
        with index.writing() as writer:
            while stale:
                writer.remove(stale.pop())
            for done, (path, summary, rows) in results:
                writer.add(rows)
                manifest.files[source_name(path)] = unread[path], summary
                on_progress(_progress(Message("indexing", "indexando"), done, len(unread)))
                if time.monotonic() >= saving_time:
                    break
            else:
                finished = True
        manifest.parts = _parts(index_dir / manifest.folder)
        (index_dir / "manifest").write_bytes(msgspec.msgpack.encode(manifest))
    on_progress(_progress(Message("index up to date", "índice al día"), finished=True))


def _outwait_clock_tick(stamps: Iterable[Stamp]) -> None:
    """A file written again within one tick of the disk's clock keeps its stamp, so let the tick pass."""
    newest = max((max(modified, changed) for _, modified, changed in stamps), default=0)
    tick = 0.02 if newest % _SECOND else 2
    time.sleep(min(tick, max(0, newest / _SECOND + tick - time.time())))


def _load(index_dir: Path) -> tuple[_Manifest, InvertedIndex] | None:
    with suppress(OSError, ValueError):
        manifest = msgspec.msgpack.decode((index_dir / "manifest").read_bytes(), type=_Manifest)
        # Files that it does not list are what an interrupted update left, and are not part of the index.
        if manifest.version == _version() and manifest.parts.items() <= _parts(index_dir / manifest.folder).items():
            return manifest, InvertedIndex(index_dir / manifest.folder)
    return None


def _start_afresh(index_dir: Path, roots: bytes) -> tuple[_Manifest, InvertedIndex]:
    _forget_abandoned(index_dir.parent)
    shutil.rmtree(index_dir, ignore_errors=True)
    # A new name, because Windows will not delete files that another process is still searching.
    manifest = _Manifest(_version(), uuid4().hex[:8])
    (index_dir / manifest.folder).mkdir(parents=True)
    (index_dir / "roots").write_bytes(roots)
    return manifest, InvertedIndex(index_dir / manifest.folder)


def _forget_abandoned(folder: Path) -> None:
    """Deletes the indexes of paths that are gone or long unused: they hold a copy of the user's text."""
    for listed in folder.glob("*/roots"):
        with suppress(OSError):
            roots = [Path(os.fsdecode(root)) for root in listed.read_bytes().split(b"\0")]
            if time.time() - listed.stat().st_mtime > _UNUSED_SECONDS or not all(map(Path.exists, roots)):
                with FileLock(listed.parent.with_suffix(".lock"), blocking=False):
                    shutil.rmtree(listed.parent)


def _parts(folder: Path) -> dict[str, tuple[int, int]]:
    """The size and date of each of the index's files. The hidden ones are tantivy's locks and notes."""
    return {part.name: stamp_of(part.stat())[:2] for part in folder.glob("[!.]*")}


@cache
def _version() -> str:
    """A hash of the code that decides what an index holds. Installing OCR changes it, so that scans are then read."""
    package = Path(__file__).parents[2]
    patterns = [
        "language/words.py",
        "language/sentences.py",
        "sources/divisions.py",
        "sources/document.py",
        "sources/ocr/*.py",
        "sources/passage.py",
        "sources/splitting.py",
        "sources/table.py",
        "sources/readers/**/*.py",
        "sources/index/*.py",
    ]
    digest = hashlib.sha256(f"{FORMAT} {Stemmer.version()} {is_installed()}".encode())
    for pattern in patterns:
        for module in sorted(package.glob(pattern)):
            digest.update(module.read_bytes())
    return digest.hexdigest()


def _progress(stage: Message, done: int = 0, total: int = 0, finished: bool = False) -> Progress:
    return Progress("index", say("Documents", "Documentos"), stage, done, total, finished)
