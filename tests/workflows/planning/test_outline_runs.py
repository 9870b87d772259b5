"""A plan from the user's own steps, with no model: checking, changing and saving it."""

import json
from datetime import date

import pytest

from rumbo.messages import speaking
from rumbo.operations.runs.plan_follow_up import edit_run
from rumbo.workflows.planning.labels import kind_or_length
from tests.project.fixtures import refusal


def codes(findings):
    return [each.code for each in findings]


def test_steps_are_dated_around_what_people_already_have(office, steps):
    office.add_task("Audit", assignee=["Luis"], days=4)
    office.add_event("Course", when="2031-03-10 09:00 to 12:00", people=["María"])
    run = office.plan("Open the depot by 31 March", outline=steps)
    assert (run.status, run.plan.problems, run.plan.finish) == ("awaiting_approval", (), date(2031, 3, 17))
    assert run.plan.steps[1].start == date(2031, 3, 7)
    assert f"{run.plan.steps[2].booked:%m-%d %H:%M}" == "03-10 12:00"
    assert [each.title for each in office.list_tasks()] == ["Audit"]


def test_a_meeting_with_no_room_on_its_day_holds_back_what_follows(office, steps):
    office.add_event("Course", when="2031-03-07 09:00 to 17:00", people=["María"])
    plan = office.plan("Open the depot", outline=steps).plan
    assert (plan.steps[2].start, plan.steps[3].start) == (date(2031, 3, 10), date(2031, 3, 11))


def test_few_hours_a_week_stretch_a_persons_steps_and_can_break_the_deadline(office):
    outline = ["Write (2 days, María)", "Draw (1 day, María, in parallel)"]
    assert office.plan("Make a book", outline=outline, deadline="7 March").plan.problems == ()
    plan = office.plan("Make a book", outline=outline, deadline="7 March", constraints=["María has 10 h a week"]).plan
    assert (plan.finish, codes(plan.problems)) == (date(2031, 3, 18), ["deadline"])


def test_what_code_cannot_check_is_shown_and_never_passed(office):
    goal = "Move by 30 March. Keep it cheap. Only Luis can drive the van."
    plan = office.plan(goal, outline=["Pack", "Unpack (2 days, Eva)"]).plan
    assert [each.verdict for each in plan.constraints] == ["unchecked"] * 3
    assert {*codes(plan.unchecked)} == {
        "incomplete",
        "not_checkable",
        "no_such_step",
        "new_person",
        "no_duration",
        "no_owner",
    }


def test_a_mistyped_or_ambiguous_owner_is_a_problem(office):
    office.add_person("Ana Gil")
    office.add_person("Ana Paz")
    plan = office.plan("Move", outline=["Pack (1d, Mariia)", "Drive (1d, Ana)"]).plan
    assert codes(plan.problems) == ["unknown_person", "ambiguous_name"]


def test_who_may_do_something_holds_for_every_step_that_does_it(office):
    outline = ["Install chargers (1d, Luis)", "Install chargers in the yard (1d, María)"]
    (problem,) = office.plan("Electrify. Only Luis can install chargers", outline=outline).plan.problems
    assert problem.steps == (2,)


def test_the_proposal_never_overwrites_the_outline(app, tmp_path):
    (file := tmp_path / "plan.md").write_text("Pack\nDrive")
    refusal("out_is_a_source", app.plan, "Move", outline=file, out=file, approve=True)


def test_an_edit_is_checked_and_shown_before_it_is_approved(office, steps):
    run = office.plan("Open the depot. Only María can install the chargers", outline=steps)
    assert codes(run.plan.problems) == ["owner"]
    edited = edit_run(office, run.run, {"text": run.outline.replace("5 days | owner: Luis", "4 days | owner: María")})
    assert (edited.status, edited.version, edited.plan.problems) == ("awaiting_approval", 2, ())
    refusal("plan_changed", office.approve_run, run.run, version=1)
    assert office.revise_run(run.run, "step 1: 1 day").plan.steps[3].days == 4
    assert office.approve_run(run.run).plan.steps[3].owners == ("María",)


def test_the_json_of_a_run_can_be_edited_and_approved(office, steps, cli, tmp_path):
    run = office.plan("Open the depot by 18 March", outline=steps)
    shown = cli("runs", "show", run.run, "--json").json
    shown["plan"]["steps"][0] |= {"goal": "Ask around", "days": 9}
    (file := tmp_path / "plan.json").write_text(json.dumps(shown))
    done = cli("runs", "approve", run.run, "--plan", file, "--json").json
    assert (done["status"], done["plan"]["steps"][0]["id"]) == ("done", run.plan.steps[0].id)
    assert done["plan"]["constraints"][0]["verdict"] == "broken"


def test_approval_days_later_checks_the_plan_again(office, steps, clock):
    run = office.plan("Open the depot by 18 March", outline=steps)
    assert run.plan.problems == ()
    clock("2031-03-10T08:00+01:00")
    assert codes(office.approve_run(run.run).plan.problems) == ["deadline"]


@pytest.mark.parametrize(
    "feedback",
    [
        "step 4: 2 days, María; remove step 3; add Order signs (1 day, after 2); deadline 7 March",
        "paso 4: 2 días, María; quita el paso 3; añade Order signs (1 día, después del 2); fecha límite 7 de marzo",
    ],
)
def test_plain_feedback_is_followed_with_no_model(office, steps, feedback):
    plan = office.revise_run(office.plan("Open the depot", outline=steps).run, feedback).plan
    assert [(step.days, step.after) for step in plan.steps[2:]] == [(2, (2,)), (2, (2,)), (None, (3, 4)), (1, (2,))]
    assert (plan.steps[2].owners, codes(plan.problems)) == (("María",), ["deadline"])


