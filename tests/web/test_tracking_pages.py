"""The forecast, its odds, the check-in and comments on the pages, used in Chromium."""

from datetime import date

import pytest
from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.web import clinic
from tests.web.pages_project import HOSTILE, centre, drag, press, question, serious_violations, sheet, task, toast

__all__ = ["clock"]
expect.set_options(timeout=30_000)

DAY = 22


@pytest.fixture
def on(clock):
    return lambda day: clock(f"2031-{day}T09:00+01:00")


@pytest.fixture
def slipped(app, on):
    """On Monday 10 March, Wiring (3–7 March) is still under way. Plaster follows, and is due on the 11th."""
    on("03-03")
    for name in ("María", "Luis"):
        app.add_person(name)
    app.add_task("Wiring", days=5, assignee=["Luis"], status="in_progress", project="Shop")
    app.add_task("Plaster", days=2, after=["Wiring"], assignee=["María"], due="2031-03-11", project="Shop")
    app.add_event("Sign-off", when="2031-03-11 15:00", people=["María"], tasks=["Plaster"])
    app.save_baseline("Kick-off")
    on("03-10")
    return app


def finish(page):
    return page.locator(".figures strong").first


def bar(page, title):
    return page.locator(f".bar[data-title='{title}']")


def asking(page, title):
    return page.get_by_role("group", name=f"How is “{title}” going?")


def opened(page, address):
    page.goto(address)
    page.locator("[data-odds=shown]").wait_for()


def test_every_page_shows_the_forecast_before_the_plan_and_agrees_on_the_risk(slipped, page):
    for address, row in (("/project/board", ".ticket"), ("/project/list", "tbody tr")):
        page.goto(address)
        expect(page.locator(row, has_text="Plaster")).to_contain_text("At risk")
        expect(page.locator(row, has_text="Plaster")).to_contain_text("11–12 Mar")
        expect(page.locator(row, has_text="Plaster").locator(".saved")).to_have_text("plan: 10–11 Mar")
    page.goto("/tasks/t-2")
    for text in ("At risk", "Tue 11 Mar – Wed 12 Mar", "plan: 10–11 Mar", "it follows “Wiring”", "No longer fits"):
        expect(page.locator("main")).to_contain_text(text)
    page.goto("/project/projects")
    expect(page.get_by_role("region", name="Shop")).to_contain_text("Wed 12 Mar")
    status = slipped.status()
    for address, at_risk in (("/", "#at_risk li"), ("/project/gantt", ".names li:has(.warn)")):
        opened(page, address)
        days = [f"{day:%a} {day.day} {day:%b}" for day in (date(2031, 3, 12), status.finish_p50, status.finish_p80)]
        expect(page.locator(".figures strong")).to_have_text([*days, f"{status.odds.deadlines[0].chance:.0%}"])
        expect(page.locator(at_risk)).to_contain_text(["Plaster"])
        expect(page.locator(".outlook")).to_contain_text("The forecast ends 1 day later than “Kick-off”.")
        assert not serious_violations(page)
    expect(page.get_by_role("region", name="What most often decides")).to_contain_text("Wiring")
    plan, baseline, own = (
        each.last.bounding_box() for each in map(page.locator, (".chart .saved-plan", ".chart .baseline", ".body"))
    )
    assert plan["x"] == baseline["x"] == own["x"] - DAY
    assert plan["y"] < own["y"] < baseline["y"]


def test_today_gives_the_chance_of_every_deadline_and_calls_a_past_one_missed(slipped, page):
    deadlines = page.get_by_role("region", name="The chance of each deadline")
    opened(page, "/")
    expect(deadlines).to_have_count(0)  # The only one is among the figures.
    slipped.edit_project("Shop", due="2031-03-14")
    opened(page, "/")
    expect(deadlines.locator("li")).to_contain_text(["Plaster", "Shop"])
    slipped.edit_project("Shop", due="2031-03-07")
    opened(page, "/")
    expect(page.locator(".figures > div").last).to_contain_text("Was due 7 MarMissed")
    page.goto("/project/projects")
    expect(page.get_by_role("region", name="Shop").locator("p .badge")).to_have_text("Late")
    page.goto("/project/recover")
    expect(page.locator("main")).to_contain_text("“Plaster” is due Tue 11 Mar")
    slipped.edit_task("Plaster", due="2031-06-30")
    page.reload()
    expect(page.locator("main")).to_contain_text("“Shop” was due Fri 7 Mar")
    expect(page.locator("main")).not_to_contain_text("chance")


def test_a_project_with_no_meetings_does_not_say_that_the_day_is_free(slipped, client):
    slipped.add_event("Dentist", when="2031-03-10 15:00", people=["Luis"])
    assert "No meetings of this project left today." in client.get("/?project=j-1").text


