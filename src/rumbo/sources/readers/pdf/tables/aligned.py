"""Tables without a grid, found by their figures lining up in columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line, levels_of
from rumbo.sources.readers.pdf.rules import Rules
from rumbo.sources.readers.pdf.tables.headings import headings_of, is_flush, underline
from rumbo.sources.readers.pdf.tables.layout import Columns, Layout, Row, extent
from rumbo.sources.readers.pdf.tables.rows import continues, rows_of
from rumbo.sources.readers.pdf.tables.values import (
    are_classes,
    are_periods,
    cells_in,
    has_leader,
    is_blank,
    is_period,
    is_value,
)
from rumbo.sources.table import is_numbered_caption, note_mark
from rumbo.sources.table_units import unit_in

_MAX_LINES_WITHOUT_FIGURES = 9
_MAX_HEADING_LINES = 12
_MAX_COLUMNS = 60
_PAGE_NUMBER = re.compile(r"\d{1,4}")


class _Level:
    """What is on one baseline. It `is_data` if it has figures that are not the names of columns."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.cells = cells = cells_in(lines) or lines
        self.baseline, self.size = cells[0].baseline, max(cell.style.size for cell in cells)
        self.left, self.right = cells[0].left, cells[-1].right
        self.is_bold = all(cell.style.is_bold for cell in cells)
        self.values = [cell for cell in cells[len(cells) > 1 :] if is_value(cell.text)]
        texts = [cell.text for cell in self.values if not is_blank(cell.text)]
        self.has_periods = are_periods(texts)
        is_entry = len(texts) == 1 and _PAGE_NUMBER.fullmatch(texts[0]) and any(map(has_leader, lines))
        self.is_data = bool(self.values) and len(cells) > 1 and not self.has_periods and not is_entry


def aligned_tables(lines: Sequence[Line], rules: Rules) -> Iterator[Layout]:
    levels = [_Level(level) for level in levels_of(lines)]
    middle = sum(extent(lines)) / 2 if lines else 0
    free = start = 0
    while start < len(levels):
        if not levels[start].is_data or len(levels[start].cells) > _MAX_COLUMNS:
            start += 1
            continue
        end = _body_end(levels, start, rules)
        if table := _Candidate(
            levels[max(free, start - 2 * _MAX_HEADING_LINES) : start], levels[start:end], rules, middle
        ).table():
            yield table
            free = end
        start = end


def _body_end(levels: Sequence[_Level], start: int, rules: Rules) -> int:
    figures, end = Columns([levels[start].values]), start + 1
    for index in range(start + 1, len(levels)):
        level, above = levels[index], levels[index - 1]
        if level.baseline - above.baseline > 4.3 * level.size or index - end >= _MAX_LINES_WITHOUT_FIGURES:
            break
        is_lone_figure = (
            len(level.cells) == 1 and level.values and not level.has_periods and figures.under(level.cells[0])
        )
        if level.is_data or (is_lone_figure and _is_total(level, above, rules)):
            between = levels[end:index]
            if not _fits(level, figures, strictly=bool(between)) or _opens_table(level, levels[end - 1], figures):
                break
            if not _are_rows(between, levels[end - 1], figures):
                break
            figures.add(level.values)
            end = index + 1
    while end < len(levels) and _ends_last_row(levels[end], levels[end - 1], figures, rules):
        end += 1
    return end


def _is_total(level: _Level, above: _Level, rules: Rules) -> bool:
    """A figure alone on its line may also be the page's number."""
    is_ruled = rules.is_crossed(above.baseline, level.baseline, level.cells[0].centre)
    return level.baseline - above.baseline < (2.4 if is_ruled else 1.7) * level.size


def _fits(level: _Level, figures: Columns, *, strictly: bool) -> bool:
    under = [figures.under(part) for cell in level.values for part in figures.cut(cell)]
    misfits = sum(len(own) > 1 or under.count(own) > 1 for own in under if own)
    if len(under) > _MAX_COLUMNS or len(figures) > _MAX_COLUMNS or 3 * misfits > len(under):
        return False
    return any(under) or (not strictly and len(under) < 3) or level.values[0].left > figures.extents[0][0]


def _opens_table(level: _Level, last: _Level, figures: Columns) -> bool:
    """Whether, for all its figures, it is a row of headings."""
    words = [
        cell for cell in level.cells[1:] if figures.under(cell) and (is_period(cell.text) or not is_value(cell.text))
    ]
    stands_off = level.baseline - last.baseline > 1.9 * level.size or (level.is_bold and not last.is_bold)
    if are_classes([cell.text for cell in level.values]) and not are_classes([cell.text for cell in last.values]):
        return stands_off
    return stands_off and len(words) > len(level.values) and len(words) > len(last.cells) - len(last.values)


