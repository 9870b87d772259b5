"""Words side by side, in drawing order: a table, or columns of prose drawn a line of each at a time."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line, rejoin
from rumbo.sources.readers.pdf.tables.layout import Layout, Stack, extent
from rumbo.sources.readers.pdf.tables.values import has_leader

_MAX_CELL_LINES = 12


def drawn_tables(lines: Sequence[Line], before: Layout | None) -> Iterator[Layout | list[Line]]:
    """The page's tables, and the lines between them in reading order. `before` ended the last page."""
    runs = [(rows, _aligned(rows)) for rows in _runs_of_rows(lines)]
    prose = [table for _, table in runs if table and _is_columns_of_prose(table)]
    if prose:
        gutters = [left - 2 for left, _ in max(prose, key=lambda table: len(table.rows)).columns[1:]]
        runs = [(rows, _aligned(rows)) for rows in _runs_of_rows(_by_column(lines, gutters))]
    if before and runs and len(rows := runs[0][0]) == 1:
        last_row = Layout([dict(enumerate(rows[0]))], [extent(stack) for stack in rows[0]], [])
        if last_row.is_aligned_with(before):
            runs.pop(0)
            yield last_row
    loose: list[Line] = []
    for rows, table in runs:
        if table is None or _is_loose_paragraph(table):
            loose += rejoin(line for row in rows for stack in row for line in stack)
        else:
            yield loose
            yield table
            loose = []
    yield loose


def _runs_of_rows(lines: Sequence[Line]) -> Iterator[list[list[Stack]]]:
    run: list[list[Stack]] = []
    rows = _rows(lines)
    for index, row in enumerate(rows):
        if (
            run
            and _is_next_row(run[-1], row)
            and (len(row) > 1 or _is_lone_cell(run, row[0], rows[index + 1 : index + 2]))
        ):
            run.append(row)
            continue
        if run:
            yield run
        run = [row] if len(row) > 1 else []
        if not run:
            yield [row]
    if run:
        yield run


def _is_next_row(above: list[Stack], row: list[Stack]) -> bool:
    drop = min(stack[0].baseline for stack in row) - max(stack[-1].baseline for stack in above)
    return 0 < drop < 4 * row[0][0].style.size


def _is_lone_cell(run: list[list[Stack]], stack: Stack, following: list[list[Stack]]) -> bool:
    """A row with one cell filled, or the end of the longer of two columns."""
    widest = max(run[-5:], key=len)
    touched = [cell for cell in widest if any(line.overlaps(cell[0]) for line in stack)]
    if len(touched) != 1 or stack[0].style.size != touched[0][0].style.size:
        return False
    return touched[0] is not widest[0] or bool(
        following and len(following[0]) > 1 and len(stack) == 1 and stack[0].style == touched[0][0].style
    )


def _rows(lines: Sequence[Line]) -> list[list[Stack]]:
    stacks: list[Stack] = []
    for index, line in enumerate(lines):
        opens_row = (
            index + 1 < len(lines) and line.is_level_with(lines[index + 1]) and lines[index + 1].left > line.right
        )
        if stacks and not opens_row and _is_under(line, stacks[-1][-1]):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    rows: list[list[Stack]] = []
    for stack in stacks:
        if rows and _is_beside(stack, rows[-1][-1]):
            rows[-1].append(stack)
        else:
            rows.append([stack])
    return rows


def _is_under(line: Line, above: Line) -> bool:
    size = line.style.size
    return line.overlaps(above) and above.style.size == size and 0 < line.baseline - above.baseline < 1.5 * size


def _is_beside(stack: Stack, before: Stack) -> bool:
    slack = stack[0].style.size
    return (
        max(len(stack), len(before)) <= _MAX_CELL_LINES
        and not stack[0].is_sideways
        and stack[0].left > max(line.right for line in before)
        and stack[0].baseline < before[-1].baseline + slack
        and before[0].baseline < stack[-1].baseline + slack
    )


def _aligned(rows: list[list[Stack]]) -> Layout | None:
    """The table, if the cells line up in columns."""
    if len(rows) < 2 or all(line.style.is_monospaced for row in rows for stack in row for line in stack):
        return None
    if all(has_leader(row[-1][-1]) for row in rows):
        return None
    most = max(map(len, rows))
    columns: list[tuple[float, float]] = []
    for left, right in sorted(extent(stack) for row in rows if len(row) == most for stack in row):
        if columns and left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    if len(columns) < most:
        return None
    table = Layout([], columns, [])
    for row in rows:
        cells: dict[int, Stack] = {}
        for stack in row:
            left, right = extent(stack)
            shares = [min(right, end) - max(left, start) for start, end in columns]
            cells.setdefault(shares.index(max(shares)), []).extend(stack)
        table.rows.append(cells)
    return table if sum(len(cells) > 1 for cells in table.rows) > 1 else None


def _is_columns_of_prose(table: Layout) -> bool:
    """Whether, in every column, sentences run on from each row to the next."""
    for column, (left, right) in enumerate(table.columns):
        lines = [line for row in table.rows for line in row.get(column, [])]
        is_wordy = sum(line.text.count(" ") + 1 for line in lines) >= 3 * len(lines)
        run_on = sum(
            below.text[0].islower() and above.right - left > 0.6 * (right - left) for above, below in pairwise(lines)
        )
        if not is_wordy or run_on < 0.3 * len(lines):
            return False
    return not _is_loose_paragraph(table) and any(
        len(row) > 1 and all(len(stack) == 1 for stack in row.values()) for row in table.rows
    )


def _is_loose_paragraph(table: Layout) -> bool:
    """Wide spaces in a few lines of a paragraph may line up by chance."""
    size = next(iter(table.rows[0].values()))[0].style.size
    gutters = [after[0] - before[1] for before, after in pairwise(table.columns)]
    cells = [stack[0].text for row in table.rows for stack in row.values()]
    is_wordy = sum(text[0].isalpha() for text in cells) > 0.7 * len(cells)
    is_cut = any(row[min(row)][0].text[0].islower() for row in table.rows[1:])
    ends = [row[max(row)][0].right for row in table.rows]
    is_justified = max(ends) - min(ends) < size / 2 and table.columns[-1][1] - table.columns[0][0] < 20 * size
    return len(table.rows) < 4 and is_wordy and is_cut and (is_justified or max(gutters) < 2 * size)


def _by_column(lines: Sequence[Line], gutters: Sequence[float]) -> list[Line]:
    """Each column in turn, down to the next line that spans them."""
    order: dict[Line, tuple[int, int]] = {}
    band = 0
    for line in lines:
        column = bisect(gutters, line.left)
        spans = column != bisect(gutters, line.right)
        order[line] = band + spans, column
        band += 2 * spans
    return sorted(lines, key=order.__getitem__)
