"""A report as a model reads it: whole, with its quotes and calculations, in as few pages as hold it."""

from collections.abc import Iterator

import msgspec

from rumbo.evidence.provenance import Calculation, Citation, Input
from rumbo.operations.core.signature import Json
from rumbo.report.structure import Report

REPORT_PAGE, SMALL_REPORT_PAGE = 60_000, 4000
"""In characters. The first is about 15,000 tokens."""
_MOST_INPUTS = 50


def report_page(report: Report, page: int, characters: int) -> Json:
    """Lists at the top, which go on in `next_page` if they do not fit."""
    shown: Json = {"title": report.title, "sentences": []}
    number, used = 1, 0
    for key, item in _items(report):
        size = len(msgspec.json.encode(item))
        if used and used + size > characters:
            number, used = number + 1, 0
        used += size
        if number == page:
            shown.setdefault(key, []).append(item)
    return shown | ({"next_page": page + 1} if number > page else {})


def calculation_fields(it: Calculation) -> Json:
    inputs = [_input_fields(each) for each in it.inputs if each.origin != "calculation"]
    if len(inputs) > _MOST_INPUTS:
        inputs[_MOST_INPUTS:] = [{"more": len(inputs) - _MOST_INPUTS}]
    return _said(name=it.name, label=it.label, formula=it.formula, value=it.value, unit=it.unit, inputs=inputs)


def _items(report: Report) -> Iterator[tuple[str, Json | str]]:
    yield from (("gaps", gap) for gap in report.gaps)
    for section in report.sections:
        for block, sentences in section.layout():
            for it in sentences:
                fields = _said(
                    section=section.title,
                    text=it.text,
                    check=it.check,
                    sources=list(dict.fromkeys(map(_place, it.citations))),
                    quotes=[each.quote for each in dict.fromkeys(it.citations) if each.quote != it.text],
                    calculations=list(dict.fromkeys([*(each.calculation for each in it.figures), *it.rests_on])),
                    outdated=it.outdated,
                )
                yield "sentences", fields
            if block.kind == "disagreement":
                sides = [{"text": it.text, "sources": list(map(_place, it.citations))} for it in sentences]
                yield "disagreements", {"section": section.title, "sides": sides}
    yield from (("calculations", calculation_fields(each)) for each in report.calculations)
    for source in report.sources:
        yield "sources", _said(source=source.source, title=source.title, date=source.date, status=source.status)
    yield from (("unreadable", {"source": it.source, "reason": it.reason}) for it in report.unreadable)


def _input_fields(it: Input) -> Json:
    cited = {"source": _place(it.citations[0]), "quote": it.citations[0].quote} if it.citations else {"note": it.note}
    return _said(name=it.name, value=it.value, unit=it.unit, origin=it.origin, **cited)


def _place(citation: Citation) -> str:
    return f"{citation.source} {citation.locator}".strip()


def _said(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value or name == "value"}
