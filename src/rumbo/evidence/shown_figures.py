"""Finds the figure of a sentence or cell that shows a calculation, and writes another value in its form."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from rumbo.evidence.formula import exact, plain_number, round_half_up
from rumbo.evidence.provenance import Calculation, ShownFigure, base_inputs, needed_for
from rumbo.evidence.scales import ONE, PERCENT, POWERS_OF_TEN, Measure, read_measure, stated_scale
from rumbo.language.figure import Figure
from rumbo.language.figures import find_figures
from rumbo.language.numerals import decimal_mark_of, digit_readings, read_numeral
from rumbo.language.tokenizer import Tokens, scan
from rumbo.language.units import Unit
from rumbo.language.words import fold
from rumbo.messages import Language, say

_DIGITS = re.compile(r"\d{1,3}(?:[ \xa0\u2009\u202f]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
# What is written against a figure's digits, and so is shown with them.
_PREFIX = re.compile(r"(?:(?<![\w%)€$])[-−–+(])?(?:(?<!\d)(?<!\d\s)(?:[A-Z]{0,2}\$|[€£¥]|\b[A-Z]{3}\b)\s?[-−(]?)?$")
_FALL = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|down\b|lower|less\b|fewer|loss|los[et]|negativ|shr[aiu]nk|cut|reduc|below"
    r"|short|deficit|outflow|burn|minus|contract(?:ed|ion)|sav(?:e|ing)|cheaper|smaller|slip|narrow|used\b|under|behind"
    r"|ca(?:e|y|id)|baj[aoe]|descen|descien|dismin|menos\b|menor|perd|pierd|inferior|redu[jz]|ahorr|debajo|retroce"
    r"|recort|barat|dip|weak|halv|mitad|slid|slump|plung|tumbl|ero[ds]|eas(?:ed|ing)|worse|deterior|trail|lag|off\b|shed"
    r"|merm|desplom|empeor|contra[ejc]|falta|peor)"
)
_RISE = re.compile(
    r"\b(?:r[io]se|rising|gr[eo]w|increas|up\b(?! to)|higher|gain|more\b(?! than)|climb|jump"
    r"|sub[ei]|crec|aument|increment|mas\b(?! de)|mayor|superior)"
)
_CHANGE = re.compile(r"\b(?:change|growth|variacion|cambio|crecimiento)\b")
_LEVEL = re.compile(r"\b(?:to|from|at|of only|a|al|hasta|desde|del?)(?: (?:el|los|un|about|unos))? ?$")


class NumberReading(NamedTuple):
    """One way to read some digits: "1,500" has two."""

    number: Fraction
    places: int
    decimal_mark: str


@dataclass(frozen=True, kw_only=True)
class PrintedFigure:
    """A figure as it stands in a text. `digits` is the part of it that a new value replaces."""

    start: int
    end: int
    digits: tuple[int, int]
    readings: tuple[NumberReading, ...]
    scale: Fraction
    """That of its own words: a million, or a hundredth for a percentage."""
    unit: Unit | None
    bound: str | None
    sign: str
    """ "-", "+", "(" for accounting brackets, or nothing."""
    is_year: bool

    @property
    def is_negative(self) -> bool:
        return self.sign in ("-", "(")


@dataclass(frozen=True)
class ShownFigures:
    """`figures` include inputs that are shown without being cited. `missing` says, by name, why no figure shows one."""

    figures: tuple[ShownFigure, ...]
    missing: dict[str, str]


def find_shown(
    text: str,
    names: Sequence[str],
    calculations: Sequence[Calculation],
    language: Language,
    *,
    cell: int | None = None,
    context: str = "",
) -> ShownFigures:
    """The figures of `text` that show the calculations or inputs that it cites, within their rounding, scale and sign.

    For a table's cell, give its number, and as `context` its column's heading, its row's label and the caption.
    """
    by_name = {each.name: each for each in calculations}
    printed = printed_figures(text, language)
    place = _Place(text, context, cell is not None)
    taken: dict[PrintedFigure, str] = {}
    missing = {}
    for name in dict.fromkeys(names):
        if name not in by_name:
            missing[name] = say(f"Nothing is called “{name}”.", f"Nada se llama «{name}».")
            continue
        fitting = [fit.figure for fit in place.fits(printed, by_name[name]) if place.has_sign(fit)]
        if free := [figure for figure in fitting if figure not in taken]:
            taken[free[0]] = name
        elif not fitting:
            missing[name] = _why_not(by_name[name], bool(place.fits(printed, by_name[name])))
    used = [*needed_for(names, calculations), *map(Calculation.of_input, base_inputs(names, calculations))]
    for calculation in (each for each in used if each.name not in names):
        for fit in place.fits([each for each in printed if each not in taken and not each.is_year], calculation):
            # A short number that merely comes near an input is some other figure.
            is_telling = not fit.error or len(plain_number(fit.reading.number).strip("0.")) > 2
            if is_telling and calculation.name not in taken.values() and _has_same_unit(fit):
                taken[fit.figure] = calculation.name
    shown = (ShownFigure(calculation=name, start=it.start, end=it.end, cell=cell) for it, name in taken.items())
    return ShownFigures(tuple(sorted(shown, key=lambda each: each.start)), missing)


def rewritten(
    text: str, shown: ShownFigure, old: Calculation, value: float, language: Language, context: str = ""
) -> str | None:
    """What takes the place of a shown figure for a new value: "$4.1 billion" becomes "$4.6 billion"."""
    printed = [each for each in printed_figures(text, language) if each.start < shown.end and shown.start < each.end]
    fit = next(iter(_Place(text, context, shown.cell is not None).fits(printed, old)), None)
    if fit is None:
        return None
    figure, (start, end) = fit.figure, fit.figure.digits
    number = abs(exact(value)) * read_measure(old.unit).scale / fit.scale
    digits = _digits(number, _places(fit, number), fit, text[start:end])
    before, after = text[figure.start : start], text[end : figure.end]
    if not text[start:end][-1].isdecimal():
        digits += "%" * (figure.scale == PERCENT and not after)
    # Where a word carries the sign, as in "fell 12%", only a change of direction needs a minus.
    is_negative = value < 0 if figure.sign else value * (old.value or 1) < 0
    if figure.sign and is_negative != figure.is_negative:
        before, after = re.sub(r"[-−–+(]", "", before), after.replace(")", "")
    minus = "-" if is_negative and not figure.is_negative else ""
    return f"{text[shown.start : figure.start]}{minus}{before}{digits}{after}{text[figure.end : shown.end]}"


def printed_figures(text: str, language: Language) -> list[PrintedFigure]:
    """The amounts of a text, in order. Dates, codes and ordinals are not among them."""
    tokens = scan(text)
    amounts = (each for each in find_figures(tokens, language) if each.kind in ("amount", "year"))
    return [printed for figure in amounts if (printed := _printed(text, tokens, figure, language))]


def readings_of(digits: str, language: Language) -> tuple[NumberReading, ...]:
    """The likeliest in this language first."""
    digits, usual = "0" * digits.startswith(".") + digits, "," if language == "es" else "."
    found = (
        NumberReading(Fraction(each), len(each.partition(".")[2]), decimal_mark_of(digits, each) or usual)
        for each in digit_readings(digits)
    )
    return tuple(sorted(found, key=lambda each: each.decimal_mark != usual))


def _printed(text: str, tokens: Tokens, figure: Figure, language: Language) -> PrintedFigure | None:
    start, end = tokens[figure.start].start, tokens[figure.end - 1].end
    unit, value = figure.unit, exact(abs(figure.value))
    digits = None if figure.is_fraction else _DIGITS.search(text, start, end)
    if digits:
        span, readings = digits.span(), readings_of(digits[0], language)
        # The reader of figures knows that «1.200 €» is no price in thousandths, even in English.
        readings = tuple(sorted(readings, key=lambda each: not math.isclose(each.number * figure.scale, figure.value)))
        ratios = [Fraction(round(value / each.number)) for each in readings if each.number]
        worded = max(stated_scale(text[span[1] : end]), ONE)
        scale = worded if worded in ratios else next((each for each in ratios if each in POWERS_OF_TEN), ONE)
    else:
        words = [each for each in tokens[figure.start : figure.end] if each.text.isalnum() or each.text in "/½¼¾⅓⅔"]
        last = words[-1 - (len(words) > 1 and unit is not None and not figure.is_fraction)]
        numerals = (tokens[it] for it in range(figure.start, figure.end) if read_numeral(tokens, it, language))
        span = (min(next(numerals, last).start, last.start), last.end)
        readings, scale = (NumberReading(value, 0, "," if language == "es" else "."),), ONE
    if unit and unit.measure in ("percent", "points"):
        scale *= PERCENT * exact(unit.size)
    prefix = _PREFIX.search(text, max(start - 1, span[0] - 8, 0), span[0])
    if not readings or prefix is None:
        return None
    sign = ("(" if ")" in text[start:end] else "-") if figure.is_negative else "+" * prefix[0].startswith("+")
    return PrintedFigure(
        start=prefix.start() + (not sign and prefix[0].startswith(("(", "-", "−", "–"))),
        end=end,
        digits=span,
        readings=readings,
        scale=scale,
        unit=None if unit and unit.measure == "times" else unit,
        bound=figure.bound,
        sign=sign,
        is_year=figure.kind == "year",
    )


class _Fit(NamedTuple):
    error: Fraction
    figure: PrintedFigure
    reading: NumberReading
    scale: Fraction
    calculation: Calculation


@dataclass(frozen=True)
class _Place:
    text: str
    context: str
    is_cell: bool

    def fits(self, printed: Sequence[PrintedFigure], calculation: Calculation) -> list[_Fit]:
        """The figures that are its size, the closest first."""
        measure = read_measure(calculation.unit)
        size = abs(exact(calculation.value)) * measure.scale
        found = [
            _Fit(abs(size - reading.number * scale), figure, reading, scale, calculation)
            for figure in printed
            for scale in self.scales(figure, measure)
            for reading in figure.readings
            # In Mexico's Spanish, «1,500» is as in English.
            if reading is figure.readings[0] or (reading.decimal_mark, reading.places) == (".", 0)
            if _is_rounding(size / scale, reading, figure)
        ]
        return sorted(found, key=lambda it: (it.figure.is_year, not _has_same_unit(it), it.error, not it.figure.unit))

    def scales(self, figure: PrintedFigure, measure: Measure) -> Iterator[Fraction]:
        """The scales that a figure could be in, if it can be of this measure at all."""
        unit, is_share = figure.unit, figure.scale < 1
        if unit and measure.unit and not unit.may_be(measure.unit) and (unit.is_money or measure.currency):
            return
        if unit and measure.scale < 1 and not is_share:
            return
        if unit and measure.unit and unit.measure == measure.unit.measure and unit.size != measure.unit.size:
            yield figure.scale * exact(unit.size) / exact(measure.unit.size)
            return
        yield figure.scale
        if unit and unit.measure == "points":
            yield ONE
        if figure.scale == 1:
            stated = stated_scale(self.context)
            yield stated
            # A heading such as "Sales at a 20% margin" does not make its figures percentages.
            if stated < 1 <= measure.scale:
                yield (stated := stated_scale(self.context.replace("%", "")))
            # "$894" is not $894 million, unless a table's heading or the text before it could have said so.
            if (self.is_cell and (stated == 1 or measure.scale < 1)) or not (self.is_cell or unit or measure.scale < 1):
                yield measure.scale

    def has_sign(self, fit: _Fit) -> bool:
        figure, value = fit.figure, fit.calculation.value
        if not fit.reading.number or figure.sign:
            return not fit.reading.number or figure.is_negative == (value < 0)
        before, after = fold(self.text[: figure.start]), fold(self.text[figure.end :])
        near = " ".join([*re.split("[,;:]", before)[-1].split()[-3:], *re.split("[,;:.]", after)[0].split()[:1]])
        rises, falls = bool(_RISE.search(near)), bool(_FALL.search(near))
        if value < 0:
            is_bracketed = before.endswith("(") and after.startswith(")")
            said = is_bracketed or _FALL.search(fold(f"{self.text} {self.context}"))
            return bool(said) and (falls or not rises)
        label = fold(f"{fit.calculation.label} {fit.calculation.name.replace('_', ' ')}")
        is_signed = (_CHANGE.search(label) or _RISE.search(label)) and not _FALL.search(label)
        return not (is_signed and falls and not rises and not _LEVEL.search(before))


def _has_same_unit(fit: _Fit) -> bool:
    measure, unit = read_measure(fit.calculation.unit), fit.figure.unit
    if unit is None:
        return True
    return measure.scale < 1 if fit.figure.scale < 1 else measure.unit is not None and unit.may_be(measure.unit)


def _zeros(reading: NumberReading) -> int:
    digits = plain_number(reading.number)
    return 0 if reading.places or not reading.number else len(digits) - len(digits.rstrip("0"))


def _is_rounding(size: Fraction, reading: NumberReading, figure: PrintedFigure) -> bool:
    """Last zeros may be rounding in "181,000" and in "about 40", but not in "40"."""
    number, gap = reading.number, size - reading.number
    if abs(gap) * 2 <= Fraction(10) ** -reading.places:
        return True
    step = Fraction(10) ** (_zeros(reading) - reading.places)
    if figure.bound in ("above", "at least"):
        return 0 < gap < min(step, number / 2)
    if figure.bound in ("below", "up to", "almost"):
        return 0 < -gap < min(step, number / 4)
    if figure.bound:
        return abs(gap) <= min(step / 2, number / 10)
    return number >= 1000 and not figure.is_year and abs(gap) <= min(step / 2, number / 25)


def _why_not(calculation: Calculation, is_its_size: bool) -> str:
    name, value = calculation.name, f"{calculation.value:.10g} {calculation.unit}".strip()
    if is_its_size:
        return say(
            f"{name} is {value}, but the text gives it the other sign or direction.",
            f"{name} es {value}, pero el texto le da el signo o el sentido contrario.",
        )
    return say(
        f"{name} is {value}, and no figure here is that, rounded, in its unit and scale.",
        f"{name} es {value}, y ninguna cifra de aquí lo es, redondeada, en su unidad y escala.",
    )


def _places(fit: _Fit, number: Fraction) -> int:
    """As many as the old figure had, and more where the new one would lose its meaning or is short and exact."""
    old = fit.reading
    was_rounded = fit.error / fit.scale * 2 > Fraction(10) ** -old.places
    places = -_zeros(old) if was_rounded else old.places
    if not fit.error:
        for more in range(places, places + (9 if fit.calculation.is_input else 3)):
            if round_half_up(number, more) == number and (fit.calculation.is_input or number * 10**more < 1000):
                return more
    least = 1 if fit.error and fit.figure.bound not in (None, "about") else 10
    while number and number * Fraction(10) ** places < least and places < 12:
        places += 1
    return places


def _digits(number: Fraction, places: int, fit: _Fit, old: str) -> str:
    step = Fraction(10) ** -places
    if fit.error and fit.figure.bound not in (None, "about"):
        number = (math.floor if fit.figure.bound in ("above", "at least") else math.ceil)(number / step) * step
    whole, _, decimals = plain_number(round_half_up(number, places)).partition(".")
    mark = fit.reading.decimal_mark
    grouping = re.search(rf"[^\d{mark}]", old) if old[-1].isdecimal() else None
    is_grouped = grouping or (fit.reading.number < 1000 and len(whole) > 3)
    if is_grouped:
        whole = f"{int(whole):,}".replace(",", grouping[0] if grouping else "." if mark == "," else ",")
    return f"{whole}{mark}{decimals.ljust(places, '0')}" if places > 0 else whole
