"""The context of a running turn: its workspace, gateway, transcript, tool log and tools."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from rumbo.assistant.subagents import Subagent, delegating_tool, subagents_of
from rumbo.assistant.tool_log import ToolLog
from rumbo.assistant.transcripts import Transcript
from rumbo.assistant.turn import TurnRequest
from rumbo.errors import RumboError
from rumbo.models.gateway import Gateway
from rumbo.operations.accounts.lookup import own_person
from rumbo.operations.core.workspace import Workspace
from rumbo.runs.context import RunContext
from rumbo.tools.hooks import Event, Lines, Verdict
from rumbo.tools.toolbox import Toolbox


@dataclass(frozen=True)
class TurnContext:
    workspace: Workspace
    run: RunContext
    gateway: Gateway
    request: TurnRequest
    transcript: Transcript
    tool_log: ToolLog
    toolbox: Toolbox
    subagents: dict[str, Subagent]

    def fire(self, event: Event, transcripts: Mapping[str, Lines] = {}, /, **fields: Any) -> Verdict:
        verdict = self.toolbox.hooks.fire(event, transcripts, **fields)
        self.apply_hook_output(verdict.messages, verdict.stop)
        return verdict

    def apply_hook_output(self, messages: Sequence[str], stop: str | None) -> None:
        """Passes on what hooks have to say, and ends the turn if one asks."""
        self.tool_log.warn(*messages)
        if stop:
            raise RumboError("stopped_by_hook", f"A hook stopped the turn: {stop}", f"Un hook detuvo el turno: {stop}")

    def environment_note(self) -> str:
        """It depends on the turn's start and not on the clock, so that a resumed turn asks the same."""
        settings = self.workspace.settings
        now = datetime.fromisoformat(self.run.record.created).astimezone(settings.zone)
        lines = [f"Now: {now:%A %Y-%m-%d %H:%M} {settings.zone.key}."]
        if settings.me:
            person = own_person(self.workspace)
            lines.append(f'The person is {person.name if person else settings.me} ("me" in tools).')
        if folders := dict.fromkeys([*self.request.docs, *self.toolbox.folders]):
            lines.append(f"Documents: {', '.join(folders)}")
        return "\n".join(lines)


@contextmanager
def open_turn_context(workspace: Workspace, run_context: RunContext) -> Iterator[TurnContext]:
    record, gateway = run_context.record, run_context.gateway
    assert gateway, "a turn starts only with a model"
    request = msgspec.convert(record.request, TurnRequest)
    # A run that a tool starts is planned there and then, by the turn's own model.
    workspace = workspace.varied(hand_over=None, draft=None, seen=None)
    workspace = workspace.with_settings(model=request.model or workspace.settings.model)
    transcript = Transcript(workspace.db, request.conversation)
    transcript.join(record)
    subagents = subagents_of(workspace.settings)
    with Toolbox(
        workspace,
        transcript.hooks(workspace),
        reader=request.conversation,
        folders=request.docs or request.here,
        small=gateway.is_small("writer"),
        extra=[delegating_tool(subagents)],
    ) as toolbox:
        yield TurnContext(
            workspace, run_context, gateway, request, transcript, ToolLog(workspace.db, record.id), toolbox, subagents
        )
