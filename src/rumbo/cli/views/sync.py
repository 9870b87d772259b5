"""A sync in the terminal: what came in, what went out, and asking before inviting or deleting."""

from collections.abc import Callable
from functools import partial

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import show_changes
from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.project.changes import confirm
from rumbo.operations.sync.sync import Synced


def conduct(call: Call) -> Synced:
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
