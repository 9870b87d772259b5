import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.check import Quote, check_claim, check_passages
from rumbo.sources.passage import Passage

PORT = (
    "Marta Ibarra founded Velamar in Vigo in 1998. The company did not make a profit until 2004. "
    "Exports to Portugal rose by 12% in 2019, the best result in a decade. "
    "Velamar bought Nordwind in 2015. Luis Campos, the chief engineer, called the new hull "
    '"a quiet revolution in design". The Vigo yard employs 340 welders.'
)


def verdict(claim, *evidence):
    return check_claim(claim, evidence or [PORT]).supported


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Exports to Portugal grew 12 percent in 2019.", PORT),
        ("In 1998, Marta Ibarra founded Velamar in Vigo.", PORT),
        ("The company didn't make a profit until 2004.", PORT),
        ("Nordwind was acquired by Velamar in 2015.", PORT),
        ("Luis Campos called the new hull “a quiet revolution in design”.", PORT),
        ("Velamar bought Nordwind in 2015. The Vigo yard employs three hundred and forty welders.", PORT),
        ("Marta Ibarra fundó Velamar en Vigo en 1998.", PORT),
        ("The net debt was €2.5 million.", "La deuda neta era 2.500.000 euros."),
        ("The program was organized by the council.", "However, the council organised the programme."),
        ("The depot handles 3 million parcels.", "The depot handles 3,000,000 parcels and employs 80 people."),
        ("The lease runs for ten years.", "The lease runs for ten (10) years, as set out in clause 3."),
        ("La planta emplea a 240 personas.", "La planta, situada en Burgos, emplea a 240 personas."),
        ("El pleno votó el plan.", "Según consta en el acta, el pleno votó el plan, que se publicó en mayo."),
        ("The contract ends if the supplier is bankrupt.", "If the supplier is bankrupt, the contract ends."),
    ],
)
def test_the_sources_own_statement_is_proved(claim, evidence):
    assert verdict(claim, evidence) is True


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Nordwind bought Velamar in 2015.", PORT),
        ("Luis Campos founded Velamar in Vigo in 1998.", PORT),
        ("The company made a profit until 2004.", PORT),
        ("Exports to Portugal fell 12% in 2019.", PORT),
        ("Exports to Portugal rose to 12% in 2019.", PORT),
        ("Velamar no compró Nordwind en 2015.", PORT),
        ("The treasurer advises selling.", "The treasurer advises against selling."),
        ("The rent is €900 per year.", "The rent is €900 per month."),
        ("The aid covers 30% of the bill.", "The aid covers up to 30% of the bill."),
        ("The tender needs more than 3 bids.", "The tender needs at least 3 bids."),
        ("Price was the cause of the fall.", "Price was a cause of the fall."),
        ("The parent bought the branch.", "The parent was bought by the branch."),
        ("The supplier is bankrupt.", "If the supplier is bankrupt, the contract ends."),
        ("The fee is waived.", "The fee is waived unless the supplier delivers late."),
        ("The fee is waived.", "Otherwise, the fee is waived."),
        ("The fee is $500.", "The fee is $500, which excludes travel."),
        ("The fee is $500.", "The fee is $500, with a further $200 due on completion."),
        ("El precio es de 900 euros.", "El precio es de 900 euros, IVA no incluido."),
        ("Tenants may keep pets.", "Tenants may keep pets, with the owner's blessing."),
        ("The plant will close.", "The plant will close, the workers fear."),
        ("La planta cerrará en mayo.", "La planta cerrará en mayo, según el sindicato."),
        ("El fármaco reduce la mortalidad.", "¿El fármaco reduce la mortalidad?"),
        ("Energy rose 5%.", "The cost of labour, rent, and energy rose 5%."),
        ("La planta costará 3 millones de euros.", "The plant cost €3M."),
        ("The plant is in Austria.", "La planta está en Australia."),
    ],
)
def test_shared_words_prove_nothing(claim, evidence):
    assert verdict(claim, evidence) is None


