"""What lies over a page's content: links, filled form fields, typed notes and strike-throughs."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.pdf.rules import Rule

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


class Box(NamedTuple):
    """A rectangle in the page's own coordinates, with its text or the address that it leads to."""

    left: float
    bottom: float
    right: float
    top: float
    text: str


class Annotations:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.links = list(_links(page))
        self.entries: list[Box] = []
        self.strikes: list[Rule] = []
        for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
            annotation = pdfium.FPDFPage_GetAnnot(page, index)
            try:
                if not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                    self._add(annotation, page.pdf.formenv)
            finally:
                pdfium.FPDFPage_CloseAnnot(annotation)

    def _add(self, annotation: Any, form: Any) -> None:
        kind, text = pdfium.FPDFAnnot_GetSubtype(annotation), ""
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            self.strikes += _strikes(annotation)
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:
            text = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == pdfium.FPDF_ANNOT_WIDGET and form:
            text = _field_value(form, annotation)
        if text and pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF()):
            self.entries.append(_box(box, text))


def _field_value(form: Any, annotation: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind in _CHOSEN:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if chosen := [index for index in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, index)]:
            return ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
    elif kind != pdfium.FPDF_FORMFIELD_TEXTFIELD or pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _strikes(annotation: Any) -> Iterator[Rule]:
    quad = pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        if pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            xs = quad.x1, quad.x2, quad.x3, quad.x4
            yield Rule(-(quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4, min(xs), max(xs))


def _links(page: pypdfium2.PdfPage) -> Iterator[Box]:
    position, link, box = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    address = ctypes.create_string_buffer(4096)
    while pdfium.FPDFLink_Enumerate(page, position, link):
        action = pdfium.FPDFLink_GetAction(link)
        size = action and pdfium.FPDFAction_GetURIPath(page.pdf, action, address, len(address))
        if size and size <= len(address) and pdfium.FPDFLink_GetAnnotRect(link, box):
            yield _box(box, address.value.decode(errors="replace"))


def _box(box: Any, text: str) -> Box:
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return Box(left, bottom, right, top, text)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium gives a string's size when asked without a buffer."""
    buffer = ctypes.create_string_buffer(max(2, getter(*arguments, None, 0)))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return fold_space(buffer.raw[:-2].decode("utf-16-le", errors="replace"))
