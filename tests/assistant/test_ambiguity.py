"""A model that looks up what a name could mean, and picks one instead of asking."""

import pytest

from tests.assistant.scripted import call


def assign(name):
    return call("task_edit", task="t-1", assignee=[name])


@pytest.fixture
def namesakes(team):
    team.add_task("Sales report", assignee=["María"])
    team.add_task("Annual report")
    for day in ("2031-03-04", "2031-03-06"):
        team.add_event("Review", when=f"{day} 10:00")
    return team


@pytest.mark.parametrize(
    ("words", "calls", "other"),
    [
        ("give t-1 to Luis", [call("person_list"), assign("p-3")], "Luis Paz (p-4)"),
        ("dale t-1 a luis", [assign("Luis Gil:50%")], "Luis Paz (p-4)"),
        ("give t-1 to Lusi", [assign("Luis"), assign("p-3")], "Luis Paz (p-4)"),
        ("the report is finished", [call("task_done", task="t-3")], "Annual report (t-4)"),
        ("cancel the review", [call("event_remove", event="e-1")], "Review (e-2, Thu 2031-03-06"),
    ],
)
def test_a_choice_between_namesakes_is_put_to_the_person_even_with_yes(model, namesakes, words, calls, other):
    model.says(*calls, "Very well.")
    turn = namesakes.ask(words, yes=True)
    assert (turn.status, turn.changes) == ("awaiting_approval", [])
    assert other in turn.plan.reasons[0]


@pytest.mark.parametrize(
    ("words", "calls"),
    [
        ("give t-1 to Luis Gil", [assign("Luis"), assign("p-3")]),
        ("María's report is finished", [call("task_done", task="t-3")]),
        ("finish each report", [[call("task_done", task=id_) for id_ in ("t-3", "t-4")]]),
        ("cancela la review del martes", [call("event_remove", event="e-1")]),
        ("finish the task that is most urgent", [call("task_done", task="t-3")]),
    ],
)
def test_what_the_persons_words_single_out_needs_no_question(model, namesakes, words, calls):
    model.says(*calls, "Very well.")
    assert namesakes.ask(words, yes=True).change


def test_what_the_last_turn_changed_is_what_is_meant(model, namesakes):
    model.says(call("task_edit", task="t-3", days=2), "Very well.", call("task_done", task="t-3"), "Very well.")
    namesakes.ask("t-3 takes two days")
    assert namesakes.ask("the report is finished", again=True).change
