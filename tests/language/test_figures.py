import pytest

from rumbo.language.figures import read_figures, unit_of_label


def amounts(text, language="en"):
    return [each.signed for each in read_figures(text, language) if each.kind == "amount"]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("1.200 €; 950 €; 2.400 €", "en", [1200, 950, 2400]),
        ("1.200 and 3.400,50", "en", [1200, 3400.5]),
        ("€1.459 per litre, or $1.250", "en", [1.459, 1.25]),
        ("un 4,125 % de 1.500 euros en Python 3.11", "es", [4.125, 1500, 3.11]),
        ("(€300)", "en", [-300]),
        ("Cash: (1.200 €); Debt: $(2,727); Change: (4.2)%", "en", [-1200, -2727, -4.2]),
        ("The fee (€300) is due (1) now.", "en", [300, 1]),
        ("thirty (30) days", "en", [30]),
        ("1712 horas", "es", [1712]),
        ("a second supplier, open 24/7", "en", []),
        ("un segundo proveedor es un punto de partida", "es", []),
    ],
)
def test_amounts_are_read_with_their_notation_and_sign(text, language, expected):
    assert amounts(text, language) == expected


@pytest.mark.parametrize(("text", "language"), [("13-Mar-2025", "en"), ("13/mar/25", "es"), ("March 13, 2025", "en")])
def test_a_date_is_read_in_its_parts(text, language):
    parts = {each.kind: each.value for each in read_figures(text, language)}
    assert parts == {"day": 13, "month": 3, "year": 2025}


@pytest.mark.parametrize(
    ("label", "measure", "scale"),
    [
        ("Sales (EUR million)", "EUR", 1e6),
        ("2019 £’000", "GBP", 1e3),
        ("Ventas (miles de millones de euros)", "EUR", 1e9),
        ("EURm", "EUR", 1e6),
        ("Distance (miles)", "length", 1),
        ("Sales (year ended March)", None, 1),
        ("Loans over $5 million", "SIGN", 1),
    ],
)
def test_a_heading_gives_its_unit_and_scale(label, measure, scale):
    unit, found = unit_of_label(label)
    assert (unit and unit.measure, found) == (measure, scale)
