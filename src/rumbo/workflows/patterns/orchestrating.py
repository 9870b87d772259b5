"""Orchestrator and workers: the pieces of work are decided at run time, done in parallel, and put together."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec
from langgraph.types import Command, Send

from rumbo.errors import RumboError
from rumbo.runs.record import StopReason
from rumbo.workflows.patterns.block import Block, State, Wiring, on_step

A = TypeVar("A")
B = TypeVar("B")
Item = TypeVar("Item")
Result = TypeVar("Result")

AT_ONCE = 32
MANY = "× N"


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

    def wire(wiring: Wiring, then: str) -> str:
        planner, worker, last = wiring.name(plan), wiring.name(work), wiring.name(synthesise)
        meeting = wiring.name(gather)

        def send(state: State) -> Command[str]:
            items = list(plan(wiring.read(state)))
            # A task for each of thousands of items would cost LangGraph quadratic time, so workers share them.
            shares = [items[first::at_once] for first in range(min(at_once, len(items)))]
            sends = [
                Send(worker, {"value": state.get("value", {}), "key": f"{worker}/{number}", "items": share})
                for number, share in enumerate(shares)
            ]
            return Command(update={"notes": {worker: len(shares)}}, goto=sends or last)

        def work_through(share: dict[str, Any]) -> Command[str]:
            value = wiring.read(share)
            results: list[Result] = []
            failure: Any = None
            try:
                for item in share["items"]:
                    if results and (listener := on_step.get()):
                        listener(worker)
                    results.append(work(value, item))
            except RumboError as error:  # Raising would cancel the other workers.
                failure = msgspec.to_builtins(StopReason.of(error)) if wiring.kept_as else error
            return Command(update={"notes": {share["key"]: {"results": results, "failure": failure}}}, goto=meeting)

        def meet(state: State) -> Command[str]:
            notes = state["notes"]
            shares = [notes[f"{worker}/{n}"] for n in range(notes[worker])]
            if failure := next((share["failure"] for share in shares if share["failure"]), None):
                on_failure(msgspec.convert(failure, StopReason).error() if wiring.kept_as else failure)
                return Command(goto=planner)
            so_far = [*notes.get(meeting, ()), *gather([share["results"] for share in shares])]
            return Command(update={"notes": {meeting: so_far}}, goto=planner if in_waves else last)

        def finish(state: State) -> Command[str]:
            whole = synthesise(wiring.read(state), state["notes"].get(meeting, []))
            return Command(update={**wiring.written(whole), "notes": {meeting: []}}, goto=then)

        wiring.node(planner, send, {worker: MANY, last: "nothing left"} if in_waves else {worker: MANY})
        wiring.node(worker, work_through, {meeting: ""})
        wiring.node(meeting, meet, {planner: "next wave"} if in_waves else {last: ""})
        wiring.node(last, finish, {then: ""})
        return planner

    return Block(wire)


def gather(shares: list[list[Result]]) -> list[Result]:
    """The workers' results, back in the order of their items."""
    return [shares[n % len(shares)][n // len(shares)] for n in range(sum(map(len, shares)))]
