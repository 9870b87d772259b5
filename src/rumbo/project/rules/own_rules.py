"""Holding edits to the project's own rules: fitting new work to them, and naming the rule that an edit breaks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from rumbo.language.decimals import decimal_text
from rumbo.messages import Message
from rumbo.project.intervals import without
from rumbo.project.labels import CLOSED, day_text
from rumbo.project.network import Network
from rumbo.project.policy import MEETINGS, covers, daily_hours, is_about, rule_text, share_allowed
from rumbo.project.records import (
    PLAN_SOURCE,
    Closure,
    Duration,
    Event,
    Link,
    Person,
    Project,
    Range,
    Rule,
    Task,
    TimeOff,
)
from rumbo.project.recurrence import Occurrence
from rumbo.project.state import Change, Concern, State

_ROUNDING = 1e-6


def rules_in_force(state: State) -> list[Rule]:
    """The stored rules, and each project's deadline as one that has the project's id."""
    deadlines = (
        Rule(id=each.id, name=str(each.due), kind="deadline", project=each.id, last=each.due)
        for each in state.all(Project).values()
        if each.due
    )
    return [*deadlines, *state.all(Rule).values()]


def meaning_of(rule: Rule, state: State) -> Message:
    return rule_text(rule, [person.name if (person := state.people.get(id_)) else id_ for id_ in rule.people])


def _against(rule: Rule, state: State, subject: str, en: str, es: str, code: str = "breaks_rule") -> Concern:
    meaning = meaning_of(rule, state)
    advice = Message(
        f"Keep to the rule, drop it with “rumbo rule remove {rule.id}”, or use --force.",
        f"Respeta la regla, quítala con «rumbo rule remove {rule.id}» o usa --force.",
    )
    text = Message(f"{en} rule {rule.id}: {meaning.en}.", f"{es} la regla {rule.id}: {meaning.es}.")
    return Concern(code, subject, text, advice)


class Breach(NamedTuple):
    """`size` tells an edit that makes it worse from one that leaves it or mends it in part.

    One that `has_happened` is a fact to record, not a plan to refuse.
    """

    task: str
    detail: str
    en: str
    es: str
    size: float = 0
    has_happened: bool = False


def breaches(rule: Rule, state: State, tasks: Mapping[str, Task], among: Iterable[str]) -> Iterator[Breach]:
    """How those of the `tasks` that are open break the rule. Ending late is not among them: it is nobody's choice."""
    covered = [task for id_ in among if (task := tasks.get(id_)) and task.is_open and covers(rule, task)]
    if rule.kind == "order":
        yield from _out_of_order(rule, tasks)
    elif rule.kind == "capacity" and rule.per == "plan":
        yield from _over_the_total(rule, state.people[rule.people[0]], tasks, covered)
    else:
        for task in covered:
            yield from _wrong_people(rule, state, task) if rule.people else _wrong_dates(rule, task)


def _wrong_people(rule: Rule, state: State, task: Task) -> Iterator[Breach]:
    for each in task.assignees:
        if (person := state.people.get(each.person)) is None:
            continue
        if rule.kind == "capacity":
            if person.id in rule.people and task.takes_time and each.share > (most := share_allowed(rule, person)):
                en = f"“{task.name}” takes {each.share}% of {person.name}'s time, over the {most}% allowed by"
                es = f"«{task.name}» ocupa el {each.share} % del tiempo de {person.name}, más del {most} % que permite"
                yield Breach(task.id, person.id, en, es, each.share)
        elif (person.id in rule.people) != (rule.kind == "owner"):
            en = f"“{task.name}” is given to {person.name}, against"
            yield Breach(task.id, person.id, en, f"«{task.name}» se asigna a {person.name}, en contra de")


