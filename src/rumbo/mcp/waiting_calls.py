"""A client's call that waits for a person, as a kind of run, so that `runs approve` answers it at any time."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from rumbo.errors import RumboError
from rumbo.mcp.acting import act
from rumbo.mcp.questions import Question
from rumbo.models.limits import Limits
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import Run, RunKind, summary_of
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.lifecycle import new_record
from rumbo.runs.record import Answer, RunRecord
from rumbo.runs.repository import RunRow, add_run, change_if_running, run_by_id
from rumbo.store.database import writing
from rumbo.tools.hooks import Hooks
from rumbo.tools.tool import Call, Json
from rumbo.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow
    from rumbo.runs.context import RunContext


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


def take_back(workspace: Workspace, run: str) -> Call | None:
    """The person's own waiting call, which they have now answered in their client. It can be taken only once."""
    with writing(workspace.db):
        record = run_by_id(workspace.db, run)
        if (record.kind, record.status) != ("call", "awaiting_approval") or not workspace.actor.owns(record.account):
            return None
        RunRow.delete().where(RunRow.id == run).execute(workspace.db)
    return msgspec.convert(record.request["call"], Call)


class WaitingCall(RunKind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        return lambda context, checkpoints: _carry_out(workspace, context)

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


def _carry_out(workspace: Workspace, context: "RunContext") -> None:
    record = context.record
    call = msgspec.convert(record.request["call"], Call)
    toolbox = Toolbox(workspace, Hooks(workspace, record.request["session"]), outside_servers=False)
    done = act(toolbox, call, record.request["read_outside"])
    result = done.pending if isinstance(done, Question) else toolbox.review(call, done)
    if result.is_error and isinstance(error := result.data.get("error"), dict):
        raise RumboError(error["code"], error["message"], error["message"])
    _results(workspace, record).put({"result": result.data})
    change_if_running(workspace.db, record.id, status="done")


def _results(workspace: Workspace, record: RunRecord) -> Artifacts[Json]:
    return Artifacts(workspace.db, record.id, "result", Json)


KIND = WaitingCall()
