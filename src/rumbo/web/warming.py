"""Doing beforehand what the first visitor, and the first of each day, would wait for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import local_time_of
from rumbo.operations.scheduling.status import status

_SECONDS_BETWEEN_LOOKS = 10


@contextmanager
def keeping_warm(workspace: Workspace) -> Iterator[None]:
    """Decodes the records and makes the day's forecast, which later requests only bring up to date."""
    closing = Event()

    def warm() -> None:
        ready_for = None
        while not closing.is_set():
            with suppress(RumboError):  # The page will say what is wrong.
                if (today := local_time_of(workspace).date()) != ready_for:
                    ready_for = today
                    status(workspace, limit=0)
            closing.wait(_SECONDS_BETWEEN_LOOKS)

    Thread(target=warm, name="rumbo-warming", daemon=True).start()
    try:
        yield
    finally:
        closing.set()
