"""The calendar, used in Chromium."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.web.pages_project import centre, drag, plan, press, question, sheet, toast

__all__ = ["clock", "plan"]
pytestmark = pytest.mark.usefixtures("plan")
expect.set_options(timeout=30_000)

WEEK, HOUR = "/calendar?day=2031-03-03", 52


def times(app, title):
    events = app.list_events(start="2031-02-28", end="2031-03-31")
    return [f"{each.start:%d %H:%M}" for each in events if each.title == title]


def test_overlapping_events_share_the_day_and_those_that_do_not_fit_are_one_click_away(app, page):
    for number, start in enumerate(("11:00", "11:15", "11:30")):
        app.add_event(f"Other {number}", when=f"2031-03-04 {start}")
    app.add_event("Fair", when="2031-03-04 .. 2031-03-05", all_day=True)
    app.add_event("Night shift", when="2031-03-06 22:00", minutes=240)
    page.goto(WEEK)
    expect(page.locator(".head").get_by_role("link", name="Fair")).to_have_count(2)
    expect(page.get_by_role("link", name="Night shift")).to_have_count(2)
    page.get_by_role("link", name="+1 more").click()
    page.wait_for_url("**view=day*")
    blocks = page.locator(".hours .event", has_text="11:")
    expect(blocks).to_have_count(4)
    for one, other in combinations([each.bounding_box() for each in blocks.all()], 2):
        assert one["x"] + one["width"] <= other["x"]


def test_a_click_on_an_hour_adds_an_event_and_a_clash_offers_the_next_free_times(app, page):
    page.goto(WEEK)
    page.locator("[data-day='2031-03-05']").click(position={"x": 20, "y": 14.2 * HOUR})
    expect(sheet(page).get_by_label("When")).to_have_value("2031-03-05 14:00")
    sheet(page).get_by_label("Title").fill("Demo")
    sheet(page).get_by_label("When").fill("2031-03-04 11:00")
    sheet(page).get_by_label("Luis").check()
    press(sheet(page), "Add the event")
    expect(question(page)).to_contain_text("clashes with “Review”")
    expect(question(page)).not_to_contain_text("--force")
    question(page).get_by_role("button", name="12:00").click()
    expect(page.locator(".hours .event", has_text="Demo")).to_contain_text("12:00–13:00")
    assert times(app, "Demo") == ["04 12:00"]


def test_a_series_is_dragged_edited_and_removed_as_far_as_the_chosen_scope(app, page):
    page.goto(WEEK)
    x, y = centre(page.locator("[data-day='2031-03-03'] .event"))
    drag(page, (x, y), (x, y + HOUR))
    press(question(page), "This one")
    expect(toast(page)).to_contain_text("10:00")
    assert times(app, "Huddle") == ["03 10:00", "04 09:00", "05 09:00", "06 09:00", "07 09:00"]

    page.locator("[data-day='2031-03-06'] .event").click()
    sheet(page).get_by_label("This and the following").check()
    press(sheet(page), "Remove")
    expect(page.get_by_role("link", name="Huddle")).to_have_count(3)

    page.locator("[data-day='2031-03-05'] .event").click()
    sheet(page).get_by_label("Title").fill("Stand-up")
    sheet(page).get_by_label("Luis").check()
    sheet(page).get_by_label("María").uncheck()
    sheet(page).get_by_label("The whole series").check()
    press(sheet(page), "Save")
    expect(page.get_by_role("link", name="Stand-up")).to_have_count(3)
    assert times(app, "Stand-up") == ["03 10:00", "04 09:00", "05 09:00"]
    assert app.show_event("e-1").event.participants == ["Luis"]


def test_find_a_time_books_a_slot_that_suits_those_chosen(app, page):
    page.goto("/calendar?view=month&day=2031-03-03")
    page.get_by_role("link", name="Find a time").click()
    sheet(page).get_by_label("María").check()
    expect(sheet(page).locator("[checked]")).to_have_count(1)
    sheet(page).get_by_label("Luis").check()
    expect(sheet(page).locator("[checked]")).to_have_count(2)
    sheet(page).get_by_label("When").fill("2031-03-04 09:00 to 13:00")
    page.keyboard.press("Enter")
    expect(sheet(page).locator(".slots a")).to_have_text(["09:30–10:30", "10:00–11:00", "12:00–13:00"])
    sheet(page).get_by_role("link", name="12:00–13:00").click()
    sheet(page).get_by_label("Title").fill("Lunch")
    page.keyboard.press("Enter")
    expect(page.locator(".month").get_by_role("link", name="Lunch")).to_be_visible()
    assert app.show_event("Lunch").event.participants == ["María", "Luis"]


def test_an_event_becomes_all_day_and_back(app, page):
    page.goto(WEEK)
    for place in (".head", ".hours"):
        page.get_by_role("link", name="Review").click()
        sheet(page).get_by_label("All day").click()
        press(sheet(page), "Save")
        expect(page.locator(place).get_by_role("link", name="Review")).to_be_visible()
    assert not app.show_event("Review").event.all_day


def test_an_event_opened_as_a_page_of_its_own_leads_back_to_the_calendar(app, page):
    page.goto("/events/e-2")
    press(page, "Remove")
    page.wait_for_url("**/calendar")
    assert times(app, "Review") == []


def test_the_calendar_shows_public_holidays_and_who_is_away(app, page):
    app.edit_person("Luis", country="ES", yes=True)
    app.time_off("Luis", "2031-05-05 .. 2031-05-06", yes=True)
    page.goto("/calendar?view=month&day=2031-05-01")
    expect(page.locator(".day-off")).to_have_text(["Holiday: Luis", "Away: Luis", "Away: Luis"])
