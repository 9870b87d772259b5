"""The assistant's words in a terminal: as they are written, and once they have been checked."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rumbo.assistant.streaming import StreamedText
from rumbo.cli.screen import Screen, printable
from rumbo.messages import current_language
from rumbo.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console, RenderableType, RenderResult

_LINES_SPARED = 8


def show_answer(text: str, screen: Screen) -> None:
    if sys.stdout.isatty():
        screen.console.print(_formatted(text))
    else:
        screen.line(text)


def _formatted(text: str) -> "RenderableType":
    """A link shows its address, and what looks like HTML stays text."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    formatted = Markdown("", hyperlinks=False)
    lines = printable(text).replace("\n", "  \n")
    formatted.parsed = MarkdownIt("commonmark", {"html": False}).enable("table").parse(lines)
    return formatted


class Watcher:
    """Hears a turn's progress. On a terminal it draws the text so far, which the checked answer then replaces."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._language = current_language()
        self.is_live = not screen.as_json and sys.stdout.isatty()
        self._text = ""
        self._doing: dict[str, str] = {}

    def hear(self, progress: Progress) -> None:
        if not self.is_live:
            if progress.strand != "spending" and not isinstance(progress, StreamedText):
                self._screen.progress(progress)
        elif isinstance(progress, StreamedText):
            self._text = progress.text
        elif progress.strand != "spending":
            who = "" if progress.strand == "assistant" else f"{progress.label[:40]}: "
            doing = self._doing | {
                progress.strand: "" if progress.finished else who + progress.stage.in_(self._language)
            }
            self._doing = {strand: text for strand, text in doing.items() if text}

    @contextmanager
    def watching(self) -> Iterator[None]:
        if not self.is_live:
            yield
            return
        from rich.live import Live

        self._text, self._doing = "", {"assistant": "…"}
        with Live(self, console=self._screen.console, refresh_per_second=12, transient=True):
            yield

    def __rich_console__(self, console: "Console", options: object) -> "RenderResult":
        from rich.segment import SegmentLines
        from rich.spinner import Spinner
        from rich.text import Text

        if self._text:
            lines = console.render_lines(_formatted(self._text), pad=False)
            yield SegmentLines(lines[-max(console.height - _LINES_SPARED, 1) :], new_lines=True)
        spinner = Spinner("dots", style="cyan")
        spinner.start_time = 0
        for doing in self._doing.values():
            spinner.text = Text(printable(doing), "dim")
            yield spinner.render(console.get_time())
