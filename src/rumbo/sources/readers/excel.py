"""Excel workbooks: each sheet as a table of the values last calculated, less those struck out."""

from rumbo.files.archive import COMPOUND_FILE, Archive
from rumbo.files.workbook import old_sheets, sheets
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import with_raised
from rumbo.sources.readers.notation import format_value
from rumbo.sources.readers.tables import add_sheet, leave_out_hidden


def read(data: bytes, builder: DocumentBuilder) -> None:
    if data.startswith(COMPOUND_FILE) and builder.suffix == ".xls":
        found = old_sheets(data)
    else:
        archive = Archive(data)
        builder.describe(*archive.title_and_date())
        found = sheets(data, archive)
    for sheet in found:
        grid = Grid()
        for value in sheet.values:
            if value.is_struck and not value.runs:
                continue
            text = format_value(with_raised(value.runs) if value.runs else value.content, value.pattern)
            grid.put(Cell(text, (), value.is_bold), value.row, value.column)
        for merge in sheet.merges:
            grid.merge(*merge)
        leave_out_hidden(grid, sheet.hidden_rows, sheet.hidden_columns, builder, sheet.name)
        add_sheet(grid, builder, sheet.name)
