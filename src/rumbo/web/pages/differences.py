"""What a change did to a record, field by field, as a page shows it."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import takewhile
from re import findall
from typing import NamedTuple

from rumbo.operations.project import change_labels
from rumbo.operations.project.change_labels import DateWording, Difference
from rumbo.operations.project.results import ChangeInfo
from rumbo.web.pages import wording


@dataclass(frozen=True)
class _PageDates(DateWording):
    today: date

    def day(self, day: date) -> str:
        return wording.short_day(day, self.today)

    def days(self, first: date, last: date | None) -> str:
        return wording.days_between(first, last or first, self.today)

    def stretch(self, start: datetime, end: datetime, all_day: bool) -> str:
        return wording.stretch(start, end, all_day, self.today)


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
