"""Tables whose cells are drawn with rules, and the sets of rules that may frame one."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rumbo.sources.readers.inline import BULLET
from rumbo.sources.readers.pdf.geometry import Rule, Rules, TextLine, levels_of, merged, rejoin
from rumbo.sources.readers.pdf.tables.layout import (
    CLOSING,
    CURRENCY,
    Row,
    Stack,
    TableLayout,
    are_classes,
    are_periods,
    cells_in,
    is_blank,
    is_value,
)
from rumbo.sources.readers.pdf.tables.rows import continues, rows_of
from rumbo.sources.table import note_mark

TOUCH = 2.5
_MAX_VERTICALS = 2_000
_WIDEST_GUTTER = 14
_FEWEST_ROWS = 3

_MAX_POSITIONS = 20_000
_MAX_HEADING_ROWS = 5
_MAX_CELL_LINES = 40


def grids(rules: Rules) -> list[Rules]:
    return [part for frame in _touching(rules) for part in _by_width(frame)]


def open_grids(lines: Sequence[TextLine], rules: Rules) -> Iterator[Rules]:
    """Where only the rows are ruled, the gutters between the text stand for vertical rules."""
    alike: defaultdict[int, list[Rule]] = defaultdict(list)
    for rule in merged(rules.horizontal, _WIDEST_GUTTER):
        alike[round(rule.end / 12)].append(rule)
    for own in alike.values():
        left = min(rule.start for rule in own)
        floors = [rule for rule in own if rule.start < left + 12]
        if len(floors) < _FEWEST_ROWS:
            continue
        inside = [line for line in lines if left - 6 < line.left and line.right < floors[0].end + 12]
        inside.sort(key=lambda line: line.baseline)
        heights = [line.baseline - 1 for line in inside]
        # The headings may have no rule over them.
        floors = [*_over_headings(floors[0], inside), *floors]
        run: list[tuple[Rule, Rule, list[TextLine]]] = []
        for top, bottom in pairwise(floors):
            band = inside[bisect(heights, top.at) : bisect(heights, bottom.at)]
            if len(_side_by_side(band)) > 1 or (run and len(band) < 2 and sum(len(line.text) for line in band) < 80):
                run.append((top, bottom, band))
            else:
                yield from _with_gutters(run, own)
                run = []
        yield from _with_gutters(run, own)


def _over_headings(floor: Rule, lines: Sequence[TextLine]) -> list[Rule]:
    top = floor.at
    for level in reversed(levels_of(line for line in lines if floor.at - 60 < line.baseline < floor.at)):
        if top - level[0].baseline > level[0].style.size or len(level) < 2:
            break
        top = level[0].baseline - level[0].style.size
    return [floor._replace(at=top)] * (top < floor.at)


def _side_by_side(lines: Sequence[TextLine]) -> list[tuple[float, float]]:
    spans: list[tuple[float, float]] = []
    for line in sorted(lines, key=lambda line: line.left):
        # A bullet belongs with its text.
        right = line.right + 2 * line.style.size * (len(line.text) == 1 and not line.text.isalnum())
        if spans and line.left < spans[-1][1] + 1:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((line.left, right))
    return spans


def _freest(start: float, end: float, headings: Sequence[TextLine]) -> float:
    """A place in a gutter that no heading reaches over."""
    places = [(start + end) / 2, end - 0.5, start + 0.5]
    return next((x for x in places if not any(line.left < x < line.right for line in headings)), places[0])


def _with_gutters(run: Sequence[tuple[Rule, Rule, list[TextLine]]], rules: Sequence[Rule]) -> Iterator[Rules]:
    rows = [band for _, _, band in run if len(_side_by_side(band)) > 1]
    if len(rows) < _FEWEST_ROWS:
        return
    columns = _side_by_side([line for band in rows[1:] for line in band])
    gutters = [(before[1], after[0]) for before, after in pairwise(columns)]
    walls = []
    for top, bottom, band in run:
        for start, end in gutters:
            if not any(line.left < start and line.right > end for line in band):
                walls.append(Rule(_freest(start, end, rows[0]), top.at, bottom.at))
    if 2 * max(len(_side_by_side(band)) for band in rows) <= 3 * len(columns) and walls:
        floors = {rule for top, bottom, _ in run for rule in (top, bottom)}
        floors.update(rule for rule in rules if run[0][0].at < rule.at < run[-1][1].at)
        yield Rules(sorted(floors), merged(walls))


def _touching(rules: Rules) -> Iterator[Rules]:
    """The sets of rules that touch one another."""
    if len(rules.vertical) > _MAX_VERTICALS:
        return
    crossing: defaultdict[Rule, list[Rule]] = defaultdict(list)
    crossed: dict[Rule, list[Rule]] = {}
    for wall in rules.vertical:
        near = rules.between(wall.start - TOUCH, wall.end + TOUCH)
        crossed[wall] = [rule for rule in near if rule.start - TOUCH <= wall.at <= rule.end + TOUCH]
        for rule in crossed[wall]:
            crossing[rule].append(wall)
    while crossed:
        waiting, walls, floors = [next(iter(crossed))], [], []
        while waiting:
            if (wall := waiting.pop()) in crossed:
                walls.append(wall)
                for rule in crossed.pop(wall):
                    if rule in crossing:
                        floors.append(rule)
                        waiting += crossing.pop(rule)
        if len(floors) > 1:
            yield Rules(sorted(floors), sorted(walls))


def _by_width(frame: Rules) -> Iterator[Rules]:
    """A much narrower grid that hangs from another is a table of its own."""
    left, right = min(rule.start for rule in frame.horizontal), max(rule.end for rule in frame.horizontal)
    foot = max(rule.at for rule in frame.horizontal if rule.end > left + 0.7 * (right - left))
    lower = [rule for rule in frame.horizontal if rule.at > foot + TOUCH]
    above = [Rule(at, start, min(end, foot)) for at, start, end in frame.vertical if start < foot - TOUCH]
    below = [Rule(at, max(start, foot), end) for at, start, end in frame.vertical if end > foot + TOUCH]
    if len(lower) < 3 or not above or not below or below[-1].at > left + 0.7 * (right - left):
        yield frame
        return
    yield Rules(frame.horizontal[: -len(lower)], above)
    yield Rules([lower[0]._replace(at=foot), *lower], below)


@dataclass(eq=False)
class _Box:
    """A cell of the grid, with the rows and columns that it covers."""

    rows: range
    columns: range
    lines: Stack = field(default_factory=list)


def ruled_tables(
    lines: Sequence[TextLine], frames: Iterable[Rules], rules: Rules
) -> Iterator[tuple[TableLayout, bool]]:
    """Each frame's table, and whether its rules surely mark all its rows and columns and take in its labels."""
    free = list(lines)
    for frame in sorted(frames, key=lambda frame: frame.horizontal[-1].at - frame.horizontal[0].at):
        grid = _Grid(frame)
        if len(grid.xs) > 2 and len(grid.xs) * len(grid.ys) < _MAX_POSITIONS and (found := grid.table(free, rules)):
            yield found
            taken = set(found[0].lines)
            free = [line for line in free if line not in taken]


