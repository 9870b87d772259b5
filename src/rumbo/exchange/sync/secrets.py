"""Passwords, tokens and secret addresses: one file a calendar in the home folder, readable by the user alone."""

from pathlib import Path

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError
from rumbo.settings import Settings


def keep_secret(settings: Settings, calendar: str, secret: str) -> None:
    save_file(_path(settings, calendar), secret.encode(), private=True)


def read_secret(settings: Settings, calendar: str) -> str:
    try:
        return _path(settings, calendar).read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        raise RumboError(
            "calendar_denied",
            "Its sign-in is not on this computer. Connect it again with “rumbo calendar connect”.",
            "Sus credenciales no están en este equipo. Vuelve a conectarlo con «rumbo calendar connect».",
        ) from None


def forget_secret(settings: Settings, calendar: str) -> None:
    _path(settings, calendar).unlink(missing_ok=True)


def _path(settings: Settings, calendar: str) -> Path:
    return settings.folder("secrets") / f"calendar-{calendar}"
