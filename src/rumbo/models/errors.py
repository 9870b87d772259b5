"""The ways in which asking a model can end without an answer."""

from typing import Literal

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.limits import Limits

Limit = Literal["calls", "tokens", "usd", "seconds"]


class BudgetReached(RumboError):
    """The next call could pass one of the run's limits, so it was not made."""

    def __init__(self, limit: Limit, limits: Limits, *, in_a_run: bool = True) -> None:
        amount = f"{getattr(limits, limit):f}".rstrip("0").rstrip(".")
        s = "" if amount == "1" else "s"
        unit = {
            "calls": Message(f"model call{s}", f"llamada{s} al modelo"),
            "tokens": Message(f"token{s}", f"token{s}"),
            "usd": Message("USD", "USD"),
            "seconds": Message(f"second{s}", f"segundo{s}"),
        }[limit]
        advice = Message(f"Resume with a higher --max-{limit}.", f"Reanuda con un --max-{limit} mayor.")
        if not in_a_run:
            variable = f"RUMBO_MAX_{limit.upper()}"
            advice = Message(f"Raise {variable}, and try again.", f"Sube {variable} y vuelve a intentarlo.")
        super().__init__(
            "budget_reached",
            f"Going on could pass the limit of {amount} {unit.en}. {advice.en}",
            f"Seguir podría superar el límite de {amount.replace('.', ',')} {unit.es}. {advice.es}",
            details={"limit": limit},
        )


class ModelUnavailable(RumboError):
    """A wrong key or name, a spent quota or a server that is down. Trying later may work."""

    def __init__(self, model: str, cause: str, text: Message) -> None:
        super().__init__("model_unavailable", text.en, text.es, details={"model": model, "cause": cause})
        self.cause = cause


class BadReply(RumboError):
    """The model refused, was filtered or cut off, or never answered in the form asked for.

    `detail` is the provider's own words. `problem` was worded for the model, in English, so only that message has it.
    """

    def __init__(self, model: str, cause: str, detail: str = "", *, problem: str = "") -> None:
        what = _BAD_REPLIES[cause]
        aside = f" ({detail})" if detail else ""
        super().__init__(
            "bad_reply",
            f"{model} {what.en}{f' ({problem})' if problem else aside}. Try again, or choose another model.",
            f"{model} {what.es}{aside}. Vuelve a intentarlo o elige otro modelo.",
            details={"model": model, "cause": cause} | ({"problem": problem} if problem else {}),
        )
        self.cause = cause


class PromptTooLong(BadReply):
    """The prompt does not fit. `Gateway.room` now answers less: refit the prompt and ask again."""

    def __init__(self, model: str, detail: str = "") -> None:
        super().__init__(model, "too_long", detail)


_BAD_REPLIES = {
    "refused": Message("declined to answer", "se negó a responder"),
    "filtered": Message(
        "had its answer blocked by a content filter", "no respondió: lo impidió un filtro de contenido"
    ),
    "cut_off": Message(
        "ran out of room before finishing its answer", "se quedó sin espacio antes de terminar su respuesta"
    ),
    "unfinished": Message("stopped before finishing its answer", "se detuvo antes de terminar su respuesta"),
    "invalid": Message("did not answer in the form asked for", "no respondió con el formato pedido"),
    "too_long": Message(
        "cannot fit the request in its context window", "no admite una petición tan larga en su contexto"
    ),
}
