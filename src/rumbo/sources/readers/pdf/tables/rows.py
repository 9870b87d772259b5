"""Gathering the lines of a table's body into rows, where no rules part them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line
from rumbo.sources.readers.pdf.rules import Rules
from rumbo.sources.readers.pdf.tables.layout import Row
from rumbo.sources.readers.pdf.tables.values import is_value

_UNFINISHED = re.compile(
    r"(?:[,&/–—-]|\b(?:and|or|of|to|for|from|in|on|at|by|with|the|before|after|per|de|del|la|el|los|las|y|o|en|por|para|con))$",
    re.IGNORECASE,
)


def rows_of(levels: Sequence[Row], rules: Rules, figure_columns: set[int]) -> list[Row]:
    """`levels` has the cells on each baseline. A row has one baseline of figures, or none if it opens a section."""
    if not levels:
        return []
    has_figures = [any(_is_figure(level, column) for column in figure_columns) for level in levels]
    reach: dict[int, float] = {}
    for level in levels:
        if len(level) > 1 or min(level) in figure_columns:
            for column, stack in level.items():
                reach[column] = max(reach.get(column, stack[-1].right), stack[-1].right)
    ruled = [_is_ruled_off(above, below, rules) for above, below in pairwise(levels)]
    anchors = [index for index, has in enumerate(has_figures) if has]
    are_all_ruled = len(anchors) > 2 and all(any(ruled[one:other]) for one, other in pairwise(anchors))
    bonds = [
        0 if is_ruled else _bond(above, below, reach, are_all_ruled)
        for is_ruled, (above, below) in zip(ruled, pairwise(levels), strict=True)
    ]
    # Between two baselines of figures a row ends, where the lines hold together least.
    for one, other in pairwise(anchors):
        bonds[min(range(one, other), key=bonds.__getitem__)] = 0
    rows: list[Row] = []
    for bond, level in zip([0, *bonds], levels, strict=True):
        if not bond:
            rows.append({})
        for column, stack in level.items():
            rows[-1].setdefault(column, []).extend(stack)
    return [dict(sorted(row.items())) for row in rows]


def continues(above: Line, line: Line) -> bool:
    """Whether the words show that the line goes on from the one above."""
    if above.text.endswith(":"):
        return False
    is_open = above.text.count("(") > above.text.count(")") or bool(_UNFINISHED.search(above.text[-8:]))
    is_item = re.match(r"\(?[a-z]{1,3}[.)] ", line.text) or re.match("[a-z][A-Z]", line.text)
    return (is_open and not is_value(above.text)) or (line.text.lstrip("(")[:1].islower() and not is_item)


def _is_figure(level: Row, column: int) -> bool:
    return column in level and is_value(level[column][0].text)


def _is_ruled_off(above: Row, below: Row, rules: Rules) -> bool:
    """A label's underline is no longer than the label."""
    upper, lower = above[min(above)][0], below[min(below)][0]
    x = min(upper, lower, key=lambda line: line.left).left + 2
    return any(
        start <= x <= end and end > upper.right + upper.style.size
        for _, start, end in rules.between(upper.baseline, lower.baseline - lower.style.size / 2)
    )


def _bond(above: Row, below: Row, reach: dict[int, float], are_all_ruled: bool) -> float:
    """How surely two baselines are of one row, or 0 if they are not."""
    upper, lower = above[min(above)][0], below[min(below)][0]
    drop = (lower.baseline - upper.baseline) / max(upper.style.size, lower.style.size)
    common = sorted(above.keys() & below.keys())
    if drop < 0.85:
        return 5 - drop
    if drop > 1.75:
        return 0
    if not common:
        # Figures under their label, or the rest of a cell that is not the label.
        return 2 - drop if drop < 1.4 and (min(below) > max(above) or min(below) > 0) else 0
    first, second = above[common[0]][-1], below[common[0]][0]
    if first.text.endswith(":") or first.style.is_bold != second.style.is_bold:
        return 2 - drop if continues(first, second) and len(below) == 1 else 0
    if continues(first, second):
        return 4 - drop
    if min(below) > min(above) or min(above) > min(below) == common[0]:
        return 2.5 - drop
    word = len(second.text.partition(" ")[0]) + 1
    edge = reach.get(common[0], first.right)
    is_full = first.right + word * first.style.size * 0.5 > edge and first.text.count(" ") > 1
    is_wide = edge - first.left > 14 * first.style.size
    is_aside = second.text[0] == "(" and second.text[-1] == ")" and len(below) == 1
    return 2 - drop if drop < 1.4 and ((is_full and is_wide and len(above) == 1) or are_all_ruled or is_aside) else 0
