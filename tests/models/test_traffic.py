"""Retries, pauses, the fallback, concurrency and windows."""

import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from threading import Lock

import pytest

from rumbo.models.errors import BadReply, ModelUnavailable, PromptTooLong
from tests.models.asking import LIMA, ask, ask_at_once, outcomes
from tests.standins.model_server import Reply

DAILY = {"error": {"message": "Quota", "details": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}}


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (404, "model 'x' not found", "wrong_model"),
        (400, "The model `x` does not exist", "wrong_model"),
        (400, "API key not valid. Please pass a valid API key.", "wrong_key"),
        (429, {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}, "quota_spent"),
        (400, "Your credit balance is too low", "quota_spent"),
        (429, DAILY, "quota_spent"),
        (400, "Nobody knows", "rejected"),
        (400, {"error": {"message": "Blocked", "code": "content_filter"}}, "filtered"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "too_long"),
        (400, "request (9000 tokens) exceeds the available context size (8192 tokens)", "too_long"),
        (400, "The input token count exceeds the maximum number of tokens allowed", "too_long"),
        (500, "the input length exceeds the context length", "too_long"),
    ],
)
def test_error_that_waiting_cannot_mend_is_not_retried(status, said, cause, serve, open_gateway):
    server = serve(Reply(said, status=status))
    with pytest.raises((ModelUnavailable, BadReply)) as failure:
        ask(open_gateway())
    assert (failure.value.cause, len(server.requests)) == (cause, 1)


def test_passing_errors_are_ridden_out(serve, open_gateway, ledger):
    serve(Reply("a", status=429), Reply("b", status=500), Reply("c", status=529), LIMA)
    assert ask(open_gateway()) == "Lima"
    assert outcomes(ledger) == ["rate_limited", "server_error", "server_error", "ok"]


def test_retry_after_holds_back_every_thread(serve, open_gateway):
    times = []
    replies = [Reply("Wait", status=429, headers={"Retry-After": "0.4"})]
    serve(lambda request: times.append(time.monotonic()) or (replies.pop() if replies else LIMA))
    assert ask_at_once(open_gateway(concurrency=1), 4) == ["Lima"] * 4
    assert times[1] - times[0] >= 0.4


@pytest.mark.parametrize("form", ["date", "body"])
def test_pause_of_an_hour_is_reported_not_waited_for(form, serve, open_gateway):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    replies = {
        "date": Reply("Wait", status=429, headers={"Retry-After": date}),
        "body": Reply({"error": {"message": "Wait", "details": [{"retryDelay": "3600s"}]}}, status=429),
    }
    server = serve(replies[form])
    with pytest.raises(ModelUnavailable, match=r"Retry-After: 3[56]\d\d s"):
        ask(open_gateway())
    assert len(server.requests) == 1


def test_fallback_takes_over_and_the_failing_model_is_left_to_rest(serve, open_gateway):
    server = serve(lambda request: Reply("Down", status=503) if request.provider == "openai" else LIMA)
    gateway = open_gateway("openai:gpt-4o", fallback_model="ollama:stand-in")
    room = gateway.room("writer", 200)
    assert [ask(gateway), ask(gateway, "Again?")] == ["Lima", "Lima"]
    assert [request.provider for request in server.requests] == ["openai"] * 4 + ["ollama"] * 2
    assert gateway.room("writer", 200) < room


def test_fallback_does_not_hide_a_wrong_key(serve, open_gateway):
    server = serve(Reply("No", status=401), LIMA)
    with pytest.raises(ModelUnavailable):
        ask(open_gateway(fallback_model="ollama:stand-in"))
    assert len(server.requests) == 1


def test_each_role_goes_to_its_own_model(serve, open_gateway):
    server = serve(LIMA)
    gateway = open_gateway("openai:big", grader_model="openai:small")
    for role in ("planner", "writer", "grader"):
        ask(gateway, role=role)
    assert [request.model for request in server.requests] == ["big", "big", "small"]


def test_concurrency_is_limited(serve, open_gateway):
    server = serve(Reply(LIMA, delay=0.3))
    assert ask_at_once(open_gateway(concurrency=3), 6) == ["Lima"] * 6
    assert 1 < server.most_at_once <= 3


def test_waiting_in_a_local_servers_queue_is_not_a_time_out(serve, open_gateway, ledger):
    slot = Lock()

    def one_at_a_time(request):
        with slot:
            time.sleep(0.2)
        return LIMA

    serve(one_at_a_time)
    gateway = open_gateway(model_timeout=1)
    ask(gateway)
    ask_at_once(gateway, 8)
    assert set(outcomes(ledger)) == {"ok"}


@pytest.mark.parametrize(
    ("model", "setting", "tells", "window"),
    [
        ("openai:gpt-4o", 4096, True, (4096, True)),
        ("openai:gpt-4o", None, True, (128_000, True)),
        ("openai:stand-in", None, True, (32_000, True)),
        ("openai:stand-in", None, False, (8192, False)),
        ("ollama:stand-in", None, True, (16_384, True)),
        ("ollama:stand-in", 64_000, True, (32_000, True)),
    ],
)
def test_window_comes_from_the_setting_the_profile_or_the_server(model, setting, tells, window, serve, open_gateway):
    serve(LIMA, window=32_000, tells_window=tells)
    gateway = open_gateway(model, context_window=setting)
    assert gateway.window("writer") == window
    assert 0 < gateway.room("writer", 1000) < window[0] - 1000


def test_prompt_longer_than_a_known_window_is_not_sent(serve, open_gateway):
    server = serve(LIMA, window=4096)
    with pytest.raises(PromptTooLong):
        ask(open_gateway(), "word " * 4000)
    assert not server.requests


def test_overflow_that_names_no_window_still_shrinks_the_room(serve, open_gateway):
    serve(Reply("Too big", status=413))
    gateway = open_gateway()
    with pytest.raises(PromptTooLong):
        ask(gateway, "abc " * 5000)
    assert gateway.room("writer", 200) < 4000
