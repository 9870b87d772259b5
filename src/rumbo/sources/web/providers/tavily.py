"""Tavily: https://docs.tavily.com/documentation/api-reference/endpoint/search"""

from babel import Locale
from httpx2 import Response
from msgspec import Struct

from rumbo.settings import Settings
from rumbo.sources.web.errors import WebError
from rumbo.sources.web.providers import Query, SearchResult
from rumbo.sources.web.providers.service import Service, decode, quota_spent, read_key, wrong_key

_KEY = "TAVILY_API_KEY"
_OWN_COUNTRY_NAMES = {
    "BA": "bosnia and herzegovina",
    "CG": "congo",
    "CZ": "czech republic",
    "MM": "myanmar",
    "TR": "turkey",
    "TT": "trinidad and tobago",
}


class _Result(Struct):
    url: str
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Page(Struct):
    results: list[_Result]


class _BadRequestError(WebError):
    pass


class Tavily(Service):
    endpoint = "https://api.tavily.com/search"
    at_once = 8

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.headers["Authorization"] = f"Bearer {read_key(_KEY)}"

    def search(self, query: Query) -> list[SearchResult]:
        body = {
            "query": query.clipped(400, words=400),
            "max_results": min(query.limit, 20),
            "search_depth": "basic",
            "start_date": query.since and query.since.isoformat(),
            "include_domains": query.allow if 0 < len(query.allow) <= 300 else None,
            "exclude_domains": query.block[:150] or None,
        }
        hints = {
            "country": _country_name(query.country) if query.country else None,
            "language": query.language,
            "include_domains_mode": "restrict" if body["include_domains"] else None,
            "include_published_date": True,
        }
        try:
            reply = self.ask(json=body | hints)
        except _BadRequestError:
            reply = self.ask(json=body)  # It knows only some countries.
        return [
            SearchResult(result.url, result.title or "", result.content or "", result.published_date)
            for result in decode(reply, _Page).results
        ]

    def check(self, reply: Response) -> None:
        if reply.status_code == 400:
            raise _BadRequestError(
                "refused", "The query was rejected (HTTP 400).", "La consulta fue rechazada (HTTP 400)."
            )
        if reply.status_code in (401, 403):
            raise wrong_key(_KEY)
        if reply.status_code in (432, 433):
            raise quota_spent()


def _country_name(code: str) -> str | None:
    return _OWN_COUNTRY_NAMES.get(code) or Locale("en").territories.get(code, "").lower() or None
