"""A SearXNG server: https://docs.searxng.org/dev/search_api.html"""

from base64 import b64encode
from collections.abc import Iterator

from httpx2 import URL, Response
from msgspec import Struct, field

from rumbo.errors import RumboError
from rumbo.settings import Settings
from rumbo.sources.web.addresses import parse_url
from rumbo.sources.web.errors import WebError
from rumbo.sources.web.providers import Query, SearchResult
from rumbo.sources.web.providers.service import LastingError, Service, decode, too_many

_MAX_PAGES = 3
# Its engines give ten results a page each, so a shorter page is the last.
_FULL_PAGE = 10


class _Result(Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published: str | None = field(name="publishedDate", default=None)


class _Page(Struct):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = field(default_factory=list)


class SearXNG(Service):
    at_once = 16

    def __init__(self, settings: Settings) -> None:
        typed = (settings.searxng_url or "").strip()
        typed = typed if "://" in typed else f"http://{typed}"
        try:
            url = parse_url(typed)
        except WebError:
            raise RumboError(
                "bad_setting",
                "SearXNG needs its server's address. Set RUMBO_SEARXNG_URL, as in http://localhost:8888.",
                "SearXNG necesita la dirección de su servidor. Indícala en RUMBO_SEARXNG_URL, "
                "por ejemplo http://localhost:8888.",
            ) from None
        self.endpoint = f"{url.copy_with(query=None)}".rstrip("/").removesuffix("/search") + "/search"
        super().__init__(settings)
        if (login := URL(typed)).userinfo:
            credentials = b64encode(f"{login.username}:{login.password}".encode()).decode()
            self.headers["Authorization"] = f"Basic {credentials}"

    def search(self, query: Query) -> Iterator[SearchResult]:
        params = {
            "q": query.with_sites(),
            "format": "json",
            "language": f"{query.language}-{query.country}" if query.country else query.language,
            "time_range": query.period({"day": 1, "month": 30, "year": 365}),
        }
        for number in range(1, _MAX_PAGES + 1):
            page = decode(self.ask(params | {"pageno": number}), _Page)
            if not page.results and page.unresponsive_engines:
                engines = ", ".join(": ".join(engine) for engine in page.unresponsive_engines)[:300]
                raise WebError("unreachable", f"Its engines failed ({engines}).", f"Fallaron sus motores ({engines}).")
            for result in page.results:
                yield SearchResult(result.url or "", result.title or "", result.content or "", result.published)
            if len(page.results) < _FULL_PAGE:
                return

    def check(self, reply: Response) -> None:
        if reply.status_code == 403:
            raise LastingError(
                "The server refused JSON (HTTP 403). Add json to search.formats in its settings.yml.",
                "El servidor rechazó el formato JSON (HTTP 403). Añade json a search.formats en su settings.yml.",
            )
        if reply.is_redirect or reply.status_code in (401, 404):
            raise LastingError(
                f"Nothing searches at that address (HTTP {reply.status_code}). Check RUMBO_SEARXNG_URL.",
                f"No hay buscador en esa dirección (HTTP {reply.status_code}). Revisa RUMBO_SEARXNG_URL.",
            )

    def explain(self, status: int) -> WebError:
        if status == 429:  # Its limiter gives this to every client that is not a browser.
            return too_many(
                "If its limiter is on, add this computer to pass_ip in its limiter.toml.",
                "Si tiene activado el limitador, añade este equipo a pass_ip en su limiter.toml.",
            )
        return super().explain(status)
