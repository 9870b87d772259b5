"""The project's own rules and the company's closed days. Today is Friday 28 February 2031."""

import json
import random
import re
from datetime import date, timedelta

import pytest

from rumbo import Rumbo
from rumbo.project.policy import is_about
from tests.project.fixtures import refusal

FREEZE = "no deploys from 10 to 21 March"


@pytest.fixture
def app(team):
    return team.app


def days(app, title):
    """Its forecast, which must also be its saved plan."""
    task = app.show_task(title).task
    assert (task.start, task.finish) == (task.forecast.start, task.forecast.finish)
    return f"{task.start:%m-%d}..{task.finish:%m-%d}"


def meanings(app, **options):
    return [each.meaning for each in app.list_rules(**options)]


@pytest.mark.parametrize(
    ("work", "titles", "others"),
    [
        (
            "deploys",
            ["Deploy the API", "Go live", "Test and deploy", "Release 2.1", "Puesta en producción"],
            ["Write the release notes", "Prepare the deployment", "Deployment plan", "Train staff before go-live"],
        ),
        ("production deploys", ["Deploy the API", "Push to production"], ["Deploy to staging", "Production checklist"]),
        (
            "changes",
            ["Deploy the API", "Migrate the database", "Upgrade Postgres", "Switch DNS", "Update the firewall rules"],
            ["Write the migration plan", "Migrate staging", "Update the budget", "Train staff before the upgrade"],
        ),
        ("cambios", ["Migrar el correo", "Actualizar los servidores"], ["Plan de migración", "Actualizar el manual"]),
        ("despliegues", ["Desplegar en producción"], ["Plan de despliegue", "Probar el despliegue", "Formar"]),
        ("touch the database", ["Migrate the databases", "Test the database"], ["Migrate the files"]),
        ("billing code", ["Review the billing code"], ["Review the portal code"]),
        ("deploy", ["Roll out v2"], ["Agree the rollout approach", "Press release", "Notify users of the release"]),
        ("obras", ["Ejecutar las obras"], ["Limpieza tras las obras", "Licencia de obras", "Avisar de las obras"]),
        ("obras o mudanzas", ["Obras de la cocina", "Mudanza"], ["Pedir presupuestos", "Firmar las obras"]),
    ],
)
def test_a_rule_covers_the_work_it_names_and_not_what_prepares_it(work, titles, others):
    assert [each for each in (*titles, *others) if is_about(work, each)] == titles


def test_a_new_rule_names_the_tasks_that_it_covers_and_those_that_it_nearly_does(app):
    for title in ("Deploy the API", "Write the release notes", "Launch the site", "Paint"):
        app.add_task(title, days=1)
    covered, warning = app.add_rule(FREEZE, yes=True).warnings
    assert covered.message.startswith("It covers t-1 “Deploy the API”.")
    assert "does not cover them: t-2 “Write the release notes”, t-3 “Launch the site”." in warning.message
    (covered,) = app.add_rule(FREEZE, tasks=["t-3"], exempt=["t-2"], yes=True).warnings
    assert covered.message.startswith("It covers t-1 “Deploy the API”, t-3 “Launch the site”.")


def test_a_freeze_holds_back_the_kind_it_names_whole_and_nothing_else(app):
    app.add_task("Build", days=4, assignee="Luis", start="2031-03-03")
    app.add_task("Deploy the shop", days=2, assignee="María", after="Build")
    app.add_task("Write the release notes", days=3, assignee="Luis", after="Build")
    app.add_task("Go live", days=0, start="2031-03-12")
    preview = refusal("needs_confirmation", app.add_rule, FREEZE)
    assert [each.name for each in preview.result["changes"]] == [FREEZE, "Deploy the shop", "Go live"]
    app.confirm(preview.details["id"])
    assert [days(app, each) for each in ("t-2", "t-3", "t-4")] == ["03-24..03-25", "03-07..03-11", "03-24..03-24"]
    app.undo(yes=True)
    assert (meanings(app), days(app, "t-2")) == ([], "03-07..03-10")


def test_a_freeze_on_all_work_pauses_its_own_project_only(app):
    for project in ("Shop", "Depot"):
        app.add_task(f"Build the {project}", days=7, start="2031-03-03", project=project)
    app.add_rule("no se trabaja del 10 al 14 de marzo", project="Shop", yes=True)
    assert (days(app, "t-1"), days(app, "t-2")) == ("03-03..03-18", "03-03..03-11")
    assert meanings(app, project="Depot") == []


