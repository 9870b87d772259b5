"""From a query to the best passages of an index.

The index proposes candidates by BM25, and the vectors by meaning. Each is then scored on its own, lowered
if the query names other documents, raised by its surroundings and by the names that lead to it, and put back if it
repeats a better one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from rumbo.language.words import words
from rumbo.messages import Language
from rumbo.sources.index.dedup import WordProfile
from rumbo.sources.index.entry import IndexEntry
from rumbo.sources.index.focus import DocumentFocus, DocumentWeights
from rumbo.sources.index.inverted import Snapshot
from rumbo.sources.index.multi_hop import MultiHop, lifted, reached_by
from rumbo.sources.index.query import ParsedQuery, PassageMatch, Vocabulary
from rumbo.sources.passage import Hit

if TYPE_CHECKING:
    from rumbo.sources.embeddings.vector_index import Similarity, VectorIndex

_SPARE_CANDIDATES = 20
# Closeness in meaning is added to the score for words, so that exact names and figures still count.
_MEANING = 1.5
_CHANCE_CLOSENESS = 0.3
_BELOW_CHANCE = 0.05
# What a word of the query earns when it is only in a passage nearby, and how many passages away that may be.
_NEARBY = 0.3
_REACH = 4
# The best passages whose names are followed, if they lack part of the query.
_ORIGINS = 2
# What is left of the score of a passage that repeats a better one.
_COPY = 0.3
_COPIES_SOUGHT = 20
_SAMPLE = 12
_COMPARED = 10
_ANOTHER_TURN, _LAST_TURN = 0.88, 0.6


class Ranker:
    def __init__(
        self,
        index: Snapshot,
        languages: Iterable[Language],
        length: int,
        space: "VectorIndex | None",
        focus: DocumentFocus | None = None,
    ) -> None:
        """`length` is the sum of the lengths of the index's entries."""
        self._index, self._space, self._focus = index, space, focus
        self._vocabulary = Vocabulary(index, languages)
        self._usual_length = max(length, 1) / max(index.size, 1)

    def search(self, query: str, limit: int, within: Collection[str] | None = None) -> list[Hit]:
        index = self._index if within is None else self._index.within(within)
        question = ParsedQuery(query, self._vocabulary, self._usual_length)
        if not question.total or not self._index.size:
            return []
        weights, others, compares = self._focus.emphasis(query) if self._focus else DocumentWeights()
        named = [source for source, weight in weights.items() if weight == 1 and (within is None or source in within)]
        if within is not None and not named:
            weights, others = {}, 1
        closeness = self._space.closeness(query) if self._space else None
        candidates = self._candidates(question, closeness, within, limit + _SPARE_CANDIDATES)
        for sources in ([each] for each in named[:_COMPARED]) if compares else ():
            candidates += self._candidates(question, closeness, sources, limit + _SPARE_CANDIDATES)
        if named:
            candidates += self._candidates(question, closeness, named, limit + 3 * _SPARE_CANDIDATES)
        by_chance = _MEANING * min(_CHANCE_CLOSENESS, closeness.highest) if closeness else 0

        def score(entry: IndexEntry) -> PassageMatch:
            _, points, found = question.match(entry)
            points += _MEANING * closeness.of(entry.passage.id) if closeness else 0
            return PassageMatch(entry, points * weights.get(entry.passage.source, others), found)

        matches = _ranked(map(score, _distinct(candidates)))
        # With a word or two, people are looking for where those appear and nothing else.
        if matches and len(question.weights) > 2:
            matches = self._look_further(matches, question, score, index)
        if compares:
            matches = _in_turns(matches)
        # Some passage is always the nearest in meaning. What that alone earns is taken off, keeping the order.
        return [
            Hit(each.entry.passage, max(each.score - by_chance, each.score * _BELOW_CHANCE))
            for each in _copies_last(matches, limit)
        ]

    def rarity(self, word: str) -> float:
        known = filter(self._vocabulary.frequency, words(word))
        return max(map(self._vocabulary.weigh, known), default=0)

    def _candidates(
        self, question: ParsedQuery, closeness: "Similarity | None", within: Collection[str] | None, limit: int
    ) -> list[IndexEntry]:
        index = self._index if within is None else self._index.within(within)
        found = index.best(question.terms(), limit)
        if question.statements:
            found += index.about(question.statements, limit)
        return found + index.with_ids(closeness.nearest(limit, within)) if closeness else found

    def _look_further(
        self,
        matches: list[PassageMatch],
        question: ParsedQuery,
        score: Callable[[IndexEntry], PassageMatch],
        index: Snapshot,
    ) -> list[PassageMatch]:
        best = matches[0].entry.passage
        beside = index.at(best.source, [best.position - 1, best.position + 1])
        origins = [each for each in matches[:_ORIGINS] if len(each.found) < len(question.weights)]
        leads = [MultiHop(origin, question, self._vocabulary) for origin in origins]
        reached = [entry for entry in beside if entry.passage.headings == best.headings]
        reached += reached_by(leads, index)
        more = map(score, _distinct(reached, known={match.entry.passage.id for match in matches}))
        return _ranked(lifted(match, leads) for match in _with_surroundings([*matches, *more], question))


