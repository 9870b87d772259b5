"""A report as an Excel workbook: its calculations as live formulas, each input beside its source, and its text."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from rumbo.evidence.formula import constant, formula_text, parse_formula
from rumbo.evidence.provenance import base_inputs
from rumbo.files.spreadsheets import LiveFormula, workbook_bytes
from rumbo.messages import say, speaking
from rumbo.report import labels
from rumbo.report.annexes import references
from rumbo.report.characters import on_one_line
from rumbo.report.structure import Citation, Report
from rumbo.report.workings import label_of, unit_text

_Places = Mapping[str, tuple[str, int]]


def render_workbook(report: Report) -> bytes:
    with speaking(report.language):
        return workbook_bytes(_sheets(on_one_line(replace(report, passages=()))), wrap=True)


def _sheets(report: Report) -> Iterator[tuple[str, Sequence[Sequence[Any]]]]:
    sources = references(report)

    def where(citations: Sequence[Citation]) -> str:
        cited = ((sources[each.source], each.locator) for each in citations if each.source in sources)
        places = (", ".join(filter(None, (source.address or source.title, locator))) for source, locator in cited)
        return "; ".join(dict.fromkeys(places))

    results = [each for each in report.calculations if not each.is_input]
    inputs = base_inputs((each.name for each in report.calculations), report.calculations)
    inputs = tuple(sorted(inputs, key=lambda each: each.origin == "source"))
    input_sheet, result_sheet = say("Inputs", "Datos"), say("Calculations", "Cálculos")
    places = {each.name: (f"'{input_sheet}'!", row) for row, each in enumerate(inputs, 2)}
    places |= {each.name: ("", row) for row, each in enumerate(results, 2)}
    first = list(map(str, (labels.FIGURE, labels.VALUE, labels.UNIT)))
    rows: list[list[Any]]
    if results:
        rows = [[*first, say("In the report", "En el informe"), say("Formula", "Fórmula"), str(labels.NAME)]]
        for it in results:
            formula = formula_text(_for_excel(parse_formula(it.formula).tree, places))
            rows.append([label_of(it), LiveFormula(formula), unit_text(it.unit), it.value, it.formula[:2000], it.name])
        yield result_sheet, rows
    if inputs:
        rows = [[*first, str(labels.SOURCE), say("Passage or reason", "Pasaje o motivo"), str(labels.NAME)]]
        for each in inputs:
            source = where(each.citations) or str(labels.ORIGINS[each.origin])
            words = each.citations[0].quote if each.citations else each.note
            rows.append([label_of(each), each.value, unit_text(each.unit), source, words, each.name])
        yield input_sheet, rows
    rows = [[say("Section", "Sección"), say("Sentence", "Frase"), say("Kind", "Tipo"), str(labels.SOURCE)]]
    for section in report.sections:
        rows += [
            [section.title, it.text, str(labels.CHECKS[it.check]), where(it.citations)] for it in section.sentences
        ]
    yield say("Text", "Texto"), rows


def _for_excel(node: ast.expr, places: _Places) -> ast.expr:
    match node:
        case ast.Name(name):
            return ast.Name("{}B{}".format(*places[name]))
        case ast.UnaryOp(sign, child):
            return ast.UnaryOp(sign, _for_excel(child, places))
        case ast.BinOp(left, sign, right):
            return ast.BinOp(_for_excel(left, places), sign, _for_excel(right, places))
        case ast.Call(ast.Name("ceil" | "floor" as function), [argument]):
            # In floating point, a tenth of 30 is a little over 3.
            near = _call("ROUND", _for_excel(argument, places), constant(9))
            if function == "floor":
                return _call("INT", near)
            return ast.UnaryOp(ast.USub(), _call("INT", ast.UnaryOp(ast.USub(), near)))
        case ast.Call(ast.Name("round"), arguments):
            return _call("ROUND", *[*(_for_excel(each, places) for each in arguments), constant(0)][:2])
        case ast.Call(ast.Name(function), arguments):
            return _call(function.upper(), *_with_ranges(arguments, places))
    return node


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), list(arguments), [])


def _with_ranges(arguments: Sequence[ast.expr], places: _Places) -> Iterator[ast.expr]:
    """Cells that follow one another are a range, since a function takes 255 arguments at most."""
    yield from (_for_excel(each, places) for each in arguments if not isinstance(each, ast.Name))
    cells = enumerate(places[each.id] for each in arguments if isinstance(each, ast.Name))
    for (sheet, _), run in groupby(cells, lambda pair: (pair[1][0], pair[1][1] - pair[0])):
        rows = [row for _, (_, row) in run]
        yield ast.Name(f"{sheet}B{rows[0]}" + f":B{rows[-1]}" * (len(rows) > 1))
