"""All tuning of Python's garbage collector. A program that imports Rumbo keeps its own thresholds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_RARELY = 1_000_000
_left_to_the_system: list[object] = []
_left_to_the_system.append(_left_to_the_system)  # Only a collection frees a cycle.


def collect_rarely() -> None:
    """For a command: frequent collections slow imports, and double the time of listing thousands of items."""
    gc.set_threshold(_RARELY)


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


def skip_final_collection() -> None:
    """For a process that is about to exit."""
    gc.freeze()


def left_at_exit(holder: T) -> T:
    """A command exits without freeing what this list holds, which for a large project takes a tenth of its time."""
    _left_to_the_system.append(holder)
    return holder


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
