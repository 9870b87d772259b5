"""Outlines and constraints, as people type them."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from rumbo.messages import speaking
from rumbo.workflows.planning.constraints import constraints_in, constraints_in_goal, merged, read_constraint
from rumbo.workflows.planning.edits import edited_plan, outline_of
from rumbo.workflows.planning.labels import plan_as_text
from rumbo.workflows.planning.plan import Plan
from rumbo.workflows.planning.step_parser import FieldParser
from rumbo.workflows.planning.steps import identified, steps_about
from tests.project.fixtures import refusal

NOW = datetime(2031, 2, 28, 12, tzinfo=ZoneInfo("Europe/Madrid"))
READER = FieldParser(NOW, "en", "en", None, ("María López", "Luis"), "Luis")


def read(text):
    return outline_of({"text": text}, READER)


@pytest.mark.parametrize(
    ("line", "goal", "fields"),
    [
        ("2. Get quotes (3 days, María)", "Get quotes", {"days": 3, "owners": ("María",)}),
        ("- [ ] Find an office — two weeks — @eva", "Find an office", {"days": 10, "owners": ("eva",)}),
        ("2.- Pedir presupuestos 3 días", "Pedir presupuestos", {"days": 3}),
        ("2) Elegir (1,5 días; responsable: Eva; después del 1)", "Elegir", {"days": 1.5, "owners": ("Eva",)}),
        ("Paso 2: Luis: instalar durante medio día", "Instalar", {"days": 0.5, "owners": ("Luis",)}),
        ("* Pack, label and seal: 2-3 days, Luis", "Pack, label and seal", {"days": 3, "owners": ("Luis",)}),
        ("2. Reduce downtime to 2 days", "Reduce downtime to 2 days", {"days": None}),
        ("2. Paint the walls (north side)", "Paint the walls (north side)", {"owners": ()}),
        ("2. Call Dr. Smith, 1h", "Call Dr. Smith", {"hours": 1, "owners": ()}),
        ("2. Sign the lease by 20 March", "Sign the lease", {"due": date(2031, 3, 20)}),
        ("2. Mudarse (a partir del 10 de marzo)", "Mudarse", {"not_before": date(2031, 3, 10)}),
        ("2. Hito: apertura", "Apertura", {"kind": "milestone"}),
        ("2. Pagar (Mari\u0301a)", "Pagar", {"owners": ("María",)}),
        ("2. Go live (0 days)", "Go live", {"kind": "milestone"}),
        ("2. Reunión con Luis, 30 min", "Reunión con Luis", {"kind": "meeting", "hours": 0.5, "owners": ("Luis",)}),
        ("2. Review meeting, 31 March at 10:00", "Review meeting", {"at": NOW.replace(month=3, day=31, hour=10)}),
        ("2. Prepare board meeting (2h)", "Prepare board meeting", {"kind": "task"}),
        ("2. Train (2d) because staff asked", "Train", {"reason": "staff asked"}),
        (
            "2. Train\n   - Owner: Eva\n   - Bring the manual",
            "Train",
            {"owners": ("Eva",), "reason": "Bring the manual"},
        ),
        ("2. Tell clients (in parallel)", "Tell clients", {"after": ()}),
        ("2. Tell clients (after: none)", "Tell clients", {"after": ()}),
    ],
)
def test_a_line_gives_its_goal_and_its_details(line, goal, fields):
    step = read(f"1. Begin\n{line}").steps[1]
    assert step.goal == goal
    assert {name: getattr(step, name) for name in fields} == fields


@pytest.mark.parametrize(
    "text",
    [
        "Plan:\n1 Ask (2.5d, Ana)\n2 Choose (1d, Bob)\n3 Open (milestone)",
        "Phase 1:\n  - Ask (Ana, 2.5 days)\nPhase 2:\n  - Choose (Bob, 1 day, after ask)\n  - Open (milestone)",
        "Nº;Tarea;Días;Responsable;Depende de\n1;Ask;2,5;Ana;\n2;Choose;1;Bob;1\n3;Open;0;;2",
        "| Step | Owner | Duration |\n|---|---|---|\n| Ask | Ana | 2.5d |\n| Choose | Bob | 1 |\n| Open | | 0 |",
        "3. Open (milestone, after 2)\n1. Ask (2.5d, Ana, after: none)\n2. Choose (1d, Bob, after 1)",
    ],
)
def test_lists_and_tables_give_the_same_steps(text):
    assert [(step.goal, step.owners, step.days, step.after) for step in read(text).steps] == [
        ("Ask", ("Ana",), 2.5, ()),
        ("Choose", ("Bob",), 1, (1,)),
        ("Open", (), None, (2,)),
    ]


@pytest.mark.parametrize("dates", [("4/25/2031", "5/2/2031"), ("25/4/2031", "2/5/2031"), ("47963", "47970")])
def test_a_table_s_dates_are_all_read_in_the_order_that_their_column_shows(dates):
    steps = read("Task,Due\nAsk,{}\nChoose,{}".format(*dates)).steps
    assert [step.due for step in steps] == [date(2031, 4, 25), date(2031, 5, 2)]


def test_a_column_of_months_is_read_as_months_are_in_a_list():
    assert read("Tarea,Duración (meses)\nPedir,2\nElegir,1").steps == read("Pedir (2 months)\nElegir (1 month)").steps


def test_a_step_that_says_nothing_of_its_place_waits_for_all_above_it():
    steps = read("Design\nBuild\nWrite the manual (in parallel)\nShip").steps
    assert [step.after for step in steps] == [(), (1,), (1,), (2, 3)]


def test_what_is_not_understood_is_shown_and_not_lost():
    outline = read("Our move\n1. Pack (2 days, if it is dry)\n2. Drive")
    assert outline.steps[0].reason == "if it is dry"
    assert ["Our move" in each.message or "if it is dry" in each.message for each in outline.unread] == [True, True]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (["Only one"], "has 1"),
        ([f"Do thing {n}" for n in range(16)], "has 16"),
        (["A (after 2)", "B (after 1)"], "wait for each other"),
        (["A", "B (after 7)"], "no such step"),
        (["A", "B (99999 days)"], "Step 2 needs one duration"),
        ({"steps": [{"goal": "A"}, {"goal": " "}]}, "Step 2 needs a goal"),
        ({"steps": [{"goal": "A"}, {"goal": "B", "reason": ""}]}, "Step 2 needs a reason"),
        ({"steps": [{"goal": "A"}, {"goal": "B", "days": "nan"}]}, "Step 2 needs one duration"),
        ({"steps": 3}, "not valid"),
        ({"text": "Task,Days\nA,soon\nB,2"}, "row 2"),
        ({"text": "Task,Due\nA,479\nB,"}, "is not a date"),
        ({"text": "ID,Days,Owner\n1,2,Ana\n2,1,Bob"}, "no column for the steps"),
        ({"text": "x" * 5000}, "right file"),
        ("no-such-file.txt", "Cannot read"),
    ],
)
def test_what_cannot_be_a_plan_is_refused_with_its_cause(typed, said):
    assert said in refusal("bad_plan", outline_of, typed, READER).message


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_text_to_edit_reads_back_as_the_same_plan(language):
    outline = read(
        "1. Ask, Luis (or not) | 20 min | owner: Eva\n   Why: 3 days (at least), after 2\n"
        "2. Review meeting, 31 March at 10:00, with Luis\n3. Hito: abrir (by 30 April, from 2 April, after 1)\n"
        "Constraints:\n- step 1 before step 3\n- keep it cheap"
    )
    plan = Plan(steps=identified(outline.steps, ()), constraints=merged((), outline.constraints, "en"))
    with speaking(language):
        assert edited_plan({"text": plan_as_text(plan)}, plan, READER) == plan


@pytest.mark.parametrize(
    ("goal", "meanings"),
    [
        ("Open the shop before April with a budget of 20k", ["Deadline: 2031-03-31", "Budget: 20,000"]),
        ("Launch within 6 weeks, starting next Monday", ["Deadline: 2031-04-11", "Start: 2031-03-03"]),
        ("Abrir la tienda para el 30 de marzo", ["Deadline: 2031-03-30"]),
        ("Mudarse el 9 de mayo como muy tarde", ["Deadline: 2031-05-09"]),
        ("Launch. We'd like it out by 9 May", ["Deadline: 2031-05-09"]),
        ("Mudarse. Queremos que esté todo hecho para el 9 de mayo", ["Deadline: 2031-05-09"]),
        ("Start a bakery in Madrid", []),
        ("Preparar un curso para 20 personas", []),
        ("Move, only María or Luis can sign", ["Only María or Luis can sign"]),
        ("Move. I have 10 hours a week; Luis can't drive", ["Luis has 10 h a week", "Luis cannot drive"]),
        ("Mudarse. María solo tiene 3 horas al día", ["María has 3 h a day"]),
        ("Mudarse. María tiene 1.200 horas en total", ["María has 1200 h in all"]),
        ("Move. Painting cannot start until the wiring is done", ["“the wiring” before “Painting”"]),
        ("Move. Painting cannot start before 10 March", ["“Painting” not before 2031-03-10"]),
        ("Mudarse. Hay que embalar antes de pintar", ["“embalar” before “pintar”"]),
        (
            "Move. Do not paint before wiring. Budget must stay low",
            ["Do not paint before wiring", "Budget must stay low"],
        ),
    ],
)
def test_constraints_are_read_from_the_goal_or_left_in_the_users_words(goal, meanings):
    assert [each.meaning for each in merged((), constraints_in_goal(goal, READER), "en")] == meanings


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_constraints_meaning_reads_back_as_that_constraint(language):
    typed = (
        "pack before paint; deadline 3 May; pack by 2 May; start 4 March; pack not before 5 March; Team: Ana, Luis; "
        "only Ana or Eva can pack; Luis cannot pack; Ana has 2.5 hours a day; Eva has 9 hours"
    )
    constraints = merged((), constraints_in(typed, READER), language)
    assert len(constraints) == 10
    for each in constraints:
        (again,) = merged((), [read_constraint(each.meaning, READER)], language)
        assert (again.meaning, again.kind) == (each.meaning, each.kind)
        assert each.kind != "other"


def test_words_name_the_steps_that_match_them_best():
    goals = ["Install the chargers", "Inspect the installed chargers", "Train the drivers"]
    assert steps_about("installing chargers", goals, "en") == (1,)
    assert steps_about("chargers", goals, "en") == (1, 2)
    assert steps_about("paint the depot", goals, "en") == ()
    assert steps_about("la formación", ["Pedir precios", "Formar al personal"], "es") == (2,)
