"""A run's sources: the user's documents, and the pages that it has found and read."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from rumbo.evidence.selection import best_hits
from rumbo.runs.context import RunContext
from rumbo.sources.library import Library
from rumbo.sources.outside_servers.configuration import SCHEME
from rumbo.sources.passage import Hit, Passage, Searchable, Unreadable
from rumbo.workflows.research.edition import exported_files
from rumbo.workflows.research.kept_passages import KeptPassages
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.web_access import Lead
from rumbo.workflows.research.web_shelf import WebShelf

_source = attrgetter("source")

_LEADING = 5
_NEARLY_BEST = 0.6


class Shelves:
    def __init__(
        self,
        context: RunContext,
        request: Request,
        reading: int,
        resources: ExitStack,
        ahead: Future[tuple[Lead, ...]] | None,
    ) -> None:
        self._request = request
        passages = KeptPassages(context)
        self.keep, self.stored = passages.keep, passages.stored
        self.by_meaning = bool(context.settings.embeddings)
        self.library = Library.open(context.settings, request.docs, context.listener) if request.docs else None
        self._own_reports = self._reports_among_documents(exported_files(context.db))
        self.web = WebShelf(context, request, passages, reading, resources, ahead)

    def sample(self, limit: int) -> list[Passage]:
        passages = self.library.sample(limit) if self.library else []
        return [each for each in passages if each.source not in self._own_reports]

    def holding(self, urls: Sequence[str] = ()) -> list[Searchable]:
        """The documents, the user's own pages and these."""
        shelves: list[Searchable] = [_Without(self.library, self._own_reports)] if self.library else []
        return [*shelves, *self.web.holding(urls)]

    def leading(self, urls: Sequence[str], queries: Sequence[str]) -> dict[str, Passage]:
        """The passages that are among the very best for one of the queries."""
        shelves = self.holding(urls) if queries else []
        found: dict[str, Passage] = {}
        for query in queries:
            hits = best_hits(shelves, query, _LEADING)
            found |= {hit.passage.id: hit.passage for hit in hits if hit.score >= _NEARLY_BEST * hits[0].score}
        return found

    def as_they_are_now(self, passages: Sequence[Passage]) -> dict[str, Passage]:
        """Those that their sources still hold. A page that will not open is not taken to have changed."""
        now: dict[str, Passage] = {}
        for source, cited in groupby(sorted(passages, key=_source), _source):
            before = list(cited)
            if before[0].is_from_web:
                now |= self.stored(self.web.read([source]).passages or [each.id for each in before])
            elif source.startswith(SCHEME):
                now |= self.stored(self.web.answers_from(source) or [each.id for each in before])
            elif self.library:
                now |= {each.id: each for each in self.library.passages_of(source)}
        return {each.id: now[each.id] for each in passages if each.id in now}

    def documents(self) -> int:
        return self.library.documents if self.library else 0

    def unreadable(self) -> list[Unreadable]:
        files = self.library.unreadable if self.library else []
        return [*(each for each in files if each.source not in self._own_reports), *self.web.unreadable()]

    def _reports_among_documents(self, exported: set[str]) -> set[str]:
        """Rumbo's own reports are not evidence, unless they were named or there is nothing else."""
        library, request = self.library, self._request
        reports = {path for path in exported - {*request.docs} if library and library.passages_of(path)}
        return {*request.out, *(reports if len(reports) < self.documents() else ())}


@dataclass(frozen=True)
class _Without:
    """A shelf less some of its sources."""

    shelf: Searchable
    sources: Collection[str]

    def search(self, query: str, limit: int) -> list[Hit]:
        hits = self.shelf.search(query, limit)
        if any(hit.passage.source in self.sources for hit in hits):
            hits = self.shelf.search(query, 3 * limit + 20)
        return [hit for hit in hits if hit.passage.source not in self.sources][:limit]

    def rarity(self, word: str) -> float:
        return self.shelf.rarity(word)
