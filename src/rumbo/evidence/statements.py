"""Parses evidence into sentences and table rows of words and figures, and compares their figures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from math import isclose
from typing import NamedTuple

from rumbo.language.figure import Figure
from rumbo.language.figures import find_figures, unit_of_label
from rumbo.language.glossary import language_of
from rumbo.language.qualifiers import word_classes
from rumbo.language.sentences import sentence_spans
from rumbo.language.tokenizer import Tokens, decimal_mark, scan
from rumbo.language.units import PERCENT, POUNDS, STERLING, Unit
from rumbo.language.words import fold
from rumbo.messages import Language
from rumbo.sources.table import CellInText, cells_of, unit_in

_SLACK = 1.0001
# How far from the source's figure a rounded one may be, as a share of it.
_CLOSE, _FAIR, _FAR = 0.05, 0.12, 0.35

_DATE_JOINTS = {"", "-", "/", ",", ".", "de", "del", "of", "the"}
_DATE_PARTS = ("day", "month", "year")
_CONTRACTED = {"won't": "will", "can't": "can", "cannot": "can", "shan't": "must"}
_SAME_VERBS = word_classes(
    "rose grew increased",
    "fell dropped declined decreased",
    "must shall",
    "bought acquired purchased",
    "subió creció aumentó",
    "subieron crecieron aumentaron",
    "cayó bajó disminuyó descendió",
    "cayeron bajaron disminuyeron descendieron",
)
# Text with no full stops is cut, but into nothing short enough to pass for a whole statement.
_PIECE = re.compile(r".{1,5000}$|.{2500}\S{0,100}")
_COUNTED_IN = re.compile(
    r"\D{0,60}\b(?:in (?:thousands|millions) of|en (?:miles|millones) de) \w+\)?[.:]?", re.IGNORECASE
)
_EXCEPTION = re.compile(r"\b(?:except|unless|excepto|salvo)", re.IGNORECASE)
_RATE = re.compile(
    r"\b(?:per|por (?:acci[oó]n|unidad|persona|empleado)|ratio|rate|tasa|percent\w*|porcentaje|number"
    r"|n[uú]mero|eps|days|d[ií]as|employees|headcount|empleados)\b|%",
    re.IGNORECASE,
)


class Agreement(IntEnum):
    NONE = 0
    """Both cannot be true of one thing."""
    LOOSE = 1
    """Not at odds, but more than a rounding away: 50 for 48, "over 10" for 400."""
    FOUND = 2
    """The source's number, but rounder, or without its sign, unit or "up to"."""
    SAME = 3


def agreement(said: Figure, source: Figure) -> Agreement:
    kinds = {said.kind, source.kind}
    if kinds == {"amount"}:
        return _of_amounts(said, source)
    if kinds == {"amount", "year"}:
        # A count may look like a year, and a year is never rounded.
        is_equal = any(isclose(one, other) for one in said.values for other in source.values)
        return _of_amounts(said, source) if is_equal or said.unit or said.bound else Agreement.NONE
    if len(kinds) == 1:
        return _of_dates(said, source)
    if said.kind in ("decade", "century"):
        return Agreement.FOUND if _spans(said, source) else Agreement.NONE
    # "Third" may be "No. 3", and "the 5th" the day of a date that was not recognised.
    is_number = kinds <= {"amount", "ordinal", "day", "century", "decade", "year"} and not said.unit
    return Agreement.FOUND if is_number and said.kind != "day" and said.value == source.value else Agreement.NONE


def are_comparable(one: Unit | None, other: Unit | None) -> bool:
    if one is None or other is None:
        return one == other
    return one.may_be(other) or {one, other} == {POUNDS, STERLING}


def _of_dates(said: Figure, source: Figure) -> Agreement:
    if said.kind == "decade" and min(said.value, source.value) < 100:
        return Agreement.SAME if said.value % 100 == source.value % 100 else Agreement.NONE
    parts = ((said.month, source.month), (said.year, source.year))
    if any(one and other and one != other for one, other in parts) or set(said.values).isdisjoint(source.values):
        return Agreement.NONE
    # 03/04/2020 may be either day, and 3:00 either hour.
    is_certain = said.values == source.values or len(set(said.values)) == len(set(source.values)) == 1
    return Agreement.SAME if is_certain or said.kind in ("time", "year") else Agreement.FOUND


