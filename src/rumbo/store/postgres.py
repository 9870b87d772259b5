"""PostgreSQL through a few connections, however many threads there are."""

import selectors
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import BoundedSemaphore, local
from typing import Any
from urllib.parse import urlsplit
from weakref import finalize

import peewee
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from rumbo.errors import RumboError
from rumbo.store.errors import GuardedDatabase, explained

MOST_CONNECTIONS = 10
_SECONDS_FOR_A_CONNECTION = 60

Connection = psycopg.Connection[Any]


class Postgres(GuardedDatabase, peewee.PostgresqlDatabase):
    """A thread holds a connection only during a statement or a transaction, so there is none to open or close."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._idle = deque[Connection]()
        self._places = BoundedSemaphore(MOST_CONNECTIONS)
        self._held = local()
        finalize(self, _close_all, self._idle)
        super().__init__(_parameters(url)["dbname"], prefer_psycopg3=True)

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        """The connection that this thread is holding, or else a free one."""
        if held := getattr(self._held, "connection", None):
            yield held
            return
        if not self._places.acquire(timeout=_SECONDS_FOR_A_CONNECTION):
            raise peewee.OperationalError("every connection is busy")
        try:
            connection = self._idle_connection() or connect(self._url)
            try:
                yield connection
            finally:
                if connection.info.transaction_status == TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    connection.close()
        finally:
            self._places.release()

    @contextmanager
    def one_connection(self) -> Iterator[Connection]:
        """This thread's statements all use the same connection meanwhile."""
        outer = getattr(self._held, "connection", None)
        with self.borrowed() as connection:
            self._held.connection = connection
            try:
                yield connection
            finally:
                self._held.connection = outer

    def execute_sql(self, sql: Any, params: Any = None) -> Any:
        with explained(), self.one_connection():
            return super().execute_sql(sql, params)

    @contextmanager
    def transaction(self, *args: Any, **kwargs: Any) -> Iterator[Any]:  # type: ignore[override]
        with explained(), self.one_connection(), super().transaction(*args, **kwargs) as transaction:
            yield transaction

    def cursor(self, named_cursor: Any = None) -> Any:
        return self._held.connection.cursor()

    def connect(self, reuse_if_open: bool = False) -> bool:
        return False

    def is_closed(self) -> bool:
        return False

    def close(self) -> bool:
        _close_all(self._idle)
        return True

    def _idle_connection(self) -> Connection | None:
        with suppress(IndexError):
            while has_ended(connection := self._idle.pop()):
                connection.close()
            return connection
        return None


def connect(url: str, **defaults: Any) -> Connection:
    """Should the server vanish without a word, the connection fails within half a minute."""
    watchful = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4, "tcp_user_timeout": 30_000}
    parameters: dict[str, Any] = (
        {"connect_timeout": 10, "application_name": "rumbo"} | watchful | defaults | _parameters(url)
    )
    with driver_errors():
        return psycopg.connect(autocommit=True, **parameters)


def has_ended(connection: Connection) -> bool:
    """Whether an idle connection has been closed: the server sends it nothing but its farewell."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


@contextmanager
def driver_errors() -> Iterator[None]:
    """Explains the failures of statements that go straight to the driver."""
    with explained(), peewee.__exception_wrapper__:  # type: ignore[attr-defined]
        yield


def _close_all(idle: deque[Connection]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop().close()


def _parameters(url: str) -> dict[str, Any]:
    """The URL's parts. The driver's complaints about a malformed URL quote it, password and all."""
    with suppress(psycopg.ProgrammingError, ValueError):
        parts = urlsplit(url)
        parameters = conninfo_to_dict(url)
        # A bare @ or / in a password would make its tail part of the host's or the database's name.
        in_place = url.partition("?")[0].count("@") == parts.netloc.count("@") <= 1
        if in_place and parameters.get("dbname"):
            return parameters
    raise RumboError(
        "bad_setting",
        "RUMBO_DATABASE_URL is not of the form postgresql://user:password@host:port/database. "
        "In a password, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25.",
        "RUMBO_DATABASE_URL no tiene la forma postgresql://usuario:contraseña@servidor:puerto/base. "
        "En una contraseña, escribe @ como %40, / como %2F, ? como %3F, # como %23 y % como %25.",
    )
