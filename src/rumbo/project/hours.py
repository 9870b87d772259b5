"""A person's week, read from and written as "mon-fri 09:00-17:00"."""

import re
from itertools import groupby

from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import Language
from rumbo.project.records import WeekHours
from rumbo.project.stretches import merged
from rumbo.project.wording import WEEKDAYS

_NAMES = (
    "monday lunes",
    "tuesday martes",
    "wednesday miercoles",
    "thursday jueves",
    "friday viernes",
    "saturday sabado",
    "sunday domingo",
)
_DAYS = {
    name[:length]: day
    for day, names in enumerate(_NAMES)
    for name in names.split()
    for length in range(3, len(name) + 1)
} | {initial: day for day, initial in enumerate("lmxjvsd")}
_TO = r"\s*(?:[-–—]|\b(?:to|a)\b)\s*"
_CLOCK = r"(\d{1,2})(?:[:.]([0-5]\d))?\s*(am|pm|h\b)?"
_PIECE = re.compile(rf"[\s,;:]+|(?:and|y|de|from)\b|{_CLOCK}{_TO}{_CLOCK}|([a-z]+)(?:{_TO}([a-z]+))?")
_DAY = 24 * 60


def read_hours(text: str) -> WeekHours:
    """Days, then their hours, as often as needed: "mon-thu 9-14, 15-18; fri 9-15"."""
    week: list[list[tuple[int, int]]] = [[] for _ in range(7)]
    days, days_have_hours = [0, 1, 2, 3, 4], True
    folded, position = fold(text), 0
    while piece := _PIECE.match(folded, position):
        position = piece.end()
        if piece[7]:
            first, last = _DAYS.get(piece[7]), _DAYS.get(piece[8] or piece[7])
            if first is None or last is None:
                raise _refusal(text)
            named = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
            days, days_have_hours = named if days_have_hours else days + named, False
        elif piece[1]:
            start, end = _stretch(piece, text)
            for day in days:
                week[day].append((start, min(end, _DAY)))
                if end > _DAY:
                    week[(day + 1) % 7].append((0, end - _DAY))
            days_have_hours = True
    if position < len(folded) or not days_have_hours or not any(week):
        raise _refusal(text)
    return tuple(tuple(merged(stretches)) for stretches in week)


def write_hours(week: WeekHours, language: Language = "en") -> str:
    groups = []
    for stretches, run in groupby(range(7), week.__getitem__):
        names = [WEEKDAYS[day].in_(language).lower() for day in run]
        clocks = ", ".join("-".join(f"{m // 60:02}:{m % 60:02}" for m in each) for each in stretches)
        if clocks:
            groups.append(f"{names[0]}{'-' + names[-1] if names[1:] else ''} {clocks}")
    return "; ".join(groups)


def _stretch(piece: re.Match[str], text: str) -> tuple[int, int]:
    """Its end passes 24:00 for a night shift."""
    start, end = _minutes(*piece.group(1, 2, 3)), _minutes(*piece.group(4, 5, 6))
    if start >= _DAY or end > _DAY or start == end:
        raise _refusal(text)
    if not piece[3] and piece[6] == "pm" and start + _DAY // 2 < end:
        start += _DAY // 2  # 2-6pm
    if end < start < 13 * 60 and not piece[6] and len(piece[4]) == 1 and end + _DAY // 2 > start:
        end += _DAY // 2  # 9-5
    if 0 < end < start < end + _DAY // 2:  # Backwards, more likely than a night of over twelve hours.
        raise _refusal(text)
    return start, end if end > start else end + _DAY


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half == "pm") if half in ("am", "pm") and int(hour) <= 12 else int(hour)
    return hours * 60 + int(minute or 0)


def _refusal(text: str) -> RumboError:
    return RumboError(
        "bad_hours",
        f"Cannot read “{text}” as working hours. Write them like “mon-thu 09:00-14:00, 15:00-18:00; fri 09:00-15:00”.",
        f"No entiendo el horario «{text}». Escríbelo como «lun-jue 09:00-14:00, 15:00-18:00; vie 09:00-15:00».",
    )
