"""LangGraph's checkpoints, kept in Rumbo's own database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from peewee import Database

from rumbo.settings import Settings
from rumbo.store.errors import explained
from rumbo.store.fence import require_access


@contextmanager
def open_checkpoints(settings: Settings, db: Database) -> Iterator[BaseCheckpointSaver[str]]:
    # State is plain JSON, so reading it back never needs to build an arbitrary class.
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)
    if settings.database_url:
        from rumbo.runs.postgres_checkpoints import postgres_saver

        yield postgres_saver(settings, db, strict)
    else:
        with closing(sqlite3.connect(db.database, timeout=60, check_same_thread=False)) as connection:
            saver = _Saver(connection, serde=strict)
            with explained():
                saver.setup()
            yield saver


class _Saver(SqliteSaver):
    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        require_access()
        with explained(), super().cursor(transaction) as cursor:
            yield cursor
