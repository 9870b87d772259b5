"""Runs an MCP client's tool call, or stores it as a run that waits for `runs approve`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import msgspec

from rumbo.errors import RumboError
from rumbo.mcp.approvals import ApprovalRequest, about_draft
from rumbo.models.limits import Limits
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.drafts import commit_draft, discard_draft, open_draft, preview_draft
from rumbo.operations.runs.results import Run, RunKind, summary_of
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.lifecycle import new_record
from rumbo.runs.record import Answer, RunRecord
from rumbo.runs.repository import RunRow, add_run, change_if_running, run_by_id
from rumbo.store.database import writing
from rumbo.tools.approval import draft_must_wait
from rumbo.tools.hooks import Hooks
from rumbo.tools.shortening import shortened
from rumbo.tools.tool import Call, Json, Result
from rumbo.tools.toolbox import Toolbox, refusal

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow
    from rumbo.runs.context import RunContext

ACTION = "mcp"
"""What `history` calls a client's change."""


def execute_call(toolbox: Toolbox, call: Call, read_outside: bool) -> Result | ApprovalRequest:
    """A write to the project is a draft of its own, committed unless the policy holds it back."""
    workspace, tool = toolbox.workspace, toolbox.tools.get(call.tool)
    if not (tool and tool.drafted):
        return toolbox.run(call, workspace)
    draft = open_draft(workspace, ACTION)
    result = toolbox.run(call, workspace.varied(draft=draft))
    preview = preview_draft(workspace, draft)
    if result.is_error or not preview.changes:
        discard_draft(workspace, draft)
        return result if result.is_error else replace(result, data=result.data | {"applied": False})
    if reasons := draft_must_wait(workspace, draft, [call], read_outside=read_outside, yes=False):
        return about_draft(preview, [each.message for each in reasons], result)
    return commit(workspace, draft, result)


def commit(workspace: Workspace, draft: str, shown: Result) -> Result | ApprovalRequest:
    """If the project has moved, so that the draft would now do something else, that is a new question."""
    try:
        outcome = commit_draft(workspace, draft)
    except RumboError as error:
        discard_draft(workspace, draft)
        if error.code != "needs_confirmation":
            return refusal(error)
        preview = preview_draft(workspace, error.details["id"])
        return about_draft(preview, [error.message], replace(shown, data=shortened(preview)))
    return replace(shown, data=shown.data | shortened(outcome))


@dataclass(frozen=True, kw_only=True)
class CallRun(Run):
    """`topic` is the call, and `result` what the tool answered."""

    result: Json | None


def leave_waiting(workspace: Workspace, call: Call, reasons: list[str], session: str, read_outside: bool) -> str:
    settings = workspace.settings
    record = new_record(
        workspace.db,
        settings,
        kind="call",
        subject=str(call),
        request={"call": call, "session": session, "read_outside": read_outside},
        models=None,
        limits=Limits.from_settings(settings),
        unattended=False,
        status="awaiting_approval",
        plan={"reasons": reasons},
        version=1,
    )
    with writing(workspace.db):
        add_run(workspace.db, record)
    return record.id


def claim_waiting_call(workspace: Workspace, run: str) -> Call | None:
    """The person's own waiting call, which they have now answered in their client. It can be taken only once."""
    with writing(workspace.db):
        record = run_by_id(workspace.db, run)
        if (record.kind, record.status) != ("call", "awaiting_approval") or not workspace.actor.owns(record.account):
            return None
        RunRow.delete().where(RunRow.id == run).execute(workspace.db)
    return msgspec.convert(record.request["call"], Call)


class WaitingCall(RunKind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        return lambda context, checkpoints: _run_approved_call(workspace, context)

    def describe(self, workspace: Workspace, record: RunRecord) -> CallRun:
        result = _results(workspace, record).all().get("result")
        return CallRun(**summary_of(workspace, record), plan=record.plan, report=None, result=result)

    def answer(self, workspace: Workspace, record: RunRecord, edit: Any, feedback: str | None) -> Answer:
        if edit is None and feedback is None:
            return Answer()
        raise RumboError(
            "not_editable",
            "A client's call can only be approved or cancelled. To change it, ask the client again.",
            "La llamada de un cliente solo se puede aprobar o cancelar. Para cambiarla, pídeselo de nuevo al cliente.",
        )


def _run_approved_call(workspace: Workspace, context: "RunContext") -> None:
    record = context.record
    call = msgspec.convert(record.request["call"], Call)
    toolbox = Toolbox(workspace, Hooks(workspace, record.request["session"]), outside_servers=False)
    done = execute_call(toolbox, call, record.request["read_outside"])
    result = done.pending if isinstance(done, ApprovalRequest) else toolbox.review(call, done)
    if result.is_error and isinstance(error := result.data.get("error"), dict):
        raise RumboError(error["code"], error["message"], error["message"])
    _results(workspace, record).put({"result": result.data})
    change_if_running(workspace.db, record.id, status="done")


def _results(workspace: Workspace, record: RunRecord) -> Artifacts[Json]:
    return Artifacts(workspace.db, record.id, "result", Json)


KIND = WaitingCall()
