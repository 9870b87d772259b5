"""The DBOS queue, which carries run ids and nothing else.

A run's record says whether it waits, and its lock whether anyone is working on it. Each worker sweeps for runs that
wait and are in no queue, so one that is dropped at any point, or is queued twice, comes to no harm.

DBOS gives the lanes, their concurrency, the atomic dequeue and one entry for each id. The sweep is not its
`recover_workflows`, nor the count of attempts its `max_recovery_attempts`, because those know only PENDING entries:

- A run can wait with no entry: its process died between storing and queueing it, queue.db was deleted, a backup was
  restored, or its worker lost the database and gave it up while staying alive. Finding these finds a dead worker's too.
- A recovered entry goes back to its own lane, behind the long runs, and not to "takeovers".
"""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context
from secrets import token_hex
from threading import Event, Thread
from typing import Any

from peewee import Database

from rumbo.errors import RumboError
from rumbo.runs.liveness import Worker, announce, forget_all_but, live_workers, machine_needed, this_machine
from rumbo.runs.locks import holding, locks_of
from rumbo.runs.record import RunRecord
from rumbo.runs.repository import run_by_id, runs_with
from rumbo.settings import Settings

# DBOS reads these as it is imported. Left there for another program, they would connect it to its makers' cloud.
for _name in [name for name in os.environ if name.startswith("DBOS_")]:
    del os.environ[_name]

import sqlalchemy  # noqa: E402
from dbos import DBOS, DBOSConfig, SetWorkflowID  # noqa: E402

Work = Callable[[str, Event], None]
"""Advances the run with that id, and leaves it as it is if the event is set."""

RUNS_A_LANE = 20
# Each lane has its own places, so neither a person who is waiting nor a dead worker's run is behind the long runs.
_SECONDS_BETWEEN_POLLS = {"turns": 0.1, "takeovers": 0.25, "runs": 0.25}
# On SQLite, whoever queues a run serves its lane and wakes it, so a laptop at rest need hardly look.
_SECONDS_BETWEEN_POLLS_ALONE = 1.0
_SECONDS_BETWEEN_SWEEPS, _SECONDS_IN_AN_OUTAGE = 0.5, 0.1

_log = logging.getLogger(__name__)

# Unpinned, it would be a hash of the code, and an upgraded worker would leave earlier runs in the queue.
_VERSION = "1"
_CONNECTIONS = 4
_SECONDS_BETWEEN_TRIES = 0.2


class RunQueue:
    def __init__(self, settings: Settings, db: Database, work: Work) -> None:
        self._worker = Worker(f"worker-{token_hex(5)}", this_machine(settings))
        self._closing = Event()
        self._lanes = dict.fromkeys(_SECONDS_BETWEEN_POLLS, _SECONDS_BETWEEN_POLLS_ALONE)
        if settings.database_url:
            own = {_lane_of_machine(self._worker.machine): _SECONDS_BETWEEN_POLLS["runs"]}
            self._lanes = _SECONDS_BETWEEN_POLLS | own
        self._settings = settings
        self._db = db
        self._sender = ThreadPoolExecutor(1, "rumbo-queue")
        self._worker_lock = ExitStack()
        self._lock_lost: Event | None = None
        self._orphaned: set[str] = set()
        self._needs_cleanup = True

        @DBOS.workflow(name="work_on")
        def work_on(run: str) -> None:
            # Outside DBOS's context, or a run that this one starts would be recorded as its child.
            Context().run(work, run, self._closing)

        self._work_on = work_on

    def hand_over(self, run: str) -> None:
        """Returns at once, and cannot fail: what does not reach the queue is found by a sweep."""
        with suppress(RuntimeError):  # The queue has closed.
            self._sender.submit(lambda: self._enqueue(run_by_id(self._db, run)))

    @contextmanager
    def served(self) -> Iterator[None]:
        """Works on queued runs meanwhile. A process can serve one queue at a time."""
        sweeper = Thread(target=self._keep_sweeping, name="rumbo-sweeper", daemon=True)
        with self._worker_lock, launched(self._settings, self._worker.id, self._lanes, RUNS_A_LANE, self._closing):
            self._register()
            sweeper.start()
            try:
                yield
            finally:
                self._closing.set()
                self._sender.shutdown(wait=False, cancel_futures=True)
                sweeper.join(5)

    def _keep_sweeping(self) -> None:
        is_out = False
        while not self._closing.wait(_SECONDS_IN_AN_OUTAGE if is_out else _SECONDS_BETWEEN_SWEEPS):
            try:
                self._register()
                self._sweep()
                is_out = False
            except Exception as error:  # Whatever it was, the next sweep must happen.
                if not (is_out or self._closing.is_set()):
                    _log.warning("%s", error, exc_info=not isinstance(error, RumboError))
                is_out = True

    def _register(self) -> None:
        if self._lock_lost is None or self._lock_lost.is_set():
            self._worker_lock.close()
            self._lock_lost = self._worker_lock.enter_context(holding(self._settings, self._worker.id))
        if self._worker not in live_workers(self._settings, self._db):
            announce(self._db, self._worker)

    def _sweep(self) -> None:
        waiting = {_workflow_id(record): record for record in runs_with(self._db, "running") if record.queued}
        if not (waiting or self._needs_cleanup):
            return
        self._needs_cleanup = False  # First, since another thread may queue a run meanwhile.
        if in_queue := self._clean_up():
            self._needs_cleanup = True
        absent = {entry: record for entry, record in waiting.items() if entry not in in_queue}
        attended = locks_of(self._settings).held([record.id for record in absent.values()])
        orphaned = {entry: record for entry, record in absent.items() if record.id not in attended}
        for entry, record in orphaned.items():
            # Whoever has just been handed a run has until the next sweep to take it.
            if record.attempts or entry in self._orphaned:
                self._enqueue(record)
        self._orphaned = set(orphaned)

    def _clean_up(self) -> set[str]:
        """Removes from the queue what has ended or was a dead worker's, and returns the rest."""
        entries = DBOS.list_workflows(load_input=False, load_output=False)
        workers = live_workers(self._settings, self._db)
        alive = {worker.id for worker in workers}
        kept = {
            entry.workflow_id
            for entry in entries
            if entry.status == "ENQUEUED" or (entry.status == "PENDING" and entry.executor_id in alive)
        }
        if spent := [entry.workflow_id for entry in entries if entry.workflow_id not in kept]:
            DBOS.delete_workflows(spent)
            forget_all_but(self._db, workers)
        return kept

    def _enqueue(self, record: RunRecord) -> None:
        machine = machine_needed(self._settings, record)
        usual = "turns" if record.kind in ("ask", "call") else "takeovers" if record.attempts else "runs"
        lane = _lane_of_machine(machine) if machine else usual
        with SetWorkflowID(_workflow_id(record)):  # The same id is queued once, however many workers ask.
            DBOS.enqueue_workflow(lane, self._work_on, record.id)
        self._needs_cleanup = True
        if lane in self._lanes:
            DBOS.wake_queue(lane)


