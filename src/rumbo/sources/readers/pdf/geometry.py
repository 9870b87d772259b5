"""A page's geometry: drawn rules, lines of text, and the gaps that separate cells or columns.

Distances are in points, along the text, and `baseline` grows downwards.
"""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

from rumbo.sources.readers.inline import BULLET, Run

_SAME_LINE = 0.8
_SHORTEST = 3.0

_COVERED, _PASTED = 0.6, 0.4
_STAMP_CHARACTERS = 40
_MAX_RUNS = 400

CELL_GAP = 0.75
"""The narrowest gap between cells, in font sizes."""


class Rule(NamedTuple):
    at: float
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Rules:
    """In the coordinates of the text, and sorted."""

    horizontal: Sequence[Rule] = ()
    vertical: Sequence[Rule] = ()

    def turned(self, turns: int) -> "Rules":
        """As they lie for text that is turned by so many quarters."""
        if not turns:
            return self
        horizontal, vertical = self.horizontal, self.vertical
        for _ in range(turns % 4):
            horizontal, vertical = (
                [Rule(at, -end, -start) for at, start, end in vertical],
                [Rule(-at, start, end) for at, start, end in horizontal],
            )
        return Rules(sorted(horizontal), sorted(vertical))

    def between(self, top: float, bottom: float) -> Sequence[Rule]:
        """The horizontal rules between two heights."""
        return _within(self.horizontal, top, bottom)

    def is_crossed(self, top: float, bottom: float, x: float) -> bool:
        """Whether a horizontal rule passes between two points, one above the other."""
        return any(start <= x <= end for _, start, end in _within(self.horizontal, top, bottom))

    def is_walled(self, left: float, right: float, y: float) -> bool:
        """Whether a vertical rule passes between two points, side by side."""
        return any(start <= y <= end for _, start, end in _within(self.vertical, left, right))


def merged(pieces: Iterable[Rule], widest_break: float = 1.2) -> list[Rule]:
    """Programs draw a rule a cell at a time, or a dot at a time."""
    collinear: list[list[Rule]] = []
    for piece in sorted(pieces):
        if collinear and piece.at - collinear[-1][0].at < _SAME_LINE:
            collinear[-1].append(piece)
        else:
            collinear.append([piece])
    rules: list[Rule] = []
    for group in collinear:
        at, first = group[0].at, len(rules)
        for _, start, end in sorted(group, key=lambda piece: piece.start):
            if len(rules) > first and start - rules[-1].end <= widest_break:
                rules[-1] = Rule(at, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start >= _SHORTEST]


