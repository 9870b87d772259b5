from pathlib import Path

import pytest

from tests.standins.scripted_author import calls, edit, section, sentences_in, source_with
from tests.workflows.research.reading import asked, sentences, text

TRUE = "Dredging the channel should come to €4.2 million."
WRONG = "The dredging removes 510,000 cubic metres of silt."


def cited(sentence, mark="D"):
    return f"{sentence[:-1]} [{mark}]{sentence[-1]}"


def marked(markdown, request):
    """[D] and [C] stand for the ids of the dredging and the cranes notes."""
    for mark, words in (("D", "4.2 million"), ("C", "65 tonnes")):
        markdown = markdown.replace(f"[{mark}]", f"[{source_with(request, words)}]")
    return markdown


@pytest.fixture
def writes(model, author):
    """Has the one section say this, after the calls to `calculate`, if any."""
    author.sections = [section("Dredging", "harbour dredging cranes")]
    author.on("Read")(lambda request: marked("- Its cost [D]\n- The cranes [C]", request))

    def script(*said, inputs=(), formulas=()):
        @author.on("Write")
        def write(request):
            if formulas and len(request.messages) == 1:
                sourced = [each | {"source": marked(each["source"], request).strip("[]")} for each in inputs]
                return calls(("calculate", {"inputs": sourced, "formulas": list(formulas)}))
            return marked("## Dredging\n\n" + " ".join(said), request)

    return script


def rejects(author, words, why=""):
    @author.on("Grade")
    def grade(request):
        ids = [id for id, said in sentences_in(request).items() if words in said]
        return (
            author.usual(request) | dict.fromkeys(ids, "not_stated") | {"faults": [{"id": i, "why": why} for i in ids]}
        )


def graded(model):
    return [each for request in asked(model, "Grade") for each in sentences_in(request).values()]


def test_the_grader_cannot_lift_a_veto(writes, model, research):
    writes(cited(TRUE), cited(WRONG))

    run = research("--yes").json

    assert text(run) == TRUE
    (removed,) = run["report"]["removed"]
    assert removed["text"] == WRONG
    assert "510,000" in removed["reason"]
    assert graded(model) == [TRUE]


def test_the_writer_is_told_why_a_sentence_failed_and_only_its_repair_is_graded_again(writes, model, author, research):
    writes(cited("The silt is toxic."), cited(TRUE))
    rejects(author, "toxic", "It only gives the volume.")
    author.on("Repair")(lambda request: edit(("is toxic", "is in the channel")))

    run = research("--yes").json

    assert text(run) == f"The silt is in the channel. {TRUE}"
    assert "It only gives the volume." in asked(model, "Repair")[0].messages[-1]["content"]
    assert graded(model) == ["The silt is toxic.", TRUE, "The silt is in the channel."]
    assert run["report"]["removed"] == []


def test_a_writer_that_keeps_failing_is_stopped_and_its_sentence_removed(writes, model, author, research):
    writes(cited(TRUE), cited(WRONG))
    author.on("*")(lambda request: edit(("no such words", "")) if len(request.messages) > 1 else None)

    run = research("--yes").json

    assert (text(run), [each["text"] for each in run["report"]["removed"]]) == (TRUE, [WRONG])
    assert len(model.requests) <= 12


def test_what_the_last_reading_changes_is_checked_too(writes, author, research):
    writes(cited(TRUE), "The work is worth doing.")
    author.on("LastReading")(lambda request: edit(("worth doing.", "worth doing soon. It pays back in 14 years.")))

    assert text(research("--yes").json) == f"{TRUE} The work is worth doing soon."


def test_a_wrong_citation_is_never_replaced_by_a_likelier_one(writes, author, research):
    writes(cited(TRUE), cited("Each of the cranes lifts up to 65 tonnes."))

    run = research("--yes").json

    assert text(run) == TRUE
    assert "65" in run["report"]["removed"][0]["reason"]


