"""The Gantt chart."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.project.snapshot import local_time_of
from rumbo.operations.scheduling.schedule import gantt
from rumbo.web.pages.choices import Choosing, PageNumber
from rumbo.web.pages.rendering import render
from rumbo.web.pages.timeline_drawing import Drawing, Zoom
from rumbo.web.visits import Visit

router = APIRouter()

_ROWS = 60


@router.get("/project/gantt")
def timeline(visit: Visit, choices: Choosing, zoom: Zoom | None = None, page: PageNumber = 1) -> HTMLResponse:
    workspace = visit.workspace
    chart = gantt(workspace, project=choices.project, person=choices.person, limit=_ROWS, offset=(page - 1) * _ROWS)
    drawing = Drawing(chart, local_time_of(workspace).date(), zoom) if chart.tasks else None
    return render(visit, "project/gantt.html", choices=choices, chart=chart, drawing=drawing, page=page, size=_ROWS)
