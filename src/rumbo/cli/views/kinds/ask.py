"""A turn of the assistant in the terminal: its text while it streams, then the checked answer and its changes."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rumbo.assistant.streaming import StreamedText
from rumbo.assistant.turn import Turn
from rumbo.cli.screen import Screen, printable
from rumbo.cli.views.kinds import RunView
from rumbo.cli.views.outcomes import show_changes, show_readings
from rumbo.messages import current_language, say
from rumbo.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console, RenderableType, RenderResult


_LINES_SPARED = 8


class TurnView(RunView[Turn]):
    def show_plan(self, run: Turn, screen: Screen) -> None:
        assert run.plan
        show_answer(run.answer, screen)
        screen.line()
        show_readings(run.readings, screen)
        show_changes(run.plan.changes, screen, most=None)
        _listed("→", run.plan.memories, screen)
        _listed("→", [f"{c.tool} {json.dumps(c.arguments, ensure_ascii=False)}" for c in run.plan.calls], screen)
        _show_warnings(run, screen)
        screen.line((say("Why it asks: ", "Por qué pregunta: "), "yellow"), " ".join(run.plan.reasons))

    def show_result(self, run: Turn, screen: Screen) -> None:
        show_answer(run.answer, screen)
        if run.changes or run.remembered or run.actions or run.runs:
            screen.line()
        show_readings(run.readings, screen)
        show_changes(run.changes, screen)
        _listed("✓", [*run.remembered, *run.actions], screen)
        _show_warnings(run, screen)
        for started in run.runs:
            screen.line(say("Its plan is yours to approve: ", "Su plan lo apruebas tú: "), f"rumbo runs show {started}")
        if run.change:
            en, es = f"Saved as {run.change}. To undo it:", f"Guardado como {run.change}. Para deshacerlo:"
            screen.line((f"{say(en, es)} rumbo undo {run.change}", "dim"))

    def show_next(self, run: Turn, screen: Screen) -> None:
        if run.status not in ("done", "awaiting_approval"):
            self.show_result(run, screen)


def _listed(sign: str, lines: Sequence[str], screen: Screen) -> None:
    for line in lines:
        screen.line((sign, "green"), " ", line)


def _show_warnings(run: Turn, screen: Screen) -> None:
    for warning in run.warnings:
        screen.warn(f"! {warning.message}")


VIEW = TurnView()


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


class TurnProgress:
    """Hears a turn's progress. On a terminal it draws the text so far, which the checked answer then replaces."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._language = current_language()
        self.is_live = not screen.as_json and sys.stdout.isatty()
        self._text = ""
        self._doing: dict[str, str] = {}

    def update(self, progress: Progress) -> None:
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
    def displayed(self) -> Iterator[None]:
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
