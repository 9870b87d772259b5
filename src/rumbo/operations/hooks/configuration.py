"""The `hooks` setting: for each event, groups of handlers under a matcher."""

import re
from collections.abc import Callable
from typing import Any, Literal, get_args

import msgspec

from rumbo.errors import RumboError, cause_of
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
