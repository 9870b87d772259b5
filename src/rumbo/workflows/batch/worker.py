"""Answering a batch's items: from the answer cache, by keyword lookup when there is no model, or by the item graph."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import TypeVar

import msgspec

from rumbo.errors import RumboError
from rumbo.language.sentences import split_sentences
from rumbo.language.words import terms, words
from rumbo.messages import Language, Message
from rumbo.models.errors import BadReply, ModelUnavailable
from rumbo.progress import Progress
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.context import RunContext
from rumbo.runs.record import RunRecord
from rumbo.runs.repository import newest_runs
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.item_graph import ItemState, ItemSteps, item_graph
from rumbo.workflows.batch.items import Content, Inventory, Item, digest_of
from rumbo.workflows.batch.labels import FAILED, ITEMS, TABLE
from rumbo.workflows.batch.plan import BatchRequest, Column, Plan
from rumbo.workflows.batch.questions import Questions, spread
from rumbo.workflows.batch.table import Cell, Row, outages

T = TypeVar("T")

_MOST_EARLIER_RUNS = 20

_FIELD = re.compile(r"(?:^|; )([^:;\n]{1,80}): (.+?)(?=; [^:;\n]{1,80}: |$)", re.MULTILINE)
_A_FIELD = (2,)

# One item's text can bring these about. So can a failing server, which is told by their coming in a row.
_MAY_BE_THE_ITEM = ("rejected", "server_error", "timed_out", "garbled")
_FAILURES_IN_A_ROW = 5
_ITEMS_A_STEP = 500
_ANSWERING = Message("answering", "respondiendo")


@dataclass(frozen=True)
class CachedAnswer:
    """`lap` is that of this run which paid for it, or 0 if an earlier run did."""

    lap: int
    cells: dict[str, Cell] = field(default_factory=dict)
    route: str | None = None
    searched: tuple[int, int] | None = None


class AnswerCache:
    """Earlier runs are the same person's batches with the same instruction, finished or not."""

    def __init__(self, context: RunContext, request: BatchRequest) -> None:
        self._context = context
        self._request = request
        self._answers = context.artifacts("answer", CachedAnswer)
        self.failures = context.artifacts(f"failure/{context.record.lap}", str)
        self.outages = outages(context.db, context.record.id, context.record.lap)
        # What an outage failed before the run last paused gets one more try.
        self.to_retry = set(self.outages.stored_keys())

    def keys(self, plan: Plan, items: Collection[Item]) -> dict[str, str]:
        """By item id."""
        models = self._context.record.models
        asked = (models.writer, models.grader if plan.routes else None) if models else None
        terms = digest_of(plan, asked, self._request.votes, self._request.language)
        return {item.id: digest_of(terms, item.digest) for item in items}

    def put(self, key: str, answer: CachedAnswer) -> None:
        self._answers.put({key: answer})

    def known(self, keys: Collection[str]) -> dict[str, CachedAnswer]:
        known = self._answers.some(keys)
        inherited = self.inherited("answer", CachedAnswer, [key for key in keys if key not in known])
        inherited = {key: replace(answer, lap=0) for key, answer in inherited.items()}
        self._answers.put(inherited)
        return known | inherited

    def inherited(self, kind: str, of: type[T], keys: Collection[str]) -> dict[str, T]:
        found: dict[str, T] = {}
        for run in self._earlier:
            found |= Artifacts(self._context.db, run.id, kind, of).some([key for key in keys if key not in found])
        return found

    def last_plan(self, inventory: Inventory) -> tuple[str, Plan] | None:
        """The newest run of this very command on this material, and its plan, with any edits that the person made."""
        ours, digests = self._request, [item.digest for item in spread(inventory.items, 20)]
        for run in self._earlier:
            theirs = msgspec.convert(run.request, BatchRequest)
            is_same = all(getattr(ours, key) == getattr(theirs, key) for key in ("columns", "routes", "by", "language"))
            if not (run.plan and is_same and bool(run.models) == bool(self._context.gateway)):
                continue
            if theirs.docs == ours.docs or Artifacts(self._context.db, run.id, "content", Content).some(digests):
                return run.id, msgspec.convert(run.plan, Plan)
        return None

    def rows(self, plan: Plan, items: Collection[Item]) -> list[Row]:
        """Those of the items that are answered or have failed."""
        keys = self.keys(plan, items)
        known, failures = self.known(set(keys.values())), self.failures.some(set(keys.values()))
        contents = self._context.artifacts("content", Content).some({item.digest for item in items if item.locator})
        rows = []
        for item in items:
            row = Row(id=item.id, item=item.name, source=item.source, locator=item.locator)
            if item.locator:
                row = replace(row, text=contents[item.digest].text, fields=contents[item.digest].filled)
            if answer := known.get(keys[item.id]):
                cells = {
                    name: replace(cell, locator=item.locator) if cell.quote and item.locator else cell
                    for name, cell in answer.cells.items()
                }
                reused = answer.lap != self._context.record.lap
                rows.append(replace(row, cells=cells, route=answer.route, searched=answer.searched, reused=reused))
            elif error := failures.get(keys[item.id]):
                rows.append(replace(row, status="failed", error=error))
        return rows

    @cached_property
    def _earlier(self) -> list[RunRecord]:
        ours = self._context.record

        def is_alike(run: RunRecord) -> bool:
            return run.id != ours.id and (run.kind, run.subject, run.account) == (ours.kind, ours.subject, ours.account)

        return [] if self._request.fresh else newest_runs(self._context.db, _MOST_EARLIER_RUNS, is_alike)


