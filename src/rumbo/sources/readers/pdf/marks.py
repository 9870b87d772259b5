"""Note marks and exponents become raised characters, so that 250¹ never reads as 2501."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from rumbo.sources.readers.inline import MARK, RAISED, Run, is_mark_or_exponent
from rumbo.sources.readers.pdf.lines import Line

_LONGEST = 14
_MAX_NEIGHBOURS = 60


def is_raised(rise: float, size: float, text_size: float, text: str, *, touches: bool = False) -> bool:
    """`rise` is its height over the baseline of the text beside it."""
    if not 0.15 < rise / text_size < 0.75 or len(text) > _LONGEST:
        return False
    return size < 0.92 * text_size or (touches and rise > 0.25 * text_size and len(text) < 4 and text.isdigit())


def raised(runs: list[Run], before: str) -> list[Run]:
    if not is_mark_or_exponent("".join([text for text, _ in runs]), before):
        return runs
    return [(part.translate(RAISED), target) for part, target in runs]


def with_late_marks(lines: Sequence[Line]) -> list[Line]:
    """Some programs draw a page's marks after all its text. Each joins the word that it touches."""
    marks = [line for line in lines if len(line.text) <= _LONGEST and MARK.fullmatch(line.text)]
    placed = sorted(lines, key=lambda line: line.baseline) if marks else []
    baselines = [line.baseline for line in placed]
    changed: dict[Line, Line | None] = {}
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


def _with(line: Line, mark: Line) -> Line | None:
    size = line.style.size
    holes = [index for index, (start, end) in enumerate(line.gaps()) if start - 1 < mark.left and mark.right < end + 1]
    head, *tail = line.split(holes[:1])
    own = replace(mark, runs=raised(mark.runs, head.text), style=line.style, baseline=line.baseline)
    if -0.3 * size < mark.left - head.right < 0.6 * size:
        whole = head.joined(own, is_spaced=False)
        return whole.joined(tail[0]) if tail else whole
    return own.joined(line) if -0.3 * size < line.left - mark.right < 1.5 * size and line.text[0].isalpha() else None
