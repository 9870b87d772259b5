"""The zip archives that Office and OpenDocument files are, checked before anything parses them."""

import copy
import io
import posixpath
import zipfile
from typing import TypeAlias

from lxml import etree

from rumbo.files import errors
from rumbo.files.errors import MEGABYTE

Element: TypeAlias = etree._Element

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MAX_PARTS = 20_000
_MAX_UNPACKED_BYTES = 300 * MEGABYTE
# A part that is held as a tree takes ten times its size in memory.
_MAX_TREE_BYTES = 80 * MEGABYTE
_MAX_RATIO = 400
# Every file that python-docx or python-pptx writes has its template's dates.
_TEMPLATE_DATES = ("2013-12-23T23:15:00Z", "2013-01-27T09:15:58Z", "2013-01-27T09:14:16Z")


class Archive:
    def __init__(self, data: bytes) -> None:
        # A password turns an Office file into a compound file around the encrypted archive.
        if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
            raise errors.encrypted()
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        parts = self._zip.infolist()
        self._names = {part.filename for part in parts}
        if len(parts) > _MAX_PARTS or sum(part.file_size for part in parts) > _MAX_UNPACKED_BYTES:
            raise errors.bomb()
        for part in parts:
            self._check(part)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        return self._zip.read(name)

    def tree(self, name: str) -> Element:
        if self._zip.getinfo(name).file_size > _MAX_TREE_BYTES:
            raise errors.bomb()
        return parse_xml(self.read(name))

    def relationships(self, name: str = "") -> dict[str, tuple[str, str]]:
        """The kind and target of each thing that an Office part refers to, by id."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for entry in self.tree(listing).iter("{*}Relationship") if listing in self else ():
            target = entry.get("Target", "")
            if entry.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            found[entry.get("Id")] = entry.get("Type", "").rpartition("/")[2], target
        return found

    def title_and_date(self) -> tuple[str | None, str | None]:
        for name in self._names & {"docProps/core.xml", "meta.xml"}:
            properties = self.tree(name)
            dates = (properties.findtext(f".//{{*}}{tag}") for tag in ("modified", "date", "created", "creation-date"))
            own = (each for each in dates if each and each not in _TEMPLATE_DATES)
            return properties.findtext(".//{*}title"), next(own, None)
        return None, None

    def _check(self, part: zipfile.ZipInfo) -> None:
        if part.flag_bits & 1:
            raise errors.encrypted()
        is_xml = part.filename.endswith((".xml", ".rels"))
        is_inflated = part.file_size > max(20 * MEGABYTE, _MAX_RATIO * part.compress_size) and is_xml
        if is_inflated or part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise errors.bomb()
        # Reading one byte past the stated size shows whether that size is true.
        longer = copy.copy(part)
        longer.file_size += 1
        with self._zip.open(longer) as content:
            opening = content.read(MEGABYTE)
            size = len(opening) + sum(map(len, iter(lambda: content.read(MEGABYTE), b"")))
        if size > part.file_size:
            raise errors.bomb()
        if is_xml and b"<!ENTITY" in opening.replace(b"\0", b""):
            raise errors.entities()


def parse_xml(data: bytes) -> Element:
    """Entities are never expanded."""
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise errors.too_deep() from None
        raise


def local_name(element: Element) -> str:
    """The tag without its namespace, which differs between a format's dialects."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str:
    """The attribute of that name in any namespace, or nothing."""
    pairs = element.items() if element is not None else ()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")