def test_the_finish_says_whose_it_is_when_a_person_is_chosen(slipped, page):
    luis = next(each.id for each in slipped.list_people() if each.name == "Luis")
    for address, told in (("/", "Finish for LuisMon 10 Mar"), ("/project/gantt", "Finish for everyoneWed 12 Mar")):
        opened(page, f"{address}?person={luis}")
        expect(page.locator(".figures > div").first).to_contain_text(told)


def test_blocked_work_is_marked_on_the_chart_and_in_the_check_in(slipped, on, page):
    slipped.edit_task("Wiring", status="blocked", yes=True)
    opened(page, "/project/gantt")
    expect(page.locator(".who").first).to_contain_text("blocked")
    opened(page, "/")
    expect(page.get_by_role("region", name="How are these going?")).to_contain_text("Blocked")


def test_the_chart_opens_with_both_today_and_the_deadline_in_sight(app, on, page):
    on("02-10")
    app.add_project("Shop", due="2031-04-30")
    app.add_task("Build", days=50, status="in_progress", project="Shop")
    on("03-12")
    opened(page, "/project/gantt")
    names, chart = (page.locator(each).bounding_box() for each in (".names", ".timeline"))
    for line in (".chart .now", ".chart .project-due"):
        assert names["x"] + names["width"] < page.locator(line).bounding_box()["x"] < chart["x"] + chart["width"]


def test_today_names_or_counts_everyone_who_is_overbooked(app, on, client):
    on("03-03")
    for number in range(8):
        app.add_person(name := f"Fitter {number}")
        for work in ("Wire", "Paint"):
            app.add_task(f"{work} room {number}", days=2, assignee=[name], force=True)
    shown = client.get("/").text
    assert (shown.count("is overbooked"), "and 2 more" in shown) == (6, True)


def test_one_tap_answers_the_check_in_and_can_be_undone(slipped, server, open_page):
    page = open_page(server, viewport={"width": 390, "height": 780})
    opened(page, "/")
    press(asking(page, "Wiring"), "3")
    expect(finish(page)).to_have_text("Fri 14 Mar")
    expect(asking(page, "Wiring")).to_have_count(0)
    press(toast(page), "Undo")
    expect(finish(page)).to_have_text("Wed 12 Mar")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_done_is_one_tap_though_the_plan_follows_unless_a_meeting_would_move(slipped, on, page):
    on("03-11")
    opened(page, "/")
    press(asking(page, "Wiring"), "Done today")
    expect(question(page)).to_contain_text("Sign-off")
    press(question(page), "Cancel")
    slipped.remove_event("Sign-off")
    opened(page, "/")
    press(asking(page, "Wiring"), "Done today")
    expect(toast(page)).to_contain_text("“Wiring”: done")
    assert task(slipped, "Plaster").start == date(2031, 3, 11)


def test_overdue_work_is_asked_about_even_if_it_is_someone_elses_but_not_of_a_viewer(slipped, server):
    maria, viewer = (server.client(*who).get("/").text for who in (("María",), ("Vera", "viewer")))
    assert ("How are these going?" in maria, "check-in answer" in maria) == (False, True)
    assert ("check-in answer" in viewer, "data-replan" in viewer) == (False, False)


def test_adopting_previews_the_meeting_that_was_flagged(slipped, page):
    page.goto("/calendar")
    expect(page.get_by_role("img", name="No longer fits")).to_have_count(1)
    opened(page, "/")
    expect(page.get_by_role("region", name="Meetings that no longer fit")).to_contain_text("ends on Wed 12 Mar")
    press(page, "Adopt the forecast")
    expect(question(page).locator("li").first).to_contain_text("Tue 11 Mar, 15:00–16:00 → Wed 12 Mar, 15:00–16:00")
    press(question(page), "Apply")
    expect(page.locator(".outlook")).to_contain_text("The saved plan matches the forecast.")
    expect(page.get_by_role("region", name="Meetings that no longer fit")).to_have_count(0)


def test_a_bar_ends_where_it_is_dropped_though_the_saved_plan_is_elsewhere(slipped, page):
    opened(page, "/project/gantt")
    x, y = centre(bar(page, "Wiring"))
    drag(page, (x, y), (x + 3 * DAY, y))  # Of started work, only the end moves.
    expect(bar(page, "Wiring")).to_have_attribute("data-finish", "2031-03-13")
    wiring = task(slipped, "Wiring")
    assert (wiring.days, wiring.remaining, wiring.forecast.start) == (5, 4, date(2031, 3, 3))
    expect(page.locator(".done-part")).to_have_count(1)

    x, y = centre(bar(page, "Plaster").locator(".end"))
    drag(page, (x, y), (x + 2 * DAY, y))
    expect(question(page)).to_contain_text("It would end on Wed 19 Mar 2031 (now Mon 17 Mar 2031)")
    assert page.locator(".ghosts rect").get_attribute("width") == str(6 * DAY)
    press(question(page), "Apply")
    expect(bar(page, "Plaster")).to_have_attribute("data-finish", "2031-03-19")


