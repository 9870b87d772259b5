"""Parsing a report to be checked: its claims, its footnotes and source lists, and what each claim cites."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from rumbo.language.sentences import sentence_spans
from rumbo.language.words import words
from rumbo.messages import Language, Message
from rumbo.report import labels as report_labels
from rumbo.sources.document import Block, Document
from rumbo.sources.readers import is_readable

URL = re.compile(r"""https?://(?:[^\s<>()\[\]"“”«»]|\([^\s()]*\))+(?<![.,;:!?'])""")

_LIST_TITLE = re.compile(
    r"""(?:\d+\ )*(?:lista\ de\ |list\ of\ )?
    (?:sources?|references?|bibliography|works\ cited|citations|links|(?:foot|end)?notes|further\ reading
    |fuentes?|referencias?|bibliografia|obras\ citadas|enlaces|notas)
    (?:\ (?:cited|consulted|used|list|and|y
    |references|sources|notes|citadas|consultadas|bibliograficas|referencias))*""",
    re.VERBOSE,
)
_BRACKETED = re.compile(r"(?:^|(?<=\s))\[(\^[^\]\s]+|\d{1,3})\]:?\s")
_NUMBERED = re.compile(r"(?:^|(?<=\s))\(?(\d{1,3})[.)]\s")
_FILE_NAME = re.compile(r"[^\s“”«»\"(]+\.\w{2,8}\b")
_DOI = re.compile(r"\bdoi: ?(10\.\d{4,9}/\S+[^\s.,;])", re.IGNORECASE)

_TAGS = (*report_labels.TAGS.values(), report_labels.OUTDATED_TAG)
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
_ANNEXES = (
    report_labels.GAPS,
    report_labels.CHANGES,
    report_labels.CALCULATIONS,
    report_labels.UNREADABLE,
    report_labels.REMOVED,
    report_labels.METHOD,
)
_ANNEX_TITLES = {title for each in _ANNEXES for title in (each.en, each.es)}
_NOTICES = " ".join(
    f"{each.en} {each.es}"
    for each in (*vars(report_labels).values(), *report_labels.NOTES.values())
    if isinstance(each, Message)
)
_SHORTEST_UNCITED = 3
_LONGEST_CAPTION = 8


@dataclass
class ReferenceEntry:
    position: int
    text: str
    targets: list[str] = field(default_factory=list)


class References:
    """`blocks` are the positions of the blocks that are entries, and so not claims."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks: set[int] = set()
        self.entries: list[ReferenceEntry] = []
        self._labelled: dict[str, list[ReferenceEntry]] = defaultdict(list)
        for section in _lists(blocks):
            self._add_list(section)
        for position, block in enumerate(blocks):
            opening = _BRACKETED.match(block.text)
            is_note = opening and (opening[1][0] == "^" or block.kind == "note" or _targets(block))
            if position not in self.blocks and is_note:
                self._add_labelled(position, block, _BRACKETED)

    def find(self, label: str, position: int) -> ReferenceEntry | None:
        """Where each section has a list of its own, a number means the entry in the next list."""
        entries = self._labelled.get(label) or self._labelled.get(label.lstrip("^"), [])
        return next((entry for entry in entries if entry.position > position), entries[-1] if entries else None)

    def _add_list(self, section: list[tuple[int, Block]]) -> None:
        count = 0
        is_labelled = any(_BRACKETED.match(block.text) or _NUMBERED.match(block.text) for _, block in section)
        for position, block in section:
            self.blocks.add(position)
            pattern = next((each for each in (_BRACKETED, _NUMBERED) if each.match(block.text)), None)
            if pattern:
                self._add_labelled(position, block, pattern)
                count += 1
            elif is_labelled and count:
                self.entries[-1].targets += _targets(block)
            elif block.kind == "item" or _targets(block):
                # The numbers of a Markdown or Word list are not part of its text.
                count += 1
                self._add(str(count), ReferenceEntry(position, block.text, _targets(block)))

    def _add_labelled(self, position: int, block: Block, pattern: re.Pattern[str]) -> None:
        """Entries typed one to a line arrive as one paragraph."""
        self.blocks.add(position)
        starts: list[re.Match[str]] = []
        for found in pattern.finditer(block.text):
            if (
                not starts
                or not (found[1].isdecimal() and starts[-1][1].isdecimal())
                or int(found[1]) == int(starts[-1][1]) + 1
            ):
                starts.append(found)
        ends = [*(found.start() for found in starts[1:]), len(block.text)]
        for found, end in zip(starts, ends, strict=True):
            self._add(
                found[1],
                ReferenceEntry(position, block.text[found.end() : end].strip(), _targets(block, found.end(), end)),
            )

    def _add(self, label: str, entry: ReferenceEntry) -> None:
        self.entries.append(entry)
        self._labelled[label].append(entry)


def _lists(blocks: Sequence[Block]) -> Iterator[list[tuple[int, Block]]]:
    """The blocks under each title such as "Sources", unless they turn out to be prose."""
    sections: list[list[tuple[int, Block]]] = []
    is_open = False
    for position, block in enumerate(blocks):
        if block.kind in ("heading", "paragraph") and _is_list_title(block.text):
            sections.append([(position, block)])
            is_open = True
        elif block.kind == "heading" and not any(map(_is_list_title, block.headings[1:-1])):
            is_open = False
        elif is_open:
            sections[-1].append((position, block))
    for title, *section in sections:
        is_notes = "not" in words(title[1].text)[0]
        if any(_targets(block) or (not is_notes and _is_entry(block)) for _, block in section):
            yield section


def _is_list_title(text: str) -> bool:
    return len(text) < 60 and bool(_LIST_TITLE.fullmatch(" ".join(words(text))))


def _is_entry(block: Block) -> bool:
    is_dated = re.search(r"\((?:19|20)\d\d\)", block.text)
    return block.kind == "item" or bool(_BRACKETED.match(block.text) or _NUMBERED.match(block.text) or is_dated)


def _targets(block: Block, start: int = 0, end: int | None = None) -> list[str]:
    text = block.text[start:end]
    links = [link.target for link in block.links if start <= link.start < start + len(text)]
    found = [link for link in links if not link.startswith(("#", "mailto:"))]
    found = found or URL.findall(text) or [f"https://doi.org/{doi}" for doi in _DOI.findall(text)]
    return list(dict.fromkeys(found or _file_names(text)))


def _file_names(text: str) -> list[str]:
    """Where a name has spaces, nothing tells where it begins: this gives all from the last separator.

    A bracket that closes before the name ends, as in "Minutes (2).docx", is part of it.
    """
    return [
        re.split(r" · | — |: |[“«\"]|\((?![^()]*\))", text[: found.end()])[-1]
        for found in _FILE_NAME.finditer(text[:2000])
        if is_readable(found[0])
    ]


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
    is_rumbos = any(block.text in (report_labels.METHOD.en, report_labels.METHOD.es) for block in document.blocks)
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
