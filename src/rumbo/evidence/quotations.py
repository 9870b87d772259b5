"""Words that a claim puts in quotation marks must be the source's."""

import re
from collections.abc import Collection, Sequence

from rumbo.language.words import STOP_WORDS, detect_language, words
from rumbo.messages import Language

_QUOTED = re.compile(
    r"""«([^«»]+)» | “([^“”]+)” | (?<![\w"])"([^"]+)"
    | (?<!\w)‘(.{1,500}?)’(?!\w) | (?<![\w'])'([^\W\d].{0,500}?)'(?!\w)""",
    re.VERBOSE,
)
_OMISSION = re.compile(r"\[[^\]]*\]|\(?(?:…|\.\s?\.\s?\.)\)?")
# Fewer words in quotation marks are as often the writer's own label.
_FEWEST_WORDS = 4


def absent_quotations(
    claim: str, language: Language, texts: Sequence[str], languages: Collection[Language]
) -> list[str]:
    """Not those that may be a title, or a translation from one of the texts' `languages`."""
    quotations = [found[found.lastindex or 0] for found in _QUOTED.finditer(claim)]
    spoken = [f" {' '.join(_singular(text))} " for text in texts] if quotations else []
    return [
        quotation
        for quotation in quotations
        if len(words(quotation)) >= _FEWEST_WORDS
        and any(word.islower() and word.isalpha() and word not in STOP_WORDS[language] for word in quotation.split())
        and set(languages) == {detect_language(quotation) or language}
        and not any(_is_in(quotation, text) for text in spoken)
    ]


def _singular(text: str) -> list[str]:
    """A quoted word is often made plural, or singular, to fit its sentence."""
    return [word.removesuffix("s") for word in words(text)]


def _is_in(quotation: str, text: str) -> bool:
    position = 0
    for piece in filter(None, map(_singular, _OMISSION.split(quotation))):
        position = text.find(f" {' '.join(piece)} ", position)
        if position < 0:
            return False
    return True
