"""What a client's exception means. Servers agree on little beyond the status, so their words count too."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from rumbo.messages import Message
from rumbo.models.choice import ModelName
from rumbo.models.errors import ModelUnavailable
from rumbo.models.prompt import storable
from rumbo.models.providers import without_secrets
from rumbo.net.retry import parse_retry_after

Kind = Literal[
    "wrong_key",
    "wrong_model",
    "quota_spent",
    "rejected",
    "too_long",
    "filtered",
    "rate_limited",
    "server_error",
    "unreachable",
    "timed_out",
    "garbled",
]

_SIGNS: dict[Kind, str] = {
    "too_long": r"context_length_exceeded|maximum context length|prompt is too long|available context size"
    r"|exceeds? (the )?(model's )?(context|maximum number of tokens)|context (length|window) of"
    r"|longer than the (maximum model|context) length|request too large|ContextWindowExceeded",
    "quota_spent": r"insufficient_quota|credit.balance|billing_hard_limit|API usage limits|spend(ing)?.limit"
    r"|organization_usage_limit|PerDay",
    "wrong_key": r"API_KEY_INVALID|invalid.api.key|incorrect API key|API key (not valid|expired)",
    "wrong_model": r"model_not_found|(invalid|unknown) model|model\b.{0,80}(not found|not exist)",
    "filtered": r"content_filter|content_policy|bio_policy|policy_violation|invalid_prompt|content filtering policy",
}
_TOLD_IN_A_STREAM: tuple[Kind, ...] = ("too_long", "quota_spent", "filtered")
_STATUSES: dict[int, Kind] = {
    401: "wrong_key",
    402: "quota_spent",
    403: "wrong_key",
    404: "wrong_model",
    408: "server_error",
    409: "server_error",
    413: "too_long",
    429: "rate_limited",
}
_WINDOW = re.compile(
    r"(?:maximum context length is|available context size \(|context length of(?: only)?|tokens >) ?(\d{3,})"
)
_LONGEST_DETAIL = 300


@dataclass(frozen=True)
class Fault:
    """`said` is everything that the server said and `detail` its gist, both without secrets."""

    kind: Kind
    said: str
    detail: str
    retry_after: float | None = None
    midway: bool = False

    @property
    def passing(self) -> bool:
        return self.kind in ("rate_limited", "server_error", "unreachable", "timed_out", "garbled")

    @property
    def maybe_billed(self) -> bool:
        return self.kind in ("timed_out", "garbled") or (self.midway and self.kind == "filtered")

    @property
    def window(self) -> int | None:
        """The context window, which some servers name when a prompt overflows it."""
        found = _WINDOW.search(self.said)
        return int(found[1]) if found else None


def diagnose(error: BaseException) -> Fault:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    responses = [getattr(each, "response", None) for each in chain]
    response = next((each for each in responses if getattr(each, "status_code", 0) >= 300), None)
    if response is None:
        said = _clean(f"{type(error).__name__}: {error}")
        # A stream has its status before the server finds the fault. OpenAI's library keeps the code in `body`.
        whole = _clean(f"{said} {getattr(error, 'body', None) or ''}")
        named = (kind for kind in _TOLD_IN_A_STREAM if re.search(_SIGNS[kind], whole, re.IGNORECASE))
        return Fault(next(named, _broken_connection(chain)), said, said[:_LONGEST_DETAIL], midway=True)
    said, status = _clean(response.text), response.status_code
    detail = f"HTTP {status}: {_clean(_gist(response))}"[:_LONGEST_DETAIL].rstrip(".: ")
    return Fault(_kind(status, said), said, detail, _retry_after(response.headers, said))


def unavailable(model: ModelName, fault: Fault) -> ModelUnavailable:
    provider = model.provider
    key, url = provider.key_variable or provider.key_variables[0], without_secrets(provider.url)
    pull = f" (ollama pull {model.name})" if provider.name == "ollama" else ""
    later = Message("Try again later.", "Inténtalo más tarde.")
    what, advice = {
        "wrong_key": (
            Message("did not accept the key", "no aceptó la clave"),
            Message(f"Check {key}.", f"Revisa {key}."),
        ),
        "wrong_model": (
            Message(f"was not found at {url}", f"no se encuentra en {url}"),
            Message(
                f"Check the model's name{pull} and the address.",
                f"Revisa el nombre del modelo{pull} y la dirección.",
            ),
        ),
        "quota_spent": (
            Message("has no quota or credit left", "no tiene cuota ni saldo"),
            Message("Check your account with the provider.", "Revisa tu cuenta con el proveedor."),
        ),
        "rejected": (
            Message("rejected the request", "rechazó la petición"),
            Message("Choose another model.", "Elige otro modelo."),
        ),
        "rate_limited": (Message("is limiting requests", "está limitando las peticiones"), later),
        "unreachable": (
            Message(f"cannot be reached at {url}", f"no está accesible en {url}"),
            Message("Check the connection and the server.", "Revisa la conexión y el servidor."),
        ),
        "timed_out": (
            Message("took too long to answer", "tardó demasiado en responder"),
            Message("If it is a slow one, raise RUMBO_MODEL_TIMEOUT.", "Si es lento, sube RUMBO_MODEL_TIMEOUT."),
        ),
    }.get(fault.kind, (Message("is failing", "está fallando"), later))
    text = Message(
        f"{model} {what.en} ({fault.detail}). {advice.en}", f"{model} {what.es} ({fault.detail}). {advice.es}"
    )
    return ModelUnavailable(str(model), fault.kind, text)


def _kind(status: int, said: str) -> Kind:
    for kind, signs in _SIGNS.items():
        # A failing server's words are about itself, unless they are about the prompt's length.
        if status != 401 and (status < 500 or kind == "too_long") and re.search(signs, said, re.IGNORECASE):
            return kind
    return _STATUSES.get(status, "server_error" if status >= 500 else "rejected")


def _broken_connection(chain: list[BaseException]) -> Kind:
    # By name, because the clients are built on two different HTTP libraries.
    names = " ".join(type(each).__name__ for each in chain)
    if "ConnectError" in names or "ConnectTimeout" in names:
        return "unreachable"
    return "timed_out" if "Timeout" in names else "garbled"


def _gist(response: Any) -> str:
    try:
        body = response.json()
    except ValueError:
        return str(response.reason_phrase)
    for key in ("error", "message", "detail"):
        body = body.get(key, body) if isinstance(body, dict) else body
    return str(body)


def _clean(text: str) -> str:
    return " ".join(without_secrets(storable(text[:20_000])).split())


def _retry_after(headers: Any, said: str) -> float | None:
    in_body = re.search(r'"retryDelay": ?"([\d.]+)s"', said)  # Google's way.
    return parse_retry_after(headers.get("retry-after") or (in_body[1] if in_body else None))
