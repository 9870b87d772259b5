"""A report in the terminal: its Markdown, styled where there is a screen."""

import sys
from collections.abc import Callable
from functools import partial

import click

from rumbo.cli.screen import Screen, printable
from rumbo.report.structure import Report

_WIDEST = 100


def show_report(report: Report, screen: Screen) -> None:
    from rumbo.report.markdown import render_markdown

    _show_markdown(partial(render_markdown, report), screen)


def show_answer(answer: Report, screen: Screen) -> None:
    from rumbo.report.markdown import answer_markdown

    _show_markdown(lambda _: answer_markdown(answer), screen)


def _show_markdown(for_width: Callable[[int | None], str], screen: Screen) -> None:
    if sys.stdout.isatty():
        from rumbo.cli.markdown import FoldingMarkdown

        width = min(screen.console.width, _WIDEST)
        screen.console.print(FoldingMarkdown(printable(for_width(width)), hyperlinks=False), width=width)
    else:
        click.echo(printable(for_width(None)).rstrip())
