"""What every format shows."""

import re
from dataclasses import replace

import pytest

from rumbo.messages import speaking
from rumbo.report.annexes import public_names
from rumbo.report.markdown import render_markdown
from rumbo.report.structure import Block, CellProof, Citation, Emphasis, Section, Sentence
from tests.report.reading import READABLE, seen
from tests.report.samples import (
    HIGH,
    INFERENCE,
    LOW,
    MOUNTAIN,
    PAGE,
    PILOT,
    ROUTES,
    brief,
    calculated_report,
    full_report,
    with_table,
)

every_format = pytest.mark.parametrize("suffix", READABLE)


@every_format
def test_a_report_shows_all_its_parts(tmp_path, suffix):
    page = seen(full_report(), tmp_path, suffix)
    for text in (
        "5 January 2027 · Version 2",
        f"{ROUTES.en} [1]",
        f"“{MOUNTAIN.en}” [1]",
        "a year. [2][3]",
        "August 26.3 [1]",
        "The sources disagree",
        f"“{LOW.en}” [2]",
        f"“{HIGH.en}” [4, p. 3]",
        "The sources did not answer this. See “What the sources did not answer”.",
        "What a used electric van sells for.",
        "The chargers' price has a second source.",
        "Pilot results · 5 October 2026",
        "Cited: Range; Energy use",
        "Αθήνα, Москва",
        "“scan.pdf” has no text.",
        "From “Costs and grants”. Reason: The passage does not give that figure.",
        "4 documents and 1 web page",
        "7 calls; 18,400 tokens; 0.05 USD",
        "2 sentences. The writer's own inference",
    ):
        assert text in page
    assert INFERENCE.en in page
    assert "no mark in brackets is the writer" in page
    assert page.place(ROUTES.en) < page.place("What the pilot showed")
    assert page.count("Costs and grants") == (2 if suffix == ".md" else 3)
    assert page.links == {PAGE}


@every_format
def test_a_report_speaks_its_own_language_and_not_the_terminals(tmp_path, suffix):
    with speaking("en"):
        page = seen(full_report("es"), tmp_path, suffix)
    for text in ("5 de enero de 2027", f"«{MOUNTAIN.es}»", "Cómo se hizo este informe", "18.400 tokens"):
        assert text in page
    assert not any(word in page for word in ("Source", "Contents", "analysis", "undated"))


@every_format
def test_a_brief_says_that_it_is_one_and_is_too_short_for_contents(tmp_path, suffix):
    page = seen(brief(), tmp_path, suffix)
    assert "This is an evidence brief" in page
    assert page.place("In short") < page.place("What the pilot showed") < page.place("Pilot results “The")
    assert page.count("What the pilot showed") == 1


@every_format
def test_the_authors_folders_are_not_shown(tmp_path, suffix):
    page = seen(full_report(), tmp_path, suffix)
    assert "money/costs.md" in page
    assert "someone" not in page
    assert b"someone" not in (tmp_path / f"report{suffix}").read_bytes()


@every_format
def test_a_wide_ragged_table_loses_no_cell(tmp_path, suffix):
    rows = [[f"r{row}c{column}x" for column in range(14 - row)] for row in range(3)]
    page = seen(with_table([f"h{column}x" for column in range(12)], rows), tmp_path, suffix)
    assert all(cell in page for row in rows for cell in row)


