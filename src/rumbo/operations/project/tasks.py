"""Adding, editing, finishing and finding tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC
from typing import Annotated, Any, Literal

from msgspec.structs import replace

from rumbo.language.words import fold
from rumbo.messages import quoted, say
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Description, Force, InProject, Limit, Offset, Yes, part_of
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project import task_options as options
from rumbo.operations.project.comments import comment_on_task
from rumbo.operations.project.editing import Edit, editing
from rumbo.operations.project.results import CommentInfo, EventInfo, Listing, Notice, Outcome, TaskInfo
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.project.task_evidence import EvidenceInfo, evidence_of, mark_task_reviewed
from rumbo.operations.project.task_options import TaskName
from rumbo.project.comments import comments_by_task, text_of
from rumbo.project.labels import day_text, listed
from rumbo.project.names import checked, find, name_key
from rumbo.project.phrases import When
from rumbo.project.progress import read_status
from rumbo.project.records import EARLIEST, LATEST, Task, edited, given, number_of
from rumbo.project.state import Change, State

__all__ = ["comment_on_task", "mark_task_reviewed"]  # Importing them declares them, among these commands.


@dataclass(frozen=True)
class TaskOutcome(Outcome):
    task: TaskInfo


@dataclass(frozen=True)
class TaskDetail:
    task: TaskInfo
    parent: TaskInfo | None
    prerequisites: list[TaskInfo]
    subtasks: list[TaskInfo]
    dependents: list[TaskInfo]
    events: list[EventInfo]
    evidence: list[EvidenceInfo]
    comments: list[CommentInfo]


@operation(
    "task add",
    Effect.WRITES,
    "Add a task.",
    "Añade una tarea.",
    role="member",
    tool=ProjectTool("adding the task", "añadiendo la tarea", small="title assignee priority days start due after"),
)
def add_task(
    app: Workspace,
    title: Annotated[str, About("What is to be done", "Qué hay que hacer")],
    *,
    assignee: options.Assignees = (),
    priority: options.Priority = None,
    days: options.Days = None,
    hours: options.Hours = None,
    range: options.DaysRange = None,
    remaining: options.Remaining = None,
    percent: options.Percent = None,
    start: options.Start = None,
    pin: options.Pin = False,
    due: options.Due = None,
    after: options.After = (),
    link: options.LinkKind = None,
    lag: options.Lag = None,
    parent: options.Parent = None,
    tags: options.Tags = (),
    needs: options.Needs = (),
    cost: options.Cost = None,
    description: Description = None,
    status: options.StatusName = None,
    started: options.Started = None,
    project: InProject = None,
    force: Force = False,
    yes: Yes = False,
) -> TaskOutcome:
    with editing(app, "task add", yes=yes, force=force) as edit:
        task = Task(
            id=edit.state.new_id(Task),
            name=checked(title),
            created=edit.state.now.astimezone(UTC),
            project=edit.project_or_new(project),
            **given(priority=priority, description=description),
        )
        task = options.with_parent(edit, task, parent, project is not None)
        task = options.with_links(edit, task, after, link, lag)
        task = options.with_needs(edit, options.with_people(edit, task, assignee), needs)
        task = options.with_dates(edit, options.with_duration(task, days, hours), start, pin, due)
        task = options.with_days_range(edit, task, range)
        task = options.with_facts(edit, task, status or None, started, remaining, percent)
        edit.state.add(options.with_tags(options.with_cost(task, cost), tags))
        return _concluded(edit, task.id)


@operation(
    "task edit",
    Effect.WRITES,
    "Change what you name in a task, and nothing else. --assignee replaces; --after, --tag and --needs add.",
    "Cambia de una tarea solo lo que indiques. --assignee sustituye; --after, --tag y --needs añaden.",
    role="member",
    needs_revision=True,
    tool=ProjectTool(
        "changing the task",
        "modificando la tarea",
        small="task title status assignee priority days remaining percent start due after",
        refuses_stale=True,
        like="task add",
    ),
)
def edit_task(
    app: Workspace,
    task: TaskName,
    *,
    title: Annotated[str | None, About("A new title", "Un título nuevo")] = None,
    status: options.StatusName = None,
    assignee: options.Assignees = (),
    add_assignee: Annotated[Sequence[str], About("One more person", "Una persona más", metavar="PERSON")] = (),
    priority: options.Priority = None,
    days: options.Days = None,
    hours: options.Hours = None,
    range: options.DaysRange = None,
    remaining: options.Remaining = None,
    percent: options.Percent = None,
    start: options.Start = None,
    finish: options.Finish = None,
    pin: options.Pin = False,
    due: options.Due = None,
    after: options.After = (),
    link: options.LinkKind = None,
    lag: options.Lag = None,
    parent: options.Parent = None,
    tags: options.Tags = (),
    needs: options.Needs = (),
    cost: options.Cost = None,
    description: Description = None,
    append: Annotated[
        str | None, About("Add a line to the description", "Añade una línea a la descripción", metavar="TEXT")
    ] = None,
    project: InProject = None,
    started: options.Started = None,
    unassign: Annotated[Sequence[str], About("Take a person off", "Quita a una persona", metavar="PERSON")] = (),
    not_after: Annotated[Sequence[str], About("Drop a dependency", "Quita una dependencia", metavar="TASK")] = (),
    untag: Annotated[Sequence[str], About("Drop a tag", "Quita una etiqueta")] = (),
    not_needs: Annotated[Sequence[str], About("Drop a resource", "Quita un recurso", metavar="RESOURCE")] = (),
    clear: Annotated[Sequence[options.Clearable], About("Empty a field", "Vacía un campo")] = (),
    force: Force = False,
    yes: Yes = False,
) -> TaskOutcome:
    with editing(app, "task edit", yes=yes, force=force) as edit:
        project_id = edit.project_or_new(project)
        new = options.without(edit, edit.task(task, project_id), clear, unassign, not_after, untag, not_needs)
        name = None if title is None else checked(title)
        new = edited(new, name=name, priority=priority, description=description, project=project_id)
        if append is not None:
            new = replace(new, description="\n".join(filter(None, (new.description.rstrip(), checked(append)))))
        new = options.with_parent(edit, new, parent, project is not None or "project" in clear)
        new = options.with_links(edit, new, after, link, lag)
        new = options.with_people(edit, replace(new, assignees=()) if assignee else new, assignee)
        new = options.with_needs(edit, options.with_people(edit, new, add_assignee), needs)
        new = options.with_dates(edit, options.with_duration(new, days, hours), start, pin, due)
        if finish is not None:
            new = options.lasting_until(edit, new, finish, days, hours)
        new = options.with_facts(edit, options.with_days_range(edit, new, range), status, started, remaining, percent)
        edit.state.put(options.with_tags(options.with_cost(new, cost), tags))
        if any(value is not None for value in (days, hours, start, finish)) or pin:
            warn_if_parent(edit, new)
        return _concluded(edit, new.id)


@operation(
    "task list",
    Effect.READS,
    "List the open tasks.",
    "Lista las tareas abiertas.",
    key="tasks",
    role="viewer",
    tool=ProjectTool("looking at the tasks", "consultando las tareas", small="words all assignee due"),
)
def list_tasks(
    app: Workspace,
    words: Annotated[
        Sequence[str],
        About(
            "Words in titles, descriptions, tags or comments",
            "Palabras del título, descripción, etiquetas o comentarios",
        ),
    ] = (),
    *,
    all: Annotated[bool, About("Finished ones too", "También las terminadas")] = False,
    assignee: Annotated[str | None, About("Only this person's", "Solo las de esta persona", metavar="PERSON")] = None,
    status: options.StatusName = None,
    priority: options.Priority = None,
    tags: options.Tags = (),
    due: Annotated[When | None, About("Due by this date", "Que vencen hasta esta fecha", metavar="WHEN")] = None,
    parent: Annotated[str | None, About("Only its subtasks", "Solo sus subtareas", metavar="TASK")] = None,
    project: InProject = None,
    sort: Annotated[Literal["priority", "due", "start", "title", "newest"] | None, About("Order", "Orden")] = None,
    limit: Limit = None,
    offset: Offset = 0,
) -> Listing[TaskInfo]:
    with read_snapshot(app) as snapshot:
        network = snapshot.forecast.network
        wanted = status and read_status(status)
        found = [*(network.tasks.values() if wanted or all else snapshot.forecast.open)]
        if wanted:
            found = [task for task in found if task.status == wanted]
        if project_id := snapshot.project(project):
            found = [task for task in found if task.project == project_id]
        if parent is not None:
            below = network.family(network.children.get(snapshot.task(parent, project_id).id, ()))
            found = [task for task in found if task.id in below]
        found = matching(snapshot, found, words, assignee, priority, tags, due)
        if sort == "start":
            days = snapshot.forecast.days
            found.sort(key=lambda task: days(task.id)[0] or LATEST)
        elif sort:
            found.sort(key=ORDERS[sort])
        return Listing(snapshot.show.tasks(part_of(found, offset, limit), network), snapshot.phrases.echoes, len(found))


@operation(
    "task show",
    Effect.READS,
    "Show a task and what it is tied to.",
    "Muestra una tarea y sus vínculos.",
    role="viewer",
    tool=ProjectTool("looking at the task", "consultando la tarea", small="task", long_results=True),
)
def show_task(app: Workspace, task: TaskName, *, project: InProject = None) -> TaskDetail:
    with read_snapshot(app) as snapshot:
        found = _task_in(snapshot, task, project)
        network = snapshot.forecast.network

        def infos(ids: Sequence[str]) -> list[TaskInfo]:
            return snapshot.show.tasks(map(network.tasks.__getitem__, ids), network)

        events = sorted((e for e in snapshot.state.task_events() if found.id in e.tasks), key=lambda e: e.start)
        return TaskDetail(
            infos([found.id])[0],
            infos([found.parent])[0] if found.parent else None,
            infos([link.task for link in found.after]),
            infos(network.children.get(found.id, ())),
            infos(network.dependents.get(found.id, ())),
            [snapshot.show.event(event) for event in events],
            evidence_of(app, found),
            [snapshot.show.comment(each) for each in comments_by_task(snapshot.state).get(found.id, ())],
        )


@operation(
    "task done",
    Effect.WRITES,
    "Mark a task as done.",
    "Marca una tarea como completada.",
    role="member",
    tool=ProjectTool("finishing the task", "terminando la tarea", small="task", refuses_stale=True),
)
def finish_task(
    app: Workspace,
    task: TaskName,
    *,
    on: Annotated[When | None, About("When, if not today", "Cuándo, si no ha sido hoy", metavar="WHEN")] = None,
    started: options.Started = None,
    project: InProject = None,
    force: Force = False,
    yes: Yes = False,
) -> TaskOutcome:
    with editing(app, "task done", yes=yes, force=force) as edit:
        done = options.with_facts(edit, _task_in(edit, task, project), "done", started, None, None)
        edit.state.put(done if on is None else replace(done, actual_finish=options.past_day(edit, on)))
        return _concluded(edit, done.id)


@operation(
    "task remove",
    Effect.WRITES,
    "Remove a task and its subtasks.",
    "Elimina una tarea y sus subtareas.",
    role="member",
    needs_revision=True,
    tool=ProjectTool("removing the task", "quitando la tarea", small="task", removes=True, refuses_stale=True),
)
def remove_task(app: Workspace, task: TaskName, *, project: InProject = None, yes: Yes = False) -> Outcome:
    with editing(app, "task remove", yes=yes) as edit:
        edit.state.remove(_task_in(edit, task, project))
        return edit.conclude()


def _task_in(snapshot: Snapshot, reference: str, project: str | None) -> Task:
    if project_id := snapshot.project(project):
        tasks = {task.id: task for task in snapshot.state.tasks.values() if task.project == project_id}
        return find(Task, tasks, reference, lambda task: task.is_open)
    return snapshot.task(reference)


def _concluded(edit: Edit, id_: str) -> TaskOutcome:
    outcome = edit.conclude()
    own = new_overbookings(edit.state, edit.state.tasks[id_])
    said = {(each.code, each.id) for each in own}
    outcome.warnings[:] = [each for each in outcome.warnings if (each.code, each.id) not in said] + own
    (task,) = edit.show.tasks([edit.state.tasks[id_]], edit.forecast.network)
    return TaskOutcome(**vars(outcome), task=task)


ORDERS: dict[str, Callable[[Task], Any]] = {
    "priority": lambda task: (task.priority, task.due or LATEST),
    "due": lambda task: (task.due or LATEST, task.priority),
    "title": lambda task: name_key(task.name),
    "newest": lambda task: (LATEST - (task.actual_finish or EARLIEST), -number_of(task.id)),
}


def matching(
    snapshot: Snapshot,
    tasks: list[Task],
    words: Sequence[str],
    assignee: str | None,
    priority: int | None,
    tags: Sequence[str],
    due: When | None,
) -> list[Task]:
    if assignee is not None:
        person = snapshot.person(assignee).id
        tasks = [task for task in tasks if task.is_assigned_to(person)]
    if priority is not None:
        tasks = [task for task in tasks if task.priority == priority]
    if wanted := set(map(name_key, several(tags))):
        tasks = [task for task in tasks if wanted <= set(map(name_key, task.tags))]
    if due is not None:
        last = snapshot.phrases.last_day(due)
        tasks = [task for task in tasks if task.due and task.due <= last]
    if sought := fold(" ".join(several(words))).split():
        comments, people = comments_by_task(snapshot.state), snapshot.state.people

        def has_them(task: Task) -> bool:
            said = (text_of(each, people) for each in comments.get(task.id, ()))
            text = fold(" ".join((task.name, task.description, *task.tags, *said)))
            return all(word in text for word in sought)

        tasks = list(filter(has_them, tasks))
    return tasks


def warn_if_parent(edit: Edit, task: Task) -> None:
    if any(each.parent == task.id and each.planned and each.duration for each in edit.state.tasks.values()):
        edit.warn(
            "spans_subtasks",
            task.id,
            f"“{task.name}” spans its subtasks: only a later --start moves them, and they set how long it takes.",
            f"«{task.name}» abarca sus subtareas: solo un --start posterior las mueve, y ellas fijan su duración.",
        )


def new_overbookings(state: State, task: Task) -> list[Notice]:
    """Those that the task has just come into. A new one with no date of its own is still to be scheduled."""
    old = state.original(task)
    if not (old or task.not_before) or not Change(old, task).touches("planned", "assignees", "needs"):
        return []
    now = overbookings_of(state, task)
    before = overbookings_of(state, old) if old and now else {}
    return [notice for subject, notice in now.items() if subject not in before]


def overbookings_of(state: State, task: Task) -> dict[str, Notice]:
    from rumbo.scheduling.scope import Scope
    from rumbo.scheduling.validation import overbookings

    if not (plan := task.planned) or not (subjects := task.uses.keys()):
        return {}
    meanwhile = {
        other.id: other
        for other in state.tasks.values()
        if other.planned and other.planned.start < plan.finish and plan.start < other.planned.finish
        if other.id != task.id and not subjects.isdisjoint(other.uses)
    }
    if not meanwhile:
        return {}
    scope = Scope(state.records(), state.today)
    notices = {}
    for each in overbookings(scope, meanwhile | {task.id: task}):
        if task.id in each.tasks and each.subject in subjects and each.subject not in notices:
            name, day = scope.name(each.subject), day_text(each.day)
            others = listed([quoted(scope.name(id_)) for id_ in each.tasks if id_ != task.id])
            text = say(
                f"{name} is overbooked from {day.en}, with {others.en} too. “rumbo schedule” can spread the work out.",
                f"{name} tiene sobrecarga desde el {day.es}: coincide con {others.es}. "
                "«rumbo schedule» puede repartir el trabajo.",
            )
            notices[each.subject] = Notice("overbooked", each.subject, text)
    return notices
