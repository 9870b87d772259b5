"""A page's project and person filters, read from its query string, and the options for each."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Query, Request

from rumbo.operations.project.people import list_people
from rumbo.operations.project.projects import ProjectSummary
from rumbo.operations.project.results import PersonInfo
from rumbo.operations.project.snapshot import shared_snapshot
from rumbo.project.records import Project
from rumbo.web.auth import Visit

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Filters:
    """`project` and `person` are ids."""

    project: str | None
    person: str | None
    projects: list[Project] | list[ProjectSummary]
    people: list[PersonInfo]
    request: Request

    @property
    def project_name(self) -> str | None:
        return next((each.name for each in self.projects if each.id == self.project), None)

    @property
    def person_name(self) -> str | None:
        return next((each.name for each in self.people if each.id == self.person), None)

    @property
    def due(self) -> date | None:
        """The deadline of the chosen project, or of the only one."""
        chosen = [each for each in self.projects if self.project in (None, each.id)]
        return chosen[0].due if len(chosen) == 1 else None

    def here(self, **changes: Any) -> str:
        """This page's address, with other values for some of its choices."""
        return _address(self.request.url.path, dict(self.request.query_params) | changes)

    def at(self, path: str, **more: Any) -> str:
        """Another page's address, for the same project and person."""
        return _address(path, {"project": self.project, "person": self.person} | more)


def _address(path: str, query: dict[str, Any]) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{path}?{given}" if given else path


def _filters(visit: Visit, request: Request, project: str = "", person: str = "") -> Filters:
    """A project or a person that has been removed since the address was made no longer narrows it."""
    with shared_snapshot(visit.workspace) as look:
        projects, people = list(look.state.all(Project).values()), list_people(visit.workspace)
    ids = {each.id for each in projects} | {each.id for each in people}
    return Filters(project if project in ids else None, person if person in ids else None, projects, people, request)


PageFilters = Annotated[Filters, Depends(_filters)]
