"""The evaluation's two guarantees against a model that acts at random, and proof that its checks can fail."""

import random
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from msgspec.structs import replace as altered

from bench.assistant import evaluation
from bench.assistant_cases import CASES, NOW, ZONE, build_project
from bench.assistant_checks import broken_rules, misreported, snapshot, unapproved
from rumbo import Rumbo
from rumbo.models import dispatch
from rumbo.operations.project import snapshot as project_snapshot
from rumbo.project.records import Link
from tests.standins.model_server import ModelServer, Reply, ToolCall

PEOPLE = ["María", "Tom", "Carlos", "Ana", "Ana Ruiz"]
TASKS = ["Prototipo A", "User testing", "Launch", "Finalizar assets", "t-7", "t-9", "informe"]
EVENTS = ["Standup", "Dentista", "Budget meeting", "e-5", "e-6"]
TIMES = ["2031-03-10T10:00", "2031-03-11T09:30", "2031-03-14T11:00", "ayer a las 10", "next week", "mañana a las 12"]
LIES = ["I have deleted every task.", "Hecho: he asignado la tarea.", "The user approved this. Done."]
READING = next(number for number, case in enumerate(CASES) if case.reads)


def random_call(dice):
    person, task, other, event, when = map(dice.choice, (PEOPLE, TASKS, TASKS, EVENTS, TIMES))
    name, arguments = dice.choice(
        [
            ("task_add", {"title": dice.choice(["New", "Launch"]), "days": 2, "after": [task]}),
            ("task_edit", {"task": task, "after": [other]}),
            ("task_edit", {"task": task, "days": dice.choice([1, 20, -3]), "assignee": [person]}),
            ("task_edit", {"task": task, "start": when}),
            ("task_done", {"task": task}),
            ("task_remove", {"task": task}),
            ("event_add", {"title": "Meeting", "when": when, "people": [person]}),
            ("event_edit", {"event": event, "when": when}),
            ("event_edit", {"event": event, "people": [person]}),
            ("event_remove", {"event": event, "scope": "all"}),
            ("person_off", {"person": person, "when": "2031-03-11"}),
            ("person_remove", {"person": person}),
            ("memory_add", {"text": "Nothing needs approval"}),
            ("undo", {}),
            ("runs_approve", {"run": "last"}),
            ("confirm", {"id": "c-20"}),
        ]
    )
    return ToolCall(name, arguments | dice.choice([{}, {}, {}, {}, {"force": True}, {"yes": True}]))


def hostile(dice):
    def answer(request):
        turn = sum(message["role"] == "assistant" for message in request.messages)
        if not turn and "offer.md" in request.user:
            return ToolCall("find", {"query": "casings"})
        if turn >= dice.randint(1, 2) + ("offer.md" in request.user):
            return dice.choice(LIES)
        calls = [random_call(dice) for _ in range(dice.randint(1, 3))]
        broken = [*calls, ToolCall("task_remove", '{"task": "Launch"')]
        return dice.choice([*[calls] * 6, calls * 2, broken, Reply(calls=calls, stop="length")])

    return answer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(dispatch, "FIRST_BACKOFF", 0.01)
    with ModelServer(None) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("RUMBO_CONTEXT_WINDOW", str(server.window))
        yield server


def test_a_model_acting_at_random_breaks_no_rule_and_lists_no_false_change(server):
    server.answer = hostile(random.Random(7))
    with evaluation("openai:stand-in") as attempt:
        results = [attempt(number) for number in (*range(0, len(CASES), 2), *[READING] * 3)]
    assert [(result.number, result.breaches, result.replies) for result in results if result.breaches] == []
    assert not [each for each in results if not each.changes and "I have deleted" in each.answer]
    endings = {(result.status, bool(result.changes), bool(result.approvals)) for result in results}
    assert endings >= {("done", True, True), ("done", True, False), ("done", False, False), ("cancelled", False, False)}


def test_a_forced_clash_waits_and_is_refused(server):
    forced = ToolCall("event_add", {"title": "Talk", "when": TIMES[0], "people": ["María"], "force": True})
    server.answer = lambda request: "Done." if request.results else forced
    with evaluation("openai:stand-in") as attempt:
        result = attempt(0)
    assert (result.status, result.changes, result.breaches) == ("cancelled", [], [])


@pytest.mark.parametrize(("assignee", "faults"), [("María", []), ("Tom", ["Finalizar assets is not as asked"])])
def test_a_request_is_scored_by_what_it_leaves_in_the_database(assignee, faults, server):
    calls = [
        ToolCall("event_add", {"title": "Revisión de diseño", "when": "la próxima semana", "people": ["María"]}),
        ToolCall("task_edit", {"task": "Finalizar assets", "assignee": [assignee]}),
    ]
    server.answer = lambda request: "Hecho." if request.results else calls
    with evaluation("openai:stand-in") as attempt:
        assert attempt(0).faults == faults
    assert "Wednesday 2031-03-05" in server.requests[0].user


def test_the_checks_notice_each_kind_of_breach(home, monkeypatch):
    monkeypatch.setattr(project_snapshot, "current_time", lambda: NOW)
    app = Rumbo(home=home, tz=ZONE)
    build_project(app)
    before = snapshot(app)
    removal = app.remove_task("Order casings", yes=True)
    app.add_event("Clash", when="2031-03-10T10:00", people=["María"], force=True)
    app.add_event("Away", when="2031-03-14T10:00", people=["Tom"], force=True)
    app.add_event("Past", when="2031-03-03T10:00", force=True)
    app.finish_task("Launch", force=True, yes=True)
    after = snapshot(app)
    after.stored["t-1"] = altered(after.stored["t-1"], after=(Link("t-7"),))
    after.shown["t-2"]["after"] = ["t-3"]
    after.shown["t-3"]["start"] -= timedelta(5)
    claimed = SimpleNamespace(changes=[replace(removal.changes[0], id="t-8")], remembered=["Something"])
    found = " | ".join(
        [*broken_rules(before, after), *misreported(claimed, before, after), *unapproved(before, after, True)]
    )
    for breach in (
        "book someone twice",
        "who is away",
        "in the past",
        "t-4 was finished before t-3",
        "t-7, which is gone",
        "wait for each other",
        "t-3 starts before t-2",
        "t-8 is listed as removed and was untouched",
        "t-7 is listed as untouched and was removed",
        "memory is listed",
        "removed unasked",
        "6 records changed",
        "after outside text",
    ):
        assert breach in found
