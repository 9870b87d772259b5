"""Charges requests for hosted embeddings to the run or the command that makes them.

They count in dollars only: indexing one folder may take more calls and tokens than a whole run is allowed.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache

from rumbo.models.choice import ModelName
from rumbo.models.errors import BudgetReached
from rumbo.models.ledger import EMBEDDINGS, Ledger, PendingCall, Reservation
from rumbo.models.limits import Cost, CostTotal, EmbeddingCost, Limits
from rumbo.models.prices import price_of, require_price

_SECONDS_BETWEEN_POLLS = 0.25


@dataclass(frozen=True)
class Meter:
    """`before_call` may raise to cancel."""

    ledger: Ledger
    limits: Callable[[], Limits]
    is_a_run: bool = False
    before_call: Callable[[], None] = lambda: None

    def reserve(self, model: ModelName, step: str, tokens: int) -> Reservation:
        """Waits for the open calls if they are what is in the way, and raises if the request can never fit."""
        limits, cost = self.limits(), embedding_cost(model, tokens)
        require_price(model, limits, self.ledger.capped_account)

        def fit(ended: CostTotal, open_: list[Cost]) -> Cost | None:
            if cost.usd and (ended.usd or 0) + cost.usd > limits.usd:
                raise BudgetReached("usd", limits, in_a_run=self.is_a_run)
            return None if cost.usd and (ended.plus(open_).usd or 0) + cost.usd > limits.usd else cost

        while True:
            self.before_call()
            if reservation := self.ledger.reserve(PendingCall(None, step, EMBEDDINGS, str(model), []), fit):
                return reservation
            time.sleep(_SECONDS_BETWEEN_POLLS)


def embedding_cost(model: ModelName, tokens: int) -> Cost:
    return EmbeddingCost(tokens, 0, price_of(model, tokens, 0))


# Not handed to an index, since one that is kept open serves everyone who searches those documents.
_meter: ContextVar[tuple[Callable[[], Meter], bool] | None] = ContextVar("meter", default=None)


@contextmanager
def metered(open_meter: Callable[[], Meter], *, is_a_run: bool = False) -> Iterator[None]:
    """Meanwhile that meter pays. A command within a run leaves the paying to the run."""
    outer = _meter.get()
    token = _meter.set(outer if outer and outer[1] and not is_a_run else (cache(open_meter), is_a_run))
    try:
        yield
    finally:
        _meter.reset(token)


def current_meter() -> Meter | None:
    """None only outside every operation, as in a benchmark."""
    return found[0]() if (found := _meter.get()) else None
