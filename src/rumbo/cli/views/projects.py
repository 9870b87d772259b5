"""Projects in the terminal."""

from collections.abc import Sequence

from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import conduct, show_outcome
from rumbo.messages import say
from rumbo.operations.project.projects import ProjectSummary

__all__ = ["conduct"]

add_project = edit_project = remove_project = show_outcome


def list_projects(projects: Sequence[ProjectSummary], screen: Screen) -> None:
    if projects:
        headings = say("Id|Project|Open|Done|Finish", "Id|Proyecto|Abiertas|Completadas|Fin").split("|")
        rows = [(each.id, each.name, str(each.open), str(each.done), str(each.finish or "")) for each in projects]
        screen.table(headings, rows)
    else:
        screen.line(say("No projects. Use “rumbo project add”.", "No hay proyectos. Usa «rumbo project add»."))
