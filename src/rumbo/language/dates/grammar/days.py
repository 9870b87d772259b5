"""Days and longer periods: «3 de marzo», "next week", "Q3", "the last Friday"."""

from rumbo.language.dates.errors import Unreadable
from rumbo.language.dates.meaning import CALENDAR_UNITS, YEARS, Moment, Pick, Relative
from rumbo.language.dates.parser import rule

OFFSETS = {"this": 0, "next": 1, "coming": 1, "last": -1}
WEEKEND = Pick("day", 6, "week", 2)
WORKWEEK = Pick("day", 1, "week", 5)
_CYCLES = {"half": "year", "quarter": "year", "fortnight": "month"}


def picked(*picks: Pick, year: int | None = None) -> Moment:
    return Moment(year=year, picks=picks)


def day_of_month(day: int) -> Pick:
    return Pick("day", day, "month")


def feast_day(feast: str, year: int | None = None) -> Moment:
    return picked(Pick("day", 1, "year", feast=feast), year=year)


def _month(month: int) -> Pick:
    return Pick("month", month, "year")


def _weekday(weekday: int) -> Pick:
    return Pick("day", weekday + 1, "week")


def in_month(month: int) -> Moment:
    return picked(_month(month))


def on_weekday(weekday: int) -> Moment:
    return picked(_weekday(weekday))


def _date(day: int, month: int, year: int | None = None) -> Moment | None:
    return picked(_month(month), day_of_month(day), year=year) if 0 < month <= 12 and day < 100 else None


def _swapped(day: int, month: int, year: int | None) -> Moment | None:
    if min(day, month) > 12 and year is not None:
        raise Unreadable(
            f"neither {day} nor {month} is a month. Check the figures",
            f"ni {day} ni {month} son un mes. Revisa las cifras",
        )
    date = _date(month, day, year)
    return date._replace(swapped=True) if date and month <= 12 else date


def _iso_date(year: int, month: int, day: int) -> Moment | None:
    if not 0 < month <= 12:
        raise Unreadable(
            f"there is no month {month}. Write year, month and day in that order",
            f"no existe el mes {month}. Escribe año, mes y día, en ese orden",
        )
    return _date(day, month, year)


def _weekday_and_day(weekday: int, day: int, maybe_hour: bool = False) -> Moment | None:
    picks = (day_of_month(day), _weekday(weekday))
    return Moment(picks=picks, maybe_hour=maybe_hour or None) if day < 100 else None


def _year(digits: str) -> int | None:
    return int(digits) if len(digits) == 4 and int(digits) in YEARS else None


rule("Year", "Digits", _year)
rule("Year", "two_thousand and? Spelled?", lambda rest: 2000 + (rest or 0))
rule("Year", "Spelled Spelled", lambda high, low: high * 100 + low if high in (19, 20) and low > 9 else None)
rule("Year", "Digits dot Digits", lambda high, low: _year(high + low) if len(high) == 1 else None)
rule("Small", "Digits", lambda digits: int(digits) if len(digits) < 3 else None)
rule("TwoDigits", "Digits", lambda digits: int(digits) if len(digits) == 2 else None)
rule("FourDigits", "Digits", lambda digits: int(digits) if len(digits) == 4 and digits >= "1" else None)
rule("Day", "Ordinal|Small")
rule("Day", "Spelled", lambda day: day if 0 < day < 32 else None)

for _mark in ("slash", "hyphen", "dot"):
    rule("IsoDate", f"FourDigits {_mark} Small {_mark} Small", _iso_date)
    rule("Figures", f"Small {_mark} Small {_mark} FourDigits|TwoDigits", lambda *figures: figures)
    rule("Figures", f"Small {_mark} Small", lambda *figures: (*figures, None))
rule("IsoDate", "Year TwoDigits TwoDigits", _iso_date, cost=4)
rule("Figures", "Small Small Year", lambda *figures: figures, cost=4)
rule("Date", "IsoDate")
rule("DayFirst", "day_first Figures")
rule("DayFirst", "month_first Figures", lambda figures: (figures[1], figures[0], figures[2]))
rule("Date", "DayFirst", lambda figures: _date(*figures))
rule("Date", "DayFirst", lambda figures: _swapped(*figures))
rule(
    "Date",
    "Digits",
    lambda d: _iso_date(int(d[:4]), int(d[4:6]), int(d[6:])) if len(d) == 8 and _year(d[:4]) else None,
)

rule("mark", "slash|hyphen")
rule("DayAndMonth", "day_mark? Day of|the|mark? month_mark? Month", lambda day, month: (day, month))
rule("DayAndMonth", "LeadingMonth the|mark? Day", lambda month, day: (day, month))
rule("Date", "DayAndMonth", lambda pair: _date(*pair))
rule("Date", "DayAndMonth of|mark? the? Year", lambda pair, year: _date(pair[0], pair[1], year))
rule("Date", "DayAndMonth of? the? ShortYear", lambda pair, year: _date(pair[0], pair[1], year), cost=3)
rule("Date", "Day mark Month mark TwoDigits", _date)
rule("Date", "Month mark Day mark TwoDigits", lambda month, day, year: _date(day, month, year))
rule("Date", "Year mark DayAndMonth", lambda year, pair: _date(pair[0], pair[1], year))
rule("Date", "Month mark Year mark Day", lambda month, year, day: _date(day, month, year))
rule("Date", "Day mark Year mark Month", lambda day, year, month: _date(day, month, year))

