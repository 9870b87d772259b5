from dataclasses import replace

import pytest

from rumbo.evidence.calculation_inputs import Calculate
from rumbo.evidence.calculations import calculate
from rumbo.messages import speaking
from rumbo.report.workings import quantity, worked_formula
from rumbo.sources.passage import Passage
from tests.report.reading import seen
from tests.report.samples import full_report

TEXT = "Driver; Base: 1,200; Meals: 90; Bonus: 150\n" + "The parties, having met, " * 12 + "set a night rate of 28%."


def worked(inputs, *formulas):
    passage = Passage(id="p1", source="pay.md", locator="", text=TEXT, language="en")
    inputs = [{"source": "assumption", "reason": "A guess"} | each for each in inputs]
    outcome = calculate(Calculate(inputs=inputs, formulas=formulas), [], lambda _: passage, [], language="en")
    assert not outcome.refused
    return outcome.calculations


@pytest.mark.parametrize(
    ("formula", "unit", "shown"),
    [
        ("cost * (1 + rate)", "EUR", "800 × (1 + 3%)"),
        ("cost * rate / cost", "%", "800 × 3% ÷ 800"),
        ("km / 100 * litres", "", "500 ÷ 100 × 6"),
    ],
)
def test_a_percentage_keeps_its_sign_and_a_real_hundred_stays(formula, unit, shown):
    given = [("cost", 800, "EUR"), ("rate", 3, "%"), ("km", 500, ""), ("litres", 6, "")]
    inputs = [{"name": name, "value": value, "unit": unit} for name, value, unit in given]
    assert worked_formula(worked(inputs, {"name": "x", "formula": formula, "unit": unit})[-1]) == shown


def test_an_earlier_result_has_the_digits_that_give_the_next():
    formulas = {"name": "third", "formula": "1 / 3"}, {"name": "x", "formula": "third * n"}
    assert worked_formula(worked([{"name": "n", "value": 3000}], *formulas)[-1]) in (
        "0.33333 × 3,000",
        "0.333333 × 3,000",
    )


def test_units_are_in_the_readers_language():
    [it] = worked([{"name": "cost", "value": 4, "unit": "EUR million per year"}])
    assert quantity(it) == "4 million EUR per year"
    with speaking("es"):
        assert quantity(it) == "4 millones de EUR por año"


def test_the_annex_has_keys_as_written_and_quotes_what_was_used(tmp_path):
    inputs = [
        {"name": "base", "label": "Base", "value": 1200, "source": "p1"},
        {"name": "night", "label": "Night", "value": 28, "unit": "%", "source": "p1"},
        {"name": "n", "label": "Drivers", "values": [2, 5], "keys": ["2 vans", "5 vans"]},
    ]
    calculations = worked(inputs, {"name": "pay", "label": "Pay", "formula": "base * night * n"})
    text = seen(replace(full_report(), calculations=calculations), tmp_path, ".html")
    assert "Pay. 2 vans: 1,200 × 28% × 2 = 672; 5 vans:" in text
    assert "“Driver; Base: 1,200”" in text
    assert "set a night rate of 28%.”" in text


def test_a_formula_of_several_percentages_shows_no_conversion():
    shares = [{"name": name, "value": value, "unit": "%"} for name, value in (("scope", 50), ("overlap", 10))]
    inputs = [{"name": "fleet", "value": 1200, "unit": "USD"}, *shares]
    *_, cost = worked(inputs, {"name": "cost", "formula": "fleet * scope * overlap", "unit": "USD"})
    assert worked_formula(cost) == "1,200 × 50% × 10%"
