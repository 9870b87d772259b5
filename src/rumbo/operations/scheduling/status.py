"""What is late, blocked, at risk and next."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import InProject, part_of
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.event_selection import occurrence_info
from rumbo.operations.project.projects import open_phases
from rumbo.operations.project.results import Costed, EventInfo, Notice, TaskInfo, cost_fields
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.project.task_evidence import with_changed_evidence
from rumbo.operations.scheduling.odds import By, NoOdds, WithOdds, odds_for
from rumbo.project.forecast.outlook import select
from rumbo.project.meetings import misplaced, misplaced_text
from rumbo.project.phrases import Echo
from rumbo.project.records import Task
from rumbo.project.recurrence import occurrences

_NEXT_TASKS = 10
_NEXT_DAYS = timedelta(days=7)


@dataclass(frozen=True)
class FlaggedMeeting:
    """It was set for the end or the course of `task`, which is now expected later."""

    event: EventInfo
    task: str
    message: str


@dataclass(frozen=True)
class Status(Costed, WithOdds):
    """`finish` is the forecast's, as is the last day of each late or endangered task in `forecast`.

    `differing` counts the tasks whose saved days are not the forecast's. The `overdue`, who are also `late`, have been
    under way for longer than they were to take.
    `open` includes the `open_phases`, which only group other tasks.
    `counts` are the lists' lengths before any limit, and `titles` name what the blocked tasks wait for.
    """

    today: date
    open: int
    open_phases: int
    finish: date | None
    planned_finish: date | None
    due: date | None
    budget: float | None
    differing: int
    late: list[TaskInfo]
    overdue: list[TaskInfo]
    blocked: list[TaskInfo]
    at_risk: list[TaskInfo]
    evidence_changed: list[TaskInfo]
    next: list[TaskInfo]
    events: list[EventInfo]
    meetings: list[FlaggedMeeting]
    overbooked: list[Notice]
    forecast: dict[str, date]
    counts: dict[str, int]
    titles: dict[str, str]
    readings: list[Echo]


@operation(
    "status",
    Effect.READS,
    "Show the finish, its odds and what is late, at risk or next.",
    "Muestra el final y su probabilidad, qué va tarde, qué peligra y qué sigue.",
    role="viewer",
    tool=ProjectTool("seeing how things stand", "mirando cómo va todo", small="person", long_results=True),
)
def status(
    app: Workspace,
    *,
    person: Annotated[str | None, About("Only this person's", "Solo lo de esta persona", metavar="PERSON")] = None,
    project: InProject = None,
    by: By = None,
    limit: Annotated[
        int | None, About("At most this many tasks of each kind", "Como mucho, estas de cada tipo")
    ] = None,
    no_odds: NoOdds = False,
) -> Status:
    with read_snapshot(app) as snapshot:
        state, project_id = snapshot.state, snapshot.project(project)
        person_id = None if person is None else snapshot.person(person).id
        last = None if by is None else snapshot.phrases.last_day(by)
        forecast = snapshot.forecast
        network = forecast.network
        chosen = select(forecast, project_id, person_id)
        theirs, outlook = chosen.tasks, chosen.outlook

        def infos(tasks: list[Task]) -> list[TaskInfo]:
            return snapshot.show.tasks(part_of(tasks, 0, limit), network)

        events = {event.id: event for event in state.events_around(state.now, state.now + _NEXT_DAYS)}
        coming = [
            occurrence_info(snapshot, each, events)
            for event in events.values()
            if project_id in (None, event.project) and person_id in (None, *event.participants)
            for each in occurrences(event, state.now, state.now + _NEXT_DAYS, state.zone)
        ]
        changed = with_changed_evidence(app, theirs)
        late, blocked, at_risk = (infos(each.first(limit)) for each in (outlook.late, outlook.blocked, outlook.at_risk))
        meetings = [
            FlaggedMeeting(snapshot.show.event(event), task.id, str(misplaced_text(event, task, forecast)))
            for event, task in (misplaced(state, forecast) if chosen.differing else ())
            if task.id in chosen.ids or (person_id in event.participants and project_id in (None, task.project))
        ]
        cost = None if person_id else snapshot.cost(project_id)
        return Status(
            **cost_fields(cost),
            budget=forecast.records.projects[project_id].budget if project_id else cost.budget if cost else None,
            today=state.today,
            open=len(theirs),
            open_phases=len(open_phases(forecast, project_id, person_id)),
            finish=chosen.finish,
            planned_finish=chosen.saved_finish,
            due=forecast.records.projects[project_id].due if project_id else None,
            differing=chosen.differing,
            late=late,
            overdue=infos(outlook.overdue.first(limit)),
            blocked=blocked,
            at_risk=at_risk,
            evidence_changed=infos(changed),
            next=infos(outlook.next.first(_NEXT_TASKS if limit is None else limit)),
            events=sorted(coming, key=lambda event: event.start),
            meetings=meetings,
            overbooked=[Notice(each.code, each.subject, str(each.text)) for each in chosen.overbooked],
            forecast={task.id: task.forecast.finish for task in late + at_risk if task.forecast.finish},
            counts={name: len(each.tasks) for name, each in vars(outlook).items()} | {"evidence_changed": len(changed)},
            titles={id_: snapshot.show.name(id_) for task in blocked for id_ in task.waiting_on},
            readings=snapshot.phrases.echoes,
            **vars(WithOdds() if no_odds else odds_for(forecast, project_id, person_id, last)),
        )
