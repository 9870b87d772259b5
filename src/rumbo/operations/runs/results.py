"""A run as users see it."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumbo.errors import RumboError
from rumbo.models.limits import Limits, Usage
from rumbo.operations.core.overwriting import is_reserved, replacing
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.run_kinds import kind_of
from rumbo.report.structure import Report
from rumbo.runs.record import Estimate, RunRecord, Status

if TYPE_CHECKING:
    from rumbo.runs.lifecycle import Runs


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class LeftOut:
    """A file or a page, or a part of one, that could not be read."""

    source: str
    reason: str

    @property
    def text(self) -> str:
        """Most reasons name their file."""
        is_named = f"{Path(self.source).name}”" in self.reason.replace("»", "”")
        return self.reason if is_named else f"{self.source}: {self.reason}"


@dataclass(frozen=True, kw_only=True)
class Run:
    """Each kind adds its own fields. `version` is the plan's, and `versions` are those of the result, oldest first.

    It is `unchanged` if its latest revision found nothing to change. `files` are those that this very call wrote.
    """

    run: str
    kind: str
    status: Status
    topic: str
    created: datetime
    model: str | None
    plan: Any
    version: int
    estimate: Estimate
    limits: Limits
    usage: Usage
    report: Report | None
    documents: tuple[str, ...] = ()
    unreadable: tuple[LeftOut, ...] = ()
    versions: tuple[int, ...] = ()
    unchanged: bool = False
    files: tuple[str, ...] = ()
    error: Problem | None = None

    @property
    def ok(self) -> bool:
        return self.error is None


def runs_of(workspace: Workspace) -> "Runs":
    from rumbo.runs.lifecycle import Runs

    return Runs(
        workspace.settings,
        workspace.db,
        workspace.on_progress,
        lambda record: kind_of(record).workflow(workspace, record),
        workspace.hand_over,
    )


def describe_run(workspace: Workspace, record: RunRecord) -> Run:
    return kind_of(record).describe(workspace, record)


def summary_of(workspace: Workspace, record: RunRecord) -> dict[str, Any]:
    """The fields of a Run that do not depend on its kind."""
    from rumbo.models.ledger import Ledger

    return {
        "run": record.id,
        "kind": record.kind,
        "status": record.status,
        "topic": record.subject,
        "created": local_time(workspace, record.created),
        "model": record.models.writer if record.models else None,
        "version": record.version,
        "estimate": record.estimate or Estimate(),
        "limits": record.limits,
        "usage": Ledger(workspace.db, record.id).usage(),
        "error": Problem(record.halt.code, str(record.halt.text)) if record.halt else None,
    }


def deliver(workspace: Workspace, record: RunRecord) -> Run:
    """The run, with its result saved to the files that wait for it, once: the user may edit them afterwards."""
    from rumbo.runs.repository import change_run

    run = describe_run(workspace, record)
    if not (record.status == "done" and record.out):
        return run
    change_run(workspace.db, record.id, lambda now: replace(now, out=()))
    for path in record.out:
        try:
            save_result(workspace, record, path, None, is_reserved(workspace, path))
        except RumboError as error:
            raise RumboError(
                error.code,
                f"{error.text.en} The result is kept: rumbo runs export {record.id} FILE",
                f"{error.text.es} El resultado se conserva: rumbo runs export {record.id} ARCHIVO",
                result={"run": record.id},
            ) from None
    return replace(run, files=record.out)


def save_result(workspace: Workspace, record: RunRecord, path: str, version: int | None, yes: bool) -> int:
    kind = kind_of(record)
    kind.spare_sources(workspace, record, path)
    with replacing(workspace, Path(path), yes):
        return kind.save(workspace, record, path, version)


def local_time(workspace: Workspace, moment: str) -> datetime:
    return datetime.fromisoformat(moment).astimezone(workspace.settings.zone).replace(microsecond=0)
