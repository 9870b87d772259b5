"""Embeddings from a provider's service."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from time import monotonic
from typing import Any

import numpy as np
from langchain.embeddings import Embeddings, init_embeddings

from rumbo.language.tokens import estimate_tokens
from rumbo.messages import Message
from rumbo.models.budget import most_tokens
from rumbo.models.metering import current_meter, embedding_cost
from rumbo.models.prices import may_cost_unseen, parse_priced, price_of, with_price
from rumbo.models.provider_errors import diagnose
from rumbo.models.providers import ALIASES, PROVIDERS
from rumbo.settings import Settings
from rumbo.sources.embeddings.encoder import Vectors, unavailable

_SECONDS = 120
_RETRIES = 4
_OPTIONS: dict[str, dict[str, Any]] = {
    # Left on, the length check downloads a tokenizer and sends token ids, which compatible servers refuse.
    "openai": {"check_embedding_ctx_length": False, "timeout": _SECONDS, "max_retries": _RETRIES},
    "ollama": {"client_kwargs": {"timeout": _SECONDS}},
    "google": {"vertexai": False},
}
_RUNS_HERE = "huggingface"

_reported: ContextVar[list[int]] = ContextVar("reported_tokens")


class ProviderEncoder:
    window = 250

    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        called = name.partition("=")[0].strip()  # What follows says only which listed model it is.
        provider, model = called.split(":", 1)
        if provider in ALIASES and not PROVIDERS[ALIASES[provider]].is_cloud:  # A cloud keeps LangChain's name.
            provider = ALIASES[provider]
        try:
            options = _OPTIONS.get(provider, {}) | _reaching(provider)
            # Two servers may use one name for different models.
            self.identity = f"{called} {options.get('base_url', '')}"
            if provider == "google":
                self._client = _google_embeddings(model, options)
            else:
                self._client = init_embeddings(model, provider=provider, **options)
            _listen_for_usage(provider, self._client)
        except Exception as error:  # Each provider's client has errors of its own.
            raise unavailable(name, error) from None
        self._model = None if provider == _RUNS_HERE else with_price(parse_priced(name), settings)

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        vectors = self._paid_for("embed passages", texts, lambda: self._client.embed_documents(list(texts)))
        if vectors.shape[:-1] != (len(texts),):
            raise unavailable(
                self._name, Message("it did not give one vector for each text", "no dio un vector por cada texto")
            )
        return vectors

    def encode_query(self, text: str) -> Vectors:
        return self._paid_for("embed query", [text], lambda: self._client.embed_query(text))

    def _paid_for(self, step: str, texts: Sequence[str], request: Callable[[], Any]) -> Vectors:
        """Reserves the most that the request could cost, and then charges what it did."""
        model, reported = self._model, list[int]()
        _reported.set(reported)
        if not (model and (price_of(model, 1, 0) or may_cost_unseen(model)) and (meter := current_meter())):
            try:
                return np.array(request(), np.float32)
            except Exception as error:
                raise unavailable(self._name, error) from None
        reservation = meter.reserve(model, step, most_tokens("\n".join(texts)))
        outcome, cost, began = "abandoned", reservation.cost, monotonic()
        try:
            vectors = np.array(request(), np.float32)
            outcome, cost = "ok", embedding_cost(model, sum(reported) or sum(map(estimate_tokens, texts)))
        except Exception as error:
            fault = diagnose(error)
            outcome, cost = fault.kind, cost if fault.maybe_billed else embedding_cost(model, sum(reported))
            raise unavailable(self._name, error) from None
        finally:
            meter.ledger.settle(reservation.call, outcome, cost, monotonic() - began)
        return vectors


def _listen_for_usage(provider: str, embeddings: Any) -> None:
    """LangChain drops the count of tokens that comes with the vectors."""
    if provider == "google":
        owner, method, usage, count = embeddings.client.models, "embed_content", "usage_metadata", "prompt_token_count"
    elif provider in ("openai", "azure_openai"):
        owner, method, usage, count = embeddings.client, "create", "usage", "prompt_tokens"
    else:
        return
    send = getattr(owner, method)

    def sending(**arguments: Any) -> Any:
        response = send(**arguments)
        tokens = getattr(getattr(response, usage, None), count, None)
        if isinstance(tokens, int) and tokens > 0:
            _reported.get().append(tokens)
        return response

    setattr(owner, method, sending)


def _google_embeddings(model: str, options: dict[str, Any]) -> Embeddings:
    """LangChain passes on neither a time-out nor retries, and Google's client has none unless it is given them."""
    from google.genai import Client
    from google.genai.types import HttpOptions, HttpRetryOptions
    from langchain_google_genai import GoogleGenerativeAIEmbeddings

    embeddings = GoogleGenerativeAIEmbeddings(model=model, **options)
    retries = HttpRetryOptions(attempts=1 + _RETRIES)
    http = HttpOptions(base_url=options["base_url"], timeout=_SECONDS * 1000, retry_options=retries)
    embeddings.client = Client(vertexai=False, api_key=options["api_key"], http_options=http)
    return embeddings


def _reaching(name: str) -> dict[str, Any]:
    """The server and key that this provider's chat models use, where its library might choose others."""
    if (provider := PROVIDERS.get(name)) is None or provider.is_cloud:
        return {}
    if name == "ollama":
        return {"base_url": provider.url}
    key = provider.key or (None if provider.needs_key else "unused")  # The library insists on one.
    return {"base_url": provider.url} | ({"api_key": key} if key else {})
