"""A cache of decoded records, so that a process decodes only what the journal says has changed."""

from collections.abc import Callable, Container
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import peewee

from rumbo.project.journal import ChangeSetRow, touched_by
from rumbo.project.records import Event, Record, number_of
from rumbo.project.state import R
from rumbo.project.storage import RecordRow, Storage

T = TypeVar("T")

_MOST_ENTRIES = 200  # After more than these, reading the records is quicker than reading the journal.


class _Mark(NamedTuple):
    """An entry of the journal. Its position alone could be another's, once a backup has been restored."""

    position: int
    number: int
    at: int


_UNANSWERED: tuple[None, Any] = (None, None)
_answers: WeakKeyDictionary[peewee.Database, dict[object, tuple[_Mark, Any]]] = WeakKeyDictionary()


class DecodedStorage(Storage):
    def __init__(self, db: peewee.Database, reader: Container[str] = (), sees_rates: bool = False) -> None:
        super().__init__(db, reader, sees_rates)
        self._between: dict[tuple[_Mark, _Mark], set[str]] = {}

    def stored(self, kind: type[R]) -> list[R]:
        load = partial(super().stored, kind)
        return list(self._remembered(kind, kind, lambda: {each.id: each for each in load()}, self._updated).values())

    def stored_events(self, start: datetime, end: datetime, least: timedelta) -> list[Event]:
        """Every forecast asks for the long ones, always over the same stretch."""
        load = partial(super().stored_events, start, end, least)
        return self._remembered((start, end, least), Event, load)[:] if least else load()

    def stored_events_with(self, text: str) -> list[Event]:
        return self._remembered(text, Event, partial(super().stored_events_with, text))[:]

    def _remembered(
        self,
        query: object,
        kind: type[Record],
        load: Callable[[], T],
        update: Callable[[Any, T, set[str]], T] | None = None,
    ) -> T:
        """The answer holds until a record of that kind is written. Then it is updated, or loaded again."""
        if (now := self._mark()) is None:
            return load()
        answers = _answers.setdefault(self._db, {})
        answer: T
        then, answer = answers.get(query, _UNANSWERED)
        if then == now:
            return answer
        if then is None or (written := self._written(then, now)) is None:
            answer = load()
        elif ids := {id_ for id_ in written if id_[0] == kind.prefix}:
            answer = update(kind, answer, ids) if update else load()
        # Replaced whole, as other threads may be reading the last, and only once it cannot be rolled back.
        self._db.after_commit(lambda: answers.update({query: (now, answer)}))
        return answer

    def _mark(self, position: int | None = None) -> _Mark | None:
        """The entry at that position, or the latest."""
        # Asked for each kind of record on every read, and peewee takes longer to write it than to run it.
        which = f"position {'=' if position else '>'} {self._db.param}"
        query = f"SELECT position, number, at FROM project_change_set WHERE {which} ORDER BY position DESC LIMIT 1"
        rows = self._db.execute_sql(query, [position or 0]).fetchall()
        return _Mark(*rows[0]) if rows else None

    def _written(self, then: _Mark, now: _Mark) -> set[str] | None:
        """None if the journal does not lead from one to the other in a few entries."""
        if (then, now) not in self._between:
            if not 0 < now.position - then.position <= _MOST_ENTRIES or self._mark(then.position) != then:
                return None
            row = ChangeSetRow
            bodies = row.select(row.body).where(row.position.between(then.position + 1, now.position))
            self._between[then, now] = {each.id for (body,) in self._db.execute(bodies) for each in touched_by(body)}
        return self._between[then, now]

    def _updated(self, kind: type[R], records: dict[str, R], ids: set[str]) -> dict[str, R]:
        numbers = sorted(map(number_of, ids))
        batches = (self._decode(kind, RecordRow.number.in_(each)) for each in peewee.chunked(numbers, 500))
        written = {record.id: record for batch in batches for record in batch}
        newest = number_of(next(reversed(records))) if records else 0
        is_in_order = all(id_ in records or number_of(id_) > newest for id_ in written)
        records = records | written
        for id_ in ids - written.keys():
            records.pop(id_, None)
        return records if is_in_order else {id_: records[id_] for id_ in sorted(records, key=number_of)}
