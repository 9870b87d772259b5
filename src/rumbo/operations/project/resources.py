"""Rooms and equipment that tasks share."""

from dataclasses import dataclass
from typing import Annotated

from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Outcome, ResourceInfo
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.project.names import checked, find
from rumbo.project.records import Resource, edited, given

ResourceName = Annotated[str, About("The resource's name or id", "El nombre o el id del recurso")]
Capacity = Annotated[int | None, About("How many can be in use at once (1)", "Cuántos se usan a la vez (1)")]


@dataclass(frozen=True)
class ResourceOutcome(Outcome):
    resource: ResourceInfo


@operation(
    "resource add",
    Effect.WRITES,
    "Add a shared resource.",
    "Añade un recurso compartido.",
    role="member",
    tool=ProjectTool("adding the resource", "añadiendo el recurso"),
)
def add_resource(
    app: Workspace, name: Annotated[str, About("Its name", "Su nombre")], *, capacity: Capacity = None
) -> ResourceOutcome:
    with editing(app, "resource add") as edit:
        resource = Resource(id=edit.state.new_id(Resource), name=checked(name), **given(capacity=capacity))
        edit.state.add(resource)
        return ResourceOutcome(**vars(edit.conclude()), resource=edit.show.resource(resource))


@operation(
    "resource list",
    Effect.READS,
    "List the resources.",
    "Lista los recursos.",
    key="resources",
    role="viewer",
    tool=ProjectTool("looking at the resources", "consultando los recursos"),
)
def list_resources(app: Workspace) -> list[ResourceInfo]:
    with read_snapshot(app) as snapshot:
        return [snapshot.show.resource(resource) for resource in snapshot.state.all(Resource).values()]


@operation(
    "resource edit",
    Effect.WRITES,
    "Change a name or a capacity.",
    "Cambia un nombre o una capacidad.",
    role="member",
    needs_revision=True,
    tool=ProjectTool("changing the resource", "modificando el recurso", refuses_stale=True),
)
def edit_resource(
    app: Workspace,
    resource: ResourceName,
    *,
    name: Annotated[str | None, About("A new name", "Un nombre nuevo")] = None,
    capacity: Capacity = None,
) -> ResourceOutcome:
    with editing(app, "resource edit") as edit:
        found = find(Resource, edit.state.all(Resource), resource)
        new = edited(found, name=name and checked(name), capacity=capacity)
        edit.state.put(new)
        return ResourceOutcome(**vars(edit.conclude()), resource=edit.show.resource(new))


@operation(
    "resource remove",
    Effect.WRITES,
    "Remove a resource.",
    "Elimina un recurso.",
    role="member",
    needs_revision=True,
    tool=ProjectTool("removing the resource", "quitando el recurso", removes=True, refuses_stale=True),
)
def remove_resource(app: Workspace, resource: ResourceName, *, yes: Yes = False) -> Outcome:
    with editing(app, "resource remove", yes=yes) as edit:
        edit.state.remove(find(Resource, edit.state.all(Resource), resource))
        return edit.conclude()
