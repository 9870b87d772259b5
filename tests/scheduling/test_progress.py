"""Baselines, and the progress report through each interface."""

import json
from datetime import date

import pytest
from playwright.sync_api import expect

from rumbo import Rumbo, RumboError
from rumbo.report.progress import as_report
from tests.databases import database
from tests.project.fixtures import clock
from tests.report.reading import seen
from tests.standins.model_server import ModelServer, Reply
from tests.tools.conftest import Model
from tests.web.conftest import browser, open_page, server

__all__ = ["browser", "clock", "database", "open_page", "server"]


def fill(app, clock):
    """Wiring and then Testing, from 3 to 12 March. On the 5th, Wiring grows by two days."""
    clock("2031-03-03T10:00+01:00")
    app.add_person("Ana", rate=37)
    app.add_person("Luis", rate=20)
    app.add_task("Wiring", days=5, assignee=["Ana"], project="Shop", status="in_progress")
    app.add_task("Testing", days=3, assignee=["Luis"], after=["Wiring"], project="Shop")
    app.save_baseline("Kick-off")
    clock("2031-03-05T10:00+01:00")
    return app.edit_task("Wiring", days=7, yes=True).id


@pytest.fixture
def slipped(app, clock):
    return fill(app, clock)


def refusal(call, *values, **keywords):
    with pytest.raises(RumboError) as raised:
        call(*values, **keywords)
    return raised.value.code


def lines(report, part):
    return [each.line for found in report.parts if found.id == part for each in found.statements]


def test_a_baseline_stays_as_saved_through_edits_and_a_restore(database, clock, tmp_path):
    app = Rumbo()
    fill(app, clock)
    assert refusal(app.save_baseline, "KICK-OFF") == "duplicate_name"
    app.back_up(tmp_path / "copy.zip")
    app.remove_baseline("kick-off")
    app.remove_task("Testing", yes=True)
    assert app.list_baselines() == []
    app.restore(tmp_path / "copy.zip", yes=True)
    assert [(each.name, each.finish) for each in app.list_baselines()] == [("Kick-off", date(2031, 3, 12))]
    report = app.progress()
    assert (report.finish_before, report.finish, report.causes[0].days) == (date(2031, 3, 12), date(2031, 3, 14), 2)
    app.close()


def test_new_public_holidays_leave_the_baseline_alone_and_are_a_cause(clock):
    clock("2031-04-28T10:00+02:00")
    app = Rumbo(country="none")
    app.add_task("Wiring", days=4)
    app.save_baseline("Kick-off")
    report = Rumbo(country="ES").progress()
    assert report.finish_before == date(2031, 5, 1)
    assert [(each.days, each.kind) for each in report.causes] == [(1, "basis")]


def test_bad_names_and_days_are_refused(app, clock):
    assert refusal(app.save_baseline, "Empty") == "nothing_to_save"
    assert lines(app.progress(), "headline") == ["When: No task has dates yet."]
    fill(app, clock)
    assert {refusal(app.save_baseline, name) for name in ("", "none", "x" * 101)} == {"bad_value"}
    assert refusal(app.remove_baseline, "Other") == refusal(app.progress, since="Kickof") == "unknown_baseline"
    assert refusal(app.progress, since="2031-04-01") == "bad_value"


def test_applying_a_plan_keeps_a_baseline_which_an_undo_sets_aside(app, clock):
    run = app.plan("Move", outline=["Pack (2d)", "Label (1d)"], project="Depot", approve=True)
    with pytest.raises(RumboError) as preview:
        app.apply_run(run.run)
    assert app.list_baselines() == []
    app.confirm(preview.value.details["id"])
    app.apply_run(run.run, yes=True)
    app.edit_task("Pack", days=3, yes=True)
    assert [(each.name, each.project) for each in app.list_baselines()] == [("Depot 2031-02-28", "Depot")]
    assert app.progress().baseline == "Depot 2031-02-28"
    app.undo(yes=True)
    app.undo(yes=True)
    assert app.progress().baseline is None


def test_with_no_baseline_it_goes_back_a_week_or_to_the_first_day(app, slipped, clock):
    app.remove_baseline("Kick-off")
    assert [(each.since, each.finish_before) for each in (app.progress(), app.progress(since="Tuesday"))] == [
        (date(2031, 3, 3), date(2031, 3, 12)),
        (date(2031, 3, 4), date(2031, 3, 12)),
    ]
    clock("2031-03-13T10:00+01:00")
    assert (app.progress().since, app.progress().finish_before) == (date(2031, 3, 6), date(2031, 3, 14))


def test_the_chart_draws_the_baseline_under_what_moved(app, slipped, cli):
    assert (
        app.gantt().baseline.bars["t-2"].finish == app.gantt(baseline="yesterday").baseline.finish == date(2031, 3, 12)
    )
    assert app.gantt(baseline="none").baseline is None
    assert sum(line.strip().startswith("▔") and not line.strip("▔ ") for line in cli("gantt").out.splitlines()) == 2


def test_the_command_gives_the_dates_causes_and_costs_and_writes_each_format(slipped, cli, tmp_path):
    shown = cli("progress", "--json", "--out", tmp_path / "progress.md").json
    assert [shown[key] for key in ("finish_before", "finish", "cost_before", "cost")] == [
        "2031-03-12",
        "2031-03-14",
        1960,
        2552,
    ]
    assert [(each["days"], each["changes"]) for each in shown["causes"]] == [(2, [slipped])]
    assert "days: 5 → 7" in (tmp_path / "progress.md").read_text()
    assert "2 days because the estimate of “Wiring” changed" in cli("progress", "--out", tmp_path / "progress.md").out


