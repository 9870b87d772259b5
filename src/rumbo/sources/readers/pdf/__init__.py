"""PDF: pages hold only placed words, so paragraphs, headings and tables are worked out from geometry."""

from rumbo.files.refusals import RefusedError
from rumbo.messages import Message
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.pdf.flow import add_pages
from rumbo.sources.readers.pdf.margins import remove_running_text
from rumbo.sources.readers.pdf.pages import load_pages


def read(data: bytes, draft: Draft) -> None:
    pages = load_pages(data, draft)
    remove_running_text(pages)
    add_pages(pages, draft)
    scanned = [page.number for page in pages if page.is_scan]
    if not draft or all(page.is_scan and not page.has_typed_body for page in pages):
        raise RefusedError(
            "no_text",
            "has no text: it is scanned or made of images. Run it through OCR first.",
            "no tiene texto: está escaneado o formado por imágenes. Pásalo antes por un OCR.",
        )
    if scanned:
        listed = ", ".join(map(str, scanned[:10])) + ("…" if len(scanned) > 10 else "")
        where = f"{'pp.' if len(scanned) > 1 else 'p.'} {listed}"
        reason = Message(
            f"“{draft.name}” has scanned images and no text on {where}. The rest was read.",
            f"«{draft.name}» tiene imágenes escaneadas y ningún texto en {where}. El resto se ha leído.",
        )
        draft.unreadable.append(Unreadable(draft.name, reason))