def _positions(rules: Sequence[Rule], others: Sequence[Rule]) -> list[float]:
    """Where the rules are, a double one counting once, and where an open side ends."""
    found: list[float] = []
    for rule in rules:
        if not found or rule.at - found[-1] > 2 * TOUCH - 1:
            found.append(rule.at)
    start, end = min(rule.start for rule in others), max(rule.end for rule in others)
    return [start] * (start < found[0] - 6) + found + [end] * (end > found[-1] + 6)


class _Grid:
    def __init__(self, frame: Rules) -> None:
        self.frame = frame
        self.xs = _positions(frame.vertical, frame.horizontal)
        self.ys = _positions(frame.horizontal, frame.vertical)

    def table(self, lines: Sequence[TextLine], rules: Rules) -> tuple[TableLayout, bool] | None:
        xs, ys = self.xs, self.ys
        level = [line for line in lines if ys[0] < _middle(line) < ys[-1]]
        inside = [line for line in level if xs[0] < line.centre < xs[-1]]
        if len(inside) < 3:
            return None
        boxes = [part for box in self._filled(inside) for part in self._divided(box)]
        if not self._is_table(boxes, inside):
            return None
        bands, has_hidden_columns = self._bands(boxes), _has_hidden_columns(boxes)
        notes: list[Stack] = []
        start = 0
        while start < len(bands) - 2 and len(bands[start]) == 1 and self._is_title(bands[start][0], bands[start + 1]):
            start += 1
        while len(bands) > 2 and len(bands[-1]) == 1 and self._is_note(bands[-1][0]):
            notes.insert(0, bands.pop()[0].lines)
        count = _heading_rows(bands[start:])
        # Over rows without headings, a title is the name of their section.
        titles = [bands.pop(0)[0].lines for _ in range(start * (count != 0))]
        headings: Row = {}
        for box in dict.fromkeys(box for band in bands[: count or 0] for box in band):
            for column in box.columns:
                headings.setdefault(column, []).extend(box.lines)
        rows = _with_signs_joined([row for band in bands[count or 0 :] for row in _rows_in(band, rules)])
        layout = TableLayout(rows, list(pairwise(xs)), inside, None if count is None else headings, titles, notes)
        labels = [line for line in level if xs[0] - 250 < line.right < xs[0] and line.text.count(" ") < 6]
        lacks_labels = 2 * len(labels) > len(rows) and 2 * sum(is_value(row[min(row)][0].text) for row in rows) > len(
            rows
        )
        is_whole = not lacks_labels and not has_hidden_columns and self._is_closed()
        has_headings_only = count is None and not any(is_value(line.text) for line in inside) and len(bands) < 3
        return (layout, is_whole and not has_headings_only) if rows else None

    def _is_closed(self) -> bool:
        """Whether the walls end at rules. Where they do not, there are rows that no rule marks."""
        ends = [y for wall in self.frame.vertical if wall.end - wall.start > 8 for y in (wall.start, wall.end)]
        return all(bisect(self.ys, y - 2 * TOUCH) < bisect(self.ys, y + 2 * TOUCH) for y in ends)

    def _filled(self, lines: Sequence[TextLine]) -> list[_Box]:
        """The boxes that hold text."""
        xs, ys, at = self.xs, self.ys, dict[tuple[int, int], _Box]()
        for row, (top, bottom) in enumerate(pairwise(ys)):
            y = (top + bottom) / 2
            walls = [
                index for index in range(1, len(xs) - 1) if self.frame.is_walled(xs[index] - 0.1, xs[index] + 4.1, y)
            ]
            for columns in map(range, [0, *walls], [*walls, len(xs) - 1]):
                box, x = at.get((row - 1, columns.start)), (xs[columns.start] + xs[columns.stop]) / 2
                if box and box.columns == columns and not self.frame.is_crossed(top - 0.1, top + 4.1, x):
                    box.rows = range(box.rows.start, row + 1)
                else:
                    box = _Box(range(row, row + 1), columns)
                at.update({(row, column): box for column in columns})
        for line in lines:
            at[bisect(ys, _middle(line)) - 1, bisect(xs, line.centre) - 1].lines.append(line)
        return [box for box in dict.fromkeys(at.values()) if box.lines]

    def _divided(self, box: _Box) -> Iterator[_Box]:
        """A box is not a merged cell if it has a text for each of its columns, or of its rows."""
        levels = [cells_in(level) or level for level in levels_of(box.lines)]
        box.lines = [line for level in levels for line in level]
        if len(box.columns) > 1 and any(len(level) > 1 for level in levels):
            columns = [
                (bisect(self.xs, line.left + 1) - 1, bisect_left(self.xs, line.right - 1) - 1) for line in box.lines
            ]
            if len(set(columns)) > 1 and all(
                one == other or one[1] < other[0] for one, other in pairwise(sorted(columns))
            ):
                for own in sorted(set(columns)):
                    lines = [line for line, its in zip(box.lines, columns, strict=True) if its == own]
                    span = range(max(own[0], box.columns.start), min(own[1] + 1, box.columns.stop))
                    yield from self._by_row(_Box(box.rows, span or box.columns, lines))
                return
        yield from self._by_row(box)

    def _by_row(self, box: _Box) -> Iterator[_Box]:
        rows = [bisect(self.ys, _middle(line)) - 1 for line in box.lines]
        is_list = len(set(rows)) == len(box.rows) > 2
        starts = [
            index
            for index, (above, line) in enumerate(pairwise(box.lines), 1)
            if rows[index] != rows[index - 1]
            and not continues(above, line)
            and (
                is_list
                or line.baseline - above.baseline > 1.6 * line.style.size
                or (is_value(line.text) and is_value(above.text))
            )
        ]
        if not starts:
            yield box
            return
        for start, end in pairwise([0, *starts, len(rows)]):
            stop = rows[end] if end < len(rows) else box.rows.stop
            is_figure = box.columns.start > 0 and is_value(box.lines[start].text)
            yield _Box(range(rows[start], rows[start] + 1 if is_figure else stop), box.columns, box.lines[start:end])

    def _is_table(self, boxes: Sequence[_Box], lines: Sequence[TextLine]) -> bool:
        """A chart's grid is mostly empty or runs through its text, and a page's frame holds whole columns of prose."""
        rows, columns = {box.rows.start for box in boxes}, {box.columns.start for box in boxes}
        crossed = sum(self.frame.is_walled(line.left + 3, line.right - 3, _middle(line)) for line in lines)
        covered = sum(len(rows.intersection(box.rows)) * len(columns.intersection(box.columns)) for box in boxes)
        is_prose = any(
            len(box.lines) > _MAX_CELL_LINES and sum(line.text.count(" ") for line in box.lines) > 6 * len(box.lines)
            for box in boxes
        )
        if len(columns) < 2 or is_prose or 4 * crossed > len(lines):
            return False
        side_by_side = [sum(row in box.rows for box in boxes) > 1 for row in rows]
        return covered > 0.3 * len(rows) * len(columns) and sum(side_by_side) >= min(2, len(rows))

    def _bands(self, boxes: Sequence[_Box]) -> list[list[_Box]]:
        """The boxes in each row of the grid that has anything of its own."""
        bands: list[list[_Box]] = [[] for _ in self.ys]
        for box in sorted(boxes, key=lambda box: box.columns.start):
            for row in box.rows:
                bands[row].append(box)
        kept: list[list[_Box]] = []
        for band in bands:
            if kept and set(kept[-1]) <= set(band):
                kept[-1] = band
            elif band and not (kept and set(band) <= set(kept[-1])):
                kept.append(band)
        return kept

    def _is_title(self, box: _Box, below: Sequence[_Box]) -> bool:
        if box.columns.start <= below[0].columns.start and box.columns.stop >= below[-1].columns.stop:
            return box.columns.start == 0
        return box.lines[0].text[:5].lower() in ("tabla", "table", "cuadr")

    def _is_note(self, box: _Box) -> bool:
        is_long = len(box.columns) == len(self.xs) - 1 and _text(box).count(" ") > 8
        return is_long or note_mark(box.lines[0].text) is not None


