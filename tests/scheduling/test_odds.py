import gc
import random
import re
from dataclasses import replace as with_fields
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from rumbo.operations.project.rules import add_rule
from rumbo.project.forecast import Forecast
from rumbo.project.records import Duration, Link, Range
from rumbo.project.state import Records
from rumbo.scheduling.odds import Odds
from tests.project.fixtures import Team
from tests.scheduling.projects import MONDAY, RIG, WEEKS, a_task, day, some_people, wild_project


@pytest.fixture
def team(clock):
    clock("2031-03-03T08:00+01:00")
    team = Team()
    team.add_person("Ana")
    team.add_person("Luis")
    return team


def working_day(number):
    """The first is today."""
    return MONDAY + timedelta((number - 1) // 5 * 7 + (number - 1) % 5)


def chance(team, number, **options):
    return team.status(by=working_day(number), **options).chance


def finished(team, count, estimate, real, **options):
    for number in range(count):
        first = 1 - (number + 1) * (real + 1)
        team.add_task(f"Old {number}", days=estimate, **options)
        team.finish_task(f"Old {number}", started=working_day(first), on=working_day(first + real - 1))


def test_a_range_is_what_a_task_is_ten_and_ninety_per_cent_sure_to_fit_in(team):
    finished(team, 6, estimate=2, real=4)
    team.add_task("Build", days=10, range="6-20")
    assert [chance(team, number) for number in (6, 10, 20)] == pytest.approx([0.1, 0.5, 0.9], abs=0.03)


def test_with_no_range_the_stated_spread_applies(team):
    team.add_task("Build", days=100)
    status = team.status()
    assert "0.6 to 1.7 times" in status.odds.basis
    assert [chance(team, number) for number in (58, 100, 174)] == pytest.approx([0.1, 0.5, 0.9], abs=0.03)
    assert team.status(by=status.finish_p80).chance >= 0.8 > team.status(by=status.finish_p80 - timedelta(1)).chance


def test_overruns_come_together_so_a_long_chain_is_no_surer_than_its_project(team):
    for number in range(25):
        team.add_task(f"Step {number}", days=4, after=[f"Step {number - 1}"] * bool(number))
    assert 0.6 < chance(team, 125) < 0.8  # Independent lengths would give 0.98.


def test_finished_tasks_correct_their_own_projects_spread_once_there_are_enough(team):
    team.add_task("Build", days=20, project="Slow")
    team.add_task("Other", days=20, project="New")
    finished(team, 4, estimate=3, real=6, project="Slow")
    assert chance(team, 20, project="Slow") == pytest.approx(0.5, abs=0.03)
    team.add_task("Fifth", days=3, project="Slow", started=working_day(-50))
    team.finish_task("Fifth", on=working_day(-45))
    assert chance(team, 20, project="Slow") < 0.1
    assert 0.4 < chance(team, 38, project="Slow") < 0.7
    assert "5 finished tasks" in team.status(project="Slow").odds.basis
    assert chance(team, 20, project="New") == pytest.approx(0.5, abs=0.03)


def test_tasks_ticked_off_after_the_event_teach_nothing(team):
    finished(team, 6, estimate=10, real=1)
    team.add_task("Build", days=20)
    assert chance(team, 20) == pytest.approx(0.5, abs=0.03)


def test_started_work_is_known_to_outlast_the_time_already_spent(team):
    team.add_task("Build", days=10, range="6-20", started=working_day(-9))
    assert chance(team, 10) == pytest.approx(0.8, abs=0.03)  # Of the half that pass 10 days, a fifth pass 20.
    team.edit_task("Build", started=working_day(-60))
    assert team.status().finish_p80 > working_day(5)
    team.edit_task("Build", remaining=2)
    assert chance(team, 2) == pytest.approx(0.5, abs=0.03)


def test_work_waits_for_its_person_and_for_their_return(team):
    team.add_task("First", days=10, range="6-20", assignee=["Ana"])
    team.add_task("Second", days=5, range="5-5", assignee=["Ana"])
    assert chance(team, 25) == pytest.approx(0.9, abs=0.03)
    team.time_off("Ana", f"{working_day(21)}..{working_day(30)}")
    assert chance(team, 35) == pytest.approx(0.9, abs=0.03)


def test_a_pin_does_not_hide_that_what_it_waits_for_may_overrun(team):
    team.add_task("Build", days=10, range="6-20")
    team.add_task("Launch", days=1, range="1-1", after=["Build"], start=working_day(11), pin=True, due=working_day(11))
    (deadline,) = team.status().odds.deadlines
    assert (deadline.title, deadline.chance) == ("Launch", pytest.approx(0.5, abs=0.03))


def test_the_tasks_that_decide_the_finish_are_those_on_its_chain_in_each_sample(team):
    team.add_task("Short", days=1)
    team.add_task("Unsure", days=10, range="5-40")
    team.add_task("Sure", days=10, range="10-10")
    team.add_task("Ship", days=2, after=["Short", "Unsure", "Sure"], lag=1)
    shares = {each.title: each.share for each in team.status().odds.deciding}
    assert list(shares) == ["Ship", "Unsure", "Sure"]
    assert list(shares.values()) == pytest.approx([1, 0.5, 0.5], abs=0.03)


def test_the_same_records_give_the_same_odds_in_every_interface(team, cli, tmp_path):
    team.add_task("Build", days=10, project="Web")
    team.add_task("Test", days=4, after=["Build"], project="Web")
    team.edit_project("Web", due="2031-03-24")
    team.export_file(tmp_path / "all.json")
    (other := Team(home=tmp_path / "other")).import_file(tmp_path / "all.json")
    status, chart = other.status(project="Web"), cli("gantt", "--by", "2031-03-24", "--json").json
    assert (chart["finish_p80"], chart["chance"]) == (str(status.finish_p80), status.chance)
    assert [(each.title, each.chance) for each in status.odds.deadlines] == [("Web", status.chance)]
    assert f"by Mon 2031-03-24: {status.chance:.0%}" in cli("status").out
    assert team.status(no_odds=True).finish_p80 is None


def test_a_day_gone_by_has_no_chance_and_no_work_is_sure(team):
    assert team.status(by="2031-04-01").chance == 1
    team.add_task("Build", days=1)
    assert (team.status(by="2031-02-28").chance, team.status(by="2999-01-01").chance) == (0, 1)


@pytest.mark.parametrize("seed", range(60))
def test_with_lengths_that_are_certain_the_odds_are_the_forecast(seed):
    draw = random.Random(seed)
    people, tasks = some_people(draw, 3, WEEKS[:3]), {}
    for number in range(12):
        days, earlier = draw.choice([0, 0.5, 1, 2, 3]), draw.sample(sorted(tasks), min(number, draw.randrange(3)))
        tasks[f"t-{number}"] = a_task(
            draw,
            number,
            people,
            duration=Duration(days),
            range=Range(days, days) if days else None,
            after=tuple(Link(id_, draw.choice(["fs", "fs", "ss"]), draw.choice([0, 0, 2])) for id_ in earlier),
            not_before=day(draw.randrange(9)) if draw.random() < 0.2 else None,
        )
    forecast = Forecast(Records(tasks, people, RIG), MONDAY)
    odds = Odds(forecast)
    for task in tasks.values():
        assert odds.finish(0.01, [task]) == odds.finish(1, [task]) == forecast.finish([task]), task


@pytest.mark.parametrize("seed", range(60))
def test_any_project_has_ordered_odds_that_longer_work_never_improves(seed):
    records = wild_project(random.Random(seed)).records
    forecast = Forecast(records, day(seed % 9))
    odds = Odds(forecast)
    if forecast.finish():
        assert forecast.today <= odds.finish(0.1) <= odds.finish(0.5) <= odds.finish(0.8)
        assert odds.chance(odds.finish(0.8)) >= 0.8
        slow = {id_: replace(task, range=Range(30, 60)) for id_, task in records.tasks.items() if task.takes_time}
        slower = Odds(Forecast(with_fields(records, tasks=records.tasks | slow), forecast.today))
        assert slower.finish(0.5) >= odds.finish(0.5)
    else:
        assert (odds.finish(0.8), odds.chance(date.max), odds.deciding()) == (None, 1, [])


def test_work_that_would_run_into_a_freeze_waits_for_its_end(team):
    team.add_task("Build", days=10, range="6-20")
    team.add_task("Deploy", days=2, range="2-2", after=["Build"])
    add_rule(team.app, f"No deploys from {working_day(13)} to {working_day(30)}")
    assert [chance(team, number) for number in (12, 31, 32)] == pytest.approx([0.5, 0.5, 0.97], abs=0.03)


def test_a_long_lived_process_keeps_only_the_last_few_forecasts(app):
    def alive():
        gc.collect()
        return sum(isinstance(each, Forecast) for each in gc.get_objects())

    app.add_person("Ana", rate=40)
    app.add_task("Build", days=3, assignee="Ana", remaining=2)
    before = alive()
    for days in range(4, 24):
        app.edit_task("Build", days=days, yes=True)
        app.status(), app.gantt(), app.list_check_ins(), app.progress()

    assert alive() - before < 10


def test_status_gives_one_chance_for_a_deadline_that_a_project_shares_with_its_last_task(app, cli):
    app.add_task("Design", days=4, project="Shop", due="2031-03-06")
    app.add_task("Build", days=10, project="Shop", due="2031-03-21", after="Design")
    app.edit_project("Shop", due="2031-03-21")
    assert sorted(re.findall("Chance of finishing “(.+)”", cli("status").out)) == ["Design", "Shop"]