@pytest.mark.parametrize("suffix", [".html", ".pdf", ".docx"])
def test_a_file_has_each_cause_and_the_change_behind_it(app, slipped, tmp_path, suffix):
    text = seen(as_report(app.with_settings(lang="es").progress()), tmp_path, suffix)
    assert "Cambió la estimación de «Wiring»" in text
    assert "días: 5 → 7" in text


def test_it_tells_what_was_done_what_waits_and_what_changed_for_one_person(app, slipped):
    app.add_task("Sign", days=1, assignee=["Luis"], status="blocked", due="2031-03-04", force=True, yes=True)
    app.finish_task(app.add_task("Order", days=1).task.id, yes=True)
    assert refusal(app.edit_task, "Wiring", days=20) == "needs_confirmation"
    app.plan("Move", outline=["Pack (2d)", "Label (1d)"])
    report = app.progress()
    assert lines(report, "done") == ["“Order” was finished on 5 March."]
    assert [line.split("”")[0] for line in lines(report, "decisions")] == ["“Sign", "“Move", "A change to “Wiring"]
    assert lines(report, "at_risk") == ["“Sign” (Luis) was due on 4 March, and would end on 5 March."]
    assert lines(app.progress(person="Luis"), "person") == ["“Testing” now ends on 14 March, 2 days later."]


def test_a_member_reads_no_cost_nor_a_private_event_nor_removes_anothers_baseline(app, slipped, server, tmp_path):
    app.edit_person("Ana", rate=41)
    event = {"title": "Surgery", "start": "2031-03-13", "all_day": True, "participants": ["Luis"], "private": True}
    (tmp_path / "own.json").write_text(json.dumps({"events": [event]}))
    with pytest.raises(RumboError, match="preview"):
        app.import_file(tmp_path / "own.json", yes=False)
    waiting = str(app.progress())
    assert ("was previewed" in waiting, "Surgery" in waiting) == (True, False)
    app.import_file(tmp_path / "own.json")
    own = str(app.progress())  # Even its owner's report is for passing on.
    assert ("A commitment keeps Luis from the work: on 13 March." in own, "Surgery" in own) == (True, False)
    member = server.client("Eva")
    answer = member.call("progress")
    assert (answer.json()["cost"], answer.json()["cost_before"], len(answer.json()["causes"])) == (None, None, 2)
    for text in (
        answer.text,
        member.get("/project/progress").text,
        member.get("/api/downloads/progress?format=md").text,
    ):
        assert "Wiring" in text
        assert not [word for word in ("Surgery", "forecast cost", "rate:") if word in text]
    assert member.call("baseline remove", name="Kick-off").status_code == 403


SENTENCES = ["It now ends on 14 March 2031, as Wiring grew.", "That is 9 days late.", "Ana is to blame."]


def answer(request):
    if "sentences" in request.schema["properties"]:
        return {"sentences": [{"text": text, "facts": ["F1", "F3"]} for text in SENTENCES]}
    return {"faults": [], "s1": "supported", "s2": "not_stated"}


@pytest.fixture
def model(monkeypatch):
    with ModelServer(answer) as served:
        for name, value in (served.environment | {"RUMBO_MODEL": "openai:stand-in"}).items():
            monkeypatch.setenv(name, value)
        yield served


def test_a_models_summary_keeps_only_the_sentences_that_pass_the_check(model, slipped):
    report = Rumbo().progress()
    assert (lines(report, "summary"), report.parts[1].statements[0].changes) == (SENTENCES[:1], (slipped,))
    assert (report.usage.calls, "left out: 2" in report.notes[0]) == (2, True)


def test_a_malformed_answer_is_told_in_a_plain_sentence_of_the_readers_language(model, slipped, tmp_path):
    model.answer = lambda request: {"sentences": 3, "changes": 3}
    told = "openai:stand-in no respondió con el formato pedido. Vuelve a intentarlo o elige otro modelo."
    assert Rumbo(lang="es").progress().notes == (f"Va sin resumen. {told}",)
    (tmp_path / "notes.md").write_text("Wiring is done.")
    with pytest.raises(RumboError) as raised:
        Rumbo(lang="es").minutes(tmp_path / "notes.md")
    assert (raised.value.message, "Input should be" in raised.value.details["problem"]) == (told, True)


def test_the_report_is_whole_when_the_model_fails_or_is_out_of_budget(model, slipped):
    whole = Rumbo().progress(model="none").parts
    assert (Rumbo(max_tokens=10).progress().parts, model.requests) == (whole, [])
    model.answer = lambda request: Reply(status=400)
    report = Rumbo().progress()
    assert (report.parts, "no summary" in report.notes[0]) == (whole, True)


def test_a_model_that_asks_for_the_report_is_given_it_with_no_second_call(model, slipped):
    result = Model(Rumbo())("progress", since="Kick-off")
    assert ([each["days"] for each in result.data["causes"]], model.requests) == ([2], [])


def test_the_page_leads_to_each_change_and_spends_only_when_asked(model, slipped, server, open_page):
    page = open_page(server)
    page.goto("/project/progress")
    expect(page.get_by_role("region", name="In short")).to_contain_text("2 days later than in “Kick-off”")
    assert model.requests == []
    page.get_by_role("button", name="Sum it up").click()
    expect(page.locator("#summary")).to_contain_text(SENTENCES[0])
    page.get_by_label("Name of the baseline").fill("Second")
    page.get_by_role("button", name="Save the baseline").click()
    expect(page.get_by_role("region", name="In short")).to_contain_text("Nothing has moved the finish")
    page.get_by_label("Since a baseline or a day").fill("Kick-off")
    page.keyboard.press("Enter")
    page.locator(f"#causes a[href='/changes/{slipped}']").click()
    expect(page.get_by_role("dialog")).to_contain_text("days: 5 → 7")
