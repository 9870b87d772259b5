"""The project as an iCalendar file: events as VEVENTs and tasks as VTODOs."""

from datetime import UTC, datetime, time
from typing import NamedTuple

from rumbo.exchange.ical.entries import Entries, uid_of
from rumbo.exchange.ical.properties import Component
from rumbo.exchange.ical.writing import add_person, assign, components_of, new_calendar, new_component, serialise
from rumbo.exchange.omissions import Omissions
from rumbo.messages import Message
from rumbo.project.records import Event, Task
from rumbo.project.state import State
from rumbo.project.wording import listed

_STATUSES = {"in_progress": "IN-PROCESS", "done": "COMPLETED", "cancelled": "CANCELLED"}
_PRIORITIES = {1: 1, 2: 5, 3: 9}
_LEFT_OUT = {
    "duration": Message("durations", "las duraciones"),
    "planned": Message("planned dates", "las fechas planificadas"),
    "after": Message("dependencies", "las dependencias"),
    "needs": Message("resources", "los recursos"),
    "project": Message("projects", "los proyectos"),
    "tasks": Message("events' links to tasks", "los vínculos de eventos con tareas"),
}


class CalendarFile(NamedTuple):
    data: bytes
    people: int
    tasks: int
    events: int
    left_out: list[Message]


def write_calendar(state: State, project: str | None) -> CalendarFile:
    calendar, entries = new_calendar(), Entries(state)
    events: list[Event] = []
    for main in (each for each in entries if project in (None, each.project)):
        family = [main, *entries.edits(main)]
        for event, component in zip(family, components_of(entries.of(main), uid_of(main), state.now), strict=True):
            if event.organiser and "@" in event.organiser:
                add_person(component, "ORGANIZER", event.organiser)
            for person in (state.people[id_] for id_ in event.participants):
                add_person(component, "ATTENDEE", person.email, person.name)
            if event.outside and not event.outside.hidden:
                assign(component, "CLASS", "PRIVATE")
            calendar.add_component(component)
        events += family
    tasks = [task for task in state.tasks.values() if project in (None, task.project)]
    calendar.subcomponents += [_todo(task, state) for task in tasks]
    people = {id_ for event in events for id_ in event.participants} | {a.person for t in tasks for a in t.assignees}
    lost = listed([text for name, text in _LEFT_OUT.items() if any(getattr(r, name, None) for r in (*tasks, *events))])
    left_out = Message(f"Not carried over: {lost.en}.", f"No se han exportado: {lost.es}.")
    omissions = Omissions()
    records: list[Task | Event] = [*tasks, *events]
    for record in records:
        omissions.printable(f"{record.name} {record.description}")
    warnings = [left_out] * bool(lost.en) + omissions.messages()
    return CalendarFile(serialise(calendar, state.now), len(people), len(tasks), len(events), warnings)


def _todo(task: Task, state: State) -> Component:
    todo = new_component("VTODO", uid_of(task), state.now)
    finished = task.actual_finish if task.status == "done" else None
    values = {
        "SUMMARY": task.name,
        "DESCRIPTION": task.description,
        "STATUS": _STATUSES.get(task.status, "NEEDS-ACTION"),
        "PRIORITY": _PRIORITIES[task.priority],
        "CATEGORIES": list(task.tags),
        # The standard wants a to-do to start before it is due.
        "DTSTART": None if task.due and task.not_before and task.not_before > task.due else task.not_before,
        "DUE": task.due,
        "COMPLETED": finished and datetime.combine(finished, time(12), state.zone).astimezone(UTC),
        "RELATED-TO": task.parent and uid_of(state.tasks[task.parent]),
    }
    for name, value in values.items():
        assign(todo, name, value)
    for person in (state.people[each.person] for each in task.assignees):
        add_person(todo, "ATTENDEE", person.email, person.name)
    return todo
