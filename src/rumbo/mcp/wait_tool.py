"""The `runs_wait` tool, with which a client polls a long run."""

from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import Annotated

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.operations.core.declaration import Effect
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import describe_run, runs_of
from rumbo.runs.trace import progress_of
from rumbo.tools.shortening import PAGE, shortened
from rumbo.tools.tool import Call, Result, Tool

NAME = "runs_wait"

ProgressCallback = Callable[[list[str]], None]
"""Is told, on each look, the steps that are new. It raises if the client has stopped waiting."""

_LONGEST_WAIT = 50  # Clients commonly give up on a call after a minute.
_POLL_SECONDS = 0.2


class _Arguments(msgspec.Struct, forbid_unknown_fields=True):
    run: str
    seconds: Annotated[float, msgspec.Meta(ge=0)] = 30


def waiting_tool(on_steps: ProgressCallback) -> Tool:
    return Tool(
        name=NAME,
        description="Wait for a run to pause or end, reporting its progress, then show it. "
        "A plan that awaits approval is put to the person, and then it waits on.",
        schema={
            "type": "object",
            "properties": {
                "run": {"type": "string"},
                "seconds": {"type": "number", "description": f"At most this long (30; up to {_LONGEST_WAIT})"},
            },
            "required": ["run"],
        },
        effect=Effect.READS,
        perform=partial(_wait, on_steps),
    )


def _wait(on_steps: ProgressCallback, workspace: Workspace, call: Call) -> Result:
    try:
        given = msgspec.convert(call.arguments, _Arguments, strict=False)
    except msgspec.ValidationError as error:
        cause = cause_of(error)
        raise RumboError(
            "bad_arguments", f"Wrong arguments: {cause.en}.", f"Argumentos incorrectos: {cause.es}."
        ) from None
    runs, deadline = runs_of(workspace), monotonic() + min(given.seconds, _LONGEST_WAIT)
    record = runs.find(given.run)
    steps: list[str] = []
    while True:
        before, steps = steps, _steps(workspace, record.id)
        on_steps([each for each in steps if each not in before])
        if record.status != "running" or monotonic() >= deadline:
            break
        sleep(_POLL_SECONDS)
        record = runs.find(record.id)
    progress = {"progress": steps[-PAGE:]} if record.status == "running" else {}
    return Result(shortened(describe_run(workspace, record)) | progress, outside_text=True)


def _steps(workspace: Workspace, run: str) -> list[str]:
    return [
        f"{each.label}: {each.stage}" + (f" ({each.done}/{each.total})" if each.total else "")
        for each in progress_of(workspace.db, run)
    ]
