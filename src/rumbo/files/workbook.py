"""Excel workbooks, old and new: the visible sheets, with the values last calculated."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rumbo.files import errors
from rumbo.files.archive import Archive, Element, attribute

Runs = Sequence[tuple[str, bool]]

_BARE_FORMULA = re.compile(rb"<c( [^<>]*)><f(?:[^<>]*/>|[^<>]*>[^<]*</f>)(<v ?/>|<v></v>)?</c>")
_MERGE = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_HIDDEN = re.compile(rb"<(?:\w+:)?(row|col)\s(?=[^<>]*?\bhidden=[\"'](?:1|true))([^<>]*)>")
_RICH = re.compile(rb"superscript|strike(?: ?/>| val=.[1t])")
_NUMBERS = re.compile(rb"\b(?:r|min|max)=[\"'](\d{1,9})")


class CellValue(NamedTuple):
    """A cell that holds something. Rows and columns count from 1, and `pattern` is its number format."""

    row: int
    column: int
    content: Any
    pattern: str
    is_bold: bool = False
    runs: Runs = ()
    """Of a text in several styles: its parts, each with whether it is a superscript. One struck out has no text."""
    is_struck: bool = False
    is_error: bool = False


class Sheet(NamedTuple):
    """Each of the `merges` is top, left, bottom and right, edges included."""

    name: str
    values: Iterator[CellValue]
    merges: list[tuple[int, int, int, int]]
    uncalculated: Sequence[str] = ()
    """The cells, such as "E2", whose formula was saved with no value."""
    hidden_rows: Sequence[range] = ()
    hidden_columns: Sequence[range] = ()


def sheets(data: bytes, archive: Archive) -> Iterator[Sheet]:
    import openpyxl  # type: ignore[import-untyped]
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

    main = dict(archive.relationships().values())["officeDocument"]
    targets = archive.relationships(main)
    parts = {sheet.get("name"): targets.get(attribute(sheet, "id")) for sheet in archive.tree(main).iter("{*}sheet")}
    texts = [name for kind, name in targets.values() if kind == "sharedStrings" and name in archive]
    # Reading the styles within each text is slow.
    rich = any(_RICH.search(archive.read(name)) for name in texts)
    # A text in a struck cell may have parts that are not.
    rich = rich or any(kind == "styles" and _RICH.search(archive.read(name)) for kind, name in targets.values())
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=rich)
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible" or (part := parts[sheet.title]) is None:
            continue
        markup = archive.read(part[1])
        if markup.count(b"</v>") > errors.MAX_CELLS:
            raise errors.too_many_cells()
        # Some programs state a wrong size for the sheet.
        sheet.reset_dimensions()
        # Streaming a sheet does not report its merged cells.
        ranges = (range_boundaries(merge.decode()) for merge in _MERGE.findall(markup))
        merges = [(top, left, bottom, right) for left, top, right, bottom in ranges]
        inline = _inline_runs(archive.tree(part[1])) if _RICH.search(markup) else {}
        yield Sheet(sheet.title, _filled(sheet.iter_rows(), inline), merges, _uncalculated(markup), *_hidden(markup))


def _hidden(markup: bytes) -> tuple[list[range], list[range]]:
    """The rows and the columns."""
    found: dict[bytes, list[range]] = {b"row": [], b"col": []}
    for axis, attributes in _HIDDEN.findall(markup) if b"hidden=" in markup else ():
        if numbers := list(map(int, _NUMBERS.findall(attributes))):
            found[axis].append(range(min(numbers), max(numbers) + 1))
    return found[b"row"], found[b"col"]


def _uncalculated(markup: bytes) -> list[str]:
    """A formula of type "str" with an empty value did give one: an empty text."""
    return [
        place[1].decode()
        for attributes, empty_value in _BARE_FORMULA.findall(markup)
        if not (empty_value and b'"str"' in attributes) and (place := re.search(rb'\br="(\w+)"', attributes))
    ]


def _inline_runs(sheet: Element) -> dict[str, Runs]:
    """By cell. Streaming a sheet keeps the styles within shared texts only."""
    return {
        attribute(text.getparent(), "r"): [_inline_run(run) for run in text.iterfind("{*}r")]
        for text in sheet.iter("{*}is")
    }


def _inline_run(run: Element) -> tuple[str, bool]:
    strike = run.find("{*}rPr/{*}strike")
    is_struck = strike is not None and attribute(strike, "val") not in ("0", "false")
    text = "" if is_struck else run.findtext("{*}t") or ""
    return text, attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript"


def _filled(rows: Iterable[Iterable[Any]], inline: Mapping[str, Runs]) -> Iterator[CellValue]:
    for number, row in enumerate(rows):
        if number > 2**20:
            raise ValueError("more rows than a sheet can have")
        for cell in row:
            if cell.value is not None:
                font = cell.font
                is_bold, is_struck = cell.data_type == "s" and bool(font and font.b), bool(font and font.strike)
                content, runs = cell.value, inline.get(cell.coordinate, ()) if inline else ()
                if isinstance(content, list):
                    content, runs = str(content), [_run(part, is_struck) for part in content]
                pattern, is_error = cell.number_format or "", cell.data_type == "e"
                yield CellValue(cell.row, cell.column, content, pattern, is_bold, runs, is_struck, is_error)


def _run(part: Any, is_cell_struck: bool) -> tuple[str, bool]:
    """A part with no font of its own has the cell's."""
    if isinstance(part, str):
        return "" if is_cell_struck else part, False
    return "" if part.font.strike else str(part), part.font.vertAlign == "superscript"


def old_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd  # type: ignore[import-untyped]

    def values(sheet: Any) -> Iterator[CellValue]:
        for number, row in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(row, 1):
                is_error = cell.ctype == xlrd.XL_CELL_ERROR
                if cell.ctype == xlrd.XL_CELL_DATE:
                    moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                    content = moment.time() if cell.value < 1 else moment
                elif cell.ctype in (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_BOOLEAN):
                    content = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                elif is_error:
                    content = xlrd.error_text_from_code[cell.value]
                else:
                    continue
                style = book.xf_list[cell.xf_index]
                pattern, fonts = book.format_map.get(style.format_key), book.font_list
                starts = [
                    (0, style.font_index),
                    *sheet.rich_text_runlist_map.get((number - 1, column - 1), ()),
                    (None, 0),
                ]
                runs = [
                    ("" if fonts[font].struck_out else content[start:end], fonts[font].escapement == 1)
                    for (start, font), (end, _) in (pairwise(starts) if starts[2:] else ())
                ]
                is_struck = bool(fonts[style.font_index].struck_out)
                shown_as = pattern.format_str if pattern else ""
                yield CellValue(number, column, content, shown_as, False, runs, is_struck, is_error)

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise errors.encrypted() from None
        raise
    for sheet in book.sheets():
        if not sheet.visibility:
            merges = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
            rows, columns = (
                [range(index + 1, index + 2) for index, each in sorted(infos.items()) if each.hidden]
                for infos in (sheet.rowinfo_map, sheet.colinfo_map)
            )
            yield Sheet(sheet.name, values(sheet), merges, (), rows, columns)
