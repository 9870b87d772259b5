"""Working time: when a person works, and arithmetic on the days that a task can use."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from math import ceil, floor

from rumbo.project.places import check_year, public_holidays
from rumbo.project.records import WHOLE_DAY, Assignment, Duration, Moment, Person, Task
from rumbo.project.stretches import without

ONE_DAY = timedelta(days=1)
_ANYONE = Person(id="", name="", zone="UTC")
_ROUNDING = 1e-6


def holiday_on(person: Person, day: date, country: str | None) -> str | None:
    """The name of the person's public holiday that day. `country` is for those who have none set."""
    code = country if person.country is None else person.country
    return public_holidays(code, day.year).get(day) if code else None


def working_stretches(person: Person, day: date, country: str | None) -> list[tuple[datetime, datetime]]:
    """The person's working time that day, on their own clock."""
    hours = person.hours[day.weekday()]
    if not hours or holiday_on(person, day, country):
        return []
    midnight = datetime.combine(day, time())
    usual = [(midnight + timedelta(minutes=start), midnight + timedelta(minutes=end)) for start, end in hours]
    return list(without(usual, [(off.start, off.end) for off in person.time_off]))


class OwnDays(dict[date, float]):
    """The minutes that one person works each day, worked out when first asked for."""

    def __init__(self, person: Person, country: str | None) -> None:
        self.person, self._country = person, country
        self._usual = [sum(end - start for start, end in hours) for hours in person.hours]

    def over(self, days: Sequence[date]) -> list[float]:
        if self.person.time_off or self.person.country or self._country:
            return [self[day] for day in days]
        return [self._usual[day.weekday()] for day in days]

    def __missing__(self, day: date) -> float:
        if self.person.time_off or holiday_on(self.person, day, self._country):
            stretches = working_stretches(self.person, day, self._country)
            self[day] = sum([(end - start).total_seconds() for start, end in stretches]) / 60
        else:
            self[day] = self._usual[day.weekday()]
        return self[day]


class WorkCalendar:
    """The days on which all of a task's people work; if they share no weekday, those on which any does."""

    def __init__(self, members: Sequence[OwnDays]) -> None:
        self.members = members
        self.together = any(all(each.person.hours[day] for each in members) for day in range(7))
        self._minutes: dict[date, float] = {}
        self._ends: dict[tuple[Moment, Duration], Moment] = {}

    def minutes_on(self, day: date) -> float:
        if day not in self._minutes:
            check_year(day)
            each = [member[day] for member in self.members]
            self._minutes[day] = min(each) if self.together else max(each)
        return self._minutes[day]

    def working_day(self, day: date, step: timedelta = ONE_DAY) -> date:
        """That day if it is worked, else the nearest that is, in the direction of `step`."""
        while not self.minutes_on(day):
            day += step
        return day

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


class Calendars:
    """Each task's calendar, worked out once for every group of assignees."""

    def __init__(self, people: Mapping[str, Person], country: str | None) -> None:
        self._own = {id_: OwnDays(person, country) for id_, person in people.items()}
        self._anyone = OwnDays(_ANYONE, country)
        self._by_group: dict[frozenset[str], WorkCalendar] = {}
        self._by_assignees: dict[tuple[Assignment, ...], WorkCalendar] = {}  # Quicker than making the group.

    def of(self, task: Task) -> WorkCalendar:
        if (calendar := self._by_assignees.get(task.assignees)) is None:
            group = frozenset(assignment.person for assignment in task.assignees)
            calendar = WorkCalendar([self._own[id_] for id_ in group] or [self._anyone])
            calendar = self._by_assignees[task.assignees] = self._by_group.setdefault(group, calendar)
        return calendar
