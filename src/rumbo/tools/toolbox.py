"""The tools of one session, outside MCP servers' included. A call is prepared, approved, run and reviewed."""

import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from rumbo.errors import RumboError
from rumbo.messages import say, speaking
from rumbo.operations.core.access import may_use, require_allowed
from rumbo.operations.core.declaration import Effect
from rumbo.operations.core.signature import paths_named
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import runs_of
from rumbo.runs.repository import means_last
from rumbo.tools import declared
from rumbo.tools.approval import configured_folders, unshared_paths, with_absolute_paths
from rumbo.tools.hooks import Hooks
from rumbo.tools.tool import Call, Json, Result, Tool

if TYPE_CHECKING:
    from mcp import types

    from rumbo.sources.mcp_client.connection import Connection

_LAST_PAGE = 100_000


class Toolbox:
    """Use it in `with`, which closes the outside servers. Safe to use from several threads.

    `folders` may be read without asking, besides those of the `documents` setting. `small` offers fewer tools, with
    fewer arguments. `extra` are the caller's own tools, which pass the same lists and hooks. `reader` is as in `Call`.
    """

    def __init__(
        self,
        workspace: Workspace,
        hooks: Hooks,
        *,
        reader: str = "",
        folders: Sequence[str] = (),
        small: bool = False,
        outside_servers: bool = True,
        extra: Sequence[Tool] = (),
    ) -> None:
        self.workspace = workspace
        self.hooks = hooks
        self.small = small
        self._reader = reader
        self.warnings: list[str] = []
        """For the person: the outside servers that could not be reached."""
        is_owner = workspace.role == "owner"
        self._documents = (configured_folders(workspace) or list(folders)) if is_owner else []
        self.folders = list(dict.fromkeys([*self._documents, *folders])) if is_owner else []
        self._connections = ExitStack()
        own = [each for each in declared.declared_tools(workspace.registry, small) if self._may_use(each)]
        every = [*own, *extra, *(self._outside_tools() if outside_servers else ())]
        self.tools = {each.name: each for each in every if self._is_listed(each.name)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connections.close()

    def prepare(self, name: str, arguments: Json, id: str, **agent: str) -> Call | Result:
        """The call, or the error result that answers it. In a subagent, give `agent_id` and `agent_type`."""
        with speaking(self.workspace.settings.lang):
            try:
                tool = self._tool(name)
                # Hooks see the arguments as they will be used, so "1" for 1 cannot slip past one.
                call = self._call(tool, arguments, id)
                verdict = self.hooks.fire(
                    "PreToolUse", tool_name=name, tool_input=call.arguments, tool_use_id=id, **agent
                )
                if why := verdict.stop or verdict.blocked:
                    data = {"error": {"code": "blocked_by_hook", "message": why}}
                    return Result(data, is_error=True, stop=verdict.stop, messages=verdict.messages)
                if verdict.tool_input is not None:
                    call = replace(self._call(tool, verdict.tool_input, id), page=call.page)
            except RumboError as error:
                return refusal(error)
        return replace(
            call,
            agent=agent,
            context=verdict.context,
            messages=verdict.messages,
            allowed_by_hook=verdict.allowed,
            asked_by_hook=verdict.ask,
        )

    def run(self, call: Call, workspace: Workspace) -> Result:
        """Acts, on that workspace and so in its draft. It fires no hook, so it may be inside a transaction."""
        with speaking(workspace.settings.lang):
            try:
                tool = self._tool(call.tool)
                if tool.operation:
                    require_allowed(workspace, tool.operation, call.arguments)
                return tool.perform(workspace, call)
            except RumboError as error:
                return replace(refusal(error), outside_text=error.code == "mcp_unavailable")
            except Exception as error:
                logging.getLogger(__name__).debug("%s failed", call.tool, exc_info=True)
                message = say(f"{call.tool} failed", f"{call.tool} falló") + f" ({type(error).__name__})."
                return Result({"error": {"code": "tool_failed", "message": message}}, is_error=True)

    def review(self, call: Call, result: Result) -> Result:
        """The result as the model is to see it, once the PostToolUse hooks have."""
        verdict = self.hooks.fire(
            "PostToolUse",
            tool_name=call.tool,
            tool_input=call.arguments,
            tool_response=result.data,
            tool_use_id=call.id,
            **call.agent,
        )
        data = result.data if verdict.tool_output is None else verdict.tool_output
        data = data if isinstance(data, dict) else {"text": data}
        if said := "\n".join(filter(None, (call.context, verdict.blocked, verdict.context))):
            data = data | {"hook": said}
        return replace(result, data=data, stop=verdict.stop, messages=(*call.messages, *verdict.messages))

    def _tool(self, name: str) -> Tool:
        if name in self.tools:
            return self.tools[name]
        nearest = ", ".join(get_close_matches(name[:100], self.tools, 3, cutoff=0)) or "-"
        raise RumboError(
            "unknown_tool",
            f"There is no tool called “{name[:100]}”, or it is not allowed here. The nearest: {nearest}.",
            f"No hay ninguna herramienta «{name[:100]}», o aquí no se permite. Las más parecidas: {nearest}.",
        )

    def _call(self, tool: Tool, given: Json, id: str) -> Call:
        if not (operation := tool.operation):
            return Call(tool=tool.name, arguments=given, id=id, leaves_machine=tool.may_leave_machine)
        given, policy = dict(given), declared.policy_of(operation)
        page = _page(given.pop("page", None))
        if policy.default_documents and not given.get("docs"):
            given["docs"] = self._documents
        arguments = self._with_run_ids(declared.arguments_for(operation, given))
        require_allowed(self.workspace, operation, arguments)
        arguments = with_absolute_paths(operation, arguments)
        return Call(
            tool=tool.name,
            arguments=arguments,
            id=id,
            reader=self._reader,
            page=page if "page" in tool.schema["properties"] else 1,
            leaves_machine=policy.leaves_machine(arguments),
            closed_paths=unshared_paths(paths_named(operation, arguments), self.folders, self.workspace),
        )

    def _with_run_ids(self, arguments: Json) -> Json:
        """By the time that the call runs, the newest run is the very turn that makes it, or the call as it waits."""
        for name in ("run", "from_run"):
            if means_last(arguments.get(name) or ""):
                latest = runs_of(self.workspace).newest(1, lambda run: run.kind not in ("ask", "call"))
                if not latest:
                    raise RumboError("unknown_run", "There are no runs yet.", "Aún no hay ejecuciones.")
                arguments = arguments | {name: latest[0].id}
        return arguments

    def _may_use(self, tool: Tool) -> bool:
        return tool.operation is None or may_use(self.workspace, tool.operation)

    def _is_listed(self, name: str) -> bool:
        def matches(patterns: str) -> bool:
            listed = (each.strip().replace(" ", "_") for each in patterns.split(","))
            return any(fnmatchcase(name.replace("-", "_"), each.replace("-", "_")) for each in listed)

        settings = self.workspace.settings
        return matches(settings.allowed_tools or "*") and not matches(settings.denied_tools)

    def _outside_tools(self) -> list[Tool]:
        from rumbo.sources.mcp_client import configured_servers

        settings, role = self.workspace.settings, self.workspace.role
        tools = []
        for name, server in configured_servers(settings).items():
            if role == "owner" or (role == "member" and server.shared):
                from rumbo.sources.mcp_client.connection import Connection

                connection = Connection(name, server, settings.folder())
                self._connections.callback(connection.close)
                try:
                    tools += tools_of(connection)
                except RumboError as error:
                    self.warnings.append(error.text.in_(settings.lang))
        return tools


def refusal(error: RumboError) -> Result:
    return Result({"error": {"code": error.code, "message": error.message}}, is_error=True)


def _page(given: Any) -> int:
    text = str(given or 1)
    if text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _LAST_PAGE:
        return int(text)
    raise RumboError(
        "bad_arguments", f"page must be a number from 1 to {_LAST_PAGE}.", f"page debe ser de 1 a {_LAST_PAGE}."
    )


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
    from rumbo.sources.mcp_client.connection import texts_of

    result = connection.call(name, call.arguments)
    text = "\n\n".join(texts_of(result))
    if len(text) > _LONGEST_RESULT:
        text = f"{text[:_LONGEST_RESULT]}… (+{len(text) - _LONGEST_RESULT})"
    data = {"error": {"code": "tool_failed", "message": text}} if result.is_error else {"text": text}
    return Result(data, result.is_error, outside_text=True)