def _middle(line: TextLine) -> float:
    return line.baseline - 0.3 * line.style.size


def _text(box: _Box) -> str:
    return " ".join(line.text for line in box.lines)


def _figures(band: Sequence[_Box]) -> list[str]:
    texts = [box.lines[0].text for box in band if box.columns.start and all(is_value(line.text) for line in box.lines)]
    return [text for text in texts if not is_blank(text)]


def _heading_rows(bands: Sequence[Sequence[_Box]]) -> int | None:
    """How many rows the headings take. None if the table is of words, and nothing sets its first row apart."""
    if len(bands) < 2:
        return 0
    count = 0
    while count < min(_MAX_HEADING_ROWS, len(bands) - 1) and _is_heading(bands, count):
        count += 1
    if count == 1 and not _is_bold(bands[0]):
        values = [box for band in bands[1:] for box in band[1:]]
        is_narrow = max(map(len, bands)) == 2
        if sum(is_value(box.lines[0].text) for box in values) <= len(values) * (0.7 if is_narrow else 0):
            return None
    return count


def _is_bold(band: Sequence[_Box]) -> bool:
    return all(box.lines[0].style.is_bold for box in band)


def _is_heading(bands: Sequence[Sequence[_Box]], index: int) -> bool:
    band, later = bands[index], bands[index + 1 : index + 8]
    figures = _figures(band)
    are_names = not figures or are_periods(figures) or (are_classes(figures) and not are_classes(_figures(later[0])))
    below = {box.columns.start for each in later for box in each if _figures([box])}
    words = [box for box in band if box.columns.start in below and not is_value(_text(box))]
    if not index:
        has_no_corner = band[0].columns.start > later[-1][0].columns.start
        stands_out = _is_bold(band) and not any(map(_is_bold, later[:2])) and len(later) > 1
        is_form = (len(band) == 2 and _text(band[0]).endswith(":")) or (len(band) == 1 and band[0].columns.start == 0)
        return (are_names or len(words) >= len(figures) or has_no_corner or stands_out) and not is_form
    above = bands[index - 1]
    if len(band) == 1 and band[0].columns.start == 0:
        return False
    own = [box for box in band if box not in above]
    divides = any(sum(box.columns.start in upper.columns for box in own) > 1 for upper in above)
    is_tied = len(own) < len(band) or band[0].columns.start > 0
    if divides and (is_tied or (are_names and (bool(words or figures) or _is_bold(band)))):
        return are_names or is_tied
    is_named = are_names and bool(below) and 2 * (len(words) + len(figures)) > len(below)
    is_like_data = bool(figures) and are_periods(_figures(later[0]))
    return is_named and not is_like_data and (is_tied or len(above) == 1 or (_is_bold(band) and _is_bold(above)))


