"""Reading a plan or an outline that a person wrote, whatever kind of run it is for."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import category

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.files.errors import MAX_FILE_BYTES, RefusedError
from rumbo.messages import Message
from rumbo.paths import typed_path

MOST_SECTIONS = 60

_LONGEST_TITLE = 300
_LIST_MARK = re.compile(r"^(?:(?:#{1,6}|[-*+•–]|\d{1,2}(?:\.\d{1,2})*(?:\.-|[.)]))\s+)+")
_LONGEST_TEXT = 5_000_000
_DOCUMENT_MARKS = (b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")


def read_text(path: Path, left_out: list[Message] | None = None) -> str:
    """What a document has that is not in the text is added to `left_out`, or else refused."""
    from rumbo.files.text import decode

    try:
        with typed_path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith(_DOCUMENT_MARKS):
            from rumbo.workflows.shared.outline_document import outline_text

            text, missing = outline_text(data, path.name)
            if left_out is not None:
                left_out += missing
            elif missing:
                raise bad_plan(
                    f"{missing[0].en} Put the outline in a file of its own.",
                    f"{missing[0].es} Pon el índice en un archivo aparte.",
                )
            return text
        return decode(data[:_LONGEST_TEXT], None).lstrip("\ufeff")
    except RefusedError as error:
        raise error.named(str(path)) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreadable(path, error) from None


def read_plan_file(path: Path, left_out: list[Message] | None = None) -> Any:
    """What a TOML or JSON file holds, or the text of any other."""
    text, suffix = read_text(path, left_out), path.suffix.lower()
    if suffix == ".toml":
        return read_toml(text)
    if suffix != ".json" and not text.lstrip().startswith("{"):
        return text
    try:
        return msgspec.json.decode(text, type=dict[str, Any] | list[Any])
    except (ValueError, RecursionError) as error:
        raise _unreadable(path, error) from None


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = cause_of(error)
        raise bad_plan(f"The plan is not valid TOML: {cause.en}.", f"El plan no es TOML válido: {cause.es}.") from None


def read_outline(path: str | Path) -> tuple[str, ...]:
    return outline_from(read_text(Path(path)).splitlines())


def outline_from(lines: Iterable[str]) -> tuple[str, ...]:
    """One title a line, less blank lines, rules, bullets and numbering."""
    titles = [_LIST_MARK.sub("", " ".join(line.split())) for line in lines]
    return checked_titles(tuple(title for title in titles if any(map(str.isalnum, title))))


def plain_value(given: Any) -> Any:
    """What was given, or what its file holds. A file that is neither JSON nor TOML has one title a line."""
    if not isinstance(given, str | Path):
        return msgspec.to_builtins(given)
    value = read_plan_file(Path(given))
    return list(outline_from(value.splitlines())) if isinstance(value, str) else value


def checked_titles(titles: tuple[str, ...]) -> tuple[str, ...]:
    if not 0 < len(titles) <= MOST_SECTIONS:
        raise bad_plan(
            f"A plan or outline needs from 1 to {MOST_SECTIONS} sections, and this one has {len(titles)}.",
            f"Un plan o índice necesita entre 1 y {MOST_SECTIONS} secciones, y este tiene {len(titles)}.",
        )
    for number, title in enumerate(titles, 1):
        if not 0 < len(title) <= _LONGEST_TITLE or any(category(each) in ("Cc", "Cs") for each in title):
            raise bad_plan(
                f"Section {number} needs a title: plain text of at most {_LONGEST_TITLE} characters.",
                f"La sección {number} necesita un título: texto simple de {_LONGEST_TITLE} caracteres como mucho.",
            )
    return titles


def plan_in(value: Any, parts: str) -> dict[str, Any]:
    """A plan may come by itself, inside a whole run as `runs show --json` prints it, or as a list of its `parts`."""
    plan: dict[str, Any] = converted(value.get("plan", value) if isinstance(value, dict) else {parts: value}, dict)
    return plan


def converted(value: Any, kind: Any, *, strict: bool = True) -> Any:
    try:
        return msgspec.convert(value, kind, strict=strict)
    except msgspec.ValidationError as error:
        cause = cause_of(error)
        raise bad_plan(f"The plan is not valid: {cause.en}.", f"El plan no es válido: {cause.es}.") from None


def bad_plan(en: str, es: str) -> RumboError:
    return RumboError("bad_plan", en, es)


def _unreadable(path: Path, error: Exception) -> RumboError:
    cause = cause_of(error)
    return bad_plan(f"Cannot read {path}: {cause.en}.", f"No se puede leer {path}: {cause.es}.")
