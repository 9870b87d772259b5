"""Ranges («del 3 al 7 de marzo», "until Friday") and repetitions ("first Monday of each month until June")."""

from rumbo.language.dates.grammar.amounts import amount
from rumbo.language.dates.grammar.days import OFFSETS, day_of_month, in_month, on_weekday, picked
from rumbo.language.dates.grammar.phrases import from_now_by, merge, united
from rumbo.language.dates.meaning import (
    CALENDAR_UNITS,
    MONTHS_IN,
    NOW,
    TODAY,
    Amount,
    Moment,
    Moved,
    Pick,
    Range,
    Relative,
    Series,
)
from rumbo.language.dates.parser import rule
from rumbo.language.dates.vocabulary import WEEKEND, WORKDAYS

_TOMORROW = Moment(Relative("day", 1))


def _is_reversible(moment: Moment) -> bool:
    return len(moment.picks) > 1 and moment.picks[0].number != moment.picks[1].number <= 12


def _range(first: Moment, last: Moment) -> Range | None:
    if any(side.until or side.length for side in (first, last)):
        return None
    if first.swapped != last.swapped and all(_is_reversible(side) for side in (first, last)):
        return None
    if first.from_now or (first.dated and last.from_now):
        return Range(first, last)
    # In «de lunes a viernes a las 9» the hour is every day's, not the end of the range.
    if not (first.dated and last.dated) or (last.timed and not first.timed and first != TODAY):
        return None
    return Range(first, last)


def _between(first: Moment, last: Moment) -> Range | None:
    found = _range(first, last)
    return found and found._replace(window=True)


def _dashed(first: Moment, last: Moment) -> Range | None:
    """In "next week - Monday" the dash only parts the words."""
    return None if first.anchor_unit == "week" and not first.picks and last.floats else _range(first, last)


def _day_range(first: Moment | int, last: Moment | int) -> Range | None:
    """A range with a bare number at one end, which is a day if the other end has one."""
    sides = [picked(day_of_month(side)) if isinstance(side, int) else side for side in (first, last)]
    if isinstance(last, int) and (sides[0].timed or any(pick.cycle == "week" for pick in sides[0].picks)):
        return None
    return _range(*sides) if all(any(p.cycle == "month" for p in side.picks) for side in sides) else None


def _two_days(first: int, last: Moment) -> Range | None:
    """«El 3 y el 4 de marzo» is a range only because no day lies between."""
    return _day_range(first, last) if day_of_month(first + 1) in last.picks else None


def _day_and_day(first: Moment, last: Moment) -> Range | None:
    are_days = all(side.is_one_day and _day_only(side) for side in (first, last))
    found = _range(first, last) if are_days else None
    return found and found._replace(two_days=True)


def _and_the_day_after(first: Moment, last: Moment = _TOMORROW) -> Range | None:
    """Alone, "the day after" is tomorrow; here it counts from the first day."""
    return _day_and_day(first, Moment(Moved(first, Amount(days=1)))) if last == _TOMORROW else None


def _run(first: int, rest: tuple[int, int]) -> tuple[int, int] | None:
    """The ends of a list with no gaps, such as "Monday, Tuesday and Wednesday"."""
    return (first, rest[1]) if rest[0] == first + 1 else None


def _days_of(first: int, last: int, month: Moment) -> Range | None:
    if month.anchor_unit != "month" or month != Moment(month.anchor):
        return None
    return _day_range(first, month._replace(picks=(day_of_month(last),)))


def _two_days_of(month: int, first: int, last: int) -> Range | None:
    return _two_days(first, picked(Pick("month", month, "year"), day_of_month(last)))


def _stretch(shift: str, count: int | None, unit: str) -> Range | None:
    """ "The next 3 days" start tomorrow; "the last 3 days" ended yesterday."""
    sign, length = OFFSETS[shift], amount(count or 1, unit)
    if not sign or length is None or count == 0 or (count is None and not length.seconds and unit != "two_weeks"):
        return None
    if length.seconds:
        near, far = NOW, from_now_by(length.times(sign))
    elif unit in ("quarter", "half"):
        near, far = Moment(Relative(unit, sign)), Moment(Relative(unit, sign * (count or 1)))
    else:
        near, far = (
            Moment(Relative("workday" if length.workdays else "day", sign)),
            from_now_by(length.times(sign)),
        )
    return Range(near, far) if sign > 0 else Range(far, near)


def _up_to(last: Moment, includes_last: bool = True) -> Range | None:
    if last.until or last.length:
        return None
    return Range(NOW if last.timed else TODAY, last, includes_last)


def _each_day(days: Range, hours: Moment) -> Range | None:
    is_of_days = not (days.first.timed or days.last.timed or days.daily)
    return days._replace(daily=hours) if is_of_days and hours.bounds_hours else None


