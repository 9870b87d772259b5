"""The model calls that a report is expected to take, and whether the run's limits leave room for more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

from rumbo.messages import Message
from rumbo.runs.record import Amounts, Estimate
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.shared.cost import ExpectedCall

CONTENTS_TOKENS = 1500

# Instructions and tools.
_TO_READ, _TO_REVIEW, _TO_WRITE, _TO_GRADE = 950, 300, 2400, 600
_TOOL_CALLS, _FINDINGS, _TO_NAME_A_DOCUMENT = 150, 700, 30
_TOKENS_A_WORD = 2.4  # Marks and tables included.
_WEB_SECONDS = 3

CUT_SHORT = Message(
    "The run was near one of its limits, so the reading was cut short.",
    "La ejecución estaba cerca de uno de sus límites, así que se acortó la lectura.",
)

_READERS_OUTPUT = 1000
_OVERCOUNT, _LEAST_ANSWER = 1.3, 2500


@dataclass(frozen=True)
class UsageProfile:
    """Shares of what a depth allows: a reader's turns, the reading of each, and the report's words.

    `found` is the share of its budget that the first search fills, and `cited` the share of what was
    read that reaches the writer.
    """

    found: float
    turns: float
    reading: float
    sent_back: bool
    cited: float
    words: float
    writer_turns: int
    repairs: int


MINIMAL = UsageProfile(1, 0, 0, False, cited=1, words=0.5, writer_turns=0, repairs=0)
THRIFTY = UsageProfile(0, 0, 0, False, cited=0.25, words=0.1, writer_turns=0, repairs=0)
USUAL = UsageProfile(0.9, 0.5, 0.42, False, cited=0.3, words=0.8, writer_turns=1, repairs=1)
THOROUGH = UsageProfile(1, 0.75, 0.45, True, cited=0.3, words=1.2, writer_turns=3, repairs=2)


def estimate(context: ModelContext, plan: Plan) -> Estimate:
    """The range runs from a thrifty model's calls to a thorough one's, which get no cache price."""

    def ahead(profile: UsageProfile) -> Amounts:
        readers = [reading_calls(context, profile)] * len(plan.researched)
        cost = _cost(context, readers, writing_calls(context, plan, profile), cached=profile != THOROUGH)
        return replace(cost, seconds=cost.seconds + _WEB_SECONDS * context.request.web)

    return context.estimator.estimate_range(ahead(THRIFTY), ahead(USUAL), ahead(THOROUGH))


def reading_calls(context: ModelContext, profile: UsageProfile) -> list[ExpectedCall]:
    effort = context.request.effort
    turns = 0 if context.is_small else ceil(profile.turns * effort.turns) + profile.sent_back * effort.regrades
    read = [_read_by(context, profile, turn) for turn in range(turns + 1)]
    findings = _findings(context, profile)
    outputs = [_TOOL_CALLS] * turns + [findings]
    reviews = 0 if context.is_small else min(effort.regrades, 1 + profile.sent_back)
    calls = _conversation(context, [_TO_READ + _contents(context) + each for each in read], outputs)
    again = (
        [ExpectedCall("writer", calls[-1].input_tokens, findings, calls[-1].input_tokens)] * profile.sent_back * reviews
    )
    return [*calls, *[ExpectedCall("grader", _TO_REVIEW + _contents(context) + findings, 50)] * reviews, *again]


def writing_calls(context: ModelContext, plan: Plan, profile: UsageProfile) -> list[ExpectedCall]:
    effort, sections = context.request.effort, len(plan.researched)
    turns = 0 if context.is_small else ceil(profile.turns * effort.turns)
    read = min(sections * _read_by(context, profile, turns), context.corpus.tokens())
    evidence = min(read * (1 if context.is_small else profile.cited), context.gateway.room("writer", 0) / 2)
    text = min(_TOKENS_A_WORD * profile.words * report_words(context, plan), profile.words * (500 + 2 * read))
    looking = [] if context.is_small else [text / 2] * profile.writer_turns
    edits = [text / 8] * (profile.repairs + (profile.repairs > 0 and not context.is_small))
    outputs = [*looking, text, *edits]
    start = _TO_WRITE + _contents(context) + evidence + sections * _findings(context, profile)
    writing = _conversation(context, [start + turn * text / 3 for turn in range(len(outputs))], outputs)
    grading = ExpectedCall("grader", _TO_GRADE + evidence * 0.8 + 3 * text, text / 3)
    regrading = ExpectedCall("grader", _TO_GRADE + evidence / 4 + text, text / 20)
    return [*writing, grading, *[regrading] * len(edits)]


def report_words(context: ModelContext, plan: Plan) -> int:
    """A long outline of the user's gets more than the depth's usual length, and a small model less."""
    effort = context.request.effort
    words = effort.words * max(len(plan.sections) / (effort.sections + 2), 1)
    return int(round(min(words, context.gateway.room("writer", 0) / 15), -1))


def _cost(
    context: ModelContext, at_once: Sequence[Sequence[ExpectedCall]], then: Sequence[ExpectedCall], *, cached: bool
) -> Amounts:
    estimator = context.estimator
    seconds = estimator.seconds_by_tokens(*at_once) + estimator.seconds_by_tokens(then)
    return estimator.cost([*(call for some in at_once for call in some), *then], seconds, cached=cached)


def _contents(context: ModelContext) -> int:
    return min(_TO_NAME_A_DOCUMENT * len(context.documents), CONTENTS_TOKENS)


def _findings(context: ModelContext, profile: UsageProfile) -> float:
    return profile.words * min(_FINDINGS, context.corpus.tokens())


def _read_by(context: ModelContext, profile: UsageProfile, turns: int) -> float:
    effort = context.request.effort
    wanted = profile.found * effort.first_tokens + turns * profile.reading * effort.turn_tokens
    return min(wanted, context.corpus.tokens())


def _conversation(context: ModelContext, given: Sequence[float], outputs: Sequence[float]) -> list[ExpectedCall]:
    """`given` is all that has been put to the model by each call, apart from its own words."""
    inputs = [min(each + sum(outputs[:n]), context.gateway.room("writer", 0)) for n, each in enumerate(given)]
    return [ExpectedCall("writer", *each) for each in zip(inputs, outputs, [0, *inputs], strict=False)]


class BudgetGuard:
    """A step once allowed stays so: a resumed run must ask the same again, to be answered from its ledger.

    If not even the barest report fits, nothing is cut. The run stops at its limit, to be resumed under a higher one.
    """

    def __init__(self, context: ModelContext, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._allowed = context.run.artifacts(f"allowed/{context.run.record.lap}", bool)

    def allows_reading(self, step: str, calls: int, tokens: int) -> bool:
        """So many calls by each of the readers, with all of the writing to follow."""
        turn = min(self._context.request.effort.turn_tokens, self._context.corpus.tokens())
        reader = [ExpectedCall("writer", tokens + number * turn, _READERS_OUTPUT) for number in range(calls)]
        return self._allows(step, [reader] * len(self._plan.researched), self._writing)

    def allows_writing(self, step: str, calls: Sequence[ExpectedCall]) -> bool:
        return self._allows(step, [], calls)

    def _allows(self, step: str, at_once: Sequence[Sequence[ExpectedCall]], then: Sequence[ExpectedCall]) -> bool:
        if self._allowed.get(step):
            return True
        if self._is_worth_saving and not self._fits(at_once, then):
            return False
        self._allowed.put({step: True})
        return True

    @cached_property
    def _is_worth_saving(self) -> bool:
        return self._fits([], writing_calls(self._context, self._plan, MINIMAL))

    @cached_property
    def _writing(self) -> list[ExpectedCall]:
        """A usual report's calls or, under limits that would leave nothing to read with, the barest one's."""
        usual = writing_calls(self._context, self._plan, USUAL)
        return usual if self._fits([], usual * 2) else writing_calls(self._context, self._plan, MINIMAL)

    def _fits(self, at_once: Sequence[Sequence[ExpectedCall]], then: Sequence[ExpectedCall]) -> bool:
        run = self._context.run
        limits, spent = run.record.limits, run.ledger.usage()
        ahead = _cost(self._context, at_once, then, cached=False)
        # The gateway admits a call only if the most that it could cost fits.
        unused = ExpectedCall("writer", _OVERCOUNT * max(each.input_tokens for each in then), _LEAST_ANSWER)
        margin = self._context.estimator.cost([unused])
        return (
            spent.calls + ahead.calls <= limits.calls
            and spent.input_tokens + spent.output_tokens + ahead.tokens + margin.tokens <= limits.tokens
            and (spent.usd or 0) + (ahead.usd or 0) + (margin.usd or 0) <= limits.usd
            and run.elapsed() + ahead.seconds <= limits.seconds
        )
