"""The straight lines drawn on a page: a table's borders, underlines and strike-throughs."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_SAME_LINE = 0.8
_SHORTEST = 3.0


class Rule(NamedTuple):
    at: float
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Rules:
    """In the coordinates of the text, and sorted."""

    horizontal: Sequence[Rule] = ()
    vertical: Sequence[Rule] = ()

    def turned(self, turns: int) -> "Rules":
        """As they lie for text that is turned by so many quarters."""
        if not turns:
            return self
        horizontal, vertical = self.horizontal, self.vertical
        for _ in range(turns % 4):
            horizontal, vertical = (
                [Rule(at, -end, -start) for at, start, end in vertical],
                [Rule(-at, start, end) for at, start, end in horizontal],
            )
        return Rules(sorted(horizontal), sorted(vertical))

    def between(self, top: float, bottom: float) -> Sequence[Rule]:
        """The horizontal rules between two heights."""
        return _within(self.horizontal, top, bottom)

    def is_crossed(self, top: float, bottom: float, x: float) -> bool:
        """Whether a horizontal rule passes between two points, one above the other."""
        return any(start <= x <= end for _, start, end in _within(self.horizontal, top, bottom))

    def is_walled(self, left: float, right: float, y: float) -> bool:
        """Whether a vertical rule passes between two points, side by side."""
        return any(start <= y <= end for _, start, end in _within(self.vertical, left, right))


def merged(pieces: Iterable[Rule], widest_break: float = 1.2) -> list[Rule]:
    """Programs draw a rule a cell at a time, or a dot at a time."""
    collinear: list[list[Rule]] = []
    for piece in sorted(pieces):
        if collinear and piece.at - collinear[-1][0].at < _SAME_LINE:
            collinear[-1].append(piece)
        else:
            collinear.append([piece])
    rules: list[Rule] = []
    for group in collinear:
        at, first = group[0].at, len(rules)
        for _, start, end in sorted(group, key=lambda piece: piece.start):
            if len(rules) > first and start - rules[-1].end <= widest_break:
                rules[-1] = Rule(at, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start >= _SHORTEST]


def _within(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]
