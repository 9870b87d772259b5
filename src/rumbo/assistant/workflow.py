"""Running a turn: what each node of its graph does, between the hooks that open and close its session."""

from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

import msgspec
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END
from langgraph.types import Command, interrupt

from rumbo.assistant import supervision
from rumbo.assistant.agent_model import (
    AgentModel,
    loop_warning,
    past_messages,
    prompt,
    require_progress,
    require_turns_left,
    worked_examples,
)
from rumbo.assistant.compaction import compact_if_long
from rumbo.assistant.context import TurnContext, open_turn_context
from rumbo.assistant.graph import State, turn_graph
from rumbo.assistant.messages import ChatMessage, from_person, from_rumbo
from rumbo.assistant.recall import as_context, recall
from rumbo.assistant.streaming import TextStream
from rumbo.assistant.subagents.delegation import run_subagent
from rumbo.assistant.tool_execution import Agent, ApprovalNeeded, ToolExecutor
from rumbo.assistant.turn import WaitingCall
from rumbo.assistant.turn_summary import Question, describe_turn, draft_of
from rumbo.errors import RumboError
from rumbo.messages import say, speaking
from rumbo.models.errors import PromptTooLong
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.changes import is_undone
from rumbo.runs.advance import Workflow, planned
from rumbo.runs.context import RunContext
from rumbo.runs.record import StopReason
from rumbo.runs.repository import change_if_running, find_run

_STOPS = ("loop", "stopped_by_hook")

Next = Command[Any]

_REFITS = 3


def turn_workflow(workspace: Workspace) -> Workflow:
    def workflow(run_context: RunContext, saver: BaseCheckpointSaver[str]) -> None:
        with speaking(workspace.settings.lang), open_turn_context(workspace, run_context) as context:
            try:
                graph = turn_graph(partial(getattr, TurnNodes(context, _open_session(context))))
                planned(lambda _: nullcontext(graph))(run_context, saver)
                _notify_if_waiting(context)
            except RumboError as error:
                if error.code not in _STOPS:
                    raise
                change_if_running(run_context.db, run_context.record.id, status="stopped", halt=StopReason.of(error))
            finally:
                if not context.request.in_chat:
                    context.tool_log.warn(*context.toolbox.hooks.fire("SessionEnd", reason="other").messages)

    return workflow


def _open_session(context: TurnContext) -> str:
    """What the opening hooks add for the model."""
    if context.request.in_chat:
        return context.request.context
    is_new = context.transcript.length() == 1 and not context.run.record.seconds
    return context.fire("SessionStart", source="startup" if is_new else "resume").context


def _notify_if_waiting(context: TurnContext) -> None:
    record = find_run(context.workspace.db, context.run.record.id)
    if record.status == "awaiting_approval" and record.plan:
        message = say("The assistant needs your approval. ", "El asistente necesita tu aprobación. ")
        message += f"{' '.join(record.plan['reasons'])} (rumbo runs show {record.id})"
        context.fire("Notification", message=message, title="Rumbo", notification_type="permission_prompt")


