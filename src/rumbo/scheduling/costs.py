"""What a project is forecast to cost: fixed costs, and each person's hours, done and to do, at their rate.

There are no timesheets. Work is taken to fill its people's share of the working days that it has been under way and
not blocked. Past its estimate, it fills only the time that their other work left free.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from math import ceil, fsum, inf
from typing import NamedTuple

from rumbo.language.money import money_text
from rumbo.messages import Message, quoted
from rumbo.project.forecast import Forecast, per_forecast
from rumbo.project.labels import listed
from rumbo.project.planner import days_blocked
from rumbo.project.policy import MEETING_TAG
from rumbo.project.progress import days_worked, length_in_days
from rumbo.project.records import WHOLE_DAY, Person, Task
from rumbo.project.state import Concern
from rumbo.project.workdays import ONE_DAY


class BudgetOverrun(NamedTuple):
    name: str
    over: float


@dataclass(frozen=True)
class Cost:
    """Every figure here can reveal a rate, so it is for owners only.

    The total leaves out the work of `unrated` people, and that of the tasks that are `unassigned` or `unsized`.
    The cost of all projects names those that are `over_budget`, which their sum could hide.
    """

    total: float
    spent: float
    left: float
    budget: float | None
    unrated: list[str]
    unassigned: int
    unsized: int
    by_task: dict[str, float]
    over_budget: tuple[BudgetOverrun, ...] = ()

    @property
    def over(self) -> float:
        return 0 if self.budget is None else max(0, round(self.total - self.budget, 2))

    @property
    def is_partial(self) -> bool:
        return bool(self.unrated or self.unassigned or self.unsized)


class _TaskCost(NamedTuple):
    task: str
    total: float
    spent: float
    unrated: tuple[str, ...] = ()
    is_unassigned: bool = False
    is_unsized: bool = False


class _Days(NamedTuple):
    """The working days that a task has had and will have had in all. It was last under way on `last`."""

    estimate: float
    done: float
    whole: float
    last: date | None = None

    @property
    def overrun(self) -> float:
        """The part of those that it has had which takes it past its estimate."""
        return max(0, min(self.done, self.whole - self.estimate))


def cost_of(forecast: Forecast, project: str | None = None, tasks: Iterable[Task] | None = None) -> Cost | None:
    """That of one project or of all, or only of those tasks. None if there is no rate, cost or budget anywhere."""
    if (groups := _by_project(forecast)) is None:
        return None
    projects = forecast.records.projects
    chosen = groups.get(project, []) if project and tasks is None else [c for each in groups.values() for c in each]
    if tasks is not None:
        ids = {task.id for task in tasks}
        chosen = [each for each in chosen if each.task in ids]
    by_task = {each.task: each.total for each in chosen if each.total}
    # The budgets add up to one for everything only if nothing that costs is outside them.
    budgets = {id_: each.budget for id_, each in projects.items() if each.budget is not None}
    is_covered = budgets and all(id_ in budgets or not any(each.total for each in own) for id_, own in groups.items())
    is_a_sum = project is None and tasks is None and not (is_covered and len(projects) == 1)
    total, spent = round(fsum(by_task.values()), 2), round(fsum(each.spent for each in chosen), 2)
    return Cost(
        total,
        spent,
        round(total - spent, 2),
        budgets.get(project) if project else round(fsum(budgets.values()), 2) if is_covered else None,
        sorted({name for each in chosen for name in each.unrated}),
        sum(each.is_unassigned for each in chosen),
        sum(each.is_unsized for each in chosen),
        by_task,
        _overruns(forecast) if is_a_sum else (),
    )


@per_forecast
def _overruns(forecast: Forecast) -> tuple[BudgetOverrun, ...]:
    """The largest first."""
    groups, found = _by_project(forecast) or {}, []
    for id_, project in forecast.records.projects.items():
        if project.budget is not None:
            over = round(fsum(each.total for each in groups.get(id_, ())) - project.budget, 2)
            found += [BudgetOverrun(project.name, over)] * (over > 0)
    return tuple(sorted(found, key=lambda each: -each.over))


@per_forecast
def _by_project(forecast: Forecast) -> dict[str | None, list[_TaskCost]] | None:
    records = forecast.records
    tasks = records.tasks
    if (
        all(each.rate is None for each in records.people.values())
        and all(each.budget is None for each in records.projects.values())
        and all(each.cost is None for each in tasks.values())
    ):
        return None
    phases: set[str] = set()
    for task in tasks.values():
        above = task.parent if task.takes_time and task.status != "cancelled" else None
        while above and above not in phases:
            phases.add(above)
            above = tasks[above].parent
    counted = [task for task in tasks.values() if task.status != "cancelled" or task.actual_start]
    days = {task.id: _days_of(task, forecast) for task in counted if task.takes_time and task.id not in phases}
    day_hours = {id_: _usual_hours(person) for id_, person in records.people.items()}
    unworked = dict(_unworked_days(days, forecast))
    groups: dict[str | None, list[_TaskCost]] = defaultdict(list)
    for task in counted:
        groups[task.project].append(
            _work_cost(task, days[task.id], records.people, day_hours, unworked)
            if task.id in days
            else _fixed_cost(task, forecast, phases)
        )
    return dict(groups)


def _fixed_cost(task: Task, forecast: Forecast, phases: set[str]) -> _TaskCost:
    """It is spent when its task closes. A phase has no other: its work is its subtasks'."""
    is_part = task.parent and task.parent not in phases and forecast.records.tasks[task.parent].takes_time
    is_leaf = task.id not in forecast.network.children and not is_part
    is_work = bool(task.assignees) or (task.is_open and task.cost is None)
    fixed = task.cost or 0
    return _TaskCost(task.id, fixed, 0 if task.is_open else fixed, is_unsized=is_work and is_leaf and not task.duration)


