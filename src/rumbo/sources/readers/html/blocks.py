"""From HTML elements to blocks. Most elements are inline, so their text is taken in one call."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from rumbo.files import errors
from rumbo.sources.document import Kind
from rumbo.sources.readers import notation
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import RAISED, LinkedText, Run, fold_space, join_runs, raised
from rumbo.sources.readers.tables import add_table
from rumbo.sources.table import note_mark

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table
    tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
# Ruling out the commonest elements first halves the time that the search takes.
_ANY_BLOCK = f":not(span, a):is({', '.join(sorted(_BLOCKS))})"
# Stands for <br> in an element's text. It counts as white space.
_BREAK = "\x1e"
_PARAGRAPH_BREAK = re.compile(rf"{_BREAK}\s*{_BREAK}|{_BREAK}(?!\s*[a-záéíóúñ])")
_TERM_LEVEL = 10
_LONG_DEFINITION = 160
_MAX_SPAN = 100
_MAX_DEPTH = 250


class BlockWalker:
    def __init__(self, builder: DocumentBuilder, *, with_links: bool) -> None:
        self.builder = builder
        self.with_links = with_links
        # Elements with blocks inside, even if they are inline by name.
        self.holders: set[int] = set()

    def add(self, root: LexborNode) -> None:
        for mark in root.css("br, sup, math"):
            if mark.tag == "br":
                mark.replace_with(_BREAK)
            elif mark.tag == "math":
                mark.replace_with(_equation(mark))
            else:
                raise_mark(mark)
        holders = self.holders
        for block in root.css(_ANY_BLOCK):
            parent = block.parent
            while parent is not None and parent.mem_id not in holders:
                holders.add(parent.mem_id)
                parent = parent.parent
        self._contents(root, "paragraph", 0)

    def _contents(self, node: LexborNode, kind: Kind, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise errors.too_deep()
        holders = self.holders
        if not self.with_links and node.mem_id not in holders:
            text = node.text()
            if _BREAK not in text and _is_sentence(folded := fold_space(text)):
                self.builder.add(folded, (), kind)
                return
        runs: list[Run] = []
        for child in node.iter(include_text=True):
            tag = child.tag
            if tag == "-text":
                text = child.text_content or ""
                if runs or not text.isspace():
                    runs.append((text, None))
            elif tag in _BLOCKS or child.mem_id in holders:
                if runs:
                    self._paragraph(runs, kind)
                    runs = []
                self._block(child, tag, kind, depth + 1)
            elif tag == "a":
                runs.append((child.text(), child.attributes.get("href")))
            elif tag != "-comment":
                runs += self._runs(child) if self.with_links else [(child.text(), None)]
        if runs:
            self._paragraph(runs, kind)

    def _block(self, node: LexborNode, tag: str | None, kind: Kind, depth: int) -> None:
        if tag in _HEADINGS:
            text, links = self._flat(node)
            self.builder.add_heading(text.strip("¶ "), _HEADINGS[tag], links)
        elif tag == "pre":
            self.builder.add_code(node.text().replace(_BREAK, "\n"))
        elif tag == "dl":
            self._definitions(node, depth)
        elif tag == "table":
            self._table(node, depth)
        else:
            self._contents(node, "item" if tag == "li" else kind, depth)

    def _paragraph(self, runs: list[Run], kind: Kind) -> None:
        whole = "".join([text for text, _ in runs])
        if _BREAK in whole and len(lines := _lines(runs, whole)) > 1:
            for line in lines:
                self._paragraph(line, kind)
            return
        linked = sum([len(text) for text, target in runs if target is not None])
        text, links = join_runs(runs) if self.with_links and linked else (fold_space(whole), ())
        if linked and _is_menu(runs, text, linked):
            kind = "menu"
        self.builder.add(text, links, kind)

    def _runs(self, node: LexborNode, target: str | None = None) -> Iterator[Run]:
        """All the text inside, with a space where blocks meet."""
        for child in node.iter(include_text=True):
            tag = child.tag
            if tag == "-text":
                yield child.text_content or "", target
            elif tag in _BLOCKS:
                yield " ", None
                yield from self._runs(child, target)
                yield " ", None
            elif self.with_links or child.mem_id in self.holders:
                yield from self._runs(child, child.attributes.get("href") if tag == "a" else target)
            elif tag != "-comment":
                yield child.text(), None

    def _flat(self, node: LexborNode) -> LinkedText:
        if self.with_links:
            return join_runs(self._runs(node))
        if node.mem_id in self.holders:
            return LinkedText(fold_space("".join([text for text, _ in self._runs(node)])))
        return LinkedText(fold_space(node.text()))

    def _definitions(self, node: LexborNode, depth: int) -> None:
        """A signature, or a term with a long definition, is that definition's innermost heading."""
        level = _TERM_LEVEL + depth
        is_fields = "field-list" in (node.attributes.get("class") or "")
        terms: list[LinkedText] = []
        for child in node.iter():
            if child.tag == "dt":
                terms.append(self._flat(child))
                continue
            if terms:
                self.builder.close_headings(level)
                term = terms[0].text
                if term and not is_fields and ("(" in term or len(child.text()) > _LONG_DEFINITION):
                    self.builder.open_heading(term, level)
            self._terms(terms)
            if child.tag == "div" and child.css_first("dt") is not None:
                self._definitions(child, depth + 1)
            else:
                self._block(child, child.tag, "paragraph", depth + 1)
        self.builder.close_headings(level)
        self._terms(terms)

    def _terms(self, terms: list[LinkedText]) -> None:
        for text, links in terms:
            self.builder.add(text, links, "code")
        terms.clear()

    def _table(self, node: LexborNode, depth: int) -> None:
        groups = [child for child in node.iter() if child.tag != "caption"]
        rows = [(group.tag, list(row.iter())) for group in groups for row in group.iter() if row.tag == "tr"]
        is_note = len(rows) == 1 and len(rows[0][1]) == 2 and note_mark(f"{rows[0][1][0].text(strip=True)} a")
        if not is_note and _is_layout(node, [cells for _, cells in rows]):
            self._contents(node, "paragraph", depth)
            return
        caption = " ".join(self._flat(child).text for child in node.iter() if child.tag == "caption")
        grid = Grid()
        taken_until: dict[int, int] = {}
        for number, (group, cells) in enumerate(rows):
            column = 0
            for cell in cells:
                while column < _MAX_SPAN and taken_until.get(column, 0) > number:
                    column += 1
                fields = cell.attributes
                width = _span(fields.get("colspan"), _MAX_SPAN)
                height = _span(fields.get("rowspan"), len(rows) - number)
                is_label = cell.tag == "th" or group == "thead"
                grid.put(Cell(*self._flat(cell), is_label), number, column, height, width)
                if height > 1 and column < _MAX_SPAN:
                    taken_until.update(dict.fromkeys(range(column, column + width), number + height))
                column += width
        add_table(grid, self.builder, caption)


