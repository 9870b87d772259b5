import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from rumbo import Rumbo, RumboError
from tests.standins.scripted_author import kind_of, section
from tests.workflows.research.reading import asked, text, titles


def test_nothing_but_planning_is_spent_before_approval(model, research):
    outcome = research()

    run = outcome.json
    assert (outcome.status, run["status"], run["report"]) == (0, "awaiting_approval", None)
    assert [kind_of(each) for each in model.requests] == ["ReportPlan"]
    assert [each["research"] for each in run["plan"]["sections"]] == [False, True, True, False]
    assert run["estimate"]["calls"] > run["usage"]["calls"] == 1
    assert run["estimate"]["usd"] is None
    assert "error" not in run


def test_the_planner_sees_the_documents(model, research):
    research()

    assert "4.2 million euros" in model.requests[0].user
    assert "birds.md | Birds near the harbour" in model.requests[0].user


def test_a_known_model_is_priced_before_approval(model, research):
    run = research("--model", "anthropic:claude-sonnet-4-5").json

    assert run["estimate"]["usd"] > run["usage"]["usd"] > 0


def test_the_estimate_is_a_range_that_the_run_falls_in(model, research):
    run = research("--yes").json

    used, estimate = run["usage"]["input_tokens"] + run["usage"]["output_tokens"], run["estimate"]
    assert used == model.input_tokens + model.output_tokens
    assert estimate["low"]["tokens"] <= used <= estimate["high"]["tokens"]
    assert estimate["low"]["calls"] <= run["usage"]["calls"] <= estimate["high"]["calls"]
    assert estimate["low"]["tokens"] < estimate["tokens"] < estimate["high"]["tokens"]


def test_the_plan_says_what_it_takes_as_given_and_a_correction_reaches_the_writer(
    model, author, research, cli, tmp_path
):
    lists = {"points": ["The cost"], "facts": ["We have 18 ships", "Each is 90 m long"], "assumptions": ["Fuel is €2"]}
    author.on("ReportPlan")(lambda request: author.usual(request) | lists)

    plan = research(topic="The harbour works, for our 18 ships").json["plan"]

    assert (plan["points"], plan["facts"]) == (["The cost"], ["We have 18 ships"])
    assert plan["assumptions"] == ["Fuel is €2", "Each is 90 m long"]
    (tmp_path / "plan.json").write_text(json.dumps(plan | {"facts": ["We have 21 ships"]}))
    cli("runs", "approve", "last", "--plan", tmp_path / "plan.json")
    assert "The reader's facts: We have 21 ships" in asked(model, "Write")[0].user


def test_approval_from_another_folder_writes_the_file_first_asked_for(model, research, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = research("--out", "report.md").json
    assert not (tmp_path / "report.md").exists()
    monkeypatch.chdir("/")

    done = cli("runs", "approve", run["run"], "--json").json

    assert titles(done["report"]) == titles(run["plan"])
    assert "4.2 million euros" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_feedback_brings_a_new_plan_that_needs_approval_again(database, model, author, research, cli):
    run = research().json["run"]
    author.sections = [section("Terns", "terns nest")]

    revised = cli("runs", "revise", run, "Only the birds, please", "--json").json

    assert (revised["status"], revised["version"], titles(revised["plan"])) == ("awaiting_approval", 2, ["Terns"])
    assert "Only the birds" in model.requests[-1].user
    assert "Cranes: About Cranes. Queries: electric cranes" in model.requests[-1].user
    assert cli("runs", "approve", run, "--version", 1, "--json").json["error"]["code"] == "plan_changed"
    assert not asked(model, "Read")
    assert "900 pairs" in text(cli("runs", "approve", run, "--version", 2, "--json").json)


def test_two_approvals_at_once_write_the_report_once(database, model, docs):
    run = Rumbo().research("The harbour works", docs=[docs]).run

    def approve(_):
        try:
            return Rumbo().approve_run(run).status
        except RumboError as error:
            return error.code

    with ThreadPoolExecutor() as pool:
        outcomes = sorted(pool.map(approve, range(2)))

    assert outcomes in (["done", "not_awaiting_approval"], ["done", "run_busy"])
    assert len(asked(model, "Read", "Cranes")) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plan.json", json.dumps({"sections": [{"title": "Terns", "research": True}, {"title": "Dredging"}]})),
        ("run.json", json.dumps({"run": "x", "plan": {"sections": [{"title": "Terns"}, {"title": "Dredging"}]}})),
        ("list.json", json.dumps(["Terns", "Dredging"])),
        ("plan.toml", '[[sections]]\ntitle = "Terns"\n[[sections]]\ntitle = "Dredging"\n'),
        ("plan.txt", "Terns\nDredging\n"),
    ],
)
def test_an_edited_plan_is_the_one_written(model, research, cli, tmp_path, name, content):
    run = research().json["run"]
    (tmp_path / name).write_text(content)

    done = cli("runs", "approve", run, "--plan", tmp_path / name, "--json").json

    assert titles(done["plan"]) == titles(done["report"]) == ["Terns", "Dredging"]
    assert "terns" in text(done, "Terns")
    assert done["plan"]["sections"][1]["queries"] == ["dredging cost"]


