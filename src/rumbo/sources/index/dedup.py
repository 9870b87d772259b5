"""Telling a copy of a passage from another version of it.

Two drafts that differ in a figure, a "not" or one verb are the most telling pair of passages in a
folder, so likeness alone is never enough.
"""

from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from rumbo.language.words import words
from rumbo.sources.passage import Passage
from rumbo.sources.readers import is_readable

_NEGATIONS = frozenset({"no", "not", "t", "never", "nor", "cannot", "without", "ni", "nunca", "sin", "tampoco"})
_NEARLY_ALL = 0.85
_MOST = 0.6


class WordProfile(NamedTuple):
    words: frozenset[str]
    decisive: frozenset[str]
    """The figures and the negations."""
    headings: frozenset[str]
    name: str
    suffix: str

    @classmethod
    @lru_cache(maxsize=2000)
    def of(cls, passage: Passage) -> "WordProfile":
        found = frozenset(words(passage.text))
        decisive = frozenset(word for word in found if word in _NEGATIONS or not word.isalpha())
        heading = frozenset(words(passage.headings[-1]) if passage.headings else ())
        path = PurePath(passage.source)
        name = path.name
        while is_readable(name):  # As in "index.rst.txt".
            name = name.rpartition(".")[0]
        return cls(found, decisive, heading, name, path.suffix.lower())

    def overlap(self, other: "WordProfile") -> float:
        """The share of these words that the other has too."""
        return len(self.words & other.words) / max(len(self.words), 1)

    def repeats(self, other: "WordProfile") -> bool:
        """Whether someone who has read the other learns nothing from this one."""
        overlap = self.overlap(other)
        if overlap < _MOST or not self.decisive <= other.decisive:
            return False
        # One document in two formats, such as report.docx and report.pdf, is cut and marked up differently.
        if self.name == other.name and self.suffix != other.suffix:
            return True
        if other.overlap(self) < _MOST or (other.decisive - self.decisive) & _NEGATIONS:
            return False
        only_additions = overlap == 1 or (overlap >= _NEARLY_ALL and other.words <= self.words)
        return only_additions and (self.headings <= other.headings or other.headings <= self.headings)
