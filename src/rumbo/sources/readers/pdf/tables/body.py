"""The body of a table without a grid: baselines whose figures line up, and the columns that they make."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.geometry import Rules, TextLine
from rumbo.sources.readers.pdf.tables.layout import (
    Columns,
    Row,
    are_classes,
    are_periods,
    cells_in,
    extent,
    has_leader,
    is_blank,
    is_period,
    is_value,
)
from rumbo.sources.readers.pdf.tables.rows import continues
from rumbo.sources.table import is_numbered_caption, note_mark

MAX_COLUMNS = 60
_MAX_LINES_WITHOUT_FIGURES = 14
_PAGE_NUMBER = re.compile(r"\d{1,4}")


class BaselineRow:
    """What is on one baseline. It `is_data` if it has figures that are not the names of columns."""

    def __init__(self, lines: list[TextLine]) -> None:
        self.lines = lines
        self.cells = cells = cells_in(lines) or lines
        self.baseline, self.size = cells[0].baseline, max(cell.style.size for cell in cells)
        self.left, self.right = cells[0].left, cells[-1].right
        self.is_bold = all(cell.style.is_bold for cell in cells)
        self.values = [cell for cell in cells[len(cells) > 1 :] if is_value(cell.text)]
        self.figures = [cell.text for cell in self.values if not is_blank(cell.text)]
        self.has_periods = are_periods(self.figures)
        is_entry = len(self.values) == 1 and _PAGE_NUMBER.fullmatch(cells[-1].text) and any(map(has_leader, lines))
        self.is_data = bool(self.values) and 1 < len(cells) <= MAX_COLUMNS and not self.has_periods and not is_entry

    def drop_to(self, below: "BaselineRow") -> float:
        """In font sizes."""
        return (below.baseline - self.baseline) / max(self.size, below.size)

    def words_over(self, figures: Sequence[TextLine]) -> int:
        """How many of the figures it has words or periods over or under."""
        words = [cell for cell in self.cells if is_period(cell.text) or not is_value(cell.text)]
        amounts = [figure for figure in figures if not is_period(figure.text)]
        return sum(any(word.overlaps(amount) for word in words) for amount in amounts)


def body_end(levels: Sequence[BaselineRow], start: int, rules: Rules) -> int:
    """Where the table whose first figures are at `start` ends."""
    figures, end = Columns([levels[start].values]), start + 1
    for index in range(start + 1, len(levels)):
        level, above, last = levels[index], levels[index - 1], levels[end - 1]
        if above.drop_to(level) > 4.3 or index - end >= _MAX_LINES_WITHOUT_FIGURES or len(figures) > MAX_COLUMNS:
            break
        if level.is_data or _is_lone_figure(level, above, figures, rules):
            between = levels[end:index]
            if not _fits(level, figures, strictly=bool(between)) or not _are_rows(between, last, figures):
                break
            if _opens_table(level, last, levels[index + 1 : index + 2]):
                break
            figures.add(level.values)
            end = index + 1
    while end < len(levels) and _ends_last_row(levels[end], levels[end - 1], figures, rules):
        end += 1
    return end


def _is_lone_figure(level: BaselineRow, above: BaselineRow, figures: Columns, rules: Rules) -> bool:
    """A total without a label, or a figure under its label. Further down it would be the page's number."""
    if len(level.cells) > 1 or not level.values or level.has_periods or not figures.under(level.cells[0]):
        return False
    is_ruled = rules.is_crossed(above.baseline, level.baseline, level.cells[0].centre)
    return above.drop_to(level) < (2.4 if is_ruled else 1.7)


def _fits(level: BaselineRow, figures: Columns, *, strictly: bool) -> bool:
    under = [figures.under(part) for cell in level.values for part in figures.cut(cell)]
    if 3 * sum(len(own) > 1 or under.count(own) > 1 for own in under if own) > len(under):
        return False
    return any(under) or (not strictly and len(under) < 3) or level.values[0].left > figures.extents[0][0]


