"""An outside MCP server as a place to search: what it answers becomes passages that can be cited."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from rumbo.errors import RumboError
from rumbo.messages import one_line
from rumbo.sources.outside_servers.configuration import SCHEME
from rumbo.sources.outside_servers.connection import Connection, texts_of
from rumbo.sources.passage import Passage
from rumbo.sources.readers import read_document
from rumbo.sources.splitting import split_into_passages

_TEXT_KEYS = ("text", "content", "body", "snippet", "excerpt", "summary", "description")
_TITLE_KEYS = ("title", "name", "path", "url", "id")
_LONGEST_ANSWER = 1_000_000
_LONGEST_TITLE = 100
_DEEPEST_LIST = 3


def search(connection: Connection, query: str, limit: int) -> list[list[Passage]]:
    """The passages of each answer, best first."""
    name, how = connection.name, connection.server.search
    assert how
    result = connection.call(how.tool, {**how.arguments, how.query: query})
    texts = texts_of(result)
    if result.is_error:
        why = " ".join(" ".join(texts).split())[:200]
        raise RumboError(
            "mcp_unavailable",
            f"The MCP server “{name}” refused the search: {why}",
            f"El servidor MCP «{name}» rechazó la búsqueda: {why}",
        )
    answers = (answer for text in texts for answer in _answers(text))
    return list(islice(filter(None, (_passages(name, *answer) for answer in answers)), limit))


def _answers(text: str) -> list[tuple[str, str]]:
    """Titles and texts. Servers answer in prose, or in JSON with a record for each result."""
    try:
        return list(_records(json.loads(text), _DEEPEST_LIST))
    except (ValueError, RecursionError):
        return [("", text)]


def _records(value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield "", value
    elif isinstance(value, dict) and (text := _first(value, _TEXT_KEYS)):
        yield _first(value, _TITLE_KEYS), text
    elif isinstance(value, dict | list) and depth:
        inner = [each for each in value.values() if isinstance(each, dict | list)] if isinstance(value, dict) else value
        for each in inner:
            yield from _records(each, depth - 1)


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((record[key] for key in keys if isinstance(record.get(key), str) and record[key].strip()), "")


def _passages(server: str, title: str, text: str) -> list[Passage]:
    """The source is the server, and never an address that it mentions: Rumbo has not read that page."""
    with suppress(RumboError):
        document = read_document(text[:_LONGEST_ANSWER].encode(errors="replace"), f"{server}.md", charset="utf-8")
        title = one_line(title or document.title)[:_LONGEST_TITLE]
        return split_into_passages(replace(document, title=title), f"{SCHEME}{server}/{title}")
    return []
