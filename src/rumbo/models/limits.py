"""What a run may spend on models, and what its calls have cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rumbo.settings import Settings


@dataclass(frozen=True)
class Limits:
    """If a person set `usd`, no model is called whose cost it cannot count."""

    calls: int
    tokens: int
    usd: float
    seconds: float
    usd_is_set: bool = False

    @classmethod
    def from_settings(cls, settings: Settings) -> "Limits":
        amounts = settings.max_calls, settings.max_tokens, settings.max_usd, settings.max_seconds
        return cls(*amounts, usd_is_set="max_usd" in settings.chosen)

    @property
    def amounts(self) -> dict[str, Any]:
        return {"calls": self.calls, "tokens": self.tokens, "usd": self.usd, "seconds": self.seconds}


@dataclass(frozen=True)
class Usage:
    """`usd` is None when some of the tokens have no known price."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None

    @property
    def has_spent(self) -> bool:
        """Hosted embeddings cost money, and are not among the calls."""
        return bool(self.calls or self.usd)


@dataclass(frozen=True)
class Cost:
    input_tokens: int
    output_tokens: int
    usd: float | None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class EmbeddingCost(Cost):
    """Of a total, it adds only to the dollars."""


@dataclass(frozen=True)
class CostTotal:
    """`usd` adds up the prices that are known, and is None until one is."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    unpriced_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, costs: Iterable[Cost]) -> "CostTotal":
        costs = list(costs)
        prices = [usd for usd in (self.usd, *(cost.usd for cost in costs)) if usd is not None]
        calls = [cost for cost in costs if not isinstance(cost, EmbeddingCost)]
        return CostTotal(
            self.calls + len(calls),
            self.input_tokens + sum(cost.input_tokens for cost in calls),
            self.output_tokens + sum(cost.output_tokens for cost in calls),
            sum(prices) if prices else None,
            self.unpriced_tokens + sum(cost.tokens for cost in costs if cost.usd is None),
        )
