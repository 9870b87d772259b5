"""Merging a file's rows into the project. A row changes only the fields that it gives."""

from collections import defaultdict
from datetime import UTC, date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.exchange import dates
from rumbo.exchange.event_import import merge_events
from rumbo.exchange.references import References, row_called
from rumbo.exchange.revisions import History
from rumbo.exchange.rows import (
    CommentRow,
    Contents,
    EventRow,
    PersonRow,
    ProjectRow,
    RuleRow,
    ShareRow,
    SourcePerson,
    SourceRow,
    Stretch,
    TaskRow,
)
from rumbo.exchange.task_import import merge_tasks
from rumbo.messages import Message
from rumbo.project.actors import Actor
from rumbo.project.comments import read_comment, text_of
from rumbo.project.intervals import end_before_start, merged
from rumbo.project.labels import CLOSED, listed
from rumbo.project.names import checked
from rumbo.project.phrases import Phrases
from rumbo.project.places import read_country, read_zone
from rumbo.project.records import (
    Comment,
    Origin,
    Person,
    Project,
    Resource,
    Rule,
    Task,
    TimeOff,
    edited,
)
from rumbo.project.recurrence import midnight
from rumbo.project.rules import check_rule
from rumbo.project.rules.own_rules import close
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY, read_hours


def merge(
    state: State, contents: Contents, path: str, project: str | None, me: Actor, history: History, sees_rates: bool
) -> list[Message]:
    """Edits `state`, and returns what the user should know.

    Rows that name no project go to `project`, and so do all if the file is of a single project.
    """
    names = References(state, path, project, history)
    if not sees_rates:
        _leave_out_rates(contents, names)
    if project:
        _leave_out_sole_project(contents, state.all(Project)[project].name)
    for project_row in contents.projects:
        with row_called(project_row.name):
            due = dates.day(project_row.due, state)
        found = names.named(Project, project_row.name)
        state.put(edited(found, description=project_row.description, due=due, budget=project_row.budget))
    for resource in contents.resources:
        state.put(edited(names.named(Resource, resource.name), capacity=resource.capacity))
    for person in contents.people:
        with row_called(person.name):
            state.put(_person(names, person))
    names.declared = dict(state.people)
    merge_tasks(names, contents.tasks)
    _merge_amounts(names, [row for row in contents.tasks if isinstance(row, SourceRow)])
    merge_events(names, contents.events, me)
    _merge_comments(names, contents.comments, path, me)
    for stretch in contents.closed:
        with row_called(f"{stretch.start}..{stretch.end}"):
            close(state, TimeOff(*_time_off(names, stretch, state.zone, str(CLOSED))))
    for rule in contents.rules:
        with row_called(rule.text):
            _merge_rule(names, rule, path)
    strangers = listed([person.name for person in state.people.values() if person.id not in names.declared])
    added = Message(
        f"Added to the people, with the usual hours: {strangers.en}.",
        f"Se añade a las personas, con el horario habitual: {strangers.es}.",
    )
    return [*names.omissions.messages(), *([added] if strangers.en else [])]


def _leave_out_rates(contents: Contents, names: References) -> None:
    rows = [row for row in contents.tasks if isinstance(row, SourceRow) and row.rates]
    if rows or any(person.rate is not None for person in contents.people):
        names.omissions.kind("rates, which only an owner can set", "las tarifas, que solo pone quien administra Rumbo")
    for row in rows:
        row.rates = ()
    for person in contents.people:
        person.rate = None


def _merge_amounts(names: References, rows: list[SourceRow]) -> None:
    """The rates and budgets that are given beside tasks. One that the rows disagree on is left as it is."""
    state, given = names.state, defaultdict[str, set[float]](set)
    for row in rows:
        people = [each.name if isinstance(each, ShareRow) else each for each in row.assignees or ()]
        meant = [names.meant_by(name) for name in people] if row.rates else []
        if len(meant) == len(row.rates) and all(len(each) == 1 for each in meant):
            for (person,), rate in zip(meant, row.rates, strict=True):
                given[person.id] |= set() if rate is None else {rate}
        else:
            en, es = (
                "Rates were left out, as there is not one for each assignee of",
                "Se omiten las tarifas, pues no hay una por responsable en",
            )
            names.omissions.note(en, es, row.title)
        if row.budget is not None and (
            project := names.named(Project, row.project).id if row.project else names.project
        ):
            given[project].add(row.budget)
    for id_, amounts in given.items():
        record = state.people.get(id_) or state.all(Project)[id_]
        if len(amounts) > 1:
            en, es = (
                "The rows give different rates or budgets, so none was taken for",
                "Las filas dan tarifas o presupuestos distintos, y no se toma ninguno para",
            )
            names.omissions.note(en, es, record.name)
        elif amounts:
            state.put(replace(record, **{"rate" if isinstance(record, Person) else "budget": amounts.pop()}))


