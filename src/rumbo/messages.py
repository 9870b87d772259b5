"""Text for people, always written in both languages side by side, and anyone's text made fit to stand in it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "es"]

_language: ContextVar[Language] = ContextVar("language", default="en")


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said in English and in Spanish. `str()` gives it in the reader's language."""

    en: str
    es: str

    def in_(self, language: Language) -> str:
        return self.es if language == "es" else self.en

    def __str__(self) -> str:
        return self.in_(_language.get())


def say(en: str, es: str) -> str:
    """The text in the reader's language."""
    return str(Message(en, es))


def quoted(text: str) -> Message:
    return Message(f"“{text}”", f"«{text}»")


def joined(messages: Iterable[Message]) -> Message:
    parts = list(messages)
    return Message(" ".join(each.en for each in parts), " ".join(each.es for each in parts))


def current_language() -> Language:
    return _language.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Sets the reader's language for the code inside."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def one_line(text: str) -> str:
    """With no line breaks or control characters, so that it cannot pass for a line of Rumbo's own."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def cut_short(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
