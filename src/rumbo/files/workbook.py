"""Excel workbooks, old and new: the visible sheets, with the values last calculated."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rumbo.files import refusals
from rumbo.files.archive import Archive, attribute

_BARE_FORMULA = re.compile(rb"<c( [^<>]*)><f(?:[^<>]*/>|[^<>]*>[^<]*</f>)(<v ?/>|<v></v>)?</c>")
_MERGE = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")


class Value(NamedTuple):
    """A cell that holds something. Rows and columns count from 1, and `pattern` is its number format."""

    row: int
    column: int
    content: Any
    pattern: str
    is_bold: bool = False


class Sheet(NamedTuple):
    """Each of the `merges` is top, left, bottom and right, edges included."""

    name: str
    values: Iterator[Value]
    merges: list[tuple[int, int, int, int]]
    uncalculated: Sequence[str] = ()
    """The cells, such as "E2", whose formula was saved with no value."""


def sheets(data: bytes, archive: Archive) -> Iterator[Sheet]:
    import openpyxl  # type: ignore[import-untyped]
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

    main = dict(archive.relationships().values())["officeDocument"]
    targets = archive.relationships(main)
    parts = {sheet.get("name"): targets.get(attribute(sheet, "id")) for sheet in archive.tree(main).iter("{*}sheet")}
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible" or (part := parts[sheet.title]) is None:
            continue
        markup = archive.read(part[1])
        if markup.count(b"</v>") > refusals.MAX_CELLS:
            raise refusals.too_many_cells()
        # Some programs state a wrong size for the sheet.
        sheet.reset_dimensions()
        # Streaming a sheet does not report its merged cells.
        ranges = (range_boundaries(merge.decode()) for merge in _MERGE.findall(markup))
        merges = [(top, left, bottom, right) for left, top, right, bottom in ranges]
        yield Sheet(sheet.title, _filled(sheet.iter_rows()), merges, _uncalculated(markup))


def _uncalculated(markup: bytes) -> list[str]:
    """A formula of type "str" with an empty value did give one: an empty text."""
    return [
        place[1].decode()
        for attributes, empty_value in _BARE_FORMULA.findall(markup)
        if not (empty_value and b'"str"' in attributes) and (place := re.search(rb'\br="(\w+)"', attributes))
    ]


def _filled(rows: Iterable[Iterable[Any]]) -> Iterator[Value]:
    for number, row in enumerate(rows):
        if number > 2**20:
            raise ValueError("more rows than a sheet can have")
        for cell in row:
            if cell.value is not None:
                is_bold = cell.data_type == "s" and bool(cell.font and cell.font.b)
                yield Value(cell.row, cell.column, cell.value, cell.number_format or "", is_bold)


def old_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd  # type: ignore[import-untyped]

    def values(sheet: Any) -> Iterator[Value]:
        for number, row in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(row, 1):
                if cell.ctype == xlrd.XL_CELL_DATE:
                    moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                    content = moment.time() if cell.value < 1 else moment
                elif cell.ctype in (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_BOOLEAN):
                    content = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                else:
                    continue
                pattern = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                yield Value(number, column, content, pattern.format_str if pattern else "")

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise refusals.encrypted() from None
        raise
    for sheet in book.sheets():
        if not sheet.visibility:
            merges = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
            yield Sheet(sheet.name, values(sheet), merges)