@pytest.mark.parametrize("content", ["{", '{"sections": []}', '{"sections": [{"title": " "}]}', '{"sections": 3}', "7"])
def test_a_broken_edit_is_refused_and_the_plan_still_waits(model, research, cli, tmp_path, content):
    run = research().json["run"]
    (tmp_path / "plan.json").write_text(content)

    refusal = cli("runs", "approve", run, "--plan", tmp_path / "plan.json", "--json")

    assert (refusal.status, refusal.json["error"]["code"]) == (1, "bad_plan")
    assert cli("runs", "show", run, "--json").json["status"] == "awaiting_approval"


@pytest.mark.parametrize(
    "saved",
    [
        b"Terns\nCranes\nConclusi\xc3\xb3n\n",
        "\ufeff1. Terns\r\n\r\n2) Cranes  \r\n3. Conclusión".encode(),
        "## Terns\n- Cranes\n---\n  * Conclusión\n".encode("utf-16"),
        "Terns\nCranes\nConclusión\n".encode("cp1252"),
    ],
)
def test_an_outline_is_followed_exactly_whatever_the_planner_proposes(model, author, research, tmp_path, saved):
    author.sections = [section("Introduction"), section("Cranes", "cranes")]
    (tmp_path / "outline.txt").write_bytes(saved)

    run = research("--outline", tmp_path / "outline.txt", "--yes").json

    assert titles(run["plan"]) == titles(run["report"]) == ["Terns", "Cranes", "Conclusión"]
    assert [each["research"] for each in run["plan"]["sections"]] == [True, True, False]


def test_depth_bounds_the_number_of_researched_sections(model, author, research):
    author.sections = [section(f"Harbour part {number}", "harbour") for number in range(6)]

    assert sum(each["research"] for each in research("--depth", "quick").json["plan"]["sections"]) == 3
    assert sum(each["research"] for each in research("--depth", "deep").json["plan"]["sections"]) == 6


def test_a_cancelled_run_cannot_be_approved_or_resumed(research, cli):
    run = research().json["run"]

    assert cli("runs", "cancel", run, "--json").json["status"] == "cancelled"
    assert cli("runs", "approve", run, "--json").json["error"]["code"] == "not_awaiting_approval"
    assert cli("runs", "resume", run, "--json").json["error"]["code"] == "run_cancelled"


def test_resuming_does_not_approve(model, research, cli):
    run = research().json["run"]

    assert cli("runs", "resume", run, "--json").json["status"] == "awaiting_approval"
    assert len(model.requests) == 1


def test_a_plan_is_shown_with_its_lists_its_range_and_what_limits_or_a_small_model_will_do(
    model, author, cli, docs, monkeypatch
):
    lists = {"points": ["What it costs"], "facts": ["You have 5 million"], "assumptions": ["Prices hold"]}
    author.on("ReportPlan")(lambda request: author.usual(request) | lists)

    def shown(*more):
        result = cli("research", "The harbour works, with 5 million to spend", "--docs", docs, *more)
        return " ".join((result.out + result.err).split())

    usual, estimate = shown(), cli("runs", "show", "last", "--json").json["estimate"]
    assert "It will answer • What it costs It takes from you • You have 5 million It will assume" in usual
    assert f"Range: {estimate['low']['calls']}–{estimate['high']['calls']} calls" in usual
    assert ("limits" in usual, "treated as small" in usual) == (False, False)
    assert "may be cut short" in shown("--max-calls", estimate["calls"])
    assert "will be cut short" in shown("--max-calls", estimate["low"]["calls"])
    assert "will stop early" in shown("--max-calls", 2)
    monkeypatch.setenv("RUMBO_SMALL_MODEL", "true")
    assert "RUMBO_SMALL_MODEL=false" in shown()
