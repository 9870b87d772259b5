"""The commands that run until they are stopped. Whatever address a page gives them, they listen on loopback."""

import os
import signal
from threading import Thread

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal

from rumbo.web import server as web_server

ON_LOOPBACK = ("--host", "127.0.0.1", "--port", "0")


def serve_for_one_visit(cli, monkeypatch, arguments):
    """`rumbo serve`, in this process, stopped once it has answered for its health."""
    statuses = []

    class Visited(web_server.Server):
        async def startup(self, sockets):
            await super().startup(sockets)
            Thread(target=self.visit, args=sockets[0].getsockname()).start()

        def visit(self, host, port):
            try:
                statuses.append(httpx2.get(f"http://{host}:{port}/health", trust_env=False, timeout=60).status_code)
            finally:
                self.should_exit = True

    on_termination = signal.getsignal(signal.SIGTERM)
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(web_server, "Server", Visited)
        outcome = cli(*arguments, *ON_LOOPBACK)
    signal.signal(signal.SIGTERM, on_termination)
    assert statuses == [200], outcome
    return outcome


def call_over_stdio(command, args, tool, **arguments):
    """Starts an MCP server as a client does, and gives the text of one call's result."""

    async def talk():
        server = mcp.StdioServerParameters(command=command, args=list(args), env=dict(os.environ))
        async with mcp.Client(server) as client:
            return await client.call_tool(tool, arguments)

    with start_blocking_portal() as portal:
        result = portal.call(talk)
    assert not result.is_error, result
    return str(result.structured_content)
