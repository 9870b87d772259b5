"""Terminal output: lines, tables, prompts and progress. Text is shown as text, never as markup or escape codes."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TextIO

import click
import msgspec

from rumbo.messages import Message, current_language, cut_short, say
from rumbo.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")

YES = ("y", "yes", "s", "si", "sí", "ok", "vale")

Span = str | tuple[str, str]
"""Plain text, or text with a rich style."""


class Column(NamedTuple):
    """`styles` has each text's: "bold", "dim", a colour name or nothing. They are read only for a terminal."""

    heading: str
    texts: Sequence[str]
    styles: Iterable[str] = repeat("")


_NARROWEST = 12

# Counts and spending change with every call, and a log would get thousands of lines.
_SECONDS_BETWEEN_LINES = 10


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def is_utf8(stream: TextIO) -> bool:
    return codecs.lookup(stream.encoding or "utf-8").name == "utf-8"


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
        data = msgspec.json.encode(value, enc_hook=str)
        if not (data.isascii() or is_utf8(sys.stdout)):  # Escaped, it reads the same in UTF-8 and in any code page.
            from json import dumps

            data = _NOT_ASCII.sub(lambda found: dumps(found[0])[1:-1], data.decode()).encode()
        click.echo(data, nl=False)  # To add the newline, it would copy megabytes.
        click.echo(b"")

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
        click.echo("\n".join(table_lines(headings, rows)))

    def columns(self, columns: Sequence[Column]) -> None:
        """A table of thousands of rows, which is quicker to make by columns."""
        click.echo("\n".join(_lines_of(columns)))

    def ask(self, question: str, default: str = "") -> str:
        self.has_asked = True
        return str(click.prompt(printable(question), default=default, show_default=bool(default))).strip()

    def confirm(self, question: str) -> bool:
        return self.ask(f"{question} {say('[y/N]', '[s/N]')}").lower().strip(".!¡") in YES

    def progress(self, progress: Progress) -> None:
        if self._live is None:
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


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[Span]]) -> Iterator[str]:
    cells = ([(span, "") if isinstance(span, str) else span for span in row] for row in rows)
    columns = zip(headings, *cells, strict=True)
    return _lines_of(
        [Column(heading, [each[0] for each in own], [each[1] for each in own]) for heading, *own in columns]
    )


def _lines_of(columns: Sequence[Column]) -> Iterator[str]:
    """rich's tables take seconds over thousands of rows, so this pads strings itself."""
    texts = [_on_one_line([each.heading, *each.texts]) for each in columns]
    widths = [max(map(len, column)) for column in texts]
    if sys.stdout.isatty():
        import shutil

        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1
        for column, own, width in zip(columns, texts, widths, strict=True):
            styles = chain(["bold"], column.styles)
            own[:] = (_styled(_fitted(text, width), text and style) for text, style in zip(own, styles, strict=False))
    padded = "  ".join(f"%-{width}s" for width in widths)
    return map(str.rstrip, map(padded.__mod__, zip(*texts, strict=True)))


def _on_one_line(texts: list[str]) -> list[str]:
    if "".join(texts).isprintable():
        return texts
    return [text if text.isprintable() else " ".join(printable(text).split()) for text in texts]


def _fitted(text: str, width: int) -> str:
    return cut_short(text, width).ljust(width)


def _styled(text: str, style: str) -> str:
    if style in ("bold", "dim"):
        return click.style(text, bold=style == "bold", dim=style == "dim")
    return click.style(text, fg=style) if style else text


class LiveProgress:
    """Progress on standard error: lines that update in place on a terminal, a plain log elsewhere."""

    def __init__(self, console: "Console") -> None:
        from rich.live import Live
        from rich.spinner import Spinner

        self._console = console
        self._language = current_language()
        self._strands: dict[str, Progress] = {}
        self._logged: dict[str, float] = {}
        self._lock = Lock()
        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(console=console, get_renderable=self._render, transient=True, redirect_stdout=False)
        if console.is_terminal:
            self._live.start()

    def show(self, progress: Progress) -> None:
        with self._lock:
            earlier = self._strands.get(progress.strand)
            self._strands[progress.strand] = progress
            is_new = earlier is None or (earlier.stage != progress.stage and progress.strand != "spending")
            is_due = progress != earlier and monotonic() - self._logged.get(progress.strand, 0) > _SECONDS_BETWEEN_LINES
            if self._console.is_terminal or not (is_new or is_due):
                return
            self._logged[progress.strand] = monotonic()
        count = "" if is_new else _count(progress)
        self._console.print(printable(f"{progress.label}: {progress.stage.in_(self._language)}{count}"), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()

    def _render(self) -> "Table":
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 1))
        with self._lock:
            # Spending stays on the last line, below the sections that it pays for.
            strands = sorted(self._strands.values(), key=lambda each: each.strand == "spending")
        for each in strands:
            table.add_row(
                Text("✓", "green") if each.finished else " " if each.strand == "spending" else self._spinner,
                Text(printable(each.label)[:60]),
                Text(printable(each.stage.in_(self._language)) + _count(each), "dim"),
            )
        return table


def _count(progress: Progress) -> str:
    return f" {progress.done}/{progress.total}" if progress.total else ""
