"""What each node of a turn's graph does."""

from functools import cached_property, partial
from typing import Any

import msgspec
from langgraph.graph import END
from langgraph.types import Command, interrupt

from rumbo.assistant import supervision
from rumbo.assistant.account import Question, draft_of
from rumbo.assistant.acting import Agent, Hands, Waiting
from rumbo.assistant.compaction import compact_if_long
from rumbo.assistant.desk import Desk
from rumbo.assistant.examples import worked_examples
from rumbo.assistant.graph import State
from rumbo.assistant.history import past_messages
from rumbo.assistant.messages import Said, from_rumbo
from rumbo.assistant.opening import opening_message
from rumbo.assistant.speech import Speaker
from rumbo.assistant.subagents.errand import run_errand
from rumbo.assistant.thinking import Mind, loop_warning, prompt, require_progress, require_turns_left
from rumbo.assistant.turn import WaitingCall
from rumbo.models.failures import PromptTooLong

Next = Command[Any]

_REFITS = 3


class Steps:
    def __init__(self, desk: Desk, session_context: str) -> None:
        self._desk, self._session_context = desk, session_context
        self._run = desk.context.record.id
        self._agent = Agent("Rumbo", list(desk.toolbox.tools))
        self._hands = Hands(desk, partial(run_errand, desk))
        self._speaker = Speaker(desk.workspace.db, self._run, desk.context.listener)
        desk.logbook.warn(*desk.toolbox.warnings)

    @cached_property
    def _mind(self) -> Mind:
        if self._desk.toolbox.small:
            return Mind(self._desk, self._agent, prompt("brief"), examples=worked_examples(self._agent.tools))
        return Mind(self._desk, self._agent, prompt("assistant"))

    def begin(self, state: State) -> Next:
        return self._go("compact", state, [opening_message(self._desk, self._session_context)])

    def compact(self, state: State) -> Next:
        added = compact_if_long(self._desk, self._mind, self._mind.size(state["messages"]))
        return self._go("think", state, [from_rumbo(added)] if added else [])

    def think(self, state: State) -> Next:
        desk, messages = self._desk, state["messages"]
        require_turns_left(messages, desk.workspace.settings.max_turns)
        if desk.logbook.page().checked_for_loop_at != len(messages):  # So that resuming gives it one more try.
            desk.logbook.note(checked_for_loop_at=len(messages))
            require_progress(messages)
        digest = desk.transcript.digest()
        past = past_messages(digest, desk.transcript.between(digest.through, self._run))
        try:
            reply = self._mind.reply([*past, *messages], self._speaker if desk.request.streams else None)
        except PromptTooLong:  # The window was smaller than believed, and the gateway now knows.
            if state.get("overflows", 0) == _REFITS:
                raise
            return self._go("compact", state, overflows=state.get("overflows", 0) + 1)
        return self._go("act" if reply["calls"] else "check_answer", state, [reply])

    def act(self, state: State) -> Next:
        try:
            results = self._hands.carry_out(self._agent, state["messages"][-1]["calls"])
        except Waiting as waiting:
            held = self._desk.logbook.held.some(waiting.held)
            reasons = list(dict.fromkeys(reason for each in waiting.held.values() for reason in each))
            question = Question(
                reasons, [], {id_: WaitingCall(call.tool, call.arguments) for id_, call in held.items()}
            )
            self._desk.logbook.note(said=state["messages"][-1]["content"])
            return self._go("approve_calls", state, question=msgspec.to_builtins(question))
        return self._go("think", state, [*results, *loop_warning(state["messages"])])

    def approve_calls(self, state: State) -> Next:
        self._hands.answer(state["question"]["calls"], _feedback_on(state))
        self._desk.logbook.note(said="")
        return self._go("act", state)

    def check_answer(self, state: State) -> Next:
        said = state["messages"][-1]["content"]
        if not state.get("challenged") and (objection := supervision.objection_to(self._desk, said)):
            return self._go("think", state, [from_rumbo(objection)], challenged=True)
        active = state.get("stop_hook_active", False)
        verdict = self._desk.fire("Stop", stop_hook_active=active, last_assistant_message=said)
        if more := verdict.blocked or verdict.context:
            return self._go("think", state, [from_rumbo(more)], stop_hook_active=True)
        self._desk.logbook.note(said=said)
        return self._go("supervise", state)

    def supervise(self, state: State) -> Next:
        supervision.settle_warnings(self._desk)
        if question := supervision.question_on_draft(self._desk):
            return self._go("approve_changes", state, question=msgspec.to_builtins(question))
        return self._go("commit", state)

    def approve_changes(self, state: State) -> Next:
        feedback = _feedback_on(state)
        # The person may have applied the draft with `rumbo confirm` meanwhile.
        if feedback is None or draft_of(self._desk.workspace, self._desk.logbook.page()).applied:
            return self._go("commit", state)
        return self._go("think", state, [supervision.start_again(self._desk, feedback)], challenged=False)

    def commit(self, state: State) -> Next:
        return self._go(END if supervision.commit(self._desk) else "supervise", state)

    def _go(self, node: str, state: State, said: list[Said] | None = None, **changes: Any) -> Next:
        if said:
            self._desk.transcript.keep(self._run, [*state.get("messages", []), *said])
        return Command(goto=node, update={"messages": said or [], **changes})


def _feedback_on(state: State) -> str | None:
    """Pauses until the person answers this very question. None is a yes; a no cancels the run."""
    answer = interrupt({"plan": state["question"], "estimate": {}, "refusal": None})
    feedback: str | None = answer["feedback"]
    return feedback