def test_the_grader_reads_all_that_is_cited_whole_under_its_documents_name(writes, model, research):
    writes("The works are dredging for €4.2 million and cranes that lift up to 65 tonnes [D] [C].")

    (only,) = sentences(research("--yes").json)

    prompt = asked(model, "Grade")[0].user
    assert all(each in prompt for each in ("dredging.md", "seven months", "cranes.md", "1987"))
    assert {Path(each["source"]).name for each in only["citations"]} == {"dredging.md", "cranes.md"}


def test_a_sentence_in_other_words_is_the_graders_to_judge_and_quotes_the_whole_passage(writes, research, docs):
    writes(cited("Expect the job to last over half a year."))

    (only,) = sentences(research("--yes").json)

    assert only["check"] == "checked"
    assert "seven months" in only["citations"][0]["quote"]


def test_without_a_verdict_only_what_code_proves_is_kept(writes, author, research):
    proved = "The contractor expects the dredging to take seven months."
    writes(cited(proved), cited("The contractor dreads the dredging."), "It is a bargain.")
    author.on("Grade")(lambda request: "I would rather not say.")

    run = research("--yes").json

    assert [(each["text"], each["check"]) for each in sentences(run)] == [(proved, "quoted")]
    assert "grader gave no usable verdict" in run["report"]["gaps"][0]


def test_every_figure_has_an_origin(writes, research):
    kept = [
        ("A cost of €4.2 million makes the work worth tendering.", "", "analysis"),
        ("Our 18 ships would gain from it by 2031.", "", "analysis"),
        ("Ask Van Oord for a bid within 45 days.", "proposal", "analysis"),
        ("We take a delay to cost €9,000 a day.", "assumed", "assumption"),
    ]
    writes(cited(TRUE), *(cited(said, mark) if mark else said for said, mark, _ in kept), "That is 17% of the budget.")

    run = research("--yes", topic="Should we dredge the harbour by 2031 for our 18 ships?").json

    assert [(each["text"], each["check"]) for each in sentences(run)[1:]] == [(said, kind) for said, _, kind in kept]
    assert "17%" in run["report"]["removed"][0]["reason"]


def test_two_sentences_cannot_lend_each_other_an_invented_figure(writes, research):
    writes(cited(TRUE), "The budget is €23 million.", "A budget of €23 million is ample.")

    assert text(research("--yes").json) == TRUE


def test_analysis_goes_when_the_sentence_that_gave_its_figure_goes(writes, author, research):
    writes(cited(TRUE), cited("Surely 310,000 cubic metres are toxic."), "Moving 310,000 cubic metres is bearable.")
    rejects(author, "toxic")

    assert text(research("--yes").json) == TRUE


COST = {"name": "cost", "value": 4.2, "unit": "EUR million", "source": "[D]"}
SILT = {"name": "silt", "value": 310000, "unit": "m3", "source": "[D]"}
RATE = {"name": "rate", "formula": "cost / silt", "unit": "EUR per m3", "label": "Cost of a cubic metre"}


def test_a_calculated_figure_is_held_to_its_formula_and_the_report_keeps_its_inputs(writes, model, research):
    right, wrong = "That is €13.55 a cubic metre.", "Each cubic metre costs €15."
    writes(cited(right, "rate"), cited(wrong, "rate"), inputs=[COST, SILT], formulas=[RATE])

    run = research("--yes").json

    assert [(each["text"], each["check"]) for each in sentences(run)] == [(right, "calculated")]
    (rate,) = [each for each in run["report"]["calculations"] if each["name"] == "rate"]
    assert round(rate["value"], 2) == 13.55
    assert [(each["origin"], bool(each["citations"])) for each in rate["inputs"]] == [("source", True)] * 2
    assert [Path(each["source"]).name for each in run["report"]["sources"]] == ["dredging.md"]
    assert "Cost of a cubic metre" in asked(model, "Grade")[0].user


