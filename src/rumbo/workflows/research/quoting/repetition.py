"""Keeping a brief from saying one thing twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rumbo.evidence.check import check_claim
from rumbo.language.cohesion import leans_back
from rumbo.language.words import detect_language, terms
from rumbo.messages import Language
from rumbo.report.structure import Section, Sentence

_SAME_SHARE = 0.85
_SAME_SHARE_NEARBY = 0.6
_SWAPPED_WORDS = 2


@dataclass(frozen=True)
class Gist:
    text: str
    terms: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Gist":
        return cls(text, frozenset(terms(text, detect_language(text) or "en")))

    def repeats(self, earlier: "Gist", share: float = _SAME_SHARE) -> bool:
        """A word or two in place of others ("north" for "south") makes another statement, not the same one."""
        if self.text == earlier.text:
            return True
        if len(self.terms & earlier.terms) < share * max(len(self.terms | earlier.terms), 1):
            return False
        differences = (self.terms - earlier.terms, earlier.terms - self.terms)
        is_swap = all(0 < len(each) <= _SWAPPED_WORDS for each in differences)
        return not is_swap and bool(check_claim(self.text, [earlier.text]).supported)


def without_repeats(sections: Sequence[Section], researched: Sequence[str], language: Language) -> list[Section]:
    """The first of the `researched` sections to say a thing keeps it.

    A section written from the others loses what it copied, unless it is all copies: then those sentences move
    to it. A sentence that the next one leans on stays.
    """
    kept = {section.id: list(section.sentences) for section in sections}
    said: list[tuple[Gist, str, Sentence]] = []
    for id in dict.fromkeys([*researched, *kept]):
        copies = []
        for sentence in kept[id]:
            gist = Gist.of(sentence.text)
            if first := next((each for each in said if _same(sentence, gist, each[2], each[0], each[1] == id)), None):
                copies.append((sentence, *first[1:]))
            else:
                said.append((gist, id, sentence))
        may_move = id not in researched and len(copies) == len(kept[id])
        # Backwards, so that a sentence is free to go once the one that leant on it has gone.
        for copy, owner, original in reversed(copies):
            moves = may_move and owner in researched and len(kept[owner]) > 1
            if not (moves and _remove(original, kept[owner], language)):
                _remove(copy, kept[id], language)
    return [replace(section, sentences=tuple(kept[section.id])) for section in sections]


def _remove(sentence: Sentence, sentences: list[Sentence], language: Language) -> bool:
    index = next((index for index, each in enumerate(sentences) if each is sentence), None)
    if index is None:
        return False
    following = sentences[index + 1 : index + 2]
    if any(each.block == sentence.block and leans_back(each.text, language) for each in following):
        return False
    del sentences[index]
    return True


def _same(one: Sentence, gist: Gist, other: Sentence, other_gist: Gist, is_near: bool) -> bool:
    share = _SAME_SHARE_NEARBY if is_near and gist.terms <= other_gist.terms else _SAME_SHARE
    # Rows of a table look alike by nature.
    return one.text == other.text or (not one.cells and not other.cells and gist.repeats(other_gist, share))
