"""Writes a table to a file, in the format that its suffix names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from rumbo.atomic_write import save_file
from rumbo.files.spreadsheets import csv_bytes, guarded, workbook_bytes
from rumbo.messages import say, speaking
from rumbo.report.characters import one_line
from rumbo.workflows.batch import labels
from rumbo.workflows.batch.plan import Column
from rumbo.workflows.batch.table import Cell, Row, Table

if TYPE_CHECKING:
    from jinja2 import Template

SUFFIXES = (".csv", ".xlsx", ".html", ".json")

_LONGEST_IN_EXCEL = 32_000
# A number in either language, and no code: no leading zero, and no mark that might part thousands.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d?[1-9])?", re.ASCII)


def write_table(table: Table, path: Path) -> None:
    with speaking(table.language):
        save_file(path, _render(table, path.suffix.lower()))


def _render(table: Table, suffix: str) -> bytes:
    match suffix:
        case ".csv":
            return csv_bytes([t if _PLAIN_NUMBER.fullmatch(t) else guarded(t) for t in line] for line in _lines(table))
        case ".xlsx":
            sheets = {labels.TABLE: _lines(table), labels.SYNTHESIS: _synthesis_lines(table)}
            return workbook_bytes(
                ((str(name), [list(map(_for_excel, line)) for line in lines]) for name, lines in sheets.items()),
                wrap=True,
            )
        case ".html":
            return _page().render(table=table, labels=labels, say=say).encode()
        case _:
            return msgspec.json.format(msgspec.json.encode(table)) + b"\n"


def _lines(table: Table) -> Iterator[list[str]]:
    """A row's own cells come first. Each value is followed by what it rests on. An unread file has a line too."""
    has_text, has_routes = any(row.text and not row.fields for row in table.rows), any(row.route for row in table.rows)
    asked = [
        heading
        for column in table.columns
        for heading in (column.name, *(f"{column.name}: {name}" for name in _grounds(column, None)))
    ]
    own = _apart(table.headings, asked, "original")
    ours = (labels.ITEM, *[labels.TEXT] * has_text, *[labels.ROUTE] * has_routes, say("Notes", "Notas"))
    item, *between, notes = _apart(map(str, ours), [*own, *asked], "Rumbo")
    yield (headings := [item, *own, *between, *asked, notes])
    for row in table.rows:
        line = [row.item, *(row.fields.get(name, "") for name in table.headings)]
        line += ["" if row.fields else row.text or ""] * has_text + [row.route or ""] * has_routes
        for column in table.columns:
            cell = row.cells.get(column.name)
            line += [labels.value_of(cell), *(text or "" for text in _grounds(column, cell).values())]
        yield [*line, _notes(row)]
    for skipped in table.unreadable:
        yield [Path(skipped.source).name, *[""] * (len(headings) - 2), skipped.reason]


def _apart(headings: Iterable[str], others: Iterable[str], mark: str) -> list[str]:
    """With the mark on each that is also one of the others."""
    taken = {each.casefold() for each in others}
    return [f"{each} ({mark})" if each.casefold() in taken else each for each in headings]


def _grounds(column: Column, cell: Cell | None) -> dict[str, str | None]:
    cell = cell or Cell("not_found")
    if column.kind == "extracted":
        return {say("quote", "cita"): cell.quote, say("where", "lugar"): cell.locator}
    if column.kind == "judged":
        return {say("the model's reason", "motivo del modelo"): cell.reason}
    return {say("origin", "origen"): cell.value and say("written by the model", "redactado por el modelo")}


def _notes(row: Row) -> str:
    doubts = [f"{name}: {doubt}" for name, cell in row.cells.items() for doubt in labels.doubts_about(cell)]
    return " ".join(filter(None, [labels.note_on(row), *doubts]))


def _synthesis_lines(table: Table) -> Iterator[list[str]]:
    yield [str(labels.SYNTHESIS), say("Detail", "Detalle")]
    yield [say("Instruction", "Instrucción"), table.instruction]
    for title, lines in labels.parts_of(table.synthesis):
        yield from ([title, line] for line in lines)
    for column in table.columns:
        yield [f"{column.name} ({labels.KINDS[column.kind]})", f"{column.description} {labels.MEANINGS[column.kind]}"]


def _for_excel(text: str) -> str | float | None:
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    if len(text) > _LONGEST_IN_EXCEL:
        text = text[:_LONGEST_IN_EXCEL] + say(" [cut: Excel holds no more]", " [recortado: Excel no admite más]")
    return "\n".join(map(one_line, text.split("\n"))).strip() or None


@cache
def _page() -> "Template":
    from jinja2 import Environment, StrictUndefined

    from rumbo.report.html import content_policy

    page, style, script = (
        Path(__file__).with_name("templates").joinpath(name).read_text(encoding="utf-8")
        for name in ("table.html", "table.css", "table.js")
    )
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return jinja.from_string(page, {"policy": content_policy(style, script), "style": style, "script": script})
