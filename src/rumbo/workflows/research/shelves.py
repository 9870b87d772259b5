"""A run's sources: the user's documents, and the pages that it has found and read."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from math import inf
from operator import attrgetter

from rumbo.evidence.selection import best_hits
from rumbo.runs.context import RunContext
from rumbo.sources.library import Library
from rumbo.sources.outside_servers.configuration import SCHEME
from rumbo.sources.passage import DocumentInfo, Hit, Passage, Searchable, Unreadable
from rumbo.sources.passage_set import PassageSet
from rumbo.workflows.research.edition import exported_files
from rumbo.workflows.research.kept_passages import KeptPassages
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.web_shelf import WebShelf

_source = attrgetter("source")

_LEADING = 5
_NEARLY_BEST = 0.6
_TOKENS_A_WORD, _TOKENS_A_NAME = 1.7, 40
_DOCUMENTS_KEPT_OPEN = 16


class Shelves:
    def __init__(
        self, context: RunContext, request: Request, reading: int, resources: ExitStack, *, may_search: bool = True
    ) -> None:
        self._request = request
        passages = KeptPassages(context)
        self.keep, self.stored = passages.keep, passages.stored
        self.by_meaning = bool(context.settings.embeddings)
        self.library = Library.open(context.settings, request.docs, context.follow_reading) if request.docs else None
        self._own_reports = self._reports_among_documents(exported_files(context.db))
        self._in_file = lru_cache(_DOCUMENTS_KEPT_OPEN)(self.library.passages_of if self.library else lambda _: [])
        self.web = WebShelf(context, request, passages, reading, resources, may_search)

    def sample(self, limit: int) -> list[Passage]:
        passages = self.library.sample(limit) if self.library else []
        return [each for each in passages if each.source not in self._own_reports]

    def contents(self) -> list[DocumentInfo]:
        return (
            [each for each in self.library.contents() if each.source not in self._own_reports] if self.library else []
        )

    def holding(self, urls: Sequence[str] = (), within: Collection[str] | None = None) -> list[Searchable]:
        """The documents, the user's own pages and these; or only the sources that are `within`."""
        own = {each.source for each in self.contents()} if self._own_reports and within is None else within
        shelves: list[Searchable] = [_Within(self.library, own)] if self.library else []
        return [*shelves, *(_Within(each, within) for each in self.web.holding(urls))]

    def passages_of(self, source: str) -> list[Passage]:
        """A document's or a page's, in order; none if it is not among the sources or has not been read."""
        return self.web.passages_of(source) if "://" in source or source.startswith(SCHEME) else self._in_file(source)

    def tokens(self) -> float:
        """Roughly how much there is to read."""
        if self._request.web or self._request.urls:
            return inf
        return _TOKENS_A_WORD * self.library.length + _TOKENS_A_NAME * self.documents() if self.library else 0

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
class _Within:
    """Some of a shelf's sources or, with none named, all."""

    shelf: Library | PassageSet
    sources: Collection[str] | None

    def search(self, query: str, limit: int) -> list[Hit]:
        return self.shelf.search(query, limit, self.sources)

    def rarity(self, word: str) -> float:
        return self.shelf.rarity(word)
