"""Fits an edition's tables to a page or a terminal, which cannot scroll sideways."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rumbo.report.pieces import Edition, Part, Piece, Table

# In characters of a table's type.
LINE, PADDING, UNBROKEN_WORD = 88, 3, 25


class _Need(NamedTuple):
    least: int
    longest: int


def on_paper(edition: Edition, line: int = LINE) -> Edition:
    summary = edition.summary and _fitted(edition.summary, line)
    return replace(edition, summary=summary, parts=tuple(_fitted(part, line) for part in edition.parts))


def _fitted(part: Part, line: int) -> Part:
    pieces: list[Piece] = []
    for piece in part.pieces:
        pieces += _cut(piece, line) if isinstance(piece, Table) else [piece]
    return replace(part, pieces=tuple(pieces))


def _cut(table: Table, line: int) -> Iterator[Table]:
    """As many tables as it takes to break no word, each repeating the first column and the sources."""
    rows = ([f"{cell.text} {''.join(mark.text for mark in cell.marks)}".strip() for cell in row] for row in table.rows)
    needs = [_need(texts) for texts in zip((column.title for column in table.columns), *rows, strict=True)]
    last = [len(needs) - 1] if table.columns[-1].has_sources else []
    groups = [[0]]
    for index in range(1, len(needs) - len(last)):
        if len(groups[-1]) > 1 and sum(needs[it].least for it in (*groups[-1], index, *last)) > line:
            groups.append([0])
        groups[-1].append(index)
    for group in groups:
        kept = group + last
        part = replace(
            table,
            caption=table.caption if group is groups[0] else "",
            columns=tuple(table.columns[index] for index in kept),
            rows=tuple(tuple(row[index] for index in kept) for row in table.rows),
            shares=_shares([needs[index] for index in kept]),
        )
        yield part if group is groups[-1] else replace(part, charts=(), source=None, note="")


def _need(texts: Sequence[str]) -> _Need:
    word = max(map(len, " ".join(texts).split()), default=0)
    longest = min(max(map(len, texts)), LINE)
    return _Need(least=PADDING + max(min(word, UNBROKEN_WORD), longest // 5), longest=longest)


def _shares(needs: Sequence[_Need]) -> tuple[float, ...]:
    """Each column gets the least that it needs, and what is left goes to those with the longest cells."""
    spare = max(0, LINE - sum(need.least for need in needs))
    text = sum(need.longest for need in needs) or 1
    widths = [need.least + spare * need.longest / text for need in needs]
    return tuple(width / sum(widths) for width in widths)
