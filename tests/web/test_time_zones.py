"""Each account is shown times, and is read, in its own zone. The server is in Madrid."""

import pytest
from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.standins.model_server import Reply, ToolCall
from tests.web.harbour import model
from tests.web.pages_project import press
from tests.web.test_mcp_clients import connect

__all__ = ["clock", "connect", "model"]
pytestmark = pytest.mark.usefixtures("model", "joan")
expect.set_options(timeout=30_000)

NEW_YORK = "America/New_York"


@pytest.fixture
def joan(app, clock):
    app.add_person("Joan", tz=NEW_YORK)


def in_madrid(app):
    return [f"{each.start:%d %H:%M}" for each in app.list_events(start="2031-03-01", end="2031-03-31")]


def test_the_api_reads_and_shows_times_on_the_callers_clock(app, server):
    added = server.client("Joan").call("event add", title="Call", when="Thursday at 10am").json()

    assert added["event"]["start"] == "2031-03-06T10:00:00-05:00"
    assert in_madrid(app) == ["06 16:00"]


def test_an_mcp_client_is_on_its_accounts_clock(app, connect):
    connect("Joan", "member")("event_add", title="Call", when="Thursday at 10am")

    assert in_madrid(app) == ["06 16:00"]


def test_the_assistant_is_on_its_persons_clock_in_a_worker(app, model, queued_server):
    add = ToolCall("event_add", {"title": "Call", "when": "Thursday at 10am"})
    model.answer = lambda request: Reply("It is booked.") if request.results else add
    joan = queued_server.client("Joan")

    joan.settled(joan.call("ask", request="Book a call on Thursday at 10am").json()["run"])

    assert in_madrid(app) == ["06 16:00"]
    assert NEW_YORK in str(model.requests[0].messages)


@pytest.mark.parametrize(("name", "role", "people"), [("Luis", "member", 2), ("Vera", "viewer", 1)])
def test_a_visitor_sees_their_zone_and_chooses_another(app, server, open_page, name, role, people):
    app.add_event("Review", when="2031-03-06 16:00")
    page = open_page(server, name, role)
    page.goto("/calendar?day=2031-03-06")
    page.get_by_role("main").get_by_role("link", name="Europe/Madrid").click()
    page.get_by_label("Your time zone").fill("America/Lima")
    press(page, "Save")
    expect(page.locator(".rail")).to_contain_text("America/Lima")

    page.goto("/calendar?day=2031-03-06")

    expect(page.get_by_role("link", name="Review")).to_contain_text("10:00")
    assert [each.tz for each in app.list_people()] == [NEW_YORK, "America/Lima"][:people]


def test_the_event_form_shows_an_hour_beside_the_zone_that_it_is_in(app, page):
    app.add_event("Call", when="2031-03-06 10:00", tz=NEW_YORK)
    page.goto("/events/e-1")
    expect(page.get_by_label("When")).to_have_value("2031-03-06 16:00")
    expect(page.locator("[name=tz]")).to_have_value("Europe/Madrid")
    expect(page.get_by_text(f"the clock of {NEW_YORK}")).to_be_visible()

    page.locator("[name=tz]").fill("Europe/London")
    press(page, "Save")

    page.wait_for_url("**/calendar")
    assert in_madrid(app) == ["06 17:00"]


def test_the_event_form_cuts_an_all_day_event_to_one_day(app, page):
    app.add_event("Fair", when="2031-03-04 .. 2031-03-06", all_day=True)
    page.goto("/events/e-1")
    page.get_by_label("When").fill("2031-03-05")
    press(page, "Save")

    page.wait_for_url("**/calendar")
    fair = app.show_event("Fair").event
    assert (fair.start.day, fair.end.day) == (5, 6)
