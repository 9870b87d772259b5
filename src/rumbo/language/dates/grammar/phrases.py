"""Whole phrases: pieces that merge into one moment, and moments counted from others."""

from datetime import datetime
from itertools import pairwise
from typing import TypeVar

from rumbo.language.dates.errors import Unreadable, out_of_range
from rumbo.language.dates.grammar.amounts import amount
from rumbo.language.dates.grammar.days import WEEKEND, day_of_month, feast_day, picked, usual_cycle
from rumbo.language.dates.meaning import (
    CALENDAR_UNITS,
    DAY,
    HOUR,
    MINUTE,
    NOW,
    TODAY,
    YEARS,
    Amount,
    Beside,
    Clock,
    DayPart,
    Moment,
    Moved,
    Pick,
    Relative,
    Series,
    WeekOf,
    coarser,
)
from rumbo.language.dates.parser import rule
from rumbo.language.dates.times import clock_at, fitted

Frame = TypeVar("Frame", Moment, Series)


def united(first: Frame, second: Frame) -> Frame | None:
    """What both say, unless they speak of the same thing twice."""
    if any(a is not None and b is not None for a, b in zip(first, second, strict=True)):
        return None
    return first._replace(**{name: value for name, value in second._asdict().items() if value is not None})


def _halving(picks: tuple[Pick, ...], of: Moment) -> tuple[Pick, ...]:
    """The half of a month is a fortnight."""
    is_a_month = (of.picks[-1].unit if of.picks else of.anchor_unit) == "month"
    return tuple(pick._replace(unit="fortnight") if is_a_month and pick.unit == "half" else pick for pick in picks)


def merge(first: Moment, second: Moment) -> Moment | None:
    both = _halving(first.picks, second) + second.picks
    picks = sorted(both, key=lambda p: (CALENDAR_UNITS.index(p.unit), p.cycle == "week"))
    if any(a.unit == b.unit and (a.cycle == "week" or b.cycle != "week" or b.count > 1) for a, b in pairwise(picks)):
        return None
    merged = united(first._replace(picks=None), second._replace(picks=None))  # type: ignore[arg-type]
    return merged._replace(picks=tuple(picks)) if merged else None


def _nests(moment: Moment) -> bool:
    """Whether each pick has one thing to be picked from: "Friday" needs a week, not a month."""
    outer = moment.anchor_unit
    if outer == "day":  # The rest can only confirm it: "tomorrow, Tuesday 5".
        return all(pick.cycle for pick in moment.picks)
    if moment.anchor and moment.year is not None:
        return False
    for pick in moment.picks:
        if outer is None:
            fits = bool(pick.cycle or usual_cycle(pick))
        elif pick.cycle:
            fits = not coarser(outer, pick.cycle) and (coarser(outer, pick.unit) or pick.unit == "day")
        else:
            fits = coarser(outer, pick.unit)
        if not fits:
            return False
        outer = pick.unit
    return True


def _complete(moment: Moment) -> Moment | None:
    if moment.from_now:
        return moment if moment._replace(from_now=None, zone=None, length=None) == Moment() else None
    if moment.length and (moment.until or bool(moment.length.seconds) != bool(moment.clock)):
        return None
    if not moment.dated:
        return moment if moment.timed and not moment.edge else None
    if not _nests(moment) or (moment.zone and not moment.timed):
        return None
    if moment.shift and moment.anchor:
        return None
    if moment.timed and not (moment.is_one_day or moment.bounds_hours):
        raise Unreadable(
            "it gives a time but no single day. Say which day",
            "da una hora, pero no un día concreto. Di qué día",
        )
    return moment


def _stamp(text: str) -> Moment:
    try:
        stamp = datetime.fromisoformat(text.upper())
    except ValueError:
        raise Unreadable(
            "there is no such date or time. Check the figures",
            "esa fecha u hora no existe. Revisa las cifras",
        ) from None
    if stamp.year not in YEARS:
        raise out_of_range()
    offset = f"{stamp:%z}"
    return Moment(
        year=stamp.year,
        picks=(Pick("month", stamp.month, "year"), day_of_month(stamp.day)),
        clock=Clock((stamp.hour * HOUR + stamp.minute * MINUTE + stamp.second,)),
        zone=f"{offset[:3]}:{offset[3:]}" if offset else None,
    )


def from_now_by(by: Amount) -> Moment:
    return Moment(from_now=by) if by.unit not in CALENDAR_UNITS else Moment(Moved(TODAY, by))


def _is_plain_day(moment: Moment) -> bool:
    return moment.is_one_day and not moment.timed and not moment.length


def _beside(weekday: int, base: Moment, direction: int) -> Moment | None:
    return Moment(Beside(base, weekday, direction)) if _is_plain_day(base) else None


