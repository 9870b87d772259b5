"""Advancing a run to its next pause or its end, from its checkpoint."""

from collections.abc import Callable

from langgraph.checkpoint.base import BaseCheckpointSaver
from langsmith import tracing_context

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.runs.checkpoints import open_checkpoints
from rumbo.runs.context import RunContext
from rumbo.runs.record import Halt, RunRecord
from rumbo.runs.register import change_if_running, change_run, note_seconds
from rumbo.store.failures import OUTAGES

Workflow = Callable[[RunContext, BaseCheckpointSaver[str]], None]
"""Works until the run has to wait or is done, and sets that status. A RumboError halts the run."""


def advance(context: RunContext, workflow: Workflow) -> None:
    """The caller holds the run's lock. Raises if feedback or an errand is refused, leaving the run as it was."""
    db, run = context.db, context.record.id
    try:
        # A LANGSMITH_TRACING left on for another program must not send the user's documents away.
        with tracing_context(enabled=False), open_checkpoints(context.settings, db) as saver:
            workflow(context, saver)
    except RumboError as error:
        if context.record.queued and error.code in OUTAGES:
            raise  # The queue tries again.
        halt = Halt.of(error)
        if context.record.errand and not halt.may_pass:
            told = halt if context.record.queued else None
            change_run(db, run, lambda now: now.without_errand(told) if now.status == "running" else now)
            raise
        if _halt(context, halt).status == "awaiting_approval":
            raise
    except Exception as error:
        _halt(
            context,
            Halt("internal_error", Message(f"Internal error: {error!r}", f"Error interno: {error!r}")),
        )
        raise
    finally:
        note_seconds(db, run, context.elapsed())


def _halt(context: RunContext, halt: Halt) -> RunRecord:
    return change_if_running(context.db, context.record.id, status=halt.status, halt=halt)
