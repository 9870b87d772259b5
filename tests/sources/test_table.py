import random

import msgspec
import pytest

from rumbo.sources.document import Place
from rumbo.sources.passage import Passage
from rumbo.sources.readers import read_document
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.splitting import MAX_WORDS, split_into_passages
from rumbo.sources.table import Cell, Table, TableRow, cells_of, compact, unit_in, whole_table

ACCOUNTS = """The year was calm.

Table 2: Costs of the depot

(in thousands of euros)

| | 2025 | 2024 |
|---|---|---|
| Premises: | | |
| Rent (1) | 104 | 99 |
| Less: rebates; other | (4) | |
| Total premises | 100 | 99 |
| Wages | 310 | 300 |

(1) Includes the yard.

Nothing else changed.
"""


def passages_of(text, name="accounts.md"):
    return split_into_passages(read_document(text.encode(), name), name)


def passages_of_table(table):
    draft = DocumentBuilder("long.pdf")
    draft.add_table(table)
    return split_into_passages(draft.finish(), "long.pdf")


def row(*texts, **options):
    return TableRow({column: Cell(text) for column, text in enumerate(texts) if text}, **options)


def test_a_table_is_a_passage_of_its_own_with_its_caption_scale_sections_and_notes():
    before, table, after = passages_of(ACCOUNTS)
    assert (before.text, after.text, before.table, table.table) == ("The year was calm.", "Nothing else changed.", 0, 1)
    assert table.text.replace("\xa0", " ").splitlines() == [
        "Table 2: Costs of the depot",
        "(in thousands of euros)",
        "Premises › Rent (1); 2025: 104; 2024: 99",
        "Premises › Less: rebates; other; 2025: (4)",
        "Premises › Total premises; 2025: 100; 2024: 99",
        "Wages; 2025: 310; 2024: 300",
        "(1) Includes the yard.",
    ]


def test_cells_come_back_from_the_text_alone():
    text = passages_of(ACCOUNTS)[1].text
    (cell,) = [each for each in cells_of(text) if each.value == "(4)"]
    assert (cell.row, cell.section, cell.column) == ("Less: rebates; other", "Premises", "2025")
    assert (cell.caption, cell.unit) == ("Table 2: Costs of the depot", "(in thousands of euros)")
    assert cell.notes == ("(1) Includes the yard.",)
    assert text[slice(*cell.span)] == "(4)"
    assert text[slice(*cell.line)] == text.splitlines()[3]


@pytest.mark.parametrize(
    "prose",
    [
        "The parties agree as follows: the rent is 950; the deposit is returned in May.",
        "Sales rose; costs fell",
        "Warning: the depot closes on 3 May.",
    ],
)
def test_prose_has_no_cells(prose):
    assert cells_of(prose) == []


def test_a_model_sees_the_headings_once():
    assert compact(passages_of(ACCOUNTS)[1]).splitlines()[2:] == [
        "||2025|2024|",
        "|Premises:|",
        "|› Rent (1)|104|99|",
        "|› Less: rebates; other|(4)||",
        "|› Total premises|100|99|",
        "|Wages|310|300|",
        "(1) Includes the yard.",
    ]


def test_every_part_of_a_long_table_keeps_its_context_and_finds_the_others():
    rows = [row(f"Depot {n}{'*' * (n == 70)}", str(n), place=Place("page", 3 + n // 50)) for n in range(100)]
    parts = passages_of_table(Table(rows, {0: "Site", 1: "Cost"}, "Costs by depot", "(£m)", ["* Rented."]))
    assert len(parts) > 2
    assert all(part.text.startswith("Costs by depot\n(£m)\n") for part in parts)
    assert ["* Rented." in part.text for part in parts] == ["Depot 70*" in part.text for part in parts]
    assert {part.locator for part in parts} == {"p. 3", "p. 4"}
    whole = whole_table(parts[1], reversed(parts))
    assert sum(int(c.value) for part in whole for c in cells_of(part.text) if c.column == "Cost") == 4950
    assert compact(*whole).count("Cost") == 2


def test_any_cells_survive_the_text_whatever_their_punctuation():
    chance = random.Random(15)
    words = ["net", "Rent:", "a;", "›", "1,200", "(3)", "of", "10:30"]
    for _ in range(60):
        columns = {n: f"Year {n}" for n in range(chance.randint(0, 1), chance.choice([3, 6, 70]))}
        texts = [
            [f"X {' '.join(chance.choices(words, k=chance.randint(1, 3)))} z" for _ in range(max(columns) + 1)]
            for _ in range(chance.randint(1, 6))
        ]
        parts = passages_of_table(Table([row(*each) for each in texts], columns, "Costs; all: sites", "(in millions)"))
        cells = [cell for part in parts for cell in cells_of(part.text)]
        assert [(c.row, c.column, c.value) for c in cells if not c.is_label] == [
            (each[0], f"Year {n}", value) for each in texts for n, value in enumerate(each) if n
        ]
        assert {(c.caption, c.unit) for c in cells} == {("Costs; all: sites", "(in millions)")}
        assert all(len(part.text.split()) <= MAX_WORDS for part in parts)


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("($ in millions, except per share data)", "($ in millions, except per share data)"),
        ("Leases were as follows (in thousands):", "(in thousands)"),
        ("Cifras en miles de euros", "Cifras en miles de euros"),
        ("£'000", "£'000"),
        ("Sales (EUR million)", "(EUR million)"),
        ("The fine ($1.2 million) was paid:", ""),
        ("It is used in millions of homes:", ""),
        ("Distance (miles)", ""),
    ],
)
def test_a_stated_scale_is_told_from_an_amount(text, unit):
    assert unit_in(text) == unit


def test_a_passage_stored_before_tables_were_numbered_still_loads():
    stored = b'{"id":"a","source":"s","locator":"p. 1","text":"Zone: North; Q1: 1","position":0,"code":[]}'
    passage = msgspec.json.decode(stored, type=Passage)
    assert whole_table(passage, []) == [passage]
    assert [cell.value for cell in cells_of(passage.text)] == ["North", "1"]


def test_a_cell_that_spans_columns_is_under_each_of_them_in_a_compact_table():
    page = """<table><tr><th>Tag<th>Built on<th>Macro<tr><td>old<td>3.14<td>unset
        <tr><td>new<td colspan=2>reserved<tr><td>next<td>3.15<td>set</table>"""
    lines = compact(*split_into_passages(read_document(page.encode(), "a.html"), "a.html")).splitlines()
    assert (lines[0], lines[2]) == ("|Tag|Built on|Macro|", "|new|reserved|reserved|")
