"""Working time: a person's week ("mon-fri 09:00-17:00"), and arithmetic on the days that a task can use."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import Language
from rumbo.project.intervals import merged, without
from rumbo.project.labels import WEEKDAYS
from rumbo.project.places import check_year, public_holidays
from rumbo.project.policy import Policy, covers
from rumbo.project.records import WHOLE_DAY, Assignment, Duration, Event, Moment, Person, Rule, Task, TimeOff, WeekHours
from rumbo.project.recurrence import occurrences

ONE_DAY = timedelta(days=1)
day_numbered = lru_cache(maxsize=20_000)(date.fromordinal)
"""A date that has been used before is quicker to look up, as it keeps its hash."""
_ANYONE = Person(id="", name="", zone="UTC")
_ROUNDING = 1e-6
_SERIES_COUNTED = timedelta(days=2 * 366)


def holiday_on(person: Person, day: date, country: str | None) -> str | None:
    """The name of the person's public holiday that day. `country` is for those who have none set."""
    return _holidays_of(person, day.year, country).get(day)


def _holidays_of(person: Person, year: int, country: str | None) -> Mapping[date, str]:
    code = country if person.country is None else person.country
    return public_holidays(code, year) if code else {}


def working_stretches(person: Person, day: date, policy: Policy) -> list[tuple[datetime, datetime]]:
    """The person's working time that day, on their own clock."""
    hours = person.hours[day.weekday()]
    if not hours or holiday_on(person, day, policy.country):
        return []
    midnight = datetime.combine(day, time())
    usual = [(midnight + timedelta(minutes=start), midnight + timedelta(minutes=end)) for start, end in hours]
    return list(without(usual, merged((off.start, off.end) for off in (*person.time_off, *policy.closed))))


class Absence(NamedTuple):
    """An event that keeps a person from all work but its own `tasks`."""

    person: str
    time: TimeOff
    tasks: tuple[str, ...]


def takes_days(event: Event) -> bool:
    is_long = event.all_day or event.end - event.start >= ONE_DAY
    return is_long and event.busy and bool(event.participants) and not event.block


def absences_in(events: Iterable[Event], people: Mapping[str, Person], today: date) -> Iterator[Absence]:
    """A series counts for two years either side of today."""
    now = datetime.combine(today, time(), UTC)
    for event in filter(takes_days, events):
        is_series = event.repeat or event.extra
        start, end = (now - _SERIES_COUNTED, now + _SERIES_COUNTED) if is_series else (event.start, event.end)
        for id_ in people.keys() & event.participants:
            zone = ZoneInfo(people[id_].zone)
            for each in occurrences(event, start - 2 * ONE_DAY, end + 2 * ONE_DAY, zone):
                yield Absence(id_, TimeOff(*(edge.replace(tzinfo=None) for edge in each.on_clock(zone))), event.tasks)


class OwnDays(dict[date, float]):
    """The minutes that one person works each day, worked out when first asked for."""

    def __init__(self, person: Person, policy: Policy) -> None:
        self.person, self._policy = person, policy
        self._absences = merged((off.start.date(), off.end.date()) for off in (*person.time_off, *policy.closed))
        self._usual = [sum(end - start for start, end in hours) for hours in person.hours]

    def over(self, days: Sequence[date]) -> list[float]:
        years = {day.year for day in days}
        holidays = {day for year in years for day in _holidays_of(self.person, year, self._policy.country)}
        return [self[day] if self._absences or day in holidays else self._usual[day.weekday()] for day in days]

    def is_absent(self, day: date) -> bool:
        """Whether it is their own time off that takes the day, and not a holiday or a closed day."""
        return not self[day] and bool(working_stretches(replace(self.person, time_off=()), day, self._policy))

    def __missing__(self, day: date) -> float:
        minutes: float = self._usual[day.weekday()]
        if minutes and day in _holidays_of(self.person, day.year, self._policy.country):
            minutes = 0
        elif minutes and self._absences:
            first, last = self._absences[bisect_right(self._absences, (day, date.max)) - 1]
            if first <= day <= last:
                stretches = working_stretches(self.person, day, self._policy)
                minutes = sum([(end - start).total_seconds() for start, end in stretches]) / 60
        self[day] = minutes
        return minutes