def _wrong_dates(rule: Rule, task: Task) -> Iterator[Breach]:
    """Only a date that a person fixed can be wrong, since any other is worked out around the rule."""
    fixed = task.actual_start or (task.not_before if task.pinned else None)
    match rule.kind:
        case "deadline" if rule.last and not task.actual_start:
            start, is_wrong = task.not_before, (task.not_before or date.min) > rule.last
        case "start" if rule.first:
            start, is_wrong = fixed, (fixed or date.max) < rule.first
        case "freeze" if fixed and rule.first and rule.last:
            runs_on = rule.work and task.planned and not task.actual_start
            last = task.planned.finish.day if runs_on and task.planned else fixed
            start, is_wrong = fixed, fixed <= rule.last and rule.first <= last
        case _:
            return
    if start and is_wrong:
        day = day_text(start)
        starts = Message("started", "empezó") if task.actual_start else Message("starts", "empieza")
        en = f"“{task.name}” {starts.en} on {day.en}, against"
        es = f"«{task.name}» {starts.es} el {day.es}, en contra de"
        yield Breach(task.id, str(start), en, es, has_happened=bool(task.actual_start))


def _out_of_order(rule: Rule, tasks: Mapping[str, Task]) -> Iterator[Breach]:
    network = Network(tasks)
    for first in (tasks[id_] for id_ in rule.tasks if id_ in tasks and tasks[id_].is_open):
        waiting = network.reach([first.id])
        for then in (tasks[id_] for id_ in rule.followers if id_ in tasks and id_ not in waiting):
            if then.is_open:
                en = f"“{then.name}” does not wait for “{first.name}”, against"
                yield Breach(then.id, first.id, en, f"«{then.name}» no espera a «{first.name}», en contra de")


def _over_the_total(rule: Rule, person: Person, tasks: Mapping[str, Task], among: Sequence[Task]) -> Iterator[Breach]:
    if not (theirs := [task for task in among if task.is_assigned_to(person.id)]):
        return
    phases = {task.parent for task in tasks.values() if task.duration}
    counted = (task for task in tasks.values() if task.status != "cancelled" and task.id not in phases)
    total = sum(hours_taken(task, person) for task in counted if task.is_assigned_to(person.id) and covers(rule, task))
    if total > (rule.hours or 0) + _ROUNDING:
        en, es = decimal_text(round(total, 1), "en"), decimal_text(round(total, 1), "es")
        en, es = f"{person.name} is given {en} h, against", f"A {person.name} se le asignan {es} h, en contra de"
        yield Breach(theirs[0].id, "total", en, es, total)


def hours_taken(task: Task, person: Person) -> float:
    """Of the time of a person who is assigned to it."""
    if task.length is None:
        return 0
    days, share = daily_hours(person), next(each.share for each in task.assignees if each.person == person.id)
    return task.length.amount * (sum(days) / len(days) if task.length.unit == "days" else 1) * share / 100


def broken_rules(state: State, *, facts: bool = False) -> list[Concern]:
    """The guard: what the edits to `state` break, or break further, of the rules that stood before them.

    With `facts`, instead what they say has happened against those rules.
    """
    if not (rules := [rule for rule in rules_in_force(state) if not _is_new(rule, state)]):
        return []
    changes = [change for change in state.changes() if isinstance(change.record, Task)]
    ids, found = [change.record.id for change in changes], [] if facts else list(_events_in_a_freeze(state, rules))
    are_relinked = any(change.touches("after", "parent", "status") for change in changes)
    for rule in rules if changes else ():
        if (rule.kind != "order" or are_relinked) and (now := list(breaches(rule, state, state.tasks, ids))):
            before = {_key(each): each.size for each in breaches(rule, state, _as_they_were(state, changes), ids)}
            worse = (each for each in now if each.size > before.get(_key(each), -1) + _ROUNDING)
            found += (
                _against(rule, state, each.task, each.en, each.es) for each in worse if each.has_happened == facts
            )
    return found


def _key(breach: Breach) -> tuple[str, str]:
    return "" if breach.detail == "total" else breach.task, breach.detail


def _is_new(rule: Rule, state: State) -> bool:
    record = state.get(rule.id)
    assert record
    stored = state.original(record)
    return getattr(stored, "due", None) != rule.last if isinstance(record, Project) else stored != record


