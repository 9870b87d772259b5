"""When two words may be the same word: by root, by meaning, or by spelling across the two languages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

from rumbo.language.words import STOP_WORDS, detect_language, fold, stem, words
from rumbo.messages import Language

_CONNECTIVES: dict[Language, str] = {
    "en": """according across against along already although am among another because behind besides beyond
        despite due either even ever finally furthermore having hence here herself himself however indeed instead
        itself just like likewise me meanwhile might moreover my namely nevertheless nonetheless off once onto
        others otherwise out over overall own per quite rather respectively shall similarly since still taken
        themselves thereby therefore though throughout thus too toward towards under unless unlike until upon us
        versus very via vs well whereas whether within yet given""",
    "es": """ademas ahi alli aquel aquella aquellos aqui asi asimismo aun aunque bajo bien cabe contra cuya cuyas
        cuyo cuyos dado dicha dicho ello embargo entonces estaba estaban estado estar estuvo frente fuera fueran
        gracias haber habian habra habria habrian hacia he hubiera hubo incluso junto me mediante mi mientras
        obstante pese pesar propia propio pues respectivamente sea sean segun sera seran seria siendo sino solo
        suya suyo tal tales tan tanto te todavia traves tu uno vez""",
}
LITTLE_WORDS = {
    language: STOP_WORDS[language] | set(words(connectives)) - {"estado"}
    for language, connectives in _CONNECTIVES.items()
}
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ph", "f"),
        ("^es(?=[ptc])", "s"),
        ("qu|k|ch", "c"),
        ("h", ""),
        ("[yj]", "i"),
        ("[zx]", "s"),
        ("v", "b"),
        ("t(?=i[oa])", "c"),
        ("ou|ue", "o"),
        ("nm", "m"),
        (r"(.)\1", r"\1"),
    ]
]


@lru_cache(maxsize=100_000)
def root(word: str, language: Language) -> str:
    """The stem of a word as written. Spanish verbs stem better with their accents on."""
    found = fold(stem(word.lower(), language))
    return found.rstrip("aeio") if language == "es" and len(found) > 4 else found


@lru_cache(maxsize=100_000)
def likeness(word: str) -> str:
    """What a folded word shares with its cognate: "efficiency" and «eficiencia» give the same."""
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return "~" + re.sub("(?<=...)[aeiou]*s?$", "", word)[:5]


def entries(name: str) -> Iterator[tuple[int, int, Language, str]]:
    """Each word of a vocabulary file, after the numbers of its paragraph and of its line in that paragraph."""
    text = files("rumbo.language").joinpath(name).read_text(encoding="utf-8")
    for paragraph, lines in enumerate(re.sub("#.*", "", text).strip().split("\n\n")):
        for number, line in enumerate(lines.splitlines()):
            english, spanish = line.split("|")
            yield from ((paragraph, number, "en", word) for word in english.split())
            yield from ((paragraph, number, "es", word) for word in spanish.split())


@cache
def _meanings() -> dict[tuple[Language, str], set[str]]:
    meanings: dict[tuple[Language, str], set[str]] = defaultdict(set)
    listed = list(entries("glossary.txt"))
    names = {line for _, line, language, word in listed if language == "en" and word[0].isupper()}
    for _, line, language, word in listed:
        if line in names:
            # A name may be left untranslated.
            meanings["en", root(word, "en")].add(f"@{line}")
            meanings["es", root(word, "es")].add(f"@{line}")
        else:
            meanings[language, root(word, language)].add(f"#{line}")
    return dict(meanings)


def meanings(word: str, language: Language) -> set[str]:
    """Keys that the word shares with its synonyms and translations. Those of a name start with @."""
    return _meanings().get((language, root(word, language)), set())


def language_of(text: str) -> Language | None:
    """Also for a table row or a short sentence with no little words, where it settles what «1.500» is."""
    if found := detect_language(text):
        return found
    sample = re.findall(r"[^\W\d_]{3,}", text[:1000])
    lead = sum(bool(meanings(word, "es")) - bool(meanings(word, "en")) for word in sample)
    lead += sum(word.islower() and not word.isascii() for word in sample)
    return "es" if lead > 0 else "en" if lead < 0 else None


@cache
def _translations() -> frozenset[tuple[str, str]]:
    sides: dict[tuple[int, Language], list[str]] = defaultdict(list)
    for _, line, language, word in entries("translations.txt"):
        sides[line, language].append(fold(word))
    lines = {line for line, _ in sides}
    return frozenset(pair for line in lines for pair in product(sides[line, "en"], sides[line, "es"]))


def translates(english: str, spanish: str) -> bool:
    """Is one folded word an exact translation of the other?"""
    return (english, spanish) in _translations()
