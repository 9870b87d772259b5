"""JSON and JSON Lines: each record as a row that keeps its keys."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.document import Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.inline import fold_space

_MAX_DEPTH = 100
_LONG_VALUE = 200
_MAX_PATH = 120
_CONTENT = re.compile(r"\S")
# Strings, which stay, and then comments, code fences and commas before a closing bracket.
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?://|#|```)[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*[\]}])', re.DOTALL)
_MAYBE_EXTRA = re.compile(r"(?<!:)//|/\*|^\s?#|```|,\s*[\]}]", re.MULTILINE)


class _Members(list[tuple[str, Any]]):
    """An object's keys and values. A key that is repeated keeps both."""


def read(data: bytes, builder: DocumentBuilder) -> None:
    values = list(_values(_strict(decode(data, builder.charset))))
    for line, value in values:
        by_line = len(values) > 1 or builder.suffix != ".json"
        _add(value, (), Place("record", line) if by_line else Place(), builder, 0)


def _strict(text: str) -> str:
    """Blanks out what people add when they write JSON by hand."""
    if not _MAYBE_EXTRA.search(text):
        return text
    return _STRING_OR_EXTRA.sub(lambda found: found[1] or _CONTENT.sub(" ", found[0]), text)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each of the values that follow one another in the text, with its line. Numbers keep their spelling."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Members, parse_float=str, parse_int=str, parse_constant=str, strict=False
    )
    line, counted, end = 1, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", counted, content.start())
        counted = content.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise errors.malformed(
                error.lineno,
                f"not valid JSON at column {error.colno}",
                f"JSON no válido en la columna {error.colno}",
            ) from None
        yield line, value


def _add(value: Any, path: tuple[str, ...], place: Place, builder: DocumentBuilder, depth: int) -> None:
    """Adds the value's own fields as a row, and then the records nested in it."""
    if depth > _MAX_DEPTH:
        raise errors.too_deep()
    fields: list[str] = []
    texts: list[str] = []
    nested: list[tuple[tuple[str, ...], Any]] = []
    leaves = list(_leaves(value, (), depth))
    for keys, leaf in leaves:
        if not isinstance(leaf, str):
            nested.append((keys, leaf))
        elif len(leaf) > _LONG_VALUE:
            texts += [f"{_label(keys)}:" if keys else "", *leaf.splitlines()]
        elif leaf.strip():
            fields.append(f"{_label(keys)}: {leaf.strip()}" if keys else leaf.strip())
    builder.place = place
    cells = () if nested else tuple((_label(keys), fold_space(leaf)) for keys, leaf in leaves if keys)
    builder.add(fold_space("; ".join(fields)), kind="row", fields=cells)
    for text in texts:
        builder.add(fold_space(text), fields=cells)
    for keys, records in nested:
        within = (_label((*path, *keys)),) if path or keys else ()
        for number, record in enumerate(records, 1):
            # A record inside a record is found by the outer one's number.
            inner = place if place.unit else Place("record", number, within)
            _add(record, (*path, *keys), inner, builder, depth + 1)


def _leaves(value: Any, keys: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each text with the keys that lead to it. A list of records is left whole."""
    if depth + len(keys) > _MAX_DEPTH:
        raise errors.too_deep()
    if isinstance(value, _Members):
        for key, member in value:
            yield from _leaves(member, (*keys, key), depth)
    elif not isinstance(value, list):
        yield keys, _spelled(value)
    elif any(isinstance(entry, list) or len(_spelled(entry)) > _LONG_VALUE for entry in value):
        yield keys, value
    else:
        yield keys, ", ".join(filter(None, map(_spelled, value)))


def _spelled(value: str | bool | None) -> str:
    return str(value).lower() if isinstance(value, bool) else value or ""


def _label(keys: tuple[str, ...]) -> str:
    return fold_space(".".join([key[:_MAX_PATH] for key in keys[-6:]]))
