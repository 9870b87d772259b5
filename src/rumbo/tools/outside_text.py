"""Whether a result about the project quotes text that someone outside it wrote."""

import json
import re
from collections.abc import Iterator

from rumbo.operations.core.signature import Json
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import Look, looking
from rumbo.project.names import name_key
from rumbo.project.records import KINDS, AnyRecord, Event

_ID = re.compile(r"\b[tepjr]-[0-9]{1,9}\b")
_TELLING_START = 40
_CHANGES_IN_A_RESULT = 20


def quotes_outsiders(workspace: Workspace, given: Json, shown: Json, *, failed: bool) -> bool:
    """An imported name that was `given` in the call tells the model nothing new, and so does not count.

    A call that `failed` may suggest any record's name, without its id.
    """
    text, known = json.dumps(shown, ensure_ascii=False), name_key(json.dumps(given, ensure_ascii=False))
    ids = set(_ID.findall(text))
    if not ids and not failed:
        return False
    with looking(workspace.varied(draft=None)) as look:
        every = [record for kind in KINDS.values() for record in look.state.all(kind).values()] if failed else []
        records = [*filter(None, map(look.state.get, ids)), *every, *_as_they_were(look, workspace.draft, shown)]
        return any(_quoted(each, text) for record in records for each in _written_by_others(look, record, known))


def _as_they_were(look: Look, draft: str | None, shown: Json) -> Iterator[AnyRecord]:
    """History quotes records that have since been renamed or removed, and an undo brings them back."""
    entries = [look.journal.summary(each["id"], _CHANGES_IN_A_RESULT).change_set for each in shown.get("history", ())]
    for entry in [*entries, *([look.journal.get(draft)] if draft else ())]:
        yield from (record for change in entry.proposal.changes for record in (change.before, change.after) if record)


def _written_by_others(look: Look, record: AnyRecord, known: str) -> list[str]:
    if isinstance(record, Event) and record.block:  # It bears the name of its task.
        tasks = filter(None, map(look.state.get, record.tasks))
        return [each for task in tasks for each in _written_by_others(look, task, known)]
    if isinstance(record, Event) and (record.outside or record.organiser):
        is_veiled = record.outside and record.outside.hidden
        return [] if is_veiled else [record.name, record.description, record.place]
    if not record.origin:
        return []
    names = [record.name, getattr(record, "place", ""), *getattr(record, "tags", ())]
    return [getattr(record, "description", ""), *(name for name in names if name_key(_escaped(name)) not in known)]


def _quoted(written: str, text: str) -> bool:
    return bool(written) and _escaped(written[:_TELLING_START]) in text


def _escaped(written: str) -> str:
    return json.dumps(written, ensure_ascii=False)[1:-1]
