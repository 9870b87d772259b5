"""Project records as operations return them: with names for ids, and times in the reader's zone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from rumbo.project.phrases import Echo

if TYPE_CHECKING:
    from rumbo.scheduling.costs import Cost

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


@dataclass(frozen=True)
class RangeInfo:
    low: float
    high: float


@dataclass(slots=True)
class Days:
    start: date | None
    finish: date | None


class _Slotted:
    """Lets `vars` read a result that has slots, as it does every other."""

    __slots__ = ()

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # type: ignore[attr-defined]


@dataclass(slots=True)  # Frozen or with a dict, it would take five times as long to build, and lists hold thousands.
class TaskInfo(_Slotted):
    """`start` and `finish` are the saved plan's; `late`, `at_risk` and `days_left` (once begun) are the `forecast`'s.

    `key` is its id in the file that it was imported from.
    `remaining` (working days) and `percent` are as they were reported, on `reported`.
    """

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
    forecast: Days
    due: date | None
    not_before: date | None
    pinned: bool
    actual_start: date | None
    actual_finish: date | None
    remaining: float | None
    percent: float | None
    reported: date | None
    range: RangeInfo | None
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
    cost: float | None
    floor: date | None
    days_left: float | None
    overdue: bool
    project_due: date | None

    @property
    def deadline(self) -> date | None:
        return min(filter(None, (self.due, self.project_due)), default=None)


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
class CommentInfo:
    """An `imported` one's author is whoever its file said."""

    id: str
    task: str
    text: str
    author: str | None
    created: datetime
    mentions: list[str]
    links: list[str]
    imported: bool


@dataclass(frozen=True)
class Absence:
    start: datetime
    end: datetime


@dataclass(frozen=True)
class PersonInfo:
    """`rate` is None for all but owners."""

    id: str
    name: str
    tz: str
    hours: str
    country: str | None
    email: str
    time_off: list[Absence]
    rate: float | None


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
    due: date | None
    budget: float | None


@dataclass(frozen=True)
class ClosureInfo:
    id: str
    name: str
    start: datetime
    end: datetime
    all_day: bool


@dataclass(frozen=True)
class RuleInfo:
    """`text` is the user's words, and `meaning` how they were read. One that is not `checked` is only a reminder.

    With no `project` it holds `everywhere`, or else for tasks that have none. It names `tasks` besides its `work`.
    """

    id: str
    kind: str
    text: str
    meaning: str
    checked: bool
    project: str | None
    everywhere: bool
    work: str
    people: list[str]
    first: date | None
    last: date | None
    most_hours: float | None
    per: str | None
    tasks: list[str]
    exempt: list[str]


@dataclass(frozen=True)
class CostInfo:
    """What is behind a `cost`. `text` says it against the budget, and `gaps` what it leaves out.

    For the cost of all projects, `over_budget` gives by name how far each is over its own.
    """

    spent: float
    left: float
    over: float
    unrated: list[str]
    unassigned: int
    unsized: int
    text: str
    gaps: str | None
    over_budget: dict[str, float]

    @property
    def is_over(self) -> bool:
        return bool(self.over or self.over_budget)


@dataclass(frozen=True, kw_only=True)
class Costed:
    """`cost` is the forecast's. It and `costs` are None for all but owners."""

    cost: float | None = None
    costs: CostInfo | None = None


def cost_fields(cost: "Cost | None") -> dict[str, Any]:
    """Those of `Costed`."""
    if cost is None:
        return {}
    from rumbo.scheduling.costs import cost_text, gaps_text

    text, gaps = str(cost_text(cost)), str(left_out) if (left_out := gaps_text(cost)) else None
    overruns = dict(cost.over_budget)
    details = CostInfo(
        cost.spent, cost.left, cost.over, cost.unrated, cost.unassigned, cost.unsized, text, gaps, overruns
    )
    return {"cost": cost.total, "costs": details}


@dataclass(frozen=True)
class ChangeInfo:
    """`before` and `after` hold the keys that differ. `requested` is false for a consequence.

    `titles` name the records that they refer to by id. `quotes` are the lines of the minutes that it comes from.
    """

    action: Literal["added", "changed", "removed"]
    kind: str
    id: str
    name: str
    requested: bool
    before: dict[str, Any]
    after: dict[str, Any]
    titles: dict[str, str] = field(default_factory=dict)
    quotes: list[str] = field(default_factory=list)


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