def _work_cost(
    task: Task,
    days: _Days,
    people: Mapping[str, Person],
    day_hours: dict[str, float],
    unworked: dict[tuple[str, str], float],
) -> _TaskCost:
    total, length = task.cost or 0, task.length
    spent = 0 if task.is_open else total
    unrated: tuple[str, ...] = ()
    for assignment in task.assignees if days.whole else ():
        person = people[assignment.person]
        if person.rate is None:
            unrated += (person.name,)
        else:
            hours = length.amount / days.estimate if length and length.unit == "hours" else day_hours[person.id]
            a_day, idle = hours * assignment.share / 100 * person.rate, unworked.get((task.id, person.id), 0)
            total, spent = total + (days.whole - idle) * a_day, spent + (days.done - idle) * a_day
    is_a_meeting = MEETING_TAG.en in task.tags or MEETING_TAG.es in task.tags
    is_unassigned = bool(days.whole) and not task.assignees and task.cost is None and not is_a_meeting
    return _TaskCost(task.id, round(total, 2), round(spent, 2), unrated, is_unassigned)


def _days_of(task: Task, forecast: Forecast) -> _Days:
    calendar, report = forecast.calendars.of(task), task.remaining if task.is_open else None
    estimate = length_in_days(task, calendar)
    if not (began := task.actual_start):
        days = report.days if report else estimate
        return _Days(estimate, 0 if task.is_open else days, days)
    late_start = task.planned.start.part / WHOLE_DAY if task.planned and task.planned.start.day == began else 0

    def before(day: date, missed: float = late_start) -> float:
        stopped = days_blocked(task, calendar, began, day)
        return task.days_before_start + max(0, days_worked(calendar, began, day - ONE_DAY) - stopped - missed)

    # Actual dates are whole days, so they cannot measure a shorter task.
    most = estimate if estimate < 1 else inf
    if task.status == "cancelled":
        days = min(most, before(end := task.cancelled_on or began))
        return _Days(estimate, days, days, end - ONE_DAY)
    if not task.is_open:
        # Work that fits in its dates took its estimate, as did work that was started and finished at once.
        end = task.actual_finish or began
        touched = max(before(end + ONE_DAY, 0), 1) if end > began else estimate
        days = min(most, min(estimate, touched) + max(0, touched - ceil(round(late_start + estimate, 6))))
        return _Days(estimate, days, days, end)
    done, whole = before(forecast.today), min(most, before(report.on)) + report.days if report else estimate
    if estimate >= 1 and (report or task.id in forecast.overdue):
        whole = max(whole if task.stoppages else 0, done + forecast.left(task.id))
    return _Days(estimate, min(done, whole), whole, forecast.today - ONE_DAY)


