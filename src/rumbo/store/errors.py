"""Turns database exceptions into errors that tell the user what to do."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import peewee

from rumbo.errors import RumboError
from rumbo.store.fence import require_access

OUTAGES = ("database_unavailable", "database_busy")
"""The codes of the errors that waiting may mend."""

_BUSY = {"SQLITE_BUSY", "SQLITE_LOCKED", "55P03"}
_FULL = {"SQLITE_FULL", "53100"}
# SQLite says only "disk I/O error" when a quota is reached, or when there is no room for its shared-memory file.
_CANNOT_GROW = {"SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN"}
_DAMAGED = {"SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002"}
_FORBIDDEN = {"SQLITE_READONLY", "SQLITE_PERM", "SQLITE_CANTOPEN", "42501", "25006"}


@contextmanager
def explained() -> Iterator[None]:
    """Turns failures that are not the program's fault into errors that say what to do."""
    try:
        yield
    except UnicodeEncodeError:
        raise unstorable_text() from None
    except (peewee.PeeweeException, sqlite3.Error) as error:
        if refusal := _refusal(error):
            raise refusal from None
        raise


class GuardedDatabase(peewee.Database):
    def execute_sql(self, sql: Any, params: Any = None) -> Any:
        require_access()
        with explained():
            return super().execute_sql(sql, params)  # type: ignore[no-untyped-call]

    def rollback(self) -> None:
        # A full disk or a lost connection has ended the transaction already, and is the error to report.
        with suppress(peewee.OperationalError, peewee.InterfaceError):
            super().rollback()


def unstorable_text() -> RumboError:
    return RumboError(
        "bad_text",
        "The text holds a NUL character or bytes that are not UTF-8. Remove them and try again.",
        "El texto contiene un carácter nulo o bytes que no son UTF-8. Quítalos y vuelve a intentarlo.",
    )


def disk_full() -> RumboError:
    return RumboError(
        "disk_full",
        "Rumbo's disk is full, or takes no more data, so nothing was saved. Free some space and try again.",
        "El disco de Rumbo está lleno o no admite más datos, y no se ha guardado nada. "
        "Libera espacio y vuelve a intentarlo.",
    )


def damaged(cause: object) -> RumboError:
    return RumboError(
        "database_damaged",
        f"The database is damaged ({cause}). Keep a copy of it, then restore a backup.",
        f"La base de datos está dañada ({cause}). Guarda una copia y restaura una copia de seguridad.",
    )


def _refusal(error: Exception) -> RumboError | None:
    cause: Exception = error
    while hasattr(cause, "orig"):
        cause = cause.orig
    # An extended SQLite name such as SQLITE_BUSY_SNAPSHOT starts with its family's.
    name = getattr(cause, "sqlite_errorname", "")
    code = getattr(cause, "sqlstate", None) or "_".join(name.split("_")[:2])
    detail = " ".join(str(cause).split()).rstrip(".")
    if code in _BUSY:
        return RumboError(
            "database_busy",
            "Another program is keeping the database locked. Close it or wait, then try again.",
            "Otro programa tiene bloqueada la base de datos. Ciérralo o espera, y vuelve a intentarlo.",
        )
    if code in _FULL or name in _CANNOT_GROW:
        return disk_full()
    if code == "SQLITE_IOERR":
        return RumboError(
            "database_unavailable",
            "The disk that holds the database failed to read or write. Check that it is connected and has free space.",
            "El disco de la base de datos ha fallado al leer o escribir. Comprueba que está conectado y tiene espacio.",
        )
    if code in _DAMAGED:
        return damaged(detail)
    if code in _FORBIDDEN:
        return RumboError(
            "database_unavailable",
            f"Cannot use the database ({detail}). Check its permissions.",
            f"No se puede usar la base de datos ({detail}). Revisa sus permisos.",
        )
    if isinstance(error, peewee.DataError) and "NUL" in detail:
        return unstorable_text()
    if isinstance(error, peewee.OperationalError | peewee.InterfaceError | sqlite3.OperationalError):
        return RumboError(
            "database_unavailable",
            f"The database is not available ({detail}). Check it and try again.",
            f"La base de datos no está disponible ({detail}). Revísala y vuelve a intentarlo.",
        )
    return None
