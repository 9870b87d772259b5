"""Planned dates: each task as late as its links demand, and never earlier than it already was."""

from collections.abc import Iterable, Mapping
from datetime import date

from msgspec.structs import replace

from rumbo.project.network import Network
from rumbo.project.records import WHOLE_DAY, Duration, Moment, Plan, Task
from rumbo.project.workdays import ONE_DAY, Calendars, WorkCalendar


class Planner:
    """Plans on a copy of the tasks.

    With `catch_up` it makes a forecast, in which work that has not been done cannot be in the past.
    """

    def __init__(self, tasks: Mapping[str, Task], calendars: Calendars, today: date, *, catch_up: bool = False) -> None:
        self.tasks = dict(tasks)
        self.network = Network(self.tasks)
        self.overrun_pins: list[Task] = []
        self._calendars = calendars
        self._today = Moment(today, 0)
        self._catch_up = catch_up

    def settle(self, ids: Iterable[str]) -> list[Task]:
        """Plans those tasks again, and whatever they push. Returns the tasks whose dates changed."""
        disturbed = set(ids)
        return self.settle_along(self.network.downstream(disturbed), disturbed)

    def settle_along(self, order: Iterable[str], disturbed: set[str]) -> list[Task]:
        """Plans again those in `order` that are `disturbed` or wait for one that is. Those that move join them."""
        moved = []
        for id_ in order:
            task = self.tasks[id_]
            if id_ not in disturbed and disturbed.isdisjoint(self.network.inputs(task)):
                continue
            if (plan := self._plan(task)) != task.planned:
                self.tasks[id_] = replace(task, planned=plan)
                moved.append(self.tasks[id_])
                disturbed.add(id_)
        return moved

    def _plan(self, task: Task) -> Plan | None:
        calendar = self._calendars.of(task)
        start_bound, finish_bound = self._bounds(task, calendar)
        subtasks = [self.tasks[id_] for id_ in self.network.children.get(task.id, ())]
        if span := _span(task, [each for each in subtasks if each.status != "cancelled"], calendar):
            return Plan(span.start, max(span.finish, finish_bound or span.finish))
        if not task.is_open and (task.planned or not task.not_before):
            return task.planned
        if not (task.duration or task.planned or start_bound or finish_bound):
            return None
        first = Moment(task.not_before or task.actual_start or self._today.day, 0)
        start = task.planned.start if task.planned else first
        if not (task.planned or task.duration or task.not_before) and task.parent:
            start = (self.tasks[task.parent].planned or Plan(start, start)).start
        if task.pinned and task.not_before:
            plan = _place(task, first, calendar, fixed=True)
            too_early = (start_bound or first) > first or (finish_bound or first) > plan.finish
            if too_early and task.is_open and not task.actual_start:
                self.overrun_pins.append(task)
            return plan
        if task.actual_start or not task.is_open:
            plan = _place(task, start, calendar)
            today = self._today if self._catch_up else start
            return Plan(plan.start, max(plan.finish, finish_bound or start, today))
        if finish_bound:
            start = max(start, calendar.before(finish_bound, task.duration or Duration(0)))
        return _place(task, max(start, start_bound or start, self._today if self._catch_up else start), calendar)

    def _bounds(self, task: Task, calendar: WorkCalendar) -> tuple[Moment | None, Moment | None]:
        """The earliest start and the earliest finish that the task's constraints allow."""
        starts, finishes = [], []
        for holder in self.network.lineage(task):
            if holder.not_before:
                starts.append(Moment(holder.not_before, 0))
            for link in holder.after:
                if (edges := _edges(self.tasks[link.task])) is None:
                    continue
                bound = calendar.shift(edges.start if link.type[0] == "s" else edges.finish, link.lag)
                if link.type[1] == "s":
                    starts.append(bound)
                elif holder is task:
                    finishes.append(_as_finish(bound, calendar))
        return max(starts, default=None), max(finishes, default=None)


def _span(parent: Task, subtasks: list[Task], calendar: WorkCalendar) -> Plan | None:
    """Subtasks that take no time, such as a checklist, leave their parent its own duration."""
    if not (plans := [each.planned for each in subtasks if each.planned]):
        return None
    start, finish = min(plan.start for plan in plans), max(plan.finish for plan in plans)
    if parent.duration and all(plan.start == plan.finish for plan in plans):
        finish = max(finish, _place(parent, start, calendar).finish)
    return Plan(start, finish)


def _edges(task: Task) -> Plan | None:
    """The dates that a task's followers go by. They may start on the day that it is finished."""
    if task.planned is None or task.status == "cancelled":
        return None
    if task.status == "done" and task.actual_finish:
        return Plan(Moment(task.actual_start or task.actual_finish, 0), Moment(task.actual_finish, 0))
    return task.planned


def _as_finish(moment: Moment, calendar: WorkCalendar) -> Moment:
    if moment.part == 0:
        return Moment(calendar.working_day(moment.day - ONE_DAY, -ONE_DAY), WHOLE_DAY)
    return moment if calendar.minutes_on(moment.day) else Moment(calendar.working_day(moment.day), 1)


def _place(task: Task, earliest: Moment, calendar: WorkCalendar, *, fixed: bool = False) -> Plan:
    """The first plan from `earliest`. Whole days start in the morning; a milestone can close a day."""
    duration, (day, part) = task.duration, earliest
    if duration and not duration.amount and part:
        return Plan(earliest, earliest)
    if part == WHOLE_DAY or (part and duration and duration.unit == "days" and duration.amount % 1 == 0):
        day, part = day + ONE_DAY, 0
    start = Moment(day, part) if fixed or calendar.minutes_on(day) else Moment(calendar.working_day(day), 0)
    if not duration or not duration.amount:
        return Plan(start, start)
    if not calendar.minutes_on(start.day):  # Pinned to a day off, which is then worked.
        rest = duration.amount - (1 if duration.unit == "days" else WHOLE_DAY / 60)
        end_of_day = Moment(start.day, WHOLE_DAY)
        return Plan(start, calendar.after(end_of_day, Duration(rest, duration.unit)) if rest > 0 else end_of_day)
    return Plan(start, calendar.after(start, duration))
