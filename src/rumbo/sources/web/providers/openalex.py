"""OpenAlex's scholarly works: https://developers.openalex.org/api-reference"""

import os

from httpx2 import Response
from msgspec import Struct

from rumbo.settings import Settings
from rumbo.sources.web.errors import WebError
from rumbo.sources.web.providers import Query, SearchResult
from rumbo.sources.web.providers.service import Service, decode, quota_spent, read_key, too_many, wrong_key
from rumbo.sources.web.rate_limit import retry_wait

_KEY = "OPENALEX_API_KEY"


class _Location(Struct):
    pdf_url: str | None = None
    landing_page_url: str | None = None


class _Work(Struct):
    id: str
    doi: str | None = None
    display_name: str | None = None
    publication_date: str | None = None
    best_oa_location: _Location | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None


class _Page(Struct):
    results: list[_Work]


class OpenAlex(Service):
    endpoint = "https://api.openalex.org/works"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # It answers without a key, on a smaller daily allowance.
        self._key = read_key(_KEY) if os.environ.get(_KEY, "").strip() else None

    def search(self, query: Query) -> list[SearchResult]:
        if not (keywords := query.keywords(400)):
            return []
        filters = ["is_retracted:false", *([f"from_publication_date:{query.since}"] if query.since else [])]
        params = {
            "search": " ".join(keywords),
            "filter": ",".join(filters),
            "per_page": min(max(query.limit, 25), 100),
            "select": ",".join(_Work.__struct_fields__),
            "api_key": self._key,
        }
        return [_result(work) for work in decode(self.ask(params), _Page).results]

    def check(self, reply: Response) -> None:
        if reply.status_code == 401:
            raise wrong_key(_KEY)
        # A burst gets 429 too, with some of the day's allowance left.
        if reply.status_code == 429 and reply.headers.get("X-RateLimit-Remaining") == "0":
            raise quota_spent()

    def explain(self, status: int) -> WebError:
        if status == 429 and not self._key:
            return too_many(f"A free key in {_KEY} allows more.", f"Una clave gratuita en {_KEY} permite más.")
        return super().explain(status)

    def wait_for(self, reply: Response, attempt: int) -> float | None:
        # Here 403 also means "slow down".
        if reply.status_code == 403:
            return retry_wait(reply, attempt)
        return super().wait_for(reply, attempt)


def _result(work: _Work) -> SearchResult:
    index = work.abstract_inverted_index or {}
    abstract = " ".join(word for _, word in sorted((at, word) for word, places in index.items() for at in places))
    free = work.best_oa_location or _Location()
    url = free.pdf_url or free.landing_page_url or work.doi or work.id
    return SearchResult(url, work.display_name or "", abstract, work.publication_date, abstract)
