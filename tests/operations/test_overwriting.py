import openpyxl
import pytest

from rumbo import Rumbo
from rumbo.cli.screen import Screen
from rumbo.errors import RumboError

MINE = b"Budget,Invoices\n100,3\n"


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "cranes.md").write_text("# Cranes\n\nThe port bought four cranes for its north quay.\n")
    return tmp_path / "docs"


def kept(file, write):
    before = file.read_bytes()
    with pytest.raises(RumboError) as refusal:
        write()
    assert (refusal.value.code, file.read_bytes()) == ("needs_confirmation", before)


def forget_what_was_written(home):
    (home / "outputs.json").unlink(missing_ok=True)


@pytest.mark.parametrize("suffix", ["json", "csv", "tsv", "xlsx", "xml", "ics"])
@pytest.mark.parametrize("lang", ["en", "es"])
def test_an_export_replaces_only_rumbos_own_output_unasked(home, tmp_path, suffix, lang):
    app, file = Rumbo(lang=lang), tmp_path / f"plan.{suffix}"
    app.add_person("Ana")
    app.add_task("Dredge", project="Port")
    file.write_bytes(MINE)
    kept(file, lambda: app.export_file(file))
    app.export_file(file, yes=True)
    app.export_file(file)
    forget_what_was_written(home)
    app.add_task("Pave")
    assert app.export_file(file).tasks == 2
    file.write_bytes(file.read_bytes() + b" ")
    kept(file, lambda: app.export_file(file))


@pytest.mark.parametrize("addition", ["column", "row", "sheet"])
def test_an_old_export_that_someone_added_to_is_theirs(app, home, tmp_path, addition):
    file = tmp_path / "plan.xlsx"
    app.add_task("Dredge")
    app.export_file(file)
    forget_what_was_written(home)
    book = openpyxl.load_workbook(file)
    match addition:
        case "column":
            book.active.cell(1, book.active.max_column + 1, "Budget")
        case "row":
            book.active.append([None, "Pave"])
        case "sheet":
            book.create_sheet("Invoices").append(["Number", "Amount"])
    book.save(file)
    kept(file, lambda: app.export_file(file))


@pytest.mark.parametrize(("kind", "suffixes"), [("research", "md html pdf docx json"), ("batch", "csv xlsx html json")])
def test_a_runs_export_replaces_only_rumbos_own_output_unasked(app, home, tmp_path, docs, kind, suffixes):
    getattr(app, kind)("cranes", docs=docs, approve=True, **({"columns": ["cranes"]} if kind == "batch" else {}))
    for file in (tmp_path / f"result.{suffix}" for suffix in suffixes.split()):
        file.write_bytes(MINE)
        kept(file, lambda file=file: app.export_run("last", file))
        app.export_run("last", file, yes=True)
        forget_what_was_written(home)
        assert app.export_run("last", file).file == str(file)


def test_a_report_does_not_replace_its_source_unasked(app, docs):
    app.research("cranes", docs=docs, approve=True)
    kept(docs / "cranes.md", lambda: app.export_run("last", docs / "cranes.md"))


def test_out_asks_before_a_run_starts_and_spares_a_file_that_appears_meanwhile(app, tmp_path, docs):
    file = tmp_path / "notes.md"
    waiting = app.research("cranes", docs=docs, out=file)
    file.write_bytes(MINE)
    kept(file, lambda: app.research("cranes", docs=docs, out=file))
    kept(file, lambda: app.plan("Move", outline=["Pack (2 days)", "Ship (1 day)"], out=file))
    assert len(app.list_runs()) == 1
    kept(file, lambda: app.approve_run(waiting.run))
    kept(file, lambda: app.refresh_run(waiting.run, out=file))
    app.refresh_run(waiting.run, out=file, yes=True)
    assert "four cranes" in file.read_text()


@pytest.mark.parametrize("command", ["export", "backup"])
def test_a_terminal_asks_and_a_script_needs_yes(cli, tmp_path, monkeypatch, command):
    file = tmp_path / "mine.csv"
    file.write_bytes(MINE)
    refused = cli(command, file)
    assert (refused.status, "--yes" in refused.err) == (1, True)
    monkeypatch.setattr(Screen, "can_ask", True)
    for answer in ("n", "y"):
        assert file.read_bytes() == MINE
        monkeypatch.setattr("click.prompt", lambda *_, answer=answer, **__: answer)
        assert cli(command, file).status == (answer == "n")
    assert file.read_bytes() != MINE
