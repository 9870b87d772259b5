"""Merging rows into tasks."""

from collections.abc import Sequence

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.exchange import file_dates, revisions
from rumbo.exchange.assignees import TypedNames
from rumbo.exchange.lags import settle_lags
from rumbo.exchange.references import References, row_called
from rumbo.exchange.rows import (
    LinkRow,
    ShareRow,
    SourceLink,
    SourceRow,
    TaskRow,
)
from rumbo.project.names import checked, find, name_key
from rumbo.project.progress import read_status, with_status
from rumbo.project.records import (
    Assignment,
    Duration,
    Link,
    Need,
    Project,
    Resource,
    Task,
    edited,
)
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY, Calendars


def merge_tasks(names: References, rows: Sequence[TaskRow]) -> None:
    _split_typed_names(names, rows)
    people = [[each if isinstance(each, str) else each.name for each in row.assignees or ()] for row in rows]
    matches = names.identify(Task, rows, people)
    spans, lags = [], {}
    for row, (id_, origin) in zip(rows, matches, strict=True):
        old = names.state.tasks.get(id_)
        with row_called(row.title):
            task = old or Task(id=id_, name="", origin=origin, created=names.creation(row), project=names.project)
            if isinstance(row, SourceRow):
                task, row = revisions.revised(task, names.within_reach(row) if row.is_excerpt else row)
                spans.append((id_, row))
            task = _dated(names, _described(names, task, row), row)
            if old:
                task = revisions.with_newer_work(old, task, names.history, names.omissions)
                if task != old and task.origin and row.key != id_:  # A new number alone is no change.
                    task = replace(task, origin=replace(task.origin, key=origin.key))
            names.state.put(task)
            if given := [each for each in row.after or () if isinstance(each, SourceLink)]:
                lags[id_] = [(names.reference(Task, each.task), each) for each in given]
    _fill_spans(names.state, spans)
    settle_lags(names.state, lags, [id_ for id_, _ in matches])


def _split_typed_names(names: References, rows: Sequence[TaskRow]) -> None:
    typed = [row for row in rows if isinstance(row, SourceRow) and row.is_typed and row.assignees]
    shares = [[ShareRow(each) if isinstance(each, str) else each for each in row.assignees or ()] for row in typed]
    people = TypedNames(names, (each.name for cell in shares for each in cell))
    for row, cell in zip(typed, shares, strict=True):
        row.assignees = [ShareRow(name, each.share) for each in cell for name in people[each.name]] or None


def _fill_spans(state: State, rows: Sequence[tuple[str, SourceRow]]) -> None:
    """A start and an end give the length in the task's own working days, so that a holiday moves neither."""
    calendars = Calendars(state.people, state.country)
    for id_, row in rows:
        task = state.tasks[id_]
        with row_called(row.title):
            first, last = task.not_before, file_dates.day(row.until, state)
            if not (row.start and first and last and first <= last) or row.hours is not None:
                continue
            days = [first + number * ONE_DAY for number in range((last - first).days + 1)]
            if row.days is None or row.days == sum(day.weekday() < 5 for day in days) > 0:
                worked = sum(bool(calendars.of(task).minutes_on(day)) for day in days)
                state.put(replace(task, duration=Duration(max(1, worked))))


def _described(names: References, task: Task, row: TaskRow) -> Task:
    task = edited(
        task,
        name=revisions.tidy(row.title, task.name),
        description=row.description and revisions.tidy(row.description, task.description),
        project=row.project and names.named(Project, row.project).id,
        parent=None if row.parent is None else names.reference(Task, row.parent),
        priority=row.priority,
    )
    if row.tags is not None:
        stored = {name_key(tag): tag for tag in task.tags}
        tags = {name_key(tag): checked(tag) for tag in row.tags if tag.strip()}
        task = replace(task, tags=tuple(revisions.tidy(tag, stored.get(key, "")) for key, tag in tags.items()))
    if row.assignees is not None:
        shares = [ShareRow(each) if isinstance(each, str) else each for each in row.assignees]
        people = {names.person(each.name).id: each.share for each in shares}
        task = replace(task, assignees=tuple(Assignment(*each) for each in people.items()))
    if row.needs is not None:
        resources = names.state.all(Resource)
        needs = {find(Resource, resources, name).id: amount for name, amount in row.needs.items() if amount}
        task = replace(task, needs=tuple(Need(*each) for each in needs.items()))
    if row.after is not None:
        given = [each if isinstance(each, LinkRow) else LinkRow(each) for each in row.after]
        stored_lags = {(each.task, each.type): each.lag for each in task.after}
        links = []
        for each in given:
            id_ = names.reference(Task, each.task)
            lag = stored_lags.get((id_, each.type), 0) if isinstance(each, SourceLink) else each.lag  # Settled later.
            links.append(Link(id_, each.type, lag))
        task = replace(task, after=tuple(dict.fromkeys(links)))
    return task


def _dated(names: References, task: Task, row: TaskRow) -> Task:
    state = names.state
    if row.days is not None and row.hours is not None:
        raise RumboError("bad_file", "Give days or hours, not both.", "Indica days o hours, pero no los dos.")
    if row.days is not None or row.hours is not None:
        duration = Duration(row.days) if row.days is not None else Duration(row.hours or 0, "hours")
        task = replace(task, duration=duration)
    start, due, started, finished = (
        file_dates.day(text, state, is_timestamp=isinstance(row, SourceRow) and row.timestamps)
        for text in (row.start, row.due, row.actual_start, row.actual_finish)
    )
    if start and start != task.not_before:
        task = replace(task, not_before=start, planned=None)
    if row.status or finished:
        task = with_status(task, read_status(row.status or "done"), state.today)
    task = edited(task, due=due, pinned=row.pinned, planned=row.planned)
    if task.pinned and not task.not_before:
        raise RumboError("bad_file", "A pinned task needs a start.", "Una tarea fijada necesita un start.")
    task = edited(task, actual_start=started, actual_finish=finished)
    # The day that it started may be only that of an earlier import.
    if finished and task.actual_start and (not started or isinstance(row, SourceRow)):
        task = replace(task, actual_start=min(task.actual_start, finished))
    return task
