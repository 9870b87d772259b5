"""Converting a checked manuscript to a report's sections, and back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from rumbo.evidence.provenance import Calculation, Citation, needed_for
from rumbo.language.sentences import refers_back, without_connective
from rumbo.language.words import words
from rumbo.messages import Language, Message
from rumbo.report.structure import Block, CellProof, Check, Emphasis, Removal, Report, Section, Sentence
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.writing.checker import Key, StatementCheck
from rumbo.workflows.research.writing.manuscript import (
    ASSUMED,
    CHART,
    Paragraph,
    Part,
    Statement,
    cell_claim,
    escaped,
)

GAPS = Message("Gaps", "Lagunas")
OPENING, MISSING = "", "gaps"
"""The places, beside the sections' ids, of what stands before the first heading and under that of the gaps."""

_ORPHANED = Message("It refers to a sentence that was removed.", "Se refiere a una frase que se eliminó.")
# A row is as sure as the least sure of its cells.
_ROW_CHECKS: tuple[Check, ...] = ("assumption", "calculated", "checked", "quoted", "analysis")


def opens_before_headings(plan: Plan) -> bool:
    return len(plan.sections) > 1 and all(each.role != "summary" for each in plan.sections)


def placed(parts: Sequence[Part], plan: Plan, language: Language) -> dict[str, list[Paragraph]]:
    """Each section's paragraphs. A heading that is not in the plan becomes a subheading of the section before it."""
    opening, *headed = parts
    body = [each for each in headed if _name(each.title) != _name(GAPS.in_(language))]
    waiting = list(plan.sections)
    place = OPENING if opens_before_headings(plan) else waiting[0].id
    paragraphs: dict[str, list[Paragraph]] = {id: [] for id in (OPENING, MISSING, *(each.id for each in waiting))}
    paragraphs[place] += opening.paragraphs
    titles = {_name(each.title) for each in body}
    for part in headed:
        section = next((each for each in waiting if _name(each.title) == _name(part.title)), None)
        # With as many headings as sections, one that was reworded stands for the section in its place.
        if not section and part in body and len(body) == len(plan.sections):
            section = next((each for each in waiting if _name(each.title) not in titles), None)
        if section:
            waiting.remove(section)
            place = section.id
        if section or part not in body:
            paragraphs[place if section else MISSING] += part.paragraphs
        elif part.paragraphs:
            place = place or plan.sections[0].id
            first, *rest = part.paragraphs
            paragraphs[place] += [replace(first, heading=first.heading or Statement(part.title, is_title=True)), *rest]
    return paragraphs


def calculations_behind(sentences: Sequence[Sentence], calculations: Sequence[Calculation]) -> tuple[Calculation, ...]:
    names = {name for each in sentences for name in (*each.rests_on, *(it.calculation for it in each.figures))}
    return needed_for(names, calculations)


def _name(title: str) -> str:
    return " ".join(words(re.sub(r"^\d{1,2}[.)]\s+", "", title))) or title


@dataclass
class SectionBuilder:
    """Makes sentences of the statements that stand, and lists those that do not."""

    results: Mapping[Statement, StatementCheck]
    language: Language
    removed: list[Removal] = field(default_factory=list)

    def section(self, id: str, title: str, paragraphs: Sequence[Paragraph]) -> Section:
        sentences: list[Sentence] = []
        blocks: list[Block] = []
        heading = ""
        for paragraph in paragraphs:
            heading = self._title(paragraph.heading, title) or heading
            if paragraph.kind == "table":
                lines = [[self._row(line, paragraph.columns, title)] for line in paragraph.lines]
            else:
                lines = [kept for line in paragraph.lines if (kept := list(self._prose(line, title)))]
            if not lines:
                continue
            has_long_items = paragraph.kind != "paragraph" and any(len(line) > 1 for line in lines)
            sentences += [replace(each, block=len(blocks)) for line in lines for each in line]
            block = Block(
                kind=paragraph.kind,
                caption=self._title(paragraph.caption, title),
                columns=paragraph.columns,
                heading=heading,
                chart=paragraph.chart,
                items=tuple(accumulate(map(len, lines[:-1]), initial=0)) if has_long_items else (),
            )
            blocks.append(block)
            heading = ""
        return Section(id=id, title=title, sentences=tuple(sentences), blocks=tuple(blocks))

    def _stands(self, statement: Statement, section: str, problem: str = "") -> bool:
        result = self.results[statement]
        if problem or not result.check:
            text = statement.claim or statement.text
            self.removed.append(Removal(section=section, text=text, reason=result.problem or problem))
        return bool(result.check) and not problem

    def _title(self, statement: Statement | None, section: str) -> str:
        return statement.text if statement and statement.text and self._stands(statement, section) else ""

    def _prose(self, line: Sequence[Statement], section: str) -> Iterator[Sentence]:
        """A sentence that followed a removed one loses its "However," or, if it needs that one, goes too."""
        after_gap = False
        for statement in line:
            text = without_connective(statement.text, self.language) if after_gap else statement.text
            is_orphan = after_gap and refers_back(text, self.language)
            after_gap = not self._stands(statement, section, _ORPHANED.in_(self.language) * is_orphan)
            result, cut = self.results[statement], len(statement.text) - len(text)
            if result.check and not after_gap:
                yield Sentence(
                    text=text,
                    check=result.check,
                    citations=result.citations,
                    figures=tuple(replace(e, start=e.start - cut, end=e.end - cut) for e in result.figures),
                    emphasis=tuple(
                        Emphasis(start=max(a - cut, 0), end=b - cut, style=style)
                        for a, b, style in statement.emphasis
                        if b > cut
                    ),
                    rests_on=result.rests_on,
                )

    def _row(self, line: Sequence[Statement], columns: Sequence[str], section: str) -> Sentence:
        """A cell that fails is left as a gap."""
        gaps = [bool(cell.claim) and not self._stands(cell, section) for cell in line]
        results = [self.results[cell] if cell.claim else StatementCheck() for cell in line]
        cells = tuple("" if gap else cell.text for cell, gap in zip(line, gaps, strict=True))
        checks = {each.check for each in results}
        return Sentence(
            text="; ".join(
                f"{name}: {cell}".removeprefix(": ") for name, cell in zip(columns, cells, strict=True) if cell
            ),
            check=next((check for check in _ROW_CHECKS if check in checks), "analysis"),
            citations=tuple(dict.fromkeys(citation for each in results for citation in each.citations)),
            cells=cells,
            cell_proofs=tuple(
                CellProof(check=each.check, citations=each.citations, gap=gap)
                for each, gap in zip(results, gaps, strict=True)
            ),
            figures=tuple(replace(figure, cell=n) for n, each in enumerate(results) for figure in each.figures),
            emphasis=tuple(
                Emphasis(start=a, end=b, style=style, cell=n)
                for n, cell in enumerate(line)
                for a, b, style in (() if gaps[n] else cell.emphasis)
            ),
            rests_on=tuple(dict.fromkeys(name for each in results for name in each.rests_on)),
        )