def _as_they_were(state: State, changes: Sequence[Change]) -> dict[str, Task]:
    added = {change.record.id for change in changes if change.before is None}
    kept = {id_: task for id_, task in state.tasks.items() if id_ not in added}
    return kept | {change.before.id: change.before for change in changes if isinstance(change.before, Task)}


def _events_in_a_freeze(state: State, rules: Sequence[Rule]) -> Iterator[Concern]:
    """Frozen work can be put on the calendar too, as in "Deploy window"."""
    freezes = [rule for rule in rules if rule.kind == "freeze" and rule.work and rule.reach != "listed"]
    for old, event in state.changed(Event) if freezes else ():
        if event.outside or event.repeat or not Change(old, event).touches("start", "name", "project"):
            continue
        day = Occurrence(event.start, event.end, event).on_clock(state.zone)[0].date()
        for rule in freezes:
            is_reached = rule.reach == "everywhere" or event.project == rule.project
            is_then = (rule.first or date.max) <= day <= (rule.last or date.min)
            is_that = is_about(rule.work, MEETINGS) or (not event.tasks and is_about(rule.work, event.name))
            if is_reached and is_then and is_that and not event.block:
                when = day_text(day)
                en, es = f"“{event.name}” is on {when.en}, against", f"«{event.name}» es el {when.es}, en contra de"
                yield _against(rule, state, event.id, en, es)


def standing_breaches(rule: Rule, state: State) -> list[Concern]:
    return [
        _against(rule, state, each.task, each.en, each.es) for each in breaches(rule, state, state.tasks, state.tasks)
    ]


def rule_warnings(state: State) -> Iterator[Concern]:
    """What already breaks a new rule; and the edited work that a freeze holds back, or that now passes a deadline."""
    if any(task.actual_start for _, task in state.changed(Task)):
        yield from broken_rules(state, facts=True)
    for rule in rules_in_force(state):
        if _is_new(rule, state):
            added = {task.id for old, task in state.changed(Task) if old is None}  # Their plan's review has spoken.
            yield from (each for each in standing_breaches(rule, state) if each.subject not in added)
        elif rule.kind in ("freeze", "deadline") and rule.id in state.all(Rule):
            edited = [(old, task) for old, task in state.changed(Task) if task.is_open and covers(rule, task)]
            yield from (_held_back if rule.kind == "freeze" else _past_the_deadline)(rule, state, edited)


def _held_back(rule: Rule, state: State, edited: Sequence[tuple[Task | None, Task]]) -> Iterator[Concern]:
    assert rule.first
    assert rule.last
    for old, task in edited:
        if not task.planned or task.pinned or task.actual_start or task.planned.start.day <= rule.last:
            continue
        has_crossed = old and old.planned and old.planned.start.day < rule.first
        is_asked_for = Change(old, task).touches("not_before") and rule.first <= (task.not_before or date.min)
        if (has_crossed or is_asked_for) and (task.not_before or date.min) <= rule.last:
            day = day_text(task.planned.start.day)
            en, es = f"“{task.name}” waits until {day.en}, given", f"«{task.name}» espera al {day.es}, según"
            yield _against(rule, state, task.id, en, es, "held_by_rule")


def _past_the_deadline(rule: Rule, state: State, edited: Sequence[tuple[Task | None, Task]]) -> Iterator[Concern]:
    """One warning, for the last to end. A task that misses a date of its own has had one."""
    slipped = (
        (task.planned.finish.day, task)
        for old, task in edited
        if task.planned and task.planned.finish.day > (rule.last or date.max)
        if not (old and old.planned and old.planned.finish.day >= task.planned.finish.day)
    )
    finish, task = max(slipped, key=lambda each: each[0], default=(date.min, None))
    if task and not task.misses_deadline:
        day = day_text(finish)
        en, es = f"“{task.name}” ends on {day.en}, too late for", f"«{task.name}» termina el {day.es}, tarde para"
        yield _against(rule, state, task.id, en, es, "deadline_at_risk")


