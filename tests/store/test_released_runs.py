"""Research runs that release 5b79ca9 left in each state can be finished and used. See released/write_runs.py."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rumbo import Rumbo
from tests.standins.scripted_author import edit, kind_of, manuscript_in, section, source_with
from tests.workflows.research.conftest import author, model

__all__ = ["author", "model"]

DUMP = Path(__file__).with_name("released") / "runs.sql.gz"
TERNS = "About 900 pairs of terns nest on the sandbank beside the harbour"


@pytest.fixture
def released(home, model, author):
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "rumbo.db")) as db:
        db.executescript(gzip.decompress(DUMP.read_bytes()).decode())
    author.on("Revision")(lambda _: {"rewrite": [], "remove": [], "add": [section("Terns", "terns nest")]})

    @author.on("Revise")
    def add_terns(request):
        if "## Terns\n" not in manuscript_in(request) + "\n":
            return "Done."
        return edit(("## Terns", f"## Terns\n\n{TERNS} [{source_with(request, TERNS)}]."))

    app = Rumbo()
    yield app
    app.close()


def run_left(app, state, has_model):
    runs = (app.show_run(each.run) for each in app.list_runs() if each.topic.endswith(state))
    return next(each.run for each in runs if bool(each.model) == has_model)


def texts(run):
    return [each.text for section in run.report.sections for each in section.sentences]


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("state", ["waiting", "killed", "stopped", "revising"])
def test_an_unfinished_run_is_finished(released, state, has_model):
    go_on = released.approve_run if state == "waiting" else released.resume_run

    run = go_on(run_left(released, state, has_model), max_calls=100, max_seconds=1000)

    assert (run.status, run.error, run.report.removed) == ("done", None, ())
    facts = ["4.2 million", "three electric cranes", *["900 pairs"] * (state == "revising")]
    assert [each for each in facts if each not in " ".join(texts(run))] == []


@pytest.mark.parametrize("has_model", [False, True])
def test_a_finished_run_is_asked_refreshed_revised_and_exported(released, model, has_model, tmp_path):
    before = released.show_run(run_left(released, "finished", has_model))

    answer = released.ask_run(before.run, "How much do the cranes lift?")
    assert any(each.citations and "cranes" in each.text for each in answer.sentences)

    model.requests.clear()
    assert released.refresh_run(before.run).unchanged
    assert list(map(kind_of, model.requests)) == []

    revised = released.revise_run(before.run, "add terns")
    assert {*texts(before)} <= {*texts(revised)}
    assert "900 pairs" in " ".join(texts(revised))

    refreshed = released.refresh_run(before.run, remove=["cranes.md"])
    assert "4.2 million" in " ".join(texts(refreshed))
    assert "cranes.md" not in [each.source for each in refreshed.report.sources]

    for name in ("md", "html", "docx", "xlsx", "json", "pdf"):
        released.export_run(before.run, tmp_path / f"first.{name}", version=1)
    assert "4.2 million" in (tmp_path / "first.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("has_model", [False, True])
def test_a_waiting_plan_takes_feedback(released, has_model):
    run = released.revise_run(run_left(released, "waiting", has_model), "add terns")
    assert (run.status, run.version) == ("awaiting_approval", 2)
