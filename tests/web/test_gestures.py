"""In Chromium: a gesture acts once and is never lost, Undo takes back what it names, and a form knows what it read."""

import pytest
from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.web.pages_project import centre, plan, press, question, sheet, task, toast

__all__ = ["clock", "plan"]
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# The pause between two taps is long enough for the page to be drawn again, however busy the machine.
SLOW_CLOCK = "const later = setTimeout; window.setTimeout = (work, ms) => later(work, ms === 500 ? 20_000 : ms)"


def titles(app):
    return sorted(each.title for each in app.list_tasks())


def test_a_click_that_comes_before_the_pages_scripts_is_acted_on_once_they_have_run(app, page):
    app.add_task("Pack")
    held = []
    page.route("**/scripts/app.js", lambda route: held.append(route))
    page.goto("/project/list", wait_until="commit")
    page.get_by_placeholder("Add a task and press Enter").fill("Get keys")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Pack").click(no_wait_after=True)
    held[0].continue_()
    expect(sheet(page).get_by_label("Title")).to_have_value("Pack")
    expect(toast(page)).to_contain_text("Get keys")
    assert titles(app) == ["Get keys", "Pack"]


def test_on_a_phone_a_done_circle_is_easy_to_hit_and_a_double_tap_finishes_one_task(app, server, open_page):
    for title in ("One", "Two", "Three"):
        app.add_task(title)
    page = open_page(server, **PHONE)
    page.add_init_script(SLOW_CLOCK)
    page.goto("/project/list")
    circles = page.locator("button.finish")
    assert min(circles.first.bounding_box()[side] for side in ("width", "height")) >= 44
    spot = centre(circles.first)
    page.touchscreen.tap(*spot)
    expect(circles).to_have_count(2)
    page.touchscreen.tap(*spot)
    page.touchscreen.tap(*centre(circles.last))
    expect(toast(page)).to_contain_text("One")
    assert titles(app) == ["Two"]


def test_a_double_click_on_undo_takes_back_one_change(app, page):
    page.add_init_script(SLOW_CLOCK)
    page.goto("/project/list")
    for title in ("One", "Two"):
        page.get_by_placeholder("Add a task and press Enter").fill(title)
        page.keyboard.press("Enter")
        expect(toast(page)).to_contain_text(title)
    sent = []
    page.on("request", lambda request: request.url.endswith("/api/undo") and sent.append(request))
    spot = centre(page.locator("[data-undo]"))
    page.mouse.click(*spot)
    expect(toast(page)).to_contain_text("Undone")
    page.mouse.click(*spot)
    page.get_by_role("link", name="One").click()
    expect(sheet(page).get_by_label("Title")).to_have_value("One")
    assert (len(sent), titles(app)) == (1, ["One"])


def test_undo_on_a_memorys_toast_takes_back_the_memory_and_leaves_the_tasks(app, client, page):
    client.call("task add", title="Pack")
    page.goto("/assistant/memory")
    memories = page.locator(".memories .prose")
    for undo in (lambda: press(toast(page), "Undo"), page.locator("[data-undo]").click):
        page.get_by_label("Something to remember").fill("The mill closes in August")
        press(page, "Remember")
        expect(toast(page)).to_contain_text("Remembered")
        undo()
        expect(toast(page)).to_contain_text("Undone")
        assert (titles(app), memories.count()) == (["Pack"], 0)
    client.call("memory add", text="Flour comes on Mondays", about="supplies")
    page.reload()
    press(page, "Forget")
    press(question(page), "Forget")
    expect(toast(page)).to_contain_text("Forgotten")
    press(toast(page), "Undo")
    expect(memories).to_have_text("supplies: Flour comes on Mondays")
    assert titles(app) == ["Pack"]


def test_a_connected_calendars_toast_offers_no_undo_of_something_else(page):
    connected = {"applied": True, "id": None, "changes": [], "warnings": []}
    page.route("**/api/me/connect", lambda route: route.fulfill(json=connected))
    page.goto("/settings/calendars")
    page.get_by_text("By its secret address").click()
    page.get_by_label("iCal address").fill("webcal://calendar.example/mine.ics")
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text("Connected")
    assert toast(page).get_by_role("button", name="Undo").count() == 0


def test_a_conflict_outlasts_every_subtask_added_and_save_asks_first(plan, page):
    page.goto("/project/list")
    page.get_by_role("link", name="Docs").click()
    sheet(page).get_by_label("Description").fill("Mine")
    plan.edit_task("Docs", description="Theirs")
    for title in ("Outline", "Draft"):
        sheet(page).get_by_placeholder("Add a subtask").fill(title)
        page.keyboard.press("Enter")
        expect(sheet(page).get_by_role("link", name=title)).to_be_visible()
        assert "changed to “Theirs”" in sheet(page).inner_text()
    press(sheet(page), "Save")
    expect(question(page)).to_contain_text("This changed while you had it open")
    assert task(plan, "Docs").description == "Theirs"
    press(question(page), "Save mine over it")
    expect(toast(page)).to_contain_text("Changed “Docs”")
    assert task(plan, "Docs").description == "Mine"


@pytest.mark.parametrize("form", ["memory", "setting"])
def test_a_form_outside_the_journal_asks_before_replacing_a_newer_value(client, page, form):
    if form == "memory":
        memory = client.call("memory add", text="Closed in August").json()["memory"]["id"]
        page.goto("/assistant/memory")
        page.get_by_text("Edit", exact=True).click()
        field, mine, theirs = page.get_by_label("Text", exact=True), "Closed in July", "Closed in June"
        client.call("memory edit", memory=memory, text=theirs)
    else:
        page.goto("/settings/model")
        field, mine, theirs = page.get_by_label("Limit for each run"), "9", "2"
        client.call("settings edit", max_usd=2)
    field.fill(mine)
    press(page.locator("form", has=field), "Save")
    press(question(page), "Show the latest")
    expect(page.get_by_text(f"changed to “{theirs}”")).to_be_visible()
    expect(field).to_have_value(mine)


def test_a_blocked_undo_leads_to_the_later_change_without_naming_ids(plan, page):
    first = plan.edit_task("Docs", title="Manual").id
    plan.edit_task("Manual", title="Guide")
    page.goto("/project/history")
    page.locator(f"[data-key=undo-{first}]").click()
    expect(toast(page)).to_contain_text(
        "Cannot undo this change: “Docs” has changed since. Undo the later change first"
    )
    press(toast(page), "See that change")
    expect(sheet(page)).to_contain_text("Manual → Guide")


def test_undo_after_invitations_says_why_not_and_offers_the_change_before_them(app, server, page):
    app.add_task("Pack")
    for name in ("Luis", "Eva"):
        server.token(name, tz="America/Lima")
    page.goto("/project/list")
    page.locator("[data-undo]").click()
    expect(toast(page)).to_contain_text("Your last change cannot be undone. Eva has an account")
    assert ("Before that you changed “Pack”." in (said := toast(page).inner_text()), "c-1" in said) == (True, False)
    assert titles(app) == ["Pack"]
    press(toast(page), "Undo that instead")
    expect(toast(page)).to_contain_text("Undone: “Pack”")
    assert (titles(app), len(app.list_people())) == ([], 2)
