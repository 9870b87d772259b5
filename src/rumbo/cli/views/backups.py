"""Backing up and restoring in the terminal."""

from typing import Any, cast

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.admin.backups import BackupInfo, Restored
from rumbo.operations.core.access import ROLE_NAMES
from rumbo.operations.core.workspace import Role
from rumbo.store.backup import Admitted


def execute(call: Call) -> Any:
    try:
        return call.run()
    except RumboError as error:
        if error.code != "needs_confirmation" or not call.screen.can_ask:
            raise
        if not call.screen.confirm(_question(call.screen, error)):
            raise RumboError("declined", "Nothing was changed.", "No se ha cambiado nada.") from None
    return call.run(yes=True)


def back_up(result: BackupInfo, screen: Screen) -> None:
    screen.line(say(f"Saved {result.file}", f"Se ha guardado {result.file}"))
    _show_contents(result, screen)


def restore(result: Restored, screen: Screen) -> None:
    made = f"{result.created:%Y-%m-%d %H:%M}"
    screen.line(say(f"Restored the backup of {made}", f"Se ha restaurado la copia del {made}"))
    _show_contents(result, screen)
    _show_access(result.lets_in, screen)
    if earlier := result.earlier_data:
        screen.line(say(f"The earlier data is in {earlier}", f"Los datos anteriores están en {earlier}"))


def _question(screen: Screen, error: RumboError) -> str:
    info = BackupInfo(**{name: value for name, value in error.result.items() if name != "lets_in"})
    made = f"{info.created:%Y-%m-%d %H:%M}"
    screen.line(say(f"Backup of {made}", f"Copia del {made}"))
    _show_contents(info, screen)
    _show_access(error.result["lets_in"], screen)
    return say(
        "Replace all the present data? A copy of it is kept.",
        "¿Sustituir todos los datos actuales? Se guarda una copia de ellos.",
    )


def _show_access(accounts: list[Admitted], screen: Screen) -> None:
    def named(are_new: bool) -> str:
        group = (each for each in accounts if each.is_new == are_new)
        return ", ".join(f"{each.name} ({ROLE_NAMES[cast(Role, each.role)]})" for each in group)

    if new := named(True):
        screen.line(
            say(f"It lets in, with the backup's tokens: {new}", f"Da acceso, con los tokens de la copia, a: {new}")
        )
    if kept := named(False):
        screen.line(say(f"They keep their present access: {kept}", f"Conservan su acceso actual: {kept}"))


def _show_contents(info: BackupInfo, screen: Screen) -> None:
    held = info.contents
    counts = say(
        f"tasks: {held.tasks}, events: {held.events}, runs: {held.runs} ({held.awaiting_approval} awaiting approval), "
        f"conversations: {held.conversations}, uploaded files: {held.uploaded_files}, accounts: {held.accounts}",
        f"tareas: {held.tasks}, eventos: {held.events}, ejecuciones: {held.runs} "
        f"({held.awaiting_approval} por aprobar), conversaciones: {held.conversations}, "
        f"archivos subidos: {held.uploaded_files}, cuentas: {held.accounts}",
    )
    screen.line(counts, indent=2)
    screen.line((say("Not in it: ", "No incluye: ") + "; ".join(info.left_out), "dim"), indent=2)
