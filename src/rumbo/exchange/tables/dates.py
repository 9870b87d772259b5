"""Dates in cells. Whether the day or the month comes first is settled by the whole column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from rumbo.exchange.tables.table import Line, Table
from rumbo.language.dates.names import month_name, weekday_name
from rumbo.language.words import fold

_MONTHS = {
    name[:length]: month
    for month in range(1, 13)
    for name in (fold(month_name(month, "en")), fold(month_name(month, "es")))
    for length in range(3, len(name) + 1)
} | {"set": 9, "setiembre": 9}
_WEEKDAYS = "|".join(fold(weekday_name(day, language))[:3] for day in range(7) for language in ("en", "es"))
_CLOCK = re.compile(r"(?:[\s,t]|at|a las)+(\d{1,2}):(\d\d)(?::\d\d)?\s*(?:([ap])\.?\s?m\.?|h)?$")
_FIGURES = re.compile(rf"(?:(?:{_WEEKDAYS})[a-z]*[.,]?\s+)?(\d{{1,2}})[-/. ](\d{{1,2}})[-/. ](\d{{4}}|\d\d)")
_NO_YEAR = re.compile(r"(\d{1,2})/(\d{1,2})")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ](\d{1,2})[-/. ](\d{1,2})")
_NAMED = re.compile(
    rf"(?:(?:{_WEEKDAYS})[a-z]* )??(?:(\d{{1,2}}) ([a-z]+)|([a-z]+) (\d{{1,2}})) (\d{{4}}|\d\d)"  # After _LITTLE.
)
_LITTLE = re.compile(r"(?:[\s,./-]|\b(?:del?|of)\b|(?<=\d)(?:st|nd|rd|th)\b)+")
_SHOWN_ORDER = re.compile(r"\b(?:(dd?[-/.]mm?)|mm?[-/.]dd?)[-/.][ya]{2}", re.IGNORECASE)
_SERIAL = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_LONGEST = 80


class Dates:
    """A column that does not show its order takes that of the table's other dates, or else the country's."""

    def __init__(self, table: Table, fields: Iterable[str]) -> None:
        self._table = table
        self._day_first = {field: self._order(field) for field in fields if field in table}
        orders = set(self._day_first.values()) - {None}
        self._usual = orders.pop() if len(orders) == 1 else None

    def exact(self, line: Line, field: str) -> str | None:
        """In ISO 8601, or None if the cell spells out no day, month and year."""
        if not (text := self._table.value(line, field)) or len(text) > _LONGEST:
            return None
        with suppress(ValueError):
            parsed = datetime.fromisoformat(text)
            return parsed.isoformat() if ":" in text else parsed.date().isoformat()
        written, clock = _without_clock(text)
        try:
            day = self._day(line, field, written)
            if day and clock:
                hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
                return datetime.combine(day, time(hour, int(clock[2]))).isoformat()
        except ValueError:
            raise self._table.refusal(
                line, field, "is not a date that exists. Correct it.", "no es una fecha que exista. Corrígela."
            ) from None
        return day.isoformat() if day else None

    def text(self, line: Line, field: str) -> str | None:
        """A phrase is left for the importer, which knows what day it is."""
        exact, text = self.exact(line, field), self._table.value(line, field)
        if not exact and (found := _NO_YEAR.fullmatch(text)):
            first, second = int(found[1]), int(found[2])
            day_first = self._is_day_first(field, text, first, second)
            day, month = (first, second) if day_first else (second, first)
            if day_first is not None and 1 <= month <= 12:
                return f"{day} {month_name(month, 'en')}"
        if not exact and text and not re.search(r"[^\W\d]|/", text):
            raise self._table.refusal(
                line, field, "is not a date. Write it as YYYY-MM-DD.", "no es una fecha. Escríbela como AAAA-MM-DD."
            )
        return exact or text or None

    def _day(self, line: Line, field: str, text: str) -> date | None:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, found.groups()))
        if _SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))
        if found := _FIGURES.fullmatch(text):
            first, second = int(found[1]), int(found[2])
            day_first = self._is_day_first(field, text, first, second)
            if day_first is None and first != second and max(first, second) <= 12:
                raise self._table.refusal(
                    line,
                    field,
                    "is ambiguous: no date in the column shows whether the day or the month comes first. "
                    "Write the dates as YYYY-MM-DD.",
                    "es ambigua: ninguna fecha de la columna aclara si va primero el día o el mes. "
                    "Escribe las fechas como AAAA-MM-DD.",
                    "ambiguous_date",
                )
            return date(_year(found[3]), *((second, first) if day_first else (first, second)))
        found = _NAMED.fullmatch(_LITTLE.sub(" ", text).strip())
        if found and (month := _MONTHS.get(found[2] or found[3])):
            return date(_year(found[5]), month, int(found[1] or found[4]))
        return None

    def _is_day_first(self, field: str, text: str, first: int, second: int) -> bool | None:
        shown = self._usual if self._day_first[field] is None else self._day_first[field]
        if shown is None and self._table.country and first != second and max(first, second) <= 12:
            from rumbo.language.dates.understanding import puts_month_first

            self._table.read_by_country = self._table.read_by_country or text
            return not puts_month_first(self._table.country)
        return shown

    def _order(self, field: str) -> bool | None:
        shown: dict[bool, Line] = {}
        for line in self._table.lines:
            text = _without_clock(self._table.value(line, field)[:_LONGEST])[0]
            found = _FIGURES.fullmatch(text) or _NO_YEAR.fullmatch(text)
            if found and (int(found[1]) > 12) != (int(found[2]) > 12):
                day_first = int(found[1]) > 12
                if other := shown.get(not day_first):
                    raise self._table.refusal(
                        line,
                        field,
                        f"has its day and month the other way round from row {other.number}. "
                        "Write the dates as YYYY-MM-DD.",
                        f"lleva el día y el mes al revés que la fila {other.number}. "
                        "Escribe las fechas como AAAA-MM-DD.",
                        "ambiguous_date",
                    )
                shown.setdefault(day_first, line)
        return next(iter(shown), self._order_in_heading(field))

    def _order_in_heading(self, field: str) -> bool | None:
        found = _SHOWN_ORDER.search(self._table.headings[self._table.columns[field][0]])
        return bool(found[1]) if found else None


def _without_clock(text: str) -> tuple[str, re.Match[str] | None]:
    text = " ".join(fold(text).split())
    clock = _CLOCK.search(text)
    return text[: clock.start()] if clock else text, clock


def _year(digits: str) -> int:
    """Two digits are read as POSIX reads them."""
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= 69 else 2000)
