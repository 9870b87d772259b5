"""Long conversations, and earlier ones."""

import json
import sqlite3
from contextlib import closing

import pytest

from rumbo import Rumbo, RumboError
from tests.assistant.scripted import call

SUMMARY = {"decisions": ["No meetings in August"], "open_requests": ["Choose a venue"], "facts": []}


def dump(home):
    with closing(sqlite3.connect(home / "rumbo.db")) as db:
        return "\n".join(db.iterdump())


def test_old_results_are_pruned_to_their_ids(model, team):
    team.edit_task("t-1", description="Long story. " * 100 + "THE END")
    model.says(call("task_show", task="t-1"), *["Fine."] * 4)
    with team.chat() as chat:
        for _ in range(4):
            chat.ask("go on")
    assert "THE END" in json.dumps(model.requests[-2].messages)
    (result,) = [message["content"] for message in model.requests[-1].messages if message["role"] == "tool"]
    assert ("THE END" in result, "ids: t-1" in result) == (False, True)


@pytest.mark.parametrize("summary", [SUMMARY, "not what was asked"], ids=["summed up", "the model fails to"])
def test_compaction_keeps_ids_decisions_open_requests_and_the_taint(model, team, docs, summary):
    model.otherwise = lambda request: "Well. " * 300 if request.tools else summary
    model.says(call("task_add", title="Paint"), "Added.", call("task_remove", task="t-2"), "Removed.")
    with Rumbo(context_window=8000).chat(docs=[docs]) as chat:
        chat.ask("add Paint. No meetings in August")
        chat.ask("remove the prototype")
        model.says(call("find", query="budget"))
        for _ in range(7):
            assert chat.ask("tell me more").status == "done"
        seen = json.dumps(model.requests[-1].messages, ensure_ascii=False)
        assert "40,000" not in seen
        for kept in ("added t-3 “Paint”", "“remove the prototype” (not saved)", "No meetings in August"):
            assert kept in seen
        model.otherwise = lambda request: (
            summary if not request.tools else "Added." if request.results else call("task_add", title="Pay")
        )
        assert chat.ask("add Pay").status == "awaiting_approval"


def test_compaction_reads_the_whole_of_a_long_request(model, team):
    model.otherwise = lambda request: "Noted." if request.tools else SUMMARY
    points = [f"Point {number} is settled." for number in range(400)]
    with Rumbo(context_window=8000).chat() as chat:
        for request in (" ".join(points), "go on"):
            assert chat.ask(request).status == "done"
    summed_up = " ".join(request.messages[-1]["content"] for request in model.requests if not request.tools)
    assert [number for number in range(400) if f" {number} " not in summed_up.replace("\n", " ")] == []


def test_a_window_smaller_than_believed_is_learnt_and_fitted(model, team):
    model.server.window, model.server.tells_window = 11_000, False
    model.otherwise = lambda request: "Well. " * 600 if request.tools else SUMMARY
    with Rumbo(context_window=100_000).chat() as chat:
        assert {chat.ask("tell me more").status for _ in range(9)} == {"done"}
    assert any(request.input_tokens > 11_000 for request in model.requests)


def test_later_turns_take_no_more_storage_than_earlier_ones(model, team, home):
    model.otherwise = lambda request: "Two tasks." if request.results else call("task_list")
    sizes = []
    with team.chat() as chat:
        for number in range(10):
            chat.ask("what is there?")
            if number % 3 == 0:
                sizes.append(len(dump(home)))
    assert sizes[3] - sizes[2] < 1.1 * (sizes[1] - sizes[0])


def test_each_person_has_only_their_own_conversations(database, model, team):
    model.says("Hello.")
    turn = team.ask("hello")
    assert [each.title for each in team.list_conversations()] == ["hello"]
    other = Rumbo(me="María")
    assert other.list_conversations() == []
    for peek in (other.show_conversation, other.remove_conversation, lambda name: other.ask("hi", conversation=name)):
        with pytest.raises(RumboError, match="conversation of yours"):
            peek(turn.conversation)
    with pytest.raises(RumboError):
        other.show_run(turn.run)


def test_removing_a_conversation_erases_its_words_and_keeps_its_changes(model, team, home, cli):
    model.says(call("task_add", title="Paint"), "Added, WHISPER.", call("task_remove", task="t-1"), "Removed, WHISPER.")
    team.ask("WHISPER: add Paint")
    team.ask("WHISPER: remove t-1", again=True)
    assert "Added, WHISPER." in cli("conversation", "show", "last").out
    assert cli("conversation", "remove", "last").status == 0
    assert ("WHISPER" in dump(home), b"WHISPER".hex().upper() in dump(home)) == (False, False)
    assert (team.show_task("Paint").task.id, team.list_conversations()) == ("t-3", [])
