"""Answering items under one plan, and telling a failed item from a failed run."""

from collections import deque
from threading import Lock

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.errors import BadReply, ModelUnavailable
from rumbo.progress import Progress
from rumbo.runs.context import RunContext
from rumbo.workflows.batch.answers import Answer, Answers
from rumbo.workflows.batch.asking import Questions
from rumbo.workflows.batch.item import ItemSteps, Reading, item_graph
from rumbo.workflows.batch.items import Content, Inventory, Item
from rumbo.workflows.batch.looking_up import look_up
from rumbo.workflows.batch.plan import Plan, Request
from rumbo.workflows.batch.wording import FAILED, ITEMS, TABLE

# One item's text can bring these about. So can a failing server, which is told by their coming in a row.
_MAY_BE_THE_ITEM = ("rejected", "server_error", "timed_out", "garbled")
_FAILURES_IN_A_ROW = 5
_ITEMS_A_STEP = 500
_ANSWERING = Message("answering", "respondiendo")


class Worker:
    """Any thread may use it. Items with the same content are answered once."""

    def __init__(
        self, context: RunContext, request: Request, inventory: Inventory, plan: Plan, answers: Answers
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

    def _answer(self, item: Item) -> Answer:
        content, lap = self._context.artifacts("content", Content).get(item.digest), self._context.record.lap
        assert content
        if not self._graph:
            return Answer(lap, {each.name: look_up(each, content, self._language) for each in self.plan.columns})
        reading = self._graph(Reading(item.name, content, self.plan.columns))
        searched = (len(reading.seen), len(content.passages)) if reading.is_partial else None
        return Answer(lap, reading.cells, reading.route.name if reading.route else None, searched)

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
