"""What someone who has just edited a task may not have seen."""

from rumbo.messages import quoted, say
from rumbo.operations.project.editing import Edit
from rumbo.operations.project.results import Notice
from rumbo.project.changes import Change
from rumbo.project.records import Resource, Task
from rumbo.project.state import State
from rumbo.project.wording import day_text, listed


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
    from rumbo.scheduling.scope import Scope, uses
    from rumbo.scheduling.validation import overbookings

    if not (plan := task.planned) or not (subjects := uses(task).keys()):
        return {}
    meanwhile = {
        other.id: other
        for other in state.tasks.values()
        if other.planned and other.planned.start < plan.finish and plan.start < other.planned.finish
        if other.id != task.id and not subjects.isdisjoint(uses(other))
    }
    if not meanwhile:
        return {}
    scope = Scope(state.tasks, state.people, state.all(Resource), state.country, state.today)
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
