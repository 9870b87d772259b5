"""Declaring an operation: a typed function, what it is for, and what it can do to the user's data."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from rumbo.errors import RumboError
from rumbo.messages import Message, speaking
from rumbo.operations.core.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")


class Effect(StrEnum):
    READS = "reads"
    WRITES = "writes"
    IRREVERSIBLE = "irreversible"


@dataclass(frozen=True, slots=True)
class About:
    """Describes a parameter: `days: Annotated[int, About("Working days", "Días laborables")]`.

    On the command line a positional parameter is an argument, and a keyword-only one is an option
    named after it, unless `flag` says otherwise.
    """

    en: str
    es: str
    flag: str | None = None
    metavar: str | None = None


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    description: Message
    effect: Effect
    function: Callable[..., Any]
    key: str | None
    person_only: bool


DECLARED: dict[str, Operation] = {}


def operation(
    name: str, effect: Effect, en: str, es: str, *, key: str | None = None, person_only: bool = False
) -> Callable[[Callable[Concatenate[Workspace, P], R]], Callable[Concatenate[Workspace, P], R]]:
    """Declares a function as the operation `name`, which is also its command ("runs approve").

    It returns a dataclass, or any value that JSON output should put under `key`. A result whose
    `ok` is false makes the command exit with 1. A `person_only` operation is never a model's tool.
    """

    def declare(function: Callable[Concatenate[Workspace, P], R]) -> Callable[Concatenate[Workspace, P], R]:
        @wraps(function)
        def in_readers_language(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> R:
            with speaking(workspace.settings.lang):
                try:
                    return function(workspace, *args, **kwargs)
                except RumboError as error:
                    error.language = workspace.settings.lang  # It may come from another thread.
                    raise

        in_readers_language.__doc__ = function.__doc__ or en
        DECLARED[name] = Operation(name, Message(en, es), effect, in_readers_language, key, person_only)
        return in_readers_language

    return declare
