import random
from dataclasses import replace

import msgspec
import pytest

from rumbo.evidence.calculation_inputs import Calculate
from rumbo.evidence.calculations import calculate, refreshed, with_values
from rumbo.evidence.provenance import Calculation, ShownFigure
from rumbo.evidence.shown_figures import find_shown, rewritten
from rumbo.sources.passage import Passage

ACCOUNTS = """Statement of cash
(in millions, except per share)
Item: Payables; 2024: $4,310; 2023: 3,950
Item: Cost of sales; 2024: 31,200; 2023: 29,800
Item: Operating cash flow; 2024: (612); 2023: 1,480
Item: Dividend per share; 2024: $1.25; 2023: —"""
DEPOTS = """Depot: Lorca; Rent (EUR): 1.200; Vans: 4
Depot: Yecla; Rent (EUR): 950; Vans: 2
Depot: South Total; Rent (EUR): 2.150; Vans: 6
Depot: Vigo; Rent (EUR): 2.400; Vans: 7
Depot: Total Parking SL; Rent (EUR): 100; Vans: 1
Depot: Refund; Rent (EUR): (300); Vans: 1
Depot: All depots; Rent (EUR): 4.350; Vans: 15"""
TEXTS = {
    "p1": (ACCOUNTS, "en"),
    "p2": ("The loan is $1.2 billion, at 4.5% a year. Fees were €800 thousand. Staff number 2,500.", "en"),
    "p3": ("Cobra 1.310,50 euros, en catorce pagas, y un plus de 45,20. Trabaja 1.712 horas.", "es"),
    "p4": (DEPOTS, "es"),
}
USER = ["We run 250 servers at $2,400 a year each, and 15% are idle. Half of our sales are $8 million."]


def passage(key, text=None):
    if key not in TEXTS:
        return None
    text, language = text or TEXTS[key][0], TEXTS[key][1]
    return Passage(id=f"{key}-{len(text)}-{hash(text)}", source=key, locator="p. 1", text=text, language=language)


def given(name, value, unit="", source="assumption", **more):
    return {"name": name, "value": value, "unit": unit, "source": source, "reason": "A guess", **more}


def run(inputs, *formulas, so_far=()):
    asked = [dict(zip(("name", "formula", "unit"), each, strict=False)) for each in formulas]
    return calculate(Calculate(inputs=inputs, formulas=asked), so_far, passage, USER)


def values(outcome):
    return {each.name: pytest.approx(each.value) for each in outcome.calculations}


def reasons(outcome):
    return {each.name: each.reason for each in outcome.refused}


def row(name, numbers):
    return {"name": name, "values": numbers, "keys": ["2024", "2023"], "unit": "USD million", "source": "p1"}


def test_one_formula_fills_a_row_and_each_input_cites_its_own_line():
    outcome = run(
        [row("ap", [4310, 3950]), row("cogs", [31200, 29800])],
        ("longest", "max(days)", "days"),
        ("days", "ap / cogs * 365", "days"),
    )
    assert not outcome.refused
    assert values(outcome)["days_2023"] == 3950 / 29800 * 365
    assert values(outcome)["longest"] == 4310 / 31200 * 365
    days = next(each for each in outcome.calculations if each.name == "days_2024")
    assert [each.citations[0].quote for each in days.inputs] == ACCOUNTS.splitlines()[2:4]
    assert msgspec.json.decode(msgspec.json.encode(outcome), type=type(outcome)) == outcome
    assert "days_2024 = 50.42" in outcome.reply()


