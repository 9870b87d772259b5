"""Opening a PDF with PDFium, within limits, and reading each of its pages."""

import re
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.files import errors
from rumbo.sources.ocr import DOTS_PER_POINT, LONGEST_SIDE
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.pdf.lines import Page, Picture
from rumbo.sources.readers.pdf.page_text import PageText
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


def load_pages(data: bytes, draft: Draft) -> list[Page]:
    with opened(data) as document:
        check_page_count(len(document))
        draft.describe(_metadata(document, "Title"), _metadata(document, "CreationDate"))
        draft.pages, draft.bookmarks = len(document), list(_bookmarks(document))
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
