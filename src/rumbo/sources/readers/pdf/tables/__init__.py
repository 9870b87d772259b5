"""Finding a page's tables: by their rules, by their figures lining up, or by the order of drawing."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from rumbo.sources.readers.pdf.lines import Line
from rumbo.sources.readers.pdf.rules import Rules
from rumbo.sources.readers.pdf.tables.aligned import aligned_tables
from rumbo.sources.readers.pdf.tables.drawn import drawn_tables
from rumbo.sources.readers.pdf.tables.frames import grids, open_grids
from rumbo.sources.readers.pdf.tables.layout import Layout, extent, shared
from rumbo.sources.readers.pdf.tables.ruled import ruled_tables
from rumbo.sources.readers.pdf.tables.values import is_value

# A page with more is a map or a drawing.
_MAX_LINES = 12_000
_MARKER = re.compile(
    r"\((?:[\d.]{1,5}|[a-zA-Z]|[ivx]+|[*†:])\)|(?:\d{1,2}\.)+\d{0,2}|\w[.)]|o|[^\w\s$€£#%]|[*†‡⁽⁾⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ]+|(?i:sources?|notes?|fuentes?|notas?):"
)


def find_tables(
    lines: Sequence[Line], turned: Sequence[Line], rules: Rules, before: Layout | None
) -> Iterator[Layout | list[Line]]:
    """The tables, and the lines between them, in reading order.

    `turned` lines run up or down, and may be a grid's headings. `before` ended the last page.
    """
    tables = _by_place(lines, turned, rules, before) if len(lines) <= _MAX_LINES else []
    for is_text, parts in groupby(_in_order(_without(lines, tables), tables), lambda part: isinstance(part, Line)):
        found = list(parts)
        if is_text:
            yield from drawn_tables(_with_markers_joined([part for part in found if isinstance(part, Line)]), before)
        yield from (part for part in found if isinstance(part, Layout))
        before = None


def _by_place(lines: Sequence[Line], turned: Sequence[Line], rules: Rules, before: Layout | None) -> list[Layout]:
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


def _without(lines: Sequence[Line], tables: Sequence[Layout]) -> list[Line]:
    taken = {line for table in tables for line in table.lines}
    return [line for line in lines if line not in taken]


def _with_markers_joined(lines: Sequence[Line]) -> list[Line]:
    """A note's mark or a clause's number, hanging beside its text, does not make a table."""
    joined: list[Line] = []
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


def _prose_beside(lines: Sequence[Line]) -> set[Line]:
    """The lines of a column of prose that have something else beside them, which may be a table."""
    found: set[Line] = set()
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


def _runs_down(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines drawn one under another, from the same margin."""
    run: list[Line] = []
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


def _in_order(lines: Sequence[Line], tables: Sequence[Layout]) -> list[Line | Layout]:
    """Each table goes after what is just above it, since it may be drawn before or after all the text."""
    keys: dict[Line | Layout, tuple[float, ...]] = {line: (line.order,) for line in lines}
    feet: list[tuple[float, tuple[float, float], Line | Layout]] = [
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
