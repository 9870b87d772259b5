"""The forecast: when each task will start and finish, as a pure function of the records and today's date."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace as with_fields
from datetime import date, timedelta
from functools import cache as memoised
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from msgspec.structs import replace

from rumbo.project.forecast import cache
from rumbo.project.forecast.placement import DAY, Dates, Placement, Work, floor_of, moment_of, time_of
from rumbo.project.network import Network
from rumbo.project.records import CLOSED, WHOLE_DAY, Event, Plan, Task, number_of
from rumbo.project.state import Records
from rumbo.project.workdays import Calendars, day_numbered

P = ParamSpec("P")
T = TypeVar("T")

Cause = Literal["link", "person", "resource", "start", "not_before", "pinned", "started", "unmoved"]
_MOST_ROUNDS = 10


class ChainStep(NamedTuple):
    """What a task waits for: the task `after`, by a link or `through` a person or resource; or a date.

    `away` are its people whose time off delays it further.
    """

    task: str
    cause: Cause
    after: str | None = None
    through: str | None = None
    away: tuple[str, ...] = ()


class Overbooking(NamedTuple):
    """The task `after` still has the person or resource `through` when this one was to start."""

    task: str
    after: str
    through: str


def per_forecast(work_out: "Callable[Concatenate[Forecast, P], T]") -> "Callable[Concatenate[Forecast, P], T]":
    """Keeps each result for as long as its forecast is. One that referred to it would delay the freeing of both."""
    return _kept(work_out, attrgetter("memo"))


def per_dates(work_out: "Callable[Concatenate[Forecast, P], T]") -> "Callable[Concatenate[Forecast, P], T]":
    """For what depends only on the fields that date tasks, and so outlasts an edit of a title or a description."""
    return _kept(work_out, attrgetter("dates_memo"))


def _kept(work_out: Callable[..., T], memo_of: Callable[["Forecast"], cache.Memo]) -> Callable[..., T]:
    def kept(forecast: "Forecast", *arguments: object) -> T:
        return memo_of(forecast).get((work_out, *arguments), lambda: work_out(forecast, *arguments))

    return kept


class Forecast:
    def __init__(self, records: Records, today: date, *, remembered: bool = False) -> None:
        self.records, self.today = records, today
        self.network = Network(records.tasks)
        dated = (cache.remembered if remembered else cache.afresh)(records, self.network, today)
        if dated.placement:
            self._placement, self.calendars = dated.placement, dated.placement.calendars
        self.memo, self.dates_memo = cache.Memo(), dated.memo
        placed = self._placed = dated.placed
        self._dates, self._working, self.fixed = placed.dates, placed.working, placed.fixed
        self.overdue, self.pinned_too_early = placed.overdue, placed.pinned_too_early
        self.project_dues: dict[str | None, date] = {
            id_: project.due for id_, project in records.projects.items() if project.due
        }

    @cached_property
    def calendars(self) -> Calendars:
        return cache.calendars_of(self.records, self.today)

    @cached_property
    def _placement(self) -> Placement:
        return Placement(self.records, self.network, self.calendars, self.today)

    @cached_property
    def work(self) -> dict[str, Work]:
        """The open tasks that take time themselves."""
        return self._placement.work

    @cached_property
    def open(self) -> list[Task]:
        return [task for task in self.records.tasks.values() if task.status not in CLOSED]

    def _open_dates(self) -> Iterator[tuple[Task, Dates | None]]:
        return zip(self.open, self._dates_in_turn, strict=True)

    @cached_property
    def _dates_in_turn(self) -> list[Dates | None]:
        """Several passes need them, and looking them up is half of each."""
        return [self._dates.get(task.id) for task in self.open]

    def plan(self, id_: str) -> Plan | None:
        """A finished task has its actual dates. An undated or cancelled one has none."""
        dates = self._dates.get(id_)
        return dates and Plan(moment_of(dates[0]), moment_of(dates[1]))

    def days(self, id_: str) -> tuple[date | None, date | None]:
        if dates := self._dates.get(id_):
            return day_numbered(dates[0] // DAY), day_numbered(dates[1] // DAY)
        task = self.records.tasks.get(id_)
        return (
            (task.actual_start or task.actual_finish, task.actual_finish) if task and task.actual_finish else _NO_DAYS
        )

    def start_order(self, task: Task) -> int:
        """Sorts by first day from today on. A task with no dates could start today."""
        dates, today = self._dates.get(task.id), self.today.toordinal()
        return dates[0] // DAY if dates and dates[0] // DAY > today else today

    def is_dated(self, id_: str) -> bool:
        return bool(self._dates.get(id_))

    def in_order(self, tasks: Iterable[Task], first: date, last: date) -> list[Task]:
        """Those that touch those days, by start and then by finish."""
        since, until, dated = first.toordinal() * DAY, (last.toordinal() + 1) * DAY, self._dates
        within = [  # One integer sorts sooner than two.
            (own[0] << 32 | own[1], task)
            for task in tasks
            if (own := dated.get(task.id)) and own[0] < until and own[1] >= since
        ]
        return [task for _, task in sorted(within, key=itemgetter(0))]

    def finish(self, tasks: Iterable[Task] | None = None) -> date | None:
        """The last day of those tasks that are open, or of all."""
        last = self._last(tasks)
        return self.days(last)[1] if last else None

    def finish_of(self, project: str | None) -> date | None:
        """That of one project, or of all."""
        last = self.last_tasks().get(project) if project else self._last(None)
        return self.days(last)[1] if last else None

    @per_dates
    def last_tasks(self) -> dict[str | None, str]:
        """By project, the open task that ends last."""
        last, ends = dict[str | None, str](), dict[str | None, int]()
        for task, dates in self._open_dates():
            if dates and dates[1] >= ends.get(task.project, 0):
                last[task.project], ends[task.project] = task.id, dates[1]
        return last

    def ending_last(self, project: str | None) -> list[str]:
        """The open tasks that end on their project's last day, in that project or in any."""
        lasts = (each for each in self.last_tasks().items() if project in (None, each[0]))
        days = {id_: self._dated(last)[1] // DAY for id_, last in lasts}
        return [task.id for task, dates in self._open_dates() if dates and dates[1] // DAY == days.get(task.project)]

    def is_work(self, id_: str) -> bool:
        """Whether it is in `work`, which a remembered forecast would have to place again."""
        return id_ in self._working

    def left(self, id_: str) -> float:
        """The working days of its own work that are still to do."""
        if id_ in self.fixed or id_ not in self._working:
            return self._placed.left.get(id_, 0)
        if (work := self.work[id_]).length and work.length.unit == "days":
            return work.length.amount
        start, finish = self._held(id_)
        return work.calendar.days_between(moment_of(start), moment_of(finish))

    def wait_for_morning(self, id_: str) -> float:
        """The part of a day that it loses by being ready partway through one, since whole days start in the morning."""
        start, _, ready, _, _ = self._own(id_)
        if start == ready or not ready % DAY or not self.work[id_].calendar.minutes_on(moment_of(ready).day):
            return 0
        return 1 - ready % DAY / WHOLE_DAY

    def held(self, id_: str) -> Plan:
        """From when to when, from today on, one that is `work` takes its people and resources."""
        return Plan(*map(moment_of, self._held(id_)))

    def floor(self, task: Task) -> date:
        own = day_numbered(max(self.today.toordinal(), floor_of(task) // DAY))
        return max(own, self.floor(self.records.tasks[task.parent])) if task.parent else own

    def deadline(self, task: Task) -> date | None:
        """The earlier of its own and its project's."""
        if task.project and (due := self.project_dues.get(task.project)):
            return min(due, task.due or due)
        return task.due

    @cached_property
    def at_risk(self) -> set[str]:
        """The open tasks that would end after their deadline, or that are pinned sooner than their links allow."""
        working = self._working
        return self.pinned_too_early | {
            task.id
            for task, dates in self._open_dates()
            if dates and (due := self.deadline(task) if self.project_dues else task.due)
            if dates[1] // DAY > due.toordinal() and (task.id in working or not self.is_reached(task))
        }

    @cached_property
    def late(self) -> set[str]:
        """The tasks still open after their deadline, or after the work on them was to end."""
        today, working = self.today, self._working
        return self.overdue | {
            task.id
            for task in self.open
            if (task.planned and task.planned.finish[0] < today and task.duration) or (task.due and task.due < today)
            if task.id in working or not self.is_reached(task)
        }

    def is_reached(self, task: Task) -> bool:
        """Whether it is a milestone or a phase with nothing left before it."""
        is_marker = task.id not in self._working and (task.duration or task.id in self.network.children)
        return (
            bool(is_marker) and self.network.is_cleared(task) and self.days(task.id)[1] in (None, self._next_day(task))
        )

    def _next_day(self, task: Task) -> date:
        return self.today if task.id in self.network.children else self.calendars.of(task).working_day(self.today)

    def differing(self, tasks: Iterable[Task]) -> list[Task]:
        """Those that are open and whose saved days are not the forecast's."""
        ids = self._differing()
        return [task for task in tasks if task.id in ids] if ids else []

    @per_dates
    def _differing(self) -> set[str]:
        return {
            task.id
            for task, dates in self._open_dates()
            if dates
            if not (plan := task.planned)
            or plan.finish[0].toordinal() != dates[1] // DAY
            or plan.start[0].toordinal() != dates[0] // DAY
        }

    @per_dates
    def overbookings(self) -> list[Overbooking]:
        """The tasks whose person or resource is with another task when the saved plan has them start."""
        found = [Overbooking(id_, other, self._who(held)) for id_, other, held in self._placed.collisions]
        spans, dates, working, who = self._placed.spans, self._dates, self._working, memoised(self._who)
        for id_, task in self.records.tasks.items():
            if id_ in working and (plan := task.planned) and (own := spans.get(id_) or dates[id_]):
                start, _, _, holder, subject = own
                if holder and subject and time_of(plan.start) < start:
                    found.append(Overbooking(id_, holder, who(subject)))
        return found

    def waits_for(self, id_: str) -> str | None:
        """The task that decided its start; or its finish, for a started task that is kept from finishing."""
        _, _, _, after, through = self._dated(id_)
        if through or not after or after not in self.network.children:
            return after
        links = self.network.links(self.records.tasks[id_])
        return self._part_that_sets(after, any(link.task == after and link.type[0] == "s" for link in links))

    def step(self, id_: str) -> ChainStep:
        _, _, ready, after, through = self._dated(id_)
        task = self.records.tasks[id_]
        if through:
            step = ChainStep(
                id_, "resource" if through in self.records.resources else "person", after, self._who(through)
            )
        elif after:
            step = ChainStep(id_, "link", self.waits_for(id_))
        elif id_ in self.fixed or not task.is_open:
            step = ChainStep(id_, "pinned" if task.is_open and not task.actual_start else "started")
        else:
            step = ChainStep(id_, "not_before" if ready > self.today.toordinal() * DAY else "start")
        if not any(self.calendars.has_absences(each.person) for each in task.assignees):
            return step
        return step._replace(away=tuple(dict.fromkeys(person for _, person in self.days_lost(id_) if person)))

    def chain(self, id_: str | None = None, among: Iterable[Task] | None = None) -> list[ChainStep]:
        """The steps that lead to that task's finish, or to the last `among` some tasks, the earliest first."""
        steps: dict[str, ChainStep] = {}
        current = id_ or self._last(among)
        current = self._part_that_sets(current, False) if current and self._dates.get(current) else None
        while current and current not in steps:
            steps[current] = self.step(current)
            current = steps[current].after
        return list(reversed(steps.values()))

    def days_lost(self, id_: str) -> list[tuple[date, str | None]]:
        """The usual working days that it loses once ready: to a person's absence, or (None) to a day that is closed."""
        start, finish, ready, _, _ = self._own(id_)
        if id_ in self._working and self._dated(id_)[4]:  # The wait for a person ends on their first day back.
            ready = min(ready, self._own(self._dated(id_)[3] or id_)[1])
        calendar = self.calendars.of(self.records.tasks[id_])
        first, begun = date.fromordinal((ready + DAY - WHOLE_DAY) // DAY), moment_of(start).day
        days = (first + timedelta(step) for step in range(finish // DAY - first.toordinal() + 1))
        lost = (day for day in days if calendar.is_usual(day) and (day < begun or not calendar.minutes_on(day)))
        return [(day, calendar.absent_on(day)) for day in lost]

    @cached_property
    def order(self) -> list[str]:
        """The open, dated tasks, by start, but each after its links and its subtasks."""
        tasks, dated, spans, seen = self.records.tasks, self._dates, self._placed.spans, dict[str, None]()
        turns = {id_: spans.get(id_, dates)[:2] for id_, dates in dated.items() if dates}
        for id_ in self.network.children.keys() & turns.keys() - self._working:
            turns[id_] = turns[id_][1], turns[id_][1]  # At its end, or a phase would bring its subtasks forward.
        for id_ in sorted(turns, key=turns.__getitem__):
            if all(map(seen.__contains__, self.network.inputs(tasks[id_]))):
                seen[id_] = None
            for task in () if id_ in seen else self.network.inputs_first(tasks[id_], seen):
                seen[task.id] = None
        return [id_ for id_ in seen if id_ in turns and tasks[id_].status not in CLOSED]

    def _dated(self, id_: str) -> Dates:
        dates = self._dates[id_]
        assert dates is not None
        return dates

    def _own(self, id_: str) -> Dates:
        return self._placed.spans.get(id_) or self._dated(id_)

    def _held(self, id_: str) -> tuple[int, int]:
        start, finish, *_ = self._own(id_)
        return max(start, self.today.toordinal() * DAY), finish

    def _last(self, tasks: Iterable[Task] | None) -> str | None:
        if tasks is None:
            tasks = map(self.records.tasks.__getitem__, sorted(self.last_tasks().values(), key=number_of))
        last, latest, dated = None, -1, self._dates
        for task in tasks:
            if (dates := dated.get(task.id)) and dates[1] >= latest and task.status not in CLOSED:
                last, latest = task.id, dates[1]
        return last

    def _who(self, subject: str) -> str:
        """A limit on someone's hours stands for that person."""
        if subject in self.records.people or subject in self.records.resources:
            return subject
        return next(rule.people[0] for rule in self.records.policy.rules if rule.id == subject)

    def _part_that_sets(self, id_: str, is_start: bool) -> str:
        """The subtask that gives a phase its start or its finish."""
        edge = 0 if is_start else 1
        for child in () if id_ in self._working else self.network.children.get(id_, ()):
            if (dates := self._dates.get(child)) and dates[edge] == self._dated(id_)[edge]:
                return self._part_that_sets(child, is_start)
        return id_


_NO_DAYS = (None, None)


_latest: list[Forecast] = []


def forecast_of(records: Records, today: date) -> Forecast:
    """It remembers the last few, as most reads find the project as it was."""
    known, records = _latest[:], with_fields(records, events=tuple(map(_for_any_reader, records.events)))
    alike = (each for each in known if each.today == today and each.records == records)
    # An undo puts a task back last, and equal dicts may differ in order.
    found = next((each for each in alike if list(each.records.tasks) == list(records.tasks)), None)
    found = found or Forecast(records, today, remembered=True)
    _latest[:] = [found, *(each for each in known if each is not found)][: cache.REMEMBERED]
    return found


def _for_any_reader(event: Event) -> Event:
    """Each reader sees other words in a private event, and would otherwise need a forecast of their own."""
    return (
        replace(event, name="", description="", place="", status="confirmed", outside=None) if event.outside else event
    )


def adopted(records: Records, today: date, members: Iterable[str] | None = None) -> Records:
    """The records with the forecast as the plan of those open tasks, or of all. A pin that has lapsed is dropped.

    The finished parts of an open phase take their actual dates, as it spans them. New dates can give a new order, so it
    repeats until the forecast of the plan is the plan.
    """
    ids = list(records.tasks if members is None else members)
    for _ in range(_MOST_ROUNDS):
        forecast, moved = forecast_of(records, today), {}
        for task in map(records.tasks.__getitem__, ids):
            counts = task.is_open or (task.parent and any(each.is_open for each in forecast.network.lineage(task)))
            if counts and (plan := forecast.plan(task.id)) and plan != task.planned:
                has_lapsed = task.is_open and not task.actual_start and (task.not_before or today) < today
                moved[task.id] = replace(task, planned=plan, pinned=task.pinned and not has_lapsed)
        if not moved:
            break
        records = with_fields(records, tasks=records.tasks | moved)
    return records