class WorkCalendar:
    """The days on which all of a task's people work; if they share no weekday, those on which any does.

    Of the `rules` on the task, a freeze makes its days `frozen`: they are not worked. Those of a freeze on one kind of
    work are also `barred`, as are the days before a start: work that has not begun is not laid across them.
    """

    def __init__(self, members: Sequence[OwnDays], rules: Sequence[Rule] = ()) -> None:
        self.members = members
        self.frozen = [(rule.first, rule.last) for rule in rules if rule.first and rule.last]
        self.barred = [
            (rule.first, rule.last) if rule.last else (date.min, rule.first - ONE_DAY)
            for rule in rules
            if rule.first and (rule.work or not rule.last)
        ]
        self.together = any(all(each.person.hours[day] for each in members) for day in range(7))
        self._minutes: dict[date, float] = {}
        self._ends: dict[tuple[Moment, Duration], Moment] = {}
        self._next: dict[int, int] = {}
        self.placed: dict[Duration | None, dict[int, tuple[int, int]]] = {}  # What the forecast has worked out.

    def minutes_on(self, day: date) -> float:
        if (minutes := self._minutes.get(day)) is None:
            minutes = self.members[0][check_year(day)]
            for other in self.members[1:]:
                minutes = min(minutes, other[day]) if self.together else max(minutes, other[day])
            if self.frozen and any(first <= day <= last for first, last in self.frozen):
                minutes = 0
            self._minutes[day] = minutes
        return minutes

    def held_until(self, start: date, finish: date) -> date | None:
        """The day after the barred days that work between those dates would touch, if any."""
        return max((last + ONE_DAY for first, last in self.barred if first <= finish and start <= last), default=None)

    def working_day(self, day: date, step: timedelta = ONE_DAY) -> date:
        """That day if it is worked, else the nearest that is, in the direction of `step`."""
        while not self.minutes_on(day):
            day += step
        return day

    def next_worked(self, ordinal: int) -> int:
        if (following := self._next.get(ordinal)) is None:
            following = ordinal + 1
            while not self.minutes_on(day_numbered(following)):
                following += 1
            self._next[ordinal] = following
        return following

    def is_usual(self, day: date) -> bool:
        """Whether it would be worked in an ordinary week."""
        return (all if self.together else any)(each.person.hours[day.weekday()] for each in self.members)

    def absent_on(self, day: date) -> str | None:
        return next((each.person.id for each in self.members if each.is_absent(day)), None)

    def days_between(self, start: Moment, end: Moment) -> float:
        days = (start.day + number * ONE_DAY for number in range((end.day - start.day).days + 1))
        parts = (
            (end.part if day == end.day else WHOLE_DAY) - (start.part if day == start.day else 0)
            for day in days
            if self.minutes_on(day)
        )
        return round(sum(parts) / WHOLE_DAY, 6)

    def shift(self, moment: Moment, days: float) -> Moment:
        if days > 0:
            return self.after(moment, Duration(days))
        return self.before(moment, Duration(-days))

    def after(self, start: Moment, duration: Duration) -> Moment:
        if (end := self._ends.get((start, duration))) is None:
            end = self._ends[start, duration] = self._worked_through(start, duration)
        return end

    def _worked_through(self, start: Moment, duration: Duration) -> Moment:
        left, size = self._measure(duration)
        day, part = start
        while not (whole := size(day)) or left > whole * (1 - part / WHOLE_DAY) + _ROUNDING:
            left -= whole * (1 - part / WHOLE_DAY)
            day, part = day + ONE_DAY, 0
        return Moment(day, min(WHOLE_DAY, part + ceil(left * WHOLE_DAY / whole - _ROUNDING)))

    def before(self, finish: Moment, duration: Duration) -> Moment:
        if not duration.amount:
            return finish
        left, size = self._measure(duration)
        day, part = finish
        while not (whole := size(day)) or left > whole * part / WHOLE_DAY + _ROUNDING:
            left -= whole * part / WHOLE_DAY
            day, part = day - ONE_DAY, WHOLE_DAY
        return Moment(day, max(0, part - floor(left * WHOLE_DAY / whole + _ROUNDING)))

    def _measure(self, duration: Duration) -> tuple[float, Callable[[date], float]]:
        """The amount, and how much of it each day holds."""
        if duration.unit == "hours":
            return duration.amount * 60, self.minutes_on
        return duration.amount, lambda day: 1 if self.minutes_on(day) else 0


