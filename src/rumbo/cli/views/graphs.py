"""A graph in the terminal."""

import click

from rumbo.cli.screen import Screen
from rumbo.operations.runs.graphs import Drawing


def graph(drawing: Drawing, screen: Screen) -> None:
    click.echo(drawing.text)  # Wrapping would break its lines.
