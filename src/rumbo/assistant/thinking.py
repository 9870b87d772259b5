"""Asking a model for its next message, with the history fitted to its window."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from rumbo.assistant.acting import Agent
from rumbo.assistant.desk import Desk
from rumbo.assistant.history import fitted
from rumbo.assistant.messages import Said, for_model, from_model, from_rumbo
from rumbo.assistant.review import repetitions
from rumbo.assistant.speech import Speaker
from rumbo.errors import RumboError
from rumbo.messages import Message

_WARNED_AT = 3
_LONGEST_REPLY = 2048


def prompt(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


class Mind:
    """One agent's model, with its instructions and its tools."""

    def __init__(
        self, desk: Desk, agent: Agent, system: str, model: str | None = None, examples: Iterable[Said] = ()
    ) -> None:
        self._desk, self._agent, self._system, self._examples = desk, agent, system, list(examples)
        self._strand = agent.identity.get("agent_id", "assistant")
        self._tools = [desk.toolbox.tools[name].definition for name in agent.tools]
        window, _ = desk.gateway.window("writer", model=model)
        step = " ".join(["ask", *agent.identity.values()])
        self._chat = desk.gateway.chat_model(step=step, model=model, max_output_tokens=min(_LONGEST_REPLY, window // 8))

    def room(self) -> int:
        """Estimated tokens that the conversation may hold."""
        return self._chat.room(self._tools) - self._chat.get_num_tokens_from_messages(
            for_model(self._system, self._examples)
        )

    def size(self, messages: Sequence[Said]) -> int:
        return self._chat.get_num_tokens_from_messages(for_model("", messages)[1:])

    def reply(self, messages: Sequence[Said], speaker: Speaker | None = None) -> Said:
        self._desk.context.begin(self._strand, self._agent.name, Message("thinking", "pensando"))
        shown = for_model(self._system, [*self._examples, *fitted(messages, self.room(), self.size)])
        callbacks: list[BaseCallbackHandler] = [_Relay(speaker)] if speaker else []
        return from_model(self._chat.bind_tools(self._tools).invoke(shown, {"callbacks": callbacks}))


def require_turns_left(messages: Sequence[Said], most: int) -> None:
    """The count is of stored messages, so neither an approval nor a restart resets it."""
    if sum(said["role"] == "assistant" for said in messages) >= most:
        raise RumboError(
            "budget_reached",
            f"The model has used its {most} turns for one request. Resume with a higher RUMBO_MAX_TURNS.",
            f"El modelo ha agotado sus {most} turnos por petición. Reanuda con un RUMBO_MAX_TURNS mayor.",
        )


def loop_warning(messages: Sequence[Said]) -> list[Said]:
    warning = "You keep making the same calls. Do something else, or answer with what you have; one more ends the turn."
    return [from_rumbo(warning)] if repetitions(messages) == _WARNED_AT else []


def require_progress(messages: Sequence[Said]) -> None:
    if repetitions(messages) > _WARNED_AT:
        raise RumboError(
            "loop",
            "The model kept repeating the same calls. Put the request another way, or in smaller parts.",
            "El modelo repetía las mismas llamadas. Plantea la petición de otro modo o por partes.",
        )


class _Relay(BaseCallbackHandler):
    raise_error = True

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker
        speaker.restart()

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        if chunk.message.response_metadata.get("restart"):
            self._speaker.restart()
        self._speaker.add(token)
