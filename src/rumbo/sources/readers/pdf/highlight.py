"""A picture of a PDF's page, with a quoted sentence or a table's cell highlighted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from io import BytesIO
from itertools import chain
from typing import NamedTuple

import pypdfium2
from PIL import Image, ImageChops, ImageDraw

from rumbo.language.words import words
from rumbo.messages import Message
from rumbo.progress import Progress
from rumbo.sources.ocr import Ocr
from rumbo.sources.ocr.scan import DOTS_PER_POINT, Scan
from rumbo.sources.readers.pdf import opened, page_image
from rumbo.sources.table import CellInText, cells_of, is_figure

LONGEST_SIDE = 1700
MOST_PAGES = 4

_HIGHLIGHT = (255, 226, 110)
_SHORTEST_MATCH = 10


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _PageLetters:
    """A page's letters and digits, without the spaces, hyphens and accents that reading it may have changed."""

    def __init__(self, page: pypdfium2.PdfPage, characters: Iterable[tuple[str, _Box]]) -> None:
        self.boxes: list[_Box] = []
        self.breaks = {0}
        letters: list[str] = []
        for character, box in characters:
            for letter in _letters(character):
                letters.append(letter)
                self.boxes.append(box)
            if not character.isalnum() and character not in ".,":
                self.breaks.add(len(letters))
        self.text = "".join(letters)
        self.breaks.add(len(letters))
        self.is_sideways = page.get_rotation() in (90, 270)

    def places(self, words: str) -> list[range]:
        letters = _letters(words)
        found = (range(*each.span()) for each in re.finditer(re.escape(letters), self.text)) if letters else ()
        return [it for it in found if not is_figure(words) or {it.start, it.stop} <= self.breaks]

    def sentence(self, quote: str) -> list[range]:
        """It may be broken by a note's mark or a column, or go on over the page."""
        if whole := self.places(quote):
            return whole[:1]
        blocks = SequenceMatcher(None, self.text, _letters(quote), autojunk=False).get_matching_blocks()
        return [range(each.a, each.a + each.size) for each in blocks if each.size >= _SHORTEST_MATCH]

    def row(self, cells: Sequence[CellInText]) -> dict[CellInText, list[range]]:
        """The figures that stand level with the row's label, where most of them do."""
        figures = {it: self.places(it.value) for it in cells if is_figure(it.value) and not it.is_label}
        found = {it: self.sentence(it.value) for it in cells if it not in figures}
        labels = self.places(cells[0].row) or self.sentence(cells[0].row) or next(iter(figures.values()), [])
        rows = [{cells[0]: [label]} | self.level_with(label, figures) for label in labels]
        return found | max(rows, key=len, default={})

    def level_with(self, label: range, figures: dict[CellInText, list[range]]) -> dict[CellInText, list[range]]:
        levels = [self.level(place) for place in (label[0], label[-1])]
        low, high = min(each[0] for each in levels), max(each[1] for each in levels)
        slack = (levels[0][1] - levels[0][0]) / 3
        taken: dict[CellInText, list[range]] = {}
        for cell, places in figures.items():
            level = (it for it in places if low - slack <= sum(self.level(it[0])) / 2 <= high + slack)
            if free := next((it for it in level if [it] not in taken.values()), None):
                taken[cell] = [free]
        return taken

    def level(self, place: int) -> tuple[float, float]:
        box = self.boxes[place]
        return (box.left, box.right) if self.is_sideways else (box.bottom, box.top)


