"""RFC 5545 recurrence rules: reading and checking one, and making one from a parsed repetition."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from math import prod

from rumbo.language.dates.errors import Unreadable, ends_before_start
from rumbo.language.dates.meaning import DAY, HOUR, MINUTE, MONTHS_IN, Moment, Reading, Series
from rumbo.language.dates.periods import ONE_DAY, days_from
from rumbo.language.dates.resolver import Resolver, is_over
from rumbo.language.dates.times import Hours, day_start, elapsed, hours_of

Parts = dict[str, str]

DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
FREQUENCIES = {"hour": "HOURLY", "day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_MOST_A_DAY = 48
_BOUNDS = {
    "INTERVAL": (1, 1000),
    "COUNT": (1, 10_000),
    "BYMONTH": (1, 12),
    "BYWEEKNO": (-53, 53),
    "BYYEARDAY": (-366, 366),
    "BYMONTHDAY": (-31, 31),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 59),
}
_FORBIDDEN = {
    "HOURLY": ("BYWEEKNO", "BYSETPOS"),
    "DAILY": ("BYWEEKNO", "BYYEARDAY"),
    "WEEKLY": ("BYWEEKNO", "BYYEARDAY", "BYMONTHDAY"),
    "MONTHLY": ("BYWEEKNO", "BYYEARDAY"),
    "YEARLY": (),
}


def is_rule(text: str) -> bool:
    return "FREQ=" in text.upper()


def written(parts: Parts) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def parts_of(rule: str) -> Parts:
    """The rule's parts, FREQ first, each checked against the standard and Rumbo's limits."""
    items = [item for item in "".join(rule.upper().split()).removeprefix("RRULE:").split(";") if item]
    parts = {"FREQ": ""} | {name: value for name, _, value in (item.partition("=") for item in items)}
    if parts["FREQ"] in ("SECONDLY", "MINUTELY"):
        raise too_often()
    for name, value in parts.items():
        if not _is_valid(name, value, parts["FREQ"]):
            raise Unreadable(
                f"{name}={value} is not valid in this rule. Write one like FREQ=WEEKLY;BYDAY=MO;COUNT=10",
                f"{name}={value} no es válido en esta regla. Escribe una como FREQ=WEEKLY;BYDAY=MO;COUNT=10",
            )
    if len(parts) != len(items) or {"COUNT", "UNTIL"} <= parts.keys():
        raise Unreadable(
            "it repeats a part, or has both COUNT and UNTIL. Keep one",
            "repite una parte, o lleva a la vez COUNT y UNTIL. Deja solo una",
        )
    hours = "," * 23 if parts["FREQ"] == "HOURLY" else ""
    lists = (parts.get("BYHOUR", hours), parts.get("BYMINUTE", ""), parts.get("BYSECOND", ""))
    if prod(values.count(",") + 1 for values in lists) > _MOST_A_DAY:
        raise too_often()
    return parts


def too_often() -> Unreadable:
    return Unreadable(
        "it repeats too often for a calendar. Repeat it hourly at most",
        "se repite demasiado para un calendario. Repítelo, como mucho, cada hora",
    )


def _is_valid(name: str, value: str, frequency: str) -> bool:
    if name == "FREQ":
        return value in _FORBIDDEN
    if name in _FORBIDDEN[frequency]:
        return False
    if name == "UNTIL":
        return re.fullmatch(r"[1-8][0-9]{7}(T[0-9]{6}Z?)?", value) is not None
    if name == "WKST":
        return value in DAY_CODES
    if name == "BYDAY":
        rank = {"MONTHLY": "([+-]?[1-5])?", "YEARLY": "([+-]?([1-9]|[1-4][0-9]|5[0-3]))?"}.get(frequency, "")
        return all(re.fullmatch(f"{rank}({'|'.join(DAY_CODES)})", day) for day in value.split(","))
    if name not in _BOUNDS:
        return False
    low, high = _BOUNDS[name]
    numbers = value.split(",") if name.startswith("BY") else [value]
    return all(re.fullmatch("[+-]?[0-9]{1,5}", n) and low <= int(n) <= high and (int(n) or not low) for n in numbers)


def until_through(day: date, zone: tzinfo | None) -> str:
    """The UNTIL value that takes in the whole of that local day."""
    return f"{elapsed(day_start(day + timedelta(1), zone), -1).astimezone(UTC):%Y%m%dT%H%M%SZ}"


def until_of(value: str) -> datetime:
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        raise Unreadable(
            f"UNTIL={value} is not a date. Write one like 20310303",
            f"UNTIL={value} no es una fecha. Escribe una como 20310303",
        ) from None


def checked(rule: str, start: datetime) -> str:
    """The rule in standard form, with its end in UTC, once it is known to happen from `start` on."""
    parts = parts_of(rule)
    first = first_day(parts, start)
    if value := parts.get("UNTIL"):
        until = until_of(value)
        if "T" not in value:
            parts["UNTIL"] = until_through(until.date(), start.tzinfo)
        elif until.tzinfo is None:
            parts["UNTIL"] = f"{until.replace(tzinfo=start.tzinfo).astimezone(UTC):%Y%m%dT%H%M%SZ}"
        if until_of(parts["UNTIL"]) < datetime.combine(first, start.timetz()):
            raise ends_before_start()
    return written(parts)


def first_day(parts: Parts, start: datetime) -> date:
    """The first day on which the rule falls, however it ends."""
    if not any(name.startswith("BY") for name in parts):
        return start.date()
    from dateutil.rrule import rrulestr

    # dateutil seeks a match until the year 9999, so start it in a year near that with the same calendar.
    twin = next(year for year in range(9940, 9968) if _calendar_of(year) == _calendar_of(start.year))
    endless = written({name: value for name, value in parts.items() if name not in ("UNTIL", "COUNT")})
    try:
        first: datetime = next(iter(rrulestr(endless, dtstart=start.replace(year=twin, tzinfo=None))))
        return first.date().replace(year=first.year - twin + start.year)
    except (StopIteration, ValueError, IndexError):
        raise Unreadable(
            "no date ever fits it. Check its days and months",
            "ninguna fecha la cumple. Revisa los días y los meses",
        ) from None


def _calendar_of(year: int) -> tuple[int, int]:
    return date(year, 3, 1).weekday(), year % 4


def occurrences(series: Series, resolver: Resolver) -> list[Reading]:
    """The first occurrence with its rule, for each hour and each end that the phrase may mean."""
    time = series.time or Moment()
    if not time.timed and (time != Moment() or series.unit == "hour"):
        raise Unreadable("it does not say at what time. Add one", "no dice a qué hora. Añade una")
    if series.unit == "hour" and (time.until or not time.clock):
        raise Unreadable(
            "an hourly series takes one starting time. For set hours, use FREQ=DAILY;BYHOUR=9,11,13",
            "una serie por horas lleva una sola hora de inicio. Para horas fijas, usa FREQ=DAILY;BYHOUR=9,11,13",
        )
    options = hours_of(time)
    if options[0] and (series.weekdays or series.month_days or series.excepted):
        if options[0][0] >= DAY:
            raise Unreadable(
                "that hour falls on the day after. Name that day, with an hour such as 00:00",
                "esa hora cae ya en el día siguiente. Indica ese día, con una hora como 00:00",
            )
        options = [hours for hours in options if hours and hours[0] < DAY]
    readings = []
    for hours in options:
        first = _first_occurrence(series, time, hours, resolver)
        readings += [replace(first, repeat=rule) for rule in _rules(series, first.start, resolver)]
    return readings


def rule_from(series: Series, resolver: Resolver) -> str:
    """The rule of a series that starts at the resolver's now. Whatever else it says must agree with that."""
    start, time = resolver.now, series.time or Moment()
    seconds = start.hour * HOUR + start.minute * MINUTE
    same_time = not series.time or any(
        opens == seconds if time.clock else opens <= seconds < (closes or 0)
        for opens, closes in filter(None, hours_of(time))
    )
    begins = resolver.place.likeliest(series.begins) if series.begins else days_from(start.date())
    same_day = begins.start <= start.date() < begins.end
    if not (same_time and same_day) or time.until or time.length or time.zone:
        raise Unreadable(
            f"the series starts on {start:%Y-%m-%d} at {start:%H:%M}. Give its start and hours "
            "with the date, and here only how it repeats",
            f"la serie empieza el {start:%Y-%m-%d} a las {start:%H:%M}. Indica el comienzo y las "
            "horas con la fecha, y aquí solo cómo se repite",
        )
    return _rules(series, start, resolver)[0]


