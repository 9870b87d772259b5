"""What holds on every page of the project, and Today, the history, import and export."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from rumbo import RumboError
from rumbo.operations.project.editing import editing
from rumbo.project.records import Evidence, Quotation
from tests.project.fixtures import clock
from tests.web.pages_project import HOSTILE, plan, press, question, serious_violations, sheet, task, toast

__all__ = ["clock", "plan"]
expect.set_options(timeout=30_000)

FRAMES = ["/", *(f"/project/{tab}" for tab in ("board", "list", "gantt", "load", "history", "projects", "transfer"))]
FRAMES += ["/calendar?day=2031-03-03", "/calendar?day=2031-03-03&view=month", "/calendar/free"]
FRAMES += ["/tasks/new", "/events/new"]
FRAMES += ["/project/odds", "/project/recover"]
RECORDS = ["/tasks/t-2", "/events/e-1@2031-03-04", "/changes/c-3", "/calendar?day=2031-03-04&view=day"]


def preview_of_a_slip(app):
    with pytest.raises(RumboError) as asked:
        app.edit_task("t-1", days=4)
    return asked.value.details["id"]


def give_evidence(app, id_, text):
    with editing(app, "task edit") as edit:
        evidence = Evidence("r1", text, text, (Quotation(text, "p. 3", text, "passage"),))
        edit.state.put(replace(edit.task(id_), evidence=(evidence,)))
        edit.conclude()


def test_axe_finds_no_serious_violation_in_either_theme(plan, page, clock):
    plan.add_project("Launch")
    give_evidence(plan, "t-2", "An oven needs three-phase power.")
    plan.add_event("Fair", when="2031-03-05", all_day=True, status="tentative")
    plan.add_task("Late one", due="2031-03-01", status="blocked", priority=2, project="Launch")
    plan.add_task("Old one", status="done")
    clock("2031-03-04T08:00+01:00")
    found = []
    for address in (*FRAMES, *RECORDS, f"/previews/{preview_of_a_slip(plan)}"):
        page.goto(address)
        found += serious_violations(page)
    page.goto("/project/board")
    page.get_by_role("link", name="Docs").click()
    press(sheet(page), "Mark as done")
    expect(toast(page)).to_be_visible()
    found += serious_violations(page)
    page.keyboard.press("Escape")
    press(page, "Move: Ship")
    assert found + serious_violations(page) == []


def test_every_page_of_an_empty_project_answers_in_both_languages(server):
    for language, word in (("en", "Calendar"), ("es", "Calendario")):
        client = server.client(language, lang=language)
        for address in FRAMES:
            answer = client.get(address)
            assert answer.status_code == 200, address
            assert f'<html lang="{language}">' in answer.text
            assert f"<span>{word}</span>" in answer.text


def test_hostile_names_stay_text_and_no_page_outgrows_a_phone(app, clock, server, open_page):
    name = HOSTILE + "W" * 90
    app.add_person(name)
    app.add_resource(name)
    texts = {"description": "</textarea>" + name, "project": name}
    app.add_task(name, days=1, start="2031-03-03", assignee=["p-1"], tags=[name], **texts)
    app.add_task(f"{name} 2", days=1, after=["t-1"], needs=["r-1"], due="2031-03-04", **texts)
    app.add_event(name, when="2031-03-03 10:00", repeat="daily", place=name, people=["p-1"], tasks=["t-2"], **texts)
    give_evidence(app, "t-2", name)
    page = open_page(server, viewport={"width": 360, "height": 740})
    showing = []
    for address in (*FRAMES, *RECORDS, f"/previews/{preview_of_a_slip(app)}"):
        page.goto(address)
        showing.append(HOSTILE in page.locator("main").text_content())
        assert page.locator("main img, main script").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
    assert all(showing)
    page.goto("/tasks/t-2")
    expect(page.locator(".evidence blockquote")).to_contain_text(f"{name} · p. 3")
    page.goto("/project/list")
    page.get_by_role("button", name="Mark as done").first.click()
    expect(question(page)).to_contain_text(HOSTILE)
    press(question(page), "Go ahead anyway")
    expect(toast(page)).to_contain_text(HOSTILE)
    assert page.evaluate("window.ran") is None


def test_a_viewer_is_offered_nothing_that_writes(plan, server):
    viewer = server.client("Vera", role="viewer")
    for address in (*(each for each in FRAMES if not each.endswith(("/new", "/recover"))), *RECORDS):
        answer = viewer.get(address)
        assert answer.status_code == 200
        assert not re.search(r"<button[^>]*data-(command|undo|level)|data-moves|/(tasks|events)/new", answer.text)
        assert "/project/recover" not in answer.text
    assert viewer.get("/project/recover").status_code == 403


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/tasks/t-99", 404),
        ("/previews/c-1", 404),
        ("/calendar?day=9999-12-31&view=month", 200),
        ("/calendar/free?minutes=30&when=nonsense", 200),
        ("/project/gantt?page=99&zoom=days", 200),
        ("/project/list?project=j-9&person=p-9&page=7", 200),
    ],
)
def test_an_odd_address_gets_a_page(plan, client, address, status):
    answer = client.get(address, headers={"Accept": "text/html"})
    assert (answer.status_code, answer.headers["content-type"].split(";")[0]) == (status, "text/html")


def test_a_plan_of_centuries_is_drawn_in_bounded_space(plan, client):
    plan.add_task("Far", days=1, start="2990-01-04")
    assert len(client.get("/project/gantt?zoom=days").text) < 60_000


def test_today_says_what_is_late_at_risk_blocked_and_waiting_for_me(plan, page, clock, tmp_path):
    (tmp_path / "notes.md").write_text("# Ovens\n\nA deck oven bakes 120 loaves an hour and needs three-phase power.")
    run = plan.research("deck ovens", docs=[tmp_path / "notes.md"])
    clock("2031-03-05T08:00+01:00")
    page.goto("/")
    expect(page.get_by_role("region", name="Late")).to_contain_text("Planned to end yesterday")
    expect(page.get_by_role("region", name="At risk")).to_contain_text("Due Tue 11 Mar, but would end Wed 12 Mar")
    expect(page.get_by_role("region", name="Blocked")).to_contain_text("Waits for “Design”")
    expect(page.get_by_role("region", name="Today's meetings")).to_contain_text("Huddle")
    expect(page.locator(f".waiting [href='/runs/{run.run}']")).to_be_visible()

    page.goto("/tasks/t-1")
    page.get_by_label("Working days").fill("4")
    press(page, "Save")
    expect(question(page)).to_be_visible()
    page.goto("/")
    page.locator(".waiting li", has_text="Preview").get_by_role("link").click()
    press(sheet(page), "Apply")
    expect(page.locator(".waiting li")).to_have_count(1)
    assert task(plan, "Design").days == 4


def test_the_history_undoes_an_earlier_change(plan, page):
    page.goto("/project/history")
    entry = page.locator(".history > li", has_text="Docs").last
    press(entry, "Undo")
    expect(entry).to_contain_text("Undone")
    assert [each.title for each in plan.list_tasks()] == ["Design", "Build", "Ship"]


def test_an_import_is_previewed_and_an_export_downloads(app, page):
    def choose(name, content):
        sheet(page).get_by_label("File").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        press(sheet(page), "Preview the import")

    page.goto("/project/board")
    page.get_by_role("link", name="Import a file").click()
    choose("<img src=x onerror=window.ran=1>.json", b"{")
    expect(sheet(page).get_by_role("alert")).to_contain_text("img src=x onerror=window.ran=1")
    choose("tareas.csv", "Tarea;Días;Responsable\nPintar;2;Ana\nLijar;1;Ana\n".encode())
    expect(question(page).locator(".changes .title")).to_have_text(["Ana", "Pintar", "Lijar"])
    assert app.list_tasks() == []
    press(question(page), "Apply")
    expect(page.locator(".ticket")).to_have_count(2)

    page.get_by_role("link", name="Import or export").click()
    with page.expect_download() as download:
        sheet(page).get_by_role("link", name="Download CSV").click()
    assert "Lijar" in download.value.path().read_text()
    assert page.evaluate("window.ran") is None


def test_a_chosen_theme_outlasts_the_page(page):
    page.goto("/")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    press(page, "Light or dark")
    page.goto("/calendar")
    expect(page.locator("body")).not_to_have_css("background-color", light)
