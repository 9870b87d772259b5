"""Word 97–2003 documents, converted and then read as any Word document."""

import tempfile
from pathlib import Path

import doc2docx
from doc2docx.errors import EncryptedDocumentError

from rumbo.files import errors
from rumbo.files.archive import COMPOUND_FILE
from rumbo.sources.readers import html, rich_text, word
from rumbo.sources.readers.builder import DocumentBuilder

# An equation is an object of Equation Editor or of LibreOffice, or a picture that Word 2007 left in a QUOTE field.
_UNREAD = (b"FORMCHECKBOX", b"FORMDROPDOWN", b"Equation Native", b"opendocument.Math", b"\x13 QUOTE \x01")


def read(data: bytes, builder: DocumentBuilder) -> None:
    """Many programs give the suffix .doc to whatever Word opens."""
    opening = data[:200].lstrip(b"\xef\xbb\xbf \r\n\t")
    if opening.startswith(b"{\\rtf"):
        rich_text.read(data, builder)
    elif opening.startswith(b"<") and b"<html" in data[:2000].lower():
        html.read(data, builder)
    elif data.startswith(COMPOUND_FILE):
        word.read(_converted(data), builder)
        rich_text.name_unread(data.replace(b"\0", b""), builder, _UNREAD)
    else:
        word.read(data, builder)


def _converted(data: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "old.doc")).write_bytes(data)
        try:
            doc2docx.convert(source, converted := Path(folder, "new.docx"))
        except EncryptedDocumentError:
            raise errors.encrypted() from None
        return converted.read_bytes()
