"""Giving each heading of a table without a grid to the columns that it stands over."""

from collections.abc import Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line
from rumbo.sources.readers.pdf.rules import Rule, Rules
from rumbo.sources.readers.pdf.tables.layout import Columns, Row
from rumbo.sources.readers.pdf.tables.values import is_period


def headings_of(levels: Sequence[Sequence[Line]], columns: Columns, rules: Rules, first: int) -> Row:
    """`levels` run from the top down. Columns before `first` hold the rows' labels."""
    headings: Row = {}
    uncertain: set[int] = set()
    for level in reversed(levels):
        cells = [part for cell in level for part in _parted(cell, columns, headings, rules)]
        taken: set[int] = set()
        for cell, span in zip(cells, _Spans(cells, columns, rules, headings, first).all(), strict=True):
            uncertain |= taken.intersection(span)
            taken.update(span)
            for column in span:
                headings.setdefault(column, []).insert(0, cell)
    return {column: headings[column] for column in sorted(headings) if column not in uncertain or column < first}


def is_flush(cell: Line, under: Line) -> bool:
    """Whether two lines are aligned as those of one cell are: to the left, the right or the middle."""
    offsets = cell.left - under.left, cell.right - under.right, cell.centre - under.centre
    return min(map(abs, offsets)) < 0.3 * cell.style.size


def underline(cell: Line, rules: Rules) -> Rule | None:
    """The nearest rule under a heading that is about as long as it, or longer."""
    size = cell.style.size
    below = rules.between(cell.baseline, cell.baseline + 1.1 * size)
    return next((rule for rule in below if rule.start < cell.left + size and cell.right - size < rule.end), None)


def _parted(cell: Line, columns: Columns, below: Row, rules: Rules) -> list[Line]:
    """Close headings may be only a space apart, but then each lines up with its column, or with the line under it."""
    parts, under, size = columns.cut(cell, 0), columns.under(cell), cell.style.size
    lower = [below[column][0] for column in under if column in below]
    if lower and rules.is_crossed(cell.baseline, min(line.baseline for line in lower) - size / 2, cell.centre):
        return columns.cut(cell, 0.65)
    if len(parts) == len(under) > 1 and len(lower) in (0, len(under)):
        edges = [(line.left, line.right) for line in lower] or [columns.extents[column] for column in under]
        if all(
            min(abs(part.left - left), abs(part.right - right), abs(part.centre - (left + right) / 2))
            < size * (0.15 if lower else 0.7)
            for part, (left, right) in zip(parts, edges, strict=True)
        ):
            return parts
    return columns.cut(cell)


