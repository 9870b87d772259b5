"""Records in the database: one row each, holding its JSON, so that ten thousand load in milliseconds."""

from collections.abc import Callable, Container, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import msgspec
import peewee

from rumbo.project.privacy import redacted, seen_by, without_rate
from rumbo.project.records import AnyRecord, Event, Person, number_of
from rumbo.project.recurrence import extent
from rumbo.project.state import Change, R
from rumbo.store.errors import damaged

_BATCH = 500


class RecordRow(peewee.Model):
    """`revision` is the change set that last wrote it; `starts` and `ends` are an event's extent."""

    kind = peewee.TextField()
    number = peewee.IntegerField()
    body = peewee.TextField()
    revision = peewee.IntegerField()
    starts = peewee.BigIntegerField(null=True)
    ends = peewee.BigIntegerField(null=True)

    class Meta:
        table_name = "project_record"
        primary_key = peewee.CompositeKey("kind", "number")


ANY_NUMBER = RecordRow.number > 0
"""Has SQLite read a kind's rows by the primary key, several times faster than by the index of events' times."""


class CounterRow(peewee.Model):
    kind = peewee.TextField(primary_key=True)
    last = peewee.IntegerField()

    class Meta:
        table_name = "project_counter"


_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


def decode(body: str | msgspec.Raw, kind: type[Any]) -> Any:
    try:
        return _decoder(kind).decode(body)
    except msgspec.DecodeError as error:
        raise damaged(error) from None


class Storage:
    """The stored records, for the length of one transaction, as the account with the ids in `reader` may see them."""

    def __init__(self, db: peewee.Database, reader: Container[str] = (), sees_rates: bool = False) -> None:
        self._db = db
        self.reader, self.sees_rates = reader, sees_rates
        self._counters: dict[str, int] = {}

    def load(self, kind: type[R]) -> list[R]:
        return self._as_seen(kind, self.stored(kind))

    def stored(self, kind: type[R]) -> list[R]:
        """Oldest first, and the same for every reader."""
        return self._decode(kind, ANY_NUMBER)

    def as_seen(self, record: AnyRecord | None) -> AnyRecord | None:
        return seen_by(record if self.sees_rates else without_rate(record), self.reader)

    def load_events(self, start: datetime, end: datetime, least: timedelta) -> list[Event]:
        return self._as_seen(Event, self.stored_events(start, end, least))

    def stored_events(self, start: datetime, end: datetime, least: timedelta) -> list[Event]:
        overlapping = (RecordRow.ends >= int(start.timestamp())) & (RecordRow.starts <= int(end.timestamp()))
        if least:
            overlapping &= RecordRow.ends - RecordRow.starts >= int(least.total_seconds())
        # As one row: SQLite gives up the interpreter lock for each, and on a busy server has to queue for it again.
        joined = peewee.fn.GROUP_CONCAT if isinstance(self._db, peewee.SqliteDatabase) else peewee.fn.STRING_AGG
        bodies = RecordRow.select(joined(RecordRow.body, ",")).where((RecordRow.kind == Event.prefix) & overlapping)
        return sorted(decode(f"[{bodies.scalar(self._db) or ''}]", list[Event]), key=lambda each: number_of(each.id))

    def load_task_events(self) -> list[Event]:
        return self._as_seen(Event, self.stored_events_with('"tasks"'))  # An empty field is not stored.

    def load_unsynced_events(self) -> list[Event]:
        """The private ones that belong to no calendar. It may give others too."""
        return self._as_seen(Event, self.stored_events_with('"calendar":""'))

    def stored_events_with(self, text: str) -> list[Event]:
        return self._decode(Event, ANY_NUMBER & RecordRow.body.contains(text))

    def next_number(self, prefix: str) -> int:
        """A number that was never used, once `keep_numbers` has been called."""
        if prefix not in self._counters:
            query = CounterRow.select(CounterRow.last).where(CounterRow.kind == prefix)
            self._counters[prefix] = query.scalar(self._db) or 0
        self._counters[prefix] += 1
        return self._counters[prefix]

    def keep_numbers(self) -> None:
        for prefix, last in self._counters.items():
            insert = CounterRow.insert(kind=prefix, last=last)
            insert.on_conflict(conflict_target=[CounterRow.kind], update={"last": last}).execute(self._db)

    def save(self, changes: Sequence[Change], revision: int) -> None:
        # peewee would take longer to write these statements than the database takes to run them.
        mark = self._db.param
        stored = [(c.before.prefix, number_of(c.before.id)) for c in changes if c.before]
        rows = [_row(redacted(change.after), revision) for change in changes if change.after]
        for prefix in {prefix for prefix, _ in stored}:
            for numbers in peewee.chunked([number for each, number in stored if each == prefix], _BATCH):
                marks = ", ".join([mark] * len(numbers))
                self._db.execute_sql(
                    f"DELETE FROM project_record WHERE kind = {mark} AND number IN ({marks})",
                    [prefix, *numbers],
                )
        for batch in peewee.chunked(rows, _BATCH):
            marks = ", ".join([f"({', '.join([mark] * 6)})"] * len(batch))
            self._db.execute_sql(
                f"INSERT INTO project_record (kind, number, body, revision, starts, ends) VALUES {marks}",
                [value for row in batch for value in row],
            )

    def _decode(self, kind: type[R], condition: Any) -> list[R]:
        query = RecordRow.select(RecordRow.number, RecordRow.body).where((RecordRow.kind == kind.prefix) & condition)
        # Sorted here: asked to, the database would go by the primary key instead of the index that fits.
        read = _decoder(kind).decode  # Thousands of calls of `decode` would add a tenth.
        try:
            records = {number: read(body) for number, body in self._db.execute(query)}
        except msgspec.DecodeError as error:
            raise damaged(error) from None
        return list(map(records.__getitem__, sorted(records)))

    def _as_seen(self, kind: type[R], records: list[Any]) -> list[R]:
        if kind is Person and not self.sees_rates:
            return list(map(without_rate, records))
        return [seen_by(each, self.reader) if each.outside else each for each in records] if kind is Event else records


def _row(record: Any, revision: int) -> tuple[object, ...]:
    span = [int(edge.timestamp()) for edge in extent(record)] if isinstance(record, Event) else [None, None]
    return (record.prefix, number_of(record.id), msgspec.json.encode(record).decode(), revision, *span)
