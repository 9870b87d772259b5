"""A cache of decoded records, so that a process decodes only what the journal says has changed."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import peewee

from rumbo.project.journal import ChangeSetRow
from rumbo.project.records import number_of
from rumbo.project.state import R
from rumbo.project.storage import RecordRow, Storage


class _Mark(NamedTuple):
    """An entry of the journal. Its position alone could be another's, once a backup has been restored."""

    position: int
    number: int
    at: int


_known: WeakKeyDictionary[peewee.Database, dict[str, tuple[_Mark, dict[str, Any]]]] = WeakKeyDictionary()


class DecodedStorage(Storage):
    def stored(self, kind: type[R]) -> list[R]:
        if (now := self._mark()) is None:
            return super().stored(kind)
        known = _known.setdefault(self._db, {})
        then, records = known.get(kind.prefix, (None, {}))
        if then != now:
            if then and self._mark(then.position) == then:
                records = self._brought_up_to_date(kind, records, then)
            else:
                records = {record.id: record for record in super().stored(kind)}
            # Replaced whole, as other threads may be reading the last, and only once it cannot be rolled back.
            self._db.after_commit(lambda: known.update({kind.prefix: (now, records)}))
        return list(records.values())

    def _mark(self, position: int | None = None) -> _Mark | None:
        """The entry at that position, or the latest."""
        query = ChangeSetRow.select(ChangeSetRow.position, ChangeSetRow.number, ChangeSetRow.at)
        query = query.where(ChangeSetRow.position == position if position else ChangeSetRow.position > 0)
        rows = list(self._db.execute(query.order_by(ChangeSetRow.position.desc()).limit(1)))
        return _Mark(*rows[0]) if rows else None

    def _brought_up_to_date(self, kind: type[R], records: dict[str, R], since: _Mark) -> dict[str, R]:
        later = ChangeSetRow.select(ChangeSetRow.number).where(ChangeSetRow.position > since.position)
        written = self._decode(kind, RecordRow.revision.in_(later))
        newest = number_of(next(reversed(records))) if records else 0
        is_in_order = all(record.id in records or number_of(record.id) > newest for record in written)
        records = records | {record.id: record for record in written}
        numbers = RecordRow.select(RecordRow.number).where(RecordRow.kind == kind.prefix)
        if is_in_order and numbers.count(self._db) == len(records):
            return records
        ids = (f"{kind.prefix}-{number}" for (number,) in self._db.execute(numbers.order_by(RecordRow.number)))
        return {id_: records[id_] for id_ in ids}
