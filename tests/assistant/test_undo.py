"""One undo takes back a whole turn, with what it remembered."""

import pytest

from rumbo import Rumbo
from tests.assistant.scripted import call, titles

FACT = "Plastinor makes the casings"


def remembered(app):
    return [memory.text for memory in app.list_memories()]


@pytest.fixture
def turn(model, team):
    model.says([call("task_add", title="Order casings"), call("memory_add", text=FACT)], "Very well.")
    return team.ask("Plastinor makes the casings: order them")


def test_undo_takes_back_the_turns_memories_and_undoing_it_restores_them(database, team, turn):
    undone = team.undo()
    assert (remembered(team), len(titles(team))) == ([], 2)
    assert FACT in undone.warnings[0].message
    team.undo(undone.id)
    assert (remembered(team), len(titles(team))) == ([FACT], 3)
    team.undo(turn.change)
    assert remembered(team) == []


def test_undo_leaves_a_memory_that_was_corrected_since(team, turn):
    team.edit_memory("Plastinor", text="Moldex makes the casings")
    team.undo()
    assert remembered(team) == ["Moldex makes the casings"]


def test_a_teammates_undo_neither_shows_nor_changes_a_memory(team, turn):
    assert Rumbo(me="María").undo(turn.change).warnings == []
    assert remembered(team) == [FACT]


def test_the_assistants_undo_asks_before_it_forgets(model, team):
    model.says([call("task_done", task="t-1"), call("memory_add", text=FACT)], "Very well.", call("undo"), "Very well.")
    team.ask("t-1 is done, and Plastinor makes the casings")
    waiting = team.ask("undo that")
    assert FACT in waiting.plan.memories[0]
    assert FACT in team.approve_run(waiting.run).remembered[0]
    assert remembered(team) == []


def test_a_turn_that_only_remembers_says_that_it_has_no_undo(model, team):
    model.says(call("memory_add", text=FACT), "Very well.")
    assert "rumbo memory" in team.ask(f"Remember: {FACT}").warnings[0].message


def test_memories_follow_a_draft_that_is_shown_again(model, team):
    model.says([call("task_remove", task="t-2"), call("memory_add", text=FACT)], "Very well.")
    waiting = team.ask("Drop the prototype, as Plastinor makes the casings")
    team.add_task("Paint it", after=["t-2"])
    assert FACT in team.approve_run(waiting.run).plan.memories[0]
    team.approve_run(waiting.run)
    assert remembered(team) == [FACT]
    team.undo()
    assert remembered(team) == []
