"""`runs apply`."""

from datetime import date

import pytest

from rumbo.operations.runs.plan_follow_up import apply_run, edit_run
from tests.project.fixtures import refusal


@pytest.fixture
def run(office, steps):
    return office.plan("Open the depot by 31 March", outline=steps, approve=True, project="Depot")


def titles(office):
    return [task.title for task in office.list_tasks(all=True)]


def test_it_is_previewed_and_is_one_change_set_with_the_dates_that_were_checked(office, run):
    preview = refusal("needs_confirmation", apply_run, office, run.run)
    assert titles(office) == []
    office.confirm(preview.details["id"])
    tasks = office.list_tasks(project="Depot")
    assert [(task.start, task.finish) for task in tasks] == [(step.start, step.finish) for step in run.plan.steps]
    assert (tasks[5].days, tasks[5].due, tasks[5].after) == (0, date(2031, 3, 31), [tasks[3].id, tasks[4].id])
    (meeting,) = office.list_events(start="2031-03-01", end="2031-03-31")
    assert (meeting.start, meeting.participants) == (run.plan.steps[2].booked, ["María", "Luis"])
    office.undo(yes=True)
    assert (titles(office), office.list_events(start="2031-03-01", end="2031-03-31")) == ([], [])
    assert len(apply_run(office, run.run, yes=True).tasks) == 6


def test_it_levels_its_own_tasks_and_moves_no_others(office):
    audit = office.add_task("Audit", assignee=["Luis"], days=2).task
    run = office.plan("Move", outline=["Pack (2d, Luis)", "Label (1d, Luis, in parallel)"], approve=True)
    tasks = sorted(apply_run(office, run.run, yes=True).tasks, key=lambda task: task.start)
    assert audit.finish < tasks[0].start <= tasks[0].finish < tasks[1].start
    assert office.show_task("Audit").task.start == audit.start


def test_applying_again_changes_nothing_whatever_was_edited_since(office, run, clock):
    apply_run(office, run.run, yes=True)
    office.edit_task("Get quotes", title="Ask for prices", days=4, yes=True)
    office.remove_task("Train the drivers", yes=True)
    office.remove_event("Kick-off meeting", yes=True)
    office.edit_project("Depot", name="Garage")
    clock("2031-03-20T08:00+01:00")
    office.refresh_run(run.run)
    again = apply_run(office, run.run)
    assert (again.applied, again.changes, len(again.tasks), again.events) == (False, [], 5, [])


def test_two_previews_cannot_both_be_confirmed(office, run):
    first, second = (refusal("needs_confirmation", apply_run, office, run.run).details["id"] for _ in range(2))
    office.confirm(first)
    refusal("stale", office.confirm, second)


def test_a_revised_plan_changes_only_what_it_changed_and_spares_a_persons_edits(office, run):
    apply_run(office, run.run, yes=True)
    office.edit_task("Install the chargers", days=6, priority=1, yes=True)
    office.revise_run(run.run, "step 1: 5 days; step 4: 2 days; remove step 5; add Order signs (1 day, after 2)")
    applied = apply_run(office, run.run, yes=True)
    days = {task.title: task.days for task in applied.tasks}
    assert (days["Get quotes"], days["Install the chargers"], days["Order signs"]) == (5, 6, 1)
    assert "Train the drivers" not in titles(office)
    assert [each.code for each in applied.warnings] == ["edit_kept"]
    assert [event.start.date() for event in applied.events] == [date(2031, 3, 11)]
    office.remove_task("Order signs", yes=True)
    assert apply_run(office, run.run).changes == []


def test_a_dropped_step_that_was_started_stays_and_a_dropped_meeting_goes(office, run):
    apply_run(office, run.run, yes=True)
    office.edit_task("Get quotes", status="in_progress", yes=True)
    edit_run(office, run.run, ["Choose a supplier (1 day, Luis)", "Install the chargers (5 days, Luis)"])
    apply_run(office, run.run, yes=True)
    assert titles(office) == ["Get quotes", "Choose a supplier", "Install the chargers"]
    assert office.list_events(start="2031-03-01", end="2031-03-31") == []


def test_the_same_steps_from_another_run_are_refused_as_duplicates(office, run, steps):
    apply_run(office, run.run, yes=True)
    twin = office.plan("Open the depot", outline=steps, approve=True)
    refusal("duplicate", apply_run, office, twin.run, project="Depot", yes=True)


def test_only_an_approved_plan_can_be_applied(office, steps):
    waiting = office.plan("Open the depot", outline=steps)
    assert "runs approve" in refusal("not_approved", apply_run, office, waiting.run, yes=True).message
    office.cancel_run(waiting.run)
    refusal("not_approved", apply_run, office, waiting.run, yes=True)
