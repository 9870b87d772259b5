import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.check import Quote, check_analysis, check_claim, find_support
from rumbo.sources.passage import Passage

PORT = (
    "Marta Ibarra founded Velamar in Vigo in 1998. The company did not make a profit until 2004. "
    "Its exports to Portugal rose by 12% in 2019 and its exports to Morocco fell by 4% in 2020. "
    "Velamar bought Nordwind in 2015. Luis Campos, the chief engineer, called the new hull "
    '"a quiet revolution in design". The yard employs 340 welders and 85 designers.'
)


def verdict(claim, evidence=PORT):
    return check_claim(claim, [evidence]).supported


@pytest.mark.parametrize(
    "claim",
    [
        "Velamar was founded in 1998 by Marta Ibarra, in Vigo.",
        "Exports to Portugal grew 12 percent in 2019.",
        "In 2020, exports to Morocco dropped 4%.",
        "The company made no profit until 2004.",
        "Nordwind was bought by Velamar in 2015.",
        "For Campos, the hull is “a quiet revolution”.",
        "There are 85 designers and 340 welders at the yard.",
        "Marta Ibarra fundó Velamar en Vigo en 1998.",
        "Las exportaciones a Marruecos cayeron un 4 % en 2020.",
    ],
)
def test_a_faithful_sentence_passes(claim):
    assert verdict(claim) is True


@pytest.mark.parametrize(
    "claim",
    [
        "Velamar was founded in 1998 by Elena Ruiz, in Vigo.",
        "Dickens founded Velamar in Vigo in 1998.",
        "Marta Campos founded Velamar in 1998.",
        "Luis Campos founded Velamar in Vigo in 1998.",
        "Velamar was not founded in Vigo.",
        "Velamar wasn't founded in Vigo.",
        "The company made a profit until 2004.",
        "Exports to Portugal fell 12 percent in 2019.",
        "Las exportaciones a Marruecos subieron un 4 % en 2020.",
        "Velamar no compró Nordwind en 2015.",
        "Velamar sold Nordwind in 2015.",
        "In 2015, Nordwind bought Velamar.",
        "In 2020, exports to Portugal grew 12%.",
        "Exports to Portugal grew 4% in 2019.",
        "There are 340 designers and 85 welders at the yard.",
    ],
)
def test_a_name_denial_direction_or_misplaced_figure_raises_a_doubt_and_no_veto(claim):
    finding = check_claim(claim, [PORT])
    assert (finding.supported, finding.vetoes) == (None, ())
    assert finding.doubts


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The practice is legal in most states.", "In most states the practice is illegal."),
        ("Costs went from €8 to €5 a unit.", "Unit costs went from €5 to €8."),
        ("Costs fell from €5 to €8 a unit.", "Unit costs went from €5 to €8."),
        ("El fármaco reduce la mortalidad.", "Según el ensayo, el fármaco no reduce la mortalidad."),
        ("The drug reduces mortality.", "There is no evidence that the drug reduces mortality."),
        ("The drug reduces mortality.", "It is false that the drug reduces mortality."),
        ("The drug reduced mortality in the trial.", "In the trial, the drug failed to reduce mortality."),
        ("The drug reduces mortality.", "Does the drug reduce mortality?"),
        ("The drug reduces mortality in adults.", "The drug may reduce mortality in adults."),
        ("The plant employs 400 robots.", "The plant employs 400 workers."),
        ("Siemens built the turbine in 2019.", "The turbine was built in 2019 by Alstom."),
        ("It was the largest port in Spain.", "It was the second largest port in Spain."),
        ("The plant is in Austria.", "The plant is in Australia."),
        ("The plant is in South Korea.", "The plant is in North Korea."),
    ],
)
def test_a_claim_that_turns_its_source_round_is_not_supported(claim, evidence):
    assert verdict(claim, evidence) is not True


def test_an_invented_quotation_is_vetoed():
    finding = check_claim("Luis Campos called the new hull “a loud revolution in design”.", [PORT])
    assert finding.supported is False
    assert "a loud revolution in design" in finding.reason.en
    assert "«a loud revolution in design»" in finding.reason.es


def test_a_quotation_may_leave_words_out():
    assert verdict("Luis Campos called the new hull “a quiet revolution […] design”.") is True


def test_a_translated_quotation_or_name_is_not_vetoed():
    assert verdict("Luis Campos llamó al casco «una revolución silenciosa del diseño».") is None
    assert verdict("El Banco Mundial prestó 5 millones.", "The World Bank lent 5 million.") is not False


