"""What a call costs, by the price list of genai-prices, and whether it fits in what is left of a run's limits.

An unknown price is None.
"""

import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from rumbo.models.choice import ModelName
from rumbo.models.errors import BudgetReached, Limit
from rumbo.models.limits import Cost, CostTotal, Limits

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
    if ended.calls + len(open_) >= limits.calls:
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


def price_of(
    model: ModelName, input_tokens: int, output_tokens: int, *, cache_read: int = 0, cache_write: int = 0
) -> float | None:
    if model.provider.name == "ollama":
        return None
    cache_read = min(cache_read, input_tokens)
    tokens = (input_tokens, output_tokens, cache_read, min(cache_write, input_tokens - cache_read))
    # Prices change on set dates, and some with the time of day.
    minute = datetime.now(UTC).replace(second=0, microsecond=0)
    return _listed(model.provider.name, model.provider.url, model.name.removeprefix("models/"), tokens, minute)


@lru_cache(maxsize=256)  # A call asks for the same price several times, and each look-up walks the list.
def _listed(provider: str, url: str, name: str, tokens: tuple[int, int, int, int], at: datetime) -> float | None:
    """The price of whoever sells at that address, such as OpenRouter; failing that, of the model's maker."""
    from genai_prices import Usage, calc_price

    sent, received, read, written = tokens
    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=read, cache_write_tokens=written)
    with suppress(LookupError):
        return float(calc_price(usage, name, provider_api_url=url, genai_request_timestamp=at).total_price)
    if not name.startswith("gpt-oss"):  # People run these on their own machines.
        with suppress(LookupError):
            return float(calc_price(usage, name, provider_id=provider, genai_request_timestamp=at).total_price)
    return None


def greatest_price(model: ModelName, input_tokens: int, output_tokens: int) -> float | None:
    """Some providers cache a prompt unasked, and charge more for writing it to the cache."""
    plain = price_of(model, input_tokens, output_tokens)
    if plain is None:
        return None
    return max(plain, price_of(model, input_tokens, output_tokens, cache_write=input_tokens) or 0)
