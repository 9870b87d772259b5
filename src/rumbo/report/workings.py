"""A report's calculations as a reader follows them: with numbers in place of names, and each input's origin."""

import ast
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import floor, log10

from rumbo.errors import RumboError
from rumbo.evidence.formula import NAME, constant_of, exact, formula_text, parse_formula, plain_number, round_half_up
from rumbo.evidence.provenance import Calculation, Input, base_inputs
from rumbo.evidence.shown_figures import printed_figures
from rumbo.messages import current_language, quoted, say
from rumbo.report import labels
from rumbo.report.marks import citation_marks
from rumbo.report.pieces import Claim, Column, Piece, Prose, Span, TableLayout, plain
from rumbo.report.structure import Report
from rumbo.sources.table import cells_of

LONGEST_QUOTE = 200
MOST_TERMS = 12

_OPERAND = re.compile(rf"(?P<number>\d+(?:\.\d+)?)|(?P<name>{NAME})(?!\w|\()|, ")
_LONG_LIST = re.compile(rf"\(((?:{NAME}, ){{3}})(?:{NAME}, ){{{MOST_TERMS - 3},}}({NAME})\)")
_KEYED = re.compile(r"(.+) \(([^()]+)\)")
_SCALE_LAST = re.compile(r"^([A-Z]{3}|[$€£]) (thousand|million|billion)s?\b")
_UNITS_IN_SPANISH = dict(
    pair.split("=")
    for pair in """per=por, hour=hora, hours=horas, day=día, days=días, week=semana, weeks=semanas, month=mes,
    months=meses, year=año, years=años, minute=minuto, minutes=minutos, person=persona, people=personas, unit=unidad,
    units=unidades, times=veces, points=puntos, thousand=mil, million=millones, billion=mil millones""".replace(
        "\n    ", " "
    ).split(", ")
)


def _places(value: float) -> int:
    """A result has two decimals, four digits if it is small, and no decimals if it is large."""
    return max(2, 3 - floor(log10(abs(value)))) if 0 < abs(value) < 100_000 else 0


def _number_text(number: Fraction) -> str:
    decimals = len(plain_number(number).partition(".")[2])
    return labels.figure(float(number), 2 if decimals == 1 and abs(number) >= 1000 else decimals)


def _shown(it: Input | Calculation, more_places: int = 0) -> Fraction:
    is_exact = it.is_input if isinstance(it, Calculation) else it.origin != "calculation"
    return exact(it.value) if is_exact else round_half_up(exact(it.value), _places(it.value) + more_places)


def unit_text(unit: str) -> str:
    """A model writes "USD million per year" in any report. In Spanish, that is «millones de USD por año»."""
    unit = _SCALE_LAST.sub(r"\2 \1", unit)
    spanish = re.sub(r"[a-z]+", lambda word: _UNITS_IN_SPANISH.get(word[0], word[0]), unit.replace("per cent", "%"))
    return say(unit, re.sub(r"millones (?=[A-Z$€£])", "millones de ", spanish))


def quantity(it: Input | Calculation) -> str:
    space = say("", " ") if it.unit.startswith("%") else " "
    return f"{_number_text(_shown(it))}{space}{unit_text(it.unit)}".strip()


def label_of(it: Input | Calculation) -> str:
    keyed = _KEYED.fullmatch(it.label)
    if keyed and it.name.endswith(f"_{keyed[2]}"):
        return f"{keyed[1]} ({_key_text(keyed[2])})"
    return it.label or it.name.replace("_", " ")


def _key_text(key: str) -> str:
    """A row's key may be written as a piece of a name: fy17, jul22, d60, north_east."""
    if re.fullmatch(r"(?:fy|[qht])\d+|[b-df-hj-np-tv-xz]{2,4}", key):
        return key.upper()
    key = re.sub(r"^[a-z](?=\d+$)|(?<=[a-z]{3})(?=\d)|_", " ", key).strip()
    return key[:1].upper() + key[1:]


