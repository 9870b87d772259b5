"""What the forecast says needs attention: the tasks that are late, at risk, blocked or next, and who is overbooked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from heapq import nsmallest
from weakref import proxy

from rumbo.messages import Message
from rumbo.project.forecast import ChainStep, Forecast, Overbooking, per_forecast
from rumbo.project.labels import day_text
from rumbo.project.network import nested
from rumbo.project.records import LATEST, Task
from rumbo.project.state import Concern


def urgency(task: Task) -> tuple[bool, int, date]:
    return task.status != "in_progress", task.priority, task.due or LATEST


@dataclass(frozen=True)
class Ranking:
    """It is not sorted whole, as a page shows only the first few of thousands."""

    order: Callable[[Task], tuple[object, ...]] = urgency
    tasks: list[Task] = field(default_factory=list)
    _firsts: dict[int, list[Task]] = field(default_factory=dict)

    def first(self, limit: int | None) -> list[Task]:
        if (count := len(self.tasks) if limit is None else min(limit, len(self.tasks))) not in self._firsts:
            self._firsts[count] = nsmallest(count, self.tasks, key=self.order)
        return self._firsts[count][:]


@dataclass(frozen=True)
class Outlook:
    """The `overdue` are among the `late`."""

    late: Ranking
    overdue: Ranking
    blocked: Ranking
    at_risk: Ranking
    next: Ranking


class Selection:
    """The open tasks of a project, of a person, or all, and what a forecast says of them."""

    def __init__(self, forecast: Forecast, project: str | None, person: str | None) -> None:
        self._forecast = forecast
        tasks = [task for task in forecast.open if task.project == project] if project else forecast.open
        self.tasks = [task for task in tasks if task.is_assigned_to(person)] if person else tasks
        self._is_all = len(self.tasks) == len(forecast.open)
        self.finish, self.saved_finish = forecast.finish(None if self._is_all else self.tasks), saved_finish(self.tasks)
        self.differing = len(forecast.differing(self.tasks))

    @cached_property
    def ids(self) -> set[str]:
        return {task.id for task in self.tasks}

    @cached_property
    def outlook(self) -> Outlook:
        return look_ahead(self.tasks, self._forecast)

    @cached_property
    def overbooked(self) -> list[Concern]:
        steps = self._forecast.overbookings()
        return overbooked(self._forecast, steps if self._is_all else (each for each in steps if each.task in self.ids))

    @cached_property
    def chain(self) -> list[ChainStep]:
        return self._forecast.chain(among=None if self._is_all else self.tasks)

    @cached_property
    def dated(self) -> list[Task]:
        return self._charted(date.min, date.max)

    def between(self, first: date | None, last: date | None) -> list[Task]:
        """Those that touch those days, in order of start, with subtasks under their parent."""
        return self._charted(first or date.min, last or date.max) if first or last else self.dated

    def _charted(self, first: date, last: date) -> list[Task]:
        return [task for task, _ in nested(self._forecast.in_order(self.tasks, first, last))]


def select(forecast: Forecast, project: str | None, person: str | None = None) -> Selection:
    return _selected(forecast, project, person)


@per_forecast
def _selected(forecast: Forecast, project: str | None, person: str | None) -> Selection:
    return Selection(proxy(forecast), project, person)


def look_ahead(open_tasks: Iterable[Task], forecast: Forecast) -> Outlook:
    network, today, late, overdue, at_risk = forecast.network, forecast.today, Ranking(), Ranking(), Ranking()
    blocked = Ranking(lambda task: (task.status != "blocked", urgency(task)))
    ready = Ranking(
        lambda task: (forecast.start_order(task), task.status != "in_progress", task.priority, task.due or LATEST)
    )
    late_ids, at_risk_ids = forecast.late, forecast.at_risk
    for task in open_tasks:
        is_parent = task.id in network.children and any(network.tasks[id_].is_open for id_ in network.children[task.id])
        if is_late := task.id in late_ids:
            late.tasks.append(task)
            if task.id in forecast.overdue:
                overdue.tasks.append(task)
        if task.id in at_risk_ids and not (task.due and task.due < today):
            at_risk.tasks.append(task)
        is_linked = task.after or task.parent
        if task.status == "blocked" or (is_linked and task.status == "pending" and network.waiting_on(task)):
            blocked.tasks.append(task)
        elif not is_late and not is_parent:
            ready.tasks.append(task)
    return Outlook(late, overdue, blocked, at_risk, ready)


def saved_finish(open_tasks: Iterable[Task]) -> date | None:
    return max([task.planned.finish[0] for task in open_tasks if task.planned], default=None)


def overbooked(forecast: Forecast, steps: Iterable[Overbooking]) -> list[Concern]:
    """For each person and resource, the first of those overbookings."""
    records, first = forecast.records, dict[str, Overbooking]()
    for step in steps:
        first.setdefault(step.through, step)
    concerns = []
    for step in first.values():
        name, task, other = map(records.name, (step.through, step.task, step.after))
        day = day_text(forecast.days(step.task)[0] or forecast.today)
        if step.task in forecast.fixed:
            en, es = (
                f"“{task}” and “{other}” overlap, and neither can wait",
                f"«{task}» y «{other}» coinciden y no pueden esperar",
            )
        else:
            en, es = (
                f"“{task}” must wait for “{other}”, until {day.en}",
                f"«{task}» debe esperar a «{other}», hasta el {day.es}",
            )
        text = Message(f"{name} is overbooked: {en}.", f"{name} tiene sobrecarga: {es}.")
        concerns.append(Concern("overbooked", step.through, text))
    return concerns
