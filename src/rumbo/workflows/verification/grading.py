"""A model's grader over the sentences that code neither proved nor vetoed."""

from collections.abc import Sequence
from dataclasses import replace

from rumbo.messages import Message, say
from rumbo.models.failures import BadReply, BudgetReached
from rumbo.models.gateway import Gateway
from rumbo.progress import Listener, Progress
from rumbo.workflows.judging import REASONS, Case, judge
from rumbo.workflows.source import Source
from rumbo.workflows.verification.verdicts import Verdict

_SENTENCES_A_CALL = 20


def graded(verdicts: Sequence[Verdict], gateway: Gateway, on_progress: Listener) -> list[Verdict]:
    """Where the grader gives no verdict, the sentence stays unproved, and its reason says so."""
    result = list(verdicts)
    places = [place for place, each in enumerate(verdicts) if _is_gradable(each)]
    for done in range(0, len(places), _SENTENCES_A_CALL):
        batch = places[done : done + _SENTENCES_A_CALL]
        on_progress(Progress("grade", say("Model", "Modelo"), Message("grading", "revisando"), done, len(places)))
        try:
            rulings = judge(gateway, [_case(verdicts[place]) for place in batch], step="verify").verdicts
        except (BadReply, BudgetReached) as error:
            for place in batch:
                result[place] = _ungraded(verdicts[place], isinstance(error, BudgetReached))
            continue
        for place, ruling in zip(batch, rulings, strict=True):
            # What the grader misses may be in the source that could not be read.
            if ruling == "supported" or not verdicts[place].is_partial:
                result[place] = replace(verdicts[place], supported=ruling == "supported", reason=REASONS[ruling])
    return result


def _is_gradable(verdict: Verdict) -> bool:
    return verdict.supported is None and bool(verdict.passages)


def _case(verdict: Verdict) -> Case:
    return Case(verdict.text, tuple(map(Source.of, verdict.passages)))


def _ungraded(verdict: Verdict, out_of_budget: bool) -> Verdict:
    why = Message("it gave no usable answer", "no dio una respuesta utilizable")
    if out_of_budget:
        why = Message("a limit on spending was reached", "se alcanzó un límite de gasto")
    en, es = f"The model did not grade it: {why.en}.", f"El modelo no la revisó: {why.es}."
    return replace(verdict, reason=Message(f"{verdict.reason.en} {en}", f"{verdict.reason.es} {es}"))
