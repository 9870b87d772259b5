"""Walking a document by its passages, in order: its outline, its pages, its sections, and their text for a model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rapidfuzz import fuzz

from rumbo.errors import RumboError
from rumbo.language.words import words
from rumbo.messages import cut_short
from rumbo.sources.divisions import ANNEX, division_of
from rumbo.sources.document import OCR_MARK
from rumbo.sources.passage import OutlineEntry, Passage
from rumbo.sources.table import compact

MOST_ENTRIES = 120
PIECE_CHARACTERS = 12_000

_LONGEST_TITLE = 100
_LIKENESS = 85
# What being a numbered division is worth in an outline, in passages.
_A_DIVISION, _IN_AN_ANNEX = 50, 3
_PAGES = re.compile(r"(?:pp?\.|slides?|diapositivas?) (\d+)(?:–(\d+))?")
_RANGE = re.compile(r"(?:pp?\.? ?)?(\d{1,6})(?: ?[-–] ?(\d{1,6}))?")


@dataclass
class _Section:
    """It is `passages[start:end]`."""

    path: tuple[str, ...]
    start: int
    end: int = 0
    weight: float = 0
    inner: list["_Section"] = field(default_factory=list)


def outline_of(passages: Sequence[Passage], limit: int = MOST_ENTRIES) -> list[OutlineEntry]:
    """The headings or, past the limit, those of its items, statements and notes and of the longest other sections."""
    sections = _sections(passages)
    for section in reversed(sections):
        inner, outer = (division_of(section.path[at], is_heading=True) for at in (-1, 0))
        is_annexed = outer is not None and outer.rank == ANNEX
        own = (section.end - section.start) / (2 if is_annexed else 1)
        own += 0 if inner is None else _IN_AN_ANNEX if is_annexed else _A_DIVISION
        # A section is never left out before one that it holds.
        section.weight = max(own, *(each.weight + 0.5 for each in section.inner), 0)
    kept = {id(each) for each in sorted(sections, key=lambda each: -each.weight)[:limit]}
    return [
        OutlineEntry(cut_short(each.path[-1], _LONGEST_TITLE), len(each.path), passages[each.start].locator)
        for each in sections
        if id(each) in kept
    ]


def pages_of(passage: Passage) -> range:
    """Its pages or slides; none in a document that has neither."""
    found = _PAGES.fullmatch(passage.locator.removesuffix(OCR_MARK))
    return range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)


def on_pages(passages: Sequence[Passage], pages: str) -> list[Passage]:
    """The passages of pages or slides written as "3", "3-5" or "3, 7-9"."""
    ranges = [_RANGE.fullmatch(part.strip()) for part in pages.split(",")]
    wanted = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in ranges if each]
    if len(wanted) < len(ranges) or not all(each and each.start for each in wanted):
        shown = cut_short(pages, 40)
        raise RumboError(
            "bad_pages",
            f"“{shown}” is not a range of pages. Write 3, 3-5 or 3,7-9.",
            f"«{shown}» no es un intervalo de páginas. Escribe 3, 3-5 o 3,7-9.",
        )
    last = max((pages_of(each).stop - 1 for each in passages), default=-1)
    if last < 0:
        raise RumboError(
            "bad_pages",
            "This document has no pages. Read a section of its outline, or all of it.",
            "Este documento no tiene páginas. Lee una sección de su índice, o léelo entero.",
        )
    found = [each for each in passages if any(page in some for page in pages_of(each) for some in wanted)]
    if not found:
        raise RumboError(
            "bad_pages",
            f"There is no text on those pages. The last page with text is {last}.",
            f"No hay texto en esas páginas. La última página con texto es la {last}.",
        )
    return found


def in_section(passages: Sequence[Passage], title: str) -> list[Passage]:
    """The section of that title, or of one that begins with or has those words, with those inside it.

    All the sections that fit equally well are given. "Outer › Inner" names one within another.
    """
    found = list(passages)
    for name in title.split("›"):
        sought, sections = words(name), _sections(found)
        fits = [_fit(sought, each.path[-1]) for each in sections]
        if not sought or not any(fits):
            raise _no_such_section(name.strip(), [each.path[-1] for each in sections])
        best = max(fits)
        places = {
            at for each, fit in zip(sections, fits, strict=True) if fit == best for at in range(each.start, each.end)
        }
        found = [found[at] for at in sorted(places)]
    return found


def in_pieces(passages: Sequence[Passage], characters: int = PIECE_CHARACTERS) -> list[list[Passage]]:
    """Runs of passages whose text fits. A table is cut only if it does not fit in a piece of its own."""
    pieces: list[list[Passage]] = [[]]
    size = 0
    for _, group in groupby(passages, lambda each: each.table or each.id):
        parts = list(group)
        length = len(as_text(parts))
        for unit in [parts] if length <= characters else [[part] for part in parts]:
            needed = length if unit is parts else len(as_text(unit))
            if pieces[-1] and size + needed > characters:
                pieces.append([])
                size = 0
            pieces[-1] += unit
            size += needed + 2
    return pieces


def as_text(passages: Sequence[Passage]) -> str:
    """The passages to be read through: each page and heading marked where it begins, and tables as compact tables."""
    return "\n\n".join(_stretches(passages))


def _stretches(passages: Sequence[Passage]) -> Iterator[str]:
    page = 0
    path: tuple[str, ...] = ()
    for (_, first, _), group in groupby(
        passages, lambda each: (each.table or each.id, pages_of(each)[:1], _path(each))
    ):
        parts = list(group)
        if first and first[0] != page:
            page = first[0]
            yield f"[{re.sub(r'(?<=^p)p|–[0-9]+', '', parts[0].locator)}]"
        before, path = path, _path(parts[0])
        shared = _shared(before, path)
        yield from (f"{'#' * level} {title}" for level, title in enumerate(path[shared:], shared + 1))
        text = compact(*parts)
        if shared < len(path) and text.partition("\n")[0] == path[-1]:
            text = text.partition("\n")[2]
        if text:
            yield text


def _path(passage: Passage) -> tuple[str, ...]:
    """A workbook's sheets are its sections."""
    sheet = re.fullmatch(r"(?:sheet|hoja) (.+), (?:row|fila)s? [\d–]+", passage.locator)
    return (sheet[1], *passage.headings) if sheet and (sheet[1],) != passage.headings else passage.headings


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _sections(passages: Sequence[Passage]) -> list[_Section]:
    sections: list[_Section] = []
    opened: list[_Section] = []
    for index, passage in enumerate(passages):
        path = _path(passage)
        del opened[_shared(opened[-1].path if opened else (), path) :]
        for level in range(len(opened), len(path)):
            sections.append(section := _Section(path[: level + 1], index))
            if opened:
                opened[-1].inner.append(section)
            opened.append(section)
        for section in opened:
            section.end = index + 1
    return sections


