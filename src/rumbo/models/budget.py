"""The most that a call may cost, and whether it fits in what is left of a run's limits."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from rumbo.models.choice import ModelName
from rumbo.models.errors import BudgetReached, Limit
from rumbo.models.limits import Cost, CostTotal, Limits
from rumbo.models.prices import greatest_price

# A token for each: two letters if one is a vowel, else one letter, else one byte.
# A run of letters and digits too long to be a word counts by the byte.
_PIECES = re.compile(rb"([A-Za-z0-9]{20,})| ?(?:[A-Za-z][aeiou]|[aeiou][a-z]|[A-Za-z])|.", re.DOTALL)


@lru_cache(maxsize=32)  # Asked before each call and after it.
def most_tokens(text: str) -> int:
    """A ceiling on a text's tokens. One for each byte would be four times the truth for prose."""
    pieces = _PIECES.findall(text.encode(errors="replace"))
    return pieces.count(b"") + len(b"".join(pieces))


@dataclass(frozen=True)
class Demand:
    """What a call may use. It would like `output` tokens, and is not worth making with under `least`."""

    model: ModelName
    input: int
    output: int
    least: int

    def cost(self, output: int) -> Cost:
        return Cost(self.input, output, greatest_price(self.model, self.input, output))


def fit(demand: Demand, limits: Limits, ended: CostTotal, open_: list[Cost]) -> Cost | None:
    """The cost to reserve, or None if the call should wait for the open ones to end."""
    if ended.plus(open_).calls >= limits.calls:
        raise BudgetReached("calls", limits)
    whole = demand.cost(demand.output)
    if not _passed(limits, ended.plus(open_), whole):
        return whole
    if limit := _passed(limits, ended, demand.cost(demand.least)):
        raise BudgetReached(limit, limits)
    if open_:
        return None
    # The last of a budget still buys a call with a shorter answer.
    outputs = range(demand.least, demand.output)
    fitting = bisect_right(outputs, False, key=lambda each: bool(_passed(limits, ended, demand.cost(each))))
    return demand.cost(outputs[fitting - 1])


def _passed(limits: Limits, earlier: CostTotal, cost: Cost) -> Limit | None:
    if earlier.tokens + cost.tokens > limits.tokens:
        return "tokens"
    if cost.usd and (earlier.usd or 0) + cost.usd > limits.usd:
        return "usd"
    return None
