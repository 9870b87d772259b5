"""From a table as it lies on its pages to a table as data: its names, unit, sections and rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rumbo.language.words import words
from rumbo.sources.document import Place
from rumbo.sources.readers.grid import find_header
from rumbo.sources.readers.pdf.dehyphenation import Dehyphenator
from rumbo.sources.readers.pdf.geometry import TextLine
from rumbo.sources.readers.pdf.tables.layout import Row, Stack, TableLayout, extent, is_period, is_period_end
from rumbo.sources.readers.tables import is_grand_total, is_total
from rumbo.sources.table import Cell, Table, TableRow, is_figure, is_numbered_caption, note_mark, unit_in

_MAX_WORDS = 24
_MAX_ROWS = 80
_LEVELS_NAMED = 2

_LAST_YEAR = re.compile(r"(?:[^\W\d]+\.? \d\d?, )?(?<!\S)(?:19|20)\d\d(?=\W*$| ?⁽)")


@dataclass(frozen=True)
class IndentedRow:
    """A row, where its label begins in font sizes, and whether a rule over its figures makes them sums."""

    row: TableRow
    indent: float
    is_sum: bool = False

    @property
    def label(self) -> str:
        return next(iter(self.row.cells.values())).text

    @property
    def is_lone(self) -> bool:
        return len(set(self.row.cells.values())) == 1 and not is_figure(self.label)

    @property
    def emphasis(self) -> int:
        return next(iter(self.row.cells.values())).is_label + self.label.isupper()

    def is_indented_from(self, other: "IndentedRow") -> bool:
        return self.indent > other.indent + 0.3


@dataclass
class _Section:
    opening: IndentedRow
    first: IndentedRow
    total: int
    """The index of the row that names itself its total, or 0."""

    def takes(self, row: IndentedRow) -> bool:
        # Plainer type alone may be a slip, so it makes an inner section only where others say so too.
        is_inner = row.emphasis < self.opening.emphasis and (self.first.is_lone or row.label.endswith(":"))
        if self.first.is_indented_from(self.opening):
            return row.is_indented_from(self.opening) or (row.is_lone and is_inner)
        if row is self.first:
            return True
        if row.is_lone:
            return row.is_indented_from(self.opening) or is_inner
        is_outdented = self.first.is_indented_from(row) and self.opening.is_indented_from(row)
        return not is_outdented and (row.emphasis <= self.first.emphasis or is_total(row.label))


def in_sections(rows: Sequence[IndentedRow]) -> Iterator[TableRow]:
    """A section row gives its name to the rows under it, and goes. A section ends with its total."""
    first_column = min((min(row.row.cells) for row in rows), default=0)
    openings, parents = _openings(rows, first_column), _parents(rows)
    sections: list[_Section] = []
    for index, row in enumerate(rows):
        has_label, depth = first_column in row.row.cells, len(sections)
        while sections and (has_label or row.is_lone) and index > sections[-1].total and not sections[-1].takes(row):
            sections.pop()
        if index in openings:
            sections.append(_Section(row, rows[index + 1], _own_total(rows, index, openings)))
            continue
        if is_grand_total(row.label):
            sections = []
        is_last = bool(sections) and len(sections) == depth and row is not sections[-1].first
        closes = is_last and (is_total(row.label) or row.is_sum) and index >= sections[-1].total
        closes = closes or (bool(sections) and index == sections[-1].total)
        # What a rule makes a sum may be more than its section's: a profit, under the costs.
        is_own = not closes or not has_label or is_total(row.label)
        names = [section.opening.label.rstrip(": ") for section in sections[: None if is_own else -1]]
        yield replace(row.row, section=" – ".join([*names, *parents.get(index, ())][-_LEVELS_NAMED:]))
        del sections[len(sections) - closes :]


def _own_total(rows: Sequence[IndentedRow], start: int, openings: set[int]) -> int:
    opening, total = rows[start], 0
    name = set(words(opening.label))
    for index in range(start + 1, min(len(rows), start + _MAX_ROWS)):
        row = rows[index]
        if index in openings and row.emphasis >= opening.emphasis and not row.is_indented_from(opening):
            break
        if is_total(row.label) and name <= (own := set(words(row.label))):
            total = index
            if len(own) <= len(name) + 1:
                break
    return total


def _parents(rows: Sequence[IndentedRow]) -> dict[int, list[str]]:
    """Rows that share a label are told apart by the row that each is indented under."""
    counts, found = Counter(row.label for row in rows), {}
    above: list[IndentedRow] = []
    for index, row in enumerate(rows):
        above = [parent for parent in above if row.is_indented_from(parent)]
        is_item = counts[row.label] > 1 and not (is_figure(row.label) or row.is_sum or is_total(row.label))
        if is_item and above and counts[above[-1].label] == 1 and not (above[-1].is_lone or is_total(above[-1].label)):
            found[index] = [above[-1].label]
        above.append(row)
    return found


def _openings(rows: Sequence[IndentedRow], first_column: int) -> set[int]:
    """Where some labels stand out as sections, one that does not is a row without figures."""
    lone = [
        index
        for index, row in enumerate(rows[:-1])
        if row.is_lone and row.label.count(" ") < _MAX_WORDS and note_mark(row.label) is None
        if first_column in row.row.cells or len(row.row.cells) > 1
    ]
    values = [cell.text for row in rows[:40] for cell in list(row.row.cells.values())[1:]]
    is_numeric = 2 * sum(map(is_figure, values)) > len(values)
    marked: set[int] = set()
    for index in reversed(lone):
        row, following = rows[index], rows[index + 1]
        stands_out = row.emphasis > following.emphasis or following.is_indented_from(row)
        if following.is_lone and not (index + 1 in marked and (stands_out or row.label.endswith(":"))):
            continue
        is_across = len(row.row.cells) > 1 or row.indent > following.indent + 4
        if stands_out or is_across or row.label.endswith(":") or (row.emphasis and is_numeric):
            marked.add(index)
    return marked or {index for index in lone if is_numeric and not rows[index + 1].is_lone}


@dataclass
class PagedTable:
    """A table's part on each page that it runs over, by the page's number."""

    parts: list[tuple[int, TableLayout]] = field(default_factory=list)

    def go_on_with(self, page: int, layout: TableLayout, between: Sequence[TextLine]) -> bool:
        """Takes the first table of the next page, if it is more of this one. A line `between` may name a section."""
        first, last = self.parts[0][1], self.parts[-1][1]
        if layout.titles or last.notes or len(between) > 2 or not all(_is_label(line, layout) for line in between):
            return False
        if _top(layout) == _top(first):
            goes_on = not between
        else:
            has_figures = any(is_figure(stack[0].text) for row in layout.rows for stack in row.values())
            is_headed = bool(layout.headings) or (
                all(stack[0].style.is_bold for stack in layout.rows[0].values()) and not has_figures
            )
            goes_on = not is_headed and last.is_aligned_with(layout) and (has_figures or not between)
        if goes_on:
            rows = [*({0: [line]} for line in between), *layout.rows]
            self.parts.append((page, replace(layout, rows=rows, sums={index + len(between) for index in layout.sums})))
        return goes_on

    def as_data(self, dehyphenator: Dehyphenator) -> Table:
        first = self.parts[0][1]
        cells: dict[int, Cell] = {}

        def cell(stack: Stack) -> Cell:
            if id(stack) not in cells:
                cells[id(stack)] = Cell(*dehyphenator.join(stack), stack[0].style.is_bold)
            return cells[id(stack)]

        rows: list[IndentedRow] = []
        for page, layout in self.parts:
            is_repeated = layout is not first and layout.headings is None and _top(layout) == _top(first)
            margin = min(stack[0].left for row in layout.rows for stack in row.values())
            for index, row in list(enumerate(layout.rows))[is_repeated:]:
                if own := {column: cell(stack) for column, stack in sorted(row.items()) if cell(stack).text}:
                    label = row[min(own)][0]
                    indent = (label.left - margin) / first.rows[0][min(first.rows[0])][0].style.size
                    rows.append(IndentedRow(TableRow(own, place=Place("page", page)), indent, index in layout.sums))
        titles = [cell(stack).text for stack in first.titles]
        if first.headings is None and _has_no_headings(rows):
            names, unit = dict[int, str](), ""
        elif first.headings is None:
            header = find_header([dict(each.row.cells) for each in rows[:30]], is_expected=False)
            titles += [
                " ".join(own.text for own in dict.fromkeys(each.row.cells.values())) for each in rows[: header.start]
            ]
            names, unit, rows = header.names, header.unit, rows[header.end :]
        else:
            names, unit = _names(first.headings, dehyphenator)
        if first.headings and 0 in names and (like := _section_like(names[0], rows)):
            # The first section's name stands where the labels' heading would.
            rows.insert(0, replace(like, row=TableRow({0: Cell(names.pop(0), is_label=like.emphasis > 0)})))
        if len(names) == 1 and all(is_figure(name) and not is_period(name) for name in names.values()):
            # It is a chart's label, or a value.
            rows.insert(0, IndentedRow(TableRow({column: Cell(name) for column, name in names.items()}), 0))
            names = {}
        if len(rows) > 1 and rows[0].is_lone and unit_in(rows[0].label) == rows[0].label:
            unit, rows = unit or rows[0].label, rows[1:]
        return Table(
            list(in_sections(rows)),
            names,
            caption=" ".join(title for title in titles if unit_in(title) != title),
            unit=unit or next(filter(None, map(unit_in, titles)), ""),
            notes=[cell(stack).text for stack in self.parts[-1][1].notes],
        )


def _is_label(line: TextLine, layout: TableLayout) -> bool:
    label = next(iter(layout.rows[0].values()))[0]
    is_alike = abs(line.style.size - label.style.size) < 0.3 and abs(line.left - label.left) < 2 * line.style.size
    is_short = line.text.count(" ") < 10 and line.text[-1] != "."
    return is_alike and is_short and note_mark(line.text) is None and not is_numbered_caption(line.text)


def _section_like(name: str, rows: Sequence[IndentedRow]) -> IndentedRow | None:
    """A later section whose name begins with the same words, if the first rows have none."""
    if not rows or rows[0].is_lone:
        return None
    return next((row for row in rows if row.is_lone and row.label.split()[:2] == name.split()[:2]), None)


def _has_no_headings(rows: Sequence[IndentedRow]) -> bool:
    """Whether the first row is like the others: a glossary's, a form's or a block of signatures'."""
    cells = [list(dict.fromkeys(each.row.cells.values())) for each in rows[:30] if not each.is_lone]
    if not cells or any(cell.text.endswith(":") for cell in cells[0][1:]):
        return True
    if 2 * sum(own[0].text.endswith(":") for own in cells) > len(cells):
        return True
    if all(cell.is_label for cell in cells[0]):
        return False
    later = {cell.text for own in cells[1:] for cell in own}
    if any(cell.text.count(" ") > 7 or cell.text in later for cell in cells[0]):
        return True
    return max(map(len, cells)) < 3 and 2 * sum(is_figure(own[-1].text) for own in cells) < len(cells)


