"""What a plan would cost once edited. It scales the stored estimate, so it is quick enough to follow an editor."""

from collections.abc import Sequence

from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import Run, describe_run
from rumbo.runs.record import Amounts, Estimate, RunRecord

# Beside one section's reading: a section that is written from the others, and what writing costs with any plan.
_DRAWN, _WRITING = 0.1, 1
# What a column adds to each item's prompt.
_TOKENS_TO_ASK = 40


def price_of_edit(workspace: Workspace, record: RunRecord, parts: Sequence[str]) -> Estimate:
    """`parts` has the kind of each part of the edited plan: of a step, of a column, or "researched" or "drawn"."""
    run = describe_run(workspace, record)
    if not (run.plan and run.model):
        return run.estimate
    if run.kind == "plan":
        return _scaled(run, record, (len(parts) + 1) / (len(run.plan.steps) + 1))
    if run.kind == "research":
        shown = ["researched" if section.research else "drawn" for section in run.plan.sections]
        return _scaled(run, record, _section_work(parts) / _section_work(shown))
    if run.kind == "batch":
        added = _column_tokens(parts) - _column_tokens([column.kind for column in run.plan.columns])
        calls = run.estimate.calls - run.usage.calls
        tokens = run.estimate.tokens - run.usage.input_tokens - run.usage.output_tokens
        scale = max(1 + added * calls / tokens, 0) if tokens > 0 else 1
        return _scaled(run, record, scale, calls_too=False)
    return run.estimate


def _section_work(kinds: Sequence[str]) -> float:
    return _WRITING + sum(_DRAWN if kind == "drawn" else 1 for kind in kinds)


def _column_tokens(kinds: Sequence[str]) -> int:
    from rumbo.workflows.batch.pricing import USUAL_OUTPUT

    return sum(_TOKENS_TO_ASK + USUAL_OUTPUT.get(kind, 0) for kind in kinds)


def _scaled(run: Run, record: RunRecord, scale: float, *, calls_too: bool = True) -> Estimate:
    """Only what is still to be spent changes."""
    was, spent = run.estimate, run.usage

    def scaled(whole: float, past: float) -> float:
        return past + max(whole - past, 0) * scale if scale != 1 else whole

    def amounts(of: Amounts) -> Amounts:
        return Amounts(
            calls=round(scaled(of.calls, spent.calls)) if calls_too else of.calls,
            tokens=round(scaled(of.tokens, spent.input_tokens + spent.output_tokens)),
            usd=of.usd and round(scaled(of.usd, spent.usd or 0), 4),
            seconds=of.seconds and round(scaled(of.seconds, record.seconds)),
        )

    return Estimate(**vars(amounts(was)), low=amounts(was.low), high=amounts(was.high))
