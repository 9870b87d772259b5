"""A model's conversation with tools, bounded in turns, in tokens and in futile calls."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from rumbo.errors import RumboError
from rumbo.language.tokens import estimate_tokens
from rumbo.models.conversation import Conversation, ModelReply, describe_tool
from rumbo.models.prompt import Turn, size_of, storable
from rumbo.models.schemas import problems_in
from rumbo.models.tool_calls import ParsedReply
from rumbo.workflows.prompts import Prompt

_MOST_CALLS_A_TURN = 12
_MOST_FUTILE_TURNS = 2
_LEAST_ROOM = 1000


class ToolError(Exception):
    """Why a call did nothing, in words for the model."""


@dataclass(frozen=True)
class Tool:
    """`run` is given the arguments, and the tokens that its answer may have. The model's docstring describes it."""

    arguments: type[BaseModel]
    run: Callable[[Any, int], str]


class ToolLoop:
    """Turns are only ever appended, so a provider's cache serves all but the last.

    Nothing is stored: after a crash the ledger gives the same replies to the same turns.
    """

    def __init__(self, conversation: Conversation, prompt: Prompt, tools: Mapping[str, Tool], turn_tokens: int) -> None:
        self._conversation, self._tools, self._turn_tokens = conversation, tools, turn_tokens
        self._described = describe_tools(tools)
        self._turns: list[Turn] = [{"role": "system", "content": storable(prompt.system)}]
        self._made: set[str] = set()
        self._futile = 0
        self.turns_left = 0
        self.replies: list[ModelReply] = []
        self.failed = False
        """Whether a call of the last turn failed."""
        self.tell(prompt.user)

    @property
    def size(self) -> int:
        return size_of(self._turns)

    @property
    def room(self) -> int:
        """The tokens that can still be added."""
        return self._conversation.room(self._described) - self.size

    @property
    def last(self) -> ModelReply:
        return self.replies[-1]

    @property
    def awaits_tools(self) -> bool:
        return "tool_calls" in self._turns[-1]

    def tell(self, text: str) -> None:
        self._turns.append({"role": "user", "content": storable(text)})

    def think(self, validate: Callable[[ParsedReply], None] | None = None) -> None:
        self.replies.append(self._conversation.reply(self._turns, self._described, validate=validate))
        self._turns.append(self._conversation.as_turn(self.last))

    def use_tools(self, reserve: int = 0) -> None:
        """Answers the last reply's calls, leaving `reserve` tokens of room."""
        calls, left = self.last.calls, min(self._turn_tokens, self.room - reserve - _LEAST_ROOM // 2)
        answers = dict.fromkeys(range(len(calls)), (f"Not done: at most {_MOST_CALLS_A_TURN} calls a turn.", True))
        # Those that read go last, so that they have the tokens that the others leave.
        waiting = sorted(range(len(calls))[:_MOST_CALLS_A_TURN], key=lambda number: calls[number]["name"] == "read")
        for place, number in enumerate(waiting):
            try:
                answers[number] = self._run(calls[number], left // (len(waiting) - place)), False
            except ToolError as error:
                answers[number] = str(error), True
            left -= estimate_tokens(answers[number][0])
        for call, (text, failed) in zip(calls, answers.values(), strict=True):
            about = {"tool_call_id": call["id"], "name": call["name"], "failed": failed}
            self._turns.append({"role": "tool", "content": storable(text), **about})
        failures = [failed for _, failed in answers.values()]
        self.failed = any(failures)
        self._futile = self._futile + 1 if all(failures) else 0
        is_spent = self._futile >= _MOST_FUTILE_TURNS or self.room - reserve < _LEAST_ROOM
        self.turns_left = 0 if is_spent else self.turns_left - 1

    def _run(self, call: dict[str, Any], tokens: int) -> str:
        if not (tool := self._tools.get(call["name"])):
            raise ToolError(f"There is no such tool, only: {', '.join(self._tools)}.")
        if (made := json.dumps([call["name"], call["args"]], sort_keys=True)) in self._made:
            raise ToolError("This very call was already made. Its answer is above.")
        try:
            answer = tool.run(tool.arguments.model_validate(call["args"]), tokens)
        except ValidationError as error:
            raise ToolError(f"Bad arguments: {problems_in(error)}") from None
        except RumboError as error:
            if error.code == "interrupted":
                raise
            raise ToolError(error.text.en) from None
        self._made.add(made)
        return answer


def describe_tools(tools: Mapping[str, Tool]) -> list[dict[str, Any]]:
    return [describe_tool(tool.arguments) | {"name": name} for name, tool in tools.items()]
