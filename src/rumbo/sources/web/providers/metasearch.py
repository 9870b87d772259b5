"""Public search engines, without a key, through the ddgs library."""

from threading import Semaphore

from ddgs import DDGS
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException, TimeoutException

from rumbo.settings import Settings
from rumbo.sources.web.errors import WebError
from rumbo.sources.web.providers import Query, SearchResult
from rumbo.sources.web.transport import timed_out

# These look up one title, whatever the filters, and that one result would hide that the engines had failed.
_ENCYCLOPAEDIAS = ("wikipedia", "grokipedia")


class Metasearch:
    def __init__(self, settings: Settings) -> None:
        # The engines shut out a client that comes in bursts.
        self._turns = Semaphore(3)

    def search(self, query: Query) -> list[SearchResult]:
        country = query.country or ("ES" if query.language == "es" else "US")
        try:
            with self._turns:
                # Its engines keep state while they search, so each query has its own.
                found = DDGS().text(
                    query.with_sites(),
                    region=f"{'uk' if country == 'GB' else country.lower()}-{query.language}",
                    timelimit=query.period({"d": 1, "w": 7, "m": 30, "y": 365}),
                    backend=",".join(name for name in ENGINES["text"] if name not in _ENCYCLOPAEDIAS),
                    max_results=max(query.limit, 10),
                )
        except TimeoutException:
            raise timed_out() from None
        except DDGSException as error:
            if str(error).startswith("No results"):
                return []
            raise WebError(
                "unreachable", "No search engine could be reached.", "No se pudo llegar a ningún buscador."
            ) from None
        return [SearchResult(result["href"], result["title"], result["body"]) for result in found]
