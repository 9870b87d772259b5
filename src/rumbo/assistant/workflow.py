"""Advancing a turn, between the hooks that open and close its session."""

from contextlib import nullcontext
from functools import partial

from langgraph.checkpoint.base import BaseCheckpointSaver

from rumbo.assistant.desk import Desk, open_desk
from rumbo.assistant.graph import turn_graph
from rumbo.assistant.steps import Steps
from rumbo.errors import RumboError
from rumbo.messages import say, speaking
from rumbo.operations.core.workspace import Workspace
from rumbo.runs.advance import Workflow
from rumbo.runs.context import RunContext
from rumbo.runs.planned import planned
from rumbo.runs.record import Halt
from rumbo.runs.register import change_if_running, find_run

_STOPS = ("loop", "stopped_by_hook")


def turn_workflow(workspace: Workspace) -> Workflow:
    def workflow(context: RunContext, saver: BaseCheckpointSaver[str]) -> None:
        with speaking(workspace.settings.lang), open_desk(workspace, context) as desk:
            try:
                graph = turn_graph(partial(getattr, Steps(desk, _open_session(desk))))
                planned(lambda _: nullcontext(graph))(context, saver)
                _notify_if_waiting(desk)
            except RumboError as error:
                if error.code not in _STOPS:
                    raise
                change_if_running(context.db, context.record.id, status="stopped", halt=Halt.of(error))
            finally:
                if not desk.request.in_chat:
                    desk.logbook.warn(*desk.toolbox.hooks.fire("SessionEnd", reason="other").messages)

    return workflow


def _open_session(desk: Desk) -> str:
    """What the opening hooks add for the model."""
    if desk.request.in_chat:
        return desk.request.context
    is_new = desk.transcript.length() == 1 and not desk.context.record.seconds
    return desk.fire("SessionStart", source="startup" if is_new else "resume").context


def _notify_if_waiting(desk: Desk) -> None:
    record = find_run(desk.workspace.db, desk.context.record.id)
    if record.status == "awaiting_approval" and record.plan:
        message = say("The assistant needs your approval. ", "El asistente necesita tu aprobación. ")
        message += f"{' '.join(record.plan['reasons'])} (rumbo runs show {record.id})"
        desk.fire("Notification", message=message, title="Rumbo", notification_type="permission_prompt")
