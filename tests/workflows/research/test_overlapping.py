"""Work that starts early, to shorten a run, and what it must not let through."""

import json
from threading import Event

import pytest

from tests.standins.model_server import Reply
from tests.standins.scripted_author import sentence, sentences_in, source_with, text_of
from tests.waiting import wait_until
from tests.workflows.research.reading import asked, text
from tests.workflows.research.test_resuming import repeated
from tests.workflows.research.test_web import sent, web  # noqa: F401
from tests.workflows.research.test_writing import incomplete


@pytest.fixture
def addition(author):
    """The grader sends "Dredging" back once, for a sentence on terns, which the summary then repeats."""

    @author.on("Grade", "Dredging")
    def first_time_only(request):
        return None if "terns" in request.user else incomplete(author, request, "When may work be done?", "terns")

    @author.on("SectionText", "Summary")
    def summary(request):
        said = next((line for line in request.user.splitlines() if "terns" in line), None)
        return said and text_of(sentence(f"In short, {said[0].lower()}{said[1:]}", source_with(request, "terns")))


@pytest.mark.parametrize("depth", ["standard", "deep"])
def test_the_summary_is_written_while_the_last_addition_is_graded(model, author, addition, research, depth):
    summary_begun = Event()
    author.on("SectionText", "Summary")(lambda request: summary_begun.set())

    @author.on("Grade", "Dredging")
    def waits_for_the_summary(request):
        assert "terns" not in request.user or summary_begun.wait(60)

    run = research("--yes", "--depth", depth).json

    assert "terns" in text(run, "Dredging")
    assert "In short" in text(run, "Summary")
    assert len(asked(model, "SectionText", "Summary")) == 1


@pytest.fixture
def growing(author, addition, docs):
    """The grader sends "Dredging" back a second time, when the summary has begun."""
    (docs / "permits.md").write_text("# Permits\n\nThe coastal permit expires in October 2031.")

    @author.on("Grade", "Dredging")
    def a_second_time(request):
        is_second = "terns" in request.user and "permit" not in request.user
        return incomplete(author, request, "When does the permit end?", "coastal permit") if is_second else None


def test_the_summary_is_written_again_if_a_section_then_grows(model, growing, research):
    run = research("--yes", "--depth", "deep").json

    assert "permit" in text(run, "Dredging")
    assert ["permit" in each.user for each in asked(model, "SectionText", "Conclusion")][-1]


def test_what_a_section_s_grader_rejects_leaves_the_summary_though_that_passed(model, author, addition, research):
    summary_begun = Event()
    author.on("SectionText", "Summary")(lambda request: summary_begun.set())

    @author.on("Grade", "Dredging")
    def rejects_the_addition(request):
        doubted = {id: "not_stated" for id, said in sentences_in(request).items() if "terns" in said}
        return author.usual(request) | doubted if doubted and summary_begun.wait(60) else None

    run = research("--yes").json

    assert ["terns" in each.user for each in asked(model, "SectionText", "Summary")] == [True, False]
    assert any("In short" in each.user for each in asked(model, "Grade"))
    assert text(run, "Summary")
    assert "terns" not in text(run)


@pytest.mark.parametrize("calls", [7, 9, 13])
def test_a_budget_stop_amid_the_overlap_loses_and_repeats_nothing(model, author, growing, research, cli, calls):
    assert research("--yes", "--depth", "deep", "--max-calls", calls).json["status"] == "stopped"

    run = cli("runs", "resume", "last", "--max-calls", 99, "--json").json

    assert "permit" in text(run, "Dredging")
    assert "permit" in asked(model, "SectionText", "Conclusion")[-1].user
    assert repeated(model) == []
    model.requests.clear()
    assert cli("runs", "refresh", "last", "--json").json["report"]["version"] == 1
    assert model.requests == []


def test_revising_one_section_keeps_another_s_additions(model, author, growing, research, cli):
    first = research("--yes", "--depth", "deep").json
    cranes = {"section": "s3", "title": "Cranes", "instruction": "Shorter.", "queries": []}
    author.on("Revision")(lambda request: {"rewrite": [cranes], "remove": [], "add": []})
    age = "The oldest crane dates from 1987."
    author.on("SectionText", "Cranes")(lambda request: text_of(sentence(age, source_with(request, "1987"))))
    model.requests.clear()

    run = cli("runs", "revise", "last", "Shorter on cranes", "--json").json

    assert text(run, "Dredging") == text(first, "Dredging")
    assert [len(asked(model, "SectionText", title)) for title in ("Dredging", "Summary")] == [0, 1]


def test_an_unattended_run_searches_while_its_plan_is_still_being_written(model, author, web, cli):  # noqa: F811
    early = []

    def look():
        wait_until(lambda: "dredging" in sent(web))
        early.append(True)

    author.on("ReportPlan")(lambda request: Reply(json.dumps(author.usual(request)) + " " * 2000, midway=look))

    assert cli("research", "The harbour works", "--yes", "--json").json["status"] == "done"
    assert early
    assert sent(web).count("q=electric+cranes") == 1


def test_a_plan_s_queries_wait_for_its_approval(model, web, cli):  # noqa: F811
    cli("research", "The harbour works")

    assert len(web.requests) == 1
