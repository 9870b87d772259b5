"""Reading and writing a project file, in the format that its suffix names."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError, cause_of
from rumbo.exchange.rows import Contents
from rumbo.files.errors import RefusedError
from rumbo.messages import Message
from rumbo.project.names import checked

LARGEST_MB = 200
T = TypeVar("T")


class Format(NamedTuple):
    """`read` takes the bytes, the file's name and the reader's country, and also returns what it could not carry over.

    `omitted` says what `write` leaves out.
    """

    read: Callable[[bytes, str, str | None], tuple[Contents, list[Message]]]
    write: Callable[[Contents], bytes] | None = None
    omitted: Callable[[Contents], list[Message]] | None = None


def _lazy(module: str, function: str) -> Callable[..., Any]:
    """A format's libraries are imported only when it is used."""
    return lambda *arguments: getattr(import_module(f"rumbo.exchange.{module}"), function)(*arguments)


def _both_ways(reader: str, writer: str, write: str = "write") -> Format:
    return Format(_lazy(reader, "read"), _lazy(writer, write), _lazy(writer, "omitted"))


FORMATS = {
    ".json": Format(_lazy("json_files", "read"), _lazy("json_files", "write")),
    ".csv": _both_ways("tables.csv_file", "tables.csv_file"),
    ".tsv": _both_ways("tables.csv_file", "tables.csv_file", "write_with_tabs"),
    ".xlsx": _both_ways("tables.excel_file", "tables.excel_file"),
    ".xlsm": Format(_lazy("tables.excel_file", "read")),
    ".xls": Format(_lazy("tables.excel_file", "read")),
    ".xml": _both_ways("msproject.reading", "msproject.writing"),
}


def read_project(path: Path, country: str | None) -> tuple[Contents, list[Message]]:
    read = _format_of(path, FORMATS).read
    return read_file(path, lambda data, name: read(data, name, country))


def is_calendar(path: Path) -> bool:
    """Calendars are merged by UID, a whole series at a time, so they do not pass through rows."""
    return Path(checked(str(path))).suffix.lower() in (".ics", ".ical")


def read_file(path: Path, read: Callable[[bytes, str], T]) -> T:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_MB * 2**20 + 1)
    except OSError as error:
        cause = cause_of(error)
        raise RumboError(
            "unreadable_file",
            f"Cannot read {path}: {cause.en}. Check the path.",
            f"No se puede leer {path}: {cause.es}. Revisa la ruta.",
        ) from None
    if len(data) > LARGEST_MB * 2**20:
        raise RumboError(
            "too_large",
            f"{path.name} is larger than {LARGEST_MB} MB. Split it into several files.",
            f"{path.name} ocupa más de {LARGEST_MB} MB. Divídelo en varios archivos.",
        )
    try:
        return read(data, path.name)
    except RefusedError as refusal:
        raise refusal.named(path.name) from refusal.__cause__


def require_writable_format(path: Path) -> None:
    if not is_calendar(path):
        _format_of(path, {suffix: each for suffix, each in FORMATS.items() if each.write})


def write_project(contents: Contents, path: Path) -> list[Message]:
    """Returns what was left out."""
    _, write, omitted = FORMATS[path.suffix.lower()]
    assert write is not None
    save_file(path, write(contents))
    return omitted(contents) if omitted else []


def _format_of(path: Path, formats: dict[str, Format]) -> Format:
    checked(str(path))
    if path.suffix.lower() not in formats:
        known = ", ".join([*formats, ".ics"])
        raise RumboError(
            "unknown_format",
            f"“{path.name}” is not in a project format. Use a name that ends in {known}.",
            f"«{path.name}» no tiene un formato de proyecto. Usa un nombre que termine en {known}.",
        )
    return formats[path.suffix.lower()]
