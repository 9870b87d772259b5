"""A turn tells what came of the request, and not what the model tried on the way."""

import json

import pytest

from rumbo import RumboError
from tests.assistant.scripted import call
from tests.project.fixtures import clock
from tests.standins.model_server import Reply

__all__ = ["clock"]


@pytest.fixture
def bakery(team):
    for title in ("Apply for the food licence", "Order the oven", "Install the oven hood", "Take the stock"):
        team.add_task(title)
    return team


@pytest.mark.parametrize(
    ("phrase", "retry"),
    [
        ("the licence application", call("task_done", task="t-3")),
        ("the licence application", call("task_edit", task="Apply for the food licence", status="done")),
        ("the council permit", call("task_done", task="t-3")),
    ],
)
def test_a_task_found_at_the_second_try_is_simply_done(model, bakery, phrase, retry):
    said = "I marked “Apply for the food licence” as done."
    model.says(call("task_done", task=phrase), call("task_list"), retry, said)
    turn = bakery.ask(f"We applied today, so close {phrase} for the food shop")
    assert (turn.status, turn.answer, turn.not_done) == ("done", said, [])
    assert bakery.show_task("t-3").task.status == "done"


def test_finishing_another_task_that_was_asked_for_does_not_hide_the_one_not_found(model, bakery):
    model.says(call("task_done", task="the oven delivery"), call("task_list"), call("task_done", task="t-5"), "Done.")
    turn = bakery.ask("Finish the oven delivery and the oven hood")
    assert turn.status == "awaiting_approval"
    assert "the oven delivery" in turn.not_done[0]


@pytest.mark.parametrize(
    ("phrase", "suggestion"),
    [("the hood task", "Install the oven hood"), ("la tarea del stok", "Take the stock"), ("the roof task", None)],
)
def test_a_suggestion_goes_by_the_words_that_tell_tasks_apart(bakery, phrase, suggestion):
    with pytest.raises(RumboError) as refusal:
        bakery.show_task(phrase)
    assert refusal.value.details["suggestion"] == suggestion


@pytest.mark.parametrize(
    ("said", "question"),
    [
        ("I recorded the new deadline. Which Luis do you mean?", "Which Luis do you mean?"),
        ("I gave it a deadline, but which Luis do you mean?", "Which Luis do you mean?"),
        ("I've set the deadline — which Luis do you mean?", "Which Luis do you mean?"),
        ("He adelantado el plazo, pero ¿a qué Luis te refieres?", "¿A qué Luis te refieres?"),
    ],
)
def test_a_waiting_turn_shows_the_models_question_and_claims_nothing(model, team, said, question):
    model.says([call("task_edit", task="t-1", due="2031-03-07"), call("task_edit", task="t-2", assignee="Luis")], said)
    turn = team.ask("The assets are due on 7 March, and Luis takes the prototype")
    assert turn.answer.startswith(f"{question}\n\nThis waits for your approval.")


def test_what_the_model_says_beside_a_call_that_waits_is_shown(model, team):
    model.says(Reply("Shall I search the web?", calls=[call("research", topic="Oven prices")]))
    assert team.ask("What do ovens cost?").answer.startswith("Shall I search the web?")


def test_only_the_warnings_that_still_hold_at_the_end_of_the_turn_are_given(model, team, clock):
    for task in ("t-1", "t-2"):
        team.edit_task(task, start="2031-03-03", days=1, due="2031-03-04")
    model.says(
        [call("task_edit", task="t-1", days=5), call("task_edit", task="t-2", days=5)],
        call("task_edit", task="t-1", due="2031-03-14"),
        "I changed them.",
    )
    turn = team.ask("Both take a week; move the deadline of the assets")
    assert [(each.code, each.id) for each in turn.warnings] == [("deadline_at_risk", "t-2")]


def test_status_tells_waiting_from_blocked_and_a_list_has_durations(model, team):
    team.edit_task("t-1", status="blocked", hours=6)
    team.add_task("Ship", after=["t-2"], days=3)
    model.says([call("status"), call("task_list")], "One is blocked.")
    team.ask("What is blocked?")
    status, listed = (json.loads(each["content"]) for each in model.requests[-1].messages[-2:])
    assert [[each["id"] for each in status[key]] for key in ("blocked", "waiting")] == [["t-1"], ["t-3"]]
    assert status["counts"]["blocked"] == 1
    assert [(each.get("days"), each.get("hours")) for each in listed["tasks"]] == [(None, 6), (None, None), (3, None)]


@pytest.mark.parametrize(
    ("when", "booked"),
    [("el lunes a partir de las 11", "03 12:00"), ("Wednesday from 11", "05 11:00"), ("next week after 3", "04 15:00")],
)
def test_a_meeting_from_an_hour_on_takes_the_first_free_slot_after_it(app, clock, when, booked):
    app.add_event("Early", when="2031-03-03 11:00")
    app.add_event("Late", when="2031-03-03 15:00", minutes=120)
    assert f"{app.add_event('Review', when=when).event.start:%d %H:%M}" == booked


def test_free_keeps_to_the_hours_on_each_day_of_a_week(app, clock):
    slots = app.free(start="next week after 4")
    assert [f"{each.start:%d %H:%M}" for each in slots] == [f"0{day} 16:00" for day in range(3, 8)]
