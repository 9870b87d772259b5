import pytest
import typst

from rumbo.sources.table import cells_of
from tests.sources.readers.random_tables import random_table

LONG = "Cover the site and put off the concrete until it is dry"
STATEMENT = """
#align(center)[*Statement of operations* \\ (in thousands, except per share data)]
#table(
  columns: (7cm, 0.4cm, 1.6cm, 0.4cm, 1.6cm), stroke: none, inset: 3pt,
  align: (left, left, right, left, right),
  [], table.cell(colspan: 4, align: center, stroke: (bottom: 0.5pt))[Year ended June 30,],
  [], table.cell(colspan: 2, align: center)[2031], table.cell(colspan: 2, align: center)[2030],
  [Revenue], [\\$], [9,120], [\\$], [8,004],
  [Costs:], [], [], [], [],
  [#h(1em)Wages#super(typographic: false)[(1)]], [], [4,100], [], [3,950],
  [#h(1em)Losses on the sale of vans, boats and other equipment, net of tax], [],
  table.cell(align: bottom + right)[(12)], [], table.cell(align: bottom + right)[—],
  [Net income], [\\$], [5,032], [\\$], [4,054],
)
(1) Includes the depot.
"""


@pytest.fixture
def rows(read):
    def of(source):
        return [block.text for block in read(typst.compile(source.encode()), "a.pdf").blocks if block.kind == "row"]

    return of


@pytest.fixture
def cells(passages):
    def of(source):
        return [
            cell for passage in passages(typst.compile(source.encode()), "a.pdf") for cell in cells_of(passage.text)
        ]

    return of


@pytest.mark.parametrize("seed", range(60))
def test_every_figure_of_a_random_table_has_its_own_row_and_column(cells, seed):
    source, figures, style = random_table(seed)
    found = {(cell.row, cell.column, cell.value) for cell in cells(source)}
    for row, column, value in figures:
        # Nothing but its place says how far an unruled heading reaches, so over uneven groups it may be left out.
        names = [column, column.rpartition(" ")[2]] if style["heading"] == "uneven" else [column]
        assert any((row, name, value) in found for name in names), style


def test_a_statement_keeps_its_periods_signs_sections_scale_and_notes(rows, cells):
    line = "{}; Year ended June 30, 2031: {}; Year ended June 30, 2030: {}".format
    assert rows(STATEMENT) == [
        line("Revenue", "$9,120", "$8,004"),
        line("Costs › Wages⁽¹⁾", "4,100", "3,950"),
        line("Costs › Losses on the sale of vans, boats and other equipment, net of tax", "(12)", "—"),
        line("Net income", "$5,032", "$4,054"),
    ]
    assert {(cell.caption, cell.unit, cell.notes) for cell in cells(STATEMENT)} == {
        ("Statement of operations", "(in thousands, except per share data)", ("(1) Includes the depot.",))
    }


@pytest.mark.parametrize("stroke", ["0.5pt", "none", "(x: none, y: 0.5pt)"])
@pytest.mark.parametrize("place", ["top", "horizon"])
def test_a_merged_label_goes_to_each_of_its_rows(rows, stroke, place):
    zones = {"North": (12, 18, 25), "South": (14, 21, 36)}
    services = ("Standard", "Express", "Overnight")
    body = "".join(
        f"table.cell(rowspan: 3, align: {place})[{zone}], " + "".join(map("[{}], [{}], ".format, services, prices))
        for zone, prices in zones.items()
    )
    assert rows(f"#table(columns: 3, stroke: {stroke}, [Zone], [Service], [Price], {body})") == [
        f"Zone: {zone}; Service: {service}; Price: {price}"
        for zone, prices in zones.items()
        for service, price in zip(services, prices, strict=True)
    ]


def test_ruled_columns_stay_apart_however_close(rows):
    source = "#table(columns: 3, inset: (x: 1pt), [Oficio], [Tramo 1], [Tramo 2], [Torneros], [128,35 €], [129,45 €])"
    assert rows(source) == ["Oficio: Torneros; Tramo 1: 128,35 €; Tramo 2: 129,45 €"]


def test_a_currency_sign_in_a_ruled_column_joins_its_figure(rows):
    source = "#table(columns: 3, [Item], table.cell(colspan: 2)[Cost], [Rent], [\\$], [120], [Fuel], [\\$], [35])"
    assert rows(source) == ["Item: Rent; Cost: $120", "Item: Fuel; Cost: $35"]


def test_cells_are_read_by_place_whatever_the_order_of_drawing(rows):
    grid = [["Firm", "Jobs", "Outcome"], ["Ostrey", "310", "Sale"], ["Quill", "45", "Closure"], ["Norr", "27", "Move"]]
    placed = [f"#place(dx: {3 * x}cm, dy: {y / 2}cm)[{grid[y][x]}]" for x in (2, 0, 1) for y in (3, 1, 0, 2)]
    assert rows("\n".join(placed)) == [f"Firm: {a}; Jobs: {b}; Outcome: {c}" for a, b, c in grid[1:]]


