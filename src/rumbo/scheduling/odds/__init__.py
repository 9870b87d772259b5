"""Odds: the forecast played many times with sampled lengths (Monte Carlo), every sample at once.

Tasks keep the forecast's order. In each sample, one starts when its links allow and enough of its people and resources
are free, whoever held them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache, partial, reduce
from math import ceil, gcd
from typing import NamedTuple

import numpy as np

from rumbo.project.forecast import Forecast, per_dates
from rumbo.project.planner import days_blocked
from rumbo.project.progress import length_in_days
from rumbo.project.records import WHOLE_DAY, Link, Moment, Plan, Task
from rumbo.scheduling.odds.clocks import ROUNDING, Clock, Clocks
from rumbo.scheduling.odds.spread import Estimate, Samples, Spread, draws_of, lengths_of, spread_of, usual_lengths

SAMPLES = 1_000
_FEWEST_SAMPLES, _MOST_DRAWS = 200, 1_000_000
_MOST_UNITS = 100
_REMEMBERED = 32

_Ids = tuple[str, ...]


class Pool:
    """When each unit of a person or resource is next free: a sorted column for each sample."""

    def __init__(self, capacity: int, amounts: list[int], samples: int) -> None:
        step = max(gcd(*amounts), capacity / _MOST_UNITS)
        self._size = int(capacity / step + ROUNDING)
        self._units = {amount: max(1, int(amount / step + ROUNDING)) for amount in set(amounts)}
        self._free: Samples | list[Samples] = [np.zeros(samples)] * self._size
        self._places = np.arange(self._size * samples).reshape(self._size, samples)

    def free(self, amount: int) -> Samples:
        free: Samples = self._free[self._units[amount] - 1]
        return free

    def take(self, amount: int, start: Callable[[], Samples], finish: Samples, *, has_waited: bool) -> None:
        """It takes the units that were freed last, which leaves those long idle to work that was ready sooner."""
        if (units := self._units[amount]) == self._size:
            self._free = [finish] * units if has_waited else np.maximum(self._free, finish)
            return
        self._free = free = np.array(self._free)
        passed_over = (free[units:] <= start() + ROUNDING).sum(0)
        taken = self._places[:units] + passed_over * len(finish)
        free.put(taken, np.maximum(free.take(taken), finish))
        free.sort(0)


class Odds:
    """Each method takes the tasks whose last finish is meant, or None for all."""

    def __init__(self, forecast: Forecast) -> None:
        self.samples = min(SAMPLES, max(_FEWEST_SAMPLES, _MOST_DRAWS // (len(forecast.work) + 1) // 100 * 100))
        self._play = _Play(forecast, self.samples)
        self.spreads: dict[str | None, Spread] = self._play.spreads
        self._last_of = lru_cache(_REMEMBERED)(self._play.last_finish)
        self._deciding_of = lru_cache(_REMEMBERED)(partial(self._play.deciding, self._last_of))

    def finish(self, sureness: float, tasks: Iterable[Task] | None = None) -> date | None:
        """The first day by which they are finished in that share of the samples."""
        if (last := self._last(tasks)) is None:
            return None
        return self._play.clocks.day_of(np.sort(last)[ceil(sureness * len(last) - ROUNDING) - 1])

    def chance(self, day: date, tasks: Iterable[Task] | None = None) -> float:
        if (last := self._last(tasks)) is None:
            return 1
        limit = self._play.clocks.time_of(Moment(day, WHOLE_DAY))
        return round(int(np.count_nonzero(last <= limit + ROUNDING)) / len(last), 3) if limit else 0

    def deciding(self, tasks: Iterable[Task] | None = None) -> list[tuple[str, float]]:
        """The tasks on the chain that sets the finish, with the share of samples in which they are.

        Among those that are about as often, the one with the widest spread comes first.
        """
        return self._deciding_of(self._ids(tasks))

    def _last(self, tasks: Iterable[Task] | None) -> Samples | None:
        ids = self._ids(tasks)
        return self._last_of(ids) if len(ids) > 1 else self._play.last_finish(ids)

    def _ids(self, tasks: Iterable[Task] | None) -> _Ids:
        return tuple(self._play.finishes if tasks is None else [task.id for task in tasks])


class Deadline(NamedTuple):
    """That of the task or project with that `id`; or, with none, a day that was asked about."""

    id: str | None
    title: str
    due: date
    tasks: list[Task]


def deadlines_of(forecast: Forecast, tasks: Sequence[Task]) -> Iterator[Deadline]:
    """Those of the open tasks' projects, and their own that are still ahead."""
    records, involved = forecast.records, {task.project for task in tasks}
    members = defaultdict(list)
    for task in records.tasks.values() if any(each.due for each in records.projects.values()) else ():
        if task.is_open and task.project in involved:
            members[task.project].append(task)
    for id_, project in records.projects.items():
        if project.due and forecast.finish(members[id_]):
            yield Deadline(id_, project.name, project.due, members[id_])
    for task in tasks:
        if task.due and task.due >= forecast.today and forecast.is_dated(task.id) and not forecast.is_reached(task):
            yield Deadline(task.id, task.name, task.due, [task])


