"""Other tools' words for a task's status and priority, and their looser rules for its text."""

from functools import lru_cache

from rumbo.errors import RumboError
from rumbo.exchange.rows import TaskRow
from rumbo.language.words import words
from rumbo.messages import cut_short
from rumbo.project.progress import read_status
from rumbo.project.records import Status
from rumbo.project.rules import LONGEST_NAME, LONGEST_TEXT

UNTITLED = "(?)"
"""In no language, so that a file gives the same titles whoever imports it."""

_STATUSES: dict[Status, str] = {
    "pending": "open|new|backlog|not started|reopened|planned|ready|selected for development|abierta|abierto|nueva|"
    "nuevo|sin empezar|sin iniciar|sin comenzar|no iniciada|no iniciado|no comenzada|tareas por hacer|pendientes|"
    "reabierta|planificada|planificado",
    "in_progress": "active|ongoing|wip|review|in review|code review|testing|in testing|qa|working on it|en proceso|"
    "en marcha|en revision|en pruebas|en desarrollo|haciendo|iniciada|iniciado|empezada",
    "blocked": "on hold|waiting|stuck|paused|en espera|en pausa|detenida|detenido|bloqueadas",
    "done": "complete|closed|resolved|finished|finalizada|finalizado|finalizadas|listo|lista|cerrada|cerrado|resuelta|"
    "resuelto|completa|completo|completadas|hechas|terminadas|realizada|realizado",
    "cancelled": "won t do|wont do|won t fix|wontfix|rejected|declined|duplicate|discarded|abandoned|no se hara|"
    "descartada|descartado|rechazada|rechazado|anulada|anulado|duplicada|duplicado",
}
_PRIORITIES = {
    1: "1|p0|p1|h|high|highest|very high|urgent|critical|blocker|alta|alto|la mas alta|mas alta|muy alta|urgente|"
    "critica|critico|bloqueante",
    2: "2|p2|m|medium|normal|major|important|media|medio|mediana|importante",
    3: "3|4|5|p3|p4|p5|l|low|lowest|very low|minor|trivial|none|baja|bajo|la mas baja|mas baja|muy baja|menor|ninguna",
}
_STATUS_OF = {word: status for status, spellings in _STATUSES.items() for word in spellings.split("|")}
_PRIORITY_OF = {word: level for level, spellings in _PRIORITIES.items() for word in spellings.split("|")}


def plain(text: str) -> str:
    """Its words alone, without case, accents or punctuation."""
    return " ".join(words(text))


@lru_cache(maxsize=1000)
def status_called(text: str) -> Status | None:
    try:
        return _STATUS_OF.get(plain(text)) or read_status(text)
    except RumboError:
        return None


def priority_called(text: str) -> int | None:
    """Of "1 - High", the word decides."""
    name = plain(text).removesuffix(" 0")
    return _PRIORITY_OF.get(name) or _PRIORITY_OF.get(name.partition(" ")[2])


def add_to_description(row: TaskRow, text: str) -> None:
    row.description = f"{row.description}\n\n{text}" if row.description else text


def fit_title(row: TaskRow) -> None:
    """A title that is too long is kept whole in the description."""
    row.title = row.title.strip() or UNTITLED
    if LONGEST_NAME < len(row.title) <= LONGEST_TEXT:
        add_to_description(row, row.title)
        row.title = cut_short(row.title, LONGEST_NAME)
