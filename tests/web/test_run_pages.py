"""Reports, plans and tables in Chromium, from the question to the board."""

import re

import pytest
from playwright.sync_api import expect

from rumbo.operations.documents.uploads import store_upload
from tests.project.fixtures import clock
from tests.standins.model_server import Reply
from tests.standins.scripted_author import kind_of
from tests.web.harbour import DOCUMENTS
from tests.web.pages_project import centre, drag, press, question, serious_violations, sheet, toast
from tests.web.pages_runs import choose_files, model, parts, run_of

__all__ = ["clock", "model"]
expect.set_options(timeout=30_000)

TOPIC = "Harbour dredging and cranes"


def research(app, **more):
    return app.research(TOPIC, docs=[store_upload(app, DOCUMENTS.items())], outline=["Dredging", "Cranes"], **more).run


def contracts(app, count):
    files = [(f"c{n}.md", f"# Contract {n}\n\nThe price is {n},000 euros a year.".encode()) for n in range(count)]
    return store_upload(app, files)


def dollars(page):
    return float(page.locator("[data-price] .amount").inner_text().lstrip("$"))


def test_a_question_becomes_a_report_then_tasks_that_can_be_dragged_and_undone(model, app, queued_server, open_page):
    app.add_person("María")
    app.add_person("Luis")
    page = open_page(queued_server)
    page.goto("/research")
    page.get_by_label("What do you want to know?").fill(TOPIC)
    choose_files(page, DOCUMENTS)
    expect(page.get_by_label("Search the web")).not_to_be_checked()
    faults = serious_violations(page)
    press(page, "Draft the plan")

    expect(parts(page)).to_have_count(3)
    amount = page.locator("[data-price] .amount")
    shown = amount.inner_text()
    press(parts(page).first, "Remove")
    expect(amount).not_to_have_text(shown)
    report, price = run_of(page), dollars(page)
    shown = amount.inner_text()
    press(page, "Add a section")
    page.keyboard.type("The contractor")
    expect(amount).not_to_have_text(shown)
    assert dollars(page) > price
    press(parts(page).nth(1), "Move up")
    faults += serious_violations(page)
    press(page, "Approve")

    expect(page.locator("[id^=section-] > h2")).to_have_text(["Cranes", "Dredging", "The contractor"])
    page.locator(".claim", has_text="4.2 million").first.press("Enter")
    proof = page.get_by_role("complementary", name="Evidence")
    expect(proof.locator("mark")).to_have_text("The dredging of the harbour channel will cost 4.2 million euros.")
    expect(proof).to_contain_text(re.compile(r"Checked.*dredging\.md", re.DOTALL))
    faults += serious_violations(page)

    page.get_by_role("link", name="Turn into tasks").click()
    page.get_by_label("What do you want to achieve?").fill("Get the harbour ready")
    press(page, "Draft the plan")
    parts(page).first.get_by_label("Days").fill("4")
    press(page, "Check my changes")
    expect(page.locator(".editor > header")).to_contain_text("version 2")
    assert app.show_run(run_of(page)).from_run == report
    faults += serious_violations(page)
    press(page, "Approve")
    press(page, "Make its tasks")
    expect(question(page)).to_contain_text("Install the chargers")
    assert app.list_tasks() == []
    press(question(page), "Apply")

    page.wait_for_url("**/project/board*")
    assert [(each.title, each.days) for each in app.list_tasks()] == [("Get quotes", 4), ("Install the chargers", 5)]
    doing = page.get_by_role("region", name="In progress", exact=True)
    drag(page, centre(page.locator(".ticket", has_text="Get quotes")), centre(doing))
    expect(doing).to_contain_text("Get quotes")
    press(toast(page), "Undo")
    expect(doing).not_to_contain_text("Get quotes")
    assert [each.status for each in app.list_tasks()] == ["pending", "pending"]
    assert faults == []


def test_a_double_click_approves_once_and_closing_the_browser_loses_nothing(model, app, queued_server, open_page):
    run, page, approvals = research(app), open_page(queued_server), []
    model.author.on("Read", "Cranes")(lambda request: model.go_on.wait(120) and None)
    page.on("request", lambda request: request.url.endswith("/approve") and approvals.append(request))
    page.goto(f"/runs/{run}")
    page.get_by_role("button", name="Approve").dblclick()
    expect(page.locator(".is-finished", has_text="Dredging")).to_contain_text("findings")
    expect(page.locator(".is-working")).to_contain_text("Cranes")
    expect(page.locator(".strand .title")).to_contain_text(["Plan", "Dredging", "Cranes", "Report"])
    assert (len(approvals), serious_violations(page)) == (1, [])
    page.context.close()

    model.go_on.set()
    assert queued_server.client().settled(run)["status"] == "done"
    page = open_page(queued_server)
    page.goto(f"/runs/{run}")
    expect(page.locator("article")).to_contain_text("65 tonnes")
    assert [kind_of(each) for each in model.requests].count("Read") == 2


