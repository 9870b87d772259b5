"""The unit of evidence, and what can be searched for it."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Protocol
from urllib.parse import urlsplit

from rumbo.messages import Language, Message


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """At most 200 words of one source, in whole sentences, under one heading.

    In `text`, a line break separates paragraphs, list items and table rows. `id` is a hash of the
    source and the text, so it outlives reindexing and changes when the evidence does.
    """

    id: str
    source: str
    locator: str
    text: str
    title: str = ""
    headings: tuple[str, ...] = ()
    date: str | None = None
    language: Language = "en"
    position: int = 0
    code: tuple[tuple[int, int], ...] = ()
    """Spans of `text` that are not to be read as sentences: program code, menus, lists of links."""
    table: int = 0
    """Which of its document's tables it is a part of, from 1. `sources.table` reads its cells and finds the rest."""
    status: str = ""
    """What its document says of itself, such as "Draft" or "Superseded"."""

    @property
    def file(self) -> str:
        """Its file's name, or its page's site."""
        return urlsplit(self.source).hostname or "" if "://" in self.source else PurePath(self.source).name

    @property
    def document(self) -> str:
        """Its document as people and models are to be told of it: "Lease (lease-v2.pdf, 2026-03-04, Draft)"."""
        is_named = self.title and self.title != PurePath(self.file).stem.replace("_", " ")
        said = list(filter(None, (self.title if is_named else "", self.file, self.date, self.status)))
        return f"{said[0]} ({', '.join(said[1:])})" if said[1:] else "".join(said)

    @property
    def place(self) -> str:
        """Its nearest headings, less one that only repeats the start of the title."""
        return " › ".join(each for each in self.headings[-2:] if not f"{self.title} ".startswith(f"{each} "))

    @property
    def is_from_web(self) -> bool:
        return self.source.startswith(("http://", "https://"))


@dataclass(frozen=True, slots=True)
class DocumentInfo:
    """An entry in a folder's contents. `pages` counts pages or slides, and is None in a document that has neither."""

    source: str
    file: str
    title: str
    date: str | None
    status: str
    pages: int | None


@dataclass(frozen=True, slots=True)
class OutlineEntry:
    """The top `level` is 1. `locator` is where the section begins."""

    title: str
    level: int
    locator: str

    @property
    def place(self) -> str:
        """To follow its title. Empty in a document that has only its headings to go by."""
        return "" if self.title.rstrip("…") in self.locator else f" · {self.locator}"


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file or page that could not be used."""

    source: str
    reason: Message


class Searchable(Protocol):
    def search(self, query: str, limit: int) -> list[Hit]:
        """The best passages first. A query is plain words, never syntax. Safe to call from threads."""

    def rarity(self, word: str) -> float:
        """How telling a word is here (inverse document frequency); 0 if no passage has it."""
