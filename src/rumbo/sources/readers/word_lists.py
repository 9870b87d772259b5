"""Word's lists: the number that it shows before a paragraph, and how far in the paragraph is set."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rumbo.files.archive import Element, attribute
from rumbo.sources.readers.numerals import numeral

_TWIPS_A_CHARACTER = 120
_TWIPS_A_LEVEL = 360
_LEVELS = 9


class _List(NamedTuple):
    """Lists of one `design` count on from each other. `starts` are where this one begins again, by level."""

    design: str
    levels: dict[int, Element]
    starts: dict[int, int]


class Lists:
    def __init__(self, styles: Mapping[str, Element], numbering: Element | None) -> None:
        self._styles = styles
        self._lists = {} if numbering is None else dict(_lists(numbering))
        self._counts: dict[str, dict[int, int]] = {}

    def indent(self, paragraph: Element) -> int:
        """In characters. The paragraph's own indent comes before its list level's, and both before its style's."""
        style = self._styles.get(value_of(paragraph, "pPr/pStyle"))
        given = (self._indent_by(owner) for owner in (paragraph, style) if owner is not None)
        return next((twips for twips in given if twips is not None), 0) // _TWIPS_A_CHARACTER

    def next_number(self, paragraph: Element) -> str:
        """Counts the paragraph, so each is to be given once and in order. A bullet has no number."""
        listing, depth = self._place(paragraph)
        if listing is None or (level := listing.levels.get(depth)) is None:
            return ""
        counts = self._counts.setdefault(listing.design, {})
        following = counts[depth] + 1 if depth in counts else _start(level)
        counts[depth] = listing.starts.pop(depth, following)
        for deeper in range(depth + 1, _LEVELS):
            # A level restarts after any above it, unless it names the deepest one that restarts it.
            if depth < int(value_of(listing.levels.get(deeper), "lvlRestart") or deeper):
                counts.pop(deeper, None)
        if value_of(level, "numFmt") == "bullet":
            return ""

        def shown(mention: re.Match[str]) -> str:
            own = listing.levels.get(at := int(mention[1]) - 1)
            style = value_of(own, "numFmt")
            if style == "none":
                return ""
            is_legal = level.find("{*}isLgl") is not None and style != "decimalZero"
            return numeral(counts.setdefault(at, _start(own)), "decimal" if is_legal else style)

        return re.sub(r"%([1-9])", shown, value_of(level, "lvlText")[:100])

    def _place(self, paragraph: Element) -> tuple[_List | None, int]:
        """A style may give the list, and then the list's level that names the style is the paragraph's."""
        styles = list(style_chain(self._styles, value_of(paragraph, "pPr/pStyle")))
        identifier, depth = (
            next(filter(None, (value_of(owner, f"pPr/numPr/{name}") for owner in (paragraph, *styles))), "")
            for name in ("numId", "ilvl")
        )
        listing = self._lists.get(identifier)
        if listing and not value_of(paragraph, "pPr/numPr/ilvl"):
            named = {value_of(level, "pStyle"): str(at) for at, level in listing.levels.items()}
            depth = next(filter(None, (named.get(attribute(style, "styleId")) for style in styles)), depth)
        return listing, int(depth or 0)

    def _indent_by(self, owner: Element) -> int | None:
        own = _left(owner)
        if own is not None or owner.find("{*}pPr/{*}numPr") is None:
            return own
        depth = int(value_of(owner, "pPr/numPr/ilvl") or 0)
        listing = self._lists.get(value_of(owner, "pPr/numPr/numId"))
        twips = _left(listing.levels[depth]) if listing and depth in listing.levels else None
        return _TWIPS_A_LEVEL * (depth + 1) if twips is None else twips


def value_of(owner: Element | None, path: str) -> str:
    """Of the setting at a path such as "pPr/pStyle", or nothing."""
    return "" if owner is None else attribute(owner.find("{*}" + path.replace("/", "/{*}")), "val")


def style_chain(styles: Mapping[str, Element], identifier: str) -> Iterator[Element]:
    """The style, and then those that it is based on, which may go round in a circle."""
    seen = set()
    while identifier in styles and identifier not in seen:
        seen.add(identifier)
        yield styles[identifier]
        identifier = value_of(styles[identifier], "basedOn")


def _lists(numbering: Element) -> Iterator[tuple[str, _List]]:
    designs = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
    by_style = {name: each for each in designs.values() if (name := value_of(each, "styleLink"))}
    for listing in numbering.iterfind("{*}num"):
        if (design := designs.get(value_of(listing, "abstractNumId"))) is None:
            continue
        design = by_style.get(value_of(design, "numStyleLink"), design)
        own = (*design.iterfind("{*}lvl"), *listing.iterfind("{*}lvlOverride/{*}lvl"))
        starts = {
            int(attribute(each, "ilvl") or 0): int(start)
            for each in listing.iterfind("{*}lvlOverride")
            if (start := value_of(each, "startOverride"))
        }
        levels = {int(attribute(level, "ilvl") or 0): level for level in own}
        yield attribute(listing, "numId"), _List(attribute(design, "abstractNumId"), levels, starts)


def _start(level: Element | None) -> int:
    return int(value_of(level, "start") or 0)


def _left(owner: Element) -> int | None:
    indent = owner.find("{*}pPr/{*}ind")
    twips = attribute(indent, "left") or attribute(indent, "start")
    return int(twips) if twips.isdecimal() else None
