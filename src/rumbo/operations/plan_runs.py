"""A plan, as a kind of run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import looking
from rumbo.operations.run_kinds import Kind
from rumbo.operations.runs.results import LeftOut, Problem, Run, summary_of
from rumbo.project.state import State
from rumbo.runs import errors
from rumbo.runs.record import Answer, Json, RunRecord
from rumbo.workflows.planning.plan import Plan, Request, as_json
from rumbo.workflows.planning.proposal import proposals_of
from rumbo.workflows.planning.wording import plan_as_text
from rumbo.workflows.research.edition import editions_of, note_export

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow
    from rumbo.workflows.planning.reviewer import Reviewer


@dataclass(frozen=True, kw_only=True)
class PlanRun(Run):
    """`report` is the proposal. `outline` is the plan as text to edit, and `from_run` the research behind it.

    `warnings` name all that fails the review, and each constraint that was not checked. An approval does not mend them.
    """

    plan: Plan | None
    outline: str | None
    from_run: str | None
    warnings: tuple[Problem, ...]


class Planning(Kind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.runs.advance import planned
        from rumbo.workflows.planning.job import planning_workflow

        return planned(
            partial(planning_workflow, project_copy=partial(_project_copy, workspace)),
            needs_a_person=lambda now, plan: not now.errand and msgspec.convert(plan, Plan).breaks_what_was_asked,
        )

    def describe(self, workspace: Workspace, record: RunRecord) -> PlanRun:
        proposals = proposals_of(workspace.db, record.id)
        plan = proposals[-1].plan if record.status == "done" else msgspec.convert(record.plan, Plan | None)
        editions = editions_of(workspace.db, source) if (source := record.request["report"]) else []
        is_rechecked = record.status == "done" and "refresh" in (record.errand or {})
        return PlanRun(
            **summary_of(workspace, record),
            plan=plan,
            report=proposals[-1].report if proposals else None,
            outline=plan_as_text(plan) if plan else None,
            from_run=source,
            unreadable=tuple(LeftOut(e.source, e.reason) for last in editions[-1:] for e in last.report.unreadable),
            versions=tuple(dict.fromkeys(each.report.version for each in proposals)),
            unchanged=is_rechecked and plan in [each.plan for each in proposals[-2:-1]],
            warnings=tuple(Problem(each.code, each.message) for each in plan.doubts) if plan else (),
        )

    def answer(self, workspace: Workspace, record: RunRecord, edit: Any, feedback: str | None) -> Answer:
        """About the plan as last shown, which may be an edit. Approval checks it against today's calendars."""
        if feedback:
            return Answer(feedback, record.plan)
        shown = msgspec.convert(record.plan, Plan)
        plan = _reviewer(workspace, record).review(shown) if edit is None else checked_edit(workspace, record, edit)
        return Answer(plan=as_json(plan))

    def errand(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        if not proposals_of(workspace.db, record.id):
            raise errors.no_report(record)
        return {"feedback": feedback} if feedback else {"refresh": True}

    def save(self, workspace: Workspace, record: RunRecord, path: str, version: int | None) -> int:
        from rumbo.report.export import write_report

        reports = [
            each.report for each in proposals_of(workspace.db, record.id) if version in (None, each.report.version)
        ]
        if not reports:
            raise errors.no_report(record, version)
        write_report(reports[-1], Path(path))
        note_export(workspace.db, record.id, path)
        return reports[-1].version


def checked_edit(workspace: Workspace, record: RunRecord, edit: Any) -> Plan:
    from rumbo.workflows.planning.edits import edited_plan

    reviewer, shown = _reviewer(workspace, record), KIND.describe(workspace, record).plan
    assert shown
    edited = edited_plan(edit, shown, reviewer.reader(shown))
    linked, earlier = reviewer.linked(edited, guess=True), {step.id for step in shown.steps}
    steps = (old if old.id in earlier else new for old, new in zip(edited.steps, linked.steps, strict=True))
    return reviewer.review(replace(edited, steps=tuple(steps)))


def _reviewer(workspace: Workspace, record: RunRecord) -> "Reviewer":
    from rumbo.workflows.planning.reviewer import Reviewer

    request = msgspec.convert(record.request, Request)
    return Reviewer(workspace.db, workspace.settings, record.id, request, partial(_project_copy, workspace))


@contextmanager
def _project_copy(workspace: Workspace) -> Iterator[State]:
    with looking(workspace) as look:
        yield look.state


KIND = Planning()
