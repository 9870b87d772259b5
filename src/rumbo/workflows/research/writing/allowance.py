"""Whether a run can afford more reading or polishing, and still write and check its report."""

from collections.abc import Sequence
from functools import cached_property

from rumbo.messages import Message
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.pricing import BAREST, USUAL, Call, cost_of, writing_calls

CUT_SHORT = Message(
    "The run was near one of its limits, so the reading was cut short.",
    "La ejecución estaba cerca de uno de sus límites, así que se acortó la lectura.",
)

_READERS_OUTPUT = 1000
_OVERCOUNT, _LEAST_ANSWER = 1.3, 2500


class Allowance:
    """A step once allowed stays so: a resumed run must ask the same again, to be answered from its ledger.

    If not even the barest report fits, nothing is cut. The run stops at its limit, to be resumed under a higher one.
    """

    def __init__(self, context: ModelContext, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._allowed = context.run.artifacts(f"allowed/{context.run.record.lap}", bool)

    def allows_reading(self, step: str, calls: int, tokens: int) -> bool:
        """So many calls by each of the readers, with all of the writing to follow."""
        turn = min(self._context.request.effort.turn_tokens, self._context.shelves.tokens())
        reader = [Call("writer", tokens + number * turn, _READERS_OUTPUT) for number in range(calls)]
        return self._allows(step, [reader] * len(self._plan.researched), self._writing)

    def allows_writing(self, step: str, calls: Sequence[Call]) -> bool:
        return self._allows(step, [], calls)

    def _allows(self, step: str, at_once: Sequence[Sequence[Call]], then: Sequence[Call]) -> bool:
        if self._allowed.get(step):
            return True
        if self._is_worth_saving and not self._fits(at_once, then):
            return False
        self._allowed.put({step: True})
        return True

    @cached_property
    def _is_worth_saving(self) -> bool:
        return self._fits([], writing_calls(self._context, self._plan, BAREST))

    @cached_property
    def _writing(self) -> list[Call]:
        """A usual report's calls or, under limits that would leave nothing to read with, the barest one's."""
        usual = writing_calls(self._context, self._plan, USUAL)
        return usual if self._fits([], usual * 2) else writing_calls(self._context, self._plan, BAREST)

    def _fits(self, at_once: Sequence[Sequence[Call]], then: Sequence[Call]) -> bool:
        run = self._context.run
        limits, spent = run.record.limits, run.ledger.usage()
        ahead = cost_of(self._context, at_once, then, cached=False)
        # The gateway admits a call only if the most that it could cost fits.
        unused = Call("writer", _OVERCOUNT * max(each.input_tokens for each in then), _LEAST_ANSWER)
        margin = cost_of(self._context, [], [unused], cached=False)
        return (
            spent.calls + ahead.calls <= limits.calls
            and spent.input_tokens + spent.output_tokens + ahead.tokens + margin.tokens <= limits.tokens
            and (spent.usd or 0) + (ahead.usd or 0) + (margin.usd or 0) <= limits.usd
            and run.elapsed() + ahead.seconds <= limits.seconds
        )