@pytest.mark.parametrize(
    ("value", "unit", "source"),
    [
        (-612, "USD million", "p1"),
        (612, "$m", "p1"),
        ("(612)", "million", "p1"),
        (4.31, "USD billion", "p1"),
        (1.25, "USD", "p1"),
        (0, "USD", "p1"),
        (1200, "USD million", "p2"),
        (0.045, "", "p2"),
        (800, "miles de euros", "p1 p2"),
        (1310.5, "EUR al mes", "p3"),
        ("1.310,50", "€", "p3"),
        (14, "pagas", "p3"),
        (1712, "horas", "p3"),
        (2400, "USD per year", "user"),
        (50, "%", "user"),
    ],
)
def test_a_figure_is_found_however_it_is_printed(value, unit, source):
    assert not run([given("x", value, unit, source)]).refused


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (given("x", 4311, "USD million", "p1"), "4311 is not in p1"),
        (given("x", 4310, "USD thousand", "p1"), "its scale is “million”"),
        (given("x", 4310, "USD", "p1"), "its scale is “million”"),
        (given("x", 1.2, "USD million", "p2"), "its scale is “billion”"),
        (given("x", 800, "USD thousand", "p2"), "another currency"),
        (given("x", 1.712, "horas", "p3"), "not in p3"),
        (given("x", 300, "", "user"), "not in what the user wrote"),
        (given("x", 1, "", "p9"), "No passage"),
        (given("x", 1, reason=""), "needs its reason"),
        (given("x", float("nan")), "not one number"),
        (given("x", None), "Give a value"),
        (given("x", None, "EUR", "p4", column="Wages"), "The table has: Depot; Rent (EUR); Vans"),
    ],
)
def test_an_input_that_is_not_as_said_is_refused_and_the_rest_are_kept(wrong, cause):
    outcome = run([wrong, given("y", 2)], ("bad", "x * 2"), ("good", "y * 2"))
    assert cause in reasons(outcome)["x"]
    assert "“x”, which was refused" in reasons(outcome)["bad"]
    assert values(outcome) == {"y": 2, "good": 4}


FIGURES = [
    given("loan", 1.2, "USD billion", "p2"),
    given("rate", 4.5, "", "p2"),
    given("ap", 4310, "USD million", "p1"),
    given("staff", 2500, "people", "p2"),
    given("fees", 800, "EUR thousand", "p2"),
    given("fx", 1.1, "USD per EUR"),
    given("price", 3, "USD per million tokens"),
    given("tokens", 40, "million tokens"),
]


@pytest.mark.parametrize(
    ("formula", "unit", "value"),
    [
        ("loan + ap", "USD million", 5510),
        ("loan * 1000 + ap", "USD million", 5510),
        ("loan * rate", "USD million", 54),
        ("loan * rate / 100", "USD million", 54),
        ("loan * rate / 100", "USD billion", 0.054),
        ("ap * (1 + rate)^2", "USD million", 4310 * 1.045**2),
        ("ap * (1 + rate / 100)^2 * rate", "USD million", 4310 * 1.045**2 * 0.045),
        ("loan / ap", "%", 120_000 / 4310),
        ("loan / ap * 100", "%", 120_000 / 4310),
        ("round(loan / ap, 1)", "%", 27.8),
        ("100 - rate", "%", 95.5),
        ("1 - rate", "%", 95.5),
        ("rate - 2", "percentage points", 2.5),
        ("ap / staff", "USD per person", 1_724_000),
        ("ceil(staff * rate)", "people", 113),
        ("fees * fx + ap", "USD million", 4310.88),
        ("price * tokens", "USD", 120),
        ("250 * 2400 * 0.15", "USD", 90_000),
    ],
)
def test_scales_and_percentages_are_converted_whether_or_not_the_formula_does(formula, unit, value):
    outcome = run(FIGURES, ("result", formula, unit))
    assert reasons(outcome) == {}
    assert values(outcome)["result"] == value


@pytest.mark.parametrize(
    ("formula", "unit", "cause"),
    [
        ("fees + ap", "USD", "currencies disagree"),
        ("fees * rate", "USD", "currencies disagree"),
        ("ap * 1000", "USD", "scales"),
        ("3 / 4", "%", "may be a share"),
        ("ap * 1.37", "USD million", "1.37 has no origin"),
        ("ap / (staff - staff)", "", "divides by zero"),
        ("result + 1", "", "circular"),
        ("other + 1", "", "circular"),
        ("tax * 2", "", "called “tax”"),
    ],
)
def test_a_formula_that_cannot_be_right_is_refused_with_its_cause(formula, unit, cause):
    assert cause in reasons(run(FIGURES, ("result", formula, unit), ("other", "result * 2")))["result"]


def test_a_sum_is_refused_when_one_of_its_terms_was():
    assert "“ap_2023”" in reasons(run([row("ap", [4310, 1])], ("both", "sum(ap)", "USD million")))["both"]


RENT = [given("rent", None, "EUR", "p4", column="rent")], ("all", "sum(rent)", "EUR"), ("n", "count(rent)")


def test_a_column_is_summed_without_its_subtotals():
    found = values(run(*RENT))
    assert (found["all"], found["n"]) == (4350, 5)


