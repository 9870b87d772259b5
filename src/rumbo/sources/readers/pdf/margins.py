"""Running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from rumbo.sources.divisions import division_of
from rumbo.sources.readers.pdf.geometry import Page, TextLine, body_style, levels_of
from rumbo.sources.readers.pdf.tables.layout import is_value
from rumbo.sources.table import is_numbered_caption, unit_in

_MARGIN, _FOOT = 0.18, 0.12
# For scans: how many pages away a header is looked for, how far off in steps of height, and how alike out of 100.
_NEAR, _DRIFT, _LIKENESS = 6, 8, 88
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?P<word>(?i:p[aá]g(?:e|ina|\.)?|p\.) ?)?(?P<number>\d{1,4}|[ivx]{1,6})"
    r"(?P<total> ?(?:/|of|de) ?\d{1,4})?[-–—\]) ]*"
)


@dataclass(eq=False)
class _Strip:
    """The lines on one baseline near the top or bottom edge, set apart from the rest of the page."""

    page: Page
    lines: list[TextLine]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def height(self) -> int:
        return round((self.lines[0].baseline - self.page.top) / 3)


def remove_running_text(pages: Sequence[Page]) -> None:
    numbers = _closing_numbers(pages)
    size = body_style(pages).size
    at_height: defaultdict[int, list[_Strip]] = defaultdict(list)
    for page in pages:
        for strip in _strips(page):
            at_height[strip.height].append(strip)
    rows = Counter(round((line.baseline - page.top) / 3) for page in pages for line in page.lines)
    known: set[Hashable] = set()
    for height, strips in at_height.items():
        # Where the body's own lines also fall, only a page number is safe to remove.
        is_margin = rows[height] <= 1.5 * sum(len(strip.lines) for strip in strips)
        running = _repeated(strips, size, len(pages)) if is_margin else set()
        known.update(_masked(strip) for strip in running)
        running.update(filter(_is_page_number, strips))
        # A header that names the section changes too often to repeat, but keeps its place.
        if is_margin and len(running) >= max(3, len(strips) / 2):
            running.update(strip for strip in strips if strip.lines[0].style.size <= 1.1 * size)
        _remove(running)
    # On a page of another size or orientation, the header is at another height.
    _remove(
        strip
        for strips in at_height.values()
        for strip in strips
        if strip.page.number > 1 and len(strip.text) > 15 and _masked(strip) in known
    )
    _remove([*numbers, *_running_in_scans([strip for strips in at_height.values() for strip in strips], len(pages))])


def _closing_numbers(pages: Sequence[Page]) -> list[_Strip]:
    """A number under a page's last line, at any height, if it keeps step with the pages or is at the very foot."""
    at_offset: defaultdict[int, list[_Strip]] = defaultdict(list)
    found = []
    for page in pages:
        *above, last = levels_of(line for line in page.lines if not line.is_sideways) or [[]]
        strip = _Strip(page, last)
        if (number := _PAGE_NUMBER.fullmatch(strip.text)) and number["number"].isdigit() and len(last) == 1:
            at_offset[int(number["number"]) - page.number].append(strip)
            is_apart = above and last[0].baseline - above[-1][0].baseline > 2 * last[0].style.size
            is_at_foot = page.bottom - last[0].baseline < _FOOT * (page.bottom - page.top)
            found += [strip] if is_apart and is_at_foot and len(number["number"]) < 4 else []
    return found + [strip for strips in at_offset.values() if len(strips) >= 3 for strip in strips]


def _running_in_scans(strips: Sequence[_Strip], pages: int) -> Iterator[_Strip]:
    """Each sheet lies a little differently on the glass, and OCR may misread a letter of it."""
    scanned = [strip for strip in strips if strip.page.is_recognised]
    on_page: defaultdict[int, list[_Strip]] = defaultdict(list)
    for strip in strips if scanned else ():
        on_page[strip.page.number].append(strip)
    for strip in scanned:
        number = strip.page.number
        near = (other for at in range(number - _NEAR, number + _NEAR + 1) if at != number for other in on_page[at])
        if len({other.page.number for other in near if _is_alike(strip, other)}) >= (1 if pages < 6 else 2):
            yield strip


def _is_alike(strip: _Strip, other: _Strip) -> bool:
    """Numbers may differ only as page numbers do: "Rates for 2024" is not "Rates for 2025" on a later page."""
    own, theirs = (list(map(int, _NUMBER.findall(each.text))) for each in (strip, other))
    step = other.page.number - strip.page.number
    is_in_step = all(b == a or (b - a == step and not 1900 < a < 2100) for a, b in zip(own, theirs, strict=False))
    is_level = abs(strip.height - other.height) <= _DRIFT and not division_of(strip.text, is_heading=True)
    return is_level and is_in_step and fuzz.ratio(_masked(strip), _masked(other)) >= _LIKENESS


