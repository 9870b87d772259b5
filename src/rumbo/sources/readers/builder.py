"""A document while it is being read: what every format's reader writes to."""

from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from rumbo.files import errors
from rumbo.language.words import detect_language
from rumbo.messages import Language, Message
from rumbo.sources.document import Block, Document, Fields, Kind, Link, Place, TableContext
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.inline import LinkedText, concatenate, fold_space, visible
from rumbo.sources.readers.metadata import Metadata, is_title, iso_date, metadata_of
from rumbo.sources.readers.sections import Bookmark, under_sections
from rumbo.sources.readers.table_text import give_context, is_note_row, row_lines
from rumbo.sources.table import Table

if TYPE_CHECKING:
    from rumbo.sources.ocr import Ocr

_MAX_HEADING = 200
_MAX_STATUS = 80

_Entry = tuple[str, tuple[str, ...], Kind, tuple[Link, ...], Place, tuple[int, ...], Fields, TableContext | None]


class DocumentBuilder:
    """Text goes in at the current `place`, under the headings that are open.

    `enclosures` counts the e-mails that the file is attached to, one inside another. `indents` say how many
    characters in a list's items are set, by their blocks' positions. A reader that knows them sets the count of
    `pages` and the `bookmarks`. Scans are read only with an `ocr`, and the pages that it read are `recognised`.
    `with_numbers` puts a word processor's automatic numbers before their paragraphs.
    """

    def __init__(
        self,
        name: str,
        charset: str | None = None,
        enclosures: int = 0,
        ocr: "Ocr | None" = None,
        *,
        with_numbers: bool = True,
    ) -> None:
        self.name = name
        self.suffix = PurePath(name).suffix.lower()
        self.charset = charset
        self.enclosures = enclosures
        self.ocr = ocr
        self.keeps_links = False  # An HTML file is read faster without them.
        self.with_numbers = with_numbers
        self.recognised: set[int] = set()
        self.title = ""
        self.date: str | None = None
        self.status = ""
        self.pages = 0
        self.bookmarks: list[Bookmark] = []
        self.declared_language = ""
        self.place = Place()
        self.unreadable: list[Unreadable] = []
        self.indents: dict[int, int] = {}
        self._headings: tuple[str, ...] = ()
        self._levels: list[int] = []
        self._entries: list[_Entry] = []
        self._tables: list[tuple[int, int]] = []
        self._characters = 0

    def __len__(self) -> int:
        return len(self._entries)

    def describe(self, title: str | None = None, dated: object = None, status: str | None = None) -> None:
        """Offers a title, a date and a status from the file's metadata. The first usable ones are kept."""
        title = fold_space(title or "")
        self.title = self.title or (title if is_title(title) else "")
        self.date = self.date or iso_date(str(dated))
        self.status = self.status or fold_space(status or "")[:_MAX_STATUS]

    def add(
        self,
        text: str,
        links: tuple[Link, ...] = (),
        kind: Kind = "paragraph",
        turns: tuple[int, ...] = (),
        fields: Fields = (),
        indent: int = 0,
    ) -> None:
        """Adds a block whose white space is already folded."""
        if text:
            self._count(text)
            if indent:
                self.indents[len(self)] = indent
            self._entries.append((text, self._headings, kind, links, self.place, turns, fields, None))

    def add_table(self, table: Table) -> None:
        """Adds a table's caption, rows and notes. A table over several pages is added once, whole."""
        if not table.columns and table.rows and all(map(is_note_row, table.rows)):
            for row in table.rows:
                self.place = row.place or self.place
                self.add(
                    *concatenate((LinkedText(each.text, each.links) for each in dict.fromkeys(row.cells.values())), " ")
                )
            return
        lines = list(row_lines(table))
        if not lines:
            for text in (table.caption, table.unit, *table.notes):
                self.add(text)
            return
        context, start = TableContext(table.caption, table.unit, tuple(table.notes)), len(self)
        self.place = lines[0][0].place or self.place
        self._add_to_table(context, table.caption)
        for row, (text, links), kind, fields in lines:
            self.place = row.place or self.place
            self._add_to_table(context, text, kind, links, fields)
        for note in table.notes:
            self._add_to_table(context, note)
        self._tables.append((start, len(self)))

    def _add_to_table(
        self,
        table: TableContext,
        text: str,
        kind: Kind = "paragraph",
        links: tuple[Link, ...] = (),
        fields: Fields = (),
    ) -> None:
        if text:
            self._count(text)
            self._entries.append((text, self._headings, kind, links, self.place, (), fields, table))

    def add_code(self, text: str) -> None:
        self.add(visible(text).strip(), kind="code")

    def add_heading(self, text: str, level: int, links: tuple[Link, ...] = ()) -> None:
        if text:
            self.open_heading(text, level)
            self.add(text, links, "heading")

    def open_heading(self, text: str, level: int) -> None:
        self.close_headings(level)
        self._levels.append(level)
        self._headings += (_shortened(text),)

    def close_headings(self, level: int = 0) -> None:
        """Ends the sections of this level and deeper."""
        while self._levels and self._levels[-1] >= level:
            self._levels.pop()
        self._headings = self._headings[: len(self._levels)]

    def attach(self, document: Document, name: str) -> None:
        for block in document.blocks:
            self._count(block.text)
            place = replace(block.place, within=(name, *block.place.within))
            self._entries.append(
                (block.text, block.headings, block.kind, block.links, place, block.turns, block.fields, block.table)
            )
        self.unreadable += document.unreadable

    def add_recognised(self, picture: "DocumentBuilder") -> None:
        """Adds what OCR read in a picture, at the current place. Its headings open no sections."""
        place = replace(self.place, is_ocr=True)
        self._tables += [(len(self) + start, len(self) + end) for start, end in picture._tables]
        for text, _, kind, links, _, _, fields, table in picture._entries:
            self._count(text)
            own: Kind = "paragraph" if kind == "heading" else kind
            self._entries.append((text, self._headings, own, links, place, (), fields, table))

    def whereabouts(self) -> Message:
        return Message(self.place.locator("en", self._headings), self.place.locator("es", self._headings))

    def finish(self) -> Document:
        if not self._entries:
            raise errors.empty()
        language = self._language()
        if self.recognised:
            self._entries = [(*entry[:4], self._marked(entry[4], len(entry[5])), *entry[5:]) for entry in self._entries]
        blocks = [
            Block(text, at.locator(language, headings, 0, len(turns)), headings, kind, links, at, turns, fields, table)
            for text, headings, kind, links, at, turns, fields, table in self._entries
        ]
        title, dated, status = metadata_of(blocks, self.name, Metadata(self.title, self.date, self.status), language)
        if all(block.place.unit == "page" and not block.place.within for block in blocks):
            blocks = under_sections(blocks, self.bookmarks)
        for start, end in self._tables:
            give_context(blocks, start, end, language)
        numbers = (block.place.number + len(block.turns) for block in blocks if _is_on_own_page(block))
        pages = self.pages or max(numbers, default=None)
        return Document(_shortened(title), dated, language, tuple(blocks), tuple(self.unreadable), status, pages)

    def _marked(self, place: Place, turns: int) -> Place:
        is_ocr = not self.recognised.isdisjoint(range(place.number, place.number + turns + 1))
        return replace(place, is_ocr=True) if is_ocr else place

    def _count(self, text: str) -> None:
        self._characters += len(text)
        if self._characters > errors.MAX_TEXT_CHARACTERS:
            raise errors.too_much_text()

    def _language(self) -> Language:
        """By prose from all through the document, since templates often declare the wrong language."""
        texts = [entry[0] for entry in self._entries if entry[2] not in ("code", "menu")]
        spread = texts[:: len(texts) // 24 + 1]
        sample = " ".join([text[: 4000 // len(spread)] for text in spread])
        return detect_language(sample) or ("es" if self.declared_language.lower()[:2] == "es" else "en")


def _is_on_own_page(block: Block) -> bool:
    return block.place.unit in ("page", "slide") and not block.place.within


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_HEADING else text[:_MAX_HEADING].rsplit(" ", 1)[0] + "…"