def test_an_unrelated_sentence_is_open_with_no_doubt_and_still_has_a_quote():
    finding = check_claim("The weather along the coast is mild.", [PORT])
    assert (finding.supported, finding.doubts, len(finding.quotes)) == (None, (), 1)


def test_whole_sentences_of_the_source_are_verbatim():
    copied = "Marta Ibarra founded Velamar in Vigo in 1998. The company did not make a profit until 2004."
    finding = check_claim(copied, ["Something else.", PORT])
    assert (finding.supported, finding.verbatim, finding.quotes) == (True, True, (Quote(1, copied),))
    assert not check_claim("Velamar in Vigo in 1998.", [PORT]).verbatim


def test_a_name_in_the_title_counts_as_present():
    claim, evidence = "Velamar employs 340 welders.", ["The yard employs 340 welders."]
    assert check_claim(claim, evidence).supported is None
    assert check_claim(claim, evidence, context=["Velamar in figures"]).supported is True


def test_without_evidence_nothing_can_be_told():
    assert check_claim("It cost €5.", []).supported is None
    assert check_claim("It cost €5.", [" "]).supported is None


def test_the_right_sentence_is_found_in_a_very_long_text():
    text = "The committee met 12 times and agreed on little. " * 3000
    assert verdict("The yard has 340 welders.", f"{text}{PORT} {text}") is True
    assert verdict("The yard has 350 welders.", f"{text}{PORT} {text}") is False


def test_an_overlong_claim_is_never_supported_on_its_beginning():
    assert verdict("The yard employs welders " * 100 + "and 9 cooks.") is not True


PIECES = ["1", "2020", "1.5", ",", ".", "-", "%", "$", "€", "(", ")", '"', "«", "»", ":", ";", "\n", "/", "½", "²", "٣"]
PIECES += ["not", "no", "a", "un", "mil", "million", "half", "May", "de", "to", "siglo", "años", "Vigo", "US", "0"]
PIECES += ["9" * 400, "rose", "total", "third", "km", "about", "31/02/2020", "from", "_", "I", "ﬁ", "\u0301", "ª"]
NOISE = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))


@given(NOISE, st.lists(NOISE, max_size=2))
def test_any_text_gives_a_consistent_finding(claim, evidence):
    finding = check_claim(claim, evidence)
    assert (finding.supported is False) == bool(finding.vetoes)
    assert not (finding.supported and finding.doubts)
    assert all(quote.text in evidence[quote.evidence] for quote in finding.quotes)
    assert bool(finding.quotes) == any(text.strip() for text in evidence)
    assert check_analysis(claim, evidence).supported is not None


CHECKED = ["Velamar employs 340 welders.", "Its exports to Portugal rose by 12% in 2019."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Growth in Portugal suggests that Velamar will need more than its present staff.",
        "Overall, the outlook is good, though one risk remains.",
        "Success will depend on two things.",
        "Management should not count on another 12%.",
        "Conviene esperar antes de contratar.",
        "Parece prudente que Velamar espere.",
        "Antes de crecer conviene formar a más soldadores.",
        "Urge formar a más soldadores.",
        "Cualquier retraso afecta a los soldadores.",
        "Little suggests that exports will fall.",
    ],
)
def test_an_inference_may_use_what_was_checked(sentence):
    assert check_analysis(sentence, CHECKED).supported is True


@pytest.mark.parametrize(
    "sentence",
    [
        "Exports should rise by 15% next year.",
        "Exports will peak in 2030.",
        "Velamar should try Brazil next.",
        "Navantia is the firm to beat.",
        "This is “the best year ever”.",
        "Three years should be enough.",
    ],
)
def test_an_inference_may_bring_nothing_of_its_own(sentence):
    assert check_analysis(sentence, CHECKED).supported is False


def passages(*texts):
    return [Passage(id=str(number), source="a.md", locator="", text=text) for number, text in enumerate(texts)]


def test_support_is_found_in_one_passage_or_in_two():
    shelf = passages("The harbour is deep.", "The yard employs 340 welders.", "The office employs 85 designers.")
    assert find_support("There are 340 welders at the yard.", shelf)[0] == [shelf[1]]
    both, finding = find_support("The yard employs 340 welders and the office 85 designers.", shelf)
    assert set(both) == set(shelf[1:])
    assert all(quote.text in both[quote.evidence].text for quote in finding.quotes)
    assert find_support("There are 350 welders at the yard.", shelf) is None
