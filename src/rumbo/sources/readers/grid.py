"""A table's cells, as every format's reader hands them over, and finding the rows that name its columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rumbo.files import errors
from rumbo.sources import table
from rumbo.sources.table import Cell as Cell
from rumbo.sources.table import unit_in

_MAX_MERGED_COLUMNS = 256

Row = dict[int, Cell]
"""The cells that hold text, by column."""

_MAX_HEADER_ROWS = 4
_ROWS_EXAMINED = 25
_MAX_NAME = 200

_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d{1,4}){0,2}|\d\d?/(?:\d\d?/)?\d{2,4}")
_SAYS_PERIOD = re.compile(
    r"\b(?:(?:19|20)\d\d|end(?:ed|ing)|as (?:of|at)|fiscal|ejercicios?|(?:january|february|march|april|may|june|july"
    r"|august|september|october|november|december) \d\d?|\d\d? de \w+)\b",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(r"[-–—?.]*|n\W?[ad]\W?|s/d|tbd|none|null|pending|pendiente", re.IGNORECASE)
_SENTENCE = re.compile(r"\S+ \S+ .*[^\s.]{4}\.")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[^\d\s]{1,5}")


class Grid:
    """Rows by number. Only what holds text takes room, however far apart the cells are."""

    def __init__(self) -> None:
        self.rows: dict[int, Row] = {}
        self._size = 0

    def put(self, cell: Cell, row: int, column: int, height: int = 1, width: int = 1) -> None:
        if not cell.text:
            return
        self._size += height * width
        if self._size > errors.MAX_CELLS:
            raise errors.too_many_cells()
        for number in range(row, row + height):
            cells = self.rows.setdefault(number, {})
            for position in range(column, column + width):
                cells[position] = cell

    def in_order(self) -> list[tuple[int, Row]]:
        for number, row in self.rows.items():
            self.rows[number] = dict(sorted(row.items()))
        return sorted(self.rows.items())

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """Spreads the corner cell over the range, edges included."""
        if cell := self.rows.get(top, {}).get(left):
            self.put(cell, top, left, bottom - top + 1, min(right - left + 1, _MAX_MERGED_COLUMNS))


def width(row: Row) -> int:
    """How many cells the row has, a merged one counting once."""
    return len(set(row.values()))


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
        top[start] = _spread(top[start], [row for row in top[start + 1 : start + 6] if not _is_aside(row)])
        if not _is_title(top[start], top[start + 1 :], full):
            break
    else:
        return Header(0, 0, {})
    if not _is_header(top[start], [row for row in top[start + 1 : start + 8] if width(row) > 1][:5], is_expected):
        return Header(0, 0, {})
    return _header_from(top, start)


def _header_from(top: Sequence[Row], start: int) -> Header:
    """The header whose first row that is, with any further rows of names and of units."""
    header, end, unit = [top[start]], start + 1, ""
    while end < len(top) - 1 and len(header) < _MAX_HEADER_ROWS:
        if stated := _unit_of_all(top[end], top[end + 1 :]):
            unit = unit or stated
        elif _is_subheader(header[-1], top[end]) or _goes_on(header, top[end], top[end + 1 :]):
            header.append(_spread(top[end], top[end + 1 :]))
        else:
            break
        end += 1
    first = min(min(row) for row in top[start:])
    for row in header:
        if first in row and _is_unit(row[first]):
            unit = unit or row[first].text
            header = [{column: cell for column, cell in each.items() if cell is not row[first]} for each in header]
    names = _names(header)
    if start and (ending := _ending(top[start - 1], first, names)):
        names = {column: f"{ending} {name}" if _PERIOD.match(name) else name for column, name in names.items()}
        start -= 1
    if end < len(top) - 1 and _are_units(top[end], top[end + 1]):
        units = {column: cell.text.strip("()[]") for column, cell in top[end].items()}
        for column in names.keys() & units:
            names[column] += "" if _NO_VALUE.fullmatch(units[column]) else f" ({units[column]})"
        end += 1
    return Header(start, end, names, unit)


def is_banner(row: Row) -> bool:
    """A unit at the left and a period at the right, which speak of the whole table under them."""
    cells = list(dict.fromkeys(row.values()))
    return len(cells) == 2 and _could_be_unit(cells[0]) and not is_figure(cells[1]) and _says_period(cells[1])


def opens_another_table(before: Row, row: Row, following: Row) -> bool:
    """Whether `row`, which comes after a gap, has names where the rows around it have figures."""
    if any(_is_amount(cell) or _NO_VALUE.fullmatch(cell.text) for cell in row.values()):
        return False
    if years := _figure_columns(row):
        return all(column in each and _is_amount(each[column]) for column in years for each in (before, following))
    if _all_labels(row) and not _all_labels(following) and not _all_labels(before):
        return True
    above, below = _figure_columns(before), _figure_columns(following)
    if not below or not row.keys() >= following.keys() - {min(following)}:
        return False
    # One word among figures may be a value, such as "unknown".
    return above != below or len(below) > 1 or width(row) != width(before)


def is_figure(cell: Cell) -> bool:
    return table.is_figure(cell.text)


def _is_amount(cell: Cell) -> bool:
    return is_figure(cell) and not _PERIOD.fullmatch(cell.text)


def _says_period(cell: Cell) -> bool:
    return _SAYS_PERIOD.search(cell.text) is not None


def _is_unit(cell: Cell) -> bool:
    return unit_in(cell.text) == cell.text


def _could_be_unit(cell: Cell) -> bool:
    return _is_unit(cell) or re.fullmatch(r"(?i)\(?(?:in|en) [^\d]{1,30}", cell.text) is not None


def _is_aside(row: Row) -> bool:
    """A section's row, or a unit's."""
    return width(row) == 1


def _unit_of_all(row: Row, below: Sequence[Row]) -> str:
    """The unit that a row has alone, or over every column of figures."""
    texts = {cell.text for cell in row.values()}
    values = next(filter(None, map(_figure_columns, below)), set[int]())
    is_of_all = width(row) == 1 or row.keys() >= values - {min(min(each) for each in below)}
    return texts.pop() if len(texts) == 1 and is_of_all and _is_unit(next(iter(row.values()))) else ""


def _goes_on(header: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has more names for columns of figures, in a format that cannot merge cells."""
    values = next((each for each in below[:5] if any(map(_is_amount, each.values()))), None)
    if values is None or any(_is_amount(cell) or _NO_VALUE.fullmatch(cell.text) for cell in row.values()):
        return False
    first = min(values)
    columns = _figure_columns(values) - {first}
    if 2 * len(columns & row.keys()) < len(columns) or width(row) < 2 or _are_units(row, values):
        return False
    names = _names(header)
    are_told_apart = len({names[column] for column in columns if column in names}) == len(columns)
    return bool(columns) and (first not in row or _is_unit(row[first]) or not are_told_apart)


