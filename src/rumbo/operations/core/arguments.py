"""Tidying and checking what a caller gave to an operation."""

from collections.abc import Sequence
from pathlib import Path

from rumbo.errors import RumboError
from rumbo.messages import one_line


def several(values: Sequence[str | Path] | str | Path) -> list[str]:
    """A caller in Python may give one value where a list is expected."""
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]


def typed_text(text: str, longest: int, en: str, es: str) -> str:
    """What the user typed, on one line. `en` and `es` name it: "The topic", «el tema»."""
    line = one_line(text)
    if not any(map(str.isalnum, line)):
        raise RumboError(
            "empty_text", f"{en} is empty. Write it in a few words.", f"Falta {es}. Escribe unas palabras."
        )
    if len(line) > longest:
        raise RumboError(
            "text_too_long",
            f"{en} has {len(line)} characters, and the limit is {longest}. Shorten it.",
            f"Hay {len(line)} caracteres en {es} y el límite es {longest}. Escribe menos.",
        )
    return line


def require_one_of(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise RumboError(
            "bad_choice",
            f"{name} must be one of {', '.join(choices)}, not “{value}”.",
            f"{name} debe ser uno de estos valores: {', '.join(choices)}; no «{value}».",
        )
