"""What OCR finds on a page: placed words and rules."""

import msgspec

DOTS_PER_POINT = 200 / 72


class Phrase(msgspec.Struct, array_like=True):
    """Words on one baseline, each with its left and right. `stroke` is how thick its letters' lines are.

    A sideways phrase has its quarter `turns`, anticlockwise, and its places are along its own direction.
    """

    words: list[tuple[str, float, float]]
    baseline: float
    size: float
    stroke: float
    turns: int


class Scan(msgspec.Struct, array_like=True):
    """What a page shows once it is upright, in points from its top left. A rule is its place, its start and its end."""

    height: float
    phrases: list[Phrase] = []
    horizontal: list[tuple[float, float, float]] = []
    vertical: list[tuple[float, float, float]] = []
