"""Making the titles and descriptions that a model writes fit to print."""

from collections.abc import Sequence

from rumbo.evidence.addresses import ADDRESS
from rumbo.language.words import detect_language
from rumbo.messages import Language
from rumbo.workflows.prompts import LANGUAGE_NAMES
from rumbo.workflows.research.writing.manuscript import parse, tidied

_WORDS_TO_TELL = 20


def plain(text: str) -> str:
    """One line, without Markdown, citation marks or leaked reasoning."""
    return parse(f"## {' '.join(tidied(text).split()).lstrip('#')}", (), "en")[-1].title


def label(text: str) -> str:
    """A title, which no check will see, and so may hold no address."""
    return plain(ADDRESS.sub("", plain(text))).rstrip(": ")


def require_language(texts: Sequence[str], language: Language) -> None:
    """Raises the ValueError that sends a reply back to be written in the right language."""
    text = " ".join(texts)
    if len(text.split()) >= _WORDS_TO_TELL and detect_language(text) not in (language, None):
        raise ValueError(f"all of it must be in {LANGUAGE_NAMES[language]}")
