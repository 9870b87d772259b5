"""A report in the terminal: its Markdown, styled where there is a screen."""

import sys

import click

from rumbo.cli.screen import Screen, printable
from rumbo.report.structure import Report

_WIDEST = 100


def show_report(report: Report, screen: Screen) -> None:
    from rumbo.report.markdown import render_markdown

    if sys.stdout.isatty():
        from rumbo.cli.markdown import WholeMarkdown

        width = min(screen.console.width, _WIDEST)
        screen.console.print(WholeMarkdown(printable(render_markdown(report, width)), hyperlinks=False), width=width)
    else:
        click.echo(printable(render_markdown(report)).rstrip())
