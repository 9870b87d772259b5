"""Waiting for what another thread or process does."""

import time

PATIENCE = 300


def wait_until(condition, every=0.05):
    """Gives what the condition found."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(every)
    return found
