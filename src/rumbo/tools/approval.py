"""The one policy on what a model may do and read without asking, for the assistant and for MCP."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from rumbo.errors import RumboError
from rumbo.messages import say, speaking
from rumbo.operations.core.access import real_path
from rumbo.operations.core.declaration import Effect, Operation
from rumbo.operations.core.signature import Json, parameters
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.documents.uploads import is_upload
from rumbo.operations.project.memories import MemoryChange, reversals, staged
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.operations.runs.results import PLANNED_KINDS, runs_of
from rumbo.paths import typed_path
from rumbo.project.journal import Journal
from rumbo.tools.declared import policy_of, tool_operations
from rumbo.tools.tool import Call, Tool

MOST_CHANGES_UNASKED = 5
MOST_PLANS_UNASKED = 5

Code = Literal[
    "removal", "bulk", "forced", "overwrite", "leaves_machine", "path", "hook", "outside_text", "memory", "spending"
]

_NEVER_IN_ADVANCE = {"path", "hook", "forced", "overwrite", "spending"}
_NOT_AFTER_OUTSIDE_TEXT = {"removal", "leaves_machine", "memory"}


@dataclass(frozen=True)
class Reason:
    code: Code
    message: str


def call_must_wait(workspace: Workspace, tool: Tool, call: Call, *, read_outside: bool, yes: bool) -> list[Reason]:
    """Why a person must approve the call before it runs. Most of a drafted tool's reasons come with its draft."""
    with speaking(workspace.settings.lang):
        reasons = [*_of_call(tool, call, read_outside), *(_of_another_plan(workspace) if tool.starts_run else ())]
        return _not_covered(reasons, read_outside, yes or call.allowed_by_hook)


def draft_must_wait(
    workspace: Workspace, draft: str, calls: Sequence[Call], *, read_outside: bool, yes: bool
) -> list[Reason]:
    """Why a person must approve the draft before it is committed. `calls` are those that joined it."""
    with speaking(workspace.settings.lang):
        reasons = list(_of_draft(workspace, draft, calls, read_outside))
        return _not_covered(reasons, read_outside, yes or (bool(calls) and all(each.allowed_by_hook for each in calls)))


def memories_in(workspace: Workspace, draft: str) -> list[MemoryChange]:
    """What committing the draft would do to memories: its own changes or, if it is an undo, those it takes back."""
    try:
        reverts = Journal(workspace.db).summary(draft, 0).change_set.proposal.reverts
    except RumboError:  # It has been discarded, and commits nothing.
        return []
    return [*staged(workspace, draft), *(reversals(workspace, reverts) if reverts else ())]


def _not_covered(reasons: list[Reason], read_outside: bool, yes: bool) -> list[Reason]:
    """A yes given in advance was to the person's own request, which outside text may have bent since."""
    beyond_yes = _NEVER_IN_ADVANCE | (_NOT_AFTER_OUTSIDE_TEXT if read_outside else set())
    left = [each for each in reasons if not yes or each.code in beyond_yes]
    # Whatever is asked, the person should know that the idea may be someone else's.
    return list(dict.fromkeys([*left, _after_outside_text()])) if left and read_outside else left


def _of_call(tool: Tool, call: Call, read_outside: bool) -> Iterator[Reason]:
    if call.closed_paths:
        paths = ", ".join(call.closed_paths)
        yield Reason(
            "path", say(f"It reads {paths}, which you have not shared.", f"Lee {paths}, que no has compartido.")
        )
    if tool.drafted:
        return
    if call.asked_by_hook:
        yield Reason("hook", call.asked_by_hook)
    if call.leaves_machine:
        yield Reason("leaves_machine", say("It sends data out of this machine.", "Envía datos fuera de este equipo."))
    if tool.removes:
        yield Reason("removal", say("It may not be possible to undo.", "Puede que no se pueda deshacer."))
    if read_outside and tool.effect != Effect.READS:
        yield _after_outside_text()


def _of_another_plan(workspace: Workspace) -> Iterator[Reason]:
    """Planning costs money and asks nobody, so a model in a loop must not go on starting runs."""
    since = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    theirs = runs_of(workspace).newest(
        MOST_PLANS_UNASKED, lambda run: run.kind in PLANNED_KINDS and workspace.actor.owns(run.account)
    )
    if (count := sum(run.created > since and run.status != "done" for run in theirs)) == MOST_PLANS_UNASKED:
        en = f"It starts another run, and the last {count}, all from this hour, are unfinished."
        yield Reason(
            "spending", say(en, f"Inicia otra ejecución, y las {count} últimas, de esta hora, no han acabado.")
        )


