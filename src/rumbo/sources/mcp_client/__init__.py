"""The MCP servers that the user configures in the `mcp_servers` setting, for the assistant and for research."""

import re
from typing import Literal

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.settings import Amount, Settings

SCHEME = "mcp:"
"""How a server is named among search providers, and in the source of its passages."""


class SearchTool(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The tool that research sends its queries to, under the name `query`, with any fixed `arguments`."""

    tool: str
    query: str = "query"
    arguments: dict[str, object] = {}


class ServerConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`local` is the user's word that nothing sent to it leaves the machine. `shared` opens it to members."""

    type: Literal["stdio", "http"] | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    url: str | None = None
    headers: dict[str, str] = {}
    timeout: Amount = 60
    local: bool = False
    shared: bool = False
    search: SearchTool | None = None

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("command / url")


def configured_servers(settings: Settings) -> dict[str, ServerConfig]:
    servers = {}
    for name, given in settings.mcp_servers.items():
        try:
            if not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name):
                raise msgspec.ValidationError("A-Z a-z 0-9 - _")
            servers[name] = msgspec.convert(given, ServerConfig)
        except msgspec.ValidationError as error:
            raise RumboError(
                "bad_setting",
                f"The MCP server “{name}” is not valid ({error}). In {settings.config_file}, "
                "give it a plain name and either a command or a url.",
                f"El servidor MCP «{name}» no es válido ({cause_of(error).es}). En {settings.config_file}, "
                "ponle un nombre sencillo y, o bien command, o bien url.",
            ) from None
    return servers


def servers_to_search(settings: Settings, providers: str | None) -> dict[str, ServerConfig]:
    """Those named in a list of search providers, such as "mcp:wiki,brave"."""
    names = [each[len(SCHEME) :] for each in _listed(providers) if each.lower().startswith(SCHEME)]
    servers = configured_servers(settings) if names else {}
    for name in names:
        if name not in servers or not servers[name].search:
            raise RumboError(
                "unknown_provider",
                f"There is no MCP server “{name}” to search. In config.toml, give mcp_servers.{name} "
                'a command or a url, and search = { tool = "…" }.',
                f"No hay ningún servidor MCP «{name}» en el que buscar. En config.toml, indica en mcp_servers.{name} "
                'command o url, y search = { tool = "…" }.',
            )
    return {name: servers[name] for name in names}


def web_providers(providers: str | None) -> str:
    """The others in that list."""
    return ",".join(each for each in _listed(providers) if not each.lower().startswith(SCHEME))


def require_shared(settings: Settings, providers: str) -> None:
    """A server acts with its owner's credentials, so members need the owner's leave."""
    for name, server in servers_to_search(settings, providers).items():
        if not server.shared:
            raise RumboError(
                "forbidden",
                f"Only an owner can use the MCP server “{name}”. Ask one to set shared = true on it.",
                f"Solo quien administra Rumbo puede usar el servidor MCP «{name}». Pídele que indique shared = true.",
            )


def _listed(providers: str | None) -> list[str]:
    return (providers or "").replace(",", " ").split()
