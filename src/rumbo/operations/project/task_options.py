"""The options that describe a task, and what each does to one."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.language.money import money_given
from rumbo.operations.core.declaration import About
from rumbo.operations.core.signature import several
from rumbo.operations.project.editing import Edit, contradiction, joined, minus
from rumbo.project.intervals import end_before_start
from rumbo.project.names import candidates, checked, find, name_key
from rumbo.project.network import Network
from rumbo.project.phrases import When
from rumbo.project.progress import (
    days_worked,
    read_range,
    read_status,
    refuse_phase,
    with_progress,
    with_range,
    with_status,
    with_stoppage,
)
from rumbo.project.records import (
    CLEARED_PLAIN_FIELDS,
    Assignment,
    Duration,
    Link,
    LinkType,
    Need,
    Resource,
    Task,
    edited,
)

TaskName = Annotated[str, About("The task's id or title", "El id o el título de la tarea")]
Assignees = Annotated[
    Sequence[str],
    About(
        "Who does it; María:50% for part of her time",
        "Quién la hace; María:50% para parte de su tiempo",
        "--assignee",
        "PERSON",
    ),
]
Priority = Annotated[int | None, About("1 (highest), 2 or 3", "1 (la más alta), 2 o 3")]
Days = Annotated[float | None, About("Working days; 0 is a milestone", "Días laborables; 0 es un hito")]
Hours = Annotated[float | None, About("Working hours", "Horas de trabajo")]
Remaining = Annotated[
    float | None, About("Working days left, counting today", "Días laborables que quedan, contando hoy", metavar="DAYS")
]
Percent = Annotated[float | None, About("Per cent done", "Porcentaje de avance")]
DaysRange = Annotated[
    str | None,
    About(
        "Working days that it is 10% and 90% sure to fit in: 6-20",
        "Días laborables en que cabe con un 10 % y un 90 % de seguridad: 6-20",
        metavar="DAYS",
    ),
]
Started = Annotated[When | None, About("When it really began", "Cuándo empezó de verdad", metavar="WHEN")]
Cost = Annotated[
    float | str | None, About("Fixed cost, besides the hours", "Coste fijo, aparte de las horas", metavar="N")
]
Start = Annotated[When | None, About("Not before this date", "No antes de esta fecha", metavar="WHEN")]
Finish = Annotated[
    When | None, About("Sets its days so that it ends then", "Ajusta sus días para que acabe entonces", metavar="WHEN")
]
Pin = Annotated[bool, About("Fix its start date", "Fija su fecha de inicio")]
Due = Annotated[When | None, About("Deadline", "Fecha límite", metavar="WHEN")]
After = Annotated[Sequence[str], About("A task that it waits for", "Una tarea a la que espera", metavar="TASK")]
LinkKind = Annotated[
    LinkType | None,
    About(
        "How --after ties them: finish or start, to start or finish (fs)",
        "Qué une --after: fin (f) o inicio (s), con inicio o fin (fs)",
    ),
]
Lag = Annotated[
    float | None,
    About("Working days of wait for --after; negative overlaps", "Días de espera de --after; negativo solapa"),
]
Parent = Annotated[str | None, About("The task that it is part of", "La tarea de la que es parte", metavar="TASK")]
Tags = Annotated[Sequence[str], About("A tag", "Una etiqueta", "--tag")]
Needs = Annotated[
    Sequence[str],
    About("A resource that it uses; Rig:2 for two", "Un recurso que usa; Sala:2 para dos", metavar="RESOURCE"),
]
StatusName = Annotated[
    str | None,
    About(
        "pending, in_progress, blocked, done or cancelled",
        "pendiente, en_progreso, bloqueada, completada o cancelada",
        metavar="STATUS",
    ),
]

Clearable = Literal[
    "description",
    "duration",
    "remaining",
    "percent",
    "range",
    "start",
    "pin",
    "due",
    "parent",
    "project",
    "assignees",
    "after",
    "tags",
    "needs",
    "cost",
]
_CLEARED: dict[str, dict[str, Any]] = {
    **CLEARED_PLAIN_FIELDS,
    "duration": {"duration": None, "remaining": None, "range": None},
    "remaining": {"remaining": None},
    "percent": {"remaining": None},
    "range": {"range": None},
    "start": {"not_before": None, "pinned": False},
    "pin": {"pinned": False},
    "due": {"due": None},
    "parent": {"parent": None},
    "project": {"project": None},
    "assignees": {"assignees": ()},
    "after": {"after": ()},
    "tags": {"tags": ()},
    "needs": {"needs": ()},
}


def with_people(edit: Edit, task: Task, assignees: Sequence[str]) -> Task:
    new = []
    for text in several(assignees):
        match = re.fullmatch(r"(.+?)\s*(?:[:=]\s*(\d{1,9})\s*%?|\s(\d{1,9})\s*%)", text)
        name, share = (match[1], int(match[2] or match[3])) if match else (text, 100)
        new += [Assignment(person.id, share) for person in edit.people([name])]
    return replace(task, assignees=joined(task.assignees, new, lambda each: each.person))


def with_needs(edit: Edit, task: Task, needs: Sequence[str]) -> Task:
    new = []
    for text in several(needs):
        resources = edit.state.all(Resource)
        match = not candidates(Resource, resources, text) and re.fullmatch(r"(.+?)\s*[:=]\s*(\d{1,9})", text)
        name, amount = (match[1], int(match[2])) if match else (text, 1)
        new.append(Need(find(Resource, resources, name).id, amount))
    return replace(task, needs=joined(task.needs, new, lambda each: each.resource))


def with_cost(task: Task, cost: float | str | None) -> Task:
    return task if cost is None else replace(task, cost=money_given(cost, "--cost"))


def with_tags(task: Task, tags: Sequence[str]) -> Task:
    return replace(task, tags=joined(task.tags, filter(None, map(checked, several(tags))), name_key))


def with_links(edit: Edit, task: Task, after: Sequence[str], link: LinkType | None, lag: float | None) -> Task:
    """Naming a prerequisite again changes only the type or lag that is given."""
    if not after and (link or lag is not None):
        raise RumboError(
            "bad_value",
            "--link and --lag describe a dependency. Name its task with --after.",
            "--link y --lag describen una dependencia. Indica su tarea con --after.",
        )
    old = {each.task: each for each in task.after}
    ids = [edit.task(reference, task.project).id for reference in several(after)]
    new = [edited(old.get(id_) or Link(id_), type=link, lag=lag) for id_ in ids]
    return replace(task, after=joined(task.after, new, lambda each: each.task))


def with_parent(edit: Edit, task: Task, parent: str | None, project_named: bool) -> Task:
    """A subtask is in its parent's project."""
    if parent is not None:
        task = replace(task, parent=edit.task(parent, task.project).id)
    above = edit.state.tasks[task.parent] if task.parent else task
    if project_named and above.project != task.project:
        raise RumboError(
            "bad_value",
            f"“{task.name}” is part of “{above.name}” and must be in the same project. Move that task instead.",
            f"«{task.name}» es parte de «{above.name}» y debe estar en su mismo proyecto. Mueve esa tarea.",
        )
    return replace(task, project=above.project)


