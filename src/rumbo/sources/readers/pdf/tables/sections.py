"""Which section rows each row of a table is under, by their indents and type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rumbo.language.words import words
from rumbo.sources.readers.tables import is_grand_total, is_total
from rumbo.sources.table import TableRow, is_figure, note_mark

_MAX_WORDS = 24
_MAX_ROWS = 80
_LEVELS_NAMED = 2


@dataclass(frozen=True)
class SetRow:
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

    def is_indented_from(self, other: "SetRow") -> bool:
        return self.indent > other.indent + 0.3


@dataclass
class _Section:
    opening: SetRow
    first: SetRow
    total: int
    """The index of the row that names itself its total, or 0."""

    def takes(self, row: SetRow) -> bool:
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


def in_sections(rows: Sequence[SetRow]) -> Iterator[TableRow]:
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


def _own_total(rows: Sequence[SetRow], start: int, openings: set[int]) -> int:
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


def _parents(rows: Sequence[SetRow]) -> dict[int, list[str]]:
    """Rows that share a label are told apart by the row that each is indented under."""
    counts, found = Counter(row.label for row in rows), {}
    above: list[SetRow] = []
    for index, row in enumerate(rows):
        above = [parent for parent in above if row.is_indented_from(parent)]
        is_item = counts[row.label] > 1 and not (is_figure(row.label) or row.is_sum or is_total(row.label))
        if is_item and above and counts[above[-1].label] == 1 and not (above[-1].is_lone or is_total(above[-1].label)):
            found[index] = [above[-1].label]
        above.append(row)
    return found


def _openings(rows: Sequence[SetRow], first_column: int) -> set[int]:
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
