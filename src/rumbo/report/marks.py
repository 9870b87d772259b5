"""The short marks that follow a sentence or a cell: its sources with their pages, and what kind of statement it is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from rumbo.messages import Message, say
from rumbo.report.pieces import Mark
from rumbo.report.structure import Citation
from rumbo.sources.document import OCR_MARK

MOST_STRETCHES = 4

_PAGES = re.compile(r"pp?\. (\d{1,5})(?:–(\d{1,5}))?")


def pages_of(locator: str) -> range:
    """Empty for any place that is not a page of the file itself, such as a heading or a page of an attachment."""
    match = _PAGES.fullmatch(locator.removesuffix(OCR_MARK))
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)


def citation_marks(citations: Iterable[Citation], numbers: Mapping[str, int]) -> tuple[Mark, ...]:
    """One for each source: "[3, pp. 40–41, 52]". Other places, and too many pages, are left to the list of sources."""
    pages: dict[int, set[int]] = {}
    scanned = set()
    for citation in citations:
        if citation.source in numbers:
            if citation.locator.endswith(OCR_MARK):
                scanned.add(numbers[citation.source])
            pages.setdefault(numbers[citation.source], set()).update(pages_of(citation.locator))
    marks = []
    for number in sorted(pages):
        place = page_list(pages[number])
        is_short = place and place.count(",") < MOST_STRETCHES
        said = f"{number}, {place}" if is_short else str(number)
        marks.append(Mark(f"[{said}{OCR_MARK * (number in scanned)}]", number))
    return tuple(marks)


def page_list(pages: Iterable[int]) -> str:
    ordered = sorted(set(pages))
    return f"{'p.' if len(ordered) == 1 else 'pp.'} {_stretches(ordered)}" if ordered else ""


def calculation_marks(numbers: Iterable[int]) -> tuple[Mark, ...]:
    """Formulas, by their numbers in the annex: "[calc. 3–5]"."""
    listed = _stretches(sorted(set(numbers)))
    return (Mark(f"[{say('calc.', 'cálc.')} {listed}]"),) if listed else ()


def _stretches(ordered: Sequence[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0])]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs)


def tag(word: Message) -> Mark:
    return Mark(f"[{word}]")
