"""Why a deadline is missed, and whether that is proven or only the best that was found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Literal, NamedTuple

from rumbo.language.decimals import decimal_text
from rumbo.messages import Message, quoted
from rumbo.project.records import WHOLE_DAY, Moment, Task
from rumbo.project.wording import day_text, listed
from rumbo.project.workdays import WorkCalendar
from rumbo.scheduling.chain import Chains, Step
from rumbo.scheduling.scope import Scope, Tasks, plan_of, uses

Reason = Literal["passed", "fixed", "chain", "workload", "competition", "not_found"]
MOST_STUDIED = 25


class Miss(NamedTuple):
    """`chain` leads to the task: the one that is too long in any plan, or else the one in this plan."""

    task: Task
    reason: Reason
    text: Message
    chain: list[Step]


def misses(scope: Scope, plan: Tasks, slack: Mapping[str, float]) -> Iterator[Miss]:
    """The most important first. Only the first few get a chain and a count of their workload."""
    late = sorted((t for id_ in scope.open if (t := plan[id_]).misses_deadline), key=lambda t: (t.priority, t.due))
    if not late:
        return
    unlimited, levelled = Chains(scope, scope.unlimited, None), Chains(scope, plan, slack)
    for number, task in enumerate(late):
        assert task.due is not None
        is_studied = number < MOST_STUDIED
        is_hopeless = scope.unlimited[task.id].misses_deadline
        chain = (unlimited if is_hopeless else levelled).to(task.id) if is_studied else []
        if is_hopeless:
            reason, why = _in_any_plan(scope, task, task.due, chain)
        else:
            reason, why = (is_studied and _too_much_work(scope, plan, task, task.due)) or ("not_found", _NOT_FOUND)
        finish, due = day_text(plan_of(task).finish.day), day_text(task.due)
        text = Message(
            f"“{task.name}” ends on {finish.en} and is due on {due.en}. {why.en}",
            f"«{task.name}» termina el {finish.es} y vence el {due.es}. {why.es}",
        )
        yield Miss(task, reason, text, chain)


_NOT_FOUND = Message(
    "No plan was found that meets it without missing another as important, but that is not proven: try more --seconds.",
    "No se ha encontrado un plan que lo cumpla sin incumplir otro igual de importante, pero no está demostrado "
    "que no exista: prueba con más --seconds.",
)


def _in_any_plan(scope: Scope, task: Task, due: date, chain: list[Step]) -> tuple[Reason, Message]:
    if due < scope.first:
        return "passed", Message("That is before the plan starts.", "Esa fecha es anterior al inicio del plan.")
    if task.id not in scope.parents and (task.pinned or task.actual_start):
        en, es = ("has started", "ya ha empezado") if task.actual_start else ("is pinned", "está fijada")
        return "fixed", Message(f"No plan can meet that, as it {en}.", f"Ningún plan llega a tiempo, porque {es}.")
    soonest = day_text(plan_of(scope.unlimited[task.id]).finish.day)
    names = [scope.name(step.task) for step in chain]
    path = f" ({' → '.join(names if len(names) <= 6 else [*names[:2], '…', *names[-3:]])})" if names[1:] else ""
    return "chain", Message(
        f"No plan can meet that: even with everyone free it would end on {soonest.en}{path}.",
        f"Ningún plan llega a tiempo: aun con todos libres terminaría el {soonest.es}{path}.",
    )


def _too_much_work(scope: Scope, plan: Tasks, task: Task, due: date) -> tuple[Reason, Message] | None:
    if shortage := _shortage(scope, _needed_for(scope, [task]), due):
        return "workload", Message(
            f"No plan can meet that: {shortage[1].en}.", f"Ningún plan llega a tiempo: {shortage[1].es}."
        )
    others = (plan[id_] for id_ in scope.open)
    rivals = [t for t in others if t.due and t.priority <= task.priority and not t.misses_deadline]
    later = sorted({each.due for each in rivals if each.due and each.due > due})[:3]
    for day in (due, *later):
        due_by_then = [each for each in rivals if each.due and each.due <= day]
        if due_by_then and (shortage := _shortage(scope, _needed_for(scope, [task, *due_by_then]), day)):
            subject, figures = shortage
            theirs = [each for each in due_by_then if subject in uses(each)]
            rest = [
                each
                for each in due_by_then
                if subject not in uses(each) and (scope.links(each) or each.id in scope.parents)
            ]
            names = listed([quoted(each.name) for each in theirs + rest])
            return "competition", Message(
                f"No plan can meet that and also the deadline of {names.en}: {figures.en}.",
                f"Ningún plan cumple ese plazo y también el de {names.es}: {figures.es}.",
            )
    return None


def _needed_for(scope: Scope, tasks: Iterable[Task]) -> list[Task]:
    """The tasks that may move and that must be over when those are."""
    pending = [task.id for task in tasks]
    found = set(pending)
    while pending:
        task = scope.unlimited[pending.pop()]
        ids = [each.id for each in scope.subtasks(task, scope.unlimited)]
        if task.id in scope.movable:
            ids += [link.task for link in scope.links(task) if link.type[0] == "f" and link.lag >= 0]
        new = {id_ for id_ in ids if scope.unlimited[id_].is_open} - found
        found |= new
        pending += new
    return [scope.unlimited[id_] for id_ in scope.open if id_ in found and id_ in scope.movable]


def _shortage(scope: Scope, tasks: list[Task], due: date) -> tuple[str, Message] | None:
    """A person or resource that those tasks need for longer than it is free by that day."""
    needed: dict[str, float] = defaultdict(float)
    calendars: dict[str, dict[WorkCalendar, None]] = defaultdict(dict)
    for task in tasks:
        for subject, amount in uses(task).items():
            needed[subject] += _fewest_days(scope, task) * amount
            calendars[subject][scope.calendars.of(task)] = None
    days = [scope.first + timedelta(step) for step in range((due - scope.first).days + 1)]
    for subject in sorted(needed, key=lambda each: -needed[each] / scope.capacity[each])[:5]:
        capacity, taken = scope.capacity[subject], Counter[date]()
        for task, dates in scope.fixed_loads:
            if amount := uses(task).get(subject, 0):
                taken.update(
                    {d: amount for d in days if dates.start <= Moment(d, 0) and Moment(d, WHOLE_DAY) <= dates.finish}
                )
        usable = (day for day in days if any(calendar.minutes_on(day) for calendar in calendars[subject]))
        free = sum(max(0, capacity - taken[day]) for day in usable)
        if needed[subject] > free + 1e-6:
            name, work, room = scope.name(subject), round(needed[subject] / capacity, 2), round(free / capacity, 2)
            by, plural = day_text(due), "s" * (work != 1)
            return subject, Message(
                f"by {by.en}, {name} would have {decimal_text(work, 'en')} day{plural} of work "
                f"and {decimal_text(room, 'en')} free",
                f"hasta el {by.es}, {name} tendría {decimal_text(work, 'es')} día{plural} de trabajo "
                f"y {decimal_text(room, 'es')} libre{'s' * (room != 1)}",
            )
    return None


def _fewest_days(scope: Scope, task: Task) -> float:
    if not task.duration or task.duration.unit == "days":
        return task.duration.amount if task.duration else 0
    weeks = (scope.people[each.person].hours for each in task.assignees)
    longest = max((sum(end - start for start, end in day) for week in weeks for day in week), default=WHOLE_DAY)
    return task.duration.amount * 60 / longest
