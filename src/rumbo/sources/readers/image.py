"""Scans and photographs of pages, read by OCR. Each image of a TIFF file is a page."""

import io
from functools import partial

from PIL import Image, ImageOps

from rumbo.files import errors
from rumbo.sources.ocr import LONGEST_SIDE
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.pdf import check_page_count
from rumbo.sources.readers.pdf.flow import add_pages
from rumbo.sources.readers.pdf.margins import remove_running_text
from rumbo.sources.readers.pdf.scans import name_pictures, no_text, recognised_pages
from rumbo.sources.readers.text_pictures import shows_text

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
_MAX_PIXELS = 80_000_000


def read(data: bytes, builder: DocumentBuilder) -> None:
    try:
        file = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    with file:
        builder.pages = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
        check_page_count(builder.pages)
        pages = list(recognised_pages(range(1, builder.pages + 1), partial(_page, file), builder).values())
    builder.recognised.update(page.number for page in pages)
    remove_running_text(pages)
    add_pages(pages, builder)
    if not builder:
        raise no_text(builder)


def add_picture(data: bytes, builder: DocumentBuilder) -> None:
    """One that is pasted in a document. If it shows text or a table, it is read where it stands, or else named."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            image = _page(file, 1)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, errors.RefusedError):
        return  # A drawing in another format, or a damaged picture, must not cost the document its text.
    if not shows_text(image):
        return
    if pages := recognised_pages([1], lambda _: image, builder):
        add_pages(list(pages.values()), inset := DocumentBuilder(builder.name))
        builder.add_recognised(inset)
    else:
        name_pictures(builder.whereabouts(), builder)


def _page(file: Image.Image, number: int) -> Image.Image:
    file.seek(number - 1)
    if file.width * file.height > _MAX_PIXELS:
        raise _too_many_pixels()
    image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256)
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("L")
    # A fax has half as many dots down the page as across it.
    across, down = file.info.get("dpi", (0, 0))
    if 0 < 1.5 * down < across < 3 * down:
        image = image.resize((image.width, round(image.height * across / down)))
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return image


def _too_many_pixels() -> errors.RefusedError:
    limit = _MAX_PIXELS // 1_000_000
    return errors.too_large(f"it has over {limit} megapixels", f"supera los {limit} megapíxeles")
