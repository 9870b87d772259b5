"""The steps that a run took: its progress while it works, and its trace with the ledger's model calls."""

from dataclasses import dataclass
from datetime import datetime
from time import monotonic
from zoneinfo import ZoneInfo

import msgspec
from peewee import Database

from rumbo.messages import Message
from rumbo.models.ledger import CallRecord, Ledger
from rumbo.models.limits import Usage
from rumbo.progress import Listener, Progress
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.repository import StepRow

_SECONDS_BETWEEN_COUNTS = 0.5


@dataclass(frozen=True)
class StepRecord:
    at: str
    strand: str
    label: str
    stage: Message
    details: tuple[str, ...] = ()
    finished: bool = False


def add_step(db: Database, run: str, step: StepRecord) -> None:
    StepRow.insert(run=run, body=msgspec.json.encode(step).decode()).execute(db)


def steps_of(db: Database, run: str) -> list[StepRecord]:
    rows = StepRow.select().where(StepRow.run == run).order_by(StepRow.id).execute(db)
    return [msgspec.json.decode(row.body, type=StepRecord) for row in rows]


def progress_of(db: Database, run: str) -> list[Progress]:
    """The latest state of each strand of work, as the run's own process tells its listener."""
    steps = {
        step.strand: Progress(step.strand, step.label, step.stage, finished=step.finished) for step in steps_of(db, run)
    }
    counts = _counts(db, run).all()
    return [*(each for strand, each in sorted(counts.items()) if strand not in steps), *steps.values()]


def storing_progress(db: Database, run: str, listener: Listener) -> Listener:
    """Also stores, now and then, progress that is not a step, such as how many files are indexed."""
    stored_at: dict[str, float] = {}

    def listen(progress: Progress) -> None:
        last = stored_at.get(progress.strand)
        is_last = progress.finished or 0 < progress.total == progress.done
        if is_last or last is None or monotonic() - last >= _SECONDS_BETWEEN_COUNTS:
            stored_at[progress.strand] = monotonic()
            _counts(db, run).put({progress.strand: progress})
        listener(progress)

    return listen


def _counts(db: Database, run: str) -> Artifacts[Progress]:
    return Artifacts(db, run, "progress", Progress)


@dataclass(frozen=True)
class TracedStep:
    at: datetime
    section: str
    stage: str
    details: tuple[str, ...]


@dataclass(frozen=True)
class Trace:
    run: str
    steps: tuple[TracedStep, ...]
    calls: tuple[CallRecord, ...]
    usage: Usage


def trace_of(db: Database, run: str, zone: ZoneInfo) -> Trace:
    ledger = Ledger(db, run)
    steps = (
        TracedStep(datetime.fromisoformat(step.at).astimezone(zone), step.label, str(step.stage), step.details)
        for step in steps_of(db, run)
    )
    return Trace(run, tuple(steps), tuple(ledger.calls()), ledger.usage())
