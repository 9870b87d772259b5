"""Earlier conversations. Each person sees only their own."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from rumbo.assistant.transcripts import ConversationRow, Transcript, conversations_of, find_conversation
from rumbo.assistant.turn import Turn
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import local_time, runs_of

Name = Annotated[str, About('Its id, its first letters, or "last"', "Su id, sus primeras letras o «last»")]


@dataclass(frozen=True)
class ConversationInfo:
    id: str
    title: str
    updated: datetime
    length: int
    has_read_outside_text: bool


@dataclass(frozen=True)
class Conversation(ConversationInfo):
    turns: list[Turn]


@operation(
    "conversation list",
    Effect.READS,
    "List your conversations, latest first.",
    "Lista tus conversaciones, de más a menos reciente.",
    key="conversations",
    person_only=True,
)
def list_conversations(
    workspace: Workspace, *, limit: Annotated[int, About("How many (50)", "Cuántas (50)")] = 50
) -> list[ConversationInfo]:
    rows = conversations_of(workspace.db, workspace.actor, _count(limit))
    return [_info(workspace, row) for row in rows]


@operation(
    "conversation show",
    Effect.READS,
    "Show what was asked, answered and changed.",
    "Muestra qué se pidió, se respondió y se cambió.",
    key="conversation",
    person_only=True,
)
def show_conversation(
    workspace: Workspace,
    conversation: Name,
    *,
    limit: Annotated[int | None, About("Only the latest turns", "Solo los últimos turnos")] = None,
) -> Conversation:
    from rumbo.assistant.account import describe_turn

    row = find_conversation(workspace.db, workspace.actor, conversation)
    runs = Transcript(workspace.db, row.id).runs(None if limit is None else _count(limit))
    turns = [describe_turn(workspace, runs_of(workspace).find(run)) for run in runs]
    return Conversation(**vars(_info(workspace, row)), turns=turns)


@operation(
    "conversation remove",
    Effect.IRREVERSIBLE,
    "Erase a conversation for good. The changes that it made stay.",
    "Borra una conversación para siempre. Los cambios que hizo se conservan.",
    key="conversation",
    person_only=True,
)
def remove_conversation(workspace: Workspace, conversation: Name) -> ConversationInfo:
    from rumbo.assistant.erasing import erase

    row = find_conversation(workspace.db, workspace.actor, conversation)
    info = _info(workspace, row)
    erase(workspace, Transcript(workspace.db, row.id))
    return info


def _count(limit: int) -> int:
    return min(max(limit, 0), 10**9)


def _info(workspace: Workspace, row: ConversationRow) -> ConversationInfo:
    length = Transcript(workspace.db, row.id).length()
    return ConversationInfo(row.id, row.title, local_time(workspace, row.updated), length, row.tainted)
