"""The graph of one item. `rumbo graph item` draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from rumbo.models.errors import BadReply, PromptTooLong
from rumbo.settings import Settings
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.cells import by_majority, checked_cell
from rumbo.workflows.batch.items import Content
from rumbo.workflows.batch.plan import Column, Route
from rumbo.workflows.batch.questions import MOST_READ_TO_ROUTE, Questions, by_relevance, first_reading, within
from rumbo.workflows.batch.table import Cell
from rumbo.workflows.patterns import Block, Tally, chain, named, refine, route, vote

_REFITS = 3


@dataclass(frozen=True)
class ItemState:
    """An item on its way to being a row. `pending` columns are still to be asked, and `seen` passages were shown."""

    name: str
    content: Content
    pending: tuple[Column, ...]
    route: Route | None = None
    seen: frozenset[str] = frozenset()
    entries: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    cells: dict[str, Cell] = field(default_factory=dict)

    @property
    def is_partial(self) -> bool:
        return len(self.seen) < len(self.content.passages)


def answer_graph(steps: "ItemSteps") -> Block[ItemState, ItemState]:
    """What code rejects, and what the rest of a long document may hold, is asked once more."""
    return refine(chain(steps.read, steps.check), until=steps.nothing_to_ask, rounds=1)


def item_graph(steps: "ItemSteps", routes: Sequence[Route], votes: int) -> Block[ItemState, ItemState]:
    answer = answer_graph(steps)
    if votes > 1:
        answer = chain(vote(named("answer", answer), votes, key=id), steps.take_majority)
    if not routes:
        return answer
    ways: dict[str, Callable[[ItemState], ItemState]] = {
        each.name: named("follow_route", partial(replace, route=each)) for each in routes
    }
    return chain(route(steps.classify, ways, otherwise=chain()), answer)


@dataclass(frozen=True)
class ItemSteps:
    questions: Questions
    settings: Settings

    def classify(self, reading: ItemState) -> str:
        queries = [f"{each.name} {each.when}" for each in self.questions.plan.routes]
        budget = min(MOST_READ_TO_ROUTE, self.questions.gateway.room("grader", 100) // 2)
        shown = first_reading(reading.content.passages, queries, budget, self.settings)
        return self.questions.route_for(reading.name, reading.content, shown)

    def read(self, reading: ItemState) -> ItemState:
        try:
            shown, entries = self._ask(reading)
        except BadReply:
            if not reading.cells:
                raise
            shown, entries = [], {}  # The first answers stand.
        return replace(reading, entries=entries, seen=reading.seen | {passage.id for passage in shown})

    def check(self, reading: ItemState) -> ItemState:
        cells, problems = dict(reading.cells), {}
        seen = [passage for passage in reading.content.passages if passage.id in reading.seen]
        plan, language = self.questions.plan, self.questions.language
        for column in (each for each in reading.pending if each.name in reading.entries):
            cells[column.name], problem = checked_cell(column, reading.entries[column.name], seen, plan, language)
            if problem:
                problems[column.name] = problem
        pending = tuple(
            column
            for column in reading.pending
            if column.name in problems or (reading.is_partial and cells[column.name].status == "not_found")
        )
        return replace(reading, cells=cells, problems=problems, pending=pending)

    def nothing_to_ask(self, reading: ItemState) -> bool:
        return not reading.pending

    def take_majority(self, tally: Tally[ItemState]) -> ItemState:
        cells = by_majority([each.cells for each in tally.votes], self.questions.language)
        return replace(tally.winner, cells=cells)

    def _ask(self, reading: ItemState, refits: int = _REFITS) -> tuple[list[Passage], dict[str, Any]]:
        shown = self._choose(reading)
        try:
            return shown, self.questions.answers(
                reading.name, reading.content, shown, reading.pending, reading.route, reading.problems
            )
        except PromptTooLong:  # The window was smaller than believed, and the gateway now knows.
            if not refits:
                raise
            return self._ask(reading, refits - 1)

    def _choose(self, reading: ItemState) -> list[Passage]:
        passages, budget = reading.content.passages, self.questions.budget(reading.route)
        queries = [column.query for column in reading.pending]
        if not (reading.seen and reading.is_partial) or reading.problems:
            return first_reading(passages, queries, budget, self.settings)
        found = by_relevance(passages, queries, self.settings)
        return within([*found, *passages], budget, but=reading.seen)