def test_a_slip_into_a_freeze_waits_it_out_and_says_why(app):
    app.add_rule(FREEZE)
    app.add_task("Build", days=3, start="2031-03-03")
    app.add_task("Deploy", days=1, after="Build")
    assert app.what_if(longer="Build:3").finish == date(2031, 3, 24)
    slip = app.edit_task("Build", days=6, yes=True)
    assert [each.message for each in slip.warnings] == [
        "“Deploy” waits until Mon 2031-03-24, given rule u-1: No “deploys” from 2031-03-10 to 2031-03-21."
    ]


def test_a_pin_or_an_event_in_a_freeze_is_refused_by_name_unless_forced(app):
    app.add_rule(FREEZE)
    app.add_task("Deploy", days=2, start="2031-03-03")
    for start in ("2031-03-12", "2031-03-07"):
        assert (
            "rule u-1: No “deploys”" in refusal("breaks_rule", app.edit_task, "Deploy", start=start, pin=True).message
        )
    refusal("breaks_rule", app.add_event, "Deploy window", when="2031-03-12 10:00")
    app.edit_task("Deploy", start="2031-03-12", pin=True, force=True)
    assert days(app, "Deploy") == "03-12..03-13"
    assert app.list_rules()[0].breaches
    app.edit_task("Deploy", priority=1)


@pytest.mark.parametrize("rule", [FREEZE, "Start: 24 March"])
@pytest.mark.parametrize("edit", [{"status": "in_progress"}, {"started": "2031-03-11"}, {"percent": 20}])
def test_a_real_start_against_a_rule_is_recorded_with_one_warning(app, clock, rule, edit):
    app.add_task("Deploy", days=5)
    app.add_rule(rule, yes=True)
    clock("2031-03-11T10:00+01:00")
    refusal("breaks_rule", app.edit_task, "Deploy", start="2031-03-12", pin=True)
    started = app.edit_task("Deploy", **edit)
    (warning,) = (each.message for each in started.warnings if each.code == "breaks_rule")
    assert (started.applied, started.task.status) == (True, "in_progress")
    assert re.match("“Deploy” started on .*, against rule u-1", warning)
    assert not app.edit_task("Deploy", priority=1).warnings


def test_a_task_renamed_into_a_freeze_moves_and_an_exempt_one_does_not(app):
    app.add_task("Deploy the docs", days=1, start="2031-03-12")
    app.add_task("Ship", days=1, start="2031-03-12")
    app.add_rule(FREEZE, exempt="Deploy the docs")
    app.edit_task("Ship", title="Deploy the shop")
    assert (days(app, "t-1"), days(app, "t-2")) == ("03-12..03-12", "03-24..03-24")


def test_only_the_named_person_can_be_given_the_work(app):
    app.add_task("Sign the lease", assignee="Luis")
    assert "“Sign the lease” is given to Luis" in app.add_rule("Solo María puede sign").warnings[-1].message
    app.edit_task("Sign the lease", days=2)
    assert "Only María can do “sign”" in refusal("breaks_rule", app.add_task, "Sign the loan", assignee="Luis").message
    app.add_task("Sign the loan", assignee="María")
    refusal("unknown_person", app.add_rule, "Only Marta can drive")
    app.remove_person("María", yes=True)
    assert meanings(app) == []


def test_hours_a_week_spread_new_work_and_keep_two_tasks_apart(app):
    app.add_task("Wire", days=5, assignee="Luis", start="2031-03-03")
    app.add_rule("Luis can't work more than 20 hours a week", yes=True)
    added = app.add_task("Test", hours=20, assignee="Luis", start="2031-03-03")
    assert (added.task.shares, added.warnings[0].code) == ({"Luis": 50}, "fitted_to_rule")
    assert [week.work for week in app.load(person="Luis", weeks=5).people[0].weeks] == [0, 20, 20, 20, 0]
    app.schedule(yes=True)
    assert max(each.finish for each in app.list_tasks()) == date(2031, 3, 21)
    assert (
        "over the 50% allowed by rule u-1" in refusal("breaks_rule", app.edit_task, "Wire", assignee="Luis:80").message
    )


