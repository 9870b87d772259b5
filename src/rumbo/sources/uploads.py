"""Uploaded files. They live in the database, and any machine that needs them on disk makes its own copy."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from secrets import token_hex
from tempfile import TemporaryDirectory

from rumbo.errors import RumboError, cause_of
from rumbo.settings import Settings

REFERENCE = re.compile(r"upload:[0-9a-f]{32}")
_COPY = re.compile(r"[/\\]uploads[/\\]copy-[0-9a-f]{32}[/\\](.+)")
_UNUSED_SECONDS = 30 * 24 * 3600


def is_upload(given: object) -> bool:
    return isinstance(given, str) and REFERENCE.fullmatch(given) is not None


def own_name(path: str) -> str:
    """The name that an uploaded file came with. Any other path is its own name."""
    copy = _COPY.search(path) if os.path.isabs(path) else None  # noqa: PTH117 - It is called for every file.
    return copy[1].replace(os.sep, "/") if copy else path


def on_disk(settings: Settings, given: Sequence[str | Path]) -> list[str | Path]:
    """The paths, with each upload's files in the place of its reference."""
    references = sorted({str(each) for each in given if is_upload(each)})
    paths = [each for each in given if not is_upload(each)]
    return [*paths, *copies_of(settings, references)] if references else paths


def copies_of(settings: Settings, references: Sequence[str]) -> list[Path]:
    """The uploads' files on this machine, under their own names. Those that share a name are numbered."""
    from rumbo.store.database import open_database
    from rumbo.store.uploads import files_in, names_in

    folder = _folder_of(settings, references)
    try:
        with closing(open_database(settings)) as db:
            for reference in references:  # A copy must not outlive an upload that was removed, on whichever machine.
                names_in(db, reference)
            if not folder.exists():
                _forget_unused(folder.parent)
                _copy((file for each in references for file in files_in(db, each)), folder)
        os.utime(folder)
        return sorted(path for path in folder.rglob("*") if path.is_file())
    except OSError as error:
        raise RumboError(
            "home_unwritable",
            f"Cannot copy the uploaded files to the data folder: {cause_of(error).en}. Free some space and try again.",
            f"No se pueden copiar los archivos subidos a la carpeta de datos: {cause_of(error).es}. "
            "Libera espacio y vuelve a intentarlo.",
        ) from None


@contextmanager
def passing_copy(settings: Settings, name: str, content: bytes) -> Iterator[Path]:
    """A file that is read once and not kept. Its `own_name` is that name, as an upload's is."""
    key = token_hex(16)
    folder = _folder_of(settings, [key])
    try:
        _copy([(name, content)], folder)
        yield folder / name
    finally:
        forget_copy(settings, key)


def forget_copy(settings: Settings, reference: str) -> None:
    shutil.rmtree(_folder_of(settings, [reference]), ignore_errors=True)


def _folder_of(settings: Settings, references: Sequence[str]) -> Path:
    return settings.folder("uploads") / f"copy-{hashlib.sha256(' '.join(references).encode()).hexdigest()[:32]}"


def _copy(uploaded: Iterable[tuple[str, bytes]], folder: Path) -> None:
    with TemporaryDirectory(dir=folder.parent) as draft:
        files = Path(draft, "files")
        for name, content in _named_apart(uploaded):
            (files / name).parent.mkdir(parents=True, exist_ok=True)
            (files / name).write_bytes(content)
        try:
            files.rename(folder)
        except OSError:
            if not folder.exists():  # Or else another run made the same copy meanwhile.
                raise


def _named_apart(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Names differ even on a disk that ignores case, and none is both a file's and a folder's."""
    is_file: dict[str, bool] = {}
    for name, content in files:
        path, parts = PurePosixPath(), PurePosixPath(name).parts
        for depth, part in enumerate(map(PurePosixPath, parts), 1):
            last, place, number = depth == len(parts), path / part, 1
            while (key := str(place).casefold()) in is_file and (last or is_file[key]):
                number += 1
                place = path / f"{part.stem} ({number}){part.suffix}"
            path, is_file[key] = place, last
        yield str(path), content


def _forget_unused(uploads: Path) -> None:
    for copy in uploads.iterdir():
        with suppress(OSError):
            if time.time() - copy.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(copy)
