"""Word documents, as they read with every tracked change accepted, and without what is hidden or struck out."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rumbo.files.archive import Archive, Element, attribute, local_name
from rumbo.sources.document import Kind
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import LinkedText, Run, concatenate, join_runs, raised
from rumbo.sources.readers.notation import numeral, word_equation
from rumbo.sources.readers.tables import add_table
from rumbo.sources.readers.text_pictures import pasted_picture

_TWIPS_A_CHARACTER = 120
_TWIPS_A_LEVEL = 360
_LEVELS = 9

_HEADING_STYLE = re.compile(r"(?:heading|t[ií]tulo) ?(\d)")
_CODE_STYLE = re.compile(r"(?:source )?code|preformatted|macro")
_FIELD_LINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
# Deleted text, the older copy of a drawing, a text box (read on its own), and formatting.
_SKIPPED = frozenset({"del", "moveFrom", "Fallback", "txbxContent", "pPr", "rPr", "sdtPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BODY_LEVEL = 9
BOLD_LEVEL = 20
_GONE = ("del", "moveFrom", "vanish")
_UNSHOWN = ("vanish", "strike", "dstrike")
# In half points. Less than this only lines the text up with something beside it.
_LEAST_RISE = 5
# What the characters of symbol fonts show, by the last byte of their code.
_SYMBOLS = {
    "Wingdings": dict(zip(b"\x6f\x70\x71\x72\xa8\x78\xfd\xfe\xfb\xfc", "☐☐☐☐☐☒☒☒✗✓", strict=True)),
    "Wingdings 2": dict(zip(b"\xa3\x51\x52\x53\x54\x4f\x50", "☐☒☒☒☒✗✓", strict=True)),
    "Symbol": dict(zip(b"\x2d\x6d\xa3\xb0\xb1\xb3\xb4\xb9\xbb", "−µ≤°±≥×≠≈", strict=True)),
}


class _List(NamedTuple):
    """Lists of one `design` count on from each other. `starts` are where this one begins again, by level."""

    design: str
    levels: dict[int, Element]
    starts: dict[int, int]


class ListNumbering:
    def __init__(self, styles: Mapping[str, Element], numbering: Element | None) -> None:
        self._styles = styles
        self._lists = {} if numbering is None else dict(_lists(numbering))
        self._counts: dict[str, dict[int, int]] = {}

    def indent(self, paragraph: Element) -> int:
        """In characters. The paragraph's own indent comes before its list level's, and both before its style's."""
        style = self._styles.get(value_of(paragraph, "pPr/pStyle"))
        given = (self._indent_by(owner) for owner in (paragraph, style) if owner is not None)
        return next((twips for twips in given if twips is not None), 0) // _TWIPS_A_CHARACTER

    def next_number(self, paragraph: Element) -> str:
        """Counts the paragraph, so each is to be given once and in order. A bullet has no number."""
        listing, depth = self._place(paragraph)
        if listing is None or (level := listing.levels.get(depth)) is None:
            return ""
        counts = self._counts.setdefault(listing.design, {})
        following = counts[depth] + 1 if depth in counts else _start(level)
        counts[depth] = listing.starts.pop(depth, following)
        for deeper in range(depth + 1, _LEVELS):
            # A level restarts after any above it, unless it names the deepest one that restarts it.
            if depth < int(value_of(listing.levels.get(deeper), "lvlRestart") or deeper):
                counts.pop(deeper, None)
        if value_of(level, "numFmt") == "bullet":
            return ""

        def shown(mention: re.Match[str]) -> str:
            own = listing.levels.get(at := int(mention[1]) - 1)
            style = value_of(own, "numFmt")
            if style == "none":
                return ""
            is_legal = level.find("{*}isLgl") is not None and style != "decimalZero"
            return numeral(counts.setdefault(at, _start(own)), "decimal" if is_legal else style)

        return re.sub(r"%([1-9])", shown, value_of(level, "lvlText")[:100])

    def _place(self, paragraph: Element) -> tuple[_List | None, int]:
        """A style may give the list, and then the list's level that names the style is the paragraph's."""
        styles = list(style_chain(self._styles, value_of(paragraph, "pPr/pStyle")))
        identifier, depth = (
            next(filter(None, (value_of(owner, f"pPr/numPr/{name}") for owner in (paragraph, *styles))), "")
            for name in ("numId", "ilvl")
        )
        listing = self._lists.get(identifier)
        if listing and not value_of(paragraph, "pPr/numPr/ilvl"):
            named = {value_of(level, "pStyle"): str(at) for at, level in listing.levels.items()}
            depth = next(filter(None, (named.get(attribute(style, "styleId")) for style in styles)), depth)
        return listing, int(depth or 0)

    def _indent_by(self, owner: Element) -> int | None:
        own = _left(owner)
        if own is not None or owner.find("{*}pPr/{*}numPr") is None:
            return own
        depth = int(value_of(owner, "pPr/numPr/ilvl") or 0)
        listing = self._lists.get(value_of(owner, "pPr/numPr/numId"))
        twips = _left(listing.levels[depth]) if listing and depth in listing.levels else None
        return _TWIPS_A_LEVEL * (depth + 1) if twips is None else twips


