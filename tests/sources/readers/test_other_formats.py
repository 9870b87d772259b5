"""Word 97–2003, RTF, EPUB and Outlook's messages."""

import gzip
import struct
from pathlib import Path

import compressed_rtf
import docx
import pytest

# Saved by LibreOffice.
OLD_WORD = gzip.decompress((Path(__file__).parent / "data/lease.doc.gz").read_bytes())
ROW = r"\trowd\cellx2000\cellx4000\intbl {}\cell {}\cell\row "
RICH_TEXT = (
    r"{\rtf1\ansi\ansicpg1252 {\b Fianza}\par Son 250{\super 1} \u8364? al a\'f1o{\footnote Sin IVA.}\par "
    + ROW.format(r"{\b Bien}", r"{\b Coste}")
    + ROW.format("Torno", "40")
    + "}"
)
FREE, END = 0xFFFFFFFF, 0xFFFFFFFE


def test_an_old_word_document_has_its_headings_marks_and_tables(read):
    document = read(OLD_WORD, "a.doc")
    found = [(block.locator, block.text) for block in document.blocks]
    assert found[1][1].startswith("La fianza es de 1.020 € al año, EUR 250¹ y 10⁶ m.")
    assert ("Costes", "Item: Van; 2025: 5; 2026: 6") in found
    assert (document.title, document.language) == ("Lease of the mill", "es")


def test_a_doc_file_may_be_anything_that_word_opens(texts):
    (new := docx.Document()).add_paragraph("It is due.")
    assert [texts(each, "a.doc") for each in (new, r"{\rtf1 It is due.}", "<html>It is due.")] == [["It is due."]] * 3


def test_rich_text_has_its_headings_marks_notes_and_tables(read):
    assert [(block.kind, block.text) for block in read(RICH_TEXT, "a.rtf").blocks] == [
        ("heading", "Fianza"),
        ("paragraph", "Son 250¹ € al año[^1]"),
        ("note", "[^1]: Sin IVA."),
        ("row", "Bien: Torno; Coste: 40"),
    ]


def test_check_boxes_that_cannot_be_read_are_named(read):
    [unread] = read(r"{\rtf1 {\field{\*\fldinst FORMCHECKBOX}{\fldrslt}} Passed}", "a.rtf").unreadable
    assert "check boxes" in unread.reason.en


@pytest.mark.parametrize(
    ("name", "content"), [("a.doc", OLD_WORD[:3000]), ("a.rtf", RICH_TEXT[:90]), ("a.epub", "x"), ("a.msg", OLD_WORD)]
)
def test_a_damaged_file_is_refused(refusal, name, content):
    assert refusal(content, name).code == "file_corrupt"


def test_a_book_is_read_in_the_order_of_its_spine_unless_it_is_protected(read, refusal, zipped):
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": """<package><metadata><title>The mill</title><date>2026-03-04</date></metadata><manifest>
            <item id="a" href="a.xhtml"/><item id="z" href="z%201.xhtml"/></manifest>
            <spine><itemref idref="z"/><itemref idref="a"/></spine></package>""",
        "b/z 1.xhtml": "<html><head><title/></head><body><h1>One</h1><p>It is old.</p></body></html>",
        "b/a.xhtml": "<html><body><h1>Two</h1><p>It cost 10<sup>3</sup>.</p></body></html>",
    }
    book = read(zipped(parts), "a.epub")
    assert (book.title, book.date) == ("The mill", "2026-03-04")
    assert [(each.locator, each.text) for each in book.blocks[1::2]] == [("One", "It is old."), ("Two", "It cost 10³.")]
    parts["META-INF/encryption.xml"] = '<encryption><CipherReference URI="b/a.xhtml"/></encryption>'
    assert refusal(zipped(parts), "a.epub").code == "file_encrypted"


def compound_file(root):
    """Of nested dictionaries, whose streams are short and all in the mini stream."""
    entries, small, small_chain = [], bytearray(), []

    def add(name, content, sibling):
        child, start, size = FREE, END, 0
        if isinstance(content, dict):
            for inner in sorted(content, key=lambda each: (len(each), each.upper()), reverse=True):
                child = add(inner, content[inner], child)
        else:
            start, size = len(small_chain), len(content)
            small.extend(content + bytes(-size % 64))
            small_chain.extend([*range(start + 1, len(small) // 64), END])
        entries.append([name, 1 if isinstance(content, dict) else 2, sibling, child, start, size])
        return len(entries)

    add("Root Entry", root, FREE)
    entries.insert(0, ["Root Entry", 5, FREE, entries.pop()[3], 1, len(small)])
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, *rest)
        for name, kind, *rest in entries
    )
    chain, starts, body = [0xFFFFFFFD], [], b""
    for part in (bytes(small), struct.pack(f"<{len(small_chain)}I", *small_chain), directory):
        starts.append(len(chain))
        body += part + bytes(-len(part) % 512)
        chain += [*range(len(chain) + 1, len(body) // 512 + 1), END]
    layout = (1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], END, 0, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, *layout)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + body


def storage(offset, properties, **inner):
    listed = bytes(offset)
    for tag, value in properties.items():
        if not isinstance(value, int):
            inner[f"__substg1.0_{tag:08X}"] = value = value.encode("utf-16-le") if isinstance(value, str) else value
        listed += struct.pack("<IIQ", tag, 6, value if isinstance(value, int) else len(value))
    return {"__properties_version1.0": listed, **inner}


def test_an_outlook_message_is_read_with_its_attachments_and_attached_messages(read):
    packed = compressed_rtf.compress(rb"{\rtf1 Es el {\strike lunes} martes.}")
    earlier = storage(24, {0x0037001F: "Fecha", 0x10090102: packed})
    parts = {
        "__recip_version1.0_#00000000": storage(8, {0x3001001F: "Luis", 0x0C150003: 1}),
        "__attach_version1.0_#00000000": storage(8, {0x3707001F: "salas.csv", 0x37010102: b"Sala;Plazas\nAzul;20"}),
        "__attach_version1.0_#00000001": storage(8, {0x3707001F: "roto.pdf", 0x37010102: b"%PDF-"}),
        "__attach_version1.0_#00000002": storage(8, {0x3001001F: "Fecha"}, **{"__substg1.0_3701000D": earlier}),
    }
    properties = {0x0037001F: "Reunión", 0x1000001F: "Será en Cádiz.\r\n", 0x00390040: 134170128000000000}
    sender = {0x0C1A001F: "María", 0x0C1F001F: "/O=EXCHANGE/CN=M", 0x5D01001F: "maria@example.org"}
    document = read(compound_file(storage(32, properties | sender, **parts)), "a.msg")
    assert [(block.locator, block.text) for block in document.blocks] == [
        ("Reunión", "From: María <maria@example.org>; To: Luis; Date: 2026-03-03; Subject: Reunión"),
        ("Reunión", "Será en Cádiz."),
        ("salas.csv, fila 2", "Sala: Azul; Plazas: 20"),
        ("Fecha.msg, Fecha", "Subject: Fecha"),
        ("Fecha.msg, Fecha", "Es el martes."),
    ]
    assert [each.source for each in document.unreadable] == ["roto.pdf"]


def test_an_equation_of_an_old_word_document_is_named(read):
    [notice] = read(gzip.decompress((Path(__file__).parent / "data/equation.doc.gz").read_bytes()), "a.doc").unreadable
    assert "equations of “a.doc” were left out" in notice.reason.en