def fit_to_rules(state: State) -> Iterator[Concern]:
    """Work that newly comes under a limit on someone's hours is spread out, and under a deadline gets that date."""
    _follow_deadlines(state)
    for rule in state.all(Rule).values():
        if rule.kind not in ("capacity", "deadline"):
            continue
        everything = [(None, task) for task in state.tasks.values()] if _is_new(rule, state) else None
        for old, task in everything or state.changed(Task):
            if not task.is_open or not covers(rule, task):
                continue
            was_covered = old is not None and covers(rule, old)
            if rule.kind == "deadline" and rule.work and rule.last and not was_covered:
                state.put(replace(task, due=min(rule.last, task.due or date.max)))
            elif rule.kind == "capacity" and not task.actual_start:
                had_them = old and was_covered and old.takes_time and old.is_assigned_to(rule.people[0])
                if not had_them and (spread := _spread(task, rule, state)) != task:
                    state.put(spread)
                    person = state.people[rule.people[0]]
                    share = share_allowed(rule, person)
                    en = f"“{task.name}” takes {share}% of {person.name}'s time, and so lasts longer, given"
                    es = f"«{task.name}» ocupa el {share} % del tiempo de {person.name}, y dura más, según"
                    yield _against(rule, state, task.id, en, es, "fitted_to_rule")


def _follow_deadlines(state: State) -> None:
    """A plan gives its last tasks the project's deadline, so theirs moves when that does."""
    for old, project in state.changed(Project):
        for task in list(state.tasks.values()) if old and old.due and old.due != project.due else ():
            is_planned = task.origin and task.origin.source.startswith(PLAN_SOURCE)
            if old and is_planned and task.is_open and (task.project, task.due) == (project.id, old.due):
                state.put(replace(task, due=project.due))


def fitted(task: Task, state: State) -> Task:
    """The task as the limits on its people's hours would have it."""
    for rule in state.policy.on(task, "capacity"):
        task = _spread(task, rule, state)
    return task


def _spread(task: Task, rule: Rule, state: State) -> Task:
    """The same work at a lower share. A length in hours is work already; one in days must be stretched."""
    share = next((each.share for each in task.assignees if each.person == rule.people[0]), 0)
    if not (task.duration and task.takes_time) or share <= (most := share_allowed(rule, state.people[rule.people[0]])):
        return task

    def stretched(days: float) -> float:
        return round(days * share / most, 1)

    return replace(
        task,
        assignees=tuple(replace(each, share=max(1, each.share * most // share)) for each in task.assignees),
        duration=Duration(ceil(stretched(task.duration.amount))) if task.duration.unit == "days" else task.duration,
        range=task.range and Range(stretched(task.range.low), stretched(task.range.high)),
        remaining=task.remaining and replace(task.remaining, days=stretched(task.remaining.days)),
    )


def impose(rule: Rule, state: State) -> None:
    """Gives the tasks what a new rule asks of them: an order's links, or a deadline for those that nothing follows."""
    network = Network(state.tasks)
    if rule.kind == "order":
        for breach in list(_out_of_order(rule, state.tasks)):
            task = state.tasks[breach.task]
            state.put(replace(task, after=(*task.after, Link(breach.detail))))
    elif rule.kind == "deadline" and rule.last:
        for task in [each for each in state.tasks.values() if each.is_open and covers(rule, each)]:
            if rule.work or not (network.dependents.get(task.id) or task.parent):
                state.put(replace(task, due=min(rule.last, task.due or date.max)))


def lift(rule: Rule, state: State) -> None:
    """Removes the rule, with the dates that it gave its tasks."""
    if isinstance(project := state.get(rule.id), Project):
        state.put(replace(project, due=None))
        return
    state.remove(rule)
    for task in [each for each in state.tasks.values() if each.is_open and covers(rule, each)]:
        if rule.kind == "deadline" and task.due == rule.last:
            state.put(replace(task, due=None))
        elif rule.kind == "start" and task.not_before == rule.first and not task.pinned:
            state.put(replace(task, not_before=None))


def close(state: State, off: TimeOff) -> None:
    """Closes the company for as much of that stretch as it is open."""
    for start, end in without([(off.start, off.end)], [(each.start, each.end) for each in state.policy.closed]):
        state.add(Closure(id=state.new_id(Closure), name=str(CLOSED), start=start, end=end))
