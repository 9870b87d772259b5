"""Reads reuse what earlier ones decoded and forecast. They must say what a first read would."""

import random
from contextlib import closing, suppress
from datetime import date, timedelta

import pytest

from rumbo import RumboError
from rumbo.operations.project import snapshot
from rumbo.operations.scheduling.schedule import gantt
from rumbo.store.database import writing
from tests.project.fixtures import Team, refusal


def edit_at_random(team, chance):
    ids = [task.id for task in team.list_tasks(all=True)] or ["none"]
    one, other, day = chance.choice(ids), chance.choice(ids), date(2031, 2, 10) + timedelta(chance.randrange(30))
    edits = [
        {"after": [other], "link": chance.choice(["fs", "ss", "ff"])},
        {"parent": other},
        {"start": day, "pin": chance.random() < 0.3},
        {"days": chance.randrange(6), "assignee": [chance.choice(["María", "Luis"])]},
        {"status": chance.choice(["pending", "in_progress", "done", "cancelled"])},
        {"clear": [chance.choice(["parent", "after", "start", "duration"])]},
    ]
    new = chance.choice([{}, *[{"days": 3, "start": day, "due": day + timedelta(12)}] * 3])
    actions = [
        *[lambda: team.add_task(f"Task {chance.random()}", **new)] * 2,
        *[lambda: team.edit_task(one, yes=True, force=True, **chance.choice(edits))] * 6,
        lambda: team.remove_task(one, yes=True),
        lambda: team.add_event("Trip", when=f"{day} to {day + timedelta(3)}", people=["Luis"], force=True),
        lambda: team.add_event("Review", when=f"{day + timedelta(20)} 10:00", tasks=[one], force=True),
        lambda: team.remove_event(f"e-{chance.randint(1, 9)}", yes=True),
        lambda: team.undo(yes=True) if len(ids) > 2 else None,
    ]
    with suppress(RumboError):
        chance.choice(actions)()


def test_after_any_edits_a_read_says_what_a_first_read_would(team, clock):
    chance, at_risk = random.Random(7), 0
    for _ in range(70):
        for _ in range(chance.randint(1, 2)):
            edit_at_random(team, chance)
        said = team.list_tasks(all=True), team.status(), gantt(team.app), team.app.progress()
        with closing(Team().app) as fresh:  # It has decoded nothing, and a forecast from another day is not reused.
            clock("2031-01-01T12:00+01:00")
            fresh.status()
            clock("2031-02-28T12:00+01:00")
            assert (fresh.list_tasks(all=True), fresh.status(), fresh.gantt(), fresh.progress()) == said
        at_risk += len(said[1].at_risk)
    assert at_risk > 20


def test_what_was_read_in_a_transaction_that_rolled_back_is_forgotten(team):
    def add_and_fail():
        with writing(team.app.db):
            team.add_task("Never")
            team.list_tasks()
            raise InterruptedError

    with pytest.raises(InterruptedError):
        add_and_fail()
    team.add_task("Kept")
    assert [task.title for task in team.list_tasks()] == ["Kept"]


def test_what_was_read_in_a_part_of_a_transaction_that_rolled_back_is_forgotten(team):
    with writing(team.app.db), suppress(InterruptedError), writing(team.app.db):
        team.add_task("Never")
        team.list_tasks()
        raise InterruptedError
    team.add_task("Kept")
    assert [task.title for task in team.list_tasks()] == ["Kept"]


def test_an_edit_sees_what_another_process_wrote(team):
    team.add_task("A")
    team.add_task("B")
    with closing(Team().app) as other:
        other.edit_task("A", title="C", priority=1)
    refusal("duplicate", team.add_task, "c")
    assert team.edit_task("C", days=2).task.priority == 1


