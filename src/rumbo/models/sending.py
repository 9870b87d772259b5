"""Sending one request from a thread of its own, so that the caller can stop waiting for it."""

import time
from collections.abc import Callable
from threading import Event, Thread

from langsmith import tracing_context

from rumbo.models.answers import read_answer
from rumbo.models.clients.client import Client, Request
from rumbo.models.faults import Fault, diagnose
from rumbo.models.prompt import Answer

_BETWEEN_LOOKS = 0.05


def send(client: Client, request: Request, watch: Callable[[str], None] | None) -> Answer | Fault:
    """Returns within the request's seconds: a client's own time-out restarts with each byte it gets.

    Meanwhile `watch` is given the text so far, over and over, in the caller's thread. It may raise to hang up.
    """
    pieces: list[str] = []
    results: list[Answer | Fault] = []
    over = Event()

    def heard(piece: str) -> None:
        if over.is_set():
            raise ConnectionAbortedError
        pieces.append(piece)

    def call() -> None:
        try:
            # A LANGSMITH_TRACING left on for another program must not send the prompt away.
            with tracing_context(enabled=False):
                results.append(read_answer(client.send(request, heard), client.name))
        except Exception as error:
            results.append(diagnose(error))
        over.set()

    deadline = time.monotonic() + request.seconds
    Thread(target=call, daemon=True).start()
    try:
        while (left := deadline - time.monotonic()) > 0:
            if over.wait(min(left, _BETWEEN_LOOKS) if watch else left):
                return results[0]
            if watch:
                watch("".join(pieces))
        return Fault("timed_out", "", f"{request.seconds:.3g} s")
    finally:
        over.set()
