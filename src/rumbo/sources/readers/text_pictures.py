"""Telling a picture of text or of a table from a photograph, a logo or a chart, cheaply and without OCR."""

from math import ceil
from typing import TYPE_CHECKING, Any

from rumbo.files.archive import Element, attribute

if TYPE_CHECKING:
    from PIL.Image import Image

_EMUS_A_POINT = 12_700
# In points.
_LEAST_LENGTH, _LEAST_BREADTH = 140, 36
# In pixels, once the picture is no wider than `_WIDTH`.
_LEAST_WIDTH, _WIDTH, _STRIPS = 500, 1000, 5
_THINNEST_LINE, _TALLEST_LINE = 4, 45
_CONTRAST, _PAPER_GRAIN = 55, 20
_LEAST_STROKES = 6
_LEAST_LINES = 3
# Shares: of the picture that is paper, of its ink that is in lines of letters, and of its height that those fill.
_PAPER, _IN_LINES, _FILLED = 0.6, 0.85, 0.26
_FILLED_SIDEWAYS = 0.35  # On their side, hatched bars look much like lines.


def is_sizeable(width: float, height: float) -> bool:
    """As it is shown, in points."""
    return max(width, height) >= _LEAST_LENGTH and min(width, height) >= _LEAST_BREADTH


def pasted_picture(shape: Element) -> str:
    """The id of the image in a drawing of Word or PowerPoint, if it is shown large enough to be read."""
    extent = shape.find(".//{*}xfrm/{*}ext")
    width, height = (int(attribute(extent, side) or 0) / _EMUS_A_POINT for side in ("cx", "cy"))
    return attribute(shape.find(".//{*}blip"), "embed") if extent is None or is_sizeable(width, height) else ""


def shows_text(image: "Image") -> bool:
    """Whether nearly all its ink is in lines of letters on plain paper, either way up. It is in shades of grey."""
    import numpy as np

    scale = min(max(1, _LEAST_WIDTH / image.width), _WIDTH / image.width, 2 * _WIDTH / image.height)
    pixels = np.asarray(image.resize((ceil(image.width * scale), ceil(image.height * scale))), np.int16)
    return _filled(pixels)[-2] >= _FILLED or _filled(pixels.T)[-3] >= _FILLED_SIDEWAYS


def _filled(pixels: Any) -> list[float]:
    """How much of each upright strip is lines of letters, least first. Nothing, if much of the ink is not in any."""
    import numpy as np

    if (abs(pixels - np.median(pixels, axis=1, keepdims=True)) < _PAPER_GRAIN).mean() < _PAPER:
        return [0] * _STRIPS
    # Only upright edges count as ink, so shading and the rules between rows do not.
    ink = abs(pixels[:, 2:] - pixels[:, :-2]) > _CONTRAST
    wide = ink | np.roll(ink, 1, axis=1) | np.roll(ink, -1, axis=1)
    is_rule = _count_near(wide) > 0.9 * _TALLEST_LINE
    ink &= _count_near(is_rule) == 0
    if not len(inked_rows := np.flatnonzero(ink.any(axis=1))):
        return [0] * _STRIPS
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
    return sorted(height / len(ink) for height in heights) if in_lines >= _IN_LINES * ink.sum() else [0] * _STRIPS


def _count_near(marked: Any) -> Any:
    """For each pixel, how many are marked in the stretch of its column, as tall as a line, that it is the middle of."""
    import numpy as np

    half = _TALLEST_LINE // 2
    running = np.pad(marked, ((half + 1, half), (0, 0))).cumsum(axis=0, dtype=np.int16)
    return running[_TALLEST_LINE:] - running[:-_TALLEST_LINE]
