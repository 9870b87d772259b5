"""A model never writes over what it has not read."""

import json

import pytest

from tests.assistant.scripted import call

OLD, THEIRS = "Sand the frame.", "Sand the frame.\nLuis: the varnish is late."


@pytest.fixture
def luis(team):
    team.edit_task("t-1", description=OLD)
    return team.with_settings(me="Luis Gil")


def description(app):
    return app.show_task("t-1").task.description


def after_a_colleague(luis, reply):
    def meanwhile(request):
        luis.edit_task("t-1", description=THEIRS)
        return reply

    return meanwhile


def rewrite(text):
    return call("task_edit", task="t-1", description=text)


@pytest.mark.parametrize("read", [call("task_show", task="t-1"), call("task_list")])
def test_an_edit_over_a_colleagues_line_is_refused_and_succeeds_once_the_task_is_read_again(model, team, luis, read):
    model.says(
        read,
        after_a_colleague(luis, rewrite(f"{OLD}\nBuy nails.")),
        call("task_list"),  # It shows no description, so it is no reading of one.
        rewrite(f"{OLD}\nBuy nails!"),
        call("task_show", task="t-1"),
        rewrite(f"{THEIRS}\nBuy nails."),
        "I added the line.",
    )
    turn = team.ask("Note that we need nails")
    heard = [json.loads(each.messages[-1]["content"]) for each in model.requests[1:]]
    assert [each.get("error", {}).get("code") for each in heard] == [None, "stale_edit", None, "stale_edit", None, None]
    assert (turn.status, turn.not_done, description(team)) == ("done", [], f"{THEIRS}\nBuy nails.")


def test_what_was_read_in_an_earlier_turn_is_checked_too_and_the_person_is_told(database, model, team, luis):
    model.says(call("task_show", task="t-1"), "It says to sand the frame.")
    team.ask("What does the assets task say?")
    luis.edit_task("t-1", description=THEIRS)
    model.says(rewrite(f"{OLD}\nBuy nails."), "I added the line.", "I added the line.")
    turn = team.ask("Note that we need nails", again=True)
    assert description(team) == THEIRS
    assert "I added" not in turn.answer
    assert "edited after the assistant read it" in turn.not_done[0]


@pytest.mark.parametrize("more", [[], [call("task_edit", task="t-2", priority=1)]])
def test_a_line_saved_after_the_edit_was_drafted_is_not_replaced_unasked(model, team, luis, more):
    first, *rest = [*more, "That adds the line."]
    model.says(rewrite(f"{OLD}\nBuy nails."), after_a_colleague(luis, first), *rest)
    turn = team.ask("Note that we need nails", yes=True)
    assert (turn.status, description(team)) == ("awaiting_approval", THEIRS)
    assert "would replace that edit" in turn.plan.reasons[0]
    assert turn.plan.changes[0].before["description"] == THEIRS


def test_edits_that_lose_nothing_go_through_after_a_colleagues(model, team, luis):
    edit = call("task_edit", task="t-1", priority=1, append="Buy nails.")
    model.says(call("task_show", task="t-1"), after_a_colleague(luis, edit), rewrite("Buy nails."), "I could not.")
    turn = team.ask("Make it urgent and note the nails")
    assert "stale_edit" in model.last_heard  # Adding a line did not show it the colleague's.
    team.approve_run(turn.run)
    assert (description(team), team.show_task("t-1").task.priority) == (f"{THEIRS}\nBuy nails.", 1)


def test_a_description_that_was_shown_cut_is_not_rewritten(model, team):
    team.edit_task("t-1", description=(long := "word " * 500 + "the end"))
    model.says(call("task_show", task="t-1"), rewrite(long[:2000] + " Buy nails."), "I could not.")
    team.ask("Note that we need nails")
    assert description(team) == long
