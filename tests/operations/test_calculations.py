"""Working out figures, changing a report's assumptions, and its workbook."""

import shutil
import subprocess
from dataclasses import replace

import openpyxl
import pytest

from rumbo.errors import RumboError
from rumbo.report.markdown import render_markdown
from rumbo.report.recalculation import assuming
from rumbo.report.structure import Block, Section, Sentence
from rumbo.tools.hooks import Hooks
from rumbo.tools.toolbox import Toolbox
from tests.report.reading import written
from tests.report.samples import HIGH, LOW, SAVING, calculated_report, full_report, run_with

ACCOUNTS = """# Accounts

(in thousands of euros)

| Depot | Sales | Profit |
|---|---|---|
| North | 1,200 | 90 |
| South | 800 | (30) |
| Total | 2,000 | 60 |
"""


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "accounts.md").write_text(ACCOUNTS)
    return tmp_path / "docs"


def sentences(report):
    return [each for section in report.sections for each in section.sentences]


def use(app, tool, folders=(), **arguments):
    with Toolbox(app, Hooks(app, "test"), folders=folders) as toolbox:
        call = toolbox.prepare(tool, arguments, "1")
        return call, toolbox.run(call, app)


def test_calculate_finds_its_inputs_in_a_document_and_says_which_are_not_there(cli, docs):
    inputs = ["sales=[Sales] EUR thousand @ accounts.md", "north=1,200 EUR thousand @", "wrong=77 @ accounts.md"]
    formulas = ["share (%) = north / sum(sales)", "wrong * 2", "(166 + 178) / 2"]
    shown = cli("calculate", *formulas, "--docs", str(docs), *(it for each in inputs for it in ("--input", each)))
    assert shown.status == 1
    assert "share = 1,200 ÷ sum(1,200; 800) = 60%" in shown.out
    assert "Depot: South; Sales: 800" in shown.out
    assert "= 172" in shown.out
    assert "77 is not in accounts.md" in shown.out


def test_a_model_calculates_on_its_own_folders_and_must_ask_for_others(app, docs):
    asked = {"formulas": ["net (EUR) = sum(profit)"], "inputs": ["profit=[Profit] EUR thousand @ accounts.md"]}
    call, result = use(app, "calculate", [str(docs)], **asked)
    assert (call.closed_paths, result.data["calculations"][0]["value"], result.outside_text) == ((), 60_000, True)
    assert use(app, "calculate", docs=[str(docs)], **asked)[0].closed_paths


def test_assuming_makes_a_version_with_new_figures_and_marks_what_rested_on_the_old(app, cli, tmp_path):
    run = run_with(app, calculated_report(), tmp_path)
    shown = cli("runs", "assume", run, "cut=75%", "vans=120", "--out", str(tmp_path / "new.md"))
    assert "Fuel saved: 60% → 75%" in shown.out
    assert "That is too much." in shown.out
    text = (tmp_path / "new.md").read_text()
    assert "120 vans would cost about **€881,000 a year**, net." in text
    assert "Electric vans use 75% less. [assumption] That saves €40,125." in text
    assert "better price. [to review]" in text
    after = app.show_run(run)
    assert (after.report.version, after.usage.calls) == (3, 0)
    outdated = [each.text for each in sentences(after.report) if each.outdated]
    assert outdated == ["Do not lease yet.", "That is too much.", "Ask for a better price."]
    assert "€37,000" in render_markdown(app.assume_in_run(run, ["cut=60", "vans=9"]).report)
    app.export_run(run, tmp_path / "old.md", version=2)
    assert "Nine vans" in (tmp_path / "old.md").read_text()


def test_a_change_of_sign_or_an_old_value_in_a_label_is_marked():
    report = calculated_report()
    label = Sentence(text="With 60% saved: good", check="checked", cells=("With 60% saved", "good"))
    table = Section(id="t", title="T", sentences=(label,), blocks=(Block(kind="table"),))
    new = sentences(assuming(replace(report, sections=(*report.sections, table)), ["vans=1", "cut=50"]))
    assert (new[1].text, new[1].outdated) == ("1 vans would cost about -€19,000 a year, net.", True)
    assert new[-1].outdated


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("vanz=3", "You can change: vans, cut"),
        ("lease=1", "comes from a source"),
        ("vans", "not a value"),
        ("vans=1e9", "not a value"),
        ("cut=$3 million", "not a value"),
        ("vans=9", "already has"),
        ("vans=0", "divides by zero"),
    ],
)
def test_a_bad_assumption_is_refused_and_changes_nothing(app, tmp_path, typed, cause):
    run = run_with(app, calculated_report(), tmp_path)
    with pytest.raises(RumboError, match=cause):
        app.assume_in_run(run, typed)
    assert app.show_run(run).report.version == 2


def test_a_workbook_has_formulas_sources_and_text_that_stays_text(tmp_path):
    book = openpyxl.load_workbook(written(calculated_report(), tmp_path, ".xlsx"))
    inputs = {row[5].value: row for row in book["Inputs"].iter_rows(min_row=2)}
    assert [cell.value for cell in inputs["lease"][1:4]] == [640, "EUR per month", "lease.pdf, p. 2"]
    assert (inputs["cut"][4].value, inputs["cut"][4].data_type) == ("=Pilot", "s")
    formulas = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert formulas == list(book["Calculations"]["B"][1:])


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_libreoffice_recalculates_a_workbook_to_the_reports_figures(tmp_path):
    report = calculated_report()
    path = written(report, tmp_path, ".xlsx")
    book = openpyxl.load_workbook(path)
    next(row for row in book["Inputs"].iter_rows() if row[5].value == "vans")[1].value = 15
    book.save(edited := tmp_path / "edited.xlsx")
    command = ["soffice", "--headless", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    subprocess.run([*command, "--convert-to", "xlsx", "--outdir", tmp_path / "out", path, edited], check=True)
    for file, expected in (path, report), (edited, assuming(report, ["vans=15"])):
        sheet = openpyxl.load_workbook(tmp_path / "out" / file.name, data_only=True)["Calculations"]
        found = {row[5]: row[1] for row in sheet.iter_rows(min_row=2, values_only=True)}
        assert found == {it.name: pytest.approx(it.value) for it in expected.calculations if not it.is_input}


def test_a_model_gets_a_report_whole_with_its_quotes_gaps_disagreements_and_calculations(app, tmp_path):
    report = full_report()
    report = replace(report, sections=report.sections * 10, calculations=calculated_report().calculations)
    shown = use(app, "runs_show", run=run_with(app, report, tmp_path))[1].data
    assert [each["text"] for each in shown["sentences"]] == [each.text for each in sentences(report)]
    assert any(SAVING.en in each.get("quotes", ()) for each in shown["sentences"])
    assert [side["text"] for side in shown["disagreements"][0]["sides"]] == [LOW.en, HIGH.en]
    assert shown["gaps"] == list(report.gaps)
    assert next(each for each in shown["calculations"] if each["name"] == "net")["value"] == 37020
    assert "next_page" not in shown


def test_a_very_long_report_goes_on_in_further_pages_and_loses_nothing(app, tmp_path):
    report = replace(full_report(), sections=full_report().sections * 25)
    run, texts, shown = run_with(app, report, tmp_path), [], {"next_page": 1}
    while page := shown.get("next_page"):
        shown = use(app, "runs_show", run=run, page=page)[1].data
        texts += [each["text"] for each in shown["sentences"]]
        last = page
    assert (texts, last) == ([each.text for each in sentences(report)], 2)
