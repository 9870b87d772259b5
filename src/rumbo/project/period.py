"""The journal's entries after some revision, as a report on that period reads them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import filterfalse
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import peewee

from rumbo.project.journal import ChangeSetRow, Journal, Unread, moment_of_stamp, touched_by
from rumbo.project.state import Change
from rumbo.project.storage import Storage, decode

_MOST_KEPT = 100_000_000  # Characters.


class Heading(msgspec.Struct, frozen=True, gc=False):
    """An entry of the journal without its changes. `ids` are the records that it wrote, the `named` ones first."""

    id: str
    position: int
    at: datetime
    author: str | None
    action: str
    reverts: str | None
    named: int
    ids: list[str]


class _Entry(NamedTuple):
    """`mark` is its place, number and time. `added` are the records that it added."""

    mark: tuple[int, int, int]
    heading: Heading
    changes: list[msgspec.Raw]
    added: list[str]
    size: int


def _entry(position: int, number: int, at: int, author: str | None, body: str) -> _Entry:
    whole, touched = decode(body, Unread), touched_by(body)
    ids, added = [each.id for each in touched], [each.id for each in touched if not each.before]
    heading = Heading(
        f"c-{number}", position, moment_of_stamp(at), author, whole.action, whole.reverts, whole.named, ids
    )
    return _Entry((position, number, at), heading, whole.changes, added, len(body))


_last_read: WeakKeyDictionary[peewee.Database, list[_Entry]] = WeakKeyDictionary()


class Period:
    """The `entries` after some revision, oldest first. One edit may push thousands of tasks, so changes are decoded
    only when asked for. `writes` has, for each record, the index of each entry that wrote it and its place there."""

    def __init__(self, entries: Sequence[_Entry], storage: Storage) -> None:
        self.entries = [each.heading for each in entries]
        self.writes: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.added: set[str] = set()  # The records that the period did not find.
        self._changes = [each.changes for each in entries]
        self._as_seen = storage.as_seen
        for index, entry in enumerate(entries):
            self.added.update(filterfalse(self.writes.__contains__, entry.added))
            for place, id_ in enumerate(entry.heading.ids):
                self.writes[id_].append((index, place))

    def change(self, index: int, place: int) -> Change:
        change: Change = decode(self._changes[index][place], Change)
        return Change(self._as_seen(change.before), self._as_seen(change.after))

    def undone(self) -> set[int]:
        """The entries that were taken back within the period, and their undos."""
        indexes, undone = {entry.id: index for index, entry in enumerate(self.entries)}, set[int]()
        for index, entry in reversed(list(enumerate(self.entries))):
            if index not in undone and entry.reverts in indexes:
                undone |= {index, indexes[entry.reverts]}
        return undone


def period_since(db: peewee.Database, journal: Journal, revision: int) -> Period:
    """Reports on one period are asked for again and again, so only the entries after the last one's are read."""
    row, latest = ChangeSetRow, journal.revision()
    rows = row.select(row.position, row.number, row.at).order_by(row.position)
    known = [each for each in _last_read.get(db, ()) if revision < each.heading.position <= latest]
    ends = rows.where(row.position.in_([revision + 1, revision + len(known)]))
    if known and set(db.execute(ends)) != {known[0].mark, known[-1].mark}:  # Another period, or a restore.
        known = []
    later = rows.select_extend(row.author, row.body).where(row.position > revision + len(known))
    entries = known + [_entry(*each) for each in db.execute(later)]
    kept = entries if sum(each.size for each in entries) <= _MOST_KEPT else []
    db.after_commit(lambda: _last_read.update({db: kept}))
    return Period(entries, journal.storage)
