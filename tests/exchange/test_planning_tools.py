from datetime import date

import openpyxl
import pytest

from rumbo import Rumbo
from tests.exchange.files import by_title, links, notices
from tests.project.fixtures import refusal

GANTTPROJECT = """\
ID,Name,Begin date,End date,Duration,Completion,Coordinator,Predecessors,Outline number,Resources
0,Roof,4/14/31,4/22/31,7,0,,,1,
1,  Strip tiles,4/14/31,4/16/31,3,100,Kim Vo,,1.1,Kim Vo;Lee Oh
4,  Fit beams,4/16/31,4/18/31,3,0,,1-FS=P-1D,1.2,Lee Oh
7,  Tile,4/21/31,4/22/31,2,0,,4;1-SS>P2D,1.3,


ID,Name,Default role,e-mail,Phone,Assignment role,Standard Rate,Total cost,Total load,Notes,Extra
0,Kim Vo,Default:0,kim@example.org,,,0,0,3,,x
"""


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    del book["Sheet"]
    book.save(path)
    return path


def test_ganttprojects_csv_gives_dates_links_and_people(app, saved):
    app.import_file(saved(GANTTPROJECT, "roof.csv"))
    roof, strip, beams, _ = (by_title(app)[title] for title in ("Roof", "Strip tiles", "Fit beams", "Tile"))
    assert (beams.start, beams.parent, strip.assignees) == (date(2031, 4, 16), roof.id, ["Kim Vo", "Lee Oh"])
    assert {link[2:] for link in links(app)} == {("fs", -1), ("fs", 0), ("ss", 2)}
    assert (len(by_title(app)), app.list_people()[0].email) == (4, "kim@example.org")


def test_ganttpros_workbook_is_read_with_its_indented_titles(app, tmp_path):
    rows = [
        ["Roof"],
        ["WBS Number", "Task name / Title", None, "Planned start date", "Duration (hours)", "Predecessor", "Type"],
        ["1", "Strip", None, date(2031, 4, 14), 16, None, "group"],
        ["1.1", None, "Tiles", date(2031, 4, 14), 16, None, "task"],
        ["2", "Handover", None, None, None, "1.1", "milestone"],
    ]
    app.import_file(workbook(tmp_path / "t.xlsx", Plan=rows))
    tasks = by_title(app)
    assert (tasks["Tiles"].parent, tasks["Tiles"].start) == (tasks["Strip"].id, date(2031, 4, 14))
    assert (tasks["Handover"].days, links(app)) == (0, {("Tiles", "Handover", "fs", 0)})


@pytest.mark.parametrize("header", ["Pos,Job,Kind", "ID,Job,Owner"])
def test_a_row_of_data_is_never_the_header(app, saved, header):
    refusal("bad_file", app.import_file, saved(f"{header}\n1,Paint,task\n2,Tile,task\n", "t.csv"))


@pytest.mark.parametrize(
    ("link", "start"),
    [("FS+2ed", 21), ("FS+4 edays", 23), ("FC+1 semt", 28), ("FS+40%", 23), ("SS+40%", 16), ("FS-20%", 18)],
)
def test_elapsed_and_per_cent_lags_become_working_days(app, saved, link, start):
    file = saved(f"ID,Task,Start,Days,Predecessors\n1,Pour,2031-04-14,5,\n2,Strip,,1,1{link}\n", "t.csv")
    app.import_file(file)
    assert (by_title(app)["Strip"].start, app.import_file(file).changes) == (date(2031, 4, start), [])


@pytest.mark.parametrize(("country", "month"), [("ES", 4), ("US", 3)])
def test_the_country_orders_dates_that_their_column_does_not(saved, country, month):
    app = Rumbo(country=country)
    assert country in notices(app.import_file(saved("Task,Due\nA,03/04/2031\n", "a.csv")))
    app.import_file(saved("Task,Due\nB,03/04/2031\nC,03/25/2031\n", "b.csv"))
    app.import_file(saved({"tasks": [{"title": "D", "due": "03/04/2031"}]}))
    assert [by_title(app)[title].due.month for title in "ABD"] == [month, 3, month]


@pytest.mark.parametrize("days", ["", "5"])
def test_a_start_and_an_end_survive_a_holiday_between_them(saved, days):
    app = Rumbo(country="ES")
    app.import_file(saved(f"Task,Start,End,Days\nA,2031-12-22,2031-12-26,{days}\n", "t.csv"))
    assert [(task.start.day, task.finish.day) for task in app.list_tasks()] == [(22, 26)]


