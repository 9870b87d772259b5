"""Backing up and restoring in the terminal."""

from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.backups import BackupInfo, Restored


def conduct(call: Call) -> Any:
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
    if earlier := result.earlier_data:
        screen.line(say(f"The earlier data is in {earlier}", f"Los datos anteriores están en {earlier}"))


def _question(screen: Screen, error: RumboError) -> str:
    info = BackupInfo(**error.result)
    made = f"{info.created:%Y-%m-%d %H:%M}"
    screen.line(say(f"Backup of {made}", f"Copia del {made}"))
    _show_contents(info, screen)
    return say(
        "Replace all the present data? A copy of it is kept.",
        "¿Sustituir todos los datos actuales? Se guarda una copia de ellos.",
    )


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