def _counted(by: Amount, base: Moment) -> Moment | None:
    if base == NOW:
        return from_now_by(by)
    return Moment(Moved(base, by)) if _is_plain_day(base) and not by.seconds else None


def _week_of(unit: str, day: Moment) -> Moment | None:
    if unit not in ("week", "weekend") or day.edge or not _is_plain_day(day):
        return None
    return Moment(WeekOf(day), picks=(WEEKEND,) if unit == "weekend" else ())


def _around_feast(feast: str, year: int | None, unit: str, year_last: int | None) -> Moment | None:
    return None if year and year_last else _week_of(unit, feast_day(feast, year or year_last))


def _after(moment: Moment) -> Moment | None:
    if moment.clock and not (moment.until or moment.length):
        return moment._replace(until=Clock((DAY,)), clock=Clock(moment.clock.options[:1]), window=True)
    return None if moment.timed or moment.length else Moment(Moved(moment, Amount(days=1)))


def _from_hour(clock: Clock) -> Moment | None:
    return _after(Moment(clock=clock))


def _on_days(days: Moment, hours: Moment) -> Moment | None:
    return (
        merge(days, hours)
        if days.is_one_day or days.anchor_unit in ("week", "weekend") or days.picks[-1:] == (WEEKEND,)
        else None
    )


def _in_part(part: DayPart, hours: Moment) -> Moment:
    return hours._replace(part=part)


def _starting_for(day: Moment, hour: Clock, length: Amount) -> Moment | None:
    return merge(day, Moment(clock=hour, length=length)) if length.seconds else None


def _period_beside(unit: str, base: Moment, direction: int) -> Moment | None:
    """ "The week after Easter" is a whole week, where "a week after Easter" is a day."""
    if base.timed or base.length:
        return None
    if unit == "weekend":
        return _week_of(unit, Moment(Beside(base, 5 if direction > 0 else 6, direction)))
    return _week_of(unit, Moment(Moved(base, Amount(days=7 * direction))))


def _weekdays_on(count: int, weekday: int) -> Moment | None:
    return Moment(Moved(Moment(Beside(TODAY, weekday, 1)), Amount(days=7 * (count - 1)))) if count else None


def _before(clock: Clock) -> Moment:
    return Moment(clock=Clock((0,)), until=Clock(clock.options[:1]), window=True)


def _beside_the_hour(by: Amount, base: Moment) -> Moment | None:
    """ "An hour before noon", within one day and clear of the small hours, when clocks change."""
    if not base.clock or base.until or base.length or by._replace(seconds=0, unit="day") != Amount():
        return None
    said = (fitted(base.clock, base.part) if base.part else base.clock).options
    options = [at + by.seconds for at in said if min(at, at + by.seconds) >= 4 * HOUR and at + by.seconds <= DAY]
    return base._replace(clock=Clock(tuple(options)), part=None) if said[0] + by.seconds in options else None


def _after_next(weekday: Moment, shift: str) -> Moment:
    return Moment(Moved(weekday._replace(shift=shift), Amount(days=7)))


def _at_this_time(day: Moment) -> Moment | None:
    match day:
        case Moment(anchor=Relative("day" | "week" as unit, int(offset))) if day == Moment(day.anchor):
            return Moment(from_now=amount(offset, unit))
    return None


def _from_said_day(by: Amount, day: Moment) -> Moment | None:
    return _counted(by, day) if day.anchor_unit == "day" and by.unit in ("week", "month", "year") else None


rule("Distance", "Amount")
rule("Distance", "Unit", lambda unit: amount(1, unit), cost=1)

