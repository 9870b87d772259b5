"""How a record's fields, their values and a change to them are put in words, for every interface."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any, NamedTuple

from rumbo.language.decimals import decimal_text
from rumbo.language.money import AMOUNTS, money_text
from rumbo.messages import Message, current_language, say
from rumbo.operations.project.results import Absence, ChangeInfo, LinkInfo, RangeInfo
from rumbo.project.labels import day_text, stretch_text
from rumbo.project.records import PLAIN_FIELDS
from rumbo.project.workdays import read_hours, write_hours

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
    "meaning": Message("read as", "se entiende"),
    "checked": Message("checked by code", "la comprueba el código"),
    "status": Message("status", "estado"),
    **{each.name: each.plain.label for each in PLAIN_FIELDS if not each.plain.multiline},
    "assignees": Message("assignees", "responsables"),
    "needs": Message("needs", "necesita"),
    "days": Message("days", "días"),
    "hours": Message("hours", "horas"),
    "range": Message("range", "rango"),
    "dates": Message("dates", "fechas"),
    "due": Message("due", "vence"),
    "not_before": Message("not before", "no antes de"),
    "floor": Message("levelled from", "nivelada desde"),
    "forecast": Message("forecast", "previsión"),
    "pinned": Message("pinned", "fijada"),
    "actual_start": Message("started", "empezada"),
    "actual_finish": Message("finished", "terminada"),
    "percent": Message("progress", "avance"),
    "remaining": Message("days left", "días restantes"),
    "reported": Message("as of", "a fecha de"),
    "links": Message("after", "después de"),
    "parent": Message("part of", "parte de"),
    "project": Message("project", "proyecto"),
    "tags": Message("tags", "etiquetas"),
    **{each.name: each.plain.label for each in PLAIN_FIELDS if each.plain.multiline},
    "evidence": Message("evidence", "evidencia"),
    "task": Message("task", "tarea"),
    "text": Message("text", "texto"),
    "participants": Message("with", "con"),
    "tasks": Message("tasks", "tareas"),
    "exempt": Message("not for", "salvo"),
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
    "rate": Message("hourly rate", "tarifa por hora"),
    "budget": Message("budget", "presupuesto"),
    "capacity": Message("capacity", "capacidad"),
}
_BY_ID = ("links", "tasks", "parent", "series")
_AS_USUAL = (
    ("status", "pending"),
    ("status", "confirmed"),
    ("busy", True),
    ("checked", True),
    *((each.name, each.default) for each in PLAIN_FIELDS if not each.is_clearable),
)
_MULTILINE = {each.name for each in PLAIN_FIELDS if each.plain.multiline}


class Difference(NamedTuple):
    """`before` is None for a record that was added or removed whole."""

    key: str
    before: str | None
    after: str

    @property
    def label(self) -> str:
        return str(LABELS[self.key])


class DateWording:
    """As the terminal writes days and times. Pages have their own way."""

    def day(self, day: date) -> str:
        return str(day)

    def days(self, first: date, last: date | None) -> str:
        return " – ".join(dict.fromkeys(str(day_text(each)) for each in (first, last or first)))

    def stretch(self, start: datetime, end: datetime, all_day: bool) -> str:
        return str(stretch_text(start, end, all_day))

    def absence(self, away: Absence) -> str:
        return self.stretch(away.start, away.end, away.start.time() == away.end.time() == time())


def differences(change: ChangeInfo, dates: DateWording, *, with_titles: bool) -> list[Difference]:
    """Every field that the change sets, uncut: it is what a person approves. A new record's defaults go unsaid."""
    titles = change.titles if with_titles else None
    if change.action == "changed":
        before, after = (_readable(each, dates, titles) for each in (change.before, change.after))
        # Two tasks of one title read alike, and are yet a change.
        swapped = {key for key in _BY_ID if change.before.get(key) != change.after.get(key)}
        return [
            Difference(key, before[key], after[key]) for key in after if before[key] != after[key] or key in swapped
        ]
    whole = change.after or change.before
    unsaid = {"title", "name", *(key for key, usual in _AS_USUAL if whole.get(key) == usual)}
    if whole.get("text") == change.name:
        unsaid.add("text")
    if whole.get("meaning") == change.name:
        unsaid.add("meaning")
    if "end" in whole and str(whole["start"].tzinfo) == whole.get("tz"):
        unsaid.add("tz")
    return [Difference(key, None, text) for key, text in _readable(whole, dates, titles).items() if key not in unsaid]


def _readable(values: dict[str, Any], dates: DateWording, titles: Mapping[str, str] | None) -> dict[str, str]:
    values = values | _titled(values, titles) if titles is not None else dict(values)
    if "shares" in values:
        values["assignees"] = values["shares"]
    if "end" in values:
        values["dates"] = dates.stretch(values["start"], values["end"], values.get("all_day", False))
    elif "finish" in values:
        values["dates"] = values["start"] and dates.days(values["start"], values["finish"])

    def text(key: str, value: Any) -> str:
        if key in _MULTILINE and value:  # Its line breaks are part of it.
            return str(value)
        if key == "time_off" and value:
            return ", ".join(map(dates.absence, value))
        return dates.day(value) if type(value) is date else value_text(key, value)

    return {key: text(key, values[key]) for key in LABELS if key in values}


def _titled(values: dict[str, Any], titles: Mapping[str, str]) -> dict[str, Any]:
    def title(id_: str) -> str:
        return titles.get(id_) or say("(since removed)", "(ya no existe)")

    titled: dict[str, Any] = {key: title(values[key]) for key in ("parent", "series", "task") if values.get(key)}
    titled |= {key: list(map(title, values[key])) for key in ("tasks", "exempt") if key in values}
    if "links" in values:
        titled["links"] = [replace(link, task=title(link.task)) for link in values["links"]]
    return titled


def value_text(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return say("yes", "sí") if value else "no"
    if value is None or value in ("", [], {}):
        return "—"
    if isinstance(value, list | dict):
        return ", ".join(value_text(key, each) for each in (value.items() if isinstance(value, dict) else value))
    return money_text(value) if key in AMOUNTS else _single_text(key, value)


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
        case "percent", _:
            return say(f"{decimal_text(value)}%", f"{decimal_text(value)} %")
        case _, RangeInfo():
            return f"{decimal_text(value.low)}–{decimal_text(value.high)} {LABELS['days']}"
        case _, LinkInfo():
            return f"{value.task} {link_text(value)}".strip()
        case _, Absence():
            return DateWording().absence(value)
        case _, float():
            return decimal_text(value)
        case _, datetime():
            return str(value.date())
    return " ".join(str(value).split())


def link_text(link: LinkInfo) -> str:
    how = f"{link.type.upper()}{link.lag:+}d" if link.lag else link.type.upper()
    return "" if how == "FS" else f"({how})"
