"""Tasks and their evidence in the terminal."""

from collections.abc import Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Column, Screen
from rumbo.cli.views import outcomes
from rumbo.cli.views.outcomes import days_text, show_fields, show_outcome
from rumbo.messages import say
from rumbo.operations.project.change_labels import WORDS, link_text
from rumbo.operations.project.results import TaskInfo
from rumbo.operations.project.task_evidence import EvidenceInfo
from rumbo.operations.project.tasks import TaskDetail
from rumbo.project.forecast.cache import kept_in
from rumbo.project.labels import day_text, stretch_text
from rumbo.project.network import nested
from rumbo.project.records import PLAIN_FIELDS

if TYPE_CHECKING:
    from rumbo.operations.scheduling.check_in import Question

add_task = edit_task = finish_task = remove_task = mark_task_reviewed = show_outcome
comment_on_task = remove_comment = answer_check_in = show_outcome

_COLOURS = {
    "pending": "",
    "waiting": "dim",
    "in_progress": "green",
    "blocked": "yellow",
    "done": "dim",
    "cancelled": "dim",
}
_PRIORITIES = {1: "1", 2: "2", 3: ""}


def execute(call: Call) -> Any:
    with kept_in(call.workspace.settings.home / "forecasts"):
        return outcomes.execute(call)


def list_tasks(tasks: Sequence[TaskInfo], screen: Screen) -> None:
    if not tasks:
        screen.line(say("No tasks. Add one with “rumbo task add”.", "No hay tareas. Crea una con «rumbo task add»."))
        return
    placed = list(nested(tasks))
    tasks = [task for task, _ in placed]
    words = {status: str(word) for status, word in WORDS.items()} | {"waiting": say("waiting", "en espera")}
    statuses = ["waiting" if task.waiting_on and task.status == "pending" else task.status for task in tasks]
    iso = cache(lambda day: day.isoformat() if day else "")  # Thousands of tasks share a few hundred days.
    alarms = ["red" if task.late or task.at_risk else "" for task in tasks]
    columns = [
        Column("Id", [task.id for task in tasks]),
        Column(say("Task", "Tarea"), ["  " * depth + task.title for task, depth in placed]),
        Column(say("Status", "Estado"), [words[each] for each in statuses], map(_COLOURS.__getitem__, statuses)),
        Column("P", [_PRIORITIES[task.priority] for task in tasks], repeat("bold")),
        Column(say("Who", "Quién"), [", ".join(task.assignees) for task in tasks]),
        Column(say("Start", "Inicio"), [iso(task.forecast.start) for task in tasks]),
        Column(say("Finish", "Fin"), [iso(task.forecast.finish) for task in tasks], alarms),
        Column(
            say("Planned", "Plan"),
            [iso(task.finish) if task.finish != task.forecast.finish else "" for task in tasks],
            repeat("dim"),
        ),
        Column(say("Due", "Vence"), [iso(task.due) for task in tasks], alarms),
        Column(say("Project", "Proyecto"), [task.project or "" for task in tasks]),
    ]
    screen.columns([each for each in columns if any(each.texts)])


