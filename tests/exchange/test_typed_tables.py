"""Tables as people type them, or paste them from another program."""

from datetime import date

import pytest

from tests.exchange.files import by_title, links
from tests.project.fixtures import refusal


@pytest.fixture
def imported(app, saved):
    def bring(text):
        app.import_file(saved(text, "plan.csv"))
        return by_title(app)

    return bring


def test_the_unit_in_a_heading_is_the_unit_of_its_numbers(imported):
    tasks = imported(
        "Task;Duration (hrs);Duración (meses);Estimate in wks;Duración\nA;6\nB;;2\nC;;;2\nD;;;;3 días hábiles\n"
    )
    assert [(task.days, task.hours) for task in tasks.values()] == [(None, 6), (40, None), (10, None), (3, None)]


@pytest.mark.parametrize(
    "text",
    [
        "Task;Predecessors\nA;\nB;1FS\nC;1,2\n",
        "#;Task;Depends on\n7;A;none\n8;B;#7\n9;C;7 & 8\n",
        "Tarea;Depende de\nA;Ninguna\nB;A\nC;A y B\n",
    ],
)
def test_prerequisites_are_named_by_place_number_or_title(app, imported, text):
    imported(text)
    assert links(app) == {("A", "B", "fs", 0), ("A", "C", "fs", 0), ("B", "C", "fs", 0)}


@pytest.mark.parametrize("rows", ["A;\nB;\nC;2\n", "A;\n;\nB;1\n"])
def test_a_number_that_could_be_of_two_rows_is_refused(app, saved, rows):
    error = refusal("unknown_task", app.import_file, saved(f"Task;Depends on\n{rows}", "plan.csv"))
    assert error.details["row"] == 4


def test_outline_numbers_nest_tasks_and_name_them(app, imported):
    tasks = imported("EDT;Tarea;Predecesoras\n1.0;Fase;\n1.1;A;\n1.10;B;1.1\n2;Cierre;1\n")
    assert [task.parent for task in tasks.values()] == [None, tasks["Fase"].id, tasks["Fase"].id, None]
    assert links(app) == {("A", "B", "fs", 0), ("Fase", "Cierre", "fs", 0)}


def test_a_person_is_one_person_however_the_cell_dresses_the_name(app, imported):
    imported(
        'Task,Owner\nA,Eva <eva@example.org>\nB,@Eva\nC,eva@example.org\nD,Por definir\nE,"Gil, Luis"\n'
        'F,"Gil, Luis; Eva"\n'
    )
    assert {(each.name, each.email) for each in app.list_people()} == {("Eva", "eva@example.org"), ("Gil, Luis", "")}


def test_a_heading_may_show_the_order_of_day_and_month(imported):
    task = imported("Tarea;Inicio (dd/mm/aaaa);Due (mm/dd/yy)\nA;03/04/2031;05/04/31\n")["A"]
    assert (task.not_before, task.due) == (date(2031, 4, 3), date(2031, 5, 4))


def test_dates_with_no_year_give_a_length_too(team, saved):
    team.import_file(saved("Tarea;Inicio;Fin\nA;17-mar;25-mar\n", "plan.csv"))
    assert by_title(team)["A"].days == 7


def test_a_header_of_two_rows_and_subtotals_are_not_tasks(imported):
    tasks = imported(
        "Tarea;Fechas;;Días\n;Inicio;Fin\nA;2031-03-03;2031-03-05;3\nSubtotal;;;3\nSuma\nB;;;1\nTotal días;;;4\n"
    )
    assert [(title, task.due) for title, task in tasks.items()] == [
        ("A", date(2031, 3, 5)),
        ("Suma", None),
        ("B", None),
    ]


def test_a_lone_column_keeps_the_commas_of_its_sentences(imported):
    assert list(imported('Tarea\nComprar pan, leche\n"Llamar; urge"\n')) == ["Comprar pan, leche", "Llamar; urge"]
