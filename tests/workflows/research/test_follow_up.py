"""Questions about a finished report."""

import pytest

from rumbo import Rumbo
from rumbo.errors import RumboError
from tests.standins.scripted_author import calls, kind_of, source_with
from tests.standins.web_server import WebServer

TERNS = "About 900 pairs of terns nest on the sandbank beside the harbour"


@pytest.fixture
def run(model, research):
    return research("--yes").json


@pytest.fixture
def looks_up_terns(author):
    @author.on("FollowUp")
    def answer(request):
        if not request.results:
            return calls(("search", {"query": "terns nest"}))
        terns = source_with(request, TERNS)
        return f"{TERNS} [{terns}]. About 5,000 pairs of terns nest there [{terns}]."


def test_an_answer_is_read_from_the_sources_and_checked_and_leaves_the_run_as_it_was(run, looks_up_terns, cli):
    trace = cli("runs", "trace", "last", "--json").json

    answer = cli("runs", "ask", "last", "How many terns nest there?", "--json").json

    (sentence,) = answer["sentences"]
    assert (sentence["text"], sentence["citations"][0]["quote"]) == (f"{TERNS}.", f"{TERNS}.")
    assert ["5,000" in each["text"] for each in answer["answer"]["removed"]] == [True]
    assert [each["number"] for each in answer["answer"]["sources"]] == [len(run["report"]["sources"]) + 1]
    assert answer["usage"]["calls"] >= 2
    assert cli("runs", "show", "last", "--json").json["report"] == run["report"]
    assert cli("runs", "trace", "last", "--json").json == trace


def test_the_terminal_shows_the_answer_with_its_sources(run, looks_up_terns, cli):
    shown = cli("runs", "ask", "last", "How many terns nest there?").out
    assert f"“{TERNS}.” [3]" in shown
    assert "birds.md" in shown


def test_a_question_is_answered_in_its_own_language(run, model, author):
    author.on("FollowUp")(lambda request: "Las fuentes no dicen de qué color son las grúas.")
    answer = Rumbo().ask_run("last", "¿De qué color son las grúas del puerto?").answer
    assert (answer.language, answer.sections[0].sentences[0].check) == ("es", "analysis")
    assert "in Spanish" in next(each for each in model.requests if kind_of(each) == "FollowUp").system


def test_a_question_is_never_sent_to_a_search_service(model, monkeypatch):
    with WebServer({"dredging": "<p>The dredging of the harbour will cost 4.2 million euros in all.</p>"}) as web:
        for name, value in web.environment.items():
            monkeypatch.setenv(name, value)
        Rumbo().research("The harbour dredging", approve=True)
        assert "search_web" in next(each for each in model.requests if kind_of(each) == "Write").tools
        assert Rumbo().ask_run("last", "What does the dredging cost?").sentences
    assert "search_web" not in next(each for each in model.requests if kind_of(each) == "FollowUp").tools


@pytest.mark.parametrize(
    ("approve", "question", "code"), [(False, "Why?", "no_report"), (True, "Why?", "no_model"), (True, " ", "empty")]
)
def test_what_cannot_be_answered_is_refused(docs, approve, question, code):
    app = Rumbo(model="none")
    app.research("Harbour dredging", docs=[docs], approve=approve)
    with pytest.raises(RumboError) as refused:
        app.ask_run("last", question)
    assert code in refused.value.code
