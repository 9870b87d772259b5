"""The one kind of error that users are meant to see."""

import errno
import re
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
# What json, tomllib, msgspec, pydantic and the codecs say. The first that fits is used.
_PARSERS_CAUSES = {
    r"line (\d+),? column (\d+)": r"hay un error en la línea \1, columna \2",
    r"\(byte (\d+)\)": r"hay un error en el byte \1",
    r"at end of document|data was truncated": "el texto termina antes de tiempo",
    r"codec can't": "no es texto UTF-8",
    r"recursion depth": "tiene demasiados niveles de anidamiento",
    r"missing required field `([^`]*)`": r"falta «\1»",
    r"unknown field `([^`]*)`": r"no se admite «\1»",
    r"^Invalid (?:enum )?value (.+?)(?: - at |$)": r"no se admite el valor \1",
    r"RFC3339 encoded datetime": "la fecha y la hora se escriben como 2031-03-20T10:00",
    r"RFC3339": "la fecha se escribe como 2031-03-20",
    r"^Expected `(?:int|float)` ([<>]=? \S+)": r"se esperaba un número \1",
    r"^Expected .* (?:of length|matching regex) ": "el valor no tiene la longitud o la forma debidas",
    r"^Expected `str|valid string": "se esperaba un texto",
    r"^Expected `int|valid integer": "se esperaba un número entero",
    r"^Expected `float|(?:valid|finite) number": "se esperaba un número",
    r"^Expected `bool|valid boolean": "se esperaba true o false",
    r"^Expected `array|valid list": "se esperaba una lista",
    r"^Expected `object|valid dictionary": "se esperaba un objeto con claves y valores",
    r"^Field required": "falta",
    r"^Extra inputs": "no se admite",
    r"^Input should be ('.*') or ('.*')": r"se esperaba \1 o \2",
    r"^Expected `|^Input should|out of range": "el valor no es válido",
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
    """Why the system refused a file or a port, or a parser a text, which they say in English alone."""
    en = str(getattr(error, "strerror", None) or error)
    if isinstance(error, OSError):
        return Message(en, _CAUSES.get(error.errno or 0, en))
    return parsers_cause(en)


def parsers_cause(en: str) -> Message:
    found = (match.expand(es) for pattern, es in _PARSERS_CAUSES.items() if (match := re.search(pattern, en)))
    if (es := next(found, None)) and (place := re.search(r" - at `\$\.?(.+)`$", en)):
        es = f"{es} (en {place[1]})"
    return Message(en, es or en)
