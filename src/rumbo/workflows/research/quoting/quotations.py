"""The stretches of a passage that can be quoted and still make sense."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from rumbo.language.cohesion import leans_back
from rumbo.language.sentences import sentence_spans
from rumbo.language.words import terms
from rumbo.sources.passage import Passage
from rumbo.workflows.research.quoting.repetition import Gist

_CELL = re.compile(r"(?:^|; )([^:;]{1,60}): ")
_ENDS_A_SENTENCE = re.compile(r"[.!?…][\"'”’»)\]]{0,3}(?:\[[^\[\]]{0,30}\]){0,6}(?:: ?[\d–-]{1,9})?$")
_MARKUP = re.compile(r"``|:\w+:`|\{\{|</\w+>|^\.\. |^[*-] ")
_SIGNPOST = re.compile(
    r"\(?(?:see|v[ée]ase|consulte|changed in|new in|added in|deprecated since|contributed by|written by|"
    r"for (?:more|further) (?:information|details)|para m[áa]s informaci[óo]n)\b",
    re.IGNORECASE,
)
_LONGEST_WITH_ANTECEDENT = 90
_LARGEST_WHOLE_TABLE = 100


@dataclass(frozen=True)
class Line:
    """A sentence, a list item or a table row, at `start` in its passage."""

    text: str
    start: int
    opens_paragraph: bool

    @cached_property
    def row(self) -> dict[str, str]:
        """Its cells by column, if it is a row."""
        first, *parts = _CELL.split(self.text)
        return dict(zip(parts[::2], parts[1::2], strict=True)) if not first and len(parts) >= 4 else {}


@dataclass(frozen=True)
class Quotation:
    """One line, after those that it needs to be understood; or a small table. It is `rank`th in its passage."""

    passage: Passage
    lines: tuple[Line, ...]
    rank: int

    @property
    def line(self) -> Line:
        return self.lines[-1]

    @cached_property
    def terms(self) -> frozenset[str]:
        lines = self.lines if self.line.row else [self.line]
        return frozenset(terms(" ".join(line.text for line in lines), self.passage.language))

    @cached_property
    def gist(self) -> Gist:
        return Gist.of(self.line.text)

    @cached_property
    def fluency(self) -> float:
        """1 for a whole sentence of ordinary length; less for a fragment, a signpost or raw markup."""
        text, length = self.line.text, len(self.line.text.split())
        if _MARKUP.search(self.passage.text):
            return 0.3
        if self.line.row:
            return 0.7 if len(self.lines) == 1 else 1
        whole = 1 if _ENDS_A_SENTENCE.search(text) else 0.3 if text.endswith(":") else 0.55
        begun = 0.7 if text[0].islower() and text.split()[0].isalpha() else 1
        adrift = 0.8 if leans_back(self.lines[0].text, self.passage.language) else 1
        asks = 0.4 if text.endswith("?") or _SIGNPOST.match(text) else 1
        return whole * begun * adrift * asks * min(1, length / 7) * (0.85 if length > 80 else 1)


def quotations_in(passage: Passage, whole_tables: bool = False) -> list[Quotation]:
    lines = list(_lines(passage))
    quotations: list[Quotation] = []
    for columns, run in groupby(range(len(lines)), lambda index: tuple(lines[index].row)):
        indexes = list(run)
        rows = lines[indexes[0] : indexes[-1] + 1]
        if columns and whole_tables and words_in(rows) <= _LARGEST_WHOLE_TABLE:
            parts = [rows]
        else:
            parts = [list(_with_antecedents(lines[: index + 1], passage)) for index in indexes]
        quotations += [Quotation(passage, tuple(part), len(quotations) + at) for at, part in enumerate(parts)]
    return quotations


def words_in(lines: Sequence[Line]) -> int:
    return sum(len(line.text.split()) for line in lines)


def _lines(passage: Passage) -> Iterator[Line]:
    for paragraph in re.finditer(r"[^\n]+", passage.text):
        offset, text = paragraph.start(), paragraph.group()
        if any(start <= offset < end for start, end in passage.code):
            continue
        if (whole := Line(text, offset, True)).row and len(sentence_spans(text, passage.language)) < 4:
            yield whole
            continue
        for index, (start, end) in enumerate(sentence_spans(text, passage.language)):
            if any(map(str.isalpha, text[start:end])):
                yield Line(text[start:end], offset + start, index == 0)


def _with_antecedents(lines: Sequence[Line], passage: Passage) -> Sequence[Line]:
    first = len(lines) - 1
    while (
        first
        and not lines[first].opens_paragraph
        and leans_back(lines[first].text, passage.language)
        and words_in(lines[first - 1 :]) <= _LONGEST_WITH_ANTECEDENT
    ):
        first -= 1
    return lines[first:]
