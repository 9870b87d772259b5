"""Two accounts with like names work at once: no acknowledged edit vanishes, and nothing private crosses over."""

import json
import re
from contextlib import closing
from dataclasses import dataclass, field
from inspect import signature
from itertools import count
from random import Random

import pytest

from rumbo import Rumbo
from tests.assistant.scripted import call, model  # noqa: F401
from tests.standins.calendar_server import StandIn
from tests.standins.model_server import Reply
from tests.web.diaries import MARCH, diary_of
from tests.web.live import Client, serving

TASKS = ("t-1", "t-2")
CHOICES = {
    "who": ("owner", "member"),
    "whom": ("owner", "member"),
    "task": TASKS,
    "name": ("Ana", "ana", "Ana López", "Ana Lopez Gil", "López", "Ana María"),
    "meanwhile": ("nothing", "before", "after"),
}
READS = ("history", "memory list", "conversation list", "runs list", "calendar list", "preview list")
PAGES = ("/calendar?day=2031-03-10", "/project/history", "/api/downloads/project?format=ics")


@dataclass
class Member:
    """`forms` are those left open: for a task, the description and the revision that were read."""

    client: Client
    person: str
    secrets: set = field(default_factory=set)
    forms: dict = field(default_factory=dict)
    changes: list = field(default_factory=list)


def secrets_in(text):
    return set(re.findall(r"Secret of (\w+)", text))


class TwoAccounts:
    def __init__(self, script, feed, server):
        self.script, self.numbers = script, count()
        self.lines, self.undone = {}, []  # By change, the task and the line that it added.
        owner = server.client()
        owner.call("settings edit", me="Ana")
        owner.call("person add", name="Ana")
        self.team = {"owner": Member(owner, "p-1"), "member": Member(server.client("Ana López"), "p-2")}
        for who, each in self.team.items():
            each.client.call("me connect", kind="url", address=f"{feed.url}/{who}", name=f"Secret of {who}")
            assert each.client.call("sync").json()["applied"]
            each.secrets.add(who)
        for title in ("Oven", "Licence"):
            server.workspace.with_settings(me="Somebody else").add_task(title)

    def secret(self, who):
        self.team[who].secrets.add(mark := f"{who}{next(self.numbers)}")
        return f"Secret of {mark}"

    def note(self, who, change, *line):
        self.team[who].changes.append(change)
        self.lines |= {change: line} if line else {}

    def turn(self, who, *replies):
        """A turn that waits is turned down. The model hears nothing of the other account's."""
        member, heard = self.team[who], len(self.script.requests)
        self.script.says(*replies)
        self.script.otherwise = lambda request: Reply("That is all.")
        turn = member.client.call("ask", request=self.secret(who)).json()
        if turn["status"] == "awaiting_approval":
            member.client.call("runs cancel", run=turn["run"])
        assert secrets_in(str([each.messages for each in self.script.requests[heard:]])) <= member.secrets
        return turn

    def rename_a_person(self, who, whom, name):
        answer = self.team[who].client.call("person edit", person=self.team[whom].person, name=name).json()
        if answer.get("applied"):
            self.note(who, answer["id"])

    def rename_the_owner(self, name):
        self.team["owner"].client.call("settings edit", me=name)

    def open_a_form(self, who, task):
        shown = self.team[who].client.call("task show", task=task)
        self.team[who].forms[task] = shown.json()["task"]["description"], shown.headers["etag"]

    def save_a_form(self, who, task):
        member, line = self.team[who], f"[{next(self.numbers)}]"
        if task not in member.forms:
            self.open_a_form(who, task)
        read, revision = member.forms.pop(task)
        answer = member.client.call("task edit", revision, task=task, description=read + line)
        assert answer.status_code in (200, 412)
        if answer.is_success:
            self.note(who, answer.json()["id"], task, line)

    def have_the_assistant_add_a_line(self, who, task, meanwhile):
        line, (other,) = f"[{next(self.numbers)}]", self.team.keys() - {who}

        def edit(request):
            read = re.search(r'"description": ?(".*?")', request.results[-1])
            if meanwhile == "before":
                self.save_a_form(other, task)
            return call("task_edit", task=task, description=(json.loads(read[1]) if read else "") + line)

        def end(request):
            if meanwhile == "after":
                self.save_a_form(other, task)
            return Reply("That is all.")

        turn = self.turn(who, call("task_show", task=task), edit, end)
        assert turn["change"] or meanwhile != "nothing"
        if turn["change"]:
            self.note(who, turn["change"], task, line)

    def have_the_assistant_look_around(self, who):
        self.turn(who, call("event_list", **MARCH), call("memory_list"), call("history"))

    def remember(self, who):
        assert self.team[who].client.call("memory add", text=f"I prefer the {self.secret(who)}").is_success

    def undo(self, who):
        member = self.team[who]
        if member.changes and (answer := member.client.call("undo", yes=True)).is_success:
            undone = member.changes.pop()
            assert member.client.call("history", limit=1).json()["history"][0]["undoes"] == undone
            self.undone.append((who, answer.json()["id"], self.lines.pop(undone, ())))

    def redo(self):
        if self.undone:
            who, undo, line = self.undone.pop()
            if (answer := self.team[who].client.call("undo", id=undo, yes=True)).is_success:
                self.note(who, answer.json()["id"], *line)

    def check_edits(self):
        for task in TASKS:
            text = self.team["owner"].client.call("task show", task=task).json()["task"]["description"]
            assert set(re.findall(r"\[\d+\]", text)) == {line for id_, line in self.lines.values() if id_ == task}

    def check_secrets(self):
        """Each sees all their own, and no others."""
        for member in self.team.values():
            answers = [*map(member.client.call, READS), member.client.call("event list", **MARCH)]
            assert secrets_in("".join(each.text for each in answers)) == member.secrets

    def browse(self, who):
        pages = [*map(self.team[who].client.get, PAGES)]
        assert all(each.is_success for each in pages)
        assert secrets_in("".join(each.text for each in pages)) <= self.team[who].secrets


@pytest.mark.parametrize("seed", range(2))
def test_no_acknowledged_edit_vanishes_and_no_private_text_crosses(model, monkeypatch, seed):  # noqa: F811
    monkeypatch.delenv("RUMBO_ME")
    with StandIn(diary_of) as feed, closing(Rumbo(fetch_allow=feed.url)) as app, serving(app) as server:
        two, random = TwoAccounts(model, feed, server), Random(seed)
        renames = [two.rename_a_person, two.rename_the_owner]
        edits = [two.open_a_form, two.save_a_form, two.have_the_assistant_add_a_line, two.undo]
        steps = [*renames, *edits] * 4 + [two.redo, two.remember, two.browse, two.have_the_assistant_look_around] * 2
        random.shuffle(steps)
        for step in steps:
            step(*(random.choice(CHOICES[name]) for name in signature(step).parameters))
            two.check_edits()
            if step in renames:
                two.check_secrets()
        two.check_secrets()
