"""Running one operation for the command line, and printing its result."""

from contextlib import closing
from importlib import import_module
from typing import Any

from msgspec import Struct

from rumbo import registry
from rumbo.cli.screen import Screen
from rumbo.cli.views import view_module
from rumbo.errors import RumboError
from rumbo.gc_tuning import leave_unfreed
from rumbo.messages import say
from rumbo.operations.core.declaration import Effect, Operation
from rumbo.operations.core.signature import result_shown
from rumbo.operations.core.workspace import Workspace
from rumbo.settings import load_settings


class Call(Struct, frozen=True):
    operation: Operation
    arguments: dict[str, Any]
    workspace: Workspace
    screen: Screen

    def run(self, **more: Any) -> Any:
        """The operation's result, with its progress shown meanwhile. Asks before it overwrites a file."""
        try:
            return self.operation.function(self.workspace, **(self.arguments | more))
        except RumboError as error:
            if error.code != "needs_confirmation" or "file" not in error.details or not self.screen.can_ask:
                raise
            file = error.details["file"]
        finally:
            self.screen.end_progress()
        if not self.screen.confirm(say(f"{file} already exists. Replace it?", f"{file} ya existe. ¿Lo sustituyo?")):
            raise RumboError("declined", "Nothing was changed.", "No se ha cambiado nada.")
        self.screen.has_asked = False  # No plan has been shown yet.
        self.workspace.may_replace |= {file}
        return self.run(**more)


def perform(operation: Operation, arguments: dict[str, Any], as_json: bool) -> int:
    screen = Screen(as_json)
    call = Call(operation, arguments, Workspace(load_settings(), registry, screen.progress), screen)
    views = import_module(view_module(operation.name))
    with closing(call.workspace):
        result = getattr(views, "execute", Call.run)(call)
    if operation.effect == Effect.READS:
        leave_unfreed(result)
    if as_json:
        screen.json(result_shown(operation, result))
    else:
        getattr(views, operation.function.__name__)(result, screen)
    only_shows = operation.name in getattr(views, "ONLY_SHOW", ())
    return 0 if only_shows or getattr(result, "ok", True) else 1
