"""Today: the finish, what waits for me, what is late, at risk, blocked and next, and the day's meetings."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.project.changes import list_previews
from rumbo.operations.project.snapshot import shared_snapshot
from rumbo.operations.runs.lifecycle import list_runs
from rumbo.operations.runs.overview import unfinished_runs
from rumbo.operations.runs.results import KIND_NAMES
from rumbo.operations.scheduling.baselines import bars_for
from rumbo.operations.scheduling.check_in import expected_finish, list_check_ins
from rumbo.operations.scheduling.status import status
from rumbo.web.auth import Visit
from rumbo.web.pages.filters import PageFilters
from rumbo.web.pages.rendering import render

router = APIRouter()

_FEW, _MANY = 6, 200


@router.get("/")
def today(
    visit: Visit,
    choices: PageFilters,
    more: Literal["late", "at_risk", "evidence_changed", "blocked", "next"] | None = None,
) -> HTMLResponse:
    workspace, person, project = visit.workspace, choices.person, choices.project
    can_edit = visit.role != "viewer"
    with shared_snapshot(workspace) as look:
        outlook = status(workspace, person=person, project=project, limit=_MANY if more else _FEW, no_odds=True)
        questions = list_check_ins(workspace, person=person, project=project, limit=_FEW) if can_edit else []
        unasked = {each.id for each in outlook.late if each.overdue and can_edit} - {each.task.id for each in questions}
        overdue = {id_: expected_finish(look.state.tasks[id_], look.forecast) for id_ in unasked}
        misplaced = {each.event.id: look.show.task(look.state.tasks[each.task]) for each in outlook.meetings[:_FEW]}
        previews = list_previews(workspace)
        baseline = None if person else bars_for(workspace, look, None, project, [])
    waiting = list_runs(workspace, status="awaiting_approval")
    return render(
        visit,
        "today.html",
        choices=choices,
        outlook=outlook,
        questions=questions,
        overdue=overdue,
        baseline=baseline,
        misplaced=misplaced,
        meetings_today=[event for event in outlook.events if event.start.date() <= outlook.today],
        coming=[event for event in outlook.events if event.start.date() > outlook.today],
        runs=[run for run in waiting if visit.role == "owner" or look.me.owns(run.account)],
        unfinished=unfinished_runs(workspace),
        kinds=KIND_NAMES,
        previews=previews,
        more=more,
        few=_FEW,
    )
