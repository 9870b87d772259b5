"""Projects: groups of tasks and events that share the same people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from msgspec.structs import replace

from rumbo.language.money import money_given
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Description, Yes
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Costed, Outcome, ProjectInfo, cost_fields
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.project.task_options import Due
from rumbo.project.forecast import Forecast, per_forecast
from rumbo.project.names import checked, find
from rumbo.project.network import is_phase
from rumbo.project.records import Project, Task, edited

ProjectName = Annotated[str, About("The project's name or id", "El nombre o el id del proyecto")]
Budget = Annotated[
    float | str | None, About("The most it may cost, or none", "Lo más que puede costar, o ninguno", metavar="N")
]


@dataclass(frozen=True)
class ProjectOutcome(Outcome):
    project: ProjectInfo


@dataclass(frozen=True)
class ProjectSummary(Costed, ProjectInfo):
    """`finish` is the forecast's last day for its open tasks, and it is `at_risk` if that is after it is due.

    `open` and `done` include `open_phases` and `done_phases`, which the counts that people read leave out.
    """

    open: int
    done: int
    open_phases: int
    done_phases: int
    finish: date | None
    at_risk: bool

    @property
    def open_tasks(self) -> int:
        return self.open - self.open_phases

    @property
    def done_tasks(self) -> int:
        return self.done - self.done_phases


@operation(
    "project add",
    Effect.WRITES,
    "Add a project.",
    "Añade un proyecto.",
    role="member",
    tool=ProjectTool("adding the project", "añadiendo el proyecto"),
)
def add_project(
    app: Workspace,
    name: Annotated[str, About("Its name", "Su nombre")],
    *,
    description: Description = None,
    due: Due = None,
    budget: Budget = None,
) -> ProjectOutcome:
    with editing(app, "project add") as edit:
        project = Project(id=edit.state.new_id(Project), name=checked(name), description=description or "")
        project = edited(project, due=None if due is None else edit.phrases.last_day(due))
        edit.state.add(project := _with_budget(project, budget))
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
        phases_of: dict[str | None, list[Task]] = defaultdict(list)
        for task in phases(snapshot.forecast) if projects else ():
            phases_of[task.project].append(task)
        for project in projects.values():
            tasks = tasks_of[project.id]
            to_do = [task for task in tasks if task.is_open]
            done = sum(task.status == "done" for task in tasks)
            finish = snapshot.forecast.finish_of(project.id)
            at_risk = bool(finish and project.due and finish > project.due)
            own = vars(snapshot.show.project(project)) | cost_fields(snapshot.cost(project.id))
            own["open_phases"] = sum(task.is_open for task in phases_of[project.id])
            own["done_phases"] = sum(task.status == "done" for task in phases_of[project.id])
            summaries.append(ProjectSummary(**own, open=len(to_do), done=done, finish=finish, at_risk=at_risk))
        return summaries


@operation(
    "project edit",
    Effect.WRITES,
    "Rename or describe a project, or set its deadline or budget.",
    "Renombra o describe un proyecto, o fija su plazo o su presupuesto.",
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
    due: Due = None,
    budget: Budget = None,
    clear: Annotated[Sequence[Literal["due", "budget"]], About("Empty a field", "Vacía un campo")] = (),
) -> ProjectOutcome:
    with editing(app, "project edit") as edit:
        found = find(Project, edit.state.all(Project), project)
        found = replace(found, **dict.fromkeys(several(clear)))
        day = None if due is None else edit.phrases.last_day(due)
        new = edited(found, name=name and checked(name), description=description, due=day)
        edit.state.put(new := _with_budget(new, budget))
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


@per_forecast
def phases(forecast: Forecast) -> list[Task]:
    network = forecast.network
    return [task for task in map(network.tasks.__getitem__, network.children) if is_phase(task, network)]


@per_forecast
def open_phases(forecast: Forecast, project: str | None, person: str | None) -> list[Task]:
    own = (task for task in phases(forecast) if task.is_open and project in (None, task.project))
    return [task for task in own if person is None or task.is_assigned_to(person)]


def _with_budget(project: Project, budget: float | str | None) -> Project:
    return project if budget is None else replace(project, budget=money_given(budget, "--budget"))
