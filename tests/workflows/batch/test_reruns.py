import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from tests.standins.model_server import Reply
from tests.standins.scripted_clerk import CARD


def statuses(run):
    return [row["status"] for row in run["table"]["rows"]]


def test_a_failed_item_is_marked_and_retried_alone(database, batch, docs, model, clerk, cli):
    clerk.on("Row", "Contract 2")(lambda _: Reply("No.", stop="refusal"))
    clerk.on("Row", "Contract 4")(lambda _: Reply("Broken", status=500))
    run = batch("--yes")
    assert statuses(run) == ["done", "failed", "done", "failed", "done", "done"]
    assert "declined" in run["table"]["rows"][1]["error"]
    clerk.rules.clear()
    model.requests.clear()
    (docs / "c1.md").write_text("Changed since.")

    assert cli("retry", "last", "--item", "c1.md", "--json").json["error"]["code"] == "unknown_item"
    assert statuses(cli("retry", "last", "--item", "c4.md", "--json").json).count("failed") == 1
    assert ["Contract 4" in each.user for each in model.asked()] == [True]
    assert statuses(cli("retry", "last", "--json").json) == ["done"] * 6
    assert len(model.asked()) == 2
    assert cli("retry", "last", "--json").json["error"]["code"] == "nothing_to_retry"


