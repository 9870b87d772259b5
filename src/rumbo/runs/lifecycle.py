"""What can be done to a run, and when."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from secrets import token_hex
from threading import Event, Thread
from time import time
from typing import TYPE_CHECKING, Any

import msgspec
from peewee import Database
from tzlocal import get_localzone_name

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.progress import Listener
from rumbo.project.actors import Actor, actor_of, enrol
from rumbo.runs import errors
from rumbo.runs.liveness import machine_for, with_current_status
from rumbo.runs.locks import RunBusy, holding
from rumbo.runs.record import Answer, Json, RunRecord, Status, StopReason, Terms
from rumbo.runs.repository import (
    ID_BYTES,
    add_run,
    change_if_running,
    change_run,
    find_run,
    is_running,
    newest_runs,
    run_by_id,
    runs_with,
)
from rumbo.settings import Settings
from rumbo.store.database import writing
from rumbo.store.errors import OUTAGES
from rumbo.store.fence import CutOff, fenced

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow

Transition = Callable[[RunRecord], RunRecord]

# After Ctrl-C, replies that are about to arrive get this long to be stored.
_GRACE_SECONDS = 2
# The worker that has just paused a run may not have let go of it yet, and on a busy server its last writes queue.
_PATIENCE_IF_RUNNING, _PATIENCE_IF_PAUSED = 5, 60
_SECONDS_BETWEEN_LOOKS = 0.05
# A run that kills its worker, by filling its memory for example, must not go on to kill all the others for ever.
_MOST_ATTEMPTS = 10


@dataclass(frozen=True)
class Runs:
    """With `hand_over`, a run that is ready to go on is left to whoever that tells, who then calls `work_on`."""

    settings: Settings
    db: Database
    listener: Listener
    workflow_of: Callable[[RunRecord], "Workflow"]
    hand_over: Callable[[str], None] | None = None
    role: str = "owner"

    def find(self, name: str) -> RunRecord:
        return with_current_status(self.settings, self.db, [find_run(self.db, name, self._is_visible)])[0]

    def newest(self, limit: int | None, wanted: Callable[[RunRecord], bool] = lambda record: True) -> list[RunRecord]:
        records = newest_runs(self.db, limit, lambda record: self._is_visible(record) and wanted(record))
        return with_current_status(self.settings, self.db, records)

    def having(self, status: Status) -> list[RunRecord]:
        """Newest first. One that has lost its process is stopped, though it is stored as running."""
        stored = [*runs_with(self.db, status), *(runs_with(self.db, "running") if status == "stopped" else ())]
        records = with_current_status(self.settings, self.db, [*filter(self._is_visible, stored)])
        return sorted((each for each in records if each.status == status), key=lambda each: each.created, reverse=True)

    def start(self, request: Any, **fields: Any) -> RunRecord:
        record = new_record(self.db, self.settings, request, **fields)
        record = replace(record, machine=machine_for(self.settings, record))

        def create() -> RunRecord:
            add_run(self.db, record)
            return record

        return self._advance(record.id, create)

    def answer(self, run: str, answer: Answer, version: int, terms: Terms) -> RunRecord:
        """Answers plan `version` and no other, so a repeated approval cannot approve an unseen plan."""

        def transition(now: RunRecord) -> RunRecord:
            if now.status != "awaiting_approval":
                raise errors.not_awaiting_approval(now)
            if now.version != version:
                raise errors.plan_changed(now, version)
            return _running(now, terms, answer=answer, plan=answer.plan or now.plan)

        return self._go_on(run, transition)

    def resume(self, run: str, terms: Terms) -> RunRecord:
        def transition(now: RunRecord) -> RunRecord:
            if now.status == "cancelled":
                raise errors.cancelled(now)
            is_idle = now.status in ("done", "awaiting_approval")
            return replace(_running(now, terms), status=now.status) if is_idle else _running(now, terms)

        return self._go_on(run, transition)

    def start_revision(self, run: str, revision: Json, terms: Terms, request: Json | None = None) -> RunRecord:
        """Revises or refreshes a run that has a result, perhaps under a changed request."""

        def transition(now: RunRecord) -> RunRecord:
            if now.status == "running" and now.queued:
                raise RunBusy(run)
            before = {"request": (now if now.status == "done" else now.without_revision()).request}
            return _running(now, terms, lap=now.lap + 1, errand=revision | before, request=request or now.request)

        return self._go_on(run, transition)

    def plan_again(self, run: str, request: Json, terms: Terms) -> RunRecord:
        """Starts over, under a changed request, a run that has no result."""

        def transition(now: RunRecord) -> RunRecord:
            if now.status not in ("awaiting_approval", "failed"):
                raise errors.not_awaiting_approval(now)
            return _running(now, terms, lap=now.lap + 1, request=request, plan=None, answer=None)

        return self._go_on(run, transition)

    def cancel(self, run: str) -> RunRecord:
        """A process that is working on the run stops at its next step. A cancelled revision leaves the result."""

        def transition(now: RunRecord) -> RunRecord:
            if now.status == "done":
                raise errors.already_done(now)
            return now.without_revision() if now.errand else replace(now, status="cancelled", halt=None, out=())

        return change_run(self.db, run, transition)

    def work_on(self, run: str, abandon: Event | None = None) -> RunRecord:
        """Advances a run that was handed over. If `abandon` is set meanwhile, it is left for another to take."""
        return self._work_until_paused(run, lambda: change_run(self.db, run, _taken), abandon or Event())

    def _is_visible(self, record: RunRecord) -> bool:
        """A turn of a conversation, or a call over MCP, is its person's alone."""
        if record.owners_only and not self.role == self._actor.role == "owner":
            return False
        return record.kind not in ("ask", "call") or self._actor.owns(record.account)

    @cached_property
    def _actor(self) -> Actor:
        return actor_of(self.db, self.settings)

    def _go_on(self, run: str, transition: Transition) -> RunRecord:
        def placed(now: RunRecord) -> RunRecord:
            record = transition(now)
            return replace(record, machine=now.machine or machine_for(self.settings, record))

        return self._advance(run, lambda: change_run(self.db, run, placed))

    def _advance(self, run: str, prepare: Callable[[], RunRecord]) -> RunRecord:
        if not self.hand_over:
            return self._work_until_paused(run, prepare, Event())
        patience = _PATIENCE_IF_RUNNING if is_running(self.db, run) else _PATIENCE_IF_PAUSED
        # One transaction: should this process die before telling anyone, the queue finds the run by its mark.
        with holding(self.settings, run, patience), writing(self.db):
            prepare()
            record = change_run(self.db, run, _handed_over)
        if record.status == "running":
            self.hand_over(run)
        return record

    def _work_until_paused(self, run: str, prepare: Callable[[], RunRecord], abandon: Event) -> RunRecord:
        """Works in another thread, so that neither Ctrl-C nor a lost lock has to wait for a slow model."""
        stop, outcome, fences = Event(), Future[None](), [abandon]
        work = (self._work, run, prepare, stop, fences, outcome)
        worker = Thread(target=copy_context().run, args=work, daemon=True)
        worker.start()
        try:
            while not wait([outcome], _SECONDS_BETWEEN_LOOKS).done:
                if any(fence.is_set() for fence in fences):
                    raise CutOff
            outcome.result()
        except KeyboardInterrupt as interruption:
            stop.set()
            worker.join(_GRACE_SECONDS)
            interruption.add_note(
                say(
                    f"Finished work is kept. Go on with: rumbo runs resume {run}",
                    f"Lo hecho se conserva. Continúa con: rumbo runs resume {run}",
                )
            )
            raise
        return run_by_id(self.db, run)

    def _work(
        self, run: str, prepare: Callable[[], RunRecord], stop: Event, fences: list[Event], outcome: Future[None]
    ) -> None:
        own_connection = nullcontext() if self.settings.database_url else closing(self.db)
        try:
            with holding(self.settings, run) as lost, own_connection, fenced(lost, *fences):
                fences.append(lost)
                record = prepare()
                if record.status == "running":
                    self._take_up(record, stop)
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    def _take_up(self, record: RunRecord, stop: Event) -> None:
        try:
            workflow = self.workflow_of(record)  # First, as it may start a wait that the imports can share.

            from rumbo.runs.advance import advance
            from rumbo.runs.context import RunContext

            context = RunContext(record, self.settings, self.db, self.listener, stop)
        except RumboError as error:  # A missing key, for example. Nobody is there to hear of it from a queue.
            if record.queued and error.code not in OUTAGES:
                change_if_running(self.db, record.id, status="failed", halt=StopReason.of(error))
            raise
        advance(context, workflow)


