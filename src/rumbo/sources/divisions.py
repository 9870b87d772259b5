"""The headings by which laws, contracts and accounts are divided: "PART II", «Artículo 12», "Note 4", a statement."""

import re
from typing import NamedTuple

ANNEX, CHAPTER, ARTICLE, STATEMENT, _NUMBERED_HEADING = 0, 3, 5, 6, 8
"""Ranks."""

_NUMBER = r"(?:\d{1,3}(?:\.\d{1,3})*(?:[A-C]\b|\([a-z]\)|\.?[ºª]| bis| ter)?|(?-i:[IVXL]{1,7}))"
_ORDINAL = (
    r"(?:\w*(?:primer|segund|tercer|cuart|quint|sext|s[eé]ptim|octav|noven|d[eé]cim|[uú]nic|[eé]sim)[oa]|preliminar)"
)
# From the outermost in.
_LABELS = (
    rf"(?:exhibit|annex|anexo|appendix|ap[eé]ndice) (?:{_NUMBER}|(?-i:[A-Z]))"
    r"|(?-i:ANEXO|ANNEX|APPENDIX|APÉNDICE)",
    rf"(?:part|parte|libro) (?:{_NUMBER}|{_ORDINAL})",
    rf"(?:title|t[ií]tulo) (?:{_NUMBER}|{_ORDINAL})",
    rf"(?:chapter|cap[ií]tulo) (?:{_NUMBER}|{_ORDINAL})|disposici[oó]n (?:adicional|transitoria|derogatoria"
    rf"|final)(?: {_ORDINAL})?|disposiciones (?:adicionales|transitorias|derogatorias|finales)(?: y \w+$)?",
    rf"secci[oó]n (?:{_NUMBER}|{_ORDINAL})",
    rf"(?:item|article|art[ií]culo|art\.|clause|cl[aá]usula) (?:{_NUMBER}|{_ORDINAL})",
    rf"section {_NUMBER}",
    rf"not[ea] {_NUMBER}",
)
_LABEL = re.compile(rf"(?:{'|'.join(f'({each})' for each in _LABELS)})(?!\w)[\s.:–—-]*", re.IGNORECASE)
_STATEMENT = re.compile(
    r"(?:[\w.,&’' -]{0,60} )??(?:(?:(?:condensed|consolidated|combined) )+"
    r"(?:balance sheets?|statements? of [\w’', ()/-]{3,70}|(?:[\w’']+ ){1,3}statements?)"
    r"|balance sheets?|(?:income|cash flows?|stockholders[’'] equity) statements?"
    r"|statements? of (?:financial position|cash flows)"
    r"|notes to (?:the )?(?:\w+ ){0,3}financial statements"
    r"|balances? (?:de situación|consolidados?)|cuenta de (?:pérdidas y ganancias|resultados)(?: consolidada)?"
    r"|estado de (?:flujos de efectivo|cambios en el patrimonio neto)(?: consolidado)?)(?: \(.{1,80}\))?",
    re.IGNORECASE,
)
_ABOUT_A_STATEMENT = re.compile(r"^(?:see|index|the) |\b(?:on|in) the\b| data\b", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:\d{1,2}\.|\(\d{1,2}\)|\d{1,2}(?:\.\d{1,2})+\.?) (?=[A-ZÁÉÍÓÚ¿])")
FIRST_ARTICLE = re.compile(r" (?=(?:Artículo|ARTÍCULO|Article|ARTICLE) \d+[.º])")
"""Where a chapter's heading runs on into that of its first article."""
_MAX_NAME_WORDS, _MAX_PROVISION_WORDS = 25, 60


class Division(NamedTuple):
    """A lower `rank` holds a higher one. A bare one has a number and no name."""

    title: str
    rank: int
    is_bare: bool = False


def division_of(text: str, *, is_heading: bool) -> Division | None:
    """The division that a block opens, even if the text runs on after its name. A mention of one opens none."""
    if not text[:1].isupper() and not text[:1].isdigit():
        return None
    if label := _LABEL.match(text):
        rank, rest = (label.lastindex or 1) - 1, text[label.end() :]
        if not rest:
            return Division(text, rank, is_bare=True)
        name, stop, more = rest.partition(". ")
        is_set_off = label[0].rstrip()[-1] in ".:–—-ªº"
        most = _MAX_PROVISION_WORDS if rank == CHAPTER and is_set_off else _MAX_NAME_WORDS
        if (not name[:1].isupper() and name[:1] not in '[“«"') or name.count(" ") > most:
            return None
        if (
            is_heading
            or (rank < ARTICLE and FIRST_ARTICLE.search(text) and len(text) < 200)
            or (not stop and (is_set_off or name[-1] not in ".,;:"))
        ):
            return Division(text, rank)
        return Division(f"{label[0]}{name}.", rank) if more and is_set_off else None
    if len(text) < 160 and (is_heading or text.isupper() or _is_in_title_case(text)) and _STATEMENT.fullmatch(text):
        return None if _ABOUT_A_STATEMENT.search(text) else Division(text, STATEMENT)
    if is_heading and (number := _NUMBERED.match(text)):
        return Division(text, _NUMBERED_HEADING + number[0].rstrip(". ").count("."))
    return None


def _is_in_title_case(text: str) -> bool:
    return all(not word[0].islower() for word in text.partition(" (")[0].split() if len(word) > 3)
