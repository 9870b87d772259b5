"""The one rule for every file that Rumbo writes: it replaces its own untouched output, and asks about anything else."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec

from rumbo.atomic_write import save_file, unwritable
from rumbo.errors import RumboError
from rumbo.operations.core.declaration import About
from rumbo.operations.core.workspace import Workspace

Overwrite = Annotated[bool, About("Replace the file if it exists", "Sustituye el archivo si ya existe")]

_DATA = ("rumbo.db", "queue.db", "config.toml", "secrets")


class _Digests(msgspec.Struct):
    """By path: of each file as it was `written`, and of those that the user `agreed` a run may replace."""

    written: dict[str, str] = {}
    agreed: dict[str, str] = {}


@contextmanager
def replacing(workspace: Workspace, path: Path, yes: bool) -> Iterator[None]:
    """Wraps the writing of a file that the user named."""
    require_replaceable(workspace, path, yes)
    yield
    digests, name = _load(workspace), str(path.resolve())
    digests.written[name] = _digest(path)
    digests.agreed.pop(name, None)
    _store(workspace, digests)


def reserve(workspace: Workspace, paths: Iterable[str], yes: bool) -> tuple[str, ...]:
    """For a result that comes later: asks now, before anything is spent, and remembers the answer."""
    paths = tuple(paths)
    for path in paths:
        require_replaceable(workspace, Path(path), yes)
    if existing := {path: _digest(Path(path)) for path in paths if Path(path).exists()}:
        digests = _load(workspace)
        digests.agreed |= existing
        _store(workspace, digests)
    return paths


def is_reserved(workspace: Workspace, path: str) -> bool:
    """Whether the file is still as it was when `reserve` accepted it."""
    return Path(path).is_file() and _load(workspace).agreed.get(path) == _digest(Path(path))


def require_replaceable(workspace: Workspace, path: Path, yes: bool) -> None:
    try:
        target = path.resolve()
        if not target.exists():
            return
        home = workspace.settings.home.resolve()
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        is_data = target.is_relative_to(home) and target.relative_to(home).parts[0].startswith(_DATA)
        if is_data or not target.is_file():
            raise RumboError(
                "file_exists",
                f"{path} is part of Rumbo's own data, or no ordinary file, so it was left alone. Give another name.",
                f"{path} es parte de los datos de Rumbo, o no es un archivo corriente, y no se ha tocado. "
                "Indica otro nombre.",
            )
        if yes or str(target) in workspace.may_replace or not target.stat().st_size:
            return
        from rumbo.operations.core.own_output import is_own_output

        written = _load(workspace).written.get(str(target))
        if written == _digest(target) if written else is_own_output(target):
            return
    except (OSError, ValueError) as error:
        raise unwritable(path, error) from None
    en, es = ("has changed since Rumbo wrote it", "ha cambiado desde que Rumbo lo escribió")
    en, es = (en, es) if written else ("already exists", "ya existe")
    raise RumboError(
        "needs_confirmation",
        f"{path} {en}, and was left alone. Give another name, or add --yes to replace it.",
        f"{path} {es} y no se ha tocado. Indica otro nombre o añade --yes para sustituirlo.",
        details={"file": str(target)},
    )


def _digest(path: Path) -> str:
    from hashlib import file_digest

    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unwritable(path, error) from None


def _load(workspace: Workspace) -> _Digests:
    """Losing them is harmless: a file is then told by its content."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((workspace.settings.home / "outputs.json").read_bytes(), type=_Digests)
    return _Digests()


def _store(workspace: Workspace, digests: _Digests) -> None:
    with suppress(RumboError, OSError, UnicodeEncodeError):
        kept = [
            {path: digest for path, digest in each.items() if Path(path).exists()}
            for each in (digests.written, digests.agreed)
        ]
        save_file(workspace.settings.folder() / "outputs.json", msgspec.json.encode(_Digests(*kept)), private=True)
