"""Minutes dropped on the assistant, in Chromium, and who may read their lines afterwards."""

from playwright.sync_api import expect

from tests.project.fixtures import clock
from tests.project.minutes import NOTES, reader, says
from tests.web.pages_project import press, question, task, toast
from tests.web.pages_runs import open_assistant

__all__ = ["clock", "reader"]
expect.set_options(timeout=30_000)

DROPPED = """text => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([text], "notes.md"));
  return transfer;
}"""


def test_dropped_minutes_are_previewed_with_their_lines_and_a_question_is_answered(reader, app, clock, page):
    clock("2031-03-12T10:00+01:00")
    for name in ("Ana Soto", "Ana Ferrer"):
        app.add_person(name)
    app.add_task("Paint")
    app.add_task("Lease")
    reader.changes = [says("paint", "owner", "t-1", "Ana Ferrer"), says("lease", "finished", "t-2", "Friday")]
    page.goto("/research")
    panel = open_assistant(page)
    expect(panel.locator("textarea")).to_be_visible()

    text = NOTES.replace("The lease", "The <b>lease</b>".replace("<", "\\<"))
    panel.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(DROPPED, text)})

    expect(question(page).locator("q")).to_have_text("The <b>lease</b> was signed on Friday.")
    expect(question(page)).to_contain_text("Which Ana")
    question(page).get_by_label("Your answers").fill("Ferrer")
    press(question(page), "Answer and read again")
    expect(question(page)).to_contain_text("Ana Ferrer")
    expect(question(page).locator("q")).to_have_count(2)
    assert task(app, "Paint").assignees == []
    press(question(page), "Apply")
    expect(toast(page)).to_contain_text("Saved")
    assert (task(app, "Paint").assignees, app.list_previews()) == (["Ana Ferrer"], [])
    assert page.locator(".files .chip").count() == 0


def test_minutes_can_be_chosen_where_nothing_can_be_dropped(reader, app, clock, page):
    clock("2031-03-12T10:00+01:00")
    app.add_task("Lease")
    reader.changes = [says("lease", "finished", "t-1", "Friday")]
    page.goto("/")
    with page.expect_file_chooser() as chooser:
        press(open_assistant(page), "Choose meeting notes…")
    chooser.value.set_files({"name": "notes.md", "mimeType": "text/markdown", "buffer": NOTES.encode()})
    expect(question(page).locator("q")).to_contain_text("The lease was signed")


def test_a_question_is_beside_its_answer_and_an_accepted_warning_is_not_repeated(reader, app, clock, page):
    clock("2031-03-12T10:00+01:00")
    app.add_person("Luis")
    app.add_task("Paint")
    app.add_event("Review", when="2031-03-18 10:00", people=["Luis"])
    reader.changes = [says("paint", "owner", "t-1", "Fermín"), says("off", "away", "Luis", "17 to 19 March")]
    page.goto("/")
    panel = open_assistant(page)
    expect(panel.locator("textarea")).to_be_visible()
    panel.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(DROPPED, NOTES)})
    expect(question(page).locator(".notice:has(+ textarea)")).to_contain_text("Fermín")
    expect(question(page).locator(".notice.warn")).to_contain_text("Review")
    expect(question(page)).to_contain_text("Mon 17 Mar – Wed 19 Mar")
    press(question(page), "Apply")
    expect(toast(page)).to_contain_text("Changed “Luis”")
    expect(toast(page)).not_to_contain_text("Review")


def test_only_who_gave_the_minutes_reads_their_lines_in_the_history(reader, app, clock, server):
    clock("2031-03-12T10:00+01:00")
    app.add_person("Luis")
    reader.changes = [says("off", "away", "Luis", "17 to 19 March")]
    eva, notes = server.client("Eva"), NOTES.replace("is off", "is off for surgery").encode()
    waiting = eva.call("minutes", file=eva.upload({"notes.md": notes})).json()["error"]["id"]

    assert "surgery" not in server.client("Luis").call("preview show", id=waiting).text
    assert "surgery" in eva.call("confirm", id=waiting).text

    assert ["surgery" in each.call("history").text for each in (eva, server.client())] == [True, False]