class TurnNodes:
    def __init__(self, context: TurnContext, session_context: str) -> None:
        self._context, self._session_context = context, session_context
        self._run = context.run.record.id
        self._agent = Agent("Rumbo", list(context.toolbox.tools))
        self._executor = ToolExecutor(context, partial(run_subagent, context))
        self._stream = TextStream(context.workspace.db, self._run, context.run.listener)
        context.tool_log.warn(*context.toolbox.warnings)

    @cached_property
    def _model(self) -> AgentModel:
        if self._context.toolbox.small:
            return AgentModel(self._context, self._agent, prompt("brief"), examples=worked_examples(self._agent.tools))
        return AgentModel(self._context, self._agent, prompt("assistant"))

    def begin(self, state: State) -> Next:
        return self._go("compact", state, [opening_message(self._context, self._session_context)])

    def compact(self, state: State) -> Next:
        added = compact_if_long(self._context, self._model, self._model.size(state["messages"]))
        return self._go("think", state, [from_rumbo(added)] if added else [])

    def think(self, state: State) -> Next:
        context, messages = self._context, state["messages"]
        require_turns_left(messages, context.workspace.settings.max_turns)
        if context.tool_log.turn_record().checked_for_loop_at != len(
            messages
        ):  # So that resuming gives it one more try.
            context.tool_log.update(checked_for_loop_at=len(messages))
            require_progress(messages)
        digest = context.transcript.digest()
        past = past_messages(digest, context.transcript.between(digest.through, self._run))
        try:
            reply = self._model.reply([*past, *messages], self._stream if context.request.streams else None)
        except PromptTooLong:  # The window was smaller than believed, and the gateway now knows.
            if state.get("overflows", 0) == _REFITS:
                raise
            return self._go("compact", state, overflows=state.get("overflows", 0) + 1)
        return self._go("act" if reply["calls"] else "check_answer", state, [reply])

    def act(self, state: State) -> Next:
        try:
            results = self._executor.execute(self._agent, state["messages"][-1]["calls"])
        except ApprovalNeeded as waiting:
            held = self._context.tool_log.held.some(waiting.held)
            reasons = list(dict.fromkeys(reason for each in waiting.held.values() for reason in each))
            question = Question(
                reasons, [], {id_: WaitingCall(call.tool, call.arguments) for id_, call in held.items()}
            )
            self._context.tool_log.update(said=state["messages"][-1]["content"])
            return self._go("approve_calls", state, question=msgspec.to_builtins(question))
        return self._go("think", state, [*results, *loop_warning(state["messages"])])

    def approve_calls(self, state: State) -> Next:
        self._executor.answer(state["question"]["calls"], _feedback_on(state))
        self._context.tool_log.update(said="")
        return self._go("act", state)

    def check_answer(self, state: State) -> Next:
        said = state["messages"][-1]["content"]
        if not state.get("challenged") and (objection := supervision.objection_to(self._context, said)):
            return self._go("think", state, [from_rumbo(objection)], challenged=True)
        active = state.get("stop_hook_active", False)
        verdict = self._context.fire("Stop", stop_hook_active=active, last_assistant_message=said)
        if more := verdict.blocked or verdict.context:
            return self._go("think", state, [from_rumbo(more)], stop_hook_active=True)
        self._context.tool_log.update(said=said)
        return self._go("supervise", state)

    def supervise(self, state: State) -> Next:
        supervision.settle_warnings(self._context)
        if question := supervision.question_on_draft(self._context):
            return self._go("approve_changes", state, question=msgspec.to_builtins(question))
        return self._go("commit", state)

    def approve_changes(self, state: State) -> Next:
        feedback = _feedback_on(state)
        # The person may have applied the draft with `rumbo confirm` meanwhile.
        if feedback is None or draft_of(self._context.workspace, self._context.tool_log.turn_record()).applied:
            return self._go("commit", state)
        return self._go("think", state, [supervision.start_again(self._context, feedback)], challenged=False)

    def commit(self, state: State) -> Next:
        return self._go(END if supervision.commit(self._context) else "supervise", state)

    def _go(self, node: str, state: State, said: list[ChatMessage] | None = None, **changes: Any) -> Next:
        if said:
            self._context.transcript.keep(self._run, [*state.get("messages", []), *said])
        return Command(goto=node, update={"messages": said or [], **changes})


def _feedback_on(state: State) -> str | None:
    """Pauses until the person answers this very question. None is a yes; a no cancels the run."""
    answer = interrupt({"plan": state["question"], "estimate": {}, "refusal": None})
    feedback: str | None = answer["feedback"]
    return feedback


def opening_message(context: TurnContext, session_context: str) -> ChatMessage:
    request = context.run.record.subject
    verdict = context.fire("UserPromptSubmit", prompt=request)
    if why := verdict.blocked:
        raise RumboError("blocked_by_hook", f"A hook refused the request: {why}", f"Un hook rechazó la petición: {why}")
    outcome, earlier_request = _previous_turn(context)
    # "Yes, book it" names nobody, so the request before it helps to recall.
    memories = as_context(recall(context.workspace, f"{request}\n{earlier_request}"))
    notes = filter(None, [context.environment_note(), outcome, memories, session_context, verdict.context])
    return from_person(request, "\n".join(notes))


def _previous_turn(context: TurnContext) -> tuple[str, str]:
    """What came of it, which the model could not know when it answered, and its request."""
    run = context.transcript.before(context.run.record.id)
    if run is None:
        return "", ""
    turn = describe_turn(context.workspace, find_run(context.workspace.db, run))
    if turn.change:
        outcome = f"Your last turn's changes were saved as {turn.change}."
        outcome += " They have since been UNDONE." * is_undone(context.workspace, turn.change)
    elif turn.status != "done" or turn.not_done:
        outcome = (
            "Your last turn saved NOTHING, whatever its tools answered. Make again any change that is still wanted."
        )
    else:
        outcome = ""
    return " ".join([outcome, *(f"It did run {action}." for action in turn.actions)]).strip(), turn.topic
