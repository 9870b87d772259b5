"""Research, as a kind of run."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rumbo.operations.core.workspace import Workspace
from rumbo.operations.run_kinds import Kind
from rumbo.operations.runs.documents import document_names
from rumbo.operations.runs.results import LeftOut, Run, summary_of
from rumbo.runs import errors
from rumbo.runs.record import Json, RunRecord
from rumbo.workflows.research.edition import editions_of, note_export, small_model_in, unreadable_in
from rumbo.workflows.research.plan import Plan

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow


@dataclass(frozen=True, kw_only=True)
class ResearchRun(Run):
    plan: Plan | None
    web: bool
    small_model: bool


class Research(Kind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.runs.advance import planned
        from rumbo.workflows.research.job import research_workflow

        return planned(research_workflow)

    def describe(self, workspace: Workspace, record: RunRecord) -> ResearchRun:
        editions = editions_of(workspace.db, record.id)
        versions = [each.report.version for each in editions]
        is_last_lap = record.status == "done" and editions[-1].lap == record.lap
        if editions and record.status == "done":
            unreadable = [LeftOut(each.source, each.reason) for each in editions[-1].report.unreadable]
        else:
            found = unreadable_in(workspace.db, record.id).get("latest") or ()
            unreadable = [LeftOut(each.source, str(each.reason)) for each in found]
        return ResearchRun(
            **summary_of(workspace, record),
            plan=editions[-1].plan if record.status == "done" else msgspec.convert(record.plan, Plan | None),
            report=editions[-1].report if editions else None,
            documents=document_names(workspace, record),
            unreadable=tuple(unreadable),
            versions=tuple(dict.fromkeys(versions)),
            unchanged=is_last_lap and versions[-1] in versions[:-1],
            web=record.request["web"],
            small_model=bool(small_model_in(workspace.db, record.id).get("latest")),
        )

    def edited_plan(self, edit: Any, record: RunRecord) -> Json:
        from rumbo.workflows.research.plan_files import edited_plan

        edited = edited_plan(edit, msgspec.convert(record.plan, Plan), record.subject)
        return msgspec.json.decode(msgspec.json.encode(edited), type=Json)

    def errand(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        if not editions_of(workspace.db, record.id):
            raise errors.no_report(record)
        return {"feedback": feedback} if feedback else {"refresh": True}

    def save(self, workspace: Workspace, record: RunRecord, path: str, version: int | None) -> int:
        from rumbo.report.export import write_report

        editions = editions_of(workspace.db, record.id)
        reports = [each.report for each in editions if version in (None, each.report.version)]
        if not reports:
            raise errors.no_report(record, version)
        report = reports[0] if version else reports[-1]
        write_report(report, Path(path))
        note_export(workspace.db, record.id, path)
        return report.version


KIND = Research()
