"""Resolves a parsed moment or range to dates and times, relative to a given time."""

from dataclasses import replace
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from rumbo.language.dates.errors import Unreadable, days_apart, ends_before_start
from rumbo.language.dates.grammar.days import OFFSETS, WEEKEND, usual_cycle
from rumbo.language.dates.meaning import (
    DAY,
    Amount,
    Beside,
    DayPart,
    Moment,
    Moved,
    Pick,
    Range,
    Reading,
    Relative,
    WeekOf,
)
from rumbo.language.dates.periods import ONE_DAY, Span, days_from, edge_of, moved, period, pick_from
from rumbo.language.dates.times import Hours, day_start, elapsed, hours_of, instants, settled, zones_named
from rumbo.language.dates.vocabulary import END_OF_DAY, day_name, ordinal, weekday_name

# Enough cycles to reach the next 29 February, or the next Friday the 13th.
_REACH = 15


class DayContext(NamedTuple):
    today: date
    country: str | None

    def spans(self, moment: Moment, near: date | None = None) -> list[Span]:
        """The days that it may mean, likeliest first; if it floats, the turns around `near`, in order."""
        if moment.floats and moment.shift:
            return self._shifted(moment)
        if moment.floats:
            return self._turns(moment, near or self.today)
        return [self._narrowed(outer, moment) for outer in self._anchored(moment)]

    def likeliest(self, moment: Moment, near: date | None = None) -> Span:
        spans = self.spans(moment, near)
        if moment.floats and not moment.shift:
            return next((span for span in spans if span.end > (near or self.today)), spans[-1])
        return spans[0]

    def _anchored(self, moment: Moment) -> list[Span]:
        match moment.anchor:
            case Relative("workday", offset):
                return [days_from(moved(self.today, Amount(workdays=offset or 0), self.country))]
            case Relative(unit, offset):
                return [period(unit, self.today, offset or 0)]
            case Moved(base, by):
                days = self.likeliest(base)
                day = moved(days.last if by.months + by.days + by.workdays > 0 else days.start, by, self.country)
                return [period(moment.anchor_unit or "day", day)]
            case Beside(base, weekday, direction):
                days = self.likeliest(base)
                edge = days.last if direction > 0 else days.start
                return [period("day", edge, direction * ((direction * (weekday - edge.weekday()) - 1) % 7 + 1))]
            case WeekOf(day):
                held = self.likeliest(day, period("week", self.today).start).start
                # The weekend of a Monday or a Tuesday is the one just before it.
                return [period("week", held, -1 if moment.picks == (WEEKEND,) and held.weekday() < 2 else 0)]
        return [period("year", date(self._full_year(moment.year or 0), 1, 1))]

    def _full_year(self, year: int) -> int:
        earliest = self.today.year - 50
        return year if year > 99 else earliest + (year - earliest) % 100

    def _narrowed(self, span: Span, moment: Moment) -> Span:
        if moment.anchor and moment.year is not None and self._full_year(moment.year) != span.start.year:
            raise _contradiction(span.start)
        for pick in moment.picks:
            span = self._picked(span, pick)
        return edge_of(span, moment.edge, self.today) if moment.edge else span

    def _picked(self, outer: Span, pick: Pick) -> Span:
        if pick.cycle is None:
            if found := pick_from(outer, pick, self.country):
                return found
            raise _no_such(outer, pick)
        for day in (outer.start, outer.last):
            found = pick_from(period(pick.cycle, day), pick, self.country)
            if found and found.start < outer.end and outer.start < found.end:
                return Span(max(found.start, outer.start), min(found.end, outer.end))
        raise _contradiction(outer.start) if outer.start == outer.last else _no_such(outer, pick)

    def _turns(self, moment: Moment, near: date) -> list[Span]:
        """The last one that is over, and the next two that are not."""
        if not moment.dated:
            return [days_from(near), period("day", near, 1)]
        *others, finest = moment.picks or (None,)
        if others and finest and finest.cycle == "week" and others[-1].unit == "day":
            return self._on_weekday(moment, finest, near)
        return self._search(moment, near)

    def _search(self, moment: Moment, near: date) -> list[Span]:
        cycle = cycle_of(moment)
        found: list[Span] = []
        refusal = None
        for offsets, wanted, over in ((range(0, -_REACH, -1), 1, True), (range(_REACH), 2, False)):
            turns = []
            for offset in offsets:
                try:
                    span = self._narrowed(period(cycle, near, offset), moment)
                except Unreadable as error:
                    refusal = refusal or error
                    continue
                if (span.end <= near) == over:
                    turns.append(span)
                if len(turns) == wanted:
                    break
            found += turns
        if refusal and not found:
            raise refusal
        return found

    def _on_weekday(self, moment: Moment, weekday: Pick, near: date) -> list[Span]:
        """A date with its weekday. A mismatch is a slip, not a reason to look in other years."""
        turns = self._search(moment._replace(picks=moment.picks[:-1]), near)
        coming = next((span for span in turns if span.end > near), turns[-1])
        nearest = min(turns, key=lambda span: abs(span.start - near))
        agreeing = [span for span in sorted({nearest, coming}) if span.start.isoweekday() == weekday.number]
        if agreeing:
            return agreeing
        # With no month, "Friday 13" is the next there is, unless the coming 13th misses by just a day.
        slip = moment.maybe_hour or (coming.start.isoweekday() - weekday.number) % 7 in (1, 6)
        if cycle_of(moment) == "month" and not slip:
            return self._search(moment, near)[:2]
        raise _contradiction(coming.start)

    def _shifted(self, moment: Moment) -> list[Span]:
        cycle, today = cycle_of(moment), self.today
        turns = self._turns(moment, today)
        over = [span for span in turns if span.end <= today]
        current = [span for span in turns if span.end > today]
        ahead = [span for span in turns if span.start > today]
        counted = period(cycle, today, OFFSETS[moment.shift or "this"])
        in_cycle = [span for span in turns if counted.start <= span.start < counted.end]
        if cycle == "week":  # "Next Friday" is next week's, or else the first to come.
            in_cycle = [self._narrowed(counted, moment)]
            options = {"this": current[:1] + in_cycle, "next": in_cycle + ahead[:1], "last": in_cycle + over}
        else:
            options = {"this": in_cycle + current[:1], "next": ahead[:1] + in_cycle, "last": over}
        return options.get(moment.shift or "", ahead[:1]) or turns


