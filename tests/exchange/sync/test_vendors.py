from datetime import timedelta

import pytest

from rumbo.exchange.sync.graph import recurrence_from
from rumbo.project.records import Event
from tests.exchange.sync.agenda import at, here, there
from tests.project.fixtures import refusal
from tests.standins.specifications import faults, folder


@pytest.mark.parametrize("kind", ["google", "microsoft"])
def test_the_specification_accepts_the_exchanges_and_would_catch_a_stray_one(maria, connect, kind):
    if not folder(kind):
        pytest.skip("the specs extra is not installed")
    outside = connect(kind)
    maria.add_event("Review", when=at(3))
    maria.sync()
    creation = outside.writes()[0]
    outside.exchanges.remove(creation)
    assert not list(faults(kind, creation))

    creation.query["notify"], creation.body["colour"], creation.body["start"]["timeZone"] = "1", "blue", 1

    assert set(faults(kind, creation)) == {"parameter notify", "request.colour", "request.start.timeZone"}


@pytest.mark.parametrize(
    ("day", "rule", "pattern"),
    [
        (3, "FREQ=DAILY;INTERVAL=2", {"type": "daily", "interval": 2}),
        (3, "FREQ=DAILY;BYDAY=MO,FR", {"type": "weekly", "daysOfWeek": ["monday", "friday"]}),
        (3, "FREQ=MONTHLY;COUNT=3", {"type": "absoluteMonthly", "dayOfMonth": 3}),
        (31, "FREQ=MONTHLY;BYMONTHDAY=-1", {"type": "absoluteMonthly", "dayOfMonth": 31}),
        (28, "FREQ=MONTHLY;BYDAY=-1FR", {"type": "relativeMonthly", "index": "last"}),
        (3, "FREQ=YEARLY;BYMONTH=3;BYDAY=1MO", {"type": "relativeYearly", "month": 3, "index": "first"}),
        (3, "FREQ=MONTHLY;BYMONTHDAY=3,17", None),
        (31, "FREQ=MONTHLY", None),
        (3, "FREQ=HOURLY", None),
    ],
)
def test_a_rule_goes_to_outlook_only_if_it_gives_the_same_days_there(day, rule, pattern):
    series = Event(id="", name="", start=at(day), end=at(day) + timedelta(hours=1), zone="Europe/Madrid", repeat=rule)

    if pattern:
        assert recurrence_from(series)["pattern"].items() >= pattern.items()
    else:
        refusal("not_sent", recurrence_from, series)


def test_one_event_that_cannot_be_sent_holds_up_no_other(maria, connect):
    outside = connect("microsoft")
    maria.add_event("Odd", when=at(3), repeat="FREQ=MONTHLY;BYMONTHDAY=3,17;COUNT=2")
    maria.add_event("Plain", when=at(4))

    assert "“Odd” was not sent" in maria.sync().error["message"]
    assert there(outside) == ["03-04 10 Plain"]


def test_an_invitation_to_one_occurrence_is_busy_time_until_it_is_declined(maria, connect):
    outside = connect("google")
    outside.add("Board", at(3), weeks=3)
    outside.edit("Board", at(10), to=at(11))
    (series, occurrence) = outside.items
    del outside.items[series]
    maria.sync()
    assert here(maria) == ["03-11 10 Board"]

    outside.store(outside.items[occurrence], {"attendees": [{"self": True, "responseStatus": "declined"}]})
    maria.sync()

    assert not maria.list_events(start="2031-03-11")[0].busy


def test_a_throttled_request_is_made_again(maria, connect):
    outside = connect("google")
    outside.add("Visit", at(3))
    answers = iter([(429, {}, {"Retry-After": 0}), (403, {"reason": "rateLimitExceeded"}, {"Retry-After": 0})])
    outside.instead = lambda asked: next(answers, None)

    assert maria.sync().ok
    assert here(maria) == ["03-03 10 Visit"]


def google_error(status, reason):
    return status, {"error": {"errors": [{"reason": reason, "message": "Private words"}], "code": status}}


@pytest.mark.parametrize(("kind", "answer"), [("google", google_error(500, "backendError")), ("microsoft", (504, {}))])
def test_a_read_that_meets_a_passing_failure_is_made_again(maria, connect, kind, answer):
    outside = connect(kind)
    outside.add("Visit", at(3))
    answers = iter([answer])
    outside.instead = lambda asked: next(answers, None)

    assert maria.sync().ok
    assert here(maria) == ["03-03 10 Visit"]


def test_a_long_retry_after_is_not_cut_short(maria, connect):
    outside = connect("microsoft")
    outside.exchanges.clear()
    outside.instead = lambda asked: (429, {"error": {"code": "TooManyRequests"}}, {"Retry-After": 600})

    assert "is limiting requests" in maria.sync().error["message"]
    assert len(outside.exchanges) == 1


@pytest.mark.parametrize(("status", "code"), [(400, "syncStateNotFound"), (404, "SyncStateNotFound")])
def test_a_delta_link_that_has_expired_starts_a_whole_listing(maria, connect, status, code):
    outside = connect("microsoft")
    maria.sync()
    outside.add("Visit", at(3))
    outside.forget_cursors()
    outside.lapsed = status, {"error": {"code": "BadRequest"}}
    assert f"{status} BadRequest" in maria.sync().error["message"]
    outside.lapsed = status, {"error": {"code": code}}

    assert maria.sync().ok
    assert here(maria) == ["03-03 10 Visit"]


@pytest.mark.parametrize(
    ("method", "reason", "said"),
    [
        ("GET", "accessNotConfigured", "Enable it in the Google Cloud console"),
        ("GET", "quotaExceeded", "is limiting requests"),
        ("POST", "requiredAccessLevel", "403 requiredAccessLevel"),
    ],
)
def test_a_403_from_google_is_told_by_its_reason(maria, connect, method, reason, said):
    outside = connect("google")
    maria.add_event("Review", when=at(3))
    outside.instead = lambda asked: google_error(403, reason) if asked.method == method else None

    message = maria.sync().error["message"]

    assert said in message
    assert "Sign in" not in message
    assert "Private words" not in message