def _decade(year: int) -> Range | None:
    return None if year % 10 else Range(Moment(year=year), Moment(year=year + 9))


rule("Range", "from? Moment to Moment", _range, cost=1)
rule("Range", "from? Moment dash Moment", _dashed, cost=1)
rule("Range", "between Moment and|dash Moment", _between, cost=1)
rule("Range", "from|between? opening? Day to|dash Moment", _day_range, cost=2)
rule("Range", "opening? day_mark? Day and Moment", _two_days, cost=2)
rule("Range", "opening? day_mark Day and the? Day", lambda a, b: _two_days(a, picked(day_of_month(b))), cost=4)
rule(
    "Range",
    "opening? day_mark? Day Day and Moment",
    lambda a, b, end: _two_days(b, end) and _run(a, (b, b)) and _day_range(a, end),
    4,
)
for _kind, _moment in (("Weekday", on_weekday), ("Month", in_month)):
    rule(f"{_kind}Run", f"{_kind} and the? {_kind}", lambda first, last: _run(first, (last, last)))
    rule(f"{_kind}Run", f"{_kind} the? {_kind}Run", _run)
    rule("Range", f"opening? {_kind}Run", lambda ends, moment=_moment: _range(*map(moment, ends)), cost=8)
rule("Range", "Moment and Moment", _day_and_day, cost=12)
rule("Range", "Moment and the Alone", _and_the_day_after, cost=12)
rule("Range", "Moment and gone_by", lambda day: _and_the_day_after(day) if day.anchor == _TOMORROW.anchor else None)
rule("Range", "between Day and Moment", _day_range, cost=2)
rule("Range", "from|between? Moment to|dash Day", _day_range, cost=2)
rule("Range", "from|between Day to|dash|and Day Period", _days_of, cost=4)
rule("Range", "opening? LeadingMonth Day and Day", _two_days_of, cost=2)
rule("Range", "between Moment and Day", _day_range, cost=2)
rule(
    "Range",
    "from? opening? Month Day to|dash Day of? Year",
    lambda m, a, b, year: Range(picked(day_of_month(a)), picked(Pick("month", m, "year"), day_of_month(b), year=year)),
)
rule("Range", "within|opening? the? Shift Count? Unit", _stretch)
rule("Range", "within|opening? the? Count Shift Unit", lambda count, shift, unit: _stretch(shift, count, unit))
rule("Range", "opening? Count Unit ShiftAfter", lambda count, unit, shift: _stretch(shift, count, unit))
rule("Range", "Timestamp|IsoDate slash Timestamp|IsoDate", Range)
rule("When", "Range Bound|BareBound|Time", _each_day, cost=2)
rule("Range", "within Amount", lambda length: _up_to(from_now_by(length)))
rule("Range", "until Moment", _up_to, cost=1)
rule("Range", "before Moment", lambda last: _up_to(last, includes_last=False), cost=1)
rule("Range", "opening? decade Year|ShortYear", _decade)
rule("Range", "opening? Year|ShortYear decade_mark", _decade)
rule("Range", "opening? decade Tens", lambda tens: _decade(tens * 10))
rule("Range", "opening? Decade", lambda tens: _decade(tens * 10))
rule(
    "Range",
    "opening? Unit to_date",
    lambda u: Range(Moment(Relative(u, 0)), TODAY) if u in CALENDAR_UNITS else None,
)


_DAY_SETS = {"workday": WORKDAYS, "weekend": WEEKEND}
_EDGE_DAYS = {"start": (1,), "early": (1,), "mid": (15,), "middle": (15,), "end": (-1,), "late": (-1,)}


def _join(first: Series, second: Series) -> Series | None:
    time = merge(first.time, second.time) if first.time and second.time else first.time or second.time
    joined = united(first._replace(repeats=None, time=None), second._replace(repeats=None, time=None))
    if joined is None or (time is None and first.time):
        return None
    return joined._replace(repeats=first.repeats or second.repeats, time=time)


def _every(interval: int | None, unit: str) -> Series | None:
    if unit in ("fortnight", "two_weeks"):
        return Series(True, "week", 2 * (interval or 1))
    return None if unit in _DAY_SETS else Series(True, unit, interval)


def _coherent(series: Series) -> Series | None:
    """The series with its unit filled in, if its pieces describe one rule."""
    by_month = bool(series.ranks or series.month_days)
    implied = "year" if series.month else "month" if by_month else "week" if series.weekdays else None
    unit = series.unit or implied or ("day" if series.time and series.time.part else None)
    if by_month:
        fits = unit in MONTHS_IN and (unit == "year") == bool(series.month)
        fits = fits and bool(series.ranks) == bool(series.weekdays) != bool(series.month_days)
    elif series.month:
        fits = False
    else:
        fits = not series.weekdays or unit == "week" or (unit == "day" and not series.interval)
    if series.excepted:
        fits = fits and ((unit == "day" and not series.interval) or bool(unit == "week" and series.weekdays))
    limits = [limit for limit in (series.times, series.ends, series.lasts) if limit is not None]
    if not fits or unit is None or len(limits) > 1 or (series.or_last_day and len(series.month_days or ()) != 1):
        return None
    return series._replace(unit=unit)


