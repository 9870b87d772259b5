"""A report's sentences as paragraphs, lists and tables, with as few marks as still say what each rests on."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from rumbo.evidence.provenance import base_inputs
from rumbo.language.words import fold
from rumbo.messages import quoted
from rumbo.report import labels
from rumbo.report.chart import LONGEST_FIGURE, find_charts, is_numeric
from rumbo.report.marks import calculation_marks, citation_marks, tag
from rumbo.report.pieces import Claim, Column, Mark, Prose, Span, TableLayout, plain
from rumbo.report.structure import Block, CellProof, Check, Citation, Report, Sentence
from rumbo.report.workings import formula_numbers

_SAYS_ASSUMED = re.compile(r"\b(?:assum|suppos|supuest|supon|hipotes)")


class Statements:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.numbers = {source.source: source.number for source in report.sources}
        self.formulas = formula_numbers(report)
        self.input_citations: dict[str, tuple[Citation, ...]] = {}

    def claim(self, sentence: Sentence) -> Claim:
        spans = _spans(sentence, None)
        if sentence.check == "quoted":
            around = str(quoted(""))
            spans = (Span(around[0]), *spans, Span(around[1]))
        claim = self.proved(spans, sentence.check, sentence.citations, sentence.rests_on)
        numbers = [self.formulas[span.calculation] for span in spans if span.calculation in self.formulas]
        marks = self.marks([claim], apart_from=self.formulas) + calculation_marks(numbers)
        return replace(claim, marks=marks, is_outdated=sentence.outdated)

    def prose(self, block: Block, sentences: Sequence[Sentence]) -> Prose:
        claims = list(map(self.claim, sentences))
        is_list = block.kind in ("list", "numbered")
        starts = sorted({0, *(block.items or range(len(claims)))} & set(range(len(claims)))) if is_list else [0]
        items = [claims[start:end] for start, end in pairwise([*starts, len(claims)])]
        common = _common_kind(claims) if len(items) > 1 else None
        is_said = bool(_SAYS_ASSUMED.search(fold(f"{block.heading} {block.caption}")))
        return Prose(
            kind="numbered" if block.kind == "numbered" else "list" if is_list else "paragraph",
            caption=block.caption,
            items=tuple(
                _flagged(item if common else _tagged(item, is_said, is_paragraph=not is_list)) for item in items
            ),
            note=str(labels.NOTES[common]) if common and not (is_said and common == "assumption") else "",
        )

    def table(self, block: Block, sentences: Sequence[Sentence]) -> TableLayout:
        width = max(1, len(block.columns), *(len(sentence.cells) for sentence in sentences))
        titles = block.columns + ("",) * (width - len(block.columns))
        rows = [self.cells(sentence, width) for sentence in sentences]
        texts = [["" if cell.is_gap else cell.text for cell in row] for row in rows]
        has_data = any(sentence.check != "planned" for sentence in sentences)
        table = TableLayout(
            caption=block.caption,
            columns=tuple(
                Column(title, has_data and index > 0 and is_numeric([row[index] for row in texts]))
                for index, title in enumerate(titles)
            ),
            rows=tuple(map(tuple, rows)),
            charts=find_charts(titles, texts, self.report.language) if has_data and block.chart else (),
        )
        is_by_row = not any(sentence.cell_proofs for sentence in sentences)
        table = _with_tags(self.with_sources(table, is_by_row), is_by_row)
        outdated = (tag(labels.OUTDATED_TAG),)
        flagged = (
            (_marked(row[0], outdated), *row[1:]) if sentence.outdated else row
            for row, sentence in zip(table.rows, sentences, strict=False)
        )
        return replace(table, rows=(*flagged, *table.rows[len(sentences) :]))

    def cells(self, row: Sentence, width: int) -> list[Claim]:
        if not row.cells:
            row = replace(row, cells=(row.text,))
        # A row that was checked whole has its proof on its label.
        proofs = row.cell_proofs or (CellProof(check=row.check, citations=row.citations),)
        cells = []
        for index in range(width):
            proof = proofs[index] if index < len(proofs) else CellProof()
            if proof.gap:
                cells.append(Claim(spans=(Span(str(labels.NO_DATA), "italic"),), is_gap=True))
            else:
                spans = _spans(row, index) if index < len(row.cells) else ()
                check = proof.check or ("calculated" if any(span.calculation for span in spans) else None)
                cells.append(self.proved(spans, check, proof.citations, ()))
        return cells

    def with_sources(self, table: TableLayout, is_by_row: bool) -> TableLayout:
        """Under the table if its cells share them; else in a last column or row, or in the cells of long text."""
        own = [[self.marks([cell]) for cell in row] for row in table.rows]
        distinct = {marks for row in own for marks in row if marks}
        pooled = self.marks(cell for row in table.rows for cell in row)
        if not distinct:
            return table
        if len(distinct) == 1 and not is_by_row:
            return replace(table, source=Claim(spans=(Span(f"{labels.SOURCE}:"),), marks=pooled))
        by_row = [self.marks(row) for row in table.rows]
        by_column = [self.marks(column) for column in zip(*table.rows, strict=True)]
        cited = (
            cell for row, marks in zip(table.rows, own, strict=True) for cell, it in zip(row, marks, strict=True) if it
        )
        if not is_by_row and all(len(cell.text) <= LONGEST_FIGURE for cell in cited):
            if len(set(filter(None, by_row))) == len(set(filter(None, by_column))) == 1:
                return replace(table, source=Claim(spans=(Span(f"{labels.SOURCE}:"),), marks=pooled))
            if not by_column[0] and _longest(by_column) < _longest(by_row):
                last = (plain(str(labels.SOURCE)), *(Claim(spans=(), marks=marks) for marks in by_column[1:]))
                return replace(table, rows=(*table.rows, last))
        elif not is_by_row and any(len(set(filter(None, marks))) > 1 for marks in own):
            rows = (tuple(map(_marked, row, marks)) for row, marks in zip(table.rows, own, strict=True))
            return replace(table, rows=tuple(rows))
        return replace(
            table,
            columns=(*table.columns, Column(str(labels.SOURCE), numeric=False, has_sources=True)),
            rows=tuple((*row, Claim(spans=(), marks=it)) for row, it in zip(table.rows, by_row, strict=True)),
        )

    def proved(
        self, spans: tuple[Span, ...], check: Check | None, citations: Iterable[Citation], rests_on: Iterable[str]
    ) -> Claim:
        names = dict.fromkeys([*(span.calculation for span in spans if span.calculation), *rests_on])
        cited = tuple(citation for citation in citations if citation.source in self.numbers)
        return Claim(spans=spans, check=check, citations=cited, calculations=tuple(names))

    def marks(self, claims: Iterable[Claim], apart_from: Container[str] = ()) -> tuple[Mark, ...]:
        """A calculated figure cites the pages of its inputs, unless it is among those left apart."""
        citations: list[Citation] = []
        for claim in claims:
            citations += claim.citations
            for name in (span.calculation for span in claim.spans if span.calculation):
                if name in apart_from:
                    continue
                if name not in self.input_citations:
                    inputs = base_inputs([name], self.report.calculations)
                    self.input_citations[name] = tuple(it for each in inputs for it in each.citations)
                citations += self.input_citations[name]
        return citation_marks(citations, self.numbers)


def _spans(sentence: Sentence, cell: int | None) -> tuple[Span, ...]:
    text = sentence.text if cell is None else sentence.cells[cell]
    styled = [each for each in sentence.emphasis if each.cell == cell]
    shown = [each for each in sentence.figures if each.cell == cell]
    edges = {edge for each in styled for edge in (each.start, each.end)}
    edges |= {edge for each in shown for edge in (each.start, each.end)}
    return tuple(
        Span(
            text[start:end],
            next((each.style for each in styled if each.start <= start < each.end), None),
            next((each.calculation for each in shown if each.start <= start < each.end), ""),
        )
        for start, end in pairwise(sorted({0, len(text), *(edge for edge in edges if 0 < edge < len(text))}))
    )


def _marked(claim: Claim, marks: tuple[Mark, ...]) -> Claim:
    return replace(claim, marks=claim.marks + marks)


def _longest(marks: Sequence[tuple[Mark, ...]]) -> int:
    return max(sum(len(mark.text) for mark in each) for each in marks)


def _common_kind(claims: Iterable[Claim]) -> Check | None:
    """Analysis or assumption, if they are all one of those."""
    kinds = {claim.check for claim in claims if claim.check}
    return kind if len(kinds) == 1 and (kind := kinds.pop()) in labels.TAGS else None


def _tagged(claims: Sequence[Claim], is_said_assumed: bool, *, is_paragraph: bool = False) -> tuple[Claim, ...]:
    """An assumption is marked unless its words say so, and a paragraph of judgement once, where it ends.

    Among cited sentences, or alone, the writer's own shows by having no citation.
    """
    tagged, kinds = list(claims), [claim.check for claim in claims]
    is_said_assumed |= any(it.check == "assumption" and bool(_SAYS_ASSUMED.search(fold(it.text))) for it in claims)
    last = {check: place for place, check in enumerate(kinds)}
    is_judgement = is_paragraph and len(claims) > 1 and {*kinds} == {"analysis"} and not claims[-1].text.endswith(":")
    due = {"analysis": is_judgement, "assumption": not is_said_assumed}
    for check, word in labels.TAGS.items():
        if check in last and due[check]:
            tagged[last[check]] = _marked(claims[last[check]], (tag(word),))
    return tuple(tagged)


def _flagged(claims: Sequence[Claim]) -> tuple[Claim, ...]:
    """Marks the end of each run of sentences that a writer should go over."""
    following = [*(claim.is_outdated for claim in claims[1:]), False]
    return tuple(
        _marked(claim, (tag(labels.OUTDATED_TAG),)) if claim.is_outdated and not goes_on else claim
        for claim, goes_on in zip(claims, following, strict=True)
    )


def _with_tags(table: TableLayout, is_by_row: bool) -> TableLayout:
    """Under a table that is all of one kind; else an assumption is marked on its column's heading, or its cell."""
    if common := _common_kind(cell for row in table.rows for cell in row):
        return replace(table, note=str(labels.NOTES[common]))
    columns, rows = list(table.columns), [list(row) for row in table.rows]
    for index, column in enumerate(table.columns):
        common = None if is_by_row or not index else _common_kind(row[index] for row in rows)
        is_said = bool(_SAYS_ASSUMED.search(fold(column.title)))
        if common == "assumption" and not is_said:
            columns[index] = replace(column, title=f"{column.title} {tag(labels.TAGS[common]).text}")
        for row in () if common else rows:
            [row[index]] = _tagged([row[index]], is_said or bool(_SAYS_ASSUMED.search(fold(row[0].text))))
    return replace(table, columns=tuple(columns), rows=tuple(map(tuple, rows)))
