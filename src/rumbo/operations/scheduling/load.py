"""Each person's load by week: the forecast's work and their meetings, against the hours that they have."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from rumbo.messages import Message
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.project.availability import Agenda, working_time
from rumbo.project.forecast import Forecast
from rumbo.project.intervals import without
from rumbo.project.phrases import Echo, When
from rumbo.project.places import check_year
from rumbo.project.records import OFFICE_HOURS, Person, Task, check_range
from rumbo.project.recurrence import midnight
from rumbo.project.rules.own_rules import meaning_of
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY, takes_days

MOST_WEEKS = 53
_MOST_TASKS = 8
_WEEK = timedelta(weeks=1)
_NOBODY = ""


@dataclass(frozen=True)
class TaskHours:
    id: str
    title: str
    hours: float


@dataclass(frozen=True)
class WeekLoad:
    """In hours, from today on. `percent` is None with none `available`. `tasks` are the largest of `task_count`."""

    start: date
    available: float
    work: float
    meetings: float
    percent: int | None
    over: bool
    tasks: list[TaskHours]
    task_count: int


@dataclass(frozen=True)
class PersonLoad:
    """`limits` are the rules on their hours, in words."""

    id: str
    name: str
    limits: list[str]
    weeks: list[WeekLoad]


@dataclass(frozen=True)
class Load:
    """`weeks` are Mondays, and `unassigned` the hours of nobody's work in each. `unsized` tasks add to no one's."""

    weeks: list[date]
    people: list[PersonLoad]
    unassigned: list[float]
    unsized: int
    readings: list[Echo]


@operation(
    "load",
    Effect.READS,
    "Show each person's forecast hours by week.",
    "Muestra las horas previstas de cada persona por semana.",
    role="viewer",
    tool=ProjectTool("looking at who is busy", "consultando la carga", long_results=True),
)
def load(
    app: Workspace,
    *,
    start: Annotated[
        When | None, About("The first week (this one)", "La primera semana (esta)", "--from", "WHEN")
    ] = None,
    weeks: Annotated[int, About("How many weeks", "Cuántas semanas")] = 8,
    person: Annotated[str | None, About("Only this person", "Solo esta persona", metavar="NAME")] = None,
    project: Annotated[
        str | None, About("Only its people, with all their work", "Solo su gente, con todo su trabajo", metavar="NAME")
    ] = None,
) -> Load:
    check_range("load", Message("the weeks", "el número de semanas"), weeks, 1, MOST_WEEKS)
    with read_snapshot(app) as snapshot:
        state, forecast, scope = snapshot.state, snapshot.forecast, snapshot.project(project)
        day = max(_next_worked(state), state.today if start is None else snapshot.phrases.first_day(start))
        mondays = [day - day.weekday() * ONE_DAY + number * _WEEK for number in range(weeks)]
        first, last = max(mondays[0], state.today), check_year(mondays[-1] + 6 * ONE_DAY)
        to_do = [task for task in state.tasks.values() if task.is_open and scope in (None, task.project)]
        involved = {each.person for task in to_do for each in task.assignees}
        people = (
            [snapshot.person(person)] if person else [p for p in state.people.values() if not scope or p.id in involved]
        )
        work = _work_by_week(forecast, first, last, scope)
        events = state.events_around(midnight(first - ONE_DAY, state.zone), midnight(last + 2 * ONE_DAY, state.zone))
        agenda = Agenda((each for each in events if not each.block and not takes_days(each)), state.policy)
        limits = [rule for rule in state.policy.rules if rule.kind == "capacity"]
        loads = [
            PersonLoad(
                each.id,
                each.name,
                [str(meaning_of(rule, state)) for rule in limits if each.id in rule.people],
                list(_weeks_of(each, mondays, work, agenda, forecast)),
            )
            for each in people
        ]
        held = {each.tasks[0] for each in events if each.origin and each.tasks}  # A plan's meeting has a task too.
        idle = (sum(m for id_, m in work[_NOBODY, monday].items() if id_ not in held) for monday in mondays)
        unassigned = [0 if person else _hours(minutes) for minutes in idle]
        unsized = sum(
            not task.duration and task.id not in forecast.network.children
            for task in to_do
            if not person or task.is_assigned_to(people[0].id)
        )
        return Load(mondays, loads, unassigned, unsized, snapshot.phrases.echoes)


def _next_worked(state: State) -> date:
    """Today; or next Monday, if nobody works the rest of this week."""
    weekday, hours = state.today.weekday(), [person.hours for person in state.people.values()] or [OFFICE_HOURS]
    return state.today if any(any(each[weekday:]) for each in hours) else state.today + (7 - weekday) * ONE_DAY


_Minutes = dict[tuple[str, date], dict[str, float]]
"""By person and Monday, and then by task."""


def _work_by_week(forecast: Forecast, first: date, last: date, project: str | None) -> _Minutes:
    minutes: _Minutes = defaultdict(lambda: defaultdict(float))
    for task in forecast.in_order(map(forecast.records.tasks.__getitem__, forecast.work), first, last):
        if not task.assignees and project not in (None, task.project):
            continue
        calendar, plan = forecast.calendars.of(task), forecast.held(task.id)
        since = max(plan.start.day, first)
        for day in (since + step * ONE_DAY for step in range((min(plan.finish.day, last) - since).days + 1)):
            if shared := calendar.minutes_on(day):
                for person, whole in _day_of_each(task, day, shared, forecast):
                    minutes[person, day - day.weekday() * ONE_DAY][task.id] += whole * plan.part_of(day)
    return minutes


def _day_of_each(task: Task, day: date, shared: float, forecast: Forecast) -> list[tuple[str, float]]:
    """The minutes that a whole day of it takes. Hours of work are `shared`; a day is as long as each one's own."""
    is_in_hours = task.duration and task.duration.unit == "hours"
    own = ((each, forecast.calendars.own(each.person)[day]) for each in task.assignees)
    taken = [(each.person, (min(whole, shared) if is_in_hours else whole) * each.share / 100) for each, whole in own]
    return taken or [(_NOBODY, shared)]