def _binds(rule: Rule, task: Task) -> bool:
    """Work that was forced to begin in a freeze is done in it. Levelling's mark for a project's end is no work."""
    begins = task.actual_start or (task.not_before if task.pinned else None)
    is_forced = begins and rule.first and rule.last and rule.first <= begins <= rule.last
    return not is_forced and task.id != task.project and covers(rule, task)


class Calendars:
    """Each task's calendar, worked out once for every group of assignees."""

    def __init__(self, people: Mapping[str, Person], policy: Policy, absences: Iterable[Absence] = ()) -> None:
        self.policy, self._people = policy, people
        self._absences: dict[str, list[Absence]] = {id_: [] for id_ in people}
        for absence in absences:
            self._absences[absence.person].append(absence)
        self._own = {id_: self._days_of(id_) for id_ in people}
        # The tasks that such events are for.
        self.exempt = {id_ for own in self._absences.values() for absence in own for id_ in absence.tasks}
        self._apart: dict[tuple[object, ...], WorkCalendar] = {}
        self._anyone = OwnDays(_ANYONE, policy)
        self._by_group: dict[frozenset[object], WorkCalendar] = {}
        self._by_assignees: dict[tuple[Assignment, ...], WorkCalendar] = {}  # Quicker than making the group.
        self._dated_rules = [rule for rule in policy.rules if rule.first]
        self._by_rules: dict[tuple[object, ...], WorkCalendar] = {}

    def of(self, task: Task) -> WorkCalendar:
        calendar = self._by_assignees.get(task.assignees) or self._of_group(task.assignees)
        if task.id in self.exempt and task.assignees:
            if (own := (task.id, calendar)) not in self._apart:
                self._apart[own] = WorkCalendar([self._days_of(each.person, task.id) for each in task.assignees])
            calendar = self._apart[own]
        if self._dated_rules and (rules := [rule for rule in self._dated_rules if _binds(rule, task)]):
            if (key := (calendar, *[rule.id for rule in rules])) not in self._by_rules:
                self._by_rules[key] = WorkCalendar(calendar.members, rules)
            return self._by_rules[key]
        return calendar

    def own(self, person: str) -> OwnDays:
        return self._own[person]

    def usual(self, person: str) -> WorkCalendar | None:
        """The days outside which the person works on no task, if they are the same for all their tasks."""
        return None if any(each.tasks for each in self._absences[person]) else self._of_group((Assignment(person),))

    def has_absences(self, person: str) -> bool:
        return bool(self._own[person].person.time_off)

    def _of_group(self, assignees: tuple[Assignment, ...]) -> WorkCalendar:
        """People with the same hours and holidays, and no time off, share a calendar."""
        members = [self._own[id_] for id_ in sorted(each.person for each in assignees)] or [self._anyone]
        group = frozenset(p.id if p.time_off else (p.hours, p.country) for p in (each.person for each in members))
        if group not in self._by_group:
            self._by_group[group] = WorkCalendar(members)
        self._by_assignees[assignees] = self._by_group[group]
        return self._by_group[group]

    def _days_of(self, id_: str, task: str | None = None) -> OwnDays:
        person, away = self._people[id_], (each.time for each in self._absences[id_] if task not in each.tasks)
        return OwnDays(replace(person, time_off=(*person.time_off, *away)), self.policy)


