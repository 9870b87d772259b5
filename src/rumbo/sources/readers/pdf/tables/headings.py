"""Giving each heading of a table without a grid to the columns that it stands over."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, product, starmap

from rumbo.sources.readers.pdf.geometry import Rule, Rules, TextLine
from rumbo.sources.readers.pdf.tables.layout import Columns, Row, is_period, is_period_end


def headings_of(levels: Sequence[Sequence[TextLine]], columns: Columns, rules: Rules, figure_columns: set[int]) -> Row:
    """`levels` run from the top down. The first column holds the rows' labels."""
    headings: Row = {}
    uncertain: set[int] = set()
    for level in reversed(levels):
        cells = [part for cell in level for part in _parted(cell, columns, headings, rules)]
        last: dict[int, TextLine] = {}
        own: Row = {}
        for cell, span in zip(cells, _Spans(cells, columns, rules, headings).all(), strict=True):
            for column in span:
                # Two headings over one column are one, if a wide space is all that parts them.
                if (
                    column in figure_columns
                    and column in last
                    and cell.left - last[column].right > 1.6 * cell.style.size
                ):
                    uncertain.add(column)
                last[column] = cell
                own.setdefault(column, []).append(cell)
        for column, stack in own.items():
            headings[column] = stack + headings.get(column, [])
    _spread_periods(headings)
    return {column: headings[column] for column in sorted(headings) if column not in uncertain}


def _spread_periods(headings: Row) -> None:
    """Under headings that repeat, a year may be printed once for each round of them."""
    columns = [column for column in sorted(headings) if column]
    periods = {column: headings[column][-1] for column in columns if is_period(headings[column][-1].text)}
    if len(periods) < 2 or len(periods) == len(columns) or len(columns) % len(periods):
        return
    size = len(columns) // len(periods)
    groups = [columns[start : start + size] for start in range(0, len(columns), size)]
    names = [
        [[line.text for line in headings[each] if line is not periods.get(each)] for each in group] for group in groups
    ]
    if (
        all(names[0])
        and all(own == names[0] for own in names)
        and all(len(periods.keys() & group) == 1 for group in groups)
    ):
        for group, period in zip(groups, periods.values(), strict=True):
            for column in set(group) - periods.keys():
                headings[column].append(period)


def is_flush(cell: TextLine, under: TextLine) -> bool:
    """Whether two lines are aligned as those of one cell are: to the left, the right or the middle."""
    offsets = cell.left - under.left, cell.right - under.right, cell.centre - under.centre
    return min(map(abs, offsets)) < 0.3 * cell.style.size


def underline(cell: TextLine, rules: Rules) -> Rule | None:
    """The nearest rule under a heading that is about as long as it, or longer."""
    size = cell.style.size
    below = rules.between(cell.baseline, cell.baseline + 1.1 * size)
    return next((rule for rule in below if rule.start < cell.left + size and cell.right - size < rule.end), None)


