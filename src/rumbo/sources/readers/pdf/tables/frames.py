"""The sets of rules on a page that may each frame a table."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rumbo.sources.readers.pdf.lines import Line, levels_of
from rumbo.sources.readers.pdf.rules import Rule, Rules, merged

TOUCH = 2.5
_MAX_VERTICALS = 2_000
_WIDEST_GUTTER = 14
_FEWEST_ROWS = 3


def grids(rules: Rules) -> list[Rules]:
    return [part for frame in _touching(rules) for part in _by_width(frame)]


def open_grids(lines: Sequence[Line], rules: Rules) -> Iterator[Rules]:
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
        run: list[tuple[Rule, Rule, list[Line]]] = []
        for top, bottom in pairwise(floors):
            band = inside[bisect(heights, top.at) : bisect(heights, bottom.at)]
            if len(_side_by_side(band)) > 1 or (run and len(band) < 2 and sum(len(line.text) for line in band) < 80):
                run.append((top, bottom, band))
            else:
                yield from _with_gutters(run, own)
                run = []
        yield from _with_gutters(run, own)


def _over_headings(floor: Rule, lines: Sequence[Line]) -> list[Rule]:
    top = floor.at
    for level in reversed(levels_of(line for line in lines if floor.at - 60 < line.baseline < floor.at)):
        if top - level[0].baseline > level[0].style.size or len(level) < 2:
            break
        top = level[0].baseline - level[0].style.size
    return [floor._replace(at=top)] * (top < floor.at)


def _side_by_side(lines: Sequence[Line]) -> list[tuple[float, float]]:
    spans: list[tuple[float, float]] = []
    for line in sorted(lines, key=lambda line: line.left):
        # A bullet belongs with its text.
        right = line.right + 2 * line.style.size * (len(line.text) == 1 and not line.text.isalnum())
        if spans and line.left < spans[-1][1] + 1:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((line.left, right))
    return spans


def _freest(start: float, end: float, headings: Sequence[Line]) -> float:
    """A place in a gutter that no heading reaches over."""
    places = [(start + end) / 2, end - 0.5, start + 0.5]
    return next((x for x in places if not any(line.left < x < line.right for line in headings)), places[0])


def _with_gutters(run: Sequence[tuple[Rule, Rule, list[Line]]], rules: Sequence[Rule]) -> Iterator[Rules]:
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