_NAMES = (
    "monday lunes",
    "tuesday martes",
    "wednesday miercoles",
    "thursday jueves",
    "friday viernes",
    "saturday sabado",
    "sunday domingo",
)
_DAYS = {
    name[:length]: day
    for day, names in enumerate(_NAMES)
    for name in names.split()
    for length in range(3, len(name) + 1)
} | {initial: day for day, initial in enumerate("lmxjvsd")}
_TO = r"\s*(?:[-–—]|\b(?:to|a)\b)\s*"
_CLOCK = r"(\d{1,2})(?:[:.]([0-5]\d))?\s*(am|pm|h\b)?"
_PIECE = rf"[\s,;:]+|(?:and|y|de|from)\b|{_CLOCK}{_TO}{_CLOCK}|([a-z]+)(?:{_TO}([a-z]+))?"
_DAY = 24 * 60


def read_hours(text: str) -> WeekHours:
    """Days, then their hours, as often as needed: "mon-thu 9-14, 15-18; fri 9-15"."""
    week: list[list[tuple[int, int]]] = [[] for _ in range(7)]
    days, days_have_hours = [0, 1, 2, 3, 4], True
    folded, position = fold(text), 0
    while piece := re.compile(_PIECE).match(folded, position):
        position = piece.end()
        if piece[7]:
            first, last = _DAYS.get(piece[7]), _DAYS.get(piece[8] or piece[7])
            if first is None or last is None:
                raise _refusal(text)
            named = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
            days, days_have_hours = named if days_have_hours else days + named, False
        elif piece[1]:
            start, end = _stretch(piece, text)
            for day in days:
                week[day].append((start, min(end, _DAY)))
                if end > _DAY:
                    week[(day + 1) % 7].append((0, end - _DAY))
            days_have_hours = True
    if position < len(folded) or not days_have_hours or not any(week):
        raise _refusal(text)
    return tuple(tuple(merged(stretches)) for stretches in week)


def write_hours(week: WeekHours, language: Language = "en") -> str:
    groups = []
    for stretches, run in groupby(range(7), week.__getitem__):
        names = [WEEKDAYS[day].in_(language).lower() for day in run]
        clocks = ", ".join("-".join(f"{m // 60:02}:{m % 60:02}" for m in each) for each in stretches)
        if clocks:
            groups.append(f"{names[0]}{'-' + names[-1] if names[1:] else ''} {clocks}")
    return "; ".join(groups)


def _stretch(piece: re.Match[str], text: str) -> tuple[int, int]:
    """Its end passes 24:00 for a night shift."""
    start, end = _minutes(*piece.group(1, 2, 3)), _minutes(*piece.group(4, 5, 6))
    if start >= _DAY or end > _DAY or start == end:
        raise _refusal(text)
    if not piece[3] and piece[6] == "pm" and start + _DAY // 2 < end:
        start += _DAY // 2  # 2-6pm
    if end < start < 13 * 60 and not piece[6] and len(piece[4]) == 1 and end + _DAY // 2 > start:
        end += _DAY // 2  # 9-5
    if 0 < end < start < end + _DAY // 2:  # Backwards, more likely than a night of over twelve hours.
        raise _refusal(text)
    return start, end if end > start else end + _DAY


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half == "pm") if half in ("am", "pm") and int(hour) <= 12 else int(hour)
    return hours * 60 + int(minute or 0)


def _refusal(text: str) -> RumboError:
    return RumboError(
        "bad_hours",
        f"Cannot read “{text}” as working hours. Write them like “mon-thu 09:00-14:00, 15:00-18:00; fri 09:00-15:00”.",
        f"No entiendo el horario «{text}». Escríbelo como «lun-jue 09:00-14:00, 15:00-18:00; vie 09:00-15:00».",
    )
