"""Starting a report, a plan or a table."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.projects import list_projects
from rumbo.operations.run_overview import earlier_documents, has_model, latest_runs
from rumbo.operations.run_result import runs_of
from rumbo.operations.uploads import MOST_FILES
from rumbo.web.bodies import LARGEST_UPLOAD
from rumbo.web.pages import run_wording
from rumbo.web.pages.rendering import render
from rumbo.web.visits import Visit

router = APIRouter()

_FEW = 6


@router.get("/research")
def new_run(
    visit: Visit, kind: Literal["research", "plan", "batch"] = "research", report: str = "", again: str = ""
) -> HTMLResponse:
    """`report` is the run that a plan starts from, and `again` one whose words to start with."""
    workspace = visit.workspace
    earlier = runs_of(workspace).find(again) if again else None
    return render(
        visit,
        "research/ask.html",
        words=run_wording,
        kind=kind,
        report=runs_of(workspace).find(report) if report else None,
        typed=earlier.request.get("goal", earlier.subject) if earlier else "",
        has_model=has_model(workspace),
        earlier=[] if kind == "plan" else earlier_documents(workspace, _FEW),
        projects=list_projects(workspace) if kind == "plan" else [],
        recent=latest_runs(workspace, ("research", "plan", "batch"), None, 0, _FEW),
        most={"files": MOST_FILES, "bytes": LARGEST_UPLOAD},
    )
