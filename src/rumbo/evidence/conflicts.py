"""Finds conflicting values: between a claim and its source, and between two sources.

The rules are strict. No grader can overrule a conflict with a source, so what is left is "cannot tell"; and a false
alarm makes a report look careless, so two sources disagree only if their sentences are alike in all but the figure.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rumbo.evidence import statements
from rumbo.evidence.candidates import likeliest_passages
from rumbo.evidence.origins import NUMBERED, figures_of, is_placed, is_quantity
from rumbo.evidence.restatement import differences
from rumbo.evidence.statements import (
    Agreement,
    Evidence,
    Statement,
    Term,
    Terms,
    agreement,
    are_comparable,
    read_evidence,
    rounding,
    term_agreement,
)
from rumbo.language.figure import Figure
from rumbo.language.glossary import LITTLE_WORDS, likeness, meanings, root
from rumbo.language.qualifiers import PERIODS, QUALIFIERS, word_set
from rumbo.language.words import fold, words
from rumbo.messages import Language
from rumbo.sources.passage import Passage

_IDLE = word_set("the a an is are was were has have had there el la los las un una es son fue fueron tiene tienen hay")
_RELATING = word_set(
    """by to from than of since before after later earlier next following previous last another other further additional
    extra first total en a de desde antes después siguiente anterior otro otra otros otras adicional adicionales por"""
)
_BREAKS = word_set("and while whereas which who that y e mientras que") | {",", ";", ":", "(", ")", "—"}

_PASSAGES_TRIED = 8
_MOST_SIDES = 3
# Who says it, and how surely, is no part of what is said.
_FRAMING = word_set(
    """say says said states stated report reports reported estimate estimates estimated expect expects expected put puts
    survey study source figure currently now stands stood reached amounts amounted comes came
    dice afirma señala informe estima estimación prevé calcula estudio fuente cifra actualmente sitúa alcanza asciende
    tiene tenía"""
)
_TELLING = word_set("not no sin more most before after under over per each cada antes después")
# Every firm's papers have these words, and each means its own.
_OF_THE_AUTHOR = word_set(
    """we our us company group firm corporation registrant nosotros nuestro nuestra nuestros nuestras empresa compañía
    sociedad grupo entidad"""
)
_OF_ANY_FIRM = word_set(
    """cash revenue revenues sales income profit profits loss losses earnings assets liabilities debt equity expense
    expenses margin capital shares dividends goodwill inventory inventories receivable payable employees staff headcount
    efectivo tesorería ingresos ventas facturación beneficio pérdidas resultado activo activos pasivo deuda patrimonio
    gastos margen acciones dividendos existencias empleados plantilla salario jornada"""
)
_DOCUMENT_WORDS = word_set(
    """annual report form filing statements accounts notes note minutes memo survey review summary quote quotation draft
    proposal plan informe anual memoria cuentas notas nota acta estudio resumen oferta borrador propuesta"""
)
_HAPPENS_ONCE = ("found", "fund", "establ", "born", "naci", "died", "murio", "open", "inaug", "built", "constru")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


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


@dataclass(frozen=True)
class SourceSentence:
    """`text` is an exact sentence of the passage."""

    passage: Passage
    text: str


def find_disagreements(
    cited: Sequence[SourceSentence], passages: Sequence[Passage]
) -> list[tuple[SourceSentence, ...]]:
    """Each group is a cited statement and then other sources' figures for the same thing."""
    groups: list[tuple[SourceSentence, ...]] = []
    shown: set[str] = set()
    common = _DOCUMENT_WORDS.union(*(_in_lower_case(passage.text) for passage in passages))
    for statement in (each for whole in cited for each in _sentences(whole.passage, whole.text)):
        if statement.text in shown or not _read(statement).figures:
            continue
        elsewhere = [passage for passage in passages if passage.source != statement.passage.source]
        group = [statement]
        for passage in likeliest_passages(statement.text, elsewhere, _PASSAGES_TRIED):
            for other in _sentences(passage, passage.text):
                is_new = other.text not in shown and all(each.passage.source != passage.source for each in group)
                if is_new and len(group) < _MOST_SIDES and all(_disagree(each, other, common) for each in group):
                    group.append(other)
        if len(group) > 1:
            groups.append(tuple(group))
            shown |= {each.text for each in group}
    return groups


def _in_lower_case(text: str) -> set[str]:
    return {fold(word) for word in re.findall(r"[^\W\d_]+", text) if word.islower()}


def _sentences(passage: Passage, text: str) -> Iterator[SourceSentence]:
    code = [passage.text[start:end] for start, end in passage.code]
    for each in read_evidence([Evidence(text, (), passage.language)])[0]:
        if not any(each.text in span for span in code):
            yield SourceSentence(passage, each.text)


@lru_cache(maxsize=4096)
def _read(statement: SourceSentence) -> statements.Statement:
    return statements.Statement(statement.text, statement.passage.language)


