"""A table's cells, as every format's reader hands them over."""

from rumbo.files import errors
from rumbo.sources.table import Cell as Cell

_MAX_MERGED_COLUMNS = 256

Row = dict[int, Cell]
"""The cells that hold text, by column."""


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