def _parted(cell: TextLine, columns: Columns, below: Row, rules: Rules) -> list[TextLine]:
    """Close headings may be only a space apart, but then each lines up with its column, or with the line under it."""
    parts, under, size = columns.cut(cell, 0), columns.under(cell), cell.style.size
    lower = [below[column][0] for column in under if column in below]
    top = min((line.baseline for line in lower), default=cell.baseline)
    if (
        top - cell.baseline > 1.45 * size
        or rules.is_crossed(cell.baseline, top - size / 2, cell.centre)
        or is_period_end(cell.text)
    ):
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

    def __init__(self, cells: list[TextLine], columns: Columns, rules: Rules, below: Row) -> None:
        self.cells, self.columns, self.rules, self.below = cells, columns, rules, below
        self.extents = columns.extents
        self.own = [self._covered(cell) for cell in cells]
        # Each column with its own heading, and whether those are mostly set right (above 0) or left (below).
        self.edges, self.side = list(self.extents), 0
        counts = Counter(stack[-1] for stack in below.values())
        for column, (*_, line) in below.items():
            if column and counts[line] == 1:
                left, right = self.extents[column]
                self.edges[column] = min(left, line.left), max(right, line.right)
                self.side += (abs(line.right - right) < 1) - (abs(line.left - left) < 1)
        self.side *= 2 * abs(self.side) >= len(below) - 1

    def all(self) -> list[range]:
        """Of the ways to give every heading its columns, the one that names most of them and is best centred."""
        groups = self._repeated_groups()
        best: dict[int, tuple[float, list[range]]] = {0: (0, [])}
        for index, own in enumerate(self.own):
            low = self.own[index - 1].stop if index else 1
            high = self.own[index + 1].start if index + 1 < len(self.own) else len(self.extents)
            room = range(min(max(1, low), own.start), max(high, own.stop))
            known = own if own.start == 0 else self._underlined(index, room) or groups.get(index) or self._known(index)
            choices: dict[int, tuple[float, list[range]]] = {}
            for span, merit in {known: 0.0}.items() if known else self._centred(index, room).items():
                fitting = [each for stop, each in best.items() if stop <= span.start]
                total, spans = max(fitting or best.values(), key=lambda each: each[0])
                total += merit - (0 if fitting else 100)
                if span.stop not in choices or total > choices[span.stop][0]:
                    choices[span.stop] = total, [*spans, span]
            best = choices
        return max(best.values(), key=lambda each: each[0])[1]

    def _covered(self, cell: TextLine) -> range:
        under = self.columns.under(cell) or [self._column_beside(cell)]
        if under[0] == 0 and (cell.left < sum(self.extents[under[0]]) / 2 or len(under) == 1):
            return range(under[0], under[0] + 1)
        under = [column for column in under if column] or under
        if len(under) > 1 and not any(column in self.below for column in under):
            # A long heading may reach a little over its neighbour's figures.
            inner = [each for each in under if cell.left < sum(self.extents[each]) / 2 < cell.right]
            under = inner or [self.columns.nearest(cell)]
        return range(under[0], under[-1] + 1)

    def _column_beside(self, cell: TextLine) -> int:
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
        if not inside or is_only_the_text or inside[0] == 0:
            return None
        return range(max(inside[0], room.start), min(inside[-1] + 1, room.stop))

    def _repeated_groups(self) -> dict[int, range]:
        """Over headings that repeat ("Men, Women, Men, Women"), each heading has one round of them."""
        names = [" ".join(line.text for line in self.below.get(column, [])) for column in range(len(self.extents))]
        for opening in range(1, len(names)):
            starts = [column for column in range(opening, len(names)) if names[column] == names[opening] != ""]
            if len(starts) < 2 or (size := starts[1] - starts[0]) < 2:
                continue
            ends = [*starts[1:], min(len(names), starts[-1] + starts[-1] - starts[-2])]
            groups = {}
            for group in map(range, starts, ends):
                over = [index for index, own in enumerate(self.own) if own.start in group and own[-1] in group]
                if len(over) == 1 and len(group) <= size + 1:
                    groups[over[0]] = group
            are_alike = len({self.cells[index].text for index in groups}) == 1
            if len(groups) == len(starts) and not are_alike:
                return groups
        return {}

    def _wrapped(self, index: int) -> range | None:
        """If it is the start of a heading that goes on under it, that heading's columns."""
        cell, size = self.cells[index], self.cells[index].style.size
        for under in dict.fromkeys(self.below[column][0] for column in self.own[index] if column in self.below):
            columns = [column for column, stack in self.below.items() if stack[0] is under]
            others = [stack[0] for stack in self.below.values() if stack[0] is not under]
            is_tight = under.baseline - cell.baseline < 1.45 * size and (
                under.style == cell.style or len(under.text) < 4
            )
            if not is_tight or not is_flush(cell, under) or any(cell.overlaps(other) for other in others):
                continue
            is_group = is_period(under.text) and any(is_period(other.text) for other in others)
            has_own_each = sum(own.start > 0 for own in self.own) > len(self.below) / 2
            if not self.rules.is_crossed(cell.baseline, under.baseline, cell.centre) and (has_own_each or not is_group):
                return range(min(columns), max(columns) + 1)
        return None

    def _known(self, index: int) -> range | None:
        """Its columns, if the headings under it show them."""
        cell, own = self.cells[index], self.own[index]
        if wrapped := self._wrapped(index):
            return wrapped
        years = [column for column, stack in sorted(self.below.items()) if is_period(stack[0].text)]
        is_alone = sum(its.start > 0 for its in self.own) == 1
        are_distinct = len({self.below[each][0].text for each in years}) == len(years) > 1
        if is_alone and are_distinct and is_period_end(cell.text) and years[0] <= own.start <= years[-1]:
            return range(years[0], years[-1] + 1)
        lower = self.below.get(own.start, [cell])[0]
        is_tight = lower.baseline - cell.baseline < 1.5 * cell.style.size and lower.style == cell.style
        return own if len(own) == 1 and is_tight and not is_period(lower.text) else None

    def _centred(self, index: int, room: range) -> dict[range, float]:
        """The runs of columns whose middle the heading is over, and the merit of each."""
        cell, own = self.cells[index], self.own[index]
        if rule := underline(cell, self.rules):
            inside = [column for column in room if rule.start < sum(self.extents[column]) / 2 < rule.end]
            if inside and rule.end - rule.start > cell.right - cell.left + 2:
                room = range(min(inside[0], own.start), max(inside[-1] + 1, own.stop))
        merits = {own: 0.0}
        for span in starmap(range, product(range(room.start, own.start + 1), range(own.stop, room.stop + 1))):
            if (
                all(column in self.below for column in span)
                and self._cuts_no_group(span.start)
                and self._cuts_no_group(span.stop)
            ):
                low, high = self._middle(span)
                error = max(0, low - cell.centre, cell.centre - high) / cell.style.size
                if error < 1:
                    merits[span] = len(span) - 2 * error + (len(span) > 1)
        return merits

    def _middle(self, span: range) -> tuple[float, float]:
        """Between where the middle of these columns may be. Text set to one side leaves the other's edge unknown."""
        first, last = self.below[span[0]][-1], self.below[span[-1]][-1]
        middle = (self.edges[span[0]][0] + self.edges[span[-1]][1]) / 2
        gutters = [after[0] - before[1] - first.style.size for before, after in pairwise(self.edges[1:])] or [0]
        if self.side > 0:
            other = middle - max(0, gutters[max(0, span[0] - 2)]) / 2
        elif self.side < 0:
            other = middle + max(0, gutters[min(span[-1] - 1, len(gutters) - 1)]) / 2
        else:
            other = (first.centre + last.centre) / 2
        return min(middle, other), max(middle, other)

    def _cuts_no_group(self, column: int) -> bool:
        """Whether no lower heading is over both this column and the one before."""
        return set(self.below.get(column, ())).isdisjoint(self.below.get(column - 1, ()))
