"""The days that the search may use, and the ticks that they are cut into."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from math import ceil, gcd

import numpy as np

from rumbo.project.records import WHOLE_DAY, Duration, Moment
from rumbo.project.workdays import WorkCalendar
from rumbo.scheduling.problem import Array

_FINEST, _FINEST_ROUNDED, _COARSEST_ROUNDED = 96, 32, 8
_MOST_TICKS = 250_000
_ROUNDING = 1e-6

Pace = tuple[str, frozenset[WorkCalendar]]
"""The unit that work is counted in, and the calendars that must all allow it."""


class Timeline:
    """`length` days from `first`, less those on which nobody works and that are not `also` wanted."""

    def __init__(self, first: date, length: int, paces: Iterable[Pace], also: Collection[date]) -> None:
        days = [first + timedelta(step) for step in range(length)]
        self.rows = {pace: row for row, pace in enumerate(dict.fromkeys(paces))}
        members = {each.person.id: each for _, group in self.rows for calendar in group for each in calendar.members}
        alone = {id_: np.array(own.over(days)) for id_, own in members.items()}

        def minutes_of(calendar: WorkCalendar) -> Array:
            each = np.array([alone[member.person.id] for member in calendar.members])
            return np.asarray(each.min(axis=0) if calendar.together else each.max(axis=0))

        table = np.empty((len(self.rows), length), np.int16)
        for (unit, group), row in self.rows.items():
            minutes = np.min(list(map(minutes_of, group)), axis=0)
            table[row] = (minutes.clip(1) if unit == "hours" else WHOLE_DAY) * (minutes > 0)
        used = table.any(axis=0) | np.array([day in also for day in days])
        used[-1] |= not used.any()
        self.days = [day for day, is_used in zip(days, used, strict=True) if is_used]
        self.pace: Array = np.ascontiguousarray(table[:, used])
        self.ticks_a_day = 1
        self.is_exact = True

    def divide(self, work: Sequence[tuple[Duration, int]], moments: Iterable[Moment]) -> None:
        """Takes the longest tick that measures all that work (each on its row), or rounds to an affordable one."""
        speeds = [[speed for speed in np.unique(row).tolist() if speed] for row in self.pace]
        parts = {_units(duration) * WHOLE_DAY / speed for duration, row in set(work) for speed in speeds[row]}
        if all(part % WHOLE_DAY == 0 for part in parts) and all(each.unit == "days" for each, _ in work):
            return
        ticks = WHOLE_DAY // gcd(WHOLE_DAY, *map(round, parts), *(moment.part for moment in moments))
        affordable = _MOST_TICKS / max(sum(_units(each) for each, _ in work) / WHOLE_DAY, len(self.days))
        self.is_exact = all(len(speeds[row]) <= 1 for _, row in work) and all(part % 1 == 0 for part in parts)
        if not self.is_exact or ticks > min(_FINEST, max(affordable, _COARSEST_ROUNDED)):
            self.is_exact, ticks = False, _FINEST_ROUNDED
            while ticks > max(affordable, _COARSEST_ROUNDED):
                ticks //= 2
        self.ticks_a_day = ticks

    @property
    def ticks(self) -> int:
        return len(self.days) * self.ticks_a_day

    def work(self, duration: Duration) -> int:
        work = ceil(_units(duration) * self.ticks_a_day - _ROUNDING)
        return max(work, 1) if duration.amount > 0 else work

    def time(self, moment: Moment) -> int:
        """The first time that is not before that moment."""
        index = bisect_left(self.days, moment.day)
        tick = index * self.ticks_a_day
        if moment.part and index < len(self.days) and self.days[index] == moment.day:
            return 2 * (tick + ceil(moment.part * self.ticks_a_day / WHOLE_DAY))
        return 2 * tick + (not moment.part and moment.day >= self.days[0])

    def tick_holding(self, moment: Moment) -> int:
        morning = self.time(Moment(moment.day, 0)) // 2
        return morning + (self.time(moment) // 2 > morning) * (moment.part * self.ticks_a_day // WHOLE_DAY)

    def start(self, time: int) -> Moment:
        day, tick = divmod(time // 2, self.ticks_a_day)
        return Moment(self.days[day], tick * WHOLE_DAY // self.ticks_a_day)


def _units(duration: Duration) -> float:
    """Minutes, for hours; parts of a day, for days."""
    return round(duration.amount * (60 if duration.unit == "hours" else WHOLE_DAY), 6)
