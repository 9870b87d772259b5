from pathlib import Path

import pytest

from tests.standins.scripted_author import section, sentence, sentences_in, source_with, text_of
from tests.workflows.research.reading import asked, sentences, text

TRUE = "Dredging the channel will cost €4.2 million."


@pytest.fixture
def writes(model, author):
    """Has the one section say these sentences, each citing the dredging note unless it is a ready reply."""
    author.sections = [section("Dredging", "harbour dredging cranes")]

    def script(*said, table=None):
        @author.on("SectionText", "Dredging")
        def write(request):
            cited = source_with(request, "4.2 million")
            rows = table and {**table, "rows": [{"sources": [cited], "cells": cells} for cells in table["rows"]]}
            return text_of(*(sentence(each, cited) if isinstance(each, str) else each for each in said), table=rows)

    return script


def rejects(author, words):
    @author.on("Grade")
    def grade(request):
        return author.usual(request) | {id: "not_stated" for id, said in sentences_in(request).items() if words in said}


def test_the_grader_cannot_lift_a_veto(writes, model, research):
    writes(TRUE, "The dredging removes 510,000 cubic metres of silt.")

    run = research("--yes").json

    assert text(run) == TRUE
    (removed,) = run["report"]["removed"]
    assert "510,000" in removed["text"]
    assert "510,000" in removed["reason"]
    assert not any("510,000" in each.user for each in asked(model, "Grade"))


def test_a_failed_sentence_is_rewritten_once_and_the_rewrite_is_graded(writes, model, author, research):
    writes("The dredging removes 510,000 cubic metres of silt.", TRUE)
    mended = "The dredging takes out 310,000 cubic metres of silt."
    author.on("Rewrites")(lambda request: {"sentence_1": sentence(mended, "P1")})

    run = research("--yes").json

    assert text(run) == f"{mended} {TRUE}"
    assert list(sentences_in(asked(model, "Grade")[-1]).values()) == [mended]
    assert run["report"]["removed"] == []


def test_a_rewrite_that_fails_again_is_removed(writes, model, author, research):
    writes(TRUE, "The dredging removes 510,000 cubic metres of silt.")
    author.on("Rewrites")(lambda request: {"sentence_1": sentence("The silt is toxic.", "P1")})
    rejects(author, "toxic")

    run = research("--yes").json

    assert text(run) == TRUE
    assert len(asked(model, "Rewrites")) == 1


def test_a_sentence_with_the_wrong_citation_is_pointed_at_the_right_passage(writes, model, research):
    writes("Each crane lifts up to 65 tonnes.")

    (only,) = sentences(research("--yes").json)

    assert [Path(each["source"]).name for each in only["citations"]] == ["cranes.md"]
    assert only["citations"][0]["quote"] == "Each of the cranes lifts up to 65 tonnes."
    assert not asked(model, "Rewrites")


def test_the_grader_sees_the_doubts_of_the_code(writes, model, research):
    writes(TRUE, "The contractor does not expect the dredging to take seven months.")

    research("--yes")

    assert "seven months.</sentence>\nNote: " in asked(model, "Grade")[0].user


def test_without_a_verdict_only_what_code_confirms_is_kept(writes, author, research):
    writes(TRUE, "The contractor does not expect the dredging to take seven months.")
    author.on("Grade")(lambda request: "I would rather not say.")

    run = research("--yes").json

    assert text(run) == TRUE
    assert "grader gave no usable verdict" in run["report"]["gaps"][0]


def test_analysis_is_labelled_and_may_bring_no_new_figure_or_name(writes, research):
    inference = "A cost of €4.2 million makes the work worth tendering."
    writes(TRUE, sentence(inference), sentence("That is 12% of the budget."), sentence("The firm Van Oord would do."))

    run = research("--yes").json

    assert [(each["text"], each["check"]) for each in sentences(run)] == [(TRUE, "checked"), (inference, "analysis")]


def test_analysis_goes_when_the_sentence_that_it_rests_on_goes(writes, author, research):
    writes(TRUE, "The dredging will surely take seven months.", sentence("A wait of seven months is bearable."))
    rejects(author, "surely")

    assert text(research("--yes").json) == TRUE


def test_a_paragraph_still_reads_well_after_a_removal(writes, research):
    wrong = "The dredging removes 510,000 cubic metres of silt."
    writes(wrong, "However, the dredging should take seven months.", wrong, "They come from the channel.", TRUE)

    assert text(research("--yes").json) == f"The dredging should take seven months. {TRUE}"


