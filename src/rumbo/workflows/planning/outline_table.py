"""An outline kept as a table: CSV, cells pasted from a spreadsheet, or Markdown."""

import re

from rumbo.errors import RumboError
from rumbo.exchange.omissions import Omissions
from rumbo.exchange.tables import headings
from rumbo.exchange.tables.dates import Dates
from rumbo.exchange.tables.table import Line as Row
from rumbo.exchange.tables.table import Table, find_header
from rumbo.files.delimited import read_rows
from rumbo.files.refusals import RefusedError
from rumbo.messages import say
from rumbo.workflows.plan_files import bad_plan
from rumbo.workflows.planning.details import Details, Line
from rumbo.workflows.planning.reader import Reader

_OWN = headings.Names(
    step=("Step|Steps", "Paso|Pasos"),
    title=("Goal|What|Action", "Meta|Objetivo|Qué|Acción"),
    description=("Reason|Why", "Motivo|Razón|Por qué"),
    kind=("Type", "Tipo"),
    after=("After|Needs", "Requiere"),
)
_DETAILS = {"assignees": "owners", "start": "not_before", "due": "due", "finish": "due", "date": "on", "after": "after"}
_DATES = ("start", "due", "finish", "date")
_UNITS = {"duration": "days"} | {unit: unit for unit in ("days", "hours", "weeks", "months", "minutes")}


def table_lines(text: str, reader: Reader) -> tuple[list[Line], list[str]] | None:
    """The steps, and the rows that name none; None unless the text has a row of headings."""
    try:
        rows = [Row(number, _cells(row)) for number, row in enumerate(read_rows(text.encode(errors="replace")), 1)]
    except RefusedError:  # An open quotation mark is no fault in a plain list.
        return None
    rows = [row for row in rows if any(re.search(r"\w", cell) for cell in row.cells.values())]
    header = find_header(rows, lambda heading: "title" if _field(heading) == "step" else _field(heading), "title")
    if not header and rows and _headings_in(rows[0]) > 2:
        raise bad_plan(
            "The table has no column for the steps. Head one with “Task”.",
            "La tabla no tiene una columna para los pasos. Pon «Tarea» como encabezado de una.",
        )
    if not header or _headings_in(header) < 2:
        return None
    table = Table(say("The outline", "La lista"), header, rows, _field)
    table.drop_totals(Omissions())
    title, key = ("title", "key" if "key" in table else "step") if "title" in table else ("step", "key")
    details, dates = Details(reader, trusting=False), Dates(table, _DATES)
    untitled = [", ".join(row.cells.values()) for row in table.lines if not table.text(row, title)]
    return [_line(table, row, title, key, details, dates) for row in table.lines if table.text(row, title)], untitled


def _line(table: Table, row: Row, title: str, key: str, details: Details, dates: Dates) -> Line:
    line = Line(row.number, re.sub(r"\.0?$", "", table.value(row, key).lower()))
    details.read(line, " ".join(table.text(row, title).split()))
    line.after = [] if "after" in table else line.after
    line.reasons += filter(None, [table.value(row, "description")])
    if (kind := table.value(row, "kind")) and not details.take(line, kind):
        line.unread.append(kind)
    for field, unit in _UNITS.items():
        value = table.value(row, field)
        if value and not (details.take_as("length", line, value) or details.take_as("length", line, f"{value} {unit}")):
            raise table.refusal(
                row,
                field,
                "is not a length of time. Write it like 3, “3 days” or “4 h”.",
                "no es una duración. Escríbela como 3, «3 días» o «4 h».",
                "bad_plan",
            )
    for field, name in _DETAILS.items():
        value = (field in _DATES and _exact(dates, row, field)) or table.value(row, field)
        value = re.sub(r"^(\d+)[.,]0+$", r"\1", value) if name == "after" else value
        if value and not details.take_as(name, line, value, is_explicit=True):
            if name != "owners":
                en, es = "is not a date. Write it like 2031-03-20.", "no es una fecha. Escríbela como 2031-03-20."
                raise table.refusal(row, field, en, es, "bad_plan")
            line.unread.append(value)
    return line


def _exact(dates: Dates, row: Row, field: str) -> str | None:
    """A date that its column does not settle is read, or refused, as if it had been typed."""
    try:
        return dates.exact(row, field)
    except RumboError:
        return None


def _headings_in(row: Row) -> int:
    return sum(_field(heading) is not None for heading in row.cells.values())


def _cells(row: list[str]) -> dict[int, str]:
    return {column: cell.strip() for column, cell in enumerate(row) if cell.strip()}


def _field(heading: str) -> str | None:
    if re.search(r"\d|^[-*+•]", heading):  # A line of a list, cut at its commas.
        return None
    return "key" if heading == "#" else _OWN(heading) or headings.task_or_title(heading)
