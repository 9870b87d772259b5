import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.check import check_claim, check_passages
from rumbo.sources.passage import Passage

ROWS = (
    "Country: Spain; Year: 2023; Sales (EUR million): 47.5; Staff: 320; Margin (%): 12\n"
    "Country: France; Year: 2023; Sales (EUR million): 68.2; Staff: 410; Margin (%): 9"
)
ACCOUNTS = (
    "(in thousands of euros, except per share)\n"
    "Revenue; December 31, 2025: 1,500; December 31, 2024: 1,200\n"
    "Net result (note 4); December 31, 2025: (300); December 31, 2024: 80\n"
    "Interest paid; December 31, 2025: (45); December 31, 2024: (40)\n"
    "Dividend per share; December 31, 2025: 0.44; December 31, 2024: 0.40"
)
THOUSANDS = "Cifras en miles de euros\nPartida: Ventas; 2025: 1.500; 2024: 1.200"


def verdict(claim, *evidence):
    return check_claim(claim, evidence).supported


@pytest.mark.parametrize(
    ("claim", "table"),
    [
        ("Spain had sales of €47.5 million in 2023.", ROWS),
        ("France had 410 staff and a margin of 9%.", ROWS),
        ("Spain had 320 staff and France had 410 staff.", ROWS),
        ("Country: Spain; Sales: €47.5 million; Margin: 12%", ROWS),
        ("Revenue was €1.5 million in 2025.", ACCOUNTS),
        ("Revenue was 1,500 in 2025.", ACCOUNTS),
        ("The net result was -€300,000 in 2025.", ACCOUNTS),
        ("The net loss was €300,000 in 2025.", ACCOUNTS),
        ("Las ventas de 2025 ascendieron a 1,5 millones de euros.", THOUSANDS),
        ("The lease expires on 31 March 2027.", "Contract: Lease; Start: 2024-04-01; Expiry: 2027-03-31"),
        ("Rent was £57,000 in 2019.", "Rent; 2019 £’000: 57; 2018 £’000: 44"),
    ],
)
def test_a_cell_with_its_row_column_period_unit_and_scale_is_proved(claim, table):
    assert verdict(claim, table) is True


@pytest.mark.parametrize(
    ("claim", "table"),
    [
        ("Spain had sales of €68.2 million in 2023.", ROWS),
        ("Spain had sales of $47.5 million in 2023.", ROWS),
        ("Spain had 410 staff and France had 320.", ROWS),
        ("Revenue was €1.2 million in 2025.", ACCOUNTS),
        ("The net result was €300,000 in 2025.", ACCOUNTS),
        ("Net result (note 4) was 80 in 2025.", ACCOUNTS),
        ("Las ventas fueron de 1.500 euros en 2025.", THOUSANDS),
    ],
)
def test_another_cells_figure_or_another_scale_or_sign_is_vetoed(claim, table):
    assert verdict(claim, table) is False


@pytest.mark.parametrize(
    ("claim", "table"),
    [
        ("Spain had sales of €47.5 million in 2022.", ROWS),
        ("Spain's sales rose by €47.5 million in 2023.", ROWS),
        ("Spain fired 320 staff.", ROWS),
        ("Revenue was €1.5 million.", ACCOUNTS),
        ("Revenue grew by €300,000 in 2025.", ACCOUNTS),
        ("Interest paid was €45,000 in 2025.", ACCOUNTS),
        ("The dividend per share was €440 in 2025.", ACCOUNTS),
        ("Revenue was €5 million in 2027.", "Forecast\nItem: Revenue; 2027 (€m): 5; 2028 (€m): 6"),
        ("Revenue was €5 million in 2026.", "Item: Revenue; H1 2026 (€m): 5; H1 2025 (€m): 6"),
        ("The Basic plan costs $19.", "Plan: Basic; Price ($/month): 19"),
        ("Legal spent its budget of £900.", "Team: Legal; Budget (£): 900; Actual (£): 700"),
        ("Revenue was 500 in 2019.", "Revenue; 2019: 200; 2018: 100\nTotal revenue; 2019: 500; 2018: 400"),
    ],
)
def test_what_says_more_or_less_than_a_cell_is_left_open(claim, table):
    assert verdict(claim, table) is None


def test_one_firms_table_neither_proves_nor_vetoes_anothers_figure():
    tables = {"Acme": "Revenue; 2019: 200; 2018: 100", "Borel": "Net sales; 2019: 500; 2018: 400"}
    passages = [Passage(id=name, source=name, title=name, locator="", text=text) for name, text in tables.items()]
    assert check_passages("Acme's revenue was 200 in 2019.", passages).supported is True
    assert check_passages("Borel's revenue was 200 in 2019.", passages).supported is None
    assert check_passages("Revenue was 500 in 2019.", passages).supported is None


@given(st.lists(st.integers(300, 99_999).map(lambda n: 10 * n + 3), min_size=4, max_size=4, unique=True), st.data())
def test_a_figure_is_proved_only_in_its_own_cell(numbers, data):
    table = "Rent; 2025: {:,}; 2024: {:,}\nWages; 2025: {:,}; 2024: {:,}".format(*numbers)
    place, said = data.draw(st.integers(0, 3)), data.draw(st.sampled_from(numbers))
    claim = f"{('Rent', 'Wages')[place // 2]} was {said:,} in {2025 - place % 2}."
    assert verdict(claim, table) is (said == numbers[place])
