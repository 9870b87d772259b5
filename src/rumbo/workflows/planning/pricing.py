"""What working through a plan is expected to cost."""

from math import ceil

from rumbo.language.tokens import estimate_tokens
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate
from rumbo.workflows.planning.desk import Desk
from rumbo.workflows.planning.plan import Plan
from rumbo.workflows.planning.proposal import step_line

_INSTRUCTIONS, _GRADERS_INSTRUCTIONS, _A_NOTE = 300, 550, 130
_WITH_SECOND_TRIES = 1.15
_READING_TO_WRITING = 20


def estimate(context: RunContext, desk: Desk, plan: Plan) -> Estimate:
    """One call for each step, one for the whole and one to grade them, at the pace of the calls made so far."""
    calls = len(plan.steps) + 1
    shown = [desk.request.goal, *map(step_line, plan.steps), *(each.meaning for each in plan.constraints)]
    evidence = sum(estimate_tokens(each.text) for step in plan.steps for each in step.evidence)
    read = calls * (_INSTRUCTIONS + estimate_tokens("\n".join(shown))) + evidence + _A_NOTE * sum(range(calls))
    read, written = (round(each * _WITH_SECOND_TRIES) for each in (read, calls * _A_NOTE))
    graded = _GRADERS_INSTRUCTIONS + estimate_tokens("\n".join(shown)) + 2 * (evidence + calls * _A_NOTE), calls * 30
    prices = desk.gateway.price("writer", read, written), desk.gateway.price("grader", *graded)
    price = None if None in prices else sum(each or 0 for each in prices)
    spent, read, written = context.ledger.usage(), read + graded[0], written + graded[1]
    work_done = spent.output_tokens + spent.input_tokens / _READING_TO_WRITING
    pace = sum(call.seconds or 0 for call in context.ledger.calls()) / work_done if work_done else 0
    return Estimate(
        calls=spent.calls + round(calls * _WITH_SECOND_TRIES) + 1,
        tokens=round(spent.input_tokens + spent.output_tokens + read + written, -2),
        usd=None if price is None or spent.usd is None else round(spent.usd + price, 4),
        seconds=ceil(context.elapsed() + pace * (written + read / _READING_TO_WRITING)),
    )