def _leave_out_sole_project(contents: Contents, into: str) -> None:
    rows: list[TaskRow | EventRow | RuleRow] = [*contents.tasks, *contents.events, *contents.rules]
    if len({row.project for row in rows} - {None}) == 1 and len(contents.projects) <= 1:
        contents.projects = [ProjectRow(into, due=each.due, budget=each.budget) for each in contents.projects]
        for row in rows:
            row.project = None


def _merge_comments(names: References, rows: list[CommentRow], path: str, me: Actor) -> None:
    """Adds those that their tasks do not have yet."""
    state = names.state
    there = {
        (each.task, text, created)
        for each in (state.all(Comment).values() if rows else ())
        for text in (each.text, text_of(each, state.people))
        for created in (each.created, None)
    }
    for row in rows:
        with row_called(row.text[:40]):
            task, written = names.reference(Task, row.task), read_comment(row.text, state.people)
            created = dates.creation_time(row.created, state)
        if (task, written.text, created) not in there:
            author = checked(row.author or "") or None
            meant = names.meant_by(author) if author else []
            comment = Comment(
                id=state.new_id(Comment),
                name=written.excerpt,
                origin=Origin(path, str(row.task)),
                task=task,
                text=written.text,
                mentions=written.mentions,
                created=(created or state.now).astimezone(UTC),
                account=me.id,
                author=author,
                person=meant[0].id if len(meant) == 1 else None,
            )
            state.add(comment)


def _merge_rule(names: References, row: RuleRow, path: str) -> None:
    """It is added unless the project has one that says the same."""
    state = names.state
    project = names.named(Project, row.project).id if row.project else None
    reach = row.reach or ("project" if project or names.project else "everywhere")
    tasks, followers, exempt = (
        tuple(names.reference(Task, key) for key in keys) for keys in (row.tasks, row.followers, row.exempt)
    )
    rule = Rule(
        id="",
        name=checked(row.text),
        kind=row.kind,
        project=None if reach == "everywhere" else project or names.project,
        reach=reach,
        work=checked(row.work),
        then=checked(row.then),
        people=tuple(names.person(name).id for name in row.people),
        first=row.first,
        last=row.last,
        hours=row.hours,
        per=row.per,
    )
    check_rule(rule)
    bare: dict[str, Any] = {"id": "", "origin": None, "tasks": (), "followers": (), "exempt": ()}
    alike = [each for each in state.all(Rule).values() if replace(each, **bare) == rule]
    if not any(reach != "listed" or {*tasks} <= {*each.tasks} for each in alike):
        rule = replace(rule, id=state.new_id(Rule), origin=Origin(path, rule.name))
        state.add(replace(rule, tasks=tasks, followers=followers, exempt=exempt))


def _person(names: References, row: PersonRow) -> Person:
    person = edited(
        names.named(Person, row.name),
        zone=row.tz and read_zone(row.tz).key,
        hours=row.hours and read_hours(checked(row.hours)),
        country=row.country and read_country(row.country),
        email=row.email,
        rate=row.rate,
    )
    if row.time_off is None:
        return person
    kept = [(off.start, off.end) for off in person.time_off] if isinstance(row, SourcePerson) else []
    stretches = merged([*kept, *(_time_off(names, each, ZoneInfo(person.zone), person.name) for each in row.time_off)])
    return replace(person, time_off=tuple(TimeOff(*each) for each in stretches))


def _time_off(names: References, given: Stretch | str, zone: ZoneInfo, name: str) -> tuple[datetime, datetime]:
    if isinstance(given, str):
        off = Phrases(names.state).time_off(given, zone)
        return off.start, off.end

    def on_their_clock(value: date | datetime, days_later: int) -> datetime:
        if isinstance(value, datetime):
            return value.astimezone(zone).replace(tzinfo=None)
        return midnight(value + days_later * ONE_DAY, None)

    start = on_their_clock(dates.day_or_time(given.start, names.state, zone), 0)
    end = on_their_clock(dates.day_or_time(given.end, names.state, zone), 1)
    if end <= start:
        raise end_before_start(name)
    return start, end
