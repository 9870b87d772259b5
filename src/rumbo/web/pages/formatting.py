"""Formats days, times, counts and a change's differences for a page, in the reader's language."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import takewhile
from re import findall
from typing import NamedTuple
from zlib import crc32

from babel.dates import format_date
from babel.numbers import format_decimal

from rumbo.messages import Language, current_language, say
from rumbo.operations.project import change_labels
from rumbo.operations.project.change_labels import DateWording, Difference
from rumbo.operations.project.results import ChangeInfo


@lru_cache(maxsize=4096)
def _written(day: date, pattern: str, language: Language) -> str:
    return format_date(day, pattern, locale=language)


def dated(day: date, en: str, es: str | None = None) -> str:
    """The day in a CLDR pattern."""
    return _written(day.date() if isinstance(day, datetime) else day, say(en, es or en), current_language())


def short_day(day: date, today: date) -> str:
    """The year is left out when it is this one."""
    return dated(day, "d MMM" if day.year == today.year else "d MMM y")


def week_day(day: date, today: date) -> str:
    return f"{dated(day, 'EEE')} {short_day(day, today)}"


def near_day(day: date, today: date) -> str:
    names = {-1: say("yesterday", "ayer"), 0: say("today", "hoy"), 1: say("tomorrow", "mañana")}
    return names.get(day.toordinal() - today.toordinal()) or week_day(day, today)


def days_between(first: date, last: date, today: date) -> str:
    if first == last:
        return short_day(first, today)
    same_month = (first.year, first.month) == (last.year, last.month)
    return (
        f"{first.day}–{short_day(last, today)}"
        if same_month
        else " – ".join(short_day(each, today) for each in (first, last))
    )


def stretch(start: datetime, end: datetime, all_day: bool, today: date) -> str:
    if all_day:
        return " – ".join(dict.fromkeys(week_day(each, today) for each in (start, end - timedelta(days=1))))
    if start.date() == end.date():
        return f"{week_day(start, today)}, {start:%H:%M}–{end:%H:%M}"
    return f"{week_day(start, today)}, {start:%H:%M} – {week_day(end, today)}, {end:%H:%M}"


def number(amount: float) -> str:
    return format_decimal(amount, locale=current_language())


def counted(amount: float, en: str, es: str) -> str:
    """`counted(2, "task|tasks", "tarea|tareas")` is "2 tasks"."""
    return f"{number(amount)} {say(en, es).split('|')[amount != 1]}"


def initials(name: str) -> str:
    return "".join(word[0] for word in name.split()[:2]).upper()


def hue(name: str) -> int:
    """One of the stylesheet's six colours for people, always the same for a name."""
    return crc32(name.encode()) % 6


@dataclass(frozen=True)
class _PageDates(DateWording):
    today: date

    def day(self, day: date) -> str:
        return short_day(day, self.today)

    def days(self, first: date, last: date | None) -> str:
        return days_between(first, last or first, self.today)

    def stretch(self, start: datetime, end: datetime, all_day: bool) -> str:
        return stretch(start, end, all_day, self.today)


class TextEdit(NamedTuple):
    """Two texts as what they start and end with alike, and what each has between."""

    start: str
    removed: str
    added: str
    end: str


def differences(change: ChangeInfo, today: date) -> list[Difference]:
    return change_labels.differences(change, _PageDates(today), with_titles=True)


def text_edit(before: str, after: str, by_lines: bool = False) -> TextEdit:
    """In whole words, or in whole lines."""
    old, new = (f"{each}\n".splitlines(True) if by_lines else findall(r"\s+|\S+", each) for each in (before, after))
    first = _alike(old, new)
    last = _alike(old[first:][::-1], new[first:][::-1])
    parts = (old[:first], old[first : len(old) - last], new[first : len(new) - last], old[len(old) - last :])
    return TextEdit(*map("".join, parts))


def _alike(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
