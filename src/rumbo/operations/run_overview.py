"""What there is to know about runs at a glance, without reading their results."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from rumbo.errors import RumboError
from rumbo.models.choice import choose_models
from rumbo.models.ledger import CallRecord, Ledger
from rumbo.models.limits import Usage
from rumbo.operations.run_result import local_time, runs_of
from rumbo.operations.uploads import is_upload, own_uploads
from rumbo.operations.workspace import Workspace
from rumbo.progress import Progress
from rumbo.runs.following import progress_of
from rumbo.runs.record import Estimate, RunRecord, Status

_RUNS_LOOKED_AT = 100


@dataclass(frozen=True)
class Glance:
    record: RunRecord
    created: datetime
    usage: Usage


@dataclass(frozen=True)
class Documents:
    """`reference` is a `docs` value: an upload, or a path on the server."""

    reference: str
    names: list[str]


def glance_at(workspace: Workspace, record: RunRecord) -> Glance:
    return Glance(record, local_time(workspace, record.created), Ledger(workspace.db, record.id).usage())


def latest_runs(
    workspace: Workspace, kinds: Sequence[str], status: Status | None, offset: int, limit: int
) -> list[Glance]:
    runs = runs_of(workspace)
    if status in ("running", "stopped"):  # What is stored does not tell these two apart.
        found = [each for each in runs.having(status) if each.kind in kinds]
    else:
        found = runs.newest(offset + limit, lambda each: each.kind in kinds and status in (None, each.status))
    return [glance_at(workspace, record) for record in found[offset : offset + limit]]


def earlier_documents(workspace: Workspace, most: int) -> list[Documents]:
    """Those of the person's own latest runs, unless removed since: an upload is nobody else's to read."""
    me, found = workspace.actor, dict[tuple[str, ...], str]()
    uploads = {each.upload: each.names for each in own_uploads(workspace)}
    records = runs_of(workspace).newest(_RUNS_LOOKED_AT, lambda each: each.kind in ("research", "batch"))
    for reference in dict.fromkeys(docs for each in records if me.owns(each.account) for docs in each.request["docs"]):
        if reference in uploads:
            found.setdefault(tuple(uploads[reference]), reference)
        elif workspace.role == "owner" and not is_upload(reference):
            found.setdefault((reference,), reference)
        if len(found) == most:
            break
    return [Documents(reference, list(names)) for names, reference in found.items()]


def progress(workspace: Workspace, record: RunRecord) -> dict[str, Progress]:
    return {each.strand: each for each in progress_of(workspace.db, record.id) if each.strand != "spending"}


def model_calls(workspace: Workspace, record: RunRecord, offset: int, limit: int) -> list[CallRecord]:
    return Ledger(workspace.db, record.id).calls(slice(offset, offset + limit))


def raised_limits(record: RunRecord) -> dict[str, float]:
    """The run's limits, with room to finish in the one that stopped it."""
    limits, estimate = asdict(record.limits), record.estimate or Estimate()
    reached = [name for name in limits if record.halt and f"--max-{name}" in record.halt.text.en]
    return limits | {name: 2 * max(limits[name], getattr(estimate, name) or 0) or 1 for name in reached}


def may_steer(workspace: Workspace, record: RunRecord) -> bool:
    """Whether the person can approve, revise, resume or cancel it."""
    return workspace.role == "owner" or (workspace.role == "member" and workspace.actor.owns(record.account))


def has_model(workspace: Workspace) -> bool:
    try:
        return choose_models(workspace.settings) is not None
    except RumboError:
        return True  # Starting a run says what is wrong with it.
