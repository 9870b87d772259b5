"""Rules, closed days and load in the browser."""

from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.web.pages_project import HOSTILE, press

__all__ = ["clock"]
expect.set_options(timeout=30_000)


def test_a_rule_is_added_and_removed_on_its_projects_card(app, clock, page):
    app.add_task("Deploy the shop", days=1, project="Shop", start="2031-03-03")
    app.add_rule(HOSTILE, project="Shop")
    page.goto("/project/projects")
    card = page.get_by_role("region", name="Shop")
    expect(card.get_by_role("listitem")).to_contain_text([HOSTILE])
    card.get_by_text("Add a rule", exact=True).click()
    card.get_by_role("textbox", name="Rule").fill("no deploys from 10 to 21 March")
    press(card, "Add the rule")
    rule = card.get_by_role("listitem").filter(has_text="No “deploys” from")
    expect(rule).to_contain_text("Deploy the shop")
    rule.get_by_role("button").click()
    expect(rule).to_have_count(0)
    assert [each.kind for each in app.list_rules()] == ["other"]


def test_closed_days_show_in_the_calendar_and_the_load_until_reopened(app, clock, page):
    app.add_person("Luis")
    page.goto("/settings/people")
    page.get_by_role("textbox", name="Closed").fill("6 to 7 March")
    press(page, "Add closed days")
    expect(page.get_by_role("button", name="Reopen")).to_be_visible()
    app.add_task("Wire", days=2, assignee="Luis", start="2031-03-03")
    page.goto("/calendar?day=2031-03-03")
    expect(page.locator(".day-off")).to_have_text(["Closed", "Closed"])
    page.goto("/project/load")
    page.get_by_role("link", name="16 of 24 h").click()
    expect(page.locator("#week-2031-03-03")).to_contain_text("Wire")
    page.goto("/settings/people")
    press(page, "Reopen")
    expect(page.get_by_role("button", name="Reopen")).to_have_count(0)
    assert app.list_closed_days() == []


def test_a_plans_page_shows_its_cost_to_an_owner_only(app, server):
    app.add_person("Luis")
    app.edit_person("Luis", rate=43.25)
    run = app.plan("Move. Budget 500.", outline=["Pack (1 day, Luis)", "Drive (1 day, Luis)"]).run
    assert "692 of a budget of 500: 192 over" in server.client().get(f"/runs/{run}").text
    member = server.client("Ana", "member")
    assert [member.get(f"/runs/{run}{page}").status_code for page in ("", "/trace")] == [404, 404]
    unbudgeted = app.plan("Move", outline=["Pack (1 day, Luis)", "Drive (1 day, Luis)"]).run
    assert "Costs" in server.client().get(f"/runs/{unbudgeted}").text
    seen = member.get(f"/runs/{unbudgeted}").text
    assert "Pack" in seen
    assert "Costs" not in seen
