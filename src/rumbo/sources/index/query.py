"""A query as words weighted by their rarity in the index, and how well a passage matches it."""

import math
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process

from rumbo.language.words import STOP_WORDS, detect_language, words
from rumbo.messages import Language
from rumbo.sources.index.entry import MARK, SENTENCE_END, STATEMENT, TERM_OF, IndexEntry
from rumbo.sources.index.financial_terms import statements_in, with_lines_of_accounts
from rumbo.sources.index.inverted import Snapshot

# In a handful of passages a word can be in all of them and still matter.
_UNSEEN_PASSAGES = 10
_SHORTEST_RESPELLED = 5
_LIKENESS = 82

_MOST_WORDS = 64
_CAPITALISED_INSIDE = re.compile(r"(?<=[^.?!¿¡] )[\"“«(]?[A-ZÀ-ÖØ-Þ]\w*")
# "IT" and "WHO" are not little words. The operators of other search boxes are.
_ACRONYM = re.compile(r"\b(?!(?:AND|OR|NOT)\b)[A-Z]{2,}\b")

_FISCAL_YEAR = re.compile(r"\bFY ?['’]?(?:((?:19|20)\d\d)|(\d\d))(?!\d)", re.IGNORECASE)
_QUARTER = re.compile(r"\b(Q[1-4])(?:['’]?(20\d\d)|['’](\d\d))\b", re.IGNORECASE)

# BM25's k1 and b, and how many times a word in a heading counts.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_IN_LABEL = 2.0
# What a word earns besides: in the best sentence, in a heading, beside the next word, in the subject.
_SENTENCE = 0.4
_HEADING = 0.5
_PAIR = 0.3
_SUBJECT = 0.7
# And where the query has the whole label of a table's row.
_ROW = 0.3

# The weight of a close spelling of a word that no document has, and of code, menus and links beside prose.
_RESPELLED = 0.7
_NOT_PROSE = 0.6
# The statements are where accounts give their figures; the rest comments on them.
_ANY_STATEMENT = 1.25
_STATEMENT_NAMED = 2.0


class Vocabulary:
    def __init__(self, index: Snapshot, languages: Iterable[Language]) -> None:
        self._index = index
        self.languages = sorted(languages)
        self.frequency = lru_cache(maxsize=100_000)(self._frequency)
        self._beginning_with = lru_cache(maxsize=128)(index.terms_beginning)
        self.rarest = self._weight_at(2)
        """The weight of the rarest word that two passages can share."""

    def weigh(self, word: str) -> float:
        """The inverse document frequency of a folded word."""
        return self._weight_at(self.frequency(word))

    def respell(self, word: str, language: Language) -> tuple[str, float] | None:
        """The term that an unknown word was probably meant for, and its weight."""
        term, mark = TERM_OF[language](word), len(MARK[language])
        if len(term) - mark < _SHORTEST_RESPELLED or not word.isalpha():
            return None
        known = self._beginning_with(term[: mark + 1])
        for near, _, _ in process.extract(term, known, scorer=fuzz.ratio, score_cutoff=_LIKENESS):
            if frequency := self._index.frequency(near):
                return near, self._weight_at(frequency)
        return None

    def _frequency(self, word: str) -> int:
        return sum(self._index.frequency(TERM_OF[language](word)) for language in self.languages)

    def _weight_at(self, frequency: int) -> float:
        return math.log((self._index.size + _UNSEEN_PASSAGES) / (frequency + 0.5))


class PassageMatch(NamedTuple):
    entry: IndexEntry
    score: float
    """About 1 when one sentence has every word of the query, whatever the size of the collection."""
    found: frozenset[str]


class _Phrasing(NamedTuple):
    """The query as it would stand in a passage of one language."""

    whole: str
    terms: list[tuple[str, str, float]]
    """Each telling word, its term between spaces, and its weight."""
    pairs: list[tuple[str, float]]


def capitalised_in(text: str) -> set[str]:
    """The words with a capital that do not open a sentence, which are likely to be names."""
    return set(words(" ".join(_CAPITALISED_INSIDE.findall(text))))


def with_plain_periods(text: str) -> str:
    """ "FY19" and "Q22023" as documents have them: "2019", "Q2 2023"."""
    text = _FISCAL_YEAR.sub(lambda found: found[1] or f"20{found[2]}", text)
    return _QUARTER.sub(lambda found: f"{found[1]} {found[2] or f'20{found[3]}'}", text)


