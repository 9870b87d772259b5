"""Dates that running text mentions, taken apart into days, months and years."""

import re
from collections.abc import Iterator

from rumbo.language.figure import Figure
from rumbo.language.numerals import read_numeral, read_roman
from rumbo.language.tokenizer import Tokens
from rumbo.language.units import unit_after
from rumbo.messages import Language


def _numbered(*lists: str) -> dict[str, int]:
    return {name: number for names in lists for number, name in enumerate(names.split(), 1)}


_MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
) | {"setiembre": 9}
_SHORT_MONTHS = {name[:3]: number for name, number in _MONTHS.items() if name != "setiembre"} | {"sept": 9}
_WEEKDAYS = _numbered(
    "monday tuesday wednesday thursday friday saturday sunday",
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays",
    "lunes martes miercoles jueves viernes sabado domingo",
) | {"sabados": 6, "domingos": 7}
_DECADES = _numbered("tens twenties thirties forties fifties sixties seventies eighties nineties")
_BEFORE_A_MONTH = {
    "in",
    "of",
    "on",
    "by",
    "since",
    "until",
    "from",
    "to",
    "and",
    "last",
    "next",
    "early",
    "late",
}
_BEFORE_A_MONTH |= {"en", "de", "desde", "hasta", "y", "entre", ":", "-", "between", "through", "this"}
_RANGE = ("-", "al", "y", "and", "to")
_NUMERIC = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(\d\d?)[/.-](\d\d?)[/.-](\d{4})|(\d\d?)/(\d\d?)/(\d\d)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?(?::(\d\d))?")


def find_dates(tokens: Tokens, language: Language) -> Iterator[Figure]:
    """Every part of a date but a year that stands alone, which only looks like any other number."""
    for index, token in enumerate(tokens):
        word = token.word
        if word[0].isdecimal():
            yield from _in_digits(tokens, index, language)
        elif word in _MONTHS or word in _SHORT_MONTHS:
            yield from _around_month(tokens, index, language)
        elif word in _WEEKDAYS and tokens.word(index - 1) != "santo":
            yield Figure(index, index + 1, "weekday", (_WEEKDAYS[word],))
        elif word in _DECADES and word != "tens":
            yield Figure(index, index + 1, "decade", (_DECADES[word] * 10,))
        elif word in ("siglo", "siglos", "century", "centuries"):
            yield from _centuries(tokens, index, language)
        elif word in ("anos", "decada", "decadas"):
            yield from _spanish_decades(tokens, index)


def read_year(tokens: Tokens, index: int) -> int | None:
    word = tokens.word(index)
    return int(word) if len(word) == 4 and word.isdecimal() and 1000 <= int(word) <= 2100 else None


def full_year(year: int) -> int:
    return year + (0 if year > 99 else 2000 if year < 50 else 1900)


def _in_digits(tokens: Tokens, index: int, language: Language) -> Iterator[Figure]:
    word, following = tokens.word(index), tokens.word(index + 1)
    if found := _NUMERIC.fullmatch(word):
        one, other, year = (int(part) for part in found.groups() if part)
        if found[1]:
            day, month, year = year, other, one
        else:
            month_first = other > 12 or (language == "en" and one <= 12)
            day, month = (other, one) if month_first else (one, other)
        year = full_year(year)
        # 03/04/2020 is read both ways: the language does not tell London from Boston.
        either = not found[1] and language == "en" and day <= 12
        yield Figure(index, index + 1, "day", (day, month)[: 1 + either], month=None if either else month, year=year)
        yield Figure(index, index + 1, "month", (month, day)[: 1 + either], year=year)
        yield Figure(index, index + 1, "year", (year,))
    elif tokens.word(index - 1) == "fy" and re.fullmatch(r"\d\d", word):
        yield Figure(index, index + 1, "year", (full_year(int(word)),))
    elif following == "s" and tokens.is_joined(index + 1) and re.fullmatch(r"(\d\d)?\d0", word):
        yield Figure(index, index + 2, "decade", (int(word),))
    elif (found := _CLOCK.fullmatch(word)) and (found[2] or following in ("am", "pm")):
        minutes = int(found[1]) * 60 + int(found[2] or 0) + int(found[3] or 0) / 60
        if following in ("am", "pm"):
            yield Figure(index, index + 2, "time", (minutes % 720 + 720 * (following == "pm"),))
        else:
            yield Figure(index, index + 1, "time", (minutes, minutes + 720))


