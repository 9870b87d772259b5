"""Sources that give different figures for one thing.

A false alarm makes a report look careless, so two sentences must be alike in all but the figure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rumbo.evidence.agreement import Agreement, agreement, are_comparable
from rumbo.evidence.alignment import Alignment, is_tractable
from rumbo.evidence.candidates import likeliest_passages, share_found
from rumbo.evidence.parsing import Line, Term, parse_line
from rumbo.evidence.sentences import LONGEST_SENTENCE
from rumbo.language.figure import Figure
from rumbo.language.glossary import root
from rumbo.language.sentences import sentence_spans
from rumbo.messages import Language
from rumbo.sources.passage import Passage

# Who says it, and how surely, is no part of what is said.
_FRAMING: dict[Language, str] = {
    "en": """say said state report estimate expect put puts calculate survey study source figure total currently now
        stand stood reach amount come came""",
    "es": """decir dice afirmar señalar informe estimar estimación prever prevé calcular estudio fuente cifra total
        actualmente situar sitúa alcanzar ascender asciende""",
}
_FRAMING_ROOTS = {language: {root(word, language) for word in text.split()} for language, text in _FRAMING.items()}
_PASSAGES_TRIED = 8
_MOST_SIDES = 3
_WORTH_ALIGNING = 0.4
_NEARLY_THE_SAME, _MOSTLY_THE_SAME = 0.15, 0.5


@dataclass(frozen=True)
class Statement:
    """`text` is an exact sentence of the passage."""

    passage: Passage
    text: str


def find_disagreements(cited: Sequence[Statement], passages: Sequence[Passage]) -> list[tuple[Statement, ...]]:
    """Each group is a cited statement and then other sources' figures for the same thing."""
    groups: list[tuple[Statement, ...]] = []
    shown: set[str] = set()
    for statement in (each for whole in cited for each in _sentences(whole.passage, whole.text)):
        if statement.text in shown or not _line(statement).figures:
            continue
        elsewhere = [passage for passage in passages if passage.source != statement.passage.source]
        group = [statement]
        matter = [term.word for term in _subject_matter(_line(statement))]
        for passage in likeliest_passages(statement.text, elsewhere, _PASSAGES_TRIED):
            for other in _sentences(passage, passage.text):
                if share_found(matter, statement.passage.language, other.text, passage.language) < _WORTH_ALIGNING:
                    continue
                is_new = other.text not in shown and all(each.passage.source != passage.source for each in group)
                if is_new and len(group) < _MOST_SIDES and all(_disagree(each, other) for each in group):
                    group.append(other)
        if len(group) > 1:
            groups.append(tuple(group))
            shown |= {each.text for each in group}
    return groups


def _sentences(passage: Passage, text: str) -> Iterator[Statement]:
    code = [passage.text[start:end] for start, end in passage.code]
    for start, end in sentence_spans(text, passage.language):
        if end - start <= LONGEST_SENTENCE and not any(text[start:end] in each for each in code):
            yield Statement(passage, text[start:end])


def _line(statement: Statement) -> Line:
    return parse_line(statement.text, statement.passage.language)


def _disagree(one: Statement, other: Statement) -> bool:
    if _line(one) is _line(other) or not _line(other).figures or not is_tractable(_line(one), [_line(other)]):
        return False
    forth = Alignment(_line(one), [_line(other)], _titles(other.passage))
    if _share_unsaid(forth) > _MOSTLY_THE_SAME:
        return False
    back = Alignment(_line(other), [_line(one)], _titles(one.passage))
    ours, theirs = _unmatched(forth), _unmatched(back)
    # Another year beside another figure is another fact; a year alone may be the very thing in dispute.
    if len(ours) != 1 and len(theirs) != 1:
        return False
    pairs = [(a, b) for a in ours for b in theirs if _are_rivals(a, b, forth)]
    if len(pairs) != 1 or any(pair[1].is_date for pair in (*ours, *theirs) if pair not in pairs[0]):
        return False
    return _say_the_same(forth, back) and not _have_other_subjects(one, other)


def _titles(passage: Passage) -> list[Line]:
    return [parse_line(text, passage.language) for text in (passage.title, *passage.headings) if text]


