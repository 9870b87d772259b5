"""The runs that the assistant starts: what they may spend before a person has seen them."""

import pytest

from rumbo.tools.approval import MOST_PLANS_UNASKED
from tests.assistant.scripted import call
from tests.standins.model_server import Reply
from tests.standins.scripted_author import ScriptedAuthor, section


@pytest.fixture
def researching(model, docs):
    """Has the assistant ask for research on those topics, and plans each."""

    def script(*topics):
        author = ScriptedAuthor([section("Budget", "launch budget")])
        model.says([call("research", topic=topic, docs=[str(docs)]) for topic in topics])
        model.otherwise = lambda request: "The plan is ready for you." if request.tools else author(request)

    return script


def test_research_stops_at_its_plan_even_with_yes_and_the_turn_pays_for_that(database, model, team, docs, researching):
    researching("launch budget")
    turn = team.ask("research the launch budget", docs=[docs], yes=True, max_calls=9)
    (run,) = map(team.show_run, turn.runs)
    assert (turn.status, run.status, run.limits.calls) == ("done", "awaiting_approval", team.settings.max_calls)
    assert (turn.usage.calls, turn.usage.input_tokens) == (len(model.requests), model.server.input_tokens)


def test_planning_stays_within_the_turns_limits(model, team, docs, researching):
    researching("launch budget", "launch date", "launch venue")
    turn = team.ask("research the launch", docs=[docs], yes=True, max_calls=2)
    assert (turn.status, len(model.requests), len(team.list_runs())) == ("stopped", 2, 1)


def test_a_model_cannot_go_on_starting_runs_even_with_yes(model, team, docs, researching):
    researching(*(f"launch budget {number}" for number in range(20)))
    turn = team.ask("research the launch", docs=[docs], yes=True)
    assert (turn.status, len(turn.runs)) == ("awaiting_approval", MOST_PLANS_UNASKED)


def test_a_run_that_could_not_be_planned_is_not_done(model, team, docs, researching):
    researching("launch budget")
    model.otherwise = lambda request: "It failed." if request.tools else Reply("", stop="content_filter")
    turn = team.ask("research the launch budget", docs=[docs])
    assert (turn.runs, turn.actions, len(turn.not_done)) == ([], [], 1)


def test_the_last_run_is_not_the_turn_that_asks_for_it(model, team, docs):
    run = team.research("launch budget", docs=[docs], model="none")
    model.says(call("runs_cancel", run="last"), "Cancelled.")
    assert team.ask("cancel the last run", yes=True).status == "done"
    assert team.show_run(run.run).status == "cancelled"


def test_grading_a_report_counts_towards_the_turns_limits(model, team, docs):
    report = docs.parent / "report.md"
    report.write_text("The budget for the launch is 40,000 euros.")
    model.says(call("verify", file=str(report), docs=[str(docs)]))
    model.otherwise = "Not a verdict."
    turn = team.ask("check my report", docs=[docs, report], yes=True, max_calls=3)
    assert (turn.status, turn.usage.calls, len(model.requests)) == ("stopped", 3, 3)