def _opens_table(level: BaselineRow, last: BaselineRow, following: Sequence[BaselineRow]) -> bool:
    """Whether, for all its figures, it is a row of headings."""
    if last.drop_to(level) < 1.9 and (last.is_bold or not level.is_bold):
        return False
    if are_classes(level.figures) and not are_classes(last.figures):
        return level.is_bold or level.left > last.cells[0].right
    return any(2 * level.words_over(other.values) > len(other.values) > 1 for other in (last, *following))


def _are_rows(between: Sequence[BaselineRow], last: BaselineRow, figures: Columns) -> bool:
    """Whether the lines between two rows of figures are labels and sections, and not prose or new headings."""
    crossing = 0
    for above, level in pairwise([last, *between]):
        first = level.cells[0]
        over = [cell for cell in level.cells if figures.under(cell)]
        if is_numbered_caption(first.text) or note_mark(first.text) == "" or level.size > 1.25 * last.size:
            return False
        if over and len(level.cells) > 1:
            if not _is_row_of_words(level, last, over) or above.drop_to(level) > 2.2:
                return False
        elif over:
            crossing += 1
            is_label = first.left < figures.extents[0][0] - 4 * level.size
            is_sentence = first.text[-1] == "." and first.text.count(" ") > 5
            if (
                crossing > 1 + is_label
                or is_sentence
                or (len(figures) == 1 and not is_label and above.drop_to(level) > 1.9)
            ):
                return False
    return True


def _is_row_of_words(level: BaselineRow, last: BaselineRow, over: Sequence[TextLine]) -> bool:
    """Words in the columns of figures may be values, such as "Indefinite", or else new headings."""
    if len(level.figures) > 1 and level.has_periods and not any(map(is_period, last.figures)):
        return False
    if all(any(cell.overlaps(other) and not is_value(other.text) for other in last.cells) for cell in over):
        return True
    has_label = level.cells[0] is not over[0]
    names_periods = len(over) > 1 and all(re.search(r"\b(?:19|20)\d\d\b|\b[QT][1-4]\b", cell.text) for cell in over)
    return has_label and (last.is_bold or not level.is_bold) and not (names_periods and last.drop_to(level) > 1.7)


def _ends_last_row(level: BaselineRow, above: BaselineRow, figures: Columns, rules: Rules) -> bool:
    drop, first = above.drop_to(level), level.cells[0]
    if drop > 1.45 or any(map(figures.under, level.cells)) or note_mark(first.text) is not None:
        return False
    if rules.is_crossed(above.baseline, level.baseline - level.size / 2, first.centre):
        return False
    upper = next((cell for cell in above.cells if cell.overlaps(first)), None)
    is_drawn_next = upper is not None and upper.order + 1 == first.order < max(cell.order for cell in above.cells)
    is_label = first.right < figures.extents[0][0] and (upper is above.cells[0] or upper is None)
    return drop < 0.85 or is_drawn_next or (upper is not None and (continues(upper, first) or not is_label))


