import textwrap

import pytest

from rumbo.sources.readers import read_file

STORY = "El niño comió en Cádiz con sus padres. Después se fue a la playa con María y pagó 5 € por un “helado”."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(texts, encoding, ending):
    assert texts(f"{STORY}{ending}{ending}Fin.".encode(encoding), "a.txt") == [STORY, "Fin."]


def test_a_declared_charset_is_obeyed(read):
    text = "Привет, это обычный текст на русском языке."
    assert read(text.encode("koi8-r"), "a.txt", charset="koi8-r").blocks[0].text == text


@pytest.mark.parametrize("width", range(36, 100, 7))
def test_wrapped_lines_are_joined(texts, width):
    assert texts(textwrap.fill(f"{STORY} {STORY}", width), "a.txt") == [f"{STORY} {STORY}"]


def test_short_lines_and_list_items_stay_apart(texts):
    lines = ["Owner: María", "Budget: 500", "- paint the wall", "- lay the floor", "1. First", "2. Second"]
    assert texts("\n".join(lines), "a.txt") == lines


def test_text_without_headings_is_located_by_line_in_its_language(passages):
    assert passages(f"\n\n{textwrap.fill(STORY, 60)}", "a.txt")[0].locator == "líneas 3–4"
    assert passages("It is the only line.", "a.txt")[0].locator == "line 1"


def test_each_part_of_a_long_wrapped_paragraph_has_its_own_lines(passages):
    lines = [f"The crew that worked on day {number} laid ten metres of" for number in range(1, 101)]
    for passage in passages("\n".join(f"{line} pipe." for line in lines), "a.txt"):
        first, last = map(int, passage.locator.removeprefix("lines ").split("–"))
        assert passage.text == " ".join(f"{line} pipe." for line in lines[first - 1 : last])


def test_restructured_text_has_headings_and_code(passages):
    source = "Guide\n=====\n\nSetup\n-----\n\nRun this::\n\n    make all\n\nThen wait."
    [passage] = passages(source, "a.rst")
    assert (passage.locator, passage.headings) == ("Setup", ("Guide", "Setup"))
    assert [passage.text[start:end] for start, end in passage.code] == ["make all"]


def test_control_characters_and_colour_codes_are_dropped(texts):
    assert texts("All \x1b[32mtests\x1b[0m pass\0ed, at\xa0last.", "a.txt") == ["All tests passed, at last."]


def test_markdown_loses_its_markup_and_keeps_its_links(read):
    document = read(
        "---\ntitle: Guide\ndate: 2026-03-04\n---\n# Costs\n\nIt *costs* `5`\neuros, says [the **mayor**][m].[^1]\n\n"
        "[m]: https://example.org/m\n[^1]: In March.\n[^2]: https://example.org/2\n",
        "a.md",
    )
    heading, paragraph, *notes = document.blocks
    assert (document.title, document.date, heading.kind) == ("Guide", "2026-03-04", "heading")
    assert (paragraph.text, paragraph.locator) == ("It costs 5 euros, says the mayor.[^1]", "Costs")
    [link] = paragraph.links
    assert (paragraph.text[link.start : link.end], link.target) == ("the mayor", "https://example.org/m")
    assert [note.text for note in notes] == ["[^1]: In March.", "[^2]: https://example.org/2"]


def test_a_no_break_space_may_follow_the_mark_of_a_heading(read):
    heading, paragraph = read("#\xa0Costs\n\nIt costs 5 euros.", "a.md").blocks
    assert (heading.kind, paragraph.locator) == ("heading", "Costs")


def test_a_markdown_row_keeps_its_column_names_and_links(read):
    [row] = read("| Task | Source |\n|---|---|\n| Paint | [plan](p.md) |", "a.md").blocks
    assert row.text == "Task: Paint; Source: plan"
    assert [row.text[link.start : link.end] for link in row.links] == ["plan"]


def test_a_file_without_a_title_is_called_by_its_name(tmp_path):
    (path := tmp_path / "annual_report.TXT").write_text("It went well.")
    assert read_file(path).title == "annual report"
