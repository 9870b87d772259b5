"""A run's sources: the user's documents, and the pages that it has found and read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from rumbo.errors import RumboError
from rumbo.evidence.selection import best_hits
from rumbo.runs.context import RunContext
from rumbo.sources.index.entry import make_entry
from rumbo.sources.library import Library
from rumbo.sources.once import Once
from rumbo.sources.outside_servers.configuration import SCHEME, web_providers
from rumbo.sources.passage import Hit, Passage, Searchable, Unreadable
from rumbo.sources.passage_set import PassageSet
from rumbo.workflows.research.edition import exported_files
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.web_access import Lead, leads_from, open_servers, open_web

if TYPE_CHECKING:
    from rumbo.sources.outside_servers.connection import Connection

_source = attrgetter("source")

_LEADING = 5
_SCOUTS = 16
_SNIPPET = 300
_NEARLY_BEST = 0.6


@dataclass(frozen=True)
class Page:
    passages: tuple[str, ...] = ()
    failure: Unreadable | None = None
    may_pass: bool = False


class Shelves:
    """What the web answered is kept with the run, so a resumed section reads what it read before.

    A refresh starts a new `reading`, and asks again. `ahead` is the search for the topic, if it is under way.
    """

    def __init__(
        self,
        context: RunContext,
        request: Request,
        reading: int,
        resources: ExitStack,
        ahead: Future[tuple[Lead, ...]] | None,
    ) -> None:
        self._ahead = ahead
        self._settings = context.settings
        self._request = request
        self._passages = context.notebook("passage", Passage)
        self._leads = context.notebook(f"search/{reading}", tuple[Lead, ...])
        self._pages = context.notebook(f"page/{reading}", Page)
        self.by_meaning = bool(context.settings.embeddings)
        self._sets: dict[tuple[str, ...], PassageSet] = {}
        self._entry_of = cache(make_entry)
        self._tried: set[str] = set()
        self._searches: Once[tuple[Lead, ...]] = Once()
        self._scouted: set[str] = set()
        self.library = Library.open(context.settings, request.docs, context.listener) if request.docs else None
        self._own_reports = self._reports_among_documents(exported_files(context.db))
        if request.web or request.urls:
            self._web = resources.enter_context(open_web(context.settings, request))
        self._servers = open_servers(context.settings, request, resources)
        self._scouts = ThreadPoolExecutor(_SCOUTS)
        resources.callback(self._scouts.shutdown, wait=False, cancel_futures=True)

    def search_web(self, queries: Sequence[str]) -> tuple[list[Lead], RumboError | None]:
        """Results by rank across the queries, and an error if no query got an answer."""
        known = self._leads.some(queries)
        with ThreadPoolExecutor() as pool:
            answers = {query: pool.submit(self._search_once, query) for query in queries if query not in known}
        error = None
        for query, answer in answers.items():
            try:
                known[query] = answer.result()
                self._leads.put({query: known[query]})
            except RumboError as failure:
                error = failure
        ranked = [(rank, lead) for query in queries for rank, lead in enumerate(known.get(query, ()))]
        leads = {lead.url: lead for _, lead in sorted(ranked, key=lambda pair: pair[0])}
        return list(leads.values()), None if known else error

    def look_ahead(self, query: str) -> None:
        """Starts to search, read and index, for a section that is about to ask. It will meet any failure itself."""

        def search_and_read() -> None:
            leads, _ = self.search_web([query])
            for passage in self.stored(self.read([lead.url for lead in leads]).passages).values():
                self._entry_of(passage)

        if query not in self._scouted:
            self._scouted.add(query)
            self._scouts.submit(copy_context().run, search_and_read)

    def first_leads(self) -> list[Lead]:
        """What the web has on the topic as the user typed it."""
        leads, error = self.search_web([self._request.topic] if self._request.web else [])
        if error and not self._request.docs:
            raise error
        return leads

    def read(self, urls: Sequence[str]) -> Page:
        """The pages' passages, as one."""
        pages = self._pages.some(urls)
        if unread := [url for url in urls if url not in pages or (pages[url].may_pass and url not in self._tried)]:
            self._tried.update(unread)
            reading = self._web.read(unread)
            self.keep(reading.passages)
            new = {url: Page(tuple(each.id for each in passages)) for url, passages in reading.by_url.items()}
            failed = [url for url in dict.fromkeys(unread) if url not in new]
            for url, each in zip(failed, reading.unreadable, strict=True):
                new[url] = Page((), Unreadable(each.source, each.reason), may_pass=each.cause == "unreachable")
            self._pages.put(new)
            pages |= new
        return Page(tuple(id for url in urls for id in pages[url].passages))

    def require_some(self, urls: Sequence[str]) -> None:
        """Reads the pages. With no documents, none of them answering is an outage and not a lack of sources."""
        if self.read(urls).passages or self.library:
            return
        for page in self._pages.some(urls).values():
            if page.failure and page.may_pass:
                url, reason = page.failure.source, page.failure.reason
                raise RumboError(
                    "search_failed",
                    f"None of the pages found could be read. For example, {url}: {reason.en}",
                    f"No se pudo leer ninguna de las páginas halladas. Por ejemplo, {url}: {reason.es}",
                )

    def sample(self, limit: int) -> list[Passage]:
        passages = self.library.sample(limit) if self.library else []
        return [each for each in passages if each.source not in self._own_reports]

    def holding(self, urls: Sequence[str] = ()) -> list[Searchable]:
        """The documents, the user's own pages and these."""
        shelves: list[Searchable] = [_Without(self.library, self._own_reports)] if self.library else []
        if ids := self.read([*self._request.urls, *urls]).passages:
            if ids not in self._sets:
                self._sets[ids] = PassageSet(list(self.stored(ids).values()), self._settings, self._entry_of)
            shelves.append(self._sets[ids])
        return shelves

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
                now |= self.stored(self.read([source]).passages or [each.id for each in before])
            elif source.startswith(SCHEME):
                pages = [page for address, page in self._pages.all().items() if address.startswith(f"{source}#")]
                now |= self.stored([id for page in pages for id in page.passages] or [each.id for each in before])
            elif self.library:
                now |= {each.id: each for each in self.library.passages_of(source)}
        return {each.id: now[each.id] for each in passages if each.id in now}

    def documents(self) -> int:
        return self.library.documents if self.library else 0

    def keep(self, passages: Iterable[Passage]) -> None:
        self._passages.put({passage.id: passage for passage in passages})

    def stored(self, ids: Collection[str]) -> dict[str, Passage]:
        return self._passages.some(ids)

    def web_queries(self) -> list[str]:
        return sorted(self._leads.all())

    def pages_read(self) -> int:
        return len({page.passages for page in self._pages.all().values() if page.passages})

    def unreadable(self) -> list[Unreadable]:
        """Files and pages that the user named. A search result that would not open is no loss to report."""
        files = self.library.unreadable if self.library else []
        pages = self._pages.some(self._request.urls)
        return [
            *(each for each in files if each.source not in self._own_reports),
            *(page.failure for page in pages.values() if page.failure),
        ]

    def _reports_among_documents(self, exported: set[str]) -> set[str]:
        """Rumbo's own reports are not evidence, unless they were named or there is nothing else."""
        library, request = self.library, self._request
        reports = {path for path in exported - {*request.docs} if library and library.passages_of(path)}
        return {*request.out, *(reports if len(reports) < self.documents() else ())}

    def _search_once(self, query: str) -> tuple[Lead, ...]:
        return self._searches.get(query, partial(self._search, query))

    def _search(self, query: str) -> tuple[Lead, ...]:
        """Outside MCP servers are asked here and nowhere else, so they get only what the web may get."""
        if self._ahead and query == self._request.topic:
            return self._ahead.result()
        limit = self._request.effort.pages_a_query
        leads = [lead for server in self._servers for lead in self._search_server(server, query, limit)]
        if not self._servers or web_providers(self._request.search):
            leads += leads_from(self._web, query, self._request)
        return tuple(leads)

    def _search_server(self, server: "Connection", query: str, limit: int) -> Iterator[Lead]:
        """An answer cannot be fetched again, so it is kept at once as a page that has been read."""
        from rumbo.sources.outside_servers.searching import search

        for passages in search(server, query, limit):
            first, ids = passages[0], tuple(each.id for each in passages)
            address = f"{first.source}#{blake2b(''.join(ids).encode(), digest_size=4).hexdigest()}"
            self.keep(passages)
            self._pages.put({address: Page(ids)})
            yield Lead(address, first.title, first.text[:_SNIPPET])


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
