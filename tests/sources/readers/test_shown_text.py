"""Text is what the page shows: nothing struck out, and with its numbers, ticks and equations."""

import gzip
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def run(text, formats=""):
    return f'<w:r><w:rPr>{formats}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def clause(text, level, listing=90, formats=""):
    numbered = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{listing}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbered}</w:pPr>{run(text, formats)}</w:p>"


@pytest.fixture
def word(texts, zipped):
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{shown}"/></w:lvl>'
        for at, (kind, shown) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    design = '<w:abstractNumId w:val="90"/>'
    lists = (
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum><w:num w:numId="90">{design}</w:num>'
        f'<w:num w:numId="91">{design}<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    styles = (
        '<w:style w:styleId="Void"><w:rPr><w:strike/></w:rPr></w:style>'
        '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="90"/></w:numPr></w:pPr></w:style>'
    )

    def read(body):
        parts = {
            "word/document.xml": lambda xml: xml.replace("<w:body>", f"<w:body>{body}"),
            "word/numbering.xml": lambda xml: xml.replace("</w:numbering>", f"{lists}</w:numbering>"),
            "word/styles.xml": lambda xml: xml.replace("</w:styles>", f"{styles}</w:styles>"),
        }
        return texts(zipped(parts, docx.Document()), "a.docx")

    return read


def test_word_leaves_out_what_a_run_or_its_style_strikes_out(word):
    direct = run("Rent is ") + run("950", "<w:dstrike/>") + run("900", '<w:rStyle w:val="Void"/>') + run("1,020.")
    styled = '<w:pPr><w:pStyle w:val="Void"/></w:pPr>' + run("No pets. ") + run("No fires.", '<w:strike w:val="0"/>')
    assert word(f"<w:p>{direct}</w:p><w:p>{styled}</w:p>") == ["Rent is 1,020.", "No fires."]


def test_word_s_clauses_have_the_numbers_that_it_shows(word):
    by_style = f'<w:p><w:pPr><w:pStyle w:val="Clause"/></w:pPr>{run("Fines.")}</w:p>'
    body = [
        *(clause("Work.", 0), clause("Old.", 1, formats="<w:strike/>"), clause("Paint.", 1)),
        *(clause("Doors.", 2), clause("Walls.", 2), by_style, clause("Delay.", 1)),
        *(clause("Annex.", 0, listing=91), clause("Plans.", 0, listing=91)),
    ]
    assert word("".join(body)) == [
        *("1. Work.", "1.2 Paint.", "(i) Doors.", "(ii) Walls."),
        *("2. Fines.", "2.1 Delay.", "7. Annex.", "8. Plans."),
    ]


def test_word_s_forms_read_as_they_were_filled_in(word):
    def field(settings):
        return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'

    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="gas"/><w:listEntry w:val="oil"/></w:ddList>'
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>"
    parts = [
        *(field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), run("Passed")),
        *(field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), run("Failed ")),
        *('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', run(" Fuel: "), field(choices), prompt),
    ]
    assert word(f"<w:p>{''.join(parts)}</w:p>") == ["☐ Passed ☒ Failed ☒ Fuel: oil"]


def test_an_equation_never_reads_as_another_number(word, texts):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    mixed = f"<m:r><m:t>2</m:t></m:r><m:f>{part('num', '1')}{part('den', 'n+4')}</m:f>"
    power = f"<m:sSup>{part('e', '10')}{part('sup', '6')}</m:sSup><m:rad><m:deg/>{part('e', '9')}</m:rad>"
    assert word(f"<w:p><m:oMath {MATH}>{mixed}{power}</m:oMath></w:p>") == ["2 1/(n+4) 10⁶ √(9)"]
    assert texts("<p>It is <math><mfrac><mn>1</mn><mn>4</mn></mfrac></math> full.", "a.html") == ["It is 1/4 full."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "The rent is ~~950~~ 1,020 euros."),
        ("a.html", "<p>The rent is <del>950</del><ins>1,020</ins> <strike>old</strike> euros."),
        ("a.html", '<p>The rent is <span style="text-decoration: underline line-through">950</span> 1,020 euros.'),
        ("a.html", "<style>.c3{text-decoration:line-through}</style><p>The rent is <b class=c3>950</b> 1,020 euros."),
        ("a.rtf", r"{\rtf1 The rent is {\strike 950}{\deleted 900}{\v 800} {\i 1,020} euros.}"),
    ],
)
def test_struck_out_text_is_left_out(texts, name, content):
    assert texts(content, name) == ["The rent is 1,020 euros."]


