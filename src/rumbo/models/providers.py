"""The providers of models: each one's address and key, and redacting keys from the ledger and from errors."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

ALIASES = {"gemini": "google", "google_genai": "google", "google-genai": "google", "claude": "anthropic"}

_HIDDEN = "[hidden]"
# Local servers are given ordinary words as keys ("ollama", "placeholder"), which a document may use too.
_SHORTEST_REAL_KEY = 16
# Vendors echo a key with its middle starred out, and an address can hold a password.
_KEY_SHAPES = re.compile(r"\b(?:sk-|AIza)[\w*.-]{6,}|[\w-]{0,20}\*{4,}[\w-]*|(?<=://)[^/\s@]+(?=@)")


@dataclass(frozen=True)
class Provider:
    name: str
    label: str
    example: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    default_url: str

    @property
    def key_variable(self) -> str | None:
        """The variable that holds a key, if one does."""
        return _first_set(self.key_variables)

    @property
    def key(self) -> str | None:
        return os.environ[self.key_variable].strip() if self.key_variable else None

    @property
    def url_variable(self) -> str:
        return _first_set(self.url_variables) or self.url_variables[0]

    @property
    def url(self) -> str:
        """The server's address. Raises ValueError if the variable holds something else."""
        given = os.environ.get(self.url_variable, "").strip() or self.default_url
        parts = urlsplit(given if "://" in given else f"http://{given}")
        if self.name == "ollama" and "://" not in given:  # Ollama lets the host or the port be left out.
            host = "" if parts.hostname else "127.0.0.1"
            parts = parts._replace(netloc=host + parts.netloc + ("" if parts.port else ":11434"))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(self.url_variable)
        return parts.geturl().rstrip("/")

    @property
    def is_vendor(self) -> bool:
        """Whether calls go to the vendor's own service, and not to a server of the user's choosing."""
        return self.name != "ollama" and urlsplit(self.url).hostname == urlsplit(self.default_url).hostname

    @property
    def needs_key(self) -> bool:
        return self.name != "ollama" and (self.name != "openai" or self.is_vendor)


def _first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "anthropic",
            "Anthropic",
            "claude-haiku-4-5",
            ("ANTHROPIC_API_KEY",),
            ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
            "https://api.anthropic.com",
        ),
        Provider(
            "openai",
            "OpenAI",
            "gpt-5.4-mini",
            ("OPENAI_API_KEY",),
            ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
            "https://api.openai.com/v1",
        ),
        Provider(
            "google",
            "Google",
            "gemini-3.5-flash",
            ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
            ("GOOGLE_GEMINI_BASE_URL",),
            "https://generativelanguage.googleapis.com",
        ),
        Provider("ollama", "Ollama", "qwen3:8b", ("OLLAMA_API_KEY",), ("OLLAMA_HOST",), "127.0.0.1:11434"),
    )
}


def without_keys(text: str) -> str:
    """A prompt or a reply, with nothing changed but the user's own keys."""
    for key in _keys():
        if len(key) >= _SHORTEST_REAL_KEY:
            text = text.replace(key, _HIDDEN)
    return text


def without_secrets(error: str) -> str:
    """A server's or a client's complaint, without anything that is or looks like a key."""
    error = without_keys(error)
    for key in _keys():
        error = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", _HIDDEN, error)
    return _KEY_SHAPES.sub(_HIDDEN, error)


def holds_key(text: str) -> bool:
    return without_keys(text) != text or bool(_KEY_SHAPES.search(text))


def _keys() -> list[str]:
    names = [name for provider in PROVIDERS.values() for name in provider.key_variables]
    return sorted(filter(None, (os.environ.get(name, "").strip() for name in names)), key=len, reverse=True)
