"""Rules that hold on every path: direct edits, imports and undo alike. Cycles are the network's."""

from datetime import timedelta

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message
from rumbo.project.changes import Change
from rumbo.project.names import checked, name_key, unknown
from rumbo.project.places import check_year
from rumbo.project.records import KINDS, Event, Person, Project, Record, Resource, Task, references
from rumbo.project.recurrence import first_start
from rumbo.project.series import is_series
from rumbo.project.state import State

LONGEST_NAME = 1_000
LONGEST_TEXT = 100_000
MOST_DAYS = 5_000
MOST_MINUTES = 366 * 24 * 60
MOST_UNITS = 1_000_000


def check_invariants(state: State) -> None:
    """Refuses the first broken rule among the records that were added or edited."""
    for change in state.changes():
        if record := change.after:
            _check_text(record)
            for id_ in references(record):
                if state.get(id_) is None:
                    raise unknown(KINDS[id_[0]], id_, [])
    for kind in (Person, Resource, Project):
        if state.changed(kind):
            _check_names_differ(list(state.all(kind).values()))
    for _, resource in state.changed(Resource):
        check_range(resource.name, Message("capacity", "la capacidad"), resource.capacity, 1, MOST_UNITS)
    tasks = state.tasks.values() if state.changed(Resource) else [task for _, task in state.changed(Task)]
    for task in tasks:
        _check_task(task, state)
    for old, event in state.changed(Event):
        _check_event(event)
        _check_repetition(old, event, state)
    for change in state.changes():
        if change.after:
            _check_types(change.after)


def check_range(name: str, what: Message, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise RumboError(
            "bad_value",
            f"“{name}”: {what.en} must be between {least} and {most}, not {value}.",
            f"«{name}»: {what.es} debe estar entre {least} y {most}, y no puede ser {value}.",
        )


def length_of(minutes: int, name: str) -> timedelta:
    check_range(name, Message("the minutes", "el número de minutos"), minutes, 1, MOST_MINUTES)
    return timedelta(minutes=minutes)


def end_before_start(name: str) -> RumboError:
    return RumboError(
        "end_before_start",
        f"“{name}” would end before it starts. Check its dates.",
        f"«{name}» terminaría antes de empezar. Revisa sus fechas.",
    )


def _check_text(record: Record) -> None:
    if not checked(record.name):
        raise RumboError("bad_value", "A title or name cannot be empty.", "Un título o un nombre no puede estar vacío.")
    short = (record.name, *getattr(record, "tags", ()))
    long = tuple(getattr(record, field, "") for field in ("description", "place", "email"))
    for texts, limit in ((short, LONGEST_NAME), (long, LONGEST_TEXT)):
        for text in texts:
            if len(checked(text)) > limit:
                raise RumboError(
                    "too_long",
                    f"“{text[:40]}…” has {len(text)} characters. Shorten it to {limit}.",
                    f"«{text[:40]}…» tiene {len(text)} caracteres. Acórtalo a {limit}.",
                )


def _check_types(record: Record) -> None:
    """A caller in Python can pass anything, and what is stored must load again."""
    try:
        msgspec.json.decode(msgspec.json.encode(record), type=type(record))
    except (msgspec.ValidationError, TypeError) as error:
        raise RumboError(
            "bad_value",
            f"“{record.name}” has a value that is not valid: {error}.",
            f"«{record.name}» tiene un valor no válido: {cause_of(error).es}.",
        ) from None


def _check_names_differ(records: list[Record]) -> None:
    seen: dict[str, Record] = {}
    for record in records:
        if (other := seen.setdefault(name_key(record.name), record)) is not record:
            command = f"rumbo {type(record).__name__.lower()} edit"
            raise RumboError(
                "duplicate_name",
                f"“{other.name}” already exists. Choose another name, or use “{command}”.",
                f"«{other.name}» ya existe. Elige otro nombre o usa «{command}».",
            )


def _check_task(task: Task, state: State) -> None:
    check_range(task.name, Message("the priority", "la prioridad"), task.priority, 1, 3)
    if task.duration and task.duration.unit == "days":
        check_range(task.name, Message("the days", "el número de días"), task.duration.amount, 0, MOST_DAYS)
    elif task.duration:
        hours = Message("the hours", "el número de horas")
        check_range(task.name, hours, task.duration.amount, 0, 8 * MOST_DAYS)
    for link in task.after:
        check_range(task.name, Message("a lag", "el desfase"), link.lag, -MOST_DAYS, MOST_DAYS)
    for assignment in task.assignees:
        check_range(task.name, Message("a share (%)", "la dedicación (%)"), assignment.share, 1, 100)
    for need in task.needs:
        resource = state.all(Resource)[need.resource]
        check_range(task.name, Message("an amount needed", "la cantidad"), need.amount, 1, MOST_UNITS)
        if need.amount > resource.capacity and task.is_open:
            raise RumboError(
                "over_capacity",
                f"“{task.name}” needs {need.amount} of “{resource.name}”, whose capacity is "
                f"{resource.capacity}. Lower the need or raise the capacity.",
                f"«{task.name}» necesita {need.amount} de «{resource.name}», cuya capacidad es "
                f"{resource.capacity}. Pide menos o sube la capacidad.",
            )
    for day in filter(None, (task.not_before, task.due, task.actual_start, task.actual_finish)):
        check_year(day)
    if task.actual_start and task.actual_finish and task.actual_finish < task.actual_start:
        raise end_before_start(task.name)
    if task.planned and check_year(task.planned.finish.day) < check_year(task.planned.start.day):
        raise end_before_start(task.name)


def _check_event(event: Event) -> None:
    if event.end < event.start or (event.all_day and event.end == event.start):
        raise end_before_start(event.name)
    check_year(event.start.date())
    check_year(event.end.date())
    if event.block and not event.tasks:
        raise RumboError(
            "bad_value",
            f"The work block “{event.name}” is for no task. Name one with --task.",
            f"El bloque de trabajo «{event.name}» no es de ninguna tarea. Indica una con --task.",
        )


def _check_repetition(old: Event | None, event: Event, state: State) -> None:
    if event.repeat and Change(old, event).touches("repeat", "start", "zone"):
        first_start(event)
    if event.series and (is_series(event) or not is_series(state.events[event.series])):
        raise RumboError(
            "bad_value",
            f"“{event.name}” can be an edited occurrence only if it is a single event within a series.",
            f"«{event.name}» solo puede ser una repetición editada si es un evento único de una serie.",
        )
