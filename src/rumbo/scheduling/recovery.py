"""Searches for the smallest changes that bring a deadline back within reach.

Candidates come from the tasks that decide it. Each is tried on a copy, through the review that a real edit gets, so it
keeps the project's rules and has the effect that it promises.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Literal, NamedTuple

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.project.forecast import ChainStep, Forecast, forecast_of
from rumbo.project.progress import days_worked, with_progress
from rumbo.project.records import Assignment, Duration, Link, Range, Resource, Task
from rumbo.project.review import review
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY
from rumbo.scheduling.odds import Deadline, Odds, odds_of

Kind = Literal["order", "start", "person", "share", "resource", "overlap", "shorter"]
"""From the one that gives up least."""

_KINDS: dict[Kind, str] = {
    "order": r"t-\d+:t-\d+",
    "start": r"t-\d+",
    "person": r"t-\d+:p-\d+:p-\d+",
    "share": r"t-\d+:p-\d+",
    "resource": r"r-\d+:\d{1,6}",
    "overlap": r"t-\d+:t-\d+:\d{1,4}",
    "shorter": r"t-\d+:\d{1,4}",
}
_MOST_OPTIONS, _MOST_STEPS, _MOST_STAND_INS = 4, 4, 3
_FEWEST_TRIALS, _MOST_TRIALS, _TASKS_TRIED = 5, 48, 6_000
_WORTHWHILE = 0.05


class Step(NamedTuple):
    """One change. `ids` start with the record that it edits, and `amount` is in working days, or units."""

    kind: Kind
    ids: tuple[str, ...]
    amount: int = 0

    def __str__(self) -> str:
        return ":".join([self.kind, *self.ids, *([str(self.amount)] if self.amount else [])])


class Trial(NamedTuple):
    """What some steps come to. `late` counts the calendar days past the deadline.

    It keeps what is needed of the odds, and not their samples, which take 50 MB for 10,000 tasks.
    """

    steps: tuple[Step, ...]
    forecast: Forecast
    finish: date
    late: int
    chance: float
    sure: date
    deciding: list[tuple[str, float]]


def key_of(steps: Sequence[Step]) -> str:
    return "+".join(map(str, steps))


def read_key(key: str) -> list[Step]:
    steps: list[Step] = []
    for part in key.strip().split("+"):
        name, _, rest = part.partition(":")
        if name not in _KINDS or not re.fullmatch(_KINDS[name], rest, re.ASCII) or len(steps) == _MOST_STEPS:
            raise RumboError(
                "bad_value",
                f"“{key[:60]}” is not a way to recover. Copy a key from “rumbo recovery list”.",
                f"«{key[:60]}» no es una forma de recuperar. Copia una clave de «rumbo recovery list».",
            )
        fields = rest.split(":")
        amount = int(fields.pop()) if fields[-1].isdecimal() else 0
        steps.append(Step(name, tuple(fields), amount))
    return steps


def take(state: State, steps: Sequence[Step]) -> None:
    for step in steps:
        records = [state.get(id_) for id_ in step.ids]
        if not all(record and getattr(record, "is_open", True) for record in records):
            raise _outdated(step)
        if isinstance(resource := records[0], Resource):
            state.put(replace(resource, capacity=resource.capacity + step.amount))
        elif (task := _changed(state, state.tasks[step.ids[0]], step)) == records[0]:
            raise _outdated(step)
        else:
            state.put(task)


def _outdated(step: Step) -> RumboError:
    return RumboError(
        "stale",
        f"“{step}” no longer fits the project. Look again with “rumbo recovery list”.",
        f"«{step}» ya no encaja en el proyecto. Vuelve a mirar con «rumbo recovery list».",
    )


def _changed(state: State, task: Task, step: Step) -> Task:
    """The task itself if the step has nothing to act on."""
    match step.kind, step.ids[1:]:
        case "order", (first,) if all(link.task != first for link in task.after):
            return replace(task, after=(*task.after, Link(first)))
        case "start", () if task.not_before or task.floor:
            return replace(task, not_before=None, floor=None, pinned=False, planned=None)
        case "person", (old, new) if not task.is_assigned_to(new):
            people = (replace(each, person=new) if each.person == old else each for each in task.assignees)
            return replace(task, assignees=tuple(people))
        case "share", (person,):
            people = (Assignment(person) if each.person == person else each for each in task.assignees)
            return replace(task, assignees=tuple(people))
        case "overlap", (first,):
            links = (replace(link, lag=link.lag - step.amount) if link.task == first else link for link in task.after)
            return replace(task, after=tuple(links))
        case "shorter", ():
            return _shortened(forecast_of(state.records(), state.today), task, step.amount)
    return task


def _a_third(days: float) -> int:
    """The most whole days that a cut or an overlap may take."""
    return int(round(days, 6) // 3)


def _shortened(forecast: Forecast, task: Task, days: int) -> Task:
    if not (task.duration and 0 < days <= _a_third(left := forecast.left(task.id))):
        return task
    if task.actual_start or task.remaining:
        return with_progress(task, forecast.calendars.of(task), forecast.today, left - days, None)
    scale = 1 - days / left
    return replace(
        task,
        duration=Duration(round(task.duration.amount * scale, 2), task.duration.unit),
        range=task.range and Range(round(task.range.low * scale, 2), round(task.range.high * scale, 2)),
    )


class Search:
    """`wanted` is the chance that needs no more help. The number of trials falls as the project grows."""

    def __init__(self, state: State, deadline: Deadline, wanted: float) -> None:
        self._state, self._deadline, self._wanted = state, deadline, wanted
        self._ids = [task.id for task in deadline.tasks]
        self.now = self._measure((), forecast_of(state.records(), state.today))
        self._at_risk = _at_risk(self.now.forecast)
        self._trials = min(_MOST_TRIALS, max(_FEWEST_TRIALS, _TASKS_TRIED // len(state.tasks)))

    def options(self) -> list[Trial]:
        """The best of each kind, best first; then a few together, if no single one meets the deadline."""
        ranked = self._helpful(self.now, self._trials)
        best_of_kind = {trial.steps[0].kind: trial for trial in reversed(ranked)}
        varied = [trial for trial in ranked if best_of_kind[trial.steps[0].kind] is trial]
        edited = {(trial.steps[0].kind, trial.steps[0].ids[0]): trial for trial in reversed(ranked)}
        others = [trial for trial in sorted(edited.values(), key=_rank) if trial not in varied]
        chosen = [self._smallest(trial) for trial in sorted([*varied, *others][:_MOST_OPTIONS], key=_rank)]
        together = chosen[0] if chosen else None
        while together and together.late and len(together.steps) < _MOST_STEPS:
            if not (further := self._helpful(together, max(3, self._trials // 3))):
                break
            together = further[0]
        if together and together.finish < chosen[0].finish:
            chosen.append(together)
        return [each for each in chosen if each.finish < self.now.finish or _is_surer(each, self.now)]

    def _helpful(self, base: Trial, most: int) -> list[Trial]:
        taken = {(step.kind, step.ids[0]) for step in base.steps}
        steps = (step for step in self._candidates(base) if (step.kind, step.ids[0]) not in taken)
        trials = filter(None, (self._try((*base.steps, step), base.finish) for step in islice(steps, most)))
        return sorted((trial for trial in trials if _helps(trial, base)), key=_rank)

    def _smallest(self, trial: Trial) -> Trial:
        """A cut gains nothing past the point where another chain takes over."""
        (step,) = trial.steps
        gained = self._working_days(self.now.forecast, trial.finish, self.now.finish)
        if step.kind in ("shorter", "overlap") and 0 < gained < step.amount:
            smaller = self._try((step._replace(amount=gained),), trial.finish)
            if smaller and smaller.finish == trial.finish and smaller.chance > trial.chance - _WORTHWHILE:
                return smaller
        return trial

    def _try(self, steps: tuple[Step, ...], latest: date) -> Trial | None:
        """None if a rule forbids it, if it would put another deadline at risk, or if it ends after `latest`."""
        state = self._state.unedited()
        try:
            take(state, steps)
            review(state, forced=False)
        except RumboError:
            return None
        forecast = forecast_of(state.records(), state.today)
        finish = forecast.finish(map(forecast.records.tasks.__getitem__, self._ids)) or forecast.today
        return self._measure(steps, forecast) if finish <= latest and _at_risk(forecast) <= self._at_risk else None

    def _measure(self, steps: tuple[Step, ...], forecast: Forecast) -> Trial:
        tasks, due = [forecast.records.tasks[id_] for id_ in self._ids], self._deadline.due
        odds, finish = Odds(forecast) if steps else odds_of(forecast), forecast.finish(tasks) or forecast.today
        sure = odds.finish(self._wanted, tasks) or finish
        late = max((finish - due).days, 0)
        return Trial(steps, forecast, finish, late, odds.chance(due, tasks), sure, odds.deciding(tasks))

    def _working_days(self, forecast: Forecast, after: date, last: date) -> int:
        return days_worked(forecast.calendars.of(self._deadline.tasks[-1]), after + ONE_DAY, last)

    def _candidates(self, base: Trial) -> Iterator[Step]:
        """The kinds take turns, each with its most promising first."""
        forecast = base.forecast
        tasks = [forecast.records.tasks[id_] for id_ in self._ids]
        steps, shares = forecast.chain(among=tasks), dict(base.deciding)
        shares |= {step.task: 1 for step in steps if step.task in forecast.work}
        longest = sorted(shares, key=lambda id_: -shares[id_] * forecast.left(id_))
        in_order = (id_ for id_ in forecast.order if id_ in shares)
        last_users = {subject: id_ for id_ in in_order for subject in forecast.records.tasks[id_].uses}
        steps += [forecast.step(id_) for id_ in longest if shares[id_] < 1]
        needed = max(1, self._working_days(forecast, self._deadline.due, base.finish if base.late else base.sure))
        kinds = (
            _reorderings(forecast, steps, last_users),
            _stand_ins(forecast, steps),
            _cuts(forecast, longest, needed),
            _constraints(forecast, steps),
            _overlaps(forecast, steps, needed),
        )
        seen = set()
        for step in _in_turns(*kinds):
            if step not in seen:
                seen.add(step)
                yield step


def _at_risk(forecast: Forecast) -> set[str]:
    return forecast.at_risk


def _helps(trial: Trial, base: Trial) -> bool:
    """Where two chains tie, shortening one gains no day, and only shows in the odds."""
    if trial.chance < base.chance - _WORTHWHILE / 2:
        return False
    if base.late:
        return trial.finish < base.finish or trial.sure < base.sure
    return _is_surer(trial, base)


def _is_surer(trial: Trial, base: Trial) -> bool:
    return trial.chance >= base.chance + _WORTHWHILE / 2


def _rank(trial: Trial) -> tuple[object, ...]:
    last = trial.steps[-1]
    return trial.late, -round(trial.chance / _WORTHWHILE), list(_KINDS).index(last.kind), trial.sure, last.amount


def _reorderings(forecast: Forecast, steps: Sequence[ChainStep], last_users: dict[str, str]) -> Iterator[Step]:
    """A task that holds a person or resource goes after the last deciding task that needs it, or after the next."""
    waits = [(step.after, step.through, step.task) for step in steps if step.through and step.after]
    for holder, through, waiting in sorted(waits, key=lambda each: -forecast.left(each[0])):
        if holder not in forecast.fixed:
            followers = forecast.network.reach([holder])
            firsts = (last_users.get(through, waiting), waiting)
            yield from (Step("order", (holder, first)) for first in firsts if first not in followers)


def _stand_ins(forecast: Forecast, steps: Sequence[ChainStep]) -> Iterator[Step]:
    """For the work that waits for a person, and for what keeps them. Started work moves only if they are away."""
    waits = [
        (id_, step.through)
        for step in steps
        if step.cause == "person"
        for id_ in (step.task, step.after)
        if id_ and not forecast.records.tasks[id_].actual_start
    ]
    waits += [(step.task, person) for step in steps for person in step.away]
    waits.sort(key=lambda each: -forecast.left(each[0]))
    each = (_others(forecast, forecast.records.tasks[id_], person) for id_, person in waits[:_MOST_TRIALS] if person)
    return _in_turns(*each)


def _in_turns(*kinds: Iterator[Step]) -> Iterator[Step]:
    """It draws no further than it is asked to, as finding a step can mean reading every task."""
    pending = deque(kinds)
    while pending:
        if step := next(pending[0], None):
            yield step
            pending.rotate(-1)
        else:
            pending.popleft()


def _others(forecast: Forecast, task: Task, person: str) -> Iterator[Step]:
    """Those who have had work with its tags come first, then those on its project, then the least busy meanwhile.

    Someone who has no task at all, such as a guest at a meeting, comes last.
    """
    records, (first, last) = forecast.records, forecast.days(task.id)
    kinship, busy = dict.fromkeys(records.people, 0), dict.fromkeys(records.people, 0.0)
    for other in records.tasks.values():
        for each in other.assignees:
            is_alike = other.tags and not set(other.tags).isdisjoint(task.tags)
            kinship[each.person] = max(kinship[each.person], 3 if is_alike else 1 + (other.project == task.project))
            if other.id in forecast.work and (start := forecast.days(other.id)[0]) and first and last:
                busy[each.person] += (first - (last - first) <= start <= last) * each.share
    allowed = (id_ for id_ in records.people if not task.is_assigned_to(id_) and records.policy.allows(task, id_))
    for id_ in sorted(allowed, key=lambda id_: (-kinship[id_], busy[id_]))[:_MOST_STAND_INS]:
        yield Step("person", (task.id, person, id_))


def _cuts(forecast: Forecast, ids: Sequence[str], needed: int) -> Iterator[Step]:
    for id_ in ids:
        if days := min(needed, _a_third(forecast.left(id_))):
            yield Step("shorter", (id_,), days)


def _constraints(forecast: Forecast, steps: Sequence[ChainStep]) -> Iterator[Step]:
    """A start date, a part-time share or a resource's capacity that holds the chain back."""
    records = forecast.records
    for step in steps:
        task = records.tasks[step.task]
        if step.cause in ("not_before", "pinned"):
            dated = (each for each in forecast.network.lineage(task) if each.not_before or each.floor)
            yield from (Step("start", (each.id,)) for each in dated)
        if step.cause == "resource" and step.through:
            yield Step("resource", (step.through,), task.uses[step.through])
        if task.length != task.duration and not task.remaining:
            yield from (Step("share", (task.id, each.person)) for each in task.assignees)


def _overlaps(forecast: Forecast, steps: Sequence[ChainStep], needed: int) -> Iterator[Step]:
    """A task starts before the end of what it follows, unless they share a person or a rule orders them."""
    tasks, found = forecast.records.tasks, []
    ordered = {id_ for rule in forecast.records.policy.rules if rule.kind == "order" for id_ in rule.followers}
    for step in steps:
        task = tasks[step.task]
        is_plain = step.cause == "link" and step.after and Link(step.after) in task.after
        if is_plain and step.after and task.id not in ordered:
            days = min(needed, _a_third(min(forecast.left(task.id), forecast.left(step.after))))
            if days and not any(tasks[step.after].is_assigned_to(each.person) for each in task.assignees):
                found.append(Step("overlap", (task.id, step.after), days))
    return iter(sorted(found, key=lambda step: -step.amount))
