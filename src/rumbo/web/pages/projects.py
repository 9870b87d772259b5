"""The list of projects, and the import and export page."""

from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.project.projects import list_projects
from rumbo.web.auth import Visit
from rumbo.web.pages.filters import PageFilters
from rumbo.web.pages.rendering import render

router = APIRouter()


@router.get("/project/projects")
def projects(visit: Visit, choices: PageFilters) -> HTMLResponse:
    return render(visit, "project/projects.html", choices=replace(choices, projects=list_projects(visit.workspace)))


@router.get("/project/transfer")
def transfer(visit: Visit, choices: PageFilters) -> HTMLResponse:
    return render(visit, "project/transfer.html", choices=choices)
