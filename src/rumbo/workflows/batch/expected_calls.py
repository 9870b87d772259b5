"""The model calls that the rest of a batch is expected to make, going by its trial."""

from collections import Counter
from collections.abc import Sequence

from rumbo.language.tokens import estimate_tokens
from rumbo.models.ledger import CallRecord
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate
from rumbo.workflows.batch.items import Content, Item
from rumbo.workflows.batch.questions import MOST_READ_TO_ROUTE, Questions
from rumbo.workflows.batch.synthesis import MOST_READ_TO_REMARK
from rumbo.workflows.batch.table import Row
from rumbo.workflows.shared.cost import Estimator, ExpectedCall

USUAL_OUTPUT = {"extracted": 50, "judged": 35, "written": 150}
_ASKED_AGAIN = 0.1
_LONG_ASKED_AGAIN = 0.5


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
        ahead += [ExpectedCall("planner", rows, 200), ExpectedCall("grader", rows + 700, 50)]
    estimator = Estimator(context, questions.gateway)
    return estimator.estimate(estimator.cost(ahead, estimator.seconds_by_trial(ahead, tried, len(trial) * votes)))


def _calls_ahead(
    questions: Questions, left: Sequence[Item], trial: Sequence[Row], votes: int, tried: Sequence[CallRecord]
) -> list[ExpectedCall]:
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
        ahead.append(ExpectedCall("writer", size, output, count=count, model=route.model if route else None))
    if plan.routes:
        read = sum(min(item.tokens, MOST_READ_TO_ROUTE) for item in left) / len(left)
        overhead = questions.routing_prompt(Content("", ()), ()).tokens
        ahead.append(ExpectedCall("grader", scale * (overhead + read), 10, count=len(left)))
    return ahead