def look_up(column: Column, content: Content, language: Language) -> Cell:
    if (name := _field_for(column, content.fields)) in content.filled:
        return Cell("quoted", content.filled[name], f"{name}: {content.filled[name]}")
    matches = list(_matches(column, content.passages))
    _, best = max(matches, key=lambda match: match[0], default=((), Cell("not_found")))
    if (count := len({cell.value for rank, cell in matches if rank == _A_FIELD})) > 1:
        doubt = Message(
            f"This is the first of {count} different values. To have each row of a table, use --by row.",
            f"Es el primero de {count} valores distintos. Para tener cada fila de una tabla, usa --by row.",
        )
        return replace(best, warning=doubt.in_(language))
    return best


def _field_for(column: Column, names: Collection[str]) -> str | None:
    """The field of that name, or the only one that ends in it, as a heading under a band does: "Details Task"."""
    wanted = words(column.name)
    ending = [name for name in names if wanted and words(name)[-len(wanted) :] == wanted]
    exact = [name for name in names if words(name) == wanted]
    return exact[0] if exact else ending[0] if len(ending) == 1 else None


def _matches(column: Column, passages: Sequence[Passage]) -> Iterator[tuple[tuple[int, ...], Cell]]:
    """Best is a field of that name; then the sentence with most of the words, and with a figure."""
    languages = {passage.language for passage in passages}
    names_in = {each: [set(terms(name, each)) for name in (column.name, *column.keywords)] for each in languages}
    for passage in passages:
        language, locator = passage.language, passage.locator or None
        for pair in _FIELD.finditer(passage.text):
            if words(pair[1]) == words(column.name):
                yield _A_FIELD, Cell("quoted", pair[2], f"{pair[1]}: {pair[2]}", locator)
        heading = set(terms(" ".join(passage.headings[-1:]), language))
        whole = heading.union(terms(passage.text, language))
        names = names_in[language]
        if not any(name <= whole for name in names):  # Most are spared being split into sentences.
            continue
        for sentence in split_sentences(passage.text, language):
            own = set(terms(sentence, language))
            if any(name and name <= own | heading for name in names):
                rank = (1, len(set().union(*names) & own), any(map(str.isdigit, sentence)))
                yield rank, Cell("quoted", sentence, sentence, locator)


class Worker:
    """Any thread may use it. Items with the same content are answered once."""

    def __init__(
        self, context: RunContext, request: BatchRequest, inventory: Inventory, plan: Plan, answers: AnswerCache
    ) -> None:
        self.plan = plan
        self.questions = context.gateway and Questions(context.gateway, plan, inventory.by, request.language)
        self._graph = self.questions and item_graph(
            ItemSteps(self.questions, context.settings), plan.routes, request.votes
        )
        self._context = context
        self._language = request.language
        self._answers = answers
        self.keys = answers.keys(plan, inventory.items)
        self._items: dict[str, Item] = {self.keys[item.id]: item for item in reversed(inventory.items)}
        self._lock = Lock()
        self._in_a_row = 0
        self._done = len(self._items) - self.line_up()

    def left(self) -> dict[str, Item]:
        """By key, in the items' order. Retries come last, so that items which always fail cannot hold up the rest."""
        again, failed = self._answers.to_retry, self._answers.failures.some(self._items).keys()
        settled = self._answers.known(self._items).keys() | (failed - again)
        keys = sorted(self.keys.values(), key=again.__contains__)
        return {key: self._items[key] for key in keys if key not in settled}

    def line_up(self) -> int:
        """Puts what is left in line, and says how much that is."""
        self._line = deque(self.left())
        return len(self._line)

    def work_through_the_line(self) -> None:
        while key := self._next():
            if failure := self.attempt(key):
                self.mark_failed(key, failure)

    def attempt(self, key: str) -> RumboError | None:
        """Answers the item, or says why it failed. What would fail any item is raised."""
        is_retry = key in self._answers.to_retry
        self._answers.to_retry.discard(key)
        try:
            self._answers.put(key, self._answer(self._items[key]))
        except (BadReply, ModelUnavailable) as error:
            if isinstance(error, ModelUnavailable) and not self._may_be_the_item(error, is_retry):
                raise
            return error
        self._in_a_row = 0
        self._count()
        return None

    def mark_failed(self, key: str, failure: RumboError) -> None:
        item, reason = self._items[key], failure.text.in_(self._language)
        self._answers.failures.put({key: reason})
        if isinstance(failure, ModelUnavailable):
            self._answers.outages.put({key: item.id})
        self._context.note(item.id, item.name, FAILED, [reason])
        self._count()

    def _next(self) -> str | None:
        with self._lock:
            return self._line.popleft() if self._line else None

    def _answer(self, item: Item) -> CachedAnswer:
        content, lap = self._context.artifacts("content", Content).get(item.digest), self._context.record.lap
        assert content
        if not self._graph:
            return CachedAnswer(lap, {each.name: look_up(each, content, self._language) for each in self.plan.columns})
        reading = self._graph(ItemState(item.name, content, self.plan.columns))
        searched = (len(reading.seen), len(content.passages)) if reading.is_partial else None
        return CachedAnswer(lap, reading.cells, reading.route.name if reading.route else None, searched)

    def _may_be_the_item(self, error: ModelUnavailable, is_retry: bool) -> bool:
        with self._lock:
            self._in_a_row += not is_retry
            return error.cause in _MAY_BE_THE_ITEM and self._in_a_row < _FAILURES_IN_A_ROW

    def _count(self) -> None:
        with self._lock:
            done = self._done = min(self._done + 1, len(self._items))
        total, label = len(self._items), ITEMS.in_(self._language)
        self._context.listener(Progress("items", label, _ANSWERING, done, total, finished=done == total))
        if not self._graph and done % _ITEMS_A_STEP == 0:  # Nothing else would notice a cancellation.
            self._context.begin("table", TABLE.in_(self._language), Message(f"{done} of {total}", f"{done} de {total}"))
