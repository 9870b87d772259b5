"""The values that the grammar parses a phrase into, and the `Reading` that they resolve to.

These are named tuples because they are hashed often, and cost little to define.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

YEARS = range(1900, 3000)
"""Outside these, a year is a typing slip."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

CALENDAR_UNITS = ("year", "half", "quarter", "month", "fortnight", "week", "weekend", "workday", "day")
"""Coarsest first."""
MONTHS_IN = {"year": 12, "half": 6, "quarter": 3, "month": 1}
SECONDS_IN = {"hour": HOUR, "minute": MINUTE, "second": 1}


def coarser(unit: str, other: str) -> bool:
    return CALENDAR_UNITS.index(unit) < CALENDAR_UNITS.index(other)


class Amount(NamedTuple):
    """A length of time. Months and days follow the wall clock; seconds are elapsed."""

    months: int = 0
    days: int = 0
    workdays: int = 0
    seconds: int = 0
    unit: str = "day"
    """The last unit that was said."""

    def times(self, factor: int) -> "Amount":
        return Amount(
            self.months * factor, self.days * factor, self.workdays * factor, self.seconds * factor, self.unit
        )


class Clock(NamedTuple):
    """A time of day: the seconds after midnight that it may mean, likeliest first."""

    options: tuple[int, ...]
    digital: bool = False
    """Written HH:MM, which beside a year is the 24-hour clock."""
    bare: bool = False
    """Only a number, which may not be a time at all."""


class DayPart(NamedTuple):
    """Alone, the hours from `start` to `end`. Beside a time, it puts that between the other two."""

    start: int
    end: int
    earliest: int
    latest: int


class Pick(NamedTuple):
    """`count` units, from the one at `number` (-1 is the last) of something larger.

    `cycle` is that larger unit when the name fixes it: March is of a year, Friday of a week.
    Without one ("the first week"), it is whatever else the phrase names.
    """

    unit: str
    number: int
    cycle: str | None = None
    count: int = 1  # type: ignore[assignment]
    weekday: int | None = None
    feast: str | None = None


class Relative(NamedTuple):
    """The unit `offset` away from the present one; with None, whichever comes next ("the month")."""

    unit: str
    offset: int | None


class Moved(NamedTuple):
    base: "Moment"
    by: Amount


class Beside(NamedTuple):
    """The nearest such weekday after the base (1) or before it (-1)."""

    base: "Moment"
    weekday: int
    direction: int


class WeekOf(NamedTuple):
    day: "Moment"


class Moment(NamedTuple):
    """All that a phrase says of one date and time. Its pieces may come in any order."""

    anchor: Relative | Moved | Beside | WeekOf | None = None
    year: int | None = None
    picks: tuple[Pick, ...] = ()
    """Each narrows the one before."""
    shift: str | None = None
    """this, next, coming or last."""
    edge: str | None = None
    """start, middle or end; early, mid or late; earlier, later or rest."""
    clock: Clock | None = None
    until: Clock | None = None
    part: DayPart | None = None
    zone: str | None = None
    length: Amount | None = None
    from_now: Amount | None = None
    maybe_hour: bool | None = None
    """Its day is a bare number that could be an hour, as in "Monday 10"."""
    swapped: bool | None = None
    """Its figures could be read in the reader's order of day and month, and were read in the other."""
    window: bool | None = None
    """Its hours are bounds to fall within, as in "between 10 and 2" or "after 3"."""

    @property
    def dated(self) -> bool:
        return bool(self.anchor or self.picks or self.year is not None)

    @property
    def timed(self) -> bool:
        return bool(self.clock or self.part or self.from_now)

    @property
    def bounds_hours(self) -> bool:
        """Whether its time is one to fall within, which several days can share."""
        return bool(self.window or (self.part and not self.clock)) and not (self.zone or self.length)

    @property
    def anchor_unit(self) -> str | None:
        if isinstance(self.anchor, Relative):
            return self.anchor.unit
        if isinstance(self.anchor, Moved):
            unit = self.anchor.by.unit
            return unit if self.picks and unit in ("year", "month", "week") else "day"
        if self.anchor:
            return "week" if isinstance(self.anchor, WeekOf) else "day"
        return None if self.year is None else "year"

    @property
    def is_one_day(self) -> bool:
        if self.anchor_unit == "day" or self.edge in ("start", "middle", "end"):
            return True
        return any(pick.unit in ("day", "workday") and pick.count == 1 for pick in self.picks)

    @property
    def floats(self) -> bool:
        """Whether it comes round again, as "Friday" and "3 March" do."""
        if isinstance(self.anchor, Relative):
            return self.anchor.offset is None
        return self.anchor is None and self.year is None and self.from_now is None


class Range(NamedTuple):
    first: Moment
    last: Moment
    includes_last: bool = True
    window: bool = False
    daily: Moment | None = None
    """The hours of each day, as in "Monday to Friday after 11"."""
    two_days: bool = False
    """Its ends were joined by "and", so no day may lie between them."""


class Series(NamedTuple):
    """All that a phrase says of a repetition. Its pieces may come in any order."""

    repeats: bool | None = None
    """A word such as "every" was said."""
    unit: str | None = None
    interval: int | None = None
    weekdays: tuple[int, ...] | None = None
    excepted: tuple[int, ...] | None = None
    ranks: tuple[int, ...] | None = None
    month_days: tuple[int, ...] | None = None
    or_last_day: bool | None = None
    month: int | None = None
    times: int | None = None
    begins: Moment | None = None
    ends: Moment | None = None
    lasts: Amount | None = None
    time: Moment | None = None


TODAY = Moment(Relative("day", 0))
NOW = Moment(from_now=Amount())


@dataclass(frozen=True)
class Reading:
    """An instant, a stretch of time or whole days; of a repetition, the first occurrence.

    `end` is exclusive, and None for an instant. `repeat` is an RFC 5545 RRULE value.
    `alternatives` are the other readings of an ambiguous phrase, likeliest first.
    `foreign` says that the phrase named a zone other than the reader's, so the echo must show it.
    `exact` says that it gave its own start and end, as "10 to 12" does; "the morning" is only a window.
    `hours`, in seconds after midnight, bound each day of a window of several, as in "next week after 11".
    """

    start: datetime
    end: datetime | None = None
    all_day: bool = False
    repeat: str | None = None
    alternatives: tuple["Reading", ...] = ()
    foreign: bool = field(default=False, compare=False)
    exact: bool = field(default=False, compare=False)
    hours: tuple[int, int] | None = None

    def allows(self, start: datetime, end: datetime) -> bool:
        """Whether that stretch keeps to the `hours` of its day."""
        if not self.hours:
            return True
        midnight = start.astimezone(self.start.tzinfo).replace(hour=0, minute=0, second=0, microsecond=0)
        opens, closes = (midnight + timedelta(seconds=each) for each in self.hours)
        return opens <= start and end <= closes