def test_a_struck_cell_leaves_the_others_in_their_columns(texts):
    page = "<table><tr><th>Item<th>Old<th>New<tr><td>Van<td style='text-decoration:line-through'>5<td>6</table>"
    assert texts(page, "a.html") == ["Item: Van; New: 6"]
    book = openpyxl.Workbook()
    book.active.append(["Item", "Old", "New"])
    book.active.append([CellRichText(TextBlock(InlineFont(strike=True), "Car"), "Van"), 5, 6])
    book.active["B2"].font = Font(strike=True)
    assert texts(book, "a.xlsx") == ["Item: Van; New: 6"]


def test_slides_and_opendocument_leave_out_what_is_struck(texts, zipped):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text in ("Rent ", "950", "1,020"):
        paragraph.add_run().text = text
    paragraph.runs[1].font._element.set("strike", "sngStrike")
    assert texts(deck, "a.pptx") == ["Rent 1,020"]
    content = """<content><styles><style name="Void"><text-properties text-line-through-style="solid"/></style>
        <style name="T1" parent-style-name="Void"/></styles><body><text><p style-name="Void">No <span>pets</span>.</p>
        <p>Rent <span style-name="T1">950</span>1,020</p></text></body></content>"""
    assert texts(zipped({"content.xml": content}), "a.odt") == ["Rent 1,020"]


def test_opendocument_shows_its_automatic_numbers(texts, zipped):
    def item(text, inner=""):
        return f"<list-item><p>{text}</p>{inner and f'<list>{inner}</list>'}</list-item>"

    content = f"""<content><list-style name="L"><level level="1" num-format="1" num-suffix="."/>
        <level level="2" num-format="a" display-levels="2" num-suffix=")"/></list-style>
        <list-style name="Bullets"><level level="1" bullet-char="•"/></list-style>
        <outline-style><level level="1" num-format="I" num-prefix="Part " num-suffix="."/></outline-style>
        <body><text><h outline-level="1">Terms</h>
        <list style-name="L" id="first">{item("Delivery", item("By road") + item("By rail"))}</list>
        <list style-name="Bullets">{item("Aside")}</list>
        <list style-name="L" continue-list="first">{item("Penalties", item("Daily"))}</list>
        <list style-name="L">{item("Afresh")}</list></text></body></content>"""
    assert " | ".join(texts(zipped({"content.xml": content}), "a.odt")) == (
        "Part I. Terms | 1. Delivery | 1.a) By road | 1.b) By rail | Aside | 2. Penalties | 2.a) Daily | 1. Afresh"
    )


def test_opendocument_shows_its_equations_and_check_boxes(texts, zipped):
    box = '<fieldmark type="vnd.oasis.opendocument.field.FORMCHECKBOX">{}</fieldmark>'.format
    ticked = box('<param name="Checkbox_Checked" value="true"/>')
    content = f"""<content><body><text><p>Each gets <frame><object href="./Object 1"/></frame> of it.</p>
        <p>{box("")} Passed {ticked} Failed</p></text></body></content>"""
    math = "<math><semantics><mfrac><mn>1</mn><mn>4</mn></mfrac><annotation>1 over 4</annotation></semantics></math>"
    parts = {"content.xml": content, "Object 1/content.xml": math}
    assert texts(zipped(parts), "a.odt") == ["Each gets 1/4 of it.", "☐ Passed ☒ Failed"]


@pytest.mark.parametrize("name", ["struck.xls", "struck.ods"])
def test_a_struck_price_is_left_out_of_a_sheet_that_libreoffice_saved(texts, name):
    saved = gzip.decompress((Path(__file__).parent / "data" / f"{name}.gz").read_bytes())
    assert texts(saved, name) == ["Item: Van", "Item: Oven; Price: 400", "Item: Mixer; Price: 75"]


def test_a_mark_that_a_page_raises_by_its_style_stays_apart_from_the_figure(texts):
    page = """<style>.up { position: relative; top: -0.33em } .nudged { position: relative; top: -1px }</style>
        <p>EUR 250<span class=up>1</span> for 10<span style="vertical-align: super">-5</span> of
        <span class=nudged>40</span> and 12<span style="position:relative;top:-2.8pt">2</span>.</p>"""
    assert texts(page, "a.html") == ["EUR 250¹ for 10⁻⁵ of 40 and 12²."]


def test_an_opendocument_title_with_formatting_of_its_own_is_still_the_title(read, zipped):
    content = """<content><automatic-styles><style name="P1" parent-style-name="Title"/></automatic-styles>
        <body><text><p style-name="P1">Lease of the mill</p><p>It is due.</p></text></body></content>"""
    assert read(zipped({"content.xml": content}), "a.odt").title == "Lease of the mill"
