"""Constraints that outlive their plan. Today is Monday 3 March 2031."""

import re
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from rumbo.operations.runs.lifecycle import list_runs, show_run, trace_run
from rumbo.operations.runs.plan import plan
from rumbo.workflows.planning.constraints import constraints_in, merged
from rumbo.workflows.planning.step_parser import FieldParser
from tests.project.fixtures import refusal
from tests.workflows.planning.scripted_planner import step

GOAL = (
    "Open the portal by 30 April. Only María can deploy, Luis has 20 hours a week "
    "and no deploys from 10 to 21 March. Keep everyone happy."
)
STEPS = ["Build the portal (2 days, Luis)", "Deploy the portal (2 days, María)", "Write the guide (2 days, after 1)"]
DECEMBER = "from 2031-12-15 to 2031-12-31"
DICIEMBRE = "del 2031-12-15 al 2031-12-31"


@pytest.mark.parametrize(
    ("language", "text", "meaning"),
    [
        ("en", "no deploys from 15 to 31 December", f"No “deploys” {DECEMBER}"),
        ("en", "There is a change freeze between 15 and 31 December", f"No “changes” {DECEMBER}"),
        ("en", "Code freeze from 15 to 31 December", f"No “deploys” {DECEMBER}"),
        ("en", "Neither Priya nor Tom can touch billing code", "Neither Priya nor Tom can touch billing code"),
        ("en", "Priya cannot do the wiring", "Priya cannot do “the wiring”"),
        ("en", "From 15 to 31 December, we can't paint", f"Do not paint {DECEMBER}"),
        ("en", "Freeze: Dec 15-31", f"No work {DECEMBER}"),
        ("en", "The office is closed 15–31 December inclusive", f"No work {DECEMBER}"),
        ("es", "Del 15 al 31 de diciembre no se puede desplegar", f"No se puede desplegar {DICIEMBRE}"),
        ("es", "congelación de cambios entre el 15 y el 31 de diciembre", f"Sin «cambios» {DICIEMBRE}"),
        ("es", "no se trabaja del 15 al 31 de diciembre", f"No se trabaja {DICIEMBRE}"),
        ("en", "Only Priya", "Team: Priya"),
        ("en", "Only Priya deploys", "Only Priya can do “deploys”"),
        ("en", "Priya is the only one allowed to sign", "Only Priya can sign"),
        ("es", "Priya es la única que puede firmar", "Solo Priya puede firmar"),
        ("en", "Priya is only available 20 hours a week", "Priya has 20 h a week"),
        ("en", "20h/week for Priya", "Priya has 20 h a week"),
        ("es", "Priya no puede dedicar más de 20 horas semanales al proyecto", "Priya tiene 20 h a la semana"),
        ("en", "budget 20,000 €", "Budget: 20,000"),
        ("en", "must not cost more than $20k", "Budget: 20,000"),
        ("es", "no gastar más de 20.000 euros", "Presupuesto: 20.000"),
        ("en", "Only Priya and Tom can access production", "Only Priya or Tom can access production"),
        ("en", "Priya must never deploy", "Priya cannot deploy"),
        ("en", "Priya can't work on billing", "Priya cannot work on billing"),
        ("en", "Keep Priya off the database", "Priya cannot touch the database"),
        ("es", "Priya no debe firmar nada", "Priya no puede firmar"),
        ("en", "Priya works half days", "Priya has 4 h a day"),
        ("es", "Priya está al 75%", "Priya tiene 6 h al día"),
        ("en", "Launch after 1 December", "“Launch” not before 2031-12-02"),
        ("en", "We are closed from 15 to 31 December", f"No work {DECEMBER}"),
        ("es", "Del 15 al 31 de diciembre, sin obras", f"Sin «obras» {DICIEMBRE}"),
        ("es", "Ni Priya ni Tom pueden firmar", "Ni Priya ni Tom pueden firmar"),
        ("en", "Priya must finish the design by 1 December", "“the design” by 2031-12-01"),
        ("en", "No hiring until June", "No “hiring” from 2031-03-03 to 2031-05-31"),
        ("en", "Launch 2 weeks after the audit", None),
        ("en", "Priya cannot do more than one task at a time", None),
        ("es", "No se despliega los viernes", None),
        ("en", "Priya can't work on Fridays", None),
        ("en", "Priya cannot deploy in December", None),
        ("en", "Priya cannot start until 1 December", None),
        ("en", "Only Priya can deploy, unless she is away", None),
        ("es", "Priya no puede firmar sin permiso", None),
        ("en", "Code freeze starts 15 December", None),
        ("en", "no deploys from 15 December", None),
        ("en", "no deploys from 15 to 31 December except hotfixes", None),
        ("en", "Priya cannot work from 15 to 31 December", None),
        ("en", "a budget of 20 days", None),
        ("en", "spend more than 5,000 €", None),
    ],
)
def test_a_constraint_is_read_as_people_word_it_or_not_at_all(language, text, meaning):
    reader = FieldParser(datetime(2031, 3, 3, 9, tzinfo=ZoneInfo("Europe/Madrid")), language, language, None, ["Priya"])
    (read,) = merged((), constraints_in(text, reader), language)
    assert (None if read.kind == "other" else read.meaning) == meaning
    assert [each.meaning for each in merged((), constraints_in(read.meaning, reader), language)] == [read.meaning]