def raise_mark(mark: LexborNode) -> None:
    """Its text is changed in place, which keeps a link to a note."""
    text = mark.text()
    if raised(text, mark.prev.text()[-20:] if mark.prev is not None else "") != text:
        for node in [each for each in mark.traverse(include_text=True) if each.tag == "-text"]:
            node.replace_with((node.text_content or "").translate(RAISED))


def _equation(node: LexborNode) -> str:
    """Of MathML."""
    parts = [_equation(child) for child in node.iter()]
    return notation.mathml(node.tag or "", parts) if parts else node.text().strip()


def _lines(runs: list[Run], whole: str) -> list[list[Run]]:
    """The runs, parted at each line break that is not in the middle of a sentence."""
    cuts = [found.start() for found in _PARAGRAPH_BREAK.finditer(whole)][::-1]
    lines: list[list[Run]] = [[]]
    offset = 0
    for text, target in runs:
        start = 0
        while cuts and cuts[-1] < offset + len(text):
            end = cuts.pop() - offset
            lines[-1].append((text[start:end].replace(_BREAK, " "), target))
            lines.append([])
            start = end
        lines[-1].append((text[start:].replace(_BREAK, " "), target))
        offset += len(text)
    return lines


def _is_sentence(text: str) -> bool:
    return text.endswith((".", ":", "!")) and text.count(" ") > 3


def _is_menu(runs: list[Run], text: str, linked: int) -> bool:
    """Links with next to nothing between them. A sentence is prose, however much of it is a link."""
    if _is_sentence(text):
        return False
    return linked > 0.7 * len(text) or not any(map(str.isalnum, "".join([t for t, to in runs if to is None])))


def _is_layout(table: LexborNode, rows: list[list[LexborNode]]) -> bool:
    """Whether the table only arranges things on the page."""
    if len(rows) < 2 or all(len(cells) < 2 for cells in rows) or table.attributes.get("role") == "presentation":
        return True
    if any(cell.tag == "th" for cells in rows[:3] for cell in cells):
        return False
    return len(table.css("table, h1, h2, h3, pre")) > 1 or any(
        len(cell.text()) > 1500 for cells in rows for cell in cells
    )


def _span(value: str | None, most: int) -> int:
    return max(1, min(int(value), most)) if value and value.isdecimal() and len(value) < 9 else 1
