"""Finding a page's tables: by their rules, by their figures lining up, or by the order of drawing."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from rumbo.sources.readers.pdf.geometry import Rules, TextLine, rejoin
from rumbo.sources.readers.pdf.tables.aligned import aligned_tables
from rumbo.sources.readers.pdf.tables.layout import Stack, TableLayout, extent, has_leader, is_value, shared
from rumbo.sources.readers.pdf.tables.ruled import grids, open_grids, ruled_tables

# A page with more is a map or a drawing.
_MAX_LINES = 12_000
_MARKER = re.compile(
    r"\((?:[\d.]{1,5}|[a-zA-Z]|[ivx]+|[*†:])\)|(?:\d{1,2}\.)+\d{0,2}|\w[.)]|o|[^\w\s$€£#%]|[*†‡⁽⁾⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ]+|(?i:sources?|notes?|fuentes?|notas?):"
)

_MAX_CELL_LINES = 12


def find_tables(
    lines: Sequence[TextLine], turned: Sequence[TextLine], rules: Rules, before: TableLayout | None
) -> Iterator[TableLayout | list[TextLine]]:
    """The tables, and the lines between them, in reading order.

    `turned` lines run up or down, and may be a grid's headings. `before` ended the last page.
    """
    tables = _by_place(lines, turned, rules, before) if len(lines) <= _MAX_LINES else []
    for is_text, parts in groupby(_in_order(_without(lines, tables), tables), lambda part: isinstance(part, TextLine)):
        found = list(parts)
        if is_text:
            yield from drawn_tables(
                _with_markers_joined([part for part in found if isinstance(part, TextLine)]), before
            )
        yield from (part for part in found if isinstance(part, TableLayout))
        before = None


def _by_place(
    lines: Sequence[TextLine], turned: Sequence[TextLine], rules: Rules, before: TableLayout | None
) -> list[TableLayout]:
    ruled = [
        (table, is_sure)
        for table, is_sure in ruled_tables([*lines, *(line.upright() for line in turned)], grids(rules), rules)
        if not turned or 2 * sum(line.is_sideways for line in table.lines) < len(table.lines)
    ]
    tables = [table for table, is_sure in ruled if is_sure and table.headings != {}]
    free = _without(lines, tables)
    beside = _prose_beside(free)
    headless = {line for table, is_sure in ruled if is_sure and table.headings == {} for line in table.lines}
    for table in aligned_tables([line for line in free if line not in beside], rules, before):
        # A grid without headings is better read by its rules, unless they stand just outside it.
        if (
            headless.isdisjoint(table.lines)
            or len({tuple(each) for each in (table.headings or {}).values()}) >= len(table.columns) - 1
        ):
            tables.append(table)
    taken = {line for table in tables for line in table.lines}
    tables += [table for table, _ in ruled if taken.isdisjoint(table.lines)]
    free = _without(lines, tables)
    tables += [table for table, _ in ruled_tables(free, open_grids(free, rules), rules)]
    return tables


def _without(lines: Sequence[TextLine], tables: Sequence[TableLayout]) -> list[TextLine]:
    taken = {line for table in tables for line in table.lines}
    return [line for line in lines if line not in taken]


def _with_markers_joined(lines: Sequence[TextLine]) -> list[TextLine]:
    """A note's mark or a clause's number, hanging beside its text, does not make a table."""
    joined: list[TextLine] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        marker = joined[-1] if joined and _MARKER.fullmatch(joined[-1].text) else None
        if marker and marker.is_level_with(line) and 0 < line.left - marker.right < 7 * line.style.size:
            is_first = len(joined) < 2 or not joined[-2].is_level_with(marker)
            is_last = following is None or not following.is_level_with(line)
            if is_first and is_last and any(map(str.isalpha, line.text)):
                joined[-1] = marker.joined(line)
                continue
        joined.append(line)
    return joined


def _prose_beside(lines: Sequence[TextLine]) -> set[TextLine]:
    """The lines of a column of prose that have something else beside them, which may be a table."""
    found: set[TextLine] = set()
    drawn = {line.order: line for line in lines}
    for run in _runs_down(lines):
        left, right = extent(run)
        flowing = sum(
            above.right - left > 0.75 * (right - left) and above.text.count(" ") > 3 and line.text[0].islower()
            for above, line in pairwise(run)
        )
        if flowing < max(2, 0.25 * len(run)):
            continue
        reach = 2.5 * run[0].style.size
        top, bottom = run[0].baseline, run[-1].baseline
        # A long label is drawn just before its figures, and has only one row of them beside it.
        after = drawn.get(run[-1].order + 1)
        if after and top - 3 < after.baseline < bottom + 3 and is_value(after.text) and len(run) < 8:
            continue
        others = [line.baseline for line in lines if line.right < left or line.left > right]
        if len({round(y / 4) for y in others if top - 3 < y < bottom + 3}) > 1:
            found.update(line for line in run if any(abs(line.baseline - y) < reach for y in others))
    return found


def _runs_down(lines: Sequence[TextLine]) -> Iterator[list[TextLine]]:
    """Lines drawn one under another, from the same margin."""
    run: list[TextLine] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        opens_row = following is not None and following.is_level_with(line) and following.left > line.right
        if run and (
            opens_row or line.baseline <= run[-1].baseline or abs(line.left - run[0].left) > 4 * line.style.size
        ):
            yield run
            run = []
        if not opens_row:
            run.append(line)
    if run:
        yield run


def _in_order(lines: Sequence[TextLine], tables: Sequence[TableLayout]) -> list[TextLine | TableLayout]:
    """Each table goes after what is just above it, since it may be drawn before or after all the text."""
    keys: dict[TextLine | TableLayout, tuple[float, ...]] = {line: (line.order,) for line in lines}
    feet: list[tuple[float, tuple[float, float], TextLine | TableLayout]] = [
        (line.baseline, (line.left, line.right), line) for line in lines
    ]
    for number, table in enumerate(sorted(tables, key=lambda table: min(line.baseline for line in table.lines))):
        top, width = min(line.baseline for line in table.lines), extent(table.lines)
        over = [(y, keys[part]) for y, its, part in feet if y < top and shared(its, (width[0] - 30, width[1])) > 0]
        under = [keys[part] for y, its, part in feet if y >= top and shared(its, width) > 0]
        if over:
            lowest = max(y for y, _ in over)
            keys[table] = (*max(key for y, key in over if y > lowest - 3), number)
        else:
            keys[table] = (min([key[0] for key in under] + [line.order for line in table.lines]) - 0.5, number)
        feet.append((max(line.baseline for line in table.lines), width, table))
    return sorted(keys, key=keys.__getitem__)


def drawn_tables(lines: Sequence[TextLine], before: TableLayout | None) -> Iterator[TableLayout | list[TextLine]]:
    """The page's tables, and the lines between them in reading order. `before` ended the last page."""
    runs = [(rows, _aligned(rows)) for rows in _runs_of_rows(lines)]
    prose = [table for _, table in runs if table and _is_columns_of_prose(table)]
    if prose:
        gutters = [left - 2 for left, _ in max(prose, key=lambda table: len(table.rows)).columns[1:]]
        runs = [(rows, _aligned(rows)) for rows in _runs_of_rows(_by_column(lines, gutters))]
    if before and runs and len(rows := runs[0][0]) == 1:
        last_row = TableLayout([dict(enumerate(rows[0]))], [extent(stack) for stack in rows[0]], [])
        if last_row.is_aligned_with(before):
            runs.pop(0)
            yield last_row
    loose: list[TextLine] = []
    for rows, table in runs:
        if table is None or _is_loose_paragraph(table):
            loose += rejoin(line for row in rows for stack in row for line in stack)
        else:
            yield loose
            yield table
            loose = []
    yield loose


