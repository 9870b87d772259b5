import json
from pathlib import Path

import pytest
from docx import Document
from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo import Rumbo, RumboError
from tests.workflows.research.reading import sentences, text, titles

EXAMPLES = Path(__file__).parents[3] / "examples" / "docs"


@pytest.fixture
def brief(cli, tmp_path):
    def command(topic, language="en", outline=None, *more):
        (tmp_path / "outline.txt").write_text("\n".join(outline or []), encoding="utf-8")
        outlined = ["--outline", tmp_path / "outline.txt"] if outline else []
        return cli("research", topic, "--docs", EXAMPLES / language, "--yes", "--json", *outlined, *more).json

    return command


@pytest.mark.parametrize(
    ("language", "question", "answer"),
    [
        ("en", "What was the average range of a loaded van?", "210 km"),
        ("es", "¿Cuándo vota la asamblea general?", "20 de febrero de 2027"),
        ("es", "¿Cuánto cuestan los cargadores?", "52.000 €"),
        ("es", "cuantos conductores prefieren el diesel", "tres conductores"),
    ],
)
def test_a_question_gets_a_short_brief_of_true_quotations(brief, language, question, answer):
    run = brief(question, language)

    assert run["report"]["language"] == language
    assert answer in text(run)
    assert len(text(run).split()) <= 300
    assert run["usage"]["calls"] == 0
    for each in sentences(run):
        assert each["check"] == "quoted"
        assert each["text"] in Path(each["citations"][0]["source"]).read_text(encoding="utf-8")


def test_a_theme_is_drawn_from_several_documents_and_says_nothing_twice(brief):
    run = brief("Electric vans at La Espiga")

    said = [each["text"] for each in sentences(run)]
    assert titles(run["report"]) == titles(run["plan"])
    assert all(section["sentences"] for section in run["report"]["sections"])
    assert len(run["report"]["sources"]) >= 3
    assert len(said) == len(set(said))
    assert "Fictional example" not in text(run)


def test_an_outline_is_filled_section_by_section_and_what_is_absent_is_a_gap(brief):
    outline = ["Summary", "Risks", "Range", "Parrots", "Conclusion"]

    run = brief("Electric vans", "en", outline)

    assert titles(run["report"]) == outline
    assert "largest financial risk" in text(run, "Risks")
    assert "mountain routes" in text(run, "Range")
    assert sentences(run, "Summary")
    assert run["report"]["gaps"] == ["Parrots: Nothing on this was found in the sources."]


def test_an_introduction_is_not_the_notice_that_opens_every_document(brief):
    introduction = text(brief("Electric vans", "en", ["Introduction", "Costs"]), "Introduction")

    assert "electric van" in introduction
    assert "Fictional" not in introduction


def test_an_outline_may_be_a_word_file(brief, tmp_path):
    document = Document()
    document.add_heading("Costs")
    document.add_paragraph("Risks", style="List Number")
    document.save(tmp_path / "outline.docx")

    assert titles(brief("Electric vans", "en", None, "--outline", tmp_path / "outline.docx")["report"]) == [
        "Costs",
        "Risks",
    ]


def test_twin_titles_in_an_outline_both_get_quotations(brief):
    first, second = brief("Electric vans", "en", ["Risks", "Risks"])["report"]["sections"]

    assert first["sentences"]
    assert second["sentences"]


def test_aspects_listed_in_the_topic_become_sections_and_a_table_stays_a_table(brief):
    run = brief("Furgonetas eléctricas: costes, consumo y riesgos", "es")

    assert titles(run["report"]) == ["En breve", "Costes", "Consumo", "Riesgos"]
    assert "Ejemplo ficticio" not in text(run)
    assert ["Julio", "25,9"] in [each["cells"] for each in sentences(run, "Consumo")]


def test_a_brief_quotes_the_named_company_s_row_with_its_scale(cli, tmp_path):
    for name, income in (("Acme", 41), ("Borel", 77)):
        rows = f"| Net interest income | 3 | 2 |\n| Wages | 9 | 8 |\n| Net income | {income} | 30 |"
        table = f"## Results\n\n(In millions)\n\n| | 2025 | 2024 |\n|-|-|-|\n{rows}"
        (tmp_path / f"{name}.md").write_text(f"# {name} Inc.\n\n{table}")

    run = cli("research", "What was Acme's net income in 2025?", "--docs", tmp_path, "--yes", "--json").json

    assert "(In millions) Net income; 2025: 41" in text(run)
    assert not any(other in text(run) for other in ("77", "Wages", "interest"))


def test_two_figures_for_one_thing_are_both_quoted_once(brief):
    said = text(brief("How much will installing the chargers cost?"))

    assert (said.count("€38,000"), said.count("€52,000")) == (1, 1)


def test_a_sentence_that_points_back_comes_with_the_one_before(cli, tmp_path):
    filler = "The yard was swept on Monday. " * 3
    (tmp_path / "note.txt").write_text(f"{filler}Orla Brennan joined in 2019. She designed the zinc footbridge.")

    run = cli("research", "Who designed the zinc footbridge?", "--docs", tmp_path / "note.txt", "--yes", "--json").json

    assert "Orla Brennan joined in 2019. She designed the zinc footbridge." in text(run)


def test_a_question_is_answered_though_its_words_are_in_different_passages(brief):
    assert "six-year loan" in text(brief("How will the purchase be financed?"))


@pytest.mark.parametrize(
    "topic",
    [
        "Volcanoes of Jupiter",
        "The cost of medieval cathedrals in Normandy",
        "Coffee prices",
        "Which grant did the Toledo workshop get?",
    ],
)
def test_a_topic_that_the_documents_do_not_treat_gets_no_brief(brief, topic):
    run = brief(topic)

    assert (run["status"], run["report"], run["error"]["code"]) == ("failed", None, "nothing_found")