def _ending(row: Row, first: int, names: dict[int, str]) -> str:
    """As in "Year ended December 31,", over columns that are named by their years."""
    cell = next(iter(row.values()))
    is_open = width(row) == 1 and first not in row and _says_period(cell) and not re.search(r"\d{4}", cell.text)
    return cell.text if is_open and any(map(_PERIOD.match, names.values())) else ""


def _spread(row: Row, below: Sequence[Row]) -> Row:
    """Where cells cannot be merged, a group's name is written over just one of its columns."""
    if len(below) < 2 or len(row) < 2 or not _could_be_header(row) or any(map(_is_amount, below[0].values())):
        return row
    names = below[0]
    values = next((each for each in below[1:3] if _figure_columns(each)), None)
    if not values or max(names) < max(row):
        return row
    corner = {
        column: cell for column, cell in row.items() if column <= min(values) and not is_figure(values[min(values)])
    }
    groups = {column: cell for column, cell in row.items() if column not in corner}
    under = [column for column in names if column > min(values) or is_figure(values[min(values)])]
    # The names under the groups repeat, which shows where each group begins.
    if 1 < len(groups) < len(under) and len(under) % len(groups) == 0:
        size = len(under) // len(groups)
        runs = [under[at : at + size] for at in range(0, len(under), size)]
        is_regular = len({tuple(names[column].text for column in run) for run in runs}) == 1
        if is_regular and all(run[0] <= column <= run[-1] for run, column in zip(runs, groups, strict=True)):
            return corner | {column: cell for run, cell in zip(runs, groups.values(), strict=True) for column in run}
    # Otherwise a name is over the first column of its group, unless that would leave figures in none.
    columns = list(row)
    if columns[-1] - columns[-2] < 2 or not groups or min(groups) > min(_figure_columns(values)):
        return row
    if not all(column in values and _is_amount(values[column]) for column in _figure_columns(names)):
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
    if is_banner(row) and width(below[0]) > 1 and not any(map(_is_amount, below[0].values())):
        return True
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
    if not below:
        return False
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
