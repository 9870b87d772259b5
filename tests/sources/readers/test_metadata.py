import docx
import pptx
import pytest

from rumbo.sources.document import Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.splitting import split_into_passages

FILING = [
    "# UNITED STATES SECURITIES AND EXCHANGE COMMISSION",
    "FORM 10-K",
    "For the fiscal year ended June 30, 2019",
    "Ostrey Mills, Inc.",
    "(Exact name of registrant as specified in its charter)",
    "The registrant has duly caused this report to be signed on its behalf.",
    "Date: August 2, 2019",
]
NOTICE = [
    "# III. OTRAS DISPOSICIONES",
    "901 Resolución de 4 de marzo de 2024, por la que se publica el II Convenio colectivo de hornos.",
]


def printed(lines, title="", name="file.pdf"):
    """A PDF that was made in 2023."""
    draft = DocumentBuilder(name)
    draft.describe(title, "D:20230105")
    draft.place = Place("page", 1)
    for line in lines:
        draft.add_heading(line[2:], 1) if line.startswith("# ") else draft.add(line)
    return draft.finish()


@pytest.mark.parametrize(
    ("lines", "title", "expected"),
    [
        (
            FILING,
            "0001018724-18-000005",
            ("Ostrey Mills, Inc., Form 10-K, fiscal year ended June 30, 2019", "2019-08-02"),
        ),
        (NOTICE, "Disposición 901 del BOE núm. 58 de 2024", ("II Convenio colectivo de hornos", "2024-03-04")),
        (
            ["# Mills report record flour sales", "Sales rose in 2023."],
            "Q1 EX-99.1",
            ("Mills report record flour sales", "2023-01-05"),
        ),
        (["# Contents", "The accounts of 2019 were closed."], "2019-0042-17", ("file", None)),
        (["# Rates", "Version 2", "For all sites", "By Ana", "Published: 3 May 2021"], "", ("Rates", "2021-05-03")),
    ],
)
def test_a_document_is_named_and_dated_by_its_cover_and_never_by_a_late_printing(lines, title, expected):
    document = printed(lines, title)
    assert (document.title, document.date) == expected


def test_a_date_in_the_file_s_name_is_used_if_the_text_gives_none():
    assert printed(["We met."], name="minutes_2021-05-03.pdf").date == "2021-05-03"


def test_header_fields_give_the_title_date_and_status_that_go_with_every_passage(read):
    text = "RFC: 12\nTitle: Night baking\nStatus: Superseded\nCreated: 09-Jan-2023\nSuperseded-By: 15\n\nWe bake."
    passage = split_into_passages(read(text, "rfc-12.txt"), "/docs/rfc-12.txt")[-1]
    assert passage.document == "RFC 12: Night baking (rfc-12.txt, 2023-01-09, Superseded by 15)"


@pytest.mark.parametrize(
    ("content", "name", "status"),
    [
        ("---\ntitle: Lease\nstatus: final\n---\nThe rent is 950.", "a.md", "final"),
        ("# Contrato\n\nBORRADOR\n\nLa renta es de 950.", "a.md", "Borrador"),
        ("# Lease (draft)\n\nThe rent is 950.", "a.md", "Draft"),
        ("# Final accounts\n\nDraft beer sold well.", "a.md", ""),
        ("Task,Status\n,Draft\nPaint,Approved", "a.csv", ""),
        ("| Task | Status |\n|-|-|\n| | Draft |\n| Paint | Approved |", "a.md", ""),
    ],
)
def test_only_a_status_that_the_document_gives_itself_is_kept(read, content, name, status):
    assert read(content, name).status == status


@pytest.mark.parametrize(
    "words",
    [
        "The registrant has duly caused this Annual Report on Form 10-K to be signed on its behalf.",
        "Under the requirements of Section 13 of the Securities Exchange Act of 1934, this report was signed.",
    ],
)
def test_a_filing_is_dated_by_its_signature_however_that_is_worded(words):
    assert printed([*FILING[:5], words, FILING[-1]]).date == "2019-08-02"


def test_a_generated_document_does_not_take_its_template_s_date(read):
    (document := docx.Document()).add_paragraph("It is due.")
    (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "It is due"
    assert (read(document, "a.docx").date, read(deck, "a.pptx").date) == (None, None)
