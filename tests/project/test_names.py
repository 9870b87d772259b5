import pytest

from tests.project.fixtures import refusal


@pytest.fixture
def project(app):
    for title in ("Informe de ventas", "Launch", "El plan", "Plan", "Tarea de revisión", "Revisión", "La obra", "Obra"):
        app.add_task(title)
    app.add_event("Diseño", when="2031-03-04 10:00")
    return app


def test_a_name_is_found_inside_an_article_and_the_word_for_its_kind(project):
    meant = {
        "el informe de ventas": "t-1",
        "la tarea del informe de ventas": "t-1",
        "la tarea «Informe de ventas»": "t-1",
        "the launch task": "t-2",
        "the task called 'Launch'": "t-2",
        "task t-2": "t-2",
        "el plan": "t-3",
        "la tarea de revisión": "t-5",
    }
    assert {said: project.show_task(said).task.id for said in meant} == meant
    assert project.show_event("la reunión de diseño").event.id == "e-1"


def test_a_name_that_is_only_similar_stays_a_question(project):
    for said in ("el informe", "the launch meeting", "the launch plan", "a launch", "task 2", "la tarea"):
        refusal("unknown_task", project.remove_task, said)
    refusal("ambiguous_name", project.remove_task, "tarea de la obra")
