"""PowerPoint slides: their text, tables, charts' figures and speaker's notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from rumbo.files.archive import Archive, Element, attribute, local_name
from rumbo.sources.document import Kind, Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.image import add_picture
from rumbo.sources.readers.inline import fold_space, with_raised
from rumbo.sources.readers.notation import format_number
from rumbo.sources.readers.tables import add_table
from rumbo.sources.readers.text_pictures import pasted_picture

_RUNNING = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)


def read(data: bytes, builder: DocumentBuilder) -> None:
    archive = Archive(data)
    builder.describe(*archive.title_and_date())
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        builder.place = Place("slide", number)
        builder.close_headings()
        shapes = list(_ungrouped(slide.shapes))
        titles = [shape for shape in shapes if _role(shape) in _TITLES and shape.has_text_frame]
        for title in titles:
            builder.add_heading(_text(title.text_frame.paragraphs), 1)
        for shape in shapes:
            if shape not in titles and _role(shape) not in _RUNNING:
                _add_shape(shape, archive, builder)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            _add_text(notes, "note", builder)


def _ungrouped(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _ungrouped(shape.shapes)
        else:
            yield shape


def _role(shape: Any) -> PP_PLACEHOLDER | None:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _add_shape(shape: Any, archive: Archive, builder: DocumentBuilder) -> None:
    if shape.has_text_frame:
        _add_text(shape.text_frame, "paragraph", builder)
    elif getattr(shape, "has_table", False):
        _add_table(shape.table, builder)
    elif getattr(shape, "has_chart", False):
        _add_chart(shape.chart, builder)
    elif isinstance(shape, Picture) and (identifier := pasted_picture(shape.element)):
        add_picture(shape.part.related_part(identifier).blob, builder)
    elif diagram := attribute(shape.element.find(".//{*}relIds"), "dm"):
        # SmartArt keeps its text in a part of its own.
        for paragraph in archive.tree(shape.part.related_part(diagram).partname.membername).iter("{*}p"):
            builder.add(fold_space("".join(paragraph.itertext("{*}t"))))


def _add_text(frame: Any, kind: Kind, builder: DocumentBuilder) -> None:
    for paragraph in frame.paragraphs:
        builder.add(_text([paragraph]), kind=kind)


def _text(paragraphs: Iterable[Any]) -> str:
    lines = (with_raised(map(_run, each._p.iter("{*}t", "{*}br"))) for each in paragraphs)
    return fold_space(" ".join(lines))


def _run(element: Element) -> tuple[str, bool]:
    """A superscript is set above its baseline, and a subscript below. What is struck out is left out."""
    if local_name(element) == "br":
        return " ", False
    formats = element.getparent().find("{*}rPr")
    if attribute(formats, "strike") in ("sngStrike", "dblStrike"):
        return "", False
    rise = attribute(formats, "baseline")
    return element.text or "", rise[:1] in tuple("123456789")


def _add_table(table: Any, builder: DocumentBuilder) -> None:
    grid = Grid()
    for number, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if not cell.is_spanned:
                is_label = number == 0 if table.first_row else column == 0 and table.first_col
                content = Cell(_text(cell.text_frame.paragraphs), (), is_label)
                grid.put(content, number, column, cell.span_height, cell.span_width)
    add_table(grid, builder)


def _add_chart(chart: Any, builder: DocumentBuilder) -> None:
    """A row for each category, from the values that the chart keeps of its data."""
    titles = chart.element.iterfind("{*}chart/{*}title")
    caption = fold_space(" ".join("".join(title.itertext("{*}t")) for title in titles))
    grid = Grid()
    categories: dict[int, str] = {}
    for column, series in enumerate(chart.element.iter("{*}ser"), 1):
        for point in series.iterfind("{*}cat//{*}pt"):
            categories.setdefault(int(point.get("idx")), point.findtext("{*}v", ""))
        grid.put(Cell(fold_space(series.findtext("{*}tx//{*}v", "")), (), True), -1, column)
        pattern = series.findtext("{*}val//{*}formatCode", "")
        for point in series.iterfind("{*}val//{*}pt"):
            if (value := point.findtext("{*}v", "")).lstrip("-")[:1].isdigit():
                grid.put(Cell(format_number(float(value), pattern)), int(point.get("idx")), column)
    for index, category in categories.items():
        grid.put(Cell(fold_space(category)), index, 0)
    add_table(grid, builder, caption)