def _fit(sought: list[str], title: str) -> float:
    own = words(title)
    if own == sought or words(cut_short(title, _LONGEST_TITLE)) == sought:
        return 4
    if own[: len(sought)] == sought:
        return 3
    if f" {' '.join(sought)} " in f" {' '.join(own)} ":
        return 2
    # "Note 12" is never a misspelling of "Note 13".
    has_numbers = all(word in own for word in sought if not word.isalpha())
    return has_numbers * fuzz.ratio(" ".join(sought), " ".join(own), score_cutoff=_LIKENESS) / 100


def _no_such_section(title: str, titles: Sequence[str]) -> RumboError:
    shown = cut_short(title, 80)
    if not titles:
        return RumboError(
            "unknown_section",
            f"There is no section “{shown}”: this document has no headings.",
            f"No hay ninguna sección «{shown}»: este documento no tiene encabezados.",
        )
    nearest = sorted(dict.fromkeys(titles), key=lambda each: -fuzz.WRatio(shown.lower(), each.lower()))[:3]
    listed = "; ".join(cut_short(each, _LONGEST_TITLE) for each in nearest)
    return RumboError(
        "unknown_section",
        f"There is no section “{shown}”. The nearest: {listed}.",
        f"No hay ninguna sección «{shown}». Las más parecidas: {listed}.",
    )
