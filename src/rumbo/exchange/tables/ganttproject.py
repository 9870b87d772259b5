"""What is particular to GanttProject's CSV: people under "Resources", a second table of them, and its links."""

import re
from collections.abc import Sequence

from rumbo.exchange.rows import PersonRow
from rumbo.exchange.tables import headings
from rumbo.exchange.tables.table import Line, Table
from rumbo.exchange.vocabulary import plain

_OWN_HEADINGS = {"coordinator", "outline number", "completion", "coordinador", "antecesores", "numero de esquema"}
_ROLE = {"default role", "rol predeterminado", "funcion predeterminada", "rol por defecto", "funcion"}
_LINK = re.compile(r"(?<![^;,\s])(\d+)-(FS|SS|FF|SF)(?:[=>]P(-?)(\d+)D)?(?![^;,\s])")


def is_its_table(table: Table) -> bool:
    names = {plain(text) for text in table.headings.values()}
    has_its_dates = "begin date" in names or {"fecha de inicio", "fecha de fin"} <= names
    return has_its_dates and "id" in names and ("begin date" in names or bool(names & _OWN_HEADINGS))


def links_as_typed(cell: str) -> str:
    """ "3-SS=P2D" is "3 SS+2d"."""
    return _LINK.sub(lambda link: f"{link[1]} {link[2]}{link[3] or '+'}{link[4] or 0}d", cell)


def without_people(lines: Sequence[Line]) -> tuple[list[Line], list[PersonRow]]:
    """The lines above the table of people, if there is one, and those people."""
    for position, line in enumerate(lines):
        if position and line.cells.get(0, "").strip() == "ID" and _ROLE & {*map(plain, line.cells.values())}:
            table = Table("", line, lines, headings.PEOPLE)
            named = (each for each in table.lines if table.text(each, "name"))
            people = [PersonRow(table.text(each, "name"), email=table.text(each, "email") or None) for each in named]
            return list(lines[:position]), people
    return list(lines), []
