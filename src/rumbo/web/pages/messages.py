"""Messages as a page shows them. They are written for the terminal, with its commands, options, variables and ids.

Each of those is given the name that it has on a page. Advice that has none is left out, so a new message is safe
before it is listed here. What only the server's operator can set keeps its name.
"""

import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from datetime import date
from typing import Any

import msgspec

from rumbo.messages import Message, quoted
from rumbo.operations.project import snapshot
from rumbo.web.pages.formatting import week_day


def _field(en: str, es: str) -> Message:
    return Message(quoted(en).en, quoted(es).es)


def _settings(en: str, es: str) -> Message:
    return Message(f"Settings › {en}", f"Ajustes › {es}")


_MODEL, _SEARCH, _PEOPLE = (
    _settings("Model", "Modelo"),
    _settings("Search", "Búsqueda"),
    _settings("People", "Personas"),
)
_KEY, _ADDRESS = Message("the key", "la clave"), Message("the address", "la dirección")
_PLACES = {
    "setup": _MODEL,
    "notice (?:on|server)": _settings("Notices", "Avisos"),
    "calendar connect": _settings("Calendars", "Calendarios"),
    "rule (?:add|list|remove)": Message("Projects", "Proyectos"),
    "person (?:add|edit|list|closed)": _PEOPLE,
    "history": Message("History", "Historial"),
    "event list": Message("Calendar", "Calendario"),
}
_OPTIONS = {
    "scope one": _field("This one", "Solo este"),
    "scope following": _field("This and the following", "Este y los siguientes"),
    "scope all": _field("The whole series", "Toda la serie"),
    "clear repeat": Message("an empty “Repeats”", "«Se repite» vacío"),
    "start": _field("Start", "Inicio"),
    "days": _field("Working days", "Días laborables"),
    "remaining": _field("Days left", "Días que quedan"),
    "percent": _field("Per cent done", "Porcentaje hecho"),
    "range": _field("Range of days", "Rango de días"),
    "hours": _field("Hours", "Horas"),
    "minutes": _field("Minutes", "Minutos"),
    "repeat": _field("Repeats", "Se repite"),
    "all-day": _field("All day", "Todo el día"),
    "after": _field("Waits for", "Espera a"),
    "task": _field("About the task", "Sobre la tarea"),
    "user": _field("User", "Usuario"),
    "name": _field("Name", "Nombre"),
    "docs": _field("Documents", "Documentos"),
    "column": _field("Columns", "Columnas"),
    "since": _field("Web sources since", "Fuentes web desde"),
    "by row": _field("An item is: a table's row", "Un elemento es: una fila"),
    "max-usd": Message("limit in dollars", "límite en dólares"),
    "max-tokens": Message("limit in tokens", "límite de tokens"),
    "max-calls": Message("limit in calls", "límite de llamadas"),
    "max-seconds": Message("limit in seconds", "límite en segundos"),
}
_VARIABLES = {
    r"\w*(?:TAVILY|BRAVE|OPENALEX)\w*_KEY": (_KEY, _SEARCH),
    r"[A-Z_]+_API_KEY|AWS_BEARER_TOKEN_BEDROCK": (_KEY, _MODEL),
    r"[A-Z_]+_(?:BASE_URL|API_URL|API_BASE)|OLLAMA_HOST|AZURE_OPENAI_ENDPOINT": (_ADDRESS, _MODEL),
    "RUMBO_SEARXNG_URL": (_ADDRESS, _SEARCH),
    "RUMBO_CONTACT": (_field("Your contact", "Tu contacto"), _SEARCH),
    "RUMBO_FETCH_ALLOW": (_field("Private sites that may be read", "Sitios privados que se pueden leer"), _SEARCH),
    "RUMBO_EMBEDDINGS": (_field("Search by meaning", "Búsqueda por significado"), _SEARCH),
    "RUMBO_COUNTRY": (_field("Public holidays", "Festivos"), _PEOPLE),
}