def test_a_change_freeze_holds_back_every_step_that_alters_what_is_in_use(office):
    steps = ["Migrate the database (2 days)", "Write the migration guide (2 days, after 1)"]
    run = office.plan("Move the shop. Change freeze from 3 to 14 March.", outline=steps, approve=True)
    assert [each.steps for each in run.plan.constraints] == [(1,)]
    office.apply_run(run.run, yes=True)
    assert office.show_task("Migrate the database").task.start == date(2031, 3, 17)


def applied(office, goal=GOAL, **options):
    run = office.plan(goal, outline=STEPS, approve=True, **options)
    office.apply_run(run.run, yes=True)
    return run


def test_constraints_become_rules_in_the_preview_and_go_with_its_undo(office):
    run = office.plan(GOAL, outline=STEPS, project="Portal", approve=True)
    assert [each.verdict for each in run.plan.constraints] == ["kept"] * 4 + ["unchecked"]
    assert [(each.start.day, each.finish.day) for each in run.plan.steps] == [(3, 6), (24, 25), (7, 10)]
    preview = refusal("needs_confirmation", office.apply_run, run.run)
    assert [each.after["kind"] for each in preview.result["changes"] if each.kind == "rule"] == [
        *("owner", "capacity", "freeze", "other")
    ]
    office.confirm(preview.details["id"])
    assert [(each.kind, each.checked) for each in office.list_rules(project="Portal")][::4] == [
        *(("deadline", True), ("other", False))
    ]
    assert office.apply_run(run.run).changes == []
    office.undo(yes=True)
    assert office.list_rules() == office.list_tasks() == []


@pytest.mark.parametrize("project", ["Portal", None])
def test_later_work_of_the_project_is_held_to_them_and_other_work_is_not(office, project):
    office.add_task("Deploy the depot", days=1, assignee="Luis", project="Depot", start="2031-03-12")
    office.add_task("Old chores", days=1, assignee="Luis", project=project, start="2031-04-07")
    applied(office, project=project)
    refusal("breaks_rule", office.edit_task, "Deploy the portal", assignee="Luis")
    fix = office.add_task("Release the fix", days=1, assignee="María", project=project, start="2031-03-12").task
    assert fix.forecast.start >= date(2031, 3, 24)
    assert office.add_task("Polish", days=1, assignee="Luis", project=project).task.days == 2
    depot, chores = office.show_task("t-1").task, office.show_task("t-2").task
    assert (depot.start, depot.shares, chores.shares, chores.project_due) == (
        date(2031, 3, 12),
        *[{"Luis": 100}] * 2,
        None,
    )


def test_a_revision_changes_its_rules_and_leaves_one_that_a_person_removed(office):
    run = applied(office, project="Portal")
    office.remove_rule("Only María can deploy")
    office.revise_run(run.run, "Luis has 10 hours a week; remove constraint 4; deadline 30 May")
    office.apply_run(run.run, yes=True)
    assert [each.meaning for each in office.list_rules()] == [
        *("Deadline: 2031-05-30", "Luis has 10 h a week", "Keep everyone happy")
    ]
    assert office.show_task("Deploy the portal").task.start == date(2031, 3, 13)


