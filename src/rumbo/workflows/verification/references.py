"""A report's footnotes and lists of sources, and where each entry leads."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rumbo.language.words import words
from rumbo.sources.document import Block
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


@dataclass
class Entry:
    position: int
    text: str
    targets: list[str] = field(default_factory=list)


class References:
    """`blocks` are the positions of the blocks that are entries, and so not claims."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks: set[int] = set()
        self.entries: list[Entry] = []
        self._labelled: dict[str, list[Entry]] = defaultdict(list)
        for section in _lists(blocks):
            self._add_list(section)
        for position, block in enumerate(blocks):
            opening = _BRACKETED.match(block.text)
            is_note = opening and (opening[1][0] == "^" or block.kind == "note" or _targets(block))
            if position not in self.blocks and is_note:
                self._add_labelled(position, block, _BRACKETED)

    def find(self, label: str, position: int) -> Entry | None:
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
                self._add(str(count), Entry(position, block.text, _targets(block)))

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
                found[1], Entry(position, block.text[found.end() : end].strip(), _targets(block, found.end(), end))
            )

    def _add(self, label: str, entry: Entry) -> None:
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
