"""A turn of a conversation, as a kind of run."""

from typing import TYPE_CHECKING, Any

from rumbo.assistant.account import describe_turn
from rumbo.assistant.turn import Turn
from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.run_kinds import Kind
from rumbo.runs.record import Json, RunRecord

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow


class Asking(Kind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.assistant.workflow import turn_workflow

        return turn_workflow(workspace)

    def describe(self, workspace: Workspace, record: RunRecord) -> Turn:
        return describe_turn(workspace, record)

    def cancelled(self, workspace: Workspace, record: RunRecord) -> None:
        from rumbo.assistant.erasing import abandon

        abandon(workspace, record)

    def edited_plan(self, edit: Any, record: RunRecord) -> Json:
        raise RumboError(
            "not_editable",
            f'The assistant\'s changes cannot be edited. Say what to change: rumbo runs revise {record.id} "…"',
            f'Los cambios del asistente no se editan. Di qué cambiar: rumbo runs revise {record.id} "…"',
        )

    def errand(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        go_on = f'rumbo ask --conversation {record.request["conversation"]} "…"'
        raise RumboError(
            "not_awaiting_approval",
            f"Turn {record.id} is not waiting for an answer. Go on with: {go_on}",
            f"El turno {record.id} no espera respuesta. Continúa con: {go_on}",
        )


KIND = Asking()
