"""The one kind of error that users are meant to see."""

import errno
from collections.abc import Mapping
from typing import Any

from rumbo.messages import Message, current_language

_CAUSES = {
    errno.ENOENT: "no existe",
    errno.EACCES: "falta permiso, o lo tiene abierto otro programa",
    errno.EPERM: "falta permiso",
    errno.EISDIR: "es una carpeta",
    errno.ENOTDIR: "una parte de la ruta no es una carpeta",
    errno.ENOSPC: "no queda espacio",
    errno.EDQUOT: "no queda espacio",
    errno.EROFS: "el disco es de solo lectura",
    errno.ENAMETOOLONG: "el nombre es demasiado largo",
    errno.EEXIST: "ya existe",
    errno.EADDRINUSE: "ya está en uso",
}


class RumboError(Exception):
    """A refusal or a failure: what happened, to what, and what to do next.

    `code` is stable, for scripts. `details` join the code and the message in JSON output, and
    `result` holds keys printed beside the error, such as the preview of a change.
    """

    def __init__(
        self,
        code: str,
        en: str,
        es: str,
        *,
        details: Mapping[str, Any] | None = None,
        result: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(code, en, es)
        self.code = code
        self.text = Message(en, es)
        self.language = current_language()
        self.details = dict(details or {})
        self.result = dict(result or {})

    @property
    def message(self) -> str:
        return self.text.in_(self.language)

    def __str__(self) -> str:
        return self.message


def cause_of(error: Exception) -> Message:
    """Why the system refused a file or a port, which it says in English alone."""
    en = str(getattr(error, "strerror", None) or error)
    return Message(en, _CAUSES.get(getattr(error, "errno", 0), en))
