"""Trying a model with one tiny call."""

from typing import Literal

from peewee import Database
from pydantic import BaseModel

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.models.choice import ModelChoice
from rumbo.models.errors import BudgetReached
from rumbo.models.gateway import outside_a_run
from rumbo.models.limits import Limits
from rumbo.settings import Settings

_MOST_ATTEMPTS = 4


class Greeting(BaseModel):
    word: Literal["hello"]


def try_model(settings: Settings, db: Database, name: str) -> str:
    """What was learnt of a model that works. Raises RumboError if it does not."""
    limits = Limits(_MOST_ATTEMPTS, settings.max_tokens, settings.max_usd, settings.model_timeout)
    gateway, ledger = outside_a_run(settings, db, ModelChoice(name, name, name), limits)
    try:
        question = 'Reply with {"word": "hello"}'
        gateway.ask("writer", "You answer in JSON.", question, Greeting, step="doctor", max_output_tokens=64)
    except BudgetReached:
        if not (calls := ledger.calls()):
            raise
        why = calls[-1].error or calls[-1].stop_reason
        raise RumboError(
            "model_unavailable",
            f"{name} gave no usable answer ({why}).",
            f"{name} no dio una respuesta útil ({why}).",
        ) from None
    seconds = f"{ledger.calls()[-1].seconds:.1f}"
    window, known = gateway.window("writer")
    facts = [
        say(f"{name} answered in {seconds} s.", f"{name} respondió en {seconds.replace('.', ',')} s."),
        say(f"Window: {window} tokens.", f"Ventana: {window} tokens.")
        if known
        else say(
            f"Its window is unknown, so {window} tokens are assumed: set RUMBO_CONTEXT_WINDOW.",
            f"No se conoce su ventana y se suponen {window} tokens: define RUMBO_CONTEXT_WINDOW.",
        ),
    ]
    if gateway.unpriced:
        facts.append(
            say("No known price: --max-usd does not count it.", "Sin precio conocido: --max-usd no lo cuenta.")
        )
    return " ".join(facts)
