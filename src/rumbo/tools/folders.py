"""The files that a model may read without asking."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rumbo.operations.core.declaration import Operation
from rumbo.operations.core.signature import Json, parameters
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.documents.uploads import is_upload
from rumbo.paths import typed_path

_WORD = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|\'([^\']+)\'|(\S+)')
_LOOKS_LIKE_A_PATH = re.compile(r"[/\\]\w|\w[/\\]|\w\.\w")


def working_folder() -> list[str]:
    """The folder that the person started Rumbo in, unless that is their whole home folder or more."""
    here = Path.cwd()
    return [] if real(Path.home()).is_relative_to(here) or here == Path(here.anchor) else [str(here)]


def named_in(request: str) -> list[str]:
    """The files and folders that a person names in their own request."""
    words = ("".join(groups).rstrip(",;:?!)").lstrip("(") for groups in _WORD.findall(request))
    paths = (each for word in words for each in {word, word.rstrip(".")} if _LOOKS_LIKE_A_PATH.search(each))
    return [str(real(each)) for each in paths if os.path.exists(typed_path(each))]  # noqa: PTH110


def configured_folders(workspace: Workspace) -> list[str]:
    return [str(real(each.strip())) for each in workspace.settings.documents.split(",") if each.strip()]


def with_absolute_paths(operation: Operation, arguments: Json) -> Json:
    """A call that waits may be approved from another folder."""

    def absolute(path: str) -> str:
        return path if is_upload(path) else os.path.normpath(typed_path(path))

    changed = dict(arguments)
    for each in parameters(operation):
        if paths := [*map(absolute, filter(None, each.paths_in(arguments.get(each.name))))]:
            changed[each.name] = paths if isinstance(arguments[each.name], list) else paths[0]
    return changed


def closed(paths: Iterable[str], folders: Sequence[str], workspace: Workspace) -> tuple[str, ...]:
    """Where those paths really lead, for those that are outside the folders, hidden, or Rumbo's own."""
    home = real(workspace.settings.home)

    def is_open(path: Path) -> bool:
        inside = (path.relative_to(each) for each in map(real, folders) if path.is_relative_to(each))
        is_plain = any(not any(part.startswith(".") for part in rest.parts) for rest in inside)
        return is_plain and not path.is_relative_to(home)

    return tuple(str(real(each)) for each in paths if not is_upload(each) and not is_open(real(each)))


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(typed_path(str(path).replace("\0", ""))))  # It would raise on a null byte.
