"""The history of changes, undo, and previews that wait for confirmation."""

from collections.abc import Sequence
from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen, Span
from rumbo.cli.views import outcomes, sync
from rumbo.cli.views.outcomes import show_changes, show_outcome
from rumbo.messages import say
from rumbo.operations.project.changes import Discarded, Entry
from rumbo.operations.project.results import Outcome
from rumbo.operations.sync.sync import Synced, is_approval

undo = show_outcome


def execute(call: Call) -> Any:
    approves_sync = call.operation.name == "confirm" and is_approval(call.arguments["id"])
    return sync.run_sync(call) if approves_sync else outcomes.execute(call)


def confirm(result: Outcome | None, screen: Screen) -> None:
    if isinstance(result, Synced):
        sync.sync(result, screen)
    else:
        show_outcome(result, screen)


def history(entries: Sequence[Entry], screen: Screen) -> None:
    if not entries:
        screen.line(say("Nothing has changed yet.", "Aún no ha cambiado nada."))
        return
    headings = say("Id|When|Who|Command|What", "Id|Cuándo|Quién|Orden|Qué").split("|")
    screen.table(headings, map(_row, entries))
    if len(entries) == 1:
        screen.line()
        show_changes(entries[0].changes, screen, most=None)


def _row(entry: Entry) -> list[Span]:
    what = entry.changes[0].name if entry.changes else ""
    if entry.count > 1:
        what += say(f" and {entry.count - 1} more", f" y {entry.count - 1} más")
    if entry.undone_by:
        what = say(f"(undone) {what}", f"(deshecho) {what}")
    command = f"{entry.action} {entry.undoes or ''}".strip()
    cells = (entry.id, f"{entry.at:%Y-%m-%d %H:%M}", entry.author or "—", command, what)
    return [(cell, "dim" if entry.undone_by else "") for cell in cells]


def list_previews(previews: Sequence[Entry], screen: Screen) -> None:
    if previews:
        history(previews, screen)
    else:
        screen.line(say("No preview is waiting.", "No hay vistas previas pendientes."))


def show_preview(preview: Entry, screen: Screen) -> None:
    show_changes(preview.changes, screen, most=None)
    screen.line(say(f"Apply it with “rumbo confirm {preview.id}”.", f"Aplícala con «rumbo confirm {preview.id}»."))


def discard_preview(discarded: Discarded, screen: Screen) -> None:
    screen.line(say(f"Dropped {discarded.id}.", f"Se ha descartado {discarded.id}."))
