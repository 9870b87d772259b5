"""What the assistant is doing, as the person who waits is told."""

from rumbo.messages import Message, quoted
from rumbo.plain_text import cut_short, one_line

_LONGEST_SUBJECT = 60
_THINGS = {
    "task": ("the task", "the tasks", "la tarea", "las tareas"),
    "event": ("the event", "the calendar", "el evento", "el calendario"),
    "person": ("", "the team", "a", "el equipo"),
    "resource": ("the resource", "the resources", "el recurso", "los recursos"),
    "project": ("the project", "the projects", "el proyecto", "los proyectos"),
    "memory": ("the memory", "what it remembers", "el recuerdo", "lo que recuerda"),
    "runs": ("the run", "the runs", "la ejecución", "las ejecuciones"),
}
_VERBS = {
    "add": ("adding", "añadiendo"),
    "edit": ("changing", "modificando"),
    "show": ("looking at", "consultando"),
    "done": ("finishing", "terminando"),
    "remove": ("removing", "quitando"),
    "cancel": ("cancelling", "cancelando"),
    "apply": ("making tasks from", "creando tareas con"),
}
_ACTIVITIES = {
    **{
        f"{thing}_{verb}": (f"{doing} {one}".strip(), f"{haciendo} {uno}")
        for thing, (one, _, uno, _) in _THINGS.items()
        for verb, (doing, haciendo) in _VERBS.items()
    },
    **{f"{thing}_list": (f"looking at {en}", f"consultando {es}") for thing, (_, en, _, es) in _THINGS.items()},
    "person_off": ("noting time off for", "anotando una ausencia de"),
    "status": ("seeing how things stand", "mirando cómo va todo"),
    "free": ("looking for a free time", "buscando un hueco"),
    "schedule": ("levelling the plan", "nivelando el plan"),
    "what_if": ("trying a scenario", "probando un supuesto"),
    "when": ("reading the date", "leyendo la fecha"),
    "history": ("looking at the history", "consultando el historial"),
    "undo": ("undoing a change", "deshaciendo un cambio"),
    "import": ("importing", "importando"),
    "find": ("searching the documents for", "buscando en los documentos"),
    "documents": ("listing the documents", "consultando los documentos"),
    "read": ("reading", "leyendo"),
    "check": ("checking", "comprobando"),
    "calculate": ("calculating", "calculando"),
    "runs_ask": ("asking about the report", "preguntando por el informe"),
    "verify": ("verifying", "verificando"),
    "research": ("planning a report on", "planificando un informe sobre"),
    "plan": ("planning", "planificando"),
    "batch": ("preparing the batch", "preparando el lote"),
    "delegate": ("handing a job to", "delegando en"),
}


def activity(tool: str, subject: str) -> Message:
    """Another server's tool has only its own name, as in mcp__wiki__search."""
    name = tool.removeprefix("mcp__").replace("__", ": ").replace("_", " ")
    en, es = _ACTIVITIES.get(tool, (f"using {name}", f"usando {name}"))
    about = quoted(cut_short(one_line(subject), _LONGEST_SUBJECT))
    return Message(f"{en} {about.en}", f"{es} {about.es}") if subject else Message(en, es)
