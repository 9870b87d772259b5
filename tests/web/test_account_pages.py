"""Two accounts in one browser, an Accounts page left open, and what a sync tells, in Chromium."""

from playwright.sync_api import expect

from tests.exchange.sync.agenda import at
from tests.project.fixtures import clock
from tests.standins.calendar_server import StandIn
from tests.standins.radicale_calendar import PASSWORD, RadicaleCalendar, radicale
from tests.web.diaries import diary_of
from tests.web.pages_project import press, question
from tests.web.pages_runs import model, open_assistant

__all__ = ["clock", "model"]
expect.set_options(timeout=30_000)


def test_an_unsent_message_outlasts_a_reload_but_not_a_change_of_account(model, app, server, open_page):
    page = open_page(server, "Ana")
    page.goto("/")
    message = open_assistant(page).locator("textarea")
    message.fill("Help me resign")
    page.reload()
    expect(message).to_have_value("Help me resign")

    page.goto(app.add_account("Luis").link)

    page.wait_for_url(f"{server.url}/")
    expect(message).to_be_visible()
    page.wait_for_load_state()
    expect(message).to_have_value("")


def test_a_spent_link_says_so_and_names_whoever_is_signed_in(app, server, open_page):
    link = app.add_account("Luis").link
    assert server.client(None).post("/sign-in", json={"token": link.partition("#")[2]}).is_success
    page = open_page(server, "Ana")

    page.goto(link)

    expect(page.get_by_role("alert")).to_contain_text("works once")
    press(page, "Go on as Ana")
    page.wait_for_url(f"{server.url}/")


def test_a_cap_saved_from_an_older_page_leaves_the_role_alone(app, page):
    app.add_account("Luis")
    page.goto("/settings/team")
    entry = page.locator("details", has_text="Luis")
    entry.locator("summary").click()
    app.edit_account("Luis", role="viewer")

    entry.get_by_label("Monthly cap (USD)").fill("25")
    press(entry, "Save")

    expect(page.locator(".toast")).to_contain_text("Saved")
    assert [(each.role, each.monthly_usd) for each in app.list_accounts()[1:]] == [("viewer", 25)]


def test_a_sync_shows_its_conflicts_and_failures_beside_a_waiting_invitation(app, clock, client, page, tmp_path):
    app.add_person("María", email="maria@example.com")
    app.add_person("Eva", email="eva@example.com")
    client.call("settings edit", me="María")
    with radicale(tmp_path) as served, RadicaleCalendar(*served) as work, StandIn(diary_of) as feed:
        client.call("me connect", kind="caldav", address=work.url, user=work.user, password=PASSWORD)
        client.call("me connect", kind="url", address=f"{feed.url}/home", name="Home")
        client.call("event add", title="Review", when="2031-03-03 10:00")
        client.call("sync")
        work.edit("Review", to=at(3, 12))
        client.call("event edit", event="Review", when="15:00")
        client.call("event add", title="Lunch", when="2031-03-04 13:00", people=["Eva"])
        feed.instead = lambda asked: (404, {})
        page.goto("/settings/calendars")

        press(page, "Sync now")

        for text in ("invite eva@example.com", "Rumbo's version", "“Home”:"):
            expect(question(page)).to_contain_text(text)
