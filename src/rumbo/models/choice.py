"""Which providers this machine could use, and which model plays each role. A model is used only when named."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.errors import ModelUnavailable
from rumbo.models.providers import ALIASES, PROVIDERS, Provider, without_secrets
from rumbo.settings import Settings

Role = Literal["planner", "writer", "grader"]

_FAMILIES = {"claude": "anthropic", "gpt": "openai", "gemini": "google"}


@dataclass(frozen=True)
class ModelChoice:
    planner: str
    writer: str
    grader: str
    fallback: str | None = None

    @property
    def names(self) -> list[str]:
        """Each model once."""
        return list(dict.fromkeys(filter(None, (self.planner, self.writer, self.grader, self.fallback))))


@dataclass(frozen=True)
class ModelName:
    provider: Provider
    name: str

    def __str__(self) -> str:
        return f"{self.provider.name}:{self.name}"


def choose_models(settings: Settings, model: str | None = None) -> ModelChoice | None:
    """The models named by the settings and by --model, or None if there are none or --model is "none"."""
    general = model or settings.model
    if general and means_none(general):
        return None
    by_role = (settings.planner_model, settings.writer_model, settings.grader_model)
    general = general or next(filter(None, by_role), None)
    if not general:
        return None
    planner, writer, grader = (str(usable_model(name or general)) for name in by_role)
    fallback = str(usable_model(settings.fallback_model)) if settings.fallback_model else None
    return ModelChoice(planner, writer, grader, fallback)


def means_none(text: str) -> bool:
    return text.strip().lower() in ("none", "ninguno")


def parse_model(text: str) -> ModelName:
    prefix, _, name = (part.strip() for part in text.partition(":"))
    provider = PROVIDERS.get(ALIASES.get(prefix.lower(), prefix.lower()))
    if provider and name and name.isprintable():
        return ModelName(provider, name)
    text = without_secrets(text.strip())
    known, example = ", ".join(PROVIDERS), _likely_meant(text)
    raise RumboError(
        "bad_model_name",
        f"“{text}” does not name a model. Write provider:name, such as {example}. Providers: {known}.",
        f"«{text}» no es el nombre de un modelo. Escribe proveedor:nombre, como {example}. Proveedores: {known}.",
    )


def usable_model(text: str) -> ModelName:
    """The model, if the environment holds what is needed to call it."""
    model = parse_model(text)
    provider = model.provider
    try:
        needs_key = provider.url and provider.needs_key
    except ValueError:
        problem = Message(
            f"{provider.url_variable} is not a web address. Write one such as http://127.0.0.1:8080.",
            f"{provider.url_variable} no es una dirección web. Escribe una como http://127.0.0.1:8080.",
        )
        raise ModelUnavailable(str(model), "bad_address", problem) from None
    if needs_key and not provider.key:
        problem = Message(
            f"{model} needs a key. Set {provider.key_variables[0]} in the environment.",
            f"{model} necesita una clave. Define {provider.key_variables[0]} en el entorno.",
        )
        raise ModelUnavailable(str(model), "missing_key", problem)
    if provider.key and not (provider.key.isascii() and provider.key.isprintable()):
        problem = Message(
            f"{provider.key_variable} holds characters that no key has. Copy the key again.",
            f"{provider.key_variable} contiene caracteres impropios de una clave. Vuelve a copiarla.",
        )
        raise ModelUnavailable(str(model), "wrong_key", problem)
    return model


def _likely_meant(text: str) -> str:
    prefix, _, name = text.lower().partition(":")
    close = get_close_matches(ALIASES.get(prefix, prefix), PROVIDERS, 1, cutoff=0.7)
    if close and prefix.isalpha() and prefix != "llama":  # llama3:8b is a model, not a slip for ollama.
        return f"{close[0]}:{name or PROVIDERS[close[0]].example}"
    provider = _FAMILIES.get(prefix.split("-")[0], "ollama")
    return f"{provider}:{text or PROVIDERS[provider].example}"


@dataclass(frozen=True)
class FoundProvider:
    """`through` is the variable that holds its key, or its address. `models` are those its server lists."""

    provider: str
    through: str
    models: list[str]
    example: str


def find_providers() -> list[FoundProvider]:
    return [found for provider in PROVIDERS.values() if (found := _find(provider))]


def _find(provider: Provider) -> FoundProvider | None:
    from rumbo.models.probes import served_models

    try:
        url = without_secrets(provider.url)
    except ValueError:
        return None
    example = f"{provider.name}:{provider.example}"
    if provider.needs_key:
        return FoundProvider(provider.name, provider.key_variable, [], example) if provider.key_variable else None
    served = served_models(provider)
    if served is None and provider.name == "ollama":
        return None
    models = [f"{provider.name}:{name}" for name in served or () if "embed" not in name.lower()]
    return FoundProvider(provider.name, url, models, models[0] if models else example)
