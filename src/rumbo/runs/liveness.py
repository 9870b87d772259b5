"""Which workers are alive, on which machines, and whether a run marked as running still has a process.

Locks decide it, and not DBOS, which finds a dead executor only through Conductor, its makers' separate service, and
knows nothing of a run that the command line advances.
"""

import os
import re
from dataclasses import dataclass, replace
from secrets import token_hex
from socket import gethostname
from time import time

from filelock import FileLock
from peewee import Database

from rumbo.runs import errors
from rumbo.runs.locks import RunBusy, holding, locks_of
from rumbo.runs.record import INTERRUPTED, RunRecord
from rumbo.runs.repository import WorkerRow, change_run, run_by_id
from rumbo.settings import Settings

# A thread that is handed a run takes it well within this time.
_SECONDS_TO_TAKE = 5


@dataclass(frozen=True)
class Worker:
    """It is alive while it holds the lock that is named after it."""

    id: str
    machine: str


def announce(db: Database, worker: Worker) -> None:
    WorkerRow.insert(id=worker.id, machine=worker.machine).on_conflict_ignore().execute(db)


def live_workers(settings: Settings, db: Database) -> list[Worker]:
    workers = [Worker(row.id, row.machine) for row in WorkerRow.select().order_by(WorkerRow.id).execute(db)]
    alive = locks_of(settings).held([worker.id for worker in workers])
    return [worker for worker in workers if worker.id in alive]


def forget_all_but(db: Database, workers: list[Worker]) -> None:
    WorkerRow.delete().where(WorkerRow.id.not_in([worker.id for worker in workers])).execute(db)


def this_machine(settings: Settings) -> str:
    """A name kept in the home folder, since a container or a laptop may change its host name and keep its files."""
    path = settings.folder() / "machine"
    with FileLock(settings.folder("locks") / "machine.lock"):
        if not (path.exists() and path.stat().st_size):
            path.write_text(f"{re.sub(r'[^A-Za-z0-9-].*', '', gethostname())[:40]}-{token_hex(3)}")
        return path.read_text().strip()


def machine_for(settings: Settings, record: RunRecord) -> str | None:
    """This machine, if the run names files on it. Another may have none at that path or, worse, other ones."""
    values = [each for value in record.request.values() for each in (value if isinstance(value, list) else [value])]
    # Unlike Path's, these two take any text.
    names_files = any(isinstance(each, str) and os.path.isabs(each) and os.path.exists(each) for each in values)  # noqa: PTH110, PTH117
    return this_machine(settings) if names_files or record.out else None


def machine_needed(settings: Settings, record: RunRecord) -> str | None:
    """On SQLite there is only one."""
    return record.machine if settings.database_url else None


def with_current_status(settings: Settings, db: Database, records: list[RunRecord]) -> list[RunRecord]:
    """A running run whose lock is free has lost its process, unless it waits in a queue that somebody serves."""
    running = {record.id for record in records if record.status == "running"}
    unattended = running - locks_of(settings).held(running) if running else set()
    if not unattended:
        return records
    workers = live_workers(settings, db)
    return [_unattended(settings, db, record, workers) if record.id in unattended else record for record in records]


def _unattended(settings: Settings, db: Database, record: RunRecord, workers: list[Worker]) -> RunRecord:
    machine = machine_needed(settings, record)
    is_fresh = not record.attempts and abs(time() - record.handed) < _SECONDS_TO_TAKE
    if record.queued and (is_fresh or any(machine in (None, worker.machine) for worker in workers)):
        return record
    try:
        with holding(settings, record.id, patience=0):
            if not record.queued:
                return change_run(db, record.id, _interrupted)
            now = run_by_id(db, record.id)
    except RunBusy:
        return record
    # This is not stored, so the next worker that starts takes the run up.
    return replace(now, status="stopped", halt=errors.no_worker(now, machine)) if now == record else now


def _interrupted(now: RunRecord) -> RunRecord:
    return replace(now, status="stopped", halt=INTERRUPTED) if now.status == "running" and not now.queued else now
