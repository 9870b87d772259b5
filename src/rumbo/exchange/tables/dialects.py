"""What is particular to the CSV files of GanttProject and Todoist."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rumbo.exchange.omissions import Omissions
from rumbo.exchange.rows import PersonRow, SourceRow
from rumbo.exchange.tables import headings
from rumbo.exchange.tables.cells import Dates
from rumbo.exchange.tables.table import SheetRow, SheetTable
from rumbo.exchange.vocabulary import add_to_description, plain

_OWN_HEADINGS = {"coordinator", "outline number", "completion", "coordinador", "antecesores", "numero de esquema"}
_ROLE = {"default role", "rol predeterminado", "funcion predeterminada", "rol por defecto", "funcion"}
_LINK = re.compile(r"(?<![^;,\s])(\d+)-(FS|SS|FF|SF)(?:[=>]P(-?)(\d+)D)?(?![^;,\s])")


def is_ganttproject_table(table: SheetTable) -> bool:
    names = {plain(text) for text in table.headings.values()}
    has_its_dates = "begin date" in names or {"fecha de inicio", "fecha de fin"} <= names
    return has_its_dates and "id" in names and ("begin date" in names or bool(names & _OWN_HEADINGS))


def ganttproject_links(cell: str) -> str:
    """ "3-SS=P2D" is "3 SS+2d"."""
    return _LINK.sub(lambda link: f"{link[1]} {link[2]}{link[3] or '+'}{link[4] or 0}d", cell)


def without_people(lines: Sequence[SheetRow]) -> tuple[list[SheetRow], list[PersonRow]]:
    """The lines above the table of people, if there is one, and those people."""
    for position, line in enumerate(lines):
        if position and line.cells.get(0, "").strip() == "ID" and _ROLE & {*map(plain, line.cells.values())}:
            table = SheetTable("", line, lines, headings.PEOPLE)
            named = (each for each in table.lines if table.text(each, "name"))
            people = [PersonRow(table.text(each, "name"), email=table.text(each, "email") or None) for each in named]
            return list(lines[:position]), people
    return list(lines), []


_LABEL = re.compile(r"(?:^|\s)@([^\s@]+)")


@dataclass
class TodoistRow:
    line: SheetRow
    section: str
    typed_dates: dict[str, str]
    comments: list[str] = field(default_factory=list)


def todoist_outline(table: SheetTable) -> dict[int, TodoistRow]:
    """Leaves only the tasks in the table, and returns what surrounded each, by row number."""
    entries: list[TodoistRow] = []
    section = ""
    for line in table.lines:
        kind, content = plain(table.text(line, "type")), table.text(line, "title")
        if kind == "section":
            section = content
        elif kind == "note" and entries:
            entries[-1].comments.append(content)
        elif kind in ("task", ""):
            entries.append(TodoistRow(line, section, {name: table.value(line, name) for name in ("date", "due")}))
        elif kind not in ("meta", "note", "project note"):
            raise table.refusal(line, "type", "should be task, section or note.", "debería ser task, section o note.")
    table.lines = [entry.line for entry in entries]
    return {entry.line.number: entry for entry in entries}


def todoist_person(text: str) -> str:
    """Of "Evan (14781400)", the name."""
    return re.sub(r"\(\d+\)$", "", text).strip()


def complete_todoist_row(row: SourceRow, entry: TodoistRow, dates: Dates, omissions: Omissions) -> None:
    row.tags = list(filter(None, [entry.section, *_LABEL.findall(row.title)])) or None
    row.title = _LABEL.sub("", row.title).strip() or row.title
    row.given |= {"tags", "description", "start", "due"}
    day, deadline = dates.exact(entry.line, "date"), dates.exact(entry.line, "due")
    row.start, row.due = (day, deadline) if deadline else (None, day)
    for name, exact in (("date", day), ("due", deadline)):
        if entry.typed_dates[name] and not exact:
            add_to_description(row, f"Todoist: {entry.typed_dates[name]}")
            omissions.note(
                "Dates that repeat or have no year were kept in the description",
                "Las fechas que se repiten o no llevan año quedan en la descripción",
                entry.typed_dates[name],
            )
    for comment in entry.comments:
        add_to_description(row, comment)
