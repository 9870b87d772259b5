"""Research whose searches cost money, as they do with hosted embeddings."""

from rumbo import Rumbo
from tests.sources.embeddings.test_meaning import server as embeddings
from tests.standins.scripted_author import calls, section
from tests.web.live import serving

__all__ = ["embeddings"]

HOSTED = "google:gemini-embedding-001"  # $0.15 a million tokens.


def test_a_readers_search_that_is_over_the_budget_stops_the_run_which_resumes(
    embeddings, model, author, docs, monkeypatch
):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"http://127.0.0.1:{embeddings.server_port}")
    author.sections = [section("Summary"), section("Dredging", "dredging cost")]

    @author.on("Read")
    def searches_twice(request):
        made = sum(each["role"] == "tool" for each in request.messages)
        embeddings.tokens = 0 if made else 10_000_000
        return calls(("search", {"query": ("silt", "contractor")[made]})) if made < 2 else None

    app = Rumbo(embeddings=HOSTED)
    run = app.research("The harbour works", docs=docs, approve=True, max_usd=1)
    assert (run.status, run.error.code, run.report) == ("stopped", "budget_reached", None)
    assert (embeddings.texts[-1], "--max-usd" in run.error.message) == ("silt", True)

    run = app.resume_run("last", max_usd=10)
    assert (run.status, "4.2 million" in str(run.report)) == ("done", True)
    assert [embeddings.texts.count(query) for query in ("silt", "contractor")] == [1, 1]


def test_a_run_that_paid_only_for_embeddings_shows_its_cost(embeddings, docs, cli):
    embeddings.tokens = 10_000_000
    app = Rumbo(embeddings=HOSTED)
    run = app.research("The harbour works", docs=docs, approve=True, max_usd=1)
    assert (run.status, run.usage.calls) == ("stopped", 0)
    for command in ("show", "trace"):
        shown = cli("runs", command, "last")
        assert "$1.50" in shown.out + shown.err
    with serving(app) as live:
        owner, address = live.client(), f"/runs/{run.run}"
        assert "Spent so far: $1.50" in owner.get(address).text
        assert "$1.50" in owner.get("/runs").text
        assert "searching by meaning" in owner.get(f"{address}/trace").text
        app.cancel_run(run.run)
        assert "with what it had spent" in owner.get(address).text
