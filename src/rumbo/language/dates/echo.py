"""A reading in words, so that the person sees what was understood. The words read back the same."""

from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from rumbo.language.dates.errors import Unreadable
from rumbo.language.dates.meaning import DAY, HOUR, MINUTE, Reading
from rumbo.language.dates.recurrence import DAY_CODES, Parts, parts_of, until_of
from rumbo.language.dates.times import elapsed, is_doubled
from rumbo.language.dates.vocabulary import day_name, month_name, ordinal, weekday_name
from rumbo.messages import Language, Message

_UNITS = {
    "HOURLY": (Message("hour", "hora"), Message("hours", "horas")),
    "DAILY": (Message("day", "día"), Message("days", "días")),
    "WEEKLY": (Message("week", "semana"), Message("weeks", "semanas")),
    "MONTHLY": (Message("month", "mes"), Message("months", "meses")),
    "YEARLY": (Message("year", "año"), Message("years", "años")),
}
_RANKS = {
    "1": Message("first", "primer"),
    "2": Message("second", "segundo"),
    "3": Message("third", "tercer"),
    "4": Message("fourth", "cuarto"),
    "5": Message("fifth", "quinto"),
    "-1": Message("last", "último"),
    "-2": Message("penultimate", "penúltimo"),
}
_WORKDAYS = "MO,TU,WE,TH,FR"
_LONGEST_HOURS = timedelta(hours=16)


def describe(reading: Reading, language: Language) -> str:
    """For instance «martes 5 de enero de 2027, 16:00»."""
    if reading.hours:
        return _each_day(reading, reading.hours, language)
    when = _days(reading, language) if reading.all_day else _times(reading, language)
    if not reading.repeat:
        return when
    rule = describe_repeat(reading.repeat, language, reading.start.tzinfo)
    return Message(f"{rule}, starting {when}", f"{rule}, desde el {when}").in_(language)


def _days(reading: Reading, language: Language) -> str:
    first = reading.start.date()
    last = elapsed(reading.end, -1).date() if reading.end else first
    if last <= first:
        return day_name(first, language)
    return _from_to(day_name(first, language), day_name(last, language), language)


def _each_day(reading: Reading, hours: tuple[int, int], language: Language) -> str:
    opens, closes = (f"{each // HOUR:02}:{each % HOUR // MINUTE:02}" for each in (hours[0], hours[1] % DAY))
    bounds = Message(f"between {opens} and {closes}", f"entre las {opens} y las {closes}")
    if hours[1] == DAY:
        bounds = Message(f"from {opens}", f"a partir de las {opens}")
    elif not hours[0]:
        bounds = Message(f"before {closes}", f"antes de las {closes}")
    overnight = timedelta(days=hours[1] > DAY)
    days = replace(reading, end=reading.end and reading.end - overnight)
    return f"{_days(days, language)}, {bounds.in_(language)}"


def _times(reading: Reading, language: Language) -> str:
    start, end = reading.start, reading.end
    opens = f"{day_name(start, language)}, {_clock(start)}"
    if end is None:
        return opens + _zone(start, reading.foreign)
    end = end.astimezone(start.tzinfo)
    doubled = is_doubled(start) or is_doubled(end)
    if not doubled and (end.date() == start.date() or timedelta() < end - start <= _LONGEST_HOURS):
        return f"{opens}–{_clock(end)}{_zone(start, reading.foreign)}"
    closes = f"{day_name(end, language)}, {_clock(end)}"
    if doubled:
        return _from_to(opens + _offset(start), closes + _offset(end), language)
    return _from_to(opens, closes + _zone(end, reading.foreign), language)


def _from_to(first: str, last: str, language: Language) -> str:
    return Message(f"{first} to {last}", f"del {first} al {last}").in_(language)


def _clock(moment: datetime) -> str:
    return f"{moment:%H:%M:%S}" if moment.second else f"{moment:%H:%M}"


def _zone(moment: datetime, foreign: bool) -> str:
    place = getattr(moment.tzinfo, "key", None)
    if is_doubled(moment) or (foreign and not place):
        return _offset(moment)
    return f" ({place})" if foreign else ""