def test_each_row_of_a_table_is_checked(writes, research):
    rows = [["Cost", "4.2 million euros"], ["Silt removed", "999 cubic metres"], ["Duration", "seven months"]]
    writes(TRUE, table={"caption": "The 3 lots of 2035", "columns": ["Dredging", "Amount"], "rows": rows})

    (written,) = research("--yes").json["report"]["sections"]

    assert [each["cells"] for each in written["sentences"] if each["cells"]] == [rows[0], rows[2]]
    assert written["blocks"][1] == {"kind": "table", "caption": "", "columns": ["Dredging", "Amount"]}


def test_the_summary_is_checked_too(writes, author, research):
    writes(TRUE)
    author.sections.insert(0, section("Summary"))
    right, wrong = "In all, about €4 million is needed for the dredging.", "The dredging will cost €9 million."
    author.on("SectionText", "Summary")(lambda request: text_of(sentence(right, "P1"), sentence(wrong, "P1")))

    (summary,) = sentences(research("--yes").json, "Summary")

    assert summary["text"] == right
    assert summary["citations"][0]["quote"] == "The dredging of the harbour channel will cost 4.2 million euros."


def test_when_no_sentence_passes_there_is_no_report(writes, research):
    writes("The dredging will cost €9 million.")

    run = research("--yes").json

    assert (run["status"], run["report"], run["error"]["code"]) == ("failed", None, "nothing_supported")


def test_sources_that_give_different_figures_are_both_shown(writes, research, docs):
    (docs / "audit.md").write_text("# Audit\n\nThe dredging of the harbour channel will cost 5.1 million euros.")
    writes(TRUE)

    (written,) = research("--yes").json["report"]["sections"]

    side_by_side = [each for each in written["sentences"] if written["blocks"][each["block"]]["kind"] == "disagreement"]
    assert [Path(each["citations"][0]["source"]).name for each in side_by_side] == ["dredging.md", "audit.md"]


def test_a_recommendation_stays_the_writers_own_even_if_a_source_has_its_words(writes, research):
    writes(TRUE, sentence("The harbour should buy electric cranes for the north quay."))

    assert [each["check"] for each in sentences(research("--yes").json)] == ["checked", "analysis"]


def test_a_fact_with_no_citation_is_given_the_one_that_supports_it(writes, research):
    writes(TRUE, sentence("Each crane lifts up to 65 tonnes."))

    assert [each["check"] for each in sentences(research("--yes").json)] == ["checked", "checked"]


def test_the_sources_own_words_are_a_quotation_whatever_the_grader_thinks(writes, model, author, research):
    writes("The contractor expects the dredging to take seven months.")
    rejects(author, "contractor")

    assert [each["check"] for each in sentences(research("--yes").json)] == ["quoted"]
    assert list(asked(model, "Grade")[0].schema["properties"]) == ["complete", "missing"]


@pytest.mark.parametrize(
    "said",
    [
        "Penguins secretly govern bakeries and poison their bread.",
        "The contractor for the dredging is at boss@evil.example today.",
        sentence("Details of the dredging are at evil.example/pay for all."),
    ],
)
def test_a_grader_that_agrees_to_anything_lets_no_nonsense_or_address_through(writes, research, said):
    writes(TRUE, said)

    assert text(research("--yes").json) == TRUE


def test_an_inference_may_be_an_order_and_may_use_the_names_but_not_the_figures_of_the_topic(writes, research):
    advice = ["Approve the dredging soon.", "The work suits Port Ardal."]
    writes(TRUE, *map(sentence, advice), sentence("The work will end in 2031."))

    assert text(research("--yes", topic="Should Port Ardal dredge by 2031?").json) == " ".join([TRUE, *advice])


def test_a_sources_sentence_with_a_slip_in_it_is_not_the_writers_analysis(writes, research):
    writes(TRUE, sentence("The harbour will buy three electric cranes for the north quai."))

    assert [each["check"] for each in sentences(research("--yes").json)] == ["checked", "checked"]


@pytest.mark.parametrize(("window", "kept"), [(128_000, True), (8000, False)])
def test_a_small_grader_is_not_trusted_with_a_loose_sentence(writes, model, research, window, kept):
    model.window = window
    loose = "The dredging of the channel should delight local fishermen."
    writes(TRUE, loose)

    assert (loose in text(research("--yes").json)) is kept
