"""A report's calculations as a reader follows them: with numbers in place of names, and each input's origin."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import floor, log10
from textwrap import shorten

from rumbo.evidence.formula import NAME, exact, formula_text, parse_formula, plain_number, round_half_up
from rumbo.evidence.provenance import Calculation, Input, base_inputs
from rumbo.messages import quoted, say
from rumbo.report import wording
from rumbo.report.marks import citation_marks
from rumbo.report.pieces import Claim, Column, Piece, Prose, Span, Table, plain
from rumbo.report.structure import Report

LONGEST_QUOTE = 200
MOST_TERMS = 12

_OPERAND = re.compile(rf"(?P<number>\d+(?:\.\d+)?)|(?P<name>{NAME})(?!\w|\()|, ")
_LONG_LIST = re.compile(rf"\(((?:{NAME}, ){{3}})(?:{NAME}, ){{{MOST_TERMS - 3},}}({NAME})\)")


def number_text(value: float, *, is_exact: bool = False) -> str:
    """In the reader's language. A result has two decimals, or four digits if it is small."""
    places = max(2, 3 - floor(log10(abs(value)))) if value else 0
    number = plain_number(exact(value) if is_exact else round_half_up(exact(value), places))
    return wording.figure(float(number), len(number.partition(".")[2]))


def quantity(it: Input | Calculation) -> str:
    is_exact = it.is_input if isinstance(it, Calculation) else it.origin != "calculation"
    space = say("", " ") if it.unit.startswith("%") else " "
    return f"{number_text(it.value, is_exact=is_exact)}{space}{it.unit}".strip()


def label_of(it: Input | Calculation) -> str:
    return it.label or it.name.replace("_", " ")


def worked_formula(calculation: Calculation) -> str:
    """As in "5,687 ÷ 36,386 × 365"."""
    inputs = {each.name: each for each in calculation.inputs}

    def operand(match: re.Match[str]) -> str:
        if it := inputs.get(match["name"]):
            text = number_text(it.value, is_exact=it.origin != "calculation")
            return f"({text})" if it.value < 0 else text
        return number_text(float(match["number"]), is_exact=True) if match["number"] else match["name"] or "; "

    text = _LONG_LIST.sub(r"(\1…, \2)", formula_text(parse_formula(calculation.formula).tree))
    return _OPERAND.sub(operand, text).replace(" * ", " × ").replace(" / ", " ÷ ").replace(" - ", " − ")


def changeable_inputs(report: Report) -> list[Input]:
    """The assumptions and the user's own figures."""
    inputs = base_inputs((each.name for each in report.calculations), report.calculations)
    return [each for each in inputs if each.origin in ("assumption", "user")]


def basis_of(it: Input) -> str:
    return f"{wording.ORIGINS[it.origin]}: {it.note}" if it.origin == "assumption" else str(wording.ORIGINS[it.origin])


def formula_numbers(report: Report) -> dict[str, int]:
    """Each result's place in the annex, from 1. The members of a row share one."""
    return {each.name: number for number, members in enumerate(_formulas(report), 1) for each in members}


def _formulas(report: Report) -> list[list[Calculation]]:
    results = [each for each in report.calculations if not each.is_input]
    return [list(members) for _, members in groupby(results, lambda each: each.series or each.name)]


def workings(report: Report) -> Iterator[Piece]:
    numbers = {source.source: source.number for source in report.sources}
    if given := changeable_inputs(report):
        titles = (wording.FIGURE, wording.VALUE, wording.BASIS, wording.NAME)
        yield Table(
            caption=str(wording.GIVEN),
            columns=tuple(Column(str(title), numeric=False) for title in titles),
            rows=tuple(
                (*map(plain, (label_of(it), quantity(it), basis_of(it))), Claim(spans=(Span(it.name, "code"),)))
                for it in given
            ),
        )
    if items := tuple((_worked(members),) for members in _formulas(report)):
        yield Prose(kind="numbered", caption=str(wording.FORMULAS), items=items)
    cited = [
        each for each in base_inputs((it.name for it in report.calculations), report.calculations) if each.citations
    ]
    if cited:
        yield Prose(kind="list", caption=str(wording.CITED_FIGURES), items=tuple(_quoted_inputs(cited, numbers)))


def _shared_label(members: Sequence[Input] | Sequence[Calculation]) -> tuple[str, list[str]]:
    """A row's label, and each member's key: "Days payable" and "2023" for "Days payable (2023)"."""
    matches = [re.fullmatch(r"(.+) \(([^()]+)\)", each.label) for each in members]
    parts = [(match[1], match[2]) for match in matches if match]
    if len(members) > 1 and len(parts) == len(members) and len({label for label, _ in parts}) == 1:
        return parts[0][0], [key for _, key in parts]
    return "", list(map(label_of, members))


def _worked(members: Sequence[Calculation]) -> Claim:
    label, keys = _shared_label(members)
    sums = [f"{worked_formula(each)} = {quantity(each)}" for each in members]
    text = "; ".join(f"{key}: {it}" for key, it in zip(keys, sums, strict=True))
    return plain(f"{label}. {text}" if label else text)


def _quoted_inputs(inputs: Sequence[Input], numbers: Mapping[str, int]) -> Iterator[tuple[Claim, ...]]:
    """One item for each sentence or row, with the figures that were taken from it."""
    by_quote: dict[tuple[str, str], list[Input]] = {}
    for each in inputs:
        by_quote.setdefault((each.citations[0].source, each.citations[0].quote), []).append(each)
    for (_, quote), members in by_quote.items():
        label, keys = _shared_label(members)
        taken = "; ".join(f"{key}: {quantity(it)}" for key, it in zip(keys, members, strict=True))
        text = f"{f'{label}. ' if label else ''}{taken}. {quoted(shorten(quote, LONGEST_QUOTE, placeholder='…'))}"
        yield (Claim(spans=(Span(text),), marks=citation_marks(members[0].citations, numbers)),)
