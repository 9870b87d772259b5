"""Declaring an operation: a typed function, what it does to the user's data, and who may call it."""

import inspect
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import wraps
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, get_args

from msgspec import Struct

from rumbo.errors import RumboError
from rumbo.messages import Message, speaking
from rumbo.operations.core.workspace import Role, Workspace

P = ParamSpec("P")
R = TypeVar("R")


class Effect(StrEnum):
    READS = "reads"
    WRITES = "writes"
    IRREVERSIBLE = "irreversible"


# Structs, as a dataclass takes half a millisecond of every command to declare.
class About(Struct, frozen=True):
    """Describes a parameter: `days: Annotated[int, About("Working days", "Días laborables")]`.

    On the command line a positional parameter is an argument, and a keyword-only one is an option
    named after it, unless `flag` says otherwise.
    """

    en: str
    es: str
    flag: str | None = None
    metavar: str | None = None


OutsideText = Literal["always", "never", "records", "found", "inputs"]
"""When a result counts as text written by others. `records`: if it quotes an imported record or an outside event.
`found`: if it is not empty. `inputs`: if its `inputs` name a document."""


def asks_for_web(arguments: Mapping[str, Any]) -> bool:
    return any(arguments.get(name) for name in ("web", "urls", "search"))


class ToolPolicy(Struct, frozen=True):
    """Offers an operation to models. `en` and `es` are its label while it runs: "adding the task"."""

    en: str
    es: str
    small: str | None = None
    """Puts it in the set for small windows, with these arguments (space-separated) and the required ones."""
    outside_text: OutsideText = "always"
    leaves_machine: Callable[[Mapping[str, Any]], bool] = asks_for_web
    """Whether a call with those arguments sends data out."""
    drafted: bool = False
    """Its writes join the turn's draft. Any other tool acts at once."""
    always_previewed: bool = False
    """A draft with this call waits for a person, however few its changes."""
    removes: bool = False
    starts_run: bool = False
    on_project: bool = False
    """The records that it shows are noted in the caller's read set."""
    refuses_stale: bool = False
    """It is refused if the record has changed since the caller read it."""
    on_documents: bool = False
    """Its result is the user's documents, shown with a warning for each unread file. `docs` is never required."""
    default_documents: bool = False
    """With no `docs`, it gets the session's folders."""
    long_results: bool = False
    """It takes a `page`, as every read with a `key` does."""
    every_parameter: bool = False
    """None of its parameters is withheld for its name."""
    like: str | None = None
    """The operation whose descriptions of their shared arguments it does not repeat."""


class ProjectTool(ToolPolicy, frozen=True):
    """The defaults for a tool that reads or edits the project."""

    outside_text: OutsideText = "records"
    drafted: bool = True
    on_project: bool = True


class Operation(Struct, frozen=True):
    """The arguments of `operation`, which explains them."""

    name: str
    description: Message
    effect: Effect
    function: Callable[..., Any]
    key: str | None
    role: Role
    own_runs_only: bool
    tool: ToolPolicy | None
    served: bool
    post_only: bool
    needs_revision: bool


DECLARED: dict[str, Operation] = {}


def _spelled_out(function: Callable[..., Any]) -> inspect.Signature:
    """Options that operations share as `**name: Unpack[SomeTypedDict]` become keywords, each None by default."""
    signature = inspect.signature(function)
    *own, last = signature.parameters.values()
    if last.kind != last.VAR_KEYWORD:
        return signature
    shared = inspect.get_annotations(get_args(last.annotation)[0])
    options = (
        inspect.Parameter(name, last.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in shared.items()
    )
    return signature.replace(parameters=[*own, *options])


def operation(
    name: str,
    effect: Effect,
    en: str,
    es: str,
    *,
    key: str | None = None,
    role: Role = "owner",
    own_runs_only: bool = False,
    tool: ToolPolicy | None = None,
    served: bool = True,
    post_only: bool = False,
    needs_revision: bool = False,
) -> Callable[[Callable[Concatenate[Workspace, P], R]], Callable[Concatenate[Workspace, P], R]]:
    """Declares a function as the operation `name`, which is also its command ("runs approve").

    It returns a dataclass, or any value that JSON output should put under `key`. A result whose
    `ok` is false makes the command exit with 1.

    By default only an owner may call it, and no model. `role` is the least that may. With `own_runs_only`, a member
    may give only a `run` that they started, since it goes on with their documents and on their cap.

    Over HTTP: it is not `served` if it needs a terminal or the process to itself, or hands everyone's data to one
    person. A read that spends or opens a file is `post_only`, since a GET needs no CSRF token. With
    `needs_revision`, a request must say which revision of the project its sender saw.
    """

    def declare(function: Callable[Concatenate[Workspace, P], R]) -> Callable[Concatenate[Workspace, P], R]:
        signature = _spelled_out(function)

        @wraps(function)
        def in_readers_language(workspace: Workspace, /, *args: P.args, **kwargs: P.kwargs) -> R:
            for keyword in kwargs.keys() - signature.parameters.keys():
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {keyword!r}")
            with speaking(workspace.settings.lang), workspace.paying_for_embeddings():
                try:
                    return function(workspace, *args, **kwargs)
                except RumboError as error:
                    error.language = workspace.settings.lang  # It may come from another thread.
                    raise

        in_readers_language.__signature__ = signature  # type: ignore[attr-defined]
        in_readers_language.__doc__ = function.__doc__ or en
        DECLARED[name] = Operation(
            name,
            Message(en, es),
            effect,
            in_readers_language,
            key=key,
            role=role,
            own_runs_only=own_runs_only,
            tool=tool,
            served=served,
            post_only=post_only,
            needs_revision=needs_revision,
        )
        return in_readers_language

    return declare
