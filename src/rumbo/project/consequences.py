"""What follows from an edit: tasks and events move together, phases follow their tasks, and the forecast warns."""

from collections.abc import Callable, Container, Iterable, Iterator
from datetime import UTC, date
from functools import cache

from msgspec.structs import replace

from rumbo.messages import Message
from rumbo.project.availability import SEARCH_REACH
from rumbo.project.forecast import Forecast, forecast_of
from rumbo.project.forecast.outlook import overbooked
from rumbo.project.labels import day_text
from rumbo.project.meetings import misplaced, misplaced_text
from rumbo.project.network import Network
from rumbo.project.planner import Planner, work_end
from rumbo.project.policy import covers
from rumbo.project.progress import implied_status, length_in_days, with_status
from rumbo.project.records import (
    MOST_DAYS,
    Closure,
    Comment,
    Event,
    Moment,
    Person,
    Plan,
    Project,
    Rule,
    Task,
    number_of,
    references,
)
from rumbo.project.recurrence import FOREVER, occurrences
from rumbo.project.series import end_before, is_series
from rumbo.project.state import Change, Concern, State
from rumbo.project.workdays import takes_days

_SHAPING = ("duration", "after", "not_before", "pinned", "parent", "assignees", "status", "planned")
_DESCRIBING = ("name", "tags", "project")
_FACTS = ("actual_start", "actual_finish")


def clear_away_removed(state: State) -> None:
    """Removes what belonged to a removed record, and the links to it from what stays."""
    gone = state.removed()
    if any(not isinstance(record, Event | Comment) for record in gone.values()):
        owned = [task.id for task in state.tasks.values() if task.project in gone or task.parent in gone]
        for id_ in sorted(Network(state.tasks).family(owned), key=number_of):
            state.remove(state.tasks[id_])
        gone = state.removed()
        for task in [task for task in state.tasks.values() if not gone.keys().isdisjoint(references(task))]:
            after = tuple(link for link in task.after if link.task not in gone)
            assignees = tuple(each for each in task.assignees if each.person not in gone)
            needs = tuple(need for need in task.needs if need.resource not in gone)
            state.put(replace(task, after=after, assignees=assignees, needs=needs))
        for comment in [each for each in state.all(Comment).values() if each.task in gone]:
            state.remove(comment)
        _clear_from_rules(state, gone)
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


def _clear_from_rules(state: State, gone: Container[str]) -> None:
    for rule in list(state.all(Rule).values()):
        people = tuple(id_ for id_ in rule.people if id_ not in gone)
        if rule.project in gone or (rule.people and not people):
            state.remove(rule)
        elif people != rule.people:
            state.put(replace(rule, people=people))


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
                state.put(with_status(task, "cancelled", state.today))


def follow_progress(state: State, ids: Iterable[str] = ()) -> None:
    """Phases start and finish with their subtasks, and milestones are reached when all before them is done.

    It looks at those tasks, at what follows the tasks whose status has changed, at phases that have gained or lost a
    subtask, and at what was finished and has come to wait for something that is not.
    """
    edits = [(old, new) for old, new in state.changed(Task) if Change(old, new).touches("status", *_FACTS)]
    changed = [new for old, new in edits if old or new.parent]
    awaited = {
        (new.id, link.task)
        for old, new in state.changed(Task)
        if old and new.status == "done"
        for link in set(new.after) - set(old.after)
        if state.tasks[link.task].is_open
    }
    ids = [*ids, *_regrouped(state), *sorted(id_ for id_, _ in awaited)]
    if not (changed or ids):
        return
    network = Network(state.tasks)

    def followers(task: Task) -> list[str]:
        return [*sorted(network.family(network.dependents.get(task.id, ()))), *filter(None, [task.parent])]

    meetings = cache(lambda: {id_ for e in state.events_around(state.now, FOREVER) if not e.block for id_ in e.tasks})
    given, reopened = {new.id for _, new in edits}, {new.id for old, new in edits if old and new.is_open > old.is_open}
    reopened |= {id_ for _, id_ in awaited}
    pending = [*ids, *(id_ for task in changed for id_ in followers(task))]
    while pending:
        task = state.tasks[pending.pop()]
        new = task if task.id in given else implied_status(task, network, state.today, reopened)
        awaits_meeting = new.status == "done" and task.id not in network.children and new != task
        if new != task and not (awaits_meeting and task.id in meetings()):
            state.put(new)
            reopened |= {task.id} if new.is_open > task.is_open else set()
            pending += followers(new)