def _first_occurrence(series: Series, time: Moment, hours: Hours, resolver: Resolver) -> Reading:
    day = resolver.now.date()
    if series.begins:
        begins = resolver.place.likeliest(series.begins)
        day = day if begins.start <= day < begins.end else begins.start
    # The interval counts from the first occurrence, so it plays no part in finding that.
    pattern = {name: value for name, value in _pattern(series).items() if name != "INTERVAL"}
    while True:
        day = first_day(pattern, day_start(day, resolver.now.tzinfo))
        first = resolver.on(time, days_from(day), hours)[0]
        if series.begins or not is_over(replace(first, end=None) if hours else first, resolver.now):
            return first
        day += ONE_DAY


def _pattern(series: Series) -> Parts:
    unit, interval = series.unit or "day", 1 if series.interval is None else series.interval
    weekdays = sorted(set(series.weekdays or (range(7) if series.excepted else ())) - set(series.excepted or ()))
    if series.excepted and not weekdays:
        raise Unreadable("it leaves no day. Except fewer", "no deja ningún día. Exceptúa menos")
    months = [series.month] if series.month else []
    if unit in ("quarter", "half"):
        step, unit = MONTHS_IN[unit], "month"
        if interval == 1 and (places := series.ranks or series.month_days):  # In the calendar's own quarters.
            months = list(range(step if places[0] < 0 else 1, 13, step))
        else:
            interval *= step
    if unit not in FREQUENCIES:
        raise too_often()
    parts = {
        "FREQ": FREQUENCIES["week" if unit == "day" and weekdays else unit],
        "INTERVAL": "" if interval == 1 else str(interval),
        "BYMONTH": ",".join(map(str, months)),
    } | _days(series, [DAY_CODES[day] for day in weekdays])
    return {name: value for name, value in parts.items() if value}