def with_duration(task: Task, days: float | None, hours: float | None) -> Task:
    if days is not None and hours is not None:
        raise contradiction("--days", "--hours")
    if hours is not None:
        return with_length(task, Duration(hours, "hours"))
    return task if days is None else with_length(task, Duration(days))


def with_length(task: Task, duration: Duration) -> Task:
    """A new length replaces the last report of what was left."""
    if duration == task.duration:
        return task
    return replace(task, duration=duration, remaining=None, range=task.range if duration.amount else None)


def lasting_until(edit: Edit, task: Task, finish: When, days: float | None, hours: float | None) -> Task:
    """The task with as many days as its people work from its forecast start to that day."""
    if days is not None or hours is not None:
        raise contradiction("--finish", "--days" if hours is None else "--hours")
    expected = edit.forecast.days(task.id)[0] if task.planned else None
    first = task.actual_start or expected or task.not_before or edit.state.today
    calendar, last = edit.state.calendars().of(task), edit.phrases.last_day(finish)
    if last < first:
        raise end_before_start(task.name)
    return with_length(task, Duration(max(days_worked(calendar, first, last), 1)))


def with_days_range(edit: Edit, task: Task, text: str | None) -> Task:
    if text is not None:
        refuse_phase(task, Network(edit.state.tasks))
        task = with_range(task, read_range(str(text)))
    old, (length, days) = edit.state.tasks.get(task.id), (task.duration, task.range)
    is_new = not old or (old.duration, old.range) != (length, days)
    if is_new and days and length and length.unit == "days" and not days.low <= length.amount <= days.high:
        edit.warn(
            "outside_range",
            task.id,
            f"The days of “{task.name}” ({length.amount:g}) lie outside its range ({days.low:g}-{days.high:g}). "
            "The forecast uses the days, and the odds the range.",
            f"Los días de «{task.name}» ({length.amount:g}) quedan fuera de su rango ({days.low:g}-{days.high:g}). "
            "La previsión usa los días, y las probabilidades, el rango.",
        )
    return task


