"""The tables behind runs, and reading and writing run records. Bodies are JSON."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec
from peewee import AutoField, CompositeKey, Database, DoubleField, Model, TextField, Tuple

from rumbo.errors import RumboError
from rumbo.runs.record import RunRecord, Status
from rumbo.store.database import writing

ID_BYTES = 5

_IN_COLUMNS = ("id", "created", "status", "seconds")
_ROWS_A_PAGE = 100

Visible = Callable[[RunRecord], bool]


class RunRow(Model):
    id = TextField(primary_key=True)
    created = TextField()
    status = TextField()
    seconds = DoubleField()
    body = TextField()

    class Meta:
        table_name = "run"


class ArtifactRow(Model):
    run = TextField()
    kind = TextField()
    key = TextField()
    body = TextField()

    class Meta:
        table_name = "run_kept"
        primary_key = CompositeKey("run", "kind", "key")


class StepRow(Model):
    id = AutoField()
    run = TextField()
    body = TextField()

    class Meta:
        table_name = "run_step"


class WorkerRow(Model):
    id = TextField(primary_key=True)
    machine = TextField()

    class Meta:
        table_name = "worker"


def add_run(db: Database, record: RunRecord) -> None:
    RunRow.insert(**_row(record)).execute(db)


def means_last(name: str) -> bool:
    return name.strip().lower() in ("last", "último", "ultimo", "última", "ultima")


def find_run(db: Database, name: str, visible: Visible = lambda record: True) -> RunRecord:
    """The run whose id is, or alone starts with, `name`. "last" is the newest."""
    if means_last(name):
        found = newest_runs(db, 1, visible)
    else:
        whole = len(name) == 2 * ID_BYTES  # Which the index can find.
        query = RunRow.select().where(RunRow.id == name.lower() if whole else RunRow.id.startswith(name.strip()))
        rows = query.execute(db) if name.strip().isalnum() else []
        found = list(islice(filter(visible, map(_record, rows)), 2))
    if len(found) == 1:
        return found[0]
    if found:
        raise RumboError(
            "ambiguous_run",
            f"More than one run starts with “{name}”. Type more of its id.",
            f"Hay más de una ejecución que empieza por «{name}». Escribe más caracteres.",
        )
    raise _unknown(name)


def _unknown(name: str) -> RumboError:
    return RumboError(
        "unknown_run",
        f"There is no run “{name}”. See them with: rumbo runs list",
        f"No existe la ejecución «{name}». Consúltalas con: rumbo runs list",
    )


def run_by_id(db: Database, run: str) -> RunRecord:
    row = RunRow.select().where(RunRow.id == run).first(db)
    if row is None:
        raise _unknown(run)
    return _record(row)


def newest_runs(db: Database, limit: int | None, visible: Visible = lambda record: True) -> list[RunRecord]:
    return list(islice(filter(visible, _newest_first(db)), limit))


def runs_with(db: Database, status: Status) -> list[RunRecord]:
    """Oldest first."""
    return [_record(row) for row in RunRow.select().where(RunRow.status == status).order_by(RunRow.created).execute(db)]


def runs_mentioning(db: Database, text: str) -> Iterator[tuple[str, Status, str]]:
    """Each one's id and status, and the rest of its record as JSON."""
    yield from db.execute(RunRow.select(RunRow.id, RunRow.status, RunRow.body).where(RunRow.body.contains(text)))


def change_run(db: Database, run: str, change: Callable[[RunRecord], RunRecord]) -> RunRecord:
    """Applies `change` to the run as it stands, with nobody else writing in between."""
    with writing(db):
        record = change(run_by_id(db, run))
        RunRow.update(**_row(record)).where(RunRow.id == run).execute(db)
    return record


def change_if_running(db: Database, run: str, **changes: Any) -> RunRecord:
    """What a run's own process writes, which must not undo a cancellation from another."""
    return change_run(db, run, lambda now: replace(now, **changes) if now.status == "running" else now)


def note_seconds(db: Database, run: str, seconds: float) -> None:
    RunRow.update(seconds=seconds).where(RunRow.id == run, RunRow.seconds < seconds).execute(db)


def is_running(db: Database, run: str) -> bool:
    return bool(RunRow.select(RunRow.status).where(RunRow.id == run).scalar(db) == "running")


def _newest_first(db: Database) -> Iterator[RunRecord]:
    page = query = RunRow.select().order_by(RunRow.created.desc(), RunRow.id.desc()).limit(_ROWS_A_PAGE)
    while rows := list(page.execute(db)):
        yield from map(_record, rows)
        page = query.where(Tuple(RunRow.created, RunRow.id) < Tuple(rows[-1].created, rows[-1].id))


def _row(record: RunRecord) -> dict[str, Any]:
    body = msgspec.to_builtins(record)
    return {name: body.pop(name) for name in _IN_COLUMNS} | {"body": msgspec.json.encode(body).decode()}


def _record(row: RunRow) -> RunRecord:
    columns = {name: getattr(row, name) for name in _IN_COLUMNS}
    return msgspec.convert(msgspec.json.decode(row.body) | columns, RunRecord)
