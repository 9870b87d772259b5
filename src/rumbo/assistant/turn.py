"""One request to the assistant, and what came of it."""

from dataclasses import dataclass
from typing import Any

from rumbo.operations.project.results import ChangeInfo, Notice
from rumbo.operations.runs.results import Run
from rumbo.project.phrases import Echo


@dataclass(frozen=True)
class TurnRequest:
    """Unless it is `in_chat`, a turn is a session by itself. `context` is what the chat's opening hooks added.

    `docs` are the files and folders that the person has named in the conversation, and `here` the folder that
    they are working in.
    """

    conversation: str
    yes: bool
    docs: tuple[str, ...]
    here: tuple[str, ...]
    model: str | None
    in_chat: bool
    context: str
    streams: bool = False


@dataclass(frozen=True)
class WaitingCall:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Approval:
    """Exactly what a yes would do, and why it is asked."""

    reasons: list[str]
    changes: list[ChangeInfo]
    memories: list[str]
    calls: list[WaitingCall]


@dataclass(frozen=True, kw_only=True)
class Turn(Run):
    """Only `answer` holds a model's words. `changes` are the journal's, under the id `change`.

    `actions` were done outside the project, and `runs` were started and wait at their plan.
    While it is running, `answer` is the text so far and `activity` the steps so far.
    """

    plan: Approval | None
    conversation: str
    answer: str
    change: str | None
    changes: list[ChangeInfo]
    remembered: list[str]
    actions: list[str]
    runs: list[str]
    not_done: list[str]
    warnings: list[Notice]
    readings: list[Echo]
    activity: list[str]
