"""The terminal. Text given to it is shown as text: never as markup, never as escape codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import click
import msgspec

from rumbo.messages import Message, say
from rumbo.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

    from rumbo.cli.live import LiveProgress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

YES = ("y", "yes", "s", "si", "sí", "ok", "vale")

Span = str | tuple[str, str]
"""Plain text, or text with a rich style."""


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


class Screen:
    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.has_asked = False
        self._live: LiveProgress | None = None

    @property
    def can_ask(self) -> bool:
        return not self.as_json and sys.stdin.isatty() and sys.stdout.isatty()

    @cached_property
    def console(self) -> "Console":
        return _console(stderr=False)

    def json(self, value: object) -> None:
        click.echo(msgspec.json.encode(value, enc_hook=str))

    def line(self, *spans: Span, indent: int = 0) -> None:
        """One line, wrapped to the terminal's width."""
        styled = [(printable(s), "") if isinstance(s, str) else (printable(s[0]), s[1]) for s in spans]
        if not spans or not sys.stdout.isatty():
            click.echo(" " * indent + "".join(text for text, _ in styled))
            return
        from rich.padding import Padding
        from rich.text import Text

        self.console.print(Padding(Text.assemble(*styled), (0, 0, 0, indent), expand=False))

    def note(self, text: str, colour: str | None = None) -> None:
        """A line on standard error, which is not part of the result."""
        click.secho(printable(text), fg=colour, err=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Span]]) -> None:
        from rumbo.cli.table import lay_out

        click.echo("\n".join(lay_out(headings, rows)))

    def ask(self, question: str, default: str = "") -> str:
        self.has_asked = True
        return str(click.prompt(printable(question), default=default, show_default=bool(default))).strip()

    def confirm(self, question: str) -> bool:
        return self.ask(f"{question} {say('[y/N]', '[s/N]')}").lower().strip(".!¡") in YES

    def progress(self, progress: Progress) -> None:
        if self._live is None:
            from rumbo.cli.live import LiveProgress

            self._live = LiveProgress(_console(stderr=True))
        self._live.show(progress)

    def end_progress(self) -> None:
        if self._live:
            self._live.close()
            self._live = None

    def warn(self, message: Message | str) -> None:
        self.note(str(message), "yellow")


def _console(stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
