"""A table as it lies on a page: its cells, which of them are figures, and its columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from rumbo.sources.readers.pdf.geometry import TextLine

_MARKS = r"(?: ?(?:[*†‡§¶#⁰¹²³⁴-⁹⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰ,]+|\(\w\)))*"
_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹])"
_UNIT = rf"(?:[%‰xX+kKMBmp]|{_SIGN}|bn|bps|pts?|pp|EUR|USD)"
_NUMBER = rf"[-+−–<>≤≥~±(\[ ]*{_SIGN}?[-+−–( ]*[.,]?\d(?:[\d.,'’]|(?<=\d) (?=\d))*[)\] ]*{_UNIT}?[)\]]?"
_VALUE = re.compile(rf"{_NUMBER}(?:(?:[-–—/:±]| (?:to|a) |(?=[ (\[]))(?:{_NUMBER})?){{0,2}}{_MARKS}")
_BLANK = re.compile(
    rf"{_SIGN}? ?(?:[-–—−‒―]{{1,3}}|\.{{2,3}}|…|[*†‡#:]{{1,3}}|\(?(?i:n[./]?[adms]\.?|nil|s/d)\)?|\([A-Z]\)) ?%?"
)
_YEAR = r"(?:19\d\d|20[0-6]\d)"
_PERIOD = re.compile(
    rf"\(?(?:(?P<year>{_YEAR})(?: ?[-–/] ?(?:{_YEAR}|\d\d?)){{0,2}}"
    rf"|\d\d?[/.-]\d\d?[/.-](?:{_YEAR}|\d\d)|\d\d?/{_YEAR})\)?{_MARKS}"
)
_RANGE = re.compile(r"[<>≤≥] ?\S+|\S+\+|\D?\d[\d.,]*%? ?[-–] ?(?:\D?\d[\d.,]*%?)?")
_THOUSANDS = re.compile(r"\D*\d{1,3} \d{3}(?:\D.*)?")
_LEADER = re.compile(r"(?:[.·_] ?){4,}|(?:… ?){2,}[. ]*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic)[a-z]*\.?"
_PERIOD_END = re.compile(
    rf"\b(?:ended|ending|terminados?|cerrados?)\b|\b{_MONTH} \d\d?,?$|\b\d\d? (?:de )?{_MONTH}(?: de)?$|^as (?:of|at)$",
    re.IGNORECASE,
)
CURRENCY = re.compile(rf"\(?{_SIGN}\(?|\(")
CLOSING = re.compile(r"\)? ?%\)?|\)|[*†‡⁰¹²³⁴-⁹⁽⁾ᵃᵇᶜᵈᵉᶠ]+")

Stack = list[TextLine]
"""The lines of one cell. A merged cell is the same list in every position that it covers."""

Row = dict[int, Stack]
Extent = tuple[float, float]


@lru_cache(maxsize=4096)
def is_value(text: str) -> bool:
    """A figure, with its signs and marks, or what stands for a missing one."""
    return len(text) < 32 and bool(_VALUE.fullmatch(text) or _BLANK.fullmatch(text))


def is_blank(text: str) -> bool:
    return _BLANK.fullmatch(text) is not None


def is_period(text: str) -> bool:
    return _PERIOD.fullmatch(text) is not None


def is_period_end(text: str) -> bool:
    """Words that years complete: "Year ended June 30,"."""
    return len(text) < 60 and _PERIOD_END.search(text) is not None


def are_periods(texts: Sequence[str]) -> bool:
    """Dates, or years that are close enough to one another not to be amounts."""
    found = [period for text in texts if (period := _PERIOD.fullmatch(text))]
    years = [int(period["year"]) for period in found if period["year"]]
    if not found or len(found) < len(texts):
        return False
    return (len(years) != 1 and all(abs(a - b) <= 30 for a, b in pairwise(years))) or (
        len(years) == 1 and years[0] > 1969
    )


def are_classes(texts: Sequence[str]) -> bool:
    """Figures that name columns: "15–24", "65+", 1, 2, 3, or 10%, 20%, 30%, 40%."""
    if len(texts) > 2 and [text.strip("()") for text in texts] == [str(count + 1) for count in range(len(texts))]:
        return True
    if len(texts) > 3 and all(re.fullmatch(r"\d{1,4}(?:\.\d+)?%?", text) for text in texts):
        numbers = [float(text.rstrip("%")) for text in texts]
        steps = {round(after - before, 6) for before, after in pairwise(numbers)}
        return len(steps) == 1 and 0 not in steps
    return len(texts) > 1 and 2 * sum(bool(_RANGE.fullmatch(text)) for text in texts) > len(texts)


def has_leader(line: TextLine) -> bool:
    return _LEADER.search(line.text) is not None


def cells_in(level: Sequence[TextLine]) -> list[TextLine]:
    """The cells on a baseline: close figures apart, each with its signs, and without dot leaders."""
    parts = [cell for line in level for part in _without_leaders(line) for cell in _figures_apart(part)]
    signs_follow = bool(parts) and parts[-1].text[-1] in "$€£¥₹"
    if not signs_follow:
        parts = [cell for whole in parts for part in _unglued(whole) for cell in _sign_apart(part)]
    cells: list[TextLine] = []
    for part in parts:
        if cells and not signs_follow and CURRENCY.fullmatch(cells[-1].text) and is_value(part.text):
            cells[-1] = cells[-1].joined(part, is_spaced=False)
        elif cells and _closes(cells[-1], part, signs_follow):
            cells[-1] = cells[-1].joined(part, is_spaced=CURRENCY.fullmatch(part.text) is not None)
        else:
            cells.append(part)
    return [_closed_up(cell) if " )" in cell.text and is_value(cell.text) else cell for cell in cells]


def _closed_up(figure: TextLine) -> TextLine:
    cut = figure.text.index(" )")
    return figure.part(0, cut).joined(figure.part(cut + 1, len(figure.text)), is_spaced=False)


def _closes(figure: TextLine, part: TextLine, signs_follow: bool) -> bool:
    is_sign = CLOSING.fullmatch(part.text) or (signs_follow and CURRENCY.fullmatch(part.text))
    if not is_sign or part.left - figure.right > 1.6 * figure.style.size:
        return False
    if not part.text.isascii() and CLOSING.fullmatch(part.text):
        return True
    return is_value(figure.text) and not (part.text[0] in "%$€£" and is_period(figure.text))


def _without_leaders(line: TextLine) -> list[TextLine]:
    if not (leader := _LEADER.search(line.text)):
        return [line]
    start, end = leader.span()
    parts = line.part(0, len(line.text[:start].rstrip())), line.part(end, len(line.text))
    return [part for part in parts if part.text]


def _figures_apart(line: TextLine) -> list[TextLine]:
    if not line.spaces or not is_value(line.text.rpartition(" ")[2].strip("$€£%") or "0"):
        return [line]
    words, gaps, cuts = line.text.split(" "), line.gaps(), []
    is_all_figures = not any(word[:1].isalpha() for word in words)
    for index in reversed(range(len(gaps))):
        before, after = words[index], words[index + 1]
        if before[:1].isalpha():
            break
        width = (gaps[index][1] - gaps[index][0]) / line.style.size - 0.3 * line.style.is_monospaced
        is_figure = is_value(before) or (index > 0 and before in ("%", "€", ")"))
        if not is_figure or not is_value(after) or before[-1] == "," or is_blank(before) or is_blank(after):
            continue
        is_one = _THOUSANDS.fullmatch(f"{before} {after}") or after[0] in "([±" or "/" in after
        if width > 0.45 or (is_all_figures and not is_one):
            cuts.append(index)
    return line.split(cuts)


def _unglued(line: TextLine) -> list[TextLine]:
    """As in "(5.4)$ 31.2", where the sign is the next figure's."""
    if "$" not in line.text or any(map(str.isalpha, line.text)):
        return [line]
    cuts = [found.end() for found in re.finditer(r"[\d)%—–-](?=\$)", line.text)]
    return [line.part(start, end) for start, end in pairwise([0, *cuts, len(line.text)])]