def _around_month(tokens: Tokens, index: int, language: Language) -> Iterator[Figure]:
    token = tokens[index]
    month = _MONTHS.get(token.word) or _SHORT_MONTHS[token.word]
    after = index + 1 + (tokens.word(index + 1) == "." and token.word not in _MONTHS)
    days = _days_before(tokens, index, language)
    if not days and language == "en":
        days = _days_after(tokens, after + (tokens.word(after) == "the"))
        after = days[-1][1] if days else after
    is_dashed = _is_dash(tokens, after)
    after += is_dashed or tokens.word(after) in (",", "de", "del", "of")
    year = None if unit_after(tokens, after + 1) else read_year(tokens, after)
    if is_dashed and days and _is_dash(tokens, index - 1) and re.fullmatch(r"\d\d", tokens.word(after)):
        year = full_year(int(tokens.word(after)))
        yield Figure(after, after + 1, "year", (year,))
    if _is_month(tokens, index, language, has_number=bool(days or year)):
        yield Figure(index, index + 1, "month", (month,), year=year)
        for start, end, day in days:
            yield Figure(start, end, "day", (day,), month=month, year=year)


def _is_dash(tokens: Tokens, index: int) -> bool:
    """As in 13-Mar-2025 and 13/mar/25."""
    return tokens.word(index) in ("-", "/") and tokens.is_joined(index) and tokens.is_joined(index + 1)


def _is_month(tokens: Tokens, index: int, language: Language, has_number: bool) -> bool:
    """Not "may" or "march" the verbs, Theresa May or Julio Cortázar."""
    token = tokens[index]
    if token.word in ("may", "march", "mar", "ago") and token.text.islower():
        return has_number and (language == "es" or _is_dash(tokens, index - 1))
    if has_number or token.word not in _MONTHS:
        return has_number
    if token.word in ("may", "march", "april", "june", "august", "julio") and not token.text.islower():
        is_surnamed = index + 1 < len(tokens) and tokens[index + 1].text.istitle()
        opens = index == 0 and token.word != "may"
        return (opens or tokens.word(index - 1) in _BEFORE_A_MONTH) and not is_surnamed
    return True


def _day_at(tokens: Tokens, start: int, language: Language) -> tuple[int, int, int] | None:
    numeral = read_numeral(tokens, start, language) if 0 <= start < len(tokens) else None
    if numeral and numeral.form != "fraction" and numeral.values[0] in range(1, 32):
        return start, numeral.end, int(numeral.values[0])
    return None


def _days_before(tokens: Tokens, month: int, language: Language) -> list[tuple[int, int, int]]:
    """«del 5 al 7 de abril», "the 5th of April"."""
    end = month - (tokens.word(month - 1) in ("de", "of") or _is_dash(tokens, month - 1))
    days: list[tuple[int, int, int]] = []
    while len(days) < 2:
        found = (_day_at(tokens, start, language) for start in (end - 3, end - 2, end - 1))
        day = next((each for each in found if each and each[1] == end), None)
        if day is None or (tokens.word(end) not in ("de", "of", *_RANGE) and not tokens.word(day[0])[0].isdecimal()):
            break
        days.append(day)
        joint = day[0] - 1 - (tokens.word(day[0] - 1) == "el")
        if tokens.word(joint) not in _RANGE:
            break
        end = joint
    return days


def _days_after(tokens: Tokens, start: int) -> list[tuple[int, int, int]]:
    days: list[tuple[int, int, int]] = []
    while len(days) < 2 and (day := _day_at(tokens, start, "en")) and not unit_after(tokens, day[1]):
        if not tokens.word(start)[0].isdecimal() or tokens.word(day[1]) in _MONTHS:
            break
        days.append(day)
        if tokens.word(day[1]) not in _RANGE:
            break
        start = day[1] + 1
    return days


def _centuries(tokens: Tokens, index: int, language: Language) -> Iterator[Figure]:
    if tokens.word(index).startswith("siglo"):
        for start in (index + 1, index + 3):
            word = tokens.word(start)
            number = int(word) if word.isdecimal() and len(word) < 3 else read_roman(word.upper())
            if number is None:
                return
            yield Figure(index if start == index + 1 else start, start + 1, "century", (number,))
            if tokens.word(start + 1) not in _RANGE:
                return
        return
    end = index - (tokens.word(index - 1) == "-")
    for start in range(max(end - 3, 0), end):
        numeral = read_numeral(tokens, start, language)
        if numeral and numeral.form == "ordinal" and numeral.end == end:
            yield Figure(start, index + 1, "century", numeral.values)
            return


def _spanish_decades(tokens: Tokens, index: int) -> Iterator[Figure]:
    """«los años ochenta», «las décadas de 1960 y 1970»."""
    start = index + 1
    while tokens.word(start) in ("de", "del", "los"):
        start += 1
    if tokens.word(index) == "anos" and (start > index + 1 or tokens.word(index - 1) != "los"):
        return
    found = []
    for position in (start, start + 2):
        numeral = read_numeral(tokens, position, "es") if position < len(tokens) else None
        if numeral is None or numeral.end != position + 1:
            break
        found.append(Figure(position, position + 1, "decade", numeral.values))
        if tokens.word(position + 1) != "y":
            break
    # «Los años 2000 y 2005» are two years.
    if tokens.word(index) != "anos" or all(decade.value % 10 == 0 for decade in found):
        yield from found
