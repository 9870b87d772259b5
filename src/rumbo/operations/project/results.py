"""Project records as operations return them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, TypeVar

from rumbo.project.phrases import Echo

T = TypeVar("T")


class Listing(list[T]):
    """A list that also tells how the date phrases that selected it were read, and of how many it is a part."""

    def __init__(self, items: Iterable[T], readings: Sequence[Echo] = (), total: int | None = None) -> None:
        super().__init__(items)
        self.readings = list(readings)
        self.total = len(self) if total is None else total


@dataclass(frozen=True)
class LinkInfo:
    task: str
    type: str
    lag: float


@dataclass  # Frozen, it would take five times as long to build, and lists hold thousands.
class TaskInfo:
    """`start` and `finish` are planned. `key` is its id in the file that it was imported from."""

    id: str
    title: str
    status: str
    priority: int
    assignees: list[str]
    shares: dict[str, int]
    needs: dict[str, int]
    days: float | None
    hours: float | None
    start: date | None
    finish: date | None
    due: date | None
    not_before: date | None
    pinned: bool
    actual_start: date | None
    actual_finish: date | None
    after: list[str]
    links: list[LinkInfo]
    waiting_on: list[str]
    parent: str | None
    project: str | None
    tags: list[str]
    description: str
    late: bool
    at_risk: bool
    created: datetime
    key: str | None


@dataclass(frozen=True)
class EventInfo:
    """An occurrence's `id` is its `series` and its date, as in "e-3@2031-03-10"."""

    id: str
    title: str
    start: datetime
    end: datetime
    all_day: bool
    participants: list[str]
    tasks: list[str]
    place: str
    status: str
    busy: bool
    block: bool
    tz: str
    repeat: str | None
    skipped: list[datetime]
    series: str | None
    project: str | None
    description: str


@dataclass(frozen=True)
class Absence:
    start: datetime
    end: datetime


@dataclass(frozen=True)
class PersonInfo:
    id: str
    name: str
    tz: str
    hours: str
    country: str | None
    email: str
    time_off: list[Absence]


@dataclass(frozen=True)
class ResourceInfo:
    id: str
    name: str
    capacity: int


@dataclass(frozen=True)
class ProjectInfo:
    id: str
    name: str
    description: str


@dataclass(frozen=True)
class ChangeInfo:
    """`before` and `after` hold the keys that differ. `requested` is false for a consequence.

    `titles` name the records that they refer to by id.
    """

    action: Literal["added", "changed", "removed"]
    kind: str
    id: str
    name: str
    requested: bool
    before: dict[str, Any]
    after: dict[str, Any]
    titles: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    code: str
    id: str | None
    message: str


@dataclass(frozen=True)
class Outcome:
    """What a write did. `id` is its change set's; with nothing to change, it is None and not `applied`."""

    applied: bool
    id: str | None
    changes: list[ChangeInfo]
    warnings: list[Notice]
    readings: list[Echo]
