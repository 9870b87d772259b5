from email.message import EmailMessage

import docx
import pptx
from docx.enum.style import WD_STYLE_TYPE
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def opendocument(kind, body):
    names = ("office", "text", "table", "draw", "presentation", "xlink")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return {"content.xml": f"<office:document-content {spaces}>{content}</office:document-content>"}


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def test_word_has_headings_lists_and_tables(read):
    document = docx.Document()
    document.add_heading("Plan", 0)
    document.add_heading("Costs")
    document.add_paragraph("Buy paint", "List Bullet")
    table = document.add_table(3, 2)
    for index, text in enumerate(["Who", "Cost", "Ana", "5", "", "7"]):
        table.cell(*divmod(index, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    found = read(document, "a.docx")
    assert found.title == "Plan"
    assert [(block.kind, block.text, block.locator) for block in found.blocks[2:]] == [
        ("item", "Buy paint", "Costs"),
        ("row", "Who: Ana; Cost: 5", "Costs"),
        ("row", "Who: Ana; Cost: 7", "Costs"),
    ]


def test_word_reads_with_changes_accepted_and_with_its_links_and_footnotes(read, zipped):
    paragraph = """<w:p><w:r><w:t xml:space="preserve">It cost </w:t></w:r>
        <w:del><w:r><w:delText>4</w:delText></w:r></w:del><w:ins><w:r><w:t>5</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>00</w:t></w:r><w:r><w:tab/></w:r>
        <w:hyperlink r:id="link"><w:r><w:t>eur</w:t></w:r><w:r><w:t>os</w:t></w:r></w:hyperlink>
        <w:r><w:t>.</w:t><w:footnoteReference w:id="7"/></w:r></w:p>"""
    relations = (
        f'<Relationship Id="link" Type="{RELATIONS}/hyperlink" Target="https://example.org" TargetMode="External"/>'
        f'<Relationship Id="notes" Type="{RELATIONS}/footnotes" Target="footnotes.xml"/></Relationships>'
    )
    note = '<w:footnote w:id="7"><w:p><w:r><w:t>Net.</w:t></w:r></w:p></w:footnote>'
    parts = {
        "word/document.xml": lambda xml: xml.replace("<w:body>", f"<w:body>{paragraph}"),
        "word/_rels/document.xml.rels": lambda xml: xml.replace("</Relationships>", relations),
        "word/footnotes.xml": f"<w:footnotes {WORD}>{note}</w:footnotes>",
    }
    sentence, footnote = read(zipped(parts, docx.Document()), "a.docx").blocks
    assert (sentence.text, footnote.text) == ("It cost 5 euros.[^1]", "[^1]: Net.")
    [link] = sentence.links
    assert (sentence.text[link.start : link.end], link.target) == ("euros", "https://example.org")


def test_each_slide_gives_its_text_notes_and_chart(passages):
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text, first.placeholders[1].text = "Las ventas suben", "En el norte"
    first.notes_slide.notes_text_frame.text = "Es provisional."
    data = CategoryChartData(number_format="0%")
    data.categories = ["Norte"]
    data.add_series("Margen", [0.25])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 99, 99, data)
    assert [(passage.locator, passage.text) for passage in passages(deck, "a.pptx")] == [
        ("diapositiva 1", "Las ventas suben\nEn el norte\nEs provisional."),
        ("diapositiva 2", "Norte; Margen: 25%"),
    ]


def test_opendocument_text_leaves_out_comments(passages, zipped):
    body = """<text:h text:outline-level="1">Costs</text:h><text:p>It<text:s/>cost <office:annotation>
        <text:p>Sure?</text:p></office:annotation><text:span>five</text:span>.</text:p>"""
    [passage] = passages(zipped(opendocument("text", body)), "a.odt")
    assert (passage.locator, passage.text) == ("Costs", "It cost five.")


def test_opendocument_sheets_count_repeated_rows(passages, zipped):
    rows = [
        f"<table:table-row>{cell('Day')}{cell('Share')}</table:table-row>",
        '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>',
        "<table:table-row>" + cell("4/3/26", 'office:date-value="2026-03-04"') + cell("12%") + "</table:table-row>",
    ]
    body = f'<table:table table:name="Log">{"".join(rows)}</table:table>'
    [passage] = passages(zipped(opendocument("spreadsheet", body)), "a.ods")
    assert (passage.locator, passage.text) == ("sheet Log, row 900002", "Day: 2026-03-04; Share: 12%")


def test_opendocument_slides_have_numbers_and_titles(passages, zipped):
    frame = '<draw:frame presentation:class="{}"><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>'
    frames = frame.format("outline", "It rose.") + frame.format("title", "Sales") + frame.format("footer", "Acme")
    [passage] = passages(zipped(opendocument("presentation", f"<draw:page/><draw:page>{frames}</draw:page>")), "a.odp")
    assert (passage.locator, passage.headings, passage.text) == ("slide 2", ("Sales",), "Sales\nIt rose.")


def letter(body):
    message = EmailMessage()
    message["From"], message["Subject"] = "María <maria@example.org>", "Reunión"
    message["Date"] = "Tue, 03 Mar 2026 10:00:00 +0100"
    message.set_content(body, charset="iso-8859-1")
    return message


def test_an_email_is_read_once_with_its_attachments(read):
    message = letter("Será en Cádiz.")
    message.add_alternative("<p>Será en <b>Cádiz</b>.</p>", subtype="html")
    message.add_attachment("Sala;Plazas\nAzul;20", subtype="csv", filename="salas.csv")
    message.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="roto.pdf")
    message.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="logo.png")
    message.add_attachment(letter("Es el martes."))
    document = read(message.as_bytes(), "a.eml")
    assert (document.title, document.date) == ("Reunión", "2026-03-03")
    assert "From: María <maria@example.org>" in document.blocks[0].text
    assert [(block.locator, block.text) for block in document.blocks if not block.text.startswith("From")] == [
        ("Reunión", "Será en Cádiz."),
        ("salas.csv, fila 2", "Sala: Azul; Plazas: 20"),
        ("Reunión.eml, Reunión", "Es el martes."),
    ]
    assert [unreadable.source for unreadable in document.unreadable] == ["roto.pdf"]