@pytest.mark.parametrize(
    "claim",
    [
        "The Vigo yard employs 350 welders.",
        "The yard has 350 welders.",
        "Exports to Portugal grew 21% in 2019.",
        "Marta Ibarra founded Velamar in 1996.",
        "Velamar compró Nordwind en 2016.",
    ],
)
def test_another_value_for_the_same_thing_is_vetoed(claim):
    finding = check_claim(claim, [PORT])
    assert (finding.supported, finding.figures, len(finding.quotes)) == (False, "differ", 1)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The nine vans cost €369,000.", ["A van costs €41,000.", "The fleet needs nine vans."]),
        ("The licence costs €9,000.", ["The licence costs €900.", "We have 10 users."]),
        ("The firm employs 55 people.", ["The firm employs 30 people in Madrid.", "Lima has 25."]),
        ("Revenue was €3.9 million.", ["Revenue was €4.2 million.", "A year later, sales came to €3.9 million."]),
        ("The plant cost $3.3 million.", ["The plant cost €3 million."]),
        ("The plant cost €1.26 million.", ["The plant cost €1.3 million."]),
        ("The plant opened in 2021.", ["The plant was approved in 2019 and opened two years later."]),
        ("Route 7 runs every morning.", ["Route 5 runs every morning."]),
        ("Reconsider Navantia as a second supplier.", [PORT]),
        ("This is the “base case”.", [PORT]),
        ("Campos llamó al casco «una revolución silenciosa del diseño».", [PORT]),
    ],
)
def test_what_may_well_be_true_is_not_vetoed(claim, evidence):
    assert verdict(claim, *evidence) is None


@pytest.mark.parametrize(
    ("claim", "figures"),
    [
        ("Some 340 people weld for a firm that dates from 1998.", "match"),
        ("The welders cost €12 million.", "unknown"),
        ("The firm has 12 cranes.", "unknown"),
        ("The firm is doing well.", "none"),
    ],
)
def test_what_cannot_be_told_still_says_whether_its_figures_are_there(claim, figures):
    finding = check_claim(claim, [PORT])
    assert (finding.supported, finding.figures) == (None, figures)


def test_a_count_is_not_found_in_a_price():
    assert check_claim("The firm has 140 vans.", ["A tyre costs €140."]).figures == "unknown"


def test_an_invented_quotation_is_vetoed_and_a_shortened_one_is_not():
    finding = check_claim("Campos praised “a loud revolution in design”.", [PORT])
    assert finding.supported is False
    assert "«a loud revolution in design»" in finding.reason.es
    assert verdict("Campos praised “a quiet revolution […] design”.") is None


def test_each_cited_passage_gives_the_sentences_that_bear_on_the_claim():
    texts = [PORT, "The harbour is deep. Nordwind had 85 designers. It rains a lot."]
    passages = [Passage(id=text, source="a.md", locator="", text=text) for text in texts]
    assert check_passages("With 340 welders, the firm took on Nordwind's 85 designers.", passages).quotes == (
        Quote(0, "The Vigo yard employs 340 welders."),
        Quote(1, "Nordwind had 85 designers."),
    )


def test_whole_sentences_of_the_source_are_verbatim():
    copied = "Marta Ibarra founded Velamar in Vigo in 1998. The company did not make a profit until 2004."
    finding = check_claim(copied, ["Something else.", PORT])
    assert (finding.supported, finding.verbatim, finding.quotes) == (True, True, (Quote(1, copied),))


def test_without_evidence_nothing_can_be_told():
    assert check_claim("It cost €5.", []).supported is None
    assert check_claim("It cost €5.", [" "]).supported is None


def test_the_right_sentence_is_found_in_a_very_long_text():
    text = "".join(f"Meeting {number} agreed on little. " for number in range(2200, 3200))
    assert verdict("Nordwind was bought by Velamar in 2015.", f"{text}{PORT} {text}") is True
    assert verdict("Velamar bought Nordwind in 2016.", f"{text}{PORT} {text}") is False


PIECES = ["1", "2020", "1.5", ",", ".", "-", "%", "$", "€", "(", ")", '"', "«", "»", ":", ";", "\n", "/", "½", "²", "٣"]
PIECES += ["not", "no", "a", "un", "mil", "million", "half", "May", "de", "to", "siglo", "años", "Vigo", "US", "0"]
PIECES += ["9" * 400, "rose", "total", "third", "km", "about", "31/02/2020", "from", "_", "I", "ﬁ", "\u0301", "ª"]
PIECES += ["was", "by", "and", "as", "which", "In", "Q1", "loss", "A: 1; B: (2)", "—", "FY"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=25)
NOISE = st.one_of(st.text(), WORDS.map(" ".join), WORDS.map("".join))


@given(NOISE, st.lists(NOISE, max_size=2), st.sampled_from([None, "1 - 2020", "0"]))
def test_any_text_gives_a_consistent_finding(claim, evidence, formula):
    for texts in (evidence, [f"{claim} 1", *evidence]):
        finding = check_claim(claim, texts, formula=formula)
        assert (finding.supported is False) == bool(finding.vetoes)
        assert finding.figures != "differ" or finding.supported is False
        assert all(quote.text in texts[quote.evidence] for quote in finding.quotes)
