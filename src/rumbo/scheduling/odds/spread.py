"""How long work really takes, against its estimate: a lognormal factor for the project, times one for the task.

The project's factor is what makes overruns come together. Both start from defaults, which finished tasks correct.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from math import erfc, log, sqrt
from statistics import NormalDist, median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rumbo.project.forecast import Forecast
from rumbo.project.progress import days_worked, length_in_days
from rumbo.project.records import Range, Task, number_of

Samples = NDArray[np.float64]

PROJECT_SIGMA, TASK_SIGMA = 0.25, 0.35
ENOUGH = 5
"""How many finished tasks it takes to correct the defaults."""
_LEAST_PROJECT_SIGMA = 0.05  # However much is finished, the work ahead is never quite like it.
_MOST_RECENT, _MOST_UNDER_WAY = 200, 40
_OUTLIER = 3.5 * TASK_SIGMA  # A task left open by mistake must not speak for the project.
_DAY_ROUNDING = 0.3
_P90 = NormalDist().inv_cdf(0.9)
_SHARED = PROJECT_SIGMA / sqrt(PROJECT_SIGMA**2 + TASK_SIGMA**2)
_BIASES = np.linspace(-2.5, 2.5, 501)
_SIGMAS = np.geomspace(0.05, 1.2, 20)
_Z = np.linspace(-8, 30, 1901)
_HAZARD = np.array([-log(erfc(z / sqrt(2)) / 2) for z in _Z])
"""Minus the logarithm of the chance that a standard normal value is above each of `_Z`."""
_POOL, _STRIDE = 2**17, 81_007


class Estimate(NamedTuple):
    """The working days given to a task, or its last report of those left, and how many of them have gone by."""

    days: float
    spent: float = 0


@dataclass(frozen=True)
class Spread:
    """`bias` is the median of real length over estimate, and `low` and `high` hold it for eight tasks in ten.

    `shifts` and `sigmas` are, for each sample, the logarithm of the project's factor and the σ of a task's.
    """

    finished: int
    bias: float
    low: float
    high: float
    shifts: Samples
    sigmas: Samples

    @property
    def is_learnt(self) -> bool:
        return self.finished >= ENOUGH


class Draws:
    """Standard normal values. A task's depend on its id alone, so that an edit elsewhere does not reshuffle them."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.ranks = (np.arange(count) + 0.5) / count
        self.shared = np.array(list(map(NormalDist().inv_cdf, self.ranks)))
        chance = np.random.RandomState(0)  # The one generator whose stream numpy promises never to change.
        self.shuffled, self.drift = chance.permutation(self.ranks), chance.permutation(self.shared)
        pool = np.concatenate([chance.permutation(self.shared) for _ in range(_POOL // count + 2)])
        self._windows = np.lib.stride_tricks.sliding_window_view(pool, count)

    def of(self, tasks: Iterable[Task]) -> Samples:
        """A row for each."""
        rows: Samples = self._windows[[number_of(task.id) * _STRIDE % _POOL for task in tasks]]
        return rows


draws_of = cache(Draws)


def lengths_of(task: Task, estimate: Estimate, spread: Spread, draws: Draws) -> Samples:
    """The working days that it still needs in each sample, given that it was not finished in those `spent`."""
    own, spent = draws.of([task])[0], estimate.spent
    if task.range and (days := _range_left(task, task.range, estimate)):
        low, middle, high = days
        if low == high:
            return np.full(draws.count, high - spent, float)
        z = _SHARED * draws.shared + sqrt(1 - _SHARED**2) * own
        below, above = log(middle / low) / _P90, log(high / middle) / _P90
        if spent:
            z = _beyond(z, log(spent / middle) / (above if spent > middle else below))
        total = middle * np.exp(z * np.where(z > 0, above, below))
    else:
        if spent:
            own = _beyond(own, (log(spent / estimate.days) - spread.shifts) / spread.sigmas)
        total = _scaled(own, estimate.days, spread)
    lengths: Samples = total - spent if spent else total
    return lengths


def usual_lengths(estimates: Sequence[tuple[Task, float]], spread: Spread, draws: Draws) -> Samples:
    """A row for each of those tasks, which have no range and have not begun. It is much quicker than one by one."""
    return _scaled(draws.of(task for task, _ in estimates), np.array([days for _, days in estimates])[:, None], spread)


def _scaled(own: Samples, days: Samples | float, spread: Spread) -> Samples:
    """In place, as there may be millions."""
    own *= spread.sigmas
    own += spread.shifts
    np.exp(own, out=own)
    own *= days
    return own


def _range_left(task: Task, days: Range, estimate: Estimate) -> tuple[float, float, float] | None:
    """Its 10th, 50th and 90th percentiles. After a report they shrink with the work left. None once it is outrun."""
    low = days.low or days.high / 50
    stated = task.duration.amount if task.duration and task.duration.unit == "days" else 0
    middle = stated if low < stated < days.high else sqrt(low * days.high)
    scale = estimate.days / middle if task.remaining else 1
    return (low * scale, middle * scale, days.high * scale) if estimate.spent < days.high * scale else None


def _beyond(z: Samples, least: Samples | float) -> Samples:
    """The same quantiles, of a standard normal distribution that is cut off below `least`."""
    hazards: Samples = np.interp(z, _Z, _HAZARD) + np.interp(least, _Z, _HAZARD)
    return np.interp(hazards, _HAZARD, _Z)


def spread_of(forecast: Forecast, tasks: Sequence[Task], under_way: Sequence[Estimate], draws: Draws) -> Spread:
    """Bayes' rule on a grid. Work still `under_way` counts too: the first tasks to finish are the quick ones."""
    finished = list(_finished(forecast, tasks))
    if len(finished) < ENOUGH:
        return _summed_up(len(finished), PROJECT_SIGMA * draws.shared, np.full(draws.count, TASK_SIGMA), draws)
    estimated, real = np.array(finished).T
    ratios = np.log(real / estimated)
    usual = median(ratios)
    ratios = ratios.clip(usual - _OUTLIER, usual + _OUTLIER)
    weights = 1 / (_SIGMAS[:, None] ** 2 + (_DAY_ROUNDING / np.maximum(estimated, real)) ** 2)
    squares = (weights @ ratios**2)[:, None] - 2 * np.outer(weights @ ratios, _BIASES)
    squares += np.outer(weights.sum(1), _BIASES**2)
    misfit = (squares - np.log(weights).sum(1)[:, None]) / 2
    misfit += (_BIASES / PROJECT_SIGMA) ** 2 / 2 + (np.log(_SIGMAS / TASK_SIGMA)[:, None] / 0.4) ** 2 / 2
    for each in under_way[:_MOST_UNDER_WAY]:
        so_far = min(log(each.spent / each.days), usual + _OUTLIER)
        misfit += np.interp((so_far - _BIASES) / _SIGMAS[:, None], _Z, _HAZARD)
    belief = np.exp(misfit.min() - misfit)
    shifts = _quantiles(draws.ranks, _BIASES, belief.sum(0))
    shifts += sqrt(max(_LEAST_PROJECT_SIGMA**2 - shifts.var(), 0)) * draws.drift
    return _summed_up(len(finished), shifts, _quantiles(draws.shuffled, _SIGMAS, belief.sum(1)), draws)


def _quantiles(ranks: Samples, values: Samples, weights: Samples) -> Samples:
    return np.interp(ranks, (np.cumsum(weights) - weights / 2) / weights.sum(), values)


def _summed_up(finished: int, shifts: Samples, sigmas: Samples, draws: Draws) -> Spread:
    middle, width = float(shifts.mean()), _P90 * sqrt(shifts.var() + (sigmas**2).mean())
    bias, low, high = (float(np.exp(each)) for each in (middle, middle - width, middle + width))
    return Spread(finished, bias, low, high, shifts, sigmas)


def _finished(forecast: Forecast, tasks: Sequence[Task]) -> Iterator[tuple[float, float]]:
    """The estimated and the real working days of the latest tasks that dates can measure."""
    parents = forecast.network.children
    dated = [
        (task.actual_finish, task.actual_start, task)
        for task in tasks
        if task.status == "done" and task.actual_start and task.actual_finish and task.takes_time
        if not any(forecast.records.tasks[id_].takes_time for id_ in parents.get(task.id, ()))
    ]
    latest = sorted(dated, key=lambda each: each[:2])[-_MOST_RECENT:]
    halved = _shared_days([task for _, _, task in latest])
    for finish, start, task in latest:
        calendar = forecast.calendars.of(task)
        estimated, days = length_in_days(task, calendar), days_worked(calendar, start, finish)
        is_ticked_off = start == finish and estimated > 3  # Started and finished at once, after the event.
        if estimated >= 1 and days and not is_ticked_off:
            yield estimated, days - sum((task.id, day) in halved for day in {start, finish}) / 2


def _shared_days(tasks: Sequence[Task]) -> set[tuple[str, date | None]]:
    """Where one task ended and its follower, or its person's next, began on the same day, each had half of it."""
    ending: dict[date | None, list[Task]] = {}
    for task in tasks:
        ending.setdefault(task.actual_finish, []).append(task)
    return {
        (each.id, task.actual_start)
        for task in tasks
        for other in ending.get(task.actual_start, ())
        if other is not task
        if any(link.task == other.id and link.type == "fs" for link in task.after)
        or any(each.share == 100 and each in other.assignees for each in task.assignees)
        for each in (task, other)
    }
