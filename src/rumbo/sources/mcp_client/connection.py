"""Calls one external MCP server from synchronous code, and turns its search results into passages."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from os.path import expandvars
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from rumbo.errors import RumboError
from rumbo.messages import one_line
from rumbo.sources.mcp_client import SCHEME, ServerConfig
from rumbo.sources.passage import Passage
from rumbo.sources.readers import read_document
from rumbo.sources.splitting import split_into_passages

T = TypeVar("T")

_MOST_TOOLS = 500

_TEXT_KEYS = ("text", "content", "body", "snippet", "excerpt", "summary", "description")
_TITLE_KEYS = ("title", "name", "path", "url", "id")
_LONGEST_ANSWER = 1_000_000
_LONGEST_TITLE = 100
_DEEPEST_LIST = 3


class Connection:
    """Connects on first use. Safe to use from several threads."""

    def __init__(self, name: str, server: ServerConfig, home: Path) -> None:
        self.name = name
        self.server = server
        self._home = home
        self._lock = Lock()
        self._resources = ExitStack()
        self._open: tuple[BlockingPortal, Client] | None = None

    def tools(self) -> list[types.Tool]:
        async def every_page(client: Client) -> list[types.Tool]:
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor and len(tools) < _MOST_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            return tools[:_MOST_TOOLS]

        return self._ask(every_page)

    def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        return self._ask(lambda client: client.call_tool(tool, arguments))

    def close(self) -> None:
        with self._lock, suppress(Exception):  # A server that died has nothing left to say.
            self._open = None
            self._resources.close()

    def _ask(self, question: Callable[[Client], Awaitable[T]]) -> T:
        async def in_time(client: Client) -> T:
            with anyio.fail_after(self.server.timeout):
                return await question(client)

        with self._explained():
            with self._lock:
                if not self._open:
                    with ExitStack() as opening:
                        portal = opening.enter_context(start_blocking_portal())
                        self._open = portal, opening.enter_context(portal.wrap_async_context_manager(self._client()))
                        self._resources = opening.pop_all()
                portal, client = self._open
            return portal.call(in_time, client)

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        server = self.server
        with anyio.fail_after(server.timeout) as deadline:
            async with AsyncExitStack() as stack:
                if server.command:
                    env = {name: expandvars(value) for name, value in server.env.items()}
                    process = StdioServerParameters(command=server.command, args=server.args, env=env, cwd=self._home)
                    unheard = stack.enter_context(open(os.devnull, "w"))  # noqa: PTH123, SIM115
                    transport: Any = stdio_client(process, unheard)
                else:
                    headers = {name: expandvars(value) for name, value in server.headers.items()}
                    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=server.timeout))
                    transport = streamable_http_client(
                        server.url or "", http_client=http, keep_open_on_network_error=True
                    )
                client = await stack.enter_async_context(Client(transport))
                deadline.deadline = float("inf")
                yield client

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            # Other errors may quote an address or a header, and so a secret.
            fault = str(cause)[:200] if isinstance(cause, MCPError | FileNotFoundError) else type(cause).__name__
            raise RumboError(
                "mcp_unavailable",
                f"The MCP server “{self.name}” failed ({fault}). Check it under mcp_servers in config.toml.",
                f"Falló el servidor MCP «{self.name}» ({fault}). Revísalo en mcp_servers, en config.toml.",
            ) from None


def texts_of(result: types.CallToolResult) -> list[str]:
    """Its text blocks, resources and links or, with none, its structured content. Images and audio are left out."""
    texts = []
    for block in result.content:
        if isinstance(block, types.TextContent):
            texts.append(block.text)
        elif isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
            texts.append(block.resource.text)
        elif isinstance(block, types.ResourceLink):
            texts.append(f"{block.name}: {block.uri}")
    return texts or ([json.dumps(result.structured_content, ensure_ascii=False)] if result.structured_content else [])


def search(connection: Connection, query: str, limit: int) -> list[list[Passage]]:
    """The passages of each answer, best first."""
    name, how = connection.name, connection.server.search
    assert how
    result = connection.call(how.tool, {**how.arguments, how.query: query})
    texts = texts_of(result)
    if result.is_error:
        why = " ".join(" ".join(texts).split())[:200]
        raise RumboError(
            "mcp_unavailable",
            f"The MCP server “{name}” refused the search: {why}",
            f"El servidor MCP «{name}» rechazó la búsqueda: {why}",
        )
    answers = (answer for text in texts for answer in _answers(text))
    return list(islice(filter(None, (_passages(name, *answer) for answer in answers)), limit))


def _answers(text: str) -> list[tuple[str, str]]:
    """Titles and texts. Servers answer in prose, or in JSON with a record for each result."""
    try:
        return list(_records(json.loads(text), _DEEPEST_LIST))
    except (ValueError, RecursionError):
        return [("", text)]


def _records(value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield "", value
    elif isinstance(value, dict) and (text := _first(value, _TEXT_KEYS)):
        yield _first(value, _TITLE_KEYS), text
    elif isinstance(value, dict | list) and depth:
        inner = [each for each in value.values() if isinstance(each, dict | list)] if isinstance(value, dict) else value
        for each in inner:
            yield from _records(each, depth - 1)


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((record[key] for key in keys if isinstance(record.get(key), str) and record[key].strip()), "")


def _passages(server: str, title: str, text: str) -> list[Passage]:
    """The source is the server, and never an address that it mentions: Rumbo has not read that page."""
    with suppress(RumboError):
        document = read_document(text[:_LONGEST_ANSWER].encode(errors="replace"), f"{server}.md", charset="utf-8")
        title = one_line(title or document.title)[:_LONGEST_TITLE]
        return split_into_passages(replace(document, title=title), f"{SCHEME}{server}/{title}")
    return []