def test_an_edit_outlasts_a_refresh_and_a_plan_that_changed_meanwhile_is_not_approved(model, app, page):
    run = research(app)
    page.goto(f"/runs/{run}")
    price, titles = dollars(page), page.get_by_label("Section title")
    drag(page, centre(page.locator(".grip").first), centre(page.get_by_role("button", name="Add a section")))
    expect(titles.first).to_have_value("Cranes")
    press(parts(page).first, "Remove")
    page.evaluate("import('/static/scripts/content.js').then(content => content.refresh())")
    expect(titles).to_have_value("Dredging")
    expect(page.locator("[data-price] .amount")).not_to_have_text(f"${price}")

    app.revise_run(run, "Be brief")
    press(page, "Approve")
    expect(toast(page)).to_contain_text("The plan is at version 2")
    expect(titles).to_have_count(2)
    assert app.show_run(run).status == "awaiting_approval"
    press(page, "Cancel the run")
    press(question(page), "Cancel the run")
    expect(page.get_by_role("heading", name="This run was cancelled")).to_be_visible()
    page.get_by_role("link", name="Start again").click()
    expect(page.get_by_label("What do you want to know?")).to_have_value(app.show_run(run).topic)


def test_a_stopped_run_resumes_with_a_higher_limit_then_downloads_and_shows_its_trace(model, app, page):
    run = research(app, approve=True, max_calls=2)
    page.goto(f"/runs/{run}")
    assert int(page.get_by_label("Limit in calls").input_value()) > 2
    faults = serious_violations(page)
    press(page, "Resume with these limits")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()
    assert "65 tonnes" in download.value.path().read_text()

    page.get_by_role("link", name="Runs").first.click()
    faults += serious_violations(page)
    page.get_by_role("row", name=TOPIC).get_by_role("link", name="$").click()
    expect(page.locator(".run-list tbody tr")).to_have_count(len(model.requests))
    page.get_by_role("link", name="read: Cranes").click()
    expect(sheet(page)).to_contain_text("Each of the cranes lifts up to 65 tonnes.")
    assert faults + serious_violations(page) == []


def test_with_no_model_earlier_documents_give_a_brief_that_can_be_revised(app, page):
    research(app)
    page.goto("/research")
    expect(page.get_by_text("No model is set")).to_be_visible()
    page.get_by_label("What do you want to know?").fill("Electric cranes")
    page.get_by_label("dredging.md").check()
    page.get_by_text("Options").click()
    page.get_by_label("Your own sections").fill("Cranes\nDredging\n")
    press(page, "Draft the plan")
    expect(page.locator("[data-price]")).to_contain_text("Free")
    press(page, "Approve")
    page.locator("summary", has_text="Revise").click()
    page.get_by_label("What should change?").fill("Remove the section Dredging")
    press(page, "Make the change")
    expect(page.locator("article")).to_contain_text("Version 2")
    expect(page.locator("[id^=section-] > h2")).to_have_text(["Cranes"])


def test_your_own_steps_keep_their_links_when_moved_and_show_what_fails(app, page, clock):
    page.goto("/research?kind=plan")
    page.get_by_label("What do you want to achieve?").fill("Open the depot")
    page.get_by_label("Your steps").fill(
        "Get quotes (3 days)\nSign (1 day)\nInstall (5 days)\nPaint (1 day, after: none)"
    )
    page.get_by_label("Deadline").fill("2031-03-05")
    press(page, "Draft the plan")
    expect(page.locator(".notice.bad")).to_contain_text("What fails the review")
    expect(page.get_by_role("region", name="Constraints")).to_contain_text("broken")
    press(parts(page).nth(1), "Remove")
    press(parts(page).nth(2), "Move up")
    press(page, "Check my changes")
    expect(page.locator(".editor > header")).to_contain_text("version 2")
    steps = app.show_run(run_of(page)).plan.steps
    assert [(each.goal, each.after) for each in steps] == [("Get quotes", ()), ("Paint", ()), ("Install", (1,))]


def test_your_own_steps_may_come_in_a_file(app, page):
    page.goto("/research?kind=plan")
    page.get_by_label("What do you want to achieve?").fill("Open the depot")
    press(page, "Draft the plan")
    expect(page.get_by_role("alert")).to_contain_text("choose a file")
    table = {"name": "steps.csv", "mimeType": "text/csv", "buffer": "Tarea;Días\nDiseño;2\nObra;3\n".encode("cp1252")}
    page.get_by_label("Or a file").set_input_files(table)
    press(page, "Draft the plan")
    expect(parts(page)).to_have_count(2)
    assert [(each.goal, each.days) for each in app.show_run(run_of(page)).plan.steps] == [("Diseño", 2), ("Obra", 3)]


