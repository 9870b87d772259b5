"""Decides what a report shows, in what order and in what words, so that formats only draw it."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

from rumbo.messages import speaking
from rumbo.report import wording
from rumbo.report.annexes import annexes, references
from rumbo.report.characters import on_one_line
from rumbo.report.pieces import Disagreement, Edition, Note, Part, Piece, Prose, Side, Subheading
from rumbo.report.statements import Statements
from rumbo.report.structure import Block, Report, Section, Sentence

SECTIONS_FOR_CONTENTS = 3
OPENING_SENTENCES = 3
RUNNING_TITLE = 70


def compose(report: Report, *, quotes_inputs: bool = True) -> Edition:
    """A format with no small type for its annexes does without the passages of the calculations' inputs."""
    with speaking(report.language):
        return _Editor(on_one_line(replace(report, passages=()))).edition(quotes_inputs)


def answer_parts(answer: Report) -> list[Part]:
    """Of the answer to a follow-up question: its text, and then what stands behind it."""
    text, *annexed = compose(answer).parts
    return [text, *(each for each in annexed if each.anchor in ("sources", "calculations", "removed"))]


class _Editor:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.sources = references(report)
        self.statements = Statements(report)

    def edition(self, quotes_inputs: bool) -> Edition:
        report = self.report
        parts = [self.part(section, number) for number, section in enumerate(report.sections, 1)]
        opens = bool(parts) and report.sections[0].role == "summary" and bool(report.sections[0].sentences)
        is_brief = report.method.model is None and report.kind == "report"
        is_outdated = any(sentence.outdated for section in report.sections for sentence in section.sentences)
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
            notice=str(wording.BRIEF_NOTICE if is_brief else wording.OUTDATED_NOTICE if is_outdated else ""),
            summary=parts[0] if opens else None,
            highlights=None if opens else self.highlights(),
            contents_title=str(wording.CONTENTS) if len(parts) >= SECTIONS_FOR_CONTENTS else "",
            parts=(*(parts[1:] if opens else parts), *annexes(report, self.sources, quotes_inputs=quotes_inputs)),
        )

    def highlights(self) -> Prose | None:
        """A summary that the outline puts further down keeps its place, and lends its first sentences."""
        summaries = [section for section in self.report.sections if section.role == "summary"]
        lent = [it for section in summaries for it in section.sentences if not it.cells][:OPENING_SENTENCES]
        sentences = lent or self.report.highlights
        block = Block(kind="list", caption=str(wording.HIGHLIGHTS))
        return self.statements.prose(block, sentences) if sentences else None

    def part(self, section: Section, number: int) -> Part:
        pieces: list[Piece] = []
        for block, sentences in section.layout():
            if block.heading:
                pieces.append(Subheading(block.heading))
            pieces.append(self.piece(block, sentences))
        pointer = f" {wording.see(wording.GAPS)}" if self.report.gaps else ""
        unanswered = (Note(f"{wording.UNANSWERED}{pointer}"),)
        return Part(anchor=f"section-{number}", title=section.title, pieces=tuple(pieces) or unanswered)

    def piece(self, block: Block, sentences: Sequence[Sentence]) -> Piece:
        if block.kind == "table":
            return self.statements.table(block, sentences)
        if block.kind == "disagreement":
            sides = tuple(Side(self.statements.claim(sentence), self.origin(sentence)) for sentence in sentences)
            across = 3 if len(sides) % 3 == 0 else 2
            rows = tuple(sides[start : start + across] for start in range(0, len(sides), across))
            return Disagreement(caption=block.caption or str(wording.DISAGREEMENT), rows=rows)
        return self.statements.prose(block, sentences)

    def origin(self, sentence: Sentence) -> str:
        cited = (self.sources[c.source] for c in sentence.citations if c.source in self.sources)
        return "; ".join(dict.fromkeys(f"{source.title}, {source.date}" for source in cited))
