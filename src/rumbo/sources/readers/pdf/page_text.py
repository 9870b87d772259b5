"""The lines of one page as it shows them: PDFium's characters, with their places, styles and links.

Note marks and exponents become raised characters, so that 250¹ never reads as 2501.
"""

import ctypes
import math
import re
from array import array
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.sources.readers.inline import MARK, RAISED, Run, is_mark_or_exponent
from rumbo.sources.readers.pdf.geometry import (
    CELL_GAP,
    Page,
    Picture,
    Rule,
    Rules,
    TextLine,
    TextStyle,
    Word,
    is_out_of_order,
    part_at_gaps,
    put_in_order,
    rejoin,
)
from rumbo.sources.readers.pdf.graphics import Annotations, Box, Graphics
from rumbo.sources.readers.text_pictures import is_sizeable

# PDFium puts U+FFFE for a hyphen that ends a line, and no line break after it.
_DRAWN_LINE = re.compile(r"[^\r\n\ufffe]+\ufffe?")
_WORD = re.compile(r"[^\s\u200b\ufffe]+\ufffe?")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi|cmbx|sfbx|cmb10", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|obli|cmti|sfti|-\w*It\b", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|nimbusmon|cmtt|sftt|cmsltt|typewriter", re.IGNORECASE)
_SYMBOL_BULLET = re.compile(r"[\uf0b7\uf0a7\uf0d8\uf0fc\uf076]|^[\uf000-\uf0ff](?=\s)", re.MULTILINE)
_TYPED_RULE = re.compile(r"[-=_─]{5,}(?: [-=_─]{3,})*")
_MAX_LABELLED_FIELDS = 1_000
# The share of a page that an image may cover and still be only a logo.
_LOGO = 0.015
_MAX_PICTURES = 20
_DIGIT = re.compile(r"\d")
_PLAIN_FIGURE = re.compile(r"[-$€£(]*([\d.,]*\d)[.,;:]?")

_LONGEST = 14
_MAX_NEIGHBOURS = 60