def _renamings() -> Iterator[tuple[str, Message]]:
    """Patterns in either language, each with what a page says instead. The longer ones come first."""
    yield r".*rumbo setup.*RUMBO_MODEL.*", Message(f"Choose one in {_MODEL.en}.", f"Elige uno en {_MODEL.es}.")
    yield r"(?:with|con) .rumbo setup. \(RUMBO_EMBEDDINGS\)", Message(f"in {_SEARCH.en}", f"en {_SEARCH.es}")
    yield r"(?:Say where|Indica adónde): --to .*", Message("Fill in where they should go.", "Indica adónde deben ir.")
    for name, place in _PLACES.items():
        command = rf"(?:[“«]rumbo {name}[^”»]*[”»]|rumbo {name}(?![^ .]))"
        yield rf"\b(?:with|con):? {command}", Message(f"in {place.en}", f"en {place.es}")
        yield command, place
    for name, label in _OPTIONS.items():
        yield rf"(?<![\w-])--{name}(?![\w-])", label
    for name, (label, place) in _VARIABLES.items():
        yield rf"(?<=Indícala en )(?:{name})\b", place
        # One that "is set" comes from the server's environment, and can be changed only there.
        variable = rf"\b(?:{name})\b(?! is set| está)(?: in the environment| en el entorno)?"
        yield variable, Message(f"{label.en} in {place.en}", f"{label.es} en {place.es}")
    yield r"\b(?:[Rr]un|[Ll]a ejecución) [0-9a-f]{10}\b", Message("this run", "esta ejecución")
    yield (
        r"Undo c-\d+ first|Deshaz antes c-\d+",
        Message("undo the later change first", "deshaz antes el cambio posterior"),
    )
    yield r"\b(?:the preview |la vista previa )?c-\d+\b", Message("this change", "este cambio")
    yield r" \([ejprt]-\d+\)", Message("", "")
    yield r"\b(?:la )?(?:rule|regla) [uj]-\d+(?=:)", Message("the rule", "la regla")
    yield r"^e-\d+(?= )", Message("this event", "este evento")
    yield r"Run the command again|Repite la orden", Message("Try again", "Vuelve a intentarlo")
    yield r"upload:[0-9a-f]{32}(?:, upload:[0-9a-f]{32})*", Message("the uploaded files", "los archivos subidos")


_RENAMED = [(re.compile(pattern), name) for pattern, name in _renamings()]
_TERMINAL = re.compile(r"(?<![\w/.-])(?:rumbo (?=[a-z]{3})|--(?!public-url|port\b|host\b)(?=[a-z]))")
_ALTERNATIVE = re.compile(r"([,;]? (?:or|o|u|then|y luego)[ :])")
_OWN_WORDS = re.compile(r"“(?!rumbo )[^”]*”|«(?!rumbo )[^»]*»")
_HIDDEN = re.compile(r"\0(\d+)\0")
_SENTENCE_END = re.compile(r"((?<=[.?])[ ]+(?=[A-ZÁÉÍÓÚÑ¿“«\0]|--)|\n)")
_DAY = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|lun|mar|mié|jue|vie|sáb|dom) (\d{4}-[01]\d-[0-3]\d)")
_HOLD_MESSAGES = ("error", "message", "warnings", "waiting", "checks", "detail")


def for_page(message: str) -> str:
    """What is in quotation marks is the person's own, and stays as it is."""
    own: list[str] = []

    def hidden(found: re.Match[str]) -> str:
        own.append(found[0])
        return f"\0{len(own) - 1}\0"

    text = _DAY.sub(_day, _OWN_WORDS.sub(hidden, message.replace("\0", "")))
    first, *rest = _SENTENCE_END.split(text)
    advice = ((gap, _followable(_renamed(sentence))) for gap, sentence in zip(rest[::2], rest[1::2], strict=True))
    opening = _followable(_renamed(first)) or _TERMINAL.sub("", _renamed(first))
    text = opening + "".join(gap + sentence for gap, sentence in advice if sentence)
    return _HIDDEN.sub(lambda found: own[int(found[1])], text)


def answer_for_page(answer: Any) -> Any:
    """An operation's JSON, with its refusal and its warnings as a page shows them."""
    if is_dataclass(answer):
        answer = msgspec.to_builtins(answer, enc_hook=str)
    if isinstance(answer, dict):
        return {key: answer_for_page(value) if key in _HOLD_MESSAGES else value for key, value in answer.items()}
    if isinstance(answer, list | tuple):
        return [answer_for_page(each) for each in answer]
    return for_page(answer) if isinstance(answer, str) else answer


def _renamed(sentence: str) -> str:
    renamed = sentence
    for pattern, name in _RENAMED:
        renamed = pattern.sub(str(name), renamed)
    return renamed if renamed[:2] == sentence[:2] else renamed[0].upper() + renamed[1:]


def _followable(sentence: str) -> str:
    """The sentence up to its first alternative that needs a terminal. Empty if it begins with one."""
    if not (found := _TERMINAL.search(sentence)):
        return sentence
    kept = "".join(_ALTERNATIVE.split(sentence[: found.start()])[:-2])
    return kept and f"{kept}."


def _day(found: re.Match[str]) -> str:
    try:
        return week_day(date.fromisoformat(found[1]), snapshot.current_time().date())
    except ValueError:
        return found[0]
