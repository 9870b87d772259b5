"""Does a formula, worked out on the evidence's numbers, give a claim's figure?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose

from rumbo.evidence.agreement import Agreement, are_comparable, rounding
from rumbo.evidence.formula import Formula
from rumbo.evidence.origins import is_quantity
from rumbo.evidence.statements import Statement, Term
from rumbo.language.figure import Figure
from rumbo.language.figures import unit_of_label
from rumbo.language.qualifiers import speaks_of_a_fall, speaks_of_a_rise, word_set
from rumbo.sources.table_units import unit_in

_CONSTANTS = {0, 1, 2, 3, 4, 6, 7, 12, 24, 30, 52, 60, 100, 360, 365, 366, 1e3, 1e6, 1e9}
_COPULAS = word_set("is are was were es son fue fueron")
_CHANGES = word_set("change variation variación cambio")
_SCALES = (1.0, 1e3, 1e6, 1e9)


@dataclass(frozen=True)
class Result:
    """`stated` is the claim's figure that is the result, or else the one that should have been."""

    value: float
    stated: Term | None
    agreement: Agreement
    absent: tuple[float, ...]
    """The formula's numbers that are neither in the evidence nor ordinary constants."""
    rows: tuple[Statement, ...]


def check_result(claim: Statement, formula: Formula, sources: Sequence[Statement]) -> Result:
    value = float(formula.value())
    numbers = [abs(float(number)) for number in formula.numbers]
    holders = {number: _holders(number, sources) for number in dict.fromkeys(numbers)}
    years = {each.value for source in sources for each in source.figures if each.kind == "year"}
    spans = {last - first + extra for first in years for last in years if last > first for extra in (0, 1)}
    constants = _CONSTANTS | spans | set(range(len(numbers) + 1))
    absent = tuple(number for number, found in holders.items() if not found and number not in constants)
    inputs = [pair for number, found in holders.items() for pair in found if number not in _CONSTANTS]
    inputs = inputs or [pair for found in holders.values() for pair in found]
    figures, scales = [figure for figure, _ in inputs], _scales(inputs, sources)
    candidates = [term for term in claim.terms if term.amount and is_quantity(term)]
    scored = [
        (_agreement(claim, term, value, figures, scales, "/" in formula.text), _likelihood(term, numbers), term)
        for term in candidates
    ]
    best, _, stated = max(scored, key=lambda each: each[:2], default=(Agreement.LOOSE, (), None))
    if best == Agreement.NONE and [term.figures[0].kind for term in candidates] == ["year"]:
        best, stated = Agreement.LOOSE, None
    rows = tuple(dict.fromkeys(found[0][1] for number, found in holders.items() if found and number not in _CONSTANTS))
    return Result(value, stated, best, absent, rows)


def _scales(inputs: Sequence[tuple[Figure, Statement]], sources: Sequence[Statement]) -> set[float]:
    """What the result may be in. A table that states no scale may have it somewhere else."""
    notes = {unit_in(text) for source in sources for text in (source.text[-300:], source.unit, *source.context)}
    stated = {figure.scale for figure, source in inputs if source.cells}
    stated |= {unit_of_label(note)[1] for note in notes if note}
    is_unstated = stated <= {1} and any(source.cells for _, source in inputs)
    return set(_SCALES) if is_unstated else stated | {figure.scale for figure, _ in inputs}


def _likelihood(term: Term, numbers: Sequence[float]) -> tuple[bool, bool, int]:
    """That it is the result: the last amount that is not an input."""
    figure = term.figures[0]
    return figure.kind == "amount", figure.value / figure.scale not in numbers, figure.start


def _holders(number: float, sources: Sequence[Statement]) -> list[tuple[Figure, Statement]]:
    """Each figure that the number may stand for, with the scale that is still to be applied to it."""
    found = []
    for source in sources:
        for figure in source.figures:
            if figure.kind not in ("amount", "year", "day", "ordinal"):
                continue
            is_share = figure.unit is not None and figure.unit.measure == "percent"
            for value in figure.values:
                shares = (value / 100, 1 + value / 100, 1 - value / 100) if is_share else ()
                scales = [scale for scale in _SCALES if scale <= figure.scale and isclose(number * scale, value)]
                if scales or any(isclose(number, each) for each in shares):
                    found.append((replace(figure, scale=scales[0] if scales else 1), source))
    return found


def _agreement(
    claim: Statement, term: Term, value: float, inputs: Sequence[Figure], scales: set[float], is_ratio: bool
) -> Agreement:
    """Millions over millions have no scale. Otherwise, so many euros are not so many millions of them."""
    said = term.figures[0]
    if said.kind == "year":
        return Agreement.SAME if round(abs(value)) == said.value else Agreement.NONE
    factors = scales | {1}
    is_money = said.unit is not None and said.unit.is_money
    if said.unit and said.unit.measure in ("percent", "points"):
        factors = {1, 100, 100 / said.unit.size}
    elif is_money and said.scale == 1 and inputs and all(each.scale > 1 for each in inputs) and not is_ratio:
        factors = scales - {1}
    found = max(rounding(said, each, abs(value) * factor) for each in said.values for factor in factors)
    currencies = [each.unit for each in inputs if each.unit and each.unit.is_money]
    if is_money and currencies and not any(are_comparable(said.unit, each) for each in currencies):
        found = min(found, Agreement.LOOSE)
    return min(found, _of_signs(claim, term, value)) if said.value else found


def _of_signs(claim: Statement, term: Term, value: float) -> Agreement:
    """A fall may be given without its sign, and worked out either way round. A rise may not be negative."""
    if term.figures[0].is_negative or value >= 0:
        return Agreement.SAME if term.figures[0].is_negative == (value < 0) else Agreement.NONE
    before = claim.terms[: claim.terms.index(term)]
    lead = [each.word for each in before[-2:] if each.word != "de"]
    is_equated = bool(lead) and lead[-1] in _COPULAS
    after = frozenset(each.word for each in claim.terms[len(before) + 1 : len(before) + 4])
    if is_equated and not _CHANGES.isdisjoint(claim.words) and not speaks_of_a_fall(after):
        return Agreement.NONE
    if speaks_of_a_fall(claim.words):
        return Agreement.SAME
    return Agreement.NONE if is_equated or speaks_of_a_rise(claim.words) else Agreement.LOOSE