class PageText:
    def __init__(self, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> None:
        self.page = page
        self.handle = text.raw
        self.text: str = text.get_text_range(errors="replace")
        count = text.count_chars()
        if len(self.text) != count:
            # Offsets must match PDFium's own, which skips some characters and counts others twice.
            codes = (pdfium.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            self.text = "".join(["\ufffe" if code == 2 else chr(min(code, 0x10FFFF)) for code in codes])
        self.text = _SYMBOL_BULLET.sub("•", self.text)
        self.annotations = Annotations(page)
        self.links = self.annotations.links
        self.graphics = Graphics(page, self.annotations.strikes)
        self.rules = [self.graphics.rules.turned(turns) for turns in range(4)]
        self.box = pdfium.FS_RECTF()
        self.matrix = pdfium.FS_MATRIX()
        self.font = ctypes.create_string_buffer(256)
        self.x, self.y = ctypes.c_double(), ctypes.c_double()
        self.sides = [ctypes.c_double() for _ in range(4)]
        self.angle, self.cos, self.sin = 0, 1.0, 0.0

    def read(self, number: int) -> Page:
        angled = list(self._lines())
        weights = Counter[int]()
        for angle, line in angled:
            weights[angle] += len(line.text)
        upright = max(weights, key=weights.__getitem__, default=0)
        lines, rules = [], self.rules[round(upright / 90) % 4]
        for angle, line in angled:
            # Text on a slant is a watermark.
            if not 20 < (angle - upright) % 90 < 70:
                line.turns = round((angle - upright) / 90) % 4
                lines.append(line)
        lines, rules = _without_typed_rules(lines, rules)
        lines = rejoin(with_late_marks(lines), CELL_GAP / 2, rules)
        self._face(upright)
        entries = self.annotations.entries
        for entry in entries[:_MAX_LABELLED_FIELDS]:
            self._insert(entry, lines)
        for entry in entries[_MAX_LABELLED_FIELDS:]:
            self._insert(entry, alone := list[TextLine]())
            lines += alone
        for order, line in enumerate(lines):
            line.order = order
        left, bottom, right, top = self.page.get_bbox()
        edges = sorted((left * self.sin - bottom * self.cos, right * self.sin - top * self.cos))
        pictured = self.graphics.image_area / max((right - left) * (top - bottom), 1)
        has_drawings = self.graphics.has_shapes or pictured > _LOGO
        return Page(number, edges[0], edges[1], lines, pictured, rules, has_drawings, list(self._bare_pictures(lines)))

    def _bare_pictures(self, lines: Sequence[TextLine]) -> Iterator[Picture]:
        """The sizeable images that no typed line lies on, whatever they show."""
        sizeable = [box for box in dict.fromkeys(self.graphics.images) if is_sizeable(box[2] - box[0], box[3] - box[1])]
        for box in sizeable[:_MAX_PICTURES]:
            left, top, right, foot = self._faced(*box)
            if not any(top + 6 < line.baseline < foot and left < line.centre < right for line in lines):
                yield Picture(box, foot)

    def _faced(self, left: float, bottom: float, right: float, top: float) -> tuple[float, float, float, float]:
        """The left, top, right and foot of a box, along the text."""
        corners = [(x, y) for x in (left, right) for y in (bottom, top)]
        across = [x * self.cos + y * self.sin for x, y in corners]
        down = [x * self.sin - y * self.cos for x, y in corners]
        return min(across), min(down), max(across), max(down)

    def _lines(self) -> Iterator[tuple[int, TextLine]]:
        edges: deque[float] = deque(maxlen=8)
        for angle, words in self._drawn_lines():
            self._face(angle)
            rules = self.rules[round(angle / 90) % 4]
            longest = max(words, key=lambda word: word.right - word.left)
            size = self._size(longest.character)
            if is_out_of_order(words, size):
                words = put_in_order([character for word in words for character in self._characters(word)], size)
            words = self._with_marks_raised(words, size)
            if rules.horizontal:
                words = self._unstruck(words, size, round(angle / 90) % 4)
            if not words:
                continue
            groups = list(part_at_gaps(words, size, edges, rules))
            if len(groups) == 1 and len(words) > 2:
                edges.append(words[-1].right)
            for group in groups:
                yield angle, self._line(group)

    def _drawn_lines(self) -> Iterator[tuple[int, list[Word]]]:
        """PDFium's lines, mended where it broke them at a raised character, and parted where the text turns."""
        words: list[Word] = []
        angle = 0
        for drawn in _DRAWN_LINE.finditer(self.text):
            for count, found in enumerate(_WORD.finditer(self.text, *drawn.span())):
                self._face(angle)
                word = self._word(*found.span())
                if count and word.baseline == words[-1].baseline:
                    words.append(word)
                    continue
                pdfium.FPDFText_GetMatrix(self.handle, found.start(), self.matrix)
                own = round(math.degrees(math.atan2(self.matrix.b, self.matrix.a)))
                if words and own == angle and (count or self._goes_on(words[-1], word)):
                    words.append(word)
                    continue
                if words:
                    yield angle, words
                self._face(own)
                angle, words = own, [word if own == angle else self._word(*found.span())]
        if words:
            yield angle, words

    def _face(self, angle: int) -> None:
        """Places are given from now on along text at this angle."""
        if angle != self.angle:
            self.angle, self.cos, self.sin = angle, math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def _goes_on(self, last: Word, first: Word) -> bool:
        gap, drop = first.left - last.right, abs(first.baseline - last.baseline)
        if first.left <= last.left or drop > 20:
            return False
        size = max(self._size(last.character), self._size(first.character))
        return drop < 0.65 * size and -size < gap < CELL_GAP * size

    def _word(self, start: int, end: int) -> Word:
        box, cos, sin = self.box, self.cos, self.sin
        pdfium.FPDFText_GetCharOrigin(self.handle, start, self.x, self.y)
        pdfium.FPDFText_GetLooseCharBox(self.handle, end - 1, box)
        x, y = self.x.value, self.y.value
        right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin) if self.angle else box.right
        foot = self._foot()
        text = self.text[start:end]
        runs: list[Run] = [(text, None)]
        if self.links and any(
            low - 2 <= y <= high and x < to and since < box.right for since, low, to, high, _ in self.links
        ):
            runs = [(self.text[index], self._target(index)) for index in range(start, end)]
        return Word(runs, text, start, x * cos + y * sin, right, x * sin - y * cos, foot)

    def _foot(self) -> float:
        """The lower edge of the box last asked for."""
        box, cos, sin = self.box, self.cos, self.sin
        if not self.angle:
            return float(-box.bottom)
        return float(max(box.left * sin, box.right * sin) - min(box.top * cos, box.bottom * cos))

    def _characters(self, word: Word) -> list[Word]:
        return [self._word(offset, offset + 1) for offset in range(word.character, word.character + len(word.text))]

    def _with_marks_raised(self, words: list[Word], size: float) -> list[Word]:
        pieces: list[Word] = []
        for word in words:
            pieces += self._by_height(word, size) if self._may_change_height(word, size) else [word]
        if all(piece.baseline == pieces[0].baseline for piece in pieces):
            return words
        result: list[Word] = []
        was_mark = False
        for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
            gap = (piece.left - result[-1].right) / size if result else math.inf
            beside = (
                result[-1] if gap < 1 else following if following and following.left - piece.right < size else piece
            )
            is_mark = beside.baseline > piece.baseline and is_raised(
                beside.baseline - piece.baseline,
                self._size(piece.character),
                size,
                piece.text,
                touches=min(abs(piece.left - beside.right), abs(beside.left - piece.right)) < 0.12 * size,
            )
            if is_mark:
                runs = raised(piece.runs, result[-1].text if gap < 0.35 else "")
                piece = piece._replace(runs=runs, text="".join([text for text, _ in runs]), baseline=beside.baseline)
            is_spaced = self.text[piece.character - 1] == " " and not (
                (is_mark or was_mark) and pdfium.FPDFText_IsGenerated(self.handle, piece.character - 1)
            )
            if -1 < gap < (0.35 if is_mark else 0.12) and not is_spaced:
                result[-1] = result[-1].followed_by(piece)
            else:
                result.append(piece)
            was_mark = is_mark
        return result

    def _may_change_height(self, word: Word, size: float) -> bool:
        """Looking at each character is slow."""
        text = word.text
        if not 0.05 * size < word.foot - word.baseline < 0.45 * size:
            return len(text) > 1
        if text.isalpha() or not _DIGIT.search(text):
            return False
        if figure := _PLAIN_FIGURE.fullmatch(text):
            return abs(self._height(word.character + figure.end(1) - 1, size) - word.baseline) > 0.12 * size
        return True

    def _height(self, offset: int, size: float) -> float:
        """A character's baseline. A font's own raised digits are set on the line, and drawn above it."""
        pdfium.FPDFText_GetCharOrigin(self.handle, offset, self.x, self.y)
        baseline = self.x.value * self.sin - self.y.value * self.cos
        if self.text[offset] in "0123456789" and pdfium.FPDFText_GetCharBox(self.handle, offset, *self.sides):
            box = self.box
            box.left, box.right, box.bottom, box.top = (side.value for side in self.sides)
            if box.top > box.bottom and (foot := self._foot()) < baseline - 0.25 * size:
                return foot
        return baseline

    def _by_height(self, word: Word, size: float) -> list[Word]:
        end = word.character + len(word.text)
        if self.text[word.character : end] != word.text:
            return [word]
        heights: dict[int, float] = {}
        last = math.inf
        for offset in range(word.character, end):
            if abs((height := self._height(offset, size)) - last) > 0.12 * size:
                heights[offset] = last = height
        return [self._word(start, stop)._replace(baseline=heights[start]) for start, stop in pairwise([*heights, end])]

    def _unstruck(self, words: list[Word], size: float, turns: int) -> list[Word]:
        """Without what a line is drawn through. A table's rule goes on past the text."""
        kept: list[Word] = []
        rules, height, strikes = self.rules[turns], math.inf, []
        for word in words:
            if word.baseline != height:
                height = word.baseline
                strikes = [
                    rule
                    for rule in rules.between(height - 0.48 * size, height - 0.16 * size)
                    if _is_within_text(rule.start, words, size) and _is_within_text(rule.end, words, size)
                ]
            if not any(rule.start < word.right and word.left < rule.end for rule in strikes):
                kept.append(word)
                continue
            shown = [
                character
                for character in self._characters(word)
                if not any(rule.start < (character.left + character.right) / 2 < rule.end for rule in strikes)
            ]
            kept += [word] if len(shown) == len(word.text) else put_in_order(shown, size)
        return kept

    def _insert(self, entry: Box, lines: list[TextLine]) -> None:
        """Puts what was typed into a field after the label on its left, or else the one above it."""
        left, top, right, bottom = self._faced(entry.left, entry.bottom, entry.right, entry.top)
        level = [line for line in lines if top < line.baseline < min(bottom + 3, top + 30)]
        above = [line for line in lines if line.baseline <= top and line.left < right]
        label = max((line for line in level if line.left < left), key=lambda line: line.left, default=None)
        nearest = label or min(level, key=lambda line: line.left, default=None)
        baseline = nearest.baseline if nearest else min(top + 12, bottom - 2)
        nearest = nearest or max(above, key=lambda line: (round(line.baseline), -abs(line.left - left)), default=None)
        style = TextStyle(min(nearest.style.size, 11) if nearest else 10)
        step = min(style.size / 2, (right - left) / len(entry.text))
        spaces = [left + step * (space.start() + side) for space in re.finditer(" ", entry.text) for side in (0, 0.5)]
        line = TextLine([(entry.text, None)], left, left + step * len(entry.text), baseline, style, spaces)
        lines.insert(lines.index(nearest) + (label is not None or not level) if nearest else 0, line)

    def _target(self, index: int) -> str | None:
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self.handle, index, box)
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        inside = (to for left, low, right, high, to in self.links if left <= x <= right and low <= y <= high)
        return next(inside, None)

    def _line(self, words: list[Word]) -> TextLine:
        runs: list[Run] = []
        for word in words:
            if runs:
                runs.append((" ", runs[-1][1] if runs[-1][1] == word.runs[0][1] else None))
            runs += word.runs
        runs = [
            (_whole("".join([text for text, _ in same])), target) for target, same in groupby(runs, lambda run: run[1])
        ]
        # A note's mark is smaller than the note.
        full = [word for word in words if word.text[0] not in "⁰¹²³⁴⁵⁶⁷⁸⁹⁽"] or words
        sampled = [self._style(full[index].character) for index in sorted({0, len(full) // 2, len(full) - 1})]
        styles, is_italic = [style for style, _ in sampled], all(is_italic for _, is_italic in sampled)
        size = sorted(style.size for style in styles)[len(styles) // 2]
        style = TextStyle(size, all(s.is_bold for s in styles), all(s.is_monospaced for s in styles))
        baseline = sorted(word.baseline for word in words)[len(words) // 2]
        spaces = array("f", [edge for word in words for edge in (word.left, word.right)][1:-1])
        return TextLine(runs, words[0].left, words[-1].right, baseline, style, spaces, is_italic=is_italic)

    def _size(self, index: int) -> float:
        pdfium.FPDFText_GetMatrix(self.handle, index, self.matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self.handle, index)) * math.hypot(self.matrix.c, self.matrix.d)
        return float(round(size, 1) or 10)

    def _style(self, index: int) -> tuple[TextStyle, bool]:
        """And whether it is in italics."""
        self.font.value = b""
        pdfium.FPDFText_GetFontInfo(self.handle, index, self.font, len(self.font), None)
        name = self.font.value
        style = TextStyle(self._size(index), bool(_BOLD.search(name)), bool(_MONOSPACED.search(name)))
        return style, bool(_ITALIC.search(name))


def _whole(text: str) -> str:
    """PDFium gives a character beyond the basic plane in two halves."""
    if text.isascii():
        return text
    return text.replace("\ufffe", "-").encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def _is_within_text(x: float, words: Sequence[Word], size: float) -> bool:
    return any(word.left - 0.4 * size < x < word.right + 0.4 * size for word in words)


def _without_typed_rules(lines: list[TextLine], rules: Rules) -> tuple[list[TextLine], Rules]:
    """A typewritten table has rows of dashes for rules."""
    typed = {
        line: [
            Rule(line.baseline - 0.3 * line.style.size, part.left, part.right)
            for part in line.split(range(len(line.spaces) // 2))
        ]
        for line in lines
        if _TYPED_RULE.fullmatch(line.text) and not line.is_sideways
    }
    if not typed:
        return lines, rules
    horizontal = sorted([*rules.horizontal, *(rule for own in typed.values() for rule in own)])
    return [line for line in lines if line not in typed], Rules(horizontal, rules.vertical)


def is_raised(rise: float, size: float, text_size: float, text: str, *, touches: bool = False) -> bool:
    """`rise` is its height over the baseline of the text beside it."""
    if not 0.15 < rise / text_size < 0.75 or len(text) > _LONGEST:
        return False
    return size < 0.92 * text_size or (touches and rise > 0.25 * text_size and len(text) < 4 and text.isdigit())


def raised(runs: list[Run], before: str) -> list[Run]:
    if not is_mark_or_exponent("".join([text for text, _ in runs]), before):
        return runs
    return [(part.translate(RAISED), target) for part, target in runs]


def with_late_marks(lines: Sequence[TextLine]) -> list[TextLine]:
    """Some programs draw a page's marks after all its text. Each joins the word that it touches."""
    marks = [line for line in lines if len(line.text) <= _LONGEST and MARK.fullmatch(line.text)]
    placed = sorted(lines, key=lambda line: line.baseline) if marks else []
    baselines = [line.baseline for line in placed]
    changed: dict[TextLine, TextLine | None] = {}
    for mark in marks:
        start = bisect_left(baselines, mark.baseline + 0.15 * mark.style.size)
        near = placed[
            start : min(start + _MAX_NEIGHBOURS, bisect_left(baselines, mark.baseline + 1.2 * mark.style.size))
        ]
        for original in sorted(near, key=lambda line: line.left):
            line, size = changed.get(original, original), original.style.size
            if not line or line.turns != mark.turns or mark.style.size > 0.92 * size or mark in changed:
                continue
            if is_raised(line.baseline - mark.baseline, mark.style.size, size, mark.text) and (
                whole := _with(line, mark)
            ):
                changed[original], changed[mark] = whole, None
    return [line for original in lines if (line := changed.get(original, original))]


def _with(line: TextLine, mark: TextLine) -> TextLine | None:
    size = line.style.size
    holes = [index for index, (start, end) in enumerate(line.gaps()) if start - 1 < mark.left and mark.right < end + 1]
    head, *tail = line.split(holes[:1])
    own = replace(mark, runs=raised(mark.runs, head.text), style=line.style, baseline=line.baseline)
    if -0.3 * size < mark.left - head.right < 0.6 * size:
        whole = head.joined(own, is_spaced=False)
        return whole.joined(tail[0]) if tail else whole
    return own.joined(line) if -0.3 * size < line.left - mark.right < 1.5 * size and line.text[0].isalpha() else None