def _unworked_days(days: dict[str, _Days], forecast: Forecast) -> Iterator[tuple[tuple[str, str], float]]:
    """By task and person, the days of an overrun that they had no time for, with so much under way at once."""
    tasks, spans = forecast.records.tasks, defaultdict[str, list[tuple[date, date, str, float]]](list)
    for id_, own in days.items():
        if (began := tasks[id_].actual_start) and own.last and began <= own.last:
            for each in tasks[id_].assignees:
                spans[each.person].append((began, own.last, id_, each.share / 100))
    for person, begun in spans.items():
        own_days = forecast.calendars.own(person)
        for first, last, shares in _overlapping(begun):
            if overrun := fsum(days[id_].overrun * share for id_, share in shares.items()):
                had = sum(bool(own_days[first + step * ONE_DAY]) for step in range((last - first).days + 1))
                claimed = fsum((days[id_].done - tasks[id_].days_before_start) * share for id_, share in shares.items())
                part = min(1, max(0, claimed - had) / overrun)
                yield from (((id_, person), part * days[id_].overrun) for id_ in shares)


def _overlapping(spans: list[tuple[date, date, str, float]]) -> Iterator[tuple[date, date, dict[str, float]]]:
    """Each unbroken stretch of one person's work, with their share of each task in it."""
    (first, last, *_), shares = min(spans), dict[str, float]()
    for start, end, id_, share in sorted(spans):
        if start > last:
            yield first, last, shares
            first, shares = start, {}
        last, shares[id_] = max(last, end), share
    yield first, last, shares


def _usual_hours(person: Person) -> float:
    return sum(end - start for day in person.hours for start, end in day) / sum(map(bool, person.hours)) / 60


def cost_text(cost: Cost) -> Message:
    """ "at least 15,400 of a budget of 15,000: 400 over"."""
    total = _money(cost.total)
    en, es = (f"at least {total.en}", f"al menos {total.es}") if cost.is_partial else (total.en, total.es)
    if cost.budget is not None:
        budget = _money(cost.budget)
        en, es = f"{en} of a budget of {budget.en}", f"{es} de un presupuesto de {budget.es}"
    if cost.over:
        over = _money(cost.over)
        en, es = f"{en}: {over.en} over", f"{es}: se pasa en {over.es}"
    if cost.over_budget:
        overruns = listed(list(map(_overrun_text, cost.over_budget)))
        en, es = f"{en}; {overruns.en}", f"{es}; {overruns.es}"
    return Message(en, es)


def _overrun_text(overrun: BudgetOverrun) -> Message:
    name, over = quoted(overrun.name), _money(overrun.over)
    return Message(f"{name.en} is {over.en} over its budget", f"{name.es} supera su presupuesto en {over.es}")


def gaps_text(cost: Cost) -> Message | None:
    """What the total leaves out."""
    names, gaps = listed(cost.unrated), list[Message]()
    if cost.unrated:
        has, tiene = ("has", "tiene") if len(cost.unrated) == 1 else ("have", "tienen")
        gaps.append(
            Message(f"the work of {names.en}, who {has} no rate", f"el trabajo de {names.es}, que no {tiene} tarifa")
        )
    for count, en, es in (
        (cost.unassigned, "no assignee", "sin responsable"),
        (cost.unsized, "no duration", "sin duración"),
    ):
        if count:
            s = "s" * (count > 1)
            gaps.append(Message(f"{count} task{s} with {en}", f"{count} tarea{s} {es}"))
    en, es = "; ".join(each.en for each in gaps), "; ".join(each.es for each in gaps)
    return Message(f"Not counted: {en}.", f"No se cuenta: {es}.") if gaps else None


def broken_budgets(after: Forecast, before: Callable[[], Forecast]) -> Iterator[Concern]:
    """For each project that is over its budget, and by more than it was."""
    for project in after.records.projects.values():
        if project.budget is not None and (cost := cost_of(after, project.id)) and cost.over:
            was = cost_of(before(), project.id)
            if cost.over > (was.over if was else 0):
                name, text = quoted(project.name), cost_text(cost)
                said = Message(f"{name.en} would cost {text.en}.", f"{name.es} costaría {text.es}.")
                yield Concern("over_budget", project.id, said)


def _money(amount: float) -> Message:
    return Message(money_text(amount, "en"), money_text(amount, "es"))
