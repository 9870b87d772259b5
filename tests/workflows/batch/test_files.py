import csv
import json
import shutil

import openpyxl
import pytest

from rumbo.operations.documents.uploads import store_upload
from tests.standins.scripted_clerk import CARD, PRICE, RISK

HOSTILE = '=HYPERLINK("x")<img src=x onerror="document.title=1">'


def items(run):
    return [row["item"] for row in run["table"]["rows"]]


@pytest.fixture
def look_up(batch):
    return lambda docs, *more: batch("--column", "Owner", "--yes", *more, docs=docs)


def test_tables_are_split_by_row_and_anything_else_by_document(look_up, column, tmp_path):
    folder = tmp_path / "mixed"
    folder.mkdir()
    book = openpyxl.Workbook()
    for row in (["Open tickets"], [], ["Id", "Owner"], [1, "Ana"], [2, "Luis"]):
        book.active.append(row)
    book.save(folder / "10.xlsx")
    (folder / "2.csv").write_text("Id;Owner\n3;Marta\n4;\n")
    (folder / "3.jsonl").write_text(json.dumps({"Owner": "Iván", "Note": "Long. " * 90}) + '\n{"Owner": "Eva"}')

    run = look_up(folder)

    assert column(run, "Owner") == ["Marta", None, "Iván", "Eva", "Ana", "Luis"]
    assert items(run)[-1] == "10.xlsx, sheet Sheet, row 5"
    assert items(look_up(folder, "--by", "document")) == ["2.csv", "3.jsonl", "10.xlsx"]
    (folder / "4.md").write_text("# Rota\n\n| Day | Owner |\n|---|---|\n| Mon | Pau |\n| Tue | Zoe |")
    assert len(items(look_up(folder))) == 4
    assert column(look_up(folder, "--by", "row"), "Owner")[4:6] == ["Pau", "Zoe"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Message\nThe app crashes.\nI want a refund.\nWhere is my bus?\n", 3),
        ("Subject,Body\nCrash,The app crashes\nRefund,\n,Where is my bus?\n", 3),
        ('Id,Body\n1,"Two\nlines"\n\n2,Other\n', 2),
        ("Id,Body\n1,Alone\n", 1),
    ],
)
def test_every_row_is_an_item_and_the_header_is_none(text, count, look_up, tmp_path):
    (tmp_path / "t.csv").write_text(text)

    assert len(items(look_up(tmp_path / "t.csv"))) == count


def test_unreadable_files_are_named_and_the_rest_are_done(look_up, docs, tmp_path):
    (docs / "broken.docx").write_bytes(b"not a document")
    (docs / "empty.txt").touch()

    run = look_up(docs, "--out", tmp_path / "t.csv")

    assert len(items(run)) == 6
    assert [each["source"] for each in run["table"]["unreadable"]] == [
        str(docs / "broken.docx"),
        str(docs / "empty.txt"),
    ]
    assert "“empty.txt” is empty" in (tmp_path / "t.csv").read_text(encoding="utf-8")


def test_a_folder_with_nothing_to_read_says_so(look_up, tmp_path):
    (tmp_path / "none").mkdir()

    assert look_up(tmp_path / "none")["error"]["code"] == "nothing_to_read"


def test_uploaded_files_go_by_their_own_names(app):
    upload = store_upload(app, [("rota.csv", b"Day,Owner\n1,Ana\n2,Luis\n")])

    row = app.batch("Who?", docs=upload, columns=["Owner"], approve=True).table.rows[0]

    assert (row.item, row.source) == ("rota.csv, row 2", "rota.csv")


def test_the_table_never_overwrites_its_own_source(look_up, cli, tmp_path):
    source = tmp_path / "t.csv"
    source.write_text("Id,Owner\n1,Ana\n")

    assert look_up(source, "--out", source)["error"]["code"] == "out_is_a_source"
    look_up(source)
    assert cli("runs", "export", "last", source, "--json").json["error"]["code"] == "out_is_a_source"
    assert source.read_text() == "Id,Owner\n1,Ana\n"


@pytest.fixture
def saved(batch, docs, model, clerk, tmp_path):
    clerk.columns = [PRICE, RISK, CARD, PRICE | {"name": "=Term"}]
    clerk.on("Row", "Contract 1")(lambda _: {"card": HOSTILE.replace("1", "x") + "\x07"})
    clerk.on("Row", "Contract 5")(lambda _: "no JSON")
    (docs / "c2.md").rename(docs / "@c2.md")
    files = [tmp_path / f"table{suffix}" for suffix in (".csv", ".xlsx", ".html", ".json")]
    run = batch("--yes", *(part for file in files for part in ("--out", file)))
    assert run["table"] == json.loads(files[-1].read_text(encoding="utf-8"))
    return files


