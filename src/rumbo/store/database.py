"""Opening the database: a SQLite file in the home folder, or PostgreSQL.

Tables are peewee models bound to no database. Every query is handed one (`query.execute(db)`),
so that two homes can be open in one process.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from weakref import finalize

import peewee

from rumbo.errors import RumboError
from rumbo.settings import Settings
from rumbo.store.failures import Explaining, explained
from rumbo.store.upgrade import upgrade

_WRITE_LOCK = 0x52554D42
_PATIENCE_SECONDS = 60
_SMALLEST_PAGE = 512


class _Lease:
    """Lasts as long as the thread that holds it."""


class _Sqlite(Explaining, peewee.SqliteDatabase):
    def _initialize_connection(self, connection: sqlite3.Connection) -> None:
        """A connection refers to itself, so it would outlive its thread until a full collection of garbage."""
        lease = self._state.lease = _Lease()  # type: ignore[attr-defined]
        finalize(lease, connection.close).atexit = False  # On the way out, another thread may still be using it.


def open_database(settings: Settings) -> peewee.Database:
    """The database, brought up to date. Any thread may use it, and none needs to connect or to close."""
    db: peewee.Database
    if settings.database_url:
        db = _postgres(settings.database_url)
    else:
        pragmas = {"synchronous": "full", "foreign_keys": 1}
        with explained():
            file = _sqlite_file(settings)
        db = _Sqlite(str(file), pragmas=pragmas, timeout=_PATIENCE_SECONDS, check_same_thread=False)
    with explained():
        upgrade(db, settings)
    return db


@contextmanager
def writing(db: peewee.Database) -> Iterator[None]:
    """A transaction that excludes every other such one, so what it reads holds until it commits."""
    if isinstance(db, peewee.SqliteDatabase):
        with explained(), db.atomic("IMMEDIATE"):
            yield
    else:
        with explained(), db.atomic():
            db.execute_sql(f"SET LOCAL lock_timeout = '{_PATIENCE_SECONDS}s'")
            db.execute_sql("SELECT pg_advisory_xact_lock(%s)", (_WRITE_LOCK,))
            yield


@contextmanager
def reading(db: peewee.Database) -> Iterator[None]:
    """A transaction that sees the database as it was at one moment, and holds up nobody."""
    with explained(), db.atomic("DEFERRED" if isinstance(db, peewee.SqliteDatabase) else "REPEATABLE READ"):
        yield


def _sqlite_file(settings: Settings) -> Path:
    """SQLite takes an empty file for a new database. Ours is never empty, unless it has lost its data."""
    file = settings.folder() / "rumbo.db"
    if not os.path.exists(file):  # noqa: PTH110 - Path.exists raises on a folder that cannot be read.
        from filelock import FileLock

        with FileLock(settings.folder("locks") / "upgrade.lock"):
            if not file.exists():
                draft = file.resolve().with_name("new.db")
                with closing(sqlite3.connect(draft)) as connection:
                    connection.execute("PRAGMA journal_mode = wal")
                draft.replace(file.resolve())
    elif file.is_file() and file.stat().st_size < _SMALLEST_PAGE:
        raise RumboError(
            "database_damaged",
            f"The database {file} has been emptied. Restore a backup, or delete the file to start a new project.",
            f"La base de datos {file} ha quedado vacía. Restaura una copia, o borra el archivo para empezar de nuevo.",
        )
    return file


def _postgres(url: str) -> peewee.Database:
    if not url.startswith(("postgresql://", "postgres://")):
        raise RumboError(
            "bad_setting",
            "RUMBO_DATABASE_URL must start with postgresql://.",
            "RUMBO_DATABASE_URL debe empezar por postgresql://.",
        )
    if find_spec("psycopg") is None:
        raise RumboError(
            "missing_extra",
            'PostgreSQL needs an extra: pip install ".[postgres]" in Rumbo\'s folder.',
            'PostgreSQL necesita un extra: pip install ".[postgres]" en la carpeta de Rumbo.',
        )
    from rumbo.store.postgres import Postgres

    return Postgres(url)
