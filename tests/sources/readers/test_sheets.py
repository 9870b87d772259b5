from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

ROWS = ["City: Cádiz; Cost: 1,5; Note: Dry, warm", "City: León; Cost: 20"]


@pytest.mark.parametrize(
    "content",
    [
        'City,Cost,Note\nCádiz,"1,5","Dry, warm"\nLeón,20,\n',
        "City;Cost;Note\nCádiz;1,5;Dry, warm\nLeón;20",
        "City\tCost\tNote\nCádiz\t1,5\tDry, warm\nLeón\t20\t\n",
        "sep=|\nCity | Cost | Note\nCádiz | 1,5 | Dry, warm\nLeón | 20 |\n",
        "\n;;;\n;City;Cost;Note\n\n;Cádiz;1,5;Dry, warm\n;;;\n;León;20;\n\n",
    ],
)
def test_a_row_keeps_its_column_names_however_the_file_is_laid_out(texts, content):
    assert texts(content, "a.csv") == ROWS


def test_titles_above_the_header_are_kept_and_rows_have_their_numbers(passages):
    found = passages(
        "Costs of the works\nExported:;2026-01-02\n\nCity;Cost;Note\nCádiz;1,5;Dry, warm\nLeón;20;", "a.csv"
    )
    assert [passage.text for passage in found] == [
        "Exported: 2026-01-02",
        *(f"Costs of the works\n{row}" for row in ROWS),
    ]
    assert (found[-1].locator, found[-1].headings) == ("row 6", ("Costs of the works",))


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Site,,Cost,\nZone,Town,2025,2026\nN,Vigo,1,2", "Site Zone: N; Site Town: Vigo; Cost 2025: 1; Cost 2026: 2"),
        ("Zone,2025,2026\nNorth,1,2", "Zone: North; 2025: 1; 2026: 2"),
        ("Zone,2026\nNorth,15\nSouth,7", "Zone: South; 2026: 7"),
        (",2025,,2026,\nZone,Q1,Q2,Q1,Q2\nN,1,2,3,4", "Zone: N; 2025 Q1: 1; 2025 Q2: 2; 2026 Q1: 3; 2026 Q2: 4"),
        ("Item,Mass,Cost\n,kg,(EUR)\nSand,5,7", "Item: Sand; Mass (kg): 5; Cost (EUR): 7"),
        ("Item,Mass,Cost\nSand,n/a,n/a\nLime,5,7", "Item: Lime; Mass: 5; Cost: 7"),
        ("Item,Mass\nSand,4\n\nLime,unknown\nClay,5", "Item: Clay; Mass: 5"),
        ("Item,Mass\nSand,4\n\nWho,Age,City\nAna,30,León", "Who: Ana; Age: 30; City: León"),
        ("Sand,4,5\nLime,6,7", "Lime; 6; 7"),
    ],
)
def test_column_names_are_found_in_headers_as_people_write_them(texts, content, row):
    assert texts(content, "a.csv")[-1] == row


def test_an_unclosed_quotation_mark_is_refused_with_its_line(refusal):
    assert "line 3" in refusal('a,b\n1,2\n3,"four\n5,6\n', "a.csv").message


@given(st.lists(st.tuples(st.sampled_from(["Ana", "Luis"]), st.integers(0, 999), st.booleans()), min_size=1))
def test_every_row_is_found_at_its_number_among_empty_ones(passages, rows):
    lines, expected = ["Who,Days"], []
    for who, days, after_gap in rows:
        lines += [","] * after_gap + [f"{who},{days}"]
        expected.append((f"row {len(lines)}", f"Who: {who}; Days: {days}"))
    assert [(passage.locator, passage.text) for passage in passages("\n".join(lines), "a.csv")] == expected


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (0.07, "0%", "7%"),
        (1 / 3, "0.00", "0.33"),
        (0.1 + 0.2, "General", "0.3"),
        (1500, '#,##0\\ "€"', "1500 €"),
        (-4.5, "[$$-409]#,##0.00", "-$4.5"),
        (1_200_000, '0.0,,"M"', "1200000"),
        (801, "00000", "00801"),
        (date(2026, 3, 4), "dd/mm/yyyy", "2026-03-04"),
        (datetime.fromisoformat("2026-03-04T09:30"), "d/m/yy h:mm", "2026-03-04 09:30"),
    ],
)
def test_a_cell_reads_as_what_it_stands_for(texts, value, pattern, shown):
    book = openpyxl.Workbook()
    book.active.append(["Item", "Value"])
    book.active.append(["Sand", value])
    book.active["B2"].number_format = pattern
    assert texts(book, "a.xlsx") == [f"Item: Sand; Value: {shown}"]


