"""Tables without a grid: a body of aligned figures, under whichever lines above it are its headings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.geometry import Rules, TextLine, levels_of
from rumbo.sources.readers.pdf.tables.body import BaselineRow, TableBody, body_end
from rumbo.sources.readers.pdf.tables.headings import headings_of, is_flush, underline
from rumbo.sources.readers.pdf.tables.layout import Row, TableLayout, are_classes, extent, is_period_end
from rumbo.sources.readers.pdf.tables.rows import continues, rows_of, with_merged_labels
from rumbo.sources.table import is_numbered_caption, unit_in

_MAX_HEADING_LINES = 14
_MAX_HEADING_WORDS = 12


def aligned_tables(lines: Sequence[TextLine], rules: Rules, before: TableLayout | None) -> Iterator[TableLayout]:
    """`before` ended the last page, and a single row at the top of this one may be its last."""
    levels = [BaselineRow(level) for level in levels_of(lines)]
    middle = sum(extent(lines)) / 2 if lines else 0
    free = start = 0
    while start < len(levels):
        if not levels[start].is_data or _is_over_figures(levels[start], levels[start + 1 : start + 4]):
            start += 1
            continue
        end = body_end(levels, start, rules)
        above = levels[max(free, start - 2 * _MAX_HEADING_LINES) : start]
        body = TableBody(levels[start:end])
        if seam := body.seam():
            rest = [line for level in levels[free:] for line in level.lines]
            yield from aligned_tables([line for line in rest if line.order < seam], rules, before)
            yield from aligned_tables([line for line in rest if line.order >= seam], rules, None)
            return
        if table := _Candidate(above, body, rules, middle).table(before if start < 4 else None):
            yield table
            free = end
        start = end


def _is_over_figures(level: BaselineRow, below: Sequence[BaselineRow]) -> bool:
    """Whether it has words over most of the next figures, as headings do that include a number or two."""
    data = next((other for other in below if other.is_data), None)
    if data is None or level.drop_to(below[0]) > 4:
        return False
    return 2 * level.words_over(data.values) >= len(data.values) > 1


class _Candidate:
    def __init__(self, above: Sequence[BaselineRow], body: TableBody, rules: Rules, page_middle: float) -> None:
        self.above, self.body, self.rules, self.page_middle = list(above), body, rules, page_middle
        self.head: list[BaselineRow] = []

    def table(self, before: TableLayout | None) -> TableLayout | None:
        if count := self._leading_headings():
            self.above += self.body.levels[:count]
            self.body = TableBody(self.body.levels[count:])
        body = self.body
        if not body.figure_columns:
            return None
        self._find_head()
        body.fit_to(self.head)
        headings = headings_of([level.cells for level in self.head], body.columns, self.rules, body.figure_columns)
        # Lines that do not tell most columns apart are a title or a page's header, and would give wrong names.
        names = {tuple(headings[column]) for column in body.figure_columns if column in headings}
        if 3 * len(names) < len(body.figure_columns) or (
            len(names) == 1 < len(body.figure_columns) and 0 not in headings
        ):
            self.head, headings = [], {}
        is_last_row = (
            before and len(body.columns) > 2 and before.is_aligned_with(TableLayout([], body.columns.extents, []))
        )
        if not (is_last_row or self._is_table()):
            return None
        rows = rows_of([body.placed(level) for level in body.levels], self.rules, body.figure_columns)
        rows = with_merged_labels(rows, self.rules, body.first)
        lines = [line for level in (*self.head, *body.levels) for line in level.lines]
        return TableLayout(rows, body.columns.extents, lines, headings, sums=self._sums(rows))

    def _is_table(self) -> bool:
        """A chart's labels are scattered, and a wide space in prose may come before a figure."""
        body = self.body
        rows, filled = len(body.data), [len(own) for own in body.rows_in if own]
        if not body.figure_columns or len(filled) > 1.5 * max(len(level.cells) for level in body.data) + 1:
            return False
        if all(cell.style.is_monospaced for level in body.data for cell in level.cells) and self._is_code():
            return False
        if any(len(level.cells) >= max(2, len(body.figure_columns) / 2) for level in self.head):
            return True
        is_dense = sum(filled) > 0.5 * rows * len(filled)
        return is_dense and any(len(body.rows_in[column]) > max(1, rows / 2) for column in body.figure_columns)

    def _is_code(self) -> bool:
        """A typewritten table has a rule under its headings, or little else than figures."""
        data = self.body.data
        if self.head and self._is_ruled(self.head[-1], data[0]):
            return False
        is_numeric = sum(len(level.values) for level in data) > 0.8 * sum(len(level.cells) - 1 for level in data)
        return not (is_numeric and len(data) > 2 and (bool(self.head) or len(self.body.figure_columns) > 1))

    def _sums(self, rows: Sequence[Row]) -> set[int]:
        figures = [(index, row[max(row)][0]) for index, row in enumerate(rows) if max(row) >= self.body.first]
        ruled = {
            index
            for (before, above), (index, figure) in pairwise(figures)
            if before == index - 1
            and self.rules.is_crossed(above.baseline, figure.baseline - figure.style.size / 2, figure.centre)
        }
        return ruled if len(ruled) < 0.6 * len(figures) else set()

    def _is_ruled(self, above: BaselineRow, below: BaselineRow) -> bool:
        return self.body.is_ruled_across(above, below, self.rules)

    def _leading_headings(self) -> int:
        """How many of the body's first lines are headings, though they have only figures."""
        body, first = self.body, self.body.levels[0]
        if len(body.data) < 3 and not (len(body.data) == 2 and first.left > body.labels_end):
            return 0
        ruled = [self._is_ruled(*pair) for pair in pairwise(body.levels[:8])]
        count = ruled.index(True) + 1 if True in ruled[:3] and ruled.count(True) < 3 else 0
        count *= sum(level.is_data for level in body.levels[:count]) < min(3, len(body.data) - 1)
        has_no_label = first.left > body.labels_end and all(level.left < body.labels_end for level in body.data[1:4])
        has_classes = are_classes(first.figures) and not are_classes(body.data[1].figures)
        above = next((level for level in self.above[:-4:-1] if level.right > body.labels_end + level.size), None)
        if (
            above
            and above.drop_to(first) < 6
            and 2 * above.words_over(first.values) > len(first.values) > 0
            and len(above.cells) > 1
        ):
            is_cut_off = self.rules.is_crossed(above.baseline, first.baseline - first.size / 2, first.values[-1].centre)
            is_tight = above.drop_to(first) < 1.4 and above.cells[-1].style == first.cells[-1].style
            if is_tight and not is_cut_off and count:
                return count
            has_groups = len(above.cells) < len(first.values) and (bool(count) or first.is_bold)
            return int((has_classes and (has_no_label or has_groups)) or (has_no_label and has_groups))
        is_bolder = first.is_bold and not any(level.is_bold for level in body.data[1:3])
        is_under_group = above is not None and above.left > body.labels_end and above.drop_to(first) < 2.7
        is_apart = bool(count) and (is_bolder or is_under_group) and not first.cells[0].text.lower().startswith("total")
        return max(1, count) if len(first.values) > 1 and (has_classes or has_no_label or is_apart) else 0

    def _find_head(self) -> None:
        """Goes up through any sections, and then through the headings, as far as the title or the prose."""
        labels: list[BaselineRow] = []
        levels = self.body.levels
        below = levels[0]
        for level in reversed(_after_caption(self.above)):
            is_ruled = bool(self.rules.between(level.baseline, below.baseline - below.size))
            if level.drop_to(below) > self._reach() + is_ruled:
                break
            if self._is_label(level):
                if len(labels) > (1 if self.head else 5) or (self.head and self._is_ruled(level, below)):
                    break
                labels.insert(0, level)
            elif self._is_heading(level, below) and len(self.head) < _MAX_HEADING_LINES:
                if not self.head:
                    self._take_sections(level, labels)
                self.head[:0] = [level, *labels]
                labels = []
            else:
                break
            below = level
        while labels and not self.head and _leads(labels[-1], levels[0]):
            levels.insert(0, labels.pop())
        while labels and self.head and self.head[0].left < self.body.labels_end and _leads(labels[-1], self.head[0]):
            self.head.insert(0, labels.pop())

    def _reach(self) -> float:
        """How far up to look for the next line of headings: further while some columns have none."""
        named = max((sum(cell.right > self.body.labels_end for cell in level.cells) for level in self.head), default=0)
        return 5 if not self.head else 3.6 if named < len(self.body.figure_columns) else 2.7

    def _is_label(self, level: BaselineRow) -> bool:
        body, first = self.body, level.cells[0]
        is_beside = level.right < body.labels_end + level.size or level.cells[-1].centre < body.labels_end
        is_beside = is_beside and (level.left < body.columns.extents[0][1] or not self.head)
        if is_beside and level.right < body.columns.extents[body.first][0] + level.size:
            return not level.is_data
        is_section = (first.text.endswith(":") or first.style.is_bold) and first.text.count(" ") < 14
        return not self.head and len(level.cells) == 1 and first.left < body.left + 2 * level.size and is_section

    def _take_sections(self, lowest: BaselineRow, labels: list[BaselineRow]) -> None:
        """Moves the labels under the headings to the body, but for the end of the first column's own heading."""
        ruled = [self._is_ruled(*pair) for pair in pairwise([lowest, *labels, self.body.levels[0]])]
        kept = ruled.index(True) if True in ruled[:2] else 0
        if kept and (lowest.drop_to(labels[0]) > 1.3 or labels[0].cells[0].text.endswith(":")):
            kept = 0
        if labels and lowest.drop_to(labels[0]) < 0.85:
            kept = 1
        self.body.levels[:0] = labels[kept:]
        del labels[kept:]

    def _is_heading(self, level: BaselineRow, below: BaselineRow) -> bool:
        body, cells = self.body, level.cells
        if level.size > 1.3 * max(below.size, body.data[0].size) or level.left > body.right + 3 * level.size:
            return False
        parts = [part for cell in cells[len(cells) > 1 :] for part in body.columns.cut(cell)]
        if any(part.text.count(" ") >= _MAX_HEADING_WORDS and not unit_in(part.text) for part in parts):
            return False
        is_ruled_off = bool(self.head) and self._is_ruled(level, below)
        if len(cells) == 1:
            return self._is_lone_heading(cells[0], below, level.drop_to(below), is_ruled_off)
        if len(cells) == 2 and cells[0].text.endswith(":") and not (level.has_periods or cells[1].style.is_bold):
            return False
        if not self.head or cells[0].centre > body.labels_end or unit_in(cells[0].text):
            return True
        # A line of a form, or the last row of something else, also has a label and a value.
        is_apart = is_ruled_off or level.drop_to(below) > 1.8
        has_corner = any(each.left < body.labels_end for each in self.head)
        is_field = cells[0].text.endswith(":") or (len(cells) == 2 and has_corner and level.drop_to(below) > 1.8)
        return not (is_apart and level.is_data) and (level.has_periods or not is_field)

    def _is_lone_heading(self, cell: TextLine, below: BaselineRow, drop: float, is_ruled_off: bool) -> bool:
        """A line by itself may be a heading over several columns, the top of one column's, or the table's title."""
        body, size = self.body, cell.style.size
        if not self.head and (
            len(body.columns.cut(cell)) > 1 or (unit_in(cell.text) == cell.text and cell.left > body.left + 4 * size)
        ):
            return True
        if cell.left < min(body.labels_end - 2 * size, (body.left + 2 * body.labels_end) / 3):
            return False
        over = [other for other in below.cells if other.left > body.labels_end - size]
        rule = underline(cell, self.rules)
        is_underlined = (
            rule is not None
            and rule.start > body.labels_end - 2 * size
            and not (rule.end - rule.start < cell.right - cell.left + 2 and abs(cell.centre - self.page_middle) < size)
        )
        is_wrapped = drop < 1.4 and any(
            is_flush(cell, other) and (len(over) > 1 or not unit_in(other.text)) for other in over
        )
        if not is_ruled_off and (is_underlined or is_wrapped):
            return True
        off_centre = min(abs(cell.centre - (body.left + body.right) / 2), abs(cell.centre - self.page_middle))
        # Over a unit, or over a heading that is already for all the columns, there is only the title.
        is_topmost = unit_in(below.cells[0].text) or (is_period_end(below.cells[0].text) and off_centre < 2.5 * size)
        if self.head and len(below.cells) == 1 and is_topmost:
            return False
        off_group = min(
            abs(cell.centre - (left + body.right) / 2) for left, _ in body.columns.extents[1 : body.first + 1]
        )
        is_title = off_centre < min(2.5 * size, off_group) or (off_centre < size and drop > 2)
        if below.has_periods and is_period_end(cell.text) and cell.left > body.columns.extents[0][1]:
            return True
        return not is_title and cell.text[-1] not in ".:" and (drop < 2.4 or not self.head)


def _after_caption(levels: Sequence[BaselineRow]) -> Sequence[BaselineRow]:
    """The lines after the last numbered caption, which may itself take several."""
    start = 0
    for index, level in enumerate(levels):
        above = levels[index - 1]
        goes_on = 0 < start == index and len(level.cells) == 1 and above.drop_to(level) < 1.35
        if is_numbered_caption(level.cells[0].text) or (
            goes_on
            and level.cells[0].style == above.cells[-1].style
            and level.cells[0].overlaps(above.cells[-1])
            and above.right - above.left > 20 * level.size
        ):
            start = index + 1
    return levels[start:]


def _leads(label: BaselineRow, below: BaselineRow) -> bool:
    """Whether the line is the start of the label on the next."""
    drop = label.drop_to(below)
    return drop < 0.85 or (drop < 1.5 and continues(label.cells[0], below.cells[0]))
