"""Resources in the terminal."""

from collections.abc import Sequence

from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import conduct, show_outcome
from rumbo.messages import say
from rumbo.operations.project.results import ResourceInfo

__all__ = ["conduct"]

add_resource = edit_resource = remove_resource = show_outcome


def list_resources(resources: Sequence[ResourceInfo], screen: Screen) -> None:
    if resources:
        headings = say("Id|Resource|Capacity", "Id|Recurso|Capacidad").split("|")
        screen.table(headings, [(each.id, each.name, str(each.capacity)) for each in resources])
    else:
        screen.line(say("No resources. Use “rumbo resource add”.", "No hay recursos. Usa «rumbo resource add»."))
