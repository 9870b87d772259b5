import json
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.standins.model_server import Reply
from tests.standins.scripted_author import calls, kind_of
from tests.waiting import wait_until
from tests.workflows.research.reading import asked, text, titles

ALL = ["Summary", "Dredging", "Cranes", "Conclusion"]


def repeated(model):
    counts = Counter((kind_of(each), str(each.messages)) for each in model.requests)
    return [kind for (kind, _), count in counts.items() if count > 1]


@pytest.fixture
def in_mid_section(model, author, docs, cli):
    """A process whose Dredging section is finished, and whose Cranes section is waiting for its review."""
    release = threading.Event()
    author.on("Review", "Cranes")(lambda request: release.wait(120) and None)
    command = [sys.executable, "-m", "rumbo", "research", "The harbour works", "--docs", docs, "--yes", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        wait_until(lambda: asked(model, "Review", "Cranes") and asked(model, "Review", "Dredging"))
        wait_until(lambda: "Dredging: 2 findings" in cli("runs", "trace", "last").out)
        process.release = release.set
        yield process
        release.set()
        process.kill()


def test_after_kill_9_only_the_call_in_flight_is_repeated(database, in_mid_section, model, cli):
    assert cli("runs", "show", "last", "--json").json["status"] == "running"
    assert cli("runs", "resume", "last", "--json").json["error"]["code"] == "run_busy"
    in_mid_section.kill()
    in_mid_section.wait()
    in_mid_section.release()
    assert cli("runs", "list", "--json").json["runs"][0]["status"] == "stopped"

    run = cli("runs", "resume", "last", "--json").json

    assert titles(run["report"]) == ALL
    assert repeated(model) == ["Review"]


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGINT")
def test_ctrl_c_says_how_to_go_on_and_loses_nothing(in_mid_section, model, cli):
    in_mid_section.send_signal(signal.SIGINT)
    printed = json.loads(in_mid_section.communicate(timeout=60)[0])
    in_mid_section.release()

    run = cli("runs", "resume", printed["error"]["message"].split()[-1], "--json").json

    assert titles(run["report"]) == ALL
    assert repeated(model) == ["Review"]


def test_cancelling_from_another_process_stops_the_spending(in_mid_section, model, cli):
    cli("runs", "cancel", "last")
    in_mid_section.release()

    assert json.loads(in_mid_section.communicate(timeout=60)[0])["status"] == "cancelled"
    assert not asked(model, "Write")


@pytest.mark.parametrize(("flag", "low", "high"), [("calls", 2, 50), ("tokens", 6000, 500_000), ("usd", 0.03, 5)])
def test_a_run_stops_within_its_budget_and_resumes_under_a_higher_one(model, research, cli, flag, low, high):
    outcome = research("--yes", f"--max-{flag}", low, "--model", "anthropic:claude-sonnet-4-6")

    run = outcome.json
    used = run["usage"] | {"tokens": model.input_tokens + model.output_tokens, "calls": len(model.requests)}
    assert (outcome.status, run["status"], run["error"]["code"]) == (1, "stopped", "budget_reached")
    assert 0 < used[flag] <= low
    assert cli("runs", "resume", run["run"], "--json").json["status"] == "stopped"

    done = cli("runs", "resume", run["run"], f"--max-{flag}", high, "--json").json

    assert titles(done["report"]) == ALL
    assert repeated(model) == []


@pytest.mark.parametrize(("flag", "limit"), [("calls", 3), ("calls", 9), ("tokens", 26_000), ("usd", 0.12)])
def test_near_a_limit_readers_stop_early_and_the_report_says_so(model, author, research, flag, limit):
    @author.on("Read")
    def keep_looking(request):
        is_last = "last turn" in request.messages[-1]["content"]
        return None if is_last else calls(("search", {"query": f"harbour {len(request.messages)}"}))

    run = research("--yes", f"--max-{flag}", limit, "--model", "anthropic:claude-sonnet-4-6").json

    assert (run["status"], titles(run["report"])) == ("done", ALL)
    assert len(asked(model, "Read")) < 10
    assert any("near one of its limits" in gap for gap in run["report"]["gaps"])


def test_a_writer_that_was_interrupted_pays_again_for_nothing(model, author, research, cli):
    down = [True]
    author.on("Write")(lambda request: None if request.results else calls(("search", {"query": "terns"})))
    author.on("LastReading")(lambda request: Reply("down", status=401) if down[0] else None)
    assert research("--yes").json["status"] == "failed"
    down[0] = False

    assert cli("runs", "resume", "last", "--json").json["status"] == "done"
    assert repeated(model) == ["LastReading"]


def test_a_run_with_no_model_keeps_to_its_time_too(research, cli):
    assert research("--yes", "--max-seconds", 0, topic="dredging").json["status"] == "stopped"
    assert cli("runs", "resume", "last", "--max-seconds", 100, "--json").json["status"] == "done"


def test_one_failing_section_lets_the_others_finish_and_the_run_resume(model, author, research, cli):
    down = [True]
    failure = Reply("overloaded", status=500, headers={"Retry-After": "0"})
    author.on("Read", "Cranes")(lambda request: failure if down[0] else None)

    assert research("--yes").json["status"] == "failed"
    assert len(asked(model, "Review", "Dredging")) == 1
    down[0] = False
    run = cli("runs", "resume", "last", "--json").json

    assert "cranes" in text(run, "Cranes")
    assert len(asked(model, "Read", "Dredging")) == 1


def test_one_429_does_not_lose_the_run(model, author, research):
    replies = iter([Reply("slow down", status=429, headers={"Retry-After": "0"})])
    author.on("Review")(lambda request: next(replies, None))

    assert research("--yes").json["status"] == "done"


def test_the_trace_has_every_step_and_call_and_no_key(model, research, cli, home):
    run = research("--yes").json

    trace = cli("runs", "trace", run["run"], "--json").json

    assert len(trace["calls"]) == len(model.requests) == run["usage"]["calls"]
    assert {"planning", "searching", "writing", "checking"} <= {step["stage"] for step in trace["steps"]}
    assert "electric cranes" in cli("runs", "trace", run["run"]).out
    key = model.environment["OPENAI_API_KEY"].encode()
    assert not any(key in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_file_named_at_approval_is_written_once_when_the_run_ends(model, research, cli, tmp_path):
    research()
    cli("runs", "approve", "last", "--out", tmp_path / "report.md", "--max-calls", 2)
    assert cli("runs", "show", "last").status == 0

    assert cli("runs", "resume", "last", "--max-calls", 99, "--json").json["files"] == [str(tmp_path / "report.md")]
    assert cli("runs", "resume", "last", "--json").json["files"] == []
