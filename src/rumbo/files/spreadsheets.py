"""Writing CSV files and Excel workbooks in which text stays text, however much it looks like a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

# A spreadsheet would run such text, unless an apostrophe comes first. Text that already has one gets another.
_LIKE_A_FORMULA = re.compile(r"'*[=+\-@＝＋－＠\s]")
_WIDEST_COLUMN = 50


@dataclass(frozen=True)
class LiveFormula:
    """The one kind of cell that a workbook works out. Only code writes its text."""

    text: str

    def __str__(self) -> str:
        return f"={self.text}"


def guarded(text: str) -> str:
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _LIKE_A_FORMULA.match(text) else text


def csv_bytes(rows: Iterable[Iterable[str]], delimiter: str = ",") -> bytes:
    """Of texts that are already `guarded`. With a byte order mark, without which Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def workbook_bytes(sheets: Iterable[tuple[str, Sequence[Sequence[Any]]]], *, wrap: bool = False) -> bytes:
    """Each sheet is a name and its rows, the headings first. With `wrap`, long texts take several lines."""
    import openpyxl  # type: ignore[import-untyped]
    from openpyxl.cell import WriteOnlyCell  # type: ignore[import-untyped]
    from openpyxl.styles import Alignment, Font  # type: ignore[import-untyped]
    from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]

    bold, wrapped = Font(bold=True), Alignment(wrap_text=True, vertical="top")

    def typed(sheet: Any, value: Any, is_heading: bool = False) -> Any:
        is_risky = isinstance(value, str) and value[:1] in "=+-@#"
        is_long = isinstance(value, float) and abs(value) > 0.01 and value != round(value, 4)
        if isinstance(value, LiveFormula):
            value, is_long = str(value), True
        if not (is_risky or is_heading or wrap):
            return value
        cell = WriteOnlyCell(sheet, value)
        if is_risky:  # Never a formula or an error, now or when the cell is edited.
            cell.data_type, cell.quotePrefix = "s", True
        if is_long:
            cell.number_format = "#,##0.00##"
        if is_heading:
            cell.font = bold
        if wrap:
            cell.alignment = wrapped
        return cell

    book = openpyxl.Workbook(write_only=True)
    for name, (header, *rows) in sheets:
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows) + 1}"
        for number, column in enumerate(zip(header, *rows[:200], strict=True), 1):
            width = max(len(str(cell or "")) for cell in column) + 4
            sheet.column_dimensions[get_column_letter(number)].width = min(width, _WIDEST_COLUMN)
        sheet.append([typed(sheet, heading, is_heading=True) for heading in header])
        for row in rows:
            sheet.append([typed(sheet, value) for value in row])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