def _regrouped(state: State) -> Iterator[str]:
    for change in state.changes():
        if isinstance(change.before, Task) and (not change.after or change.touches("parent")):
            parents = (task.parent for task in (change.before, change.after) if isinstance(task, Task))
            yield from (id_ for id_ in parents if id_ and id_ in state.tasks)


def release_finished(state: State) -> None:
    """Finishing a task frees its future work blocks and unblocks what waited for it."""
    closed = {task.id for old, task in state.changed(Task) if old and old.is_open and not task.is_open}
    if not closed:
        return
    network = Network(state.tasks)
    for id_ in sorted(network.family(each for task in closed for each in network.dependents.get(task, ()))):
        task = state.tasks[id_]
        if task.status == "blocked" and not network.waiting_on(task):
            state.put(with_status(task, "in_progress" if task.actual_start else "pending", state.today))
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


def follow_shares(state: State) -> None:
    """Hours that were reported as days left take more days, or fewer, at another share or in other hands."""
    for old, task in state.changed(Task):
        if not (old and task.remaining and task.duration and task.duration.unit == "hours"):
            continue
        if (old.remaining, old.duration) == (task.remaining, task.duration) and old.assignees != task.assignees:
            before, after = state.unedited().calendars().of(old), state.calendars().of(task)
            scale = length_in_days(task, after) / length_in_days(old, before)
            morning = Moment(state.today, 0)
            end = work_end(old, Moment(old.actual_start or state.today, 0), before, state.today)
            if scale != 1 and end > morning and (left := before.days_between(morning, end)):
                days = min(round(left * scale, 6), MOST_DAYS)
                state.put(replace(task, remaining=replace(task.remaining, days=days, on=state.today)))


def push_dates(state: State) -> Iterator[Concern]:
    """Plans the edited tasks, and pushes what waits for them only as far as needed."""
    for old, task in state.changed(Task):
        if old and task.floor and task.floor == old.floor and task.not_before != old.not_before:
            state.put(replace(task, floor=None))  # Its own start date now says when it may begin.
    disturbed, former_parents = _disturbed(state)
    if not disturbed | former_parents or (not former_parents and _is_the_forecast(state, disturbed)):
        return
    planner = Planner(state.tasks, state.calendars(), state.today)
    for id_ in former_parents:
        task = planner.tasks[id_]
        lasts = task.planned and task.planned.start != task.planned.finish
        if lasts and not task.duration and task.is_open and not task.actual_start:  # Only its subtasks did.
            planner.tasks[id_] = replace(task, planned=None)
            state.put(planner.tasks[id_])
    for id_ in _resized(state):
        task = planner.tasks[id_]
        planner.tasks[id_] = replace(task, planned=task.planned and Plan(task.planned.start, task.planned.start))
    for task in planner.settle(planner.network.family(disturbed) | former_parents):
        state.put(task)
    yield from map(_pinned_too_early, planner.overrun_pins)


def _is_the_forecast(state: State, disturbed: set[str]) -> bool:
    """Whether the edit gave those tasks, and all that waits for them, their forecast dates. Those need no pushing."""
    edits = [(old, new) for old, new in state.changed(Task) if new.id in disturbed]
    if not all(old for old, _ in edits) or not any(
        new.planned and Change(old, new).touches("planned") for old, new in edits
    ):
        return False
    forecast = forecast_of(state.records(), state.today)
    tasks = map(state.tasks.__getitem__, forecast.network.reach(forecast.network.family(disturbed)))
    return all(task.planned == forecast.plan(task.id) for task in tasks if task.is_open)


def _resized(state: State) -> Iterator[str]:
    """The started tasks whose planned finish is to be worked out again. Others keep the one that was saved."""
    people, ruled = _with_new_calendars(state), _with_new_days(state)
    for task in state.tasks.values() if people or ruled else [task for _, task in state.changed(Task)]:
        change = Change(state.original(task), task)
        is_resized = change.touches("duration", "assignees") or not people.isdisjoint(task.uses) or task.id in ruled
        if task.actual_start and task.is_open and task.takes_time and is_resized and not change.touches("planned"):
            yield task.id


def _with_new_calendars(state: State) -> set[str]:
    changes = (Change(old, new) for old, new in state.changed(Person) if old)
    return {change.record.id for change in changes if change.touches("hours", "country", "time_off")}


