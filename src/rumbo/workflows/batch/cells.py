"""Checking an extracted value against its quote and its item, and choosing among several votes' cells."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import isclose
from typing import Any

from rapidfuzz.fuzz import partial_ratio_alignment

from rumbo.evidence.origins import unplaced_figures
from rumbo.evidence.statements import Evidence, read_evidence
from rumbo.language.figure import Figure
from rumbo.language.figures import find_figures, read_figures
from rumbo.language.qualifiers import is_denying_word
from rumbo.language.sentences import sentence_spans
from rumbo.language.tokenizer import Tokens, decimal_mark, scan
from rumbo.language.words import STOP_WORDS, stem, terms, words
from rumbo.messages import Language, Message
from rumbo.report.characters import encodable, one_line
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.plan import Column, Plan
from rumbo.workflows.batch.table import Cell
from rumbo.workflows.patterns import Tally

_CLOSE_ENOUGH = 90
_LONGEST_QUOTE = 500
_MOST_COPIES = 20
# Chinese and Japanese put no spaces between words.
_IN_A_WORD = r"[^\s\u3000-\u9fff\uff00-\uffef]"
_JOINTS = {",", ";", "(", ")", "/", "and", "or", "y", "o"}
_SEAM = re.compile(r"\s*\[?(?:…|\.{3})\]?\s*|(?<=[.:!?]) (?:#+ )?")
# One character for one, so that places in the plain text are places in the original.
_PLAIN = str.maketrans("“”«»‘’‐‑–—−\n\u00a0İ", '""""\'\'-----  i')

_NO_ANSWER = {"", "null", "none", "n a", "not found", "not stated", "unknown", "no encontrado", "no consta"}
_NO_QUOTE = Message(
    "The model's answer was discarded: its quote is not in the text.",
    "Se descartó la respuesta del modelo: su cita no está en el texto.",
)
_NOT_IN_QUOTE = Message(
    "The model's answer was discarded: its quote does not say it.",
    "Se descartó la respuesta del modelo: su cita no dice eso.",
)


@dataclass(frozen=True)
class ItemQuote:
    """The item's own words, whatever the model's copy of them was like."""

    text: str
    passage: Passage


def places_of(quote: str, passages: Sequence[Passage]) -> Iterator[ItemQuote]:
    """Where the quote stands, widened to whole sentences. Failing an exact copy, where it nearly does.

    A quote that leaves words out, or runs from one passage into the next, is found if each of its parts is.
    """
    quote = _plain(" ".join(quote.split())).strip("\"'# ")
    headings = {heading: passage for passage in reversed(passages) for heading in passage.headings}
    titles = [replace(passage, text=heading) for heading, passage in headings.items()]
    texts = [(passage, _plain(passage.text)) for passage in (*passages, *titles)]
    if quote and (exact := _copies(quote, texts)):
        yield from exact
        return
    parts = [_copies(part, texts) for part in _SEAM.split(quote) if part]
    if all(parts):
        yield from (place for part in parts for place in part)
        return
    for passage, text in texts:
        if len(quote) <= 1.2 * len(text) and (near := partial_ratio_alignment(quote, text, score_cutoff=_CLOSE_ENOUGH)):
            yield _widened(passage, near.dest_start, near.dest_end)


def _copies(quote: str, texts: Sequence[tuple[Passage, str]]) -> list[ItemQuote]:
    found = ((passage, copy.span()) for passage, text in texts for copy in re.finditer(re.escape(quote), text))
    return [_widened(passage, *span) for passage, span in islice(found, _MOST_COPIES)]


def says(quote: ItemQuote, value: str, language: Language) -> bool:
    """Whether the quote's sentences have every figure and every telling word of the value, and do not deny it."""
    mark = decimal_mark(quote.passage.text)
    theirs, ours, spoken = scan(quote.text, mark), scan(value, mark), quote.passage.language
    (statements,) = read_evidence([Evidence(quote.passage.text, quote.passage.headings, spoken)])
    cells = (field.meant for each in statements if each.text in quote.text for field in each.fields if field.meant)
    found = [*find_figures(theirs, spoken), *(figure for cell in cells for figure in cell.figures)]
    # First as the source's language reads it, so that its "1.200" cannot become 1.2.
    readings = (list(filter(_is_quantity, find_figures(ours, read_as))) for read_as in (spoken, language))
    figures = next((each for each in readings if _has_all(found, each)), None)
    if figures is None or not any(map(str.isalnum, value)):
        return False
    if re.search(f"(?<!{_IN_A_WORD}){re.escape(_plain(value))}(?!{_IN_A_WORD})", _plain(quote.text)):
        return not _is_denied(ours, theirs, spoken)
    has_units = _plain(value) in _plain(quote.text) or all(_has_unit(found, figure) for figure in figures)
    stems = [stem(token.word, spoken) for token in theirs if token.word[:1].isalnum()]
    has_words = all(_stand_together(phrase, stems) for phrase in _phrases(ours, figures, spoken))
    return has_units and has_words and not _is_denied(ours, theirs, spoken)


def _is_quantity(figure: Figure) -> bool:
    """A code such as 3.10.2 has no value, and is compared as a word. «Un mes» is a quantity; "one of them" is not."""
    return figure.kind != "code" and bool(figure.unit or not figure.is_incidental)


def _phrases(value: Tokens, figures: Sequence[Figure], language: Language) -> list[list[str]]:
    """The stems of the value's telling words, parted where it lists things or gives a figure."""
    counted = {index for figure in figures for index in range(figure.start, figure.end)}
    phrases: list[list[str]] = [[]]
    for index, token in enumerate(value):
        is_little = token.word in STOP_WORDS[language] and not is_denying_word(token.word, language)
        if index in counted or token.word in _JOINTS:
            phrases.append([])
        elif token.word[:1].isalnum() and not is_little:
            phrases[-1].append(stem(token.word, language))
    return (
        phrases if figures or any(phrases) else [[stem(each.word, language) for each in value if each.word.isalnum()]]
    )