class TableBody:
    """`first` is the first column of figures, and `labels_end` where the columns before it end."""

    def __init__(self, levels: Sequence[BaselineRow]) -> None:
        self.levels = list(levels)
        self.data = [level for level in levels if level.is_data]
        self.columns = Columns(level.cells for level in sorted(self.data, key=lambda level: -len(level.cells)))
        # Labels that are all on lines of their own have a column too.
        left = self.columns.extents[0][0]
        if labels := [level.cells[0] for level in levels if not level.is_data and level.cells[0].right < left]:
            self.columns.extents.insert(0, extent(labels))
        self.figure_columns: set[int] = set()
        self._classify()

    def placed(self, level: BaselineRow) -> Row:
        """A line by itself is a section's name, unless it goes on with a cell of words."""
        first = level.cells[0]
        if len(level.cells) == 1 and not level.values:
            under = self.columns.under(first)
            is_flush = bool(under) and abs(first.left - self.columns.extents[under[0]][0]) < 1.5 * level.size
            goes_on = first.text[0].islower() or (
                under and under[0] not in self.figure_columns and (is_flush or len(under) == 1)
            )
            return {(under or [self.columns.nearest(first)])[0] if goes_on else 0: [first]}
        row: Row = {}
        for whole in level.cells:
            ends_in_figure = level.is_data and is_value(whole.text.rpartition(" ")[2])
            for cell in self.columns.cut(whole, 0) if ends_in_figure else self.columns.cut(whole):
                under = [] if is_value(cell.text) else self.columns.under(cell)
                row.setdefault(under[0] if under else self.columns.nearest(cell), []).append(cell)
        return row

    def fit_to(self, head: Sequence[BaselineRow]) -> None:
        """Indents or centred dashes make one column seem two, and an empty column shows only by its heading."""
        columns = self.columns
        headings = [[part for cell in level.cells for part in columns.cut(cell)] for level in head]
        for index in reversed(range(len(columns) - 1)):
            if self._may_be_one(index) and not any(
                {index, index + 1} <= set(map(columns.nearest, each)) for each in headings
            ):
                columns.merge(index)
                self._classify()
        count = len(columns)
        for level in reversed(headings):
            for cell in level:
                is_new = cell.left > self.right or cell.right < self.left or level is headings[-1]
                if is_new and not columns.under(cell) and [columns.nearest(cell)] in map(columns.under, level):
                    columns.add([cell])
        if len(columns) > count:
            self._classify()

    def seam(self) -> int:
        """Where, in drawing order, the second of two tables side by side begins. 0 if this is one table."""
        for column in range(self.first + 1, max(self.figure_columns, default=0)):
            if column not in self.figure_columns and len(self.data) > 1:
                x = self.columns.extents[column][0] - 1
                sides = [
                    [cell for level in self.data for cell in level.cells if (cell.left > x) == side] for side in (0, 1)
                ]
                last = max((cell.order for cell in sides[0]), default=-1)
                # A table that is drawn a column at a time is still one.
                is_by_rows = self.data[0].cells[1].order < self.data[1].cells[0].order or len(self.data[0].cells) < 3
                if is_by_rows and all(cell.order > last for cell in sides[1]) and all(sides):
                    return last + 1
        return 0

    def is_ruled_across(self, above: BaselineRow, below: BaselineRow, rules: Rules) -> bool:
        """By one rule, or by one for each column."""
        between = rules.between(above.baseline, below.baseline - below.size / 2)
        length = sum(max(0, min(end, self.right) - max(start, self.left)) for _, start, end in between)
        starts = any(start < self.left + 2 * below.size and end > self.left for _, start, end in between)
        return starts and length > 0.85 * (self.right - self.left)

    def _may_be_one(self, index: int) -> bool:
        gutter = self.columns.extents[index + 1][0] - self.columns.extents[index][1]
        is_alike = (index in self.figure_columns) == (index + 1 in self.figure_columns)
        is_near = index + 1 < self.first or gutter < 2.5 * self.data[0].size
        return is_alike and is_near and self.rows_in[index].isdisjoint(self.rows_in[index + 1])

    def _classify(self) -> None:
        balance = [0] * len(self.columns)
        self.rows_in: list[set[int]] = [set() for _ in balance]
        for number, level in enumerate(self.data):
            for column, stack in self.placed(level).items():
                balance[column] += 1 if is_value(stack[0].text) else -1
                self.rows_in[column].add(number)
        self.figure_columns = {column for column, count in enumerate(balance) if column and count >= 0}
        self.first = min(self.figure_columns, default=len(balance) - 1)
        self.left, self.right = self.columns.extents[0][0], self.columns.extents[-1][1]
        self.labels_end = self.columns.extents[max(0, self.first - 1)][1]
