"""What `what-if` is asked to suppose, read as the records that would then differ."""

import re
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.project.snapshot import Look
from rumbo.project.invariants import MOST_DAYS, check_range
from rumbo.project.records import WHOLE_DAY, Duration, Person, Task, TimeOff
from rumbo.project.stretches import merged
from rumbo.scheduling.scope import Scope


def lengthened(look: Look, scope: Scope, text: str) -> Task:
    match = re.fullmatch(
        r"(.+?)\s*[:=]\s*([+-]?\d{1,9}(?:[.,]\d{1,9})?)\s*(?:d|days?|d[ií]as?)?\s*", text, re.IGNORECASE
    )
    if not match:
        raise RumboError(
            "bad_value",
            f"Cannot read “{text}”. Give --longer a task and a number of days, as in Build:3.",
            f"No entiendo «{text}». Indica en --longer una tarea y un número de días, como en Montaje:3.",
        )
    task, days = look.task(match[1], scope.project), float(match[2].replace(",", "."))
    if task.id in scope.parents or not task.is_open:
        raise RumboError(
            "bad_value",
            f"“{task.name}” is closed or only spans its subtasks. Name an open task with no subtasks.",
            f"«{task.name}» está cerrada o solo abarca sus subtareas. Indica una tarea abierta y sin subtareas.",
        )
    duration = task.duration or Duration(0)
    a_day = _hours_a_day(look, task) if duration.unit == "hours" else 1
    check_range(task.name, Message("the days", "el número de días"), duration.amount / a_day + days, 0, MOST_DAYS)
    return replace(task, duration=Duration(duration.amount + days * a_day, duration.unit))


def _hours_a_day(look: Look, task: Task) -> float:
    """The usual working day of the assignee whose day is shortest."""
    weeks = [look.state.people[each.person].hours for each in task.assignees]
    usual = [sum(end - start for day in week for start, end in day) / sum(map(bool, week)) for week in weeks]
    return min(usual, default=WHOLE_DAY) / 60


def absent(look: Look, text: str) -> Person:
    name, _, when = text.partition(":")
    if not when.strip():
        raise RumboError(
            "bad_value",
            f"Cannot read “{text}”. Give --away a person and their days off, as in “María:next week”.",
            f"No entiendo «{text}». Indica en --away una persona y sus días, como en «María:la próxima semana».",
        )
    person = look.person(name)
    absences = (*person.time_off, look.phrases.time_off(when, ZoneInfo(person.zone)))
    return replace(person, time_off=tuple(TimeOff(*each) for each in merged((off.start, off.end) for off in absences)))
