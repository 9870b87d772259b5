"""Telling a picture of text or of a table from a photograph, a logo or a chart, cheaply and without OCR."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image

# In points.
_LEAST_LENGTH, _LEAST_BREADTH = 140, 36
# In pixels, once the picture is no wider than `_WIDTH`.
_WIDTH, _STRIPS = 1000, 5
_THINNEST_LINE, _TALLEST_LINE = 4, 45
_CONTRAST, _PAPER_GRAIN = 55, 20
_LEAST_STROKES = 6
_LEAST_LINES = 3
# Shares: of the picture that is paper, of its ink that is in lines of letters, and of its height that those fill.
_PAPER, _IN_LINES, _FILLED = 0.6, 0.75, 0.2


def is_sizeable(width: float, height: float) -> bool:
    """As it is shown, in points."""
    return max(width, height) >= _LEAST_LENGTH and min(width, height) >= _LEAST_BREADTH


def shows_text(image: "Image") -> bool:
    """Whether nearly all its ink is in lines of letters on plain paper, either way up. It is in shades of grey."""
    import numpy as np

    small = image.copy()
    small.thumbnail((_WIDTH, 2 * _WIDTH))
    pixels = np.asarray(small, np.int16)
    return _has_lines(pixels) or _has_lines(pixels.T)


def _has_lines(pixels: Any) -> bool:
    import numpy as np

    if (abs(pixels - np.median(pixels, axis=1, keepdims=True)) < _PAPER_GRAIN).mean() < _PAPER:
        return False
    # Only upright edges count as ink, so shading and the rules between rows do not.
    ink = abs(pixels[:, 2:] - pixels[:, :-2]) > _CONTRAST
    wide = ink | np.roll(ink, 1, axis=1) | np.roll(ink, -1, axis=1)
    is_rule = _count_near(wide) > 0.9 * _TALLEST_LINE
    ink &= _count_near(is_rule) == 0
    if not len(inked_rows := np.flatnonzero(ink.any(axis=1))):
        return False
    ink = ink[inked_rows[0] : inked_rows[-1] + 1]
    in_lines, heights = 0, []
    # In narrow strips, the lines of a page that lies askew are still apart.
    for strip in np.array_split(ink, _STRIPS, axis=1):
        strokes = (strip[:, 1:] > strip[:, :-1]).sum(axis=1)
        edges = np.flatnonzero(np.diff(strokes > 2, prepend=False, append=False)).tolist()
        lines = [
            (top, foot)
            for top, foot in zip(edges[::2], edges[1::2], strict=True)
            if _THINNEST_LINE <= foot - top <= _TALLEST_LINE and strokes[top:foot].max() >= _LEAST_STROKES
        ]
        in_lines += sum(strip[max(0, top - 2) : foot + 2].sum() for top, foot in lines)
        heights.append(sum(foot - top for top, foot in lines) if len(lines) >= _LEAST_LINES else 0)
    return bool(in_lines >= _IN_LINES * ink.sum() and sorted(heights)[-2] >= _FILLED * len(ink))


def _count_near(marked: Any) -> Any:
    """For each pixel, how many are marked in the stretch of its column, as tall as a line, that it is the middle of."""
    import numpy as np

    half = _TALLEST_LINE // 2
    running = np.pad(marked, ((half + 1, half), (0, 0))).cumsum(axis=0, dtype=np.int16)
    return running[_TALLEST_LINE:] - running[:-_TALLEST_LINE]
