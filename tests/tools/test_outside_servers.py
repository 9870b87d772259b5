import json

import pytest

from rumbo import RumboError
from tests.standins import wiki_server

PAGES = {
    "Heat pumps": "The heat pump in the north building saves 40 percent of the heating cost. "
    "The heat pump was installed in 2029 by the facilities team."
}


def test_its_tools_are_offered_under_the_policy_and_their_failures_are_results(app, model_for, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private"), monkeypatch.setenv("WIKI_TOKEN", "for-the-wiki")
    wiki = wiki_server.settings(tmp_path, PAGES, env={"TOKEN": "${WIKI_TOKEN}"})
    model = model_for(app.with_settings(mcp_servers={"wiki": wiki}))
    assert model.waits_before("mcp__wiki__search", words="x") == {"leaves_machine"}
    assert model.waits_before("mcp__wiki__erase", title="x") == {"leaves_machine", "removal"}
    found = model("mcp__wiki__search", words="pump")
    assert "40 percent" in found.text
    assert found.outside_text
    variables = json.loads(model("mcp__wiki__environment").data["text"])
    assert (variables["TOKEN"], variables.get("OPENAI_API_KEY")) == ("for-the-wiki", None)
    assert model("mcp__wiki__erase", title="x").is_error
    assert model("mcp__wiki__crash").data["error"]["code"] == "mcp_unavailable"


def test_a_local_servers_reading_tools_need_nobody(app, model_for, tmp_path):
    model = model_for(app.with_settings(mcp_servers={"wiki": wiki_server.settings(tmp_path, PAGES, local=True)}))
    assert model.waits_before("mcp__wiki__search", words="x", read_outside=True) == set()
    assert model.waits_before("mcp__wiki__erase", title="x", read_outside=True, yes=True) == {"removal", "outside_text"}


@pytest.mark.parametrize(
    "server", [{"command": "no-such-program"}, {"command": "sleep", "args": ["60"], "timeout": 0.2}]
)
def test_a_server_that_does_not_start_is_a_warning_and_the_other_tools_remain(app, model_for, server):
    box = model_for(app.with_settings(mcp_servers={"wiki": server})).box
    assert "task_add" in box.tools
    assert "“wiki” failed" in box.warnings[0]


def test_members_get_only_shared_servers(app, model_for, tmp_path):
    member = app.with_settings(mcp_servers={"wiki": wiki_server.settings(tmp_path, PAGES)}).varied(role="member")
    model = model_for(member)
    assert not [name for name in model.box.tools if name.startswith("mcp__")]
    assert model("research", topic="x", search="mcp:wiki").data["error"]["code"] == "forbidden"
    assert wiki_server.calls(tmp_path) == []


def test_research_cites_a_servers_answers_as_stored_passages_and_notices_when_they_change(app, tmp_path):
    app = app.with_settings(mcp_servers={"wiki": wiki_server.settings(tmp_path, PAGES)})
    run = app.research("heat pump heating cost", search="mcp:wiki", approve=True)
    cited = [each for section in run.report.sections for said in section.sentences for each in said.citations]
    stored = {each.id: each.text for each in run.report.passages}
    assert {each.source for each in cited} == {"mcp:wiki/Heat pumps"}
    assert all(each.quote in stored[each.passage] for each in cited)
    wiki_server.settings(tmp_path, {"Heat pumps": PAGES["Heat pumps"].replace("40", "55")})
    said = " ".join(each.text for section in app.refresh_run(run.run).report.sections for each in section.sentences)
    assert "55 percent" in said
    assert "40 percent" not in said


def test_nothing_from_the_documents_is_sent_to_a_server_unapproved(app, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text(
        "# Zephyr heat pump\n\nThe Zephyr heat pump cuts the heating cost of the warehouse to 9,000 euros a year. "
        "The heating cost of the Zephyr heat pump is secret until the contract is signed."
    )
    app = app.with_settings(mcp_servers={"wiki": wiki_server.settings(tmp_path, PAGES)})
    run = app.research("heat pump heating cost", docs=tmp_path / "docs", search="mcp:wiki", approve=True)
    assert "Zephyr" in str(run.report)
    assert wiki_server.calls(tmp_path)
    assert "zephyr" not in " ".join(wiki_server.calls(tmp_path)).lower()


def test_a_server_that_is_not_configured_for_search_is_refused_before_the_run(app):
    with pytest.raises(RumboError, match="no MCP server “wiki”"):
        app.research("x", search="mcp:wiki")
    assert app.list_runs() == []