def _with_new_days(state: State) -> set[str]:
    """The open tasks that a closed day, a freeze or a start has come to bind or ceased to."""
    changes = state.changes()
    if any(isinstance(change.record, Closure) for change in changes):
        return {task.id for task in state.tasks.values() if task.is_open}
    rules = [each for c in changes for each in (c.before, c.after) if isinstance(each, Rule) and each.first]
    ids = {task.id for rule in rules for task in state.tasks.values() if task.is_open and covers(rule, task)}
    renamed = [(old, new) for old, new in state.changed(Task) if old and Change(old, new).touches(*_DESCRIBING)]
    dated = [rule for rule in state.all(Rule).values() if rule.first] if renamed else []
    return ids | {new.id for old, new in renamed for rule in dated if covers(rule, old) != covers(rule, new)}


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
    if people := _with_new_calendars(state):
        tasks |= {t.id for t in state.tasks.values() if any(each.person in people for each in t.assignees)}
    return tasks | _with_new_days(state), parents


def forecast_concerns(state: State) -> Iterator[Concern]:
    """What the edit does to the forecast: deadlines newly at risk, people overbooked, and meetings overtaken."""
    if not any(map(_bears_on_dates, state.changes())):
        return
    now, unedited = forecast_of(state.records(), state.today), state.unedited()
    before = cache(lambda: forecast_of(unedited.records(), state.today))
    following = cache(lambda: now.network.reach(task.id for _, task in state.changed(Task)))

    def is_delayed(id_: str) -> bool:
        """What was wrong already is named again only if it follows from an edited task, and has got worse."""
        return id_ in following() and (now.days(id_)[1] or date.min) > (before().days(id_)[1] or date.max)

    yield from _deadlines_at_risk(now, before, is_delayed)
    added = {new.id for old, new in state.changed(Task) if not old and not new.not_before}  # Still to be scheduled.
    if steps := [step for step in now.overbookings() if step.task not in added]:
        known = {(step.task, step.through) for step in before().overbookings()}
        is_report = any(Change(old, new).touches("remaining", *_FACTS) for old, new in state.changed(Task) if old)
        new = (s for s in steps if (s.task, s.through) not in known or (is_report and is_delayed(s.after)))
        yield from overbooked(now, new)
    for id_ in sorted(now.pinned_too_early and now.pinned_too_early - before().pinned_too_early, key=number_of):
        yield _pinned_too_early(state.tasks[id_])
    if flagged := misplaced(state, now):
        seen = {event.id for event, _ in misplaced(unedited, before())}
        for event, task in flagged:
            if event.id not in seen or is_delayed(task.id):
                yield Concern("meeting_too_early", event.id, misplaced_text(event, task, now))


def _bears_on_dates(change: Change) -> bool:
    sides = [record for record in (change.before, change.after) if record]
    if isinstance(change.record, Task):
        is_placed = any(isinstance(t, Task) and (t.planned or t.parent or t.after or t.actual_start) for t in sides)
        return is_placed and change.touches(*_SHAPING, *_FACTS, "remaining", "needs", "due", "project", "priority")
    return any(takes_days(each) if isinstance(each, Event) else not isinstance(each, Comment) for each in sides)


def _deadlines_at_risk(
    now: Forecast, before: Callable[[], Forecast], is_delayed: Callable[[str], bool]
) -> Iterator[Concern]:
    """Of tasks and of projects."""
    for task in map(now.records.tasks.__getitem__, sorted(now.at_risk, key=number_of)):
        if task.due and (finish := now.days(task.id)[1]) and finish > task.due:
            old, was = before().records.tasks.get(task.id), before().days(task.id)[1]
            was_at_risk = old and old.is_open and old.due and was and was > old.due
            if not was_at_risk or (old and old.due != task.due) or is_delayed(task.id):
                yield _at_risk(task, finish, task.due)
    for project in now.records.projects.values():
        if project.due and (finish := now.finish_of(project.id)) and finish > project.due:
            former = before().records.projects.get(project.id)
            if not former or former.due != project.due or (before().finish_of(project.id) or date.min) < finish:
                yield _at_risk(project, finish, project.due)


def _at_risk(record: Task | Project, finish: date, due: date) -> Concern:
    ends, is_due = day_text(finish), day_text(due)
    text = Message(
        f"“{record.name}” is at risk: it ends on {ends.en} and is due on {is_due.en}.",
        f"«{record.name}» peligra: termina el {ends.es} y vence el {is_due.es}.",
    )
    return Concern("deadline_at_risk", record.id, text)


def _pinned_too_early(task: Task) -> Concern:
    assert task.not_before is not None
    day = day_text(task.not_before)
    text = Message(
        f"“{task.name}” is pinned to {day.en}, sooner than what it waits for allows.",
        f"«{task.name}» está fijada el {day.es}, antes de lo que permiten sus dependencias.",
    )
    return Concern("pinned_too_early", task.id, text)
