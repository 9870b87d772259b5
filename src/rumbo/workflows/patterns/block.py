"""A block: a piece of a LangGraph graph that takes one value and gives another."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar, copy_context
from functools import cached_property
from itertools import count
from operator import or_
from typing import Annotated, Any, Generic, TypeAlias, TypedDict, TypeVar

import msgspec
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

A = TypeVar("A")
B = TypeVar("B")
Step: TypeAlias = Callable[[A], B]

# Loops bound themselves; LangGraph's own bound is only a backstop.
_MOST_GRAPH_STEPS = 100_000

on_step: ContextVar[Callable[[str], None] | None] = ContextVar("on_step", default=None)
"""Told the name of each step as it starts. It may raise, to stop the work."""

step_name: ContextVar[str] = ContextVar("step_name", default="")


class State(TypedDict, total=False):
    """`value` is replaced by each step. `notes` are the blocks' own counts and results, merged by key."""

    value: Any
    notes: Annotated[dict[str, Any], or_]


class GraphBuilder:
    """A graph under construction. With `kept_as`, every step takes and gives that type, and the state is JSON."""

    def __init__(self, kept_as: type | None) -> None:
        self.graph: StateGraph[Any] = StateGraph(State)
        self.kept_as = kept_as
        self._names: set[str] = set()

    def read(self, state: Mapping[str, Any]) -> Any:
        return msgspec.convert(state.get("value", {}), self.kept_as) if self.kept_as else state["value"]

    def written(self, value: Any) -> State:
        return {"value": msgspec.to_builtins(value) if self.kept_as else value}

    def name(self, function: object) -> str:
        """A name for the function's node that no other node has."""
        own = "".join(each for each in getattr(function, "__name__", "") if each not in "<>:|").strip("_")
        base = "step" if own in ("", "lambda") else own
        name = next(each for n in count(1) if (each := base if n == 1 else f"{base}_{n}") not in self._names)
        self._names.add(name)
        return name

    def step(self, step: Step[Any, Any], then: str) -> str:
        """Adds a function or a whole block that leads to the node `then`, and returns its first node."""
        if isinstance(step, Block):
            return step.wire(self, then)
        name = self.name(step)
        self.node(name, lambda state: Command(update=self.written(step(self.read(state))), goto=then), {then: ""})
        return name

    def node(self, name: str, work: Callable[[Any], Command[str]], exits: dict[str, str]) -> None:
        """`exits` are the nodes that it can lead to, each with a word on when it does."""

        def announced(state: Any) -> Command[str]:
            step_name.set(name)
            if listener := on_step.get():
                listener(name)
            return work(state)

        self.graph.add_node(name, announced, destinations=exits)


class Block(Generic[A, B]):
    """Call it like a function, or give it to another block as a step."""

    def __init__(self, wire: Callable[[GraphBuilder, str], str]) -> None:
        self.wire = wire

    def __call__(self, value: A, /) -> B:
        config: Any = {"recursion_limit": _MOST_GRAPH_STEPS, "max_concurrency": _MOST_GRAPH_STEPS}
        # Apart from any graph around it, whose checkpoints could not hold just any value.
        apart = copy_context()
        apart.run(var_child_runnable_config.set, None)
        result: B = apart.run(self._compiled.invoke, {"value": value}, config)["value"]
        return result

    def graph(self, kept_as: type | None = None) -> StateGraph[Any]:
        builder = GraphBuilder(kept_as)
        builder.graph.add_edge(START, self.wire(builder, END))
        return builder.graph

    def checkpointed(self: "Block[A, A]", value: A) -> A:
        """Like a call, but inside a run's graph each step is saved, so the value must convert to JSON."""
        state = self.graph(type(value)).compile().invoke({"value": msgspec.to_builtins(value)})
        return msgspec.convert(state["value"], type(value))

    @cached_property
    def _compiled(self) -> CompiledStateGraph[Any]:
        return self.graph().compile(checkpointer=False)


F = TypeVar("F", bound=Callable[..., Any])


def named(name: str, function: F) -> F:
    """The function under another name, for traces and drawings."""

    def renamed(*values: Any) -> Any:
        return function(*values)

    renamed.__name__ = name
    return renamed  # type: ignore[return-value]
