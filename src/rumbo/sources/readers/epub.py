"""EPUB books: the pages of the spine, in order, each read as HTML."""

import posixpath
import re
from urllib.parse import unquote

from bs4.dammit import EncodingDetector

from rumbo.files import errors
from rumbo.files.archive import Archive, attribute
from rumbo.files.text import decode
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.html import add_markup

# In HTML, <title/> or <a id="x"/> would stay open to the end of the page.
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|col|wbr|link|meta|input)\b)([a-zA-Z][\w:-]*)((?:\s[^<>]*)?)/>")
_ENCRYPTION = "META-INF/encryption.xml"
_MAX_STYLE_CHARACTERS = 50_000


def read(data: bytes, builder: DocumentBuilder) -> None:
    archive = Archive(data)
    listing = attribute(archive.tree("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    package = archive.tree(listing)
    builder.describe(package.findtext("{*}metadata//{*}title"), package.findtext("{*}metadata//{*}date"))
    builder.declared_language = package.findtext("{*}metadata//{*}language") or ""
    parts = {
        item.get("id"): (
            posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(item.get("href")))),
            item,
        )
        for item in package.iterfind("{*}manifest/{*}item")
    }
    spine = (parts[each.get("idref")] for each in package.iterfind("{*}spine/{*}itemref"))
    pages = dict.fromkeys(
        name
        for name, item in spine
        if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
    )
    # Fonts alone may be obfuscated in a book that is not protected.
    locked = archive.tree(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in archive else ()
    if any(unquote(attribute(each, "URI")) in pages for each in locked):
        raise errors.encrypted()
    sheets = (name for name, item in parts.values() if item.get("media-type") == "text/css" and name in archive)
    style = "".join(archive.read(name).decode(errors="replace") for name in sheets)[:_MAX_STYLE_CHARACTERS]
    for name in pages:
        if len(page := archive.read(name)) > errors.MAX_FILE_BYTES:
            raise errors.bomb()
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", decode(page, EncodingDetector.find_declared_encoding(page)))
        add_markup(f"{markup}<style>{style}</style>", builder, with_links=False)
