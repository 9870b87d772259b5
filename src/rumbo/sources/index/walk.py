"""Which files a folder holds, and how to tell that one has changed."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message
from rumbo.paths import typed_path
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers import is_document, is_image
from rumbo.sources.uploads import is_upload, own_name

Stamp = tuple[int, int, int]
"""A file's size, and when its content and its status last changed, in nanoseconds."""

_BUNDLES = (".pages", ".numbers", ".key", ".rtfd")
# Where a saved page or a built manual keeps its pictures, which are no documents of their own.
_PAGE_PARTS = re.compile(r"[\\/]_(?:images|static)(?:[\\/]|$)|_(?:files|archivos)$")
_TOOL_FOLDERS = frozenset({"__MACOSX", "__pycache__", "node_modules", "site-packages"})


@dataclass
class FileListing:
    files: dict[str, Stamp] = field(default_factory=dict)
    closed: list[Unreadable] = field(default_factory=list)
    """Folders that could not be looked into."""


def resolve_roots(paths: Sequence[str | Path]) -> tuple[str, ...]:
    """The paths made absolute, in one order however they were given. An upload's reference stays as it is."""
    return tuple(sorted({str(path if is_upload(path) else _resolve(path)) for path in paths}))


def list_files(roots: Sequence[str], home: Path) -> FileListing:
    """The documents under the roots. A root that is a file is taken whatever its name."""
    listing = FileListing()
    folders = []
    for root in map(Path, roots):
        if root.is_dir():
            folders.append(str(root))
        else:
            listing.files[str(root)] = stamp_of(root.stat())
    own_folder = os.path.realpath(home)
    while folders:
        folder = folders.pop()
        try:
            folders += [inner for inner in _list_folder(folder, listing) if inner != own_folder]
        except OSError as error:
            listing.closed.append(Unreadable(source_name(folder), _cannot_open(Path(folder).name, error)))
    return listing


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def source_name(path: str) -> str:
    """The path as text that can be stored and printed, even if its bytes are not UTF-8. An upload has its own name."""
    return own_name(os.fsencode(path).decode(errors="backslashreplace"))


def _resolve(given: str | Path) -> Path:
    path = typed_path(given)
    name = source_name(str(given))
    try:
        # An empty string, such as an unset shell variable, must not mean the current folder.
        mode = path.stat().st_mode if given else 0
    except (FileNotFoundError, NotADirectoryError, ValueError):
        mode = 0
    except OSError as error:
        reason = _cannot_open(str(given), error)
        raise RumboError("docs_unreadable", reason.en, reason.es) from None
    if stat.S_ISDIR(mode):
        return path.resolve()
    if stat.S_ISREG(mode):
        return path.parent.resolve() / path.name  # A link keeps its name, which tells its format.
    raise RumboError(
        "docs_not_found",
        f"There is no file or folder at “{name}”. Check the path.",
        f"No hay ningún archivo ni carpeta en «{name}». Revisa la ruta.",
    )


def _list_folder(folder: str, listing: FileListing) -> list[str]:
    """Adds the folder's documents to the listing, and returns its subfolders.

    No link is followed: it leads either out of the folder or to something that is listed anyway.
    """
    subfolders = []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            is_file = entry.is_file(follow_symlinks=False)
            if not (_is_document(name) if is_file else entry.is_dir(follow_symlinks=False) and _is_plain(name)):
                continue
            if is_file and is_image(name) and _PAGE_PARTS.search(folder):
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            if sys.platform != "linux" and _is_hidden_or_junction(status):
                continue
            if is_file or name.endswith(_BUNDLES):
                listing.files[entry.path] = stamp_of(status)
            else:
                subfolders.append(entry.path)
    return subfolders


@lru_cache(maxsize=100_000)
def _is_document(name: str) -> bool:
    return _is_plain(name) and is_document(name)


def _is_plain(name: str) -> bool:
    # "~$" marks the lock file of an open Office document.
    return not name.startswith((".", "~$")) and name not in _TOOL_FOLDERS


def _is_hidden_or_junction(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        hidden = status.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
        return bool(hidden) or status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return sys.platform == "darwin" and bool(status.st_flags & stat.UF_HIDDEN)


def _cannot_open(name: str, error: OSError) -> Message:
    return Message(
        f"“{source_name(name)}” cannot be opened: {cause_of(error).en}. Check its permissions.",
        f"«{source_name(name)}» no se puede abrir: {cause_of(error).es}. Revisa sus permisos.",
    )
