"""What a project is made of, as frozen values. Records name each other by id ("t-12")."""

from datetime import UTC, date, datetime, timedelta
from inspect import get_annotations
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.language.money import MOST_MONEY
from rumbo.messages import Message

Status = Literal["pending", "in_progress", "blocked", "done", "cancelled"]
LinkType = Literal["fs", "ss", "ff", "sf"]
EventStatus = Literal["confirmed", "tentative"]
RuleReach = Literal["project", "everywhere", "listed"]
RuleKind = Literal["order", "deadline", "start", "freeze", "owner", "not_owner", "capacity", "other"]

WeekHours = tuple[tuple[tuple[int, int], ...], ...]
"""For Monday to Sunday, the stretches worked, in minutes since local midnight."""

OFFICE_HOURS: WeekHours = (((9 * 60, 17 * 60),),) * 5 + ((), ())
CLOSED = frozenset(("done", "cancelled"))
WHOLE_DAY = 480
MOST_DAYS = 5_000
USUAL_LENGTH = timedelta(minutes=60)
_person_of = attrgetter("person")
EARLIEST, LATEST = date(1900, 1, 1), date(2999, 12, 31)


class Moment(NamedTuple):
    """A point in working time: a day, and how much of its work has gone by, out of WHOLE_DAY."""

    day: date
    part: Annotated[int, Meta(ge=0, le=WHOLE_DAY)]


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


V = TypeVar("V", bound=Value)


PLAN_SOURCE = "plan:"
"""Followed by a run's id, the source of what its plan made."""


class Origin(Value, frozen=True):
    """Where a record came from: a file or a calendar, its id there, and that copy's version (an ETag)."""

    source: str
    key: str
    version: str | None = None


class Record(Value, frozen=True, kw_only=True, tag=True):
    prefix: ClassVar[str]
    id: str
    name: str
    origin: Origin | None = None


class Project(Record, frozen=True, kw_only=True):
    prefix = "j"
    description: str = ""
    due: date | None = None
    budget: float | None = None


class Resource(Record, frozen=True, kw_only=True):
    prefix = "r"
    capacity: int = 1


class TimeOff(Value, frozen=True):
    """From `start` until just before `end`, on the person's own clock."""

    start: datetime
    end: datetime


class Person(Record, frozen=True, kw_only=True):
    """`country` is "ES" or "ES-MD"; None follows the setting, and "" means no public holidays.

    `rate` is what an hour of their work costs. Only an owner's copy of the record has it.
    """

    prefix = "p"
    zone: str
    hours: WeekHours = OFFICE_HOURS
    country: str | None = None
    email: str = ""
    time_off: tuple[TimeOff, ...] = ()
    rate: float | None = None


class Closure(Record, frozen=True, kw_only=True):
    """Time off for everyone, whenever they join: from `start` until just before `end`, on each one's own clock."""

    prefix = "o"
    start: datetime
    end: datetime


class Rule(Record, frozen=True, kw_only=True):
    """A constraint that outlives the plan it was given to. Its `name` is the user's words.

    It covers its `tasks`, and those within its `reach` whose title or tag is about its `work` (all, with no `work`),
    but never the `exempt`. Those ids may be of tasks that are gone. In an order, `tasks` come before `followers`.
    A freeze lasts from `first` to `last`; a start has only `first`, and a deadline only `last`.
    """

    prefix = "u"
    kind: RuleKind
    project: str | None = None
    reach: RuleReach = "project"
    work: str = ""
    then: str = ""
    tasks: tuple[str, ...] = ()
    followers: tuple[str, ...] = ()
    exempt: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    first: date | None = None
    last: date | None = None
    hours: float | None = None
    per: Literal["day", "week", "plan"] = "plan"


class Assignment(Value, frozen=True):
    """`share` is the percentage of the person's working time that the task takes while it lasts."""

    person: str
    share: int = 100


class Need(Value, frozen=True):
    resource: str
    amount: int = 1


class Link(Value, frozen=True):
    """A prerequisite. `type` ties its start or finish to the follower's; `lag` is in working days."""

    task: str
    type: LinkType = "fs"
    lag: float = 0


class Duration(Value, frozen=True):
    amount: float
    unit: Literal["days", "hours"] = "days"