def _disagree(one: SourceSentence, other: SourceSentence, common: frozenset[str]) -> bool:
    ours, theirs = _read(one), _read(other)
    # What a sentence goes on to say, after its figure, does not matter.
    for first, second in ((ours.terms, theirs.terms), (_opening(ours.terms), _opening(theirs.terms))):
        mine, yours = unmatched(first, second), unmatched(second, first)
        if len(mine) == len(yours) == 1 and _are_rivals(mine[0], yours[0], first):
            matter = [_subject_matter(first, ours), _subject_matter(second, theirs)]
            if _covers(*matter) and _covers(*reversed(matter)):
                return _are_of_one_entity(one, other, common) and _are_of_one_period(one, other)
    return False


def _opening(terms: statements.Terms) -> statements.Terms:
    joints = (i for i, term in enumerate(terms[:-1]) if term.word == "," and terms[i + 1].word in ("and", "y"))
    return terms[: next(joints, len(terms))]


def _are_rivals(one: Term, other: Term, terms: statements.Terms) -> bool:
    first, second = one.amount, other.amount
    if not (first and second) or first.kind != second.kind or not are_comparable(first.unit, second.unit):
        return False
    if first.kind == "year":
        # The same thing may well happen in two years, unless it happens once.
        return any(term.word.startswith(_HAPPENS_ONCE) for term in terms)
    return are_at_odds(one, other) and are_at_odds(other, one) and not is_a_name(one, terms)


def _subject_matter(terms: statements.Terms, statement: statements.Statement) -> list[set[str]]:
    """For each telling word, what it shares with its other forms and its translations."""
    language = statement.language
    idle = (LITTLE_WORDS[language] | _FRAMING) - _TELLING
    return [
        {PERIODS.get(term.word) or root(term.text.removesuffix("'s"), language), f"{language}:{term.word}"}
        | {f"{language}>{key}" for key in (likeness(term.word), *meanings(term.text, language))}
        for term in terms
        if term.word[:1].isalnum() and not term.figures and term.word not in idle
    ]


def _covers(ours: Sequence[set[str]], theirs: Sequence[set[str]]) -> bool:
    """Synonyms count only across languages: in one, "sales" and "income" are two things."""
    swapped = {"en>": "es>", "es>": "en>"}
    known = {swapped.get(key[:3], key[:3]) + key[3:] for keys in theirs for key in keys}
    return len(ours) > 1 and all(not keys.isdisjoint(known) for keys in ours)


def _are_of_one_entity(one: SourceSentence, other: SourceSentence, common: frozenset[str]) -> bool:
    """Two hospitals' pages may each say "it has 500 beds", and every firm's accounts say what "cash" was."""
    said = _read(one).words | _read(other).words
    if _OF_THE_AUTHOR.isdisjoint(said) and _names_its_subject(_read(one), common):
        return True
    ours, theirs = (_names(each.passage.title, each.passage, common) for each in (one, other))
    if _is_about_its_author(one) or _is_about_its_author(other):
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)
    places = [
        _names(" ".join((each.passage.title, *each.passage.headings)), each.passage, common) for each in (one, other)
    ]
    return places[0] <= places[1] or places[1] <= places[0]


def _is_about_its_author(statement: SourceSentence) -> bool:
    is_row = bool(read_evidence([Evidence(statement.text)])[0][0].cells)
    return is_row or not _read(statement).words.isdisjoint(_OF_THE_AUTHOR | _OF_ANY_FIRM)


def _names_its_subject(statement: statements.Statement, common: frozenset[str]) -> bool:
    """Not the "Europe" of "Cash held in Europe", nor a heading's capital."""
    terms = statement.terms
    return ":" not in statement.words and any(
        term.text[:1].isupper()
        and not term.figures
        and not _is_common(term.word.removesuffix("'s"), statement.language, common)
        and (
            index == 0 or terms[index - 1].word in ("of", "de", ",") or terms[0].word == "the" == terms[index - 1].word
        )
        for index, term in enumerate(terms)
    )


def _is_common(word: str, language: Language, common: frozenset[str]) -> bool:
    is_listed = any(key.startswith("#") for key in meanings(word, language))
    return is_listed or word in common or word in LITTLE_WORDS[language] | _OF_ANY_FIRM | _OF_THE_AUTHOR


def _names(title: str, passage: Passage, common: frozenset[str]) -> set[str]:
    """A word that no passage has in lower case, or a long number, such as a filing's."""
    telling = (
        word for word in words(_YEAR.sub(" ", title)) if len(word) > 2 or word[0].isalpha() != word[-1].isalpha()
    )
    return {word for word in telling if not _is_common(word, passage.language, common)}


def _are_of_one_period(one: SourceSentence, other: SourceSentence) -> bool:
    if any(each.kind == "year" for each in _read(one).figures):
        return True
    ours, theirs = (set(_YEAR.findall(" ".join((each.passage.title, *each.passage.headings)))) for each in (one, other))
    if not _is_about_its_author(one):
        return not (ours and theirs) or ours == theirs
    # A firm's figures change from one report to the next.
    dates = [each.passage.date[:7] for each in (one, other) if each.passage.date]
    return ours == theirs and len(set(dates)) <= 1
