"""Quick facts about runs, for pages: summaries, progress and the price of an edited plan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from rumbo.errors import RumboError
from rumbo.models.choice import choose_models
from rumbo.models.ledger import CallRecord, Ledger
from rumbo.models.limits import Usage
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.documents.uploads import is_upload, own_uploads
from rumbo.operations.runs.results import describe_run, local_time, runs_of
from rumbo.progress import Progress
from rumbo.runs.record import Estimate, RunRecord, Status
from rumbo.runs.trace import progress_of
from rumbo.workflows.shared.cost import rescaled

_RUNS_LOOKED_AT = 100


@dataclass(frozen=True)
class RunSummary:
    record: RunRecord
    created: datetime
    usage: Usage


@dataclass(frozen=True)
class Documents:
    """`reference` is a `docs` value: an upload, or a path on the server."""

    reference: str
    names: list[str]


def run_summary(workspace: Workspace, record: RunRecord) -> RunSummary:
    return RunSummary(record, local_time(workspace, record.created), Ledger(workspace.db, record.id).usage())


def latest_runs(
    workspace: Workspace, kinds: Sequence[str], status: Status | None, offset: int, limit: int
) -> list[RunSummary]:
    runs = runs_of(workspace)
    if status in ("running", "stopped"):  # What is stored does not tell these two apart.
        found = [each for each in runs.having(status) if each.kind in kinds]
    else:
        found = runs.newest(offset + limit, lambda each: each.kind in kinds and status in (None, each.status))
    return [run_summary(workspace, record) for record in found[offset : offset + limit]]


def earlier_documents(workspace: Workspace, most: int) -> list[Documents]:
    """Those of the person's own latest runs, unless removed since."""
    records = runs_of(workspace).newest(_RUNS_LOOKED_AT, lambda each: each.kind in ("research", "batch"))
    me = workspace.actor
    own = (docs for each in records if me.owns(each.account) for docs in each.request["docs"])
    found: dict[tuple[str, ...], Documents] = {}
    for each in usable_documents(workspace, own):
        found.setdefault(tuple(each.names), each)
    return list(found.values())[:most]


def usable_documents(workspace: Workspace, references: Iterable[str]) -> list[Documents]:
    """Those that the person can give a new run: an upload is nobody else's to read, and a path is an owner's."""
    uploads = {each.upload: each.names for each in own_uploads(workspace)}
    return [
        Documents(each, uploads.get(each, [each]))
        for each in dict.fromkeys(references)
        if each in uploads or (workspace.role == "owner" and not is_upload(each))
    ]


def unfinished_runs(workspace: Workspace) -> list[RunRecord]:
    """Those that failed or stopped and that the person can see to, newest first. A turn shows in its conversation."""
    runs = runs_of(workspace)
    halted = (each for each in (*runs.having("failed"), *runs.having("stopped")) if each.kind != "ask")
    return sorted((each for each in halted if may_steer(workspace, each)), key=lambda each: each.created, reverse=True)


def progress(workspace: Workspace, record: RunRecord) -> dict[str, Progress]:
    return {each.strand: each for each in progress_of(workspace.db, record.id) if each.strand != "spending"}


def model_calls(workspace: Workspace, record: RunRecord, offset: int, limit: int) -> list[CallRecord]:
    return Ledger(workspace.db, record.id).calls(slice(offset, offset + limit))


def raised_limits(record: RunRecord) -> dict[str, float]:
    """The run's limits, with room to finish in the one that stopped it."""
    limits, estimate = record.limits.amounts, record.estimate or Estimate()
    if record.halt and (name := record.halt.limit) in limits:
        limits[name] = 2 * max(limits[name], getattr(estimate, name) or 0) or 1
    if estimate.usd is None and not record.limits.usd_is_set and limits["usd"] == record.limits.usd:
        del limits["usd"]  # Sent back, it would count as set by the person, and the model would be refused.
    return limits


def may_steer(workspace: Workspace, record: RunRecord) -> bool:
    """Whether the person can approve, revise, resume or cancel it."""
    return workspace.role == "owner" or (workspace.role == "member" and workspace.actor.owns(record.account))


def has_model(workspace: Workspace) -> bool:
    try:
        return choose_models(workspace.settings) is not None
    except RumboError:
        return True  # Starting a run says what is wrong with it.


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
        return rescaled(run.estimate, run.usage, record.seconds, (len(parts) + 1) / (len(run.plan.steps) + 1))
    if run.kind == "research":
        shown = ["researched" if section.research else "drawn" for section in run.plan.sections]
        return rescaled(run.estimate, run.usage, record.seconds, _section_work(parts) / _section_work(shown))
    if run.kind == "batch":
        added = _column_tokens(parts) - _column_tokens([column.kind for column in run.plan.columns])
        calls = run.estimate.calls - run.usage.calls
        tokens = run.estimate.tokens - run.usage.input_tokens - run.usage.output_tokens
        scale = max(1 + added * calls / tokens, 0) if tokens > 0 else 1
        return rescaled(run.estimate, run.usage, record.seconds, scale, calls_too=False)
    return run.estimate


def _section_work(kinds: Sequence[str]) -> float:
    return _WRITING + sum(_DRAWN if kind == "drawn" else 1 for kind in kinds)


def _column_tokens(kinds: Sequence[str]) -> int:
    from rumbo.workflows.batch.expected_calls import USUAL_OUTPUT

    return sum(_TOKENS_TO_ASK + USUAL_OUTPUT.get(kind, 0) for kind in kinds)