def _day_only(moment: Moment) -> bool:
    return moment.dated and not moment.timed and not moment.length


def _during(days: Moment) -> Series | None:
    """A day beside a repetition is its start; a longer period, as in "every Monday in March", holds it."""
    if not _day_only(days) or (days.floats and days.is_one_day and len(days.picks) < 2):
        return None
    return Series(begins=days, ends=None if days.is_one_day else days)


def _said_to_repeat(series: Series) -> Series | None:
    """ "Monday to Friday at 9" repeats without saying so."""
    return series if series.repeats or (series.time and len(series.weekdays or ()) > 3) else None


rule("OneDay", "the? Weekday|Weekdays", lambda weekday: (weekday,))
rule("OneDay", "Weekday to|dash Weekday", lambda a, b: tuple((a + n) % 7 for n in range((b - a) % 7 + 1)))
rule("OneDay", "DaySet")
rule("OneDay", "Unit", _DAY_SETS.get)
rule("Days", "OneDay")
rule("Days", "OneDay and|slash? Days", lambda first, rest: tuple(sorted({*first, *rest})))
rule("Ranks", "Rank", lambda rank: (rank,) if rank < 6 else None)
rule(
    "Ranks",
    "Rank and? the? Ranks",
    lambda rank, rest: (rank, *rest) if rank < 6 and rank not in rest else None,
)
rule("MonthDay", "Day", lambda day: day if 0 < day < 32 else None)
rule("MonthDay", "Rank Unit", lambda rank, unit: rank if unit == "day" and rank < 32 else None)
rule("MonthDays", "MonthDay", lambda day: (day,))
rule("MonthDays", "MonthDay and? the? MonthDays", lambda day, rest: None if day in rest else (day, *rest))
rule("Interval", "Number")
rule("Interval", "other", lambda: 2)

rule("Beat", "Frequency")
rule("Beat", "once? every Interval|Ordinal? Unit", _every)
rule("Beat", "one Unit and_the_next_not", lambda unit: _every(2, unit))
rule("Beat", "one Days and_the_next_not", lambda days: Series(True, None, 2, days))
rule("Beat", "once the? Unit", lambda unit: _every(None, unit))
rule("Beat", "every Interval? Days", lambda interval, days: Series(True, None, interval, days))
rule("Beat", "every Ordinal Days", lambda n, days: Series(True, None, 2, days) if n == 2 else None)
rule("Beat", "every", lambda: Series(True), cost=-2)
rule("Beat", "every_plural Ranks? Days", lambda ranks, days: Series(True, weekdays=days, ranks=ranks))
rule("Beat", "Weekdays and? Days?", lambda day, rest: Series(True, weekdays=(day, *(rest or ()))))
rule("Beat", "DaySet", lambda days: Series(True, weekdays=days))
rule("Beat", "from? Days", lambda days: Series(weekdays=days), cost=1)
rule("Beat", "except link? Days", lambda days: Series(excepted=days))
rule("Beat", "Ranks Days", lambda ranks, days: Series(weekdays=days, ranks=ranks), cost=1)
rule("Beat", "day_mark? MonthDays", lambda days: Series(month_days=days), cost=2)
rule("Beat", "or_last_day", lambda: Series(or_last_day=True))
rule("Beat", "Edge", lambda edge: Series(month_days=_EDGE_DAYS[edge]) if edge in _EDGE_DAYS else None)
rule("Beat", "of the? Unit", lambda unit: Series(unit=unit) if unit in MONTHS_IN else None)
rule("Beat", "Month", lambda month: Series(month=month))
rule("Beat", "for? Number times", lambda times: Series(times=times))
rule("Beat", "for Amount", lambda length: None if length.seconds else Series(lasts=length))
rule("Beat", "Time", lambda time: Series(time=time))
rule("Beat", "starting Moment", lambda day: Series(begins=day) if _day_only(day) else None)
rule("Beat", "until Moment inclusive?", lambda day: Series(ends=day) if _day_only(day) else None)
rule(
    "Beat",
    "from Moment to Moment",
    lambda first, last: Series(begins=first, ends=last) if _day_only(first) and _day_only(last) else None,
)

rule("Beat", "Moment", _during, cost=6)

rule("Beats", "Beat", cost=3)
rule("Beats", "Beat opening? Beats", _join, cost=3)
rule("Repetition", "opening? Beats", _coherent)
rule("When", "Repetition", _said_to_repeat, cost=-3)
