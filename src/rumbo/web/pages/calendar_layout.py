"""Which days a calendar shows, and how events that overlap share a day's width."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal, Self

from rumbo.operations.project.results import EventInfo

View = Literal["day", "week", "month"]

_DAY, _MINUTES_A_DAY, _SHORTEST_DRAWN = timedelta(days=1), 1440, 25
_MOST_LANES: dict[View, int] = {"day": 100, "week": 3}
_MOST_LISTED: dict[View, int] = {"day": 100, "week": 3, "month": 4}


@dataclass(frozen=True)
class Period:
    """A month is shown in whole weeks. `previous` and `next` are days of the periods on either side."""

    view: View
    day: date
    first: date
    last: date
    previous: date
    next: date

    @classmethod
    def around(cls, day: date, view: View) -> Self:
        if view == "day":
            return cls(view, day, day, day, day - _DAY, day + _DAY)
        if view == "week":
            return cls(view, day, _monday(day), _monday(day) + 6 * _DAY, day - 7 * _DAY, day + 7 * _DAY)
        opens = day.replace(day=1)
        following = (opens + 31 * _DAY).replace(day=1)
        return cls(view, day, _monday(opens), _monday(following - _DAY) + 6 * _DAY, opens - _DAY, following)


@dataclass
class Block:
    """The part of an event that falls on one day, in minutes on the clock, in one of several lanes."""

    event: EventInfo
    start: int
    end: int
    lane: int = 0
    lanes: int = 1


@dataclass
class Day:
    """`listed` are all-day events or, in a month, any. `hidden` counts those that do not fit."""

    day: date
    listed: list[EventInfo] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    hidden: int = 0


def days_of(period: Period, events: Sequence[EventInfo]) -> list[Day]:
    days = {each: Day(each) for each in _every_day(period.first, period.last)}
    for event in events:
        last = max(event.start, event.end - timedelta(seconds=1)).date()
        for each in _every_day(max(event.start.date(), period.first), min(last, period.last)):
            if event.all_day or period.view == "month":
                days[each].listed.append(event)
            else:
                days[each].blocks.append(_block(event, each))
    for day in days.values():
        count = len(day.listed) + len(day.blocks)
        day.listed = day.listed[: _MOST_LISTED[period.view]]
        day.blocks = _in_lanes(day.blocks, _MOST_LANES[period.view]) if day.blocks else []
        day.hidden = count - len(day.listed) - len(day.blocks)
    return list(days.values())


def _block(event: EventInfo, day: date) -> Block:
    def minute(moment: datetime) -> int:
        return min(
            max((moment.date() - day).days * _MINUTES_A_DAY + moment.hour * 60 + moment.minute, 0), _MINUTES_A_DAY
        )

    start = min(minute(event.start), _MINUTES_A_DAY - _SHORTEST_DRAWN)
    return Block(event, start, max(minute(event.end), start + _SHORTEST_DRAWN))


def _in_lanes(blocks: list[Block], most: int) -> list[Block]:
    """Those that fit. Each takes the first free lane, and a run of overlapping ones shares its lanes equally."""
    placed: list[Block] = []
    run: list[Block] = []
    ends: list[int] = []
    for block in sorted(blocks, key=lambda each: (each.start, -each.end)):
        if block.start >= max(ends, default=0):
            run, ends = [], []
        block.lane = next((lane for lane, end in enumerate(ends) if end <= block.start), len(ends))
        if block.lane < most:
            ends[block.lane : block.lane + 1] = [block.end]
            run.append(block)
            placed.append(block)
            for each in run:
                each.lanes = len(ends)
    return placed


def _monday(day: date) -> date:
    return day - day.weekday() * _DAY


def _every_day(first: date, last: date) -> Iterator[date]:
    return (first + step * _DAY for step in range((last - first).days + 1))
