"""The assistant's panel, the other things that wait for a yes, and hostile text on all these pages, in Chromium."""

from playwright.sync_api import expect

from rumbo.mcp.calls import leave_waiting
from rumbo.operations.documents.uploads import store_upload
from rumbo.operations.runs.user_workflows import run_workflow
from rumbo.tools.tool import Call
from tests.project.fixtures import clock
from tests.standins.model_server import Reply, ToolCall
from tests.standins.scripted_author import section
from tests.web.pages_project import HOSTILE, plan, press, question, serious_violations, sheet
from tests.web.pages_runs import model, open_assistant, tell
from tests.workflows.planning.scripted_planner import step

__all__ = ["clock", "model", "plan"]
expect.set_options(timeout=30_000)


def titles(app):
    return [each.title for each in app.list_tasks()]


def newsletter(flow, text):
    return {"sent": bool(flow.approve("Send the newsletter?", {"text": text}))}


def test_a_removal_waits_as_a_card_then_refreshes_the_page_and_can_be_undone(model, plan, queued_server, open_page):
    model.replies = [ToolCall("task_remove", {"task": "Docs"}), "That takes Docs off the plan."]
    page = open_page(queued_server)
    page.goto("/project/list")
    panel, listed = open_assistant(page), page.get_by_role("main").get_by_role("link", name="Docs")
    tell(page, "Remove the task Docs")
    card = panel.get_by_role("region", name="Waiting for your approval")
    expect(card.get_by_role("listitem")).to_contain_text("Docs")
    expect(card).to_contain_text("remove")
    assert "Docs" in titles(plan)
    faults = serious_violations(page)

    card.get_by_role("button", name="Approve").dblclick()
    expect(listed).to_have_count(0)
    assert "Docs" not in titles(plan)
    press(panel.get_by_role("region", name="Changes"), "Undo")
    expect(listed).to_have_count(1)
    expect(panel.get_by_role("region", name="Changes")).to_contain_text("Undone")

    model.replies = [ToolCall("task_remove", {"task": "Ship"}), "That takes Ship off the plan."]
    tell(page, "Remove the task Ship")
    press(card, "Refuse")
    expect(panel).to_contain_text("This request was cancelled.")
    assert (sorted(titles(plan)), faults) == (["Build", "Design", "Docs", "Ship"], [])


def test_an_answer_streams_across_pages_and_a_conversation_can_be_taken_up_again(model, app, queued_server, open_page):
    model.replies = [Reply("Nothing is late, and the week ahead looks calm.", midway=lambda: model.go_on.wait(120))]
    page = open_page(queued_server)
    page.goto("/")
    panel = open_assistant(page)
    tell(page, "What is late?")
    expect(panel.locator("[data-running] .answer")).to_contain_text("Noth")
    page.goto("/runs")
    expect(panel.locator("[data-running] .answer")).not_to_contain_text("calm")
    model.go_on.set()
    expect(panel.locator(".reply:not([data-running])")).to_contain_text("looks calm.")

    press(panel, "New conversation")
    expect(panel).to_contain_text("What do you need?")
    panel.get_by_role("link", name="Earlier conversations").click()
    press(sheet(page), "What is late?")
    expect(panel).to_contain_text("looks calm.")
    tell(page, "Thanks")
    expect(panel.locator(".reply:not([data-running])")).to_have_count(2)
    assert [each.length for each in app.list_conversations()] == [2]


def test_with_no_model_the_panel_says_so_and_memories_can_be_edited_and_forgotten(app, page):
    app.add_memory("The mill closes in August")
    page.goto("/runs")
    panel = open_assistant(page)
    expect(panel.get_by_role("link", name="Choose a model")).to_be_visible()
    expect(panel.get_by_label("Message to the assistant")).to_be_hidden()
    panel.get_by_role("link", name="Memory").click()
    sheet(page).get_by_text("Edit", exact=True).click()
    sheet(page).get_by_label("Text", exact=True).fill("The mill closes in July")
    assert serious_violations(page) == []
    press(sheet(page), "Save")
    expect(sheet(page).locator("li .prose")).to_have_text("The mill closes in July")
    press(sheet(page), "Forget")
    press(question(page), "Forget")
    expect(sheet(page)).to_contain_text("Nothing yet")
    assert app.list_memories() == []


def test_an_agents_call_and_a_workflows_question_are_answered_from_today(app, page):
    call = Call(tool="task_add", arguments={"title": "Order flour"}, id="1")
    waiting = leave_waiting(app, call, ["A hook asks for it."], "session", False)
    flow = run_workflow(app, newsletter, "We open in spring.").run
    for run, shown in ((flow, "We open in spring."), (waiting, "A hook asks for it.")):
        page.goto("/")
        page.locator(f"a[href='/runs/{run}']").click()
        expect(page.get_by_role("main")).to_contain_text(shown)
        assert serious_violations(page) == []
        press(page, "Approve")
        expect(page.locator(".run-heading .badge")).to_have_text("Done")
    assert app.show_run(flow).result == {"sent": True}


