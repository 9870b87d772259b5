"""A remembered forecast is always the one that would be worked out afresh."""

from contextlib import nullcontext
from dataclasses import replace as with_fields
from random import Random

import pytest
from msgspec.structs import replace

from rumbo.project.forecast import Forecast, cache, forecast_of
from rumbo.project.policy import Policy
from rumbo.project.records import Rule, Task
from rumbo.project.state import Records
from tests.scheduling.projects import day, wild_project

FREEZE = Rule(id="u-1", name="No T1", kind="freeze", work="T1", first=day(1), last=day(8), reach="everywhere")


def edited(chance, records):
    """One task takes one field from another, or loses it."""
    task, other = (chance.choice(list(records.tasks.values())) for _ in range(2))
    field = chance.choice(
        [name for name in Task.__struct_fields__ if getattr(task, name) != getattr(other, name)] or ["id"]
    )
    value = {"id": task.id, "parent": None, "after": ()}.get(field, getattr(other, field))
    return with_fields(records, tasks=records.tasks | {task.id: replace(task, **{field: value})})


def seen(forecast):
    plans = {id_: forecast.plan(id_) for id_ in forecast.records.tasks}
    return plans, forecast.chain(), forecast.fixed, forecast.late, forecast.at_risk, forecast.overbookings()


@pytest.mark.parametrize("in_files", [False, True])
def test_no_edit_leaves_a_remembered_forecast_stale(in_files, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    for chance in map(Random, range(120)):
        scope = wild_project(chance)
        undated = {
            id_: replace(task, planned=None, duration=None, not_before=None, pinned=False, parent=None, after=())
            for id_, task in scope.tasks.items()
            if chance.random() < 0.3
        }
        policy = Policy(rules=(FREEZE,) * chance.randrange(2))
        records = Records(dict(scope.tasks) | undated, scope.people, scope.resources, policy=policy)
        for _ in range(12):
            records, today = edited(chance, records), day(chance.random() < 0.1)
            if in_files:
                cache._placements.clear()
            with cache.kept_in(tmp_path / "forecasts") if in_files else nullcontext():
                assert seen(forecast_of(records, today)) == seen(Forecast(records, today))
    assert len(list(tmp_path.glob("forecasts/*"))) == (cache.REMEMBERED if in_files else 0)
