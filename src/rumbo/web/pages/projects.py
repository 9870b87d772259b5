"""The projects, and bringing one in or taking it out."""

from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.project.projects import list_projects
from rumbo.web.pages.choices import Choosing
from rumbo.web.pages.rendering import render
from rumbo.web.visits import Visit

router = APIRouter()


@router.get("/project/projects")
def projects(visit: Visit, choices: Choosing) -> HTMLResponse:
    return render(visit, "project/projects.html", choices=replace(choices, projects=list_projects(visit.workspace)))


@router.get("/project/transfer")
def transfer(visit: Visit, choices: Choosing) -> HTMLResponse:
    return render(visit, "project/transfer.html", choices=choices)
