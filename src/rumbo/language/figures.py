"""The figures of a sentence: each with its value, its unit and how exact it claims to be."""

import re
from dataclasses import replace

from rumbo.language.date_mentions import find_dates, read_year
from rumbo.language.figure import Bound, Figure
from rumbo.language.numerals import SCALES, Numeral, read_numeral, read_roman
from rumbo.language.tokenizer import Tokens, scan
from rumbo.language.units import HOURS, METRES, PERCENT, TIMES, Unit, currency_before, unit_after
from rumbo.messages import Language

_HEDGES: dict[Bound, str] = {
    "about": """about, around, roughly, approximately, approximate, approx ., approx, some, circa, ~, ≈,
        estimated, close to, near, unos, unas, alrededor de, aproximadamente, cerca de, en torno a, ronda,
        rondan, rondo, rondaba, aprox .""",
    "almost": "nearly, almost, just under, casi, poco menos de, algo menos de",
    "above": """more than, over, above, exceeding, exceeded, exceeds, exceed, in excess of, upwards of, just over,
        greater than, higher than, >, mas de, por encima de, superior a, superiores a, supera, supero, superan,
        superaron, superaba, mayor que, mayores de, algo mas de, poco mas de""",
    "at least": "at least, no less than, no fewer than, ≥, al menos, por lo menos, como minimo, no menos de",
    "below": """less than, fewer than, under, below, lower than, <, menos de, por debajo de, inferior a, inferiores a,
        menor que, menores de""",
    "up to": "up to, as many as, as much as, at most, no more than, ≤, hasta, como maximo, no mas de",
}
_BOUNDS = {" ".join(hedge.split()): bound for bound, hedges in _HEDGES.items() for hedge in hedges.split(",")}
_ARTICLES = {"a", "an", "the", "el", "la", "los", "las", "un", "una"}
_MULTIPLES = {
    **dict.fromkeys(("twice", "doubled", "doubling", "doble", "duplico", "duplicaron", "duplicado"), 2),
    **dict.fromkeys(("thrice", "tripled", "tripling", "triplico", "triplicaron", "triplicado"), 3),
    **dict.fromkeys(("quadrupled", "cuadruplico", "cuadruplicaron", "cuadruplicado"), 4),
}
_PAIRS = {"both", "ambos", "ambas", "pair", "couple", "par"}
_RANGE_JOINTS = {"-", "to", "a", "al", "and", "y", "or", "o", "hasta", "y el", "a los", "y los", "hasta los"}
_LABEL_SCALES = SCALES | {"thousands": 1e3, "miles": 1e3, "millions": 1e6, "billions": 1e9, "000": 1e3, "000s": 1e3}
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9}
_CODE_AND_SCALE = re.compile(r"\b(?:(EUR|USD|GBP|CHF)(m|k|bn)|([kmKM])(EUR|USD|GBP|CHF))\b")
_BEFORE_A_VALUE = {"", ":", "|", ";", "was", "were", "is", "are", "of", "to", "de", "fue", "fueron", "es", "son"}
_AFTER_A_VALUE = {"", "|", ";", ".", ",", "in", "for", "at", "and", "en", "y"}
_NOT_A_COUNT = {"second", "segundo", "punto", "point", "pie", "peso", "grado", "degree", "franco"}


def read_figures(text: str, language: Language, mark: str | None = None) -> list[Figure]:
    """The figures of a text, in order. `mark` is the decimal mark of the passage or column that it is from."""
    return find_figures(scan(text, mark), language)


def find_figures(tokens: Tokens, language: Language) -> list[Figure]:
    dates = list(find_dates(tokens, language))
    taken = {index for date in dates for index in range(date.start, date.end)}
    figures: list[Figure] = []
    index = 0
    while index < len(tokens):
        figure = None if index in taken else _figure_at(tokens, index, language)
        if (
            figure
            and figures
            and tokens.phrase(figures[-1].end, min(figure.start, figures[-1].end + 3)) in _RANGE_JOINTS
        ):
            figures[-1], figure = _as_range(tokens, figures[-1], figure)
        if figure:
            figures.append(figure)
        index = figure.end if figure else index + 1
    placed = (replace(each, span=(tokens[each.start].start, tokens[each.end - 1].end)) for each in (*dates, *figures))
    return sorted(placed, key=lambda figure: figure.start)