def value_of(owner: Element | None, path: str) -> str:
    """Of the setting at a path such as "pPr/pStyle", or nothing."""
    return "" if owner is None else attribute(owner.find("{*}" + path.replace("/", "/{*}")), "val")


def style_chain(styles: Mapping[str, Element], identifier: str) -> Iterator[Element]:
    """The style, and then those that it is based on, which may go round in a circle."""
    seen = set()
    while identifier in styles and identifier not in seen:
        seen.add(identifier)
        yield styles[identifier]
        identifier = value_of(styles[identifier], "basedOn")


def _lists(numbering: Element) -> Iterator[tuple[str, _List]]:
    designs = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
    by_style = {name: each for each in designs.values() if (name := value_of(each, "styleLink"))}
    for listing in numbering.iterfind("{*}num"):
        if (design := designs.get(value_of(listing, "abstractNumId"))) is None:
            continue
        design = by_style.get(value_of(design, "numStyleLink"), design)
        own = (*design.iterfind("{*}lvl"), *listing.iterfind("{*}lvlOverride/{*}lvl"))
        starts = {
            int(attribute(each, "ilvl") or 0): int(start)
            for each in listing.iterfind("{*}lvlOverride")
            if (start := value_of(each, "startOverride"))
        }
        levels = {int(attribute(level, "ilvl") or 0): level for level in own}
        yield attribute(listing, "numId"), _List(attribute(design, "abstractNumId"), levels, starts)


def _start(level: Element | None) -> int:
    return int(value_of(level, "start") or 0)


def _left(owner: Element) -> int | None:
    indent = owner.find("{*}pPr/{*}ind")
    twips = attribute(indent, "left") or attribute(indent, "start")
    return int(twips) if twips.isdecimal() else None


def read(data: bytes, builder: DocumentBuilder) -> None:
    archive = Archive(data)
    builder.describe(*archive.title_and_date())
    main = dict(archive.relationships().values())["officeDocument"]
    _WordDocument(archive, main, builder).add(archive.tree(main).find("{*}body"))