def highlighted_page(
    data: bytes, pages: range, passage: str, quotes: Sequence[str], value: str = "", ocr: Ocr | None = None
) -> bytes | None:
    """A PNG of the page that has most of the quotes; None if the pages no longer say what the passage did.

    Of a quoted row, only the label and the cell that holds `value` are highlighted, if one does. Give `ocr` for a scan.
    """
    scans = {}
    if ocr:
        for number in pages[:MOST_PAGES]:
            image = page_image(data, number)
            scans[number] = image.size, ocr.read(image, Progress("ocr", "", Message("OCR", "OCR")))
    with opened(data) as document:
        numbers = [number for number in pages[:MOST_PAGES] if 1 <= number <= len(document)]
        letters = {}
        for number in numbers:
            with closing(document[number - 1]) as page:
                recognised = _recognised(page, *scans[number]) if number in scans else ()
                letters[number] = _PageLetters(page, chain(_characters(page), recognised))
        if not _still_says("".join(each.text for each in letters.values()), passage, quotes):
            return None
        marked = {number: list(_marked(each, passage, quotes, value)) for number, each in letters.items()}
        best = max(numbers, key=lambda number: sum(map(len, marked[number])))
        with closing(document[best - 1]) as page:
            picture = _drawn(page, [[letters[best].boxes[place] for place in each] for each in marked[best]])
    file = BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _characters(page: pypdfium2.PdfPage) -> Iterator[tuple[str, _Box]]:
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            code = min(pypdfium2.raw.FPDFText_GetUnicode(text, index), 0x10FFFF)
            yield chr(code), _Box(*text.get_charbox(index, loose=True))


def _recognised(page: pypdfium2.PdfPage, size: tuple[int, int], scan: Scan) -> Iterator[tuple[str, _Box]]:
    """Each character has its word's box. In a scan that was turned upright, none has a place on the page."""
    to_page = pypdfium2.PdfPosConv(page, (0, 0, *size, 0)).to_page
    is_turned = abs(scan.height * DOTS_PER_POINT - size[1]) > 2
    for phrase in scan.phrases:
        for word, left, right in phrase.words:
            corners = (left, phrase.baseline + phrase.size / 5), (right, phrase.baseline - phrase.size * 0.8)
            places = (to_page(round(x * DOTS_PER_POINT), round(y * DOTS_PER_POINT)) for x, y in corners)
            (x0, x1), (y0, y1) = map(sorted, zip(*places, strict=True))
            yield from ((each, _Box(-99, -99, -99, -99) if is_turned else _Box(x0, y0, x1, y1)) for each in f"{word} ")


def _letters(text: str) -> str:
    return "".join(words(text))


def _rows_in(passage: str, quote: str) -> list[list[CellInText]]:
    rows: dict[tuple[int, int], list[CellInText]] = {}
    for cell in cells_of(passage):
        line = _letters(passage[slice(*cell.line)])
        if line in _letters(quote) or _letters(quote) in line:
            rows.setdefault(cell.line, []).append(cell)
    return list(rows.values())


def _still_says(letters: str, passage: str, quotes: Sequence[str]) -> bool:
    """Every number quoted, and most of the passage's words. A table's headings may be on an earlier page."""
    cells = cells_of(passage)
    said = words(" ".join(cell.value for cell in cells) or passage)
    quoted = [" ".join(it.value for row in _rows_in(passage, quote) for it in row) or quote for quote in quotes]
    numbers = re.findall(r"\d+(?:[.,]\d+)*", " ".join(quoted))
    has_words = bool(letters) and sum(word in letters for word in said) >= 0.8 * len(said)
    return has_words and all(_letters(number) in letters for number in numbers)


def _marked(page: _PageLetters, passage: str, quotes: Sequence[str], value: str) -> Iterator[range]:
    for quote in quotes:
        rows = _rows_in(passage, quote)
        for cells in rows:
            meant = [it for it in cells if not it.is_label and _digits(value) and _digits(it.value) == _digits(value)]
            for cell, places in page.row(cells).items():
                yield from places if cell is cells[0] or cell in meant or not meant else ()
        if not rows:
            yield from page.sentence(quote)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


def _drawn(page: pypdfium2.PdfPage, stretches: Sequence[Sequence[_Box]]) -> Image.Image:
    with closing(page.render(scale=LONGEST_SIDE / max(1, *page.get_size()))) as bitmap:
        picture, to_picture = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        ink = Image.new("RGB", picture.size, "white")
        draw = ImageDraw.Draw(ink)
        for boxes in stretches:
            last: tuple[int, int] | None = None
            for box in boxes:
                corners = to_picture(box.left, box.bottom), to_picture(box.right, box.top)
                (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
                is_next = last and abs(last[1] - top) < (bottom - top) / 2 and 0 < left - last[0] < 2 * (bottom - top)
                draw.rectangle(
                    ((last[0] if last and is_next else left) - 2, top - 1, right + 2, bottom + 1), _HIGHLIGHT
                )
                last = right, top
    return ImageChops.multiply(picture, ink)
