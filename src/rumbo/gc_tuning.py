"""How often Python looks for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """For a command: frequent collections slow imports, and double the time of listing thousands of items."""
    gc.set_threshold(1_000_000)


def collect_regularly() -> None:
    """For a process that stays. Call it once the libraries are loaded, so that no collection goes over them.

    A run lasts long enough for its graph to count as old, and only a full collection frees that.
    """
    gc.freeze()
    gc.set_threshold(20_000, 2, 2)


@contextmanager
def collecting_nothing() -> Iterator[None]:
    """For work on thousands of records, which would have Python search the whole process and find none."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
