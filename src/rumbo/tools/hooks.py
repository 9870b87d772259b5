"""Hooks: the user's commands, HTTP calls or Python callables, run at fixed points of a session.

Their settings, input and decisions follow the Claude Agent SDK.
"""

import inspect
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Literal, get_args

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.messages import say, speaking
from rumbo.operations.core.workspace import Workspace
from rumbo.settings import Amount, Settings

Event = Literal[
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "Stop",
    "SubagentStop",
    "SessionStart",
    "SessionEnd",
    "PreCompact",
    "Notification",
]

_MATCHED_FIELD = {
    "PreToolUse": "tool_name",
    "PostToolUse": "tool_name",
    "SubagentStop": "agent_type",
    "SessionStart": "source",
    "SessionEnd": "reason",
    "PreCompact": "trigger",
    "Notification": "notification_type",
}
_SECONDS = 60


class _Handler(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    timeout: Amount | None = None


class Command(_Handler, frozen=True, tag="command"):
    command: str


class Http(_Handler, frozen=True, tag="http"):
    url: str
    headers: dict[str, str] = {}
    allowed_env_vars: list[str] = []


class Python(_Handler, frozen=True, tag="python"):
    """`function` is a callable, "module:name", or "file.py:name" in the home folder."""

    function: Any


Handler = Command | Http | Python


class Group(msgspec.Struct, forbid_unknown_fields=True):
    hooks: list[Any]
    matcher: str | None = None
    timeout: Amount | None = None

    def __post_init__(self) -> None:
        self.hooks = [_handler(each, self.timeout or _SECONDS) for each in self.hooks]
        try:
            self._matches("")
        except re.error as error:
            raise ValueError(f"matcher: {error}") from None

    def applies_to(self, given: dict[str, Any]) -> bool:
        field = _MATCHED_FIELD.get(given["hook_event_name"])
        return field is None or self._matches(given.get(field, ""))

    def _matches(self, name: str) -> bool:
        if not self.matcher or self.matcher == "*":
            return True
        if re.fullmatch(r"[\w|, -]+", self.matcher):
            return name in re.split(r"[|, ]+", self.matcher)
        return bool(re.search(self.matcher, name))


def configured(settings: Settings) -> dict[Event, list[Group]]:
    """A mistake is refused rather than skipped: a guard that never runs would go unnoticed."""
    groups: dict[Event, list[Group]] = {}
    for event, given in settings.hooks.items():
        try:
            groups[msgspec.convert(event, Event)] = msgspec.convert(given, list[Group], from_attributes=True)
        except msgspec.ValidationError as error:
            cause, events = cause_of(error), ", ".join(get_args(Event))
            raise RumboError(
                "bad_setting",
                f"The {event} hooks are not valid: {cause.en}. Mend them in {settings.config_file}. Events: {events}.",
                f"Los hooks de {event} no son válidos: {cause.es}. Corrígelos en {settings.config_file}. "
                f"Eventos: {events}.",
            ) from None
    return groups


def _handler(given: Callable[..., Any] | dict[str, Any], seconds: float) -> Handler:
    handler: Handler = Python(function=given) if callable(given) else msgspec.convert(given, Handler)
    return msgspec.structs.replace(handler, timeout=handler.timeout or seconds)


_CANNOT_BLOCK = ("SessionStart", "SessionEnd", "Notification")
_LONGEST_TEXT = 10_000


class Specific(msgspec.Struct, frozen=True, rename="camel"):
    permission_decision: Literal["allow", "deny", "ask", "defer"] | None = None
    permission_decision_reason: str | None = None
    updated_input: dict[str, Any] | None = None
    updated_tool_output: Any = None
    updated_mcp_tool_output: Any = msgspec.field(default=None, name="updatedMCPToolOutput")
    additional_context: str | None = None


class Output(msgspec.Struct, frozen=True, rename="camel"):
    """One hook's JSON output."""

    go_on: bool = msgspec.field(default=True, name="continue")
    stop_reason: str | None = None
    system_message: str | None = None
    decision: Literal["block", "approve"] | None = None
    reason: str | None = None
    specific: Specific = msgspec.field(default=Specific(), name="hookSpecificOutput")
    misplaced: Any = msgspec.field(default=None, name="permissionDecision")

    def __post_init__(self) -> None:
        if self.misplaced:
            raise ValueError(say("permissionDecision goes in", "permissionDecision va en") + " hookSpecificOutput")

    @property
    def why(self) -> str | None:
        return self.specific.permission_decision_reason or self.reason


@dataclass(frozen=True)
class Verdict:
    blocked: str | None = None
    """Why the tool, the prompt or the compaction must not go ahead; on Stop, why the model must go on."""
    stop: str | None = None
    """Why the whole turn must end now. It is for the person, and outranks `blocked`."""
    ask: str | None = None
    """Why a person must approve this tool call."""
    allowed: bool = False
    """The call counts as if `--yes` had been given."""
    context: str = ""
    """Text to add for the model."""
    messages: tuple[str, ...] = ()
    """Warnings for the person, such as a hook that failed."""
    tool_input: dict[str, Any] | None = None
    tool_output: Any = None


def verdict_of(event: str, outputs: Sequence[Output]) -> Verdict:
    """The strictest decision wins: deny, then ask, then allow."""
    unexplained = say(f"A {event} hook said so.", f"Lo indicó un hook de {event}.")
    specifics = [each.specific for each in outputs]

    def deciding(*decisions: str) -> list[Output]:
        of_a_tool = decisions if event == "PreToolUse" else ()
        return [e for e in outputs if e.decision in decisions or e.specific.permission_decision in of_a_tool]

    blocked = _text(each.why or unexplained for each in deciding("block", "deny"))
    ask = _text(each.why or unexplained for each in deciding("ask", "defer"))
    messages = [each.system_message for each in outputs]
    if event in _CANNOT_BLOCK:
        messages, blocked = [*messages, blocked], None
    inputs = [each.updated_input for each in specifics if each.updated_input is not None]
    results = [new for each in specifics for new in (each.updated_mcp_tool_output, each.updated_tool_output)]
    return Verdict(
        blocked=blocked,
        stop=_text(each.stop_reason or unexplained for each in outputs if not each.go_on),
        ask=ask,
        allowed=bool(deciding("allow", "approve")) and not (blocked or ask),
        context=_text(each.additional_context for each in specifics) or "",
        messages=tuple(filter(None, messages)),
        tool_input=inputs[-1] if inputs else None,
        tool_output=next((new for new in reversed(results) if new is not None), None),
    )


def _text(parts: Iterable[str | None]) -> str | None:
    return "\n".join(filter(None, parts))[:_LONGEST_TEXT] or None


Json = dict[str, Any]

_BLOCKS = 2
_PLAIN_TEXT_IS_CONTEXT = ("UserPromptSubmit", "SessionStart")


def _run_handler(handler: Handler, given: Json, home: Path) -> Any:
    """The hook's output. It raises if the hook fails, and TimeoutError once its time is up."""
    if isinstance(handler, Command):
        return _command(handler, given, home)
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(_post(handler, given) if isinstance(handler, Http) else _call(handler, given, home))
        except (Exception, SystemExit) as error:
            outcome.set_exception(RuntimeError(f"{type(error).__name__}: {error}"))

    Thread(target=work, daemon=True).start()  # A thread cannot be killed, so one that hangs is left behind.
    return outcome.result(handler.timeout)


def _command(handler: Command, given: Json, home: Path) -> Any:
    pipe = subprocess.PIPE
    # In the home folder, "./guard.sh" is the user's own script wherever Rumbo was started.
    with subprocess.Popen(
        handler.command, shell=True, cwd=home, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as process:
        try:
            streams = process.communicate(json.dumps(given).encode(), handler.timeout)
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":
                process.kill()
            else:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            raise TimeoutError from None
    printed, complaint = (each.decode("utf-8-sig", errors="replace").strip() for each in streams)
    if process.returncode == _BLOCKS:
        return {"decision": "block", "reason": complaint}
    if process.returncode:
        raise RuntimeError(f"exit {process.returncode}: {complaint[-300:]}".rstrip(": "))
    return _output(printed, given)


def _post(handler: Http, given: Json) -> Any:
    import httpx2

    def variable(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return os.environ.get(name, "") if name in handler.allowed_env_vars else ""

    headers = {name: re.sub(r"\$\{(\w+)\}|\$(\w+)", variable, value) for name, value in handler.headers.items()}
    try:
        response = httpx2.post(handler.url, json=given, headers=headers, timeout=handler.timeout)
    except httpx2.HTTPError as error:  # Its text may quote the address or a header, and so a secret.
        raise ConnectionError(type(error).__name__) from None
    if not response.is_success:
        raise ConnectionError(f"HTTP {response.status_code}")
    return _output(response.text.removeprefix("\ufeff").strip(), given)


def _call(handler: Python, given: Json, home: Path) -> Any:
    function = handler.function if callable(handler.function) else _load(handler.function, home)
    arguments = (json.loads(json.dumps(given)), given.get("tool_use_id"), {"signal": None})
    taken = inspect.signature(function).parameters.values()
    output = function(*arguments[: None if any(each.kind is each.VAR_POSITIONAL for each in taken) else len(taken)])
    if inspect.iscoroutine(output):
        import asyncio

        output = asyncio.run(output)
    if isinstance(output, dict) and "continue_" in output:
        return output | {"continue": output["continue_"]}
    return {} if output is None else output


@cache
def _load(name: str, home: Path) -> Callable[..., Any]:
    from pkgutil import resolve_name
    from runpy import run_path

    file, _, attribute = name.rpartition(":")
    function: Callable[..., Any] = (
        run_path(str(home / Path(file).expanduser()))[attribute] if file.endswith(".py") else resolve_name(name)
    )
    return function


def _output(text: str, given: Json) -> Any:
    if text.startswith("{"):
        return json.loads(text)
    if re.search(r'"(permissionDecision|decision|continue)"\s*:', text) and given["hook_event_name"] == "PreToolUse":
        raise ValueError(say("its output must be the JSON alone", "su salida debe ser solo el JSON"))
    is_context = given["hook_event_name"] in _PLAIN_TEXT_IS_CONTEXT
    return {"hookSpecificOutput": {"additionalContext": text}} if is_context else {}


Lines = Callable[[], Iterable[dict[str, Any]]]
"""Gives a transcript's entries. It is called only if a hook is there to read them."""


class Hooks:
    """Safe to use from several threads. Never fire one inside a transaction: a hook may take a minute."""

    def __init__(self, workspace: Workspace, session_id: str, transcript: Lines = tuple) -> None:
        self._settings = workspace.settings
        self._groups = configured(workspace.settings)
        self._session_id = session_id
        self._transcript = transcript

    def fire(self, event: Event, transcripts: Mapping[str, Lines] = {}, /, **fields: Any) -> Verdict:
        """Runs the matching hooks side by side. `fields` are the event's own input, such as `prompt`.

        Each transcript is a file for as long as they run, and its path is input under that name.
        """
        if event not in self._groups:
            return Verdict()
        given = {
            "session_id": self._session_id,
            "cwd": str(Path.cwd()),
            "permission_mode": "default",
            "hook_event_name": event,
            "user": self._settings.me,
        } | fields
        matching = [each for group in self._groups[event] if group.applies_to(given) for each in group.hooks]
        if not matching:
            return Verdict()
        folder = TemporaryDirectory(prefix="rumbo-hook-", ignore_cleanup_errors=True)
        with folder, ThreadPoolExecutor(len(matching)) as pool, speaking(self._settings.lang):
            for name, lines in {"transcript_path": self._transcript, **transcripts}.items():
                path = Path(folder.name, f"{name.removesuffix('_path')}.jsonl")
                path.write_text("".join(f"{json.dumps(line)}\n" for line in lines()))
                given[name] = str(path)
            return verdict_of(event, list(pool.map(lambda each: self._output(each, given), matching)))

    def _output(self, handler: Handler, given: dict[str, Any]) -> Output:
        event = given["hook_event_name"]
        with speaking(self._settings.lang):
            try:
                return msgspec.convert(_run_handler(handler, given, self._settings.folder()), Output)
            except TimeoutError:
                fault = say(f"no answer in {handler.timeout:g} s", f"no respondió en {handler.timeout:g} s")
            except (RuntimeError, ValueError, OSError) as error:
                fault = str(error)
            failure = say(f"A {event} hook failed ({fault}).", f"Falló un hook de {event} ({fault}).")
        # A PreToolUse hook that fails blocks the call.
        return Output(system_message=failure, reason=failure, decision="block" if event == "PreToolUse" else None)
