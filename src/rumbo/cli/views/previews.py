"""Previews that wait for a yes, in the terminal."""

from collections.abc import Sequence

from rumbo.cli.screen import Screen
from rumbo.cli.views.changes import history
from rumbo.cli.views.outcomes import show_changes
from rumbo.messages import say
from rumbo.operations.project.changes import Discarded, Entry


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
