"""Opens a PDF with PDFium, within limits. Paragraphs, headings and tables are worked out from its pages' geometry."""

import re
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.files import errors
from rumbo.messages import Message
from rumbo.sources.ocr import LONGEST_SIDE
from rumbo.sources.ocr.scan import DOTS_PER_POINT
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.pdf.flow import add_pages
from rumbo.sources.readers.pdf.geometry import Page, Picture
from rumbo.sources.readers.pdf.margins import remove_running_text
from rumbo.sources.readers.pdf.page_text import PageText
from rumbo.sources.readers.pdf.scans import name_pictures, no_text, recognised_pages, why_unread, with_pictures_read
from rumbo.sources.readers.sections import Bookmark
from rumbo.sources.readers.text_pictures import shows_text

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 10_000
_SHORTEST_SIDE = 1000
_GLANCE_DOTS_PER_POINT = 2
_MAX_BOOKMARKS = 20_000
_MAX_STREAM_BYTES = 50 * errors.MEGABYTE

# PDFium must never be in use by two threads, even for different files.
_PDFIUM = threading.Lock()

_STREAM = re.compile(rb"(?<!end)stream\r?\n")


@contextmanager
def opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    _check_streams(data)
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise errors.encrypted() from None
            raise
        with closing(document):
            yield document


def load_pages(data: bytes, builder: DocumentBuilder) -> list[Page]:
    with opened(data) as document:
        check_page_count(len(document))
        builder.describe(_metadata(document, "Title"), _metadata(document, "CreationDate"))
        builder.pages, builder.bookmarks = len(document), list(_bookmarks(document))
        document.init_forms()
        pages, characters = [], 0
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                if characters > errors.MAX_TEXT_CHARACTERS:
                    raise errors.too_much_text()
                pages.append(read := PageText(page, text).read(index + 1))
                read.pictures = _of_text(page, read.pictures)
        return pages


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise errors.too_large(f"it has over {MAX_PAGES} pages", f"supera las {MAX_PAGES} páginas")


def page_image(data: bytes, number: int, picture: Picture | None = None) -> "Image":
    """Or only a picture of the page. In shades of grey, for OCR."""
    # Its streams were checked when its pages were loaded.
    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        document.init_forms()
        with closing(document[number - 1]) as page:
            return next(_rendered(page, DOTS_PER_POINT, [picture]))


def _of_text(page: pypdfium2.PdfPage, pictures: Sequence[Picture]) -> list[Picture]:
    images = _rendered(page, _GLANCE_DOTS_PER_POINT, pictures)
    return [each for each, image in zip(pictures, images, strict=True) if shows_text(image)] if pictures else []


def _rendered(page: pypdfium2.PdfPage, scale: float, pictures: Sequence[Picture | None]) -> Iterator["Image"]:
    # Some scanners make a point of each dot, and others a page the size of a stamp.
    side = max(1, *page.get_size())
    scale = min(max(scale, _SHORTEST_SIDE / side), LONGEST_SIDE / side)
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        image: Image = bitmap.to_pil().copy()
        to_bitmap = bitmap.get_posconv(page).to_bitmap
    for picture in pictures:
        corners = (to_bitmap(*picture.box[:2]), to_bitmap(*picture.box[2:])) if picture else ((0, 0), image.size)
        (left, right), (top, foot) = map(sorted, zip(*corners, strict=True))
        left, top = max(0, left), max(0, top)
        yield image.crop((left, top, max(left + 1, min(right, image.width)), max(top + 1, min(foot, image.height))))


def _metadata(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _bookmarks(document: pypdfium2.PdfDocument) -> Iterator[Bookmark]:
    for entry in islice(document.get_toc(), _MAX_BOOKMARKS):
        target = entry.get_dest()
        if target and (index := target.get_index()) is not None:
            with suppress(UnicodeDecodeError):
                yield Bookmark(fold_space(entry.get_title()), entry.level, index + 1)


def _check_streams(data: bytes) -> None:
    """PDFium would inflate a compression bomb whole. It never inflates images for their text."""
    end = 0
    while stream := _STREAM.search(data, end):
        end = found if (found := data.find(b"endstream", stream.end())) > 0 else len(data)
        description = data[max(0, stream.start() - 600) : stream.start()].rpartition(b" obj")[2]
        if b"/Image" in description or b"/EmbeddedFile" in description:
            continue
        content: bytes | memoryview = memoryview(data)[stream.end() : end]
        for _ in range(description.count(b"/Fl")):
            try:
                content = zlib.decompressobj().decompress(content, _MAX_STREAM_BYTES)
            except zlib.error:
                break
            if len(content) == _MAX_STREAM_BYTES:
                raise errors.bomb()


def read(data: bytes, builder: DocumentBuilder) -> None:
    pages = load_pages(data, builder)
    untyped = [page.number for page in pages if page.is_scan or (page.has_drawings and not page.lines)]
    for number, page in recognised_pages(untyped, partial(page_image, data), builder).items():
        pages[number - 1] = page
        builder.recognised.add(number)
    if len(builder.recognised) == len(pages):
        builder.date = None  # It is the day of the scanning.
    remove_running_text(pages)
    add_pages(with_pictures_read(pages, partial(page_image, data), builder), builder)
    scanned = [page.number for page in pages if page.is_scan]
    if not builder or all(page.is_scan and not page.has_typed_body for page in pages):
        raise no_text(builder)
    if pasted := [page.number for page in pages if page.pictures and not page.is_scan]:
        name_pictures(Message(_listed(pasted), _listed(pasted)), builder)
    if scanned:
        where, why = _listed(scanned), why_unread(builder)
        reason = Message(
            f"“{builder.name}” has scanned images and no text on {where}. The rest was read. {why.en}",
            f"«{builder.name}» tiene imágenes escaneadas y ningún texto en {where}. El resto se ha leído. {why.es}",
        )
        builder.unreadable.append(Unreadable(builder.name, reason))


def _listed(pages: list[int]) -> str:
    return f"{'pp.' if pages[1:] else 'p.'} {', '.join(map(str, pages[:10]))}{'…' if pages[10:] else ''}"