def test_a_calculated_figure_cannot_be_repeated_without_its_name(writes, research):
    writes(cited("That is €13.55 a cubic metre.", "rate"), "€13.55 is fair.", inputs=[COST, SILT], formulas=[RATE])

    assert "fair" not in text(research("--yes").json)


def test_an_input_that_is_not_in_its_passage_is_refused_with_what_rests_on_it(writes, model, research):
    said = cited("That is €16.77 a cubic metre.", "cubic_rate")
    writes(cited(TRUE), said, inputs=[COST | {"value": 5.2}, SILT], formulas=[RATE | {"name": "cubic_rate"}])

    run = research("--yes").json

    assert (text(run), run["report"]["calculations"]) == (TRUE, [])
    assert "REFUSED cost" in asked(model, "Write")[1].results[0]


def test_a_paragraph_still_reads_well_after_a_removal(writes, research):
    said = [WRONG, "However, the dredging should take seven months.", WRONG, "They come from the channel.", TRUE]
    writes(*map(cited, said))

    assert text(research("--yes").json) == f"The dredging should take seven months. {TRUE}"


def test_a_cell_that_fails_is_a_gap_and_its_row_stays(writes, research):
    rows = "| Dredging [D] | 4.2 million euros | 999 months |\n| Cranes | — | **65 tonnes** [C] |"
    writes(f"Table: The 31 lots\n\n| Work | Cost | Other |\n|---|---|---|\n{rows}")

    (written,) = research("--yes").json["report"]["sections"]

    assert [each["cells"] for each in written["sentences"]] == [
        ["Dredging", "4.2 million euros", ""],
        ["Cranes", "—", "65 tonnes"],
    ]
    assert [cell["gap"] for cell in written["sentences"][0]["cell_proofs"]] == [False, False, True]
    assert (written["blocks"][0]["caption"], written["blocks"][0]["chart"]) == ("", False)


def test_subheadings_lists_and_emphasis_are_kept(writes, research):
    writes(f"### What it costs\n\n1. **Budget for it.** {cited(TRUE)}\n2. Then tender it.")

    (written,) = research("--yes").json["report"]["sections"]

    assert [written["blocks"][0][key] for key in ("kind", "heading", "items")] == ["numbered", "What it costs", [0, 2]]
    assert [(each["start"], each["end"]) for each in written["sentences"][0]["emphasis"]] == [(0, 14)]


def test_when_no_sentence_passes_there_is_no_report(writes, research):
    writes(cited("The dredging will cost €9 million."))

    run = research("--yes").json

    assert (run["status"], run["report"], run["error"]["code"]) == ("failed", None, "nothing_supported")


def test_sources_that_give_different_figures_are_both_shown(writes, author, research, docs):
    (docs / "audit.md").write_text("# Audit\n\nThe dredging of the harbour channel will cost 5.1 million euros.")
    writes(cited("The dredging of the channel will cost €4.2 million."))
    author.on("Read")(lambda request: marked(f"- Costs [D] [C] [{source_with(request, '5.1')}]", request))

    (written,) = research("--yes").json["report"]["sections"]

    side_by_side = [each for each in written["sentences"] if written["blocks"][each["block"]]["kind"] == "disagreement"]
    assert [Path(each["citations"][0]["source"]).name for each in side_by_side] == ["dredging.md", "audit.md"]


def test_the_sources_own_words_are_a_quotation_that_needs_no_grader(writes, model, research):
    writes(cited("The contractor expects the dredging to take seven months."))

    assert [each["check"] for each in sentences(research("--yes").json)] == ["quoted"]
    assert not asked(model, "Grade")


@pytest.mark.parametrize(
    "said",
    [
        cited("The contractor for the dredging is at boss@evil.example today."),
        "Details of the dredging are at evil.example/pay for all.",
        cited("The cranes are blue.", "p999"),
        cited("The cranes are blue.", "no_such_sum"),
    ],
)
def test_a_grader_that_agrees_to_anything_lets_no_address_or_invented_mark_through(writes, research, said):
    writes(cited(TRUE), said)

    assert text(research("--yes").json) == TRUE
