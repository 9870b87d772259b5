"""Where each command is declared, so that a command imports only its own module."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rumbo.operations.core.declaration import Operation


class Entry(NamedTuple):
    module: str
    en: str
    es: str


CATALOG = {
    "research": Entry(
        "rumbo.operations.runs.research", "Plan and write a cited report", "Planifica y escribe un informe con citas"
    ),
    "plan": Entry(
        "rumbo.operations.runs.plan", "Turn a goal into checked steps", "Convierte una meta en pasos revisados"
    ),
    "batch": Entry(
        "rumbo.operations.runs.batch", "One instruction over many documents", "Una instrucción para muchos documentos"
    ),
    "retry": Entry(
        "rumbo.operations.runs.batch", "Redo the failed items of a batch", "Repite los elementos fallidos de un lote"
    ),
    "runs": Entry(
        "rumbo.operations.runs.lifecycle",
        "Approve, resume, revise and export runs",
        "Aprueba, reanuda, revisa y exporta",
    ),
    "find": Entry("rumbo.operations.find", "Find passages in your documents", "Busca pasajes en tus documentos"),
    "documents": Entry(
        "rumbo.operations.documents.reading", "List the documents in a folder", "Enumera los documentos de una carpeta"
    ),
    "read": Entry(
        "rumbo.operations.documents.reading",
        "Read a document's outline or pages",
        "Lee el índice o las páginas de un documento",
    ),
    "verify": Entry(
        "rumbo.operations.documents.verify", "Check a report against its sources", "Coteja un informe con sus fuentes"
    ),
    "check": Entry(
        "rumbo.operations.documents.verify", "Check one claim against a text", "Coteja una afirmación con un texto"
    ),
    "calculate": Entry(
        "rumbo.operations.documents.calculations",
        "Work out figures from your documents",
        "Calcula con cifras de tus documentos",
    ),
    "ask": Entry("rumbo.assistant.conversations", "Ask the assistant for something", "Pide algo al asistente"),
    "chat": Entry("rumbo.assistant.conversations", "Talk with the assistant", "Conversa con el asistente"),
    "conversation": Entry("rumbo.assistant.conversations", "Earlier conversations", "Conversaciones anteriores"),
    "memory": Entry("rumbo.assistant.memories", "What the assistant remembers", "Lo que recuerda el asistente"),
    "status": Entry(
        "rumbo.operations.scheduling.status", "What is late, at risk and next", "Qué va tarde, qué peligra y qué sigue"
    ),
    "task": Entry("rumbo.operations.project.tasks", "Add, edit and finish tasks", "Crea, edita y termina tareas"),
    "event": Entry("rumbo.operations.project.events", "Add, edit and list events", "Crea, edita y consulta eventos"),
    "person": Entry(
        "rumbo.operations.project.people", "People, their hours and time off", "Personas, horarios y ausencias"
    ),
    "resource": Entry(
        "rumbo.operations.project.resources", "Rooms and equipment that tasks share", "Salas y equipos compartidos"
    ),
    "project": Entry(
        "rumbo.operations.project.projects", "Projects that share people", "Proyectos que comparten personas"
    ),
    "schedule": Entry(
        "rumbo.operations.scheduling.schedule",
        "Level the plan so nobody is overbooked",
        "Nivela el plan sin sobrecargar a nadie",
    ),
    "what-if": Entry(
        "rumbo.operations.scheduling.schedule",
        "Try a delay or an absence, unsaved",
        "Prueba un retraso o una ausencia sin guardar",
    ),
    "gantt": Entry("rumbo.operations.scheduling.schedule", "Chart the plan", "Dibuja el plan"),
    "free": Entry(
        "rumbo.operations.project.events", "Find times that suit everyone", "Busca huecos que valgan para todos"
    ),
    "when": Entry(
        "rumbo.operations.scheduling.when", "Show how a date phrase is read", "Muestra cómo se lee una fecha"
    ),
    "confirm": Entry("rumbo.operations.project.changes", "Apply a previewed change", "Aplica un cambio previsualizado"),
    "preview": Entry("rumbo.operations.previews", "Changes that wait for a yes", "Cambios que esperan un sí"),
    "undo": Entry("rumbo.operations.project.changes", "Undo a change", "Deshace un cambio"),
    "history": Entry("rumbo.operations.project.changes", "Who changed what, and when", "Quién cambió qué y cuándo"),
    "import": Entry(
        "rumbo.operations.project.transfer", "Import a project from a file", "Importa un proyecto de un archivo"
    ),
    "export": Entry(
        "rumbo.operations.project.transfer", "Export a project to a file", "Exporta un proyecto a un archivo"
    ),
    "sync": Entry("rumbo.operations.sync.sync", "Sync with your calendars", "Sincroniza con tus calendarios"),
    "calendar": Entry("rumbo.operations.sync.calendars", "Connect outside calendars", "Conecta calendarios externos"),
    "serve": Entry("rumbo.web.serving", "Open the web app and its API", "Abre la aplicación web y su API"),
    "mcp": Entry("rumbo.mcp.stdio", "Serve these operations over MCP", "Sirve estas operaciones por MCP"),
    "worker": Entry("rumbo.operations.worker", "Work on a server's queued runs", "Atiende la cola de un servidor"),
    "account": Entry("rumbo.operations.accounts.accounts", "Who may use the server", "Quién puede usar el servidor"),
    "token": Entry("rumbo.operations.accounts.accounts", "Tokens for the server", "Claves de acceso al servidor"),
    "backup": Entry(
        "rumbo.operations.admin.backups", "Save all the data to a file", "Guarda todos los datos en un archivo"
    ),
    "restore": Entry("rumbo.operations.admin.backups", "Load a backup", "Carga una copia de seguridad"),
    "graph": Entry("rumbo.operations.runs.graphs", "Draw a built-in graph", "Dibuja un grafo de Rumbo"),
    "setup": Entry(
        "rumbo.operations.admin.setup",
        "Choose a model and search by meaning",
        "Elige modelo y búsqueda por significado",
    ),
    "doctor": Entry(
        "rumbo.operations.admin.setup", "Test the settings and the model", "Prueba los ajustes y el modelo"
    ),
}


def operations_under(word: str) -> list["Operation"]:
    """The operation called `word`, or those of the group of that name."""
    from rumbo.operations.core.declaration import DECLARED

    own = import_module(CATALOG[word].module).__name__
    found = [declared for name, declared in DECLARED.items() if name.split()[0] == word]
    # The group's own module first, whichever was imported first.
    return sorted(found, key=lambda each: (each.function.__module__ != own, each.function.__module__))


def every_operation() -> list["Operation"]:
    return [each for word in CATALOG for each in operations_under(word)]