def _runs_of_rows(lines: Sequence[TextLine]) -> Iterator[list[list[Stack]]]:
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


def _rows(lines: Sequence[TextLine]) -> list[list[Stack]]:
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


def _is_under(line: TextLine, above: TextLine) -> bool:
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


def _aligned(rows: list[list[Stack]]) -> TableLayout | None:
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
    table = TableLayout([], columns, [])
    for row in rows:
        cells: dict[int, Stack] = {}
        for stack in row:
            left, right = extent(stack)
            shares = [min(right, end) - max(left, start) for start, end in columns]
            cells.setdefault(shares.index(max(shares)), []).extend(stack)
        table.rows.append(cells)
    return table if sum(len(cells) > 1 for cells in table.rows) > 1 else None


def _is_columns_of_prose(table: TableLayout) -> bool:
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


def _is_loose_paragraph(table: TableLayout) -> bool:
    """Wide spaces in a few lines of a paragraph may line up by chance."""
    size = next(iter(table.rows[0].values()))[0].style.size
    gutters = [after[0] - before[1] for before, after in pairwise(table.columns)]
    cells = [stack[0].text for row in table.rows for stack in row.values()]
    is_wordy = sum(text[0].isalpha() for text in cells) > 0.7 * len(cells)
    is_cut = any(row[min(row)][0].text[0].islower() for row in table.rows[1:])
    ends = [row[max(row)][0].right for row in table.rows]
    is_justified = max(ends) - min(ends) < size / 2 and table.columns[-1][1] - table.columns[0][0] < 20 * size
    return len(table.rows) < 4 and is_wordy and is_cut and (is_justified or max(gutters) < 2 * size)


def _by_column(lines: Sequence[TextLine], gutters: Sequence[float]) -> list[TextLine]:
    """Each column in turn, down to the next line that spans them."""
    order: dict[TextLine, tuple[int, int]] = {}
    band = 0
    for line in lines:
        column = bisect(gutters, line.left)
        spans = column != bisect(gutters, line.right)
        order[line] = band + spans, column
        band += 2 * spans
    return sorted(lines, key=order.__getitem__)