def unit_of_label(label: str) -> tuple[Unit | None, float]:
    """The unit and scale that a column's heading or a table's note gives its figures: "Sales (EUR million)"."""
    tokens = scan(_CODE_AND_SCALE.sub(lambda found: " ".join(filter(None, found.groups())), label))
    unit, scale, is_note = None, 1.0, False
    for index, (_, word, _, _) in enumerate(tokens):
        if word in ("except", "excepto", "salvo", "unless"):
            break
        found = None if word in ("de", "of", "-") else unit_after(tokens, index)
        is_money = bool(found and found[0].is_money)
        is_note |= is_money or word in ("(", "[", ",", "in", "en", "%", "000") or word.startswith(("mill", "thousand"))
        follows_number = tokens.word(index - 1)[:1].isdecimal() and not read_year(tokens, index - 1)
        if factor := _scale_in_label(tokens, index, is_note):
            scale *= 1 if follows_number or factor == scale else factor
        elif found and is_note and not follows_number and _is_unit_in_label(tokens, index, found):
            unit = found[0] if unit is None or (unit.may_be(found[0]) and unit.measure == "SIGN") else unit
    return unit, scale


def _scale_in_label(tokens: Tokens, index: int, is_note: bool) -> float | None:
    word = tokens.word(index)
    if word in _MONEY_SCALES:
        beside = (unit_after(tokens, index - 1) if index else None, unit_after(tokens, index + 1))
        is_scale = any(each and each[0].is_money for each in beside) or (is_note and tokens[index].text == "M")
        return _MONEY_SCALES[word] if is_scale else None
    if word == "miles":
        return 1e3 if tokens.word(index + 1) == "de" or tokens.word(index - 1) == "en" else None
    return _LABEL_SCALES.get(word) if is_note else None


def _is_unit_in_label(tokens: Tokens, index: int, found: tuple[Unit, int]) -> bool:
    """Not the year of "(year ended March)", nor that of "(€ per year)"."""
    is_whole = tokens.word(found[1]) in ("", ")", "]", ",", "/", "per", "por")
    return (
        found[0].is_money
        or found[0] == PERCENT
        or (is_whole and tokens.word(index - 1) in ("(", "[", ",", "in", "en", "de", "of"))
    )


def _figure_at(tokens: Tokens, index: int, language: Language) -> Figure | None:
    numeral = read_numeral(tokens, index, language)
    if numeral is None:
        return _without_numeral(tokens, index)
    if numeral.form == "ordinal":
        ordinal = Figure(index, numeral.end, "ordinal", numeral.values, spelled=numeral.spelled)
        return replace(ordinal, is_incidental=numeral.spelled)
    if tokens.phrase(index, index + 3) == "24 / 7":
        return Figure(index, index + 3, "code", (0,))
    if numeral.form == "fraction":
        share = Figure(index, numeral.end, "amount", (100 * numeral.values[0],), unit=PERCENT, is_fraction=True)
        return _hedged(tokens, replace(share, spelled=numeral.spelled))
    figure = _amount(tokens, index, numeral)
    is_bare = figure.unit is None and numeral.end == index + 1
    if is_bare and read_year(tokens, index) and not figure.is_negative:
        return replace(figure, kind="year")
    if tokens.word(index) in ("un", "una", "uno", "one") and numeral.end == index + 1:
        if figure.unit == TIMES or (tokens.word(index) in ("un", "una") and (is_bare or _is_no_count(tokens, index))):
            return None
        figure = replace(figure, is_incidental=figure.unit is None or figure.unit.measure == "time")
    return _hedged(tokens, _in_brackets(tokens, figure))


def _is_no_count(tokens: Tokens, article: int) -> bool:
    """As in "a second supplier" and «un punto de partida», but not «un punto porcentual» or "a second."."""
    following = tokens.word(article + 2)
    return tokens.word(article + 1) in _NOT_A_COUNT and following.isalpha() and following != "porcentual"


def _without_numeral(tokens: Tokens, index: int) -> Figure | None:
    text, word = tokens[index].text, tokens[index].word
    if word in _MULTIPLES:
        multiple = Figure(index, index + 1, "amount", (_MULTIPLES[word],), unit=TIMES, spelled=True)
        return _hedged(tokens, multiple)
    if word in _PAIRS:
        return Figure(index, index + 1, "amount", (2,), spelled=True, is_incidental=True)
    found = unit_after(tokens, index + 1) if word in ("a", "an") and not _is_no_count(tokens, index) else None
    if found and found[0].measure == "time":
        return Figure(index, found[1], "amount", (1,), unit=found[0], spelled=True, is_incidental=True)
    if re.fullmatch("[QT][1-4]", text):
        return Figure(index, index + 1, "ordinal", (int(text[1]),))
    if word[0].isdecimal():
        return Figure(index, index + 1, "code", (0,))
    follows_name = index > 0 and tokens[index - 1].text.istitle() and tokens.word(index + 1) != "."
    if (len(text) > 1 or (follows_name and text == "I" and index > 1)) and (number := read_roman(text)):
        return Figure(index, index + 1, "ordinal", (number,), spelled=True)
    return None


