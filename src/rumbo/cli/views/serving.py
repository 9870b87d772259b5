"""The server in the terminal: it says where it listens, then stays quiet."""

from urllib.parse import urlsplit

from click import echo
from click.exceptions import Exit

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.web.serve_command import ON_LISTENING, Listening


def conduct(call: Call) -> None:
    def announce(listening: Listening) -> None:
        if call.screen.as_json:
            call.screen.json(listening)
        else:
            _show(listening, call.screen)
        host = call.arguments.get("host")
        if host and not _stays_here(host) and urlsplit(listening.link).scheme != "https":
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


def _show(listening: Listening, screen: Screen) -> None:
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


def _stays_here(host: str) -> bool:
    return host in ("localhost", "::1") or host.startswith("127.")
