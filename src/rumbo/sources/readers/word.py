"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator

from rumbo.files.archive import Archive, Element, attribute, local_name
from rumbo.sources.document import Kind
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.grid import Cell, Grid
from rumbo.sources.readers.inline import Linked, Run, concatenate, join_runs, raised
from rumbo.sources.readers.tables import add_table
from rumbo.sources.readers.word_indents import Indents

_HEADING_STYLE = re.compile(r"(?:heading|t[ií]tulo) ?(\d)")
_CODE_STYLE = re.compile(r"(?:source )?code|preformatted|macro")
_FIELD_LINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
# Deleted text, the older copy of a drawing, a text box (read on its own), and formatting.
_SKIPPED = frozenset({"del", "moveFrom", "Fallback", "txbxContent", "pPr", "rPr", "sdtPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BODY_LEVEL = 9
_BOLD_LEVEL = 20


def read(data: bytes, draft: Draft) -> None:
    archive = Archive(data)
    draft.describe(*archive.title_and_date())
    main = dict(archive.relationships().values())["officeDocument"]
    _WordDocument(archive, main, draft).add(archive.tree(main).find("{*}body"))


class _WordDocument:
    def __init__(self, archive: Archive, main: str, draft: Draft) -> None:
        self.draft = draft
        self.targets = archive.relationships(main)
        parts = {kind: name for kind, name in self.targets.values() if name in archive}
        styles = archive.tree(parts["styles"]).iter("{*}style") if "styles" in parts else ()
        self.styles = {attribute(style, "styleId"): style for style in styles}
        self.indents = Indents(self.styles, archive.tree(parts["numbering"]) if "numbering" in parts else None)
        self.known_styles: dict[str, tuple[Kind, int]] = {}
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
        runs = list(self._runs(element))
        text, links = join_runs(runs)
        kind, level = self._style(attribute(element.find("{*}pPr/{*}pStyle"), "val"))
        if outline := attribute(element.find("{*}pPr/{*}outlineLvl"), "val"):
            kind, level = "heading" if int(outline) < _BODY_LEVEL else "paragraph", int(outline) + 1
        if kind == "paragraph" and element.find("{*}pPr/{*}numPr") is not None:
            kind = "item"
        elif kind == "paragraph" and _reads_as_heading(text) and _is_bold(element):
            kind, level = "heading", _BOLD_LEVEL
        if kind == "heading" and len(text) < 300:
            self.draft.add_heading(text, level, links)
        elif kind == "code":
            self.draft.add_code("".join(text for text, _ in runs))
        elif kind == "item":
            self.draft.add(text, links, kind, indent=self.indents.of(element))
        else:
            self.draft.add(text, links, "paragraph" if kind == "heading" else kind)
        for box in _children(element, "txbxContent"):
            self.add(box)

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
            if name == "t":
                text = child.text or ""
                self.last_text = raised(text, self.last_text) if self._is_raised(element) else text
                yield self.last_text, target or self.field_target
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], None
            elif name in ("instrText", "fldChar"):
                self._follow_field(child)
            elif name in ("footnoteReference", "endnoteReference"):
                yield self._cite(name.removesuffix("Reference"), attribute(child, "id")), None
            elif name not in _SKIPPED and not (name == "r" and _is_on(child.find("{*}rPr/{*}vanish"))):
                yield from self._runs(child, self._target(child, name) or target)

    def _is_raised(self, run: Element) -> bool:
        """By its own formatting, or else by its character style."""
        style = self.styles.get(attribute(run.find("{*}rPr/{*}rStyle"), "val"))
        marks = (each.find("{*}rPr/{*}vertAlign") for each in (run, style) if each is not None)
        return next((attribute(mark, "val") for mark in marks if mark is not None), "") == "superscript"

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
            self.draft.add(*concatenate((Linked(f"[^{number}]:"), self._flat(note)), " "), "note")
        self.targets = own

    def _flat(self, element: Element) -> Linked:
        return concatenate((join_runs(self._runs(paragraph)) for paragraph in _children(element, "p")), " ")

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
        add_table(grid, self.draft)


def _children(element: Element, *names: str) -> Iterator[Element]:
    """The nearest elements of those names, whatever wraps them."""
    for child in element:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _SKIPPED:
            yield from _children(child, *names)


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


def _reads_as_heading(text: str) -> bool:
    return 0 < len(text) < 80 and text[-1] not in ".,;:!" and ": " not in text


def _is_bold(element: Element) -> bool:
    written = (run for run in element.iter("{*}r") if (run.findtext("{*}t") or "").strip())
    return all(_is_on(run.find("{*}rPr/{*}b")) for run in written)


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")