def test_hours_in_all_refuse_only_an_edit_that_goes_further_over(app):
    app.add_rule("Luis has 40 hours")
    app.add_task("Wire", days=4, assignee="Luis")
    assert "Luis is given 48 h" in refusal("breaks_rule", app.add_task, "Test", days=2, assignee="Luis").message
    app.add_task("Test", days=3, assignee="Luis", force=True)
    app.edit_task("Test", days=2)


def test_an_order_links_its_tasks_and_guards_the_link(app):
    app.add_task("Wire the hall", days=2)
    app.add_task("Paint the hall", days=1)
    app.add_rule("wiring before painting")
    assert app.show_task("t-2").task.after == ["t-1"]
    refusal("breaks_rule", app.edit_task, "t-2", clear="after")
    refusal("unknown_task", app.add_rule, "roofing before painting")


def test_a_projects_deadline_is_one_of_its_rules(app):
    app.add_task("Build", days=15, project="Shop")
    app.add_rule("by 14 March", project="Shop")
    (rule,) = app.list_rules()
    assert (app.list_projects()[0].due, rule.breaches) == (date(2031, 3, 14), ["The forecast ends on Thu 2031-03-20."])
    refusal("breaks_rule", app.add_task, "Open", project="Shop", start="2031-03-17")
    app.remove_rule(rule.id)
    assert app.list_projects()[0].due is None


def test_what_code_cannot_read_is_kept_and_said_to_be_unchecked(app):
    assert [each.code for each in app.add_rule("No deploys on Fridays").warnings] == ["not_checkable"]
    assert [(each.text, each.checked) for each in app.list_rules()] == [("No deploys on Fridays", False)]
    assert not app.add_rule("No deploys on Fridays").applied
    app.remove_rule("no deploys on fridays")
    refusal("unknown_rule", app.remove_rule, "u-1")


def test_closed_days_stop_unassigned_work_newcomers_and_meetings(app):
    app.add_task("Dry", days=5, start="2031-03-03")
    app.time_off("5 to 7 March", everyone=True, yes=True)
    app.add_person("Eva")
    app.add_task("Paint", days=3, assignee="Eva", start="2031-03-03")
    assert (days(app, "Dry"), days(app, "Paint")) == ("03-03..03-12", "03-03..03-10")
    assert app.free(people="Eva", start="2031-03-05", end="2031-03-10")[0].start.date() == date(2031, 3, 10)
    assert "closed" in refusal("clash", app.add_event, "Review", when="2031-03-06 10:00", people="Eva").message
    app.time_off(when="6 March", everyone=True, remove=True, yes=True)
    assert [each.start.day for each in app.list_closed_days()] == [5, 7]
    assert days(app, "Paint") == "03-03..03-06"
    refusal("not_there", app.time_off, "6 March", everyone=True, remove=True)
    refusal("bad_value", app.time_off, "Eva", "6 March", everyone=True)
    refusal("bad_arguments", app.time_off, "Eva")


def test_load_counts_work_and_meetings_against_the_hours_that_are_left(app):
    app.time_off("2031-03-07", everyone=True)
    app.time_off("María", "10 to 14 March")
    app.add_task("Wire", days=6, assignee="Luis", start="2031-03-03")
    app.add_task("Dry", days=2, start="2031-03-03")
    app.add_task("Think")
    app.add_event("Review", when="2031-03-04 16:00", minutes=120, people="Luis")
    load = app.load(start="2031-03-03", weeks=2)
    maria, luis = ([(w.available, w.work, w.meetings, w.percent, w.over) for w in each.weeks] for each in load.people)
    assert luis == [(32, 32, 1, 103, True), (40, 16, 0, 40, False)]
    assert maria == [(32, 0, 0, 0, False), (0, 0, 0, None, False)]
    assert (load.unassigned, load.unsized) == ([16, 0], 1)
    refusal("bad_value", app.load, weeks=0)


@pytest.fixture
def other(app, tmp_path, monkeypatch):
    """A second, empty workspace."""
    monkeypatch.delenv("RUMBO_DATABASE_URL", raising=False)
    other = Rumbo(home=tmp_path / "other")
    yield other
    other.db.close()


