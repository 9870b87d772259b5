"""Making a model's text fit to check and to print."""

import re
from collections.abc import Mapping, Sequence

from rumbo.evidence.addresses import ADDRESS
from rumbo.language.words import detect_language
from rumbo.messages import Language
from rumbo.workflows.prompts import LANGUAGE_NAMES
from rumbo.workflows.research.draft import Missing

_THINKING = re.compile(r"<think(?:ing)?>.*?(?:</think(?:ing)?>|$)", re.DOTALL)
_CITATION_MARK = re.compile(r"\s*\[[PS]?\d{1,3}(?:\s*[,;]\s*[PS]?\d{1,3})*\](?=[\s.,;:\[]|$)")
_SOURCE_ID = re.compile(r"\s*\((?:(?:source|fuente)s?:?\s*)?P\d{1,3}(?:\s*[,;]\s*P\d{1,3})*\)", re.IGNORECASE)
_LINK = re.compile(r"!?\[([^\]]+)\]\([^)\s]+\)")
_BOLD = re.compile(r"(?<![\w*])\*\*(\w[^*]*)\*\*")
_OPENING_MARK = re.compile(r"^(?:#{1,6}|[-*•])\s+")
_WORDS_TO_TELL = 20
_WORDS_OF_A_SENTENCE = 6


def plain(text: str) -> str:
    """One line, without Markdown, citation marks or leaked reasoning."""
    text = " ".join(_THINKING.sub("", text).split())
    text = _BOLD.sub(r"\1", _LINK.sub(r"\1", _OPENING_MARK.sub("", text)))
    text = _SOURCE_ID.sub("", re.sub(r"(?<=[\s.,;\]])" + _CITATION_MARK.pattern, "", text))
    return re.sub(r"\s+([.,;])(?=\s|$)", r"\1", "".join(filter(str.isprintable, text))).strip()


def is_sentence(text: str) -> bool:
    """A small model also returns headings, datelines and sources' names that it saw."""
    has_an_end = text.rstrip("\"'”’»)").endswith((".", "!", "?", "…"))
    return any(map(str.isalpha, text)) and (
        has_an_end or (len(text.split()) >= _WORDS_OF_A_SENTENCE and "›" not in text)
    )


def label(text: str) -> str:
    """A title or a question, which no check will see, and so may hold no address."""
    return plain(ADDRESS.sub("", text)).rstrip(": ")


def as_missing(lack: Mapping[str, str]) -> Missing:
    return Missing(label(lack["question"]), plain(lack["query"]))


def require_language(texts: Sequence[str], language: Language) -> None:
    """Raises the ValueError that sends a reply back to be written in the right language."""
    text = " ".join(texts)
    if len(text.split()) >= _WORDS_TO_TELL and detect_language(text) not in (language, None):
        raise ValueError(f"Write all of it in {LANGUAGE_NAMES[language]}.")
