"""Which section rows each row of a table is under, by their indents and type."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rumbo.sources.readers.tables import is_grand_total, is_total
from rumbo.sources.table import TableRow, is_figure, note_mark

_MAX_WORDS = 24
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

    def takes(self, row: SetRow) -> bool:
        if self.first.is_indented_from(self.opening):
            return row.is_indented_from(self.opening) or (row.is_lone and row.emphasis < self.opening.emphasis)
        if row is self.first:
            return True
        if row.is_lone:
            return row.is_indented_from(self.opening) or row.emphasis < self.opening.emphasis
        is_outdented = self.first.is_indented_from(row) and self.opening.is_indented_from(row)
        return not is_outdented and (row.emphasis <= self.first.emphasis or is_total(row.label))


def in_sections(rows: Sequence[SetRow]) -> Iterator[TableRow]:
    """A section row gives its name to the rows under it, and goes. A section ends with its total."""
    openings = _openings(rows)
    labels = Counter(row.label for row in rows)
    first_column = min((min(row.row.cells) for row in rows), default=0)
    sections: list[_Section] = []
    parents: list[SetRow] = []
    for index, row in enumerate(rows):
        has_label, depth = first_column in row.row.cells, len(sections)
        while sections and (has_label or row.is_lone) and not sections[-1].takes(row):
            sections.pop()
        if index in openings:
            sections.append(_Section(row, rows[index + 1]))
            parents = []
            continue
        if is_grand_total(row.label):
            sections = []
        closes = (
            is_total(row.label)
            or row.is_sum
            or (not has_label and len(row.row.cells) == len(rows[index - 1].row.cells) - 1 and row.is_sum)
        )
        closes = closes and len(sections) == depth and bool(sections) and row is not sections[-1].first
        # What a rule makes a sum may be more than its section's: a profit, under the costs.
        is_own = not closes or not has_label or is_total(row.label)
        names = [section.opening.label.rstrip(": ") for section in sections[: None if is_own else -1]]
        parents = [parent for parent in parents if row.is_indented_from(parent)]
        if labels[row.label] > 1 and parents and has_label and not row.is_sum and not is_total(row.label):
            names.append(parents[-1].label)
        parents.append(row)
        yield replace(row.row, section=" – ".join(names[-_LEVELS_NAMED:]))
        del sections[len(sections) - closes :]


def _openings(rows: Sequence[SetRow]) -> set[int]:
    """Where some labels stand out as sections, one that does not is a row without figures."""
    first_column = min((min(row.row.cells) for row in rows), default=0)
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