class ManuscriptBuilder:
    """A report as its writer would type it, and how each of its statements stood. `id_of` labels a passage's id."""

    def __init__(self, report: Report, id_of: Callable[[str], str]) -> None:
        self._report, self._id_of = report, id_of
        self.settled: dict[Key, StatementCheck] = {}

    def manuscript(self, plan: Plan, gaps: Sequence[str] = ()) -> str:
        sections = {each.id: each for each in self._report.sections}
        texts = [" ".join(map(self._sentence, self._report.highlights))] if opens_before_headings(plan) else []
        for planned in plan.sections:
            texts.append(f"## {escaped(planned.title)}")
            for block, sentences in sections[planned.id].layout() if planned.id in sections else ():
                texts += self._block(block, sentences)
        if gaps:
            texts += [f"## {GAPS.in_(self._report.language)}", "\n".join(f"- {self._title(each)}" for each in gaps)]
        return "\n\n".join(filter(None, texts))

    def _block(self, block: Block, sentences: Sequence[Sentence]) -> Iterator[str]:
        if block.kind == "disagreement":  # Code finds those again.
            return
        if block.heading:
            yield f"### {self._title(block.heading)}"
        if block.kind == "table":
            if block.caption or block.chart:
                yield f"Table: {self._title(block.caption)}" + f" [{CHART}]" * block.chart
            rows = [map(escaped, block.columns), ["---"] * len(block.columns)]
            yield "\n".join(f"| {' | '.join(row)} |" for row in (*rows, *(self._row(e, block) for e in sentences)))
        elif block.kind == "paragraph":
            yield " ".join(map(self._sentence, sentences))
        else:
            bounds = pairwise([*(block.items or range(len(sentences))), len(sentences)])
            bullet = "-" if block.kind == "list" else "1."
            yield "\n".join(f"{bullet} {' '.join(map(self._sentence, sentences[a:b]))}" for a, b in bounds)

    def _title(self, text: str) -> str:
        self.settled[text, frozenset(), frozenset()] = StatementCheck(check="analysis")
        return escaped(text)

    def _sentence(self, sentence: Sentence) -> str:
        result = StatementCheck(
            check=sentence.check, citations=sentence.citations, figures=sentence.figures, rests_on=sentence.rests_on
        )
        return self._typed(sentence.text, sentence.text, sentence.emphasis, result, sentence.outdated)

    def _row(self, row: Sentence, block: Block) -> Iterator[str]:
        proofs = row.cell_proofs or [
            CellProof(),
            *[CellProof(check=row.check, citations=row.citations)] * len(row.cells),
        ]
        for n, (text, proof) in enumerate(zip(row.cells, proofs, strict=False)):
            figures = tuple(each for each in row.figures if each.cell == n)
            names = tuple(each.calculation for each in figures if each.calculation in row.rests_on)
            result = StatementCheck(check=proof.check, citations=proof.citations, figures=figures, rests_on=names)
            claim = cell_claim(block.columns[0], row.cells[0], block.columns[n], text) if n else text
            emphasis = [each for each in row.emphasis if each.cell == n]
            yield self._typed(text, claim, emphasis, result, row.outdated and not names) if text else "—"

    def _typed(
        self, text: str, claim: str, emphasis: Sequence[Emphasis], result: StatementCheck, is_outdated: bool
    ) -> str:
        ids = _passages(result.citations)
        if result.check and not is_outdated:
            used = frozenset(needed_for(result.rests_on, self._report.calculations))
            self.settled[claim, frozenset(ids), used] = result
        typed, done = "", 0
        for each in emphasis:
            sign = {"bold": "**", "italic": "*", "code": "`"}[each.style]
            inner = text[each.start : each.end]
            typed += f"{escaped(text[done : each.start])}{sign}{inner if sign == '`' else escaped(inner)}{sign}"
            done = each.end
        marks = [*map(self._id_of, ids), *result.rests_on]
        marks += [ASSUMED] * (result.check == "assumption" and not result.rests_on)
        return typed + escaped(text[done:]) + f" [{', '.join(marks)}]" * bool(marks)


def _passages(citations: Sequence[Citation]) -> list[str]:
    return list(dict.fromkeys(each.passage for each in citations))
