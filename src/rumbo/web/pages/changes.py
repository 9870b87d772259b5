"""The history of changes, one change in full, and a preview that waits for a yes."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.project.changes import history, show_preview
from rumbo.web.auth import Visit
from rumbo.web.pages.filters import PageFilters, PageNumber
from rumbo.web.pages.rendering import render

router = APIRouter()

_ENTRIES, _CHANGES = 20, 200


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
    return render(visit, "project/preview.html", entry=entry)
