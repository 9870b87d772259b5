"""The messages of a conversation, as plain JSON that can be stored and checkpointed."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

if TYPE_CHECKING:
    from rumbo.models.conversation import ModelReply

RECORD_ID = re.compile(r"(?<![\w-])[cejprt]-\d{1,9}\b")


class ToolCall(TypedDict):
    """A tool call, as the model wrote it."""

    id: str
    name: str
    args: dict[str, Any]


class ChatMessage(TypedDict):
    """A tool's message `answers` a call. An assistant's `metadata` names its model and its call in the ledger."""

    role: Literal["user", "assistant", "tool"]
    content: str
    calls: NotRequired[list[ToolCall]]
    answers: NotRequired[str]
    failed: NotRequired[bool]
    metadata: NotRequired[dict[str, Any]]


def from_rumbo(text: str) -> ChatMessage:
    """What code tells the model, marked so that it is not taken for the person's words."""
    return {"role": "user", "content": f"<rumbo>\n{text}\n</rumbo>"}


def from_person(text: str, note: str) -> ChatMessage:
    """The person's words, under what code has to tell the model."""
    return {"role": "user", "content": f"{from_rumbo(note)['content']}\n{text}"}


def words_of_person(messages: Sequence[ChatMessage]) -> str:
    """A turn's request, and any feedback on it."""
    said = (each["content"].partition("\n</rumbo>\n")[2] for each in messages if each["role"] == "user")
    return "\n".join(filter(None, said))


def from_model(reply: "ModelReply") -> ChatMessage:
    calls = [ToolCall(id=call["id"], name=call["name"], args=_in_range(call["args"])) for call in reply.calls]
    metadata = {"ledger_call": reply.ledger_call, "model_name": reply.model}
    return {"role": "assistant", "content": reply.text, "calls": calls, "metadata": metadata}


def _in_range(arguments: dict[str, Any]) -> dict[str, Any]:
    """No checkpoint holds an integer beyond 64 bits. As text, its tool can refuse it."""
    held: dict[str, Any] = json.loads(json.dumps(arguments), parse_int=lambda n: int(n) if len(n) < 19 else n)
    return held


def for_hooks(messages: Sequence[ChatMessage]) -> list[dict[str, Any]]:
    """As the lines of a Claude Agent SDK transcript."""

    def line(said: ChatMessage) -> dict[str, Any]:
        role, text = "assistant" if said["role"] == "assistant" else "user", said["content"]
        blocks: list[dict[str, Any]] = [{"type": "text", "text": text}] * bool(text)
        blocks += [
            {"type": "tool_use", "id": c["id"], "name": c["name"], "input": c["args"]} for c in said.get("calls", [])
        ]
        if said["role"] == "tool":
            blocks = [
                {"type": "tool_result", "tool_use_id": said["answers"], "content": text, "is_error": said["failed"]}
            ]
        return {"type": role, "message": {"role": role, "content": blocks}}

    return list(map(line, messages))


def whole(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Without last calls that got no result, which no provider accepts in a history."""
    return list(messages[:-1] if messages and messages[-1].get("calls") else messages)
