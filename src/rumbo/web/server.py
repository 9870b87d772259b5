"""Runs the application under uvicorn, with the run queue and a thread that preloads the day's forecast."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple
from ipaddress import ip_address
from threading import Event, Thread
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI

from rumbo.errors import RumboError, cause_of
from rumbo.gc_tuning import tune_for_long_running
from rumbo.operations.accounts import tokens
from rumbo.operations.accounts.lookup import find_account
from rumbo.operations.admin.keys import require_address
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import local_time_of
from rumbo.operations.scheduling.status import status
from rumbo.operations.sync.calendars import forget_closed_calendars
from rumbo.progress import ignore
from rumbo.store.account_tables import FIRST_OWNER
from rumbo.web.application import create_app

_LABEL = "rumbo serve"

_POLL_SECONDS = 10


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, on_started: Callable[[], None]) -> None:
        # No access log: addresses hold what people search for. Streams do not hold up the exit.
        options = {"log_level": "warning", "access_log": False, "server_header": False, "ws": "none"}
        super().__init__(uvicorn.Config(app, timeout_graceful_shutdown=3, timeout_keep_alive=75, **options))  # type: ignore[arg-type]
        self._on_started = on_started

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        tune_for_long_running()
        self._on_started()


def run_server(workspace: Workspace, host: str, port: int, announce: Callable[[str, str, str], None]) -> None:
    """`announce` is given the address, the owner's token and the sign-in link, once requests are accepted."""
    from rumbo.operations.runs.queue import running_queue

    _check_public_url(workspace.settings.public_url)
    workspace.settings.zone  # noqa: B018 - a wrong zone is refused now, and not on every page.
    workspace = workspace.varied(on_progress=ignore)
    with bind(host, port) as listener:
        app = create_app(workspace, host)
        url = _address(listener)
        forget_closed_calendars(workspace)
        owner = find_account(workspace, FIRST_OWNER).id
        tokens.forget_idle_tokens(workspace.db, owner, _LABEL)
        made = tokens.issue_token(workspace.db, owner, _LABEL)
        link = f"{(workspace.settings.public_url or url).rstrip('/')}/sign-in#{made.code}"
        # uvicorn raises the signal again once it has stopped, and the queue has yet to close.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with (
            running_queue(workspace) as workspace.hand_over,
            preloading_forecast(workspace),
            suppress(KeyboardInterrupt),
        ):
            Server(app, lambda: announce(url, made.token, link)).run([listener])


def bind(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host or "127.0.0.1", port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, TypeError) as error:
        en, es = (each.partition(" (while")[0].rstrip(".") for each in astuple(cause_of(error)))
        raise RumboError(
            "cannot_listen",
            f"Cannot listen on {host}:{port} ({en}). If Rumbo is not running there already, try another --port.",
            f"No se puede escuchar en {host}:{port} ({es}). Si Rumbo no está ya ahí, prueba con otro --port.",
        ) from None
    # Connections inherit it. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_public_url(url: str | None) -> None:
    if url:
        require_address(url)
        if urlsplit(url).path.strip("/") or "?" in url or "#" in url:
            raise RumboError(
                "bad_address",
                "Rumbo needs a host name of its own: give --public-url with no path, as https://rumbo.example.org.",
                "Rumbo necesita su propio nombre: indica --public-url sin ruta, como https://rumbo.example.org.",
            )


@contextmanager
def preloading_forecast(workspace: Workspace) -> Iterator[None]:
    """Decodes the records and makes the day's forecast, which later requests only bring up to date."""
    closing = Event()

    def preload() -> None:
        ready_for = None
        while not closing.is_set():
            with suppress(RumboError):  # The page will say what is wrong.
                if (today := local_time_of(workspace).date()) != ready_for:
                    ready_for = today
                    status(workspace, limit=0)
            closing.wait(_POLL_SECONDS)

    Thread(target=preload, name="rumbo-preload", daemon=True).start()
    try:
        yield
    finally:
        closing.set()
