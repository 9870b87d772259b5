"""How far in a Word paragraph is set, which is what shows that one list item is under another."""

from collections.abc import Iterator, Mapping

from rumbo.files.archive import Element, attribute

_TWIPS_A_CHARACTER = 120
_TWIPS_A_LEVEL = 360


class Indents:
    def __init__(self, styles: Mapping[str, Element], numbering: Element | None) -> None:
        self._styles = styles
        self._levels = {} if numbering is None else dict(_list_levels(numbering))

    def of(self, paragraph: Element) -> int:
        """In characters. The paragraph's own indent comes before its list level's, and both before its style's."""
        style = self._styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"))
        given = (self._set_by(owner) for owner in (paragraph, style) if owner is not None)
        return next((twips for twips in given if twips is not None), 0) // _TWIPS_A_CHARACTER

    def _set_by(self, owner: Element) -> int | None:
        own, listing = _left(owner), owner.find("{*}pPr/{*}numPr")
        if own is not None or listing is None:
            return own
        level = attribute(listing.find("{*}ilvl"), "val") or "0"
        twips = self._levels.get((attribute(listing.find("{*}numId"), "val"), level))
        return _TWIPS_A_LEVEL * (int(level) + 1) if twips is None else twips


def _list_levels(numbering: Element) -> Iterator[tuple[tuple[str, str], int | None]]:
    designs = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
    for listing in numbering.iterfind("{*}num"):
        design = designs.get(attribute(listing.find("{*}abstractNumId"), "val"))
        for level in () if design is None else design.iterfind("{*}lvl"):
            yield (attribute(listing, "numId"), attribute(level, "ilvl")), _left(level)


def _left(owner: Element) -> int | None:
    indent = owner.find("{*}pPr/{*}ind")
    twips = attribute(indent, "left") or attribute(indent, "start")
    return int(twips) if twips.isdecimal() else None
