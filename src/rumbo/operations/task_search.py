"""Which tasks a list shows, and in what order."""

from collections.abc import Callable, Sequence
from typing import Any

from rumbo.language.words import fold
from rumbo.operations.core.arguments import several
from rumbo.operations.project.snapshot import Look
from rumbo.project.names import name_key
from rumbo.project.phrases import When
from rumbo.project.records import EARLIEST, LATEST, Task, number_of

ORDERS: dict[str, Callable[[Task], Any]] = {
    "priority": lambda task: (task.priority, task.due or LATEST),
    "due": lambda task: (task.due or LATEST, task.priority),
    "start": lambda task: task.planned.start if task.planned else (LATEST,),
    "title": lambda task: name_key(task.name),
    "newest": lambda task: (LATEST - (task.actual_finish or EARLIEST), -number_of(task.id)),
}


def matching(
    look: Look,
    tasks: list[Task],
    words: Sequence[str],
    assignee: str | None,
    priority: int | None,
    tags: Sequence[str],
    due: When | None,
) -> list[Task]:
    if assignee is not None:
        person = look.person(assignee).id
        tasks = [task for task in tasks if task.is_assigned_to(person)]
    if priority is not None:
        tasks = [task for task in tasks if task.priority == priority]
    if wanted := set(map(name_key, several(tags))):
        tasks = [task for task in tasks if wanted <= set(map(name_key, task.tags))]
    if due is not None:
        last = look.phrases.last_day(due)
        tasks = [task for task in tasks if task.due and task.due <= last]
    for word in fold(" ".join(several(words))).split():
        tasks = [task for task in tasks if word in fold(" ".join((task.name, task.description, *task.tags)))]
    return tasks
