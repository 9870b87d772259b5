"""Finding a table's column names, under any titles and over one row or several."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rumbo.sources import table
from rumbo.sources.readers.grid import Cell, Row, width

_MAX_HEADER_ROWS = 3
_ROWS_EXAMINED = 25
_MAX_NAME = 200

_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d{1,4}){0,2}|\d\d?/(?:\d\d?/)?\d{2,4}")
_NO_VALUE = re.compile(r"[-–—?.]*|n\W?[ad]\W?|s/d|tbd|none|null|pending|pendiente", re.IGNORECASE)
_SENTENCE = re.compile(r"\S+ \S+ .*[^\s.]{4}\.")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[^\d\s]{1,5}")


@dataclass(frozen=True)
class Header:
    """It takes up `rows[start:end]`; what is above it are titles. A table may have none."""

    start: int
    end: int
    names: dict[int, str]
    unit: str = ""


def find_header(rows: Sequence[Row], *, is_expected: bool) -> Header:
    """A sheet is expected to have a header. A table among text is as likely to be a form."""
    top = list(rows[:_ROWS_EXAMINED])
    full = max(map(width, top), default=0)
    if full < 2 or len(rows) < 2:
        return Header(0, 0, {})
    for start in range(len(top) - 1):
        top[start] = _spread(top[start], top[start + 1 : start + 3])
        if not _is_title(top[start], top[start + 1 :], full):
            break
    else:
        return Header(0, 0, {})
    if not _is_header(top[start], top[start + 1 : start + 6], is_expected):
        return Header(0, 0, {})
    end = start + 1
    while end < min(len(top) - 1, start + _MAX_HEADER_ROWS) and _is_subheader(top[end - 1], top[end]):
        end += 1
    names = _names(top[start:end])
    if end < len(top) - 1 and _are_units(top[end], top[end + 1]):
        units = {column: cell.text.strip("()[]") for column, cell in top[end].items()}
        for column in names.keys() & units:
            names[column] += "" if _NO_VALUE.fullmatch(units[column]) else f" ({units[column]})"
        end += 1
    return Header(start, end, names)


def opens_another_table(before: Row, row: Row, following: Row) -> bool:
    """Whether `row`, which comes after a gap, has names where the rows around it have figures."""
    if any(is_figure(cell) or _NO_VALUE.fullmatch(cell.text) for cell in row.values()):
        return False
    if _all_labels(row) and not _all_labels(following) and not _all_labels(before):
        return True
    above, below = _figure_columns(before), _figure_columns(following)
    if not below or not row.keys() >= following.keys():
        return False
    # One word among figures may be a value, such as "unknown".
    return above != below or len(below) > 1 or width(row) != width(before)


def is_figure(cell: Cell) -> bool:
    return table.is_figure(cell.text)


def _spread(row: Row, below: Sequence[Row]) -> Row:
    """Where cells cannot be merged, a group's name is written over the first of its columns."""
    columns = list(row)
    if len(below) < 2 or len(columns) < 2 or columns[-1] - columns[-2] < 2 or not _could_be_header(row):
        return row
    names, values = below
    if _figure_columns(names) or not _figure_columns(values) or max(names) < columns[-1]:
        return row
    spread, cell = {}, row[columns[0]]
    for column in sorted({*columns, *(column for column in names if column > columns[0])}):
        spread[column] = cell = row.get(column, cell)
    return spread


def _is_title(row: Row, below: Sequence[Row], full: int) -> bool:
    """A title, or a line such as "Exported: | 3 May", has fewer cells than the header under it."""
    cells = width(row)
    if cells == 1:
        # The header of two columns may leave its corner empty.
        return not (full == 2 == width(below[0]) and row.keys() == _figure_columns(below[0]) == {max(below[0])})
    if cells == full or _is_subheader(row, below[0]):
        return False
    header = next((other for other in below if width(other) > cells), None)
    is_field = next(iter(row.values())).text.endswith(":") or not _could_be_header(row)
    return header is not None and _could_be_header(header) and (2 * cells <= full or is_field)


def _is_header(row: Row, below: Sequence[Row], is_expected: bool) -> bool:
    if _all_labels(row):
        return True
    if not is_expected and any(_SENTENCE.fullmatch(cell.text) for cell in row.values()):
        return False
    if all(len(other) <= 2 for other in (row, *below)):
        # A form: the names are down the left.
        names = [next(iter(other.values())) for other in (row, *below)]
        if all(name.is_label or name.text.endswith(":") for name in names):
            return False
        values = [other[max(other)] for other in below if len(other) == 2]
        kinds = {is_figure(value) for value in values if not _NO_VALUE.fullmatch(value.text)}
        if len(kinds) == 2 and not is_expected:
            return False
    return _could_be_header(row) or _names_by_number(row, below)


def _could_be_header(row: Row) -> bool:
    """Words, or years and dates when several columns are named by them."""
    figures = [cell.text for cell in dict.fromkeys(row.values()) if is_figure(cell)]
    if not figures:
        return all(len(cell.text) <= _MAX_NAME for cell in row.values())
    are_periods = len(figures) > 1 and all(map(_PERIOD.fullmatch, figures))
    return are_periods or (len(figures) > 2 and figures == [str(count + 1) for count in range(len(figures))])


def _names_by_number(row: Row, below: Sequence[Row]) -> bool:
    """A year over other figures, or words over figures, make a header whatever else it has."""
    under = [_figure_columns(other) for other in below]
    for column, cell in row.items():
        if all(column in columns for columns in under):
            is_period = _PERIOD.fullmatch(cell.text) and not any(_PERIOD.fullmatch(o[column].text) for o in below)
            if is_period or not (is_figure(cell) or _NO_VALUE.fullmatch(cell.text)):
                return True
    return False


def _is_subheader(above: Row, row: Row) -> bool:
    """Names that tell apart the columns under a merged header cell."""
    shared = [column for column, cell in above.items() if above.get(column + 1) is cell]
    divides = any(row.get(column) is not row.get(column + 1) for column in shared)
    names_groups = all(_PERIOD.fullmatch(cell.text) for cell in above.values() if is_figure(cell))
    return divides and names_groups and (_all_labels(row) or _could_be_header(row))


def _are_units(row: Row, values: Row) -> bool:
    """Short marks over the figures, and nothing over the rest."""
    figures = _figure_columns(values)
    return not _figure_columns(row) and all(
        _UNIT.fullmatch(cell.text) and (column in figures or _NO_VALUE.fullmatch(cell.text))
        for column, cell in row.items()
    )


def _names(header: Iterable[Row]) -> dict[int, str]:
    parts: dict[int, dict[str, None]] = {}
    for row in header:
        for column, cell in row.items():
            parts.setdefault(column, {})[cell.text.removesuffix(":")] = None
    return {column: " ".join(names) for column, names in parts.items()}


def _all_labels(row: Row) -> bool:
    return all(cell.is_label for cell in row.values())


def _figure_columns(row: Row) -> set[int]:
    return {column for column, cell in row.items() if is_figure(cell)}
