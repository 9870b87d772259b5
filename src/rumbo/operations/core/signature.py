"""An operation as its callers see it: its parameters, the checks of its arguments, and its result."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from operator import or_
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from rumbo.errors import RumboError, parsers_cause
from rumbo.messages import one_line
from rumbo.operations.core.declaration import About, Operation

if TYPE_CHECKING:
    from pydantic import BaseModel

Json = dict[str, Any]

_SCALARS = (str, int, float, bool, NoneType)
_NOT_FILES = ("URL", "DOMAIN")


class Parameter(msgspec.Struct, frozen=True):
    """`members` are the types that it accepts. A required one has no `default`."""

    name: str
    about: About
    members: tuple[Any, ...]
    required: bool
    default: Any
    positional: bool

    @property
    def is_path(self) -> bool:
        """Whether it can name a file or a folder on this machine."""
        return self.about.metavar not in _NOT_FILES and Path in (*self.members, *self.item_members)

    @property
    def is_repeated(self) -> bool:
        """Whether it takes several values on the command line, where a `list` comes in a file."""
        return any(get_origin(each) is Sequence for each in self.members)

    @property
    def item_members(self) -> tuple[Any, ...]:
        """The types of its items, if it takes several."""
        lists = (each for each in self.members if get_origin(each) in (Sequence, list))
        return tuple(member for each in lists for member in _members(get_args(each)[0]))

    @property
    def json_type(self) -> Any:
        """Its type without what JSON cannot carry: a date or a path comes as text."""
        return _json_type(self.members)

    def paths_in(self, value: Any) -> list[str]:
        """The paths in a value of it. An outline given as a list of titles, or a plan as an object, has none."""
        if not self.is_path:
            return []
        if isinstance(value, str | Path):
            return [str(value)]
        return list(map(str, value)) if isinstance(value, Sequence) and Path in self.item_members else []


@cache
def parameters(operation: Operation) -> tuple[Parameter, ...]:
    _workspace, *declared = inspect.signature(operation.function).parameters.values()
    return tuple(
        Parameter(
            each.name,
            each.annotation.__metadata__[0],
            tuple(_members(each.annotation)),
            required=each.default is each.empty,
            default=None if each.default is each.empty else each.default,
            positional=each.kind != each.KEYWORD_ONLY,
        )
        for each in declared
    )


def paths_named(operation: Operation, arguments: Mapping[str, Any]) -> list[str]:
    """Every path on this machine that a call would read or write."""
    return [path for each in parameters(operation) for path in each.paths_in(arguments.get(each.name))]


@cache
def arguments_model(operation: Operation, omit: frozenset[str] = frozenset()) -> "type[BaseModel]":
    """Refuses unknown keys. Pass on `model_dump(exclude_unset=True)`, so that the operation's defaults apply."""
    from pydantic import ConfigDict, Field, create_model

    fields: Json = {
        each.name: (each.json_type, Field(... if each.required else _plain(each.default), description=each.about.en))
        for each in parameters(operation)
        if each.name not in omit
    }
    name = operation.name.title().replace(" ", "").replace("-", "") + "Arguments"
    config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, protected_namespaces=())
    return create_model(name, __config__=config, **fields)


def checked_arguments(operation: Operation, given: Any, omit: frozenset[str] = frozenset()) -> Json:
    """The keywords to call the operation with, or the error `bad_arguments`."""
    from pydantic import ValidationError

    try:
        return arguments_model(operation, omit).model_validate(given).model_dump(exclude_unset=True)
    except ValidationError as error:
        faults = {str(each["loc"][0]) if each["loc"] else "": each["msg"] for each in reversed(error.errors())}
        causes = [(name[:60], parsers_cause(fault)) for name, fault in list(faults.items())[::-1][:5]]
        en = "; ".join(f"{name}: {cause.en}".lstrip(": ") for name, cause in causes)
        es = "; ".join(f"{name}: {cause.es}".lstrip(": ") for name, cause in causes)
        known = ", ".join(each.name for each in parameters(operation) if each.name not in omit) or "-"
        raise RumboError(
            "bad_arguments",
            f"Wrong arguments for “{operation.name}” ({en}). It takes: {known}.",
            f"Argumentos incorrectos para «{operation.name}» ({es}). Admite: {known}.",
        ) from None


def result_shown(operation: Operation, result: Any) -> Any:
    """What `--json` prints, still to be encoded."""
    if operation.key:
        unreadable = getattr(result, "unreadable", None)
        return {operation.key: result} | ({"unreadable": unreadable} if unreadable else {})
    if getattr(result, "error", "absent") is None:  # Scripts take its presence to mean that there was one.
        return {name: value for name, value in vars(result).items() if name != "error"}
    return result


def error_json(error: RumboError) -> Json:
    """What `--json` prints for a refusal."""
    plain: Json = _plain(error.result | {"error": {"code": error.code, "message": error.message} | error.details})
    return plain


def _plain(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=str))


def _members(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _members(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _members(member)
    else:
        yield annotation


def _json_type(members: Sequence[Any]) -> Any:
    kept: list[Any] = []
    for member in members:
        if get_origin(member) in (Sequence, list):
            kept.append(list[_json_type(list(_members(get_args(member)[0])))])  # type: ignore[misc]
        elif get_origin(member) in (dict, Mapping):
            kept.append(Json)
        elif member in _SCALARS or get_origin(member) is Literal:
            kept.append(member)
    return reduce(or_, kept if set(kept) - {NoneType} else [str, *kept])


def several(values: Sequence[str | Path] | str | Path) -> list[str]:
    """A caller in Python may give one value where a list is expected."""
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]


def typed_text(text: str, longest: int, en: str, es: str) -> str:
    """What the user typed, on one line. `en` and `es` name it: "The topic", «el tema»."""
    line = one_line(text)
    if not any(map(str.isalnum, line)):
        raise RumboError(
            "empty_text", f"{en} is empty. Write it in a few words.", f"Falta {es}. Escribe unas palabras."
        )
    if len(line) > longest:
        raise RumboError(
            "text_too_long",
            f"{en} has {len(line)} characters, and the limit is {longest}. Shorten it.",
            f"Hay {len(line)} caracteres en {es} y el límite es {longest}. Escribe menos.",
        )
    return line


def require_one_of(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise RumboError(
            "bad_choice",
            f"{name} must be one of {', '.join(choices)}, not “{value}”.",
            f"{name} debe ser uno de estos valores: {', '.join(choices)}; no «{value}».",
        )
