"""Choosing what a writer gets to read: the most that answers the queries, in the fewest tokens."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from math import sqrt

from rumbo.language.tokens import estimate_tokens
from rumbo.language.words import detect_language, terms
from rumbo.sources.index.dedup import WordProfile
from rumbo.sources.passage import Hit, Passage, Searchable

# A query whose best passage scores less has found only a stray word or two. Long queries score lower.
_ANSWERED = 0.3
_ANSWERED_IF_LONG = 0.16
_SHORT_QUERY = 4
_SHARE_OF_BEST = 0.35

# What a passage keeps of its worth for each one already chosen for its query, and from its source.
_SAME_QUERY = 0.9
_SAME_SOURCE = 0.97
_COMMON_OVERLAP = 0.4

_TAG_TOKENS = 12
_TOKENS_PER_HIT = 100
_FEWEST_HITS, _MOST_HITS = 20, 200


@dataclass
class _Candidate:
    """`novelty` is what is left of it after the first `compared` of the passages read."""

    passage: Passage
    relevance: dict[str, float] = field(default_factory=dict)
    """By query."""
    novelty: float = 1
    compared: int = 0

    def compare_with(self, read: Sequence[WordProfile]) -> None:
        wording = WordProfile.of(self.passage)
        for other in read[self.compared :]:
            if (shared := wording.overlap(other) - _COMMON_OVERLAP) > 0:
                self.novelty = min(self.novelty, 0 if wording.repeats(other) else 1 - shared)
        self.compared = len(read)


def choose_passages(
    indexes: Sequence[Searchable], queries: Sequence[str], token_budget: int, *, exclude: Collection[str] = ()
) -> list[Passage]:
    """Relevant passages that fit the budget, best first; none if the indexes have nothing on the queries.

    Each choice lowers the worth of what resembles it, so every query and source gets its turn. The
    passages whose ids are in `exclude` count as read: neither they nor their copies are chosen.
    """
    wanted = token_budget // _TOKENS_PER_HIT * 2 // max(len(queries), 2)
    depth = min(max(wanted, _FEWEST_HITS) + len(exclude), _MOST_HITS)
    found = _relevant(indexes, queries, depth, exclude)
    read = [WordProfile.of(each.passage) for each in found if each.passage.id in exclude]
    chosen = []
    by_query, by_source = Counter[str](), Counter[str]()

    def best_query(candidate: _Candidate) -> tuple[float, str]:
        return max((value * _SAME_QUERY ** by_query[query], query) for query, value in candidate.relevance.items())

    def worth(candidate: _Candidate) -> float:
        return best_query(candidate)[0] * candidate.novelty * _SAME_SOURCE ** by_source[candidate.passage.source]

    # Worth only falls, so a candidate need not be looked at again until it comes to the top.
    queue = sorted((-worth(each), place) for place, each in enumerate(found) if each.passage.id not in exclude)
    while queue:
        _, place = heappop(queue)
        best = found[place]
        tokens = tokens_to_show(best.passage) + (0 if by_source[best.passage.source] else tokens_to_name(best.passage))
        if tokens > token_budget:
            continue
        best.compare_with(read)
        if not best.novelty:
            continue
        if queue and (-worth(best), place) > queue[0]:
            heappush(queue, (-worth(best), place))
            continue
        chosen.append(best.passage)
        read.append(WordProfile.of(best.passage))
        token_budget -= tokens
        by_query[best_query(best)[1]] += 1
        by_source[best.passage.source] += 1
    return chosen


def best_hits(indexes: Sequence[Searchable], query: str, limit: int) -> list[Hit]:
    hits = [hit for index in indexes for hit in index.search(query, limit)]
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def tokens_to_show(passage: Passage, part: str = "") -> int:
    """Its text or that part of it, its headings, and the tag around it."""
    return estimate_tokens(f"{passage.place} {part or passage.text}") + _TAG_TOKENS


def tokens_to_name(passage: Passage) -> int:
    """Its document's title and tag, which are shown once for all its passages."""
    return estimate_tokens(passage.title) + _TAG_TOKENS


def answers(indexes: Sequence[Searchable], query: str, limit: int, read: Collection[str] = ()) -> list[Hit]:
    """The hits that bear on the query. Weak ones are kept only if already read, so that their copies can be told."""
    hits = best_hits(indexes, query, limit)
    if not hits or hits[0].score < _least_score(query):
        return []
    return [hit for hit in hits if hit.score >= _SHARE_OF_BEST * hits[0].score or hit.passage.id in read]


def _relevant(
    indexes: Sequence[Searchable], queries: Sequence[str], depth: int, read: Collection[str]
) -> list[_Candidate]:
    candidates: dict[str, _Candidate] = {}
    for query in dict.fromkeys(queries):
        hits = answers(indexes, query, depth, read)
        for hit in hits:
            # Half way to equal standing: a hard query's best passage counts, but less than a full answer.
            candidate = candidates.setdefault(hit.passage.id, _Candidate(hit.passage))
            candidate.relevance[query] = hit.score / sqrt(hits[0].score)
    return list(candidates.values())


def _least_score(query: str) -> float:
    length = len(set(terms(query, detect_language(query) or "en")))
    return max(_ANSWERED_IF_LONG, _ANSWERED * sqrt(_SHORT_QUERY / max(length, _SHORT_QUERY)))
