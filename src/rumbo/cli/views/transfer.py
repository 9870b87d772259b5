"""Import and export in the terminal."""

from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views import outcomes
from rumbo.messages import say
from rumbo.operations.project.transfer import Exported

import_file = outcomes.show_outcome


def conduct(call: Call) -> Any:
    if call.operation.name == "export":
        return call.run()
    # From Python an import applies at once; a command shows it first.
    return outcomes.conduct(call, yes=call.arguments.get("yes", False))


def export_file(result: Exported, screen: Screen) -> None:
    counts = say(
        f"people: {result.people}, tasks: {result.tasks}, events: {result.events}",
        f"personas: {result.people}, tareas: {result.tasks}, eventos: {result.events}",
    )
    screen.line(say(f"Wrote {result.path}", f"Se ha escrito {result.path}"), (f" ({counts})", "dim"))
    for warning in result.warnings:
        screen.warn(f"! {warning.message}")
