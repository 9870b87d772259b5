"""Plain text: wrapped lines are joined, and underlined lines are headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from rumbo.files.text import decode
from rumbo.sources.document import Place
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.inline import BULLET, fold_space

_RULE = re.compile(r"([-=~^*#\"+_])\1{2,}")
_HASHED = re.compile(r"(#{1,6}) +(\S.{0,150})")
_CAPITALS = re.compile(r"(?:\d[\d.]* +)?[^\W\d_]{2,}(?:,? [^\W\d_]+){0,7}")
# A directive or comment of reStructuredText, an interpreter's prompt, or the border of a drawn table.
_NOT_PROSE = re.compile(r"\.\.(?: |$)|>>> |\+[-=]{3}|={2,} +={2}")
_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|sourcecode|doctest|test|toctree|productionlist|index|math|raw)")
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 135


def read(data: bytes, builder: DocumentBuilder) -> None:
    add_text(decode(data, builder.charset), builder)


def add_text(text: str, builder: DocumentBuilder, *, by_line: bool = True) -> None:
    """`by_line` locates by line number whatever comes before the first heading."""
    _PlainText(builder, by_line).add(text)


class _PlainText:
    def __init__(self, builder: DocumentBuilder, by_line: bool) -> None:
        self.builder = builder
        self.by_line = by_line
        self.styles: dict[str, int] = {}

    def add(self, text: str) -> None:
        code_margin: int | None = None
        for number, raw in _paragraphs(text):
            margin = len(raw[0]) - len(raw[0].lstrip())
            if code_margin is not None and margin <= code_margin:
                code_margin = None
            lines = [fold_space(line) for line in raw]
            self._move_to(number)
            if code_margin is not None or _NOT_PROSE.match(lines[0]):
                self.builder.add_code("\n".join(raw))
            else:
                taken = self._heading(lines)
                self._prose(number + taken, lines[taken:], raw[taken:])
            introduces_code = lines[-1].endswith("::") and not lines[-1].startswith("..")
            if code_margin is None and (introduces_code or _CODE_DIRECTIVE.match(lines[0])):
                code_margin = margin

    def _move_to(self, line: int) -> None:
        if self.by_line:
            self.builder.place = Place("line", line)

    def _heading(self, lines: Sequence[str]) -> int:
        """Adds the heading that opens the paragraph, if one does, and says how many lines it took."""
        first = lines[0]
        if len(lines) > 2 and lines[2] == first and _RULE.fullmatch(first):
            title, style, taken = lines[1], first[:2], 3
        elif len(lines) > 1 and _RULE.fullmatch(lines[1]) and len(first) <= 2 * len(lines[1]) + 20:
            title, style, taken = first, lines[1][0], 2
        elif hashed := _HASHED.fullmatch(first):
            title, style, taken = hashed[2], f"{hashed[1]} ", 1
        elif len(lines) == 1 and first.isupper() and _CAPITALS.fullmatch(first):
            title, style, taken = first, "capitals", 1
        else:
            return 0
        self.by_line = False
        self.builder.place = Place()
        self.builder.add_heading(title, self.styles.setdefault(style, len(self.styles)))
        return taken

    def _prose(self, number: int, lines: Sequence[str], raw: Sequence[str]) -> None:
        width = max(map(len, raw), default=0)
        start = 0
        for end in range(1, len(lines) + 1):
            if end < len(lines) and _runs_on(raw[end - 1], lines[end], width):
                continue
            if not _RULE.fullmatch(lines[start]):
                joined = lines[start:end]
                turns = tuple(accumulate(len(line) + 1 for line in joined[:-1])) if self.by_line else ()
                self._move_to(number + start)
                kind = BULLET.match(joined[0])
                self.builder.add(" ".join(joined).strip(), (), "item" if kind else "paragraph", turns)
            start = end


def _paragraphs(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines between blank ones, with the number of its first."""
    number = 1
    for is_filled, group in groupby([line.rstrip() for line in text.split("\n")], bool):
        lines = list(group)
        if is_filled:
            yield number, lines
        number += len(lines)


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether the line ended only because it was wrapped at `width`."""
    if not following or _RULE.fullmatch(following) or _RULE.fullmatch(line):
        return False
    is_closed = line[-1] in ".?!:"
    is_full = len(line) + 1 + len(following.partition(" ")[0]) > 0.8 * width >= 0.8 * _NARROWEST_WRAP
    if bullet := BULLET.match(following):
        # "…rose to\n45. Then…" is no list.
        return bullet[0][0].isdigit() and is_full and line[-1].islower() and not _is_listed(line, bullet[0])
    if following[0].islower() and not is_closed and not _is_field(following):
        return is_full or len(line) >= width / 2
    return is_full and width <= _WIDEST_WRAP and not (_is_field(line) and _is_field(following))


def _is_listed(line: str, marker: str) -> bool:
    return bool(BULLET.match(line.lstrip())) or marker[:-2] in ("1", "2", "3", "4", "5")


def _is_field(line: str) -> bool:
    """As in "Owner: María"."""
    label, colon, _ = line.partition(": ")
    return bool(colon) and label.strip().count(" ") < 2 and label.lstrip()[:1].isupper()