def test_words_wrap_in_a_table_that_has_only_its_rows_ruled(rows):
    risks = [("Rain", LONG, "Ana"), ("Strike", "Hire", "Luis"), ("Theft", f"{LONG} again", "Ana")]
    body = ", ".join(f"[{cell}]" for risk in risks for cell in risk)
    source = (
        f"#table(columns: (2cm, 4cm, 2cm), align: horizon, stroke: (x: none), [*Risk*], [*Plan*], [*Owner*], {body})"
    )
    assert rows(source) == [f"Risk: {a}; Plan: {b}; Owner: {c}" for a, b, c in risks]


def test_headings_that_run_upwards_name_their_columns(rows):
    headings = '..("Opened", "Closed").map(name => rotate(-90deg, reflow: true, name))'
    source = f"#table(columns: 3, [Site], {headings}, [North], [1], [22], [South], [4], [5])"
    assert rows(source) == ["Site: North; Opened: 1; Closed: 22", "Site: South; Opened: 4; Closed: 5"]


def test_a_typewritten_table_may_have_figures_for_headings(rows):
    lines = ["Share     1.0    1.1    1.2    1.3", "-" * 34]
    lines += [f"0.9{n}....  8{n}0    88{n}    96{n}    97{n}" for n in range(3)]
    assert rows("```\n" + "\n".join(lines) + "\n```")[1] == "Share: 0.91; 1.0: 810; 1.1: 881; 1.2: 961; 1.3: 971"


def test_tables_side_by_side_stay_two(rows):
    sites = "table(columns: 2, stroke: none, [Site], [Vans], [North], [12], [South], [15])"
    clubs = "table(columns: 2, stroke: none, [Club], [Members], [Chess], [120], [Judo], [33])"
    assert rows(f"#grid(columns: 2, gutter: 2cm, {sites}, {clubs})") == [
        "Site: North; Vans: 12",
        "Site: South; Vans: 15",
        "Club: Chess; Members: 120",
        "Club: Judo; Members: 33",
    ]


def test_new_headings_end_the_old_ones(rows):
    body = "[], [2031], [2030], [Rent], [11], [12], [Fuel], [13], [14], [], [2029], [2028], [Rent], [15], [16]"
    assert rows(f"#table(columns: (4cm, 2cm, 2cm), stroke: none, {body})")[1:] == [
        "Fuel; 2031: 13; 2030: 14",
        "Rent; 2029: 15; 2028: 16",
    ]


def test_headings_repeated_on_many_pages_are_not_taken_for_a_page_header(rows):
    body = ", ".join(f"[Item {n}], [{n}.5], [{n}.7]" for n in range(60))
    table = f"#table(columns: (4cm, 2cm, 2cm), stroke: none, table.header[][2031][2030], {body})"
    assert rows(f"#set page(height: 9cm, margin: 1cm)\n{table}") == [
        f"Item {n}; 2031: {n}.5; 2030: {n}.7" for n in range(60)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "#table(columns: 2, stroke: none, [CEO], [the chief officer], [VAT], [a tax on sales], [JV], [joint venture])",
        "#table(columns: 3, stroke: none, [], table.cell(colspan: 2)[Sales by area], [A], [7], [9], [B], [3], [8])",
        "#table(columns: 3, [North], [410], [95], [South], [265], [140], [East], [780], [62])",
    ],
)
def test_a_table_without_certain_headings_gets_no_names(cells, source):
    found = cells(source)
    assert found
    assert {cell.column for cell in found} == {""}


def test_numbered_notes_and_clauses_are_not_a_table(rows):
    notes = "[(1)], [Rent is paid each month.], [(2)], [Fuel is paid each week.], [(3)], [Nothing else is paid.]"
    assert rows(f"#grid(columns: 2, gutter: 1.5em, {notes})") == []


def test_code_and_contents_pages_are_not_tables(rows):
    code = "```\nheader:\n4   CARD32   KIND\n4   CARD32   0\n2   CARD16   SIZE\n```"
    assert rows(f'#set heading(numbering: "1")\n#outline()\n= Scope\n{LONG}.\n= Format\n{LONG}.\n{code}') == []


def test_the_first_section_may_be_named_in_the_corner(rows):
    body = "[*Costs of vans*], [2031], [Fuel], [11], [Tyres], [12], [*Costs of boats*], [], [Fuel], [13], [Rope], [14]"
    assert rows(f"#table(columns: (4cm, 2cm), stroke: none, {body})")[1:3] == [
        "Costs of vans › Tyres; 2031: 12",
        "Costs of boats › Fuel; 2031: 13",
    ]
