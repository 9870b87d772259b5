"""A passage with its words made ready for search.

Terms are kept as one string with a space on either side of each, so that counting a term or finding
a phrase is a single string operation.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from pathlib import PurePath

import msgspec

from rumbo.language.words import STOP_WORDS, stem, words
from rumbo.messages import Language
from rumbo.sources import divisions
from rumbo.sources.index.financial_terms import statements_in
from rumbo.sources.passage import Passage
from rumbo.sources.table import row_labels

Name = tuple[str, ...]
"""Folded words, with no little one at either end."""

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'’-]*"
_JOINED_BY = r"(?:(?<=\b[A-Z])\.)? (?:(?:of|the|de|del|la|los|las|van|von|da|di|for|in|on|a|to|&) ){0,2}"
_RUN = re.compile(rf"\b{_CAPITALISED}(?:{_JOINED_BY}(?:{_CAPITALISED}|\d+\b))*")
_QUALIFIER = re.compile(r"\(|, |: | [-–—|] ")
_LITTLE = STOP_WORDS["en"] | STOP_WORDS["es"]
_LONGEST_NAME = 6
_LONGEST_TITLE = 80
_MOST_NAMES = 60

SENTENCE_END = " . "
MARK = {"en": "", "es": "S"}
"""How each language's terms begin. It keeps them apart: "care" would stem to "car" by Spanish rules."""

STATEMENT = "="
"""How the last subject of a part of a financial statement begins."""

_MARKUP_LENGTH = 10

# Rougher than the sentence splitter and many times faster; a wrong cut only blurs a score.
_SENTENCE_BREAK = re.compile(r"[.!?](?<![A-Z]\.)\s+(?![a-z0-9])|\n")


def names_in(text: str) -> list[Name]:
    """Each run of capitalised words, and its parts: "President Chiang Kai-shek" names Chiang Kai-shek."""
    names: dict[Name, None] = {}
    for run in dict.fromkeys(_RUN.findall(text)):
        whole = _trimmed(words(run))
        names[whole] = None
        telling = [place for place, word in enumerate(whole[: 2 * _LONGEST_NAME]) if word not in _LITTLE]
        for first, last in combinations(telling, 2):
            if last - first < _LONGEST_NAME:
                names[whole[first : last + 1]] = None
    return list(filter(None, names))[:_MOST_NAMES]


def name_of(title: str) -> Name:
    """What a title calls its subject: "Volver (2006 film)" is mentioned as Volver."""
    return _trimmed(words(_QUALIFIER.split(title, maxsplit=1)[0]))


def opening_name(text: str) -> Name:
    """The name that a document begins with, or its first line if that stands alone like a title."""
    if 0 < text.find("\n") <= _LONGEST_TITLE:
        return name_of(text.partition("\n")[0])
    run = _RUN.match(text.lstrip('"“«'))
    return _trimmed(words(run.group())) if run else ()


def _trimmed(folded: list[str]) -> Name:
    telling = [place for place, word in enumerate(folded) if word not in _LITTLE]
    return tuple(folded[telling[0] : telling[-1] + 1]) if telling else ()


class IndexEntry(msgspec.Struct, array_like=True, frozen=True):
    passage: Passage
    body: str
    label: str
    """The terms of the title and the headings."""
    subjects: tuple[str, ...]
    """The terms of each name that the passage seems to be about, as another text would mention it."""
    length: int
    prose: float
    """The share of the text that is sentences, and not code, markup or menus."""
    rows: tuple[str, ...] = ()
    """The terms of the labels of a table's rows."""


def make_entry(passage: Passage) -> IndexEntry:
    language = passage.language
    sentences = [phrase(sentence, language) for sentence in _SENTENCE_BREAK.split(passage.text)]
    body = f" {SENTENCE_END.join(filter(None, sentences))} "
    names = dict.fromkeys(filter(None, (passage.title, _file_words(passage.source, passage.title), *passage.headings)))
    opens_document = passage.position == 0 and not any(start == 0 for start, _ in passage.code)
    subjects = [name_of(heading_of(passage)), opening_name(passage.text) if opens_document else ()]
    return IndexEntry(
        passage=passage,
        body=body,
        label=f" {SENTENCE_END.join(_heading_phrase(name, language) for name in names)} ",
        subjects=(*dict.fromkeys(join_terms(name, language) for name in subjects if name), *_statement(passage)),
        length=body.count(" ") - 1,
        prose=_prose_share(passage),
        rows=tuple(phrase(label, language) for label in row_labels(passage.text)) if passage.table else (),
    )


def heading_of(passage: Passage) -> str:
    return passage.headings[-1] if passage.headings else passage.title


@lru_cache(maxsize=16)
def _file_words(source: str, title: str) -> str:
    """Those of a file's name that its title lacks. A bare number is only a way to file it."""
    name = "" if "://" in source else PurePath(source).stem.replace("_", " ")
    known = words(title)
    return " ".join(word for word in words(name) if word not in known) if any(map(str.isalpha, name)) else ""


def _statement(passage: Passage) -> list[str]:
    if not passage.table:
        return []
    titles = (*passage.headings[-2:], passage.text[:200].partition("\n")[0])
    return [STATEMENT + kind for kind in map(_statement_titled, titles) if kind][:1]


@lru_cache(maxsize=16)
def _statement_titled(title: str) -> str:
    division = divisions.division_of(title, is_heading=True)
    return next(iter(statements_in(title)), "") if division and division.rank == divisions.STATEMENT else ""


def _prose_share(passage: Passage) -> float:
    # Backticks are left in markup's source, which should give way to the page that was made from it.
    other = sum(end - start for start, end in passage.code) + _MARKUP_LENGTH * passage.text.count("`")
    return max(0, 1 - other / max(len(passage.text), 1))


def phrase(text: str, language: Language) -> str:
    return join_terms(words(text), language)


def join_terms(folded: Iterable[str], language: Language) -> str:
    return " ".join(map(TERM_OF[language], folded))


_heading_phrase = lru_cache(maxsize=1024)(phrase)


@lru_cache(maxsize=100_000)
def _english_term(word: str) -> str:
    return word if word in STOP_WORDS["en"] else stem(word, "en")


@lru_cache(maxsize=100_000)
def _spanish_term(word: str) -> str:
    return MARK["es"] + (word if word in STOP_WORDS["es"] else stem(word, "es"))


TERM_OF = {"en": _english_term, "es": _spanish_term}
"""What a folded word is indexed as, in a passage of each language."""
