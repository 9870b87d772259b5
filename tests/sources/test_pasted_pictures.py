"""A picture of text inside a document is read by OCR or named. Photographs, logos and charts are neither."""

import random
import zipfile

import docx
import pptx
import pypdfium2
import pytest
import typst
from PIL import Image, ImageFilter

from rumbo.sources import ocr
from rumbo.sources.readers import read_file
from rumbo.sources.splitting import split_into_passages

TABLE = "#table(columns: 3, [Machine], [2025], [2026], [Lathe], [1,250], [1,310], [Miller], [980], [1,005])"
ROWS = ["Machine: Lathe; 2025: 1,250; 2026: 1,310", "Machine: Miller; 2025: 980; 2026: 1,005"]
BEFORE, AFTER = "The prices of both machines have been agreed with the supplier.", "They are due in March."
BARS = "#stack(dir: ltr, spacing: 4mm, ..range(6).map(n => [#rect(height: n * 5mm + 9mm, fill: gray) 202#n]))"
LOGO = "#circle(radius: 9mm, fill: black) #text(30pt)[Ostrey Mills]"


def drawn(source):
    page = pypdfium2.PdfDocument(typst.compile(f"#set page(width: auto, height: auto, margin: 3mm)\n{source}".encode()))
    return page[0].render(scale=200 / 72).to_pil()


def photograph():
    return Image.frombytes("L", (600, 400), random.Random(1).randbytes(240_000)).filter(ImageFilter.BoxBlur(1))


def pasted(folder, image, suffix, before=BEFORE, after=AFTER):
    image.save(picture := folder / "picture.png")
    path = folder / f"offer.{suffix}"
    if suffix == "pdf":
        (folder / "a.typ").write_text(f'{before}\n\n#image("picture.png", width: 7cm)\n\n{after}')
        path.write_bytes(typst.compile(str(folder / "a.typ")))
    elif suffix == "docx":
        (document := docx.Document()).add_heading("Prices")
        document.add_paragraph(before)
        document.add_picture(str(picture), width=docx.shared.Cm(7))
        document.add_paragraph(after)
        document.save(path)
    elif suffix == "pptx":
        deck = pptx.Presentation()
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        shapes.add_textbox(0, 0, 9, 9).text = before
        shapes.add_picture(str(picture), 0, 0, width=pptx.util.Cm(7))
        shapes.add_textbox(0, 0, 9, 9).text = after
        deck.save(path)
    else:
        frame = '<p><frame width="7cm" height="3cm"><image href="a.png"/></frame></p>'
        body = f"<h>Prices</h><p>{before}</p>{frame}<p>{after}</p>"
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("content.xml", f"<content><body><text>{body}</text></body></content>")
            archive.write(picture, "a.png")
    return path


PLACES = [("pdf", "p. 1"), ("docx", "Prices"), ("pptx", "slide 1"), ("odt", "Prices")]


@pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
@pytest.mark.parametrize(("suffix", "place"), PLACES)
def test_a_pasted_table_is_read_where_it_stands_and_marked(tmp_path, suffix, place):
    document = read_file(pasted(tmp_path, drawn(TABLE), suffix), ocr.Ocr(tmp_path))
    assert [each.text for each in document.blocks if each.kind != "heading"] == [BEFORE, *ROWS, AFTER]
    [table] = [each for each in split_into_passages(document, "offer") if each.table]
    assert (table.locator, document.unreadable) == (f"{place} (OCR)", ())


@pytest.mark.parametrize(("suffix", "place"), PLACES)
def test_without_ocr_a_pasted_table_is_named_with_its_place(tmp_path, monkeypatch, suffix, place):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    document = read_file(pasted(tmp_path, drawn(TABLE), suffix), ocr.Ocr(tmp_path))
    [notice] = document.unreadable
    assert f"not read ({place})" in notice.reason.en
    assert document.blocks[-1].text == AFTER


def test_a_page_that_is_only_a_pasted_picture_is_named(tmp_path):
    path = pasted(tmp_path, drawn("#box(width: 6cm, lorem(60))"), "pdf", f"{BEFORE} #pagebreak() Annex", "")
    [notice] = read_file(path).unreadable
    assert "(p. 2)" in notice.reason.en


@pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
def test_a_picture_that_fills_half_a_page_is_not_named_once_it_is_read(tmp_path):
    path = pasted(tmp_path, drawn(TABLE), "pdf", "#set page(width: 8cm, height: 6cm, margin: 3mm)\nAnnex", "")
    document = read_file(path, ocr.Ocr(tmp_path))
    assert ([each.text for each in document.blocks], document.unreadable) == (["Annex", *ROWS], ())


@pytest.mark.parametrize("suffix", ["pdf", "docx"])
def test_photographs_logos_and_charts_are_not_named(tmp_path, suffix):
    for image in (photograph(), drawn(LOGO), drawn(BARS)):
        assert read_file(pasted(tmp_path, image, suffix)).unreadable == ()


def test_a_damaged_picture_does_not_cost_a_document_its_text(tmp_path):
    sound, path = pasted(tmp_path, drawn(TABLE), "docx"), tmp_path / "cut.docx"
    with zipfile.ZipFile(sound) as whole, zipfile.ZipFile(path, "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: 200 if name.endswith(".png") else None])
    assert read_file(path).blocks[-1].text == AFTER
