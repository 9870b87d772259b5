"""All tuning of Python's garbage collector. A program that imports Rumbo keeps its own thresholds."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 1_000_000
_unfreed: list[object] = []
_status: list[int] = []


def collect_rarely() -> None:
    """For a command: frequent collections slow imports, and double the time of listing thousands of items."""
    gc.set_threshold(_RARELY)
    atexit.register(_exit_unfreed)  # The first to be registered is the last to run.


def collect_regularly() -> None:
    """Call it once the libraries are loaded, so that no collection goes over them.

    A run lasts long enough for its graph to count as old, and only a full collection frees that.
    """
    gc.freeze()
    gc.set_threshold(20_000, 2, 2)


def tune_for_long_running() -> None:
    """A command that stays, as a server, a worker or a chat does, must collect regularly after all."""
    if gc.get_threshold()[0] == _RARELY:
        collect_regularly()


def leave_unfreed(result: object) -> None:
    """Freeing takes a tenth of a long list's time. Not for a user's workflow, which may have left a file to flush."""
    _unfreed[:] = [result]


def skip_final_collection(status: int) -> None:
    """For a process that is about to exit."""
    gc.freeze()
    _status[:] = [status]


def _exit_unfreed() -> None:
    if _unfreed and _status:
        os._exit(*_status)


@contextmanager
def gc_paused() -> Iterator[None]:
    """For work on thousands of records, which would have Python search the whole process and find none."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
