"""The arguments of the `calculate` tool, and finding each input in its source, again when the source changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby

from pydantic import BaseModel, Field

from rumbo.errors import RumboError
from rumbo.evidence.formula import exact, plain_number
from rumbo.evidence.provenance import Citation, Input
from rumbo.evidence.scales import ONE, PERCENT, Measure, read_measure
from rumbo.evidence.shown_figures import PrintedFigure, printed_figures, readings_of
from rumbo.files.totals import rows_of_sums
from rumbo.language.numerals import decimal_marks
from rumbo.language.sentences import sentence_spans
from rumbo.language.words import detect_language, fold, words
from rumbo.messages import Language, Message
from rumbo.sources.passage import Passage
from rumbo.sources.table import CellInText, cells_of

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NIL = re.compile(r"[$€£]? ?(?:[-–—]+|nil|none)? ?[$€%]?", re.IGNORECASE)
_OWN_SCALE = re.compile(r"\b(?:per|por|price|precio|average|medi[oa]|eps|dividend\w*|fair value)\b")


class InputRequest(BaseModel):
    """A figure, a row of figures (`values` with `keys`), or a table's whole `column`."""

    name: str = Field(description="snake_case, specific enough to stay unique: acme_revenue_2024, not revenue.")
    label: str = Field(
        default="", description="What it is, for the reader, in the report's language: whose, what and when."
    )
    value: float | str | None = Field(
        default=None,
        description="The number as printed, never rescaled, with a decimal point: 5687 for 5,687 in a table in "
        "millions, 1286.07 for 1.286,07, 3 for 3%, -709 for (709).",
    )
    values: list[float | str] = Field(default=[], description="In place of `value`: one number for each of `keys`.")
    keys: list[str] = Field(
        default=[],
        description="The years, items or scenarios of `values`, as the reader will see them, never abbreviated. "
        '["2023", "60 days"] makes NAME_2023 and NAME_60_days.',
    )
    column: str = Field(
        default="",
        description="In place of `value`: the heading of a column of the source's table. Takes all its figures but "
        "totals and subtotals, for sum(NAME), average, median, min, max or count.",
    )
    unit: str = Field(
        default="",
        description='With the scale that it is printed in: "USD million", "EUR per hour", "%", "days", or none. '
        "Any other word is in the report's language.",
    )
    source: str = Field(
        description='The id of the passage that prints it ("p12"; for `values`, one or several: "p12 p40"), '
        '"user" if the user gave it, or "assumption".'
    )
    reason: str = Field(default="", description="For an assumption: why this value. The reader sees it.")


class FormulaRequest(BaseModel):
    name: str = Field(description="snake_case. The text cites the result by it.")
    label: str = Field(default="", description="What the result is, for the reader, in the report's language.")
    formula: str = Field(
        description="+ - * / ^ ( ), sum, average, median, min, max, count, abs, round, ceil, floor and sqrt, over the "
        "names of inputs and calculations of this or an earlier call. The only bare numbers are ordinary constants "
        "(1, 12, 52, 365); any other figure is an input. Code converts scales and percentages: write "
        "cost * (1 + rate) with rate in %, and a / b for a result in %."
    )
    unit: str = Field(
        default="", description='The unit and scale that you want the result in: "USD million", "%", "days".'
    )
    keys: list[str] = Field(
        default=[],
        description="A formula that names a row of figures is worked out for each of its keys: payables / costs * 365 "
        "named dpo makes dpo_2023 and dpo_2024. Give `keys` only to choose some of them.",
    )


class Calculate(BaseModel):
    """Works out figures exactly, and checks that each input is where you say. Put all that you need in one call.

    A name that is given again is replaced, and what used it is worked out again.
    """

    inputs: list[InputRequest] = []
    formulas: list[FormulaRequest] = []


@dataclass(frozen=True)
class _Mention:
    """A number in a text, with the sentence or row that has it. `figure` is None in a date or a code."""

    numbers: tuple[Fraction, ...]
    quote: str
    figure: PrintedFigure | None
    cell: CellInText | None
    passage: Passage | None


