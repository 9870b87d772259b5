"""The user's own code, run at fixed points of a session with the Claude Agent SDK's input and decisions."""

import json
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from rumbo.messages import say, speaking
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.hooks import handlers
from rumbo.operations.hooks.configuration import Event, Handler, configured
from rumbo.operations.hooks.verdict import Output, Verdict, verdict_of

__all__ = ["Event", "Hooks", "Lines", "Verdict"]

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
                return msgspec.convert(handlers.run(handler, given, self._settings.folder()), Output)
            except TimeoutError:
                fault = say(f"no answer in {handler.timeout:g} s", f"no respondió en {handler.timeout:g} s")
            except (RuntimeError, ValueError, OSError) as error:
                fault = str(error)
            failure = say(f"A {event} hook failed ({fault}).", f"Falló un hook de {event} ({fault}).")
        # A guard that could not look must not wave the call through.
        return Output(system_message=failure, reason=failure, decision="block" if event == "PreToolUse" else None)
