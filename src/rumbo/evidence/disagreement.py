"""Sources that give different figures for the same thing, of the same entity and period.

A false alarm makes a report look careless, so two sentences must be alike in all but the figure.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rumbo.evidence import statements
from rumbo.evidence.agreement import are_comparable
from rumbo.evidence.candidates import likeliest_passages
from rumbo.evidence.conflicts import are_at_odds, is_a_name, unmatched
from rumbo.evidence.statements import Evidence, Term, read_evidence
from rumbo.language.glossary import LITTLE_WORDS, likeness, meanings, root
from rumbo.language.qualifiers import PERIODS, word_set
from rumbo.language.words import fold, words
from rumbo.messages import Language
from rumbo.sources.passage import Passage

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


@dataclass(frozen=True)
class Statement:
    """`text` is an exact sentence of the passage."""

    passage: Passage
    text: str


def find_disagreements(cited: Sequence[Statement], passages: Sequence[Passage]) -> list[tuple[Statement, ...]]:
    """Each group is a cited statement and then other sources' figures for the same thing."""
    groups: list[tuple[Statement, ...]] = []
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


def _sentences(passage: Passage, text: str) -> Iterator[Statement]:
    code = [passage.text[start:end] for start, end in passage.code]
    for each in read_evidence([Evidence(text, (), passage.language)])[0]:
        if not any(each.text in span for span in code):
            yield Statement(passage, each.text)


@lru_cache(maxsize=4096)
def _read(statement: Statement) -> statements.Statement:
    return statements.Statement(statement.text, statement.passage.language)


def _disagree(one: Statement, other: Statement, common: frozenset[str]) -> bool:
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


def _are_of_one_entity(one: Statement, other: Statement, common: frozenset[str]) -> bool:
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


def _is_about_its_author(statement: Statement) -> bool:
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


def _are_of_one_period(one: Statement, other: Statement) -> bool:
    if any(each.kind == "year" for each in _read(one).figures):
        return True
    ours, theirs = (set(_YEAR.findall(" ".join((each.passage.title, *each.passage.headings)))) for each in (one, other))
    if not _is_about_its_author(one):
        return not (ours and theirs) or ours == theirs
    # A firm's figures change from one report to the next.
    dates = [each.passage.date[:7] for each in (one, other) if each.passage.date]
    return ours == theirs and len(set(dates)) <= 1
