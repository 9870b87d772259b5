"""Finding the quotable stretches of a passage, and detecting those that repeat each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from rumbo.evidence.check import check_claim
from rumbo.language.sentences import refers_back, sentence_spans
from rumbo.language.words import detect_language, terms
from rumbo.messages import Language
from rumbo.report.structure import Section, Sentence
from rumbo.sources.passage import Passage
from rumbo.sources.table import SECTION_MARK, CellInText, cells_of, unit_in

_SAME_SHARE = 0.85
_SAME_SHARE_NEARBY = 0.6
_SWAPPED_WORDS = 2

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
class Gist:
    text: str
    terms: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Gist":
        return cls(text, frozenset(terms(text, detect_language(text) or "en")))

    def repeats(self, earlier: "Gist", share: float = _SAME_SHARE) -> bool:
        """A word or two in place of others ("north" for "south") makes another statement, not the same one."""
        if self.text == earlier.text:
            return True
        if len(self.terms & earlier.terms) < share * max(len(self.terms | earlier.terms), 1):
            return False
        differences = (self.terms - earlier.terms, earlier.terms - self.terms)
        is_swap = all(0 < len(each) <= _SWAPPED_WORDS for each in differences)
        return not is_swap and bool(check_claim(self.text, [earlier.text]).supported)


def without_repeats(sections: Sequence[Section], researched: Sequence[str], language: Language) -> list[Section]:
    """The first of the `researched` sections to say a thing keeps it.

    A section written from the others loses what it copied, unless it is all copies: then those sentences move
    to it. A sentence that the next one leans on stays.
    """
    kept = {section.id: list(section.sentences) for section in sections}
    said: list[tuple[Gist, str, Sentence]] = []
    for id in dict.fromkeys([*researched, *kept]):
        copies = []
        for sentence in kept[id]:
            gist = Gist.of(sentence.text)
            if first := next((each for each in said if _same(sentence, gist, each[2], each[0], each[1] == id)), None):
                copies.append((sentence, *first[1:]))
            else:
                said.append((gist, id, sentence))
        may_move = id not in researched and len(copies) == len(kept[id])
        # Backwards, so that a sentence is free to go once the one that leant on it has gone.
        for copy, owner, original in reversed(copies):
            moves = may_move and owner in researched and len(kept[owner]) > 1
            if not (moves and _remove(original, kept[owner], language)):
                _remove(copy, kept[id], language)
    return [replace(section, sentences=tuple(kept[section.id])) for section in sections]


def _remove(sentence: Sentence, sentences: list[Sentence], language: Language) -> bool:
    index = next((index for index, each in enumerate(sentences) if each is sentence), None)
    if index is None:
        return False
    following = sentences[index + 1 : index + 2]
    if any(each.block == sentence.block and refers_back(each.text, language) for each in following):
        return False
    del sentences[index]
    return True


def _same(one: Sentence, gist: Gist, other: Sentence, other_gist: Gist, is_near: bool) -> bool:
    share = _SAME_SHARE_NEARBY if is_near and gist.terms <= other_gist.terms else _SAME_SHARE
    # Rows of a table look alike by nature.
    return one.text == other.text or (not one.cells and not other.cells and gist.repeats(other_gist, share))


@dataclass(frozen=True)
class PassageLine:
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
    lines: tuple[PassageLine, ...]
    rank: int

    @property
    def line(self) -> PassageLine:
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
        adrift = 0.8 if refers_back(self.lines[0].text, self.passage.language) else 1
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


def words_in(lines: Sequence[PassageLine]) -> int:
    return sum(len(line.text.split()) for line in lines)


def _lines(passage: Passage) -> Iterator[PassageLine]:
    rows = {span[0]: _named(list(cells)) for span, cells in groupby(cells_of(passage.text), lambda cell: cell.line)}
    for paragraph in re.finditer(r"[^\n]+", passage.text):
        offset, text = paragraph.start(), paragraph.group()
        if any(start <= offset < end for start, end in passage.code):
            continue
        if (whole := PassageLine(text, offset, True, rows.get(offset, ()))).row and len(
            sentence_spans(text, passage.language)
        ) < 4:
            yield whole
            continue
        for index, (start, end) in enumerate(sentence_spans(text, passage.language)):
            if any(map(str.isalpha, text[start:end])):
                yield PassageLine(text[start:end], offset + start, index == 0)


def _named(cells: Sequence[CellInText]) -> tuple[tuple[str, str], ...]:
    """A row's cells, if each has a column of its own."""
    first, *rest = cells
    if not rest or not all(cell.column for cell in rest) or len({cell.column for cell in cells}) < len(cells):
        return ()
    label = f"{first.section}{SECTION_MARK}{first.value}" if first.section else first.value
    return (first.column, label), *((cell.column, cell.value) for cell in rest)


def _with_antecedents(lines: Sequence[PassageLine], passage: Passage) -> Sequence[PassageLine]:
    first = len(lines) - 1
    while (
        first
        and not lines[first].opens_paragraph
        and refers_back(lines[first].text, passage.language)
        and words_in(lines[first - 1 :]) <= _LONGEST_WITH_ANTECEDENT
    ):
        first -= 1
    return lines[first:]
