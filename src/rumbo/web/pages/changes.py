"""The progress report, the history of changes, one change in full, and a preview that waits for a yes."""

from collections import Counter
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.errors import RumboError
from rumbo.operations.project.changes import history, show_preview
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.runs.overview import has_model
from rumbo.operations.scheduling.baselines import list_baselines
from rumbo.operations.scheduling.progress import progress
from rumbo.web.auth import Visit
from rumbo.web.pages.filters import PageFilters, PageNumber
from rumbo.web.pages.rendering import render

router = APIRouter()

_ENTRIES, _CHANGES = 20, 200


@router.get("/project/progress")
def progress_page(visit: Visit, choices: PageFilters, since: str = "") -> HTMLResponse:
    """Opening it spends nothing: its summary is asked for with a button."""
    workspace, refusal = visit.workspace, None
    asked: dict[str, Any] = {"since": since.strip() or None, "project": choices.project, "person": choices.person}
    try:
        report = progress(workspace, **asked, model="none")
    except RumboError as error:
        if not asked["since"]:
            raise
        asked, refusal = asked | {"since": None}, error
        report = progress(workspace, **asked, model="none")
    return render(
        visit,
        "project/progress.html",
        choices=choices,
        report=report,
        since=since,
        asked=asked,
        refusal=refusal,
        baselines=list_baselines(workspace),
        may_summarise=bool(report.finish) and visit.role != "viewer" and has_model(workspace),
    )


@router.get("/project/history")
def journal(visit: Visit, choices: PageFilters, page: PageNumber = 1) -> HTMLResponse:
    entries = history(visit.workspace, limit=_ENTRIES + 1, offset=(page - 1) * _ENTRIES, changes=3)
    return render(visit, "project/history.html", choices=choices, entries=entries, page=page, size=_ENTRIES)


@router.get("/changes/{id}")
def change(visit: Visit, id: str, whole: bool = False) -> HTMLResponse:
    (entry,) = history(visit.workspace, id, changes=None if whole else _CHANGES)
    return render(visit, "project/change.html", entry=entry)


@router.get("/previews/{id}")
def preview(visit: Visit, id: str, whole: bool = False) -> HTMLResponse:
    entry = show_preview(visit.workspace, id, changes=None if whole else _CHANGES)
    if entry.action != "replan":
        return render(visit, "project/preview.html", entry=entry)
    # Its meetings come last, and they are what the person has not seen yet.
    changes = entry.changes if len(entry.changes) == entry.count else show_preview(visit.workspace, id).changes
    with read_snapshot(visit.workspace) as look:
        closed = {task.id for task in look.state.tasks.values() if not task.is_open}
        tasks = [each for each in changes if each.kind != "event" and each.id not in closed]
        moving = (look.state.tasks.get(each.id) for each in tasks if each.after)
        counts = Counter(task.project for task in moving if task)
        projects = [(id_ and look.show.name(id_), count) for id_, count in counts.most_common()]
    adopted = {
        "meetings": [each for each in changes if each.kind == "event"],
        "tasks": tasks,
        "projects": projects,
    }
    return render(visit, "project/preview.html", entry=entry, adopted=adopted, most=None if whole else _CHANGES)
