"""A report in the terminal: its Markdown, styled where there is a screen."""

import sys

import click

from rumbo.cli.screen import Screen, printable
from rumbo.report.structure import Report

_WIDEST = 100


def show_report(report: Report, screen: Screen) -> None:
    from rumbo.report.markdown import render_markdown

    text = printable(render_markdown(report)).rstrip()
    if sys.stdout.isatty():
        from rich.markdown import Markdown

        screen.console.print(Markdown(text, hyperlinks=False), width=min(screen.console.width, _WIDEST))
    else:
        click.echo(text)