def new_record(db: Database, settings: Settings, request: Any, **fields: Any) -> RunRecord:
    """A run of the person who is acting, not yet stored."""
    actor = actor_of(db, settings)
    enrol(db, actor)
    return RunRecord(
        id=token_hex(ID_BYTES),
        created=datetime.now(UTC).isoformat(),
        account=actor.id,
        by=settings.me,
        lang=settings.lang,
        tz=settings.own_tz or settings.tz or get_localzone_name(),
        request=msgspec.json.decode(msgspec.json.encode(request)),  # As another process would read it.
        **fields,
    )


def _handed_over(record: RunRecord) -> RunRecord:
    if record.status != "running":
        return record
    return replace(record, queued=True, handed=time(), attempts=0, ticket=record.ticket + 1)


def _taken(record: RunRecord) -> RunRecord:
    if record.status != "running":
        return record
    if record.attempts >= _MOST_ATTEMPTS:
        return replace(record, status="failed", halt=errors.keeps_being_lost(record))
    return replace(record, attempts=record.attempts + 1, ticket=record.ticket + 1)


def _running(record: RunRecord, terms: Terms, **changes: Any) -> RunRecord:
    limits, out = replace(record.limits, **terms.limits), terms.out or record.out
    return replace(record, status="running", halt=None, queued=False, limits=limits, out=out, **changes)
