"""The cost estimator. Each kind of run lists the model calls that it expects; this prices and times them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Any

from rumbo.models.choice import Role
from rumbo.models.ledger import CallRecord
from rumbo.models.limits import Limits, Usage
from rumbo.runs.record import Amounts, Estimate

if TYPE_CHECKING:
    from rumbo.models.gateway import Gateway
    from rumbo.runs.context import RunContext

_CACHED_PRICE = 0.1
_READ_PER_WRITTEN = 20  # Tokens that a model reads in the time it takes to write one.
_USUAL_SECONDS = 5
# Room over the estimate: every item may be asked twice, and a slow hour must not stop the run.
_MARGINS = {"calls": 3, "tokens": 3, "usd": 2, "seconds": 5}


@dataclass(frozen=True)
class ExpectedCall:
    """`count` calls of one size. `repeated` of the input tokens are the beginning of an earlier call."""

    role: Role
    input_tokens: float
    output_tokens: float
    repeated: float = 0
    count: float = 1
    model: str | None = None


@dataclass(frozen=True)
class Estimator:
    """Turns expected calls into amounts, at the models' prices and the speed of the run's calls so far."""

    run: "RunContext"
    gateway: "Gateway"

    def cost(self, calls: Sequence[ExpectedCall], seconds: float = 0, *, cached: bool = False) -> Amounts:
        """What the calls alone use. With `cached`, repeated input has a provider's cache price."""
        prices = [self._price(call, cached) for call in calls]
        return Amounts(
            calls=round(sum(call.count for call in calls)),
            tokens=round(sum(call.count * (call.input_tokens + call.output_tokens) for call in calls)),
            usd=None if None in prices else sum(filter(None, prices)),
            seconds=ceil(seconds),
        )

    def seconds_by_tokens(self, *conversations: Sequence[ExpectedCall]) -> float:
        """How long the conversations take side by side, with the calls of each one in turn."""
        work = [
            sum(call.count * _work(call.input_tokens - call.repeated, call.output_tokens) for call in calls)
            for calls in conversations
        ]
        # A model with no price is most likely on the user's own machine, which does one thing at a time.
        lanes = 1 if self.gateway.unpriced else self.run.settings.concurrency
        return self._seconds_a_token * max([*work, sum(work) / lanes])

    def seconds_by_trial(self, calls: Sequence[ExpectedCall], trial: Sequence[CallRecord], together: int) -> float:
        """How long independent calls take if each is like those of a trial, which made `together` at once."""
        count = sum(call.count for call in calls)
        each = sum(call.seconds or 0 for call in trial) / len(trial) if trial else _USUAL_SECONDS
        # A server that takes calls in turn has already shown its queue in the trial.
        lanes = min(self.run.settings.concurrency, together if self.gateway.unpriced else count) or 1
        return each * count / lanes

    def estimate(self, ahead: Amounts) -> Estimate:
        """The whole run's amounts: what it has used, and what is ahead."""
        total = self._total(ahead)
        return Estimate(**vars(replace(total, tokens=round(total.tokens, -2))))

    def estimate_range(self, low: Amounts, likely: Amounts, high: Amounts) -> Estimate:
        """Like `estimate`, when the model decides how much work to do. Tokens are in whole thousands."""
        low, likely, high = (
            replace(total, tokens=total.tokens // 1000 * 1000) for total in map(self._total, (low, likely, high))
        )
        return Estimate(**vars(likely), low=low, high=high)

    def _total(self, ahead: Amounts) -> Amounts:
        spent = self.run.ledger.usage()
        spent_usd = spent.usd if spent.has_spent else 0
        return Amounts(
            calls=spent.calls + ahead.calls,
            tokens=spent.input_tokens + spent.output_tokens + ahead.tokens,
            usd=None if spent_usd is None or ahead.usd is None else round(spent_usd + ahead.usd, 4),
            seconds=ceil(self.run.elapsed()) + ahead.seconds,
        )

    def _price(self, call: ExpectedCall, cached: bool) -> float | None:
        billed = call.input_tokens - cached * (1 - _CACHED_PRICE) * call.repeated
        price = self.gateway.price(call.role, ceil(billed), ceil(call.output_tokens), call.model)
        return None if price is None else price * call.count

    @cached_property
    def _seconds_a_token(self) -> float:
        made = [call for call in self.run.ledger.calls() if call.reply and call.seconds]
        work = sum(_work(call.input_tokens, call.output_tokens) for call in made)
        return sum(call.seconds or 0 for call in made) / work if work else 0


def rescaled(estimate: Estimate, spent: Usage, elapsed: float, scale: float, *, calls_too: bool = True) -> Estimate:
    """The estimate with `scale` times the work ahead. It needs no model or sources, so it can follow an editor."""

    def scaled(whole: float, past: float) -> float:
        return past + max(whole - past, 0) * scale if scale != 1 else whole

    def amounts(of: Amounts) -> Amounts:
        return Amounts(
            calls=round(scaled(of.calls, spent.calls)) if calls_too else of.calls,
            tokens=round(scaled(of.tokens, spent.input_tokens + spent.output_tokens)),
            usd=of.usd and round(scaled(of.usd, spent.usd or 0), 4),
            seconds=of.seconds and round(scaled(of.seconds, elapsed)),
        )

    return Estimate(**vars(amounts(estimate)), low=amounts(estimate.low), high=amounts(estimate.high))


def limits_for(estimate: Estimate, limits: Limits, open_limits: Collection[str]) -> Limits:
    """The limits, with the open ones raised to hold the estimate."""
    needed = {name: ceil(_MARGINS[name] * (getattr(estimate, name) or 0)) for name in open_limits}
    raised: dict[str, Any] = {name: max(limits.amounts[name], amount) for name, amount in needed.items()}
    return replace(limits, **raised)


def _work(input_tokens: float, output_tokens: float) -> float:
    return output_tokens + input_tokens / _READ_PER_WRITTEN
