"""Calls, tokens and money, in words."""

from rumbo.messages import Message
from rumbo.models.limits import Limits, Usage
from rumbo.runs.record import Amounts, Estimate

_WILL_STOP = Message(
    "That is over this run's limits. Raise them, or it will stop early.",
    "Supera los límites. Súbelos o se detendrá antes de acabar.",
)
_WILL_BE_CUT = Message(
    "That is over this run's limits. Raise them, or the research will be cut short, and stop if no report fits.",
    "Supera los límites. Súbelos o se acortará la investigación, que se detendrá si no cabe ningún informe.",
)
_MAY_BE_CUT = Message(
    "The top of the range is over this run's limits, so the research may be cut short.",
    "El máximo previsto supera los límites, así que la investigación podría acortarse.",
)


def describe_spending(calls: int, tokens: int, usd: float | None) -> Message:
    amount = _dollars(usd or 0)
    plural = "" if calls == 1 else "s"
    return Message(
        f"{calls} call{plural} · {tokens:,} tokens · " + ("price unknown" if usd is None else f"${amount}"),
        f"{calls} llamada{plural} · {tokens:,} tokens · ".replace(",", ".")
        + ("precio desconocido" if usd is None else f"{amount.replace('.', ',')} US$"),
    )


def describe_usage(usage: Usage) -> Message:
    return describe_spending(usage.calls, usage.input_tokens + usage.output_tokens, usage.usd)


def describe_range(estimate: Estimate) -> Message | None:
    low, high = estimate.low, estimate.high
    if low == high:
        return None
    calls, tokens = f"{low.calls}–{high.calls}", f"{low.tokens:,}–{high.tokens:,} tokens"
    en, es = f"Range: {calls} calls · {tokens}", f"Intervalo: {calls} llamadas · {tokens.replace(',', '.')}"
    if low.usd is None or high.usd is None:
        return Message(en, es)
    amounts = f"{_dollars(low.usd)}–{_dollars(high.usd)}"
    return Message(f"{en} · ${amounts}", f"{es} · {amounts.replace('.', ',')} US$")


def limit_warning(kind: str, estimate: Estimate, limits: Limits) -> Message | None:
    """What the limits will do to a run of that kind, if it may reach them."""

    def is_over(it: Amounts) -> bool:
        return (
            it.calls > limits.calls
            or it.tokens > limits.tokens
            or (it.usd or 0) > limits.usd
            or it.seconds > limits.seconds
        )

    if kind != "research":
        return _WILL_STOP if is_over(estimate) else None
    ends = ((estimate.low, _WILL_STOP), (estimate, _WILL_BE_CUT), (estimate.high, _MAY_BE_CUT))
    return next((warning for amounts, warning in ends if is_over(amounts)), None)


def _dollars(usd: float) -> str:
    return f"{usd:.{4 if 0 < usd < 0.1 else 2}f}"
