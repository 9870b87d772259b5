import time
from email.utils import formatdate

import pytest

from rumbo.net.retry import backoff, parse_retry_after, send_with_retries


@pytest.mark.parametrize(
    ("waits", "sent", "slept"),
    [([None], 1, []), ([0, 2, None], 3, [0, 2]), ([1, 2, 4, 8], 3, [1, 2]), ([10, 11, None], 2, [10])],
)
def test_retries_end_at_an_answer_the_last_attempt_or_too_long_a_wait(waits, sent, slept):
    sleeps = []
    reply = send_with_retries(lambda n: (n + 1, waits[n]), attempts=3, longest_wait=10, sleep=sleeps.append)
    assert (reply, sleeps) == (sent, slept)


def test_an_error_is_raised_as_it_is_and_not_retried():
    attempts = []

    def send(attempt):
        attempts.append(attempt)
        raise ConnectionError

    with pytest.raises(ConnectionError):
        send_with_retries(send, attempts=3, longest_wait=10)
    assert attempts == [0]


def test_backoff_doubles_and_jitter_stays_within_its_share():
    assert [backoff(attempt, 0.5) for attempt in range(3)] == [0.5, 1, 2]
    waits = {backoff(2, 1, jitter=0.25) for _ in range(50)}
    assert 3 <= min(waits) < max(waits) <= 5


def test_retry_after_is_seconds_or_a_date():
    assert [parse_retry_after(value) for value in (" 2.5 ", "0", "-1", "soon", None)] == [2.5, 0, None, None, None]
    assert parse_retry_after(formatdate(0, usegmt=True)) == 0
    assert parse_retry_after(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=60)