def cycle_of(moment: Moment) -> str:
    """How often a floating moment comes round."""
    if isinstance(moment.anchor, Relative):
        return moment.anchor.unit
    return (moment.picks[0].cycle or usual_cycle(moment.picks[0]) or "year") if moment.picks else "day"


def _contradiction(day: date) -> Unreadable:
    en, es = day_name(day, "en", weekday=False), day_name(day, "es", weekday=False)
    return Unreadable(
        f"its parts disagree, as {en} is a {weekday_name(day.weekday(), 'en')}. Correct one or leave it out",
        f"no concuerda, porque el {es} es {weekday_name(day.weekday(), 'es')}. Corrige o quita un dato",
    )


def _no_such(outer: Span, pick: Pick) -> Unreadable:
    if pick.cycle == "month" and outer == period("month", outer.start):
        return Unreadable(
            f"that month has no day {pick.number}; its last is the {ordinal(outer.last.day)}",
            f"ese mes no tiene día {pick.number}; el último es el {outer.last.day}",
        )
    return Unreadable(
        f"there is no such date from {outer.start} to {outer.last}. Check the figures",
        f"no existe esa fecha entre el {outer.start} y el {outer.last}. Revisa las cifras",
    )


def is_over(reading: Reading, now: datetime) -> bool:
    # Datetimes of one zone compare by the wall clock, which runs backwards once a year.
    if reading.end:
        return reading.end.timestamp() <= now.timestamp()
    return reading.start.timestamp() < now.replace(second=0).timestamp()


