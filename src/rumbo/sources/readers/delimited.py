"""CSV and TSV files, as one table."""

from rumbo.files.text import read_rows
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.tables import add_sheet


def read(data: bytes, builder: DocumentBuilder) -> None:
    grid = Grid()
    for number, values in enumerate(read_rows(data, builder.charset), 1):
        for column, value in enumerate(values):
            if value:
                grid.put(Cell(fold_space(value)), number, column)
    add_sheet(grid, builder)