def test_formula_like_text_stays_text_in_csv_and_excel(saved):
    with saved[0].open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    book = openpyxl.load_workbook(saved[1])

    assert (rows[0]["Item"], rows[1]["Card"][:4], rows[1]["'=Term"]) == ("'@c2.md", "'=HY", "not found")
    assert (rows[1]["Price: quote"], rows[1]["Card: origin"]) == (
        "The price is 1,000 euros a year.",
        "written by the model",
    )
    assert rows[4]["Price"] == "failed"
    assert [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"] == []
    assert book["Table"]["G3"].value == HOSTILE.replace("1", "x")
    assert "Done: 5 of 6 documents." in [row[1].value for row in book["Synthesis"]]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_shows_text_as_text_and_filters_its_rows(saved):
    from axe_playwright_python.sync_playwright import Axe
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(saved[2].as_uri())

        assert page.locator("img").count() == 0
        assert "<img src=x" in page.locator("td.written").nth(1).inner_text()
        assert [each["id"] for each in Axe().run(page).response["violations"]] == []
        page.fill("#filter", "HIGH")
        assert page.locator("tbody tr:visible").count() == 3
        page.fill("#filter", "")
        page.check("#doubtful")
        assert page.locator("tbody tr:visible th").all_inner_texts() == ["c5.md"]


def test_a_column_named_like_one_of_the_tables_own_keeps_its_name(batch, tmp_path):
    batch("--column", "Notes", "--yes", "--out", tmp_path / "t.csv")

    assert (
        (tmp_path / "t.csv").read_text(encoding="utf-8-sig").startswith("Item,Notes,Notes: quote,Notes: where,Notes (")
    )


def test_a_spanish_instruction_gives_a_spanish_table(batch, tmp_path):
    batch("--column", "Plazo", "--yes", "--out", tmp_path / "t.csv", instruction="Busca el plazo de los contratos")

    assert (tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()[:2] == [
        "Elemento,Plazo,Plazo: cita,Plazo: lugar,Notas",
        "c1.md,no encontrado,,,",
    ]


def test_a_table_gets_its_own_columns_back_in_order_and_apart_from_the_new_ones(cli, tmp_path):
    source, out = tmp_path / "orders.csv", tmp_path / "out.csv"
    source.write_text('Code;Blank;Notes;Price;Price\n007;;;5;6\n008;;"Late; Reason: rain";7;=A1\n009;;ok;9;9\n')

    shown = cli("batch", "List them", "--docs", source, "--column", "Price", "--column", "Notes", "--yes", "--out", out)

    headings, first, second, _ = csv.reader(out.read_text("utf-8-sig").splitlines())
    assert headings[:7] == ["Item", "Code", "Blank", "Notes (original)", "Price (original)", "Price (2)", "Price"]
    assert len(set(headings)) == len(headings)
    assert (first[1:6], second[1:6]) == (["007", "", "", "5", "6"], ["008", "", "Late; Reason: rain", "7", "'=A1"])
    assert second[headings.index("Notes")] == "Late; Reason: rain"
    assert "only the rows" in shown.out


def test_flat_records_get_their_keys_back_and_nested_ones_their_text(cli, tmp_path):
    source, out = tmp_path / "orders.jsonl", tmp_path / "out.csv"
    source.write_text('{"id": 1, "to": {"city": "Lugo"}}\n{"id": 2, "lines": [{"price": 3}, {"price": 4}]}\n')

    cli("batch", "List them", "--docs", source, "--column", "City", "--yes", "--out", out)

    flat, nested = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert (flat["id"], flat["to.city"], flat["Text"]) == ("1", "Lugo", "")
    assert "price: 4" in nested["Text"]


def test_notes_above_a_tables_headings_are_not_items(cli, tmp_path):
    source = tmp_path / "orders.csv"
    source.write_text("Orders\nSource: the shop\nExported in March\n\nCode,City,Price\n1,Lugo,5\n2,Vigo,7\n")

    run = cli("batch", "List them", "--docs", source, "--column", "City", "--yes", "--json").json

    assert [row["fields"]["City"] for row in run["table"]["rows"]] == ["Lugo", "Vigo"]


def test_a_row_of_totals_is_named_and_is_no_item(app, tmp_path):
    (path := tmp_path / "costs.csv").write_text("Item,Price\nVan,41\nCharger,9\nTOTAL,50\n")
    table = app.batch("List the prices", docs=path, columns=["Price"], approve=True).table
    assert [row.cells["Price"].value for row in table.rows] == ["41", "9"]
    assert [each.reason for each in table.unreadable] == ["The rows of totals in “costs.csv” were left out: row 4."]


def test_a_subtotal_is_no_item_and_amounts_add_up_in_their_own_notation(app, tmp_path):
    rows = "Ana;1.200 €\nLuis;950 €\nNorth Total;2.150 €\nTotal Fitness;2.400 €\nRefund;(€300)\nSouth Total;2.100 €\n"
    (path := tmp_path / "sales.csv").write_text(f"Client;Price\n{rows}", encoding="utf-8")
    table = app.batch("List the prices", docs=path, columns=["Price"], approve=True).table
    assert [row.fields["Client"] for row in table.rows] == ["Ana", "Luis", "Total Fitness", "Refund"]
    assert table.synthesis.figures[1].endswith("From (€300) to 2.400 €; median 1,075; total 4,250.")


def test_with_no_model_a_column_is_found_under_a_band_of_headings(app, tmp_path):
    (tmp_path / "t.csv").write_text("Details,,Values,\nID,Task,Days,Owner\n1,Design,2,Ana\n2,Build,9,Luis\n")
    run = app.batch("List them", docs=[tmp_path / "t.csv"], columns=["Task"], model="none", approve=True)
    assert [row.cells["Task"].value for row in run.table.rows] == ["Design", "Build"]


def test_with_no_model_a_table_read_as_one_document_says_that_it_has_other_values(app, tmp_path):
    (tmp_path / "offers.csv").write_text("Supplier,Price,Currency\nAcme,10,EUR\nBolt,12,EUR\nCrane,15,EUR\n")
    docs, columns = [tmp_path / "offers.csv"], ["Price", "Currency"]
    (row,) = app.batch(
        "Find the price", docs=docs, by="document", columns=columns, model="none", approve=True
    ).table.rows
    assert row.cells["Price"].value == "10"
    assert "first of 3 different values" in row.cells["Price"].warning
    assert (row.cells["Currency"].value, row.cells["Currency"].warning) == ("EUR", None)