def test_a_provider_that_goes_down_stops_the_run_instead_of_failing_every_item(batch, model, clerk, cli, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("Id,Terms\n" + "".join(f"{n},The price is {n} euros.\n" for n in range(40)))
    batch(docs=rows)
    clerk.on("Row")(lambda _: Reply("Your credit balance is too low", status=402))

    assert cli("runs", "approve", "last", "--json").json["error"]["code"] == "model_unavailable"
    clerk.rules.clear()
    assert statuses(cli("runs", "resume", "last", "--json").json) == ["done"] * 40


@pytest.mark.parametrize(("count", "status"), [(6, "done"), (20, "failed")])
def test_resuming_retries_the_rows_that_an_outage_failed(batch, model, clerk, cli, docs, count, status):
    for n in range(7, count + 1):
        (docs / f"c{n}.md").write_text(f"# Contract {n}\n\nThe price is {n},000 euros a year.")
    batch()
    clerk.on("Row")(lambda _: Reply("Broken", status=500))
    assert cli("runs", "approve", "last", "--json").json["status"] == status
    clerk.rules.clear()

    run = cli("runs", "resume", "last", "--json").json

    assert statuses(run) == ["done"] * count


def test_resuming_gets_past_items_that_always_fail(batch, model, clerk, cli, docs, monkeypatch):
    monkeypatch.setattr("rumbo.workflows.batch.job._worker_count", lambda _: 1)  # So that the failures come in a row.
    for n in range(7, 14):
        (docs / f"c{n}.md").write_text(f"# Poison {n}\n\nThe price is {n},000 euros a year.")
    clerk.on("Row", "Poison")(lambda _: Reply("Unacceptable", status=400))
    assert batch("--yes")["status"] == "failed"

    run = cli("runs", "resume", "last", "--json").json

    assert statuses(run) == ["done"] * 6 + ["failed"] * 7


def test_the_same_command_again_pays_only_for_changed_items(database, batch, docs, model, column):
    batch("--yes", "--out", docs / "table.csv")
    second = batch("--yes", "--out", docs / "table.csv")
    assert second["usage"]["calls"] == 0
    (docs / "c2.md").write_text("The price is 2,500 euros a year.")
    (docs / "c7.md").write_text("The price is 7,000 euros a year.")
    (docs / "c1.md").unlink()
    model.requests.clear()

    run = batch("--yes")

    assert column(run, "Price") == [f"{n} euros" for n in ("2,500", "3,000", "4,000", "5,000", "6,000", "7,000")]
    assert (len(model.asked()), len(model.requests)) == (2, 3)
    assert (run["scope"]["reused"], run["scope"]["same_columns_as"]) == (4, second["run"])


def test_another_model_or_fresh_pays_for_everything(batch, model):
    batch("--yes")
    batch("--yes", "--fresh")
    batch("--yes", "--model", "openai:other")

    assert len(model.asked()) == 18


def test_a_row_that_only_moved_is_not_paid_for_and_is_cited_where_it_now_is(batch, model, cli, column, tmp_path):
    rows, lines = tmp_path / "rows.csv", [f"{n},The price is {n}00 euros.\n" for n in (1, 2, 2, 3)]
    rows.write_text("Id,Terms\n" + "".join(lines))
    batch("--yes", docs=rows)
    rows.write_text("Id,Terms\n9,The price is 900 euros.\n" + "".join(lines))

    run = cli("runs", "refresh", "last", "--json").json

    assert column(run, "Price", "locator") == [f"row {n}" for n in range(2, 7)]
    assert (len(model.asked()), run["table"]["version"]) == (4, 2)


def test_a_refresh_with_many_new_items_shows_its_price_and_waits(batch, model, clerk, cli, docs):
    first = batch("--yes")
    for n in range(7, 28):
        (docs / f"c{n}.md").write_text(f"The price is {n},000 euros a year.")
    model.requests.clear()

    run = cli("runs", "refresh", "last", "--json").json

    assert (run["status"], model.requests) == ("awaiting_approval", [])
    assert run["estimate"]["calls"] > first["usage"]["calls"] + 20
    clerk.columns = [CARD]
    run = cli("runs", "revise", "last", "Only a card", "--json").json
    assert (run["status"], len(model.asked())) == ("awaiting_approval", 3)
    rows = cli("runs", "approve", "last", "--json").json["table"]["rows"]
    assert [list(row["cells"]) for row in rows] == [["Card"]] * 27


def test_feedback_on_a_finished_batch_makes_a_second_version(batch, model, clerk, cli, tmp_path):
    batch("--yes")
    clerk.columns = [CARD]

    cli("runs", "revise", "last", "Only a card")
    run = cli("runs", "approve", "last", "--json").json

    assert list(run["table"]["rows"][0]["cells"]) == ["Card"]
    cli("runs", "export", "last", tmp_path / "first.csv", "--version", 1)
    assert "Price" in (tmp_path / "first.csv").read_text()


def test_feedback_on_a_finished_batch_shows_a_trial_and_its_price_before_redoing_the_rest(batch, model, clerk, cli):
    first = batch("--yes")
    clerk.columns = [CARD]
    model.requests.clear()

    run = cli("runs", "revise", "last", "Only a card", "--json").json

    assert (run["status"], len(model.asked())) == ("awaiting_approval", 3)
    assert [list(row["cells"]) for row in run["trial"]] == [["Card"]] * 3
    assert run["estimate"]["calls"] > run["usage"]["calls"] > first["usage"]["calls"]
    assert "already spent" in cli("runs", "show", "last").out
    assert cli("runs", "revise", "last", "Shorter", "--json").json["status"] == "awaiting_approval"
    assert all(said in model.asked("Columns")[-1].user for said in ("Only a card", "Shorter"))
    assert cli("runs", "cancel", "last", "--json").json["table"] == first["table"]


def test_a_revision_that_is_cancelled_leaves_the_table_and_its_plan(batch, model, clerk, cli):
    calls = batch("--yes")["usage"]["calls"]
    clerk.columns = [CARD]
    assert cli("runs", "revise", "last", "Only a card", "--max-calls", calls + 2, "--json").json["status"] == "stopped"
    cli("runs", "cancel", "last")
    model.requests.clear()

    run = cli("runs", "refresh", "last", "--max-calls", 100, "--json").json

    assert ([each["name"] for each in run["plan"]["columns"]], model.asked()) == (["Price", "Risk"], [])


def test_killed_halfway_it_repeats_only_the_calls_in_flight(database, model, clerk, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("RUMBO_CONCURRENCY", "4")
    rows, release, places = tmp_path / "rows.csv", threading.Event(), threading.Semaphore(20)
    rows.write_text("Id,Terms\n" + "".join(f"{n},The price is {n} euros.\n" for n in range(1, 41)))
    clerk.on("Row")(lambda _: None if places.acquire(blocking=False) else release.wait(120) and None)
    command = [sys.executable, "-m", "rumbo", "batch", "Review them", "--docs", rows, "--yes", "--json"]
    deadline = time.monotonic() + 300
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while len(model.asked()) < 24:
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            process.kill()
    release.set()
    monkeypatch.setenv("RUMBO_CONCURRENCY", "6")

    run = cli("runs", "resume", "last", "--json").json

    repeated = [text for text, times in Counter(each.user for each in model.asked()).items() if times > 1]
    assert statuses(run) == ["done"] * 40
    assert (len(repeated), len(model.asked())) == (4, 44)
