"""Validating a model's tool calls, and emulating tools with a JSON schema for a model that has none."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from langchain_core.utils.json import parse_partial_json

from rumbo.models.prompt import Turn, storable
from rumbo.models.schemas import compact, objects_in

_NAME = re.compile(r"[\w.-]{1,128}", re.ASCII)
_MOST_CALLS = 100
_DEEPEST = 32

_ORDER = """Reply with one JSON object and nothing else.
To use a tool: {"tool": "its name", "arguments": {...}}. Leave out the arguments marked ? unless you need them. \
Its result comes in the next message.
To answer the user, when the work is done or you need to ask something: {"answer": "your text"}"""
_ANSWER_BEGUN = re.compile(r'\s*\{\s*"answer"\s*:\s*"')


@dataclass(frozen=True)
class ParsedReply:
    """Each call is {"name", "args"}."""

    text: str
    calls: list[dict[str, Any]] = field(default_factory=list)


def stored_reply(text: str, calls: list[tuple[str, str]]) -> str:
    """A reply as the ledger keeps it. Arguments stay the text that the model wrote."""
    return compact({"answer": text} | ({"calls": calls} if calls else {}))


def parse_stored_reply(reply: str) -> ParsedReply:
    """Raises ValueError, in words for the model, unless the reply and every call in it can be used."""
    stored = json.loads(reply)
    if "malformed" in stored:
        raise ValueError(stored["problem"])
    calls = stored.get("calls", [])
    if len(calls) > _MOST_CALLS:
        raise ValueError(f"it has over {_MOST_CALLS} tool calls")
    if not calls and not stored["answer"]:
        raise ValueError("it is empty")
    return ParsedReply(storable(stored["answer"]), [_call(name, arguments) for name, arguments in calls])


def _call(name: str, arguments: str) -> dict[str, Any]:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name[:80]!r} is not the name of a tool")
    try:
        parsed = _cleaned(json.loads(arguments.strip() or "{}", strict=False), _DEEPEST)
        json.dumps(parsed, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the arguments of {name} are not valid JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise ValueError(f"the arguments of {name} are not a JSON object")
    return {"name": name, "args": parsed}


def _cleaned(value: Any, depth: int) -> Any:
    if not depth:
        raise ValueError("they are nested too deeply")
    if isinstance(value, dict):
        return {storable(key): _cleaned(each, depth - 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, depth - 1) for each in value]
    return storable(value) if isinstance(value, str) else value


def union(tools: list[dict[str, Any]]) -> dict[str, Any]:
    """The schema of a call to any one of the tools, or of an answer."""
    calls = [
        _closed(tool={"type": "string", "enum": [tool["name"]]}, arguments=tool["parameters"] | {"type": "object"})
        for tool in tools
    ]
    return {"title": "Reply", "anyOf": [*calls, _closed(answer={"type": "string"})]}


def in_words(messages: list[Turn], tools: list[dict[str, Any]]) -> list[Turn]:
    """The conversation as plain turns that alternate, which any chat template can write."""
    if tools:
        listing = "\n".join(["Tools:", *map(_signature, tools), "", _ORDER])
        first = int(messages[0]["role"] == "system")
        messages = [*messages[:first], {"role": "system", "content": listing}, *messages[first:]]
    turns: list[Turn] = []
    for message in messages:
        role, text = _spoken(message, as_json=bool(tools))
        if turns and turns[-1]["role"] == role:
            text = f"{turns.pop()['content']}\n\n{text}"
        turns.append({"role": role, "content": text})
    return turns


def read_choice(text: str) -> str:
    """The reply in the ledger's form, as if the model had tools of its own."""
    try:
        choices = list(objects_in(text))
        if not choices and not text.startswith("{"):  # A server that ignores the schema lets plain answers through.
            return stored_reply(text, [])
        if choices and all(
            isinstance(each.get("tool"), str) and set(each) <= {"tool", "arguments"} for each in choices
        ):
            return stored_reply("", [(each["tool"], compact(each.get("arguments", {}))) for each in choices])
        if len(choices) == 1 and isinstance(answer := choices[0].get("answer"), str) and "tool" not in choices[0]:
            return stored_reply(answer.strip(), [])
        problem = 'it must be either {"tool": ..., "arguments": {...}} or {"answer": "..."}'
    except ValueError as error:
        problem = str(error)
    return compact({"malformed": text, "problem": problem})


def answer_so_far(text: str) -> str:
    """What can be shown of a reply that is still being written."""
    if not _ANSWER_BEGUN.match(text):
        return ""
    try:
        answer = parse_partial_json(text)["answer"]
    except (ValueError, TypeError, KeyError):
        return ""
    # Half of a surrogate pair waits for its other half.
    return re.sub("[\ud800-\udbff]$", "", str(answer)).strip()


def _closed(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _spoken(message: Turn, *, as_json: bool) -> tuple[str, str]:
    role, text = message["role"], message["content"]
    if role == "tool":
        return "user", f"{'Error from' if message['failed'] else 'Result of'} {message['name']}:\n{text}"
    if calls := message.get("tool_calls"):
        return role, "\n".join(compact({"tool": call["name"], "arguments": call["args"]}) for call in calls)
    return role, compact({"answer": text}) if role == "assistant" and as_json else text


def _signature(tool: dict[str, Any]) -> str:
    required = tool["parameters"].get("required", ())
    parameters = [
        f"{name}{'' if name in required else '?'}{_shape(schema)}"
        for name, schema in tool["parameters"].get("properties", {}).items()
    ]
    return f"- {tool['name']}({', '.join(parameters)}): {tool['description']}"


def _shape(schema: Any) -> str:
    """Only what a name does not tell. A model without tools has a small window too."""
    if not isinstance(schema, dict) or (schema.get("type") == "string" and "enum" not in schema):
        return ""
    if "enum" in schema:
        return ": " + "|".join(map(str, schema["enum"]))
    if schema.get("type") == "array":
        return f": [{_shape(schema.get('items')).removeprefix(': ')}]"
    return f": {schema['type'] if schema.get('type') in ('integer', 'number', 'boolean') else compact(schema)}"
