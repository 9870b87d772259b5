"""Prompts are Jinja files beside their workflow: the system part, a line of dashes, the user part."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from pydantic import BaseModel, BeforeValidator, Field
from typing_extensions import TypeAliasType

from rumbo.language.tokens import estimate_tokens
from rumbo.messages import Language
from rumbo.models.choice import Role
from rumbo.models.errors import PromptTooLong
from rumbo.models.gateway import Gateway

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)

LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "es": "Spanish"}

_REFITS = 3
_TAG = re.compile(r"<(?=[\s/]{0,9}(?:document|source|sentence|draft)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.system) + estimate_tokens(self.user)


def render(file: Path, **values: Any) -> Prompt:
    return Prompt(*(part.render(values).strip() for part in _templates(file)))


def render_part(file: Path, **values: Any) -> str:
    """A template that is a piece of a prompt, or a later message."""
    return _templates(file)[0].render(values).strip()


def fitting(items: Sequence[T], prompt_for: Callable[[Sequence[T]], Prompt], room: int) -> Sequence[T]:
    """The longest start of `items` whose prompt fits the room; the first item even if it does not."""
    if prompt_for(items).tokens <= room:
        return items
    low, high = min(1, len(items)), len(items)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if prompt_for(items[:middle]).tokens <= room else (low, middle - 1)
    return items[:low]


def ask_about(
    gateway: Gateway,
    role: Role,
    items: Sequence[T],
    prompt_for: Callable[[Sequence[T]], Prompt],
    schema_for: Callable[[Sequence[T]], type[Reply]],
    *,
    step: str,
    output_tokens: int,
    validate: Callable[[Reply], None] | None = None,
    on_text: Callable[[str], None] | None = None,
) -> tuple[Reply, Sequence[T]]:
    """Asks about as many of the items, best first, as the model's window holds. Returns those too."""
    refits = 0
    while True:
        allowance = min(output_tokens, gateway.room(role, 0) // 2)
        shown = fitting(items, prompt_for, gateway.room(role, allowance))
        prompt = prompt_for(shown)
        try:
            reply = gateway.ask(
                role,
                prompt.system,
                prompt.user,
                schema_for(shown),
                step=step,
                max_output_tokens=allowance,
                validate=validate,
                on_text=on_text,
            )
        except PromptTooLong:  # The window was smaller than believed, and the gateway now knows.
            refits += 1
            if refits > _REFITS:
                raise
        else:
            return reply, shown


def clipped(kind: Any, most: int) -> Any:
    """A text or a list of which any surplus is dropped: too small a fault to pay for another reply."""
    clip = BeforeValidator(lambda value: value[:most] if isinstance(value, str | list) else value)
    return Annotated[kind, Field(max_length=most), clip]


def one_of(name: str, values: Sequence[str]) -> Any:
    """Named, so that a schema lists the values once however many fields take them."""
    return TypeAliasType(name, Literal[tuple(values)])


def as_data(text: str) -> str:
    """Text from a source cannot close the tag that it stands in, or open another."""
    return _TAG.sub("‹", text)


def _as_attribute(text: str) -> str:
    return " ".join(re.sub('["<>]', " ", text).split())[:300]


@cache
def _templates(file: Path) -> list[Template]:
    # A prompt includes a shared file by its name, and any other by its path under `workflows`.
    loader = FileSystemLoader(Path(__file__).parents[:2])
    environment = Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.filters.update(data=as_data, attribute=_as_attribute)
    return [environment.from_string(part) for part in file.read_text(encoding="utf-8").split("\n-----\n")]
