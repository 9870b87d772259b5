"""What a workflow is given while its run advances."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from peewee import Database

from rumbo.messages import Message, say
from rumbo.models.errors import BudgetReached
from rumbo.models.ledger import Ledger
from rumbo.models.limits import Limits
from rumbo.models.metering import Meter, metered
from rumbo.progress import Listener, Progress
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.record import INTERRUPTED, RunRecord
from rumbo.runs.repository import change_if_running, is_running, note_seconds
from rumbo.runs.spending import describe_usage
from rumbo.runs.trace import StepRecord, add_step, storing_progress
from rumbo.settings import Settings

if TYPE_CHECKING:
    from rumbo.models.gateway import Gateway

T = TypeVar("T")


class RunContext:
    def __init__(self, record: RunRecord, settings: Settings, db: Database, listener: Listener, stop: Event) -> None:
        self.record = record
        self.settings = settings
        self.db = db
        self.listener = storing_progress(db, record.id, listener)
        self._watcher = listener
        self.ledger = Ledger(db, record.id, record.account)
        self._stop = stop
        self._began = monotonic()
        self.gateway = self._open_gateway()

    def elapsed(self) -> float:
        """Seconds worked, across resumes. Waiting for a person does not count."""
        return self.record.seconds + monotonic() - self._began

    def now(self) -> datetime:
        return datetime.now(self.settings.zone)

    def change_limits(self, limits: Limits) -> None:
        """For the rest of the run. No model call may be open."""
        change_if_running(self.db, self.record.id, limits=limits)
        self.record = replace(self.record, limits=limits)
        self.gateway = self._open_gateway()

    def paying_for_embeddings(self) -> AbstractContextManager[None]:
        """Meanwhile they are charged to this run, whether or not it has a model."""
        if self.settings.embeddings and not self.gateway:
            self.ledger.release_abandoned()
        meter = Meter(self.ledger, lambda: self.record.limits, is_a_run=True, before_call=self._halt_if_asked)
        return metered(lambda: meter, is_a_run=True)

    def artifacts(self, kind: str, of: type[T]) -> Artifacts[T]:
        return Artifacts(self.db, self.record.id, kind, of)

    def begin(self, strand: str, label: str, stage: Message, details: Sequence[str] = ()) -> None:
        """Starts a step, unless the run has been cancelled or interrupted, or is out of time."""
        self._halt_if_asked()
        if self.elapsed() >= self.record.limits.seconds:
            raise BudgetReached("seconds", self.record.limits)
        self.note(strand, label, stage, details, finished=False)

    def note(self, strand: str, label: str, stage: Message, details: Sequence[str] = (), finished: bool = True) -> None:
        """Records what happened, for the trace and for whoever is watching."""
        step = StepRecord(self.now().isoformat(timespec="milliseconds"), strand, label, stage, tuple(details), finished)
        add_step(self.db, self.record.id, step)
        note_seconds(self.db, self.record.id, self.elapsed())
        self._watcher(Progress(strand, label, stage, finished=finished))

    def wait(self, seconds: float) -> None:
        """Sleeps, unless the run is cancelled or interrupted meanwhile."""
        until = monotonic() + seconds
        while (left := until - monotonic()) > 0:
            self._stop.wait(min(left, 1))
            self._halt_if_asked()

    def follow_reading(self, progress: Progress) -> None:
        """The listener for reading documents, which with OCR may take hours and so must heed a cancellation."""
        if progress.strand == "ocr":
            self._halt_if_asked()
        self.listener(progress)

    def _halt_if_asked(self) -> None:
        if self._stop.is_set() or not is_running(self.db, self.record.id):
            raise INTERRUPTED.error()

    def _show_spending(self) -> None:
        note_seconds(self.db, self.record.id, self.elapsed())
        usage = self.ledger.usage()
        spent = describe_usage(usage)
        self._watcher(Progress("spending", say("Spent", "Gasto"), spent))

    def _open_gateway(self) -> "Gateway | None":
        if self.record.models is None:
            return None
        from rumbo.models.gateway import Gateway

        self.ledger.release_abandoned()
        return Gateway(
            self.settings,
            self.record.models,
            self.ledger,
            self.record.limits,
            elapsed=self.elapsed,
            before_call=self._halt_if_asked,
            after_call=self._show_spending,
        )


class ReadingContext(RunContext):
    """For reading a run's sources today, without advancing it: it has no gateway, and leaves no progress."""

    def __init__(self, record: RunRecord, settings: Settings, db: Database, listener: Listener) -> None:
        as_of_today = replace(record, models=None, created=datetime.now(settings.zone).isoformat())
        super().__init__(as_of_today, settings, db, listener, Event())
        self.listener = listener

    def _halt_if_asked(self) -> None:
        pass
