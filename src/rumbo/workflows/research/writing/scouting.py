"""Searching for a reply's queries while the rest of it is still being written."""

from collections.abc import Callable
from contextlib import suppress

import msgspec
from pydantic_core import from_json

from rumbo.workflows.research.writing.desk import Desk
from rumbo.workflows.research.writing.tidying import plain


class _Part(msgspec.Struct):
    queries: list[str] = []
    query: str = ""


class _Reply(msgspec.Struct):
    """A plan or a grade, as far as it goes."""

    sections: list[_Part] = []
    complete: bool = True
    missing: list[_Part] = []


def scout(desk: Desk) -> Callable[[str], None] | None:
    """None unless the queries would be sent as they are: with documents in sight, they may not be."""
    if not desk.request.web or desk.request.mixes_private_and_web:
        return None
    effort = desk.request.effort

    def look_ahead(text: str) -> None:
        with suppress(ValueError):
            reply = msgspec.convert(from_json(text, allow_partial=True), _Reply)
            planned = [part.queries[: effort.queries] for part in reply.sections if part.queries][: effort.sections]
            lacking = [] if reply.complete else [part.query for part in reply.missing[: effort.queries]]
            for query in filter(None, map(plain, [*(each for some in planned for each in some), *lacking])):
                desk.shelves.web.look_ahead(query)

    return look_ahead
