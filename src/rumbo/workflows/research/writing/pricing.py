"""What a plan is expected to cost, from the calls that a thrifty, a usual and a thorough model make."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from rumbo.models.choice import Role
from rumbo.runs.record import Amounts, Estimate
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.writing.context import ModelContext

CONTENTS_TOKENS = 1500

# Instructions and tools.
_TO_READ, _TO_REVIEW, _TO_WRITE, _TO_GRADE = 950, 300, 2400, 600
_TOOL_CALLS, _FINDINGS, _TO_NAME_A_DOCUMENT = 150, 700, 30
_TOKENS_A_WORD = 2.4  # Marks and tables included.
_CACHED_PRICE = 0.1
_WEB_SECONDS = 3


@dataclass(frozen=True)
class Habits:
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


BAREST = Habits(1, 0, 0, False, cited=1, words=0.5, writer_turns=0, repairs=0)
THRIFTY = Habits(0.1, 0, 0, False, cited=0.25, words=0.1, writer_turns=0, repairs=0)
USUAL = Habits(0.9, 0.5, 0.42, False, cited=0.3, words=0.8, writer_turns=1, repairs=1)
THOROUGH = Habits(1, 0.75, 0.45, True, cited=0.3, words=1.2, writer_turns=3, repairs=2)


@dataclass(frozen=True)
class Call:
    """`repeated` of its input tokens are the beginning of an earlier call."""

    role: Role
    input_tokens: float
    output_tokens: float
    repeated: float = 0


def estimate(context: ModelContext, plan: Plan) -> Estimate:
    spent = context.run.ledger.usage()

    def total(habits: Habits) -> Amounts:
        readers = [reading_calls(context, habits)] * len(plan.researched)
        ahead = cost_of(context, readers, writing_calls(context, plan, habits), cached=habits != THOROUGH)
        return Amounts(
            calls=spent.calls + ahead.calls,
            tokens=(spent.input_tokens + spent.output_tokens + ahead.tokens) // 1000 * 1000,
            usd=None if spent.usd is None or ahead.usd is None else round(spent.usd + ahead.usd, 4),
            seconds=ceil(context.run.elapsed()) + ahead.seconds + _WEB_SECONDS * context.request.web,
        )

    return Estimate(**vars(total(USUAL)), low=total(THRIFTY), high=total(THOROUGH))


def reading_calls(context: ModelContext, habits: Habits) -> list[Call]:
    effort = context.request.effort
    turns = 0 if context.is_small else ceil(habits.turns * effort.turns) + habits.sent_back * effort.regrades
    read = [_read_by(context, habits, turn) for turn in range(turns + 1)]
    findings = _findings(context, habits)
    outputs = [_TOOL_CALLS] * turns + [findings]
    reviews = 0 if context.is_small else min(effort.regrades, 1 + habits.sent_back)
    calls = _conversation(context, [_TO_READ + _contents(context) + each for each in read], outputs)
    again = [Call("writer", calls[-1].input_tokens, findings, calls[-1].input_tokens)] * habits.sent_back * reviews
    return [*calls, *[Call("grader", _TO_REVIEW + _contents(context) + findings, 50)] * reviews, *again]


def writing_calls(context: ModelContext, plan: Plan, habits: Habits) -> list[Call]:
    effort, sections = context.request.effort, len(plan.researched)
    turns = 0 if context.is_small else ceil(habits.turns * effort.turns)
    read = min(sections * _read_by(context, habits, turns), context.shelves.tokens())
    evidence = min(read * (1 if context.is_small else habits.cited), context.gateway.room("writer", 0) / 2)
    text = min(_TOKENS_A_WORD * habits.words * report_words(context, plan), habits.words * (500 + 2 * read))
    looking = [] if context.is_small else [text / 2] * habits.writer_turns
    edits = [text / 8] * (habits.repairs + (habits != BAREST and not context.is_small))
    outputs = [*looking, text, *edits]
    start = _TO_WRITE + _contents(context) + evidence + sections * _findings(context, habits)
    writing = _conversation(context, [start + turn * text / 3 for turn in range(len(outputs))], outputs)
    grading = Call("grader", _TO_GRADE + evidence * 0.8 + 3 * text, text / 3)
    regrading = Call("grader", _TO_GRADE + evidence / 4 + text, text / 20)
    return [*writing, grading, *[regrading] * (len(edits) if habits.repairs else 0)]


def report_words(context: ModelContext, plan: Plan) -> int:
    """A long outline of the user's gets more than the depth's usual length, and a small model less."""
    effort = context.request.effort
    words = effort.words * max(len(plan.sections) / (effort.sections + 2), 1)
    return int(round(min(words, context.gateway.room("writer", 0) / 15), -1))


def cost_of(context: ModelContext, at_once: Sequence[Sequence[Call]], then: Sequence[Call], *, cached: bool) -> Amounts:
    calls = [*(call for some in at_once for call in some), *then]
    prices = [
        context.gateway.price(
            each.role, int(each.input_tokens - cached * (1 - _CACHED_PRICE) * each.repeated), int(each.output_tokens)
        )
        for each in calls
    ]
    return Amounts(
        calls=len(calls),
        tokens=round(sum(each.input_tokens + each.output_tokens for each in calls)),
        usd=None if None in prices else sum(filter(None, prices)),
        seconds=ceil(_seconds(context, at_once) + _seconds(context, [then])),
    )


def _contents(context: ModelContext) -> int:
    return min(_TO_NAME_A_DOCUMENT * len(context.documents), CONTENTS_TOKENS)


def _findings(context: ModelContext, habits: Habits) -> float:
    return habits.words * min(_FINDINGS, context.shelves.tokens())


def _read_by(context: ModelContext, habits: Habits, turns: int) -> float:
    effort = context.request.effort
    wanted = habits.found * effort.first_tokens + turns * habits.reading * effort.turn_tokens
    return min(wanted, context.shelves.tokens())


def _conversation(context: ModelContext, given: Sequence[float], outputs: Sequence[float]) -> list[Call]:
    """`given` is all that has been put to the model by each call, apart from its own words."""
    inputs = [min(each + sum(outputs[:n]), context.gateway.room("writer", 0)) for n, each in enumerate(given)]
    return [Call("writer", *each) for each in zip(inputs, outputs, [0, *inputs], strict=False)]


def _seconds(context: ModelContext, at_once: Sequence[Sequence[Call]]) -> float:
    work = [sum(call.output_tokens + (call.input_tokens - call.repeated) / 20 for call in some) for some in at_once]
    # A model with no price is most likely on the user's own machine, which does one thing at a time.
    lanes = 1 if context.gateway.unpriced else context.run.settings.concurrency
    return context.pace * max([*work, sum(work) / lanes])
