"""All that a turn works with while its run advances."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from rumbo.assistant.logbook import Logbook
from rumbo.assistant.subagents import Subagent, delegating_tool, subagents_of
from rumbo.assistant.transcripts import Transcript
from rumbo.assistant.turn import Request
from rumbo.errors import RumboError
from rumbo.models.gateway import Gateway
from rumbo.operations.accounts.lookup import own_person
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.hooks import Event, Lines, Verdict
from rumbo.runs.context import RunContext
from rumbo.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Desk:
    workspace: Workspace
    context: RunContext
    gateway: Gateway
    request: Request
    transcript: Transcript
    logbook: Logbook
    toolbox: Toolbox
    subagents: dict[str, Subagent]

    def fire(self, event: Event, transcripts: Mapping[str, Lines] = {}, /, **fields: Any) -> Verdict:
        verdict = self.toolbox.hooks.fire(event, transcripts, **fields)
        self.heed(verdict.messages, verdict.stop)
        return verdict

    def heed(self, messages: Sequence[str], stop: str | None) -> None:
        """Passes on what hooks have to say, and ends the turn if one asks."""
        self.logbook.warn(*messages)
        if stop:
            raise RumboError("stopped_by_hook", f"A hook stopped the turn: {stop}", f"Un hook detuvo el turno: {stop}")

    def surroundings(self) -> str:
        """It depends on the turn's start and not on the clock, so that a resumed turn asks the same."""
        settings = self.workspace.settings
        now = datetime.fromisoformat(self.context.record.created).astimezone(settings.zone)
        lines = [f"Now: {now:%A %Y-%m-%d %H:%M} {settings.zone.key}."]
        if settings.me:
            person = own_person(self.workspace)
            lines.append(f'The person is {person.name if person else settings.me} ("me" in tools).')
        if folders := dict.fromkeys([*self.request.docs, *self.toolbox.folders]):
            lines.append(f"Documents: {', '.join(folders)}")
        return "\n".join(lines)


@contextmanager
def open_desk(workspace: Workspace, context: RunContext) -> Iterator[Desk]:
    record, gateway = context.record, context.gateway
    assert gateway, "a turn starts only with a model"
    request = msgspec.convert(record.request, Request)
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
        yield Desk(
            workspace, context, gateway, request, transcript, Logbook(workspace.db, record.id), toolbox, subagents
        )