class _WordDocument:
    def __init__(self, archive: Archive, main: str, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.archive = archive
        self.pictures_seen: set[str] = set()
        self.targets = archive.relationships(main)
        parts = {kind: name for kind, name in self.targets.values() if name in archive}
        styles = archive.tree(parts["styles"]).iter("{*}style") if "styles" in parts else ()
        self.styles = {attribute(style, "styleId"): style for style in styles}
        self.lists = ListNumbering(self.styles, archive.tree(parts["numbering"]) if "numbering" in parts else None)
        self.known_styles: dict[str, tuple[Kind, int]] = {}
        self.known_formats: dict[tuple[str, str], dict[str, Element]] = {}
        self.paragraph_style = ""
        self.notes = {
            (kind, attribute(note, "id")): (note, targets)
            for kind in ("footnote", "endnote")
            if (name := parts.get(f"{kind}s"))
            for targets in [archive.relationships(name)]
            for note in archive.tree(name)
        }
        self.notes_cited = 0
        self.notes_due: list[tuple[int, Element, dict[str, tuple[str, str]]]] = []
        self.last_text = ""
        self.field_target: str | None = None

    def add(self, container: Element) -> None:
        for element in _children(container, "p", "tbl"):
            if local_name(element) == "p":
                self._paragraph(element)
            else:
                self._table(element)
            self._add_notes()

    def _paragraph(self, element: Element) -> None:
        runs = self._paragraph_runs(element)
        text, links = join_runs(runs)
        kind, level = self._style(attribute(element.find("{*}pPr/{*}pStyle"), "val"))
        if outline := attribute(element.find("{*}pPr/{*}outlineLvl"), "val"):
            kind, level = "heading" if int(outline) < _BODY_LEVEL else "paragraph", int(outline) + 1
        if kind == "paragraph" and element.find("{*}pPr/{*}numPr") is not None:
            kind = "item"
        elif kind == "paragraph" and reads_as_heading(text) and _is_bold(element):
            kind, level = "heading", BOLD_LEVEL
        if kind == "heading" and len(text) < 300:
            self.builder.add_heading(text, level, links)
        elif kind == "code":
            self.builder.add_code("".join(text for text, _ in runs))
        elif kind == "item":
            self.builder.add(text, links, kind, indent=self.lists.indent(element))
        else:
            self.builder.add(text, links, "paragraph" if kind == "heading" else kind)
        for picture in _children(element, "pic") if element.find(".//{*}pic") is not None else ():
            self._picture(self.targets.get(pasted_picture(picture), ("", ""))[1])
        for box in _children(element, "txbxContent"):
            self.add(box)

    def _picture(self, name: str) -> None:
        from rumbo.sources.readers.image import add_picture

        if name in self.archive and name not in self.pictures_seen:
            self.pictures_seen.add(name)
            add_picture(self.archive.read(name), self.builder)

    def _paragraph_runs(self, paragraph: Element) -> list[Run]:
        """After its automatic number. A paragraph that is struck out uses up a number, and a deleted one does not."""
        self.paragraph_style = value_of(paragraph, "pPr/pStyle")
        runs = list(self._runs(paragraph))
        is_written = any(text.strip() for text, _ in runs)
        is_gone = not is_written and any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{x}") is not None for x in _GONE)
        number = self.lists.next_number(paragraph) if self.builder.with_numbers and not is_gone else ""
        return [(f"{number} ", None), *runs] if number and is_written else runs

    def _style(self, identifier: str) -> tuple[Kind, int]:
        """What the style, or one that it is based on, makes of a paragraph, and a heading's level."""
        if identifier not in self.known_styles:
            # Set first, since styles may be based on each other in a circle.
            self.known_styles[identifier] = "paragraph", 0
            style = self.styles.get(identifier)
            name = identifier if style is None else attribute(style.find("{*}name"), "val")
            if named := _named_style(name.lower()):
                self.known_styles[identifier] = named
            elif style is not None:
                self.known_styles[identifier] = self._inherited(style)
        return self.known_styles[identifier]

    def _inherited(self, style: Element) -> tuple[Kind, int]:
        if outline := attribute(style.find("{*}pPr/{*}outlineLvl"), "val"):
            return ("heading", int(outline) + 1) if int(outline) < _BODY_LEVEL else ("paragraph", 0)
        return self._style(attribute(style.find("{*}basedOn"), "val"))

    def _runs(self, element: Element, target: str | None = None) -> Iterator[Run]:
        for child in element:
            name = local_name(child)
            if name == "r":
                yield from self._run(child, target)
            elif name == "oMath":
                yield word_equation(child), None
            elif name not in _SKIPPED and not _is_prompt(child):
                yield from self._runs(child, self._target(child, name) or target)

    def _run(self, run: Element, target: str | None) -> Iterator[Run]:
        formats = self._formats(run)
        is_shown = not formats or not any(_is_on(formats.get(name)) for name in _UNSHOWN)
        for child in run:
            name = local_name(child)
            if name in ("instrText", "fldChar"):
                self._follow_field(child)
            if not is_shown or name in _SKIPPED:
                continue
            if name == "t":
                text = child.text or ""
                self.last_text = raised(text, self.last_text) if formats and _is_raised(formats, text) else text
                yield self.last_text, target or self.field_target
            elif name in ("footnoteReference", "endnoteReference"):
                yield self._cite(name.removesuffix("Reference"), attribute(child, "id")), None
            elif shown := _character(child, name):
                yield shown, None
            else:
                yield from self._runs(child, target)

    def _formats(self, run: Element) -> dict[str, Element]:
        """By name: its own, over those of its character style, over those of its paragraph's."""
        own = {local_name(each): each for each in run.iterfind("{*}rPr/*")}
        key = attribute(own.get("rStyle"), "val"), self.paragraph_style
        if key not in self.known_formats:
            styles = [style for identifier in key for style in style_chain(self.styles, identifier)]
            self.known_formats[key] = {local_name(x): x for style in styles[::-1] for x in style.iterfind("{*}rPr/*")}
        return self.known_formats[key] | own

    def _target(self, element: Element, name: str) -> str | None:
        if name == "fldSimple":
            return found[1] if (found := _FIELD_LINK.match(attribute(element, "instr"))) else None
        if name != "hyperlink":
            return None
        address = self.targets.get(attribute(element, "id"), ("", ""))[1]
        return f"{address}#{anchor}" if (anchor := attribute(element, "anchor")) else address

    def _follow_field(self, element: Element) -> None:
        if found := _FIELD_LINK.match(element.text or ""):
            self.field_target = found[1]
        elif attribute(element, "fldCharType") == "end":
            self.field_target = None

    def _cite(self, kind: str, identifier: str) -> str:
        if (note := self.notes.pop((kind, identifier), None)) is None:
            return ""
        self.notes_cited += 1
        self.notes_due.append((self.notes_cited, *note))
        return f"[^{self.notes_cited}]"

    def _add_notes(self) -> None:
        own = self.targets
        while self.notes_due:
            number, note, self.targets = self.notes_due.pop(0)
            self.builder.add(*concatenate((LinkedText(f"[^{number}]:"), self._flat(note)), " "), "note")
        self.targets = own

    def _flat(self, element: Element) -> LinkedText:
        return concatenate((join_runs(self._paragraph_runs(paragraph)) for paragraph in _children(element, "p")), " ")

    def _table(self, element: Element) -> None:
        rows = [
            (row, list(_children(row, "tc"))) for row in _children(element, "tr") if row.find("{*}trPr/{*}del") is None
        ]
        if all(len(cells) < 2 for _, cells in rows) or len(rows) == 1 or element.find(".//{*}tbl") is not None:
            for _, cells in rows:
                for cell in cells:
                    self.add(cell)
            return
        grid = Grid()
        for number, (row, cells) in enumerate(rows):
            is_header = _is_on(row.find("{*}trPr/{*}tblHeader"))
            column = int(attribute(row.find("{*}trPr/{*}gridBefore"), "val") or 0)
            for cell in cells:
                width = int(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val") or 1)
                merge = cell.find("{*}tcPr/{*}vMerge")
                above = grid.rows.get(number - 1, {}).get(column)
                if merge is None or attribute(merge, "val") == "restart" or above is None:
                    above = Cell(*self._flat(cell), is_header or _is_bold(cell))
                grid.put(above, number, column, width=width)
                column += width
        add_table(grid, self.builder)


def _children(element: Element, *names: str) -> Iterator[Element]:
    """The nearest elements of those names, whatever wraps them."""
    for child in element:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _SKIPPED and not _is_prompt(child):
            yield from _children(child, *names)


def _is_prompt(element: Element) -> bool:
    """A content control that nobody filled in, and still says "Click here to enter text"."""
    if local_name(element) != "sdt":
        return False
    return _is_on(element.find("{*}sdtPr/{*}showingPlcHdr")) and element.find(".//{*}tc") is None


def _is_raised(formats: Mapping[str, Element], text: str) -> bool:
    rise = attribute(formats.get("position"), "val")
    is_lifted = rise.isdecimal() and int(rise) >= _LEAST_RISE and len(text.strip()) < 4
    return is_lifted or attribute(formats.get("vertAlign"), "val") == "superscript"


def _character(element: Element, name: str) -> str:
    """What a symbol, a check box or a drop-down list shows. The last two keep it in their settings alone."""
    if name == "sym":
        return _SYMBOLS.get(attribute(element, "font"), {}).get(int(attribute(element, "char")[-2:] or "0", 16), "")
    if name != "fldChar":
        return _CHARACTERS.get(name, "")
    if (box := element.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return " ☒ " if _is_on(box.find("{*}default") if state is None else state) else " ☐ "
    choices = [attribute(each, "val") for each in element.iterfind("{*}ffData/{*}ddList/{*}listEntry")]
    chosen = int(value_of(element, "ffData/ddList/result") or value_of(element, "ffData/ddList/default") or 0)
    return choices[chosen] if 0 <= chosen < len(choices) else ""


def _named_style(name: str) -> tuple[Kind, int] | None:
    if heading := _HEADING_STYLE.fullmatch(name):
        return "heading", int(heading[1])
    if name == "title":
        return "heading", 0
    if name == "subtitle":
        return "paragraph", 0
    if name.startswith(("toc ", "contents ")):
        return "menu", 0
    if name.startswith("list"):
        return "item", 0
    return ("code", 0) if _CODE_STYLE.search(name) else None


def reads_as_heading(text: str) -> bool:
    return 0 < len(text) < 80 and text[-1] not in ".,;:!" and ": " not in text


def _is_bold(element: Element) -> bool:
    written = (run for run in element.iter("{*}r") if (run.findtext("{*}t") or "").strip())
    return all(_is_on(run.find("{*}rPr/{*}b")) for run in written)


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")