class ParsedQuery:
    def __init__(self, text: str, vocabulary: Vocabulary, usual_length: float) -> None:
        self._vocabulary, self._usual_length = vocabulary, usual_length
        self.statements = [f"{STATEMENT}{kind}" for kind in statements_in(text)]
        # A word is not rewritten if the documents have it too.
        plain = with_plain_periods(text)
        is_known = plain == text or all(map(vocabulary.frequency, set(words(text)) - set(words(plain))))
        text = with_lines_of_accounts(text if is_known else plain)
        self._sequence = words(text)
        self.words = frozenset(self._sequence)
        self._capitalised = capitalised_in(text)
        language = detect_language(text)
        acronyms = [] if text.isupper() else words(" ".join(_ACRONYM.findall(text)))
        little = STOP_WORDS[language].difference(acronyms) if language else frozenset[str]()
        telling = [word for word in self._sequence if word not in little] or self._sequence
        distinct = {TERM_OF[language or "en"](word): word for word in telling}.values()
        rarest = sorted(distinct, key=lambda word: (not vocabulary.frequency(word), -vocabulary.weigh(word)))
        self.weights = {word: vocabulary.weigh(word) for word in rarest[:_MOST_WORDS]}
        self.total = sum(self.weights.values())
        self._phrasings = {each: self._phrasing(each) for each in vocabulary.languages}

    def terms(self, without: Collection[str] = ()) -> list[str]:
        phrasings = self._phrasings.values()
        return [term.strip() for each in phrasings for word, term, _ in each.terms if word not in without]

    def share(self, found: Iterable[str]) -> float:
        """How much of the query these words of it are."""
        return sum([self.weights[word] for word in sorted(found)]) / self.total

    def match(self, entry: IndexEntry) -> PassageMatch:
        """BM25, and more for words that come together, as they do in the sentence that answers."""
        phrasing = self._phrasings[entry.passage.language]
        body, label = entry.body, entry.label
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * entry.length / self._usual_length)
        score = 0.0
        found, in_text = [], []
        for word, term, weight in phrasing.terms:
            count = body.count(term) / damping
            if term in label:
                count += _IN_LABEL
                score += _HEADING * weight  # A heading speaks for every sentence under it.
            elif count:
                in_text.append((term, weight))
            else:
                continue
            found.append(word)
            score += weight * count / (count + 1)
        score += _SENTENCE * _best_sentence(body, in_text) + _SUBJECT * self._subject_named(entry, phrasing)
        if entry.rows:
            score += _ROW * sum(_naming(entry.rows, phrasing).values())
        if len(found) > 1:
            score += _PAIR * sum([weight for pair, weight in phrasing.pairs if pair in body or pair in label])
        # An example inside an explanation costs little; a passage that is all code or links costs much.
        form = 1 - _NOT_PROSE * (1 - entry.prose) ** 2
        if entry.subjects and entry.subjects[-1].startswith(STATEMENT):
            form *= _STATEMENT_NAMED if entry.subjects[-1] in self.statements else _ANY_STATEMENT
        return PassageMatch(entry, score * form / self.total, frozenset(found))

    def _subject_named(self, entry: IndexEntry, phrasing: _Phrasing) -> float:
        """The weight of the words by which the query names what the passage is about."""
        if not (naming := _naming(entry.subjects, phrasing)):
            return 0
        weight = sum(naming.values())
        if entry.passage.position == 0 or not self._capitalised.isdisjoint(naming):
            return weight
        # A heading such as "Performance" is the subject only of a query that says little else.
        return weight * (weight / self.total) ** 2

    def _phrasing(self, language: Language) -> _Phrasing:
        term_of = {word: TERM_OF[language](word) for word in self.words}
        weights = dict(self.weights)
        # A lone word is taken as typed: there is nothing to confirm a guess at another.
        for word in weights if len(weights) > 1 else ():
            if not self._vocabulary.frequency(word) and (near := self._vocabulary.respell(word, language)):
                term_of[word], weight = near
                weights[word] = _RESPELLED * weight
        sequence = [term_of[word] for word in self._sequence]
        places = [(at, weights[word]) for at, word in enumerate(self._sequence) if word in weights]
        pairs = {
            f" {' '.join(sequence[first : last + 1])} ": min(one, other)
            for (first, one), (last, other) in pairwise(places[:_MOST_WORDS])
        }
        terms = [(word, f" {term_of[word]} ", weight) for word, weight in weights.items()]
        return _Phrasing(f" {' '.join(sequence)} ", terms, list(pairs.items()))


def _naming(names: Iterable[str], phrasing: _Phrasing) -> dict[str, float]:
    """The words by which the query says any of the names whole, with their weights."""
    named = "".join([padded for each in names if (padded := f" {each} ") in phrasing.whole])
    return {word: weight for word, term, weight in phrasing.terms if term in named} if named else {}


def _best_sentence(body: str, terms: list[tuple[str, float]]) -> float:
    if len(terms) < 2:
        return terms[0][1] if terms else 0
    best = 0.0
    for sentence in body.replace(SENTENCE_END, " \n ").split("\n"):
        together = 0.0
        for term, weight in terms:
            if term in sentence:
                together += weight
        best = max(best, together)
    return best
