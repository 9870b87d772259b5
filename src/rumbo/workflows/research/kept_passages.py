"""The passages that a run's citations can point at."""

from collections.abc import Collection, Iterable

from rumbo.runs.context import RunContext
from rumbo.sources.passage import Passage


class KeptPassages:
    """In the database, and in memory too, since every step of a section asks for the same ones."""

    def __init__(self, context: RunContext) -> None:
        self._notebook = context.artifacts("passage", Passage)
        self._known: dict[str, Passage] = {}

    def keep(self, passages: Iterable[Passage]) -> None:
        if new := {each.id: each for each in passages if self._known.get(each.id) != each}:
            self._notebook.put(new)
            self._known.update(new)

    def stored(self, ids: Collection[str]) -> dict[str, Passage]:
        for id, passage in self._notebook.some([id for id in ids if id not in self._known]).items():
            self._known.setdefault(id, passage)
        return {id: self._known[id] for id in ids if id in self._known}
