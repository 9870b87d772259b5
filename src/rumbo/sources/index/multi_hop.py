"""Following the names in a good passage to the passages that say more about them.

"Where was the director of Volver born?" needs a passage on Pedro Almodóvar, which shares almost no
word with the question. The passage on Volver names him.
"""

from collections.abc import Sequence

from rumbo.sources.index.entry import TERM_OF, IndexEntry, Name, heading_of, join_terms, name_of, names_in
from rumbo.sources.index.inverted import Snapshot
from rumbo.sources.index.query import ParsedQuery, PassageMatch, Vocabulary

# How far a passage moves towards the score of the one that leads to it.
_IS_ABOUT = 0.55
_MENTIONS = 0.25
_FOR_MISSING_WORDS = 3.5
_FURTHEST = 0.95

_OTHER_WORDS = 0.3
_NAMES_SOUGHT = 12
_WORDS_SOUGHT = 4
_CANDIDATES = 10


class MultiHop:
    """The names that one passage brings up and the question does not."""

    def __init__(self, origin: PassageMatch, question: ParsedQuery, vocabulary: Vocabulary) -> None:
        self._origin, self._question = origin, question
        passage = origin.entry.passage
        self._section = passage.source, passage.headings
        rarities: dict[Name, float] = {}
        weights: dict[str, float] = {}
        for name in [*names_in(passage.text), name_of(heading_of(passage))]:
            new = [word for word in name if word not in question.words]
            # A name that no other passage has leads nowhere.
            if new and min(map(vocabulary.frequency, new)) > 1:
                each = list(map(vocabulary.weigh, new))
                weights.update(zip(new, each, strict=True))
                weight = max(each) + _OTHER_WORDS * (sum(each) - max(each))
                rarities[name] = min(1, weight / vocabulary.rarest) ** 2
        rarest_first = sorted(rarities, key=lambda name: -rarities[name])
        self._names = {
            language: {join_terms(name, language): rarities[name] for name in rarest_first}
            for language in vocabulary.languages
        }
        self._sought = {
            language: [(f" {name} ", rarity) for name, rarity in list(names.items())[:_NAMES_SOUGHT]]
            for language, names in self._names.items()
        }
        rare_words = sorted(weights, key=lambda word: -weights[word])[:_WORDS_SOUGHT]
        self._terms = [TERM_OF[language](word) for language in vocabulary.languages for word in rare_words]

    def subjects(self) -> list[str]:
        return [name for names in self._names.values() for name in names]

    def terms(self) -> list[str]:
        """The rarest words of the names, and the words of the question that the origin lacks."""
        return self._terms + self._question.terms(without=self._origin.found) if self._terms else []

    def lift(self, match: PassageMatch) -> float:
        """The match's score, raised if it has one of the names, the more so if it has what the origin lacks."""
        entry, origin = match.entry, self._origin
        if match.score >= origin.score or (entry.passage.source, entry.passage.headings) == self._section:
            return match.score
        names = self._names[entry.passage.language]
        link = _IS_ABOUT * max([names.get(subject, 0) for subject in entry.subjects], default=0)
        for name, rarity in self._sought[entry.passage.language]:
            if name in entry.body:
                link = max(link, _MENTIONS * rarity)
                break
        if not link:
            return match.score
        pull = link * entry.prose * (1 + _FOR_MISSING_WORDS * self._question.share(match.found - origin.found))
        return match.score + (origin.score - match.score) * min(_FURTHEST, pull)


def reached_by(leads: Sequence[MultiHop], index: Snapshot) -> list[IndexEntry]:
    """Entries that are about the names, or that have them beside what the question still lacks."""
    subjects = dict.fromkeys(subject for each in leads for subject in each.subjects())
    terms = dict.fromkeys(term for each in leads for term in each.terms())
    return index.about(subjects, _CANDIDATES) + index.best(terms, _CANDIDATES) if terms else []


def lifted(match: PassageMatch, leads: Sequence[MultiHop]) -> PassageMatch:
    return PassageMatch(match.entry, max([each.lift(match) for each in leads], default=match.score), match.found)
