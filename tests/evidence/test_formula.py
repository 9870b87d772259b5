import random
from fractions import Fraction

import pytest

from rumbo.errors import RumboError
from rumbo.evidence.formula import formula_text, parse_formula


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("(166 + 178) / 2", "172"),
        ("$1,073.3 − $1,095.0", "-21.7"),
        ("200 × 1.03² ÷ [1 + 1]", "106.09"),
        ("-2^2 + 2**3", "4"),
        ("27 ^ (1/3)", "3"),
        ("400 * 15%", "60"),
        ("max(100,200)", "200"),
        ("SUM(1,200, 3,400)", "4600"),
        ("abs(1,200 - 3,400)", "2200"),
        ("average([1, 2, 6]) + median(1, 2, 6) + count(7, 7) + min(1, 2)", "8"),
        ("round(2.675, 2) + round(-0.5)", "1.68"),
        ("ceil(7 / 2) + floor(7 / 2) + sqrt(16)", "11"),
    ],
)
def test_arithmetic_is_exact(text, value):
    assert parse_formula(text).value() == Fraction(value)


def test_a_formula_lists_its_numbers_and_names():
    formula = parse_formula("max(yield, año) * 1,200.50 * 5% + yield")
    assert (formula.numbers, formula.names) == ((Fraction("1200.5"), 5), ("yield", "año"))
    assert formula.value({"yield": Fraction(1), "año": Fraction(2)}) == Fraction("121.05")


def test_thirty_years_of_daily_interest_are_worked_out():
    assert float(parse_formula("(1 + 0.05 / 365) ^ (365 * 30)").value()) == pytest.approx(4.48122868)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "malformed"),
        ("(1 + 2", "malformed"),
        ("1,5 * 2", "decimals with a point"),
        ("2 (3)", "malformed"),
        ("sum(*a)", "malformed"),
        ("1 / (2 - 2)", "divides by zero"),
        ("0 ^ -0.5", "divides by zero"),
        ("9 ^ 9 ^ 9 ^ 9", "above 10"),
        ("1e999", "too long"),
        ("(-8) ^ 0.5", "negative"),
        ("+".join("1" * 5000), "chains more than"),
        ("1+" * 40_000, "characters"),
        ("open(1)", "not one of"),
        ("abs(1, 2)", "cannot take 2"),
        ("a.b", "not arithmetic"),
        ("'a' * 3", "not arithmetic"),
        ("cost * 2", "“cost” has no value"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_is_refused_with_its_cause(text, cause):
    with pytest.raises(RumboError, match=cause) as refusal:
        parse_formula(text).value()
    assert refusal.value.code == "bad_formula"


def test_any_text_is_refused_or_has_a_value_that_survives_being_written_out():
    chance, worked = random.Random(1), 0
    pieces = ["2", "0", "3.5", "7%", "-", "-", "+", "*", "/", "^", "(", ")", ",", "max(", "round("]
    for _ in range(6000):
        try:
            formula = parse_formula(" ".join(chance.choices(pieces, k=chance.randint(1, 7))))
            value = formula.value()
        except RumboError:
            continue
        worked += 1
        assert parse_formula(formula_text(formula.tree)).value() == value
    assert worked > 200
