"""Telling a table's rows of sums from its other rows."""

import re
from collections.abc import Mapping
from itertools import islice

from rumbo.language.words import words

_LETTER = re.compile(r"[^\W\d]")
_TOTAL = re.compile(r"(grand |sub ?)?total(s|es| general| (de )?(days|hours|dias|horas))?|sum|suma")


def label_of_total(cells: Mapping[int, str]) -> int | None:
    """The column of the row's only words, if they say that it is a sum."""
    worded = list(islice((column for column, text in cells.items() if _LETTER.search(text)), 2))
    return worded[0] if len(worded) == 1 and _TOTAL.fullmatch(" ".join(words(cells[worded[0]]))) else None


def has_sums(cells: Mapping[int, str]) -> bool:
    """Whether figures follow such a label. `cells` are those that have text, by column."""
    label = label_of_total(cells)
    return label is not None and label < max(cells)