def show_task(detail: TaskDetail, screen: Screen) -> None:
    task = detail.task
    screen.line((task.id, "cyan"), " ", (task.title, "bold"))
    plain = (each.name for each in PLAIN_FIELDS if each.name != "description")
    keys = (
        "status",
        *plain,
        "assignees",
        "days",
        "hours",
        "range",
        "forecast",
        "dates",
        "not_before",
        "floor",
        "pinned",
        "due",
    )
    keys_below = (
        "actual_start",
        "actual_finish",
        "percent",
        "remaining",
        "reported",
        "needs",
        "tags",
        "parent",
        "project",
    )
    values = vars(task) | {
        "assignees": task.shares,
        "dates": task.start and days_text(task.start, task.finish),
        "forecast": _forecast_text(task),
        "due": task.due and day_text(task.due),
        "parent": detail.parent and f"{detail.parent.id} {detail.parent.title}",
    }
    show_fields({key: values[key] for key in (*keys, *keys_below)}, screen)
    if task.late or task.at_risk:
        screen.line((_trouble(task), "red"), indent=2)
    if task.description:
        screen.line()
        screen.line(task.description, indent=2)
    how = {link.task: link_text(link) for link in task.links}
    for heading, related in (
        (say("After", "Después de"), detail.prerequisites),
        (say("Subtasks", "Subtareas"), detail.subtasks),
        (say("Before", "Antes de"), detail.dependents),
    ):
        if related:
            screen.line((heading, "bold"))
        for each in related:
            note = f"  {WORDS[each.status]} {how.get(each.id, '')}".rstrip()
            screen.line((each.id, "cyan"), f" {each.title}", (note, "dim"), indent=2)
    if detail.events:
        screen.line((say("Events", "Eventos"), "bold"))
    for event in detail.events:
        when = stretch_text(event.start, event.end, event.all_day)
        screen.line((event.id, "cyan"), f" {event.title}", (f"  {when}", "dim"), indent=2)
    show_evidence(task.id, detail.evidence, screen)
    if detail.comments:
        screen.line((say("Comments", "Comentarios"), "bold"))
    for comment in detail.comments:
        signed = (
            comment.author,
            f"{comment.created:%Y-%m-%d %H:%M}",
            comment.imported and say("imported", "importado"),
        )
        screen.line((comment.id, "cyan"), (f" {' · '.join(each for each in signed if each)}", "dim"), indent=2)
        for line in comment.text.splitlines():
            screen.line(line, indent=4)


def _forecast_text(task: TaskInfo) -> str | None:
    start, finish = task.forecast.start, task.forecast.finish
    is_news = start and not task.actual_finish and (start, finish) != (task.start, task.finish)
    return days_text(start, finish) if start and is_news else None


def _trouble(task: TaskInfo) -> str:
    if task.overdue:
        ask = f"rumbo task edit {task.id} --remaining"
        return say(
            f"It is overdue. Say how much is left: {ask} DAYS", f"Se está alargando. Di cuánto queda: {ask} DÍAS"
        )
    if task.late:
        return say("It is late.", "Va tarde.")
    if task.deadline and task.forecast.finish and task.forecast.finish > task.deadline:
        due = day_text(task.deadline)
        return say(f"It would end after {due.en}, when it is due.", f"Terminaría después de su plazo, el {due.es}.")
    return say("It is pinned before what it waits for.", "Está fijada antes que aquello a lo que espera.")


def list_check_ins(questions: Sequence["Question"], screen: Screen) -> None:
    for each in questions:
        since, expected = day_text(each.since), day_text(each.expected)
        news = (
            say(f"was to start {since.en}", f"debía empezar el {since.es}")
            if each.reason == "not_started"
            else say(f"last news {since.en}", f"última noticia el {since.es}")
        )
        end = say(f"was to end {expected.en}", f"debía terminar el {expected.es}")
        notes = " · ".join(filter(None, (", ".join(each.task.assignees), news, end)))
        screen.line((each.task.id, "cyan"), f" {each.task.title}", (f"  {notes}", "dim"))
    if questions:
        command = f"rumbo check-in answer {questions[0].task.id} on-track | done | not-started | more --days N"
        screen.line(say("Answer with: ", "Responde con: "), (command, "bold"))
    else:
        screen.line(say("Nothing to ask.", "No hay nada que preguntar."))


def show_evidence(task: str, evidence: Sequence[EvidenceInfo], screen: Screen) -> None:
    if evidence:
        screen.line((say("Evidence", "Evidencia"), "bold"), (f"  rumbo runs show {evidence[0].run}", "dim"))
    for each in evidence:
        screen.line("• ", each.text, indent=2)
        for place in dict.fromkeys(", ".join(filter(None, (c.source, c.locator))) for c in each.citations):
            screen.line((place, "dim"), indent=4)
        if each.now:
            screen.line((say("The report now says: ", "Ahora el informe dice: ") + each.now, "yellow"), indent=4)
        elif each.changed:
            screen.line((say("The report no longer cites this.", "El informe ya no lo cita."), "yellow"), indent=4)
    if any(each.changed for each in evidence):
        screen.line(
            say("When you have seen to it: ", "Cuando lo hayas revisado: "), (f"rumbo task reviewed {task}", "bold")
        )
