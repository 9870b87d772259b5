"""What is particular to each format."""

import shutil
from dataclasses import replace
from itertools import pairwise

import docx
import pypdfium2
import pytest
from rich.console import Console

from rumbo.cli.markdown import FoldingMarkdown
from rumbo.report.markdown import render_markdown
from rumbo.sources.passage import Passage
from tests.report.reading import written
from tests.report.samples import GRANT, LOW, SAVING, brief, calculated_report, full_report, with_table


def test_a_pdf_has_bookmarks_metadata_and_a_language(tmp_path):
    report = full_report("es")
    path = written(report, tmp_path, ".pdf")
    with pypdfium2.PdfDocument(path) as pdf:
        assert [mark.get_title() for mark in pdf.get_toc()][:4] == [it.title for it in report.sections]
        assert pdf.get_metadata_value("Title") == report.title
        assert pdf[1].get_textpage().get_text_range().count(report.title) == 1
    assert b"/Lang(es)" in path.read_bytes().replace(b" ", b"")


def test_a_short_brief_takes_one_page(tmp_path):
    with pypdfium2.PdfDocument(written(brief(), tmp_path, ".pdf")) as pdf:
        assert len(pdf) == 1


def test_a_long_address_stays_inside_the_pdfs_margins(tmp_path):
    with pypdfium2.PdfDocument(written(full_report(), tmp_path, ".pdf")) as pdf:
        for page in pdf:
            text = page.get_textpage()
            assert max(text.get_rect(n)[2] for n in range(text.count_rects())) < page.get_width() - 60


def test_no_two_cells_of_a_wide_table_overlap_in_a_pdf(tmp_path):
    report = with_table(["Responsibilities"] * 11, [["Internationalisation"] * 11] * 2)
    with pypdfium2.PdfDocument(written(report, tmp_path, ".pdf")) as pdf:
        text = pdf[0].get_textpage()
        boxes = [text.get_rect(n) for n in range(text.count_rects())]
    cells = [box for box in boxes if box[2] - box[0] > 60]
    neighbours = [(one, other) for one, other in pairwise(cells) if abs(one[1] - other[1]) < 1]
    assert len(neighbours) > 10
    assert all(one[2] < other[0] for one, other in neighbours)


def test_word_has_styles_working_links_a_header_row_a_chart_and_a_language(tmp_path):
    report = full_report("es")
    document = docx.Document(written(report, tmp_path, ".docx"))
    find = document.element.xpath

    def styled(name):
        return [line.text for line in document.paragraphs if line.style.name.startswith(name)]

    assert styled("Title") == [report.title] == [document.core_properties.title]
    assert styled("Heading 1")[:4] == [section.title for section in report.sections]
    assert styled("toc 1") == styled("Heading 1")[1:]
    assert {"section_2", "source_4"} <= set(find("//@w:anchor")) <= set(find("//w:bookmarkStart/@w:name"))
    assert len(find("//w:tr[1]/w:trPr/w:tblHeader")) == 1
    assert "Agosto: 26,3" in find("//wp:docPr/@descr")[0]
    assert document.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["es-ES"]
    assert document.settings.element.xpath("//*[@w:name='compatibilityMode']/@w:val") == ["15"]


def test_a_page_holds_no_passage_that_it_does_not_cite(tmp_path):
    secret = Passage(id="other", source="/a/b.md", locator="", text="The salaries are these.")
    report = replace(brief(), passages=(*brief().passages, secret))
    assert "salaries" not in written(report, tmp_path, ".html").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_click_on_a_sentence_shows_its_passages_with_the_words_highlighted(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    address = written(full_report(), tmp_path, ".html").as_uri()
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        panel = page.locator("aside")
        assert not panel.is_visible()

        page.get_by_text("Each van attracts").click()
        assert panel.locator("mark").all_inner_texts() == [SAVING.en, GRANT.en]
        assert all(text in panel.inner_text() for text in (LOW.en, "money/costs.md", "Running costs"))

        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert panel.locator("mark").all_inner_texts() == [GRANT.en]
        page.keyboard.press("Escape")
        assert not panel.is_visible()

        page.get_by_role("cell", name="25.9").click()
        assert panel.locator("mark").all_inner_texts() == ["July 25.9"]
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert (requests, complaints) == ([address], [])

        page.goto(written(calculated_report(), tmp_path, ".html").as_uri())
        page.locator(".figure", has_text="€37,000").click()
        assert "9 × 640 × 12 − 32,100 = 37,020 EUR" in panel.inner_text()
        assert panel.locator("mark").all_inner_texts() == ["The lease is €640 a month for each van."]
        panel.get_by_text("Fuel saved a year").click()
        panel.get_by_text("Fuel (2026)").click()
        panel.locator("mark", has_text="2026: 53.5").wait_for()
        page.keyboard.press("Escape")
        page.get_by_role("cell", name="325,000").click()
        assert panel.locator("mark").all_inner_texts() == ["Item: Distance (km); 2025: 310,000; 2026: 325,000"]
        assert complaints == []


def test_a_narrow_terminal_cuts_no_figure_of_a_wide_table_short():
    report = with_table(["Internationalisation", *"ABCDEFG"], [["Row", *["1.626.153,82"] * 7]])
    console = Console(width=70, record=True)
    console.print(FoldingMarkdown(render_markdown(report, 70)))
    assert console.export_text().count("1.626.153,82") == 7