@pytest.mark.parametrize("way", ["export.json", "backup"])
def test_rules_and_closed_days_survive(app, other, tmp_path, way):
    app.add_task("Deploy", days=1, start="2031-03-12", project="Shop", assignee="Luis")
    app.add_task("Ship", days=1, start="2031-03-12", project="Shop")
    app.add_rule(f"{FREEZE}; Luis has 4 hours a day; be kind", project="Shop", tasks="Ship", yes=True)
    app.add_rule("by 30 June", project="Shop")
    app.time_off("2031-03-24", everyone=True, yes=True)
    path = tmp_path / way
    if way == "backup":
        app.back_up(path)
        other.restore(path, yes=True)
    else:
        app.export_file(path)
        other.import_file(path)
        assert not other.import_file(path).applied
    assert (other.list_rules(), other.list_closed_days()) == (app.list_rules(), app.list_closed_days())
    assert days(other, "Ship") == "03-25..03-25"


def test_rules_imported_into_a_named_project_become_its_own(app, other, tmp_path):
    app.add_task("Deploy", days=1, project="Shop")
    app.add_rule(f"{FREEZE}; by 30 June", project="Shop")
    app.export_file(tmp_path / "shop.json")
    other.import_file(tmp_path / "shop.json", project="Store")
    assert [(each.project, each.kind) for each in other.list_rules()] == [("Store", "deadline"), ("Store", "freeze")]


@pytest.mark.parametrize("suffix", ["xlsx", "xml", "csv", "ics"])
def test_other_formats_carry_closed_days_or_say_that_they_do_not(app, other, tmp_path, suffix):
    app.add_task("Dry", days=3, start="2031-03-03")
    app.add_rule(FREEZE)
    app.time_off("4 to 5 March", everyone=True, yes=True)
    said = " ".join(each.message for each in app.export_file(tmp_path / f"out.{suffix}").warnings)
    other.import_file(tmp_path / f"out.{suffix}")
    assert "rules (1)" in said
    assert other.list_closed_days() == ([] if "closed days" in said else app.list_closed_days())
    assert ("closed days" in said) == (suffix in ("csv", "ics"))


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("bad_value", {"kind": "capacity", "hours": 4}),
        ("bad_value", {"kind": "freeze", "first": "2031-03-10"}),
        ("end_before_start", {"kind": "freeze", "first": "2031-03-10", "last": "2031-03-01"}),
    ],
)
def test_an_imported_rule_must_be_whole(app, tmp_path, code, rule):
    (tmp_path / "in.json").write_text(json.dumps({"rules": [{"text": "Mine", **rule}]}))
    refusal(code, app.import_file, tmp_path / "in.json")


@pytest.mark.parametrize("seed", range(4))
def test_no_forecast_or_levelled_plan_breaks_a_rule(clock, seed):
    app, chance = Rumbo(), random.Random(seed)
    first = date(2031, 3, 3) + timedelta(chance.randrange(15))
    last = first + timedelta(chance.randrange(12))
    for name in ("Ana", "Bo"):
        app.add_person(name)
    app.add_rule(f"no deploys from {first} to {last}; Ana has 16 hours a week")
    for number in range(1, 13):
        after = [f"t-{each}" for each in range(1, number) if chance.random() < 0.15]
        title, who = chance.choice(["Deploy", "Build"]), chance.choice(["Ana", "Bo"])
        length = chance.choice([{"days": chance.randint(0, 4)}, {"hours": chance.randint(1, 20)}])
        app.add_task(f"{title} {number}", assignee=who, after=after, yes=True, **length)
    for _ in range(2):
        for task in app.list_tasks():
            for dates in (task, task.forecast) if "Deploy" in task.title else ():
                assert dates.finish < first or last < dates.start
        assert max(week.work for week in app.load(person="Ana", weeks=30).people[0].weeks) <= 16
        app.schedule(seconds=0.05, yes=True)
    assert not app.status().overbooked
    app.db.close()


def test_levelling_puts_first_the_deploy_that_would_otherwise_wait_out_the_freeze(app):
    app.add_rule(FREEZE)
    app.add_task("Write the guide", days=5, assignee="Luis", start="2031-03-03", priority=1)
    app.add_task("Deploy", days=4, assignee="Luis", start="2031-03-03")
    assert app.status().finish == date(2031, 3, 27)
    assert app.schedule(yes=True).finish == date(2031, 3, 13)


def test_a_meeting_through_sunday_night_loads_both_weeks(team):
    team.app.add_person("Noa", hours="sun 20:00-24:00, mon 00:00-04:00")
    team.add_event("Cutover", when="2031-03-09 23:00", minutes=180, people=["Noa"])

    (noa,) = team.app.load(start="2031-03-03", weeks=2, person="Noa").people

    assert [week.meetings for week in noa.weeks] == [1, 2]