def test_a_quoted_reply_has_no_marks_inside_its_sentences(texts):
    body = "Yes.\n> Shall we meet on Tuesday in the blue room, if it is\n> free by then?"
    assert texts(letter(body).as_bytes(), "a.eml")[1:] == [
        "Yes.",
        "Shall we meet on Tuesday in the blue room, if it is free by then?",
    ]


RAISED = [("A fine of EUR 250", "1"), (" on 4 × 10", "-5"), (" m", "2"), (" from the 2", "nd"), (" day", "(a)")]
AS_SHOWN = ["A fine of EUR 250¹ on 4 × 10⁻⁵ m² from the 2nd day(a)"]


def test_marks_and_exponents_stay_raised_in_word_and_html(texts):
    document = docx.Document()
    document.styles.add_style("Mark", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    paragraph = document.add_paragraph()
    for number, (text, mark) in enumerate(RAISED):
        paragraph.add_run(text)
        paragraph.add_run(mark, None if number else "Mark").font.superscript = True if number else None
    assert texts(document, "a.docx") == AS_SHOWN
    assert texts("".join(f"{text}<sup><a href='#n'>{mark}</a></sup>" for text, mark in RAISED), "a.md") == AS_SHOWN


def test_marks_and_exponents_stay_raised_in_slides_and_opendocument(texts, zipped):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, mark in RAISED:
        paragraph.add_run().text = text
        (run := paragraph.add_run()).text = mark
        run.font._element.set("baseline", "30000")
    assert texts(deck, "a.pptx") == AS_SHOWN
    spans = "".join(f'{text}<text:span text:style-name="Up">{mark}</text:span>' for text, mark in RAISED)
    styles = '<s xmlns="urn:s"><style name="Up"><text-properties text-position="33% 58%"/></style></s>'
    assert (
        texts(zipped(opendocument("text", f"<text:p>{spans}</text:p>") | {"styles.xml": styles}), "a.odt") == AS_SHOWN
    )


def test_an_attached_document_that_cannot_be_read_is_named(read):
    message = letter("Va el plano.")
    message.add_attachment(b"PK", maintype="application", subtype="octet-stream", filename="plano.pages")
    assert [each.source for each in read(message.as_bytes(), "a.eml").unreadable] == ["plano.pages"]