def found_in_passages(wanted: Input, passages: Sequence[Passage], where: str) -> Input:
    """The input with its citation. Raises a `bad_input` error if no passage prints it in that unit and scale."""
    mentions = [each for passage in passages for each in _mentions(passage.text, passage.language, passage)]
    found, mention = _best(wanted, mentions, Message(where, where))
    return _cited(found, mention)


def found_in_user_words(wanted: Input, texts: Sequence[str], language: Language) -> Input:
    mentions = [each for text in texts for each in _mentions(text, detect_language(text) or language, None)]
    found, mention = _best(wanted, mentions, Message("what the user wrote", "lo que escribió el usuario"))
    return replace(found, note=mention.quote)


def user_figure(number: Fraction, texts: Sequence[str], language: Language) -> Input | None:
    """A formula's bare number as a figure of the user's, if it can be only one."""
    found = {}
    for text in texts:
        for mention in _mentions(text, detect_language(text) or language, None):
            figure, printed = mention.figure, mention.numbers[0]
            if figure and not figure.is_year and number in (printed, printed * figure.scale):
                name = "user_" + plain_number(printed).replace(".", "_")
                unit = _SCALE_NAMES.get(figure.scale, "")
                found[printed, figure.scale] = Input(
                    name=name, value=float(printed), origin="user", unit=unit, note=mention.quote
                )
    return next(iter(found.values())) if len(found) == 1 else None


def read_number(text: str, language: Language) -> Fraction | None:
    """The one number of a cell or of a typed value, with its sign and without its scale."""
    figures = printed_figures(text.strip(), language)
    return _signed(figures[0], figures[0].readings[0].number) if len(figures) == 1 else None


def column_inputs(wanted: Input, passages: Sequence[Passage]) -> list[Input]:
    """An input for each figure of the column that `wanted` names, but for totals and subtotals."""
    rows = [
        (passage, list(cells))
        for passage in passages
        for _, cells in groupby(cells_of(passage.text), lambda cell: cell.line)
    ]
    heading = _heading(wanted.column, [cell.column for _, cells in rows for cell in cells if cell.column])
    rows = [(passage, cells) for passage, cells in rows if any(cell.column == heading for cell in cells)]
    language = _number_language("\n".join(passage.text for passage in passages), passages[0].language)
    measure, found = read_measure(wanted.unit), list[Input]()
    totals = rows_of_sums([{cell.column: cell.value for cell in cells} for _, cells in rows], language)
    for passage, cells in (row for place, row in enumerate(rows) if place not in totals):
        cell = next(cell for cell in cells if cell.column == heading)
        figures = printed_figures(cell.value, language)
        if not figures:
            continue
        figure, quote = figures[0], passage.text[slice(*cell.line)]
        mention = _Mention((figure.readings[0].number,), quote, figure, cell, passage)
        value = _signed(figure, mention.numbers[0]) * (figure.scale / measure.scale if figure.scale != 1 else 1)
        name, label = f"{wanted.name}_{len(found) + 1}", f"{wanted.label or heading}: {cell.row}"
        member = replace(wanted, name=name, label=label, value=float(value), series=wanted.name)
        if objection := _objection(abs(value), measure, mention):
            raise _refusal(Message(f"In the row “{cell.row}”, {objection.en}", f"En «{cell.row}», {objection.es}"))
        found.append(_cited(member, mention))
    if not found:
        raise _refusal(Message(f"The column “{heading}” has no figures", f"La columna «{heading}» no tiene cifras"))
    return found


def found_again(old: Input, passages: Sequence[Passage]) -> Input | None:
    """The input as its document now gives it: in the same cell, or in a sentence that differs only in its numbers."""
    quote, size, measure = old.citations[0].quote, abs(exact(old.value)), read_measure(old.unit)
    language = passages[0].language if passages else "en"
    before = list(_mentions(quote, language, None))
    places = [place for place, each in enumerate(before) if _gives(size, measure, each)]
    places = [it for it in places if (cell := before[it].cell) and cell.column == old.column] or places
    if not places:
        return None
    was, now = before[places[0]], {}
    opening = was.cell.row if was.cell else max(_NUMBER.split(quote), key=len)
    for passage in (each for each in passages if opening in each.text.replace("\xa0", " ") or opening in each.text):
        for _, group in groupby(_mentions(passage.text, passage.language, passage), lambda each: each.quote):
            mention = _counterpart(before, places[0], list(group))
            if mention and (mention.quote == quote or not _objection(mention.numbers[0], measure, mention)):
                value = old.value if mention.quote == quote else float(_moved(exact(old.value), was, mention))
                now[value] = _cited(replace(old, value=value), mention)
    return now.get(old.value) or (next(iter(now.values())) if len(now) == 1 else None)


