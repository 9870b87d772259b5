"""A remembered forecast is always the one that would be worked out afresh."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace as with_fields
from datetime import UTC, datetime, time, timedelta
from random import Random

import pytest
from msgspec.structs import replace

from rumbo.operations.scheduling.check_in import deciding_tasks
from rumbo.project.forecast import Forecast, cache, forecast_of
from rumbo.project.policy import Policy
from rumbo.project.records import Assignment, Details, Duration, Event, Outside, Person, Range, Rule, Task
from rumbo.project.state import Records
from rumbo.scheduling.odds import Odds, odds_of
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


def varied(chance, tasks):
    """They differ in what only the odds read, and in what nothing reads."""
    return {
        id_: replace(
            task,
            project=chance.choice(["j-1", "j-2"]),
            range=chance.choice([None, Range(1, 9)]),
            description=chance.choice("ab"),
        )
        for id_, task in tasks.items()
    }


def one_persons_queue(count):
    created, ana = datetime.now(UTC), Person(id="p-1", name="Ana", zone="UTC")
    work = {"name": "Work", "created": created, "duration": Duration(2), "assignees": (Assignment(ana.id),)}
    return Records({f"t-{number}": Task(id=f"t-{number}", **work) for number in range(count)}, {ana.id: ana})


def seen(forecast):
    plans = {id_: forecast.plan(id_) for id_ in forecast.records.tasks}
    warnings = forecast.late, forecast.at_risk, forecast.overbookings(), forecast.differing(forecast.open)
    ends = [(forecast.finish_of(project), deciding_tasks(forecast, project)) for project in (None, "j-1", "j-2")]
    return plans, forecast.chain(), forecast.fixed, warnings, ends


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
        records = Records(varied(chance, dict(scope.tasks) | undated), scope.people, scope.resources, policy=policy)
        for _ in range(12):
            records, today = edited(chance, records), day(chance.random() < 0.1)
            if in_files:
                cache._placements.clear()
            with cache.kept_in(tmp_path / "forecasts") if in_files else nullcontext():
                assert seen(forecast_of(records, today)) == seen(Forecast(records, today))
    assert len(list(tmp_path.glob("forecasts/*"))) == (cache.REMEMBERED if in_files else 0)


def test_no_edit_leaves_the_odds_stale_and_some_reuse_them():
    def told(odds):
        return odds.finish(0.8), odds.deciding(), {id_: each.finished for id_, each in odds.spreads.items()}

    reused = 0
    for chance in map(Random, range(40)):
        scope, last = wild_project(chance), None
        records = Records(varied(chance, scope.tasks), scope.people, scope.resources)
        for _ in range(8):
            records = edited(chance, records)
            odds = odds_of(forecast_of(records, day(0)))
            assert told(odds) == told(Odds(Forecast(records, day(0))))
            reused, last = reused + (odds is last), odds
    assert reused > 20


def test_requests_that_come_together_share_one_sampling():
    forecast = Forecast(one_persons_queue(2000), day(0))
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(odds_of, [forecast] * 16))) == 1


def test_readers_who_see_other_words_in_a_private_event_share_a_forecast():
    records, start = one_persons_queue(3), datetime.combine(day(1), time(), UTC)
    own = Event(id="e-1", name="Surgery", start=start, end=start + timedelta(2), zone="UTC", all_day=True)
    own = replace(own, participants=tuple(records.people), outside=Outside("a-1", "k-1"))
    others = replace(own, name="Busy", outside=Outside("a-1", "k-1", Details(own.name, "", "", own.status)))

    one, other = (forecast_of(with_fields(records, events=(each,)), day(0)) for each in (own, others))

    assert one is other
    assert one.finish() > Forecast(records, day(0)).finish()