@every_format
def test_a_report_of_two_thousand_sentences_is_whole(tmp_path, suffix):
    sentence = full_report().sections[0].sentences[0]
    sentences = tuple(replace(sentence, text=f"Finding{n}x.", block=n // 5) for n in range(2000))
    section = Section(id="long", title="Long", sentences=sentences, blocks=(Block(),) * 400)
    assert seen(replace(full_report(), sections=(section,)), tmp_path, suffix).count("Finding") == 2000


def test_highlights_are_not_a_heading_and_give_way_to_a_summary():
    assert "> **In short**" in render_markdown(brief())
    assert "In short" not in render_markdown(replace(brief(), highlights=()))
    assert "In short" not in render_markdown(replace(full_report(), highlights=brief().highlights))


def test_a_summary_at_the_end_of_an_outline_keeps_its_place_and_still_opens_the_report():
    report = full_report()
    text = render_markdown(replace(report, sections=report.sections[::-1]))
    assert text.index(ROUTES.en) < text.index("## Resale value") < text.index("## Summary")


@every_format
def test_a_calculated_report_shows_pages_lists_gaps_and_its_workings(tmp_path, suffix):
    page = seen(calculated_report(), tmp_path, suffix)
    for text in (
        "That is too much. Ask for a better price.",
        "calc. 3",
        "Fuel today",
        "€0.155 €0.165 no data [1, pp. 12–13]",
        "Price. A van is €640 a month. [2, p. 2]",
        "Visit the dealer. These are the writer's judgements.",
        "November 2026 · Draft",
        "lease.pdf",
        "Fuel saved 60% Assumed: =Pilot cut",
        "Fuel saved a year: 53.5 × 60% × 1,000 = 32,100 EUR",
    ):
        assert text in page
    passage = "Lease: 640 EUR per month. “The lease is €640 a month for each van.” [2, p. 2]"
    assert ("32,100 EUR [1, p. 12]" if suffix == ".md" else passage) in page
    assert "99.9" not in page


def test_judgement_is_marked_once_in_a_paragraph_and_emphasis_is_kept():
    text = render_markdown(calculated_report())
    assert (text.count("[analysis]"), text.count("[assumption]")) == (0, 1)
    report = calculated_report()
    judgement = tuple(each for each in report.sections[0].sentences if each.check == "analysis")
    alone = render_markdown(replace(report, sections=(replace(report.sections[0], sentences=judgement),)))
    assert "That is too much. Ask for a better price. [analysis]" in alone
    assert alone.count("[analysis]") == 1
    assert "### Fuel today" in text
    assert "about **€37,000 a year**, net." in text
    assert "1. **Price.** A van" in text


def test_emphasis_stays_on_its_words_when_spaces_are_tidied():
    sentence = Sentence(text="  A \n big  deal", check="analysis", emphasis=(Emphasis(start=6, end=9),))
    section = Section(id="s", title="S", sentences=(sentence,), blocks=(Block(),))
    assert "A **big** deal" in render_markdown(replace(brief(), sections=(section,)))


@pytest.mark.parametrize(
    ("cell", "pages", "expected"),
    [
        ("12", [[3, 3], [3, 3]], "|\n\nSource: [1, p. 3]\n"),
        ("12", [[3, 9], [3, 9]], "| Source | [1, p. 3] | [1, p. 9] |"),
        ("12", [[3, 3], [9, 9]], "| 12 | 12 | [1, p. 9] |"),
        ("A clause that is quite long", [[3, 5], [7, 9]], "long [1, p. 7] | A clause that is quite long [1, p. 9] |"),
    ],
)
def test_a_tables_citations_go_where_they_take_least_room(cell, pages, expected):
    def proof(page):
        citation = Citation(source=PILOT, locator=f"p. {page}", quote="", passage="range")
        return CellProof(check="checked", citations=(citation,))

    rows = (
        Sentence(text="", check="checked", cells=("Row", cell, cell), cell_proofs=(CellProof(), *map(proof, row)))
        for row in pages
    )
    section = Section(id="s", title="S", sentences=tuple(rows), blocks=(Block(kind="table", columns=("", "A", "B")),))
    assert expected in re.sub(" +", " ", render_markdown(replace(brief(), sections=(section,))))


def test_a_series_is_drawn_only_where_a_chart_was_asked_for():
    report = full_report()
    section = report.sections[1]
    unasked = replace(section, blocks=tuple(replace(block, chart=False) for block in section.blocks))
    assert "█" in render_markdown(report)
    assert "█" not in render_markdown(replace(report, sections=(unasked,)))


@pytest.mark.parametrize(
    "names",
    [
        {"/home/ana/docs/a.md": "a.md"},
        {"/home/ana/docs/a.md": "docs/a.md", "/home/ana/docs2/a.md": "docs2/a.md"},
        {"/home/ana/docs/a.md": "docs/a.md", "/tmp/new/a.md": "new/a.md", "/home/luis/b.md": "b.md"},
        {r"C:\Users\Ana\docs\a.md": "a.md", r"D:\b.md": "b.md"},
        {"https://ana:secret@example.org/a@b": "https://example.org/a@b"},
    ],
)
def test_sources_are_named_without_private_folders_or_passwords(names):
    assert public_names(names) == names
