"""From a grid of cells to tables: their titles, headings, sections and notes. Hidden rows and columns are left out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rumbo.messages import Message
from rumbo.sources.document import Place
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Grid, Row, find_header, is_banner, opens_another_table, width
from rumbo.sources.readers.table_text import row_lines
from rumbo.sources.table import Cell, Table, TableRow, is_figure, note_mark, unit_in

_Numbered = Sequence[tuple[int, Row]]

_CLOSES_SECTION = re.compile(r"(?:sub-?)?total|suma\b|net cash (?:provided|used|\(used|from|flows?)", re.IGNORECASE)
_MAX_SECTION_WORDS = 20
_BEFORE_A_FIGURE = ("$", "US$", "£", "€", "¥")
_AFTER_A_FIGURE = (")", "%", ")%", "%)")

_MOST_LISTED = 10


def add_table(grid: Grid, builder: DocumentBuilder, caption: str = "") -> None:
    """Adds a table that stands among other text."""
    _add([TableRow(_with_signs(row)) for _, row in grid.in_order()], builder, caption, is_sheet=False)


def add_sheet(grid: Grid, builder: DocumentBuilder, name: str = "") -> None:
    """Adds the tables of a sheet. A row is found by its number, and a table's title is its heading."""
    builder.close_headings()
    for rows in _stacked(grid.in_order()):
        _add(
            [TableRow(row, place=Place("row", number, sheet=name)) for number, row in rows], builder, "", is_sheet=True
        )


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


def _add_lines(rows: Sequence[TableRow], builder: DocumentBuilder) -> None:
    for row, line, kind, _ in row_lines(Table(rows)):
        builder.place = row.place or builder.place
        builder.add(*line, kind)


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


def _add(rows: Sequence[TableRow], builder: DocumentBuilder, caption: str, *, is_sheet: bool) -> None:
    """Rows of several cells above the header, such as "Exported: | 3 May", and notes under the rows, are text."""
    header = find_header([dict(row.cells) for row in rows[:30]], is_expected=is_sheet)
    above, body, notes = rows[: header.start], list(rows[header.end :]), list[TableRow]()
    while header.names and len(body) > 1 and _is_note(body[-1].cells):
        notes.insert(0, body.pop())
    titles = [text for row in above for text in _titles(row)]
    unit = header.unit or next(filter(None, map(unit_in, reversed(titles))), "")
    if is_sheet and (titles or above or not header.names) and not (above and is_banner(dict(above[0].cells))):
        builder.close_headings()
        if above and titles[:1] != [unit]:
            builder.open_heading(": ".join(cell.text.rstrip(":") for cell in dict.fromkeys(above[0].cells.values())), 1)
    values = [cell.text for row in body[:30] for cell in list(row.cells.values())[1:]]
    is_numeric = 2 * sum(map(is_figure, values)) > len(values)
    has_corner = min((min(row.cells) for row in body), default=0) in header.names
    _add_lines([row for row in above if not _titles(row)], builder)
    caption = " · ".join(text for text in (caption, *titles) if text and text != unit)
    sections = with_sections(body, is_plain=is_numeric and not (is_sheet and has_corner))
    builder.add_table(Table(sections, header.names, caption, unit))
    _add_lines(notes, builder)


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


def leave_out_hidden(
    grid: Grid, rows: Sequence[range], columns: Sequence[range], builder: DocumentBuilder, sheet: str
) -> None:
    """Rows and columns count from 1. Only those that hold something are named."""
    lost_rows = _among(grid.rows, rows)
    lost_columns = _among({column for row in grid.rows.values() for column in row}, columns) if columns else []
    for number in lost_rows:
        del grid.rows[number]
    if lost := set(lost_columns):
        shown = ((n, {at: cell for at, cell in row.items() if at not in lost}) for n, row in grid.rows.items())
        grid.rows = {number: row for number, row in shown if row}
    said = [
        *_listed([str(number) for number in lost_rows], "row", "fila"),
        *_listed([_letters(number) for number in lost_columns], "column", "columna"),
    ]
    if said:
        en, es = " and ".join(each.en for each in said), " y ".join(each.es for each in said)
        reason = Message(
            f"What is hidden in sheet {sheet} of “{builder.name}” was left out: {en}. Unhide it to have it read.",
            f"Se omite lo que está oculto en la hoja {sheet} de «{builder.name}»: {es}. Muéstralo para que se lea.",
        )
        builder.unreadable.append(Unreadable(builder.name, reason))


def _among(numbers: Iterable[int], ranges: Sequence[range]) -> list[int]:
    ordered = sorted(ranges, key=lambda each: each.start)
    starts = [each.start for each in ordered]
    return sorted(each for each in numbers if each in ordered[bisect_right(starts, each) - 1]) if ordered else []


def _listed(names: Sequence[str], en: str, es: str) -> list[Message]:
    plural, listed = "s" * (len(names) > 1), ", ".join(names[:_MOST_LISTED]) + "…" * (len(names) > _MOST_LISTED)
    return [Message(f"{en}{plural} {listed}", f"{es}{plural} {listed}")] if names else []


def _letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (_letters(rest) if rest else "") + chr(ord("A") + last)
