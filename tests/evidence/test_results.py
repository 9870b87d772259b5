import pytest

from rumbo import RumboError

SALES = """Figures in millions of euros.

| | 2025 | 2024 |
|---|---|---|
| Sales | 166 | 178 |
| Interest | (12.5) | (10) |
"""
VANS = "We need nine vans. A van costs €41,000, plus 21% VAT."


@pytest.mark.parametrize(
    ("claim", "evidence", "formula"),
    [
        ("Sales averaged €172 million.", SALES, "(166 + 178) / 2"),
        ("Las ventas medias fueron de 172.000.000 €.", SALES, "(166 + 178) / 2"),
        ("The change in sales in 2025 was -6.7%.", SALES, "(166 - 178) / 178"),
        ("Sales fell by about 7%.", SALES, "(166 - 178) / 178 * 100"),
        ("Interest grew by a quarter.", SALES, "12.5 / 10 - 1"),
        ("The nine vans cost €369,000.", VANS, "9 * 41000"),
        ("With VAT, a van costs €49,610.", VANS, "41000 * 1.21"),
    ],
)
def test_a_formulas_result_matches_but_its_fitness_is_not_judged(app, claim, evidence, formula):
    result = app.check(claim, evidence, formula=formula)
    assert (result.supported, result.figures) == (None, "match")


@pytest.mark.parametrize(
    ("claim", "evidence", "formula"),
    [
        ("Sales averaged €175 million.", SALES, "(166 + 178) / 2"),
        ("Sales averaged €172 billion.", SALES, "(166 + 178) / 2"),
        ("The change in sales was 6.7%.", SALES, "(166 - 178) / 178"),
        ("Sales rose by €12 million.", SALES, "166 - 178"),
        ("The change in sales was -12 million.", SALES, "178 - 166"),
        ("Nine vans at €41,000 cost €396,000.", VANS, "9 * 41000"),
    ],
)
def test_a_figure_scale_or_sign_that_the_formula_does_not_give_is_vetoed(app, claim, evidence, formula):
    result = app.check(claim, evidence, formula=formula)
    assert (result.supported, result.figures) == (False, "differ")


def test_a_formula_on_numbers_of_its_own_matches_nothing(app):
    result = app.check("The vans cost €378,000.", VANS, formula="9 * 42000")
    assert (result.supported, result.figures, result.reason) == (
        None,
        "unknown",
        "The formula's 42,000 is not in the source.",
    )


def test_the_command_names_the_result(cli):
    assert (
        "The formula gives 369,000, not “€396,000”."
        in cli("check", "They cost €396,000.", VANS, "--formula", "9*41000").out
    )


@pytest.mark.parametrize(
    ("formula", "cause"), [("9 *", "9 \\*"), ("9 / 0", "divides by zero"), ("9 ^ 9 ^ 9", "10\\^30")]
)
def test_a_bad_formula_is_refused_with_its_cause(app, formula, cause):
    with pytest.raises(RumboError, match=cause):
        app.check("They cost €5.", VANS, formula=formula)
