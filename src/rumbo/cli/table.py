"""Columns of text. rich's tables take seconds over thousands of rows, so this pads strings itself."""

import sys
from collections.abc import Iterable, Iterator, Sequence

import click

from rumbo.cli.screen import Span, printable
from rumbo.messages import cut_short

_NARROWEST = 12


def lay_out(headings: Sequence[str], rows: Iterable[Sequence[Span]]) -> Iterator[str]:
    """The table's lines. A cell's style is "bold", "dim" or a colour name."""
    columns = list(zip([(heading, "bold") for heading in headings], *rows, strict=True))
    texts = [_texts(column) for column in columns]
    widths = [max(map(len, column)) for column in texts]
    on_terminal = sys.stdout.isatty()
    if on_terminal:
        import shutil

        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1
        for column, spans, width in zip(texts, columns, widths, strict=True):
            column[:] = (
                _styled(_fitted(text, width), span[1]) if isinstance(span, tuple) and span[1] else _fitted(text, width)
                for text, span in zip(column, spans, strict=True)
            )
    padded = ([text.ljust(width) for text in column] for column, width in zip(texts, widths, strict=True))
    return map(str.rstrip, map("  ".join, zip(*padded, strict=True)))


def _texts(column: Sequence[Span]) -> list[str]:
    texts = [span if isinstance(span, str) else span[0] for span in column]
    if "".join(texts).isprintable():
        return texts
    return [text if text.isprintable() else " ".join(printable(text).split()) for text in texts]


def _fitted(text: str, width: int) -> str:
    return cut_short(text, width).ljust(width)


def _styled(text: str, style: str) -> str:
    if style in ("bold", "dim"):
        return click.style(text, bold=style == "bold", dim=style == "dim")
    return click.style(text, fg=style)
