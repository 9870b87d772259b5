"""What the assistant's panel shows: a conversation, the earlier ones, and what is remembered."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from rumbo.assistant.conversations import list_conversations, show_conversation
from rumbo.assistant.memories import LONGEST_TEXT, list_memories
from rumbo.assistant.turn import Turn
from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.changes import is_undone
from rumbo.operations.runs.lifecycle import show_run
from rumbo.operations.runs.overview import has_model
from rumbo.web.auth import Visit
from rumbo.web.pages import run_labels
from rumbo.web.pages.rendering import render

router = APIRouter(prefix="/assistant")

_TURNS, _CONVERSATIONS, _MEMORIES = 8, 100, 50


@router.get("/turns")
def turns(visit: Visit, conversation: str = "", most: Annotated[int, Query(ge=1, le=10_000)] = _TURNS) -> HTMLResponse:
    """A conversation that is gone, or is not this person's, is shown as a new one."""
    workspace, found = visit.workspace, None
    try:
        found = show_conversation(workspace, conversation, limit=most) if conversation else None
    except RumboError as error:
        if error.code != "unknown_conversation":
            raise
    return render(
        visit,
        "assistant/turns.html",
        words=run_labels,
        conversation=found,
        undone=undone(workspace, found.turns if found else []),
        has_model=has_model(workspace),
    )


@router.get("/turns/{run}")
def answer(visit: Visit, run: str) -> HTMLResponse:
    turn = show_run(visit.workspace, run)
    if not isinstance(turn, Turn):
        raise RumboError(
            "not_found", "That run is not a request to the assistant.", "Esa ejecución no es una petición al asistente."
        )
    return render(visit, "assistant/answer.html", turn=turn)


@router.get("/conversations")
def conversations(visit: Visit) -> HTMLResponse:
    found = list_conversations(visit.workspace, limit=_CONVERSATIONS)
    return render(visit, "assistant/conversations.html", conversations=found)


@router.get("/memory")
def memory(visit: Visit, find: Annotated[str, Query(max_length=LONGEST_TEXT)] = "") -> HTMLResponse:
    found = list_memories(visit.workspace, find or None)
    found = found if find else sorted(found, key=lambda each: each.updated, reverse=True)
    return render(visit, "assistant/memory.html", memories=found, most=_MEMORIES, find=find, longest=LONGEST_TEXT)


def undone(workspace: Workspace, turns: Sequence[Turn]) -> set[str]:
    """Those of the turns' changes that have been undone since."""
    changes = (turn.change for turn in turns if turn.change)
    return {change for change in changes if is_undone(workspace, change)}
