"""The numbers that OpenDocument shows before a list's items and before headings."""

from collections.abc import Sequence

from rumbo.files.archive import Element, attribute, local_name
from rumbo.sources.readers.numerals import numeral

_FORMATS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LEVELS = 10


class _Counter:
    """The count at each level of one list, and of those that go on from it."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {int(attribute(each, "level") or 1): each for each in (() if style is None else style)}
        self._counts: dict[int, int] = {}

    def next_number(self, depth: int, start: str) -> str:
        """A bullet has none."""
        following = self._counts[depth] + 1 if depth in self._counts else self._start(depth)
        self._counts = {at: count for at, count in self._counts.items() if at < depth}
        self._counts[depth] = int(start) if start.isdecimal() else following
        level = self._levels.get(depth)
        if not attribute(level, "num-format"):
            return ""
        shown = range(max(1, depth + 1 - int(attribute(level, "display-levels") or 1)), depth + 1)
        numbers = [
            numeral(self._counts.setdefault(at, self._start(at)), _FORMATS.get(style, "decimal"))
            for at in shown
            if (style := attribute(self._levels.get(at), "num-format"))
        ]
        return f"{attribute(level, 'num-prefix')[:100]}{'.'.join(numbers)}{attribute(level, 'num-suffix')[:100]}"

    def _start(self, depth: int) -> int:
        return int(attribute(self._levels.get(depth), "start-value") or 1)


def automatic_numbers(body: Element, trees: Sequence[Element]) -> dict[Element, str]:
    """By paragraph. `trees` hold the styles."""
    styles = {attribute(each, "name"): each for tree in trees[::-1] for each in tree.iter("{*}list-style")}
    outline = _Counter(next((each for tree in trees for each in tree.iter("{*}outline-style")), None))
    numbers: dict[Element, str] = {}
    by_id: dict[str, _Counter] = {}
    by_style: dict[str, _Counter] = {}
    for element in body.iter("{*}list", "{*}h"):
        if local_name(element.getparent()) in ("list-item", "list-header", "deletion"):
            continue
        if local_name(element) == "list":
            name = attribute(element, "style-name")
            goes_on = by_style.get(name) if attribute(element, "continue-numbering") == "true" else None
            counter = by_id.get(attribute(element, "continue-list") or "#") or goes_on or _Counter(styles.get(name))
            by_id[attribute(element, "id")] = by_style[name] = counter
            _number_items(element, counter, 1, numbers)
        elif attribute(element, "is-list-header") != "true":
            depth = min(int(attribute(element, "outline-level") or 1), _LEVELS)
            numbers[element] = outline.next_number(depth, attribute(element, "start-value"))
    return numbers


def _number_items(listing: Element, counter: _Counter, depth: int, numbers: dict[Element, str]) -> None:
    for item in listing:
        first = next((each for each in item if local_name(each) in ("p", "h", "list")), None)
        if first is not None and local_name(item) == "list-item" and local_name(first) != "list":
            numbers[first] = counter.next_number(depth, attribute(item, "start-value"))
        for inner in item.iterfind("{*}list"):
            _number_items(inner, counter, depth + 1, numbers)