def _workflow_id(record: RunRecord) -> str:
    return f"{record.id}-{record.ticket}"


def _lane_of_machine(machine: str) -> str:
    return f"runs-on-{machine}"


@contextmanager
def launched(
    settings: Settings, worker: str, lanes: Mapping[str, float], places: int, closing: Event
) -> Iterator[None]:
    """Starts DBOS, talking only to Rumbo's database. It polls each lane, and takes up to `places` at once from it."""
    config: DBOSConfig = {
        "name": "rumbo",
        "application_version": _VERSION,
        "executor_id": worker,
        "dbos_system_schema": "rumbo_queue",
        "enable_otlp": False,
        "use_listen_notify": False,
        "log_level": "CRITICAL",
    }
    engine = _engine(settings, closing)
    try:
        DBOS(
            config=config
            | {"system_database_engine": engine, "system_database_url": f"{engine.url.drivername}:///queue"}
        )
        DBOS.listen_queues(list(lanes))
        with holding(settings, "queue-tables", patience=120):
            _launch(lanes, places)
        yield
    finally:
        closing.set()
        DBOS.destroy(destroy_registry=True)
        engine.dispose()


def _launch(lanes: Mapping[str, float], places: int) -> None:
    try:
        DBOS.launch()
        for lane, seconds in lanes.items():
            DBOS.register_queue(lane, worker_concurrency=places, polling_interval_sec=seconds)
    except sqlalchemy.exc.DBAPIError as error:
        detail = str(error.orig).splitlines()[0]
        raise RumboError(
            "queue_unavailable",
            f"Cannot set up the queue of runs ({detail}). On PostgreSQL, the role needs CREATE on the database. "
            "On SQLite, delete queue.db in the home folder: nothing is lost with it.",
            f"No se puede preparar la cola de ejecuciones ({detail}). En PostgreSQL, el rol necesita CREATE en la "
            "base de datos. En SQLite, borra queue.db de la carpeta de datos: no se pierde nada con él.",
        ) from None


def _engine(settings: Settings, closing: Event) -> sqlalchemy.Engine:
    pool = {"poolclass": sqlalchemy.QueuePool, "pool_size": _CONNECTIONS, "max_overflow": 0}
    if settings.database_url:
        url = settings.database_url
        return sqlalchemy.create_engine(
            "postgresql+psycopg://", creator=lambda: _patient_connection(url, closing), pool_pre_ping=True, **pool
        )
    return sqlalchemy.create_engine("sqlite://", creator=lambda: _sqlite_connection(settings), **pool)


def _sqlite_connection(settings: Settings) -> Any:
    """A file of its own, so that polling never holds up a write. All that is in it can be made again."""
    import sqlite3

    connection = sqlite3.connect(
        settings.folder() / "queue.db", 30, isolation_level="IMMEDIATE", check_same_thread=False
    )
    connection.executescript("PRAGMA journal_mode = wal; PRAGMA synchronous = normal; PRAGMA foreign_keys = on")
    return connection


def _patient_connection(url: str, closing: Event) -> Any:
    """Waits out an outage here, since DBOS's own pauses between tries grow to a minute."""
    from rumbo.store.postgres import connect

    while True:
        try:
            connection = connect(url)
        except RumboError:
            if closing.wait(_SECONDS_BETWEEN_TRIES):
                raise
        else:
            connection.autocommit = False
            return connection