def test_a_workbook_has_sheets_merged_cells_and_hides_what_it_hides(passages):
    book = openpyxl.Workbook()
    book.active.title = "Ventas"
    for row in ["Ventas de la región"], [], ["Zona", "Total"], ["Norte", 1], [None, 2]:
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A4:A5")
    book.create_sheet("Oculta").append(["secreto"])
    book["Oculta"].sheet_state = "hidden"
    last = passages(book, "a.xlsx")[-1]
    assert (last.locator, last.text) == ("hoja Ventas, fila 5", "Ventas de la región\nZona: Norte; Total: 2")


def test_cells_at_opposite_corners_of_a_sheet_are_read(texts):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "first", "last"
    assert texts(book, "a.xlsx") == ["first", "last"]


def test_json_records_keep_their_keys_and_spelling(passages):
    content = '{"name": "Plan", // draft\n"tasks": [{"cost": 1.50, "who": {"name": "Ana"}, "tags": ["a", "b"],}]}'
    assert [(passage.locator, passage.text) for passage in passages(content, "a.json")] == [
        ("start", "name: Plan"),
        ("tasks, record 1", "cost: 1.50; who.name: Ana; tags: a, b"),
    ]


def test_json_lines_are_found_by_their_line(passages, refusal):
    found = passages('{"url": "http://a//b"}\n\n{"done": true, "note": null}\n', "a.jsonl")
    assert [(p.locator, p.text) for p in found] == [("record 1", "url: http://a//b"), ("record 3", "done: true")]
    assert "line 2" in refusal('{"a": 1}\n{"a": }', "a.jsonl").message


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (
            "\nIn tonnes,,Season 2030\n,Rye,Oats\nNorth,5,6\nSouth,7,8",
            "In tonnes · Season 2030\nSouth; Rye: 7; Oats: 8",
        ),
        ("Season 2030\nMill,Rye,Oats\nNorth,5,6\nSouth,7,8", "Season 2030\nMill: South; Rye: 7; Oats: 8"),
        ("\nMill,2029,2030\nNorth,5,6\nSouth,7,8", "Mill: South; 2029: 7; 2030: 8"),
        (
            "(a) Milled twice.\n\nStocks\nMill,Sacks,Bins\nNorth,5,6\nSouth,7,8",
            "Stocks\nMill: South; Sacks: 7; Bins: 8",
        ),
    ],
)
def test_stacked_tables_keep_their_own_headings(passages, second, expected):
    found = passages(f"Season 2031\nMill,Rye,Oats\nNorth (a),1,2\nSouth,3,4\n{second}", "a.csv")
    assert found[-1].text == expected
    assert [passage.table for passage in found] == [1, 1, 2, 2]
    assert ("Milled twice" in found[0].text) == ("Milled twice" in second)


def test_hidden_rows_and_columns_are_left_out_and_named(read):
    book = workbook(["Item", "Price", "Cost", "Margin"], ["Van", 41, 30, 11], ["Rebate", -2, 0, -2], ["Oven", 9, 7, 2])
    book.active.row_dimensions[3].hidden = book.active.row_dimensions[9].hidden = True
    book.active.column_dimensions.group("C", "D", hidden=True)
    document = read(book, "quote.xlsx")
    assert [block.text for block in document.blocks] == ["Item: Van; Price: 41", "Item: Oven; Price: 9"]
    assert document.blocks[-1].locator == "sheet Sheet, row 4"
    (told,) = document.unreadable
    assert "row 3 and columns C, D" in told.reason.en
    assert "fila 3 y columnas C, D" in told.reason.es


def test_a_raised_mark_in_a_cell_stays_apart_from_its_figure(texts):
    fee = CellRichText("EUR 250", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert texts(workbook(["Item", "Fee"], ["Delay", fee]), "a.xlsx") == ["Item: Delay; Fee: EUR 250¹"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (",Year ended June 30,,\n,2025,2024,2023", "Sales; Year ended June 30 2025: 10; Year ended June 30 2024: 20"),
        (
            ",Actual,Actual,Plan\n,2025,2024,2026\n,(In millions),(In millions),(In millions)",
            "(In millions)\nSales; Actual 2025: 10",
        ),
        ("($ in thousands),2025,2024 (a),2023", "($ in thousands)\nSales; 2025: 10; 2024 (a): 20"),
        (
            ",,2025,,,2024,\n,Low,Mid,High,Low,Mid,High",
            "Sales; 2025 Low: 10; 2025 Mid: 20; 2025 High: 30; 2024 Low: 40",
        ),
        (",Acme,Borel,Corvo\nFounded,1990,2001,2010", "Founded; Acme: 1990; Borel: 2001"),
    ],
)
def test_headings_of_several_rows_and_a_scale_need_no_merged_cells(passages, header, expected):
    more = ",40,50,60" if "Low" in header else ""
    assert passages(f"{header}\nSales,10,20,30{more}\nCosts,1,2,3{more}", "a.csv")[0].text.startswith(expected)


def test_an_item_with_empty_cells_is_no_section(texts):
    assert texts("Task,Days\nPaint,\nClean,2\nMove,3", "a.csv")[1] == "Task: Clean; Days: 2"