def test_the_last_tasks_follow_the_projects_deadline(office):
    applied(office, project="Portal")
    office.add_rule("by 30 May", project="Portal", yes=True)
    assert {each.due for each in office.list_tasks()} == {None, date(2031, 5, 30)}


def test_a_new_plan_is_held_to_the_rules_that_stand(planner, office):
    office.add_rule("Only María can install; no installs from 3 to 14 March")
    planner.plans.append([step("Get quotes", "María"), step("Install the chargers", "María", after=[1])])
    made = office.plan("Open the depot").plan
    first, second = planner.asked["Plan"]
    assert "- Only María can install" in first
    assert "is given to Luis, against rule u-1" in second
    assert "dates: Mon 2031-03-17 to Fri 2031-03-21" in second
    assert (made.problems, made.steps[1].start) == ((), date(2031, 3, 17))


def test_the_model_reads_its_dates_once_and_may_mend_a_plan_that_breaks_nothing(planner, office):
    planner.faults = ["Step 2 need not wait for the quotes."]
    planner.plans.append([step("Get quotes", "María", days=3), step("Install the chargers", "Luis", days=5)])
    made = office.plan("Open the depot").plan
    (reading,) = planner.asked["Rereading"]
    assert "dates: Thu 2031-03-06 to Wed 2031-03-12" in reading
    assert planner.faults[0] in planner.asked["Plan"][1]
    assert made.finish == date(2031, 3, 7)


def test_a_steps_notes_reach_its_task(planner, office):
    run = office.plan("Open the depot", approve=True)
    task = office.apply_run(run.run, yes=True).tasks[0]
    assert task.description == "It is needed.\n\nTake care over this part: get quotes."


@pytest.fixture
def rated(office):
    office.edit_person("María", rate=61.5)
    office.edit_person("Luis", rate=43.25)
    return office


def test_a_broken_budget_goes_back_to_the_model_with_no_figure_and_becomes_the_projects(planner, rated):
    planner.plans.append([step("Get quotes", "María"), step("Install the chargers", "Luis", days=4, after=[1])])
    run = rated.plan("Open the depot. Budget 2,000 €.", approve=True)
    assert (run.cost, run.costs.over, run.plan.constraints[0].verdict) == (1876, 0, "kept")
    assert "costs more than its budget of 2,000" in planner.asked["Plan"][1]
    assert not re.search(r"61\.5|43\.25|1,?876|3,?206|1,?206", str(planner.asked))
    assert ["Budget: 2,000 (kept)" in each for each in planner.asked["Note"]] == [False, False, True]
    rated.apply_run(run.run, yes=True)
    assert [(each.name, each.budget, each.cost) for each in rated.list_projects()] == [("Open the depot", 2000, 1876)]


def test_members_cannot_open_a_run_whose_verdict_would_bound_a_rate(rated):
    member, run = rated.varied(role="member"), rated.plan("Open it", outline=STEPS)
    assert (show_run(member, run.run).cost, len(list_runs(member))) == (None, 1)
    assert rated.revise_run(run.run, "budget 900 €").plan.constraints[0].verdict == "broken"
    refusal("unknown_run", show_run, member, run.run)
    refusal("unknown_run", trace_run, member, run.run)
    assert (list_runs(member), len(rated.list_runs())) == ([], 1)


def test_anyones_plan_breaks_a_budget_that_its_fixed_costs_exceed(rated):
    run = plan(
        rated.varied(role="member"), "Move. Budget 500 €.", outline=["Pack (1 day)", "Hire a van (1 day, 700 €)"]
    )
    assert run.plan.constraints[0].verdict == "broken"


def test_the_grader_knows_which_constraints_are_kept_and_reads_each_sentence_once(planner, office):
    office.plan("Open the depot by 30 April", approve=True)
    (asked,) = planner.asked["Grade"]
    assert "“Deadline: 2031-04-30”: kept" in asked
    assert asked.count("Take care over this part: get quotes") == 1


def test_the_model_can_hold_a_step_until_a_freeze_ends_and_take_that_back(planner, office):
    office.add_rule("no deploys from 10 to 21 March")
    rehearse, deploy = step("Rehearse", "Luis"), step("Deploy", "María", after=[1])
    planner.plans = [[rehearse | {"not_before": "2031-03-22"}, deploy], [rehearse, deploy]]
    run = office.plan("Open the portal")
    assert [each.start.day for each in run.plan.steps] == [24, 25]
    assert [each.start.day for each in office.revise_run(run.run, "Sooner, please").plan.steps] == [3, 4]