class Remaining(Value, frozen=True):
    """The working days that a task still needed, as reported `on` a day and counted from that day's start.

    `percent` is how much of the task was done then.
    """

    days: float
    on: date
    percent: float = 0


class Range(Value, frozen=True):
    """The working days that a task is 10% and 90% sure to fit in."""

    low: float
    high: float


class Plan(Value, frozen=True):
    start: Moment
    finish: Moment

    def part_of(self, day: date) -> float:
        """How much of that day is inside it."""
        if not self.start.day <= day <= self.finish.day:
            return 0
        start = self.start.part if day == self.start.day else 0
        return ((self.finish.part if day == self.finish.day else WHOLE_DAY) - start) / WHOLE_DAY


class Quotation(Value, frozen=True):
    """`passage` is the id of the stored passage that has the `quote`."""

    source: str
    locator: str
    quote: str
    passage: str


class Evidence(Value, frozen=True):
    """A sentence in a `section` of the report of a `run`, with what it cites, as they were when linked."""

    run: str
    section: str
    text: str
    citations: tuple[Quotation, ...]


class Plain(NamedTuple):
    """Marks a task's field as one text or number that names no other record.

    Its label, its range check, its control in the page's form, and its import and export are derived from this.
    `subject` names it in a sentence, for a value outside its `limits`. `choices` are its values, with their labels.
    """

    label: Message
    subject: Message | None = None
    limits: tuple[float, float] | None = None
    choices: tuple[tuple[int | str, Message], ...] = ()
    multiline: bool = False
    is_money: bool = False


_PRIORITY = Plain(
    Message("priority", "prioridad"),
    Message("the priority", "la prioridad"),
    limits=(1, 3),
    choices=(
        (1, Message("P1 · high", "P1 · alta")),
        (2, Message("P2 · medium", "P2 · media")),
        (3, Message("P3 · normal", "P3 · normal")),
    ),
)
_COST = Plain(Message("cost", "coste"), Message("the cost", "el coste"), limits=(0, MOST_MONEY), is_money=True)