def _are_rows(between: Sequence[_Level], last: _Level, figures: Columns) -> bool:
    """Whether the lines between two rows of figures are labels and sections, and not prose or new headings."""
    crossing = 0
    for above, level in pairwise([last, *between]):
        first = level.cells[0]
        over = [cell for cell in level.cells if figures.under(cell)]
        if is_numbered_caption(first.text) or note_mark(first.text) == "" or level.size > 1.25 * last.size:
            return False
        if not over:
            continue
        is_close = level.baseline - above.baseline < 1.9 * level.size
        has_label = first is not over[0]
        if len(over) > 1 or has_label:
            is_in_words = all(
                any(cell.overlaps(other) and not is_value(other.text) for other in last.cells) for cell in over
            )
            is_heading = (level.is_bold and not last.is_bold) or (level.has_periods and len(level.values) > 1)
            if not is_close or (not is_in_words and (is_heading or not has_label)):
                return False
            if level.has_periods and not any(is_period(cell.text) for cell in last.cells) and len(level.values) > 1:
                return False
            continue
        crossing += 1
        is_label = first.left < figures.extents[0][0] - 4 * level.size
        if crossing > 1 + is_label or (first.text[-1] == "." and first.text.count(" ") > 5):
            return False
        if not is_label and len(figures) == 1 and not is_close:
            return False
    return True


def _ends_last_row(level: _Level, above: _Level, figures: Columns, rules: Rules) -> bool:
    drop, first = (level.baseline - above.baseline) / level.size, level.cells[0]
    if drop > 1.4 or any(map(figures.under, level.cells)) or note_mark(first.text) is not None:
        return False
    if rules.is_crossed(above.baseline, level.baseline - level.size / 2, first.centre):
        return False
    upper = next((cell for cell in above.cells if cell.overlaps(first)), None)
    return drop < 0.85 or (upper is not None and (continues(upper, first) or upper is not above.cells[0]))