def worked_formula(calculation: Calculation) -> str:
    """As in "5,687 ÷ 36,386 × 365" or "800 × (1 + 3%)", with the digits that a reader needs to get its result."""
    tree = parse_formula(calculation.formula).tree
    percentages = {each.name for each in calculation.inputs if each.unit.startswith("%")}
    is_percentage = calculation.unit.startswith("%")

    def gives_result(node: ast.expr, values: Mapping[str, Fraction], has_signs: bool, error: float) -> bool:
        values = {name: value / 100 if has_signs and name in percentages else value for name, value in values.items()}
        try:
            result = parse_formula(formula_text(node)).value(values) * (100 if has_signs and is_percentage else 1)
        except RumboError:
            return False
        return abs(result - exact(calculation.value)) <= error

    values = {each.name: exact(each.value) for each in calculation.inputs}
    # Several percentages may have been converted by one factor, such as a million.
    candidates = (_without_factors(tree, factors) for factors in ({100}, {100, 10**4, 10**6, 10**8}))
    bare = next((it for it in candidates if gives_result(it, values, True, abs(calculation.value) * 1e-9)), None)
    tree, has_signs = bare or tree, bare is not None
    for more in range(7):
        values = {each.name: _shown(each, more) for each in calculation.inputs}
        if gives_result(tree, values, has_signs, 10.0 ** -_places(calculation.value)):
            break

    def operand(match: re.Match[str]) -> str:
        if (value := values.get(match["name"])) is not None:
            text = _number_text(value) + say("%", " %") * (has_signs and match["name"] in percentages)
            return f"({text})" if value < 0 else text
        return _number_text(Fraction(match["number"])) if match["number"] else match["name"] or "; "

    text = _LONG_LIST.sub(r"(\1…, \2)", formula_text(tree))
    return _OPERAND.sub(operand, text).replace(" * ", " × ").replace(" / ", " ÷ ").replace(" - ", " − ")


def _without_factors(node: ast.expr, factors: Container[object]) -> ast.expr:
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div(), right) if (constant_of(right) or 0) in factors:
            return _without_factors(left, factors)
        case ast.BinOp(left, sign, right):
            return ast.BinOp(_without_factors(left, factors), sign, _without_factors(right, factors))
        case ast.UnaryOp(sign, child):
            return ast.UnaryOp(sign, _without_factors(child, factors))
        case ast.Call(function, arguments):
            return ast.Call(function, [_without_factors(each, factors) for each in arguments], [])
    return node


def changeable_inputs(report: Report) -> list[Input]:
    """The assumptions and the user's own figures."""
    inputs = base_inputs((each.name for each in report.calculations), report.calculations)
    rows: dict[str, list[Input]] = {}
    for each in (each for each in inputs if each.origin in ("assumption", "user")):
        rows.setdefault(each.series or each.name, []).append(each)
    return [each for row in rows.values() for each in sorted(row, key=lambda it: it.value)]


def basis_of(it: Input) -> str:
    return f"{labels.ORIGINS[it.origin]}: {it.note}" if it.origin == "assumption" else str(labels.ORIGINS[it.origin])


def formula_numbers(report: Report) -> dict[str, int]:
    """Each result's place in the annex, from 1. The members of a row share one."""
    return {each.name: number for number, members in enumerate(_formulas(report), 1) for each in members}


def _formulas(report: Report) -> list[list[Calculation]]:
    results = [each for each in report.calculations if not each.is_input]
    return [list(members) for _, members in groupby(results, lambda each: each.series or each.name)]


