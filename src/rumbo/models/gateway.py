"""The gateway for every model call: `ask` for an object that fits a schema, `conversation` for turns with tools."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

from peewee import Database
from pydantic import BaseModel

from rumbo.language.tokens import estimate_tokens
from rumbo.models.attempts import Attempts
from rumbo.models.choice import ModelChoice, Role, parse_model
from rumbo.models.conversation import Conversation
from rumbo.models.dispatch import Dispatcher
from rumbo.models.ledger import Ledger, Reply, ledger_of_a_command
from rumbo.models.limits import Limits
from rumbo.models.metering import current_meter
from rumbo.models.prices import price_of, with_price
from rumbo.models.prompt import Prompt, Turn, storable
from rumbo.models.schemas import json_schema, parse_reply
from rumbo.settings import Settings
from rumbo.store.account_tables import FIRST_OWNER

T = TypeVar("T", bound=BaseModel)

_SMALL_WINDOW = 16_384


def _nothing() -> None:
    pass


class Gateway:
    """Any thread may use it.

    `elapsed` gives the run's working seconds, across resumes. `before_call` may raise to cancel: it is
    called before each attempt and while one waits. `after_call` is called once an attempt is settled.
    """

    def __init__(
        self,
        settings: Settings,
        models: ModelChoice,
        ledger: Ledger,
        limits: Limits,
        *,
        elapsed: Callable[[], float],
        before_call: Callable[[], None] = _nothing,
        after_call: Callable[[], None] = _nothing,
    ) -> None:
        attempts = Attempts(ledger, limits, settings.concurrency, elapsed, before_call, after_call)
        self._dispatcher = Dispatcher(settings, models, ledger, attempts)
        self._models = models
        self._ledger = ledger
        self._settings = settings

    def ask(
        self,
        role: Role,
        system: str,
        user: str,
        schema: type[T],
        *,
        step: str,
        max_output_tokens: int,
        validate: Callable[[T], None] | None = None,
        model: str | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> T:
        """The model's answer. `validate` raises ValueError, in words for the model, to have it repaired.

        `model`, as provider:name, is asked instead of the role's own. `on_text` is given the JSON so far, unchecked,
        while it is being written.
        """
        messages = [
            {"role": "system", "content": storable(system)},
            {"role": "user", "content": storable(user)},
        ]
        prompt = Prompt(
            role,
            storable(step),
            messages,
            max_output_tokens,
            json_schema(schema),
            model=_named(model),
            on_text=on_text,
        )
        return self._dispatcher.accepted(prompt, lambda reply: self._parsed(reply, schema, validate), self._repair)

    def conversation(self, role: Role, *, step: str, max_output_tokens: int, model: str | None = None) -> Conversation:
        return Conversation(self._dispatcher, self._ledger, role, step, _named(model), max_output_tokens)

    def room(self, role: Role, max_output_tokens: int, model: str | None = None) -> int:
        """The estimated tokens that `system` and `user` may hold together, with a margin."""
        return self._dispatcher.serving(role, _named(model)).room(max_output_tokens)

    def window(self, role: Role, model: str | None = None) -> tuple[int, bool]:
        """The model's context window, and whether it is known or only assumed."""
        endpoint = self._dispatcher.serving(role, _named(model))
        return endpoint.window, endpoint.known_window is not None

    def is_small(self, role: Role) -> bool:
        """Whether to ask less of the model: shorter prompts, fewer tools and fewer turns."""
        said = self._settings.small_model
        return self.window(role)[0] <= _SMALL_WINDOW if said is None else said

    def price(self, role: Role, input_tokens: int, output_tokens: int, model: str | None = None) -> float | None:
        priced = with_price(parse_model(model or getattr(self._models, role)), self._settings)
        return price_of(priced, input_tokens, output_tokens)

    @property
    def unpriced(self) -> list[str]:
        """The chosen models that are free, or whose price is unknown."""
        return [name for name in self._models.names if not self.price("writer", 1, 1, name)]

    def _parsed(self, reply: Reply, schema: type[T], validate: Callable[[T], None] | None) -> T:
        try:
            value = parse_reply(reply.text, schema)
        except ValueError:
            # Some servers accept a schema and ignore it.
            self._dispatcher.endpoint(reply.model).spell_out_schema = True
            raise
        if validate:
            validate(value)
        return value

    def _repair(self, first: Prompt, reply: Reply, problem: str) -> list[Turn]:
        """The first prompt with the problem added, and the faulty reply too if there is room for it."""
        note = f"Your previous answer could not be used: {problem}\nAnswer again, with the whole JSON object."
        system, user = first.messages
        room = self.room(first.role, first.max_output_tokens, first.model)
        if reply.text and first.size + estimate_tokens(reply.text) <= room:
            rest = [user, {"role": "assistant", "content": reply.text}, {"role": "user", "content": note}]
        else:
            rest = [user | {"content": f"{user['content']}\n\n{note}"}]
        return [system, *rest]


def _named(model: str | None) -> str | None:
    return str(parse_model(model)) if model else None


_payer: ContextVar[tuple[Gateway, Ledger] | None] = ContextVar("payer", default=None)


@contextmanager
def charged_to(gateway: Gateway, ledger: Ledger) -> Iterator[None]:
    """Meanwhile, a single command that asks a model does so as part of that run, and reports the run's usage."""
    token = _payer.set((gateway, ledger))
    try:
        yield
    finally:
        _payer.reset(token)


def outside_a_run(
    settings: Settings,
    db: Database,
    models: ModelChoice,
    limits: Limits,
    account: str = FIRST_OWNER,
    *,
    with_embeddings: bool = False,
) -> tuple[Gateway, Ledger]:
    """A gateway with a ledger and a clock of its own, for a single command that is not `charged_to` a run.

    A command that searches shares one limit `with_embeddings`.
    """
    if payer := _payer.get():
        return payer
    meter = current_meter() if with_embeddings and settings.embeddings else None
    ledger, began = meter.ledger if meter and not meter.is_a_run else ledger_of_a_command(db, account), monotonic()
    return Gateway(settings, models, ledger, limits, elapsed=lambda: monotonic() - began), ledger
