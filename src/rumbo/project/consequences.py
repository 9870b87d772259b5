"""What follows from an edit: tasks and calendar move together."""

from collections.abc import Iterator
from datetime import UTC

from msgspec.structs import replace

from rumbo.messages import Message
from rumbo.project.availability import SEARCH_REACH
from rumbo.project.changes import Change, Concern
from rumbo.project.network import Network
from rumbo.project.planning import Planner
from rumbo.project.records import Event, Person, Task, number_of, references
from rumbo.project.recurrence import FOREVER, occurrences
from rumbo.project.series import end_before, is_series
from rumbo.project.state import State
from rumbo.project.wording import day_text
from rumbo.project.workdays import Calendars

_SHAPING = ("duration", "after", "not_before", "pinned", "parent", "assignees", "status", "planned")
_FACTS = ("actual_start", "actual_finish")


def clear_away_removed(state: State) -> None:
    """Removes what belonged to a removed record, and the links to it from what stays."""
    gone = state.removed()
    if any(not isinstance(record, Event) for record in gone.values()):
        owned = [task.id for task in state.tasks.values() if task.project in gone or task.parent in gone]
        for id_ in sorted(Network(state.tasks).family(owned), key=number_of):
            state.remove(state.tasks[id_])
        gone = state.removed()
        for task in [task for task in state.tasks.values() if not gone.keys().isdisjoint(references(task))]:
            after = tuple(link for link in task.after if link.task not in gone)
            assignees = tuple(each for each in task.assignees if each.person not in gone)
            needs = tuple(need for need in task.needs if need.resource not in gone)
            state.put(replace(task, after=after, assignees=assignees, needs=needs))
    cleared = 0
    while len(gone := state.removed()) > cleared:  # A series that goes takes its edited occurrences with it.
        cleared = len(gone)
        for event in [each for each in state.events.values() if not gone.keys().isdisjoint(references(each))]:
            people = tuple(id_ for id_ in event.participants if id_ not in gone)
            tasks = tuple(id_ for id_ in event.tasks if id_ not in gone)
            idle = event.block and (not tasks or (event.participants and not people))
            ownerless = event.outside and event.outside.calendar and event.participants and not people
            if idle or ownerless or event.project in gone or event.series in gone:
                state.remove(event)
            else:
                state.put(replace(event, participants=people, tasks=tasks))


def keep_families_together(state: State) -> None:
    """A subtask is in the project of its topmost parent."""
    moved = [
        task.id
        for old, task in state.changed(Task)
        if (Change(old, task).touches("project", "parent") if old else task.parent)
    ]
    if moved:
        network = Network(state.tasks)
        for task in [state.tasks[id_] for id_ in sorted(network.family(moved), key=number_of)]:
            state.put(replace(task, project=network.lineage(task)[-1].project))


def cancel_subtasks(state: State) -> None:
    if ids := [task.id for old, task in state.changed(Task) if old and task.status == "cancelled" != old.status]:
        for task in [state.tasks[id_] for id_ in sorted(Network(state.tasks).family(ids), key=number_of)]:
            if task.is_open:
                state.put(replace(task, status="cancelled"))


def release_finished(state: State) -> None:
    """Finishing a task frees its future work blocks and unblocks what waited for it."""
    closed = {task.id for old, task in state.changed(Task) if old and old.is_open and not task.is_open}
    if not closed:
        return
    network = Network(state.tasks)
    for id_ in sorted(network.family(each for task in closed for each in network.dependents.get(task, ()))):
        task = state.tasks[id_]
        if task.status == "blocked" and not network.waiting_on(task):
            state.put(replace(task, status="in_progress" if task.actual_start else "pending"))
    for event in state.events_around(state.now, FOREVER):
        spent = not closed.isdisjoint(event.tasks) and not any(state.tasks[id_].is_open for id_ in event.tasks)
        if not (event.block and spent and event.id in state.events):
            continue
        if is_series(event):
            ahead = max(state.now, event.start) + SEARCH_REACH
            if future := [o for o in occurrences(event, state.now, ahead, UTC) if o.start > state.now]:
                end_before(state, event, future[0].start)
        elif event.start > state.now:
            state.remove(event)


def push_dates(state: State) -> Iterator[Concern]:
    """Plans the edited tasks, and pushes what waits for them only as far as needed."""
    disturbed, former_parents = _disturbed(state)
    if not disturbed | former_parents:
        return
    planner = Planner(state.tasks, Calendars(state.people, state.country), state.today)
    for id_ in former_parents:
        task = planner.tasks[id_]
        lasts = task.planned and task.planned.start != task.planned.finish
        if lasts and not task.duration and task.is_open and not task.actual_start:  # Only its subtasks did.
            planner.tasks[id_] = replace(task, planned=None)
            state.put(planner.tasks[id_])
    for task in planner.settle(planner.network.family(disturbed) | former_parents):
        state.put(task)
    for task in planner.overrun_pins:
        assert task.not_before is not None
        day = day_text(task.not_before)
        text = Message(
            f"“{task.name}” is pinned to {day.en}, sooner than what it waits for allows.",
            f"«{task.name}» está fijada el {day.es}, antes de lo que permiten sus dependencias.",
        )
        yield Concern("pinned_too_early", task.id, text)


def _disturbed(state: State) -> tuple[set[str], set[str]]:
    """The tasks whose dates may no longer hold, and the parents that lost a dated subtask."""
    tasks, parents = set(), set()
    for change in state.changes():
        old, new = change.before, change.after
        if isinstance(new, Task) and change.touches(*_SHAPING, *_FACTS):
            tasks.add(new.id)
        if isinstance(old, Task) and old.parent and old.planned and old.parent in state.tasks:
            stays = isinstance(new, Task) and new.parent == old.parent and new.planned and new.status != "cancelled"
            if not stays:
                parents.add(old.parent)
    calendar = ("hours", "country", "time_off")
    if people := {new.id for old, new in state.changed(Person) if old and Change(old, new).touches(*calendar)}:
        tasks |= {t.id for t in state.tasks.values() if any(each.person in people for each in t.assignees)}
    return tasks, parents