def _weeks_of(
    person: Person, mondays: Sequence[date], work: _Minutes, agenda: Agenda, forecast: Forecast
) -> Iterator[WeekLoad]:
    own = forecast.calendars.own(person.id)
    in_meetings = _meetings_by_week(own.person, max(mondays[0], forecast.today), mondays[-1] + _WEEK, agenda, forecast)
    for monday in mondays:
        first, meetings = max(monday, forecast.today), in_meetings[monday]
        available = sum(own[first + step * ONE_DAY] for step in range((monday + _WEEK - first).days))
        tasks = Counter({id_: round(minutes) for id_, minutes in work[person.id, monday].items() if minutes})
        worked = sum(work[person.id, monday].values())
        percent = round(100 * (worked + meetings) / available) if available else None
        yield WeekLoad(
            start=monday,
            available=_hours(available),
            work=_hours(worked),
            meetings=_hours(meetings),
            percent=percent,
            over=(percent or 0) > 100,
            tasks=[TaskHours(id_, forecast.records.name(id_), _hours(m)) for id_, m in tasks.most_common(_MOST_TASKS)],
            task_count=len(tasks),
        )


def _meetings_by_week(person: Person, first: date, end: date, agenda: Agenda, forecast: Forecast) -> dict[date, float]:
    """The working minutes that events take, by Monday."""
    zone, minutes = ZoneInfo(person.zone), defaultdict[date, float](float)
    start, finish = midnight(first, zone), midnight(end, zone)
    if busy := agenda.busy([person], start, finish):
        working = working_time(person, start, finish - ONE_DAY / 2, forecast.records.policy)
        mondays = (midnight(end - step * _WEEK, zone).astimezone(UTC) for step in range((end - first).days // 7, 0, -1))
        # Cut at each Monday, for those who work through Sunday night.
        for since, until in without(busy, sorted([*without(busy, working), *((each, each) for each in mondays)])):
            day = since.astimezone(zone).date()
            minutes[day - day.weekday() * ONE_DAY] += (until - since).total_seconds() / 60
    return minutes


def _hours(minutes: float) -> float:
    return round(minutes / 60, 1)
