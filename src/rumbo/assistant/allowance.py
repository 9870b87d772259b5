"""A tool that starts a run asks a model to plan it. The turn's limits hold for that too."""

from dataclasses import asdict, replace

from peewee import Value

from rumbo.models.failures import BudgetReached
from rumbo.models.ledger import Call
from rumbo.models.limits import Limits
from rumbo.operations.core.workspace import Workspace
from rumbo.runs.context import RunContext
from rumbo.runs.record import RunRecord
from rumbo.runs.register import change_run
from rumbo.store.database import writing

_COPIED = ("started", "step", "role", "model", "outcome", "allowance", "input_tokens", "output_tokens", "usd")


def within_the_turn(workspace: Workspace, context: RunContext) -> Workspace:
    """With what the turn has left as its limits. An ample one stays as it is, so that a batch can still raise it."""
    limits, used = context.record.limits, context.ledger.usage()
    if used.calls >= limits.calls:
        raise BudgetReached("calls", limits)
    left = Limits(
        limits.calls - used.calls,
        limits.tokens - used.input_tokens - used.output_tokens,
        limits.usd - (used.usd or 0),
        limits.seconds - context.elapsed(),
    )
    usual = asdict(Limits.from_settings(workspace.settings))
    scarce = {name: amount for name, amount in asdict(left).items() if amount < usual[name] / 2}
    return workspace.with_settings(**{f"max_{name}": amount for name, amount in scarce.items()})


def settle(workspace: Workspace, lent: Workspace, context: RunContext, run: str) -> None:
    """Charges the turn for the run's planning, and gives the run its own limits for when it is approved."""
    usual, short = (asdict(Limits.from_settings(each.settings)) for each in (workspace, lent))
    restored = {name: amount for name, amount in usual.items() if amount != short[name]}

    def with_own_limits(record: RunRecord) -> RunRecord:
        return replace(record, limits=replace(record.limits, **restored))

    columns = [getattr(Call, name) for name in _COPIED]
    planning = Call.select(Value(context.record.id), Value("[]"), *columns).where(Call.run == run)
    with writing(workspace.db):
        Call.insert_from(planning, [Call.run, Call.request, *columns]).execute(workspace.db)
        change_run(workspace.db, run, with_own_limits)