class _Spans:
    """The columns under each heading on one baseline. `below` has the headings found under them."""

    def __init__(self, cells: list[Line], columns: Columns, rules: Rules, below: Row, first: int) -> None:
        self.cells, self.columns, self.rules, self.below, self.first = cells, columns, rules, below, first
        self.extents = columns.extents
        self.own = [self._covered(cell) for cell in cells]

    def all(self) -> list[range]:
        groups = self._repeated_groups()
        spans: list[range] = []
        for index, own in enumerate(self.own):
            low = max(self.first, spans[-1].stop if spans else 0)
            high = self.own[index + 1].start if index + 1 < len(self.own) else len(self.extents)
            room = range(min(low, own.start), max(high, own.stop))
            if own.start < self.first:
                spans.append(own)
            else:
                spans.append(self._underlined(index, room) or groups.get(index) or self._centred(index, room))
        return spans

    def _covered(self, cell: Line) -> range:
        under = self.columns.under(cell) or [self._column_beside(cell)]
        if under[0] < self.first and (cell.left < sum(self.extents[under[0]]) / 2 or len(under) == 1):
            return range(under[0], under[0] + 1)
        under = [column for column in under if column >= self.first] or under
        if len(under) > 1 and not any(column in self.below for column in under):
            # A long heading may reach a little over its neighbour's figures.
            inner = [each for each in under if cell.left < sum(self.extents[each]) / 2 < cell.right]
            under = inner or [self.columns.nearest(cell)]
        return range(under[0], under[-1] + 1)

    def _column_beside(self, cell: Line) -> int:
        """A heading over no figures is of the one whose underline it shares, or else of the nearest."""
        if rule := underline(cell, self.rules):
            inside = [index for index, each in enumerate(self.extents) if rule.start < sum(each) / 2 < rule.end]
            if len(inside) == 1:
                return inside[0]
        return self.columns.nearest(cell)

    def _underlined(self, index: int, room: range) -> range | None:
        cell = self.cells[index]
        rule = underline(cell, self.rules)
        if not rule or any(rule.start < other.centre < rule.end for other in self.cells if other is not cell):
            return None
        if any(cell.baseline < line.baseline < rule.at for stack in self.below.values() for line in stack):
            return None
        inside = [column for column, each in enumerate(self.extents) if rule.start < sum(each) / 2 < rule.end]
        is_only_the_text = rule.end - rule.start < cell.right - cell.left + 2
        if not inside or is_only_the_text or inside[0] < self.first:
            return None
        return range(max(inside[0], room.start), min(inside[-1] + 1, room.stop))

    def _repeated_groups(self) -> dict[int, range]:
        """Over headings that repeat ("Men, Women, Men, Women"), each heading has one round of them."""
        names = [" ".join(line.text for line in self.below.get(column, [])) for column in range(len(self.extents))]
        for opening in range(self.first, len(names)):
            starts = [column for column in range(opening, len(names)) if names[column] == names[opening] != ""]
            if len(starts) < 2 or (size := starts[1] - starts[0]) < 2:
                continue
            ends = [*starts[1:], min(len(names), starts[-1] + starts[-1] - starts[-2])]
            groups = {}
            for group in map(range, starts, ends):
                over = [index for index, own in enumerate(self.own) if own.start in group and own[-1] in group]
                if len(over) == 1 and len(group) <= size + 1:
                    groups[over[0]] = group
            if len(groups) == len(starts) and not all(self._is_wrapped(index, groups[index]) for index in groups):
                return groups
        return {}

    def _is_wrapped(self, index: int, group: range) -> bool:
        """Whether it is the first line of one column's heading, and not the name of a group."""
        cell, own = self.cells[index], self.own[index]
        if len(own) > 1 or own.start not in self.below:
            return False
        under, size = self.below[own.start][0], cell.style.size
        is_tight = under.baseline - cell.baseline < 1.4 * size and under.style == cell.style
        if (
            not is_tight
            or not is_flush(cell, under)
            or self.rules.is_crossed(cell.baseline, under.baseline, cell.centre)
        ):
            return False
        is_same = len({other.text for other in self.cells[1:]}) == 1 and len(self.cells) > 2
        if len(self.cells) > 1 and group != own and not is_same:
            return (
                self.cells[index - 1].text == cell.text or self.cells[(index + 1) % len(self.cells)].text == cell.text
            )
        return is_same or not is_period(under.text)

    def _centred(self, index: int, room: range) -> range:
        """The most columns whose middle the heading is over."""
        cell, own = self.cells[index], self.own[index]
        if self._is_wrapped(index, own):
            return own
        edges = [
            (min(left, *lefts), max(right, *rights))
            if (stack := self.below.get(column)) and (lefts := [stack[-1].left], rights := [stack[-1].right])
            else (left, right)
            for column, (left, right) in enumerate(self.extents)
        ]
        gutters = [after[0] - before[1] for before, after in pairwise(edges[self.first :])]
        slack = max(0.9 * cell.style.size, 0.55 * min(gutters, default=0))
        neighbours = [other.centre for other, its in zip(self.cells, self.own, strict=True) if its.start >= self.first]
        spans = [
            range(start, stop)
            for start in range(room.start, own.start + 1)
            for stop in range(own.stop, room.stop + 1)
            if abs((edges[start][0] + edges[stop - 1][1]) / 2 - cell.centre) < slack
            and all(column in self.below for column in range(start, stop))
            and self._leaves_others_theirs(cell, range(start, stop), neighbours)
        ]
        return max(spans, key=len, default=own)

    def _leaves_others_theirs(self, cell: Line, span: range, centres: Sequence[float]) -> bool:
        """A group may not take a column that is much nearer to another heading."""
        middles = [sum(self.extents[column]) / 2 for column in (span[0], span[-1])]
        return all(abs(x - cell.centre) <= 2.2 * abs(x - centre) for x in middles for centre in centres)
