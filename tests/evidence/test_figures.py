import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.check import check_claim


def verdict(claim, evidence):
    return check_claim(claim, [evidence]).supported


def in_english(said, source):
    return verdict(f"The plant reported {said} in its review.", f"In its review, the plant reported {source}.")


def in_spanish(said, source):
    return verdict(f"La planta declaró {said} en su informe.", f"En su informe, la planta declaró {source}.")


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("three million users", "3,000,000 users"),
        ("3.2M users", "3.2 million users"),
        ("$3.2m", "3.2 million dollars"),
        ("€5bn", "EUR 5 billion"),
        ("US$40", "40 dollars"),
        ("£12k", "12,000 pounds"),
        ("forty-five percent", "45%"),
        ("two hundred and five faults", "205 faults"),
        ("two million three hundred thousand faults", "2,300,000 faults"),
        ("half a million faults", "500,000 faults"),
        ("two and a half hours", "150 minutes"),
        ("a dozen faults", "12 faults"),
        ("its twenty-first fault", "its 21st fault"),
        ("a third of the faults", "33% of the faults"),
        ("three quarters of the faults", "75% of the faults"),
        ("1.3 million users", "1,345,596 users"),
        ("about 850,000 users", "853,382 users"),
        ("more than 40 faults", "43 faults"),
        ("nearly 2 million users", "1.96 million users"),
        ("43%", "43.3%"),
        ("0.5%", ".5%"),
        ("5% [1]", "5%"),
        ("1.5 km", "1,500 metres"),
        ("about 100 miles", "160 km"),
        ("faults on 5 April 2021", "faults on April 5th, 2021"),
        ("faults in Q3", "faults in the third quarter"),
        ("faults at 3 p.m.", "faults at 15:00"),
        ("faults in 2019-20", "faults in 2019-2020"),
    ],
)
def test_another_spelling_or_a_rounding_is_the_same_figure(said, source):
    assert in_english(said, source) is True


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("tres millones de euros", "3.000.000 €"),
        ("1.500,5 toneladas", "1 500,5 t"),
        ("2 mil millones de euros", "2.000 millones de euros"),
        ("dos mil quinientos fallos", "2500 fallos"),
        ("mil quinientos millones de euros", "1.500 M€"),
        ("un millón y medio de fallos", "1,5 millones de fallos"),
        ("un 45 por ciento", "un 45 %"),
        ("treinta y dos fallos", "32 fallos"),
        ("un 2,5 %", "un 2'5 %"),
        ("dos horas y media", "2,5 horas"),
        ("veintiún fallos", "21 fallos"),
        ("casi 500 fallos", "487 fallos"),
        ("la mitad de los fallos", "el 50 % de los fallos"),
        ("dos tercios de los fallos", "el 66 % de los fallos"),
        ("su tercer fallo", "su 3.er fallo"),
        ("fallos el 3 de abril de 2020", "fallos el 03/04/2020"),
        ("fallos el primero de mayo", "fallos el 1 de mayo"),
    ],
)
def test_spanish_spellings_are_the_same_figure(said, source):
    assert in_spanish(said, source) is True


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("54 faults", "45 faults"),
        ("41 faults", "40 faults"),
        ("four faults", "three faults"),
        ("3 billion users", "3 million users"),
        ("15.5%", "1.55%"),
        ("$5 million", "€5 million"),
        ("120 miles", "120 km"),
        ("5 kg", "5 tonnes"),
        ("a rise of 3 percentage points", "a rise of 3%"),
        ("more than 50 faults", "43 faults"),
        ("up to 85 faults", "up to 65 faults"),
        ("up to 45 faults", "up to 65 faults"),
        ("at least 4 faults", "at least 5 faults"),
        ("two thirds of the faults", "25% of the faults"),
        ("faults in 2021", "faults in 2020"),
        ("faults in 2020", "faults in 2019"),
        ("faults in June", "faults in July"),
        ("faults on Tuesday", "faults on Monday"),
        ("faults on 6 April", "faults on 5 April, after 6 visits"),
        ("faults in the 1980s", "faults in the 1970s"),
        ("faults at 16:00", "faults at 15:00"),
    ],
)
def test_another_figure_unit_or_date_is_vetoed(said, source):
    assert in_english(said, source) is False


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("50 faults", "48 faults"),
        ("about 74,200 faults", "about 74,000 faults"),
        ("faults in 2000", "2,010 faults"),
        ("faults on Tuesday, 5 April 2021", "faults on 5 April 2021"),
        ("faults in May 2014", "faults in May 2013 and February 2014"),
        ("faults in the 18th century", "faults in 1850"),
        ("faults in version 3.11.2", "faults in version 3.11.4"),
        ("less than 40 faults", "more than 40 faults"),
        ("more than 30 faults", "more than 40 faults"),
        ("a margin of 5%", "a margin of -5%"),
        ("one fault", "three faults"),
        ("45%", "45 faults"),
        ("faults in Python 3.1", "faults in Python 3.11"),
    ],
)
def test_a_stretched_figure_is_not_supported(said, source):
    assert in_english(said, source) is not True


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("La planta costó 2.000 millones de dólares.", True),
        ("La planta costó dos mil millones de dólares.", True),
        ("La planta costó 2 billones de dólares.", False),
        ("La planta costó 2,5 millones de dólares.", False),
    ],
)
def test_figures_are_read_in_each_sentences_own_language(claim, expected):
    assert verdict(claim, "The plant cost $2 billion.") is expected


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("faults in April 2021", "faults in 2021-04-05"),
        ("faults in the 1970s", "faults in 1974"),
        ("faults in the nineteenth century", "faults in 1850"),
        ("growth in 2023", "growth in FY23"),
        ("850,000 users", "853,382 users"),
        ("one in five faults", "20% of faults"),
        ("between $3 million and $5 million", "$3-5 million"),
        ("faults on Monday, 5 April 2021", "faults on 5 April 2021"),
        ("40% off", "up to 40% off"),
    ],
)
def test_a_vaguer_figure_matches_and_is_not_proved(said, source):
    finding = check_claim(f"The plant reported {said}.", [f"The plant reported {source}."])
    assert (finding.supported, finding.figures) == (None, "match")


@given(st.integers(2101, 10**10), st.integers(0, 99))
def test_any_amount_is_the_same_in_both_notations(whole, cents):
    english = f"{whole:,}.{cents:02}"
    spanish = english.translate(str.maketrans(",.", ".,"))
    assert verdict(f"El proyecto costó {spanish} €.", f"The project cost €{english}.") is True


@given(st.integers(2, 10**7), st.integers(2, 10**7))
def test_no_other_exact_count_is_supported(said, source):
    said = said * 10 + 3
    assert (in_english(f"{said:,} faults", f"{source:,} faults") is True) == (said == source)
