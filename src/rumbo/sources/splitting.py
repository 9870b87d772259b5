"""Cutting a document into passages, along its headings, pages, paragraphs and sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from rumbo.language.sentences import sentence_spans
from rumbo.messages import Language
from rumbo.sources.document import Block, Document, TableContext
from rumbo.sources.passage import Passage
from rumbo.sources.readers.inline import RAISED
from rumbo.sources.table import SECTION_MARK, note_mark, section_name, unseparated

MAX_WORDS = 200
MAX_CHARACTERS = 2400
# A passage this long takes in only short neighbours.
_ENOUGH_WORDS = 100
_SHORT_WORDS = 40
_MAX_NOTE_WORDS = 60

Span = tuple[int, int]

# Where a sentence that is too long may be cut, best first.
_SEAMS = [
    re.compile(seam, re.DOTALL)
    for seam in (
        r"\S.*?(?:[.?!;](?=\s)|\Z)",
        r"\S.*?(?:[,:](?=\s)|\Z)",
        r"\S+",
        rf".{{1,{MAX_CHARACTERS}}}",
    )
]
_CODE_LINE = re.compile(r"\S(?:.*\S)?")


class _Piece(NamedTuple):
    """A block, or a part of one that begins and ends `first` and `last` turns into it."""

    block: Block
    text: str
    words: int
    first: int
    last: int


class _Room(NamedTuple):
    words: int = MAX_WORDS
    characters: int = MAX_CHARACTERS

    def fits(self, text: str) -> bool:
        return len(text) <= self.characters and (len(text) < 2 * self.words or len(text.split()) <= self.words)


_WHOLE = _Room()


def split_into_passages(document: Document, source: str) -> list[Passage]:
    passages: list[Passage] = []
    seen: Counter[str] = Counter()
    for pieces, text, table in _parts(document):
        opening, closing = pieces[0], pieces[-1]
        place, headings = opening.block.place, opening.block.headings
        if not place.is_ocr and any(piece.block.place.is_ocr for piece in pieces):
            place = replace(place, is_ocr=True)
        last = closing.block.place.number - place.number + closing.last
        # A text that the document repeats still gets an id of its own.
        identity = f"{source}\0{text}\0{seen[text]}".encode(errors="surrogatepass")
        seen[text] += 1
        passages.append(
            Passage(
                id=blake2b(identity, digest_size=8).hexdigest(),
                source=source,
                locator=place.locator(document.language, headings, opening.first, last),
                text=text,
                title=document.title,
                headings=headings,
                date=document.date,
                language=document.language,
                position=len(passages),
                code=_code_spans(pieces),
                table=table,
                status=document.status,
            )
        )
    return passages


def _parts(document: Document) -> Iterator[tuple[list[_Piece], str, int]]:
    """Each passage's pieces, its text, and the number of its table. A table shares no passage with other text."""
    blocks, tables = document.blocks, 0
    shown = [block for block, after in zip(blocks, (*blocks[1:], None), strict=False) if not _travels(block, after)]
    for _, group in groupby(shown, lambda block: id(block.table)):
        prose = list(group)
        if context := prose[0].table:
            tables += 1
            parts, prose = _table_parts(prose, context, document.language)
            yield from ((pieces, text, tables) for pieces, text in parts)
        for pieces in _gathered(_pieces(prose, document.language)):
            yield pieces, _joined(pieces), 0


def _joined(pieces: Sequence[_Piece]) -> str:
    return "\n".join([piece.text for piece in pieces])


def _travels(block: Block, following: Block | None) -> bool:
    """Whether the block goes with the text under it, as a heading or as the section of a table's rows.

    A slide's title stands as text too, since it often makes the point.
    """
    if following is None:
        return False
    if block.kind == "heading":
        return block.place.unit != "slide" and _is_under(following, block)
    is_in_section = block.table is not None and SECTION_MARK in following.text
    return is_in_section and following.text.startswith(section_name(block.text) + SECTION_MARK)


