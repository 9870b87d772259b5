"""Evidence as a model is shown it: a name and a text, under a short id."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from rumbo.sources.passage import Passage
from rumbo.sources.table import compact

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Source:
    """`name` is its document's, and `place` the headings that it stands under."""

    name: str
    text: str
    place: str = ""

    @classmethod
    def of(cls, passage: Passage) -> "Source":
        return cls(passage.document, compact(passage), passage.place)

    @property
    def full_name(self) -> str:
        return " › ".join(filter(None, (self.name, self.place)))


def by_document(sources: Iterable[tuple[Source, str]]) -> dict[str, dict[str, Source]]:
    """Sources with their ids, for `sources.j2`. A name is often longer than its sentence, so it is given once."""
    documents: dict[str, dict[str, Source]] = {}
    for source, id in sources:
        documents.setdefault(source.name, {})[id] = source
    return documents


def numbered(items: Iterable[T]) -> dict[T, str]:
    return {item: f"P{number}" for number, item in enumerate(dict.fromkeys(items), 1)}
