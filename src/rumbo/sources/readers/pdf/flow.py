"""From lines to paragraphs that run on across columns and pages, around footnotes and tables."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from rumbo.sources.document import Kind, Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.inline import BULLET
from rumbo.sources.readers.pdf.dehyphenation import Dehyphenator
from rumbo.sources.readers.pdf.geometry import Page, TextLine, body_style, rejoin
from rumbo.sources.readers.pdf.tables import find_tables
from rumbo.sources.readers.pdf.tables.content import PagedTable
from rumbo.sources.readers.pdf.tables.layout import TableLayout
from rumbo.sources.table import note_mark

_CLOSED = re.compile(r"[.?!:…][\"'”’»)\]]*(?:\[\d+\])*$|[^\d\s][.?!]\d{1,2}$")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4}\s*\w{1,5}(?:, \d+)*$")
_CAPTION = re.compile(r"(?:Fig(?:ure|ura|\.)|Tabl[ea]|Cuadro|Gráfico|Chart) ?\d[\d.]*[:.]? [^a-z]")
_CONTINUED = re.compile(r".{0,120}\b(?:continued|cont'd|cont\.|continúa|continuación|sigue)\b.{0,20}", re.IGNORECASE)
# A source, a date or a signature may be in italics too.
_SUBHEADING = re.compile(r"(?!See |The accompanying |Véase )[A-ZÁÉÍÓÚ][^\s:]*(?: [^\s:]+){0,9}(?<![.,;])")
_MAX_HEADING_WORDS = 20
_MAX_INTERRUPTIONS = 8


@dataclass(eq=False)
class _Paragraph:
    page: int
    lines: list[TextLine]
    is_last_line_full: bool = False
    turns: list[int] = field(default_factory=list)
    """For each page that it runs on to, the index of its first line there."""


def add_pages(pages: Sequence[Page], builder: DocumentBuilder) -> None:
    _Flow(pages, builder).add()


class _Flow:
    def __init__(self, pages: Sequence[Page], builder: DocumentBuilder) -> None:
        self.pages = pages
        self.builder = builder
        self.body = body_style(pages)
        self.is_in_italics = sum(1 if line.is_italic else -1 for page in pages for line in page.lines) > 0
        self.leading = _usual_leading(pages, self.body.size)
        self.dehyphenator = Dehyphenator(pages)
        self.parts: list[_Paragraph | PagedTable] = []

    def add(self) -> None:
        for page in self.pages:
            taken: set[int] = set()
            for turns in sorted({line.turns for line in page.lines}):
                self._take_page(page, turns, taken)
        for found in self.parts:
            if isinstance(found, _Paragraph):
                self._add_paragraph(found)
            else:
                self.builder.place = Place("page", found.parts[0][0])
                self.builder.add_table(found.as_data(self.dehyphenator))

    def _take_page(self, page: Page, turns: int, taken: set[int]) -> None:
        """Takes the text that runs in one direction. `taken` gathers the lines that tables have, by their order."""
        lines = [line for line in page.lines if line.turns == turns and line.order not in taken]
        turned = [line for line in page.lines if line.turns % 2 and not turns]
        before = self._table_ending(page.number - 1)
        for part in find_tables(lines, turned, page.rules.turned(turns), before.parts[-1][1] if before else None):
            if isinstance(part, TableLayout):
                taken.update(line.order for line in part.lines)
                self._take_table(page.number, part)
            elif turns:
                self.parts += [_Paragraph(page.number, [line]) for line in rejoin(part)]
            else:
                for paragraph in self._paragraphs(page.number, part):
                    self._take(paragraph)

    def _paragraphs(self, page: int, lines: Sequence[TextLine]) -> Iterator[_Paragraph]:
        edges = _Edges(lines)
        start = 0
        for index, line in enumerate(lines):
            following = lines[index + 1] if index + 1 < len(lines) else None
            is_full = edges.is_full(line, following)
            if following is None or not self._runs_on(line, following, is_full):
                yield _Paragraph(page, list(lines[start : index + 1]), is_full)
                start = index + 1

    def _runs_on(self, line: TextLine, following: TextLine, is_full: bool) -> bool:
        size, drop = line.style.size, following.baseline - line.baseline
        if not (line.overlaps(following) and 0 < drop <= 1.22 * self.leading * max(size, following.style.size)):
            return False
        if self._is_code(line) and self._is_code(following):
            return True
        if _CONTENTS_ENTRY.search(line.text):
            return False
        is_open = not _CLOSED.search(line.text)
        is_alike = abs(following.style.size - size) < 0.07 * size
        if (not is_open or not is_full) and note_mark(following.text) is not None:
            return False
        if bullet := BULLET.match(following.text):
            return is_open and is_full and is_alike and _is_figure_in_sentence(line, bullet[0])
        if is_open and following.text[0].islower() and (is_alike or is_full):
            return is_full or not (line.style.is_bold or self._is_code(following))
        if is_open and is_full and self._is_code(line) != self._is_code(following):
            return True
        if not is_alike or line.style.is_bold != following.style.is_bold:
            return False
        if size > 1.12 * self.body.size:
            return is_open
        return is_full and (is_open or following.left < line.left + 0.8 * size or bool(BULLET.match(line.text)))

    def _take(self, paragraph: _Paragraph) -> None:
        if (begun := self._unfinished(paragraph)) is None:
            self.parts.append(paragraph)
            return
        begun.turns += [len(begun.lines)] * (paragraph.page - begun.page - len(begun.turns))
        begun.lines += paragraph.lines
        begun.is_last_line_full = paragraph.is_last_line_full

    def _unfinished(self, paragraph: _Paragraph) -> _Paragraph | None:
        """The paragraph whose last sentence this one finishes, in a new column or on a new page."""
        first = paragraph.lines[0]
        if self._kind(paragraph) != "paragraph":
            return None
        is_next = True
        for earlier in reversed(self.parts[-_MAX_INTERRUPTIONS:]):
            if not isinstance(earlier, _Paragraph) and len(earlier.parts[-1][1].rows) < 3:
                return None
            if not isinstance(earlier, _Paragraph) or _CAPTION.match(earlier.lines[0].text):
                is_next = False
            elif not earlier.lines[-1].is_sideways and earlier.lines[-1].style.size > 0.95 * first.style.size:
                return earlier if self._is_finished_by(earlier, paragraph, is_next) else None
        return None

    def _is_finished_by(self, earlier: _Paragraph, paragraph: _Paragraph, is_next: bool) -> bool:
        last, first = earlier.lines[-1], paragraph.lines[0]
        is_alike = self._kind(earlier) in ("paragraph", "item") and last.style.size < 1.05 * first.style.size
        if not is_alike or _CLOSED.search(last.text):
            return False
        pages_on = paragraph.page - earlier.page - len(earlier.turns)
        has_moved = is_next and (0 < pages_on < 3 or (pages_on == 0 and first.baseline < last.baseline))
        is_cut = earlier.is_last_line_full and (len(earlier.lines) > 1 or last.text.count(" ") > 7)
        if first.text[0].islower():
            return is_cut or has_moved
        return is_cut and has_moved and not _CAPTION.match(first.text)

    def _table_ending(self, page: int) -> PagedTable | None:
        """The table that ends the page, but for single lines: a footer, or the name of its next section."""
        for part in reversed(self.parts[-_MAX_INTERRUPTIONS:]):
            if isinstance(part, PagedTable):
                return part if part.parts[-1][0] == page else None
            if len(part.lines) > 1:
                break
        return None

    def _take_table(self, page: int, layout: TableLayout) -> None:
        if before := self._table_ending(page - 1):
            after = takewhile(lambda part: part is not before, reversed(self.parts))
            between = [part for part in after if isinstance(part, _Paragraph)][::-1]
            foot = max(stack[-1].baseline for stack in before.parts[-1][1].rows[-1].values())
            asides = [
                part
                for part in between
                if (line := part.lines[0]).is_sideways
                or _CONTINUED.fullmatch(line.text)
                or (layout.headings == {} and part.page < page and line.baseline > foot + 4 * line.style.size)
            ]
            if before.go_on_with(page, layout, [part.lines[0] for part in between if part not in asides]):
                self.parts[len(self.parts) - len(between) :] = asides
                return
        self.parts.append(PagedTable([(page, layout)]))

    def _is_code(self, line: TextLine) -> bool:
        return line.style.is_monospaced and not self.body.is_monospaced

    def _kind(self, paragraph: _Paragraph) -> Kind:
        lines = paragraph.lines
        first, last = lines[0], lines[-1]
        if first.is_sideways:
            return "note"
        if _CONTENTS_ENTRY.search(last.text):
            return "menu"
        if all(map(self._is_code, lines)):
            return "code"
        is_larger = first.style.size > 1.12 * self.body.size
        is_bolder = first.style.is_bold and not self.body.is_bold and first.style.size >= 0.95 * self.body.size
        if len(lines) <= 3 and (is_larger or (is_bolder and last.style.is_bold)):
            text = " ".join(line.text for line in lines)
            if text.count(" ") < _MAX_HEADING_WORDS and text[-1] not in ".,;:" and any(map(str.isalpha, text)):
                return "heading"
        is_slanted = first.is_italic and not self.is_in_italics and first.style.size >= 0.95 * self.body.size
        if is_slanted and len(lines) == 1 and not paragraph.is_last_line_full and _SUBHEADING.fullmatch(first.text):
            return "heading"
        return "item" if BULLET.match(first.text) else "paragraph"

    def _add_paragraph(self, paragraph: _Paragraph) -> None:
        lines, kind = paragraph.lines, self._kind(paragraph)
        self.builder.place = Place("page", paragraph.page)
        if kind == "code":
            self.builder.add_code("\n".join(line.text for line in lines))
            return
        text, links = self.dehyphenator.join(lines)
        if kind == "heading":
            self.builder.add_heading(text, _level(lines[0]), links)
            return
        turns: list[int] = []
        for start, end in pairwise([0, *paragraph.turns]):
            # Each page's text is joined with the line before it, so that a broken word counts as it ends up.
            lead = len(self.dehyphenator.join(lines[start - 1 : start]).text) if start else 0
            length = len(self.dehyphenator.join(lines[max(0, start - 1) : end]).text) - lead
            turns.append(length + (turns[-1] if turns else 0))
        self.builder.add(text, links, kind, tuple(turns))


class _Edges:
    """How far right the lines that start at each margin reach."""

    def __init__(self, lines: Sequence[TextLine]) -> None:
        self.reach: dict[int, float] = {}
        for line in lines:
            self.reach[round(line.left)] = max(line.right, self.reach.get(round(line.left), line.right))
        self.margins = sorted(self.reach)

    def is_full(self, line: TextLine, following: TextLine | None) -> bool:
        """Whether the line ended for want of room for the next word."""
        size = line.style.size
        near = self.margins[
            bisect_left(self.margins, line.left - 3 * size) : bisect_right(self.margins, line.left + 3 * size)
        ]
        edge = max((self.reach[margin] for margin in near), default=line.right)
        if (
            following
            and line.text.count(" ") > 3
            and abs(following.right - line.right) < 0.2 * size
            and following.text[0].isalpha()
            and line.text[-1].islower()
        ):
            return True
        word = len(following.text.partition(" ")[0]) if following else 8
        return line.right - line.left + (word + 1) * size / 2 > 0.87 * (edge - line.left) > 8 * size


def _level(heading: TextLine) -> int:
    """A larger heading holds a smaller one. At one size, bold holds bold italics, which holds italics."""
    return 3 * max(1, 200 - round(heading.style.size)) + heading.is_italic * (2 - heading.style.is_bold)


def _is_figure_in_sentence(line: TextLine, marker: str) -> bool:
    """As in "…rose to" and, on the next line, "45. Then…"."""
    return marker[:-2].isdigit() and int(marker[:-2]) > 5 and line.text[-1].islower() and not BULLET.match(line.text)


def _usual_leading(pages: Sequence[Page], size: float) -> float:
    """The distance between a paragraph's baselines, in units of the font's size."""
    drops = Counter(
        round((below.baseline - above.baseline) / size, 1)
        for page in pages
        for above, below in pairwise(page.lines)
        if above.style.size == below.style.size == size
        and 0.8 * size < below.baseline - above.baseline < 3 * size
        and not _CLOSED.search(above.text)
        and below.text[0].islower()
    )
    return max(1.2, max(drops, key=drops.__getitem__, default=1.2))