def test_a_read_sees_what_another_process_wrote_and_brought_back(team):
    for title in "ABC":
        team.add_task(title)
    other = Team()
    other.remove_task("A")
    assert [task.title for task in team.list_tasks()] == ["B", "C"]
    other.undo()
    other.edit_task("C", title="D")
    assert [task.title for task in team.list_tasks()] == ["A", "B", "D"]
    other.app.db.close()


def test_a_read_sees_a_restore_even_if_the_next_change_has_the_same_number_and_second(team, clock, tmp_path):
    other = Team()
    other.app.back_up(tmp_path / "before.zip")
    other.add_task("Lost")
    assert [task.title for task in team.list_tasks()] == ["Lost"]
    other.app.restore(tmp_path / "before.zip", yes=True)
    clock((snapshot.current_time() + timedelta(milliseconds=500)).isoformat())
    other.add_task("Kept")
    assert [task.title for task in team.list_tasks()] == ["Kept"]
    other.app.db.close()


def test_a_part_of_a_list_knows_the_whole(team):
    for title in "ABCDE":
        team.add_task(title, days=1, start="2031-02-03")
    part = team.list_tasks(sort="newest", offset=1, limit=2)
    assert ([task.title for task in part], part.total) == (["D", "C"], 5)
    status = team.status(limit=2)
    assert (len(status.late), status.counts["late"]) == (2, 5)
    assert [entry.changes[0].name for entry in team.history(offset=1, limit=2)] == ["D", "C"]


def test_the_saved_plans_chain_goes_through_a_person_as_well_as_links(team):
    team.add_task("A", days=2, start="2031-03-03", assignee=["Luis"])
    team.add_task("B", days=2, assignee=["Luis"], start="2031-03-03")
    team.add_task("C", days=1, after=["A", "B"])
    team.add_task("Undated")
    team.app.schedule(start="2031-03-03", seconds=0, yes=True)
    chart = gantt(team.app, limit=1)
    assert [step.cause for step in chart.chain] == ["not_before", "person", "link"]
    assert (chart.finish, len(chart.tasks), chart.total) == (date(2031, 3, 7), 1, 4)


def test_a_finish_sets_the_days_that_its_people_work_until_then(team):
    team.time_off("Luis", "2031-03-05")
    team.add_task("Build", days=1, start="2031-03-03", assignee=["Luis"])
    assert team.edit_task("Build", finish="2031-03-10").task.days == 5
    assert team.dates("Build") == "03-03..03-10"
    refusal("end_before_start", team.edit_task, "Build", finish="2031-03-01")
    refusal("bad_value", team.edit_task, "Build", finish="2031-03-12", days=2)


def test_a_task_that_an_undo_brings_back_is_listed_in_its_place(team):
    for title in "ABC":
        team.add_task(title, days=1, start="2031-03-03")
    team.remove_task("A")
    for days in (2, 3, 4):  # Enough for the first forecast to be forgotten.
        team.edit_task("B", days=days)
    team.app.undo(team.history()[3].id, yes=True)
    assert [task.title for task in team.list_tasks()] == ["A", "B", "C"]


def test_a_report_reads_the_journal_again_for_a_longer_period_or_after_a_restore(team, clock, tmp_path):
    def slip(since):
        return [(each.days, each.changes) for each in team.app.progress(since=since).causes]

    team.add_task("Build", days=1, start="2031-03-03")
    team.app.save_baseline("First")
    team.edit_task("Build", days=2)
    team.app.save_baseline("Second")
    other = Team()
    other.app.back_up(tmp_path / "before.zip")
    lost = other.edit_task("Build", days=4).id
    assert (slip("Second"), slip("First")[0][0]) == ([(2, [lost])], 3)
    other.app.restore(tmp_path / "before.zip", yes=True)
    clock((snapshot.current_time() + timedelta(seconds=1)).isoformat())
    other.add_task("Later", days=3, start="2031-03-03")
    assert [each.kind for each in team.app.progress(since="Second").causes] == ["added"]
    other.app.db.close()
