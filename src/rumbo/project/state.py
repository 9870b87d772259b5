"""A working copy of the project: stored records, loaded as needed, and the changes made to them so far."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, Protocol, TypeVar, cast
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import astuple, replace

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.project.intervals import merged
from rumbo.project.policy import Policy
from rumbo.project.records import (
    KINDS,
    AnyRecord,
    Closure,
    Event,
    Person,
    Project,
    Record,
    Resource,
    Rule,
    Task,
    TimeOff,
    number_of,
)
from rumbo.project.recurrence import FOREVER, extent
from rumbo.project.workdays import ONE_DAY, Calendars, absences_in, takes_days


class Change(Struct, frozen=True, omit_defaults=True):
    """`before` is None for a record that is added, and `after` for one that is removed."""

    before: AnyRecord | None = None
    after: AnyRecord | None = None

    @property
    def record(self) -> AnyRecord:
        record = self.after or self.before
        assert record is not None
        return record

    def fields(self) -> dict[str, tuple[Any, Any]]:
        """The old and new value of each field that an edit alters."""
        if self.before is None or self.after is None:
            return {}
        values = zip(self.after.__struct_fields__, astuple(self.before), astuple(self.after), strict=True)
        return {name: (old, new) for name, old, new in values if old != new}

    def touches(self, *names: str) -> bool:
        if self.before is None or self.after is None:
            return True
        return any(getattr(self.before, name) != getattr(self.after, name) for name in names)

    def reversed(self) -> "Change":
        return Change(self.after, self.before)

    def holds_for(self, current: AnyRecord | None) -> bool:
        """Whether all that this change replaces is still as it was."""
        if self.before is None or self.after is None or current is None:
            return current == self.before
        return all(getattr(current, name) == old for name, (old, _) in self.fields().items())

    def applied_to(self, current: AnyRecord | None) -> AnyRecord | None:
        """The record with this change made, keeping what others have changed in its other fields."""
        if self.before is None or self.after is None or current is None:
            return self.after
        return replace(current, **{name: new for name, (_, new) in self.fields().items()})

    def is_like(self, other: "Change") -> bool:
        if self.before is None or self.after is None:
            return self == other
        return self.record.id == other.record.id and self.fields() == other.fields()


def named_first(changes: Iterable[Change], named: Container[str]) -> tuple[list[Change], int]:
    """The changes with those to the named records in front, and how many those are."""
    ordered = sorted(changes, key=lambda change: change.record.id not in named)
    return ordered, sum(change.record.id in named for change in ordered)


class Concern(Struct, frozen=True):
    """Something to tell the user about `subject`, a record's id. `advice` is the way forward."""

    code: str
    subject: str
    text: Message
    advice: Message | None = None

    def refusal(self, **details: Any) -> RumboError:
        advice = self.advice or Message("", "")
        en, es = f"{self.text.en} {advice.en}", f"{self.text.es} {advice.es}"
        return RumboError(self.code, en.strip(), es.strip(), details=details)


R = TypeVar("R", bound=Record)


class RecordSource(Protocol):
    def load(self, kind: type[R]) -> Sequence[R]: ...

    def load_events(self, start: datetime, end: datetime, least: timedelta) -> Sequence[Event]:
        """The events whose extent overlaps that stretch. It may leave out those whose extent is under `least`."""

    def load_task_events(self) -> Sequence[Event]:
        """The events that are tied to a task. It may give others too."""

    def next_number(self, prefix: str) -> int: ...


@dataclass(frozen=True)
class Records:
    """All that dates are worked out from. `events` are those that take someone away for whole days."""

    tasks: dict[str, Task]
    people: dict[str, Person]
    resources: dict[str, Resource] = field(default_factory=dict)
    projects: dict[str, Project] = field(default_factory=dict)
    events: tuple[Event, ...] = ()
    policy: Policy = field(default_factory=Policy)

    def calendars(self, today: date) -> Calendars:
        return Calendars(self.people, self.policy, absences_in(self.events, self.people, today))

    def name(self, id_: str) -> str:
        """A limit on someone's hours goes by their name."""
        id_ = next((rule.people[0] for rule in self.policy.rules if rule.id == id_), id_)
        return (self.people.get(id_) or self.resources.get(id_) or self.tasks[id_]).name

    def without_absences(self) -> "Records":
        people = {id_: replace(person, time_off=()) for id_, person in self.people.items()}
        return Records(self.tasks, people, self.resources, self.projects, (), self.policy)