def _stand_together(phrase: Sequence[str], stems: Sequence[str]) -> bool:
    """Or the first word of one name and the last of another would pass for a third."""
    reach = 2 * len(phrase) + 1
    return not phrase or any(set(phrase) <= set(stems[start : start + reach]) for start in range(len(stems)))


def _has_unit(found: Sequence[Figure], figure: Figure) -> bool:
    """A unit that the source does not give is the model's own."""
    return not figure.unit or _has_all([each for each in found if each.unit], [figure])


def _has_all(found: Sequence[Figure], wanted: Sequence[Figure]) -> bool:
    def is_same(ours: Figure, theirs: Figure) -> bool:
        is_equal = isclose(ours.value, theirs.value) and ours.is_negative == theirs.is_negative
        if not (is_equal and (ours.is_kind_of(theirs) or not ours.is_date)):
            return False
        if ours.unit and theirs.unit:
            return ours.unit.may_be(theirs.unit) and ours.unit.size == theirs.unit.size
        return ours.month in (None, theirs.month) and ours.year in (None, theirs.year)

    return all(any(is_same(ours, theirs) for theirs in found) for ours in wanted)


def _is_denied(value: Tokens, sentence: Tokens, language: Language) -> bool:
    """As "renews" is by "never renews". The "No" of "Invoice No 12" denies nothing."""
    starts = [n for n, token in enumerate(sentence) if stem(token.word, language) == stem(value.word(0), language)]
    before = [sentence[n - 1] if n else None for n in starts]
    return bool(starts) and all(
        each and each.text.islower() and is_denying_word(each.word, language) for each in before
    )


def _plain(text: str) -> str:
    return text.translate(_PLAIN).lower()


def _widened(passage: Passage, start: int, end: int) -> ItemQuote:
    text = passage.text
    # To whole words and numbers: "200" must not pass for a quote of "1,200".
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    touched = [span for span in sentence_spans(text, passage.language) if span[0] < end and span[1] > start]
    first, last = min([start, *(a for a, _ in touched)]), max([end, *(b for _, b in touched)])
    return ItemQuote(text[first:last] if last - first <= _LONGEST_QUOTE else text[start:end], passage)


def checked_cell(
    column: Column, entry: Any, passages: Sequence[Passage], plan: Plan, language: Language
) -> tuple[Cell, str | None]:
    """The cell, and what to tell the model if code objects to its entry."""
    if column.kind == "extracted":
        return _extracted(one_line(entry["value"] or ""), one_line(entry["quote"] or ""), passages, language)
    if column.kind == "judged":
        return Cell("judged", one_line(entry["value"]), reason=one_line(entry["reason"]) or None), None
    text = "\n".join(map(one_line, encodable(entry).strip().splitlines()))
    asked = " ".join([plan.instruction, plan.guidance, column.description, *(r.instruction for r in plan.routes)])
    sources = ["\n".join((*each.headings, each.text)) for each in passages]
    if absent := ", ".join(unplaced_figures(text, [*sources, asked])):
        warning = Message(f"Figures that are not in the text: {absent}.", f"Cifras que no están en el texto: {absent}.")
        return Cell("written", text, warning=warning.in_(language)), f"the source does not have these figures: {absent}"
    return Cell("written", text), None


def _extracted(value: str, quote: str, passages: Sequence[Passage], language: Language) -> tuple[Cell, str | None]:
    places = list(places_of(quote, passages)) if value else []
    if found := next((place for place in places if says(place, value, language)), None):
        return Cell("quoted", value, found.text, found.passage.locator or None), None
    if " ".join(words(value)) in _NO_ANSWER:
        return Cell("not_found"), None
    if places:
        problem = f'the value "{value[:200]}" is not in the words of its quote'
        return Cell("not_found", warning=_NOT_IN_QUOTE.in_(language)), problem
    return Cell("not_found", warning=_NO_QUOTE.in_(language)), f'the quote "{quote[:200]}" is not in the source'


def by_majority(votes: Sequence[dict[str, Cell]], language: Language) -> dict[str, Cell]:
    """Prose cannot be voted on, so it comes from the vote that sided with the majority most often."""

    def meaning(cell: Cell) -> Hashable:
        return _meaning(cell, language)

    tallies = {
        name: Tally.of([vote[name] for vote in votes], meaning)
        for name, cell in votes[0].items()
        if cell.status != "written"
    }
    typical = max(votes, key=lambda vote: sum(meaning(vote[n]) == meaning(t.winner) for n, t in tallies.items()))
    return {name: _decided(tallies[name]) if name in tallies else cell for name, cell in typical.items()}


def _decided(tally: Tally[Cell]) -> Cell:
    if tally.unanimous:
        return tally.winner
    values = tuple(cell.value for cell in tally.votes)
    return replace(tally.winner, votes=values) if tally.majority else Cell("undecided", votes=values)


def _meaning(cell: Cell, language: Language) -> Hashable:
    """Extractions such as "30 days" and "thirty (30) days' notice" are one answer."""
    if cell.value is None or cell.status == "judged":
        return cell.value and cell.value.casefold()
    if figures := read_figures(cell.value, language):
        units = {figure.unit for figure in figures} - {None}
        return frozenset(figure.signed for figure in figures), frozenset(units)
    return tuple(terms(cell.value, language)) or cell.value.casefold()
