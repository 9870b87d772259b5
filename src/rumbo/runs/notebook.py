"""What a run keeps in the database: passages, finished sections, reports. Graph state holds only keys."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from peewee import Database, chunked

from rumbo.runs.tables import KeptRow
from rumbo.store.database import writing

T = TypeVar("T")

_ROWS_A_STATEMENT = 200


@dataclass(frozen=True)
class Notebook(Generic[T]):
    """One run's values of one kind, by key. No other run can see them."""

    db: Database
    run: str
    kind: str
    type: type[T]

    def put(self, values: Mapping[str, T]) -> None:
        rows = [
            {"run": self.run, "kind": self.kind, "key": key, "body": msgspec.json.encode(value).decode()}
            for key, value in values.items()
        ]
        unique = [KeptRow.run, KeptRow.kind, KeptRow.key]
        with writing(self.db):
            for some in chunked(rows, _ROWS_A_STATEMENT):
                upsert = KeptRow.insert_many(some).on_conflict(conflict_target=unique, preserve=[KeptRow.body])
                upsert.execute(self.db)

    def get(self, key: str) -> T | None:
        return self.some([key]).get(key)

    def some(self, keys: Collection[str]) -> dict[str, T]:
        found: dict[str, T] = {}
        for batch in chunked(keys, _ROWS_A_STATEMENT):
            found |= self._where(KeptRow.key.in_(batch))
        return {key: found[key] for key in keys if key in found}

    def all(self) -> dict[str, T]:
        return self._where()

    def stored_keys(self) -> list[str]:
        query = KeptRow.select(KeptRow.key).where(KeptRow.run == self.run, KeptRow.kind == self.kind)
        return [row.key for row in query.execute(self.db)]

    def _where(self, *conditions: object) -> dict[str, T]:
        query = KeptRow.select(KeptRow.key, KeptRow.body)
        rows = query.where(KeptRow.run == self.run, KeptRow.kind == self.kind, *conditions).execute(self.db)
        return {row.key: msgspec.json.decode(row.body, type=self.type) for row in rows}


def keys_of_every_run(db: Database, kind: str) -> set[str]:
    return {row.key for row in KeptRow.select(KeptRow.key).where(KeptRow.kind == kind).execute(db)}
