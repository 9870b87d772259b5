"""Turning a range into readings: each end is placed by the other."""

from dataclasses import replace
from datetime import date, timedelta

from rumbo.language.dates.hours import hours_of
from rumbo.language.dates.meaning import DAY, Moment, Range
from rumbo.language.dates.periods import Span
from rumbo.language.dates.placing import cycle_of
from rumbo.language.dates.reading import Reading
from rumbo.language.dates.refusals import ends_before_start
from rumbo.language.dates.resolving import Resolver, ending_the_day, is_over

_LONGEST_WRAP = timedelta(16)


def range_readings(resolver: Resolver, between: Range) -> list[Reading]:
    if between.daily:
        return _each_day(resolver, between._replace(daily=None), between.daily)
    first, last = ending_the_day(between.first), ending_the_day(between.last)
    first, last = (
        first._replace(zone=first.zone or last.zone),
        last._replace(zone=last.zone or first.zone),
    )
    if first.from_now:
        first = between.first
    pairs = _from_the_end(resolver, first, last) if _borrows(first, last) else _from_the_start(resolver, first, last)
    readings = [reading for a, b in pairs if (reading := _joined(a, b, between.includes_last))]
    if not readings:
        raise ends_before_start()
    leader = last if _borrows(first, last) else first
    if leader.floats and not leader.shift:
        return [readings[index] for index in resolver.worth_saying(leader, readings)]
    return readings


def _each_day(resolver: Resolver, between: Range, daily: Moment) -> list[Reading]:
    opens, closes = hours_of(daily)[0] or (0, None)
    days = (Span(each.start.date(), (each.end or each.start).date()) for each in range_readings(resolver, between))
    return [resolver.each_day(span, (opens, closes or DAY)) for span in days]


def _side(resolver: Resolver, moment: Moment, near: date | None = None) -> list[Reading]:
    """One end of a range, on each day that it may mean, at its likeliest hour."""
    if moment.from_now:
        return [resolver.from_now(moment)]
    hours = hours_of(moment)[0]
    return [resolver.on(moment, span, hours)[0] for span in resolver.place.spans(moment, near)]


def _from_the_start(resolver: Resolver, first: Moment, last: Moment) -> list[tuple[Reading, Reading]]:
    pairs = []
    for start in _side(resolver, first):
        ends = [end for end in _side(resolver, last, start.start.date()) if not is_over(end, start.start)]
        if ends and not _wraps_by_mistake(first, last, start, ends[0]):
            pairs.append((start, ends[0]))
    return pairs


def _from_the_end(resolver: Resolver, first: Moment, last: Moment) -> list[tuple[Reading, Reading]]:
    pairs = []
    for end in _side(resolver, last):
        starts = [start for start in _side(resolver, first, end.start.date()) if start.start <= end.start]
        if starts and not _wraps_by_mistake(first, last, starts[-1], end):
            pairs.append((starts[-1], end))
    return pairs


def _joined(first: Reading, last: Reading, includes_last: bool) -> Reading | None:
    end = (includes_last and last.end) or last.start
    if end.timestamp() <= first.start.timestamp():
        return None
    return replace(first, end=end.astimezone(first.start.tzinfo), all_day=first.all_day and last.all_day)


def _borrows(first: Moment, last: Moment) -> bool:
    """Whether the start takes its month or year from the end, as in «del 3 al 7 de marzo»."""
    if not (first.floats and first.picks) or first.shift or last.anchor_unit == "day":
        return False
    kinds = [(pick.unit, pick.cycle) for pick in last.picks]
    kind = (first.picks[0].unit, first.picks[0].cycle)
    if kind not in kinds or (kind == ("day", "week") and len(kinds) > 1):
        return False
    return kinds.index(kind) > 0 or not last.floats or bool(last.shift)


def _wraps_by_mistake(first: Moment, last: Moment, start: Reading, end: Reading) -> bool:
    """ "7 to 3 March" is far more often back to front than it is meant to span the weeks between."""
    if not (first.floats or last.floats) or not (first.picks and last.picks):
        return False
    a, b = start.start.date(), end.start.date()
    if any(side.floats and cycle_of(side) == "month" for side in (first, last)):
        return a.day > b.day and b - a > _LONGEST_WRAP and all(side.is_one_day for side in (first, last))
    return a.month == b.month and a.day > b.day