def test_a_batch_shows_its_trial_then_a_paged_table_whose_failed_item_can_be_retried(model, app, page):
    refusals = [Reply("no", status=400)]
    model.clerk.on("Row", "Contract 7\n")(lambda request: refusals[0] if refusals else None)
    run = app.batch("Review the contracts", docs=[contracts(app, 53)]).run
    page.goto(f"/runs/{run}")
    expect(page.get_by_role("heading", name="A trial on 3 of 53 documents")).to_be_visible()
    price = page.locator("[data-price] .amount").inner_text()
    press(parts(page).last, "Remove")
    expect(page.locator("[data-price] .amount")).not_to_have_text(price)
    faults = serious_violations(page)
    press(page, "Approve")

    rows = page.locator(".cells tbody tr")
    expect(rows).to_have_count(50)
    expect(page.locator(".cells thead th")).to_have_text(["Item", "Price extracted"])
    page.get_by_role("link", name="Next").click()
    expect(rows).to_have_count(3)
    expect(rows.last.locator("q")).to_have_text("The price is 52,000 euros a year.")
    page.get_by_label("Only rows to look at").check()
    expect(rows).to_have_text([re.compile(r"c7\.md\s+failed")])
    assert faults + serious_violations(page) == []
    refusals.clear()
    press(rows, "Retry")
    expect(rows).to_have_text(["No row matches."])
    assert app.show_run(run).table.failed == []


@pytest.mark.parametrize(("role", "steers"), [("owner", True), ("member", False), ("viewer", False)])
def test_another_persons_run_can_be_read_but_only_an_owner_steers_it_and_nobody_gets_its_upload(server, role, steers):
    starter = server.client("Ana")
    run = starter.call("research", topic=TOPIC, docs=[starter.upload(DOCUMENTS)]).json()["run"]
    other = server.client("Luis", role)
    shown = other.get(f"/runs/{run}").text
    assert TOPIC in shown
    assert ("data-approves" in shown) == steers
    assert "upload:" in starter.get("/research").text
    assert "upload:" not in other.get("/research").text + shown


def test_a_dropped_table_is_gone_through_with_no_model_and_a_refusal_keeps_the_form(page):
    page.goto("/research?kind=batch")
    page.get_by_label("What should be done").fill("List the cities")
    page.get_by_label("Columns, one a line").fill("City\n")
    press(page, "Try a few")
    expect(page.get_by_role("alert")).to_contain_text("Add the documents")
    dropped = page.evaluate_handle(
        "text => { const all = new DataTransfer(); all.items.add(new File([text], 'ports.csv')); return all; }",
        "Port,City\nNorth,Vigo\nSouth,Cádiz\n",
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("list", name="Chosen files")).to_have_text("ports.csv")
    press(page, "Try a few")
    press(page, "Approve")
    expect(page.get_by_role("region", name="Table").locator("td")).to_contain_text(["Vigo", "Cádiz"])


def test_a_plans_lists_are_corrected_and_its_report_answers_a_question_with_proof(model, app, page):
    lists = {"points": ["What it costs"], "facts": ["You have 5 million"], "assumptions": ["Prices hold"]}
    model.author.on("ReportPlan")(lambda request: model.author.usual(request) | lists)
    run = app.research(f"{TOPIC}, with 5 million", docs=[store_upload(app, DOCUMENTS.items())]).run
    page.goto(f"/runs/{run}")
    expect(page.locator("[data-range]")).to_contain_text("Between $")
    page.get_by_label("It takes from you").first.fill("You have 6 million")
    page.get_by_label("It will answer").last.fill("How long it takes")
    expect(page.get_by_label("It will answer")).to_have_count(3)
    page.get_by_label("It will assume").first.fill("")
    faults = serious_violations(page)
    press(page, "Approve")

    for question_, words in (("How long will the contractor take?", "seven months"), ("How many tonnes?", "65 tonnes")):
        page.get_by_label("Ask a follow-up question").fill(question_)
        press(page, "Get the answer")
        page.locator(".follow-up", has_text=question_).locator(".claim", has_text=words).click()
        expect(page.get_by_role("complementary", name="Evidence").locator("mark")).to_contain_text(words)
    expect(page.get_by_label("Ask a follow-up question")).to_be_empty()
    page.locator(".claim", has_text="4.2 million").first.click()
    expect(page.get_by_role("complementary", name="Evidence")).to_contain_text("dredging.md")
    plan = app.show_run(run).plan
    assert (plan.points[1:], plan.facts, plan.assumptions) == (("How long it takes",), ("You have 6 million",), ())
    assert faults + serious_violations(page) == []
