"""Which of many passages or sentences bear on a claim. Shared words choose what to read, and prove nothing."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from heapq import nlargest

from rumbo.language.glossary import LITTLE_WORDS, likeness, meanings
from rumbo.language.words import detect_language, words
from rumbo.messages import Language
from rumbo.sources.passage import Passage


def likeliest_passages(claim: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """Those that have most of its words, in either language, best first."""
    shared = shared_words(claim, detect_language(claim) or "en", [(each.text, each.language) for each in passages])
    return [passages[index] for index in likeliest(shared, limit)]


def shared_words(claim: str, language: Language, texts: Sequence[tuple[str, Language]]) -> list[set[str]]:
    """For each text, the claim's telling words that it has, or has a synonym or translation of."""
    wanted = {word: _keys(word, language) for word in set(words(claim)) - LITTLE_WORDS[language]}
    present = (_all_keys(*text) for text in texts)
    return [{word for word, keys in wanted.items() if not keys.isdisjoint(each)} for each in present]


def likeliest(shared: Sequence[set[str]], limit: int) -> list[int]:
    """The places of the texts that share most, rare words counting more."""
    counts = Counter(word for each in shared for word in each)
    scores = [sum(counts[word] ** -0.3 for word in sorted(each)) for each in shared]
    return [index for index in nlargest(limit, range(len(shared)), key=scores.__getitem__) if scores[index]]


@lru_cache(maxsize=100_000)
def _keys(word: str, language: Language) -> frozenset[str]:
    return frozenset({likeness(word), *meanings(word, language)} if word.isalpha() else {word})


@lru_cache(maxsize=4096)
def _all_keys(text: str, language: Language) -> frozenset[str]:
    return frozenset(key for word in set(words(text)) - LITTLE_WORDS[language] for key in _keys(word, language))
