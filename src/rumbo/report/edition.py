"""Decides what a report shows, in what order and in what words, so that formats only draw it."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

from rumbo.messages import quoted, speaking
from rumbo.report import wording
from rumbo.report.annexes import annexes, references
from rumbo.report.characters import one_line, rewrite
from rumbo.report.chart import find_charts, is_numeric
from rumbo.report.pieces import (
    Claim,
    Column,
    Disagreement,
    Edition,
    Note,
    Part,
    Piece,
    Prose,
    Side,
    Table,
)
from rumbo.report.structure import Block, Report, Section, Sentence

SECTIONS_FOR_CONTENTS = 3
OPENING_SENTENCES = 3
RUNNING_TITLE = 70


def compose(report: Report) -> Edition:
    with speaking(report.language):
        return _Editor(rewrite(replace(report, passages=()), one_line)).edition()


class _Editor:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.sources = references(report)

    def edition(self) -> Edition:
        report = self.report
        parts = [self.part(section, number) for number, section in enumerate(report.sections, 1)]
        opens = bool(parts) and report.sections[0].role == "summary" and bool(report.sections[0].sentences)
        is_brief = report.method.model is None and report.kind == "report"
        label = wording.PROPOSAL if report.kind == "proposal" else wording.BRIEF if is_brief else wording.REPORT
        title = report.title or report.topic
        dateline = [wording.long_date(report.date)]
        if report.version > 1:
            dateline.append(wording.version(report.version))
        return Edition(
            language=report.language,
            label=str(label),
            title=title,
            running_title=shorten(title, RUNNING_TITLE, placeholder="…"),
            subtitle=report.topic if report.topic.casefold() != title.casefold() else "",
            dateline=" · ".join(dateline),
            notice=str(wording.BRIEF_NOTICE) if is_brief else "",
            summary=parts[0] if opens else None,
            highlights=None if opens else self.highlights(),
            contents_title=str(wording.CONTENTS) if len(parts) >= SECTIONS_FOR_CONTENTS else "",
            parts=(*(parts[1:] if opens else parts), *annexes(report, self.sources)),
        )

    def highlights(self) -> Prose | None:
        """A summary that the outline puts further down keeps its place, and lends its first sentences."""
        summaries = [section for section in self.report.sections if section.role == "summary"]
        lent = [sentence for section in summaries for sentence in section.sentences][:OPENING_SENTENCES]
        claims = tuple(map(self.claim, lent or self.report.highlights))
        return Prose(kind="list", caption=str(wording.HIGHLIGHTS), claims=claims) if claims else None

    def part(self, section: Section, number: int) -> Part:
        pieces = tuple(self.piece(block, sentences) for block, sentences in section.layout())
        pointer = f" {wording.see(wording.GAPS)}" if self.report.gaps else ""
        unanswered = (Note(f"{wording.UNANSWERED}{pointer}"),)
        return Part(anchor=f"section-{number}", title=section.title, pieces=pieces or unanswered)

    def piece(self, block: Block, sentences: Sequence[Sentence]) -> Piece:
        if block.kind == "table":
            return self.table(block, sentences)
        if block.kind == "disagreement":
            sides = tuple(Side(self.claim(sentence), self.origin(sentence)) for sentence in sentences)
            across = 3 if len(sides) % 3 == 0 else 2
            rows = tuple(sides[start : start + across] for start in range(0, len(sides), across))
            return Disagreement(caption=block.caption or str(wording.DISAGREEMENT), rows=rows)
        return Prose(
            kind="paragraph" if block.kind == "paragraph" else "list",
            caption=block.caption,
            claims=tuple(map(self.claim, sentences)),
        )

    def table(self, block: Block, sentences: Sequence[Sentence]) -> Table:
        claims = list(map(self.claim, sentences))
        width = max(1, len(block.columns), *(len(claim.cells) for claim in claims))

        def padded(cells: tuple[str, ...]) -> tuple[str, ...]:
            return cells + ("",) * (width - len(cells))

        titles = padded(block.columns)
        rows = [padded(claim.cells or (claim.text,)) for claim in claims]
        language, has_data = self.report.language, any(claim.check != "planned" for claim in claims)
        return Table(
            caption=block.caption,
            columns=tuple(
                Column(title, has_data and index > 0 and is_numeric([row[index] for row in rows]))
                for index, title in enumerate(titles)
            ),
            source_title=str(wording.SOURCE) if has_data else "",
            rows=tuple(replace(claim, cells=row) for claim, row in zip(claims, rows, strict=True)),
            charts=find_charts(titles, rows, language) if has_data else (),
        )

    def claim(self, sentence: Sentence) -> Claim:
        cited = tuple(citation for citation in sentence.citations if citation.source in self.sources)
        return Claim(
            text=str(quoted(sentence.text)) if sentence.check == "quoted" else sentence.text,
            check=sentence.check,
            sources=tuple(sorted({self.sources[citation.source].number for citation in cited})),
            tag=str(wording.ANALYSIS_TAG) if sentence.check == "analysis" else "",
            citations=cited,
            cells=sentence.cells,
        )

    def origin(self, sentence: Sentence) -> str:
        cited = (self.sources[c.source] for c in sentence.citations if c.source in self.sources)
        return "; ".join(dict.fromkeys(f"{source.title}, {source.date}" for source in cited))
