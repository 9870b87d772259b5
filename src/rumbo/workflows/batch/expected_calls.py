"""The model calls that the rest of a batch is expected to make, going by its trial."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import ceil

from rumbo.language.tokens import estimate_tokens
from rumbo.models.choice import Role
from rumbo.models.ledger import CallRecord
from rumbo.models.limits import Limits
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate
from rumbo.workflows.batch.items import Content, Item
from rumbo.workflows.batch.questions import MOST_READ_TO_ROUTE, Questions
from rumbo.workflows.batch.synthesis import MOST_READ_TO_REMARK
from rumbo.workflows.batch.table import Row

USUAL_OUTPUT = {"extracted": 50, "judged": 35, "written": 150}
_USUAL_SECONDS = 5
_ASKED_AGAIN = 0.1
_LONG_ASKED_AGAIN = 0.5
# Room over the estimate: every item may be asked twice, and a slow hour must not stop the run.
_MARGINS = {"calls": 3, "tokens": 3, "usd": 2, "seconds": 5}


@dataclass(frozen=True)
class _Calls:
    """So many calls, each of this size."""

    count: float
    role: Role
    model: str | None
    input_tokens: float
    output_tokens: float


def estimate(
    context: RunContext,
    questions: Questions,
    left: Sequence[Item],
    trial: Sequence[Row],
    made: Sequence[CallRecord],
    votes: int,
) -> Estimate:
    """`made` are the trial's calls. Routes are taken to be as common as in the trial, and none as impossible."""
    tried = [call for call in made if call.outcome == "ok" and call.role == "writer"]
    ahead = _calls_ahead(questions, left, trial, votes, tried) if left else []
    if left or not all(row.reused for row in trial):
        rows = min(MOST_READ_TO_REMARK, 400 + 60 * (len(left) + len(trial)))
        ahead += [_Calls(1, "planner", None, rows, 200), _Calls(1, "grader", None, rows + 700, 50)]
    spent = context.ledger.usage()
    prices = [
        questions.gateway.price(each.role, ceil(each.input_tokens), ceil(each.output_tokens), model=each.model)
        for each in ahead
    ]
    known = [price * each.count for price, each in zip(prices, ahead, strict=True) if price is not None]
    is_priced = len(known) == len(ahead) and (spent.usd is not None or not spent.calls)
    calls = sum(each.count for each in ahead)
    tokens = sum(each.count * (each.input_tokens + each.output_tokens) for each in ahead)
    pace = sum(call.seconds or 0 for call in tried) / len(tried) if tried else _USUAL_SECONDS
    # The trial's calls were made together, so a server that takes them in turn has already shown its queue.
    at_once = min(context.settings.concurrency, len(trial) * votes if questions.gateway.unpriced else calls) or 1
    return Estimate(
        calls=spent.calls + round(calls),
        tokens=int(round(spent.input_tokens + spent.output_tokens + tokens, -2)),
        usd=round((spent.usd or 0) + sum(known), 4) if is_priced else None,
        seconds=ceil(context.elapsed() + pace * calls / at_once),
    )


def limits_for(estimate: Estimate, limits: Limits, open_limits: Collection[str]) -> Limits:
    """The limits, with the open ones raised to hold the estimate."""
    needed = {name: ceil(_MARGINS[name] * (getattr(estimate, name) or 0)) for name in open_limits}
    return replace(limits, **{name: max(amount, getattr(limits, name)) for name, amount in needed.items()})


def _calls_ahead(
    questions: Questions, left: Sequence[Item], trial: Sequence[Row], votes: int, tried: Sequence[CallRecord]
) -> list[_Calls]:
    plan = questions.plan
    guessed = sum(estimate_tokens(str(turn["content"])) for call in tried for turn in call.request)
    scale = sum(call.input_tokens for call in tried) / guessed if tried else 1.2
    usual = sum(USUAL_OUTPUT[column.kind] for column in plan.columns)
    output = sum(call.output_tokens for call in tried) / len(tried) if tried else usual
    taken = Counter(row.route for row in trial)
    shares = {route: taken[route.name if route else None] + 0.5 for route in (None, *plan.routes)}
    ahead = []
    for route, share in shares.items():
        budget = questions.budget(route)
        times = [1 + (_LONG_ASKED_AGAIN if item.tokens > budget else _ASKED_AGAIN) for item in left]
        read = sum(n * min(item.tokens, budget) for n, item in zip(times, left, strict=True)) / sum(times)
        count = votes * sum(times) * share / sum(shares.values())
        size = scale * (questions.overhead(route) + read)
        ahead.append(_Calls(count, "writer", route.model if route else None, size, output))
    if plan.routes:
        read = sum(min(item.tokens, MOST_READ_TO_ROUTE) for item in left) / len(left)
        overhead = questions.routing_prompt(Content("", ()), ()).tokens
        ahead.append(_Calls(len(left), "grader", None, scale * (overhead + read), 10))
    return ahead
