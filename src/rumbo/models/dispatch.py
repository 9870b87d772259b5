"""Getting one usable reply to a prompt: replay, repairs, retries, stop reasons and the fallback model."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from typing import TypeVar

from rumbo.models.attempts import Attempts
from rumbo.models.choice import ModelChoice, Role, parse_model
from rumbo.models.clients import Feature
from rumbo.models.endpoint import Endpoint
from rumbo.models.errors import BadReply, BudgetReached, ModelUnavailable, PromptTooLong
from rumbo.models.ledger import Ledger, Reply
from rumbo.models.prices import require_price, with_price
from rumbo.models.prompt import Prompt, RawReply, Turn, storable
from rumbo.models.provider_errors import Fault, unavailable
from rumbo.models.providers import without_keys
from rumbo.net.retry import backoff
from rumbo.settings import Settings

T = TypeVar("T")

FIRST_BACKOFF = 1.0
_REPAIRS = 2
_LONGEST_PROBLEM = 600
# How often each result may come before giving up; one not listed ends the request at once.
_TRIES = {
    "rate_limited": 7,
    "server_error": 4,
    "unreachable": 3,
    "garbled": 3,
    "timed_out": 2,
    "cut_off": 3,
    "unfinished": 2,
}
_LONGEST_PAUSE = 300
_LONGEST_PAUSE_WITH_FALLBACK = 30
_REST_AFTER_FAILING = 120
# These are the user's to mend. A fallback would hide them, and spend on a model meant for emergencies.
_MISTAKES = ("wrong_key", "wrong_model", "missing_key", "bad_address", "not_signed_in", "unknown_price")


class Dispatcher:
    def __init__(self, settings: Settings, models: ModelChoice, ledger: Ledger, attempts: Attempts) -> None:
        self._settings = settings
        self._models = models
        self._ledger = ledger
        self._attempts = attempts
        self._endpoints: dict[str, Endpoint] = {}
        self._cleared: set[str] = set()
        self._lock = Lock()

    def endpoint(self, name: str) -> Endpoint:
        with self._lock:
            if name not in self._endpoints:
                self._endpoints[name] = Endpoint(name, self._settings)
            return self._endpoints[name]

    def serving(self, role: Role, model: str | None = None) -> Endpoint:
        """The model named, or else the role's; or the fallback while that one rests after failing."""
        own = self.endpoint(model or getattr(self._models, role))
        resting = own.down_until > time.monotonic()
        return self.endpoint(self._models.fallback) if resting and self._models.fallback else own

    def accepted(
        self, first: Prompt, accept: Callable[[Reply], T], repair: Callable[[Prompt, Reply, str], list[Turn]]
    ) -> T:
        """What `accept` makes of a reply. If it raises ValueError, the messages from `repair` are sent."""
        prompt, asked = first, []
        with self._ledger.connected():
            try:
                while True:
                    asked.append(prompt.fingerprint)
                    reply = self._ledger.reply_to(prompt.fingerprint) or self._with_fallback(prompt)
                    try:
                        return accept(reply)
                    except ValueError as error:
                        problem = without_keys(storable(str(error)))[:_LONGEST_PROBLEM]
                    self._ledger.mark_invalid(reply.call, problem)
                    if prompt.turn == _REPAIRS:
                        raise BadReply(reply.model, "invalid", problem=problem)
                    prompt = replace(first, messages=repair(first, reply, problem), turn=prompt.turn + 1)
            except BadReply:
                self._ledger.forget(asked)
                raise

    def _with_fallback(self, prompt: Prompt) -> Reply:
        endpoint, fallback = self.serving(prompt.role, prompt.model), self._models.fallback
        if fallback is None or fallback == str(endpoint.model):
            return self._insist(endpoint, prompt, has_fallback=False)
        try:
            return self._insist(endpoint, prompt, has_fallback=True)
        except ModelUnavailable as failure:
            if failure.cause in _MISTAKES:
                raise
            endpoint.down_until = time.monotonic() + _REST_AFTER_FAILING
        return self._insist(self.endpoint(fallback), prompt, has_fallback=False)

    def _require_prices(self, name: str) -> None:
        """Every role's too, so that nothing is spent on a plan whose writer would be refused."""
        for each in (name, self._models.planner, self._models.writer, self._models.grader):
            if each not in self._cleared:
                model = with_price(parse_model(each), self._settings)
                require_price(model, self._attempts.limits, self._ledger.capped_account)
                self._cleared.add(each)

    def _insist(self, endpoint: Endpoint, asked: Prompt, *, has_fallback: bool) -> Reply:
        name = str(endpoint.model)
        self._require_prices(name)
        dropped = endpoint.dropped
        seen: Counter[str] = Counter()
        while True:
            prompt = endpoint.worded(asked, dropped)
            if endpoint.overflows(prompt):
                raise PromptTooLong(name)
            self._sit_out_pause(endpoint, has_fallback)
            demand = endpoint.demand(prompt, self._ledger.cut_off_at(asked.fingerprint, name))
            if demand is None:
                raise BadReply(name, "cut_off")
            made = self._attempts.make(endpoint, asked.fingerprint, prompt, demand, dropped)
            if made is None:
                continue
            reservation, result = made
            if isinstance(result, RawReply) and result.outcome == "ok":
                endpoint.dropped |= dropped
                return Reply(reservation.call, name, result.text)
            if isinstance(result, RawReply) and result.outcome == "tools_ignored":
                dropped |= {"tools"}
            elif isinstance(result, RawReply):
                _weigh_answer(endpoint, prompt, result, seen)
            elif feature := _feature_to_drop(endpoint, prompt, result, dropped):
                dropped |= {feature}
            else:
                self._weigh_fault(endpoint, prompt, result, seen)

    def _sit_out_pause(self, endpoint: Endpoint, has_fallback: bool) -> None:
        pause, left = endpoint.paused_until - time.monotonic(), self._attempts.time_left()
        if pause > (min(_LONGEST_PAUSE_WITH_FALLBACK, left) if has_fallback else _LONGEST_PAUSE):
            raise unavailable(endpoint.model, Fault("rate_limited", "", f"Retry-After: {pause:.0f} s"))
        if pause > left:
            raise BudgetReached("seconds", self._attempts.limits)
        self._attempts.wait(pause)

    def _weigh_fault(self, endpoint: Endpoint, prompt: Prompt, fault: Fault, seen: Counter[str]) -> None:
        """Returns, after a backoff, only if the call is worth another try."""
        if fault.kind == "too_long":
            endpoint.shrink(prompt, fault.window)
            raise PromptTooLong(str(endpoint.model), fault.detail)
        if fault.kind == "filtered":
            raise BadReply(str(endpoint.model), "filtered", fault.detail)
        if fault.kind == "timed_out":
            self._attempts.time_left()  # It may be the run's time that ran out, not the model's.
        seen[fault.kind] += 1
        if seen[fault.kind] >= _TRIES.get(fault.kind, 1):
            raise unavailable(endpoint.model, fault)
        if fault.retry_after is None:
            self._attempts.wait(backoff(seen[fault.kind] - 1, FIRST_BACKOFF, jitter=0.25))


def _feature_to_drop(endpoint: Endpoint, prompt: Prompt, fault: Fault, dropped: frozenset[Feature]) -> Feature | None:
    if fault.kind not in ("rejected", "server_error", "wrong_model", "garbled"):
        return None
    if other_api := endpoint.client.api_to_drop(fault, bool(prompt.tools), dropped):
        return other_api
    feature = endpoint.client.feature_to_drop(fault.said, dropped)
    # A router with no provider that takes tools for a model answers 404.
    routed = fault.kind == "wrong_model" and feature == "tools" and prompt.tools
    unstreamed = fault.kind == "garbled" and feature == "streaming"
    return feature if routed or unstreamed or fault.kind in ("rejected", "server_error") else None


def _weigh_answer(endpoint: Endpoint, prompt: Prompt, answer: RawReply, seen: Counter[str]) -> None:
    """Returns only if a reply that is not whole is worth another try."""
    if answer.outcome == "too_long":
        endpoint.shrink(prompt)
        raise PromptTooLong(str(endpoint.model))
    seen[answer.outcome] += 1
    if seen[answer.outcome] >= _TRIES.get(answer.outcome, 1):
        raise BadReply(str(endpoint.model), answer.outcome, answer.stop_reason or "")
