"""From a grid of cells to tables: their titles, headings, sections and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rumbo.sources.document import Place
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.grid import Grid, Row, width
from rumbo.sources.readers.headers import find_header, opens_another_table
from rumbo.sources.readers.table_rows import row_lines
from rumbo.sources.table import Table, TableRow, is_figure, note_mark
from rumbo.sources.table_units import unit_in

_Numbered = Sequence[tuple[int, Row]]

_CLOSES_SECTION = re.compile(r"(?:sub-?)?total|suma\b|net cash (?:provided|used|\(used|from|flows?)", re.IGNORECASE)
_MAX_SECTION_WORDS = 20


def add_table(grid: Grid, draft: Draft, caption: str = "") -> None:
    """Adds a table that stands among other text."""
    titles, table = _table([TableRow(row) for _, row in grid.in_order()], is_sheet=False)
    _add_lines(titles, draft)
    draft.add_table(replace(table, caption=" ".join(filter(None, (caption, table.caption)))))


def add_sheet(grid: Grid, draft: Draft, name: str = "") -> None:
    """Adds the tables of a sheet. A row is found by its number, and a table's title is its heading."""
    for rows in _stacked(grid.in_order()):
        draft.close_headings()
        placed = [TableRow(row, place=Place("row", number, sheet=name)) for number, row in rows]
        titles, table = _table(placed, is_sheet=True)
        if titles or table.caption:
            draft.open_heading(": ".join(cell.text.rstrip(":") for cell in dict.fromkeys(rows[0][1].values())), 1)
        _add_lines(titles, draft)
        draft.add_table(table)


def with_sections(rows: Sequence[TableRow], *, is_plain: bool = True) -> list[TableRow]:
    """The rows under a header, each with the section that it is in. A section ends with its total.

    In a table that `is_plain`, any label alone in its row opens one. In a list, that may be an item with empty cells.
    """
    first = min((min(row.cells) for row in rows if row.cells), default=0)
    if not any(len(row.cells) > 1 for row in rows):
        return list(rows)
    found, section = [], ""
    for row, following in zip(rows, (*rows[1:], None), strict=True):
        label = next(iter(row.cells.values()), None)
        if label and following and _opens_section(row, following, first, is_plain):
            section = label.text
            found.append(row)
            continue
        is_grand = bool(label and is_grand_total(label.text))
        found.append(replace(row, section=section) if section and not is_grand else row)
        # A row of figures with no label is a total too.
        if (
            (label and is_total(label.text))
            or is_grand
            or (section and first not in row.cells and width(dict(row.cells)) > 1)
        ):
            section = ""
    return found


def is_total(label: str) -> bool:
    return _CLOSES_SECTION.match(label) is not None


def is_grand_total(label: str) -> bool:
    return label.lower().rstrip(":") in ("grand total", "total general")


def _add_lines(rows: Sequence[TableRow], draft: Draft) -> None:
    for row, line, kind, _ in row_lines(Table(rows)):
        draft.place = row.place or draft.place
        draft.add(*line, kind)


def _opens_section(row: TableRow, following: TableRow, first: int, is_plain: bool) -> bool:
    label, *others = dict.fromkeys(row.cells.values())
    if others or label.text.count(" ") >= _MAX_SECTION_WORDS or note_mark(label.text) is not None:
        return False
    if len(row.cells) > 1:
        return True
    stands_out = label.is_label and not next(iter(following.cells.values())).is_label
    return first in row.cells and (is_plain or stands_out or label.text.endswith(":"))


def _table(rows: Sequence[TableRow], *, is_sheet: bool) -> tuple[list[TableRow], Table]:
    """The table, and any rows of several cells above its header, such as "Exported: | 3 May"."""
    header = find_header([dict(row.cells) for row in rows[:30]], is_expected=is_sheet)
    lines = [_lone_text(row) for row in rows[: header.start]]
    body, notes = list(rows[header.end :]), list[str]()
    while header.names and len(body) > 1 and note_mark(text := _lone_text(body[-1])) is not None:
        notes.insert(0, text)
        body.pop()
    values = [cell.text for row in body[:30] for cell in list(row.cells.values())[1:]]
    is_numeric = 2 * sum(map(is_figure, values)) > len(values)
    has_corner = min((min(row.cells) for row in body), default=0) in header.names
    table = Table(
        with_sections(body, is_plain=is_numeric and not (is_sheet and has_corner)),
        header.names,
        caption=" ".join(line for line in lines if unit_in(line) != line),
        unit=header.unit or next(filter(None, map(unit_in, reversed(lines))), ""),
        notes=notes,
    )
    return [row for row, line in zip(rows, lines, strict=False) if not line], table


def _lone_text(row: TableRow) -> str:
    first, *others = dict.fromkeys(row.cells.values())
    return "" if others else first.text


def _stacked(rows: _Numbered) -> Iterator[_Numbered]:
    """An empty row alone does not end a table: another header must follow."""
    start = 0
    for index in range(2, len(rows) - 1):
        if rows[index][0] > rows[index - 1][0] + 1 and index - start > 1 and width(rows[index - 1][1]) > 1:
            after = [row for _, row in rows[index : index + 4] if width(row) > 1]
            if len(after) < 2 or not opens_another_table(rows[index - 1][1], after[0], after[1]):
                continue
            # What has no header of its own is the title of the table under it.
            if find_header([row for _, row in rows[start : min(index, start + 30)]], is_expected=True).end:
                yield rows[start:index]
                start = index
    yield rows[start:]
