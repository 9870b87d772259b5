import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.origins import unplaced_figures

TEXTS = [
    "Acme 10-K for 2019",
    "($ million)\nItem: Revenue; 2018: 6,120; 2019: 6,890\nItem: Interest; 2018: (598); 2019: (1,204)",
    "La jornada anual será de 1.712 horas, según el artículo 14. Se firmó el 13 de marzo de 2025.",
    "We run 400 servers at $3,000 each, and follow PEP 703. The margin was 43.3%.",
    "Line: Rent; Total: 5,687",
]


@pytest.mark.parametrize(
    "sentence",
    [
        "Revenue was $6,890 million in 2019, against $6.1 billion in FY18.",
        "Los ingresos fueron de 6.890 millones de dólares en 2019.",
        "Los ingresos fueron de 6,890 millones.",
        "Interest cost $1.2 billion, or -$1,204 million, up from $(598) million.",
        "Staff work 1712 hours under artículo 14, signed on 13-Mar-2025.",
        "La jornada es de 1712 horas.",
        "The 10-K and PEP 703 leave two options, and a second supplier is the third.",
        "Option 2 keeps the 400 servers at $3,000 for 12 months, in Q3.",
        "The margin, about 43%, is over 40% and nearly half.",
        "Rent was $5.7 million.",
        "Es un punto de partida, con guardia 24/7.",
    ],
)
def test_figures_of_the_texts_and_what_is_no_quantity_are_not_listed(sentence):
    assert unplaced_figures(sentence, TEXTS) == []


@pytest.mark.parametrize(
    ("sentence", "unplaced"),
    [
        ("The 400 servers cost $1.3 million.", ["$1.3 million"]),
        ("Revenue was €6,890 million.", ["€6,890 million"]),
        ("Revenue was $6,890 billion in 2021.", ["$6,890 billion", "2021"]),
        ("Pilot it for three months from 15 March.", ["three months", "15 March"]),
        ("El margen fue del 45 %.", ["45 %"]),
    ],
)
def test_other_figures_are_listed_as_written(sentence, unplaced):
    assert unplaced_figures(sentence, TEXTS) == unplaced


def test_a_span_can_be_left_out():
    assert unplaced_figures("They cost $1.3 million, or 7%.", TEXTS, skip=[(11, 14)]) == ["7%"]


def test_counts_in_words_are_listed_only_on_request():
    assert unplaced_figures("Nine vans are old.", TEXTS) == []
    assert unplaced_figures("Nine vans are old.", TEXTS, with_counts=True) == ["Nine"]


@given(st.integers(2101, 10**9))
def test_a_cell_in_thousands_is_found_in_either_notation(number):
    table = f"(in thousands)\nItem: Cash; 2019: ({number:,})"
    english = f"{number * 1000:,}"
    assert unplaced_figures(f"The cash was ${english}.", [table]) == []
    assert unplaced_figures(f"La caja era de {english.replace(',', '.')} dólares.", [table]) == []
