"""Takes out of a report's text the characters that files cannot hold or that would disguise it."""

import re
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from rumbo.report.structure import Emphasis, Report, Sentence, ShownFigure

T = TypeVar("T")
Stretch = TypeVar("Stretch", Emphasis, ShownFigure)

_SURROGATES = re.compile("[\ud800-\udfff]")
_BLANKS = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029]+")
# Two that XML forbids, the byte order mark, and those that reverse the text after them.
_UNSEEN = re.compile("[\ufffe\uffff\ufeff\u202a-\u202e\u2066-\u2069]")


def encodable(text: str) -> str:
    return _SURROGATES.sub("\ufffd", text)


def one_line(text: str) -> str:
    """The text with single spaces in place of line breaks and control characters."""
    return _BLANKS.sub(" ", _UNSEEN.sub("", encodable(text))).strip()


def on_one_line(report: Report) -> Report:
    """With `one_line` applied to all its text, and its emphasis and figures still on the same words."""
    sections = (replace(it, sentences=tuple(map(_with_places_moved, it.sentences))) for it in report.sections)
    highlights = tuple(map(_with_places_moved, report.highlights))
    return rewrite(replace(report, sections=tuple(sections), highlights=highlights), one_line)


def _with_places_moved(sentence: Sentence) -> Sentence:
    def moved(it: Stretch) -> Stretch:
        text = sentence.text if it.cell is None else sentence.cells[it.cell]
        start, end = (len(one_line(text[:place] + "x")) - 1 for place in (it.start, it.end))
        return replace(it, start=start, end=end)

    return replace(sentence, emphasis=tuple(map(moved, sentence.emphasis)), figures=tuple(map(moved, sentence.figures)))


def rewrite(value: T, change: Callable[[str], str]) -> T:
    """A copy of nested dataclasses and tuples, with `change` applied to every string."""

    def walk(item: Any) -> Any:
        if isinstance(item, str):
            return change(item)
        if isinstance(item, tuple | list):
            return tuple(map(walk, item))
        if is_dataclass(item) and not isinstance(item, type):
            return replace(item, **{name: walk(getattr(item, name)) for name in item.__dataclass_fields__})
        return item

    result: T = walk(value)
    return result
