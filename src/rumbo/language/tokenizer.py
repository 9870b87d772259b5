"""Splits a sentence into words, numbers and marks, each with its offset."""

import re
from typing import NamedTuple

from rumbo.language.words import fold

_TOKEN = re.compile(
    r"""\d{4}-\d\d-\d\d(?!\d) | \d\d?[/.-]\d\d?[/.-]\d{4}(?!\d) | \d\d?/\d\d?/\d\d(?!\d)  # dates
    | \d\d?:\d\d(?::\d\d)?(?!\d)                                                         # times
    | \d{1,3}(?:[ \u00a0\u2009\u202f]\d{3}(?!\d)){1,6}(?:[.,]\d+)? | \d+['’]\d\d?(?!\d) | \d+(?:[.,]\d+)*
    | (?<![^\s($€£])\.\d+ | FY(?=\d)
    | (?:[A-Z]\.){2,} | EE\.\s?UU\.? | [ap]\.\s?m\.
    | [^\W\d_][\w\u0300-\u036f]*(?:['’](?:t|s|re|ve|ll|d)\b)?
    | \S""",
    re.VERBOSE,
)
# Only numbers that can be nothing else: 3.11 may be a version, and 1,2 a list.
_DECIMAL_COMMA = re.compile(r"\d\.\d{3}(?:,\d|\.\d{3}(?![.\d]?\d))|\d,\d\d?\s?[%€]|€\s?\d{1,3},\d\d?(?!\d)")
_DECIMAL_POINT = re.compile(r"\d,\d{3}(?:\.\d|,\d{3}(?!\d))|\d\.\d\d?\s?[%€]|[$€£]\s?\d{1,3}\.\d\d?(?!\d)")
_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d)$|[. \u00a0_]")


class Token(NamedTuple):
    text: str
    word: str
    """Folded, and without a possessive or the dots of an abbreviation."""
    start: int
    end: int


class Tokens(list[Token]):
    decimal_mark: str | None = None

    def word(self, index: int) -> str:
        """The word there, or nothing beyond either end."""
        return self[index].word if 0 <= index < len(self) else ""

    def phrase(self, start: int, end: int) -> str:
        return " ".join(token.word for token in self[max(start, 0) : end])

    def is_joined(self, index: int) -> bool:
        """Is this token written against the one before it?"""
        return 0 < index < len(self) and self[index - 1].end == self[index].start


def scan(text: str, mark: str | None = None) -> Tokens:
    """`mark` is the decimal mark of the passage or column that the text is from, if that is known."""
    unmarked = _FOOTNOTE.sub(lambda found: " " * len(found[0]), text)
    tokens = Tokens(Token(found[0], _word(found[0]), *found.span()) for found in _TOKEN.finditer(unmarked))
    tokens.decimal_mark = decimal_mark(text) or mark
    return tokens


def decimal_mark(text: str) -> str | None:
    """The point or the comma, if the text's own numbers show which it uses. That settles what «1.500» is."""
    has_comma, has_point = bool(_DECIMAL_COMMA.search(text)), bool(_DECIMAL_POINT.search(text))
    return None if has_comma == has_point else "," if has_comma else "."


def _word(text: str) -> str:
    if text[0].isalpha():
        return fold(text if text.isalpha() else _CLITIC.sub("", text).replace("’", "'"))
    if len(text) > 1:
        return re.sub("['’]", ",", "0" * (text[0] == ".") + text)
    return "-" if text in "‐‑–−" else text
