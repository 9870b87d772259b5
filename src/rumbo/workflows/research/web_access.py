"""Opens the web search and the MCP servers that a request may use."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rumbo.errors import RumboError
from rumbo.settings import Settings
from rumbo.sources.mcp_client import servers_to_search, web_providers
from rumbo.workflows.research.request import ResearchRequest

if TYPE_CHECKING:
    from rumbo.sources.mcp_client.connection import Connection
    from rumbo.sources.web import Web


@dataclass(frozen=True)
class WebResult:
    """A search result."""

    url: str
    title: str
    snippet: str


def web_results(web: "Web", query: str, request: ResearchRequest) -> tuple[WebResult, ...]:
    return tuple(
        WebResult(each.url, each.title, each.snippet) for each in web.search(query, request.effort.pages_a_query)
    )


def open_web(settings: Settings, request: ResearchRequest) -> "Web":
    """Touches no network; raises if the provider or a domain is not usable."""
    from rumbo.sources.web import Web, WebOptions

    options = WebOptions(
        provider=web_providers(request.search),
        language=request.language,
        allow=request.allow,
        block=request.block,
        since=request.since,
    )
    return Web(settings, options)


def open_servers(settings: Settings, request: ResearchRequest, resources: ExitStack) -> list["Connection"]:
    """The outside MCP servers among the search providers. Each is started by its first query."""
    if not (servers := servers_to_search(settings, request.search)):
        return []
    from rumbo.sources.mcp_client.connection import Connection

    connections = (Connection(name, server, settings.folder()) for name, server in servers.items())
    return [resources.enter_context(closing(each)) for each in connections]


def require_usable(settings: Settings, request: ResearchRequest) -> None:
    from rumbo.sources.web.addresses import parse_url
    from rumbo.sources.web.errors import WebError

    servers_to_search(settings, request.search)
    with open_web(settings, request):
        for url in request.urls:
            try:
                parse_url(url)
            except WebError as error:
                raise RumboError("bad_url", f"{url}: {error.reason.en}", f"{url}: {error.reason.es}") from None
