"""What a run has found and read on the web."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from hashlib import blake2b
from typing import TYPE_CHECKING

from rumbo.errors import RumboError
from rumbo.runs.context import RunContext
from rumbo.sources.index.entry import make_entry
from rumbo.sources.once import Once
from rumbo.sources.outside_servers.configuration import web_providers
from rumbo.sources.passage import Passage, Unreadable
from rumbo.sources.passage_set import PassageSet
from rumbo.workflows.research.kept_passages import KeptPassages
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.web_access import Lead, leads_from, open_servers, open_web

if TYPE_CHECKING:
    from rumbo.sources.outside_servers.connection import Connection

_SNIPPET = 300


@dataclass(frozen=True)
class Page:
    passages: tuple[str, ...] = ()
    failure: Unreadable | None = None
    is_temporary: bool = False
    links: tuple[Lead, ...] = ()


class WebShelf:
    """What the web answered is kept with the run, so a resumed section reads what it read before.

    A refresh starts a new `reading`, and asks again.
    """

    def __init__(
        self,
        context: RunContext,
        request: Request,
        passages: KeptPassages,
        reading: int,
        resources: ExitStack,
        may_search: bool,
    ) -> None:
        self._may_search = may_search
        self._settings = context.settings
        self._request = request
        self._passages = passages
        self._leads = context.artifacts(f"search/{reading}", tuple[Lead, ...])
        self._pages = context.artifacts(f"page/{reading}", Page)
        self._sets: dict[tuple[str, ...], PassageSet] = {}
        self._entry_of = cache(make_entry)
        self._tried: set[str] = set()
        self._searches: Once[tuple[Lead, ...]] = Once()
        if request.web or request.urls:
            self._web = resources.enter_context(open_web(context.settings, request))
        self._servers = open_servers(context.settings, request, resources)

    def search(self, queries: Sequence[str]) -> tuple[list[Lead], RumboError | None]:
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

    def first_leads(self) -> list[Lead]:
        """What the web has on the topic as the user typed it."""
        leads, error = self.search([self._request.topic] if self._request.web else [])
        if error and not self._request.docs:
            raise error
        return leads

    def read(self, urls: Sequence[str]) -> Page:
        """The pages' passages, as one."""
        pages = self._pages.some(urls)
        if unread := [url for url in urls if url not in pages or (pages[url].is_temporary and url not in self._tried)]:
            self._tried.update(unread)
            reading = self._web.read(unread)
            self._passages.keep(reading.passages)
            links = {url: tuple(Lead(to, text, "") for to, text in some.items()) for url, some in reading.links.items()}
            new = {url: Page(tuple(each.id for each in its), links=links[url]) for url, its in reading.by_url.items()}
            failed = [url for url in dict.fromkeys(unread) if url not in new]
            for url, each in zip(failed, reading.unreadable, strict=True):
                new[url] = Page((), Unreadable(each.source, each.reason), is_temporary=each.cause == "unreachable")
            self._pages.put(new)
            pages |= new
        return Page(tuple(id for url in urls for id in pages[url].passages))

    @property
    def takes_any_query(self) -> bool:
        """Whether a model that has read the sources may choose what is sent out: only if none of them is private.

        What one outside server answered may be, and so must not reach another service.
        """
        services = len(self._servers) + bool(not self._servers or web_providers(self._request.search))
        return self._may_search and self._request.web and not self._request.docs and services == 1

    def has_read(self, url: str) -> bool:
        return self._pages.get(url) is not None

    def open(self, url: str) -> list[Passage]:
        ids = self.read([url]).passages
        if (page := self._pages.get(url)) and page.failure:
            raise RumboError("unreadable", page.failure.reason.en, page.failure.reason.es)
        return list(self._passages.stored(ids).values())

    def passages_of(self, source: str) -> list[Passage]:
        """Those read so far of a page, or of a server's document."""
        page = self._pages.get(source)
        ids = [id for each in ([page] if page else self._pages.all().values()) for id in each.passages]
        return [each for each in self._passages.stored(ids).values() if page or each.source == source]

    def links_of(self, url: str) -> tuple[Lead, ...]:
        """None beside private sources: which links are followed could spell out what those say."""
        page = self._pages.get(url)
        return page.links if page and self.takes_any_query else ()

    def holding(self, urls: Sequence[str]) -> list[PassageSet]:
        """The user's own pages and these, to search. Empty if none could be read."""
        ids = self.read([*self._request.urls, *urls]).passages
        if ids and ids not in self._sets:
            self._sets[ids] = PassageSet(list(self._passages.stored(ids).values()), self._settings, self._entry_of)
        return [self._sets[ids]] if ids else []

    def require_some(self, urls: Sequence[str]) -> None:
        """Reads the pages. With no documents, none of them answering is an outage and not a lack of sources."""
        if self.read(urls).passages or self._request.docs:
            return
        for page in self._pages.some(urls).values():
            if page.failure and page.is_temporary:
                url, reason = page.failure.source, page.failure.reason
                raise RumboError(
                    "search_failed",
                    f"None of the pages found could be read. For example, {url}: {reason.en}",
                    f"No se pudo leer ninguna de las páginas halladas. Por ejemplo, {url}: {reason.es}",
                )

    def answers_from(self, source: str) -> list[str]:
        """The ids of the passages that an outside MCP server has given for one of its documents."""
        pages = [page for address, page in self._pages.all().items() if address.startswith(f"{source}#")]
        return [id for page in pages for id in page.passages]

    def queries(self) -> list[str]:
        return sorted(self._leads.all())

    def pages_read(self) -> int:
        return len({page.passages for page in self._pages.all().values() if page.passages})

    def unreadable(self) -> list[Unreadable]:
        """Pages that the user named. A search result that would not open is no loss to report."""
        return [page.failure for page in self._pages.some(self._request.urls).values() if page.failure]

    def _search_once(self, query: str) -> tuple[Lead, ...]:
        return self._searches.get(query, partial(self._search, query))

    def _search(self, query: str) -> tuple[Lead, ...]:
        """Outside MCP servers are asked here and nowhere else, so they get only what the web may get."""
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
            self._passages.keep(passages)
            self._pages.put({address: Page(ids)})
            yield Lead(address, first.title, first.text[:_SNIPPET])