class State:
    """`zone` is the reader's. `country` gives the public holidays of those who have none set."""

    def __init__(self, source: RecordSource, now: datetime, zone: ZoneInfo, country: str | None = None) -> None:
        self.now = now.astimezone(zone)
        self.zone = zone
        self.country = country
        self._source = source
        self._load_task_events = cache(source.load_task_events)
        self._loaded: dict[str, dict[str, Any]] = {}
        self._edits: dict[str, Change] = {}
        self._records: Records | None = None
        self._changes: list[Change] | None = None

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def tasks(self) -> dict[str, Task]:
        return self.all(Task)

    @property
    def people(self) -> dict[str, Person]:
        return self.all(Person)

    @property
    def events(self) -> dict[str, Event]:
        return self.all(Event)

    @property
    def policy(self) -> Policy:
        closed = merged((each.start, each.end) for each in self.all(Closure).values())
        return Policy(self.country, tuple(TimeOff(*each) for each in closed), tuple(self.all(Rule).values()))

    def records(self) -> Records:
        """As they are now: later edits do not show in them."""
        if self._records is None:
            long = self.events_around(datetime.min.replace(tzinfo=UTC), FOREVER, ONE_DAY)
            self._records = Records(
                dict(self.tasks),
                dict(self.people),
                dict(self.all(Resource)),
                dict(self.all(Project)),
                tuple(sorted(filter(takes_days, long), key=lambda event: event.id)),
                self.policy,
            )
        return self._records

    def calendars(self) -> Calendars:
        return self.records().calendars(self.today)

    def unedited(self) -> "State":
        """A copy without the edits."""
        copy = State(self._source, self.now, self.zone, self.country)
        copy._load_task_events = self._load_task_events
        copy._loaded = {prefix: dict(records) for prefix, records in self._loaded.items()}
        for id_, change in self._edits.items():
            _overlay(copy._loaded.get(id_[0], {}), id_, change.before)
        return copy

    def all(self, kind: type[R]) -> dict[str, R]:
        """The records of a kind by id, oldest first. Change them only through `put` and `remove`."""
        if kind.prefix not in self._loaded:
            self._loaded[kind.prefix] = self._with_edits(kind, self._source.load(kind))
        return self._loaded[kind.prefix]

    def get(self, id_: str) -> AnyRecord | None:
        return self.all(KINDS[id_[0]]).get(id_)

    def original(self, record: R) -> R | None:
        """The record as it is stored, whatever this copy has done to it."""
        return cast(R | None, self._edits[record.id].before) if record.id in self._edits else record

    def events_around(self, start: datetime, end: datetime, least: timedelta = timedelta()) -> list[Event]:
        """The events that may have an occurrence in that stretch, without loading the others."""
        events = self._with_edits(Event, self._source.load_events(start, end, least))
        for id_ in events.keys() & self._edits.keys():
            first, last = extent(events[id_])
            if first > end or last < start:
                del events[id_]
        return list(events.values())

    def task_events(self) -> list[Event]:
        """Those tied to a task, oldest first, without loading the others."""
        events = self._with_edits(Event, self._load_task_events()).values()
        return sorted((event for event in events if event.tasks), key=lambda event: number_of(event.id))

    def new_id(self, kind: type[Record]) -> str:
        return f"{kind.prefix}-{self._source.next_number(kind.prefix)}"

    def add(self, record: AnyRecord) -> None:
        """Adds a record with a new id, without loading the others of its kind."""
        self._set(record.id, None, record)

    def put(self, record: AnyRecord) -> None:
        self._set(record.id, self.get(record.id), record)

    def remove(self, record: AnyRecord) -> None:
        self._set(record.id, self.get(record.id), None)

    def apply(self, changes: Iterable[Change]) -> None:
        """Makes changes that were worked out on an earlier copy."""
        for change in changes:
            current = self.get(change.record.id)
            self._set(change.record.id, current, change.applied_to(current))

    def changes(self) -> list[Change]:
        if self._changes is None:  # A review asks dozens of times, and an edit may change thousands.
            self._changes = [change for change in self._edits.values() if change.before != change.after]
        return self._changes[:]

    def changed(self, kind: type[R]) -> list[tuple[R | None, R]]:
        """The added and edited records of a kind, each after its stored version."""
        pairs = [(c.before, c.after) for c in self.changes() if isinstance(c.after, kind)]
        return cast(list[tuple[R | None, R]], pairs)

    def removed(self) -> dict[str, AnyRecord]:
        return {c.before.id: c.before for c in self._edits.values() if c.before and c.after is None}

    def _set(self, id_: str, current: AnyRecord | None, record: AnyRecord | None) -> None:
        self._records = self._changes = None
        self._edits[id_] = Change(self._edits[id_].before if id_ in self._edits else current, record)
        if (loaded := self._loaded.get(id_[0])) is not None:
            _overlay(loaded, id_, record)

    def _with_edits(self, kind: type[R], stored: Iterable[R]) -> dict[str, R]:
        records = {record.id: record for record in stored}
        for id_, change in self._edits.items():
            if id_[0] == kind.prefix:
                _overlay(records, id_, change.after)
        return records


def _overlay(records: dict[str, Any], id_: str, record: AnyRecord | None) -> None:
    if record is None:
        records.pop(id_, None)
    else:
        records[id_] = record