_SCALE_NAMES = {PERCENT: "%", ONE * 10**3: "thousand", ONE * 10**6: "million", ONE * 10**9: "billion"}


def _counterpart(before: Sequence[_Mention], place: int, after: Sequence[_Mention]) -> _Mention | None:
    was = before[place]
    if was.cell:
        key = (was.cell.section, was.cell.row, was.cell.column)
        same = [it for it in after if it.cell and it.figure and (it.cell.section, it.cell.row, it.cell.column) == key]
        if len(same) == 1:
            return same[0]
    if len(before) != len(after) or _NUMBER.split(was.quote) != _NUMBER.split(after[0].quote):
        return None
    # A sentence about another year or row is not the same statement with a new value.
    fixed = (it for it, each in enumerate(before) if not each.figure or each.figure.is_year or _is_label(each))
    return after[place] if all(before[it].numbers == after[it].numbers for it in fixed if it != place) else None


def _is_label(mention: _Mention) -> bool:
    return mention.cell is not None and mention.cell.is_label


def _moved(value: Fraction, was: _Mention, now: _Mention) -> Fraction:
    """The new number, scaled and signed as the old one was taken."""
    old, new = (_signed(it.figure, it.numbers[0]) if it.figure else it.numbers[0] for it in (was, now))
    return new * value / old if old else new


def _signed(figure: PrintedFigure, number: Fraction) -> Fraction:
    return -number if figure.is_negative else number


def _refusal(cause: Message) -> RumboError:
    return RumboError("bad_input", f"{cause.en}.", f"{cause.es}.")


def _cited(found: Input, mention: _Mention) -> Input:
    passage = mention.passage
    assert passage
    citation = Citation(source=passage.source, locator=passage.locator, quote=mention.quote, passage=passage.id)
    return replace(found, citations=(citation,), column=mention.cell.column if mention.cell else "")


def _number_language(text: str, language: Language) -> Language:
    """The language whose decimal mark the text uses, which need not be its own."""
    points, commas = map(decimal_marks(text).count, ".,")
    return language if points == commas else "en" if points > commas else "es"


def _mentions(text: str, language: Language, passage: Passage | None) -> Iterator[_Mention]:
    cells, style = cells_of(text), _number_language(text, language)
    rows = {cell.line for cell in cells}
    spans = [span for span in sentence_spans(text, language) if not any(a <= span[0] < b for a, b in rows)]
    # Only a text that shows its decimal mark twice rules out the other reading of "1.748".
    shown = sorted(map(decimal_marks(text).count, ".,"))
    readings = 1 if shown[0] == 0 and shown[1] > 1 else 2
    for start, end in sorted([*spans, *rows]):
        quote = text[start:end]
        own: list[CellInText | None] = [cell for cell in cells if cell.line == (start, end)]
        for cell in own or [None]:
            piece = cell.value if cell else quote
            figures = printed_figures(piece, language)
            for figure in figures:
                digits = piece[slice(*figure.digits)]
                read = readings_of(digits, style)[:readings] if figure.readings[1:] else figure.readings
                yield _Mention(tuple(each.number for each in read), quote, figure, cell, passage)
            if cell and _NIL.fullmatch(piece):
                yield _Mention((Fraction(0),), quote, None, cell, passage)
            whole = {figure.digits for figure in figures}
            # Such as the columns of an unparsed table, "105 230", or a heading's "Plus (30 %)".
            others = [each[0] for each in _NUMBER.finditer(piece) if each.span() not in whole]
            for digits in others + _NUMBER.findall(f"{cell.column} {cell.section}" if cell else ""):
                if read := readings_of(digits, style):
                    yield _Mention(tuple(each.number for each in read), quote, None, None, passage)


def _gives(size: Fraction, measure: Measure, mention: _Mention) -> bool:
    """As printed, or as the same quantity in another scale."""
    return size in mention.numbers or _is_same_quantity(size, measure, mention)


