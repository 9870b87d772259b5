import pytest

from rumbo.evidence.conflicts import SourceSentence, find_disagreements
from rumbo.language.words import detect_language
from rumbo.sources.passage import Passage


def passage(source, text, title=""):
    language = detect_language(text) or "en"
    return Passage(id=source + text, source=source, locator="", text=text, title=title, language=language)


def sides(cited, *others):
    groups = find_disagreements([SourceSentence(cited, cited.text)], [cited, *others])
    return [[statement.text for statement in group] for group in groups]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Installing the chargers will cost €38,000.", "Installing the chargers will cost €52,000."),
        (
            "Installing the chargers will cost €38,000.",
            "The survey puts the cost of installing the chargers at €52,000.",
        ),
        ("Installing the chargers will cost €38,000.", "Instalar los cargadores costará 52.000 €."),
        ("The Orla bridge is 1,200 metres long.", "The Orla bridge is 1.5 km long, and carries trains."),
        ("En 2023, Velamar empleaba a 340 soldadores.", "Velamar tenía 410 soldadores empleados en 2023."),
        ("Velamar was founded in 1998.", "Velamar was founded in 1996."),
        ("Lima had a population of 9.7 million in 2020.", "In 2020, the population of Lima was 10.9 million."),
    ],
)
def test_two_figures_for_one_thing_are_set_side_by_side(ours, theirs):
    assert sides(passage("a", ours), passage("b", theirs)) == [[ours, theirs]]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("The bridge is 1,487 metres long.", "The bridge is about 1.5 km long."),
        ("The yard employs more than 100 welders.", "The yard employs 340 welders."),
        ("The yard employed 340 welders in 2022.", "The yard employed 410 welders in 2023."),
        ("The yard employs 340 welders.", "The yard employed 410 welders in 2003."),
        ("The yard employs 340 welders.", "The yard employs 85 designers."),
        ("The Vigo yard employs 340 welders.", "The Cadiz yard employs 410 welders."),
        ("A new diesel van costs €30,000.", "A new electric van costs €45,000."),
        ("The van's range is 210 km.", "The van's range is 150 km in winter."),
        ("The project will cost €38,000.", "The project will cost $41,000."),
        ("Route 5 runs every morning.", "Route 7 runs every morning."),
        ("The festival drew crowds in 2019.", "The festival drew crowds in 2021."),
        ("The trip takes between 3 and 5 hours by train.", "The trip takes 4 hours by train."),
    ],
)
def test_figures_that_agree_or_are_of_other_things_are_left_alone(ours, theirs):
    assert sides(passage("a", ours), passage("b", theirs)) == []


def test_a_source_does_not_disagree_with_itself():
    assert sides(passage("a", "The hospital has 500 beds."), passage("a", "The hospital has 300 beds.")) == []


@pytest.mark.parametrize("titles", [("Hospital in Quito", "Hospital in Cuenca"), ("Report 2021", "Report 2024")])
def test_titles_tell_that_like_sentences_are_about_different_things(titles):
    ours, theirs = "The hospital has 500 beds.", "The hospital has 300 beds."
    assert sides(passage("a", ours, titles[0]), passage("b", theirs, titles[1])) == []


@pytest.mark.parametrize(
    "text",
    ["Cash and cash equivalents were ${} million in 2019.", "We held ${} million in Europe.", "Cash held; 2019: {}"],
)
@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (("Acme annual report", "Borel annual report"), 0),
        (("Annual report", "Annual report"), 0),
        (("0000796343-20-000013", "0000769397-20-000016"), 0),
        (("Acme annual report", "Acme review"), 1),
    ],
)
def test_a_firms_figures_are_set_only_against_the_same_firms(text, titles, expected):
    ours, theirs = passage("a", text.format(500), titles[0]), passage("b", text.format(320), titles[1])
    assert len(sides(ours, theirs)) == expected


def test_one_firms_undated_figures_from_two_years_do_not_disagree():
    ours = passage("a", "The company has 500 full-time employees.", "Acme report 2019")
    assert sides(ours, passage("b", ours.text.replace("500", "320"), "Acme report 2020")) == []


def test_each_figure_is_shown_once():
    texts = [f"The hospital has {beds} beds." for beds in (500, 300, 300, 420)]
    (group,) = sides(*(passage(str(number), text) for number, text in enumerate(texts)))
    assert group == [texts[0], texts[1], texts[3]]
