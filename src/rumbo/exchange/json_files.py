"""Telling whose JSON a file is: Rumbo's own, a Trello board or a Taskwarrior export."""

from typing import Any

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.exchange import project_json, taskwarrior, trello
from rumbo.exchange.rows import Contents
from rumbo.messages import Message
from rumbo.store.failures import unstorable_text


def read(data: bytes, name: str, _country: str | None) -> tuple[Contents, list[Message]]:
    document = _parsed(data, name)
    first = document[0] if isinstance(document, list) and document else document
    if isinstance(document, dict) and {"cards", "lists"} <= document.keys():
        tool, reader = "Trello", trello.read
    elif document == [] or (isinstance(first, dict) and {"uuid", "description"} <= first.keys()):
        tool, reader = "Taskwarrior", taskwarrior.read
    else:
        return project_json.read(document, name)
    try:
        return reader(document)
    except UnicodeEncodeError:
        raise unstorable_text() from None
    except msgspec.ValidationError as error:
        raise RumboError(
            "bad_file",
            f"{name} is not as {tool} writes it: {error}. Export it again.",
            f"{name} no está como lo escribe {tool}: {cause_of(error).es}. Vuelve a exportarlo.",
        ) from None


def _parsed(data: bytes, name: str) -> Any:
    """Taskwarrior can write one object a line, with no array around them."""
    try:
        return project_json.parsed(data, name)
    except RumboError as refusal:
        lines = [line for line in data.splitlines() if line.strip()]
        if len(lines) < 2 or not all(line.rstrip(b" ,").endswith(b"}") and b'"uuid"' in line for line in lines):
            raise refusal from None
    return project_json.parsed(b"[" + b",\n".join(line.rstrip(b" ,") for line in lines) + b"]", name)
