"""The tools of an outside MCP server, named mcp__SERVER__TOOL."""

import re
from functools import partial
from typing import TYPE_CHECKING

from rumbo.operations.core.declaration import Effect
from rumbo.operations.core.workspace import Workspace
from rumbo.tools.tool import Call, Result, Tool

if TYPE_CHECKING:
    from mcp import types

    from rumbo.sources.outside_servers.connection import Connection

_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 600
_LONGEST_RESULT = 8000


def tools_of(connection: "Connection") -> list[Tool]:
    return [_tool(connection, each) for each in connection.tools()]


def _tool(connection: "Connection", offered: "types.Tool") -> Tool:
    hints = offered.annotations
    reads = bool(hints and hints.read_only_hint)
    # The protocol takes a tool to be destructive unless it says otherwise.
    removes = not reads and not (hints and hints.destructive_hint is False)
    return Tool(
        name=re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{connection.name}__{offered.name}")[:_LONGEST_NAME],
        description=(offered.description or offered.name)[:_LONGEST_DESCRIPTION],
        schema={"properties": {}} | offered.input_schema,
        effect=Effect.READS if reads else Effect.IRREVERSIBLE,
        perform=partial(_perform, connection, offered.name),
        removes=removes,
        may_leave_machine=not connection.server.local,
    )


def _perform(connection: "Connection", name: str, workspace: Workspace, call: Call) -> Result:
    from rumbo.sources.outside_servers.connection import texts_of

    result = connection.call(name, call.arguments)
    text = "\n\n".join(texts_of(result))
    if len(text) > _LONGEST_RESULT:
        text = f"{text[:_LONGEST_RESULT]}… (+{len(text) - _LONGEST_RESULT})"
    data = {"error": {"code": "tool_failed", "message": text}} if result.is_error else {"text": text}
    return Result(data, result.is_error, outside_text=True)
