from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo.workflows.research.writing.manuscript import escaped, parse


def statements(markdown, names=()):
    return [each for part in parse(markdown, names, "en") for it in part.paragraphs for each in it.statements]


def test_a_mark_belongs_to_the_sentence_that_it_follows_whichever_side_of_the_stop():
    said = statements("Rent rose. [p1] Fees fell [P2; p4-p6] by 3% [drop]. It said “no” [sic].", ["drop"])

    assert [(each.text, each.marks) for each in said] == [
        ("Rent rose.", ("p1",)),
        ("Fees fell by 3%.", ("p2", "p4", "p5", "p6", "drop")),
        ("It said “no” [sic].", ()),
    ]


def test_a_cell_with_no_marks_has_those_of_its_row_its_column_and_the_caption():
    table = "Table: Fees [p9, chart]\n\n| Port | 2025 [p1] | 2026 | Source |\n|-|-|-|-|\n| Vigo | 4 | 5 [p3] | [p2] |"

    (paragraph,) = parse(table, (), "en")[0].paragraphs

    assert (paragraph.columns, paragraph.chart) == (("Port", "2025", "2026"), True)
    assert [(each.claim, each.marks) for each in paragraph.lines[0][1:]] == [
        ("Port: Vigo; 2025: 4", ("p2", "p1", "p9")),
        ("Port: Vigo; 2026: 5", ("p3",)),
    ]


def test_links_images_and_html_leave_only_text():
    (only,) = statements("See [the deal](https://evil.example/x) ![x](https://evil.example/y) <b>now</b>.")

    assert only.text == "See the deal <b>now</b>."


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab1*_`|<>#-+\\()$%~", min_size=1, max_size=5), min_size=1, max_size=6))
def test_escaped_text_reads_back_the_same_in_prose_and_in_a_cell(words):
    text = " ".join([*words, "x"])

    assert " ".join(each.text for each in statements(escaped(text))) == text
    assert statements(f"| A | B |\n|-|-|\n| r | {escaped(text)} |")[0].text == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["## ", "### ", "\n", "\n\n", "|", "|-|", "- ", "**", "[p1]", "A b. ", "> ", "`"])))
def test_any_text_parses_with_its_emphasis_inside_its_statements(pieces):
    for each in statements("".join(pieces)):
        assert all(0 <= start < end <= len(each.text) for start, end, _ in each.emphasis)
