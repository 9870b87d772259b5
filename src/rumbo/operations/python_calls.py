"""Arguments given in Python, which no command line or schema has checked on their way in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import wraps
from os import PathLike
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from rumbo.errors import RumboError
from rumbo.messages import speaking
from rumbo.operations.core.arguments import require_one_of
from rumbo.operations.core.declaration import DECLARED, Operation
from rumbo.operations.core.signature import Parameter, parameters
from rumbo.operations.core.workspace import Workspace
from rumbo.sources.passage import Passage

W = TypeVar("W", bound=Workspace)


def checking_arguments(kind: type[W]) -> type[W]:
    """Has each method that is an operation convert its arguments to their types, or refuse them."""
    operations = {each.function: each for each in DECLARED.values()}
    for name, method in list(vars(kind).items()):
        if callable(method) and method in operations:
            setattr(kind, name, _checking(operations[method]))
    return kind


def _checking(operation: Operation) -> Callable[..., Any]:
    @wraps(operation.function)
    def call(workspace: Workspace, /, *values: Any, **keywords: Any) -> Any:
        declared = parameters(operation)
        with speaking(workspace.settings.lang):
            fitted = [_argument(each, value) for each, value in zip(declared, values, strict=False)]
            keywords |= {each.name: _argument(each, keywords[each.name]) for each in declared if each.name in keywords}
        return operation.function(workspace, *fitted, *values[len(fitted) :], **keywords)

    return call


def _argument(parameter: Parameter, value: Any) -> Any:
    if parameter.is_repeated and value is None:
        return ()
    if parameter.is_repeated:
        is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        return [_fitted(parameter.name, each, parameter.item_members) for each in (value if is_several else [value])]
    return _fitted(parameter.name, value, parameter.members)


def _fitted(name: str, value: Any, members: Sequence[Any]) -> Any:
    choices = [choice for each in members if get_origin(each) is Literal for choice in get_args(each)]
    kinds = tuple(get_origin(each) or each for each in members if get_origin(each) is not Literal)
    if isinstance(value, kinds) or list in kinds or dict in kinds:  # A plan or an outline is checked as it is read.
        return value
    if choices:
        require_one_of(name, value, choices)
        return value
    if str in kinds and (text := _as_text(value)) is not None:
        return text
    if bool in kinds and value is None:
        return False
    with suppress(msgspec.ValidationError):
        if kinds[0] in (int, float, bool):
            return value if kinds[0] is float and type(value) is int else msgspec.convert(value, kinds[0], strict=False)
    expected, shown = " | ".join(each.__name__ for each in kinds).replace("NoneType", "None"), repr(value)[:80]
    raise RumboError(
        "bad_value",
        f"“{name}” takes {expected}, and was given {shown}.",
        f"«{name}» admite {expected} y ha recibido {shown}.",
    )


def _as_text(value: Any) -> str | None:
    """What one call returns can be given to another: a passage is its text, and a record or a run its id."""
    if isinstance(value, Passage):
        return value.text
    if isinstance(value, int | date | PathLike):
        return str(value)
    id_ = getattr(value, "run", None) or getattr(value, "id", None)
    return id_ if isinstance(id_, str) else None