def test_feedback_may_name_someone_who_is_only_in_the_plan(office):
    run = office.plan("Move", outline=["Pack (1d, Eva)", "Drive (1d, Tom)"])
    assert office.revise_run(run.run, "step 2: Eva, 3 days").plan.steps[1].owners == ("Eva",)


def test_feedback_that_needs_a_model_leaves_the_plan_as_it_was(office, steps):
    run = office.plan("Open the depot", outline=steps)
    refusal("feedback_not_understood", office.revise_run, run.run, "remove step 1; make it bolder")
    assert office.approve_run(run.run, version=1).plan.steps == run.plan.steps


def test_nothing_runs_from_a_plan_that_does_not_exist(app, cli):
    assert cli("plan", "Move", "--json").json["error"]["code"] == "no_model"
    refusal("empty_text", app.plan, "  ", outline=["A", "B"])
    refusal("bad_plan", app.plan, "Move", outline=["A"])
    refusal("unknown_run", app.plan, "Move", outline=["A", "B"], from_run="abc")
    refusal("not_understood", app.plan, "Move", outline=["A", "B"], deadline="soonish")
    assert app.list_runs() == []


def test_the_proposal_is_saved_in_every_format_in_the_goals_language(app, tmp_path):
    files = [tmp_path / f"plan{suffix}" for suffix in (".md", ".html", ".pdf", ".docx", ".json")]
    app.plan(
        "Abrir la tienda. Que sea barato", outline=["Pintar <b> (2 días)", "Abrir (hito)"], approve=True, out=files
    )
    assert all(file.stat().st_size > 500 for file in files)
    page = files[1].read_text(encoding="utf-8")
    assert all(text in page for text in ("Propuesta", "Pintar &lt;b&gt;", "no puede comprobar «Que sea barato»"))


@pytest.mark.parametrize(("goal", "fourth"), [("Open. Only María can install", ""), ("Open", ", by tomorrow")])
def test_yes_does_not_approve_a_plan_that_breaks_what_was_asked_nor_its_revision(office, steps, cli, goal, fourth):
    steps[3] = f"4. Install the chargers (5 days, Luis{fourth})"

    run = office.plan(goal, outline=steps, approve=True)

    assert (run.status, run.report, len(run.warnings)) == ("awaiting_approval", None, 1)
    assert "--yes does not approve it" in cli("runs", "show", run.run).out
    assert office.revise_run(run.run, "remove step 4").status == "awaiting_approval"


def test_an_approved_plan_says_what_is_broken_or_unchecked_when_it_ends_and_when_it_is_applied(office, steps, cli):
    run = office.plan("Open the depot. Only María can install. Spend little.", outline=steps)
    office.approve_run(run.run)

    assert [each["code"] for each in cli("runs", "show", run.run, "--json").json["warnings"]] == [
        "owner",
        "not_checkable",
    ]
    assert "fails the review" in cli("runs", "show", run.run).err
    assert {"owner", "not_checkable"} <= {each.code for each in office.apply_run(run.run, yes=True).warnings}


@pytest.mark.parametrize(
    ("outline", "constraint", "verdict"),
    [
        (["Workshop (meeting, 3 h, Luis)", "Write it up (1 day, María)"], "Luis has 2 hours a week", "broken"),
        (["Workshop (meeting, 3 h, Luis)", "Write it up (1 day, María)"], "Luis has 2 hours a day", "broken"),
        (["Workshop (meeting, 3 h, Luis)", "Write it up (3 days, Luis)"], "Luis has 10 hours a week", "unchecked"),
        (["Workshop (meeting, 3 h, Luis)", "Write it up (2 h, Luis)"], "Luis has 10 hours a week", "kept"),
        (["Pack (1 day, Luis)", "Negotiate the rent (meeting)"], "Luis cannot negotiate the rent", "broken"),
        (["Pack (1 day, Luis)", "Negotiate the rent (meeting)"], "Only María can negotiate the rent", "broken"),
    ],
)
def test_meetings_count_against_a_constraint(office, outline, constraint, verdict):
    plan = office.plan("Move office", outline=outline, constraints=[constraint]).plan

    assert [each.verdict for each in plan.constraints] == [verdict]


def test_a_constraint_that_a_later_one_contradicts_is_not_dropped_in_silence(office, steps):
    run = office.plan("Open the depot by 10 March", outline=steps, constraints=["by 30 April", "Deadline: 30 April"])

    assert [each.day for each in run.plan.constraints] == [date(2031, 4, 30)]
    assert [(each.code, "2031-03-10" in each.message) for each in run.warnings] == [("overridden", True)]


def test_a_step_can_be_freed_of_its_prerequisites_and_half_days_are_written_in_spanish(office):
    run = office.plan("Abrir la tienda", outline=["Pintar (2 días)", "Amueblar (medio día)"])

    revised = office.revise_run(run.run, "el paso 2 no depende de nada")

    assert revised.plan.steps[1].after == ()
    with speaking("es"):
        assert kind_or_length(revised.plan.steps[1]) == "0,5 días"
