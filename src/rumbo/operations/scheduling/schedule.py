"""Levelling the project, asking what if, and charting the plan."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from datetime import date, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import InProject, Limit, Offset, Yes, part_of
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.projects import open_phases
from rumbo.operations.project.results import ChangeInfo, Costed, Notice, Outcome, TaskInfo, cost_fields
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.scheduling.baselines import BaselineBars, bars_for
from rumbo.operations.scheduling.odds import By, NoOdds, WithOdds, odds_for
from rumbo.operations.scheduling.other_projects import adopted_in_turn, other_project_warnings
from rumbo.operations.scheduling.results import PlanInfo, StepInfo, plan_info, plan_warnings, step_infos
from rumbo.project.forecast import forecast_of
from rumbo.project.forecast.outlook import saved_finish, select
from rumbo.project.intervals import merged
from rumbo.project.labels import day_text
from rumbo.project.phrases import Echo, When
from rumbo.project.records import MOST_DAYS, WHOLE_DAY, Duration, Person, Remaining, Task, TimeOff, check_range
from rumbo.project.state import Change
from rumbo.scheduling.facts import ForecastScope
from rumbo.scheduling.scope import Scope

MOST_SECONDS = 3600
_BOOKED_AHEAD = timedelta(days=13)

Start = Annotated[When | None, About("The plan's first day (today)", "El primer día del plan (hoy)", metavar="WHEN")]
Seconds = Annotated[float, About("How long to search (1)", "Cuánto tiempo buscar (1)")]


@dataclass(frozen=True)
class Schedule(PlanInfo, Outcome):
    pass


@dataclass(frozen=True)
class Replanned(Outcome):
    """`finish_before` is that of the plan that it replaces."""

    finish: date | None
    finish_before: date | None


@dataclass(frozen=True)
class WhatIf(Costed, PlanInfo):
    """`baseline_finish` is that of the project as it is, levelled. `changes` are from that plan, and never applied.

    `forecast_before` and `forecast_after` are the finishes with no levelling, as the project is and as supposed.
    """

    baseline_finish: date | None
    forecast_before: date | None
    forecast_after: date | None
    baseline_cost: float | None
    budget: float | None
    changes: list[ChangeInfo]
    warnings: list[Notice]
    readings: list[Echo]


@dataclass(frozen=True)
class Chart(WithOdds):
    """`tasks` are in order of forecast start, subtasks under their parent, out of `total`. `chain` sets the `finish`.

    `differing` counts the tasks whose saved days are not the forecast's. `total` includes the `phases`.
    """

    start: date | None
    end: date | None
    tasks: list[TaskInfo]
    total: int
    phases: int
    undated: int
    finish: date | None
    planned_finish: date | None
    differing: int
    chain: list[StepInfo]
    baseline: BaselineBars | None
    readings: list[Echo]


@operation(
    "schedule",
    Effect.WRITES,
    "Give every open task dates on which nobody is overbooked. Deadlines come first, then the earliest finish.",
    "Da a cada tarea abierta fechas en las que nadie va sobrecargado. Primero los plazos, luego acabar cuanto antes.",
    role="member",
    tool=ProjectTool("levelling the plan", "nivelando el plan", small="", always_previewed=True),
)
def schedule(
    app: Workspace,
    *,
    start: Start = None,
    seconds: Seconds = 1,
    project: InProject = None,
    book: Annotated[
        bool, About("Book work blocks for the first two weeks", "Reserva bloques de trabajo las dos primeras semanas")
    ] = False,
    book_until: Annotated[
        When | None, About("Book work blocks up to this day", "Reserva bloques hasta este día", metavar="WHEN")
    ] = None,
    yes: Yes = False,
) -> Schedule:
    from rumbo.project.meetings import follow_gains
    from rumbo.scheduling.blocks import book_blocks, release_stale_blocks
    from rumbo.scheduling.levelling import level

    _check_seconds(seconds)
    with read_snapshot(app) as snapshot:
        first = None if start is None else snapshot.phrases.first_day(start)
        scope = _scope(snapshot, first, project)
        last_booked = scope.first + _BOOKED_AHEAD if book_until is None else snapshot.phrases.last_day(book_until)
    plan = level(scope, seconds, app.on_progress)  # Outside the transaction, so that others can go on writing.
    with editing(app, "schedule", yes=yes, force=True) as edit:
        edit.phrases.echoes += snapshot.phrases.echoes
        if (edit.state.records(), edit.state.today) != (snapshot.state.records(), snapshot.state.today):
            scope = _scope(edit, first, project)
            plan = level(scope, seconds, app.on_progress)
        before = edit.forecast
        for id_ in scope.planned:
            edit.state.put(plan.tasks[id_])
        follow_gains(edit.state)
        release_stale_blocks(edit.state)
        if book or book_until is not None:
            for concern in book_blocks(edit.state, scope, last_booked):
                edit.warn(concern.code, concern.subject, concern.text.en, concern.text.es)
        edit.notices += other_project_warnings(before, edit.forecast, scope.project)
        if scope.first < edit.state.today and (finish := edit.forecast.finish_of(scope.project)):
            day = day_text(finish)
            edit.warn(
                "starts_in_the_past",
                None,
                f"This plan starts in the past. From today, the forecast ends on {day.en}.",
                f"Este plan empieza en el pasado. Desde hoy, la previsión termina el {day.es}.",
            )
        outcome = edit.conclude(always_ask=True)
        own = plan_warnings(plan)
        explained = {(each.code, each.id) for each in own}
        outcome.warnings[:] = own + [each for each in outcome.warnings if (each.code, each.id) not in explained]
        result = Schedule(
            **vars(outcome),
            **vars(plan_info(plan, edit.show, edit.forecast)),
        )
        if edit.question:
            edit.question.result = vars(result)
        return result


@operation(
    "replan",
    Effect.WRITES,
    "Make the forecast the plan, and move the meetings that follow its tasks.",
    "Convierte la previsión en el plan, y mueve las reuniones que siguen a sus tareas.",
    role="member",
    tool=ProjectTool("updating the plan", "actualizando el plan", always_previewed=True),
)
def replan(app: Workspace, *, project: InProject = None, yes: Yes = False) -> Replanned:
    from rumbo.project.consequences import follow_progress
    from rumbo.project.meetings import follow_gains
    from rumbo.scheduling.blocks import release_stale_blocks

    with editing(app, "replan", yes=yes, force=True) as edit:
        state, project_id = edit.state, edit.project(project)
        own = [task for task in state.tasks.values() if task.is_open and project_id in (None, task.project)]
        members = edit.forecast.network.reach(t.id for t in state.tasks.values() if project_id in (None, t.project))
        before = edit.forecast
        follow_progress(state, [task.id for task in own if before.is_reached(task)])
        for task in adopted_in_turn(edit.forecast, state.records(), members).tasks.values():
            if task is not state.tasks[task.id]:
                state.put(task)
        follow_gains(state)
        release_stale_blocks(state)
        edit.notices += other_project_warnings(before, edit.forecast, project_id)
        outcome = edit.conclude(always_ask=True)
        result = Replanned(**vars(outcome), finish=edit.forecast.finish_of(project_id), finish_before=saved_finish(own))
        if edit.question:
            edit.question.result = vars(result)
        return result


@operation(
    "what-if",
    Effect.READS,
    "Show how the levelled plan would change. Nothing is saved.",
    "Muestra cómo cambiaría el plan nivelado. No se guarda nada.",
    role="member",
    post_only=True,
    tool=ProjectTool("trying a scenario", "probando un supuesto", long_results=True),
)
def what_if(
    app: Workspace,
    *,
    longer: Annotated[
        Sequence[str],
        About(
            "A task takes more working days, as in Build:3; negative for fewer",
            "Una tarea lleva más días laborables, como en Montaje:3; negativo si lleva menos",
            metavar="TASK:DAYS",
        ),
    ] = (),
    away: Annotated[
        Sequence[str],
        About(
            "Someone is away, as in “María:next week”",
            "Alguien se ausenta, como en «María:la próxima semana»",
            metavar="PERSON:WHEN",
        ),
    ] = (),
    start: Start = None,
    seconds: Seconds = 1,
    project: InProject = None,
) -> WhatIf:
    from rumbo.scheduling.levelling import level

    _check_seconds(seconds)
    if not longer and not away:
        raise RumboError(
            "bad_value",
            "Say what to suppose, with --longer TASK:DAYS or --away PERSON:WHEN.",
            "Indica qué suponer, con --longer TAREA:DÍAS o --away PERSONA:CUÁNDO.",
        )
    with read_snapshot(app) as snapshot:
        state, first = snapshot.state, None if start is None else snapshot.phrases.first_day(start)
        scope, before = _scope(snapshot, first, project), snapshot.forecast
        cost_before = snapshot.cost(scope.project)
        for text in several(longer):
            state.put(lengthened(snapshot, scope, text))
        for text in several(away):
            state.put(absent(snapshot, text))
        records, after = state.records(), snapshot.forecast
        cost = snapshot.cost(scope.project)
    baseline = level(scope, seconds / 2, app.on_progress)
    levelled = {id_: replace(records.tasks[id_], planned=baseline.tasks[id_].planned) for id_ in scope.planned}
    supposed = ForecastScope(with_fields(records, tasks=records.tasks | levelled), state.today, first, scope.project)
    plan = level(supposed, seconds / 2, app.on_progress)
    changes = [Change(baseline.tasks[id_], plan.tasks[id_]) for id_ in scope.planned]
    changes = [change for change in changes if change.before != change.after]
    result = with_fields(records, tasks=records.tasks | {id_: plan.tasks[id_] for id_ in scope.planned})
    return WhatIf(
        **vars(plan_info(plan, snapshot.show, forecast_of(result, supposed.today))),
        **cost_fields(cost),
        baseline_cost=cost_before.total if cost_before else None,
        budget=records.projects[scope.project].budget if scope.project else cost.budget if cost else None,
        baseline_finish=baseline.finish,
        forecast_before=before.finish_of(scope.project),
        forecast_after=after.finish_of(scope.project),
        changes=snapshot.show.changes(changes, len(changes)),
        warnings=plan_warnings(plan),
        readings=snapshot.phrases.echoes,
    )


@operation("gantt", Effect.READS, "Chart the forecast.", "Dibuja la previsión.", role="viewer")
def gantt(
    app: Workspace,
    *,
    start: Annotated[When | None, About("From this day", "Desde este día", "--from", "WHEN")] = None,
    end: Annotated[When | None, About("To this day", "Hasta este día", "--to", "WHEN")] = None,
    person: Annotated[str | None, About("Only this person's", "Solo las de esta persona", metavar="PERSON")] = None,
    project: InProject = None,
    limit: Limit = None,
    offset: Offset = 0,
    baseline: Annotated[
        When | None,
        About(
            'A baseline or a past day to draw under it, or "none" (the latest baseline)',
            "Una línea base o un día pasado que dibujar debajo, o «ninguna» (la última línea base)",
            metavar="WHEN|BASELINE",
        ),
    ] = None,
    by: By = None,
    no_odds: NoOdds = False,
) -> Chart:
    with read_snapshot(app) as snapshot:
        first = None if start is None else snapshot.phrases.first_day(start)
        last = None if end is None else snapshot.phrases.last_day(end)
        project_id, person_id = snapshot.project(project), None if person is None else snapshot.person(person).id
        asked = None if by is None else snapshot.phrases.last_day(by)
        forecast = snapshot.forecast
        own, chosen = select(forecast, project_id), select(forecast, project_id, person_id)
        within = chosen.between(first, last)
        rows = part_of(within, offset, limit)
        return Chart(
            first,
            last,
            snapshot.show.tasks(rows, forecast.network),
            len(within),
            len(forecast.in_order(open_phases(forecast, project_id, person_id), first or date.min, last or date.max)),
            len(chosen.tasks) - len(chosen.dated),
            own.finish,
            own.saved_finish,
            own.differing,
            step_infos(forecast.records, own.chain),
            bars_for(app, snapshot, baseline, project_id, [task.id for task in rows]),
            snapshot.phrases.echoes,
            **vars(WithOdds() if no_odds else odds_for(forecast, project_id, None, asked)),
        )


def _check_seconds(seconds: float) -> None:
    check_range("--seconds", Message("the time to search", "el tiempo de búsqueda"), seconds, 0, MOST_SECONDS)


def _scope(snapshot: Snapshot, first: date | None, project: str | None) -> ForecastScope:
    return ForecastScope(snapshot.state.records(), snapshot.state.today, first, snapshot.project(project))


def lengthened(snapshot: Snapshot, scope: Scope, text: str) -> Task:
    match = re.fullmatch(
        r"(.+?)\s*[:=]\s*([+-]?\d{1,9}(?:[.,]\d{1,9})?)\s*(?:d|days?|d[ií]as?)?\s*", text, re.IGNORECASE
    )
    if not match:
        raise RumboError(
            "bad_value",
            f"Cannot read “{text}”. Give --longer a task and a number of days, as in Build:3.",
            f"No entiendo «{text}». Indica en --longer una tarea y un número de días, como en Montaje:3.",
        )
    task, days = snapshot.task(match[1], scope.project), float(match[2].replace(",", "."))
    if task.id in scope.parents or not task.is_open:
        raise RumboError(
            "bad_value",
            f"“{task.name}” is closed or only spans its subtasks. Name an open task with no subtasks.",
            f"«{task.name}» está cerrada o solo abarca sus subtareas. Indica una tarea abierta y sin subtareas.",
        )
    if task.actual_start or task.remaining:
        left = snapshot.forecast.left(task.id) + days
        check_range(task.name, Message("the days left", "el número de días que quedan"), left, 0, MOST_DAYS)
        return replace(task, remaining=Remaining(left, snapshot.state.today))
    duration = task.duration or Duration(0)
    a_day = _hours_a_day(snapshot, task) if duration.unit == "hours" else 1
    check_range(task.name, Message("the days", "el número de días"), duration.amount / a_day + days, 0, MOST_DAYS)
    return replace(task, duration=Duration(duration.amount + days * a_day, duration.unit))


def _hours_a_day(snapshot: Snapshot, task: Task) -> float:
    """The task's share of the usual working day of the assignee whose day is shortest."""
    weeks = [snapshot.state.people[each.person].hours for each in task.assignees]
    usual = [sum(end - start for day in week for start, end in day) / sum(map(bool, week)) for week in weeks]
    return min(usual, default=WHOLE_DAY) / 60 * max((each.share for each in task.assignees), default=100) / 100


def absent(snapshot: Snapshot, text: str) -> Person:
    name, _, when = text.partition(":")
    if not when.strip():
        raise RumboError(
            "bad_value",
            f"Cannot read “{text}”. Give --away a person and their days off, as in “María:next week”.",
            f"No entiendo «{text}». Indica en --away una persona y sus días, como en «María:la próxima semana».",
        )
    person = snapshot.person(name)
    absences = (*person.time_off, snapshot.phrases.time_off(when, ZoneInfo(person.zone)))
    return replace(person, time_off=tuple(TimeOff(*each) for each in merged((off.start, off.end) for off in absences)))
