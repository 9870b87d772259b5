"""A run's documents: their names, and adding, replacing and removing them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import PurePath

from rumbo.errors import RumboError
from rumbo.operations.core.arguments import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.parameters import Paths
from rumbo.paths import typed_path
from rumbo.runs.record import Json, RunRecord
from rumbo.sources.uploads import is_upload
from rumbo.store.uploads import files_in, names_in

_MOST_NAMED = 10


def takes_documents(record: RunRecord, has_result: bool) -> bool:
    """Whether they can be changed now. With no result the run is planned afresh, so none may be half made."""
    if record.kind not in ("research", "batch") or record.status in ("running", "cancelled"):
        return False
    return has_result or record.status in ("awaiting_approval", "failed")


def document_names(workspace: Workspace, record: RunRecord) -> tuple[str, ...]:
    """Each uploaded file's name, and each file's or folder's path."""
    return tuple(dict.fromkeys(name for each in record.request["docs"] for name in _names(workspace, each)))


def with_documents(workspace: Workspace, record: RunRecord, add: Paths, remove: Sequence[str]) -> Json:
    """The run's request with other documents. An uploaded file takes the place of the one that has its name."""
    from rumbo.sources.index.walk import resolve_roots

    names, added = document_names(workspace, record), resolve_roots(several(add))
    uploaded = [name for each in added if is_upload(each) for name in names_in(workspace.db, each)]
    replaced = {*names} & {*uploaded} | _alone_with_file_name(names, {*uploaded} - {*names})
    gone = replaced | {_named(names, given) for given in several(remove)}
    kept = (_without(workspace, record, each, gone) for each in record.request["docs"] if each not in added)
    docs = sorted({*filter(None, kept), *added})
    if not (docs or record.request.get("web") or record.request.get("urls")):
        raise RumboError(
            "no_documents",
            "That would leave nothing to read. Keep a document, or add one.",
            "No quedaría nada que leer. Conserva algún documento o añade otro.",
        )
    return record.request | {"docs": docs}


def _names(workspace: Workspace, reference: str) -> list[str]:
    if not is_upload(reference):
        return [reference]
    with suppress(RumboError):  # Its person has removed it.
        return names_in(workspace.db, reference)
    return []


def _alone_with_file_name(names: Sequence[str], file_names: Collection[str]) -> set[str]:
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(PurePath(name).name, []).append(name)
    return {found[0] for file_name, found in alike.items() if file_name in file_names and len(found) == 1}


def _named(names: Sequence[str], given: str) -> str:
    """As it is listed, by its path from here, or by a file name that no other has."""
    for name in (given, str(typed_path(given).absolute()), *_alone_with_file_name(names, [given])):
        if name in names:
            return name
    known = "; ".join(names[:_MOST_NAMED]) + "…" * (len(names) > _MOST_NAMED) or "–"
    raise RumboError(
        "unknown_document",
        f"“{given}” does not name one of the run's documents, which are: {known}. A folder is read whole.",
        f"«{given}» no identifica ningún documento de la ejecución, que son: {known}. Una carpeta se lee entera.",
    )


def _without(workspace: Workspace, record: RunRecord, reference: str, gone: Collection[str]) -> str | None:
    """Other runs may read the same upload, so what stays of it becomes a new one, of whoever started the run."""
    from rumbo.operations.accounts.accounts import acting_as
    from rumbo.operations.documents.uploads import store_upload

    stays = [name not in gone for name in _names(workspace, reference)]
    if not any(stays):
        return None
    if all(stays):
        return reference
    files = (file for file in files_in(workspace.db, reference) if file[0] not in gone)
    return store_upload(acting_as(workspace, record.account), files)
