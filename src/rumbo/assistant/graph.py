"""The graph of one turn.

begin → compact → think ⇄ act ⇄ approve_calls
                    ↓ ↑
                check_answer → supervise ⇄ commit
                                   ↓         ↑
                               approve_changes
"""

from collections.abc import Callable
from operator import add
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph

from rumbo.assistant.messages import ChatMessage
from rumbo.runs.record import Json

_LEADS_TO = {
    "begin": ("compact",),
    "compact": ("think",),
    "think": ("act", "check_answer", "compact"),
    "act": ("think", "approve_calls"),
    "approve_calls": ("act",),
    "check_answer": ("supervise", "think"),
    "supervise": ("commit", "approve_changes"),
    "approve_changes": ("commit", "think"),
    "commit": (END, "supervise"),
}


class State(TypedDict, total=False):
    """`messages` are this turn's alone, and accumulate. The rest are replaced."""

    messages: Annotated[list[ChatMessage], add]
    question: Json
    overflows: int
    challenged: bool
    stop_hook_active: bool


def turn_graph(step: Callable[[str], Callable[..., Any]]) -> StateGraph[Any]:
    """`step` gives each node's function, which returns a Command that names the next node."""
    graph = StateGraph(State)
    for name, destinations in _LEADS_TO.items():
        graph.add_node(name, step(name), destinations=destinations)
    return graph.add_edge(START, "begin")


def diagram() -> StateGraph[Any]:
    """The graph with nothing in its nodes, to be drawn."""
    return turn_graph(lambda name: lambda state: None)
