"""What a page holds besides its text: rules, images, links, filled form fields, typed notes and strike-throughs."""

import ctypes
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.pdf.geometry import Rule, Rules, merged

# A page that draws more than this is a map or a chart.
_MAX_OBJECTS = 50_000
_MAX_SEGMENTS = 5_000
_MAX_NESTING = 8
_THICKEST_RULE = 3.2

_Point = tuple[float, float]

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


class Graphics:
    """`rules` are for upright text, and `image_area` is in square points. `has_shapes` if it draws more than boxes.

    Each of `images` is its left, bottom, right and top.
    """

    def __init__(self, page: pypdfium2.PdfPage, strikes: list[Rule]) -> None:
        self._horizontal = list(strikes)
        self._vertical: list[Rule] = []
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._fill, self._stroke = ctypes.c_int(), ctypes.c_int()
        self.image_area, self.has_shapes = 0.0, False
        self.images: list[tuple[float, float, float, float]] = []
        objects = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(pdfium.FPDFPage_CountObjects(page)))
        for kind, handle, matrix in islice(_drawn(objects, None, 0), _MAX_OBJECTS):
            left, bottom, right, top = self._bounds(handle, matrix)
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.image_area += (right - left) * (top - bottom)
                self._add_image(left, bottom, right, top)
                self._add_box(left, bottom, right, top)
            else:
                self._add_path(handle, matrix, left, bottom, right, top)
        self.rules = Rules(merged(self._horizontal), merged(self._vertical))

    def _bounds(self, handle: Any, matrix: pypdfium2.PdfMatrix | None) -> tuple[float, float, float, float]:
        left, bottom, right, top = self._floats
        pdfium.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
        box = left.value, bottom.value, right.value, top.value
        return matrix.on_rect(*box) if matrix else box

    def _add_image(self, left: float, bottom: float, right: float, top: float) -> None:
        """Printing may slice a picture into bands."""
        for last_left, last_bottom, last_right, last_top in self.images[-1:]:
            is_touching = min(abs(last_bottom - top), abs(last_top - bottom)) < 1
            if is_touching and abs(last_left - left) + abs(last_right - right) < 2:
                self.images.pop()
                bottom, top = min(bottom, last_bottom), max(top, last_top)
        self.images.append((left, bottom, right, top))

    def _add_path(
        self, handle: Any, outer: pypdfium2.PdfMatrix | None, left: float, bottom: float, right: float, top: float
    ) -> None:
        thickness = min(right - left, top - bottom)
        if thickness <= 1.2:
            self._add_box(left, bottom, right, top)
            return
        pdfium.FPDFPath_GetDrawMode(handle, self._fill, self._stroke)
        segments = pdfium.FPDFPath_CountSegments(handle)
        self.has_shapes |= segments > 5
        if not self._stroke.value and segments <= 5:
            if thickness <= _THICKEST_RULE and not self._is_pale(handle):
                self._add_box(left, bottom, right, top)
        elif segments <= _MAX_SEGMENTS and max(right - left, top - bottom) > 6:
            for points in self._subpaths(handle, segments, _matrix(handle, outer)):
                xs, ys = zip(*points, strict=True)
                if not self._stroke.value:
                    self._add_box(min(xs), min(ys), max(xs), max(ys))
                    continue
                for (x, y), (next_x, next_y) in pairwise(points):
                    if min(abs(x - next_x), abs(y - next_y)) < 1:
                        self._add_box(min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y))

    def _is_pale(self, handle: Any) -> bool:
        """A narrow cell's shading is not a rule."""
        pdfium.FPDFPageObj_GetFillColor(handle, *self._colour)
        return sum(part.value for part in self._colour[:3]) > 640

    def _subpaths(self, handle: Any, count: int, matrix: pypdfium2.PdfMatrix) -> Iterator[list[_Point]]:
        """The corners of each run of straight segments."""
        x, y = self._floats[:2]
        points: list[_Point] = []
        for index in range(count):
            segment = pdfium.FPDFPath_GetPathSegment(handle, index)
            if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
                if len(points) > 1:
                    yield points
                points = []
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            points.append(matrix.on_point(x.value, y.value))
        if len(points) > 1:
            yield points

    def _add_box(self, left: float, bottom: float, right: float, top: float) -> None:
        """A dot counts both ways, since it may be the corner between two rules."""
        width, height = right - left, top - bottom
        if height <= _THICKEST_RULE and width >= 0.5 * height:
            self._horizontal.append(Rule(-(top + bottom) / 2, left, right))
        if width <= _THICKEST_RULE and height >= 0.5 * width:
            self._vertical.append(Rule((left + right) / 2, -top, -bottom))


def _drawn(
    objects: Iterator[Any], matrix: pypdfium2.PdfMatrix | None, depth: int
) -> Iterator[tuple[int, Any, pypdfium2.PdfMatrix | None]]:
    """Each path and image, with the matrix of the forms that hold it."""
    for handle in objects:
        kind = pdfium.FPDFPageObj_GetType(handle)
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            yield kind, handle, matrix
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _MAX_NESTING:
            count = pdfium.FPDFFormObj_CountObjects(handle)
            inner = map(pdfium.FPDFFormObj_GetObject, [handle] * count, range(count))
            yield from _drawn(inner, _matrix(handle, matrix), depth + 1)


def _matrix(handle: Any, outer: pypdfium2.PdfMatrix | None) -> pypdfium2.PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, raw := pdfium.FS_MATRIX())
    own = pypdfium2.PdfMatrix.from_raw(raw)
    return own.multiply(outer) if outer else own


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
