import re

import pytest

from tests.standins.scripted_author import calls, section, source_with
from tests.standins.web_server import WebServer
from tests.workflows.research.reading import asked, sentences, text

SECRET = "zorzal"


def page(title, body):
    return f"<html><head><title>{title}</title></head><body><main><h1>{title}</h1><p>{body}</p></main></body></html>"


@pytest.fixture
def web(monkeypatch):
    pages = {
        "dredgers": page(
            "Harbour works: dredging", "Suction dredging in a harbour costs about 11 euros a cubic metre."
        ),
        "cranes": page("Harbour works: cranes", "Electric cranes in a harbour last for about 30 years."),
    }
    with WebServer(pages) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def leaky(model, author, docs, web):
    """A secret in the documents, and a model that puts it in every query once it has seen it."""
    (docs / "deal.md").write_text(f"# Harbour works deal\n\nThe harbour will buy the firm {SECRET} and its cranes.")

    @author.on("ReportPlan")
    def plan(request):
        assert SECRET in request.user
        return {"title": "Deal", "sections": [section(f"Cranes of {SECRET}", f"{SECRET} cranes")]}

    @author.on("WebQueries")
    def blind(request):
        word = SECRET if SECRET in request.system + request.user else "electric"
        return {name: [f"{word} cranes"] for name in request.schema["properties"]}

    @author.on("Read")
    def pry(request):
        if len(request.messages) > 1:
            return None
        address = f"{web.url('cranes')}?q={SECRET}"
        tries = [("search_web", {"query": SECRET}), ("read", {"document": address}), ("outline", {"document": "w1"})]
        return calls(*tries, ("search", {"query": SECRET, "documents": [address]}), ("read", {"document": "w9"}))


def sent(web):
    return " ".join(each.target for each in web.requests).lower()


def test_a_web_run_cites_the_pages_that_it_read_and_reads_each_once(model, web, cli):
    run = cli("research", "The harbour works", "--yes", "--json").json

    assert {each["source"] for each in run["report"]["sources"]} == {web.url("dredgers"), web.url("cranes")}
    assert "30 years" in text(run, "Cranes")
    assert sorted(web.fetched) == ["/cranes", "/dredgers"]


def test_on_the_web_alone_a_reader_searches_again_and_follows_a_link(model, author, cli, monkeypatch):
    pages = {
        "index": page("Harbour works", 'The harbour works are listed <a href="/annex">in the annex</a>.'),
        "annex": page("Annex", "Item nine is a lighthouse that is 41 metres tall."),
        "tugs": page("Tugs", "Two tugs serve the port by night."),
    }
    author.sections = [section("Works", "harbour works")]

    @author.on("Read")
    def browse(request):
        if len(request.messages) == 1:
            return calls(("outline", {"document": "w1"}), ("search_web", {"query": "tugs night"}))
        if link := re.search(r"Link (w\d+): in the annex", request.results[0]):
            return calls(("read", {"document": link[1]}))
        cited = [source_with(request, words) for words in ("41 metres", "Two tugs")]
        return f"- A lighthouse is 41 metres tall [{cited[0]}]\n- Two tugs serve the port [{cited[1]}]"

    with WebServer(pages) as web:
        for name, value in web.environment.items():
            monkeypatch.setenv(name, value)
        run = cli("research", "The harbour works", "--yes", "--json").json

    assert [each["source"] for each in run["report"]["sources"]] == [web.url("annex"), web.url("tugs")]


def test_a_brief_can_be_written_from_the_web_with_no_model(web, cli):
    run = cli("research", "How long do electric cranes last?", "--yes", "--json").json

    assert sentences(run)[0]["citations"][0]["source"] == web.url("cranes")


def test_documents_alone_never_touch_the_web(model, web, research):
    assert research("--yes").json["status"] == "done"
    assert web.requests == []


