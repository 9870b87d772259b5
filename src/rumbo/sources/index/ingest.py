"""Reading files into rows for the index, on every core."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from rumbo.errors import RumboError
from rumbo.messages import Language, Message, joined
from rumbo.sources.index.entry import make_entry
from rumbo.sources.index.focus import DocumentIdentity, identity_of
from rumbo.sources.index.inverted import IndexRow, make_row
from rumbo.sources.index.walk import source_name
from rumbo.sources.index.workers import WorkerFailure, map_in_processes, report, usable_cores
from rumbo.sources.ocr import Ocr
from rumbo.sources.readers import read_file
from rumbo.sources.splitting import split_into_passages

T = TypeVar("T")

SECONDS_PER_FILE = 300

# Starting a process takes about as long as reading this much.
_BYTES_PER_PROCESS = 500_000
_BYTES_PER_FILE = 2_000
_OPENING_PASSAGES = 100
# The other formats are binary. A damaged one can crash its parser however small it is.
_PLAIN_FORMATS = (".txt", ".md", ".markdown", ".rst", ".html", ".htm", ".csv", ".tsv", ".json", ".jsonl")


class FileSummary(msgspec.Struct, array_like=True, frozen=True):
    """What reading one file gave."""

    title: str = ""
    languages: dict[Language, int] = {}
    """How many passages are in each language."""
    length: int = 0
    problem: Message | None = None
    """Why it, or a part of it such as a scanned page, could not be read."""
    retry: bool = False
    """Whether the problem may pass while the file stays the same."""
    date: str | None = None
    status: str = ""
    pages: int | None = None
    identity: DocumentIdentity = DocumentIdentity()

    @property
    def passages(self) -> int:
        return sum(self.languages.values())


def read_files(sizes: Mapping[str, int], ocr: Ocr) -> Iterator[tuple[str, FileSummary, list[IndexRow]]]:
    """Each of the files, given with their sizes, in any order."""
    for path, result in read_each(read_rows, sizes, ocr):
        yield (path, result, []) if isinstance(result, FileSummary) else (path, *result)


def read_each(
    read: Callable[[str, Ocr], T], sizes: Mapping[str, int], ocr: Ocr
) -> Iterator[tuple[str, T | FileSummary]]:
    """What `read` makes of each file, in any order, or else a summary with its problem."""
    ocr.forget_unused()
    attempt = partial(_safely, read, replace(ocr, on_progress=report))
    # The largest go first, so that no core is left with one of them at the end.
    paths = sorted(sizes, key=lambda path: (-sizes[path], path))
    worth = (sum(sizes.values()) + _BYTES_PER_FILE * len(sizes)) // _BYTES_PER_PROCESS
    if not worth:
        yield from ((path, attempt(path)) for path in paths if path.lower().endswith(_PLAIN_FORMATS))
        paths = [path for path in paths if not path.lower().endswith(_PLAIN_FORMATS)]
    processes = max(1, min(worth, usable_cores(), len(paths)))
    for path, result in map_in_processes(
        attempt, paths, processes=processes, seconds=SECONDS_PER_FILE, on_progress=ocr.on_progress
    ):
        yield path, _failed(path, result) if isinstance(result, WorkerFailure) else result


def read_rows(path: str, ocr: Ocr) -> tuple[FileSummary, list[IndexRow]]:
    document = read_file(Path(path), ocr)
    entries = [make_entry(passage) for passage in split_into_passages(document, source_name(path))]
    rows = [make_row(entry) for entry in entries]
    languages = dict(Counter(entry.passage.language for entry in entries))
    problem = _storable(joined(each.reason for each in document.unreadable)) if document.unreadable else None
    opening = " ".join([entry.passage.text for entry in entries[:_OPENING_PASSAGES]])
    summary = FileSummary(
        title=document.title,
        languages=languages,
        length=sum(entry.length for entry in entries),
        problem=problem,
        date=document.date,
        status=document.status,
        pages=document.pages,
        identity=identity_of(source_name(path), document.title, opening),
    )
    return summary, rows


def _safely(read: Callable[[str, Ocr], T], ocr: Ocr, path: str) -> T | FileSummary:
    try:
        return read(path, ocr)
    except RumboError as error:
        return FileSummary(problem=_storable(error.text), retry=error.code == "file_unreadable")
    except Exception:  # One file must not cost the user the rest.
        return _failed(path, WorkerFailure.CRASHED)


def _storable(message: Message) -> Message:
    return Message(source_name(message.en), source_name(message.es))


def _failed(path: str, failure: WorkerFailure) -> FileSummary:
    name = source_name(Path(path).name)
    if failure is WorkerFailure.TOO_SLOW:
        slow = Message(
            f"“{name}” takes too long to read. Split it, or save it in another format.",
            f"«{name}» tarda demasiado en leerse. Divídelo o guárdalo en otro formato.",
        )
        return FileSummary(problem=slow)
    crashed = Message(
        f"“{name}” made its reader crash, so it is probably damaged. Save it again.",
        f"«{name}» ha hecho fallar a su lector; es probable que esté dañado. Guárdalo de nuevo.",
    )
    return FileSummary(problem=crashed, retry=True)