def workings(report: Report, *, quotes_inputs: bool) -> Iterator[Piece]:
    """Without the passage of each cited input, a formula gives their pages."""
    numbers = {source.source: source.number for source in report.sources}
    if given := changeable_inputs(report):
        titles = (labels.FIGURE, labels.VALUE, labels.BASIS, labels.NAME)
        bases = list(map(basis_of, given))
        bases[1:] = [say("As above", "Ídem") if it == last and len(it) > 20 else it for last, it in pairwise(bases)]
        yield TableLayout(
            caption=str(labels.GIVEN),
            columns=tuple(Column(str(title), numeric=False) for title in titles),
            rows=tuple(
                (*map(plain, (label_of(it), quantity(it), basis)), Claim(spans=(Span(it.name, "code"),)))
                for it, basis in zip(given, bases, strict=True)
            ),
        )
    if items := tuple((_worked(members, {} if quotes_inputs else numbers),) for members in _formulas(report)):
        yield Prose(kind="numbered", caption=str(labels.FORMULAS), items=items)
    cited = [
        each for each in base_inputs((it.name for it in report.calculations), report.calculations) if each.citations
    ]
    if cited and quotes_inputs:
        yield Prose(kind="list", caption=str(labels.CITED_FIGURES), items=tuple(_quoted_inputs(cited, numbers)))


def _shared_label(members: Sequence[Input] | Sequence[Calculation]) -> tuple[str, list[str]]:
    """A row's label, and each member's key: "Days payable" and "2023" for "Days payable (2023)"."""
    matches = [_KEYED.fullmatch(label_of(each)) for each in members]
    parts = [(match[1], match[2]) for match in matches if match]
    if len(members) > 1 and len(parts) == len(members) and len({label for label, _ in parts}) == 1:
        return parts[0][0], [key for _, key in parts]
    return "", list(map(label_of, members))


def _worked(members: Sequence[Calculation], numbers: Mapping[str, int]) -> Claim:
    label, keys = _shared_label(members)
    sums = [f"{worked_formula(each)} = {quantity(each)}" for each in members]
    text = "; ".join(f"{key}: {it}" for key, it in zip(keys, sums, strict=True))
    citations = (citation for each in members for it in each.inputs for citation in it.citations)
    return Claim(spans=(Span(f"{label}. {text}" if label else text),), marks=citation_marks(citations, numbers))


def _excerpt(quote: str, inputs: Sequence[Input]) -> str:
    """Of a table's row, its label and the cells that were used. Of a long sentence, the words around the figure."""
    cells, columns = cells_of(quote), {each.column for each in inputs}
    if len(cells) > 1 and columns <= {cell.column for cell in cells}:
        fields = enumerate(quote.split("; "))
        used = tuple(f"{column}: " for column in columns)
        is_year = re.fullmatch(r"\d{4}", cells[0].value)
        if cells[0].is_label or is_year:
            return "; ".join(field for place, field in fields if not place or field.startswith(used))
    text, sizes = " ".join(quote.split()), {abs(exact(each.value)) for each in inputs}
    printed = printed_figures(text, current_language())
    ends = [each.end for each in printed if any(reading.number in sizes for reading in each.readings)]
    start = 0
    if ends and ends[0] > LONGEST_QUOTE - 30 and len(text) > LONGEST_QUOTE:
        start = text.find(" ", ends[0] - LONGEST_QUOTE // 2) + 1
    end = text.find(" ", max([start + LONGEST_QUOTE - 20, *ends[: len(inputs)]]))
    return "…" * bool(start) + (text[start:] if end < 0 else f"{text[start:end]}…")


def _quoted_inputs(inputs: Sequence[Input], numbers: Mapping[str, int]) -> Iterator[tuple[Claim, ...]]:
    """One item for each sentence or row, with the figures that were taken from it."""
    by_quote: dict[tuple[str, str], list[Input]] = {}
    for each in inputs:
        by_quote.setdefault((each.citations[0].source, each.citations[0].quote), []).append(each)
    for (_, quote), members in by_quote.items():
        label, keys = _shared_label(members)
        taken = "; ".join(f"{key}: {quantity(it)}" for key, it in zip(keys, members, strict=True))
        text = f"{f'{label}. ' if label else ''}{taken}. {quoted(_excerpt(quote, members))}"
        yield (Claim(spans=(Span(text),), marks=citation_marks(members[0].citations, numbers)),)
