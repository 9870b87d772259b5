"""OpenDocument text, spreadsheets and slides."""

import re
from collections.abc import Iterator, Sequence

from rumbo.files import errors
from rumbo.files.archive import Archive, Element, attribute, local_name
from rumbo.sources.document import Kind, Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import LinkedText, Run, concatenate, join_runs, raised
from rumbo.sources.readers.notation import mathml_equation, numeral
from rumbo.sources.readers.tables import add_sheet, add_table, leave_out_hidden
from rumbo.sources.readers.text_pictures import is_sizeable

_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LEVELS = 10

_SKIPPED = frozenset(
    {"tracked-changes", "annotation", "table-of-content", "alphabetical-index", "forms", "title", "desc"}
)
_RUNNING = frozenset({"page-number", "footer", "header", "date-time"})
_SPACES = frozenset({"s", "tab", "line-break"})
_ROW_GROUPS = frozenset({"table-header-rows", "table-rows", "table-row-group"})
_HEADING_STYLE = re.compile(r"Title|Heading_20_(\d)")
_LIST_INDENT = 3
_MAX_PARENTS = 6
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}


class _Counter:
    """The count at each level of one list, and of those that go on from it."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {int(attribute(each, "level") or 1): each for each in (() if style is None else style)}
        self._counts: dict[int, int] = {}

    def next_number(self, depth: int, start: str) -> str:
        """A bullet has none."""
        following = self._counts[depth] + 1 if depth in self._counts else self._start(depth)
        self._counts = {at: count for at, count in self._counts.items() if at < depth}
        self._counts[depth] = int(start) if start.isdecimal() else following
        level = self._levels.get(depth)
        if not attribute(level, "num-format"):
            return ""
        shown = range(max(1, depth + 1 - int(attribute(level, "display-levels") or 1)), depth + 1)
        numbers = [
            numeral(self._counts.setdefault(at, self._start(at)), _FORMATS.get(style, "decimal"))
            for at in shown
            if (style := attribute(self._levels.get(at), "num-format"))
        ]
        return f"{attribute(level, 'num-prefix')[:100]}{'.'.join(numbers)}{attribute(level, 'num-suffix')[:100]}"

    def _start(self, depth: int) -> int:
        return int(attribute(self._levels.get(depth), "start-value") or 1)


def automatic_numbers(body: Element, trees: Sequence[Element]) -> dict[Element, str]:
    """By paragraph. `trees` hold the styles."""
    styles = {attribute(each, "name"): each for tree in trees[::-1] for each in tree.iter("{*}list-style")}
    outline = _Counter(next((each for tree in trees for each in tree.iter("{*}outline-style")), None))
    numbers: dict[Element, str] = {}
    by_id: dict[str, _Counter] = {}
    by_style: dict[str, _Counter] = {}
    for element in body.iter("{*}list", "{*}h"):
        if local_name(element.getparent()) in ("list-item", "list-header", "deletion"):
            continue
        if local_name(element) == "list":
            name = attribute(element, "style-name")
            goes_on = by_style.get(name) if attribute(element, "continue-numbering") == "true" else None
            counter = by_id.get(attribute(element, "continue-list") or "#") or goes_on or _Counter(styles.get(name))
            by_id[attribute(element, "id")] = by_style[name] = counter
            _number_items(element, counter, 1, numbers)
        elif attribute(element, "is-list-header") != "true":
            depth = min(int(attribute(element, "outline-level") or 1), _LEVELS)
            numbers[element] = outline.next_number(depth, attribute(element, "start-value"))
    return numbers


def _number_items(listing: Element, counter: _Counter, depth: int, numbers: dict[Element, str]) -> None:
    for item in listing:
        first = next((each for each in item if local_name(each) in ("p", "h", "list")), None)
        if first is not None and local_name(item) == "list-item" and local_name(first) != "list":
            numbers[first] = counter.next_number(depth, attribute(item, "start-value"))
        for inner in item.iterfind("{*}list"):
            _number_items(inner, counter, depth + 1, numbers)


def read(data: bytes, builder: DocumentBuilder) -> None:
    archive = Archive(data)
    if "META-INF/manifest.xml" in archive and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise errors.encrypted()
    builder.describe(*archive.title_and_date())
    content = archive.tree("content.xml")
    body = content.find("{*}body")[0]
    styles = [content, *([archive.tree("styles.xml")] if "styles.xml" in archive else ())]
    walk = _Walk(builder, archive, body, styles)
    if local_name(body) == "spreadsheet":
        hidden = {
            attribute(properties.getparent(), "name")
            for properties in content.iterfind("{*}automatic-styles/{*}style/{*}table-properties")
            if attribute(properties, "display") == "false"
        }
        for sheet in body.iterfind("{*}table"):
            if attribute(sheet, "style-name") not in hidden:
                grid, name = walk.grid(sheet), attribute(sheet, "name")
                leave_out_hidden(grid, _hidden(sheet, "row"), _hidden(sheet, "column"), builder, name)
                add_sheet(grid, builder, name)
    elif local_name(body) == "presentation":
        for number, slide in enumerate(body.iterfind("{*}page"), 1):
            builder.place = Place("slide", number)
            builder.close_headings()
            for title in [frame for frame in slide if attribute(frame, "class") == "title"]:
                builder.add_heading(walk.flat(title).text, 1)
                slide.remove(title)
            walk.add(slide, "paragraph")
    else:
        walk.add(body, "paragraph")


class _Walk:
    def __init__(self, builder: DocumentBuilder, archive: Archive, body: Element, styles: Sequence[Element]) -> None:
        self.builder = builder
        self.archive = archive
        self.raising = {name for tree in styles for name in _raising_styles(tree)}
        # A paragraph with any formatting of its own gets an automatic style, based on the one that its author chose.
        automatic = styles[0].iterfind("{*}automatic-styles/{*}style")
        self.based_on = {attribute(each, "name"): attribute(each, "parent-style-name") for each in automatic}
        self.striking = _striking_styles(styles)
        self.numbers = automatic_numbers(body, styles) if builder.with_numbers else {}
        self.notes_cited = 0
        # Footnotes and frames, which are read after the paragraph that anchors them.
        self.anchored: list[tuple[int | None, Element]] = []

    def add(self, container: Element, kind: Kind, indent: int = 0) -> None:
        for element in container:
            name = local_name(element)
            style = self.based_on.get(own := attribute(element, "style-name"), own)
            if name == "h":
                text, links = self._numbered(element)
                self.builder.add_heading(text, int(attribute(element, "outline-level") or 1), links)
            elif name == "p" and (heading := _HEADING_STYLE.fullmatch(style)):
                text, links = self._numbered(element)
                self.builder.add_heading(text, int(heading[1] or 0), links)
            elif name == "p":
                is_code = style == "Preformatted_20_Text"
                self.builder.add(*self._numbered(element), "code" if is_code else kind, indent=indent)
            elif name == "table" and _is_grid(element):
                add_table(self.grid(element), self.builder)
            elif name == "list":
                self.add(element, "item", indent + _LIST_INDENT)
            elif name == "image":
                self._picture(element)
            elif _is_shown(element, name):
                self.add(element, "note" if name == "notes" else kind, indent)
            self._add_anchored()

    def flat(self, element: Element) -> LinkedText:
        return concatenate(self._paragraphs(element), " ")

    def grid(self, table: Element) -> Grid:
        grid = Grid()
        number = 1
        for row, is_header in _rows(table):
            height = _count(row, "number-rows-repeated")
            column = 1
            for cell in row:
                repeats = _count(cell, "number-columns-repeated")
                if local_name(cell) == "table-cell" and len(cell) and (shown := self._shown(cell)).text:
                    rows = max(height, _count(cell, "number-rows-spanned"))
                    width = _count(cell, "number-columns-spanned")
                    for offset in range(repeats):
                        grid.put(Cell(*shown, is_header), number, column + offset, rows, width)
                column += repeats
            number += height
        return grid

    def _shown(self, cell: Element) -> LinkedText:
        """What the cell shows, but for a date, whose order of day and month would be ambiguous."""
        is_struck = self._is_struck(cell)
        if not is_struck and (moment := attribute(cell, "date-value")):
            return LinkedText(moment[:19].removesuffix("T00:00:00").replace("T", " ").removesuffix(":00"))
        return concatenate(self._paragraphs(cell, is_struck), " ")

    def _paragraphs(self, element: Element, is_struck: bool = False) -> Iterator[LinkedText]:
        for child in element:
            name = local_name(child)
            if name in ("p", "h"):
                yield self._numbered(child, is_struck)
            elif _is_shown(child, name):
                yield from self._paragraphs(child, is_struck)

    def _numbered(self, paragraph: Element, is_struck: bool = False) -> LinkedText:
        content = join_runs(self._runs(paragraph, None, is_struck))
        number = self.numbers.get(paragraph)
        return concatenate((LinkedText(number), content), " ") if number and content.text else content

    def _picture(self, image: Element) -> None:
        """One beside an object or a table is only its preview."""
        frame, name = image.getparent(), attribute(image, "href")
        width, height = (_points(attribute(frame, side)) for side in ("width", "height"))
        if name in self.archive and image.getprevious() is None and is_sizeable(width, height):
            from rumbo.sources.readers.image import add_picture

            add_picture(self.archive.read(name), self.builder)

    def _equation(self, frame: Element) -> str:
        """Each is a document of its own in the archive."""
        part = f"{attribute(frame.find('{*}object'), 'href').removeprefix('./').rstrip('/')}/content.xml"
        found = self.archive.tree(part) if part in self.archive else frame.find("{*}object/{*}math")
        return mathml_equation(found) if found is not None and local_name(found) == "math" else ""

    def _runs(self, element: Element, target: str | None = None, is_struck: bool = False) -> Iterator[Run]:
        is_struck = self._is_struck(element, is_struck)
        yield "" if is_struck else element.text or "", target
        for child in element:
            name = local_name(child)
            if name in _SPACES:
                yield " ", target
            elif name == "note" and not is_struck:
                self.notes_cited += 1
                self.anchored.append((self.notes_cited, child))
                yield f"[^{self.notes_cited}]", None
            elif shown := self._equation(child) if name == "frame" else _check_box(child, name):
                yield "" if is_struck else shown, None
            elif name in ("frame", "custom-shape", "g"):
                self.anchored.append((None, child))
            elif name == "span" and attribute(child, "style-name") in self.raising:
                before = (element.text if child.getprevious() is None else child.getprevious().tail) or ""
                yield from ((raised(text, before), to) for text, to in self._runs(child, target, is_struck))
            elif name and name not in ("annotation", "ruby-text", "note", "number"):
                yield from self._runs(child, attribute(child, "href") if name == "a" else target, is_struck)
            yield "" if is_struck else child.tail or "", target

    def _is_struck(self, element: Element, is_within_struck: bool = False) -> bool:
        return self.striking.get(attribute(element, "style-name"), is_within_struck) if self.striking else False

    def _add_anchored(self) -> None:
        due, self.anchored = self.anchored, []
        for number, element in due:
            if number is None:
                self.add(element, "paragraph")
            else:
                self.builder.add(*concatenate((LinkedText(f"[^{number}]:"), self.flat(element)), " "), "note")


def _check_box(element: Element, name: str) -> str:
    if name != "fieldmark" or not attribute(element, "type").endswith("FORMCHECKBOX"):
        return ""
    settings = {attribute(each, "name"): attribute(each, "value") for each in element}
    return " ☒ " if settings.get("Checkbox_Checked") == "true" else " ☐ "


def _points(length: str) -> float:
    found = re.fullmatch(r"(\d+\.?\d*)(cm|mm|in|pt)", length)
    return float(found[1]) * _POINTS[found[2]] if found else 0


def _raising_styles(tree: Element) -> Iterator[str]:
    """A text's position is "super", "sub", or how far it is raised, as a percentage."""
    for properties in tree.iter("{*}text-properties"):
        if re.match(r"super|[1-9]", attribute(properties, "text-position")):
            yield attribute(properties.getparent(), "name")


