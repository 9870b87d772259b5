"""The evidence behind tasks that came from a plan, and whether their report still says it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rumbo.operations.core.declaration import Effect, operation
from rumbo.operations.core.options import InProject, Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Outcome
from rumbo.operations.project.task_options import TaskName
from rumbo.project.records import Quotation, Task

if TYPE_CHECKING:
    from rumbo.workflows.planning.evidence import ReportEvidence


@dataclass(frozen=True)
class EvidenceInfo:
    """A sentence of the report of `run`. If it has `changed`, `now` is the one in its place, if any."""

    run: str
    section: str
    text: str
    citations: tuple[Quotation, ...]
    changed: bool
    now: str | None


def evidence_of(workspace: Workspace, task: Task) -> list[EvidenceInfo]:
    findings_of, infos = cache(partial(_findings, workspace)), []
    for each in task.evidence:
        findings = findings_of(each.run)
        changed = findings is not None and not findings.still_says(each)
        now = findings.successor(each) if findings and changed else None
        infos.append(
            EvidenceInfo(each.run, each.section, each.text, each.citations, changed, now.text if now else None)
        )
    return infos


def with_changed_evidence(workspace: Workspace, tasks: Iterable[Task]) -> list[Task]:
    """The open ones that rest on something which their report no longer cites."""
    findings_of = cache(partial(_findings, workspace))
    return [
        task
        for task in tasks
        if task.evidence and task.is_open
        if any((findings := findings_of(each.run)) and not findings.still_says(each) for each in task.evidence)
    ]


@operation(
    "task reviewed",
    Effect.WRITES,
    "Say that you have seen the change in a task's evidence. It is linked to what the report says now.",
    "Indica que has visto el cambio en la evidencia de una tarea. Queda ligada a lo que el informe dice ahora.",
    role="member",
)
def mark_task_reviewed(app: Workspace, task: TaskName, *, project: InProject = None, yes: Yes = False) -> Outcome:
    with editing(app, "task reviewed", yes=yes) as edit:
        found = edit.task(task, edit.project(project))
        if found.evidence and (findings := _findings(app, found.evidence[0].run)):
            edit.state.put(replace(found, evidence=findings.as_it_is_now(found.evidence)))
        return edit.conclude()


def _findings(workspace: Workspace, run: str) -> "ReportEvidence | None":
    from rumbo.workflows.planning.evidence import ReportEvidence

    return ReportEvidence.of(workspace.db, run)