class Resolver:
    def __init__(self, now: datetime, country: str | None, *, past: bool = False) -> None:
        self.now = now
        self.past = past
        self.place = DayContext(now.date(), country)

    def moment(self, moment: Moment) -> list[Reading]:
        if moment.from_now:
            return [self.from_now(moment)]
        moment = ending_the_day(moment)
        spans = self.place.spans(moment)
        likeliest: list[Reading] = []
        others: list[Reading] = []
        for hours in hours_of(moment):
            try:
                chosen = self._chosen(moment, spans, hours)
            except Unreadable:
                if not likeliest:  # Another hour must not stand in, unasked, for one that does not exist.
                    raise
                continue
            likeliest += chosen[0]
            others += [reading for readings in chosen[1:] for reading in readings]
        if not (moment.clock and moment.clock.digital):  # "Today at 9", said at noon, is in the evening.
            likeliest.sort(key=lambda reading: is_over(reading, self.now))
        return likeliest + others

    def _chosen(self, moment: Moment, spans: list[Span], hours: Hours) -> list[list[Reading]]:
        if moment.floats and not moment.shift:
            rough = [self._roughly(moment, span, hours) for span in spans]
            spans = [spans[index] for index in self.worth_saying(moment, rough)]
        first = self.on(moment, spans[0], hours)
        return [first, *(self._if_it_exists(moment, span, hours) for span in spans[1:])]

    def _if_it_exists(self, moment: Moment, span: Span, hours: Hours) -> list[Reading]:
        try:
            return self.on(moment, span, hours)
        except Unreadable:
            return []

    def _roughly(self, moment: Moment, span: Span, hours: Hours) -> Reading:
        """Enough of a reading to tell whether it is over, even if the clocks skip its hour."""
        if hours is None or (moment.dated and not moment.is_one_day):
            return self._whole_days(span)
        midnight = datetime.combine(span.start, datetime.min.time(), self._zones(moment)[0])
        start = midnight + timedelta(seconds=hours[0])
        return Reading(start, midnight + timedelta(seconds=hours[1]) if hours[1] and not moment.clock else None)

    def worth_saying(self, moment: Moment, turns: list[Reading]) -> list[int]:
        """Of the turns of something that comes round: the next, and any other that may be meant."""
        if self.past:
            return [max((n for n, turn in enumerate(turns) if turn.start <= self.now), default=0)]
        coming = next((n for n, turn in enumerate(turns) if not is_over(turn, self.now)), len(turns) - 1)
        today, cycle = self.now.date(), cycle_of(moment)
        ahead = turns[coming].start.date() - today
        if cycle == "week" and ahead.days <= 0 and coming + 1 < len(turns):
            begun = ahead.days < 0  # Said on Wednesday, "Monday to Friday" is more likely next week's.
            return [coming + 1, coming] if begun and moment.picks and moment.is_one_day else [coming, coming + 1]
        if coming and cycle == "year" and moment.picks[:1] and moment.picks[0].unit == "week":
            # Week numbers go with the year in hand, so this year's leads while it is the nearer.
            over = turns[coming - 1].start.date()
            if over.isocalendar().year == today.year and today - over < ahead:
                return [coming - 1, coming]
        if cycle not in ("day", "week") and coming and today - turns[coming - 1].start.date() < ahead / 3:
            return [coming, coming - 1]
        return [coming]

    def on(self, moment: Moment, span: Span, hours: Hours) -> list[Reading]:
        """The moment on those days, at those hours: several if its zone or its hour is in doubt."""
        if hours is None:
            if moment.length:
                span = Span(span.start, self.end_after(span.start, moment.length))
            return [self._whole_days(span)]
        if hours[1] and span.end - span.start > ONE_DAY and not moment.is_one_day:
            return [self.each_day(span, (hours[0], hours[1]))]
        readings = []
        for zone in self._zones(moment):
            for start in self._instants(span.start, hours[0], zone, typed=bool(moment.clock)):
                if hours[1] is not None:
                    ends = self._instants(span.start, hours[1], zone, typed=bool(moment.clock))
                    readings += [self._timed(start, end) for end in ends if end.timestamp() > start.timestamp()]
                else:
                    readings.append(self._timed(start, moment.length and self._later(start, moment.length)))
        return readings

    def each_day(self, span: Span, hours: tuple[int, int]) -> Reading:
        edges = zip((span.start, span.end - ONE_DAY), hours, strict=True)
        start, end = (self._instants(day, seconds, self.now.tzinfo, typed=False)[0] for day, seconds in edges)
        return Reading(start, end, hours=hours)

    def end_after(self, first: date, length: Amount) -> date:
        """The day after a stretch of that length that starts on `first`."""
        if length.workdays:
            end = moved(first - ONE_DAY, length, self.place.country) + ONE_DAY
        else:
            end = moved(first, length, self.place.country)
        if end <= first:
            raise ends_before_start()
        return end

    def _instants(self, day: date, seconds: int, zone: tzinfo | None, *, typed: bool) -> list[datetime]:
        if typed and seconds != DAY:
            return instants(day, seconds, zone)
        return [settled(datetime.combine(day, datetime.min.time(), zone) + timedelta(seconds=seconds))]

    def _zones(self, moment: Moment) -> list[tzinfo | None]:
        return [*zones_named(moment.zone)] if moment.zone else [self.now.tzinfo]

    def _whole_days(self, span: Span) -> Reading:
        return Reading(day_start(span.start, self.now.tzinfo), day_start(span.end, self.now.tzinfo), all_day=True)

    def _timed(self, start: datetime, end: datetime | None) -> Reading:
        """An offset that agrees with the reader's zone is taken for that zone, with its clock changes."""
        own = self.now.tzinfo
        if isinstance(start.tzinfo, timezone) and start.astimezone(own).utcoffset() == start.utcoffset():
            start = start.astimezone(own)
        return Reading(start, end and end.astimezone(start.tzinfo), foreign=start.tzinfo != own)

    def _later(self, start: datetime, by: Amount) -> datetime:
        day = moved(start.date(), by, self.place.country)
        return elapsed(start if day == start.date() else datetime.combine(day, start.timetz()), by.seconds)

    def from_now(self, moment: Moment) -> Reading:
        start = self._later(self.now, moment.from_now or Amount()).astimezone(self._zones(moment)[0])
        return self._timed(start, moment.length and self._later(start, moment.length))


def ending_the_day(moment: Moment) -> Moment:
    """ "The end of Friday" is a time; the end of anything longer is a day."""
    whole = moment._replace(edge=None)
    if not (moment.edge and whole.is_one_day):
        return moment
    if moment.edge == "end" and not moment.timed:
        return whole._replace(clock=END_OF_DAY.clock)
    if moment.edge in ("early", "start") and not moment.timed:
        return whole._replace(part=DayPart(8, 10, 0, 12))
    if moment.edge == "later" and moment.timed:  # "Later today at 5" adds nothing to the hour.
        return whole
    raise Unreadable(
        "that part of the day is too vague. Give an hour",
        "esa parte del día es muy imprecisa. Indica una hora",
    )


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
    if between.two_days:
        pairs = [(a, b) for a, b in pairs if b.start.date() - a.start.date() == ONE_DAY]
        if not pairs:
            raise days_apart()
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
