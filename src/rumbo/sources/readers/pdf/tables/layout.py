"""A table as it lies on a page, and its columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line

Stack = list[Line]
"""The lines of one cell. A merged cell is the same list in every position that it covers."""

Row = dict[int, Stack]
Extent = tuple[float, float]


@dataclass(eq=False)
class Layout:
    """`headings` has each column's heading, from the top down, or is None if the page does not show where they end.

    `lines` are those of the page that the table takes. `titles` and `notes` are the ones inside its frame.
    `sums` are the rows that have a rule over their figures, where most have none.
    """

    rows: list[Row]
    columns: list[Extent]
    lines: list[Line]
    headings: Row | None = None
    titles: list[Stack] = field(default_factory=list)
    notes: list[Stack] = field(default_factory=list)
    sums: set[int] = field(default_factory=set)

    def is_aligned_with(self, other: "Layout") -> bool:
        """Facing pages have different margins, so the right edges may be brought together first."""
        if len(self.columns) != len(other.columns):
            return False
        shift = self.columns[-1][1] - other.columns[-1][1]
        return any(
            all(
                shared(one, (two[0] + by, two[1] + by)) > 0
                for one, two in zip(self.columns, other.columns, strict=True)
            )
            for by in (0, shift * (abs(shift) < 45))
        )


def extent(lines: Iterable[Line]) -> Extent:
    lefts, rights = zip(*((line.left, line.right) for line in lines), strict=True)
    return min(lefts), max(rights)


def shared(one: Extent, other: Extent) -> float:
    """The width that both cover, or minus the distance between them."""
    return min(one[1], other[1]) - max(one[0], other[0])


class Columns:
    """Where the cells of some rows line up. Fuller rows are to be added first."""

    def __init__(self, rows: Iterable[Sequence[Line]] = ()) -> None:
        self.extents: list[Extent] = []
        for row in rows:
            self.add(row)

    def __len__(self) -> int:
        return len(self.extents)

    def add(self, row: Sequence[Line]) -> None:
        cells = [part for cell in row for part in self.cut(cell)]
        under = [self.under(cell) for cell in cells]
        for cell, own in sorted(zip(cells, under, strict=True), key=lambda pair: not pair[1]):
            if not own:
                self.extents.append((cell.left, cell.right))
            elif len(own) == 1 and under.count(own) == 1:
                left, right = self.extents[own[0]]
                self.extents[own[0]] = min(left, cell.left), max(right, cell.right)
        self.extents.sort()

    def under(self, cell: Line) -> list[int]:
        return [index for index, (left, right) in enumerate(self.extents) if left < cell.right and cell.left < right]

    def nearest(self, cell: Line) -> int:
        shares = [shared(each, (cell.left, cell.right)) for each in self.extents]
        return shares.index(max(shares))

    def cut(self, cell: Line, narrowest: float = 0.36) -> list[Line]:
        """Parts a line at those of its spaces that lie between columns and are wider than usual, in font sizes."""
        under = self.under(cell)
        if len(under) < 2 or not cell.spaces:
            return [cell]
        gaps, cuts = cell.gaps(), set()
        usual = min(end - start for start, end in gaps) if len(gaps) >= len(under) else 0
        least = narrowest and max((narrowest + 0.4 * cell.style.is_monospaced) * cell.style.size, 1.3 * usual)
        for before, after in pairwise(under):
            gutter = self.extents[before][1] - 1, self.extents[after][0] + 1
            widths = {index: end - start for index, (start, end) in enumerate(gaps) if shared(gutter, (start, end)) > 0}
            widest = max(widths, key=widths.__getitem__, default=None)
            if widest is not None and widths[widest] > least:
                cuts.add(widest)
        return cell.split(cuts)

    def merge(self, index: int) -> None:
        """Makes one column of this one and the next."""
        self.extents[index : index + 2] = [(self.extents[index][0], self.extents[index + 1][1])]
