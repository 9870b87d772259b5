"""Copying whole tables between databases of either kind, a few rows in memory at a time."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, cast

from peewee import Database, SqliteDatabase

from rumbo.store.errors import explained, unstorable_text

# Which migrations are applied, and which processes are alive, are facts about one database.
_NOT_DATA = {"schema_migration", "worker"}


class TableColumns(NamedTuple):
    name: str
    columns: tuple[str, ...]

    @property
    def listed(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)


def tables_of(db: Database) -> list[TableColumns]:
    """Those that hold data, each after the ones that it refers to."""
    names = sorted({*db.get_tables()} - _NOT_DATA)
    parents = {name: {key.dest_table for key in db.get_foreign_keys(name)} - {name} for name in names}
    order = TopologicalSorter({name: sorted(parents[name]) for name in names}).static_order()
    return [TableColumns(name, tuple(sorted(column.name for column in db.get_columns(name)))) for name in order]


def has_rows(db: Database, tables: Iterable[TableColumns]) -> bool:
    return any(db.execute_sql(f'SELECT 1 FROM "{table.name}" LIMIT 1').fetchone() for table in tables)


def empty(db: Database, names: Iterable[str]) -> None:
    for name in names:
        db.execute_sql(f'DELETE FROM "{name}"')


def copy_table(source: Database, table: TableColumns, target: Database, into: TableColumns | None = None) -> None:
    """The caller has a transaction open on each."""
    with closing(_rows(source, table)) as rows:
        _insert(rows, target, into or table)


def _insert(rows: Iterable[Sequence[Any]], target: Database, into: TableColumns) -> None:
    if isinstance(target, SqliteDatabase):
        marks = ", ".join("?" * len(into.columns))
        with explained():
            target.cursor().executemany(f'INSERT INTO "{into.name}" ({into.listed}) VALUES ({marks})', rows)
        return
    from rumbo.store.postgres import driver_errors

    with driver_errors(), target.cursor().copy(f'COPY "{into.name}" ({into.listed}) FROM STDIN') as copy:
        for row in rows:
            if any(isinstance(value, str) and "\0" in value for value in row):
                raise unstorable_text()
            copy.write_row(row)
    _advance_sequences(target, into)


def _rows(db: Database, table: TableColumns) -> Generator[Sequence[Any], None, None]:
    query = f'SELECT {table.listed} FROM "{table.name}"'
    if isinstance(db, SqliteDatabase):
        with explained():
            yield from db.execute_sql(query)
        return
    from rumbo.store.postgres import Postgres, driver_errors

    with driver_errors(), cast(Postgres, db).borrowed() as connection:
        yield from connection.cursor().stream(query)


def _advance_sequences(db: Database, table: TableColumns) -> None:
    """New rows are numbered after the copied ones. Never backwards, since a rollback would not undo that."""
    for column in table.columns:
        (sequence,) = db.execute_sql("SELECT pg_get_serial_sequence(%s, %s)", (f'"{table.name}"', column)).fetchone()
        if sequence:
            last = f'GREATEST(max("{column}"), nextval(%s))'
            db.execute_sql(f'SELECT setval(%s, {last}) FROM "{table.name}"', (sequence, sequence))
