"""Changing a run's documents, and hearing of those that cannot be read."""

import pytest

from rumbo.errors import RumboError
from rumbo.operations.documents.uploads import store_upload, uploaded_names

DUES = "# Dues\n\nThe mooring dues are {} euros a night for every boat."
FUEL = "# Fuel\n\nThe fuel dock sells diesel to every boat from seven in the morning."
ASKED = {"topic": "Mooring dues and fuel", "outline": ["Dues", "Fuel"]}


@pytest.fixture
def files(tmp_path):
    for name, text in {"dues.md": DUES.format(30), "dues-2.md": DUES.format(45), "fuel.md": FUEL}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4 cut short")
    return tmp_path


def texts(run):
    return " ".join(each.text for section in run.report.sections for each in section.sentences)


def test_refresh_takes_files_to_add_and_to_remove(app, cli, files):
    run = app.research(**ASKED, docs=[files / "dues.md", files / "fuel.md"], approve=True).run

    shown = cli("runs", "refresh", run, "--remove", "dues.md", "--add", files / "dues-2.md", "--json").json

    assert (shown["versions"], shown["unchanged"]) == ([1, 2], False)
    assert shown["documents"] == [str(files / "dues-2.md"), str(files / "fuel.md")]
    assert ("45 euros" in texts(app.show_run(run)), "30 euros" in texts(app.show_run(run))) == (True, False)


def test_a_reread_that_finds_nothing_says_so_and_keeps_the_last_changes(app, cli, files):
    run = app.research(**ASKED, docs=[files / "dues.md", files / "fuel.md"], approve=True).run
    (files / "dues.md").write_text(DUES.format(45))
    changes = app.refresh_run(run).report.changes

    assert "Nothing changed." in cli("runs", "refresh", run).out
    assert app.show_run(run).report.changes == changes != ()


def test_removing_an_uploaded_file_leaves_the_upload_whole_for_other_runs(app):
    upload = store_upload(app, [("dues.md", DUES.format(30).encode()), ("fuel.md", FUEL.encode())])
    run = app.research(**ASKED, docs=[upload], approve=True).run

    assert app.refresh_run(run, remove=["fuel.md"]).documents == ("dues.md",)
    assert uploaded_names(app, upload) == ["dues.md", "fuel.md"]


@pytest.mark.parametrize(
    ("add", "remove", "code"),
    [([], "other.md", "unknown_document"), ([], "dues.md", "no_documents"), (["scan.pdf"], "dues.md", "nothing_found")],
)
def test_a_change_that_is_refused_leaves_the_report_and_its_documents(app, files, add, remove, code):
    before = app.research(**ASKED, docs=[files / "dues.md"], approve=True)

    with pytest.raises(RumboError) as refused:
        app.refresh_run(before.run, add=[files / each for each in add], remove=[remove])

    after = app.show_run(before.run)
    assert refused.value.code == code
    assert (after.status, after.documents, after.report) == ("done", before.documents, before.report)


def test_unreadable_files_are_named_with_each_kind_of_plan(app, cli, files):
    steps = files / "steps.txt"
    steps.write_text("Pay the dues (1 day)\nBuy fuel (1 day)")
    report = app.research(**ASKED, docs=[files], approve=True).run

    for command in (
        ["research", "Mooring dues", "--docs", files],
        ["batch", "List the dues", "--column", "Dues", "--docs", files],
        ["plan", "Moor the boat", "--from", report, "--outline", steps],
    ):
        assert "scan.pdf" in cli(*command).out
        waiting = app.show_run("last")
        assert waiting.status == "awaiting_approval"
        assert [each.source for each in waiting.unreadable] == [str(files / "scan.pdf")]
