"""A tool and its result in the protocol's terms."""

from dataclasses import is_dataclass
from inspect import signature
from typing import Any, get_origin

from mcp import types

from rumbo.operations.core.declaration import Effect
from rumbo.tools.shortening import RUN_LEFT_OUT
from rumbo.tools.tool import Json, Result, Tool

_JSON_TYPES = {list: "array", tuple: "array", dict: "object", bool: "boolean", int: "integer"}


def listed(tool: Tool) -> types.Tool:
    reads = tool.effect == Effect.READS
    # By the protocol, a tool is destructive unless all that it does is add.
    only_adds = tool.name.endswith("_add") or tool.starts_run
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        output_schema=_output_schema(tool),
        annotations=types.ToolAnnotations(
            read_only_hint=reads, destructive_hint=not (reads or only_adds), open_world_hint=tool.may_leave_machine
        ),
    )


def answered(result: Result) -> types.CallToolResult:
    """A hook's word to the person has no channel of its own, so it goes with the result."""
    notes = [types.TextContent(text=each) for each in (*result.messages, result.stop) if each]
    return types.CallToolResult(
        content=[types.TextContent(text=result.text), *notes], structured_content=result.data, is_error=result.is_error
    )


def _output_schema(tool: Tool) -> Json:
    """The keys at the top. None is required, since empty ones are left out and a call may have to wait."""
    if not tool.operation:
        return {"type": "object"}
    returned = signature(tool.operation.function).return_annotation
    if tool.operation.key:
        keys = {tool.operation.key: _schema(returned)}
    else:
        fields = returned.__dataclass_fields__ if is_dataclass(returned) else {}
        keys = {
            name: _schema(field.type)
            for name, field in fields.items()
            if name not in RUN_LEFT_OUT or "report" not in fields
        }
    if "page" in tool.schema["properties"]:
        keys |= {"next_page": {"type": "integer"}, "total": {"type": "object"}}
    return {"type": "object", "properties": keys}


def _schema(annotation: Any) -> Json:
    kind = get_origin(annotation) or annotation
    if is_dataclass(kind):
        return {"type": "object"}
    names = (name for type_, name in _JSON_TYPES.items() if isinstance(kind, type) and issubclass(kind, type_))
    return next(({"type": name} for name in names), {})
