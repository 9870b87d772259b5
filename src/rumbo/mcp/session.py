"""One client's calls, under the assistant's lists, hooks and approval policy, and whether it has read outside text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import time
from typing import Protocol

from peewee import DoubleField, Model, TextField

from rumbo.errors import RumboError
from rumbo.mcp import wait_tool
from rumbo.mcp.approvals import ApprovalRequest, about_call, about_plan, left_unanswered
from rumbo.mcp.calls import ACTION, claim_waiting_call, commit, execute_call, leave_waiting
from rumbo.messages import say, speaking
from rumbo.operations.core.access import require_role
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.drafts import discard_draft
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.runs.lifecycle import approve_run, show_run
from rumbo.operations.runs.results import PLANNED_KINDS, runs_of
from rumbo.store.database import writing
from rumbo.tools.approval import call_must_wait
from rumbo.tools.hooks import Hooks
from rumbo.tools.shortening import shortened
from rumbo.tools.tool import Call, Json, Result
from rumbo.tools.toolbox import Toolbox, refusal

QUIET_SECONDS = 3600

# Memories are written in the assistant's turns, which show them to the person.
_ASSISTANT_ONLY_TOOLS = "memory_add,memory_edit,memory_remove"


class Exposure(Protocol):
    def has_read(self) -> bool: ...

    def note(self) -> None: ...


class ProcessExposure:
    """Over stdio, the process is the conversation."""

    _has_read = False

    def has_read(self) -> bool:
        return self._has_read

    def note(self) -> None:
        self._has_read = True


class ExposureRow(Model):
    account = TextField(primary_key=True)
    at = DoubleField()

    class Meta:
        table_name = "mcp_exposure"


class AccountExposure:
    """HTTP has no conversation, and any server may take the next call. So it lasts until the account falls quiet."""

    def __init__(self, workspace: Workspace) -> None:
        self._db, self._account = workspace.db, workspace.actor.id

    def has_read(self) -> bool:
        recent = (ExposureRow.account == self._account) & (ExposureRow.at > time() - QUIET_SECONDS)
        return bool(ExposureRow.select().where(recent).exists(self._db))

    def note(self) -> None:
        row = ExposureRow.insert(account=self._account, at=time())
        with writing(self._db):
            row.on_conflict(conflict_target=[ExposureRow.account], preserve=[ExposureRow.at]).execute(self._db)


class ToolSession:
    def __init__(
        self,
        workspace: Workspace,
        id: str,
        reader: str,
        exposure: Exposure,
        folders: Sequence[str],
        on_steps: wait_tool.ProgressCallback,
    ) -> None:
        self._workspace = workspace.with_settings(
            denied_tools=f"{workspace.settings.denied_tools},{_ASSISTANT_ONLY_TOOLS}"
        )
        self._id, self._exposure = id, exposure
        self.toolbox = Toolbox(
            self._workspace,
            Hooks(workspace, id),
            reader=reader,
            folders=folders,
            outside_servers=False,
            extra=[wait_tool.waiting_tool(on_steps)],
        )

    def call(self, name: str, arguments: Json, id: str) -> Result | ApprovalRequest:
        call = self.toolbox.prepare(name, arguments, id)
        return call if isinstance(call, Result) else self._finish(call, lambda: self._begin(call))

    def answer(self, about: str, approved: bool | None, call: Call) -> Result | ApprovalRequest:
        """The person's answer, if they gave one, to the question of `call`. `about` came back through the client."""
        if approved is None:
            return left_unanswered(about)
        return self._finish(call, lambda: self._answered(about, approved, call))

    def _finish(self, call: Call, step: Callable[[], Result | ApprovalRequest]) -> Result | ApprovalRequest:
        with speaking(self._workspace.settings.lang):
            try:
                outcome = step()
            except RumboError as error:
                outcome = refusal(error)
        result = outcome.pending if isinstance(outcome, ApprovalRequest) else outcome
        if result.outside_text or self._exposure.has_read():
            self._exposure.note()
        if isinstance(outcome, Result):
            return self.toolbox.review(call, outcome)
        self.toolbox.hooks.fire("Notification", message=outcome.message, notification_type="permission_prompt")
        has_run = not outcome.about.startswith("call:")
        return replace(outcome, pending=self.toolbox.review(call, result)) if has_run else outcome

    def _begin(self, call: Call) -> Result | ApprovalRequest:
        workspace, tool, read_outside = self._workspace, self.toolbox.tools[call.tool], self._exposure.has_read()
        if reasons := call_must_wait(workspace, tool, call, read_outside=read_outside, yes=False):
            why = [each.message for each in reasons]
            return about_call(call, leave_waiting(workspace, call, why, self._id, read_outside), why)
        outcome = execute_call(self.toolbox, call, read_outside)
        if call.tool == wait_tool.NAME and isinstance(outcome, Result) and self._is_own_plan(outcome.data):
            return about_plan(show_run(workspace, outcome.data["run"]), outcome)
        return outcome

    def _is_own_plan(self, shown: Json) -> bool:
        if shown.get("status") != "awaiting_approval" or shown.get("kind") not in PLANNED_KINDS:
            return False
        return self._workspace.actor.owns(runs_of(self._workspace).find(shown["run"]).account)

    def _answered(self, about: str, approved: bool, asked: Call) -> Result | ApprovalRequest:
        workspace = self._workspace
        require_role(workspace, "member")
        match about.split(":"):
            case ["draft", draft] if self._is_own_draft(draft):
                if approved:
                    return commit(workspace, draft, Result({}))
                discard_draft(workspace, draft)
            case ["call", run] if call := claim_waiting_call(workspace, run):
                if approved:
                    return execute_call(self.toolbox, call, self._exposure.has_read())
            case ["plan", run, version] if version.isdecimal() and self._is_own_plan(
                shortened(show_run(workspace, run))
            ):
                if approved:
                    shown = Result(shortened(approve_run(workspace, run, version=int(version[:9]))), outside_text=True)
                    waiting = replace(asked, arguments=asked.arguments | {"run": run})
                    return self.toolbox.run(waiting, workspace) if asked.tool == wait_tool.NAME else shown
            case _:
                raise RumboError(
                    "not_waiting",
                    "That no longer waits for an answer. Look at how things stand before calling again.",
                    "Eso ya no espera respuesta. Mira cómo están las cosas antes de volver a llamar.",
                )
        message = say(
            "The person said no. Do not try it again.", "La persona ha dicho que no. No vuelvas a intentarlo."
        )
        return Result({"error": {"code": "declined", "message": message}}, is_error=True)

    def _is_own_draft(self, id: str) -> bool:
        with read_snapshot(self._workspace) as look:
            draft = look.journal.get(id)
            return look.me.owns(draft.account) and draft.proposal.action in (ACTION, "undo")
