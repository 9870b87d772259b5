"""The commands that run until they are stopped: `serve`, `mcp` and `worker`."""

import signal
import sys
from datetime import datetime
from urllib.parse import urlsplit

from click import echo
from click.exceptions import Exit

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.progress import Progress
from rumbo.web.serve_command import ON_LISTENING, Listening


def execute(call: Call) -> object:
    return {"serve": _run_web_server, "mcp": _run_mcp_server, "worker": _run_worker}[call.operation.name](call)


def _run_web_server(call: Call) -> None:
    """Says where it listens, then stays quiet."""

    def announce(listening: Listening) -> None:
        if call.screen.as_json:
            call.screen.json(listening)
        else:
            _show_address(listening, call.screen)
        host = call.arguments.get("host")
        if host and not _is_loopback(host) and urlsplit(listening.link).scheme != "https":
            call.screen.note(
                say(
                    "Other machines can connect, unencrypted. Put an HTTPS proxy in front, and give --public-url.",
                    "Otros equipos pueden conectarse, sin cifrado. Pon delante un proxy HTTPS e indica --public-url.",
                ),
                "yellow",
            )

    ON_LISTENING.set(announce)
    call.run()
    raise Exit  # Its one result has been printed.


def _show_address(listening: Listening, screen: Screen) -> None:
    screen.line(say("Rumbo is at ", "Rumbo está en "), (listening.url, "bold"))
    screen.line(say("Open this link to sign in. It works once:", "Abre este enlace para entrar. Sirve una sola vez:"))
    echo(f"\n  {listening.link}\n")  # Never wrapped, so that it can be clicked.
    screen.line(
        (
            say(
                "Ctrl-C stops it. Runs go on at the next start.",
                "Ctrl-C lo detiene. Las ejecuciones siguen al volver a arrancar.",
            ),
            "dim",
        )
    )


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")


def _run_mcp_server(call: Call) -> dict[str, str]:
    """Standard output is the protocol's."""
    if sys.stdin.isatty():
        call.screen.note(
            say(
                "Waiting for an MCP client. In its settings, add a server whose command is “rumbo mcp”. Ctrl-D ends.",
                "Esperando a un cliente MCP. En sus ajustes, añade un servidor con la orden «rumbo mcp». Ctrl-D sale.",
            )
        )
    call.run()
    return {}


def serve_mcp(result: object, screen: Screen) -> None:
    """All has been said to the client."""


def _run_worker(call: Call) -> None:
    """Logs a line for each thing that happens."""

    def log(progress: Progress) -> None:
        now = datetime.now(call.workspace.settings.zone)
        call.screen.note(f"{now:%Y-%m-%d %H:%M:%S}  {progress.label}: {progress.stage}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A container's first process has no default for it.
    call.operation.function(call.workspace.varied(on_progress=log))