def _with_surroundings(matches: list[PassageMatch], question: ParsedQuery) -> list[PassageMatch]:
    """Words of the query count a little when they are only in the passages nearby, which set the topic."""
    by_source: dict[str, dict[int, frozenset[str]]] = defaultdict(dict)
    for match in matches:
        by_source[match.entry.passage.source][match.entry.passage.position] = match.found
    raised = []
    for entry, score, found in matches:
        places, here = by_source[entry.passage.source], entry.passage.position
        reach = range(here - _REACH, here + _REACH + 1) if len(places) > 1 else ()
        nearby = [places[there] for there in reach if there in places]
        more = question.share(found.union(*nearby) - found) if len(nearby) > 1 else 0
        raised.append(PassageMatch(entry, score + _NEARBY * more * entry.prose, found))
    return raised


def _in_turns(ranked: list[PassageMatch]) -> list[PassageMatch]:
    """Each further passage of a document counts for less, so that every side of a comparison is heard."""
    taken = Counter[str]()
    lowered = []
    for entry, score, found in ranked:
        lowered.append(
            PassageMatch(entry, score * max(_ANOTHER_TURN ** taken[entry.passage.source], _LAST_TURN), found)
        )
        taken[entry.passage.source] += 1
    return _ranked(lowered)


def _copies_last(ranked: list[PassageMatch], limit: int) -> list[PassageMatch]:
    originals: list[PassageMatch] = []
    copies = []
    for match in ranked:
        if len(originals) >= limit:
            break
        if any(_repeats(match, better) for better in originals[:_COPIES_SOUGHT]):
            copies.append(PassageMatch(match.entry, match.score * _COPY, match.found))
        else:
            originals.append(match)
    return _ranked(originals + copies)[:limit]


def _repeats(match: PassageMatch, better: PassageMatch) -> bool:
    if not match.found <= better.found:
        return False
    # A look at a few terms spares most pairs the full comparison.
    sample = _sample_of(match.entry.body)
    if 2 * sum([term in better.entry.body for term in sample]) < len(sample):
        return False
    return WordProfile.of(match.entry.passage).repeats(WordProfile.of(better.entry.passage))


@lru_cache(maxsize=1)
def _sample_of(body: str) -> list[str]:
    long = [term for term in body.split() if len(term) > 4]
    return long[:: len(long) // _SAMPLE + 1]


def _distinct(entries: Iterable[IndexEntry], known: Collection[str] = ()) -> Iterable[IndexEntry]:
    return {entry.passage.id: entry for entry in entries if entry.passage.id not in known}.values()


def _ranked(matches: Iterable[PassageMatch]) -> list[PassageMatch]:
    return sorted(
        (match for match in matches if match.score > 0),
        key=lambda match: (-match.score, match.entry.passage.source, match.entry.passage.position),
    )
