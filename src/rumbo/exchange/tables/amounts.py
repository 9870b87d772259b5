"""Numbers and lengths of time in cells, with a decimal point or a decimal comma."""

import re

from rumbo.exchange.tables.table import Line, Table
from rumbo.language.words import fold
from rumbo.project.records import Duration

HOURS_A_DAY = 8
UNITS = ("days", "weeks", "months", "hours", "minutes")
_NUMBER = r"\d[\d.,]*(?:e[+-]?\d+)?|[.,]\d+"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]*)[\s?.]*")
_OF_WORK = re.compile(r"\b(?:work(?:ing)?|business)\b|\s(?:habil(?:es)?|laborables?|laboral(?:es)?|de trabajo)\b")
_THOUSAND_OR_NOT = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_UNITS = {
    name: size
    for names, size in (
        ("seconds", Duration(1 / 3600, "hours")),
        ("m min mins minute minutes minuto minutos", Duration(1 / 60, "hours")),
        ("h hs hr hrs hour hours hora horas", Duration(1, "hours")),
        ("d day days workday workdays dia dias jornada jornadas", Duration(1)),
        ("w wk wks week weeks sem sems semana semanas", Duration(5)),
        ("mo mon mons month months ms mss mes meses", Duration(20)),
    )
    for name in names.split()
}
_COUNTS = {
    word: count
    for language in (
        "one two three four five six seven eight nine ten",
        "un dos tres cuatro cinco seis siete ocho nueve diez",
    )
    for count, word in enumerate(language.split(), 1)
} | {"a": 1, "an": 1, "una": 1}


def unit_called(word: str) -> str | None:
    """The plural, in English, of the unit that a word such as "hrs" or "semana" names."""
    return next((unit for unit in UNITS if _UNITS[unit] == _UNITS.get(word)), None)


def number_text(value: float) -> str:
    """Never with three decimals, which could be read as thousands."""
    text = repr(float(value)).removesuffix(".0")
    return f"{text}0" if _THOUSAND_OR_NOT.fullmatch(text) else text


def read_length(text: str, unit: str, decimal_mark: str = ".") -> Duration | None:
    """ "3", "2,5 días", "1w 2d" or "1:30". A bare number is in `unit`."""
    text = _OF_WORK.sub("", fold(text.replace("½", " 1/2"))).strip()
    text = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", _in_figures(text))
    if clock := re.fullmatch(r"(\d{1,5}):([0-5]\d)(?::00)?", text):
        return Duration(int(clock[1]) + int(clock[2]) / 60, "hours")
    parts, position = [], 0
    while found := _PART.match(text, position):
        size, amount = _UNITS.get(found[2] or unit), _number(found[1], decimal_mark)
        if size is None or amount is None or (not found[2] and found[0] != text):
            return None
        parts.append(Duration(amount * size.amount, size.unit))
        position = found.end()
    if not parts or position < len(text):
        return None
    if all(part.unit == "days" for part in parts):
        return Duration(sum(part.amount for part in parts))
    hours = sum(part.amount * (HOURS_A_DAY if part.unit == "days" else 1) for part in parts)
    return Duration(hours if unit == "hours" else round(hours, 6), "hours")


def _in_figures(text: str) -> str:
    """ "half a day", "two weeks", «día y medio» and "1 1/2 days" with a number before each unit."""
    if text.replace(".", "").isdecimal() or len(text) > 100:
        return text
    text = re.sub(r"\b(?:(\d+) +)?([13])[/⁄]([24])\b(?: (?:of )?an?\b| de\b)?", _fraction, text)
    text = re.sub(r"\b(?:an? )?half(?:[ -]an?\b)?[ -]?(?=[dhwm])|^medi[oa] ", "0.5 ", text)
    text = re.sub(r"^[a-z]+\b(?=[ -][a-z0])", lambda word: str(_COUNTS.get(word[0], word[0])), text)
    text = re.sub(r"^(\d+)-(?=[a-z])", r"\1 ", text)
    if half := re.fullmatch(r"(?:(\d+) )?(?:([a-z]+) (?:and a half|y medi[oa])|and 0.5 ([a-z]+))", text):
        return f"{half[1] or 1}.5 {half[2] or half[3]}"
    return text


def _fraction(found: re.Match[str]) -> str:
    return str(int(found[1] or 0) + int(found[2]) / int(found[3]))


def _number(digits: str, decimal_mark: str) -> float | None:
    grouped = _GROUPED.fullmatch(digits)
    if grouped and not (_THOUSAND_OR_NOT.fullmatch(digits) and grouped[1] == decimal_mark):
        digits = digits.replace(grouped[1], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return None


class Lengths:
    """A column of lengths. Its other numbers tell whether 1,200 has decimals."""

    def __init__(self, table: Table, field: str) -> None:
        self._table, self._field = table, field
        numbers = (each for line in table.lines for each in re.findall(_NUMBER, table.value(line, field)))
        marks = {
            found[1]
            for number in numbers
            if not _THOUSAND_OR_NOT.fullmatch(number) and (found := re.search(r"([.,])\d+$", number))
            if number.count(found[1]) == 1
        }
        self._mark = marks.pop() if len(marks) == 1 else None

    def at(self, line: Line, unit: str) -> Duration | None:
        if not (text := self._table.value(line, self._field)):
            return None
        if not self._mark and any(map(_THOUSAND_OR_NOT.fullmatch, re.findall(_NUMBER, text))):
            raise self._table.refusal(
                line,
                self._field,
                "could have thousands or decimals. Write it without the separator, or with a fourth decimal.",
                "puede llevar miles o decimales. Escríbelo sin separador o con un cuarto decimal.",
            )
        if length := read_length(text, unit, self._mark or "."):
            return length
        raise self._table.refusal(
            line,
            self._field,
            "is not a length of time. Write it like 3, 2.5, “3 days” or “4 h”.",
            "no es una duración. Escríbela como 3, 2,5, «3 días» o «4 h».",
        )
