"""Projects: groups of tasks and events that share the same people."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Description, Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Outcome, ProjectInfo
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.project.names import checked, find
from rumbo.project.records import Project, Task, edited

ProjectName = Annotated[str, About("The project's name or id", "El nombre o el id del proyecto")]


@dataclass(frozen=True)
class ProjectOutcome(Outcome):
    project: ProjectInfo


@dataclass(frozen=True)
class ProjectSummary(ProjectInfo):
    """`finish` is the last planned day of its open tasks."""

    open: int
    done: int
    finish: date | None


@operation(
    "project add",
    Effect.WRITES,
    "Add a project.",
    "Añade un proyecto.",
    role="member",
    tool=ProjectTool("adding the project", "añadiendo el proyecto"),
)
def add_project(
    app: Workspace, name: Annotated[str, About("Its name", "Su nombre")], *, description: Description = None
) -> ProjectOutcome:
    with editing(app, "project add") as edit:
        project = Project(id=edit.state.new_id(Project), name=checked(name), description=description or "")
        edit.state.add(project)
        return ProjectOutcome(**vars(edit.conclude()), project=edit.show.project(project))


@operation(
    "project list",
    Effect.READS,
    "List the projects.",
    "Lista los proyectos.",
    key="projects",
    role="viewer",
    tool=ProjectTool("looking at the projects", "consultando los proyectos"),
)
def list_projects(app: Workspace) -> list[ProjectSummary]:
    with read_snapshot(app) as snapshot:
        summaries, projects = [], snapshot.state.all(Project)
        tasks_of: dict[str | None, list[Task]] = defaultdict(list)
        for task in snapshot.state.tasks.values() if projects else ():
            tasks_of[task.project].append(task)
        for project in projects.values():
            tasks = tasks_of[project.id]
            to_do = [task for task in tasks if task.is_open]
            done = sum(task.status == "done" for task in tasks)
            finish = max((task.planned.finish.day for task in to_do if task.planned), default=None)
            summaries.append(ProjectSummary(project.id, project.name, project.description, len(to_do), done, finish))
        return summaries


@operation(
    "project edit",
    Effect.WRITES,
    "Rename or describe a project.",
    "Renombra o describe un proyecto.",
    role="member",
    needs_revision=True,
    tool=ProjectTool("changing the project", "modificando el proyecto", refuses_stale=True),
)
def edit_project(
    app: Workspace,
    project: ProjectName,
    *,
    name: Annotated[str | None, About("A new name", "Un nombre nuevo")] = None,
    description: Description = None,
) -> ProjectOutcome:
    with editing(app, "project edit") as edit:
        found = find(Project, edit.state.all(Project), project)
        new = edited(found, name=name and checked(name), description=description)
        edit.state.put(new)
        return ProjectOutcome(**vars(edit.conclude()), project=edit.show.project(new))


@operation(
    "project remove",
    Effect.WRITES,
    "Remove a project with its tasks and events.",
    "Elimina un proyecto con sus tareas y eventos.",
    role="member",
    needs_revision=True,
    tool=ProjectTool("removing the project", "quitando el proyecto", removes=True, refuses_stale=True),
)
def remove_project(app: Workspace, project: ProjectName, *, yes: Yes = False) -> Outcome:
    with editing(app, "project remove", yes=yes) as edit:
        edit.state.remove(find(Project, edit.state.all(Project), project))
        return edit.conclude()
