"""A file or page once read: blocks of text, each knowing where a person would find it."""

from dataclasses import dataclass
from typing import Literal

from rumbo.messages import Language
from rumbo.sources.passage import Unreadable

Kind = Literal["heading", "paragraph", "item", "row", "note", "code", "menu"]
Unit = Literal["page", "slide", "row", "record", "line"]
OCR_MARK = " (OCR)"
"""Ends the locator of text that was recognised in an image, and so may be misread."""
Fields = tuple[tuple[str, str], ...]

_UNIT_NAMES: dict[Language, dict[Unit, tuple[str, str]]] = {
    "en": {
        "page": ("p.", "pp."),
        "slide": ("slide", "slides"),
        "row": ("row", "rows"),
        "record": ("record", "records"),
        "line": ("line", "lines"),
    },
    "es": {
        "page": ("p.", "pp."),
        "slide": ("diapositiva", "diapositivas"),
        "row": ("fila", "filas"),
        "record": ("registro", "registros"),
        "line": ("línea", "líneas"),
    },
}


@dataclass(frozen=True, slots=True)
class Place:
    """A numbered page, slide, row, record or line, or else a heading.

    `within` names what holds it: an attachment, or a key of a JSON file.
    """

    unit: Unit | None = None
    number: int = 0
    within: tuple[str, ...] = ()
    sheet: str = ""
    is_ocr: bool = False

    def locator(self, language: Language, headings: tuple[str, ...], first: int = 0, last: int = 0) -> str:
        """The place in words, for a text that runs from `first` to `last` pages or lines further on."""
        if self.unit is None:
            named = ", ".join(self.within + headings[-1:]) or ("inicio" if language == "es" else "start")
            return named + OCR_MARK * self.is_ocr
        one, many = _UNIT_NAMES[language][self.unit]
        start, end = self.number + first, self.number + last
        within = self.within
        if self.sheet:
            within += (f"{'hoja' if language == 'es' else 'sheet'} {self.sheet}",)
        numbered = f"{one} {start}" if start == end else f"{many} {start}–{end}"
        return ", ".join((*within, numbered + OCR_MARK * self.is_ocr))


@dataclass(frozen=True, slots=True)
class Link:
    """`text[start:end]` of a block leads to `target`."""

    start: int
    end: int
    target: str


@dataclass(frozen=True, slots=True)
class TableContext:
    """What every part of a table carries. The blocks of one table share one such object."""

    caption: str = ""
    unit: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item, table row, footnote, stretch of code or entry of a menu.

    Only code has line breaks. `headings` run from the outermost in, and a heading is the last of its
    own. `turns` are the offsets in `text` at which the next page or line of the file begins.
    `fields` are a row's cells, each under its column's name or number. A table's first row has the empty ones too.
    `table` is set on a table's rows, and on the blocks that its caption, unit and notes come from.
    """

    text: str
    locator: str
    headings: tuple[str, ...] = ()
    kind: Kind = "paragraph"
    links: tuple[Link, ...] = ()
    place: Place = Place()
    turns: tuple[int, ...] = ()
    fields: Fields = ()
    table: TableContext | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """`date` is YYYY-MM-DD. `unreadable` names the attachments that could not be read.

    `status` is what it says of itself, such as "Draft". `pages` counts its pages or slides, if it has any.
    """

    title: str
    date: str | None
    language: Language
    blocks: tuple[Block, ...]
    unreadable: tuple[Unreadable, ...] = ()
    status: str = ""
    pages: int | None = None