def _sign_apart(line: TextLine) -> list[TextLine]:
    """A currency sign at the left of its column may be nearer to the cell before it than to its own figure."""
    if not line.spaces:
        return [line]
    words = line.text.split(" ")
    signs = [index for index, word in enumerate(words) if CURRENCY.fullmatch(word)]
    if not signs or not all(
        is_value(word) or word in ")%" for word in words[signs[0] :] if not CURRENCY.fullmatch(word)
    ):
        return [line]
    if signs[0] and not is_value(words[0]) and signs[0] < len(words) - 1:
        return [line]
    return line.split({gap for index in signs for gap in (index - 1, index) if 0 <= gap < len(words) - 1})


@dataclass(eq=False)
class TableLayout:
    """`headings` has each column's heading, from the top down, or is None if the page does not show where they end.

    `lines` are those of the page that the table takes. `titles` and `notes` are the ones inside its frame.
    `sums` are the rows that have a rule over their figures, where most have none.
    """

    rows: list[Row]
    columns: list[Extent]
    lines: list[TextLine]
    headings: Row | None = None
    titles: list[Stack] = field(default_factory=list)
    notes: list[Stack] = field(default_factory=list)
    sums: set[int] = field(default_factory=set)

    def is_aligned_with(self, other: "TableLayout") -> bool:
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


def extent(lines: Iterable[TextLine]) -> Extent:
    lefts, rights = zip(*((line.left, line.right) for line in lines), strict=True)
    return min(lefts), max(rights)


def shared(one: Extent, other: Extent) -> float:
    """The width that both cover, or minus the distance between them."""
    return min(one[1], other[1]) - max(one[0], other[0])


class Columns:
    """Where the cells of some rows line up. Fuller rows are to be added first."""

    def __init__(self, rows: Iterable[Sequence[TextLine]] = ()) -> None:
        self.extents: list[Extent] = []
        for row in rows:
            self.add(row)

    def __len__(self) -> int:
        return len(self.extents)

    def add(self, row: Sequence[TextLine]) -> None:
        cells = [part for cell in row for part in self.cut(cell)]
        under = [self.under(cell) for cell in cells]
        for cell, own in sorted(zip(cells, under, strict=True), key=lambda pair: not pair[1]):
            if not own:
                self.extents.append((cell.left, cell.right))
            elif len(own) == 1 and under.count(own) == 1:
                left, right = self.extents[own[0]]
                self.extents[own[0]] = min(left, cell.left), max(right, cell.right)
        self.extents.sort()

    def under(self, cell: TextLine) -> list[int]:
        return [index for index, (left, right) in enumerate(self.extents) if left < cell.right and cell.left < right]

    def nearest(self, cell: TextLine) -> int:
        shares = [shared(each, (cell.left, cell.right)) for each in self.extents]
        return shares.index(max(shares))

    def cut(self, cell: TextLine, narrowest: float = 0.36) -> list[TextLine]:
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
