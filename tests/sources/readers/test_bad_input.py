import contextlib
import io
import os
import random
import struct
import subprocess
import sys
import zlib
from functools import cache

import docx
import openpyxl
import pytest
import typst
from hypothesis import given
from hypothesis import strategies as st

from rumbo.errors import RumboError
from rumbo.sources.readers import is_readable, read_file

SUFFIXES = ["txt", "md", "html", "pdf", "docx", "pptx", "xlsx", "xls", "odt", "ods", "odp", "csv", "json", "eml"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_and_corrupt_files_are_named_with_the_cause(refusal, suffix):
    assert is_readable(f"A.{suffix.upper()}")
    assert refusal(b"", f"a.{suffix}").code == "file_empty"
    assert refusal(random.Random(1).randbytes(5001), f"a.{suffix}").code == "file_corrupt"


@pytest.mark.parametrize(
    ("content", "name"), [(" \n", "a.txt"), ("<script>x()</script>", "a.html"), (",,\n", "a.csv"), ("[]", "a.json")]
)
def test_a_file_with_no_text_is_empty(refusal, content, name):
    assert refusal(content, name).code == "file_empty"


def test_an_unknown_format_is_refused(refusal):
    assert not is_readable("a.pages")
    assert refusal(b"text", "a.pages").code == "unknown_format"


def test_missing_oversized_and_special_files_are_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(10**10)
    for name, code in ("no.txt", "file_not_found"), ("pipe.txt", "file_unreadable"), ("huge.txt", "file_too_large"):
        with pytest.raises(RumboError) as raised:
            read_file(tmp_path / name)
        assert raised.value.code == code


def test_encrypted_files_are_named_as_such(refusal, zipped):
    locked = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'11' * 32}>/U<{'22' * 32}>>>"
    files = {
        "a.pdf": f"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R{locked}>>",
        "a.docx": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
        "a.odt": zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}),
        "a.eml": "From: a@example.org\nContent-Type: application/pkcs7-mime\n\nAAAA",
    }
    assert {refusal(content, name).code for name, content in files.items()} == {"file_encrypted"}


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx", "a.odt"])
def test_a_zip_bomb_is_refused(refusal, zipped, name):
    assert "zip bomb" in refusal(zipped({"content.xml": b" " * 25_000_000}), name).message


def test_an_archive_that_understates_its_size_is_refused(refusal, zipped):
    data = bytearray(zipped({"word/media/a.bin": b"\0" * 10_000}, sample("a.docx")))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 16, zlib.crc32(b"\0" * 10))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 10)
    assert refusal(bytes(data), "a.docx").code == "file_corrupt"


def test_a_compression_bomb_in_a_pdf_is_refused(refusal):
    stream = zlib.compress(zlib.compress(b" " * 60_000_000, 1))
    content = b"%PDF-1.4\n1 0 obj<</Filter[/FlateDecode/FlateDecode]>>stream\n" + stream + b"\nendstream"
    assert refusal(content, "a.pdf").code == "file_too_large"


def test_a_cell_repeated_without_end_is_refused(refusal, zipped):
    content = """<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><body><spreadsheet><table>
        <table-row t:number-rows-repeated="999999999"><table-cell><p>x</p></table-cell></table-row>
        </table></spreadsheet></body></d>"""
    assert refusal(zipped({"content.xml": content}), "a.ods").code == "file_too_large"


def test_xml_entities_are_never_expanded(refusal, zipped, tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    content = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><d><body><text><p>&e;</p></text></body></d>'
    assert "XML entities" in refusal(zipped({"content.xml": content}), "a.odt").message


def test_deep_nesting_is_refused(refusal, zipped):
    files = {
        "a.json": "[" * 100_000,
        "b.json": '{"a":' * 200 + "1" + "}" * 200,
        "a.html": "<div>" * 200_000,
        "b.html": "<div>" * 1000 + "x",
        "a.md": ">" * 500 + " x",
        "a.odt": zipped({"content.xml": "<a>" * 5000 + "</a>" * 5000}),
        "a.eml": "From: a@example.org\n" + "Content-Type: message/rfc822\n\n" * 5000,
    }
    assert {name: refusal(content, name).code for name, content in files.items()} == dict.fromkeys(
        files, "file_too_deep"
    )


@cache
def sample(name):
    if name == "a.pdf":
        return typst.compile(b"= Costs\nIt cost five euros.")
    if name == "a.docx":
        document = docx.Document()
        document.add_paragraph("It cost five euros.")
    else:
        document = openpyxl.Workbook()
        document.active.append(["Cost", 5])
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@given(st.sampled_from(["a.pdf", "a.docx", "a.xlsx"]), st.floats(0, 1), st.binary(max_size=20))
def test_a_damaged_file_is_read_or_refused(passages, name, where, damage):
    data = sample(name)
    position = int(where * len(data))
    with contextlib.suppress(RumboError):
        assert passages(data[:position] + damage + data[position + 10 :], name)


TAGS = ["<table>", "<tr>", "<td rowspan=2>", "<nav>", "<p hidden>", "<dl>", "<dt>", "<dd>", "<br>", "<h1>", "<sup>"]


@given(st.lists(st.sampled_from([*TAGS, "</table>", "<a href=x>", "<main>", "word ", "1", "\n", "|", "# ", '"', ","])))
def test_tangled_text_is_never_called_corrupt_without_a_line(read, parts):
    for name in "a.html", "a.md", "a.txt", "a.csv":
        try:
            blocks = read("".join(parts), name).blocks
        except RumboError as error:
            outcome = error.code == "file_empty" or "at line" in error.message
        else:
            outcome = all(block.text and block.text == block.text.strip() for block in blocks)
        assert outcome


def test_no_format_library_is_imported_until_it_is_needed():
    script = "import sys, rumbo.sources.readers; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"lxml", "pypdfium2", "selectolax", "openpyxl", "pptx", "markdown_it"} & set(loaded)