def _days(series: Series, codes: list[str]) -> Parts:
    if series.month_days and series.or_last_day:
        return _or_last_day(series.month_days[0])
    if series.month_days:
        return {"BYMONTHDAY": ",".join(map(str, series.month_days))}
    if series.ranks and len(codes) > 1:  # "The last working day" is the last of the five together.
        return {"BYDAY": ",".join(codes), "BYSETPOS": ",".join(map(str, series.ranks))}
    return {"BYDAY": ",".join(f"{rank}{code}" for rank in series.ranks or ("",) for code in codes)}


def _or_last_day(day: int) -> Parts:
    if day == 31 or day < 29:
        return {"BYMONTHDAY": "-1" if day == 31 else str(day)}
    return {"BYMONTHDAY": ",".join(map(str, range(28, day + 1))), "BYSETPOS": "-1"}


def _rules(series: Series, start: datetime, resolver: Resolver) -> list[str]:
    parts = _pattern(series)
    if parts["FREQ"] == "MONTHLY" and start.day > 28 and not (series.ranks or series.month_days):
        parts |= _or_last_day(start.day)  # The bare rule would skip the shorter months.
    if series.times is not None:
        parts["COUNT"] = str(series.times)
    ends = [{"UNTIL": until_through(day, start.tzinfo)} for day in _last_days(series, start.date(), resolver)]
    return [checked(written(parts | end), start) for end in ends or [{}]]


def _last_days(series: Series, first: date, resolver: Resolver) -> list[date]:
    if series.lasts:
        return [resolver.end_after(first, series.lasts) - ONE_DAY]
    if not series.ends:
        return []
    span = resolver.place.likeliest(series.ends, first)
    # "Until June" takes in June, or else stops as it begins.
    stops_short = not series.ends.is_one_day and span.start > first + timedelta(7)
    return [span.last, span.start - ONE_DAY] if stops_short else [span.last]
