"""Work that is done once, however many threads ask for it."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class SingleFlight(Generic[T]):
    def __init__(self) -> None:
        self._outcomes: dict[Hashable, Future[T]] = {}
        self._lock = Lock()

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        """What the first caller's work returned for this key. What it raised is raised again."""
        mine: Future[T] = Future()
        with self._lock:
            outcome = self._outcomes.setdefault(key, mine)
        if outcome is mine:
            try:
                mine.set_result(work())
            except BaseException as error:
                mine.set_exception(error)
        return outcome.result()
