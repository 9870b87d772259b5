"""What a model has read of each record, so that it never writes over a value that it has not seen.

A field is kept as digests: of the value that was read, and of those that the reader has since given it.
"""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from time import time
from typing import Any

import msgspec
from peewee import Database, DoubleField, Model, TextField

from rumbo.errors import RumboError
from rumbo.operations.project.results import ChangeInfo
from rumbo.store.database import writing
from rumbo.tools.shortening import LONGEST_TEXT, ShownRecord
from rumbo.tools.tool import Call

_KEPT_SECONDS = 30 * 24 * 3600
_MOST_VALUES = 8
_CUT = "cut"
_OF_ONE_OCCURRENCE = ("start", "end", "all_day", "repeat", "skipped", "series")
# An edit adds to these or takes from them, and so loses nothing, unless it has one of these arguments.
_REPLACED_BY = {
    **dict.fromkeys(("tags", "links", "needs", "participants", "tasks", "skipped", "time_off"), ("clear",)),
    **dict.fromkeys(("assignees", "shares"), ("assignee", "clear")),
    "description": ("description", "clear"),
}

Fields = dict[str, list[str]]


class _ReadRow(Model):
    reader = TextField()
    record = TextField()
    fields = TextField()
    at = DoubleField()

    class Meta:
        table_name = "read_set"
        primary_key = False


class ReadSet:
    """A `reader` is a conversation or an MCP client."""

    def __init__(self, db: Database, reader: str) -> None:
        self._db, self._reader = db, reader

    def note(self, records_shown: Sequence[ShownRecord], changes: Sequence[ChangeInfo] = ()) -> None:
        """A field that was not shown counts as read when its record first was."""
        if not records_shown and not changes:
            return
        seen = [pair for each in records_shown for pair in _by_id(each)]
        with writing(self._db):
            known = self._load({*(id_ for id_, _ in seen), *(change.id for change in changes)})
            for change in changes:
                if change.requested or change.id in known:
                    _note_write(known.setdefault(change.id, {}), change)
            for id_, sighting in seen:
                _note_read(known.setdefault(id_, {}), sighting)
            self._store(known)

    def refuse_if_stale(self, call: Call, changes: Sequence[ChangeInfo], shown_as: str = "") -> None:
        """An occurrence that is an event of its own was read by the id `shown_as`."""
        asked = [change for change in changes if change.requested]
        known = self._load({shown_as, *(change.id for change in asked)})
        for change in asked:
            fields = known.get(change.id) or (known.get(shown_as, {}) if len(asked) == 1 else {})
            for key in _replaced(call, change):
                if key in fields and _digest(change.before[key]) not in fields[key]:
                    raise _stale(change, key)
                if _CUT in fields.get(key, ()) and change.after.get(key) and not call.arguments.get("clear"):
                    raise _read_in_part(change)

    def _load(self, ids: Collection[str]) -> dict[str, Fields]:
        rows = _ReadRow.select(_ReadRow.record, _ReadRow.fields).where(self._rows(ids))
        return {id_: msgspec.json.decode(fields) for id_, fields in rows.tuples().execute(self._db)}

    def _store(self, known: dict[str, Fields]) -> None:
        now = time()
        _ReadRow.delete().where(self._rows(known)).execute(self._db)
        _ReadRow.delete().where(_ReadRow.at < now - _KEPT_SECONDS).execute(self._db)
        rows = [(self._reader, id_, msgspec.json.encode(fields).decode(), now) for id_, fields in known.items()]
        columns = [_ReadRow.reader, _ReadRow.record, _ReadRow.fields, _ReadRow.at]
        _ReadRow.insert_many(rows, columns).execute(self._db)

    def _rows(self, ids: Collection[str]) -> Any:
        return (_ReadRow.reader == self._reader) & _ReadRow.record.in_(list(ids))


def _by_id(sighting: ShownRecord) -> Iterator[tuple[str, ShownRecord]]:
    """An occurrence, "e-3@2031-03-10", also tells of its series."""
    series, is_occurrence, _ = sighting.values["id"].partition("@")
    yield sighting.values["id"], sighting
    if is_occurrence:
        shared = {key: value for key, value in sighting.values.items() if key not in _OF_ONE_OCCURRENCE}
        yield series, sighting._replace(values=shared)


def _note_read(fields: Fields, sighting: ShownRecord) -> None:
    for key, value in sighting.values.items():
        digest, is_shown = _digest(value), key in sighting.shown
        if is_shown and isinstance(value, str) and len(value) > LONGEST_TEXT:
            fields[key] = [digest, _CUT]
        elif key not in fields or (is_shown and digest not in fields[key]):
            fields[key] = [digest]


def _note_write(fields: Fields, change: ChangeInfo) -> None:
    """The earlier value stays known, since the write may yet be discarded or undone."""
    for key, value in change.after.items():
        before = _digest(change.before.get(key))
        if before in (values := fields.get(key, [before])):
            digests = [each for each in (*values, _digest(value)) if each != _CUT]
            fields[key] = digests[-_MOST_VALUES:] + [_CUT] * (_CUT in values and len(str(value)) > LONGEST_TEXT)


def _replaced(call: Call, change: ChangeInfo) -> Iterator[str]:
    for key in change.before:
        is_worked_out = change.kind == "task" and key in ("start", "finish")
        is_added_to = change.action == "changed" and not any(map(call.arguments.get, _REPLACED_BY.get(key, ())))
        if not is_worked_out and not (key in _REPLACED_BY and is_added_to):
            yield key


def _digest(value: Any) -> str:
    return blake2b(msgspec.json.encode(value, enc_hook=str), digest_size=6).hexdigest()


def _stale(change: ChangeInfo, key: str) -> RumboError:
    tool = f"{change.kind}_{'show' if change.kind in ('task', 'event') else 'list'}"
    return RumboError(
        "stale_edit",
        f"Not done: {change.id} has another `{key}` than when you read it. "
        f"Read it again with {tool}, and make the edit on what it says now, keeping what others wrote.",
        f"No se ha hecho: `{key}` de {change.id} ha cambiado desde que lo leíste. "
        f"Vuelve a leerlo con {tool} y haz el cambio sobre lo que diga ahora, sin perder lo que otros escribieron.",
    )


def _read_in_part(change: ChangeInfo) -> RumboError:
    return RumboError(
        "read_in_part",
        f"Not done: you read only the start of the description of {change.id}, and this would erase the rest. "
        'To add to a task\'s, use `append`. If the person wants it all replaced, also give clear: ["description"].',
        f"No se ha hecho: solo leíste el principio de la descripción de {change.id} y se borraría el resto. "
        'Para añadir a la de una tarea, usa `append`. Si hay que sustituirla entera, añade clear: ["description"].',
    )
