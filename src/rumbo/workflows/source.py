"""Evidence as a model is shown it: a name and a text, under a short id."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rumbo.language.sentences import sentence_spans
from rumbo.sources.passage import Passage

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Source:
    """`name` is its document's, and `place` the headings that it stands under."""

    name: str
    text: str
    place: str = ""

    @classmethod
    def of(cls, passage: Passage, quote: str = "") -> "Source":
        return cls(passage.document, quote or passage.text, passage.place)

    @classmethod
    def around(cls, passage: Passage, quotes: Sequence[str]) -> "Source":
        """The quotes' sentences with one on each side, where a hedge or a denial would be."""
        text = passage.text
        found = [(start, start + len(quote)) for quote in quotes if (start := text.find(quote)) >= 0]
        spans = sentence_spans(text, passage.language)
        touched = [place for place, (a, b) in enumerate(spans) if any(a < end and b > start for start, end in found)]
        if not touched or len(found) < len(quotes):
            return cls.of(passage)
        first, last = spans[max(touched[0] - 1, 0)], spans[min(touched[-1] + 1, len(spans) - 1)]
        return cls.of(passage, text[first[0] : last[1]])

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
