"""The limits on what is read, and the errors for a refused file. Each message continues the file's name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_TEXT_CHARACTERS = 30_000_000
MAX_CELLS = 2_000_000


class RefusedError(RumboError):
    """Raised by a reader, which does not know what the file is called."""

    def __init__(self, code: str, en: str, es: str) -> None:
        super().__init__(code, f"The file {en}", f"El archivo {es}")
        self._reason = Message(en, es)

    def named(self, name: str) -> RumboError:
        return RumboError(self.code, f"“{name}” {self._reason.en}", f"«{name}» {self._reason.es}")


@contextmanager
def parsing(suffix: str) -> Iterator[None]:
    """Turns whatever a parser raises into a refusal."""
    try:
        yield
    except RefusedError:
        raise
    except RecursionError:
        raise too_deep() from None
    except Exception as error:  # Parsers fail on damaged files in ways that they do not list.
        raise damaged(suffix) from error


def too_large(en: str, es: str) -> RefusedError:
    return RefusedError(
        "file_too_large",
        f"is too large: {en}. Split it into smaller files.",
        f"es demasiado grande: {es}. Divídelo en archivos más pequeños.",
    )


def oversized() -> RefusedError:
    limit = MAX_FILE_BYTES // MEGABYTE
    return too_large(f"the limit is {limit} MB", f"el límite es de {limit} MB")


def too_much_text() -> RefusedError:
    limit = MAX_TEXT_CHARACTERS // 1_000_000
    return too_large(f"it has over {limit} million characters", f"supera los {limit} millones de caracteres")


def too_many_cells() -> RefusedError:
    limit = MAX_CELLS // 1_000_000
    return too_large(f"a table has over {limit} million cells", f"una tabla supera los {limit} millones de celdas")


def bomb() -> RefusedError:
    return RefusedError(
        "file_too_large",
        "is too large once unpacked, and may be a zip bomb. If you trust it, split it into smaller files.",
        "es demasiado grande al descomprimirlo y podría ser una bomba zip. Si es de fiar, divídelo.",
    )


def too_deep() -> RefusedError:
    return RefusedError(
        "file_too_deep",
        "is nested too deeply to be read. Save a simpler copy.",
        "tiene demasiados niveles de anidamiento. Guarda una copia más sencilla.",
    )


def entities() -> RefusedError:
    return RefusedError(
        "file_corrupt",
        "declares XML entities, which no office program writes and which are unsafe to read.",
        "declara entidades XML, que ningún programa de ofimática escribe y que no es seguro leer.",
    )


def empty() -> RefusedError:
    return RefusedError("file_empty", "is empty: it has no text.", "está vacío: no contiene texto.")


def encrypted() -> RefusedError:
    return RefusedError(
        "file_encrypted",
        "is encrypted or protected by a password. Save a copy without the protection.",
        "está cifrado o protegido con contraseña. Guarda una copia sin esa protección.",
    )


def damaged(suffix: str) -> RefusedError:
    return RefusedError(
        "file_corrupt",
        f"is corrupt, or is not really a {suffix} file. Open it and save it again.",
        f"está dañado o en realidad no es un archivo {suffix}. Ábrelo y guárdalo de nuevo.",
    )


def malformed(line: int, en: str, es: str) -> RefusedError:
    return RefusedError(
        "file_corrupt",
        f"is corrupt at line {line}: {en}. Correct that line.",
        f"está dañado en la línea {line}: {es}. Corrige esa línea.",
    )


def unknown_format(suffixes: Sequence[str]) -> RefusedError:
    known = " ".join(suffixes)
    return RefusedError(
        "unknown_format",
        f"is in a format that Rumbo does not read. Save it as one of these: {known}",
        f"tiene un formato que Rumbo no lee. Guárdalo en uno de estos: {known}",
    )


def not_a_file() -> RefusedError:
    return RefusedError("file_unreadable", "is not an ordinary file.", "no es un archivo normal.")


def inaccessible(error: OSError) -> RefusedError:
    if isinstance(error, FileNotFoundError):
        return RefusedError("file_not_found", "does not exist. Check the path.", "no existe. Revisa la ruta.")
    if isinstance(error, PermissionError):
        return RefusedError(
            "file_unreadable",
            "cannot be opened: permission denied. Check its permissions.",
            "no se puede abrir: permiso denegado. Revisa sus permisos.",
        )
    return RefusedError(
        "file_unreadable", f"cannot be opened: {cause_of(error).en}.", f"no se puede abrir: {cause_of(error).es}."
    )
