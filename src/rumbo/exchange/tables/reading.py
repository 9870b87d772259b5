"""Sheets of text as a project: tasks, and by their names the sheets of people, resources, events and projects."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from rumbo.errors import RumboError
from rumbo.exchange.omissions import Omissions
from rumbo.exchange.rows import Contents, EventRow, PersonRow, ProjectRow, ResourceRow
from rumbo.exchange.tables import ganttproject, headings
from rumbo.exchange.tables.cells import flag, split_items
from rumbo.exchange.tables.dates import Dates
from rumbo.exchange.tables.table import Line, Table, find_header
from rumbo.exchange.tables.tasks import read_tasks
from rumbo.messages import Message

SECTIONS: dict[str, tuple[type, headings.Names]] = {
    "people": (PersonRow, headings.PEOPLE),
    "resources": (ResourceRow, headings.RESOURCES),
    "events": (EventRow, headings.EVENTS),
    "projects": (ProjectRow, headings.PROJECTS),
}
_LISTS = ("time_off", "participants", "tasks", "skipped", "extra")


def read_sheets(
    sheets: Mapping[str, Sequence[Line]], name: str, country: str | None, omissions: Omissions
) -> tuple[Contents, list[Message]]:
    """Where a sheet is called Tasks, no other is taken for tasks."""
    contents = Contents()
    kinds = {sheet: headings.SHEETS(sheet) if len(sheets) > 1 else None for sheet in sheets}
    usual = None if "tasks" in kinds.values() else "tasks"
    read: list[str] = []
    for sheet, lines in sheets.items():
        place, kind = f"{name}, {sheet}" if len(sheets) > 1 else name, kinds[sheet] or usual
        lines, people = ganttproject.without_people(lines)
        contents.people += people
        if kind == "tasks" and (header := find_header(lines, headings.task_or_title, "title")):
            table = Table(place, header, lines, headings.task_field, country)
            # A lone "Name" heads all sorts of lists.
            if not read or kinds[sheet] or "title" in table:
                read_tasks(table, contents, omissions)
                read.append(sheet)
        elif kind in SECTIONS:
            names = SECTIONS[kind][1]
            if header := find_header(lines, names, "title" if kind == "events" else "name"):
                _read_section(Table(place, header, lines, names, country), kind, contents, omissions)
                read.append(sheet)
        if lines and sheet not in read:
            omissions.kind(f"the sheet “{sheet}”", f"la hoja «{sheet}»")
    if not read:
        raise RumboError(
            "bad_file",
            f"{name} has no column of task titles. Head one with “Title”, “Task” or “Name”.",
            f"{name} no tiene una columna de títulos de tareas. Encabeza una con «Título», «Tarea» o «Nombre».",
        )
    return contents, omissions.messages()


def _read_section(table: Table, section: str, contents: Contents, omissions: Omissions) -> None:
    kind, names = SECTIONS[section]
    dates = Dates(table, ("start", "end"))
    for line in table.lines:
        values = {field: _value(table, line, field, dates) for field in names.fields if table.text(line, field)}
        if not values.keys() & {"name", "title"}:
            omissions.note("Rows with no title were left out", "Se omiten las filas sin título", str(line.number))
            continue
        try:
            getattr(contents, section).append(msgspec.convert(values, kind, strict=False))
        except msgspec.ValidationError as error:
            field = next(field for field in values if f"$.{field}" in str(error))
            raise table.refusal(line, field, "is not valid there.", "no es un valor válido ahí.") from None
    table.list_unused(omissions)


def _value(table: Table, line: Line, field: str, dates: Dates) -> Any:
    text = table.text(line, field)
    if field == "time_off":
        ranges = [item.split("..") for item in split_items(text)]
        return [{"start": each[0], "end": each[1]} if len(each) == 2 else each[0] for each in ranges]
    if field in _LISTS:
        return split_items(text)
    if field in ("start", "end"):
        return dates.text(line, field)
    if field in ("block", "private"):
        return flag(table, line, field)
    return table.raw(line, field) if field == "description" else text
