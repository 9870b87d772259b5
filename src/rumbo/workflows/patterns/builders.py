"""The five patterns: chaining, routing, orchestrator and workers, parallel work, and evaluator and optimizer."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, overload

import msgspec
from langgraph.types import Command, Send

from rumbo.errors import RumboError
from rumbo.runs.record import StopReason
from rumbo.workflows.patterns.block import Block, GraphBuilder, State, Step, named, on_step, step_name

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")

Kind = TypeVar("Kind", bound=Hashable)

Item = TypeVar("Item")
Result = TypeVar("Result")

AT_ONCE = 32
MANY = "× N"

ballots: ContextVar[tuple[int, ...]] = ContextVar("ballots", default=())
"""Which vote this is. A model call must carry it, or the ledger would answer every vote with the first reply."""


@overload
def chain() -> Block[Any, Any]: ...
@overload
def chain(a: Step[A, B], /) -> Block[A, B]: ...
@overload
def chain(a: Step[A, B], b: Step[B, C], /) -> Block[A, C]: ...
@overload
def chain(a: Step[A, B], b: Step[B, C], c: Step[C, D], /) -> Block[A, D]: ...
@overload
def chain(a: Step[A, B], b: Step[B, C], c: Step[C, D], d: Step[D, E], /) -> Block[A, E]: ...
@overload
def chain(*steps: Step[A, A]) -> Block[A, A]: ...
def chain(*steps: Step[Any, Any]) -> Block[Any, Any]:
    """Each step is given what the one before it returned. With no steps, the value passes as it is."""

    def wire(builder: GraphBuilder, then: str) -> str:
        for step in reversed(steps):
            then = builder.step(step, then)
        return then

    return Block(wire)


def gate(problem_with: Callable[[A], str | None]) -> Step[A, A]:
    """A step that lets the value through unless the function names a problem, which stops the chain."""
    name = getattr(problem_with, "__name__", "gate")

    def check(value: A) -> A:
        if problem := problem_with(value):
            raise RumboError(
                "gate_closed",
                f"The check “{name}” stopped the work: {problem}",
                f"La comprobación «{name}» detuvo el trabajo: {problem}",
            )
        return value

    return named(name, check)


@overload
def route(
    classify: Callable[[A], Kind], routes: Mapping[Kind, Step[A, B]], *, otherwise: Step[A, B] | None = None
) -> Block[A, B]: ...
@overload  # Type checkers find no common type for a mix of functions and blocks.
def route(
    classify: Step[Any, Hashable], routes: Mapping[Any, Step[Any, Any]], *, otherwise: Step[Any, Any] | None = None
) -> Block[Any, Any]: ...
def route(
    classify: Step[Any, Hashable], routes: Mapping[Any, Step[Any, Any]], *, otherwise: Step[Any, Any] | None = None
) -> Block[Any, Any]:
    """Gives the value to the route that `classify` names. An unknown kind goes to `otherwise`, or is an error."""

    def wire(builder: GraphBuilder, then: str) -> str:
        name = builder.name(classify)
        entries = {kind: builder.step(step, then) for kind, step in routes.items()}
        fallback = builder.step(otherwise, then) if otherwise else None

        def choose(state: State) -> Command[str]:
            kind = classify(builder.read(state))
            if entry := entries.get(kind, fallback):
                return Command(goto=entry)
            known = ", ".join(map(str, routes))
            raise RumboError(
                "no_route",
                f"There is no route for “{kind}”, only for: {known}. Add one, or give `otherwise`.",
                f"No hay ruta para «{kind}», solo para: {known}. Añade una o indica `otherwise`.",
            )

        exits = {entry: str(kind) for kind, entry in entries.items()}
        builder.node(name, choose, exits | ({fallback: "otherwise"} if fallback else {}))
        return name

    return Block(wire)


def _give_up(error: RumboError) -> None:
    raise error


def orchestrate(
    plan: Callable[[A], Sequence[Item]],
    work: Callable[[A, Item], Result],
    synthesise: Callable[[A, list[Result]], B],
    *,
    at_once: int = AT_ONCE,
    in_waves: bool = False,
    on_failure: Callable[[RumboError], None] = _give_up,
) -> Block[A, B]:
    """`plan` names the items, `work` does each, and `synthesise` gets their results in the plan's order.

    With `in_waves`, `plan` is asked again after each wave, until it names nothing. A worker's RumboError waits for
    the other workers to finish and then goes to `on_failure`; if that returns, `plan` is asked what is left.
    """

    def wire(builder: GraphBuilder, then: str) -> str:
        planner, worker, last = builder.name(plan), builder.name(work), builder.name(synthesise)
        meeting = builder.name(gather)

        def send(state: State) -> Command[str]:
            items = list(plan(builder.read(state)))
            # A task for each of thousands of items would cost LangGraph quadratic time, so workers share them.
            shares = [items[first::at_once] for first in range(min(at_once, len(items)))]
            sends = [
                Send(worker, {"value": state.get("value", {}), "key": f"{worker}/{number}", "items": share})
                for number, share in enumerate(shares)
            ]
            return Command(update={"notes": {worker: len(shares)}}, goto=sends or last)

        def work_through(share: dict[str, Any]) -> Command[str]:
            value = builder.read(share)
            results: list[Result] = []
            failure: Any = None
            try:
                for item in share["items"]:
                    if results and (listener := on_step.get()):
                        listener(worker)
                    results.append(work(value, item))
            except RumboError as error:  # Raising would cancel the other workers.
                failure = msgspec.to_builtins(StopReason.of(error)) if builder.kept_as else error
            return Command(update={"notes": {share["key"]: {"results": results, "failure": failure}}}, goto=meeting)

        def meet(state: State) -> Command[str]:
            notes = state["notes"]
            shares = [notes[f"{worker}/{n}"] for n in range(notes[worker])]
            if failure := next((share["failure"] for share in shares if share["failure"]), None):
                on_failure(msgspec.convert(failure, StopReason).error() if builder.kept_as else failure)
                return Command(goto=planner)
            so_far = [*notes.get(meeting, ()), *gather([share["results"] for share in shares])]
            return Command(update={"notes": {meeting: so_far}}, goto=planner if in_waves else last)

        def finish(state: State) -> Command[str]:
            whole = synthesise(builder.read(state), state["notes"].get(meeting, []))
            return Command(update={**builder.written(whole), "notes": {meeting: []}}, goto=then)

        builder.node(planner, send, {worker: MANY, last: "nothing left"} if in_waves else {worker: MANY})
        builder.node(worker, work_through, {meeting: ""})
        builder.node(meeting, meet, {planner: "next wave"} if in_waves else {last: ""})
        builder.node(last, finish, {then: ""})
        return planner

    return Block(wire)


def gather(shares: list[list[Result]]) -> list[Result]:
    """The workers' results, back in the order of their items."""
    return [shares[n % len(shares)][n // len(shares)] for n in range(sum(map(len, shares)))]


def parallel(**sections: Step[A, Any]) -> Block[A, dict[str, Any]]:
    """Gives the value to every section at once. The results come under the sections' names."""

    def split(value: A) -> list[str]:
        return list(sections)

    def section(value: A, name: str) -> Any:
        step_name.set(name)
        return sections[name](value)

    def join(value: A, results: list[Any]) -> dict[str, Any]:
        return dict(zip(sections, results, strict=True))

    return orchestrate(split, section, join)


@dataclass(frozen=True)
class Tally(Generic[B]):
    """`winner` has the most votes, and of those that tie, the earliest. `agreeing` is how many it has."""

    winner: B
    agreeing: int
    votes: tuple[B, ...]

    @classmethod
    def of(cls, votes: list[B], key: Callable[[B], Hashable]) -> "Tally[B]":
        counts = Counter(map(key, votes))
        winner = max(votes, key=lambda each: counts[key(each)])
        return cls(winner, counts[key(winner)], tuple(votes))

    @property
    def unanimous(self) -> bool:
        return self.agreeing == len(self.votes)

    @property
    def majority(self) -> bool:
        return 2 * self.agreeing > len(self.votes)


def vote(judge: Step[A, B], times: int = 3, *, key: Callable[[B], Hashable] = repr) -> Block[A, Tally[B]]:
    """Asks `judge` several times at once. Answers with the same `key` count as the same."""
    if times < 1:
        raise ValueError(f"A vote needs at least one voter, not {times}.")

    def call_vote(value: A) -> range:
        return range(1, times + 1)

    def cast(value: A, number: int) -> B:
        token = ballots.set((*ballots.get(), number))
        try:
            return judge(value)
        finally:
            ballots.reset(token)

    def count(value: A, votes: list[B]) -> Tally[B]:
        return Tally.of(votes, key)

    return orchestrate(call_vote, named(getattr(judge, "__name__", "judge"), cast), count)


def refine(
    evaluate: Step[A, A], improve: Step[A, A] | None = None, *, until: Callable[[A], bool], rounds: int | None = 2
) -> Block[A, A]:
    """Evaluates, then improves and evaluates again, at most `rounds` times, until the value is good enough.

    The result is always an evaluated value, good enough or not. Without `improve`, `evaluate` is the whole
    attempt and is repeated. With `rounds=None`, `until` must bound the loop.
    """

    def wire(builder: GraphBuilder, then: str) -> str:
        name = builder.name(until)
        entry = builder.step(evaluate, name)
        again = builder.step(improve, entry) if improve else entry

        def decide(state: State) -> Command[str]:
            spent = state["notes"].get(name, 0)
            if until(builder.read(state)) or (rounds is not None and spent >= rounds):
                return Command(update={"notes": {name: 0}}, goto=then)
            return Command(update={"notes": {name: spent + 1}}, goto=again)

        builder.node(name, decide, {again: "no", then: "yes"})
        return entry

    return Block(wire)
