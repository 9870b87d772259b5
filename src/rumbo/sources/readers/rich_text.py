"""Rich Text Format, parsed by anydoc."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from rumbo.files import errors
from rumbo.messages import Message
from rumbo.sources.document import Kind
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import LinkedText, Run, concatenate, join_runs, raised
from rumbo.sources.readers.notation import fraction, numeral
from rumbo.sources.readers.tables import add_table
from rumbo.sources.readers.word import BOLD_LEVEL, reads_as_heading

_CONTROL = re.compile(rb"\\\\|\\(bin|i|super|up|sub|nosupersub|v|deleted)(?![a-zA-Z])(-?\d{1,10})? ?")
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_LIST_INDENT = 3


def read(data: bytes, builder: DocumentBuilder) -> None:
    content = data.lstrip(b"\xef\xbb\xbf \r\n\t").rstrip(b"\0\x1a \r\n\t")
    if not content.startswith(b"{\\rtf") or not content.endswith(b"}"):
        raise errors.damaged(builder.suffix)
    try:
        document = anydoc.to_document(b"".join(_restyled(content)), "rtf")
    except anydoc.ResourceLimitError as error:
        raise errors.too_deep() if "depth" in error.limit else errors.too_much_text() from None
    _Walk(document, builder).add(document.blocks, "paragraph", 0)
    name_unread(content, builder, (b"FORMCHECKBOX", b"FORMDROPDOWN", b"\\objclass Equation"))


def name_unread(data: bytes, builder: DocumentBuilder, signs: Iterable[bytes]) -> None:
    """Without its ticks, "Passed ☐ Failed ☒" would mislead."""
    if any(sign in data for sign in signs):
        reason = Message(
            f"The check boxes, drop-down lists or equations of “{builder.name}” were left out. Save it as .docx.",
            f"Se omiten las casillas, listas desplegables o ecuaciones de «{builder.name}». Guárdalo como .docx.",
        )
        builder.unreadable.append(Unreadable(builder.name, reason))


def _restyled(data: bytes) -> Iterator[bytes]:
    """anydoc reports italics and strikes, but not what is raised, hidden or deleted. These are written as those."""
    at = 0
    while found := _CONTROL.search(data, at):
        yield data[at : found.start()]
        word, at, is_on = found[1], found.end(), found[2] != b"0"
        if word is None:
            yield found[0]
        elif word == b"bin":
            at += max(0, int(found[2] or 0))
            yield b"\\bin0 "
        elif word in (b"v", b"deleted"):
            yield b"\\strike%d " % is_on
        else:
            yield b"{}" if word == b"i" else b"\\i%d " % (is_on and word in (b"super", b"up"))
    yield data[at:]


class _Walk:
    def __init__(self, document: anydoc.Document, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.notes = {note.id: note for note in document.notes}
        self.notes_cited = 0
        self.notes_due: list[tuple[int, anydoc.Note]] = []

    def add(self, blocks: Iterable[anydoc.Block], kind: Kind, indent: int, number: str = "") -> None:
        for block in blocks:
            if block.list:
                for count, item in enumerate(block.list.items, block.list.start):
                    own = "" if block.list.marker == "bullet" else f"{numeral(count, block.list.marker)}."
                    shown = (item.marker_label or own) * self.builder.with_numbers
                    self.add(item.blocks, "item", indent + _LIST_INDENT, shown)
            elif block.table:
                self._table(block.table)
            elif (content := self._flat([block])).text:
                self._paragraph(block, concatenate((LinkedText(number), content), " "), kind, indent)
                number = ""
            while self.notes_due:
                count, note = self.notes_due.pop(0)
                self.builder.add(*concatenate((LinkedText(f"[^{count}]:"), self._flat(note.blocks)), " "), "note")

    def _paragraph(self, block: anydoc.Block, content: LinkedText, kind: Kind, indent: int) -> None:
        if block.level or (reads_as_heading(content.text) and _is_bold([block])):
            self.builder.add_heading(content.text, block.level or BOLD_LEVEL, content.links)
        else:
            self.builder.add(*content, kind, indent=indent)

    def _table(self, table: anydoc.Table) -> None:
        rows = table.grid
        cells = [(y, x, slot.cell) for y, row in enumerate(rows) for x, slot in enumerate(row) if slot.cell]
        if len(rows) < 2 or len(rows[0]) < 2 or any(block.table for *_, cell in cells for block in cell.blocks):
            self.add((block for *_, cell in cells for block in cell.blocks), "paragraph", 0)
            return
        grid = Grid()
        for row, column, cell in cells:
            is_label = row < table.header_rows or _is_bold(cell.blocks)
            grid.put(Cell(*self._flat(cell.blocks), is_label), row, column, cell.row_span, cell.col_span)
        add_table(grid, self.builder)

    def _flat(self, blocks: Iterable[anydoc.Block]) -> LinkedText:
        parts: list[LinkedText] = []
        for block in blocks:
            inner = [each for item in block.list.items for each in item.blocks] if block.list else block.blocks
            parts += join_runs(self._runs(block.content or (), None)), join_runs([(_plain(block.text), None)])
            parts += [self._flat(inner)] if inner else []
        return concatenate(parts, " ")

    def _runs(self, content: Iterable[anydoc.Inline], target: str | None) -> Iterator[Run]:
        before = ""
        for each in content:
            if each.kind == "link":
                is_external = each.target is not None and each.target.kind != "anchor"
                yield from self._runs(each.content or (), each.target.value if each.target and is_external else None)
            elif each.kind == "line_break":
                yield " ", None
            elif each.kind == "math":
                yield _plain(each.text), None
            elif each.note_id in self.notes:
                self.notes_cited += 1
                self.notes_due.append((self.notes_cited, self.notes.pop(each.note_id)))
                yield f"[^{self.notes_cited}]", None
            elif each.text and not (each.style and each.style.strike):
                before = raised(each.text, before) if each.style and each.style.italic else each.text
                yield before, target


def _plain(latex: str | None) -> str:
    return _FRACTION.sub(lambda found: fraction(found[1], found[2]), latex or "")


def _is_bold(blocks: Iterable[anydoc.Block]) -> bool:
    written = [each for block in blocks for each in block.content or () if (each.text or "").strip()]
    return bool(written) and all(each.style and each.style.bold for each in written)