def _has_hidden_columns(boxes: Sequence[_Box]) -> bool:
    """Whether text stands side by side within the cells of a column."""
    counts: defaultdict[int, list[bool]] = defaultdict(list)
    for box in boxes:
        pairs = [(one, other) for one, other in pairwise(box.lines) if abs(one.baseline - other.baseline) < 2]
        figures = sum(
            is_value(other.text) and not BULLET.match(f"{one.text} ") and other.text[0] != "(" for one, other in pairs
        )
        counts[box.columns.start] += [True] * figures or [False]
    return any(sum(own) > max(1, 0.4 * len(own)) for own in counts.values())


def _rows_in(band: Sequence[_Box], rules: Rules) -> list[Row]:
    """Between two rules there may be several rows of figures."""
    own = [box for box in band if len(box.rows) == min(len(each.rows) for each in band)]
    lists = [
        box
        for box in own
        if box.columns.start and sum(is_value(line.text) for line in box.lines) > max(1, 0.7 * len(box.lines))
    ]
    anchors = levels_of(line for box in lists for line in box.lines if is_value(line.text))
    labels = [box for box in own if box not in lists and len(box.lines) >= max(2, 0.6 * len(anchors))]
    labels = [
        box for box in labels if sum(not continues(*pair) for pair in pairwise(box.lines)) >= 0.5 * (len(anchors) - 1)
    ]
    if len(anchors) < 2 or not (labels or len(anchors) > 2):
        return [{column: _stack(box) for box in band for column in box.columns}]
    figures = [
        box
        for box in own
        if box.columns.start > lists[0].columns.start and all(is_value(line.text) for line in box.lines)
    ]
    parted = dict.fromkeys(lists + labels + figures)
    column_of = {line: box.columns.start for box in parted for line in box.lines}
    levels: list[Row] = []
    for level in levels_of(column_of):
        levels.append({})
        for line in level:
            levels[-1].setdefault(column_of[line], []).append(line)
    merged = {column: _stack(box) for box in band if box not in parted for column in box.columns}
    rows = rows_of(levels, rules, {box.columns.start for box in lists})
    return [dict(sorted((merged | row).items())) for row in rows]


def _stack(box: _Box) -> Stack:
    box.lines[:] = rejoin(box.lines)
    return box.lines


def _with_signs_joined(rows: list[Row]) -> list[Row]:
    """A currency or percent sign may have a ruled column of its own."""
    for column in sorted({column for row in rows for column in row}):
        own = [row for row in rows if column in row and row[column] is not row.get(column + 1) is not row[column]]
        own = [row for row in own if row[column] is not row.get(column - 1)]
        texts = {row[column][0].text for row in own}
        is_last = all(column + 1 not in row for row in own)
        is_prefix = all(map(CURRENCY.fullmatch, texts)) and not is_last
        if not is_prefix and not all(CLOSING.fullmatch(text) or CURRENCY.fullmatch(text) for text in texts):
            continue
        for row in own:
            figure = row.get(column + 1 if is_prefix else column - 1)
            if figure and len(figure) == 1 and is_value(figure[0].text) and not any(map(str.isalpha, figure[0].text)):
                sign = row.pop(column)[0]
                figure[0] = (
                    sign.joined(figure[0], is_spaced=False) if is_prefix else figure[0].joined(sign, is_spaced=False)
                )
    return rows