def test_lengths_may_be_in_words(app, saved):
    cells = {"half a day": 0.5, "medio día": 0.5, "two weeks": 10, "a day and a half": 1.5, "día y medio": 1.5}
    cells |= {"1½ days": 1.5, "1/2 day": 0.5, "half-day": 0.5, "una semana": 5, "two and a half days": 2.5}
    app.import_file(saved("Task,Duration\n" + "".join(f"{cell},{cell}\n" for cell in cells), "t.csv"))
    assert {title: task.days for title, task in by_title(app).items()} == cells


def test_formulas_with_no_value_are_named(app, tmp_path):
    file = workbook(tmp_path / "t.xlsx", Plan=[["Task", "Days"], ["A", 2], ["B", "=B2*2"]])
    assert "“Plan!B3”" in notices(app.import_file(file))


@pytest.mark.parametrize(
    ("known", "cells", "people", "is_doubted"),
    [
        ([], ["Kim/Lee", "Everyone", "Todos"], [["Kim", "Lee"], [], []], False),
        (["John Smith"], ["Smith, John"], [["John Smith"]], False),
        (["Ana", "Luis"], ["Ana, Luis"], [["Ana", "Luis"]], False),
        ([], ["Kim, Lee", "Kim"], [["Kim", "Lee"], ["Kim"]], False),
        ([], ["Vo, Kim", "Oh, Lee"], [["Vo, Kim"], ["Oh, Lee"]], False),
        ([], ["Ana, Luis", "Eva, Tom"], [["Ana", "Luis"], ["Eva", "Tom"]], True),
        ([], ["Kim, Lee"], [["Kim", "Lee"]], True),
    ],
)
def test_a_cell_of_names_is_read_by_the_people_and_the_column(app, saved, known, cells, people, is_doubted):
    for name in known:
        app.add_person(name)
    file = saved("Task;Lead\n" + "".join(f"T{number};{cell}\n" for number, cell in enumerate(cells)), "t.csv")
    said = notices(app.import_file(file))
    assert [task.assignees for task in by_title(app).values()] == people
    assert ("Read as two people" in said, app.import_file(file).changes) == (is_doubted, [])


def test_comments_and_waits_for_are_known_columns(app, saved):
    app.import_file(saved("Task,Notes,Comments,Waits for\nA,Blue,Matt,\nB,,,A\n", "t.csv"))
    assert (by_title(app)["A"].description, links(app)) == ("Blue\n\nMatt", {("A", "B", "fs", 0)})


def test_an_outlines_further_sheets_are_read_or_named(app, tmp_path):
    first, second = ([["Task", "Days"], [f"Pack {each}", 1], [f"Ship {each}", 2]] for each in ("desks", "files"))
    file = workbook(tmp_path / "t.xlsx", One=first, Two=second, Budget=[["Concept", "Cost"], ["Van", 90]])
    plan = app.plan("Move", outline=file).plan
    assert (len(plan.steps), "“Budget”" in str(plan.unchecked)) == (4, True)
    assert "“Budget”" in refusal("bad_plan", app.research, "Move", docs=tmp_path, outline=file).message


@pytest.mark.parametrize("cell", ["=Z1", "#REF!"])
def test_a_formula_with_no_value_keeps_what_an_earlier_import_gave(app, tmp_path, cell):
    header = ["Task", "Days", "Start", "End", "Due", "Owner", "Notes", "Waits for", "Pinned", "Done"]
    rows = [
        ["Dig", 2, "2031-03-03", None, "2031-03-20", "Kim", "Deep", None, "yes", "yes"],
        ["Pour", None, "2031-03-10", "2031-03-12", "2031-03-21", "Lee", "Dry day", "Dig", "no", "no"],
    ]
    app.import_file(workbook(tmp_path / "t.xlsx", Plan=[header, *rows]), yes=True)
    for column in range(1, len(header)):
        broken = [[*row[:column], row[column] and cell, *row[column + 1 :]] for row in rows]
        again = app.import_file(workbook(tmp_path / "t.xlsx", Plan=[header, *broken]), yes=True)
        assert (header[column], again.changes) == (header[column], [])
        assert f"Plan!{'ABCDEFGHIJ'[column]}" in notices(again)
    rows[1][6] = None
    assert len(app.import_file(workbook(tmp_path / "t.xlsx", Plan=[header, *rows]), yes=True).changes) == 1


@pytest.mark.parametrize(
    ("above", "below"),
    [("(no.),,(hours)\n", ""), ("(no.),(text),(hours)\n", ""), ("no.,,hours\n", ""), (",,[hours]\n", "Total,,4\n")],
)
def test_a_row_of_units_or_of_totals_leaves_the_outline_whole(app, saved, above, below):
    app.import_file(saved(f"WBS,Task,Duration\n{above}1,Roof,\n1.1,Tile,4\n{below}", "t.csv"), yes=True)
    tasks = by_title(app)
    assert (sorted(tasks), tasks["Tile"].parent, tasks["Tile"].hours) == (["Roof", "Tile"], tasks["Roof"].id, 4)
