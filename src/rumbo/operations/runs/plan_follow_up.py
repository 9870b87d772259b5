"""What can be done with a plan and with no other run: editing it for another check, and making its tasks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from rumbo.errors import RumboError
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.options import Force, InProject, RunName, Seen, Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import EventInfo, Outcome, TaskInfo
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.runs.overview import price_of_edit
from rumbo.operations.runs.plan import checked_edit
from rumbo.operations.runs.results import Run, deliver, describe_run, runs_of
from rumbo.project.records import Task
from rumbo.runs import errors
from rumbo.runs.record import RunRecord, Terms
from rumbo.runs.repository import change_run
from rumbo.workflows.planning.plan import Plan, PlanRequest, as_json
from rumbo.workflows.planning.proposal import proposals_of


@dataclass(frozen=True)
class Applied(Outcome):
    """`tasks` and `events` are all that the plan has in the project, whether or not they changed now."""

    tasks: list[TaskInfo]
    events: list[EventInfo]


@operation(
    "runs edit",
    Effect.WRITES,
    "Replace a plan's steps with your own and check them again. With no file, open them in your editor.",
    "Cambia los pasos de un plan por los tuyos y los vuelve a revisar. Sin archivo, los abre en tu editor.",
    role="member",
    own_runs_only=True,
)
def edit_run(
    workspace: Workspace,
    run: RunName,
    plan: Annotated[
        str | Path | list[str] | dict[str, Any] | None,
        About("The steps, one a line; or .csv or .json", "Los pasos, uno por línea; o .csv o .json", metavar="[FILE]"),
    ] = None,
    *,
    version: Seen = None,
) -> Run:
    runs = runs_of(workspace)
    record = _a_plan(runs.find(run), "edit")
    if record.status not in ("awaiting_approval", "done"):
        raise errors.not_awaiting_approval(record)
    if plan is None:
        raise RumboError(
            "no_edit",
            f"Give a file with the steps. “rumbo runs show {record.id} --json” has them as text, under “outline”.",
            f"Indica un archivo con los pasos. «rumbo runs show {record.id} --json» los da como texto, en «outline».",
        )
    seen, edited = record.version if version is None else version, checked_edit(workspace, record, plan)

    def replaced(now: RunRecord) -> RunRecord:
        if now.version != seen or now.status != record.status:
            raise errors.plan_changed(now, seen)
        if now.status == "done":
            return now
        estimate = price_of_edit(workspace, now, [step.kind for step in edited.steps])
        return replace(now, plan=as_json(edited), version=seen + 1, estimate=estimate, halt=None)

    record = change_run(workspace.db, record.id, replaced)
    if record.status == "done":
        return deliver(workspace, runs.start_revision(record.id, {"plan": as_json(edited)}, Terms({}, ())))
    return describe_run(workspace, record)


@operation(
    "runs apply",
    Effect.WRITES,
    "Turn an approved plan into tasks, dependencies, meetings and rules. Doing it again changes nothing.",
    "Convierte un plan aprobado en tareas, dependencias, reuniones y reglas. Repetirlo no cambia nada.",
    role="member",
    tool=ToolPolicy(
        "making tasks from the run", "creando tareas con la ejecución", drafted=True, always_previewed=True
    ),
)
def apply_run(
    workspace: Workspace, run: RunName, *, project: InProject = None, force: Force = False, yes: Yes = False
) -> Applied:
    from rumbo.project.network import Network
    from rumbo.workflows.planning.apply import apply_to_project, made_by
    from rumbo.workflows.planning.budget import project_name
    from rumbo.workflows.planning.review import applied_plans, bound_for, destination, reviewed

    record = _a_plan(runs_of(workspace).find(run), "apply")
    plan, version = _approved(workspace, record)
    request = msgspec.convert(record.request, PlanRequest)
    to, name = destination(workspace.db, record.id, version, request.language), project or project_name(request, plan)
    # Before the write, which then need not wait for the search to be compiled.
    with read_snapshot(workspace) as snapshot:
        bound = bound_for(snapshot.state, to, name)
        doubts = reviewed(snapshot.state, plan, bound, is_costed=snapshot.sees_rates).doubts
        problems = [each for each in doubts if each.code != "breaks_rule"]  # The guard names those.
        problems = problems if snapshot.state.changes() else []
    with editing(workspace, "runs apply", yes=yes, force=force) as edit:
        if not made_by(edit.state, Task, record.id):
            to = replace(to, project=edit.project_or_new(name))
        elif project:
            en = "The plan has its tasks already, so they stay in the project that they are in."
            edit.warn("project_kept", None, en, "El plan ya tiene sus tareas, y se quedan en el proyecto en que están.")
        handover = apply_to_project(edit.state, plan, to)
        for concern in handover.concerns:
            edit.warn(concern.code, concern.subject, concern.text.en, concern.text.es)
        for problem in problems:
            edit.warn(problem.code, None, problem.message, problem.message)
        edit.unremarkable = ("deadline_at_risk",) * any(each.code == "deadline" for each in problems)
        outcome = edit.conclude(always_ask=True)
        if outcome.applied or version not in to.applied:  # A preview leaves it, since the proposal's notes may be new.
            applied_plans(workspace.db, record.id).put({str(version): plan})
        outcome.changes[:] = [each for each in outcome.changes if each.before or each.after]
        network, state = Network(edit.state.tasks), edit.state
        tasks = [state.tasks[each.id] for each in handover.tasks.values()]
        return Applied(
            **vars(outcome),
            tasks=edit.show.tasks(tasks, network),
            events=[edit.show.event(state.events[each.id]) for each in handover.meetings.values()],
        )


def _a_plan(record: RunRecord, action: str) -> RunRecord:
    if record.kind == "plan":
        return record
    if action == "edit":
        en, es = (
            f"Use: rumbo runs approve {record.id} --plan FILE",
            f"Usa: rumbo runs approve {record.id} --plan ARCHIVO",
        )
    else:
        source = f" --from {record.id}" if record.kind == "research" else ""
        en = f'To get tasks, make a plan and apply that: rumbo plan "GOAL"{source} [--outline FILE]'
        es = f'Para obtener tareas, haz un plan y aplícalo: rumbo plan "META"{source} [--outline ARCHIVO]'
    raise RumboError(
        "not_a_plan",
        f"Run {record.id} was not made by “rumbo plan”, so it has no steps. {en}",
        f"La ejecución {record.id} no viene de «rumbo plan», así que no tiene pasos. {es}",
    )


def _approved(workspace: Workspace, record: RunRecord) -> tuple[Plan, int]:
    """The plan with its version. Its tasks need not wait for a proposal that a budget stopped."""
    if proposals := proposals_of(workspace.db, record.id):
        return proposals[-1].annotated, proposals[-1].report.version
    if record.answer and not record.answer.feedback and record.status not in ("awaiting_approval", "cancelled"):
        return msgspec.convert(record.plan, Plan), record.version
    status = errors.STATUS_NAMES[record.status]
    command = "approve" if record.status == "awaiting_approval" else "show"
    raise RumboError(
        "not_approved",
        f"Run {record.id} has no approved plan (status: {status.en}). Use: rumbo runs {command} {record.id}",
        f"La ejecución {record.id} no tiene un plan aprobado (estado: {status.es}). "
        f"Usa: rumbo runs {command} {record.id}",
    )
