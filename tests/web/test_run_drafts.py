"""What a person types about a run is kept, and a refusal is seen. In Chromium."""

from playwright.sync_api import expect

from rumbo.operations.documents.uploads import store_upload
from tests.project.fixtures import clock
from tests.web.harbour import DOCUMENTS
from tests.web.pages_project import press
from tests.web.pages_runs import model, parts, run_of

__all__ = ["clock", "model"]
expect.set_options(timeout=30_000)

STEPS = ["Get quotes (3 days)", "Sign the contract (1 day)", "Install the chargers (5 days)"]


def come_back_to_the_tab(page):
    page.evaluate("document.querySelector('[data-status]').dataset.old = ''")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("[data-old]")).to_have_count(0)


def test_a_typed_limit_outlasts_a_change_of_tab_and_feedback_and_is_the_one_approved(model, app, page):
    run = app.plan("Get the harbour ready").run
    page.goto(f"/runs/{run}")
    page.get_by_text("Limits", exact=True).click()
    limit = page.get_by_label("Limit in US dollars")
    limit.fill("2")
    come_back_to_the_tab(page)
    expect(limit).to_have_value("2")
    expect(page.locator("[data-price]")).to_contain_text("$2.00")
    page.get_by_role("link", name="Trace and cost").click()
    page.goto(f"/runs/{run}")
    expect(limit).to_have_value("2")

    page.get_by_label("Or say what should change").fill("Make it shorter")
    press(page, "Ask for another plan")
    expect(page.locator(".editor > header")).to_contain_text("version 2")
    expect(limit).to_have_value("2")
    expect(page.get_by_label("Or say what should change")).to_have_value("")
    assert app.show_run(run).limits.usd == 2
    press(page, "Approve")
    expect(page.locator("article")).to_be_visible()
    assert app.show_run(run).limits.usd == 2


def test_feedback_that_cannot_be_followed_is_refused_in_sight_and_kept(app, queued_server, open_page):
    run, page = app.plan("Open the depot", outline=STEPS).run, open_page(queued_server)
    page.goto(f"/runs/{run}")
    feedback = page.get_by_label("Or say what should change")
    feedback.fill("Make it nicer")
    press(page, "Ask for another plan")
    expect(page.get_by_role("alert")).to_contain_text("“Make it nicer” cannot be followed")
    expect(page.get_by_role("alert")).not_to_contain_text("rumbo")
    expect(feedback).to_have_value("Make it nicer")

    feedback.fill("step 2: 4 days")
    press(page, "Ask for another plan")
    expect(page.locator(".editor > header")).to_contain_text("version 2")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(feedback).to_have_value("")


def test_refused_feedback_on_a_finished_run_is_kept_too(app, queued_server, open_page):
    run, page = app.plan("Open the depot", outline=STEPS, approve=True).run, open_page(queued_server)
    page.goto(f"/runs/{run}")
    page.locator("summary", has_text="Revise").click()
    page.get_by_label("What should change?").fill("Make it nicer")
    press(page, "Make the change")
    expect(page.get_by_role("alert")).to_contain_text("cannot be followed")
    expect(page.get_by_label("What should change?")).to_have_value("Make it nicer")


def test_edits_to_a_plans_steps_and_to_its_text_are_both_kept_and_a_contradiction_is_named(app, page):
    run = app.plan("Open the depot", outline=STEPS).run
    page.goto(f"/runs/{run}")
    parts(page).first.get_by_label("Days").fill("4")
    page.get_by_text("Edit it as text").click()
    text = page.get_by_label("The plan as text")
    shown = text.input_value()
    text.fill(shown.replace("3 days | after", "9 days | after"))
    press(page, "Check this text")
    expect(page.get_by_role("alert")).to_contain_text("“Get quotes” was changed one way in the steps")

    text.fill(shown.replace("5 days", "7 days"))
    come_back_to_the_tab(page)
    press(page, "Check my changes")
    expect(page.locator(".editor > header")).to_contain_text("version 2")
    assert [each.days for each in app.show_run(run).plan.steps] == [4, 1, 7]


def test_starting_a_report_again_keeps_its_documents_and_options_and_stays_off_the_web(app, page):
    docs = [store_upload(app, DOCUMENTS.items())]
    first = app.research("Harbour cranes", docs=docs, outline=["Cranes"], depth="quick").run
    app.cancel_run(first)
    page.goto(f"/runs/{first}")
    page.get_by_role("link", name="Start again").click()
    expect(page.get_by_label("dredging.md")).to_be_checked()
    expect(page.get_by_label("Search the web")).not_to_be_checked()
    expect(page.get_by_label("Depth")).to_have_value("quick")
    press(page, "Draft the plan")
    again = app.show_run(run_of(page))
    assert (again.web, [each.title for each in again.plan.sections]) == (False, ["Cranes"])


def test_a_private_question_whose_documents_are_not_at_hand_is_not_sent_to_the_web(app, server, open_page):
    first = app.research("Harbour cranes", docs=[store_upload(app, DOCUMENTS.items())]).run
    page = open_page(server, "Luis")
    page.goto(f"/research?again={first}")
    expect(page.get_by_label("Search the web")).not_to_be_checked()
    expect(page.get_by_text("documents are not yours")).to_be_visible()
    press(page, "Draft the plan")
    expect(page.get_by_role("alert")).to_contain_text("Add the documents, or tick")
    assert len(app.list_runs()) == 1


def test_starting_a_plan_again_keeps_its_steps_constraints_and_dates(app, page, clock):
    app.add_person("Ana")
    asked = {"constraints": ["Only Ana can sign"], "start": "2031-03-10", "deadline": "2031-04-30", "project": "Depot"}
    first = app.plan("Open the depot", outline=STEPS, **asked)
    app.cancel_run(first.run)
    page.goto(f"/runs/{first.run}")
    page.get_by_role("link", name="Start again").click()
    expect(page.get_by_label("Project", exact=True)).to_have_value("Depot")
    press(page, "Draft the plan")
    again = app.show_run(run_of(page)).plan
    assert again.steps == first.plan.steps
    assert {each.meaning for each in again.constraints} == {each.meaning for each in first.plan.constraints}
