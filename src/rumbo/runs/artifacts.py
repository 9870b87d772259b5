"""A run's stored artifacts: passages, finished sections, reports. Graph state holds only keys."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from peewee import Database, chunked

from rumbo.runs.repository import ArtifactRow
from rumbo.store.database import writing

T = TypeVar("T")

_ROWS_A_STATEMENT = 200


@dataclass(frozen=True)
class Artifacts(Generic[T]):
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
        unique = [ArtifactRow.run, ArtifactRow.kind, ArtifactRow.key]
        with writing(self.db):
            for some in chunked(rows, _ROWS_A_STATEMENT):
                upsert = ArtifactRow.insert_many(some).on_conflict(conflict_target=unique, preserve=[ArtifactRow.body])
                upsert.execute(self.db)

    def get(self, key: str) -> T | None:
        return self.some([key]).get(key)

    def some(self, keys: Collection[str]) -> dict[str, T]:
        found: dict[str, T] = {}
        for batch in chunked(keys, _ROWS_A_STATEMENT):
            found |= self._where(ArtifactRow.key.in_(batch))
        return {key: found[key] for key in keys if key in found}

    def all(self) -> dict[str, T]:
        return self._where()

    def stored_keys(self) -> list[str]:
        query = ArtifactRow.select(ArtifactRow.key).where(ArtifactRow.run == self.run, ArtifactRow.kind == self.kind)
        return [row.key for row in query.execute(self.db)]

    def _where(self, *conditions: object) -> dict[str, T]:
        query = ArtifactRow.select(ArtifactRow.key, ArtifactRow.body)
        rows = query.where(ArtifactRow.run == self.run, ArtifactRow.kind == self.kind, *conditions).execute(self.db)
        return {row.key: msgspec.json.decode(row.body, type=self.type) for row in rows}


def keys_of_every_run(db: Database, kind: str) -> set[str]:
    return {row.key for row in ArtifactRow.select(ArtifactRow.key).where(ArtifactRow.kind == kind).execute(db)}
