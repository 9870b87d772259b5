"""Checking an extracted value: its quote must be in the item, and the value in its quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import isclose

from rapidfuzz.fuzz import partial_ratio_alignment

from rumbo.evidence.statements import Evidence, read_evidence
from rumbo.language.figure import Figure
from rumbo.language.figures import find_figures
from rumbo.language.qualifiers import is_denying_word
from rumbo.language.scanning import Tokens, decimal_mark, scan
from rumbo.language.sentences import sentence_spans
from rumbo.language.words import STOP_WORDS, stem
from rumbo.messages import Language
from rumbo.sources.passage import Passage

_CLOSE_ENOUGH = 90
_LONGEST_QUOTE = 500
_MOST_COPIES = 20
# Chinese and Japanese put no spaces between words.
_IN_A_WORD = r"[^\s\u3000-\u9fff\uff00-\uffef]"
_JOINTS = {",", ";", "(", ")", "/", "and", "or", "y", "o"}
_SEAM = re.compile(r"\s*\[?(?:…|\.{3})\]?\s*|(?<=[.:!?]) (?:#+ )?")
# One character for one, so that places in the plain text are places in the original.
_PLAIN = str.maketrans("“”«»‘’‐‑–—−\n\u00a0İ", '""""\'\'-----  i')


@dataclass(frozen=True)
class Quote:
    """The item's own words, whatever the model's copy of them was like."""

    text: str
    passage: Passage


def places_of(quote: str, passages: Sequence[Passage]) -> Iterator[Quote]:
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


def _copies(quote: str, texts: Sequence[tuple[Passage, str]]) -> list[Quote]:
    found = ((passage, copy.span()) for passage, text in texts for copy in re.finditer(re.escape(quote), text))
    return [_widened(passage, *span) for passage, span in islice(found, _MOST_COPIES)]


def says(quote: Quote, value: str, language: Language) -> bool:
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


def _widened(passage: Passage, start: int, end: int) -> Quote:
    text = passage.text
    # To whole words and numbers: "200" must not pass for a quote of "1,200".
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    touched = [span for span in sentence_spans(text, passage.language) if span[0] < end and span[1] > start]
    first, last = min([start, *(a for a, _ in touched)]), max([end, *(b for _, b in touched)])
    return Quote(text[first:last] if last - first <= _LONGEST_QUOTE else text[start:end], passage)
