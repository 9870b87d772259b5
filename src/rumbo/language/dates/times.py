"""Times of day: which hours one may mean, the time zones that a phrase names, and wall-clock times in a zone."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from rumbo.language.dates.errors import Unreadable, ends_before_start
from rumbo.language.dates.meaning import DAY, HOUR, MINUTE, Clock, DayPart, Moment
from rumbo.language.dates.vocabulary import day_name

Hours = tuple[int, int | None] | None
"""A start and perhaps an end, in seconds after midnight; None for whole days."""

_HALF_DAY = 12 * HOUR
_FIRST_WORKING_HOUR = 8
_LONGEST_NIGHT = 16 * HOUR


def clock_at(hour: int, minute: int = 0, second: int = 0, *, padded: bool = False) -> Clock:
    """Unless written like 07:00, the hours up to 12 have two readings, the working one first."""
    seconds = hour * HOUR + minute * MINUTE + second
    if seconds > DAY or minute > 59 or second > 59:
        written = f"{hour}:{minute:02}" + (f":{second:02}" if second else "")
        raise Unreadable(
            f"{written} is not a time of day. Use one from 0:00 to 24:00",
            f"{written} no es una hora del día. Usa una entre las 0:00 y las 24:00",
        )
    if padded or not 0 < hour <= 12:
        return Clock((seconds,))
    options = (seconds, seconds + _HALF_DAY)
    return Clock(options if hour >= _FIRST_WORKING_HOUR else options[::-1])


def _fit(clock: Clock, part: DayPart) -> Clock | None:
    said = min(clock.options)
    on_the_dial = HOUR <= said < 13 * HOUR
    dial = (said + _HALF_DAY, said - _HALF_DAY) if on_the_dial else ()
    for option in (*clock.options, *dial, said + DAY):
        if option >= 0 and part.earliest * HOUR <= option < part.latest * HOUR:
            return Clock((option,))
    return None


def fitted(clock: Clock, part: DayPart) -> Clock:
    """The reading of the clock that falls in that part of the day."""
    if fit := _fit(clock, part):
        return fit
    raise Unreadable(
        "the hour is not in that part of the day. Give one or the other",
        "la hora no cae en esa parte del día. Indica solo una de las dos",
    )


def pair_hours(start: Clock, end: Clock) -> list[tuple[int, int]]:
    """Each start with the first end after it, which may be early the next day."""
    pairs = []
    for opens in start.options:
        later = [option for option in end.options if option > opens]
        overnight = [option + DAY for option in end.options if 0 < option + DAY - opens <= _LONGEST_NIGHT]
        if later or overnight:
            pairs.append((opens, min(later or overnight)))
    if pairs and len(end.options) == 1:  # "5 to 6 pm" starts in the afternoon too.
        return [min(pairs, key=lambda pair: pair[1] - pair[0])]
    return pairs[:1] + [pair for pair in pairs[1:] if pair[1] < DAY]


def hours_of(moment: Moment) -> list[Hours]:
    """The hours that a moment may mean, likeliest first."""
    start, end, part = moment.clock, moment.until, moment.part
    if start is None:
        return [(part.start * HOUR, part.end * HOUR)] if part else [None]
    if part and end and (fit := _fit(start, part)) and (len(start.options) > 1 or not _fit(end, part)):
        start = fit
    elif part and end:
        end = fitted(end, part)
    elif part:
        start = fitted(start, part)
    elif start.digital and (moment.year is not None or (end and end.digital)):
        start = Clock(start.options[:1])
        end = Clock(end.options[:1]) if end and end.digital else end
    if end is None:
        return [(option, None) for option in start.options]
    if pairs := pair_hours(start, end):
        return [*pairs]
    raise ends_before_start()


# Each place, and the hours from UTC that its abbreviations strictly stand for.
_ABBREVIATIONS: dict[str, dict[str, int | None]] = {
    "Europe/Paris": {"cet": 1, "cest": 2},
    "Europe/Lisbon": {"wet": 0, "west": 1},
    "Europe/Athens": {"eet": 2, "eest": 3},
    "Europe/London": {"bst": 1},
    "Asia/Tokyo": {"jst": 9},
    "Australia/Sydney": {"aest": 10, "aedt": 11},
    "America/New_York": {"et": None, "est": -5, "edt": -4},
    "America/Chicago": {"ct": None, "cst": -6, "cdt": -5},
    "America/Denver": {"mt": None, "mst": -7, "mdt": -6},
    "America/Los_Angeles": {"pt": None, "pst": -8, "pdt": -7},
}


def zones_named(name: str) -> list[tzinfo]:
    """People write CET in July too: the place's own clock comes first, the strict offset second."""
    if name == "UTC":
        return [UTC]
    if name[0] in "+-":
        hours, minutes = name[1:].split(":")
        if int(hours) <= 14 and int(minutes) < 60:
            offset = timedelta(hours=int(hours), minutes=int(minutes))
            return [timezone(-offset if name[0] == "-" else offset)]
    for place, offsets in _ABBREVIATIONS.items():
        if name in offsets:
            strict = offsets[name]
            return [ZoneInfo(place)] if strict is None else [ZoneInfo(place), timezone(timedelta(hours=strict))]
    if not name.islower() and "/" in name:
        return [ZoneInfo(name)]
    for key in available_timezones():
        if key.lower() == name:
            return [ZoneInfo(key)]
    raise Unreadable(
        f"“{name}” is not a time zone. Use a name such as Europe/Madrid",
        f"«{name}» no es una zona horaria. Usa un nombre como Europe/Madrid",
    )


def settled(moment: datetime) -> datetime:
    """The same instant as its zone's clocks really show it."""
    return moment.astimezone(UTC).astimezone(moment.tzinfo)


def day_start(day: date, zone: tzinfo | None) -> datetime:
    """Midnight, or 01:00 where the clocks skip midnight."""
    return settled(datetime.combine(day, time(), zone))


def elapsed(moment: datetime, seconds: int) -> datetime:
    return (moment.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(moment.tzinfo)


def is_doubled(moment: datetime) -> bool:
    return moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()


def instants(day: date, seconds: int, zone: tzinfo | None) -> list[datetime]:
    """When the clocks show that time: twice on the night that they go back."""
    wall = datetime.combine(day, time(), zone) + timedelta(seconds=seconds)
    real = settled(wall)
    if real.time() == wall.time():
        return [wall, wall.replace(fold=1)] if is_doubled(wall) else [wall]
    en, es = day_name(wall, "en", weekday=False), day_name(wall, "es", weekday=False)
    raise Unreadable(
        f"{wall:%H:%M} does not exist on {en} in {zone}, as the clocks go forward. Try {real:%H:%M}",
        f"la hora {wall:%H:%M} no existe el {es} en {zone}, porque se adelanta el reloj. Prueba con {real:%H:%M}",
        code="no_such_time",
    )
