"""A report's page: the PDF's own page behind a sentence, and changing an assumption."""

import shutil
from io import BytesIO

import pytest
import typst
from PIL import Image, ImageChops
from playwright.sync_api import expect

from rumbo.operations.documents.uploads import store_upload
from rumbo.sources.readers.pdf.highlight import highlighted_page
from tests.report.samples import calculated_report, run_with
from tests.web.pages_project import press, serious_violations

expect.set_options(timeout=30_000)


def pdf(price):
    first = "= Lease offer\nThe dealer is in Lorca.\n#pagebreak()\n= Price\n"
    return typst.compile(f"{first}The lease of a van costs {price} euros a month.\n#v(15cm)\nThe end.".encode())


def highlighted(png):
    """The box around all that is yellow, in parts of the page."""
    picture = Image.open(BytesIO(png))
    red, _, blue = picture.split()
    left, top, right, bottom = ImageChops.subtract(red, blue).getbbox()
    return left / picture.width, top / picture.height, right / picture.width, bottom / picture.height


def test_a_click_shows_the_pdfs_page_until_the_file_changes_or_goes(app, server, page, tmp_path):
    file = tmp_path / "lease.pdf"
    file.write_bytes(pdf(640))
    run = app.research("What the lease of a van costs", docs=[file], approve=True).run

    def click():
        page.goto(f"/runs/{run}")
        page.locator(".claim", has_text="640 euros").first.click()
        return page.get_by_role("complementary", name="Evidence")

    link = click().locator("a.page")
    expect(link.locator("img")).to_have_js_property("naturalHeight", 1700)
    _, top, _, bottom = highlighted(page.request.get(link.get_attribute("href")).body())
    assert 0.08 < top < bottom < 0.16
    file.write_bytes(pdf(700))
    expect(click()).to_contain_text("lease.pdf has changed since it was read")
    file.unlink()
    expect(click()).to_contain_text("lease.pdf is no longer where it was read")


def test_an_uploads_page_is_for_those_who_may_see_the_run_and_only_if_it_is_cited(app, server, home):
    run = app.research("What the lease costs", docs=[store_upload(app, [("lease.pdf", pdf(640))])], approve=True)
    cited = next(each for each in run.report.citations() if "640" in each.quote)
    shutil.rmtree(home / "uploads")  # As on another machine.
    viewer, address = server.client("Vera", "viewer"), f"/runs/{run.run}/page"
    assert viewer.get(address, params={"passage": cited.passage}).headers["content-type"] == "image/png"
    assert viewer.get(address, params={"passage": "other"}).status_code == 404
    assert not server.client(None).get(address, params={"passage": cited.passage}).is_success


@pytest.mark.parametrize(("value", "reaches"), [("1200", 0.45), ("", 0.65)])
def test_of_a_row_only_its_label_and_the_cell_meant_are_highlighted(value, reaches):
    rows = "[Depot],[2025],[2026],[North],[950],[1,200],[South],[1,200],[950]"
    data = typst.compile(f"#table(columns: (5cm, 5cm, 5cm), {rows})".encode())
    text = "Depot: North; 2025: 950; 2026: 1,200\nDepot: South; 2025: 1,200; 2026: 950"
    _, top, right, bottom = highlighted(highlighted_page(data, range(1, 2), text, text.split("\n")[1:], value))
    assert reaches - 0.1 < right < reaches
    assert 0.12 < top < bottom < 0.15


def test_an_assumption_is_changed_in_the_page(app, server, page, tmp_path):
    page.goto(f"/runs/{run_with(app, calculated_report(), tmp_path)}")
    page.locator("summary", has_text="Assumptions").click()
    assert serious_violations(page) == []
    page.get_by_label("Fuel saved (%)").fill("80")
    press(page, "Recalculate")
    expect(page.locator("article")).to_contain_text("That saves €42,800.")
    expect(page.locator("article")).to_contain_text("Version 3")