def _table_parts(
    blocks: Sequence[Block], context: TableContext, language: Language
) -> tuple[list[tuple[list[_Piece], str]], list[Block]]:
    """Each part, under the caption and unit and over the notes that it refers to; and the notes that none carries."""
    above = [
        unseparated(line) for line in (context.caption, context.unit * (context.unit not in context.caption)) if line
    ]
    rows = [
        block
        for block in blocks
        if block.fields
        or block.kind == "row"
        or not (block.text in f"{context.caption} {context.unit}" or block.text in context.notes)
    ]
    if not rows:
        return [], list(blocks)
    heading = "\n".join(above)
    notes = [note for note in context.notes if len(note.split()) <= _MAX_NOTE_WORDS and len(note) < MAX_CHARACTERS / 4]
    kept = min(_MAX_NOTE_WORDS, sum(len(note.split()) for note in notes))
    room = _Room(
        max(_SHORT_WORDS, MAX_WORDS - len(heading.split()) - kept),
        max(
            MAX_CHARACTERS // 4,
            MAX_CHARACTERS - len(heading) - 1 - min(MAX_CHARACTERS // 4, sum(map(len, notes)) + len(notes)),
        ),
    )
    narrow = [part for row in rows for part in _narrowed(row, room)]
    parts, carried = [], set()
    for pieces in _gathered(_pieces(narrow, language), room):
        text = "\n".join([*above, _joined(pieces)])
        if not _WHOLE.fits(text):
            text = _joined(pieces)
        rows_text = text
        for note in notes:
            if _refers_to(rows_text, note) and _WHOLE.fits(longer := f"{text}\n{unseparated(note)}"):
                text = longer
                carried.add(note)
        parts.append((pieces, text))
    return parts, [block for block in blocks if block.text in context.notes and block.text not in carried]


def _refers_to(text: str, note: str) -> bool:
    mark = note_mark(note) or ""
    plain = normalize("NFKC", mark).strip("()[]^")
    return mark in text or any(each in text for each in (f"({plain})", f"[{plain}]", plain.translate(RAISED)))


def _narrowed(row: Block, room: _Room) -> Iterator[Block]:
    """The row or, if it is too wide for a passage, runs of its fields that each begin with its label."""
    if room.fits(row.text) or row.kind != "row" or len(row.text.partition("; ")[0].split()) > room.words / 3:
        yield row
        return
    label, *fields = row.text.split("; ")
    line = label
    for field in fields:
        if line != label and not room.fits(f"{line}; {field}"):
            yield replace(row, text=line)
            line = label
        line += f"; {field}"
    yield replace(row, text=line)


def _pieces(blocks: Sequence[Block], language: Language) -> Iterator[_Piece]:
    for block in blocks:
        text, turns = block.text, block.turns
        words = len(text.split())
        if words <= MAX_WORDS and len(text) <= MAX_CHARACTERS and not (turns and block.place.unit == "page"):
            yield _Piece(block, text, words, 0, len(turns))
            continue
        for start, end in _cuts(block, language):
            part = text[start:end]
            yield _Piece(block, part, len(part.split()), bisect_right(turns, start), bisect_left(turns, end))


def _is_under(block: Block, heading: Block) -> bool:
    outer = block.headings[:-1] if block.kind == "heading" else block.headings
    return outer[: len(heading.headings)] == heading.headings and heading.text == heading.headings[-1]


def _cuts(block: Block, language: Language) -> Iterator[Span]:
    text = block.text
    if block.kind == "code":
        units = [line.span() for line in _CODE_LINE.finditer(text)]
    else:
        units = sentence_spans(text, language)
    page_turns = block.turns if block.place.unit == "page" else ()
    for _, on_one_page in groupby(units, lambda span: bisect_right(page_turns, span[0])):
        yield from _evenly(text, [part for span in on_one_page for part in _fitting(text, span)])


def _fitting(text: str, span: Span, seam: int = 0) -> Iterator[Span]:
    """The span, or parts of it that each fit in a passage."""
    start, end = span
    if end - start <= MAX_CHARACTERS and len(text[start:end].split()) <= MAX_WORDS:
        yield span
    else:
        for part in _SEAMS[seam].finditer(text, start, end):
            yield from _fitting(text, part.span(), seam + 1)


def _evenly(text: str, units: Sequence[Span]) -> Iterator[Span]:
    """Runs of units that fit in a passage, of about equal length."""
    sizes = [len(text[start:end].split()) for start, end in units]
    left = sum(sizes)
    index = 0
    while index < len(units):
        share = left / max(1, -(-left // MAX_WORDS))
        start, words = units[index][0], sizes[index]
        index += 1
        while (
            index < len(units)
            and words + sizes[index] <= MAX_WORDS
            and units[index][1] - start <= MAX_CHARACTERS
            and words + sizes[index] / 2 <= share
        ):
            words += sizes[index]
            index += 1
        left -= words
        yield start, units[index - 1][1]


def _gathered(pieces: Iterator[_Piece], room: _Room = _WHOLE) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    words = characters = 0
    for piece in pieces:
        if group and not (
            words + piece.words <= room.words
            and characters + len(piece.text) <= room.characters
            and (words < _ENOUGH_WORDS or piece.words < _SHORT_WORDS or piece.block.kind != "paragraph")
            and _belong_together(group[-1], piece)
        ):
            yield group
            group, words, characters = [], 0, 0
        group.append(piece)
        words += piece.words
        characters += len(piece.text) + 1
    if group:
        yield group


def _belong_together(before: _Piece, after: _Piece) -> bool:
    one, other = before.block, after.block
    if one is other or one.headings != other.headings:
        return False
    if one.place is other.place and not one.turns:
        return True
    if (one.place.unit, one.place.within, one.place.sheet) != (other.place.unit, other.place.within, other.place.sheet):
        return False
    return one.place.unit == "line" or one.place.number + before.first == other.place.number + after.first


def _code_spans(pieces: Sequence[_Piece]) -> tuple[Span, ...]:
    spans: list[Span] = []
    start = 0
    for piece in pieces:
        end = start + len(piece.text)
        if piece.block.kind in ("code", "menu"):
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start - 1 else start, end))
        start = end + 1
    return tuple(spans)