def test_script_in_a_topic_a_file_name_a_source_or_an_answer_stays_text(model, app, server, open_page):
    text = f"# Cranes\n\nThe price is 9,000 euros for cranes called `</script></textarea>{HOSTILE}` in all."
    docs = [store_upload(app, [(f"{HOSTILE}.txt", text.encode())])]
    model.author.sections = [section(f"</textarea>{HOSTILE}", f"cranes {HOSTILE}")]
    model.planner.plans = [[step(f"</textarea>{HOSTILE}", reason=HOSTILE), step("Second", after=[1])]]
    model.clerk.columns = [
        model.clerk.columns[0] | {"description": HOSTILE},
        model.clerk.columns[1] | {"name": HOSTILE},
    ]
    model.replies = [ToolCall("task_add", {"title": HOSTILE}), HOSTILE]
    turn = app.ask(HOSTILE)
    app.add_memory(HOSTILE)
    runs = [turn.run, run_workflow(app, newsletter, HOSTILE).run, app.plan(HOSTILE).run]
    runs += [app.batch(HOSTILE, docs=docs, approve=each).run for each in (False, True)]
    runs += [app.research(HOSTILE, docs=docs, approve=each).run for each in (False, True)]
    page = open_page(server, bypass_csp=True, viewport={"width": 390, "height": 800})

    def stays_text(scope="main"):
        shown = page.locator(scope).evaluate("all => all.textContent")
        assert "<script>window.ran=1</script>" in shown, page.url
        assert page.evaluate("[window.ran, document.querySelector('img[src=x]')]") == [None, None], page.url
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    others = ["/research", "/runs", "/assistant/memory", "/assistant/conversations"]
    for address in (*others, f"/runs/{runs[-1]}/trace", f"/runs/{runs[-1]}/call", *(f"/runs/{run}" for run in runs)):
        page.goto(address)
        stays_text()
    page.locator(".claim").first.click()
    stays_text("#passages")
    page.goto(f"/runs/{turn.run}")
    press(page, "Open the conversation")
    expect(page.locator(".turns .answer")).to_have_text(HOSTILE)
    stays_text(".turns")


def test_a_card_and_the_history_show_a_change_whole_with_titles_for_ids(model, plan, page):
    terms = "The supplier delivers to the back door before nine. " * 4
    plan.edit_task("Docs", description=f"{terms}Pay to account 111.")
    new = {"title": "Print", "priority": 1, "description": "On card", "tags": ["shop"], "after": ["t-2"]}
    model.replies = [
        ToolCall("task_edit", {"task": "Docs", "description": f"{terms}Pay to account 999."}),
        ToolCall("task_add", new),
        ToolCall("event_add", {"title": "Proofs", "when": "2031-03-12 10:00", "place": "Room 4", "tasks": ["t-1"]}),
        ToolCall("event_remove", {"event": "Review"}),
        "That takes Review off.",
    ]
    page.goto("/project/history")
    panel = open_assistant(page)
    tell(page, "Tidy up")
    card = panel.get_by_role("region", name="Waiting for your approval")
    expect(card).to_be_visible()
    shown = ["account 111.", "account 999.", "priority: 1", "On card", "tags: shop", "after: Build", "place: Room 4"]
    assert [each for each in [*shown, "tasks: Design"] if each not in card.inner_text()] == []
    press(card, "Approve")
    latest = page.locator(".history > li", has_text="Assistant")
    expect(latest).to_be_visible()
    assert [each for each in shown if each not in latest.inner_text()] == []

    saved = panel.get_by_role("region", name="Changes")
    press(saved, "Undo")
    expect(saved).to_contain_text("Undone")
    press(page.locator(".toast"), "Redo")
    expect(saved).to_contain_text("Saved")


def test_an_answers_markdown_is_drawn_with_titles_for_ids_and_nothing_to_fetch_or_click(model, plan, page):
    model.replies = [
        "**Two** matter:\n\n- Design (t-1)\n- `t-2`, after it\n- t-3: Ship\n\n| A | B |\n|:-|-:|\n| 1 | 2 |\n\n"
        "[See](/sign-out) ![a chart](/static/mark.svg) <b>bold</b>"
    ]
    page.goto("/")
    answer = open_assistant(page).locator(".answer")
    tell(page, "What matters?")
    expect(answer.locator("strong")).to_have_text("Two")
    expect(answer.locator("li")).to_have_text(["Design", "“Build”, after it", "Ship"])
    expect(answer.locator("p").last).to_have_text("See (/sign-out) a chart <b>bold</b>")
    assert (answer.locator("td").count(), answer.locator("a, img").count()) == (2, 0)


def test_a_long_card_leaves_the_models_question_in_view_on_a_phone(model, plan, server, open_page):
    long_task = ToolCall("task_add", {"title": "Print", "description": "One line.\n" * 60})
    model.replies = [long_task, ToolCall("task_remove", {"task": "Docs"}), "Shall I tell María?"]
    page = open_page(server, viewport={"width": 390, "height": 800})
    page.goto("/")
    panel = open_assistant(page)
    tell(page, "Tidy up")
    expect(panel.locator(".answer").get_by_text("Shall I tell María?")).to_be_in_viewport(ratio=1)
    expect(panel.get_by_role("button", name="Approve")).not_to_be_in_viewport()