def _masked(strip: _Strip) -> str:
    return _NUMBER.sub("#", strip.text)


def _remove(strips: Iterable[_Strip]) -> None:
    for strip in strips:
        strip.page.lines = [line for line in strip.page.lines if line not in strip.lines]


def _strips(page: Page) -> Iterator[_Strip]:
    levels: list[list[TextLine]] = []
    for line in sorted(page.lines, key=lambda line: line.baseline):
        if line.is_sideways:
            continue
        if levels and line.is_level_with(levels[-1][0]):
            levels[-1].append(line)
        else:
            levels.append([line])
    reach = _MARGIN * (page.bottom - page.top)
    for edge, inwards in ((page.top, levels), (page.bottom, levels[::-1])):
        outer = [level for level in inwards[:4] if abs(level[0].baseline - edge) < reach]
        if edge == page.top:
            outer = outer[: _table_top(levels[:12])]
        apart = [count for count in range(1, len(outer) + 1) if _is_apart(inwards, count)]
        for level in outer[: max(apart, default=0)]:
            yield _Strip(page, sorted(level, key=lambda line: line.left))


def _table_top(levels: Sequence[list[TextLine]]) -> int:
    """Where a table's caption, unit or headings begin. They may be the same on many pages, and are not a header."""
    for index, level in enumerate(levels[:4]):
        if is_numbered_caption(level[0].text) or unit_in(level[0].text) == level[0].text:
            return index
    for index, level in enumerate(levels[:6]):
        rows = ([line for line in below[1:] if is_value(line.text)] for below in levels[index + 1 : index + 5])
        figures = next((own for own in rows if len(own) > 1), [])
        named = sum(sum(line.overlaps(figure) for figure in figures) == 1 for line in level)
        is_close = figures and levels[index + 1][0].baseline - level[0].baseline < 2.6 * level[0].style.size
        if is_close and named >= max(2, 0.75 * len(figures)):
            above = levels[index - 1][0] if index else level[0]
            is_group = (
                above.left > levels[index + 1][0].right and level[0].baseline - above.baseline < 2.3 * above.style.size
            )
            return index - (index > 0 and is_group)
    return len(levels)


def _is_apart(levels: Sequence[list[TextLine]], count: int) -> bool:
    """Whether the outermost `count` levels stand off from the page's body."""
    last = levels[count - 1]
    if count == len(levels):
        return count == 1 and _PAGE_NUMBER.fullmatch(last[0].text) is not None
    following = levels[count]
    gap = abs(following[0].baseline - last[0].baseline) / last[0].style.size
    # A table's header row is repeated on every page too.
    is_table = len(last) == len(following) > 1 and gap < 2.4 and any(line.text.count(" ") < 3 for line in following)
    return gap > (1.6 if count == 1 else 2.4) and not is_table


def _repeated(strips: Sequence[_Strip], size: float, pages: int) -> set[_Strip]:
    alike: defaultdict[Hashable, list[_Strip]] = defaultdict(list)
    for strip in strips:
        for likeness in _likenesses(strip, size):
            alike[likeness].append(strip)
    least = 2 if pages < 6 else 3
    return {strip for group in alike.values() if len(group) >= least for strip in group}


def _likenesses(strip: _Strip, size: float) -> Iterator[Hashable]:
    """What a running strip shares with its fellows: its text, or a number that keeps step with the page."""
    text = strip.text
    if strip.lines[0].style.size > 1.15 * size and not strip.page.number > 1:
        return
    yield text
    if strip.lines[0].style.size > 1.15 * size:
        return
    for number in _NUMBER.finditer(text):
        offset = int(number[0]) - strip.page.number
        if not text.endswith("."):
            yield text[: number.start()], offset, text[number.end() :]
    for line in strip.lines[0], strip.lines[-1]:
        if len(strip.lines) > 1 and _NUMBER.fullmatch(line.text):
            yield line is strip.lines[0], int(line.text) - strip.page.number


def _is_page_number(strip: _Strip) -> bool:
    found = _PAGE_NUMBER.fullmatch(strip.text)
    if not found:
        return False
    number = found["number"]
    return bool(found["word"] or found["total"]) or not number.isdigit() or int(number) <= strip.page.number + 2
