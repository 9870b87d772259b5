"""Which of many passages are worth checking a claim against."""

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
    language = detect_language(claim) or "en"
    wanted = [_keys(word, language) for word in sorted(set(words(claim)) - LITTLE_WORDS[language])]
    shared = []
    for passage in passages:
        present = _all_keys(passage.text, passage.language)
        shared.append([index for index, keys in enumerate(wanted) if not keys.isdisjoint(present)])
    counts = Counter(index for each in shared for index in each)
    scores = [sum(counts[index] ** -0.3 for index in each) for each in shared]
    best = nlargest(limit, range(len(passages)), key=scores.__getitem__)
    return [passages[index] for index in best if scores[index]]


def share_found(some: Sequence[str], language: Language, text: str, its_language: Language) -> float:
    """Roughly how many of these folded words the text has, at a small part of the cost of aligning them."""
    present = _all_keys(text, its_language)
    return sum(not _keys(word, language).isdisjoint(present) for word in some) / max(len(some), 1)


@lru_cache(maxsize=100_000)
def _keys(word: str, language: Language) -> frozenset[str]:
    return frozenset({likeness(word), *meanings(word, language)} if word.isalpha() else {word})


@lru_cache(maxsize=4096)
def _all_keys(text: str, language: Language) -> frozenset[str]:
    return frozenset(key for word in set(words(text)) - LITTLE_WORDS[language] for key in _keys(word, language))
