"""Text as it lies on a page. Distances are in points, along the text, and `baseline` grows downwards."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

from rumbo.sources.readers.inline import Run
from rumbo.sources.readers.pdf.rules import Rules

_COVERED, _PASTED = 0.6, 0.4
_STAMP_CHARACTERS = 40
_MAX_RUNS = 400


class Style(NamedTuple):
    size: float
    is_bold: bool = False
    is_monospaced: bool = False


@dataclass(slots=True, eq=False)
class Line:
    """Words on one baseline with no wide gap between them: a line of a column, or of a table's cell.

    `spaces` has where each space between its words begins and ends. `turns` counts the quarter turns,
    anticlockwise, from the direction of most of the page's text. `order` is its place in the page's drawing order.
    """

    runs: list[Run]
    left: float
    right: float
    baseline: float
    style: Style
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

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.baseline - other.baseline) < 0.6 * max(self.style.size, other.style.size)

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right

    def gaps(self) -> list[tuple[float, float]]:
        return list(zip(self.spaces[::2], self.spaces[1::2], strict=True))

    def split(self, gaps: Iterable[int]) -> list["Line"]:
        """The parts between these of its spaces, which are counted from 0."""
        cuts = sorted(gaps)
        if not cuts:
            return [self]
        offsets = [-1, *(offset for offset, character in enumerate(self.text) if character == " "), len(self.text)]
        bounds = [offsets[0], *(offsets[cut + 1] for cut in cuts), offsets[-1]]
        return [self.part(start + 1, end) for start, end in pairwise(bounds)]

    def part(self, start: int, end: int) -> "Line":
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

    def upright(self) -> "Line":
        """A line that runs up or down the page, as a narrow one at its foot."""
        size = self.style.size
        x, foot = (
            (self.baseline - 0.3 * size, -self.left) if self.turns == 1 else (0.3 * size - self.baseline, self.right)
        )
        return replace(self, left=x - size / 2, right=x + size / 2, baseline=foot, spaces=[x] * len(self.spaces))

    def joined(self, other: "Line", *, is_spaced: bool = True) -> "Line":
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
    lines: list[Line]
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


def rejoin(lines: Iterable[Line], widest_gap: float = inf, rules: Rules | None = None) -> list[Line]:
    """Mends lines that gaps had parted. The gap is in font sizes."""
    whole: list[Line] = []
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


def levels_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines on each baseline, from top to bottom and from left to right."""
    levels: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if levels and line.baseline - levels[-1][0].baseline < 0.42 * max(line.style.size, levels[-1][0].style.size):
            levels[-1].append(line)
        else:
            levels.append([line])
    for level in levels:
        level.sort(key=lambda line: line.left)
    return levels


def body_style(pages: Sequence[Page]) -> Style:
    """The style of most of the running text."""
    weights: Counter[Style] = Counter()
    for page in pages:
        for line in page.lines:
            # A manual may have more code than prose.
            weights[line.style] += len(line.text) * (1 if line.style.is_monospaced else 5)
    return max(weights, key=weights.__getitem__, default=Style(10))


def _between(runs: Iterable[Run], start: int, end: int) -> Iterator[Run]:
    offset = 0
    for text, target in runs:
        if part := text[max(0, start - offset) : max(0, end - offset)]:
            yield part, target
        offset += len(text)
