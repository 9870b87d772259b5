"""Gathering the lines of a table's body into rows, where no rules part them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.geometry import Rules, TextLine
from rumbo.sources.readers.pdf.tables.layout import Row, is_value
from rumbo.sources.readers.tables import is_total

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
        0 if is_ruled else _bond(levels[index : index + 3], reach, are_all_ruled)
        for index, is_ruled in enumerate(ruled)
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


def with_merged_labels(rows: list[Row], rules: Rules, first_figures: int) -> list[Row]:
    """Where a column of labels names groups of rows, each row of a group gets the group's label."""
    for column in reversed(range(first_figures - 1)):
        inner = [row[column + 1][0].text for row in rows if column + 1 in row]
        labelled = sum(column in row for row in rows)
        if not labelled or labelled > 0.6 * len(rows) or len(inner) < 0.7 * len(rows):
            continue
        x = next(row[column][0].centre for row in rows if column in row)
        tops = [min(stack[0].baseline for stack in row.values()) for row in rows]
        starts = [index for index in range(1, len(rows)) if rules.is_crossed(tops[index - 1], tops[index] - 2, x)]
        groups = [rows[start:end] for start, end in pairwise([0, *starts, len(rows)])]
        if (
            len(groups) < 2
            or len(groups) > labelled + 2
            or any(sum(column in row for row in group) > 1 for group in groups)
        ):
            groups = _by_repetition(rows, column) if len(set(inner)) < len(inner) or column in rows[0] else []
        for group in groups:
            for stack in [row[column] for row in group if column in row][:1]:
                for row in group:
                    row[column] = stack
    return [dict(sorted(row.items())) for row in rows]


def _by_repetition(rows: Sequence[Row], column: int) -> list[list[Row]]:
    """A group begins at its label or, if labels are beside their groups' middles, where the inner ones start again."""
    inner = [row[column + 1][0].text if column + 1 in row else "" for row in rows]
    starts = [index for index, row in enumerate(rows) if column in row]
    if starts[0]:
        starts = [index for index, text in enumerate(inner) if text == inner[0]]
    # A last total that no other group has is of them all.
    end = len(rows) - (is_total(inner[-1]) and inner.count(inner[-1]) == 1 and column not in rows[-1])
    groups = [list(rows[start:stop]) for start, stop in pairwise([*starts, end])]
    if any(sum(column in row for row in group) != 1 for group in groups):
        return []
    return [group for group in groups if len(group[0]) > 1]


def continues(above: TextLine, line: TextLine) -> bool:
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


def _bond(levels: Sequence[Row], reach: dict[int, float], are_all_ruled: bool) -> float:
    """How surely the first two baselines are of one row, or 0 if they are not."""
    above, below = levels[:2]
    upper, lower = above[min(above)][0], below[min(below)][0]
    drop = (lower.baseline - upper.baseline) / max(upper.style.size, lower.style.size)
    common = sorted(above.keys() & below.keys())
    if drop < 0.85:
        return 5 - drop
    if not common:
        # Figures under their label, or the rest of a cell that is not the label.
        return 2 - drop if drop < 1.4 and min(below) > 0 else 0
    first, second = above[common[0]][-1], below[common[0]][0]
    # Most programs draw a cell's lines one after another, and only then the next cell.
    is_drawn_between = any(second.order < stack[0].order for stack in above.values()) or any(
        stack[0].order < first.order for stack in below.values()
    )
    if first.order + 1 == second.order and is_drawn_between and not is_value(first.text) and drop < 2.5:
        return 6 - drop
    if drop > 1.75 or first.text.endswith(":") or first.style.is_bold != second.style.is_bold:
        return 2 - drop if drop < 1.75 and continues(first, second) and len(below) == 1 else 0
    if continues(first, second):
        return 4 - drop
    if min(below) != min(above):
        return 2.5 - drop
    is_aside = second.text[0] == "(" and second.text[-1] == ")" and len(below) == 1
    is_wrapped = len(above) == 1 and _is_wrapped(first, second, levels[2:], reach.get(common[0], first.right))
    return 2 - drop if drop < 1.4 and (is_wrapped or are_all_ruled or is_aside) else 0


def _is_wrapped(first: TextLine, second: TextLine, after: Sequence[Row], edge: float) -> bool:
    """Whether a label ended for want of room, and is not the name of the indented rows under it."""
    size = first.style.size
    is_full = first.right + (len(second.text.partition(" ")[0]) + 1) * size / 2 > edge and first.text.count(" ") > 1
    if second.text.endswith(":"):
        return is_full
    is_indented = second.left > first.left + 0.3 * size
    is_section = is_indented and any(second.left - 1 < row[min(row)][0].left < edge for row in after)
    return is_full and edge - first.left > 12 * size and not is_section
