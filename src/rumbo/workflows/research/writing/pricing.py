"""What a plan is expected to cost."""

from dataclasses import dataclass
from math import ceil

from rumbo.models.choice import Role
from rumbo.runs.record import Estimate
from rumbo.workflows.research.author import Commission
from rumbo.workflows.research.draft import Draft
from rumbo.workflows.research.plan import Plan, PlannedSection
from rumbo.workflows.research.writing.desk import Desk
from rumbo.workflows.research.writing.writer import CLOSING_WORDS, Writer

_TO_WRITE, _TO_CHECK = 750, 400  # Instructions and schema.
_OF_ITS_BUDGET = 0.9  # What web pages fill of it.
_TOKENS_A_WORD = 2.0  # The JSON around each sentence included.
_CITED_TOKENS_A_WORD = 4
_OF_ITS_WORDS = 0.8  # A writer stays under its limit.
_REWRITTEN = 0.4
_SEARCHED_AGAIN = 0.2
_WEB_SECONDS = 3


@dataclass(frozen=True)
class _Call:
    role: Role
    input_tokens: float
    output_tokens: float
    chance: float = 1


def estimate(desk: Desk, writer: Writer, plan: Plan) -> Estimate:
    researched = [_section_calls(desk, writer, plan, section) for section in plan.researched]
    findings = sum(calls[0].output_tokens for calls in researched)
    closing = [_round(findings, CLOSING_WORDS) for section in plan.sections if not section.research]
    ahead = [call for calls in researched + closing for call in calls]
    spent = desk.context.ledger.usage()
    prices = [
        desk.gateway.price(call.role, int(call.chance * call.input_tokens), int(call.chance * call.output_tokens))
        for call in ahead
    ]
    known = [price for price in [spent.usd, *prices] if price is not None]
    tokens = sum(call.chance * (call.input_tokens + call.output_tokens) for call in ahead)
    seconds = _seconds(desk, researched) + _seconds(desk, closing) + _WEB_SECONDS * desk.request.web
    return Estimate(
        calls=spent.calls + round(sum(call.chance for call in ahead)),
        tokens=int(round(spent.input_tokens + spent.output_tokens + tokens, -2)),
        usd=round(sum(known), 4) if len(known) == len(prices) + 1 else None,
        seconds=ceil(desk.context.elapsed() + seconds),
    )


def _section_calls(desk: Desk, writer: Writer, plan: Plan, section: PlannedSection) -> list[_Call]:
    """With documents alone the passages can be counted now."""
    evidence = _OF_ITS_BUDGET * writer.evidence_tokens()
    if not desk.request.web:
        draft = Draft(round=1, queries=section.queries)
        extracts = writer.choose(Commission(plan, section), desk.shelves.holding(), draft)
        evidence = sum(each.tokens for each in extracts)
    words = min(_OF_ITS_WORDS * desk.section_words, evidence / 3)
    calls = _round(evidence, words, chance=1 if evidence else 0)
    for more in range(1, desk.request.effort.rounds):
        calls += _round(evidence / 3, words / 3, chance=_SEARCHED_AGAIN**more if evidence else 0)
    return calls


def _round(evidence: float, words: float, chance: float = 1) -> list[_Call]:
    """Writing and grading, and sometimes a few rewrites with their grading."""
    text, cited = words * _TOKENS_A_WORD, min(evidence, words * _CITED_TOKENS_A_WORD)
    return [
        _Call("writer", _TO_WRITE + evidence, text, chance),
        _Call("grader", _TO_CHECK + cited + text, words / 2, chance),
        _Call("writer", _TO_CHECK + cited / 4, text / 5, chance * _REWRITTEN),
        _Call("grader", _TO_CHECK + cited / 4, words / 10, chance * _REWRITTEN),
    ]


def _seconds(desk: Desk, sections: list[list[_Call]]) -> float:
    """At the pace of the calls made so far. Reading a token takes a small part of the time to write one."""
    made = [call for call in desk.context.ledger.calls() if call.reply and call.seconds]
    work_done = sum(call.output_tokens + call.input_tokens / 20 for call in made)
    if not sections or not work_done:
        return 0
    pace = sum(call.seconds or 0 for call in made) / work_done
    work = [sum(call.chance * (call.output_tokens + call.input_tokens / 20) for call in calls) for calls in sections]
    # A model with no price is most likely on the user's own machine, which does one thing at a time.
    at_once = 1 if desk.gateway.unpriced else desk.context.settings.concurrency
    return pace * max(*work, sum(work) / at_once)
