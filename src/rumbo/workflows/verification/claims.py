"""The sentences of a report that claim something, each with what it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from rumbo.language.sentences import sentence_spans
from rumbo.language.words import words
from rumbo.messages import Language, Message
from rumbo.report import wording
from rumbo.sources.document import Block, Document
from rumbo.workflows.verification.references import URL, References

_TAGS = (*wording.TAGS.values(), wording.OUTDATED_TAG)
_ANALYSIS = re.compile(rf"\[(?:{'|'.join(word for tag in _TAGS for word in (tag.en, tag.es))})\]")
_MARKER = re.compile(
    r"\[(\^[^\]\s]+|\d{1,3}(?:\s?[,;–-]\s?\d{1,3})*)(?:,\s?pp?\.\s?\d[\d\s,–-]{0,60})?(?: ?\(OCR\))?\]"
    r"|(?:(?<=[.,;”»)])|(?<=[^\W\d]{5}))([⁰¹²³⁴-⁹]{1,3})"
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_POINTER = r"(?:sources?|fuentes?|see|véase|ver|ref\.?|link|enlace|here|aquí)"
_LINK_AS_MARKER = re.compile(rf"\[?\^?\d{{1,3}}\]?|\[?{_POINTER}(?: \d+)?\]?|https?://\S+", re.IGNORECASE)
# What is left around citations once they are taken out. NUL stands where each was.
_HUSK = re.compile(
    rf"""\s?[(\[]\s?(?:{_POINTER}:?\s?)?\0(?:[\0\s,;]|and|y)*[)\]]
    | (?:;\s|\s|^){_POINTER}:\s?\0[\0\s,;]*\.?$
    | \s?\0(?:[\s,;]{{0,2}}\0)*""",
    re.IGNORECASE | re.VERBOSE,
)
_BULLET = re.compile(r"^(?:[•◦▪‣●○■]|\d{1,3}[.)])\s")
_SENTENCE_END = re.compile(r"[.!?…][\"”»)]?$")
_QUOTED_CELL = re.compile(r"(?<=: )[“«].*")
_ANNEXES = (wording.GAPS, wording.CHANGES, wording.CALCULATIONS, wording.UNREADABLE, wording.REMOVED, wording.METHOD)
_ANNEX_TITLES = {title for each in _ANNEXES for title in (each.en, each.es)}
_NOTICES = " ".join(
    f"{each.en} {each.es}" for each in (*vars(wording).values(), *wording.NOTES.values()) if isinstance(each, Message)
)
_SHORTEST_UNCITED = 3
_LONGEST_CAPTION = 8


class Cited(NamedTuple):
    """A link or a file's name. With no `target`, it is an entry or a number that leads nowhere."""

    label: str
    target: str | None


@dataclass(frozen=True)
class ReportClaim:
    text: str
    cited: tuple[Cited, ...]
    nearby: tuple[Cited, ...] = ()
    """What the rest of its paragraph cites."""
    is_analysis: bool = False


class _Mark(NamedTuple):
    start: int
    end: int
    cited: tuple[Cited, ...]
    is_wording: bool = False
    """A link on words of the sentence, which stay."""


def read_claims(document: Document) -> tuple[list[ReportClaim], list[Cited]]:
    """The claims in order, and everything in the report's lists of sources."""
    references = References(document.blocks)
    is_rumbos = any(block.text in (wording.METHOD.en, wording.METHOD.es) for block in document.blocks)
    claims = []
    for position, block in enumerate(document.blocks):
        is_annex = is_rumbos and not _ANNEX_TITLES.isdisjoint(block.headings)
        if block.kind in ("heading", "code", "menu") or position in references.blocks or is_annex:
            continue
        for claim in _claims_in(block, _marks(block, position, references), document.language, is_rumbos):
            if claim.cited or claim.is_analysis or (not is_rumbos and _is_statement(claim.text, block)):
                claims.append(claim)
            elif is_rumbos and _is_the_writers_own(claim.text, block):
                claims.append(replace(claim, is_analysis=True))
    return claims, [Cited(target, target) for entry in references.entries for target in entry.targets]


def _is_the_writers_own(text: str, block: Block) -> bool:
    """Rumbo cites every fact, so any other whole sentence of its reports is a judgement, or one of its notices."""
    is_sentence = block.kind != "row" and text.endswith(".") and _is_statement(text, block)
    return is_sentence and text not in _NOTICES


def _is_statement(text: str, block: Block) -> bool:
    length = len(words(text))
    is_caption = block.kind == "paragraph" and length <= _LONGEST_CAPTION and not _SENTENCE_END.search(text)
    return length >= _SHORTEST_UNCITED and not is_caption and not text.endswith("?")


