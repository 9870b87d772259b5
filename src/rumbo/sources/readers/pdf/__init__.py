"""PDF: pages hold only placed words, so paragraphs, headings and tables are worked out from geometry."""

from functools import partial

from rumbo.messages import Message
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.pdf.flow import add_pages
from rumbo.sources.readers.pdf.margins import remove_running_text
from rumbo.sources.readers.pdf.pages import load_pages, page_image
from rumbo.sources.readers.pdf.scans import name_pictures, no_text, recognised_pages, why_unread, with_pictures_read


def read(data: bytes, draft: Draft) -> None:
    pages = load_pages(data, draft)
    untyped = [page.number for page in pages if page.is_scan or (page.has_drawings and not page.lines)]
    for number, page in recognised_pages(untyped, partial(page_image, data), draft).items():
        pages[number - 1] = page
        draft.recognised.add(number)
    if len(draft.recognised) == len(pages):
        draft.date = None  # It is the day of the scanning.
    remove_running_text(pages)
    add_pages(with_pictures_read(pages, partial(page_image, data), draft), draft)
    scanned = [page.number for page in pages if page.is_scan]
    if not draft or all(page.is_scan and not page.has_typed_body for page in pages):
        raise no_text(draft)
    if pasted := [page.number for page in pages if page.pictures and not page.is_scan]:
        name_pictures(Message(_listed(pasted), _listed(pasted)), draft)
    if scanned:
        where, why = _listed(scanned), why_unread(draft)
        reason = Message(
            f"“{draft.name}” has scanned images and no text on {where}. The rest was read. {why.en}",
            f"«{draft.name}» tiene imágenes escaneadas y ningún texto en {where}. El resto se ha leído. {why.es}",
        )
        draft.unreadable.append(Unreadable(draft.name, reason))


def _listed(pages: list[int]) -> str:
    return f"{'pp.' if pages[1:] else 'p.'} {', '.join(map(str, pages[:10]))}{'…' if pages[10:] else ''}"
