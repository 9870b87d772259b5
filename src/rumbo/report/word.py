"""A report as a Word document."""

from collections.abc import Iterable
from datetime import UTC, datetime
from io import BytesIO
from itertools import count

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu
from docx.table import Table as WordTable
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from rumbo.report.chart import Chart
from rumbo.report.layout import compose, on_paper
from rumbo.report.pdf import chart_picture
from rumbo.report.pieces import (
    Claim,
    Disagreement,
    ItemList,
    Note,
    Part,
    Piece,
    Prose,
    Reference,
    References,
    ReportLayout,
    Span,
    Subheading,
    TableLayout,
)
from rumbo.report.structure import Report
from rumbo.report.word_styles import TEXT_WIDTH, apply_styles, element, new_numbering

LONGEST_PROPERTY = 255
ROWS_KEPT_TOGETHER = 10
_STYLES = {"bold": "Strong", "italic": "Emphasis", "code": "Code", None: None}


def render_word(report: Report) -> bytes:
    file = BytesIO()
    _Writer(on_paper(compose(report))).write(file)
    return file.getvalue()


class _Writer:
    def __init__(self, edition: ReportLayout) -> None:
        self.edition = edition
        self.document = docx.Document()
        apply_styles(self.document, edition.language)
        # python-docx searches every style each time one is set by name.
        self.style_ids = {style.name: style.style_id for style in self.document.styles}
        self.bookmarks = count(1)

    def write(self, file: BytesIO) -> None:
        edition = self.edition
        self.describe()
        self.set_up_pages()
        self.paragraph("Label", edition.label)
        self.paragraph("Title", edition.title)
        if edition.subtitle:
            self.paragraph("Subtitle", edition.subtitle)
        self.paragraph("Date", edition.dateline)
        if edition.notice:
            self.paragraph("Note", edition.notice)
        if edition.summary:
            self.part(edition.summary, "Heading 1 Summary", "Summary", "Summary Bullet")
        if edition.highlights:
            self.paragraph("Summary Label", edition.highlights.caption)
            for claims in edition.highlights.items:
                self.sentences(self.paragraph("Summary"), claims)
            self.note(edition.highlights.note)
        if edition.contents_title:
            self.contents()
        for part in edition.parts:
            if part.annex:
                self.part(part, "Heading 1 Annex", "Normal", "Annex Bullet")
            else:
                self.part(part, "Heading 1", "Normal", "List Bullet")
        self.document.save(file)

    def describe(self) -> None:
        about = self.document.core_properties
        about.title = self.edition.title[:LONGEST_PROPERTY]
        about.subject = self.edition.subtitle[:LONGEST_PROPERTY]
        about.language, about.comments = self.edition.language, ""
        about.author = about.last_modified_by = "Rumbo"
        about.created = about.modified = datetime.now(UTC)
        # The library's template has a thumbnail of itself, and would open in compatibility mode.
        parts = self.document.part.package.rels
        for key in [key for key, part in parts.items() if part.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
            del parts[key]
        for mode in self.document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
            mode.set(qn("w:val"), "15")

    def set_up_pages(self) -> None:
        page = self.document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = Cm(2.5)
        page.bottom_margin = Cm(2.3)
        page.different_first_page_header_footer = True
        page.header.paragraphs[0].text = f"{self.edition.running_title}\t{self.edition.dateline}"
        self.styled(page.first_page_header.paragraphs[0], "Normal")
        for footer in page.footer, page.first_page_footer:
            line = footer.paragraphs[0]
            _begin_field(line, "PAGE")
            line.add_run("1")
            _end_field(line)

    def contents(self) -> None:
        """A real contents field, already filled. It has no page numbers, which only Word could work out."""
        self.paragraph("Label", self.edition.contents_title)
        for part in self.edition.parts:
            line = self.paragraph("toc 1")
            if part is self.edition.parts[0]:
                _begin_field(line, r'TOC \o "1-1" \u \h \n')
            _link(line, line.add_run(part.title), "w:anchor", _bookmark_name(part.anchor))
        _end_field(line)

    def part(self, part: Part, heading: str, text: str, bullet: str) -> None:
        self.bookmark(self.paragraph(heading, part.title), part.anchor)
        for piece in part.pieces:
            self.piece(piece, text, bullet)

    def piece(self, piece: Piece, text: str, bullet: str) -> None:
        match piece:
            case Subheading():
                self.paragraph("Heading 2", piece.text)
            case Prose():
                self.prose(piece, text if piece.kind == "paragraph" else bullet)
            case TableLayout():
                self.table(piece)
            case Disagreement():
                self.disagreement(piece)
            case Note():
                self.paragraph("Note", piece.text)
            case ItemList():
                self.items(piece, bullet)
            case References():
                for entry in piece.entries:
                    self.reference(entry)

    def prose(self, piece: Prose, style: str) -> None:
        self.caption(piece.caption)
        numbering = new_numbering(self.document) if piece.kind == "numbered" else None
        for claims in piece.items:
            line = self.paragraph(style)
            if numbering:
                numbered = line._p.get_or_add_pPr().get_or_add_numPr()
                numbered.get_or_add_ilvl().val, numbered.get_or_add_numId().val = 0, numbering
            self.sentences(line, claims)
        self.note(piece.note)

    def items(self, piece: ItemList, bullet: str) -> None:
        for item in piece.items:
            if piece.kind == "facts":
                line = self.paragraph("Fact")
                self.run(line, item.text, "Strong")
                line.add_run(f"\t{item.detail}")
            else:
                self.detail(self.paragraph(bullet, item.text), item.detail)

    def table(self, table: TableLayout) -> None:
        self.caption(table.caption)
        grid = self.grid("Report Table", len(table.rows) + 1, table.shares)
        looks = ["Table Figure" if column.numeric else "Table Text" for column in table.columns]
        titles = tuple(Claim(spans=(Span(column.title, "bold"),)) for column in table.columns)
        grid.rows[0]._tr.get_or_add_trPr().append(element("<w:tblHeader/>"))
        for number, (row, claims) in enumerate(zip(grid.rows, (titles, *table.rows), strict=True)):
            for cell, look, claim in zip(row.cells, looks, claims, strict=True):
                line = self.styled(cell.paragraphs[0], look)
                if number < min(len(table.rows), 2) or number < len(table.rows) <= ROWS_KEPT_TOGETHER:
                    line.paragraph_format.keep_with_next = True
                self.sentences(line, [claim])
        if table.source:
            self.sentences(self.paragraph("Table Text"), [table.source])
        self.paragraph("Table End")
        self.note(table.note)
        for chart in table.charts:
            self.chart(chart)

    def chart(self, chart: Chart) -> None:
        self.caption(chart.title)
        picture = self.paragraph("Normal").add_run().add_picture(BytesIO(chart_picture(chart)), TEXT_WIDTH)
        picture._inline.docPr.set("descr", chart.description)
        picture._inline.attrib.update({"distL": "0", "distR": "0"})

    def disagreement(self, piece: Disagreement) -> None:
        self.paragraph("Disagreement Caption", piece.caption)
        for sides in piece.rows:
            grid = self.grid("Disagreement Table", 1, (1 / len(sides),) * len(sides))
            for cell, side in zip(grid.rows[0].cells, sides, strict=True):
                self.sentences(self.styled(cell.paragraphs[0], "Table Text"), [side.claim])
                self.run(self.styled(cell.add_paragraph(), "Table Text"), side.origin, "Detail")
            self.paragraph("Table End")

    def reference(self, entry: Reference) -> None:
        line = self.paragraph("Bibliography", f"[{entry.number}]\t")
        title = self.run(line, entry.title, "Hyperlink" if entry.link else "Strong")
        if entry.link:
            target = self.document.part.relate_to(entry.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            _link(line, title, "r:id", target)
        line.add_run(f" · {entry.date}")
        self.detail(line, " · ".join(filter(None, (entry.address, entry.cited))))
        self.bookmark(line, f"source-{entry.number}")

    def grid(self, style: str, rows: int, shares: tuple[float, ...]) -> WordTable:
        grid: WordTable = self.document.add_table(rows, len(shares), style)
        grid.autofit = False
        widths = [Emu(int(TEXT_WIDTH * share)) for share in shares]
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        for row in grid.rows:
            row._tr.get_or_add_trPr().append(element("<w:cantSplit/>"))
            for cell, width in zip(row.cells, widths, strict=True):
                cell.width = width
        return grid

    def sentences(self, line: Paragraph, claims: Iterable[Claim]) -> None:
        for number, claim in enumerate(claims):
            if number:
                line.add_run(" ")
            for span in claim.spans:
                self.run(line, span.text, _STYLES[span.style])
            if claim.spans and claim.marks:
                line.add_run("\N{NO-BREAK SPACE}")
            for mark in claim.marks:
                run = self.run(line, mark.text, "Detail" if mark.source is None else "Citation")
                if mark.source is not None:
                    _link(line, run, "w:anchor", _bookmark_name(f"source-{mark.source}"))

    def detail(self, line: Paragraph, text: str) -> None:
        if text:
            self.run(line, f"\n{text}", "Detail")

    def note(self, text: str) -> None:
        if text:
            self.paragraph("Note", text)

    def caption(self, text: str) -> None:
        if text:
            self.paragraph("Caption", text)

    def paragraph(self, style: str, text: str = "") -> Paragraph:
        return self.styled(self.document.add_paragraph(text), style)

    def styled(self, line: Paragraph, style: str) -> Paragraph:
        line._p.style = self.style_ids[style]
        return line

    def run(self, line: Paragraph, text: str, style: str | None) -> Run:
        run = line.add_run(text)
        if style:
            run._r.style = self.style_ids[style]
        return run

    def bookmark(self, line: Paragraph, anchor: str) -> None:
        number, name = next(self.bookmarks), _bookmark_name(anchor)
        line._p.insert(1, element(f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'))
        line._p.append(element(f'<w:bookmarkEnd w:id="{number}"/>'))


def _bookmark_name(anchor: str) -> str:
    return anchor.replace("-", "_")


def _link(line: Paragraph, run: Run, attribute: str, target: str) -> None:
    link = OxmlElement("w:hyperlink", {qn(attribute): target})
    line._p.append(link)
    link.append(run._r)


def _begin_field(line: Paragraph, instruction: str) -> None:
    line.add_run()._r.append(element('<w:fldChar w:fldCharType="begin"/>'))
    line.add_run()._r.append(element(f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>'))
    line.add_run()._r.append(element('<w:fldChar w:fldCharType="separate"/>'))


def _end_field(line: Paragraph) -> None:
    line.add_run()._r.append(element('<w:fldChar w:fldCharType="end"/>'))