def _unmatched(alignment: Alignment) -> list[tuple[Term, Figure]]:
    return [pair for pair in alignment.claim.figures if not (pair[1].is_incidental or alignment.links[pair[0]])]


def _are_rivals(one: tuple[Term, Figure], other: tuple[Term, Figure], alignment: Alignment) -> bool:
    (term, first), (rival, second) = one, other
    if first.kind != second.kind or first.kind not in ("amount", "year") or not are_comparable(first.unit, second.unit):
        return False
    if max(agreement(first, second), agreement(second, first)) >= Agreement.LOOSE:
        return False
    if _is_label(term) or _is_label(rival) or _is_within(first, second) or _is_within(second, first):
        return False
    if first.kind == "year":
        # The same thing may well happen in two years, unless it happens once.
        return not any(figure.kind == "amount" for _, figure in term.line.figures) and _happens_once(term.line)
    counts_the_same = first.unit is not None or rival.beside(1) in alignment.links.get(term.beside(1) or term, ())
    is_last = term.beside(1) is None or rival.beside(1) is None or term.mark == ":"
    return (counts_the_same or is_last) and alignment.fit((term,), (rival,)) >= 0.6


def _is_label(term: Term) -> bool:
    """As in "Route 5", «fase 2»."""
    before = term.beside(-1)
    is_bare = term.figure is not None and term.figure.kind == "amount" and not term.figure.unit
    labels = ("phase", "step", "route", "version", "number", "id", "fase", "paso", "ruta", "numero")
    return bool(is_bare and before and (before.word in labels or (before.role == "name" and not term.mark)))


def _is_within(bounded: Figure, other: Figure) -> bool:
    if bounded.bound == "above":
        return other.value >= bounded.value or other.bound == "above"
    return bounded.bound in ("below", "up to") and (other.value <= bounded.value or other.bound == bounded.bound)


def _happens_once(line: Line) -> bool:
    beginnings = ("found", "fund", "establ", "born", "naci", "died", "murio", "open", "inaug", "built", "constru")
    return any(
        term.word.startswith((*beginnings, "launch", "invent", "creat", "cread", "complet")) for term in line.terms
    )


def _subject_matter(line: Line) -> list[Term]:
    framing = _FRAMING_ROOTS[line.language]
    return [term for term in line.terms if term.role in ("word", "name") and term.keys.isdisjoint(framing)]


def _say_the_same(forth: Alignment, back: Alignment) -> bool:
    we_deny, they_deny = (any(term.denial == "plain" for term in each.claim.terms) for each in (forth, back))
    least, most = sorted(map(_share_unsaid, (forth, back)))
    return we_deny == they_deny and least <= _NEARLY_THE_SAME and most <= _MOSTLY_THE_SAME


def _share_unsaid(alignment: Alignment) -> float:
    """How much of a sentence's subject matter the other lacks; all of it if they are about different things."""
    matter = _subject_matter(alignment.claim)
    extra = [term for term in matter if not alignment.links[term]]
    if len(matter) - len(extra) < 2 or any(_narrows(term, alignment) for term in extra):
        return 1
    return len(extra) / len(matter)


def _narrows(term: Term, alignment: Alignment) -> bool:
    """Does a word that only one sentence has make it about something else: "online sales", «en invierno»?"""
    before, after = term.beside(-1), term.beside(1)
    noun = after if term.line.language == "en" else before
    if term.role == "name" or term.pole or (noun and noun.role == "word" and alignment.links[noun]):
        return True
    return bool(before and before.word in ("per", "each", "por", "cada", "in", "en", "for", "para", "with", "con"))


def _have_other_subjects(one: Statement, other: Statement) -> bool:
    """Two hospitals' pages may each say "it has 500 beds", and so may the reports of two years."""
    for named in (_names, _years):
        own = [named([_line(each)]) for each in (one, other)]
        ours, theirs = (found or named(_titles(each.passage)) for found, each in zip(own, (one, other), strict=True))
        if not all(own) and ours and theirs and ours.isdisjoint(theirs) and not (named is _names and any(own)):
            return True
    return False


def _names(lines: list[Line]) -> set[str]:
    return {term.word for line in lines for name in line.names for term in name}


def _years(lines: list[Line]) -> set[str]:
    return {term.word for line in lines for term, figure in line.figures if figure.kind == "year"}
