"""Telling a table's rows of sums from its other rows."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from math import isclose

from rumbo.language.words import words
from rumbo.messages import Language

_LETTER = re.compile(r"[^\W\d]")
_TOTAL = re.compile(r"(grand |sub ?)?total(s|es| general| (de )?(days|hours|dias|horas))?|sum|suma")
_AVERAGE = re.compile(r"average|mean|media|promedio")
_LONGEST_RUN = 50
_SUBTOTAL = re.compile(r"(sub ?)?total(s|es)? .{1,60}|suma .{1,60}|.{1,60} (sub ?)?total(s|es)?")


def label_of_total(cells: Mapping[int, str]) -> int | None:
    """The column of the row's only words, if they say that it is a sum."""
    worded = list(islice((column for column, text in cells.items() if _LETTER.search(text)), 2))
    return worded[0] if len(worded) == 1 and _TOTAL.fullmatch(" ".join(words(cells[worded[0]]))) else None


def has_sums(cells: Mapping[int, str]) -> bool:
    """Whether figures follow such a label. `cells` are those that have text, by column."""
    label = label_of_total(cells)
    return label is not None and label < max(cells)


def rows_of_sums(rows: Sequence[Mapping[str, str]], language: Language) -> set[int]:
    """The places of the rows of totals and averages. "North Total" must add up rows above: "Total Fitness" is a gym."""
    found: set[int] = set()
    # The running sums after each row that is no total, and how many of those rows came before the last total.
    running, closed = [defaultdict[str, float](float)], 0
    for place, row in enumerate(rows):
        own = _amounts(row, language)
        labels = [text for name, text in row.items() if name not in own and _LETTER.search(text)]
        texts = dict(enumerate(filter(None, row.values())))
        is_total = has_sums(texts) or (len(labels) == 1 and _AVERAGE.fullmatch(" ".join(words(labels[0]))))
        if place and (is_total or (own and _is_subtotal(own, labels, running, closed))):
            found.add(place)
            closed = len(running) - 1
        else:
            running.append(running[-1].copy())
            running[-1].update({name: running[-1][name] + amount for name, amount in own.items()})
    return found


def _is_subtotal(
    own: Mapping[str, float], labels: Sequence[str], running: Sequence[Mapping[str, float]], closed: int
) -> bool:
    count = len(running) - 1

    def adds_up(name: str, start: int, rounding: float = 0) -> bool:
        return isclose(running[-1][name] - running[start][name], own[name], abs_tol=0.011, rel_tol=rounding)

    if len(labels) == 1 and _SUBTOTAL.fullmatch(" ".join(words(labels[0]))):
        largest = max(own, key=lambda name: abs(own[name]))
        starts = (0, closed, *range(max(count - _LONGEST_RUN, 0), count - 1))
        return labels[0][1:].islower() or any(adds_up(largest, start, 0.002) for start in starts)
    # A row of another name, such as "Gross profit", could be a sum by chance in one column, or of round numbers.
    is_telling = not labels or (
        len(labels) == 1 and sum(len(f"{abs(it):g}".strip("0.")) > 1 for it in own.values()) > 1
    )
    return is_telling and any(count - start > 1 and all(adds_up(name, start) for name in own) for start in (0, closed))


def _amounts(row: Mapping[str, str], language: Language) -> dict[str, float]:
    """Of the cells that are one amount other than zero. Percentages do not add up."""
    from rumbo.language.figures import read_figures

    short = {name: text for name, text in row.items() if len(text) < 40 and "%" not in text}
    read = {name: read_figures(text, language) for name, text in short.items()}
    return {
        name: figures[0].signed
        for name, figures in read.items()
        if len(figures) == 1 and figures[0].kind in ("amount", "year") and figures[0].span == (0, len(row[name]))
        if figures[0].value
    }
