"""Does a sentence of the source give another value for what a claim speaks of?

No grader can lift a veto, so each rule asks for much, and what is left is "cannot tell".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rumbo.evidence.agreement import Agreement, agreement, are_comparable, rounding
from rumbo.evidence.origins import NUMBERED, figures_of, is_placed, is_quantity
from rumbo.evidence.restatement import differences
from rumbo.evidence.statements import Statement, Term, Terms, term_agreement
from rumbo.language.figure import Figure
from rumbo.language.qualifiers import PERIODS, QUALIFIERS, word_set

_IDLE = word_set("the a an is are was were has have had there el la los las un una es son fue fueron tiene tienen hay")
_RELATING = word_set(
    """by to from than of since before after later earlier next following previous last another other further additional
    extra first total en a de desde antes después siguiente anterior otro otra otros otras adicional adicionales por"""
)
_BREAKS = word_set("and while whereas which who that y e mientras que") | {",", ";", ":", "(", ")", "—"}


class Conflict(NamedTuple):
    said: Term
    given: Term
    source: Statement


def find_conflict(claim: Statement, sources: Sequence[Statement], titles: Sequence[Statement]) -> Conflict | None:
    """None if any other sentence, row or title has the claim's figure, or it may be worked out from theirs."""
    found = [each for source in sources for each in _same_but_for_a_figure(claim, source)]
    is_exact = bool(found)
    found = found or [each for source in sources if not source.cells for each in _same_in_more_words(claim, source)]
    if len({each.given.word for each in found}) != 1:
        return None
    said, given, source = found[0]
    others = [each for each in (*sources, *titles) if each.text != source.text]
    if is_placed(said, figures_of(others)):
        return None
    if said.figures[0].kind == "amount" and given.amount:
        # Among all the figures of many passages, some would always lead to it.
        near = [each for each in figures_of(o for o in others if o.context == source.context) if each.kind == "amount"]
        has_rivals = any(each.unit and are_comparable(each.unit, given.amount.unit) for each in figures_of(others))
        if (has_rivals and not is_exact) or any(may_follow(said.figures[0], given.amount, each) for each in near):
            return None
    return found[0]


def are_at_odds(said: Term, given: Term) -> bool:
    """Two values of one kind that cannot both be right. So many dollars may well be so many euros."""
    one, other = said.figures[0], given.figures[0]
    if not (is_quantity(said) or one.kind == "weekday") or other.is_incidental:
        return False
    if term_agreement(said, given) != Agreement.NONE:
        return False
    if not (said.amount and given.amount):
        return one.kind == other.kind or len(said.figures) + len(given.figures) > 2
    if one.unit and other.unit and not are_comparable(one.unit, other.unit):
        return one.values == other.values
    return are_comparable(one.unit, other.unit)


def may_follow(said: Figure, given: Figure, other: Figure) -> bool:
    """A figure that is one step from two of the source's may be a total or a rate. That only ever lifts a veto."""
    one, two = given.value, other.value
    is_share = other.unit is not None and other.unit.measure == "percent"
    results = [one * abs(base + two / 100) for base in (-1, 0, 1)] if is_share else [one * two, one / (two or 1)]
    if are_comparable(given.unit, other.unit):
        results += [one + two, abs(one - two)]
    return any(rounding(said, said.value, each) >= Agreement.FOUND for each in results if each)


def _same_but_for_a_figure(claim: Statement, source: Statement) -> Iterator[Conflict]:
    for pairs in differences(claim, source):
        if len(pairs) == 1 and are_at_odds(*pairs[0]) and not is_a_name(pairs[0][0], claim.terms):
            yield Conflict(*pairs[0], source)


def is_a_name(term: Term, terms: Terms) -> bool:
    """Route 5 and Route 7 are two things, and no conflict. So are two items of a numbered list."""
    figure, index = term.figures[0], terms.index(term)
    if figure.kind != "amount" or figure.unit or figure.bound or figure.scale > 1:
        return False
    before = terms[index - 1] if index else Term("•", "•")
    if before.word == "•":
        return not "".join(each.text for each in terms[index + 1 : index + 2]).islower()
    is_named = before.text[:1].isupper() and before.word not in _IDLE and not before.figures
    return is_named or before.word in NUMBERED or before.word in ("-", "/", "#")


def _same_in_more_words(claim: Statement, source: Statement) -> Iterator[Conflict]:
    """One clause has every word of the claim, nothing that limits it, and one other figure in the same place."""
    wanted = {word for word in claim.words - _IDLE if word.isalnum()}
    limiting = QUALIFIERS | _RELATING | PERIODS.keys()
    if len(wanted) < 2 or not wanted <= source.words or not QUALIFIERS.isdisjoint(source.words - wanted):
        return
    for clause in _clauses(source.terms):
        words = {term.word for term in clause if not term.figures}
        if not wanted <= words or not limiting.isdisjoint(words - wanted):
            continue
        ours, theirs = unmatched(claim.terms, clause), unmatched(source.terms, claim.terms)
        if len(ours) == len(theirs) == 1 and theirs[0] in clause and are_at_odds(ours[0], theirs[0]):
            is_same_place = _neighbours(ours[0], claim.terms) == _neighbours(theirs[0], clause)
            if is_same_place and not is_a_name(ours[0], claim.terms):
                yield Conflict(ours[0], theirs[0], source)


def _clauses(terms: Terms) -> Iterator[Terms]:
    start = 0
    for end, term in enumerate((*terms, Term(";", ";"))):
        if term.word in _BREAKS:
            yield terms[start:end]
            start = end + 1


def unmatched(terms: Terms, others: Terms) -> list[Term]:
    known = [figure for term in others for figure in term.figures]
    return [
        term
        for term in terms
        if term.figures
        and not all(any(agreement(one, each) >= Agreement.FOUND for each in known) for one in term.figures)
    ]


def _neighbours(term: Term, terms: Terms) -> str:
    """What a bare number counts, or else the word that leads to the figure."""
    index = terms.index(term)
    if term.figures[0].kind == "amount" and not term.figures[0].unit:
        return " ".join(each.word for each in terms[index + 1 : index + 2] if each.word.isalpha())
    return terms[index - 1].word if index else ""
