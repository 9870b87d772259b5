from datetime import date

import docx
import openpyxl
import pytest
import typst
from docx.shared import Pt

from rumbo import RumboError
from tests.project.fixtures import refusal

TABLE = [["Task", "Owner", "Days"], ["Get quotes", "", "3"], ["Install", "María", "2"]]


def read(office, outline):
    plan = office.plan("Open the depot", outline=outline).plan
    return [(step.goal, step.owners, step.days) for step in plan.steps], [each.verdict for each in plan.constraints]


def test_an_outline_can_be_the_first_sheet_of_a_workbook(office, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Depot"], [], [*TABLE[0], "Due"], ["Get quotes", None, 3, date(2031, 3, 20)], TABLE[2]):
        book.active.append(row)
    book.create_sheet("Costs").append(["Vans", 12])
    book.save(tmp_path / "steps.xlsx")

    steps = office.plan("Open the depot", outline=tmp_path / "steps.xlsx").plan.steps

    assert [(each.goal, each.days, each.due) for each in steps] == [
        ("Get quotes", 3, date(2031, 3, 20)),
        ("Install", 2, None),
    ]


@pytest.mark.parametrize("as_table", [False, True])
def test_an_outline_can_be_a_word_document_with_its_constraints(office, tmp_path, as_table):
    document = docx.Document()
    document.add_heading("Depot")
    if as_table:
        table = document.add_table(0, 3)
        for row in TABLE:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    else:
        document.add_paragraph("Get quotes (3 days)", style="List Number")
        document.add_paragraph("Install (2 days, María)", style="List Number")
    document.add_heading("Constraints", 2)
    document.add_paragraph("Only Luis can install", style="List Bullet")
    document.save(tmp_path / "steps.docx")

    assert read(office, tmp_path / "steps.docx") == ([("Get quotes", (), 3), ("Install", ("María",), 2)], ["broken"])


def test_constraints_under_a_table_are_not_taken_for_steps(office):
    lines = [*map(",".join, TABLE), "", "Constraints:", "- Only Luis can install"]

    assert read(office, lines) == ([("Get quotes", (), 3), ("Install", ("María",), 2)], ["broken"])


def test_a_damaged_workbook_is_refused_by_name(office, tmp_path):
    (tmp_path / "steps.xlsx").write_bytes(b"PK\x03\x04 and no more")

    with pytest.raises(RumboError, match=r"steps\.xlsx"):
        read(office, tmp_path / "steps.xlsx")


def test_bullets_under_a_step_in_word_are_its_notes_and_those_under_a_phase_are_steps(office, tmp_path):
    document = docx.Document()
    document.add_paragraph("Get quotes (3 days)", style="List Bullet")
    document.add_paragraph("Ask 3 firms", style="List Bullet 2")
    document.add_paragraph("Compare warranties", style="List Bullet").paragraph_format.left_indent = Pt(54)
    document.add_paragraph("Works", style="List Bullet")
    document.add_paragraph("Install (2 days, María)", style="List Bullet 2")
    document.save(tmp_path / "steps.docx")

    quotes, install = office.plan("Open the depot", outline=tmp_path / "steps.docx").plan.steps

    assert (quotes.goal, quotes.reason, install.goal) == ("Get quotes", "Ask 3 firms. Compare warranties.", "Install")


def test_bullets_pasted_without_their_indent_are_notes_of_the_numbered_step_above(office):
    plan = office.plan("Open the depot", outline=["1. Get quotes (3 days)", "• Ask around", "2. Install (2 days)"]).plan

    assert [(step.goal, step.has_reason) for step in plan.steps] == [("Get quotes", True), ("Install", False)]


def test_a_scanned_page_of_an_outline_is_named_with_a_plan_and_refused_for_a_report(office, tmp_path):
    picture = '#image(bytes((0,)), format: (encoding: "luma8", width: 1, height: 1), width: 100%, height: 100%)'
    source = f"- Get quotes (3 days)\n- Install (2 days)\n#page(margin: 0pt)[{picture}]"
    (tmp_path / "steps.pdf").write_bytes(typst.compile(source.encode()))

    plan = office.plan("Open the depot", outline=tmp_path / "steps.pdf").plan

    assert any("p. 2" in each.message for each in plan.unchecked)
    assert (
        "p. 2" in refusal("bad_plan", office.research, "Depot", docs=tmp_path, outline=tmp_path / "steps.pdf").message
    )
