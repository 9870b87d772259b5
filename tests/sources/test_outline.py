import pytest

from rumbo.errors import RumboError
from rumbo.sources.document import Place
from rumbo.sources.outline import as_text, in_pieces, in_section, on_pages, outline_of
from rumbo.sources.readers import read_document
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.sections import Bookmark
from rumbo.sources.splitting import split_into_passages

FILING = [
    [
        "# Annual report",
        "Item 1. Business 2",
        "Item 1A. Risks 2",
        "Item 2. Sites 2",
        "Item 7. Review 3",
        "Item 8. Sums 3",
    ],
    ["# PART I", "Item 1. Business.", "We bake.", "# Staff", "We are forty.", "Item 8 of this report has the sums."],
    [
        "# PART II",
        "# Item 8. Accounts",
        "Consolidated Balance Sheets",
        "Cash was 4.",
        "# Notes to Financial Statements",
    ],
    ["# Note 1. Debt", "We owe 9.", "# Balance Sheet", "It is all current."],
    ["# Notes to Financial Statements (continued)", "It falls due in May.", "# Note 12. Leases", "We rent an oven."],
]


def paged(pages, bookmarks=()):
    """Headings all of one size, as many PDFs have them."""
    draft = DocumentBuilder("report.pdf")
    draft.bookmarks = [Bookmark(*each) for each in bookmarks]
    for number, lines in enumerate(pages, 1):
        draft.place = Place("page", number)
        for line in lines:
            draft.add_heading(line[2:], 1) if line.startswith("# ") else draft.add(line)
    return split_into_passages(draft.finish(), "report.pdf")


def entries(passages, **options):
    return [(each.level, each.title, each.locator) for each in outline_of(passages, **options)]


def test_parts_items_statements_and_notes_nest_whatever_their_type():
    assert entries(paged(FILING)) == [
        (1, "Annual report", "p. 1"),
        (1, "PART I", "p. 2"),
        (2, "Item 1. Business.", "p. 2"),
        (3, "Staff", "p. 2"),
        (1, "PART II", "p. 3"),
        (2, "Item 8. Accounts", "p. 3"),
        (3, "Consolidated Balance Sheets", "p. 3"),
        (3, "Notes to Financial Statements", "p. 4"),
        (4, "Note 1. Debt", "p. 4"),
        (5, "Balance Sheet", "p. 4"),
        (4, "Note 12. Leases", "p. 5"),
    ]


def test_a_shortened_outline_keeps_the_items_and_notes():
    dropped = set(entries(paged(FILING))) - set(entries(paged(FILING), limit=9))
    assert {title for _, title, _ in dropped} == {"Annual report", "Staff"}


def test_articles_are_found_where_their_text_runs_on_and_an_annex_to_one_holds_no_others():
    pages = [
        ["Capítulo I Ámbito Artículo 1. Partes.", "Firman dos.", "Artículo 2. Jornada. Será de 1712 horas."],
        ["Anexo I", "Modelo de parte que se entrega.", "Artículo 3. Dietas.", "Artículo 2 de la ley: no se aplica."],
    ]
    found = [(level, title[:11]) for level, title, _ in entries(paged(pages))]
    assert found == [(1, "Capítulo I "), (2, "Artículo 1."), (2, "Artículo 2."), (3, "Anexo I"), (2, "Artículo 3.")]


def test_bookmarks_open_sections_where_their_words_stand():
    pages = [["Welcome."], ["The end of the welcome.", "Prices", "A loaf is 2."], ["Rye costs more."]]
    passages = paged(pages, [("Cover", 0, 1), ("Prices", 0, 2), ("Rye", 1, 3)])
    assert entries(passages) == [(1, "Cover", "p. 1"), (1, "Prices", "p. 2"), (2, "Rye", "p. 3")]
    assert [each.text for each in in_section(passages, "prices")] == ["A loaf is 2.", "Rye costs more."]


def test_a_section_is_read_whole_with_its_pages_and_headings_marked():
    text = as_text(in_section(paged(FILING), "note 1"))
    assert text.startswith("[p. 4]\n\n# PART II")
    assert "#### Note 1. Debt\n\nWe owe 9." in text
    assert "[p. 5]" in text
    assert "It falls due in May." in text
    assert "oven" not in text


def test_pages_are_chosen_by_number_and_range():
    assert {each.locator for each in on_pages(paged(FILING), "2, 4-9")} == {"p. 2", "p. 4", "p. 5"}


@pytest.mark.parametrize(
    ("choose", "what", "cause"),
    [
        (on_pages, "4-2", "not a range"),
        (on_pages, "0", "not a range"),
        (on_pages, "40", "last page with text is 5"),
        (in_section, "Note 13. Leases", "The nearest: Note 12. Leases"),
        (in_section, "", "no section"),
    ],
)
def test_what_is_not_there_is_refused_with_what_is(choose, what, cause):
    with pytest.raises(RumboError, match=cause):
        choose(paged(FILING), what)


def test_pieces_fit_lose_nothing_and_keep_a_table_together():
    rows = "".join(f"<tr><td>Oven {n}<td>{n}" for n in range(90))
    prose = "".join(f"<h2>Day {n}</h2><p>{'We baked all morning. ' * 20}" for n in range(9))
    page = f"<h1>Log</h1>{prose}<table><tr><th>Oven<th>Loaves{rows}</table>"
    passages = split_into_passages(read_document(page.encode(), "log.html"), "https://example.org/log")
    pieces = in_pieces(passages, 1500)
    assert [each for piece in pieces for each in piece] == passages
    assert all(len(as_text(piece)) <= 1500 for piece in pieces)
    assert as_text(pieces[-1]).count("|Oven|Loaves|") == 1
    assert "|Oven 0|0|" in as_text(pieces[-1])
    assert "|Oven 89|89|" in as_text(pieces[-1])


def test_an_annex_holds_no_later_articles_and_tables_after_the_last_provision_stand_alone():
    pages = [
        ["# Artículo 16. Subrogación", "Se subroga.", "# Anexo I", "Se entregan las nóminas del último año."],
        ["# Artículo 18. Póliza", "Hay un seguro.", "# Disposición derogatoria", "Se deroga el anterior."],
        ["# TABLA SALARIAL PARA 2024", "El peón cobra 1.286 euros."],
    ]
    assert [(level, title[:11]) for level, title, _ in entries(paged(pages))] == [
        (1, "Artículo 16"),
        (2, "Anexo I"),
        (1, "Artículo 18"),
        (1, "Disposición"),
        (1, "TABLA SALAR"),
    ]
