"""A company with two projects, as the terminal, the pages and the progress report tell of it."""

import re
from datetime import date
from html import unescape

import pytest

from rumbo import Rumbo
from tests.project.fixtures import refusal
from tests.web.conftest import server

__all__ = ["server"]


@pytest.fixture
def on(clock):
    return lambda day: clock(f"2031-03-{day:02}T10:00+01:00")


@pytest.fixture
def company(app, on):
    """Ana has Shop from Monday 3 to Friday 14 March, for 4,000, and then Web until the 18th, for 800."""
    on(3)
    app.add_person("Ana", rate=50)
    app.add_task("Wiring", days=5, assignee="Ana", project="Shop", start="2031-03-03")
    app.add_task("Paint", days=5, assignee="Ana", project="Shop", after=["Wiring"])
    app.add_task("Site", days=2, assignee="Ana", project="Web", start="2031-03-11")
    return app


def read(server, address):
    return " ".join(unescape(re.sub("<[^>]+>", " ", server.client().get(address).text)).split())


def headline(app):
    return " ".join(each.text for each in app.progress().parts[0].statements)


def finishes(app):
    return [each.finish.day for each in app.list_projects()]


@pytest.mark.parametrize("other_budget", [5000, None])
def test_a_project_over_its_budget_is_named_whatever_the_sum(company, server, cli, other_budget):
    company.edit_project("Shop", budget=3520)
    company.edit_project("Web", budget=other_budget)
    what_if = company.what_if(longer=["Site:1"], seconds=0).costs.text
    for text in (cli("status").out, read(server, "/"), headline(company), what_if):
        assert "“Shop” is 480 over its budget" in " ".join(text.split())
    assert cli("status", "--json").json["costs"]["over_budget"] == {"Shop": 480}
    assert "«Shop» supera su presupuesto en 480" in headline(Rumbo(lang="es"))
    assert "Shop" not in company.status(project="Web").costs.text
    assert "480" not in server.client("Eva").call("progress").text


def test_phases_are_not_counted_as_tasks_and_a_finished_checklist_still_is(company, server, cli):
    for phase in ("Design", "Build"):
        company.add_task(phase, project="Shop")
        company.add_task(f"{phase} it", days=1, parent=phase, project="Shop")
    company.add_task("Sockets", parent="Wiring", project="Shop")
    for title in ("Design it", "Sockets", "Wiring"):
        company.finish_task(title, yes=True)
    shop = cli("project", "list", "--json").json["projects"][0]
    assert [shop[key] for key in ("open", "done", "open_phases", "done_phases")] == [3, 4, 1, 1]
    assert re.search(r"Shop +2 +3 ", cli("project", "list").out)
    assert "3 of 5 done" in read(server, "/project/projects")
    assert "3 of 5 tasks done" in read(server, "/project/progress?project=j-1")
    for text in (cli("status", "--project", "Shop").out, read(server, "/?project=j-1")):
        assert "2 open tasks · 1 phase" in text
    assert "2 tasks · 1 phase" in read(server, "/project/gantt?project=j-1")


def test_the_headline_of_all_the_work_names_each_deadline_the_missed_first(company):
    company.edit_project("Shop", due="2031-04-30")
    company.edit_project("Web", due="2031-03-14")
    text = headline(company)
    assert re.search("Web”? misses its deadline of 14 March by 4 days.*Shop”? is forecast to meet its deadline", text)
    assert re.search("Shop”? meeting its deadline: over 99%", text)
    assert "se pasa 4 días de su plazo, el 14 de marzo" in headline(Rumbo(lang="es"))


def test_recovery_takes_a_deadline_that_can_be_saved_before_one_that_has_passed(company, on):
    company.edit_project("Shop", due="2031-03-04")
    company.edit_project("Web", due="2031-03-13")
    on(5)
    assert company.list_recoveries().deadline.title == "Web"
    company.edit_project("Web", due="2031-06-30")
    assert company.list_recoveries().deadline.title == "Shop"


def test_no_cut_takes_more_than_a_third(company):
    options = company.list_recoveries(project="Shop", by="2031-03-10").options
    assert set(re.findall(r"from 5 working days to (\d)", str(options))) == {"4"}
    refusal("stale", company.apply_recovery, "shorter:t-1:2")


def test_adopting_one_forecast_changes_none_and_says_what_it_does_to_the_other_project(company, on, server, cli):
    on(5)
    assert finishes(company) == [18, 20]
    preview = refusal("needs_confirmation", company.replan, project="Shop")
    (warning,) = [each for each in preview.result["warnings"] if each.code == "other_project"]
    assert "Its saved plan will end on Thu 2031-03-20 instead of Wed 2031-03-12." in warning.message
    assert "3 open tasks change Shop: 2 · Web: 1" in read(server, f"/previews/{preview.details['id']}")
    assert "This also affects “Web”" in cli("replan", "--project", "Shop", "--yes").err
    assert (finishes(company), company.status().differing) == ([18, 20], 0)


def test_adopting_one_forecast_leaves_alone_a_project_that_shares_nothing(company, on):
    company.add_task("Audit", days=3, project="Books", start="2031-03-03")
    on(5)
    assert "Books" not in str(company.replan(project="Shop", yes=True).warnings)
    assert company.status(project="Books").planned_finish == date(2031, 3, 5)


def test_levelling_one_project_says_what_it_does_to_another(company, on):
    company.add_task("Opening", days=1, project="Party", after=["Paint"])
    on(5)
    warnings = Rumbo(lang="es").schedule(project="Shop", seconds=0, yes=True).warnings
    assert any(each.message.startswith("Esto cambia también «Party»") for each in warnings)


def test_the_chart_shades_the_whole_days_that_the_company_is_closed(company, server):
    for when in ("2031-03-05..2031-03-06", "2031-03-10 15:00-17:00", "2033-08-01"):
        company.time_off(when=when, everyone=True, yes=True)
    page = server.client().get("/project/gantt?zoom=days").text
    assert re.findall(r'class="closed-days" x="([\d.]+)" width="([\d.]+)"', page) == [("88", "44")]
