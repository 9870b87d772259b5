"""Repetitions: «cada dos lunes», "first Monday of each month until June"."""

from rumbo.language.dates.grammar.phrases import merge, united
from rumbo.language.dates.meaning import MONTHS_IN, Moment, Series
from rumbo.language.dates.parser import rule
from rumbo.language.dates.vocabulary import WEEKEND, WORKDAYS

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
