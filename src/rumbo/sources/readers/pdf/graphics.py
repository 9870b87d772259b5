"""What PDFium says a page draws besides text: its rules, and how much of it images cover."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw as pdfium

from rumbo.sources.readers.pdf.rules import Rule, Rules, merged

# A page that draws more than this is a map or a chart.
_MAX_OBJECTS = 50_000
_MAX_SEGMENTS = 5_000
_MAX_NESTING = 8
_THICKEST_RULE = 3.2

_Point = tuple[float, float]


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
