from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo import Rumbo
from tests.exchange.files import by_title, links, notices

MOVE = "#,Task,Owner,Due,Depends on,Notes\n1,Book van,Ana,2031-03-10,,Ask twice\n"
MOVE += "2,Pack,Ana,2031-03-12,1,\n3,Drive,Eva,,2,\n"


@pytest.fixture
def load(app, saved):
    return lambda text, name="plan.csv": app.import_file(saved(text, name))


def titles(app):
    return [task.title for task in sorted(app.list_tasks(all=True), key=lambda task: int(task.id[2:]))]


def test_a_renumbered_sheet_keeps_each_tasks_status_and_links(team, saved):
    team.import_file(saved(MOVE, "plan.csv"))
    team.edit_task("Book van", status="done")
    later = MOVE.replace("3,Drive,Eva,,2", "4,Drive,Eva,,3").replace(
        "2,Pack,Ana,2031-03-12,1", "3,Pack,Ana,2031-03-12,2"
    )
    outcome = team.import_file(saved(later.replace("1,Book", "1,Insure,,,,\n2,Book"), "plan.csv"))
    assert len(outcome.changes) == 1
    assert [title for title, task in by_title(team).items() if task.status == "done"] == ["Book van"]
    assert {link[:2] for link in links(team)} == {("Book van", "Pack"), ("Pack", "Drive")}


@pytest.mark.parametrize("name", ["plan.csv", "other client.csv"])
@pytest.mark.parametrize("owner", ["Ana", "Tom"])
@pytest.mark.parametrize("prefix", ["", "T-"])
def test_another_clients_sheet_adds_its_own_tasks(app, load, name, owner, prefix):
    sheet = (
        "ID,Task,Owner,Due\n{0}1,Quote,{1},2031-{2}-03\n{0}2,Visit,{1},2031-{2}-10\n{0}3,Fit out {3},{1},2031-{2}-20\n"
    )
    first, second = sheet.format(prefix, "Ana", "03", "the bakery"), sheet.format(prefix, owner, "06", "the gym")
    load(first)
    assert "“Quote”" in notices(load(second, name))
    assert [task.due.month for task in app.list_tasks()].count(3) == 3
    assert (load(second, name).changes, load(first).changes, len(app.list_tasks())) == ([], [], 6)


@pytest.mark.parametrize(("before", "after"), [((3, 4, 5), (4, 5, 6)), ((3,), (4,)), ((1, 2, 3), (4, 5, 6))])
def test_next_months_task_is_not_the_finished_one(app, load, before, after):
    def sheet(months):
        return "Task,Due\n" + "".join(f"Pay rent,2031-0{month}-28\n" for month in months)

    load(sheet(before))
    app.edit_task("t-1", status="done")
    load(sheet(after))
    statuses = sorted((task.due.month, task.status) for task in app.list_tasks(all=True))
    assert statuses == [(month, "done" if month == before[0] else "pending") for month in sorted({*before, *after})]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Pack,", "Pack boxes,", ["Book van", "Pack boxes", "Drive"]),
        ("Pack,", "Wrap,", ["Book van", "Wrap", "Drive"]),
        ("Drive,Eva", "Sweep,Eva", ["Book van", "Pack", "Drive", "Sweep"]),
        ("2031-03", "2031-05", ["Book van", "Pack", "Drive"]),
        ("Pack,Ana,2031-03-12", "Pack,Eva,2031-04-01", ["Book van", "Pack", "Drive"]),
    ],
)
def test_an_edited_row_is_the_same_task_only_if_more_than_its_number_says_so(app, load, old, new, expected):
    load(MOVE)
    load(MOVE.replace(old, new), "Plan v2.csv")
    assert titles(app) == expected


def test_a_task_that_was_retitled_and_moved_here_is_still_its_row(app, load):
    load(MOVE)
    app.edit_task("Pack", title="Something else", due="2031-09-09", assignee=["Eva"])
    load(MOVE)
    assert len(titles(app)) == 3


@settings(max_examples=12)
@given(st.permutations(range(6)), st.integers(0, 5), st.integers(0, 5), st.booleans())
def test_rows_keep_their_tasks_in_any_order(tmp_path_factory, order, dropped, finished, is_numbered):
    folder = tmp_path_factory.mktemp("order")
    app, file = Rumbo(home=mkdtemp(dir=folder)), folder / "plan.csv"

    def load(rows):
        lines = (f"{place if is_numbered else ''},Job {row % 3},2031-03-1{row}" for place, row in enumerate(rows, 1))
        file.write_text("\n".join(["ID,Task,Due", *lines]))
        return app.import_file(file)

    load(range(6))
    app.edit_task(f"t-{finished + 1}", status="done")
    assert [change.action for change in load([7, *(row for row in order if row != dropped)]).changes] == ["added"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "xml", "json", "ics"])
def test_an_old_export_neither_reopens_work_nor_clears_newer_notes(app, tmp_path, suffix):
    app.add_task("Pack", days=1)
    app.add_task("Drive", days=1, description="Early")
    app.export_file(tmp_path / f"old.{suffix}")
    app.edit_task("Pack", status="done", description="Twelve boxes")
    app.edit_task("Drive", description="At noon")
    said = notices(app.import_file(tmp_path / f"old.{suffix}"))
    pack, drive = (by_title(app)[title] for title in ("Pack", "Drive"))
    assert (pack.status, pack.description, drive.description) == ("done", "Twelve boxes", "At noon")
    assert ("status was kept: “Pack”" in said, "were kept" in said) == (True, True)


def test_a_source_reopens_work_only_with_a_status_that_it_has_not_given_before(app, load):
    sheet = "ID,Task,Status\n1,Pack,{}\n2,Drive,to do\n"
    for status in ("to do", "done"):
        load(sheet.format(status))
    assert "status was kept" in notices(load(sheet.format("to do")))
    assert by_title(app)["Pack"].status == "done"
    assert "Set back" in notices(load(sheet.format("in progress")))
    assert by_title(app)["Pack"].status == "in_progress"


def test_a_tools_ids_hold_through_a_new_title(app, load):
    load("Summary,Issue key\nPack,X-1\nDrive,X-2\n", "Jira.csv")
    load("Summary,Issue key\nWrap,X-1\nDrive,X-2\n", "Jira (1).csv")
    assert titles(app) == ["Wrap", "Drive"]


def test_files_that_differ_by_a_number_are_not_versions_for_that(app, load):
    for number in (3, 6):
        load(f"Task,Due\nQuote,2031-0{number}-03\nVisit,2031-0{number}-10\n", f"client {number}.csv")
    assert len(titles(app)) == 4
