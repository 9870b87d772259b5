"""One process at a time advances a run. A lock dies with its holder, so a killed run can be resumed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from time import monotonic, sleep
from typing import Protocol

from filelock import BaseFileLock, FileLock, Timeout

from rumbo.errors import RumboError
from rumbo.settings import Settings

# Long enough to outlast another process that only looks at the lock.
_PATIENCE = 1.0
_SECONDS_BETWEEN_TRIES = 0.02


class RunBusy(RumboError):
    def __init__(self, run: str) -> None:
        super().__init__(
            "run_busy",
            f"Another process is working on run {run}. Wait for it, or use: rumbo runs cancel {run}",
            f"Otro proceso trabaja en la ejecución {run}. Espera o usa: rumbo runs cancel {run}",
        )


class Locks(Protocol):
    lost: Event
    """Set once the locks that were taken here may be another's."""

    def take(self, name: str) -> bool: ...

    def release(self, name: str) -> None: ...

    def held(self, names: Collection[str]) -> set[str]:
        """Those that any process holds, this one included."""


def locks_of(settings: Settings) -> Locks:
    if settings.database_url:
        from rumbo.runs.advisory_locks import advisory_locks

        return advisory_locks(settings.database_url)
    return _FileLocks(settings.folder("locks"))


@contextmanager
def holding(settings: Settings, run: str, patience: float = _PATIENCE) -> Iterator[Event]:
    """Gives the event that is set if the lock is lost."""
    deadline = monotonic() + patience
    while not (locks := locks_of(settings)).take(run):
        if monotonic() >= deadline:
            raise RunBusy(run)
        sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield locks.lost
    finally:
        locks.release(run)


def any_file_is_locked(settings: Settings) -> bool:
    """Whether a worker or a run is alive on SQLite, told without reading the database."""
    names = [path.stem.removeprefix("run-") for path in settings.folder("locks").glob("run-*.lock")]
    return bool(locks_of(settings).held(names))


class _FileLocks:
    def __init__(self, folder: Path) -> None:
        self.lost = Event()
        self._folder = folder
        self._taken: dict[str, BaseFileLock] = {}

    def take(self, name: str) -> bool:
        lock = FileLock(self._folder / f"run-{name}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            self._taken[name] = lock
        return lock.is_locked

    def release(self, name: str) -> None:
        lock = self._taken.pop(name)
        # While it is still held, so that whoever had opened it finds it gone, and starts again.
        with suppress(OSError):  # Windows removes no open file, and filelock does it there.
            Path(lock.lock_file).unlink()
        lock.release()

    def held(self, names: Collection[str]) -> set[str]:
        free = {name for name in names if self.take(name)}
        for name in free:
            self.release(name)
        return {*names} - free
