"""From a grid of cells to tables: their titles, headings, sections and notes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rumbo.sources.document import Place
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.grid import Grid, Row, width
from rumbo.sources.readers.headers import find_header, is_banner, opens_another_table
from rumbo.sources.readers.table_rows import row_lines
from rumbo.sources.table import Cell, Table, TableRow, is_figure, note_mark
from rumbo.sources.table_units import unit_in

_Numbered = Sequence[tuple[int, Row]]

_CLOSES_SECTION = re.compile(r"(?:sub-?)?total|suma\b|net cash (?:provided|used|\(used|from|flows?)", re.IGNORECASE)
_MAX_SECTION_WORDS = 20
_BEFORE_A_FIGURE = ("$", "US$", "£", "€", "¥")
_AFTER_A_FIGURE = (")", "%", ")%", "%)")


def add_table(grid: Grid, draft: Draft, caption: str = "") -> None:
    """Adds a table that stands among other text."""
    _add([TableRow(_with_signs(row)) for _, row in grid.in_order()], draft, caption, is_sheet=False)


def add_sheet(grid: Grid, draft: Draft, name: str = "") -> None:
    """Adds the tables of a sheet. A row is found by its number, and a table's title is its heading."""
    draft.close_headings()
    for rows in _stacked(grid.in_order()):
        _add([TableRow(row, place=Place("row", number, sheet=name)) for number, row in rows], draft, "", is_sheet=True)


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
    if unit_in(label.text) == label.text or (is_figure(label.text) and first not in row.cells):
        return False
    if len(row.cells) > 1:
        return True
    stands_out = label.is_label and not next(iter(following.cells.values())).is_label
    return label.text.endswith(":") or (first in row.cells and (is_plain or stands_out))


def _add(rows: Sequence[TableRow], draft: Draft, caption: str, *, is_sheet: bool) -> None:
    """Rows of several cells above the header, such as "Exported: | 3 May", and notes under the rows, are text."""
    header = find_header([dict(row.cells) for row in rows[:30]], is_expected=is_sheet)
    above, body, notes = rows[: header.start], list(rows[header.end :]), list[TableRow]()
    while header.names and len(body) > 1 and _is_note(body[-1].cells):
        notes.insert(0, body.pop())
    titles = [text for row in above for text in _titles(row)]
    unit = header.unit or next(filter(None, map(unit_in, reversed(titles))), "")
    if is_sheet and (titles or above or not header.names) and not (above and is_banner(dict(above[0].cells))):
        draft.close_headings()
        if above and titles[:1] != [unit]:
            draft.open_heading(": ".join(cell.text.rstrip(":") for cell in dict.fromkeys(above[0].cells.values())), 1)
    values = [cell.text for row in body[:30] for cell in list(row.cells.values())[1:]]
    is_numeric = 2 * sum(map(is_figure, values)) > len(values)
    has_corner = min((min(row.cells) for row in body), default=0) in header.names
    _add_lines([row for row in above if not _titles(row)], draft)
    caption = " · ".join(text for text in (caption, *titles) if text and text != unit)
    sections = with_sections(body, is_plain=is_numeric and not (is_sheet and has_corner))
    draft.add_table(Table(sections, header.names, caption, unit))
    _add_lines(notes, draft)


def _with_signs(row: Row) -> Row:
    """Typeset accounts give a currency sign, a closing bracket and a per cent sign cells of their own."""
    cells = list(dict.fromkeys(row.values()))
    whole: dict[Cell, Cell] = {}
    for before, cell in pairwise(cells):
        left = whole.get(before, before)
        is_signed = before.text in _BEFORE_A_FIGURE and (is_figure(cell.text) or cell.text in "-–—")
        if is_signed or (cell.text in _AFTER_A_FIGURE and is_figure(before.text)):
            joined = Cell(left.text + cell.text, (), cell.is_label)
            whole |= {part: joined for part, was in whole.items() if was is left} | {before: joined, cell: joined}
    return {column: whole.get(cell, cell) for column, cell in row.items()}


def _titles(row: TableRow) -> list[str]:
    cells = list(dict.fromkeys(row.cells.values()))
    return [cell.text for cell in cells] if len(cells) == 1 or is_banner(dict(row.cells)) else []


def _is_note(row: Mapping[int, Cell]) -> bool:
    return len(set(row.values())) == 1 and note_mark(next(iter(row.values())).text) is not None


def _stacked(rows: _Numbered) -> Iterator[_Numbered]:
    """An empty row or a title alone does not end a table: another header must follow."""
    start, last = 0, 0
    for index in range(1, len(rows) - 1):
        (number, row), (above, before) = rows[index], rows[index - 1]
        last = index - 1 if width(before) > 1 else last
        is_parted = number > above + 1 or width(row) == 1 or is_banner(row)
        follows_rows = index == last + 1 or (_is_note(before) and width(rows[last][1]) > 1)
        if not is_parted or not follows_rows or _is_note(row) or last <= start:
            continue
        after = [each for _, each in rows[index : index + 8] if width(each) > 1 and not is_banner(each)]
        if len(after) < 2 or not opens_another_table(rows[last][1], after[0], _first_values(after[1:])):
            continue
        # What has no header of its own is the title of the table under it.
        header = find_header([each for _, each in rows[start : min(index, start + 30)]], is_expected=True)
        if header.end and start + header.end < index:
            yield rows[start:index]
            start = index
    yield rows[start:]


def _first_values(rows: Sequence[Row]) -> Row:
    """The first row under a header that may have a second line."""
    return next((row for row in rows[:2] if any(is_figure(cell.text) for cell in row.values())), rows[0])
