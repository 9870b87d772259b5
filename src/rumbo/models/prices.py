"""What a model costs: the price that the user gave it, or else that in the list of genai-prices.

An unknown price is None.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.choice import ModelName, parse_model
from rumbo.models.errors import ModelUnavailable
from rumbo.models.limits import Limits
from rumbo.models.providers import Provider, without_secrets
from rumbo.settings import Settings

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

Price = tuple[float, float]

_SELLERS = {"bedrock": "aws", "vertex": "google", "mistralai": "mistral", "azure_ai": "azure"}
_ONLY_FOR_EMBEDDINGS = ("azure_ai", "cohere", "mistralai")
# What Anthropic and OpenAI charge for writing to a cache. A given price assumes no discount for reading from one.
_CACHE_WRITE_SURCHARGE = 0.25
_AMOUNT = r"\$?(\d{1,6}(?:[.,]\d+)?)"
_PRICE = re.compile(rf"{_AMOUNT}\s*/\s*{_AMOUNT}|\$?0")
_BETWEEN_PRICES = re.compile(r";|,(?!\d)")
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1|host\.docker\.internal")
_NEVER_SELF_HOSTED = re.compile(r"\b(gpt-\d|o\d\b|claude|gemini|grok|text-embedding-\d)|[-:]cloud$", re.IGNORECASE)


def read_price(text: str) -> Price:
    if not (found := _PRICE.fullmatch(text.strip())):
        text = without_secrets(text.strip())
        raise RumboError(
            "bad_price",
            f"“{text}” is not a price. Write the dollars for a million tokens of input and of output, "
            "such as 2/10, or 0 for a model that is free.",
            f"«{text}» no es un precio. Escribe los dólares por millón de tokens de entrada y de salida, "
            "como 2/10, o 0 si el modelo es gratuito.",
        )
    sent, received = (float((amount or "0").replace(",", ".")) for amount in found.groups())
    return sent, received


def price_entries(text: str) -> list[tuple[str, str]]:
    """The models and prices of a text such as "azure:main=2/10, openai:qwen=0". A model may be left out."""
    entries = (entry.rpartition("=") for entry in _BETWEEN_PRICES.split(text) if entry.strip())
    return [(model.strip(), price.strip()) for model, _, price in entries]


def parse_priced(text: str) -> ModelName:
    """A model that may have a price: also one of a provider that Rumbo reaches only for embeddings."""
    prefix, _, rest = (part.strip() for part in text.partition(":"))
    name, _, base = (part.strip() for part in rest.partition("="))
    if prefix in _ONLY_FOR_EMBEDDINGS and name and rest.isprintable():
        return ModelName(Provider(prefix, prefix, name, None, (), ()), name, base or None)
    return parse_model(text)


def given_prices(settings: Settings) -> dict[str, Price]:
    try:
        return {parse_priced(model).short: read_price(price) for model, price in price_entries(settings.prices)}
    except RumboError as error:
        raise RumboError(
            "bad_setting",
            f"The setting “prices” must be like azure:main=2/10, openai:other=0. {error.text.en}",
            f"El ajuste «prices» debe ser como azure:main=2/10, openai:otro=0. {error.text.es}",
        ) from None


def with_price(model: ModelName, settings: Settings) -> ModelName:
    return replace(model, price=given_prices(settings).get(model.short))


def price_of(
    model: ModelName, input_tokens: int, output_tokens: int, *, cache_read: int = 0, cache_write: int = 0
) -> float | None:
    cache_read = min(cache_read, input_tokens)
    cache_write = min(cache_write, input_tokens - cache_read)
    if model.price:
        sent, received = model.price
        return (sent * (input_tokens + _CACHE_WRITE_SURCHARGE * cache_write) + received * output_tokens) / 1e6
    listed = _look_up(model, (input_tokens, output_tokens, cache_read, cache_write))
    return float(listed.total_price) if listed else None


def greatest_price(model: ModelName, input_tokens: int, output_tokens: int) -> float | None:
    """Some providers cache a prompt unasked, and charge more for writing it to the cache."""
    plain = price_of(model, input_tokens, output_tokens)
    if plain is None:
        return None
    return max(plain, price_of(model, input_tokens, output_tokens, cache_write=input_tokens) or 0)


def listed_window(model: ModelName) -> int | None:
    listed = _look_up(model, (0, 0, 0, 0))
    return listed.model.context_window if listed else None


def may_cost_unseen(model: ModelName) -> bool:
    """Whether it has no known price, and yet is not a model that the user hosts."""
    return price_of(model, 1, 1) is None and not _is_local(model)


def how_to_price(model: ModelName) -> Message:
    name = model.short
    return Message(
        f"Name it as {name}=MODEL if it is a listed model, or give its price with “rumbo setup --prices {name}=2/10”: "
        "the dollars for a million tokens of input and of output, or 0 if it is free.",
        f"Nómbralo {name}=MODELO si es un modelo conocido, o indica su precio con «rumbo setup --prices {name}=2/10»: "
        "los dólares por millón de tokens de entrada y de salida, o 0 si es gratuito.",
    )


def require_price(model: ModelName, limits: Limits, capped_account: Callable[[], str | None]) -> None:
    """Refuses a model that a limit in dollars, or its payer's cap, could not stop."""
    if may_cost_unseen(model):
        if limits.usd_is_set:
            raise _price_needed(model, Message("the limit in dollars", "el límite en dólares"))
        if who := capped_account():
            raise _price_needed(model, Message(f"{who}'s monthly cap", f"el tope mensual de {who}"))


def _price_needed(model: ModelName, limit: Message) -> ModelUnavailable:
    how = how_to_price(model)
    text = Message(
        f"{model} has no known price, so {limit.en} could not stop it, and it was not called. {how.en}",
        f"{model} no tiene precio conocido, así que {limit.es} no podría pararlo y no se ha usado. {how.es}",
    )
    return ModelUnavailable(str(model), "unknown_price", text)


def _is_local(model: ModelName) -> bool:
    """A server on this machine may still be a proxy, and Ollama also relays to a cloud of its own."""
    provider = model.provider
    if provider.name not in ("ollama", "openai") or _NEVER_SELF_HOSTED.search(model.listed_as):
        return False
    host = urlsplit(provider.url).hostname or ""
    return not f".{host}".endswith(".ollama.com") if provider.name == "ollama" else bool(_THIS_MACHINE.fullmatch(host))


def _look_up(model: ModelName, tokens: tuple[int, int, int, int]) -> "PriceCalculation | None":
    provider = model.provider
    if provider.name == "ollama":
        return None
    # Prices change on set dates, and some with the time of day.
    minute = datetime.now(UTC).replace(second=0, microsecond=0)
    url = "" if provider.is_cloud else provider.url
    return _listed(_SELLERS.get(provider.name, provider.name), url, model.listed_as, tokens, minute)


@lru_cache(maxsize=256)  # A call asks for the same price several times, and each look-up walks the list.
def _listed(
    seller: str, url: str, name: str, tokens: tuple[int, int, int, int], at: datetime
) -> "PriceCalculation | None":
    """The price of whoever sells at that address, such as OpenRouter; failing that, of the provider named."""
    from genai_prices import Usage, calc_price

    sent, received, read, written = tokens
    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=read, cache_write_tokens=written)
    if url:
        with suppress(LookupError):
            return calc_price(usage, name, provider_api_url=url, genai_request_timestamp=at)
    if not (url and name.startswith("gpt-oss")):  # People run these on their own machines.
        with suppress(LookupError):
            return calc_price(usage, name, provider_id=seller, genai_request_timestamp=at)
    return None