class Task(Record, frozen=True, kw_only=True):
    """Constraints are the user's, `planned` is worked out from them, and actual dates are facts.

    `floor` is the first day that the last levelling was given.
    """

    prefix = "t"
    created: datetime
    description: Annotated[str, Plain(Message("description", "descripción"), multiline=True)] = ""
    project: str | None = None
    parent: str | None = None
    status: Status = "pending"
    priority: Annotated[int, _PRIORITY] = 3
    tags: tuple[str, ...] = ()
    assignees: tuple[Assignment, ...] = ()
    needs: tuple[Need, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    cost: Annotated[float | None, _COST] = None

    duration: Duration | None = None
    range: Range | None = None
    after: tuple[Link, ...] = ()
    not_before: date | None = None
    floor: date | None = None
    pinned: bool = False
    due: date | None = None

    planned: Plan | None = None

    actual_start: date | None = None
    actual_finish: date | None = None
    cancelled_on: date | None = None  # Only if it had begun.
    days_before_start: float = 0  # The work that was reported as done already, on the day of `actual_start`.
    stoppages: tuple[tuple[date, date | None], ...] = ()  # When it was blocked once begun, and when it went on.
    remaining: Remaining | None = None

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED

    @property
    def takes_time(self) -> bool:
        return bool(self.duration and self.duration.amount)

    @property
    def length(self) -> Duration | None:
        """How long it lasts. Hours are work, which takes longer when nobody gives it all their time."""
        if self.duration and self.duration.unit == "hours" and self.assignees:
            return Duration(self.duration.amount * 100 / max(each.share for each in self.assignees), "hours")
        return self.duration

    @property
    def uses(self) -> dict[str, int]:
        """How much of each person and resource it takes."""
        shares = {each.person: each.share for each in self.assignees}
        return shares | {each.resource: each.amount for each in self.needs} if self.needs else shares

    @property
    def misses_deadline(self) -> bool:
        return bool(self.due and self.planned and self.is_open and self.planned.finish.day > self.due)

    def is_assigned_to(self, person: str) -> bool:
        return person in map(_person_of, self.assignees)


class PlainField(NamedTuple):
    """A field of `Task` that is marked `Plain`. `type` is str, int or float."""

    name: str
    type: Any
    default: Any
    plain: Plain

    @property
    def heading(self) -> Message:
        """Its label in a form, and above its column."""
        return Message(*(text[0].upper() + text[1:] for text in (self.plain.label.en, self.plain.label.es)))

    @property
    def is_text(self) -> bool:
        return self.type is str

    @property
    def is_clearable(self) -> bool:
        return self.default in (None, "")


def _plain_fields() -> list[PlainField]:
    blank, found = Task(id="", name="", created=datetime.now(UTC)), []
    for name, annotation in get_annotations(Task).items():
        match get_args(annotation):
            case (kind, Plain() as plain):
                found.append(PlainField(name, (*get_args(kind), kind)[0], getattr(blank, name), plain))
    return found


PLAIN_FIELDS = _plain_fields()
CLEARED_PLAIN_FIELDS = {each.name: {each.name: each.default} for each in PLAIN_FIELDS if each.is_clearable}
"""For each that can be emptied, the edit that empties it."""


class Details(Value, frozen=True):
    name: str
    description: str
    place: str
    status: EventStatus


class Outside(Value, frozen=True):
    """Marks an event from someone's own calendar. For any account but `owner`, what it says stays `hidden`."""

    owner: str
    calendar: str
    hidden: Details | None = None


class Event(Record, frozen=True, kw_only=True):
    """A single event or a series. Times are in UTC; a series repeats on the clock of `zone`.

    A series leaves out the starts in `skipped` and adds those in `extra`. An occurrence that was edited
    is an event of its own, with its `series` and the skipped start that it `replaces`. The parts that edits of
    "this and the following" cut off a series are all `split_from` its first.
    `organiser` is None for an event organised in Rumbo. A `block` is time set aside for its tasks.
    """

    prefix = "e"
    start: datetime
    end: datetime
    zone: str
    all_day: bool = False
    description: str = ""
    project: str | None = None
    participants: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    place: str = ""
    status: EventStatus = "confirmed"
    busy: bool = True
    block: bool = False
    organiser: str | None = None
    outside: Outside | None = None
    created: datetime | None = None

    repeat: str | None = None
    skipped: tuple[datetime, ...] = ()
    extra: tuple[datetime, ...] = ()
    series: str | None = None
    replaces: datetime | None = None
    split_from: str | None = None


class Mention(Value, frozen=True):
    """The person that a comment's text names from `start` until just before `end`."""

    person: str
    start: int
    end: int


class Comment(Record, frozen=True, kw_only=True):
    """A record of its own, so that writing one is no edit of its task. Its `name` is the start of its text.

    `author` is the name that it was signed with, and `person` who that is. It outlives them, and those it mentions.
    """

    prefix = "n"
    task: str
    text: str
    created: datetime
    account: str
    author: str | None = None
    person: str | None = None
    mentions: tuple[Mention, ...] = ()


AnyRecord = Project | Resource | Person | Task | Event | Closure | Rule | Comment
KINDS: dict[str, type[AnyRecord]] = {kind.prefix: kind for kind in get_args(AnyRecord)}


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def edited(value: V, **fields: Any) -> V:
    """A copy with those of the fields that are not None."""
    return replace(value, **given(**fields))


def check_range(name: str, what: Message, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise RumboError(
            "bad_value",
            f"“{name}”: {what.en} must be between {least} and {most}, not {value}.",
            f"«{name}»: {what.es} debe estar entre {least} y {most}, y no puede ser {value}.",
        )


def number_of(id_: str) -> int:
    return int(id_[2:])


def references(record: Record) -> list[str]:
    """The ids of the records that this one names."""
    ids: list[str | None] = []
    if isinstance(record, Task):
        ids += [record.project, record.parent, *(link.task for link in record.after)]
        ids += [*(each.person for each in record.assignees), *(each.resource for each in record.needs)]
    elif isinstance(record, Event):
        ids += [record.project, record.series, *record.participants, *record.tasks]
    elif isinstance(record, Comment):
        ids.append(record.task)
    elif isinstance(record, Rule):
        ids += [record.project, *record.people]
    return [id_ for id_ in ids if id_]
