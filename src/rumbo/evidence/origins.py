"""Checks that each figure and each web or mail address in a sentence comes from the texts given."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from math import isclose

from rumbo.evidence.statements import Agreement, Evidence, Statement, Term, agreement, read_evidence
from rumbo.language.figure import Figure
from rumbo.language.glossary import language_of
from rumbo.language.qualifiers import word_set
from rumbo.messages import Language

ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>\"”»)\]]*[\w/]|\b[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]*\w"
    r"|\b(?:[\w-]{1,63}\.){1,4}(?:(?:com|org|net|edu|gov|info)\b|[a-z]{2,10}(?=/\w))(?:/[\w./-]*\w)?",
    re.IGNORECASE,
)

_TABLE_SCALES = (1e3, 1e6, 1e9)
_SMALL_COUNT = 12
NUMBERED = word_set(
    """option step phase stage scenario table figure section part year month week day tier level priority lot
    article clause version artículo cláusula lote versión anexo
    opción paso fase etapa escenario tabla cuadro figura sección apartado parte año mes semana día nivel prioridad"""
)
# A year's months, weeks or days, and the like: (count, seconds in the unit).
_CALENDAR = {(12, 2629800), (52, 604800), (365, 86400), (7, 86400), (24, 3600), (60, 60)}


def invents_an_address(sentence: str, grounds: Sequence[str]) -> bool:
    return any(all(address not in each for each in grounds) for address in ADDRESS.findall(sentence))


def unplaced_figures(
    sentence: str, texts: Sequence[str], *, skip: Iterable[tuple[int, int]] = (), with_counts: bool = False
) -> list[str]:
    """The sentence's figures, as written, that none of the texts has. `skip` has spans of it to leave out.

    A figure is there if it is apart from rounding, sign, a table's scale or the language's way of writing numbers.
    Ordinals, fractions in words and months on their own are never listed; small counts in words ("two options")
    only `with_counts`.
    """
    spans = list(skip)
    language = language_of(sentence) or language_of(" ".join(text[:1000] for text in texts)) or "en"
    terms = Statement(sentence, language).terms
    wanted = [
        term
        for index, term in enumerate(terms)
        if _needs_an_origin(terms, index)
        and (with_counts or not is_count_in_words(term))
        and not any(_overlaps(term, span) for span in spans)
    ]
    if not wanted:
        return []
    known, printed = _known(tuple(texts), language)
    absent = (term for term in wanted if not is_placed(term, known) and not _may_be_placed(term, known, printed))
    return list(dict.fromkeys(term.text for term in absent))


@lru_cache(maxsize=8)
def _known(texts: tuple[str, ...], language: Language) -> tuple[list[Figure], Collection[object]]:
    statements = [each for text in read_evidence([Evidence(text, (), language) for text in texts]) for each in text]
    printed = {_digits(term) for each in statements for term in each.terms if term.amount}
    return [*figures_of(statements), *_in_other_scales(statements)], printed


def figures_of(statements: Iterable[Statement]) -> list[Figure]:
    """The distinct figures that the statements give."""
    distinct = {
        (each.kind, each.values, each.unit, each.month, each.year, each.bound): each
        for statement in statements
        for each in statement.figures
    }
    return list(distinct.values())


def is_placed(term: Term, known: Sequence[Figure], least: Agreement = Agreement.FOUND) -> bool:
    return all(any(agreement(figure, each) >= least for each in known) for figure in term.figures)


def is_quantity(term: Term) -> bool:
    """An amount or a date, and not an ordinal, a weekday or the "one" of "one of them"."""
    return any(each.kind not in ("ordinal", "weekday") and not each.is_incidental for each in term.figures)


def is_count_in_words(term: Term) -> bool:
    figure = term.figures[0]
    return figure.spelled and figure.unit is None and figure.value <= _SMALL_COUNT


def _needs_an_origin(terms: Sequence[Term], index: int) -> bool:
    term = terms[index]
    if not is_quantity(term) or [each.kind for each in term.figures] == ["month"]:
        return False
    figure = term.figures[0]
    if figure.kind != "amount":
        return True
    before, after = (terms[place].word if 0 <= place < len(terms) else "" for place in (index - 1, index + 1))
    if figure.unit and figure.spelled and (figure.is_fraction or figure.unit.measure == "times"):
        return False
    if figure.unit and figure.unit.measure == "time" and (figure.value, figure.unit.size) in _CALENDAR:
        return False
    is_item = before in NUMBERED or after == ")" or (not before and after == ".") or term.text.startswith("(")
    is_base = before in ("per", "cada") and figure.value in (100, 1000, 100_000)
    return not (is_base or (is_item and not figure.unit and figure.value <= _SMALL_COUNT))


def _overlaps(term: Term, span: tuple[int, int]) -> bool:
    return any(each.span[0] < span[1] and span[0] < each.span[1] for each in term.figures)


def _in_other_scales(statements: Iterable[Statement]) -> Iterator[Figure]:
    """A table's scale may be stated far from its rows."""
    for statement in statements:
        has_many = sum(not each.is_date for each in statement.figures) > len(statement.words)
        is_tabular = bool(statement.cells) or "|" in statement.words or has_many
        scaled = {field.printed.text for field in statement.fields if field.printed and field.is_surely_scaled}
        for term in statement.terms if is_tabular else ():
            if term.amount and term.amount.scale == 1 and term.text not in scaled:
                yield from map(term.amount.scaled, _TABLE_SCALES)


def _digits(term: Term) -> tuple[tuple[int, ...], float]:
    """The same for 1,500 and 1.500, whatever their language."""
    return tuple(map(int, re.findall(r"\d{1,30}", term.text))), term.figures[0].scale


def _may_be_placed(term: Term, known: Sequence[Figure], printed: Collection[object]) -> bool:
    figure = term.figures[0]
    if figure.kind != "amount":
        return False
    if re.search(r"\d[.,]\d{3}\b", term.text) and _digits(term) in printed:
        return True
    # Whether 3% is 3 points, or 0.25 a quarter of the whole, is for a reader to say.
    is_share = figure.unit is not None and figure.unit.measure == "percent"
    return not (figure.unit and figure.unit.is_money) and any(
        isclose(figure.value, each.value) or (is_share and not each.unit and isclose(figure.value, each.value * 100))
        for each in known
        if each.kind == "amount" and not (each.unit and each.unit.is_money)
    )