def _amount(tokens: Tokens, start: int, numeral: Numeral) -> Figure:
    unit, end = unit_after(tokens, numeral.end) or (None, numeral.end)
    if read_year(tokens, start) and tokens.word(numeral.end) in ("de", "of", "-") and unit != HOURS:
        unit, end = None, numeral.end
    if unit and tokens.phrase(end, end + 2) in ("y medio", "y media"):
        numeral, end = replace(numeral, values=(numeral.values[0] + 0.5,), step=0.1), end + 2
    currency = currency_before(tokens, start)
    if unit == METRES and tokens.word(numeral.end) == "m":
        if currency:
            numeral, unit = numeral.scaled(1e6, end), None
        elif tokens.is_joined(numeral.end):
            numeral = replace(numeral, values=(numeral.values[0], numeral.values[0] * 1e6))
    # In «5 € 6 €» and "$5 (2019)", the sign already has its number.
    if currency and not (tokens.word(currency[1] - 1)[:1].isdecimal() and not tokens.is_joined(start)):
        start, unit = currency[1], unit if unit and unit.is_money else currency[0]
    is_negative = tokens.word(start - 1) == "-" and tokens.is_joined(start)
    if is_negative and unit is None and (currency := currency_before(tokens, start - 1)):
        is_negative = not tokens.word(currency[1] - 1)[:1].isdecimal()  # "$-5", but «5 €-6 €».
        start, unit = (currency[1], currency[0]) if is_negative else (start, unit)
    elif is_negative := is_negative and (not tokens.is_joined(start - 1) or tokens.word(start - 2) in "(|"):
        start -= 1
    return Figure(
        start,
        end,
        "amount",
        numeral.values,
        numeral.step,
        unit,
        spelled=numeral.spelled,
        is_negative=is_negative,
        scale=numeral.scale,
    )


def _in_brackets(tokens: Tokens, figure: Figure) -> Figure:
    """Accountants' minus: $(300), (4.2)% or a cell of (€300). In "the fee (€300) is due", it is an aside."""
    start, end = figure.start - 1, figure.end + 1
    if (tokens.word(start), tokens.word(figure.end)) != ("(", ")") or figure.spelled:
        return figure
    if figure.scale == 1 and (scale := SCALES.get(tokens.word(end))):
        figure, end = figure.scaled(scale), end + 1
    before, after = currency_before(tokens, start), unit_after(tokens, end)
    if before and not figure.unit and not tokens.word(before[1] - 1)[:1].isdecimal():
        return replace(figure, start=before[1], end=end, unit=before[0], is_negative=True)
    if tokens.word(start - 1) not in _BEFORE_A_VALUE and tokens.word(end) != "%":
        return figure
    if after and not figure.unit:
        return replace(figure, start=start, end=after[1], unit=after[0], is_negative=True)
    is_value = tokens.word(end) in _AFTER_A_VALUE or figure.unit is not None
    return replace(figure, start=start, end=end, is_negative=True) if is_value else figure


def _hedged(tokens: Tokens, figure: Figure) -> Figure:
    for end in (figure.start, figure.start - (tokens.word(figure.start - 1) in _ARTICLES)):
        for start in range(max(end - 3, 0), end):
            phrase = re.sub(r"\b(de|a)l$", r"\1", tokens.phrase(start, end))
            if phrase in _BOUNDS:
                return replace(figure, start=start, bound=_BOUNDS[phrase])
    if tokens.phrase(figure.end, figure.end + 2) in ("or more", "o mas") or tokens.word(figure.end) == "+":
        return replace(figure, bound="at least")
    return figure


def _as_range(tokens: Tokens, first: Figure, last: Figure) -> tuple[Figure, Figure]:
    """The two ends share what only one of them says: "$3-5 million", «1038-40»."""
    is_dashed = tokens.word(first.end) == "-"
    if first.kind == "year":
        if is_dashed and re.fullmatch(r"\d\d", tokens.phrase(last.start, last.end)):
            year = first.value // 100 * 100 + last.value
            if year > first.value:
                return first, replace(last, kind="year", values=(year, last.value))
            return first, replace(last, kind="month" if last.value <= 12 else last.kind)
        return first, last
    if first.kind != "amount" or last.kind != "amount" or first.is_incidental:
        return first, last
    if last.scale > 1 and first.scale == 1 and (first.unit is None or first.unit.is_money):
        scaled = first.scaled(last.scale)
        likelier, other = (scaled, first) if scaled.value <= 3 * last.value else (first, scaled)
        first = replace(likelier, values=likelier.values + other.values)
    if is_dashed and last.unit is None:
        last = replace(last, unit=first.unit)
    return replace(first, unit=first.unit or last.unit), last
