"""How often Python looks for garbage, which the programs that own their process decide."""

import gc


def collect_rarely() -> None:
    """For a command: frequent collections slow imports, and double the time of listing thousands of items."""
    gc.set_threshold(500_000)


def collect_regularly() -> None:
    """For a process that stays. Call it once the libraries are loaded, so that no collection goes over them.

    A run lasts long enough for its graph to count as old, and only a full collection frees that.
    """
    gc.freeze()
    gc.set_threshold(20_000, 2, 2)
