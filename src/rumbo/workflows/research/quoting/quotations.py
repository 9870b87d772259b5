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
from rumbo.sources.table import SECTION_MARK, CellInText, cells_of
from rumbo.sources.table_units import unit_in
from rumbo.workflows.research.quoting.repetition import Gist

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
    cells: tuple[tuple[str, str], ...] = ()

    @cached_property
    def row(self) -> dict[str, str]:
        """Its cells by column, if it is a row. The first is its label, after its section."""
        return dict(self.cells)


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
        lines = [line for line in self.lines if line.row] or [self.line]
        return frozenset(terms(" ".join(line.text for line in lines), self.passage.language))

    @cached_property
    def label(self) -> frozenset[str]:
        """The terms of a row's own label."""
        first = next(iter(self.line.row.values()), "")
        return frozenset(terms(first.rpartition(SECTION_MARK)[2], self.passage.language))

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
            return 0.7 if sum(bool(line.row) for line in self.lines) == 1 else 1
        whole = 1 if _ENDS_A_SENTENCE.search(text) else 0.3 if text.endswith(":") else 0.55
        begun = 0.7 if text[0].islower() and text.split()[0].isalpha() else 1
        adrift = 0.8 if leans_back(self.lines[0].text, self.passage.language) else 1
        asks = 0.4 if text.endswith("?") or _SIGNPOST.match(text) else 1
        return whole * begun * adrift * asks * min(1, length / 7) * (0.85 if length > 80 else 1)


def quotations_in(passage: Passage, whole_tables: bool = False) -> list[Quotation]:
    lines = list(_lines(passage))
    # A table's caption says nothing by itself, and its figures nothing without their scale.
    first_row = next((index for index, line in enumerate(lines) if line.row), 0) if passage.table else 0
    scale, lines = [line for line in lines[:first_row] if unit_in(line.text)][-1:], lines[first_row:]
    quotations: list[Quotation] = []
    for columns, run in groupby(range(len(lines)), lambda index: tuple(lines[index].row)):
        indexes = list(run)
        rows = lines[indexes[0] : indexes[-1] + 1]
        if columns and whole_tables and words_in(rows) <= _LARGEST_WHOLE_TABLE:
            parts = [rows]
        else:
            parts = [list(_with_antecedents(lines[: index + 1], passage)) for index in indexes]
        parts = [[*scale, *part] if columns else part for part in parts]
        quotations += [Quotation(passage, tuple(part), len(quotations) + at) for at, part in enumerate(parts)]
    return quotations


def words_in(lines: Sequence[Line]) -> int:
    return sum(len(line.text.split()) for line in lines)


def _lines(passage: Passage) -> Iterator[Line]:
    rows = {span[0]: _named(list(cells)) for span, cells in groupby(cells_of(passage.text), lambda cell: cell.line)}
    for paragraph in re.finditer(r"[^\n]+", passage.text):
        offset, text = paragraph.start(), paragraph.group()
        if any(start <= offset < end for start, end in passage.code):
            continue
        if (whole := Line(text, offset, True, rows.get(offset, ()))).row and len(
            sentence_spans(text, passage.language)
        ) < 4:
            yield whole
            continue
        for index, (start, end) in enumerate(sentence_spans(text, passage.language)):
            if any(map(str.isalpha, text[start:end])):
                yield Line(text[start:end], offset + start, index == 0)


def _named(cells: Sequence[CellInText]) -> tuple[tuple[str, str], ...]:
    """A row's cells, if each has a column of its own."""
    first, *rest = cells
    if not rest or not all(cell.column for cell in rest) or len({cell.column for cell in cells}) < len(cells):
        return ()
    label = f"{first.section}{SECTION_MARK}{first.value}" if first.section else first.value
    return (first.column, label), *((cell.column, cell.value) for cell in rest)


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
