"""What is put to a model, and what comes back, in no provider's format."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from rumbo.language.tokens import estimate_tokens
from rumbo.models.choice import Role
from rumbo.models.schemas import compact

Outcome = Literal["ok", "cut_off", "too_long", "refused", "filtered", "unfinished", "tools_ignored"]

Turn = dict[str, Any]
"""A "role" and its "content". An assistant's may have "tool_calls", and with them what its provider "signed".
A tool's has its "name", the "tool_call_id" that it answers and whether it "failed"."""


@dataclass(frozen=True)
class Prompt:
    """`turn` and `place` tell apart prompts that read the same but must each be sent, as repairs are.

    `model` takes the place of the role's own. `tools` is a list, if only an empty one, in a conversation.
    `on_text` is given all the text so far whenever it changes.
    """

    role: Role
    step: str
    messages: list[Turn]
    max_output_tokens: int
    schema: dict[str, Any] | None = None
    turn: int = 0
    model: str | None = None
    tools: list[dict[str, Any]] | None = None
    place: str = ""
    on_text: Callable[[str], None] | None = None

    @cached_property
    def fingerprint(self) -> str:
        parts = [self.role, self.model, self.messages, self.schema, self.tools, self.turn, self.place]
        return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @cached_property
    def size(self) -> int:
        """The estimated tokens of the messages and the tools."""
        return size_of(self.messages) + (estimate_tokens(compact(self.tools)) if self.tools else 0)

    @property
    def for_the_record(self) -> list[dict[str, str]]:
        """In a conversation, only what is new since the model last spoke, or storage would be quadratic."""
        spoken = [n for n, each in enumerate(self.messages) if each["role"] == "assistant" and self.tools is not None]
        new = self.messages[spoken[-1] + 1 :] if spoken else self.messages
        return [{"role": each["role"], "content": each["content"]} for each in new]


@dataclass(frozen=True)
class RawReply:
    """A reply of any kind. A count of zero means that the server did not give it.

    `calls` are tools' names, each with the text of its arguments.
    """

    text: str
    outcome: Outcome
    stop_reason: str | None
    thought: bool
    input_tokens: int
    output_tokens: int
    cache_read: int
    cache_write: int
    calls: list[tuple[str, str]]
    signed: str | None


def text_of(turn: Turn) -> str:
    return str(turn["content"]) + (compact(turn["tool_calls"]) if "tool_calls" in turn else "")


def size_of(turns: list[Turn]) -> int:
    return estimate_tokens("".join(map(text_of, turns)))


def storable(text: str) -> str:
    """The text without what JSON over HTTP or a database would refuse: NUL and half surrogates."""
    return text.replace("\0", "").encode(errors="replace").decode()