def test_a_name_given_again_redoes_what_used_it_but_cannot_close_a_circle():
    first = run([given("a", 1)], ("third", "a / 3"), ("whole", "ceil(third * 3)"))
    second = run([given("a", 2)], so_far=first.calculations)
    assert (values(second)["whole"], second.accepted) == (2, ("a", "third", "whole"))
    assert "circular" in reasons(run([], ("a", "whole + 1"), so_far=first.calculations))["a"]
    changed = with_values(first.calculations, [replace(first.calculations[0].inputs[0], value=5)])
    assert values(changed)["whole"] == 5


def test_refreshing_follows_a_changed_cell_or_sentence_and_drops_what_is_gone():
    old = run(FIGURES, ("debt", "loan + ap", "USD million"), ("each", "fees / staff", "EUR")).calculations
    texts = {
        "p1": ACCOUNTS.replace("4,310", "4,400"),
        "p2": "The loan is $1.5 billion, at 4.5% a year. Staff number 2,500.",
    }
    outcome = refreshed(old, lambda source: [passage(source, texts[source])])
    assert values(outcome)["debt"] == 5900
    assert set(outcome.accepted) == {"loan", "ap", "debt"}
    assert set(reasons(outcome)) == {"fees", "each"}
    cited = {citation.passage for it in outcome.calculations for each in it.inputs for citation in each.citations}
    assert cited == {passage(source, text).id for source, text in texts.items()}


def test_refreshing_adds_a_new_row_to_the_sum_of_its_column():
    text = "Depot: Mula; Rent (EUR): 50; Vans: 1\n" + DEPOTS.rpartition("\n")[0]
    found = values(refreshed(run(*RENT).calculations, lambda source: [passage(source, text)]))
    assert (found["all"], found["n"]) == (4400, 6)


def result(value, unit, label=""):
    return Calculation(name="x", formula="1", value=value, unit=unit, label=label)


@pytest.mark.parametrize(
    ("text", "language", "value", "unit", "shown", "new", "written"),
    [
        ("Debt is $4.1 billion in 2024.", "en", 4137, "USD million", "$4.1 billion", 4620, "$4.6 billion"),
        ("Sales had a fall of 12%.", "en", -12.2, "%", "12%", -8.4, "8.4%"),
        ("Cuesta 1.234,5 € al mes.", "es", 1234.52, "EUR", "1.234,5 €", 98765.43, "98.765,4 €"),
        ("Son unos 181.000 € más.", "es", 180889, "EUR", "181.000 €", 212345, "212.000 €"),
        ("Son 1,78 millones de euros.", "es", 1776942, "EUR", "1,78 millones de euros", 2e6, "2,00 millones de euros"),
        ("Cash covers 79% of it.", "en", 0.7867, "", "79%", 1.2, "120%"),
        ("It costs $4.93m.", "en", 4931507, "USD", "$4.93m", 512345, "$0.51m"),
        ("The flow was -$214 million.", "en", -214, "USD million", "-$214 million", 30, "$30 million"),
        ("It costs more than $4 billion.", "en", 4.6, "USD billion", "$4 billion", 5.9, "$5 billion"),
        ("We assume 10% more.", "en", 10, "%", "10%", 12.5, "12.5%"),
        ("Pilot it for three months.", "en", 3, "months", "three months", 4, "4 months"),
        ("It takes 57 days (about 8.2 weeks).", "en", 57.04, "days", "57 days", 1200, "1,200 days"),
        ("Son 971 € (13,89 €/h).", "es", 13.893, "EUR por hora", "13,89 €", 15, "15,00 €"),
        ("It pays back in 18 months.", "en", 1.5, "years", "18 months", 2, "24 months"),
        ("It rose 1.5 points.", "en", 1.52, "pp", "1.5 points", 2, "2.0 points"),
    ],
)
def test_a_figure_is_found_and_rewritten_in_its_own_form(text, language, value, unit, shown, new, written):
    [figure] = find_shown(text, ["x"], [result(value, unit)], language).figures
    assert text[figure.start : figure.end] == shown
    assert rewritten(text, figure, result(value, unit), new, language) == written