def _is_same_quantity(size: Fraction, measure: Measure, mention: _Mention) -> bool:
    printed = {mention.numbers[0], size} & set(mention.numbers)
    return any(size * measure.scale == number * _scale_of(mention) for number in printed)


def _scale_of(mention: _Mention) -> Fraction:
    cell, figure = mention.cell, mention.figure
    if figure and figure.scale != 1:
        return figure.scale
    headings = (cell.column, cell.row, cell.section, cell.unit) if cell and not cell.is_label else ()
    return next((scale for heading in headings if (scale := read_measure(heading).scale) > 1), ONE)


def _objection(size: Fraction, measure: Measure, mention: _Mention) -> Message | None:
    """Only what the text itself says against the unit. A table's scale need not be that of all its rows."""
    figure, cell, scale = mention.figure, mention.cell, _scale_of(mention)
    if figure is None or not size:
        return None
    printed = figure.unit if figure.unit and figure.unit.is_money else None
    if cell and not printed:
        printed = read_measure(cell.column).currency or read_measure(cell.unit).currency
    if printed and measure.currency and not measure.may_convert and not printed.may_be(measure.currency):
        return Message("it is printed in another currency", "figura en otra moneda")
    if _is_same_quantity(size, measure, mention) or scale == 1:
        return None
    if figure.scale == 1 and cell:
        labels = fold(f"{cell.section} {cell.row} {cell.column}")
        is_excepted = _OWN_SCALE.search(labels) or not measure.currency or measure.may_convert
        if measure.scale <= 1 and is_excepted:
            return None
        if measure.scale > 1 and re.search("except|salvo", fold(cell.unit)) and _OWN_SCALE.search(labels):
            return None
    if figure.unit and figure.unit.measure == "points" and measure.scale == 1:
        return None
    name = _SCALE_NAMES.get(scale, plain_number(scale))
    return Message(
        f"its scale is “{name}”, and the unit must say so", f"su escala es «{name}», y la unidad debe decirlo"
    )


def _best(wanted: Input, mentions: Sequence[_Mention], where: Message) -> tuple[Input, _Mention]:
    size, measure = abs(exact(wanted.value)), read_measure(wanted.unit)
    said = set(words(f"{wanted.name} {wanted.label}"))

    def likeness(mention: _Mention) -> tuple[bool, int]:
        cell = mention.cell
        about = f"{cell.section} {cell.row} {cell.column}" if cell else mention.quote
        return mention.figure is not None, len(said.intersection(words(about)))

    giving = sorted((each for each in mentions if _gives(size, measure, each)), key=likeness, reverse=True)
    giving = [each for each in giving if each.figure] or giving
    for mention in giving:
        if not _objection(size, measure, mention):
            return wanted, mention
    number = plain_number(size)
    if not giving:
        raise _refusal(
            Message(
                f"{number} is not in {where.en}. Give it as printed, from where it is printed; "
                "a figure that you derived is a formula, and one that you chose is an assumption",
                f"{number} no está en {where.es}. Dalo tal como figura, y de donde figura; "
                "una cifra deducida es una fórmula, y una elegida, un supuesto",
            )
        )
    if _scale_of(giving[0]) == PERCENT and measure.scale == 1 and not measure.currency:
        return replace(wanted, unit=f"% {wanted.unit}".strip()), giving[0]
    objection = _objection(size, measure, giving[0])
    assert objection
    raise _refusal(
        Message(
            f"{number} is in {where.en}, but not as “{wanted.unit}”: {objection.en}",
            f"{number} está en {where.es}, pero no como «{wanted.unit}»: {objection.es}",
        )
    )


def _heading(asked: str, headings: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(headings))
    same = [each for each in distinct if words(each) == words(asked)]
    found = same or [each for each in distinct if set(words(asked)) <= set(words(each))]
    if len(found) == 1 or asked in found:
        return asked if asked in found else found[0]
    listed = "; ".join(found or distinct) or "—"
    raise _refusal(
        Message(
            f"“{asked}” is not the heading of one column. The table has: {listed}",
            f"«{asked}» no es el título de una sola columna. La tabla tiene: {listed}",
        )
    )