def _top(layout: TableLayout) -> list[list[str]]:
    return [[line.text for line in stack] for stack in (layout.headings or layout.rows[0]).values()]


def _names(headings: Row, dehyphenator: Dehyphenator) -> tuple[dict[int, str], str]:
    """Each column's name, and the unit that is stated among them for the whole table."""
    lines = list({line: None for stack in headings.values() for line in stack})
    units = [line for line in lines if unit_in(line.text) == line.text]
    shared = units[0] if len(units) == 1 and _is_for_all(units[0], headings) else None
    unit = shared.text if shared else ""
    names = {
        column: dehyphenator.join([line for line in stack if line is not shared]).text
        for column, stack in headings.items()
    }
    if stated := unit_in(names.get(0, "")):
        unit, names[0] = unit or stated, " ".join(names[0].replace(stated, "").split())
    if is_period_end(names.get(0, "")) and any(_LAST_YEAR.search(name) for column, name in names.items() if column):
        ending = names.pop(0)
        names = {column: _LAST_YEAR.sub(lambda year: f"{ending} {year[0]}", name) for column, name in names.items()}
    return {column: name for column, name in names.items() if name}, unit


def _is_for_all(unit: TextLine, headings: Row) -> bool:
    """One column's own unit comes after its name. The table's is over the names, or under the middle of them."""
    own = [stack for column, stack in headings.items() if unit in stack and column]
    others = [line for column, stack in headings.items() if column for line in stack if line is not unit]
    if not own or not others:
        return False
    if len(own) > len(headings) / 2 or all(stack[0] is unit and len(stack) > 1 for stack in own):
        return True
    is_alone = not any(line.is_level_with(unit) for line in others)
    return is_alone and len(headings) > 2 and abs(unit.centre - sum(extent(others)) / 2) < 3 * unit.style.size
