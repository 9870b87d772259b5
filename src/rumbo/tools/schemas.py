"""A tool's arguments as a JSON schema, in few tokens."""

import re
from collections.abc import Collection, Sequence
from typing import Any, Literal, get_args, get_origin

from rumbo.operations.core.declaration import Operation
from rumbo.operations.core.signature import Json, Parameter, parameters

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
# Help is written to the person at a terminal. A model would take "you" to mean itself.
_REWORDINGS = {
    r" \(repeatable\)|[;,] repeatable| With no model, [^.]*\.": "",
    r"Go ahead despite a guard, with a warning": "Override a refusal",
    r"The run's id, its first letters, or": "An id, or",
    r"Only those (in|of) this \w+|Whether it is settled": "",
    r"Someone who attends": "Who attends, besides the user",
    r"\byours?\b": "the user's",
}
# Their names say it all.
_UNDESCRIBED = {
    *("title", "name", "description", "project", "place", "email", "task", "event", "person", "resource"),
    *("tags", "untag", "unassign", "add_assignee", "all_day", "without_me", "sort", "due", "deadline"),
    *("query", "claim", "topic", "instruction", "columns", "urls", "lang", "depth"),
}
_NOT_GUESSABLE = {"when", "priority", "status"}


def schema_of(operation: Operation, names: Collection[str], *, terse: bool = False) -> Json:
    """A `terse` one describes only what cannot be guessed."""
    chosen = [each for each in parameters(operation) if each.name in names]
    properties = {each.name: _type(each) for each in chosen}
    for each in chosen:
        is_wanted = each.name in _NOT_GUESSABLE or not (terse or each.name in _UNDESCRIBED)
        if is_wanted and (text := _for_a_model(each.about.en, operation)):
            properties[each.name]["description"] = text
    required = [each.name for each in chosen if each.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def drop_repeats(schema: Json, other: Operation) -> str:
    """Takes out of the schema what the other tool's says too, and returns the sentence that points there."""
    for name, said in schema_of(other, schema["properties"].keys() - _NOT_GUESSABLE)["properties"].items():
        if said == schema["properties"][name]:
            schema["properties"][name].pop("description", None)
    return f" The rest as in {other.name.replace(' ', '_')}."


def description_of(operation: Operation, *, terse: bool = False) -> str:
    text = _for_a_model(operation.description.en, operation)
    return text.split(". ")[0] if terse else text


def _for_a_model(text: str, operation: Operation) -> str:
    for pattern, instead in _REWORDINGS.items():
        text = re.sub(pattern, instead, text)
    return as_arguments(text, operation)


def as_arguments(text: str, operation: Operation) -> str:
    """Text written for the command line, with its options under their names as arguments."""
    names = {each.about.flag or "--" + each.name.replace("_", "-"): each.name for each in parameters(operation)}
    return re.sub(r"--[a-z][a-z-]*", lambda flag: f"`{names[flag[0]]}`" if flag[0] in names else flag[0], text)


def _type(parameter: Parameter) -> Json:
    if parameter.item_members:
        return {"type": "array", "items": _scalar(parameter.item_members)}
    return _scalar(parameter.members)


def _scalar(members: Sequence[Any]) -> Json:
    if choices := [choice for each in members if get_origin(each) is Literal for choice in get_args(each)]:
        return {"type": _TYPES[type(choices[0])], "enum": choices}
    return {"type": next((_TYPES[each] for each in members if each in _TYPES), "string")}
