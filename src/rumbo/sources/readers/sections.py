"""The sections of a paged document. Type sizes say little about its structure; bookmarks and numbering say much."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rumbo.language.words import words
from rumbo.sources.divisions import ANNEX, ARTICLE, CHAPTER, FIRST_ARTICLE, STATEMENT, Division, division_of
from rumbo.sources.document import Block
from rumbo.sources.table import unit_in

_FEWEST = 3
_ENTRIES_OF_A_CONTENTS_PAGE = 5
_MAX_TITLE = 200
_LONGEST_STEP = 3  # Articles are repealed, and misnumbered.
# A lower rank holds a higher one.
_FIRST_DIVISION, _FIRST_HEADING = 20, 40
_CONTINUED = re.compile(r"\(?(?:continued|cont['’]d\.?|cont\.|continuación)\)?$", re.IGNORECASE)
_ENDS_IN_PAGE = re.compile(r"[\s.…](?:[A-Z]-)?\d{1,3}$")
_NOTES = re.compile(r"notes to |not[ea] \d", re.IGNORECASE)


class Bookmark(NamedTuple):
    """An entry of the file's own outline. The top level is 0, and the first page 1."""

    title: str
    level: int
    page: int


def under_sections(blocks: Sequence[Block], bookmarks: Sequence[Bookmark]) -> list[Block]:
    """The same blocks under their bookmarks, then their parts, items, articles and notes, then their other headings."""
    marked = _bookmarked(blocks, bookmarks) if len({each.page for each in bookmarks}) >= _FEWEST else {}
    divisions = _divisions(blocks)
    if not marked and len(divisions) < _FEWEST:
        return list(blocks)
    found = []
    opened: list[tuple[int, str]] = []
    has_just_begun = False
    for index, block in enumerate(blocks):
        starts = marked.get(index, [])
        division = divisions.get(index)
        # A note may well have a heading such as "Balance sheet".
        if division and division.rank == STATEMENT and any(_NOTES.match(title) for _, title in opened):
            division = None
        if not division and _is_appended(block, blocks[index - 1], opened):
            division = Division(block.text, CHAPTER)
        if not starts and division:
            starts = [(_FIRST_DIVISION + each.rank, each.title) for each in _parted(division)]
        elif not starts and block.kind == "heading":
            starts = [(_FIRST_HEADING + len(block.headings), block.headings[-1])]
        if index not in marked and starts and _says_nothing_new(starts[0][1], opened, has_just_begun):
            starts = []
        has_just_begun = bool(starts)
        for rank, title in starts:
            opened = [*(each for each in opened if each[0] < rank), (rank, title[:_MAX_TITLE])]
        is_title = bool(starts) and block.text == opened[-1][1] and block.table is None
        kind = "heading" if is_title else "paragraph" if block.kind == "heading" else block.kind
        found.append(replace(block, headings=tuple(title for _, title in opened), kind=kind))
    return found


def _is_appended(block: Block, before: Block, opened: Sequence[tuple[int, str]]) -> bool:
    """After a law's closing provisions, a page that opens with a title is an annex, though it may not say so."""
    if block.place.number <= before.place.number + len(before.turns) or (block.table and block.table is before.table):
        return False
    is_title = block.kind in ("heading", "paragraph") and block.text.isupper() and len(block.text) < _MAX_TITLE
    return is_title and ": " not in block.text and any(title.lower().startswith("disposici") for _, title in opened)


def _says_nothing_new(title: str, opened: Sequence[tuple[int, str]], has_just_begun: bool) -> bool:
    """A unit, a heading repeated over the next page, or the name that a division has already taken."""
    is_open = any(each == title or (has_just_begun and each.endswith(f" {title}")) for _, each in opened)
    return is_open or unit_in(title) == title or bool(_CONTINUED.search(title))


def _parted(division: Division) -> list[Division]:
    outer, *inner = FIRST_ARTICLE.split(division.title, maxsplit=1)
    article = division_of(inner[0], is_heading=True) if inner and division.rank < ARTICLE else None
    return [division._replace(title=outer), article] if article else [division]


def _bookmarked(blocks: Sequence[Block], bookmarks: Sequence[Bookmark]) -> dict[int, list[tuple[int, str]]]:
    """The ranks and titles that begin at each block: the one on the bookmark's page that has its words."""
    pages: dict[int, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        pages[block.place.number].append(index)
    marked: dict[int, list[tuple[int, str]]] = defaultdict(list)
    last = 0
    for title, level, page in sorted(bookmarks, key=lambda each: each.page):
        free = [index for index in pages.get(page, ()) if index >= last]
        if title and free:
            sought = words(title)
            likeness = {index: _likeness(sought, blocks[index]) for index in free[:200]}
            best = max(likeness, key=likeness.__getitem__)
            last = best if likeness[best] > 0.6 else free[0]
            is_same = words(blocks[last].text) == sought
            marked[last].append((min(level, _FIRST_DIVISION - 1), blocks[last].text if is_same else title))
    return marked


def _likeness(title: Sequence[str], block: Block) -> float:
    own = words(block.text[:300])
    shared = len(set(title) & set(own[: len(title) + 2]))
    return shared / max(len(set(title)), 1) + 0.2 * (block.kind == "heading" or len(own) <= len(title) + 2)


def _divisions(blocks: Sequence[Block]) -> dict[int, Division]:
    found: dict[int, Division] = {}
    entries = Counter[int]()
    for index, block in enumerate(blocks):
        division = division_of(block.text, is_heading=block.kind == "heading")
        if block.kind in ("row", "menu") or (division and _ENDS_IN_PAGE.search(block.text) and not division.is_bare):
            entries[block.place.number] += bool(_ENDS_IN_PAGE.search(block.text)) and _is_entry(block)
        elif division and block.kind != "code":
            found[index] = _with_its_name(division, blocks[index + 1 : index + 2])
    found = {i: each for i, each in found.items() if entries[blocks[i].place.number] < _ENTRIES_OF_A_CONTENTS_PAGE}
    return found | {index: found[index]._replace(rank=ARTICLE + 1) for index in _annexes_to_articles(found)}


def _annexes_to_articles(divisions: dict[int, Division]) -> Iterator[int]:
    """Those after which the articles' numbering goes on."""
    last, annexes = 0, list[int]()
    for index, division in divisions.items():
        for each in _parted(division):
            if each.rank == ANNEX:
                annexes.append(index)
            elif each.rank == ARTICLE and (number := re.search(r"\d+", each.title[:20])):
                yield from annexes if last and 0 < int(number[0]) - last <= _LONGEST_STEP else ()
                last, annexes = int(number[0]), []


def _is_entry(block: Block) -> bool:
    """Of a table of contents."""
    return block.kind == "menu" or bool(
        re.search(r"(?i)\b(?:item|art[ií]cul[oe]|note|cap[ií]tulo|chapter) \d", block.text)
    )


def _with_its_name(division: Division, following: Sequence[Block]) -> Division:
    """ "ARTICLE 1" takes its name from the line under it."""
    for block in following:
        is_name = block.kind == "heading" or (
            block.text.count(" ") < (4 if block.text[-1] in ".:" else 15) and block.kind == "paragraph"
        )
        if division.is_bare and is_name and not division_of(block.text, is_heading=True):
            return division._replace(title=f"{division.title} {block.text}")
    return division