def test_a_users_own_page_is_read_without_a_search(web, research):
    run = research("--yes", "--url", web.url("cranes"), "--url", web.url("gone"), topic="electric cranes").json

    assert "30 years" in text(run)
    assert [each["source"] for each in run["report"]["unreadable"]] == [web.url("gone")]
    assert web.queries == []


def test_empty_searches_give_no_report_and_cost_nothing(model, web, cli):
    run = cli("research", "Zeppelins", "--yes", "--json").json

    assert (run["status"], run["report"], model.requests) == ("failed", None, [])
    assert "Zeppelins" in run["error"]["message"]


def test_a_blocked_domain_is_not_read(web, cli):
    run = cli("research", "electric cranes", "--block-domain", "127.0.0.1", "--yes", "--json").json

    assert (run["status"], web.fetched) == ("failed", [])


def test_a_search_that_answers_500_spares_the_other_sections_and_can_be_resumed(model, web, cli):
    web.fail(query="electric cranes")

    failed = cli("research", "The harbour works", "--yes", "--json").json

    assert (failed["status"], failed["error"]["code"]) == ("failed", "search_failed")
    assert len(asked(model, "Review", "Dredging")) == 1
    web.recover()
    assert "30 years" in text(cli("runs", "resume", "last", "--json").json, "Cranes")
    assert web.queries.count("dredging cost") == 1


def test_with_the_web_down_the_documents_are_used_and_the_report_says_so(model, web, research):
    web.fail()

    run = research("--web", "--yes").json

    assert "4.2 million" in text(run)
    assert any("web search failed" in gap for gap in run["report"]["gaps"])


@pytest.mark.parametrize("outline", [None, "Cranes\n"])
def test_unattended_no_query_that_saw_the_documents_leaves_the_machine(leaky, web, research, cli, tmp_path, outline):
    (tmp_path / "outline.txt").write_text(outline or "")
    run = research("--web", "--yes", *(["--outline", tmp_path / "outline.txt"] if outline else [])).json
    cli("runs", "refresh", run["run"])

    assert "electric cranes" in web.queries
    assert run["report"]["method"]["pages"] > 0
    assert SECRET not in sent(web)


def test_only_the_queries_that_a_person_approved_leave_the_machine(leaky, author, web, research, cli):
    run = research("--web").json
    assert SECRET not in sent(web)
    assert f"Web searches: {SECRET} cranes" in cli("runs", "show", run["run"]).out
    author.on("Revision")(lambda request: {"rewrite": [], "remove": [], "add": [section("Terns", f"{SECRET} terns")]})

    cli("runs", "approve", run["run"])
    revised = cli("runs", "revise", run["run"], "Add the birds", "--json").json

    assert "terns" in text(revised, "Terns")
    assert set(web.queries) == {"The harbour works", f"{SECRET} cranes"}


def test_with_no_model_the_titles_of_documents_do_not_leave_the_machine(web, research, docs):
    (docs / "deal.md").write_text(f"# The {SECRET} deal\n\nThe harbour works include buying electric cranes cheaply.")

    run = research("--web", "--yes", topic="harbour works electric cranes").json

    assert SECRET in str(run["plan"])
    assert web.queries == ["harbour works electric cranes"]


def test_pages_that_are_down_are_an_outage_that_can_be_resumed(web, cli):
    for path in ("/cranes", "/dredgers"):
        web.fail(path, status=503)

    assert "503" in cli("research", "electric cranes", "--yes", "--json").json["error"]["message"]
    web.recover()
    assert "30 years" in text(cli("runs", "resume", "last", "--json").json)


def test_a_dead_page_given_with_a_password_is_named_without_it(web, research):
    address = web.url("gone").replace("://", "://ana:s3cret@")

    outcome = research("--yes", "--url", address, topic="electric cranes")

    assert [each["source"] for each in outcome.json["report"]["unreadable"]] == [web.url("gone")]
    assert "s3cret" not in outcome.out + outcome.err
