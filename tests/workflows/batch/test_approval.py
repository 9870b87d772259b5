import json

import pytest

from rumbo.cli.screen import Screen
from tests.standins.model_server import Reply
from tests.standins.scripted_clerk import CARD, PRICE


def test_three_items_are_tried_and_priced_before_approval_and_not_paid_again(
    database, batch, model, clerk, cli, column
):
    clerk.remarks = [{"rows": ["R6"], "text": "c6.md is the dearest."}]
    waiting = batch("--model", "openai:gpt-4o-mini")

    assert waiting["status"] == "awaiting_approval"
    assert [row["item"] for row in waiting["trial"]] == ["c1.md", "c3.md", "c6.md"]
    assert (waiting["scope"]["items"], len(model.asked())) == (6, 3)

    run = cli("runs", "approve", "last", "--json").json

    assert column(run, "Price") == [f"{n},000 euros" for n in range(1, 7)]
    assert column(run, "Price", "locator") == ["Fees"] * 6
    assert column(run, "Risk", "status") == ["judged"] * 6
    assert len(model.asked()) == 6
    assert waiting["estimate"]["calls"] == run["usage"]["calls"]
    assert waiting["estimate"]["usd"] == pytest.approx(run["usage"]["usd"], rel=0.4)


def test_named_columns_keep_their_names_whatever_the_model_calls_them(batch, model, clerk):
    clerk.on("Row")(lambda _: {"riesgo": {"reason": "", "value": "low"}})

    run = batch("--column", "Precio anual", "--column", "¿Riesgo?")

    assert [(each["name"], each["kind"]) for each in run["plan"]["columns"]] == [
        ("Precio anual", "extracted"),
        ("¿Riesgo?", "judged"),
    ]


def test_feedback_brings_new_columns_and_a_new_trial(batch, model, clerk, cli):
    batch()
    clerk.on("Columns", "Add a card")(lambda _: {"columns": [PRICE, CARD], "guidance": "Be formal."})

    run = cli("runs", "revise", "last", "Add a card", "--json").json

    assert (run["status"], run["version"]) == ("awaiting_approval", 2)
    assert list(run["trial"][0]["cells"]) == ["Price", "Card"]
    assert "Be formal." in model.asked()[-1].system


def test_an_edit_at_the_prompt_is_followed_and_remembered_by_the_next_run(docs, batch, model, cli, monkeypatch):
    with monkeypatch.context() as terminal:
        terminal.setattr(Screen, "can_ask", True)
        terminal.setattr(Screen, "ask", lambda _, question, default="": "e" if "[e]dit" in question else "y")
        terminal.setattr("click.edit", lambda text, extension: text.replace("The yearly price.", "Before tax."))
        shown = cli("batch", "Review the contracts", "--docs", docs).out

    assert "“The price is 1,000 euros a year.” · Fees" in shown
    assert "Before tax." in model.asked()[-1].system
    again = batch("--yes")
    assert (again["plan"]["columns"][0]["description"], again["usage"]["calls"]) == ("Before tax.", 0)


@pytest.mark.parametrize(
    "edit",
    [
        {"columns": []},
        {"columns": ["Price", "price"]},
        {"columns": [{"name": "Risk", "kind": "guessed"}]},
        {"columns": [{"name": "Risk", "kind": "extracted", "choices": ["a", "b"]}]},
        {"routes": [{"name": "a", "modle": "openai:x"}]},
        {"sections": ["Price"]},
        {"columns": 7},
    ],
)
def test_a_faulty_edit_is_refused_and_the_plan_still_waits(edit, batch, cli, tmp_path):
    batch("--column", "Price")
    (tmp_path / "plan.json").write_text(json.dumps(edit))

    assert (
        cli("runs", "approve", "last", "--plan", tmp_path / "plan.json", "--json").json["error"]["code"] == "bad_plan"
    )
    assert cli("runs", "show", "last", "--json").json["status"] == "awaiting_approval"


@pytest.fixture
def many(tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("Id,Terms\n" + "".join(f"{n},The price is {n} euros a year.\n" for n in range(1, 206)))
    return path


def test_the_default_limit_on_calls_does_not_stop_an_approved_batch(batch, many, model):
    run = batch("--yes", docs=many)

    assert run["status"] == "done"
    assert 200 < run["usage"]["calls"] <= run["limits"]["calls"]


def test_the_limit_on_money_rises_only_when_a_person_sees_the_price(batch, many, model):
    dear = ("--model", "openai:o1-pro")

    seen = batch(*dear, docs=many)
    unseen = batch(*dear, "--yes", "--fresh", "--max-calls", 6, docs=many)

    assert 5 < seen["estimate"]["usd"] < seen["limits"]["usd"]
    assert unseen["limits"]["usd"] == 5


def test_a_limit_that_a_person_set_is_never_raised_or_passed(batch, many, model, cli, monkeypatch):
    monkeypatch.setenv("RUMBO_MAX_TOKENS", "90000")
    assert batch(docs=many)["limits"]["tokens"] == 90_000
    cli("runs", "revise", "last", "Again", "--max-calls", 12)
    assert cli("runs", "revise", "last", "Once more", "--json").json["limits"]["calls"] == 12

    run = cli("runs", "approve", "last", "--json").json

    assert (run["status"], run["error"]["code"], len(model.requests)) == ("stopped", "budget_reached", 12)


def test_a_limit_set_to_its_default_is_still_the_persons_own(batch, many, model, monkeypatch):
    monkeypatch.setenv("RUMBO_MAX_CALLS", "200")

    run = batch(docs=many)

    assert run["limits"]["calls"] == 200 < run["estimate"]["calls"]


def test_a_trial_that_wholly_fails_stops_the_batch_and_can_be_resumed(batch, model, clerk, cli):
    clerk.on("Row")(lambda _: Reply("No.", stop="refusal"))

    run = batch("--yes")

    assert (run["status"], run["error"]["code"], len(model.asked())) == ("failed", "bad_reply", 3)
    clerk.rules.clear()
    assert {row["status"] for row in cli("runs", "resume", "last", "--json").json["table"]["rows"]} == {"done"}


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ((), "needs_model"),
        (("--column", "A", "--votes", 3), "needs_model"),
        (("--column", "A", "--votes", 0), "bad_choice"),
        (("--column", "A", "--column", "a"), "bad_plan"),
        (("--column", " "), "bad_plan"),
        (("--column", "A", "--out", "table.pdf"), "unknown_format"),
        (("--column", "A", "--routes", "absent.toml"), "bad_plan"),
    ],
)
def test_bad_input_starts_no_run(more, code, batch, cli):
    assert batch(*more)["error"]["code"] == code
    assert cli("runs", "list", "--json").json["runs"] == []


def test_a_log_does_not_get_a_line_for_every_call(cli, docs, model, monkeypatch):
    monkeypatch.setattr("rumbo.cli.screen.monotonic", lambda: 1000)

    log = cli("batch", "Review the contracts", "--docs", docs, "--yes").err

    assert (log.count("Spent: "), len(model.requests)) == (1, 8)