def test_a_way_to_recover_is_previewed(slipped, page):
    slipped.edit_task("Plaster", days=6, due="2031-03-17", yes=True)
    opened(page, "/")
    page.get_by_role("link", name="Ways to recover").click()
    sheet(page).get_by_role("button", name="Preview").first.click()
    expect(question(page)).to_contain_text("Nothing has been saved yet")
    expect(question(page).locator("h2")).to_have_text(sheet(page).locator("h2").first.inner_text())
    expect(question(page)).to_contain_text("plan: ")
    assert slipped.status().finish == date(2031, 3, 18)
    press(question(page), "Apply")
    expect(sheet(page)).to_be_hidden()
    assert slipped.status().finish < date(2031, 3, 18)


def test_the_sheet_takes_progress_a_range_and_a_cost(slipped, page):
    page.goto("/tasks/t-1")
    page.get_by_label("Days left").fill("9")
    page.get_by_label("Per cent done").fill("60")
    press(page, "Update")
    expect(page.get_by_role("region", name="Progress")).to_contain_text("60% · 2 days left")
    page.get_by_label("Range of days").fill("9-4")
    page.get_by_label("Cost").fill("1.200,50 €")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("Range of days").fill("4-9")
    press(page, "Save")
    expect(page.get_by_label("Cost")).to_have_value("1,200.50")
    assert task(slipped, "Wiring").range.high == 9


def test_an_owner_sets_a_rate_a_budget_and_a_deadline_and_a_member_sees_no_cost(slipped, server, page):
    page.goto("/settings/people")
    page.locator("summary", has_text="María").click()
    page.get_by_label("Cost of an hour").first.fill("50")
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text("Changed")
    page.goto("/project/projects")
    shop = page.get_by_role("region", name="Shop")
    shop.get_by_text("Edit", exact=True).click()
    shop.get_by_label("Deadline").fill("2031-03-11")
    shop.get_by_label("Budget").fill("500")
    press(shop, "Save")
    expect(shop).to_contain_text("At risk")
    expect(shop).to_contain_text("Forecast cost: at least 800")
    luis = server.client("Luis")
    for address in ("/", "/project/projects", "/settings/people"):
        assert not any(each in luis.get(address).text for each in ("Forecast cost", "Cost of an hour"))


def test_a_comment_is_written_with_a_mention_while_a_colleague_edits_the_task(slipped, server, open_page):
    luis, maria = open_page(server, "Luis"), open_page(server, "María")
    for page in (luis, maria):
        page.goto("/tasks/t-1")
    maria.get_by_label("Title").fill("Rewiring")
    luis.get_by_label("A comment", exact=True).fill(f"{HOSTILE} https://example.org/a?b=1&c. @ma")
    press(luis, "@María")
    luis.keyboard.press("Control+Enter")
    expect(luis.locator(".mention")).to_have_text("@María")
    expect(luis.locator(".comments .prose a")).to_have_attribute("href", "https://example.org/a?b=1&c")
    press(maria, "Save")
    expect(maria.get_by_role("heading", level=1)).to_have_text("Rewiring")
    expect(maria.locator(".comments li")).to_contain_text(HOSTILE)
    expect(maria.get_by_role("button", name="Remove this comment")).to_have_count(0)
    assert not serious_violations(luis)
    press(luis, "Remove this comment")
    expect(luis.locator(".comments li")).to_have_count(0)


def test_after_a_week_with_no_updates_the_check_in_leads_along_the_deciding_chain(app, on, page, tmp_path):
    on("02-28")
    clinic.fill(app, tmp_path)
    app.replan(yes=True)
    assert app.status().finish == date(2031, 4, 11)
    on("03-10")
    opened(page, "/")
    expect(finish(page)).to_have_text("Fri 18 Apr")
    for title, answer in (
        ("Strip out the premises", "Done on 6 Mar"),
        ("Draw the floor plan", "Done on 5 Mar"),
        ("Choose the records software", "Done on 6 Mar"),
        ("Order cable and fittings", "Done on 4 Mar"),
        ("Build the partitions", "On track"),
    ):
        press(asking(page, title), answer)
        expect(toast(page)).to_contain_text(title)
    expect(page.locator(".answers")).to_have_count(0)
    expect(finish(page)).to_have_text("Fri 11 Apr")
    assert task(app, "Strip out the premises").actual_finish == date(2031, 3, 6)
