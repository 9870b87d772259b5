"""Connected calendars and a sync in the terminal, which asks before it invites or deletes."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Any

import click
from msgspec.structs import replace

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import show_changes
from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.results import Outcome
from rumbo.operations.sync.calendars import NO_CALENDARS, TYPED_SECRET, CalendarInfo, Connected
from rumbo.operations.sync.sync import Synced


def execute(call: Call) -> Any:
    return _run_calendar_command(call) if call.operation.name.startswith("calendar ") else run_sync(call)


def run_sync(call: Call) -> Synced:
    from rumbo.operations.project.changes import confirm

    screen = call.screen
    attempt: Callable[[], object] = call.run
    while True:
        try:
            result = attempt()
            assert isinstance(result, Synced)
            return result
        except RumboError as error:
            screen.end_progress()
            if error.code != "needs_confirmation" or screen.as_json:
                raise
            _show(Synced(**error.result, sent=error.details["sent"], error=None), screen)
            screen.line((say("Waiting for your approval:", "A la espera de tu aprobación:"), "bold"))
            for each in error.details["waiting"]:
                screen.line(("? ", "yellow"), each.message)
            if not screen.can_ask or not screen.confirm(say("Go ahead?", "¿Adelante?")):
                raise
            attempt = partial(confirm, call.workspace, error.details["id"])
        finally:
            screen.end_progress()


def sync(result: Synced, screen: Screen) -> None:
    _show(result, screen)
    if result.error:
        screen.note(result.error["message"], "red")
    elif not result.applied and not result.warnings:
        screen.line(say("Everything is up to date.", "Todo está al día."))


def _show(result: Synced, screen: Screen) -> None:
    show_changes(result.changes, screen)
    for each in result.sent:
        screen.line(("✓ ", "green"), each.message)
    for warning in result.warnings:
        if warning.code != "awaits_approval":
            screen.warn(f"! {warning.message}")


def _run_calendar_command(call: Call) -> Any:
    # A code to sign in with must be shown whole, and stay on the screen.
    call = replace(
        call,
        workspace=Workspace(
            call.workspace.settings, call.workspace.registry, lambda each: call.screen.note(str(each.stage))
        ),
    )
    try:
        return call.run()
    except RumboError as error:
        if error.code != "secret_needed" or not call.screen.can_ask:
            raise
        context = copy_context()
        context.run(TYPED_SECRET.set, click.prompt(error.details["secret"].capitalize(), hide_input=True))
    return context.run(call.run)


def connect_calendar(result: Connected, screen: Screen) -> None:
    name, user = result.calendar.name, result.calendar.user and f" ({result.calendar.user})"
    screen.line(
        say(
            f"Connected “{name}”{user}. Now run “rumbo sync”.",
            f"Se ha conectado «{name}»{user}. Ahora usa «rumbo sync».",
        )
    )
    for warning in result.warnings:
        screen.warn(f"! {warning.message}")


def list_calendars(calendars: Sequence[CalendarInfo], screen: Screen) -> None:
    if not calendars:
        return screen.line(str(NO_CALENDARS))
    headings = say("Calendar|Kind|Address|Sync|Last sync", "Calendario|Tipo|Dirección|Sentido|Última vez").split("|")
    rows = [
        (each.name, each.kind, each.address, _direction(each), f"{each.synced:%Y-%m-%d %H:%M}" if each.synced else "—")
        for each in calendars
    ]
    return screen.table(headings, rows)


def disconnect_calendar(result: Outcome, screen: Screen) -> None:
    show_changes(result.changes, screen)
    screen.line(say("Disconnected. Nothing was deleted outside.", "Desconectado. No se ha eliminado nada fuera."))


def _direction(calendar: CalendarInfo) -> str:
    if calendar.read_only:
        return say("read-only", "solo lectura")
    return say("two-way", "doble") + (say(", gets new events", ", recibe lo nuevo") if calendar.receives else "")