def _spans(period: Figure, source: Figure) -> bool:
    if source.kind not in ("year", "decade"):
        return False
    if period.kind == "century":
        return period.value in (source.value // 100 + 1, (source.value - 1) // 100 + 1)
    return period.value in (source.value // 10 * 10, source.value % 100 // 10 * 10)


def _of_amounts(said: Figure, source: Figure) -> Agreement:
    factor, most = 1.0, Agreement.SAME
    if said.unit and source.unit:
        if not are_comparable(said.unit, source.unit):
            return Agreement.NONE
        factor = source.unit.size / said.unit.size if said.unit.measure == source.unit.measure else 1
    elif said.unit or source.unit:
        # "140 vans" is not the source's 140 km.
        most = Agreement.LOOSE if source.unit and not source.unit.is_money else Agreement.FOUND
    if said.is_negative != source.is_negative:
        most = min(most, Agreement.FOUND)
    found = (
        min(
            _of_numbers(said, value, source, actual * factor, source.step * factor),
            most,
            Agreement.FOUND if i or j else most,
        )
        for i, value in enumerate(said.values)
        for j, actual in enumerate(source.values)
    )
    best = max(found)
    return most if said.values == source.values and said.bound == source.bound and factor == 1 else best


def _of_numbers(said: Figure, value: float, source: Figure, actual: float, step: float) -> Agreement:
    if isclose(value, actual):
        is_kept = said.bound == source.bound or (said.bound == "about" and not source.bound)
        return Agreement.SAME if is_kept else Agreement.FOUND
    if said.is_incidental or source.is_incidental:
        return Agreement.NONE
    if said.bound == source.bound and said.bound in ("up to", "at least"):  # "Up to 85" is not "up to 65" rounded.
        return min(rounding(replace(said, bound=None), value, actual), Agreement.FOUND)
    found = rounding(said, value, actual)
    if not (said.unit or said.bound or said.scale > 1):
        found = min(found, Agreement.FOUND)  # Version 3.1 is not version 3.11 rounded.
    if source.bound:
        is_within = value > actual if source.bound in ("above", "at least") else value < actual
        is_near = abs(value - actual) <= _FAIR * actual
        is_possible = is_near if source.bound in ("about", "almost") else is_within
        return max(min(found, Agreement.FOUND), Agreement.LOOSE if is_possible else Agreement.NONE)
    # The source's own figure may be the rounded one.
    is_finer = abs(value - actual) <= (_FAIR * actual if source.is_fraction else step / 2 * _SLACK)
    return max(found, Agreement.LOOSE if is_finer else Agreement.NONE)


def rounding(said: Figure, value: float, actual: float) -> Agreement:
    """Is `value`, as exact as `said` claims to be, a fair way to give `actual`? Neither has a sign."""
    if isclose(value, actual):
        return Agreement.SAME
    gap, coarse = abs(value - actual), _roundness(value, said.step)
    error = gap / actual if actual else 1
    if said.bound not in (None, "about"):
        if (actual > value) != (said.bound in ("above", "at least")):
            return Agreement.FOUND if gap <= said.step / 2 and error <= _CLOSE else Agreement.NONE
        is_rounding = gap < coarse and error <= _FAIR and said.bound in ("above", "almost", "below")
        return Agreement.SAME if is_rounding else Agreement.FOUND if error <= _FAR else Agreement.LOOSE
    if said.is_fraction:
        return _graded(error, same=_CLOSE if said.bound else 0.02, found=_FAIR)
    if gap <= said.step / 2 * _SLACK:
        return _graded(error, same=_CLOSE, found=_FAR) if value else Agreement.LOOSE
    if gap <= coarse / 2 * _SLACK:
        return _graded(error, same=_CLOSE, found=_FAR) if said.bound else _graded(error, same=0, found=0.03)
    if said.bound:
        return _graded(error, same=0, found=_CLOSE if coarse > said.step else 0.01, loose=_FAIR)
    is_cut_short = 0 < actual - value < coarse * 0.99 and error < _CLOSE
    return Agreement.LOOSE if is_cut_short else Agreement.NONE


def _graded(error: float, *, same: float, found: float, loose: float = _FAR) -> Agreement:
    if error <= found:
        return Agreement.SAME if error <= same else Agreement.FOUND
    return Agreement.LOOSE if error <= loose else Agreement.NONE


def _roundness(value: float, step: float) -> float:
    """What the last digit that is not a zero is worth."""
    digits = str(round(value / step))
    return step * float(10 ** (len(digits) - len(digits.rstrip("0")))) if value else step


class Term(NamedTuple):
    """A word, a mark or a figure. A date is one term, with a figure for each of its parts."""

    word: str
    text: str
    figures: tuple[Figure, ...] = ()

    @property
    def amount(self) -> Figure | None:
        """Also a bare number that looks like a year."""
        return self.figures[0] if len(self.figures) == 1 and self.figures[0].kind in ("amount", "year") else None


Terms = tuple[Term, ...]


@dataclass(frozen=True)
class Field:
    """A cell. `meant` is its amount in the unit and scale that its table gives it."""

    cell: CellInText
    terms: Terms
    printed: Term | None
    meant: Term | None
    is_rate: bool = False
    """So much a share, say, to which its table's scale is unlikely to apply."""
    has_exceptions: bool = False
    """As in "in millions, except per share"."""

    @property
    def is_surely_scaled(self) -> bool:
        is_sure = not (self.is_rate or self.has_exceptions)
        return is_sure and self.meant is not None and self.meant.figures[0].scale > 1


@dataclass(frozen=True, eq=False)
class Statement:
    """A sentence, or a row if it has `cells`. `context` is its document's title and its headings."""

    text: str
    language: Language
    mark: str | None = None
    cells: tuple[CellInText, ...] = ()
    context: tuple[str, ...] = ()
    unit: str = ""
    """A note near it that may give a table's unit, such as "In thousands of euros"."""
    lead: str = ""
    """The sentence given as a text of its own just before it, which may be its table's caption."""

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.text, self.language, self.mark)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(term.word for term in self.terms if not term.figures)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return tuple(map(self._field, self.cells))

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        """Every figure that it gives, a cell's both as printed and as meant."""
        meant = (field.meant for field in self.fields if field.meant)
        return tuple(figure for term in (*self.terms, *meant) for figure in term.figures)

    def _field(self, cell: CellInText) -> Field:
        terms = terms_of(cell.value, self.language, self.mark)
        numbers = [term for term in terms if term.figures]
        # "5.2 (1)" is a figure and the mark of a note.
        is_single = len(numbers) == 1 or (len(numbers) == 2 and cell.value.endswith(f"({numbers[1].text})"))
        printed = numbers[0] if is_single and not cell.is_label else None
        if printed is None or (figure := printed.amount) is None:
            return Field(cell, terms, printed, printed)
        corner = self.cells[0].column if self.cells[0].is_label else ""
        note = cell.unit or unit_in(cell.section) or unit_in(corner) or self.unit
        own, (table_unit, table_scale) = [_unit_of(cell.column), _unit_of(cell.row)], _unit_of(note)
        unit = figure.unit or own[0][0] or own[1][0]
        scale = max(scale for _, scale in own)
        if figure.scale > 1 or unit == PERCENT:
            scale = 1
        takes_the_tables = scale == figure.scale == 1 and (unit is None or unit.is_money) and table_scale > 1
        scale, unit = table_scale if takes_the_tables else scale, unit or table_unit
        meant = replace(figure.scaled(scale), unit=unit) if unit or scale > 1 else figure
        is_rate = takes_the_tables and _RATE.search(f"{cell.section} {cell.row} {cell.column}") is not None
        has_exceptions = takes_the_tables and _EXCEPTION.search(note) is not None
        return Field(cell, terms, printed, printed._replace(figures=(meant,)), is_rate, has_exceptions)


class Evidence(NamedTuple):
    """A text to check against. `language` is the one to assume if the text does not show its own."""

    text: str
    context: tuple[str, ...] = ()
    language: Language = "en"


def read_evidence(evidence: Sequence[Evidence]) -> list[tuple[Statement, ...]]:
    """Each text's statements. A text that only says "In thousands" says it of the rows that follow it."""
    read, note, lead, context = [], "", "", None
    for each in evidence:
        if each.context != context:
            note, lead, context = next(filter(None, map(_unit_note, reversed(each.context))), ""), "", each.context
        read.append((_statements_cached if len(each.text) < 20_000 else _statements)(each, note, lead))
        if len(read[-1]) == 1 and not read[-1][0].cells:
            lead = read[-1][0].text
            note = _unit_note(lead) or note
    return read


def _unit_note(text: str) -> str:
    return unit_in(text[-300:]) or (text if _COUNTED_IN.fullmatch(text) else "")


def _statements(evidence: Evidence, note: str, lead: str) -> tuple[Statement, ...]:
    text = evidence.text
    language, mark = language_of(text) or evidence.language, decimal_mark(text)
    rows: dict[int, list[CellInText]] = {}
    for cell in cells_of(text):
        rows.setdefault(cell.line[0], []).append(cell)
    found = []
    for line in re.finditer(".+", text):
        if cells := rows.get(line.start()):
            found.append(Statement(line[0], language, mark, tuple(cells), evidence.context, note, lead))
        # One field may as well be a sentence with a colon in it, or several.
        spans = sentence_spans(line[0], language) if len(cells or ()) < 2 else []
        if not cells or len(spans) > 1:
            pieces = (piece for start, end in spans for piece in _PIECE.findall(line[0], start, end))
            found += [
                Statement(piece.strip(), language, mark, (), evidence.context) for piece in pieces if piece.strip()
            ]
            note = _unit_note(line[0]) or note
    return tuple(found)


_statements_cached = lru_cache(maxsize=2048)(_statements)
_unit_of = lru_cache(maxsize=4096)(unit_of_label)


@lru_cache(maxsize=8192)
def terms_of(text: str, language: Language, mark: str | None = None) -> Terms:
    tokens = scan(text, mark)
    terms: list[Term] = []
    position = 0
    for group in _grouped(find_figures(tokens, language), tokens):
        start, end = max(group[0].start, position), max(figure.end for figure in group)
        terms += (term for index in range(position, start) for term in _plain(tokens[index].text))
        if [term.word for term in terms[-2:]] in (["rose", "by"], ["fell", "by"]) and group[0].kind == "amount":
            terms.pop()
        written = text[group[0].span[0] : tokens[end - 1].end]
        if group[0].kind == "code":
            terms.append(Term(fold(written), written))
        else:
            terms.append(Term(tokens.phrase(start, end), written, tuple(sorted(group, key=lambda each: each.kind))))
        if re.fullmatch("[QT][1-4]", written):
            terms.append(Term("trimestre" if language == "es" else "quarter", ""))
        position = max(position, end)
    terms += (term for index in range(position, len(tokens)) for term in _plain(tokens[index].text))
    return tuple(terms)


def _grouped(figures: Sequence[Figure], tokens: Tokens) -> list[list[Figure]]:
    groups: list[list[Figure]] = []
    for figure in figures:
        kinds = [each.kind for each in (*groups[-1], figure)] if groups else []
        is_date = len(set(kinds)) == len(kinds) and set(kinds) <= set(_DATE_PARTS)
        end = groups[-1][-1].end if groups else 0
        is_same_token = bool(groups) and figure.start == groups[-1][-1].start
        is_next = figure.start - end < 2 and tokens.phrase(end, figure.start) in _DATE_JOINTS
        if groups and is_date and (is_same_token or ("month" in kinds and is_next)):
            groups[-1].append(figure)
        else:
            groups.append([figure])
    return groups


def _plain(text: str) -> Iterator[Term]:
    word = _SAME_VERBS.get(text) or fold(text).replace("’", "'")
    if word in _CONTRACTED or word.endswith("n't"):
        yield from (Term(_CONTRACTED.get(word, word[:-3]), text), Term("not", ""))
    elif word in ("del", "al"):
        yield from (Term(word[:-1] if word == "del" else "a", text), Term("el", ""))
    else:
        yield Term("-" if word in "‐‑–−" else word.replace(".", "") or word, text)


def term_agreement(said: Term, source: Term) -> Agreement:
    """A date with a part less than the source's is found there, but is not the same."""
    if len(said.figures) == len(source.figures) == 1:
        return agreement(said.figures[0], source.figures[0])
    theirs = {figure.kind: figure for figure in source.figures}
    parts = [agreement(each, theirs[each.kind]) if each.kind in theirs else Agreement.LOOSE for each in said.figures]
    return min(*parts, Agreement.SAME if len(parts) == len(theirs) else Agreement.FOUND)
