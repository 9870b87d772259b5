"""Calling a function in other processes, where a crash or an endless loop costs only that call.

The standard pools rerun the user's script or fork a threaded process, and when a worker dies they fail
every call in flight without saying which was to blame.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from enum import Enum
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

from rumbo.progress import Listener, Progress, ignore

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.2
_reporter: ContextVar[Listener] = ContextVar("reporter", default=ignore)


class WorkerFailure(Enum):
    CRASHED = "crashed"
    TOO_SLOW = "too slow"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_in_processes(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    processes: int,
    seconds: float,
    on_progress: Listener = ignore,
) -> Iterator[tuple[Item, Result | WorkerFailure]]:
    """Each item with its result, as they finish. `seconds` is the limit for one call, or between its `report`s."""
    reports: SimpleQueue[Progress] = SimpleQueue()
    workers = [_Worker(reports.put) for _ in range(processes)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def call(item: Item) -> tuple[Item, Result | WorkerFailure]:
        worker = idle.get()
        try:
            return item, worker.call(function, item, seconds)
        finally:
            idle.put(worker)

    waiting = iter(items)
    threads = ThreadPoolExecutor(processes)
    try:
        # Few calls are submitted ahead, so that results cannot pile up in memory.
        running = {threads.submit(call, item) for item in islice(waiting, 4 * processes)}
        while running:
            finished, running = wait(running, _SECONDS_BETWEEN_REPORTS, return_when=FIRST_COMPLETED)
            while not reports.empty():
                on_progress(reports.get())
            running |= {threads.submit(call, item) for item in islice(waiting, len(finished))}
            yield from (future.result() for future in finished)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


class _Worker:
    """One process, started when first needed and again after it dies."""

    def __init__(self, on_progress: Listener) -> None:
        self._on_progress = on_progress
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[[Any], Result], item: object, seconds: float) -> Result | WorkerFailure:
        process = self._process = self._process or subprocess.Popen(
            # -P keeps the current folder, which may be the user's documents, off the import path.
            [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the caller: here it would pass for a crash caused by the item.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert process.stdin
        assert process.stdout
        started = time.monotonic()
        try:
            pickle.dump((function, item, seconds), process.stdin)
            process.stdin.flush()
            while isinstance(reply := pickle.load(process.stdout), Progress):
                started = time.monotonic()
                self._on_progress(reply)
            result: Result = reply
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            return WorkerFailure.TOO_SLOW if time.monotonic() - started >= seconds else WorkerFailure.CRASHED
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def report(progress: Progress) -> None:
    """For a function that runs in a worker: tells its caller, and starts its time limit again."""
    _reporter.get()(progress)


def _serve() -> None:
    """Answers calls until the caller goes away."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not end up among the replies.

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    def send_progress(progress: Progress) -> None:
        faulthandler.dump_traceback_later(seconds, exit=True)
        send(progress)

    _reporter.set(send_progress)
    while True:
        function, item, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog ends the process even while native code holds the interpreter's lock.
        faulthandler.dump_traceback_later(seconds, exit=True)
        result = function(item)
        faulthandler.cancel_dump_traceback_later()
        send(result)