def _within(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


class TextStyle(NamedTuple):
    size: float
    is_bold: bool = False
    is_monospaced: bool = False


@dataclass(slots=True, eq=False)
class TextLine:
    """Words on one baseline with no wide gap between them: a line of a column, or of a table's cell.

    `spaces` has where each space between its words begins and ends. `turns` counts the quarter turns,
    anticlockwise, from the direction of most of the page's text. `order` is its place in the page's drawing order.
    """

    runs: list[Run]
    left: float
    right: float
    baseline: float
    style: TextStyle
    spaces: Sequence[float] = ()
    turns: int = 0
    order: int = 0
    is_italic: bool = False
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = self.runs[0][0] if len(self.runs) == 1 else "".join([text for text, _ in self.runs])

    @property
    def is_sideways(self) -> bool:
        return self.turns != 0

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def is_level_with(self, other: "TextLine") -> bool:
        return abs(self.baseline - other.baseline) < 0.6 * max(self.style.size, other.style.size)

    def overlaps(self, other: "TextLine") -> bool:
        return self.left < other.right and other.left < self.right

    def gaps(self) -> list[tuple[float, float]]:
        return list(zip(self.spaces[::2], self.spaces[1::2], strict=True))

    def split(self, gaps: Iterable[int]) -> list["TextLine"]:
        """The parts between these of its spaces, which are counted from 0."""
        cuts = sorted(gaps)
        if not cuts:
            return [self]
        offsets = [-1, *(offset for offset, character in enumerate(self.text) if character == " "), len(self.text)]
        bounds = [offsets[0], *(offsets[cut + 1] for cut in cuts), offsets[-1]]
        return [self.part(start + 1, end) for start, end in pairwise(bounds)]

    def part(self, start: int, end: int) -> "TextLine":
        """These characters of it. Where the cut is inside a word, its place is an estimate."""
        first, last = self.text.count(" ", 0, start), self.text.count(" ", 0, end)
        edges = [self.left, *self.spaces, self.right][2 * first : 2 * last + 2]
        words, width = self.text[start:end].split(" "), 0.5 * self.style.size
        left = (
            edges[0] if self.text[start - 1 : start] in ("", " ") else max(edges[0], edges[1] - width * len(words[0]))
        )
        right = (
            edges[-1] if self.text[end : end + 1] in ("", " ") else min(edges[-1], edges[-2] + width * len(words[-1]))
        )
        return replace(self, runs=list(_between(self.runs, start, end)), left=left, right=right, spaces=edges[1:-1])

    def upright(self) -> "TextLine":
        """A line that runs up or down the page, as a narrow one at its foot."""
        size = self.style.size
        x, foot = (
            (self.baseline - 0.3 * size, -self.left) if self.turns == 1 else (0.3 * size - self.baseline, self.right)
        )
        return replace(self, left=x - size / 2, right=x + size / 2, baseline=foot, spaces=[x] * len(self.spaces))

    def joined(self, other: "TextLine", *, is_spaced: bool = True) -> "TextLine":
        """This line and then the other, in the style of the longer."""
        longer = max(self, other, key=lambda part: part.right - part.left)
        runs = [*self.runs, (" " if is_spaced else "", None), *other.runs]
        spaces = array("f", [*self.spaces, *((self.right, other.left) if is_spaced else ()), *other.spaces])
        is_italic = self.is_italic and other.is_italic
        return replace(longer, runs=runs, left=self.left, right=other.right, spaces=spaces, is_italic=is_italic)


class Picture(NamedTuple):
    """`box` is its left, bottom, right and top in the file's own terms, and `foot` is comparable with a baseline."""

    box: tuple[float, float, float, float]
    foot: float


@dataclass(slots=True)
class Page:
    """`lines` are in the order in which the file draws them, which is nearly always reading order.

    `pictured` is the share of the page that images cover. Whether it is a scan also depends on what is typed over them.
    `has_drawings` says that it has a curve, or an image larger than a logo, in which OCR might find text.
    `pictures` are those that show text or a table, and have nothing typed over them.
    """

    number: int
    top: float
    bottom: float
    lines: list[TextLine]
    pictured: float = 0
    rules: Rules = field(default_factory=Rules)
    has_drawings: bool = False
    pictures: Sequence[Picture] = ()
    is_recognised: bool = False

    @property
    def has_typed_body(self) -> bool:
        """Whether there is more text than a stamp or a signature in the margins would have."""
        margin = 0.12 * (self.bottom - self.top)
        inner = (line for line in self.lines if self.top + margin < line.baseline < self.bottom - margin)
        return sum(len(line.text) for line in inner if not line.is_sideways) >= _STAMP_CHARACTERS

    @property
    def is_scan(self) -> bool:
        """A slide or a cover over a picture has a large title, and a scan that was already recognised has its text."""
        is_covered, is_untitled = self.pictured > _COVERED, all(line.style.size < 16 for line in self.lines)
        if not self.has_typed_body:  # An annex is often a picture pasted on an otherwise empty page.
            return is_covered or (self.pictured > _PASTED and is_untitled and not self.pictures)
        return is_covered and is_untitled and sum(len(line.text) for line in self.lines) < 6 * _STAMP_CHARACTERS


def rejoin(lines: Iterable[TextLine], widest_gap: float = inf, rules: Rules | None = None) -> list[TextLine]:
    """Mends lines that gaps had parted. The gap is in font sizes."""
    whole: list[TextLine] = []
    for line in lines:
        if whole and line.is_level_with(last := whole[-1]) and line.left > last.left and len(last.runs) < _MAX_RUNS:
            gap = (line.left - last.right) / max(line.style.size, last.style.size)
            is_walled = (
                rules
                and gap <= widest_gap
                and rules.turned(line.turns).is_walled(last.right - 0.5, line.left + 0.5, line.baseline - 3)
            )
            if gap <= widest_gap and line.turns == last.turns and not is_walled:
                whole[-1] = last.joined(line, is_spaced=gap > 0.15)
                continue
        whole.append(line)
    return whole


def levels_of(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """The lines on each baseline, from top to bottom and from left to right."""
    levels: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if levels and line.baseline - levels[-1][0].baseline < 0.42 * max(line.style.size, levels[-1][0].style.size):
            levels[-1].append(line)
        else:
            levels.append([line])
    for level in levels:
        level.sort(key=lambda line: line.left)
    return levels


def body_style(pages: Sequence[Page]) -> TextStyle:
    """The style of most of the running text."""
    weights: Counter[TextStyle] = Counter()
    for page in pages:
        for line in page.lines:
            # A manual may have more code than prose.
            weights[line.style] += len(line.text) * (1 if line.style.is_monospaced else 5)
    return max(weights, key=weights.__getitem__, default=TextStyle(10))


def _between(runs: Iterable[Run], start: int, end: int) -> Iterator[Run]:
    offset = 0
    for text, target in runs:
        if part := text[max(0, start - offset) : max(0, end - offset)]:
            yield part, target
        offset += len(text)


class Word(NamedTuple):
    """`character` is PDFium's index of its first character, and `foot` the lower edge of its last."""

    runs: list[Run]
    text: str
    character: int
    left: float
    right: float
    baseline: float
    foot: float

    def followed_by(self, other: "Word") -> "Word":
        return self._replace(
            runs=self.runs + other.runs, text=self.text + other.text, right=other.right, foot=other.foot
        )


def is_out_of_order(words: Sequence[Word], size: float) -> bool:
    """Characters that the font lacks, such as ≥, may be drawn last, into holes left for them."""
    steps = [edge for word in words for edge in (word.left, word.right)]
    steps_back = sum(after < before - size for before, after in pairwise(steps))
    if not 0 < steps_back <= len(words) / 3:
        return False
    return all(abs(word.baseline - words[0].baseline) < size / 10 for word in words)


def put_in_order(characters: Iterable[Word], size: float) -> list[Word]:
    words: list[Word] = []
    for character in sorted(characters, key=lambda character: character.left):
        if words and character.left - words[-1].right < size / 7:
            words[-1] = words[-1].followed_by(character)
        else:
            words.append(character)
    return words


def part_at_gaps(words: list[Word], size: float, edges: Iterable[float], rules: Rules) -> Iterator[list[Word]]:
    """Parts words drawn one after another. `edges` are where the lines of prose before them ended."""
    gaps = [(after.left - before.right) / size for before, after in pairwise(words)]
    widest = CELL_GAP
    if gaps and max(gaps) > CELL_GAP and _is_justified(words, gaps, size, edges):
        widest = max(gaps)
    start = 0
    for index, gap in enumerate(gaps, 1):
        before, word = words[index - 1], words[index]
        moves = abs(word.baseline - before.baseline) > 0.7 * size or gap < -2
        is_walled = rules.vertical and rules.is_walled(before.right - 0.5, word.left + 0.5, word.baseline - size / 3)
        if moves or is_walled or (gap > widest and not _is_wide_space(words[start : index + 1], gap, start == 0)):
            yield words[start:index]
            start = index
    yield words[start:]


def _is_justified(words: Sequence[Word], gaps: Sequence[float], size: float, edges: Iterable[float]) -> bool:
    if max(gaps) - min(gaps) > 0.25 or max(gaps) > 6:
        return False
    texts = [word.text for word in words]
    if any(abs(words[-1].right - edge) < size / 2 for edge in edges):
        return 2 * sum(text[0].isalpha() for text in texts) > len(texts)
    return len(texts) > 2 and texts[0][0].isupper() and 2 * sum(map(str.islower, texts)) >= len(texts)


def _is_wide_space(words: Sequence[Word], gap: float, opens_line: bool) -> bool:
    """Whether the gap before the last word is the one after a bullet, or between two sentences."""
    before = words[-2].text
    if opens_line and len(words) == 2:
        return gap < 3 and BULLET.fullmatch(f"{before} ") is not None
    return gap < 1.6 and len(words) > 4 and before[-1] in ".?!" and words[-1].text[0].isupper()
