"""Telling the gap between two cells or columns from a wide space between two words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rumbo.sources.readers.inline import BULLET, Run
from rumbo.sources.readers.pdf.rules import Rules

CELL_GAP = 0.75
"""The narrowest gap between cells, in font sizes."""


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