def test_a_question_in_the_other_language_names_the_remedy(brief):
    assert "RUMBO_EMBEDDINGS" in brief("¿Cuál es la autonomía de las furgonetas?", "en")["error"]["message"]


def test_over_both_languages_the_brief_keeps_to_that_of_the_question(brief):
    run = brief("¿Debe La Espiga comprar furgonetas eléctricas?", "")

    assert {passage["language"] for passage in run["report"]["passages"]} == {"es"}


def test_a_brief_waits_for_approval_like_any_run(app):
    run = app.research("Electric vans", docs=[EXAMPLES / "en"])

    assert (run.status, run.report, run.estimate.usd) == ("awaiting_approval", None, 0)
    assert app.approve_run(run.run).report.sections[0].sentences[0].citations[0].locator


@settings(max_examples=25)
@given(st.text(max_size=30), st.lists(st.text(max_size=12), max_size=3))
def test_any_topic_and_outline_end_in_a_run_or_a_clear_refusal(tmp_path, noise, outline):
    try:
        run = Rumbo(home=tmp_path).research(
            f"vans {noise}", docs=EXAMPLES / "en", outline=outline or None, approve=True
        )
    except RumboError as error:
        code = error.code
    else:
        code = run.error.code if run.error else run.status

    assert code in ("done", "nothing_found", "bad_plan")


@pytest.mark.parametrize("language", ["es", "en"])
def test_briefs_hold_the_answers_to_public_questions(app, shared_data, language):
    rows = (shared_data / "xquad" / "questions.jsonl").read_text(encoding="utf-8").splitlines()[::20]
    folder = shared_data / "xquad" / "docs" / language

    def is_answered(row):
        report = app.research(row["question"], docs=folder, approve=True).report
        return report is not None and row["answer"] in " ".join(s.text for e in report.sections for s in e.sentences)

    assert sum(is_answered(json.loads(row)[language]) for row in rows) >= 0.85 * len(rows)


def test_long_runs_of_digits_and_marks_do_not_stall_a_brief(cli, tmp_path):
    odd = ["0." + "1" * 300 + "x", "[" * 300, "-" * 300 + "x", "a: " * 150, ". " + "9-" * 150 + "x"]
    (tmp_path / "floats.txt").write_text("\n\n".join(f"Rounding errors give {each} here" for each in odd))

    assert text(cli("research", "rounding errors", "--docs", tmp_path / "floats.txt", "--yes", "--json").json)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "The supplier contract for flour runs for three years.",
            "The supplier contract for flour runs for five years.",
        ),
        ("Sales of flour by the supplier rose sharply in May.", "Sales of flour by the supplier fell sharply in May."),
        (
            "The flour supplier audits the northern store weekly.",
            "The flour supplier audits the southern store weekly.",
        ),
    ],
)
def test_sentences_that_differ_in_one_word_are_both_quoted_once(cli, tmp_path, one, other):
    (folder := tmp_path / "notes").mkdir()
    (folder / "a.txt").write_text(one)
    (folder / "b.txt").write_text(other)

    run = cli("research", "flour supplier", "--docs", folder, "--yes", "--json").json

    assert sorted(each["text"] for each in sentences(run)) == sorted([one, other])


@pytest.mark.parametrize(
    "topic",
    [
        "Summarise these documents",
        "Please prepare a comprehensive assessment of the pilot",
        "Write a detailed report for the board about our electric vans, including economics and stakeholders",
    ],
)
def test_the_wording_of_a_request_is_not_its_subject(brief, topic):
    assert len(sentences(brief(topic))) >= 5


@pytest.mark.parametrize("outline", [["Summary"], ["Introduction", "Current situation", "Main points", "Conclusion"]])
def test_general_titles_are_filled_with_the_best_on_the_topic(brief, outline):
    assert all(section["sentences"] for section in brief("electric vans", "en", outline)["report"]["sections"])


def test_a_section_asked_for_by_name_takes_its_sentences_from_the_others(brief, cli):
    brief("What would the insurance and running costs be?")

    run = cli("runs", "revise", "last", "Please add insurance. Thanks!", "--json").json

    assert "Insurance is €150" in text(run, "Insurance")
    assert text(run).count("Insurance is €150") == 1


def test_bare_spanish_words_over_spanish_documents_give_a_spanish_brief(brief):
    assert brief("presupuesto cargadores", "es")["report"]["language"] == "es"


@pytest.mark.parametrize(
    ("language", "question", "answer"),
    [
        ("en", "How expensive is the insurance?", "150"),
        ("en", "Is the loan a good idea?", "4.2"),
        ("en", "Were the deliveries punctual?", "98%"),
        ("es", "¿Merecen la pena las placas solares?", "30 %"),
        ("es", "¿En cuánto tiempo se recupera la inversión?", "tres años"),
    ],
)
def test_a_source_need_only_name_the_things_that_a_question_is_about(brief, language, question, answer):
    assert answer in text(brief(question, language))


def test_each_part_of_a_question_gets_its_quotation(cli, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "costs.md").write_text(
        "# The new dental clinic\n\nOpening the new dental clinic will cost 186,500 euros in all."
    )
    (tmp_path / "docs" / "builder.md").write_text(
        "# An offer\n\nThe builder's deadline is seven weeks after the contract is signed. The walls will be white."
    )

    topic = "What will opening the new dental clinic cost, and what is the deadline?"
    quoted = text(cli("research", topic, "--docs", tmp_path / "docs", "--yes", "--json").json)

    assert "186,500" in quoted
    assert "seven weeks" in quoted
    assert "white" not in quoted
