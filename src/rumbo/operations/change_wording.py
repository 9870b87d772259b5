"""How a record's fields and their values are named, in the terminal and on a page."""

from datetime import datetime, time
from typing import Any

from rumbo.language.decimals import decimal_text
from rumbo.messages import Message, current_language, say
from rumbo.operations.project_results import Absence, LinkInfo
from rumbo.project.hours import read_hours, write_hours
from rumbo.project.wording import stretch_text

WORDS = {
    "pending": Message("pending", "pendiente"),
    "in_progress": Message("in progress", "en progreso"),
    "blocked": Message("blocked", "bloqueada"),
    "done": Message("done", "completada"),
    "cancelled": Message("cancelled", "cancelada"),
    "confirmed": Message("confirmed", "confirmado"),
    "tentative": Message("tentative", "provisional"),
}
LABELS = {
    "title": Message("title", "título"),
    "name": Message("name", "nombre"),
    "status": Message("status", "estado"),
    "priority": Message("priority", "prioridad"),
    "assignees": Message("assignees", "responsables"),
    "needs": Message("needs", "necesita"),
    "days": Message("days", "días"),
    "hours": Message("hours", "horas"),
    "dates": Message("dates", "fechas"),
    "due": Message("due", "vence"),
    "not_before": Message("not before", "no antes de"),
    "pinned": Message("pinned", "fijada"),
    "actual_start": Message("started", "empezada"),
    "actual_finish": Message("finished", "terminada"),
    "links": Message("after", "después de"),
    "parent": Message("part of", "parte de"),
    "project": Message("project", "proyecto"),
    "tags": Message("tags", "etiquetas"),
    "description": Message("description", "descripción"),
    "evidence": Message("evidence", "evidencia"),
    "participants": Message("with", "con"),
    "tasks": Message("tasks", "tareas"),
    "place": Message("place", "lugar"),
    "busy": Message("busy", "ocupa"),
    "block": Message("work block", "bloque de trabajo"),
    "tz": Message("time zone", "zona horaria"),
    "repeat": Message("repeats", "se repite"),
    "skipped": Message("except", "salvo"),
    "series": Message("series", "serie"),
    "country": Message("holidays", "festivos"),
    "email": Message("e-mail", "correo"),
    "time_off": Message("time off", "ausencias"),
    "capacity": Message("capacity", "capacidad"),
}


def value_text(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return say("yes", "sí") if value else "no"
    if value is None or value in ("", [], {}):
        return "—"
    if isinstance(value, list | dict):
        return ", ".join(value_text(key, each) for each in (value.items() if isinstance(value, dict) else value))
    return _single_text(key, value)


def _single_text(key: str, value: Any) -> str:
    match key, value:
        case "assignees", (name, share):
            return name if share == 100 else f"{name} ({share}%)"
        case "needs", (name, amount):
            return name if amount == 1 else f"{name} ×{amount}"
        case "status", str():
            return str(WORDS[value])
        case "hours", str():
            return write_hours(read_hours(value), current_language())
        case "repeat", str():
            from rumbo.language.dates import describe_repeat

            return describe_repeat(value, current_language())
        case _, LinkInfo():
            return f"{value.task} {link_text(value)}".strip()
        case _, Absence():
            return str(stretch_text(value.start, value.end, value.start.time() == value.end.time() == time()))
        case _, float():
            return decimal_text(value)
        case _, datetime():
            return str(value.date())
    return " ".join(str(value).split())


def link_text(link: LinkInfo) -> str:
    how = f"{link.type.upper()}{link.lag:+}d" if link.lag else link.type.upper()
    return "" if how == "FS" else f"({how})"
