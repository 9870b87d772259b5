"""Advancing a run from its checkpoint to its next pause or its end.

A graph that asks for approval pauses with one of two interrupts: `{"plan", "estimate", "refusal"}`, which is resumed
with an Answer, and `{"halt"}` when it cannot go on for now. A refusal says why feedback was not followed.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Interrupt
from langsmith import tracing_context

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.runs.checkpoints import open_checkpoints
from rumbo.runs.context import RunContext
from rumbo.runs.record import Answer, Estimate, Json, RunRecord, StopReason
from rumbo.runs.repository import change_if_running, change_run, note_seconds
from rumbo.store.errors import OUTAGES

Workflow = Callable[[RunContext, BaseCheckpointSaver[str]], None]
"""Works until the run has to wait or is done, and sets that status. A RumboError halts the run."""

NeedsApproval = Callable[[RunRecord, Json], bool]

_MOST_GRAPH_STEPS = 1000


def advance(context: RunContext, workflow: Workflow) -> None:
    """The caller holds the run's lock. Raises if feedback or a revision is refused, leaving the run as it was."""
    db, run = context.db, context.record.id
    try:
        # A LANGSMITH_TRACING left on for another program must not send the user's documents away.
        with (
            tracing_context(enabled=False),
            context.paying_for_embeddings(),
            open_checkpoints(context.settings, db) as saver,
        ):
            workflow(context, saver)
    except RumboError as error:
        if context.record.queued and error.code in OUTAGES:
            raise  # The queue tries again.
        halt = StopReason.of(error)
        if context.record.errand and not halt.is_temporary:
            told = halt if context.record.queued else None
            change_run(db, run, lambda now: now.without_revision(told) if now.status == "running" else now)
            raise
        if _stop(context, halt).status == "awaiting_approval":
            raise
    except Exception as error:
        _stop(
            context,
            StopReason("internal_error", Message(f"Internal error: {error!r}", f"Error interno: {error!r}")),
        )
        raise
    finally:
        note_seconds(db, run, context.elapsed())


def _stop(context: RunContext, halt: StopReason) -> RunRecord:
    return change_if_running(context.db, context.record.id, status=halt.status, halt=halt)


def planned(
    open_graph: Callable[[RunContext], AbstractContextManager[StateGraph[Any]]],
    needs_a_person: NeedsApproval = lambda record, plan: False,
) -> Workflow:
    """A plan that `needs_a_person` waits for one even if the run was approved beforehand."""

    def workflow(context: RunContext, saver: BaseCheckpointSaver[str]) -> None:
        with open_graph(context) as graph:
            finished = _drive(context, graph.compile(saver), needs_a_person)
        if finished and change_if_running(context.db, context.record.id, status="done").status == "done":
            saver.delete_thread(thread_of(context.record))

    return workflow


def _drive(context: RunContext, graph: CompiledStateGraph[Any], needs_a_person: NeedsApproval) -> bool:
    """Runs the graph until it ends (True) or has to wait (False)."""
    record = context.record
    config: RunnableConfig = {
        "configurable": {"thread_id": thread_of(record)},
        "recursion_limit": _MOST_GRAPH_STEPS,
        "max_concurrency": 4 * context.settings.concurrency,
    }
    state = graph.get_state(config)
    pause = state.interrupts[0] if state.interrupts else None
    command: Any = None if state.created_at else {"value": {}}
    if pause and "halt" in pause.value:
        command, pause = Command(resume={pause.id: True}), None
    while True:
        if pause:
            record = _put_to_person(context, record, pause, needs_a_person)
            if pause.value["refusal"] and record.status == "awaiting_approval":
                raise msgspec.convert(pause.value["refusal"], StopReason).error()
            if record.status != "running":
                return False
            command = Command(resume={pause.id: msgspec.to_builtins(record.answer)})
        result = graph.invoke(command, config, durability="sync")
        if "__interrupt__" not in result:
            return True
        pause = result["__interrupt__"][0]
        if "halt" in pause.value:
            raise msgspec.convert(pause.value["halt"], StopReason).error()


def _put_to_person(
    context: RunContext, record: RunRecord, pause: Interrupt, needs_a_person: NeedsApproval
) -> RunRecord:
    """The record with the answer to this very plan, or else waiting for one."""
    if record.question == pause.id and record.answer:
        return record
    is_held = needs_a_person(record, pause.value["plan"])
    approved = record.is_auto_approved and not is_held
    return change_if_running(
        context.db,
        record.id,
        status="running" if approved else "awaiting_approval",
        plan=pause.value["plan"],
        estimate=msgspec.convert(pause.value["estimate"], Estimate),
        version=record.version + (0 if pause.value["refusal"] else 1),
        question=pause.id,
        unattended=record.unattended and not is_held,
        errand={**record.errand, "asks": True} if is_held and record.errand else record.errand,
        answer=Answer() if approved else None,
        # Nobody is there to hear of it from a queue.
        halt=msgspec.convert(pause.value["refusal"], StopReason | None) if record.queued and not approved else None,
    )


def thread_of(record: RunRecord) -> str:
    return f"{record.id}/{record.lap}"