# What comes round again, and so may follow "next" or "last".
rule("Named", "Date")
rule("OnWeekday", "Weekday", on_weekday)
rule("Named", "OnWeekday")
rule("Named", "Weekday Ordinal", _weekday_and_day, cost=1)
rule("Named", "Weekday Number", lambda weekday, day: _weekday_and_day(weekday, day, day <= 24), cost=1)
rule("Named", "day_mark Day", lambda day: picked(day_of_month(day)), cost=1)
rule("Named", "month_mark? Month", in_month)
rule("Named", "Unit", lambda unit: picked(WEEKEND) if unit == "weekend" else None)
rule("Named", "workweek", lambda: picked(WORKWEEK))
rule("Named", "day_mark? of? the? Feast day_last?", feast_day)


def _relative(shift: str, unit: str) -> Moment | None:
    if unit not in CALENDAR_UNITS or unit == "weekend":
        return None
    return Moment(Relative(unit, OFFSETS[shift]))


def _whichever(unit: str, edge: str | None = None) -> Moment | None:
    return Moment(Relative(unit, None), edge=edge) if unit in CALENDAR_UNITS[:6] else None


def _ranked(rank: int, count: int | None, unit: str) -> Moment | None:
    if unit not in CALENDAR_UNITS[1:] or (count is not None and (abs(rank) != 1 or count < 1)):
        return None
    return picked(Pick(unit, rank, count=count or 1))


def _numbered(unit: str, number: int, year: int | None = None) -> Moment:
    return picked(Pick(unit, number), year=year)


def usual_cycle(pick: Pick) -> str | None:
    """What "the third quarter" or "week 12" are counted in when the phrase does not say."""
    if pick.number < 0 or pick.count > 1:
        return None
    if pick.weekday is not None:
        return "month"
    return "year" if pick.unit == "week" else _CYCLES.get(pick.unit)


rule("Period", "Named")
rule("Period", "Shift Named", lambda shift, named: named._replace(shift=shift))
rule("Period", "Named ShiftAfter", lambda named, shift: named._replace(shift=shift))
rule("Period", "Rank Count? Unit", _ranked)
rule("Period", "Count Rank Unit", lambda count, rank, unit: _ranked(rank, count, unit))
rule("Period", "Rank Weekday", lambda rank, weekday: picked(Pick("day", rank, weekday=weekday)))
rule("Period", "Shift Unit", _relative, cost=1)
rule("Period", "Unit ShiftAfter", lambda unit, shift: _relative(shift, unit), cost=1)
rule("Period", "Shift DayPart", lambda shift, part: Moment(Relative("day", OFFSETS[shift]), part=part))
rule("Period", "DayPart ShiftAfter", lambda part, shift: Moment(Relative("day", OFFSETS[shift]), part=part))
rule("Period", "Ordinal", lambda day: picked(day_of_month(day)), cost=1)
rule("Period", "year_mark? Year", lambda year: Moment(year=year))
rule("Period", "Month mark Year", lambda month, year: picked(_month(month), year=year))
rule("Period", "Month mark? ShortYear", lambda month, year: picked(_month(month), year=year) if year > 59 else None)
rule(
    "Period",
    "Small mark Year",
    lambda month, year: picked(_month(month), year=year) if 0 < month < 13 else None,
)
rule(
    "Period",
    "Year mark TwoDigits",
    lambda year, month: picked(_month(month), year=year) if 0 < month < 13 else None,
)
rule("Period", "of|the the? Unit", _whichever, cost=1)
rule("Period", "Edge of? the? Unit", lambda edge, unit: _whichever(unit, edge), cost=1)
rule("Period", "Edge", lambda edge: Moment(edge=edge))

for _unit in ("quarter", "half", "week"):
    rule("Numbered", f"{_unit}_mark Number", lambda number, unit=_unit: (unit, number) if number < 54 else None)
rule("Numbered", "Small quarter_mark", lambda number: ("quarter", number))
rule("Numbered", "Unit Number", lambda unit, number: (unit, number) if unit in _CYCLES and number < 5 else None)
rule("Period", "Numbered", lambda pair: _numbered(*pair))
rule("Period", "Small half_mark Year", lambda half, year: _numbered("half", half, year) if half in (1, 2) else None)
rule("Period", "Year mark Numbered", lambda year, pair: _numbered(pair[0], pair[1], year))
rule("Period", "Numbered mark? Year|ShortYear", lambda pair, year: _numbered(pair[0], pair[1], year))
rule(
    "Period",
    "Year hyphen week_mark Small hyphen Small",
    lambda year, week, day: picked(Pick("week", week), _weekday(day - 1), year=year) if 0 < day < 8 else None,
)