class _Candidate:
    """Rows of figures, and the lines above them, among which their headings may be."""

    def __init__(self, above: Sequence[_Level], body: Sequence[_Level], rules: Rules, page_middle: float) -> None:
        self.page_middle = page_middle
        self.above, self.body, self.rules = list(above), list(body), rules
        self.head: list[_Level] = []
        self._find_columns()

    def table(self) -> Layout | None:
        count = self._leading_headings()
        if count:
            self.above += self.body[:count]
            del self.body[:count]
            self._find_columns()
        self._find_head()
        self._adjust_columns()
        if not self._is_table():
            return None
        headings = headings_of([level.cells for level in self.head], self.columns, self.rules, self.first)
        placed = [self._placed(level) for level in self.body]
        rows = rows_of(placed, self.rules, self.figure_columns)
        lines = [line for level in (*self.head, *self.body) for line in level.lines]
        return Layout(rows, self.columns.extents, lines, headings, sums=self._sums(rows))

    def _sums(self, rows: Sequence[Row]) -> set[int]:
        figures = [(index, row[max(row)][0]) for index, row in enumerate(rows) if max(row) >= self.first]
        ruled = {
            index
            for (before, above), (index, figure) in pairwise(figures)
            if before == index - 1
            and self.rules.is_crossed(above.baseline, figure.baseline - figure.style.size / 2, figure.centre)
        }
        return ruled if len(ruled) < 0.6 * len(figures) else set()

    def _find_columns(self) -> None:
        self.data = [level for level in self.body if level.is_data]
        self.columns = Columns(level.cells for level in sorted(self.data, key=lambda level: -len(level.cells)))
        # Labels that are all on lines of their own have a column too.
        left = self.columns.extents[0][0]
        labels = [level.cells[0] for level in self.body if not level.is_data and level.cells[0].right < left]
        if labels:
            self.columns.extents.insert(0, extent(labels))
        self._classify()

    def _classify(self) -> None:
        balance = [0.0] * len(self.columns)
        self.rows_in: list[set[int]] = [set() for _ in balance]
        for number, level in enumerate(self.data):
            for column, stack in self._placed(level).items():
                balance[column] += 1 if is_value(stack[0].text) else -1
                self.rows_in[column].add(number)
        self.figure_columns = {column for column, count in enumerate(balance) if column and count >= 0}
        self.first = min(self.figure_columns, default=1)
        self.left, self.right = self.columns.extents[0][0], self.columns.extents[-1][1]
        self.labels_end = self.columns.extents[min(self.first, len(balance)) - 1][1]

    def _placed(self, level: _Level) -> Row:
        row: Row = {}
        for whole in level.cells:
            for cell in self.columns.cut(
                whole, 0 if is_value(whole.text.rpartition(" ")[2]) and level.is_data else 0.36
            ):
                under = self.columns.under(cell)
                is_section = len(level.cells) == 1 and not level.values and cell is whole
                if is_section and (len(under) != 1 or under[0] in self.figure_columns) and not cell.text[0].islower():
                    column = 0
                else:
                    column = under[0] if under and not is_value(cell.text) else self.columns.nearest(cell)
                row.setdefault(column, []).append(cell)
        return row

    def _is_ruled_across(self, above: _Level, below: _Level) -> bool:
        rules = self.rules.between(above.baseline, below.baseline - below.size / 2)
        return sum(
            min(end, self.right) - max(start, self.left)
            for _, start, end in rules
            if start < self.right and end > self.left
        ) > 0.85 * (self.right - self.left) and any(
            start < self.left + 2 * below.size and end > self.left for _, start, end in rules
        )

    def _leading_headings(self) -> int:
        """How many of the first lines are headings, though they have figures."""
        body, first = self.body, self.body[0]
        if len(self.data) < 2:
            return 0
        second = self.data[1]
        above = self.above[-1] if self.above and self._is_over_figures(self.above[-1]) else None
        if above and (first.baseline - above.baseline > 4 * first.size or above.cells[-1].left < self.labels_end):
            above = None
        ruled = [self._is_ruled_across(*pair) for pair in pairwise(body[:7])]
        is_cut_off = above and self.rules.is_crossed(
            above.baseline, first.baseline - first.size / 2, first.values[-1].centre
        )
        names = [cell for cell in first.cells if self.columns.nearest(cell) in self.figure_columns]
        words = sum(is_period(cell.text) or not is_value(cell.text) for cell in names)
        later_words = sum(is_period(cell.text) or not is_value(cell.text) for cell in second.cells[1:])
        texts = [[cell.text for cell in level.values] for level in (first, second)]
        if (2 * words >= len(names) and words > later_words) or (are_classes(texts[0]) and not are_classes(texts[1])):
            count = ruled.index(True) + 1 if True in ruled[:3] and ruled.count(True) < 3 else 1
        elif True in ruled[:3] and ruled.count(True) == 1 and len(self.data) > 3 and above and not is_cut_off:
            count = ruled.index(True) + 1
            is_tight = (
                first.baseline - above.baseline < 1.4 * first.size and first.cells[-1].style == above.cells[-1].style
            )
            count *= is_tight and sum(level.is_data for level in body[:count]) < 3
        elif not above or len(above.cells) == 1:
            has_no_label = first.left > self.labels_end and all(
                level.left < self.labels_end for level in self.data[1:4]
            )
            is_bolder = first.is_bold and not any(level.is_bold for level in self.data[1:3])
            count = (has_no_label or (is_bolder and ruled[0])) and len(first.values) > 1 and not is_cut_off
            count = (
                count and len(self.data) > 2 and not any("$" in text for text in texts[0][:1] if has_no_label is False)
            )
        else:
            count = 0
        return int(count) if any(level.is_data for level in body[count:]) else 0

    def _is_over_figures(self, level: _Level) -> bool:
        return level.right > self.labels_end + level.size and level.cells[-1].centre > self.labels_end

    def _find_head(self) -> None:
        """Goes up through any sections, and then through the headings, as far as the title or the prose."""
        labels: list[_Level] = []
        below = self.body[0]
        for level in reversed(self.above):
            drop = (below.baseline - level.baseline) / max(level.size, below.size)
            if drop > (2.7 if self.head else 5) or is_numbered_caption(level.cells[0].text):
                break
            if self._is_label(level):
                if len(labels) > (1 if self.head else 5) or (self.head and self._is_ruled_across(level, below)):
                    break
                labels.insert(0, level)
            elif self._is_heading(level, below, drop) and len(self.head) < _MAX_HEADING_LINES:
                if not self.head:
                    self._take_sections(level, labels)
                self.head[:0] = [level, *labels]
                labels = []
            else:
                break
            below = level
        while labels and not self.head and self._leads(labels[-1], self.body[0]):
            self.body.insert(0, labels.pop())
        while labels and self.head and self._leads(labels[-1], self.head[0]) and self.head[0].left < self.labels_end:
            self.head.insert(0, labels.pop())

    def _is_label(self, level: _Level) -> bool:
        first = level.cells[0]
        if not self._is_over_figures(level) and level.right < self.columns.extents[self.first][0] + level.size:
            return not level.is_data
        is_section = first.text.endswith(":") or first.style.is_bold
        return (
            not self.head
            and len(level.cells) == 1
            and first.left < self.left + 2 * level.size
            and is_section
            and first.text.count(" ") < 14
        )

    def _leads(self, label: _Level, below: _Level) -> bool:
        """Whether a line over a table without headings is the start of its first label."""
        drop = (below.baseline - label.baseline) / label.size
        return drop < 0.85 or (drop < 1.5 and continues(label.cells[0], below.cells[0]))

    def _take_sections(self, lowest: _Level, labels: list[_Level]) -> None:
        """Moves the labels under the headings to the body, but for the end of the first column's own heading."""
        rows = [lowest, *labels, self.body[0]]
        ruled = [self._is_ruled_across(*pair) for pair in pairwise(rows)]
        kept = ruled.index(True) if True in ruled[:2] else 0
        if kept and (labels[0].baseline - lowest.baseline > 1.3 * lowest.size or labels[0].cells[0].text.endswith(":")):
            kept = 0
        if labels and labels[0].baseline - lowest.baseline < 0.85 * lowest.size:
            kept = 1
        self.body[:0] = labels[kept:]
        del labels[kept:]

    def _is_heading(self, level: _Level, below: _Level, drop: float) -> bool:
        cells, size = level.cells, level.size
        if level.size > 1.3 * max(below.size, self.data[0].size) or level.left > self.right + 3 * size:
            return False
        if any(cell.text.count(" ") > 11 and not unit_in(cell.text) for cell in cells[len(cells) > 1 :]):
            return False
        is_ruled_off = bool(self.head) and self._is_ruled_across(level, below)
        if len(cells) > 1:
            has_label = cells[0].centre < self.labels_end
            if self.head and level.is_data and (drop > 1.5 or is_ruled_off) and has_label:
                return False
            is_apart = has_label and any(each.left < self.labels_end for each in self.head) and drop > 1.8
            return (
                not (is_apart and len(cells) == 2 and not level.has_periods) and not cells[0].text.endswith(":")
            ) or not self.head
        return self._is_lone_heading(cells[0], below, drop, is_ruled_off)

    def _is_lone_heading(self, cell: Line, below: _Level, drop: float, is_ruled_off: bool) -> bool:
        """A line by itself may be a heading over several columns, the top of one column's, or the table's title."""
        size = cell.style.size
        if len(self.columns.cut(cell)) > 1 and not self.head:
            return True
        if cell.left < self.labels_end - 2 * size and cell.left < (self.left + 2 * self.labels_end) / 3:
            return False
        rule = underline(cell, self.rules)
        if rule and rule.start > self.labels_end - 2 * size and not is_ruled_off:
            return True
        if unit_in(cell.text) == cell.text and not self.head:
            return True
        if (
            drop < 1.4
            and not is_ruled_off
            and any(is_flush(cell, other) for other in below.cells if other.left > self.labels_end - size)
        ):
            return True
        middle = (self.columns.extents[self.first][0] + self.right) / 2
        off_centre = min(abs(cell.centre - (self.left + self.right) / 2), abs(cell.centre - self.page_middle))
        is_title = off_centre < min(2.5 * size, abs(cell.centre - middle))
        return not is_title and cell.text[-1] not in ".:" and (drop < 2.2 or not self.head)

    def _adjust_columns(self) -> None:
        """Indents or centred dashes make one column seem two, and an empty column shows only by its heading."""
        cells = [[part for cell in level.cells for part in self.columns.cut(cell)] for level in self.head]
        for index in reversed(range(len(self.columns) - 1)):
            over = [[self.columns.nearest(cell) for cell in level] for level in cells]
            are_named = any(index in level and index + 1 in level for level in over)
            is_mixed = (index in self.figure_columns) != (index + 1 in self.figure_columns)
            gutter = self.columns.extents[index + 1][0] - self.columns.extents[index][1]
            is_near = index + 1 < self.first or gutter < 2.5 * self.data[0].size
            if is_near and not (are_named or is_mixed or self.rows_in[index] & self.rows_in[index + 1]):
                self.columns.merge(index)
                self._classify()
        for level in reversed(cells):
            for cell in level:
                nearest = self.columns.nearest(cell)
                is_taken = any(self.columns.under(other) == [nearest] for other in level)
                is_new = cell.left > self.right or cell.right < self.left or level is cells[-1]
                if is_taken and is_new and not self.columns.under(cell):
                    self.columns.add([cell])
        self._classify()

    def _is_table(self) -> bool:
        """A chart's labels are scattered, and a wide space in prose may come before a figure."""
        rows, count = len(self.data), len(self.columns)
        filled = [column for column in self.rows_in if column]
        if count < 2 or not self.figure_columns or len(filled) > 1.5 * max(len(level.cells) for level in self.data) + 1:
            return False
        has_headings = any(len(level.cells) >= max(2, len(self.figure_columns) / 2) for level in self.head)
        if all(cell.style.is_monospaced for level in self.data for cell in level.cells) and not has_headings:
            return rows > 2 and len(self.figure_columns) > 1
        if rows == 1:
            return has_headings
        return has_headings or any(len(self.rows_in[column]) > max(1, rows / 2) for column in self.figure_columns)