@pytest.mark.parametrize(
    ("text", "value", "unit", "cause"),
    [
        ("Debt is $4.2 billion.", 4137, "USD million", "no figure"),
        ("Debt is $4.1 million.", 4137, "USD million", "no figure"),
        ("Debt is $4,137.", 4137, "USD million", "no figure"),
        ("Debt is €4.1 billion.", 4137, "USD million", "no figure"),
        ("We need 40 servers.", 43, "", "no figure"),
        ("It is less than $4 billion.", 4.6, "USD billion", "no figure"),
        ("It takes 5 years.", 5, "months", "no figure"),
        ("It takes 12 days.", 12, "%", "no figure"),
        ("Sales rose 12% as costs fell.", -12, "%", "other sign"),
        ("Sales fell 12%.", 12, "%", "other sign"),
        ("The flow was -$214 million.", 214, "USD million", "other sign"),
        ("The flow was $214 million.", -214, "USD million", "other sign"),
    ],
)
def test_a_figure_of_another_size_scale_currency_or_sign_shows_nothing(text, value, unit, cause):
    showing = find_shown(text, ["x"], [result(value, unit, "Change in sales")], "en")
    assert not showing.figures
    assert cause in showing.missing["x"]


def test_a_cell_takes_its_scale_from_its_headings_and_its_sign_from_brackets():
    def shows(cell, context):
        return not find_shown(cell, ["x"], [result(-1150, "USD million")], "en", cell=1, context=context).missing

    assert shows("(1,150)", "")
    assert shows("$(1.15)", "Cash ($bn)")
    assert not shows("(1,150)", "Cash ($bn)")
    assert not shows("1,150", "Cash ($m)")
    figure = ShownFigure(calculation="x", start=0, end=7, cell=1)
    assert rewritten("(1,150)", figure, result(-1150, "USD million"), 2300, "en") == "2,300"


def test_inputs_that_a_sentence_shows_without_citing_them_are_found_too():
    inputs = [given("n", 250, "servers", "user"), given("each", 2400, "USD", "user")]
    calculations = run(inputs, ("cost", "n * each", "USD")).calculations
    showing = find_shown("Our 250 servers at $2,400 cost $600,000.", ["cost"], calculations, "en")
    assert [each.calculation for each in showing.figures] == ["n", "each", "cost"]


def test_a_rewritten_figure_always_shows_its_new_value():
    chance = random.Random(3)
    forms = [("${:,.0f}", 1), ("${:,.1f} million", 1e6), ("about ${:.2f}bn", 1e9), ("USD {:,.2f}", 1)]
    for _ in range(300):
        (form, scale), old, new = chance.choice(forms), *(10 ** chance.uniform(0, 4) for _ in "ab")
        text, before = f"It costs {form.format(old)} a year.", result(old * scale, "USD")
        [figure] = find_shown(text, ["x"], [before], "en").figures
        new *= scale * chance.choice((1, -1, 0.001))
        text = text[: figure.start] + rewritten(text, figure, before, new, "en") + text[figure.end :]
        assert not find_shown(text, ["x"], [result(new, "USD")], "en").missing, text


@pytest.mark.parametrize(
    ("text", "unit", "figure"),
    [("It assumes three rises of 3%.", "%", "3%"), ("It assumes 3 parcels at €3 each.", "EUR", "€3")],
)
def test_a_count_is_not_taken_for_a_rate_or_price_of_the_same_size(text, unit, figure):
    calculations = calculate(Calculate(inputs=[given("rate", 3, unit)]), [], passage, []).calculations
    [shown] = find_shown(text, ["rate"], calculations, "en").figures
    assert text[shown.start : shown.end] == figure


def test_a_column_of_euros_with_points_for_thousands_adds_up_in_an_english_file():
    rows = Passage(id="t", source="t", locator="", text="Item: A; Cost: 1.200 €\nItem: B; Cost: 950 €", language="en")
    column = {"name": "cost", "column": "Cost", "unit": "EUR", "source": "t"}
    request = Calculate(inputs=[column], formulas=[{"name": "total", "formula": "sum(cost)", "unit": "EUR"}])
    assert calculate(request, [], lambda _: rows, []).calculations[-1].value == 2150


def test_a_name_in_other_capitals_is_understood_unless_it_could_be_two():
    cash = row("cash", [4310, 3950]) | {"keys": ["July 2024", "July 2023"]}
    outcome = run(
        [cash, given("Rate", 2), given("RATE", 3)],
        ("gain", "cash_july_2024 - Cash_July_2023", "USD million"),
        ("exact", "Rate * RATE"),
        ("unclear", "rate * 12"),
    )
    assert (values(outcome)["gain"], values(outcome)["exact"], list(reasons(outcome))) == (360, 6, ["unclear"])
