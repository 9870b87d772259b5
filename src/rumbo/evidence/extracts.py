"""More evidence in the same tokens: the best passages whole, and of the next ones only the sentences that answer."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import accumulate

from rumbo.evidence.selection import answers, choose_passages, tokens_to_name, tokens_to_show
from rumbo.language.cohesion import leans_back
from rumbo.language.sentences import sentence_spans
from rumbo.language.words import STOP_WORDS, stem, terms, words
from rumbo.messages import Language
from rumbo.sources.passage import Passage, Searchable

_WHOLE = 0.4
"""The share of the budget that goes to whole passages."""
_WIDER = 3
_NEARLY_AS_GOOD = 0.7
_AN_ANSWER = 0.45
"""A sentence with this share of a query is kept, however well its neighbour answers another."""
_ANSWERS_READ = 10
_WORDS_BORROWED = 5
_PLACE = 0.5
_GAP = " […] "


@dataclass(frozen=True)
class Extract:
    """With no `part`, the whole passage."""

    passage: Passage
    part: str = ""

    @property
    def tokens(self) -> int:
        return tokens_to_show(self.passage, self.part)


def choose_extracts(
    shelves: Sequence[Searchable], queries: Sequence[str], token_budget: int, *, exclude: Collection[str] = ()
) -> list[Extract]:
    """Best first. Nothing is shortened unless the relevant passages are too many for the budget."""

    @cache
    def weights(query: str, language: Language) -> dict[str, float]:
        return _weighed(query, language, shelves)

    def part_of(passage: Passage, asked: Sequence[str]) -> tuple[float, str]:
        return _answering_part(passage, [weights(query, passage.language) for query in asked])

    def reworded(query: str) -> str:
        """The query with the words that its best answers have in common, to find what says it otherwise."""
        best = [hit.passage for hit in answers(shelves, query, _ANSWERS_READ)]
        if len(best) < _ANSWERS_READ:
            return query
        parts = [{*words(part_of(each, [query])[1] or each.text)} - STOP_WORDS[each.language] for each in best]
        shared = Counter(word for part in parts for word in part - {*words(query)} if word.isalpha())
        worth = {word: count * _rarity(word, shelves) for word, count in sorted(shared.items()) if count > 1}
        return " ".join([query, *nlargest(_WORDS_BORROWED, worth, key=worth.__getitem__)])

    asked = list(dict.fromkeys([*queries, *map(reworded, queries)]))
    whole = [Extract(each) for each in choose_passages(shelves, asked, _WIDER * token_budget, exclude=exclude)]
    if len(_within(token_budget, whole)) == len(whole):
        return whole
    count = sum(used < _WHOLE * token_budget for used in accumulate((each.tokens for each in whole), initial=0))
    parts = [(part_of(each.passage, asked), each.passage) for each in whole[count:]]
    # A part is worth what its sentences say and, less so, what its passage's place says.
    worth = [score + _PLACE / (1 + place / count) for place, ((score, _), _) in enumerate(parts)]
    ranked = [parts[place] for place in sorted(range(len(parts)), key=lambda place: -worth[place])]
    return _within(token_budget, [*whole[:count], *(Extract(passage, part) for (_, part), passage in ranked)])


def _within(token_budget: int, extracts: Sequence[Extract]) -> list[Extract]:
    chosen, named = [], set()
    for extract in extracts:
        tokens = extract.tokens + (0 if extract.passage.source in named else tokens_to_name(extract.passage))
        if tokens <= token_budget:
            chosen.append(extract)
            named.add(extract.passage.source)
            token_budget -= tokens
    return chosen


def _rarity(word: str, shelves: Sequence[Searchable]) -> float:
    return max(shelf.rarity(word) for shelf in shelves)


def _weighed(query: str, language: Language, shelves: Sequence[Searchable]) -> dict[str, float]:
    """Each term's share of the query."""
    telling = set(terms(query, language))
    stems = {stem(word, language): word for word in words(query)}
    weights = {term: _rarity(word, shelves) for term, word in stems.items() if term in telling}
    return {term: weight / sum(weights.values()) for term, weight in weights.items() if weight}


def _answering_part(passage: Passage, queries: Sequence[dict[str, float]]) -> tuple[float, str]:
    """The largest share of a query that one sentence has, and the sentences that come near it.

    All its prose if no sentence stands out, as when it was found by its meaning. Empty for the whole passage.
    """
    text, language = passage.text, passage.language
    spans = sentence_spans(text, language)
    # A signature or a line of code may have the query's words, but by itself it states nothing.
    is_prose = [not any(a <= (start + end) // 2 < b for a, b in passage.code) for start, end in spans]
    found = [
        set(terms(text[slice(*span)], language) if prose else ()) for span, prose in zip(spans, is_prose, strict=True)
    ]
    scores = [max(sum(weight for term, weight in query.items() if term in has) for query in queries) for has in found]
    best = max(scores, default=0)
    least = min(_NEARLY_AS_GOOD * best, _AN_ANSWER)
    kept = {place for place, score in enumerate(scores) if score >= least and is_prose[place]}
    kept |= {place - 1 for place in kept if place and leans_back(text[slice(*spans[place])], language)}
    if len(kept) == len(spans):
        return best, ""
    starts = [spans[place][0] for place in sorted(kept) if place - 1 not in kept]
    ends = [spans[place][1] for place in sorted(kept) if place + 1 not in kept]
    return best, _GAP.join(text[start:end] for start, end in zip(starts, ends, strict=True))
