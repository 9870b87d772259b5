"""What tokens cost, from the price list that ships with genai-prices. An unknown price is None."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from rumbo.models.choice import ModelName


def price_of(
    model: ModelName, input_tokens: int, output_tokens: int, *, cache_read: int = 0, cache_write: int = 0
) -> float | None:
    if model.provider.name == "ollama":
        return None
    cache_read = min(cache_read, input_tokens)
    tokens = (input_tokens, output_tokens, cache_read, min(cache_write, input_tokens - cache_read))
    # Prices change on set dates, and some with the time of day.
    minute = datetime.now(UTC).replace(second=0, microsecond=0)
    return _listed(model.provider.name, model.provider.url, model.name.removeprefix("models/"), tokens, minute)


@lru_cache(maxsize=256)  # A call asks for the same price several times, and each look-up walks the list.
def _listed(provider: str, url: str, name: str, tokens: tuple[int, int, int, int], at: datetime) -> float | None:
    """The price of whoever sells at that address, such as OpenRouter; failing that, of the model's maker."""
    from genai_prices import Usage, calc_price

    sent, received, read, written = tokens
    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=read, cache_write_tokens=written)
    with suppress(LookupError):
        return float(calc_price(usage, name, provider_api_url=url, genai_request_timestamp=at).total_price)
    if not name.startswith("gpt-oss"):  # People run these on their own machines.
        with suppress(LookupError):
            return float(calc_price(usage, name, provider_id=provider, genai_request_timestamp=at).total_price)
    return None


def greatest_price(model: ModelName, input_tokens: int, output_tokens: int) -> float | None:
    """Some providers cache a prompt unasked, and charge more for writing it to the cache."""
    plain = price_of(model, input_tokens, output_tokens)
    if plain is None:
        return None
    return max(plain, price_of(model, input_tokens, output_tokens, cache_write=input_tokens) or 0)
