"""Passages that are searched in memory, such as those of the web pages that a run has read."""

from collections.abc import Callable, Collection, Sequence

from rumbo.settings import Settings
from rumbo.sources.embeddings import open_vector_index
from rumbo.sources.index.entry import IndexEntry, make_entry
from rumbo.sources.index.inverted import InvertedIndex, make_row
from rumbo.sources.index.ranking import Ranker
from rumbo.sources.passage import Hit, Passage


class PassageSet:
    def __init__(
        self, passages: Sequence[Passage], settings: Settings, entry_of: Callable[[Passage], IndexEntry] = make_entry
    ) -> None:
        """Sets that share passages can share a cached `entry_of`."""
        distinct = {passage.id: passage for passage in passages}
        entries = [entry_of(distinct[key]) for key in sorted(distinct)]
        index = InvertedIndex()
        with index.writing() as writer:
            writer.add(map(make_row, entries))
        self._ranking = Ranker(
            index.snapshot(),
            {entry.passage.language for entry in entries},
            sum(entry.length for entry in entries),
            open_vector_index(settings, [entry.passage for entry in entries]),
        )

    def search(self, query: str, limit: int, within: Collection[str] | None = None) -> list[Hit]:
        return self._ranking.search(query, limit, within)

    def rarity(self, word: str) -> float:
        return self._ranking.rarity(word)