def _offset(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f" (UTC{offset[:3]}:{offset[3:5]})" if moment.utcoffset() else " (UTC)"


def describe_repeat(rule: str, language: Language, zone: tzinfo | None = None) -> str:
    """For instance «cada 2 semanas, los lunes». A rule too intricate for words is shown as it is.

    `zone` is the series' own, in which its last day is told.
    """
    try:
        parts = parts_of(rule)
        until = _last_day(parts.pop("UNTIL"), zone) if "UNTIL" in parts else None
    except Unreadable:
        return rule
    one, many = _UNITS[frequency := parts.pop("FREQ")]
    interval, count = int(parts.pop("INTERVAL", "1")), int(parts.pop("COUNT", "0"))
    if interval == 1 or frequency != "WEEKLY" or parts.get("WKST") == "MO":
        parts.pop("WKST", None)
    if frequency == "MONTHLY" and interval == 1 and (longer := _longer_unit(parts)):
        one = longer
    days = _which_days(frequency, parts, language)
    if days is None or parts:
        return rule
    every = one.in_(language) if interval == 1 else f"{interval} {many.in_(language)}"
    words = [Message(f"every {every}", f"cada {every}").in_(language) + days]
    if count:
        words.append(
            (Message(f"{count} times", f"{count} veces") if count > 1 else Message("1 time", "1 vez")).in_(language)
        )
    if until:
        words.append(Message("until ", "hasta el ").in_(language) + day_name(until, language, weekday=False))
    return ", ".join(words)


def _last_day(value: str, zone: tzinfo | None) -> date:
    until = until_of(value)
    if until.tzinfo and zone:
        return until.astimezone(zone).date()
    if until.tzinfo and until.second == 59:  # The end of a local day, in any zone from UTC-10 to UTC+13.
        return (until - timedelta(hours=10)).date()
    return until.date()


def _longer_unit(parts: Parts) -> Message | None:
    """Takes the months out of a rule that falls at the start or the end of each quarter or half."""
    from_end = parts.get("BYSETPOS", parts.get("BYMONTHDAY", parts.get("BYDAY", "")))[:1] == "-"
    quarter, half = Message("quarter", "trimestre"), Message("half", "semestre")
    units = {"3,6,9,12": quarter, "6,12": half} if from_end else {"1,4,7,10": quarter, "1,7": half}
    return units[parts.pop("BYMONTH")] if parts.get("BYMONTH") in units and len(parts) > 1 else None


def _which_days(frequency: str, parts: Parts, language: Language) -> str | None:
    """Takes out of `parts` those that it puts into words."""
    if not parts:
        return ""
    if frequency == "WEEKLY" and "BYDAY" in parts:
        return _weekdays(parts.pop("BYDAY"), language)
    if frequency not in ("MONTHLY", "YEARLY") or (frequency == "YEARLY") != parts.get("BYMONTH", "").isdigit():
        return None
    days = _month_days(parts, language) if "BYMONTHDAY" in parts else _ranked_days(parts, language)
    if days and frequency == "YEARLY":
        days += Message(" of ", " de ").in_(language) + month_name(int(parts.pop("BYMONTH")), language)
    return days and Message(" on the ", ", el ").in_(language) + days


def _weekdays(codes: str, language: Language) -> str:
    if codes == _WORKDAYS:
        return Message(", Monday to Friday", ", de lunes a viernes").in_(language)
    names = [weekday_name(DAY_CODES.index(code), language) for code in codes.split(",")]
    if language == "es":
        return ", los " + _listed([name.removesuffix("s") + "s" for name in names], language)
    return " on " + _listed(names, language)


def _month_days(parts: Parts, language: Language) -> str | None:
    days = [int(day) for day in parts.pop("BYMONTHDAY").split(",")]
    if days in ([28, 29], [28, 29, 30]) and parts.get("BYSETPOS") == "-1":
        del parts["BYSETPOS"]
        return Message(f"{ordinal(days[-1])} or the last day", f"día {days[-1]} o el último día").in_(language)
    if min(days) < -1:
        return None
    names = [Message("last day", "último día") if day < 0 else Message(ordinal(day), str(day)) for day in days]
    return _listed([name.in_(language) for name in names], language, article="el ")


def _ranked_days(parts: Parts, language: Language) -> str | None:
    codes = parts.pop("BYDAY", "")
    if codes == _WORKDAYS:
        ranks, noun = parts.pop("BYSETPOS", "").split(","), Message("weekday", "día laborable").in_(language)
    elif codes and all(code.endswith(codes[-2:]) for code in codes.split(",")):
        ranks = [code[:-2].lstrip("+") for code in codes.split(",")]
        noun = weekday_name(DAY_CODES.index(codes[-2:]), language)
    else:
        return None
    if not all(rank in _RANKS for rank in ranks):
        return None
    return f"{_listed([_RANKS[rank].in_(language) for rank in ranks], language)} {noun}"


def _listed(names: list[str], language: Language, article: str = "") -> str:
    last_link = Message(" and ", f" y {article}").in_(language)
    return names[0] if len(names) == 1 else ", ".join(names[:-1]) + last_link + names[-1]
