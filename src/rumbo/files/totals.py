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
    """The places of the rows of totals. "North Total" must add up the rows above it: "Total Fitness" is a gym."""
    found: set[int] = set()
    group, whole, added = defaultdict[str, float](float), defaultdict[str, float](float), 0
    for place, row in enumerate(rows):
        texts = [text for text in row.values() if text]
        is_total = place > 0 and has_sums(dict(enumerate(texts)))
        is_named = any("total" in text.lower() or "suma" in text.lower() for text in texts)
        if not (is_total or (is_named and any(_SUBTOTAL.fullmatch(" ".join(words(text))) for text in texts))):
            continue
        for index in (each for each in range(added, place) if each not in found):
            for name, amount in _amounts(rows[index], language).items():
                group[name] += amount
                whole[name] += amount
        added, own = place, _amounts(row, language)
        largest = max(own, key=lambda name: abs(own[name]), default="")
        adds_up = bool(own.get(largest)) and any(
            isclose(sums[largest], own[largest], abs_tol=0.011) for sums in (group, whole)
        )
        has_one_label = sum(bool(_LETTER.search(text)) for name, text in row.items() if name not in own) == 1
        if is_total or (adds_up and has_one_label):
            found.add(place)
            group.clear()
    return found


def _amounts(row: Mapping[str, str], language: Language) -> dict[str, float]:
    """Of the cells that are one amount. Percentages do not add up."""
    from rumbo.language.figures import read_figures

    read = {name: read_figures(text, language) for name, text in row.items() if "%" not in text}
    return {
        name: figures[0].signed
        for name, figures in read.items()
        if len(figures) == 1 and figures[0].kind in ("amount", "year") and figures[0].span == (0, len(row[name]))
    }
