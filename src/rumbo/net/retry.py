"""Retrying HTTP requests: Retry-After, exponential backoff with jitter, and the retry loop.

Each client decides which replies are worth a retry, and how many.
"""

import random
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from re import fullmatch
from typing import TypeVar

Reply = TypeVar("Reply")


def parse_retry_after(header: str | None) -> float | None:
    """The seconds that a Retry-After header asks for. Its value is a number of seconds or a date."""
    value = (header or "").strip()
    if fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    moment = parsedate_tz(value)
    return max(0.0, mktime_tz(moment) - time.time()) if moment and moment[0] < 10_000 else None


def backoff(attempt: int, first: float, *, jitter: float = 0.0) -> float:
    """The seconds to wait after an attempt, counted from 0: `first`, doubled each time, give or take a share."""
    return first * 2.0**attempt * random.uniform(1 - jitter, 1 + jitter)


def send_with_retries(
    send: Callable[[int], tuple[Reply, float | None]],
    *,
    attempts: int,
    longest_wait: float,
    sleep: Callable[[float], None] | None = None,
) -> Reply:
    """The last reply. `send` takes the attempt, from 0, and gives a reply and the wait before a retry, or None.

    A wait over `longest_wait` ends the retries, since an earlier request would count against the server's limit
    too. What `send` raises is not retried.
    """
    from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

    def last(state: RetryCallState) -> tuple[Reply, float]:
        assert state.outcome
        result: tuple[Reply, float] = state.outcome.result()
        return result

    retrying = Retrying(
        retry=retry_if_result(lambda result: result[1] is not None and result[1] <= longest_wait),
        wait=lambda state: last(state)[1],
        stop=stop_after_attempt(attempts),
        retry_error_callback=last,
        sleep=sleep or time.sleep,
    )
    numbers = count()
    return retrying(lambda: send(next(numbers)))[0]