def with_facts(
    edit: Edit, task: Task, status: str | None, started: When | None, remaining: float | None, percent: float | None
) -> Task:
    """The task with what has really happened to it."""
    today, was = edit.state.today, task.status
    if status is not None:
        task = with_status(task, read_status(status), today)
    named = task.status
    if started is not None:
        task = replace(task, actual_start=past_day(edit, started), days_before_start=0)
        task = replace(task, status="in_progress") if task.status == "pending" else task
    if remaining is None and percent is None:
        return task if started is None else with_stoppage(task, today)
    if remaining is not None and percent is not None:
        raise contradiction("--remaining", "--percent")
    refuse_phase(task, Network(edit.state.tasks))
    task = with_progress(task, edit.state.calendars().of(task), today, remaining, percent)
    if was != named != task.status:
        raise contradiction(f"--status {status}", "--percent" if remaining is None else "--remaining")
    if named == "cancelled":
        raise RumboError(
            "bad_value",
            f"“{task.name}” is cancelled. To take it up again, add --status in_progress.",
            f"«{task.name}» está cancelada. Para retomarla, añade --status en_progreso.",
        )
    return with_stoppage(task, today)


def with_dates(edit: Edit, task: Task, start: When | None, pin: bool, due: When | None) -> Task:
    if start is not None:
        task = replace(task, not_before=edit.phrases.first_day(start), planned=None)
    elif pin and task.planned:
        has_passed = task.planned.start.day < edit.state.today and not task.actual_start  # The pin would have lapsed.
        task = replace(task, not_before=edit.forecast.days(task.id)[0] if has_passed else task.planned.start.day)
    if pin and not task.not_before:
        raise RumboError(
            "bad_value",
            f"“{task.name}” has no date to pin. Give one with --start.",
            f"«{task.name}» no tiene fecha que fijar. Indica una con --start.",
        )
    if due is not None:
        task = replace(task, due=edit.phrases.last_day(due))
        if start is not None and task.due and task.not_before and task.due < task.not_before:
            raise end_before_start(task.name)
    return replace(task, pinned=task.pinned or pin)


def without(
    edit: Edit,
    task: Task,
    fields: Sequence[str],
    people: Sequence[str],
    prerequisites: Sequence[str],
    tags: Sequence[str],
    resources: Sequence[str],
) -> Task:
    linked = {link.task for link in task.after}
    dropped = [find(Task, edit.state.tasks, each, lambda t: t.id in linked) for each in several(prerequisites)]
    unused = [find(Resource, edit.state.all(Resource), each) for each in several(resources)]
    task = replace(
        task,
        assignees=minus(
            task.name, task.assignees, {p.id: p.name for p in edit.people(people)}, lambda each: each.person
        ),
        after=minus(task.name, task.after, {t.id: t.name for t in dropped}, lambda link: link.task),
        tags=minus(task.name, task.tags, {name_key(tag): checked(tag) for tag in several(tags)}, name_key),
        needs=minus(task.name, task.needs, {r.id: r.name for r in unused}, lambda need: need.resource),
    )
    for field in several(fields):
        task = replace(task, **_CLEARED[field])
    undated = not task.duration and not {"duration", "start"}.isdisjoint(several(fields))
    return replace(task, planned=None) if undated else task


def past_day(edit: Edit, when: When) -> date:
    day = edit.phrases.recent_day(when)
    if day > edit.state.today:
        raise RumboError(
            "bad_value",
            f"{day} is still to come, and this date records what has already happened.",
            f"El {day} aún no ha llegado, y esta fecha registra lo que ya ha pasado.",
        )
    return day
