"""The `serve` command."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated

from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace


@dataclass(frozen=True)
class Listening:
    """`token` is the owner's, for the API. `link` signs a browser in, once."""

    url: str
    token: str
    link: str


ON_LISTENING = ContextVar[Callable[[Listening], None]]("on_listening")


@operation(
    "serve",
    Effect.WRITES,
    "Serve the web app, its API and MCP until you stop it. The link that it prints signs you in.",
    "Sirve la aplicación web, su API y MCP hasta que lo detengas. El enlace que muestra inicia tu sesión.",
    served=False,
)
def serve(
    workspace: Workspace,
    *,
    host: Annotated[
        str, About("The address to listen on (127.0.0.1)", "La dirección en la que escucha (127.0.0.1)", metavar="H")
    ] = "127.0.0.1",
    port: Annotated[
        int, About("The port (8765); 0 for any free one", "El puerto (8765); 0 para cualquiera libre")
    ] = 8765,
    public_url: Annotated[
        str | None,
        About("The address that people type, behind a proxy", "La dirección pública, tras un proxy", metavar="URL"),
    ] = None,
) -> None:
    from rumbo.web.server import run_server

    if public_url:
        workspace = workspace.with_settings(public_url=public_url)
    announce = ON_LISTENING.get()
    run_server(workspace, host, port, lambda url, token, link: announce(Listening(url, token, link)))