rule("Piece", "Time|Said|Period")
rule("Piece", "Small of the? Period", lambda day, of: merge(picked(day_of_month(day)), of), cost=4)
rule("Timestamp", "Stamp", _stamp)
rule("Piece", "Timestamp")
rule("Piece", "in Amount later?", from_now_by)
rule("Piece", "plus Amount", from_now_by)
rule("Piece", "Amount later", from_now_by)
rule("Piece", "Amount ago", lambda by: from_now_by(by.times(-1)))
rule("Piece", "ago_first Amount", lambda by: from_now_by(by.times(-1)))
rule("Piece", "in? Distance after|counted_from Moment", _counted)
rule("Piece", "in Amount counted_from Year", lambda by, year: _counted(by, Moment(year=year, edge="start")))
rule("Piece", "Amount on Named", lambda by, day: _counted(by, day) if by.unit == "week" else None)
rule("Piece", "Amount Said", _from_said_day, cost=4)
rule("Piece", "Amount ago Said", lambda by, day: _from_said_day(by.times(-1), day), cost=4)
rule("Piece", "Said|OnWeekday WeeksOn", lambda day, weeks: _counted(Amount(days=7 * weeks), day), cost=4)
rule("Piece", "Said|Named plus Amount", lambda day, by: _counted(by, day), cost=4)
rule(
    "Piece",
    "Unit after_next",
    lambda unit: Moment(Relative("week", 2), picks=(WEEKEND,)) if unit == "weekend" else None,
)
rule("Piece", "OnWeekday after_next", lambda day: _after_next(day, "next"))
rule("Piece", "OnWeekday after_next", lambda day: _after_next(day, "coming"))
rule("Piece", "OnWeekday before_last", lambda day: Moment(Moved(day._replace(shift="last"), Amount(days=-7))))
rule("Piece", "this_time link? Said|Period", _at_this_time)
rule("Piece", "Said|Period this_time", _at_this_time)
rule("Piece", "Amount after Moment", _beside_the_hour, cost=2)
rule("Piece", "Amount before Moment", lambda by, base: _beside_the_hour(by.times(-1), base), cost=2)
rule("Piece", "eve_of Moment", lambda base: _counted(Amount(days=-1), base))
rule("Piece", "Weekday after Moment", lambda weekday, base: _beside(weekday, base, 1))
rule("Piece", "Weekday before Moment", lambda weekday, base: _beside(weekday, base, -1))
rule("Piece", "the Unit after Moment", lambda unit, base: _period_beside(unit, base, 1), cost=-1)
rule("Piece", "the Unit before Moment", lambda unit, base: _period_beside(unit, base, -1), cost=-1)
rule("Piece", "in Spelled Weekday|Weekdays", _weekdays_on, cost=2)
rule("Piece", "Count Weekdays later", _weekdays_on)
rule("Piece", "Feast Year? Unit Year?", _around_feast)
rule("Piece", "Distance before Moment", lambda by, base: _counted(by.times(-1), base))
rule("Piece", "Unit of|that_starts Moment", _week_of, cost=-2)
rule("Piece", "week_of Moment", lambda day: _week_of("week", day))
rule("Piece", "for Amount starting?", lambda length: Moment(length=length))
rule("Piece", "Amount starting", lambda length: Moment(length=length))
rule("Bound", "after|not_before Clock onwards?", _from_hour)
rule("Bound", "from? Clock onwards", _from_hour)
rule("Bound", "before|until Clock", _before)
# A bare number is an hour only beside a day or a week, which leave it no room to be a day of the month.
rule("BareBound", "after|not_before BareHour onwards?", _from_hour)
rule("BareBound", "from? BareHour onwards", _from_hour)
rule("BareBound", "before BareHour", _before)
rule("Piece", "Bound", cost=2)
rule("Piece", "link? DayPart BareBound", _in_part, cost=6)
rule("Piece", "Said|OnWeekday from BareHour for Amount", _starting_for, cost=6)
rule("Piece", "Said|OnWeekday|Period BareBound", _on_days, cost=6)
rule("Piece", "BareBound link? Said|OnWeekday|Period", lambda hours, days: _on_days(days, hours), cost=12)
rule("Piece", "all_day", lambda: Moment())
rule("Piece", "Said BareHour", lambda day, hour: merge(day, Moment(clock=hour)), cost=3)
rule("Piece", "Said|OnWeekday HalfDay", lambda day, part: merge(day, Moment(part=part)), cost=6)
rule("Piece", "DayPart BareHour", lambda part, hour: Moment(clock=hour, part=part), cost=3)

# Each piece and each little word costs something, so the reading in the fewest parts wins.
rule("glue", "link link?", cost=1)
rule("glue", "dash", cost=4)
rule("glue", "from|starting link?", cost=8)
rule("Pieces", "Piece", cost=2)
rule("Pieces", "Piece glue? Pieces", merge, cost=2)
rule("opening", "link link?", cost=1)
rule("Moment", "opening? Pieces", _complete)
rule("LoneHour", "Spelled", lambda hour: Moment(clock=clock_at(hour)) if 0 < hour < 13 else None, cost=6)
rule("Moment", "LoneHour")
rule("Moment", "LoneHour glue Pieces", lambda hour, day: (both := merge(hour, day)) and _complete(both))


rule("When", "Date", cost=2)  # Alone, 12-5 is a date before it is hours.
rule("When", "day_mark Date", cost=2)
rule("When", "opening? Month of the? ShortYear", lambda m, y: picked(Pick("month", m, "year"), year=y), cost=2)
rule("When", "opening? Alone")  # Followed by a date, "the day after" counts from that.
rule("When", "Moment")
rule("When", "BareBound", cost=20)
rule("When", "Range inclusive?")
rule("When", "lead|starting Moment", cost=3)
rule("When", "lead? Moment tail", cost=3)
rule("When", "after Moment", _after, cost=2)
rule("When", "gone_by the Moment", _after, cost=-1)  # «El pasado 20» is over; «pasado el 20» is after it.
rule("When", "gone_by Feast", lambda feast: _after(feast_day(feast)))
