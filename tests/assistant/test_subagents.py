"""Subagents: what they are given, and what they share with the assistant."""

import json
from threading import Barrier

import pytest

from rumbo import Rumbo
from tests.assistant.scripted import call, titles
from tests.standins.model_server import Reply


def delegate(agent, brief="Do it"):
    return call("delegate", agent=agent, brief=brief)


def define(home, text='tools = ["task_*"]', name="tidier"):
    (home / "subagents").mkdir(exist_ok=True)
    (home / "subagents" / f"{name}.toml").write_text(f'purpose = "Tidies tasks"\nprompt = "You tidy."\n{text}')


def test_subagents_work_side_by_side_on_their_brief_alone_and_report_briefly(database, model, team):
    together = Barrier(2, timeout=60)

    def subagent(request):
        assert "SECRET" not in json.dumps(request.body)
        assert "delegate" not in request.tools
        if request.results:
            return "Booked. " + "Detail. " * 900
        together.wait()
        return call("event_add", title=request.user.split()[-1], when="next week")

    model.says([delegate("scheduler", "Book Alpha"), delegate("scheduler", "Book Beta")])
    model.otherwise = lambda request: "Booked both." if "delegate" in request.tools else subagent(request)
    turn = team.ask("SECRET: book two meetings")
    assert ({change.name for change in turn.changes}, turn.usage.calls) == ({"Alpha", "Beta"}, 6)
    assert len({change.after["start"] for change in turn.changes}) == 2
    assert all(len(report) < 3200 and '"changed":["e-' in report for report in model.requests[-1].results)


def test_the_users_own_subagent_has_its_prompt_tools_and_model_and_its_removal_waits(model, team, home):
    define(home, 'tools = ["task_*"]\nmodel = "anthropic:small"')
    model.says(delegate("tidier"), [call("task_remove", task="t-1"), call("person_list")], "Tidied.", "Tidied.")
    turn = team.ask("tidy up")
    theirs = model.requests[2]
    assert (theirs.provider, theirs.model, theirs.system[:9]) == ("anthropic", "small", "You tidy.")
    assert all(name.startswith("task_") for name in theirs.tools)
    assert "not one of your tools" in theirs.results[1]
    assert (turn.status, len(titles(team))) == ("awaiting_approval", 2)


def test_what_a_subagent_reads_taints_its_parent(model, team, docs):
    model.says(delegate("researcher"), call("find", query="budget"), "40,000.", call("task_add", title="Pay"), "Added.")
    assert team.ask("add a task to pay the budget", docs=[docs]).status == "awaiting_approval"


def test_a_subagents_call_waits_for_the_person_and_goes_on_after_a_restart(model, team, docs):
    model.says(delegate("researcher"), call("find", query="budget", docs=[str(docs)]), "40,000.", "It is 40,000.")
    turn = team.ask("what is the budget?")
    assert [waiting.tool for waiting in turn.plan.calls] == ["find"]
    assert (Rumbo().approve_run(turn.run).answer, len(model.requests)) == ("It is 40,000.", 4)


def test_a_subagent_spends_its_parents_budget(model, team):
    model.says(delegate("scheduler"), call("person_list"), call("task_list"), "Seen.", "Seen.")
    turn = team.ask("look", max_calls=2)
    assert (turn.status, len(model.requests)) == ("stopped", 2)
    assert (team.resume_run(turn.run, max_calls=9).status, len(model.requests)) == ("done", 5)


def test_what_a_failed_subagent_left_half_done_is_not_saved_unasked(model, team):
    book = call("event_add", title="Alpha", when="next week")
    model.says(delegate("scheduler"), book, Reply("", stop="content_filter"), "It failed.")
    turn = team.ask("book two meetings", yes=True)
    assert (turn.status, turn.changes) == ("awaiting_approval", [])


def test_an_unknown_subagent_is_an_error_result(model, team):
    model.says(delegate("nobody"), "Sorry.")
    assert team.ask("hello").status == "done"
    assert "researcher, scheduler" in model.last_heard


@pytest.mark.parametrize("text", ["", "tools = 3", 'tools = []\ntool = ["x"]', "tools = ["])
def test_a_faulty_definition_is_named(model, team, home, text):
    define(home, text)
    assert "tidier.toml does not define a subagent" in team.ask("hello").error.message


def test_the_researcher_has_the_readers_method_and_can_read_calculate_and_verify(model, team):
    model.says(delegate("researcher"), "Nothing found.", "Nothing found.")
    team.ask("what does the lease say?")
    theirs = model.requests[1]
    assert {"documents", "read", "find", "calculate", "verify"} <= {*theirs.tools}
    assert "- Open the statement, table or clause itself" in theirs.system
