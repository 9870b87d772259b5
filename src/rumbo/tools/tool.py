"""A tool, a call to it and its result."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rumbo.messages import Message, cut_short, one_line, quoted
from rumbo.operations.core.declaration import Effect, Operation
from rumbo.operations.core.workspace import Workspace

Json = dict[str, Any]

_LONGEST_SUBJECT = 60


@dataclass(frozen=True)
class Result:
    """`data` is what the model is shown. With `outside_text`, some of it was written by others."""

    data: Json
    is_error: bool = False
    outside_text: bool = False
    stop: str | None = None
    """Why a hook has ended the turn."""
    messages: tuple[str, ...] = ()
    """What hooks have to tell the person."""

    @property
    def text(self) -> str:
        return json.dumps(self.data, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, kw_only=True)
class Call:
    """A call that is well formed and has passed the hooks. Plain JSON, so it can wait in a checkpoint.

    `reader` is the conversation or the client, whose writes are checked against what it has read.
    The last four fields are what the approval policy needs to know of it.
    """

    tool: str
    arguments: Json
    id: str
    agent: Json = field(default_factory=dict)
    reader: str = ""
    page: int = 1
    context: str = ""
    messages: tuple[str, ...] = ()
    allowed_by_hook: bool = False
    asked_by_hook: str | None = None
    leaves_machine: bool = False
    closed_paths: tuple[str, ...] = ()

    def __str__(self) -> str:
        """In full: it is what a person approves."""
        return f"{self.tool} {json.dumps(self.arguments, ensure_ascii=False)}"


@dataclass(frozen=True, kw_only=True)
class Tool:
    """A `drafted` tool writes only to the draft of the workspace that it is given. Any other acts at once."""

    name: str
    description: str
    schema: Json
    effect: Effect
    perform: Callable[[Workspace, Call], Result]
    label: Message | None = None
    operation: Operation | None = None
    drafted: bool = False
    removes: bool = False
    may_leave_machine: bool = False
    starts_run: bool = False

    @property
    def definition(self) -> Json:
        """In OpenAI's form, which LangChain's `bind_tools` takes for every provider."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


def activity(name: str, label: Message | None, subject: str) -> Message:
    """What the person who waits is told. Another server's tool has no label, only a name like mcp__wiki__search."""
    plain = name.removeprefix("mcp__").replace("__", ": ").replace("_", " ")
    doing = label or Message(f"using {plain}", f"usando {plain}")
    about = quoted(cut_short(one_line(subject), _LONGEST_SUBJECT))
    return Message(f"{doing.en} {about.en}", f"{doing.es} {about.es}") if subject else doing