odds_of = per_dates(Odds)


class _Play:
    """One pass along the forecast's order.

    `turns` has the finish of each task's own work, and the earlier finish that let it start: the chain leads back
    through those. `_markers` has the finishes of what takes no time, nudged into the day where they open one.
    """

    def __init__(self, forecast: Forecast, samples: int) -> None:
        self._forecast, self._tasks, self._today = forecast, forecast.records.tasks, Moment(forecast.today, 0)
        self._now = np.zeros(samples)
        self.spreads: dict[str | None, Spread] = {}
        self.lengths: dict[str, Samples] = {}  # Each is overwritten as its task is placed.
        self._variances: dict[str, float] = {}
        self.finishes: dict[str, Samples] = {}
        self.turns: dict[str, tuple[Samples, Samples]] = {}
        self._markers: dict[str, Samples] = {}
        self._starts: dict[str, Samples] = {}
        tasks = [self._tasks[id_] for id_ in forecast.order]
        self._calendars = {
            task.id: (forecast.work[task.id].calendar if task.id in forecast.work else forecast.calendars.of(task))
            for task in tasks
        }
        from_starts = (link.task for task in self._tasks.values() for link in task.after if link.type[0] == "s")
        self._leading = forecast.network.family(from_starts)  # No other task's start is asked for.
        self._sample_lengths(samples)
        self.clocks = self._clocks()
        self._uses = self._pools(samples)
        overlapping = (step for step in forecast.overbookings() if step.task in forecast.fixed)
        self._overlapping = {id_ for step in overlapping for id_ in (step.task, step.after)} if forecast.fixed else ()
        for task in tasks:
            if task.actual_start and task.id in forecast.fixed:
                self._work(task, self._now, self._now)
        for task in tasks:
            self._place(task)
        del self._forecast, self._starts, self._uses  # What is remembered must not keep the forecast alive.

    def last_finish(self, ids: Iterable[str]) -> Samples | None:
        last = None
        for id_ in ids:
            if (finish := self._markers.get(id_, self.finishes.get(id_))) is not None:
                last = finish if last is None else np.maximum(last, finish)
        return last

    def deciding(self, last_of: Callable[[_Ids], Samples | None], ids: _Ids) -> list[tuple[str, float]]:
        if (sought := last_of(ids)) is None:
            return []
        found = []
        for id_, (finish, trigger) in reversed(self.turns.items()):
            if count := int(np.count_nonzero(is_on := finish == sought)):
                sought = np.where(is_on, trigger, sought)
                if id_ in self.lengths:
                    found.append((id_, round(count / len(sought), 3)))
        return sorted(found, key=lambda each: (-round(each[1], 1), -self._variances[each[0]]))

    def _sample_lengths(self, samples: int) -> None:
        draws, forecast = draws_of(samples), self._forecast
        projects = defaultdict(list)
        for task in self._tasks.values():
            projects[task.project].append(task)
        for project, tasks in projects.items():
            estimates = [(task, self._estimate(task)) for task in tasks if task.id in forecast.work]
            if not estimates:
                continue
            under_way = [each for task, each in estimates if each.spent and each.days >= 1 and not task.remaining]
            spread = self.spreads[project] = spread_of(forecast, tasks, under_way, draws)
            usual = [(task, each.days) for task, each in estimates if each.days and not (each.spent or task.range)]
            ids, rows = [task.id for task, _ in usual], usual_lengths(usual, spread, draws)
            variances = np.einsum("ij,ij->i", rows, rows) / samples - rows.mean(1) ** 2
            self.lengths.update(zip(ids, rows, strict=True))
            self._variances.update(zip(ids, variances.tolist(), strict=True))
            for task, estimate in (each for each in estimates if each[0].id not in self.lengths):
                lengths = lengths_of(task, estimate, spread, draws) if estimate.days else self._now
                least = forecast.left(task.id) if task.id in forecast.overdue else 10 * ROUNDING
                self.lengths[task.id] = np.maximum(lengths, least) if estimate.spent or not estimate.days else lengths
                self._variances[task.id] = float(self.lengths[task.id].var())

    def _estimate(self, task: Task) -> Estimate:
        forecast = self._forecast
        if not task.actual_start:
            return Estimate(forecast.left(task.id))
        calendar, start = forecast.work[task.id].calendar, self._plan(task.id).start
        since = max(start, Moment(task.remaining.on, 0)) if task.remaining else start
        spent = calendar.days_between(since, self._today) if since < self._today else 0
        spent = max(0, spent - days_blocked(task, calendar, since.day, forecast.today))
        if task.id not in forecast.overdue:
            return Estimate(spent + forecast.left(task.id), spent)
        return Estimate(task.remaining.days if task.remaining else length_in_days(task, calendar), spent)

    def _clocks(self) -> Clocks:
        """They reach well past the latest finish that a sample can have."""
        forecast = self._forecast
        span = ((forecast.finish() or forecast.today) - forecast.today).days + 1
        bias = max((spread.high for spread in self.spreads.values()), default=1)
        unsure = (self.lengths[id_] for id_ in self.lengths if self._tasks[id_].range or id_ in forecast.fixed)
        exact = ceil(span * bias + 1.4 * sum(each.mean() for each in unsure)) + 60
        calendars = set(self._calendars.values())
        return Clocks(calendars, forecast.records.policy, forecast.today, 4 * exact + 730, min(exact, 3660))

    def _pools(self, samples: int) -> dict[object, list[tuple[Pool, int]]]:
        """By kind of work. Whatever all its tasks could use at once is left out."""
        amounts = defaultdict(list)
        for work in self._forecast.work.values():
            for profile, amount in work.uses:
                amounts[profile].append(amount)
        pools = {each: Pool(each.capacity, own, samples) for each, own in amounts.items() if sum(own) > each.capacity}
        kinds = set(self._forecast.work.values())
        return {work: [(pools[each], amount) for each, amount in work.uses if each in pools] for work in kinds}

    def _place(self, task: Task) -> None:
        forecast, id_ = self._forecast, task.id
        clock = self.clocks.of[self._calendars[id_]]
        ready, trigger, end = self._bounds(task, clock)
        if end is None and id_ in self.lengths and id_ not in self.turns and id_ not in forecast.network.children:
            self._work(task, ready, trigger)  # Most tasks are this simple.
            self.finishes[id_] = self.turns[id_][0]
            return
        parts = list(filter(self.finishes.__contains__, forecast.network.children.get(id_, ())))
        ends = [*map(self.finishes.__getitem__, parts), *([] if end is None else [end[0]])]
        if parts and id_ not in self.lengths:
            if id_ in self._leading:
                self._starts[id_] = reduce(np.minimum, (self._starts[each] for each in parts))
        elif id_ not in self.turns:
            if end is not None:
                latest = clock.time(clock.own(end[0]) - self.lengths.get(id_, 0))
                ready, trigger = _later((ready, trigger), (latest, end[1]))
            self._work(task, ready, trigger)
        ends += [self.turns[id_][0]] if id_ in self.turns else []
        self.finishes[id_] = reduce(np.maximum, ends)
        if id_ not in self.lengths:
            finish, floor = self.finishes[id_], self.clocks.time_of(Moment(forecast.floor(task), 0))
            is_morning = finish <= floor if self._plan(id_).finish.part else finish % 1 == 0
            self._markers[id_] = finish + 2 * ROUNDING * is_morning

    def _bounds(self, task: Task, clock: Clock) -> tuple[Samples, Samples, tuple[Samples, Samples] | None]:
        """When it may start, and the finish that decides that; then the same two for when it may end."""
        forecast, floor = self._forecast, self._today
        if task.parent or (task.not_before or floor.day) > floor.day or (task.floor or floor.day) > floor.day:
            floor = Moment(forecast.floor(task), 0)
        if task.id in forecast.fixed:
            floor = self._plan(task.id).start
        if not (task.after or task.parent) and floor is self._today:
            return self._now, self._now, None
        start = end = None
        held_by = forecast.network.finish_links(task) if task.actual_start else ()
        for link in held_by or forecast.network.links(task):
            if link.type[1] == "f" and not held_by and link not in task.after:
                continue
            if (bound := self._bound(task, link, clock)) is None:
                continue
            if link.type[1] == "s":
                start = bound if start is None else _later(start, bound)
            else:
                end = bound if end is None else _later(end, bound)
        if floor != self._today or start is None:
            fixed = self._now + self.clocks.time_of(floor) if floor != self._today else self._now
            start = (fixed, fixed) if start is None else _later(start, (fixed, fixed))
        return *start, end

    def _bound(self, task: Task, link: Link, clock: Clock) -> tuple[Samples, Samples] | None:
        forecast, from_start = self._forecast, link.type[0] == "s"
        if link.task in self.finishes and not (from_start and self._plan(link.task).start < self._today):
            bound = (self._starts if from_start else self.finishes)[link.task]
            trigger = self.turns[link.task][1] if from_start and link.task in self.turns else bound
            return np.maximum(clock.time(clock.own(bound) + link.lag), 0) if link.lag else bound, trigger
        if link.lag <= 0 or (plan := forecast.plan(link.task)) is None:
            return None
        moment = forecast.calendars.of(task).shift(plan.start if from_start else plan.finish, link.lag)
        return self._now + self.clocks.time_of(moment), self._now

    def _work(self, task: Task, ready: Samples, trigger: Samples) -> None:
        forecast, id_ = self._forecast, task.id
        clock, is_fixed = self.clocks.of[self._calendars[id_]], id_ in forecast.fixed
        if id_ not in self.lengths:
            self._mark(task, clock, ready, trigger)
            return
        uses = self._uses[forecast.work[id_]]
        for pool, amount in () if is_fixed else uses:
            free = pool.free(amount)
            ready, trigger = (free, free) if ready is trigger is self._now else _later((ready, trigger), (free, free))
        length = self.lengths[id_]
        start = clock.own(ready)
        if not is_fixed:
            if wait := forecast.wait_for_morning(id_):
                start = np.minimum(start + wait, np.ceil(start - ROUNDING))
            for first, end in clock.barred:
                start = np.where((start < end) & (start + length > first + ROUNDING), end, start)
        held = finish = clock.time(np.add(start, length, out=None if is_fixed else length))  # Fresh memory is slow.
        self.turns[id_], begins = (finish, trigger), partial(clock.time, start, is_start=True)
        if id_ in self._leading:
            self._starts[id_] = begins()
        for pool, amount in uses:
            if is_fixed and not task.actual_start and id_ not in self._overlapping:  # What overran is done after it.
                held = clock.time(np.maximum(start, clock.own(pool.free(amount))) + length)
            pool.take(amount, begins, held, has_waited=not is_fixed)

    def _mark(self, task: Task, clock: Clock, ready: Samples, trigger: Samples) -> None:
        """A task that takes no time closes the day of the work before it, or else opens a working day."""
        if task.id not in self._forecast.fixed:
            own = clock.own(ready)
            if not self._plan(task.id).finish.part:
                ready = np.where(ready % 1, ready, clock.time(own, is_start=True))
            for first, end in clock.barred:
                is_barred = (own >= first) & (own < end + ROUNDING)
                ready = np.where(is_barred, clock.time(self._now + end, is_start=True) + 2 * ROUNDING, ready)
        self._starts[task.id], self.turns[task.id] = ready, (ready, trigger)

    def _plan(self, id_: str) -> Plan:
        plan = self._forecast.plan(id_)
        assert plan is not None
        return plan


def _later(one: tuple[Samples, Samples], other: tuple[Samples, Samples]) -> tuple[Samples, Samples]:
    """Each is a time and the finish that decides it, which are often the same."""
    time = np.maximum(one[0], other[0])
    if one[0] is one[1] and other[0] is other[1]:
        return time, time
    return time, np.where(other[0] > one[0], other[1], one[1])
