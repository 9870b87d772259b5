"""Keeping uploaded files where every server and worker can read them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.runs.repository import runs_mentioning
from rumbo.sources.uploads import REFERENCE, copies_of, forget_copy, is_upload
from rumbo.store import uploads as stored
from rumbo.store.database import writing

__all__ = [
    "MOST_FILES",
    "drop_upload",
    "is_upload",
    "own_uploads",
    "plain_name",
    "store_upload",
    "uploaded_files",
    "uploaded_names",
]

MOST_FILES = 2000
MOST_BYTES = 250_000_000
MOST_BYTES_KEPT = 2 * 10**9
UNUSED_FOR = timedelta(days=30)

# An empty file takes room too.
_BYTES_A_FILE = 4096
_LONGEST_NAME_BYTES = 160
_DEEPEST = 4
# What some disk forbids, since the worker's may be another kind than the server's.
_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))")


def store_upload(workspace: Workspace, files: Iterable[tuple[str, bytes]]) -> str:
    """Keeps the files, given by name and content. The reference that it returns works as a `docs` value."""
    kept, size = list[tuple[str, bytes]](), 0
    for name, content in files:
        kept.append((plain_name(name), content))
        size += len(content)
        if len(kept) > MOST_FILES or size > MOST_BYTES:
            raise RumboError(
                "upload_too_large",
                f"An upload holds at most {MOST_FILES} files and {MOST_BYTES // 10**6} MB. Send them in parts.",
                f"Una subida admite hasta {MOST_FILES} archivos y {MOST_BYTES // 10**6} MB. Envíalos por partes.",
            )
    if not kept:
        raise RumboError("empty_upload", "No file was sent. Choose one.", "No se envió ningún archivo. Elige uno.")
    db, now = workspace.db, datetime.now(UTC)
    reference = stored.reference_for(workspace.settings.me or "", kept)
    _forget_unused(workspace, now)
    with writing(db):
        others = (each for each in own_uploads(workspace) if each.upload != reference)
        taken = sum(each.size + _BYTES_A_FILE * len(each.names) for each in others)
        if taken + size + _BYTES_A_FILE * len(kept) > MOST_BYTES_KEPT:
            raise RumboError(
                "uploads_full",
                f"Your uploads would take over {MOST_BYTES_KEPT // 10**9} GB. Remove some in Settings first.",
                f"Tus subidas ocuparían más de {MOST_BYTES_KEPT // 10**9} GB. Elimina antes alguna en Ajustes.",
            )
        stored.put_upload(db, reference, workspace.actor.id, kept, now)
    return reference


def own_uploads(workspace: Workspace) -> list[stored.Upload]:
    return stored.uploads_of(workspace.db, workspace.actor.ids)


def drop_upload(workspace: Workspace, reference: str) -> stored.Upload:
    """Reports keep their quotations. Uploading the same files again lets them be revised again."""
    with writing(workspace.db):
        upload = next((each for each in own_uploads(workspace) if each.upload == reference), None)
        if upload is None:
            raise RumboError(
                "unknown_upload",
                "None of your uploads has that reference.",
                "Ninguna subida tuya tiene esa referencia.",
            )
        for run, status, _ in runs_mentioning(workspace.db, reference):
            if status in ("running", "awaiting_approval"):
                raise RumboError(
                    "upload_in_use",
                    f"Run {run} still needs these files. Let it finish, or cancel it.",
                    f"La ejecución {run} aún necesita estos archivos. Deja que termine o cancélala.",
                )
        stored.delete_uploads(workspace.db, [reference])
    forget_copy(workspace.settings, reference)
    return upload


def uploaded_names(workspace: Workspace, reference: str) -> list[str]:
    return stored.names_in(workspace.db, reference)


def uploaded_files(workspace: Workspace, reference: str) -> list[Path]:
    """The upload's files on this machine's disk, under their own names."""
    return copies_of(workspace.settings, [reference])


def _forget_unused(workspace: Workspace, now: datetime) -> None:
    """Everyone's old uploads that no run was given."""
    db, long_ago = workspace.db, now - UNUSED_FOR
    if old := stored.uploaded_before(db, long_ago):
        old -= {each for _, _, body in runs_mentioning(db, "upload:") for each in REFERENCE.findall(body)}
        with writing(db):
            stored.delete_uploads(db, old & stored.uploaded_before(db, long_ago))


def plain_name(name: str) -> str:
    """A relative path that any disk can hold, and that cannot lead out of a folder."""
    text = "".join(filter(str.isprintable, unicodedata.normalize("NFC", name)))
    parts = [part.lstrip().rstrip(". ") for part in re.split(r"[/\\]", _FORBIDDEN.sub("_", text))]
    return "/".join(_shortened(_DEVICE.sub("_", part)) for part in [*filter(None, parts)][-_DEEPEST:]) or "file"


def _shortened(part: str) -> str:
    if len(part.encode()) <= _LONGEST_NAME_BYTES:
        return part
    suffix = PurePosixPath(part).suffix[:10]
    return part.encode()[: _LONGEST_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
