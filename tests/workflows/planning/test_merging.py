"""One edit of a plan's steps and another of its text, sent together."""

import random

import pytest

from rumbo.errors import RumboError

GOALS = ["Get quotes", "Sign the contract", "Install chargers", "Train drivers", "Paint bays"]


def given(step, **changes):
    return {"id": step.id, "goal": step.goal, "days": step.days, "due": step.due, "after": list(step.after)} | changes


@pytest.fixture
def run(app):
    return app.plan("Open the depot", outline=[f"{goal} (2 days)" for goal in GOALS])


def test_changes_to_different_fields_are_all_kept(app, run):
    chance = random.Random(3)
    for round_ in range(8):
        one, other = chance.randrange(5), chance.randrange(5)
        steps = [given(each, days=10 + round_) if n == one else given(each) for n, each in enumerate(run.plan.steps)]
        line = next(each for each in run.outline.splitlines() if each.startswith(f"{other + 1}. "))
        text = run.outline.replace(line, line.partition(" | due")[0] + f" | due: 2099-01-1{round_}")
        before, run = run.plan.steps, app.edit_run(run.run, {"steps": steps, "text": text})

        for n, (old, new) in enumerate(zip(before, run.plan.steps, strict=True)):
            assert (new.id, new.after, new.days) == (old.id, old.after, 10 + round_ if n == one else old.days)
        assert run.plan.steps[other].due.day == 10 + round_


def test_steps_added_and_removed_on_either_side_keep_their_links(app, run):
    first, _, *rest = run.plan.steps
    steps = [given(first), *(given(each, after=[n]) for n, each in enumerate(rest, 1))]
    text = run.outline.replace("\n\nConstraints", "\n6. Hold a party | 1 day | after: 3\n\nConstraints")

    merged = app.edit_run(run.run, {"steps": steps, "text": text}).plan.steps

    assert [each.goal for each in merged] == [GOALS[0], *GOALS[2:], "Hold a party"]
    assert [each.after for each in merged] == [(), (1,), (2,), (3,), (2,)]


def test_a_step_removed_on_one_side_and_changed_on_the_other_is_refused(app, run):
    text = run.outline.replace("Paint bays | 2 days", "Paint bays | 6 days")

    with pytest.raises(RumboError, match="Paint bays"):
        app.edit_run(run.run, {"steps": [given(each) for each in run.plan.steps[:4]], "text": text})