def _of_draft(workspace: Workspace, draft: str, calls: Sequence[Call], read_outside: bool) -> Iterator[Reason]:
    from rumbo.project.review import reaches_further

    with read_snapshot(workspace.varied(draft=draft)) as snapshot:
        proposal = snapshot.journal.get(draft).proposal
        changes, named = proposal.changes, proposal.named
        spreads = reaches_further(snapshot.state, changes[:named], changes[named:])
    memories = memories_in(workspace, draft)
    if not changes and not memories:
        return
    yield from (Reason("hook", why) for why in dict.fromkeys(each.asked_by_hook for each in calls) if why)
    operations = tool_operations(workspace.registry)
    policies = [policy_of(operations[each.tool]) for each in calls if each.tool in operations]
    takes_away = any(each.after is None for each in changes) or any(each.after is None for each in memories)
    if takes_away or any(each.removes for each in policies):
        yield Reason("removal", say("It removes something.", "Elimina algo."))
    if len(changes) > MOST_CHANGES_UNASKED or spreads or any(each.always_previewed for each in policies):
        count = len(changes)
        en, es = f"It changes {count} item{'s' * (count != 1)}", f"Cambia {count} elemento{'s' * (count != 1)}"
        further = say(", more than it names", ", más de los que nombra") if spreads else ""
        yield Reason("bulk", f"{say(en, es)}{further}.")
    if proposal.excused and not proposal.reverts and any(each.arguments.get("force") for each in calls):
        yield Reason("forced", say("It overrides a guard, such as a clash.", "Ignora un aviso, como un solape."))
    for name in (each.before.name for each in changes if each.before and each.before.id in proposal.overwrites):
        en = f"“{name}” was edited while this was being prepared, and this would replace that edit."
        yield Reason("overwrite", say(en, f"«{name}» se editó mientras se preparaba esto, que pisaría ese cambio."))
    if read_outside:
        yield _after_outside_text()
    if read_outside and memories:
        yield Reason("memory", say("It changes what is remembered.", "Cambia lo que se recuerda."))


def _after_outside_text() -> Reason:
    return Reason(
        "outside_text",
        say(
            "The model has read text written by others, which may have steered it.",
            "El modelo ha leído texto escrito por otros, que puede haberlo influido.",
        ),
    )


_WORD = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|\'([^\']+)\'|(\S+)')
_LOOKS_LIKE_A_PATH = re.compile(r"[/\\]\w|\w[/\\]|\w\.\w")


def working_folder() -> list[str]:
    """The folder that the person started Rumbo in, unless that is their whole home folder or more."""
    here = Path.cwd()
    return [] if real_path(Path.home()).is_relative_to(here) or here == Path(here.anchor) else [str(here)]


def named_in(request: str) -> list[str]:
    """The files and folders that a person names in their own request."""
    words = ("".join(groups).rstrip(",;:?!)").lstrip("(") for groups in _WORD.findall(request))
    paths = (each for word in words for each in {word, word.rstrip(".")} if _LOOKS_LIKE_A_PATH.search(each))
    return [str(real_path(each)) for each in paths if os.path.exists(typed_path(each))]  # noqa: PTH110


def configured_folders(workspace: Workspace) -> list[str]:
    return [str(real_path(each.strip())) for each in workspace.settings.documents.split(",") if each.strip()]


def with_absolute_paths(operation: Operation, arguments: Json) -> Json:
    """A call that waits may be approved from another folder."""

    def absolute(path: str) -> str:
        return path if is_upload(path) else os.path.normpath(typed_path(path))

    changed = dict(arguments)
    for each in parameters(operation):
        if paths := [*map(absolute, filter(None, each.paths_in(arguments.get(each.name))))]:
            changed[each.name] = paths if isinstance(arguments[each.name], list) else paths[0]
    return changed


def unshared_paths(paths: Iterable[str], folders: Sequence[str], workspace: Workspace) -> tuple[str, ...]:
    """Where those paths really lead, for those that are outside the folders, hidden, or Rumbo's own."""
    home = real_path(workspace.settings.home)

    def is_open(path: Path) -> bool:
        inside = (path.relative_to(each) for each in map(real_path, folders) if path.is_relative_to(each))
        is_plain = any(not any(part.startswith(".") for part in rest.parts) for rest in inside)
        return is_plain and not path.is_relative_to(home)

    return tuple(str(real_path(each)) for each in paths if not is_upload(each) and not is_open(real_path(each)))