def _striking_styles(trees: Sequence[Element]) -> dict[str, bool]:
    """Whether each style that says so, or whose parent does, strikes text out. Empty if none does."""
    styles = {attribute(each, "name"): each for tree in trees[::-1] for each in tree.iter("{*}style")}
    found = {}
    for name, style in styles.items():
        for _ in range(_MAX_PARENTS):
            if line := attribute(style.find("{*}text-properties"), "text-line-through-style"):
                found[name] = line != "none"
                break
            style = styles.get(attribute(style, "parent-style-name"), style)
    return found if any(found.values()) else {}


def _hidden(sheet: Element, axis: str) -> list[range]:
    """The rows or columns that are collapsed or filtered out, counted from 1."""
    ranges, number = [], 1
    for element in sheet.iter(f"{{*}}table-{axis}"):
        count = _count(element, f"number-{axis}s-repeated")
        if attribute(element, "visibility") in ("collapse", "filter"):
            ranges.append(range(number, number + count))
        number += count
    return ranges


def _is_shown(element: Element, name: str) -> bool:
    return (
        name not in _SKIPPED and attribute(element, "class") not in _RUNNING and attribute(element, "display") != "none"
    )


def _is_grid(table: Element) -> bool:
    """Whether the table holds data, and does not only arrange text on the page."""
    rows = [row for row, _ in _rows(table)]
    return len(rows) > 1 and any(len(row) > 1 for row in rows) and table.find(".//{*}table") is None


def _rows(element: Element) -> Iterator[tuple[Element, bool]]:
    """Each row, and whether it is marked as a header."""
    for child in element:
        if local_name(child) == "table-row":
            yield child, local_name(element) == "table-header-rows"
        elif local_name(child) in _ROW_GROUPS:
            yield from _rows(child)


def _count(element: Element, name: str) -> int:
    return max(1, int(element.get(f"{{urn:oasis:names:tc:opendocument:xmlns:table:1.0}}{name}", 1)))