def test_the_model_can_hold_a_step_for_a_day_that_the_person_named_and_for_no_other(planner, office):
    wire, paint = step("Wire", "Luis"), step("Paint", "María")
    planner.plans = [[wire, paint | {"not_before": day}] for day in ("2031-03-18", "2031-03-11")]
    made = office.plan("Fit out the shop. The keys arrive on 11 March.").plan
    assert (len(planner.asked["Plan"]), made.steps[1].start) == (2, date(2031, 3, 11))


@pytest.mark.parametrize(
    ("goal", "last"),
    [
        ("Open it. No deploys from 10 to 21 March.", "Train (1 day, after the freeze)"),
        ("Open it. No deploys from 10 to 21 March. Training cannot start until the freeze ends.", "Train (1 day)"),
        ("Abrirlo. Sin obras del 10 al 21 de marzo.", "Formar (1 día, después de la congelación)"),
        ("Open it. Train after 21 March.", "Train (1 day)"),
    ],
)
def test_a_step_can_wait_for_a_freeze_to_end(office, goal, last):
    assert office.plan(goal, outline=["Build (1 day)", last]).plan.steps[1].start == date(2031, 3, 24)


@pytest.mark.parametrize(
    ("constraint", "meeting", "verdict"),
    [
        ("Only María can sign", "Sign the lease (meeting, María, Luis)", "kept"),
        ("Only María can sign", "Sign the lease (meeting, Luis)", "broken"),
        ("Luis cannot attend the lease signing", "Lease signing (meeting, María, Luis)", "broken"),
    ],
)
def test_to_attend_a_meeting_is_not_to_do_its_work(office, constraint, meeting, verdict):
    made = office.plan("Move", constraints=[constraint], outline=["Pack (1 day)", meeting]).plan
    assert made.constraints[0].verdict == verdict


def test_a_planned_meeting_leaves_the_projects_cost_as_whole_as_the_plans(rated):
    run = rated.plan("Move", outline=["Pack (1 day, Luis)", "Kick-off meeting (María, Luis)"], approve=True)
    rated.apply_run(run.run, yes=True)
    status = rated.status()
    assert (status.cost, status.costs.unassigned) == (run.cost, 0) == (346, 0)


def test_yes_does_not_approve_a_plan_over_its_budget_and_fixed_costs_count(rated):
    run = rated.plan(
        "Move, for under 1,000 €", outline=["Pack (1 day, Luis)", "Hire a van (1 day, 700 €)"], approve=True
    )
    assert (run.status, run.cost, run.costs.over) == ("awaiting_approval", 1046, 46)
    assert rated.edit_run(run.run, {"text": run.outline.replace("700", "600")}).plan.problems == ()


def test_a_budget_is_unchecked_where_a_rate_is_missing_or_a_member_could_probe_one(rated):
    def verdict(workspace, owner):
        run = plan(workspace, "Move. Budget 500.", outline=[f"Pack (9 days, {owner})", "Drive (1 day, Luis)"])
        return run.plan.constraints[0].verdict, run.cost

    assert verdict(rated, "Eva") == ("unchecked", 346)
    assert verdict(rated, "María") == ("broken", 4774)
    assert verdict(rated.varied(role="member"), "María") == ("unchecked", None)


def test_a_project_with_other_work_keeps_its_budget_and_deadline(rated):
    rated.add_task("Old chores", days=1, project="Portal")
    rated.edit_project("Portal", budget=90_000)
    run = rated.plan("Open it by 30 April. Budget 5,000.", outline=STEPS, project="Portal", approve=True)
    assert "budget_kept" in [each.code for each in rated.apply_run(run.run, yes=True).warnings]
    assert [(each.budget, each.due) for each in rated.list_projects()] == [(90_000, None)]
    assert [(each.meaning, each.covers) for each in rated.list_rules()] == [("Deadline: 2031-04-30", 3)]


def test_an_english_no_does_not_make_the_plan_spanish(office):
    plan = office.plan("Add billing. Budget 2,000 €. No overtime.", outline=STEPS).plan
    assert plan.constraints[0].meaning == "Budget: 2,000"