def _marks(block: Block, position: int, references: References) -> list[_Mark]:
    text = block.text
    marks = [_Mark(*found.span(), ()) for found in _ANALYSIS.finditer(text)]
    for link in block.links:
        label = text[link.start : link.end]
        if link.target.startswith("#") and label.isdecimal():
            marks.append(_Mark(link.start, link.end, _look_up(label, position, references)))
        elif not link.target.startswith(("#", "mailto:", "tel:")):
            is_aside = _is_aside(text, link.start, link.end) or _LINK_AS_MARKER.fullmatch(label)
            marks.append(_Mark(link.start, link.end, (Cited(link.target, link.target),), not is_aside))
    marks += [_Mark(*found.span(), (Cited(found[0], found[0]),)) for found in URL.finditer(text)]
    for found in _MARKER.finditer(text):
        labels = _labels(found[1] or found[2].translate(_SUPERSCRIPTS))
        if found[1] or references.find(labels[0], position):
            cited = tuple(each for label in labels for each in _look_up(label, position, references))
            marks.append(_Mark(*found.span(), cited))
    kept: list[_Mark] = []
    for mark in sorted(marks, key=lambda each: each.start):
        if not kept or mark.start >= kept[-1].end:
            kept.append(mark)
        elif any(each.target for each in mark.cited) and not any(each.target for each in kept[-1].cited):
            kept[-1] = kept[-1]._replace(cited=mark.cited)
    return kept


def _is_aside(text: str, start: int, end: int) -> bool:
    """A link in brackets, as in "(Smith, 2020)", or after the full stop, is a citation and not part of the claim."""
    before, after = text[max(start - 12, 0) : start].rstrip(), text[end : end + 2].lstrip()
    if text[start] == "(" and text[end - 1] == ")":
        return True
    if re.search(rf"{_POINTER}:$", before, re.IGNORECASE) or (_SENTENCE_END.search(before) and end >= len(text) - 1):
        return not _SENTENCE_END.search(text[start:end])
    return before.endswith(("(", "[", ";")) and after.startswith((")", "]", ";"))


def _labels(marker: str) -> list[str]:
    if marker.startswith("^"):
        return [marker]
    labels = []
    for part in re.split("[,;]", marker):
        ends = [int(each) for each in re.split("[–-]", part)]
        labels += [str(number) for number in range(ends[0], ends[-1] + 1)] or [str(ends[0])]
    return labels


def _look_up(label: str, position: int, references: References) -> tuple[Cited, ...]:
    entry = references.find(label, position)
    if entry is None or not entry.targets:
        return (Cited(f"[{label}] {entry.text[:120] if entry else ''}".strip(), None),)
    return tuple(Cited(target, target) for target in entry.targets)


def _without_marks(text: str, marks: list[_Mark]) -> tuple[str, list[tuple[int, _Mark]]]:
    """The text as it would be read aloud, and where in it each mark was."""
    pieces, done = [], 0
    for mark in marks:
        pieces += [text[done : mark.end if mark.is_wording else mark.start], "\1" if mark.is_wording else "\0"]
        done = mark.end
    bare = _HUSK.sub(lambda found: "\0" * found[0].count("\0"), "".join(pieces) + text[done:])
    places = [found.start() - count for count, found in enumerate(re.finditer("[\0\1]", bare))]
    return re.sub("[\0\1]", "", bare), list(zip(places, marks, strict=True))


def _claims_in(block: Block, marks: list[_Mark], language: Language, is_rumbos: bool) -> Iterator[ReportClaim]:
    text, placed = _without_marks(block.text, marks)
    # A citation after a full stop ends a sentence, whatever the splitter would make of "S.A." or of a quote.
    cuts = [
        place for place, mark in placed if not mark.is_wording and _SENTENCE_END.search(text[max(place - 2, 0) : place])
    ]
    spans = [
        (start + first, start + last)
        for start, end in pairwise([0, *cuts, len(text)])
        for first, last in ([(0, end - start)] if block.kind == "row" else sentence_spans(text[start:end], language))
        if words(text[start + first : start + last])
    ]
    starts = [start for start, _ in spans]
    own: list[list[_Mark]] = [[] for _ in spans]
    for place, mark in placed if spans else ():
        own[max(bisect_left(starts, place) - 1, 0)].append(mark)
    nearby = tuple(dict.fromkeys(each for mark in marks for each in mark.cited))
    for (start, end), its in zip(spans, own, strict=True):
        sentence = _BULLET.sub("", text[start:end].strip(" ;"))
        if is_rumbos and block.kind == "row" and sentence[-1] in "”»" and (cell := _QUOTED_CELL.search(sentence)):
            sentence = cell[0]
        cited = tuple(dict.fromkeys(each for mark in its for each in mark.cited))
        if words(sentence):
            yield ReportClaim(sentence, cited, nearby, is_analysis=bool(its) and not cited)
