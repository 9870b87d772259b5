"""Checks whether a claim is a source's own sentence, but for spelling, order, or a part that can be left out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from rumbo.evidence.statements import Agreement, Statement, Term, Terms, term_agreement, terms_of
from rumbo.language.glossary import translates
from rumbo.language.qualifiers import PERIODS, QUALIFIERS, word_set
from rumbo.language.sentences import without_connective
from rumbo.messages import Language

Pairs = list[tuple[Term, Term]]

_MOST_TERMS = 250
_MOST_TRANSLATED = 40
_MOST_RESPELLED = 6
_UNSPOKEN = frozenset(".,;:!¡\"“”«»'‘’()-—*_`")
_DEFINITE = word_set("the el la los las")
_ARTICLES = _DEFINITE | word_set("a an un una")
_RELATIVES = word_set("which who whom whose where que cual cuales cuyo cuya cuyos cuyas quien quienes donde")
_PREPOSITIONS = word_set("in on at for from to with during since after before en a para con durante desde tras")
_CONDITIONS = word_set("if when because although unless si cuando porque aunque")
_MOVABLE = _PREPOSITIONS | _CONDITIONS | word_set("provided according según salvo")
_OF_A_DATE = word_set("in on during of the en durante de el") | PERIODS.keys()
_INFINITIVE = re.compile(r"\bto (?!the\b|an?\b)[a-z]|(?:ó|ron|\bde|\ba|\bpara) [a-zñ]+[aei]r(?:se)?\b")
_EACH = {"a", "per", "/", "each", "every", "a el", "a la", "por", "cada"}
_SUBORDINATORS = _CONDITIONS | _RELATIVES | word_set("that while but than pero mientras")
# After a comma, these begin more news, and not a limit to what was said.
_ADDING = word_set(
    """and a an so because while whereas up down compared against including most all many half some led
    y e un una lo frente mientras porque pues ya gracias debido todos todas muchos muchas"""
)
# These set a condition on what may or will happen, but only describe what did.
_CIRCUMSTANCES = word_set("with where when after following con donde cuando tras después")
_RANKING = re.compile(r"\w+est|first|second|third|last|same|most|majority|mayor\w*|menor|mejor|peor|primer\w*|mism[oa]")
_PARTICIPLE = re.compile(r"\w{3,}(?:ed|ing|[ai]d[oa]s?|ndo)|built|made|held|known|driven|given")
_ATTRIBUTING = word_set("according según conforme under as como tal")
_RECORDS = word_set(
    """minutes accounts records register contract agreement invoice lease clause article schedule statements filing
    noted recorded shown shows confirmed agreed required usual previous part
    acta actas cuentas registro contrato convenio factura memoria pliego cláusula artículo anexo escritura consta
    recoge establece refleja figura recordó confirmó acordó anteriores habitual parte"""
)
_REPORTING = word_set(
    """reported reports announced stated added told wrote explained warned warns fear fears hope hopes expect expects
    maintain maintains say believe think contend contends reckon reckons predict predicts
    informó anunció señaló indicó explicó añadió declaró advirtió espera esperan teme temen denuncia denuncian"""
)
_PAST = re.compile(r"was|were|had|did|rose|fell|grew|won|sold|bought|took|made|\w{3,}ed|fue|fueron|\w+(?:ó|aron|ieron)")
_PRESENT = word_set("is are be will shall may can must")
_OPENS_A_CLAUSE = word_set("is are has have will it they this found se es son ha han así")
_PASSIVE = word_set("was were fue fueron")
_RESPELLINGS = re.compile(
    r"(?<=\w{3})(?:(?<=[iy])s(?=e[ds]?$|ing$|ations?$)|(?<=o)u(?=rs?$)|(?<=am)me(?=s?$))|(?<=licen)[cs]"
)


def restates(claim: Statement, source: Statement) -> bool:
    return any(not differing for differing in differences(claim, source))


def differences(claim: Statement, source: Statement) -> Iterator[Pairs]:
    """For each way in which the two have the same words, the figures in which they differ."""
    if len(source.terms) > _MOST_TERMS:
        return
    if claim.language == source.language and len(claim.words - source.words - _UNSPOKEN) > _MOST_RESPELLED:
        return
    for theirs in _readings(source):
        for ours in _wordings(claim):
            pairs = _paired(ours, theirs)
            if pairs is None and claim.language != source.language:
                pairs = _paired_across(ours, theirs, claim.language)
            if pairs is not None and ours:
                yield [pair for pair in pairs if not _is_same(*pair)]


def _is_same(ours: Term, theirs: Term) -> bool:
    return term_agreement(ours, theirs) == Agreement.SAME


@lru_cache(maxsize=256)
def _wordings(claim: Statement) -> list[Terms]:
    return [_spoken(each) for each in _orders(claim.terms)]


@lru_cache(maxsize=4096)
def _readings(source: Statement) -> list[Terms]:
    """All that the sentence says outright, in each order."""
    forms = [source.terms]
    if not source.text.lower().startswith("otherwise"):
        forms.append(terms_of(without_connective(source.text, source.language), source.language, source.mark))
    if "?" not in source.words:
        for shorten in (_without_asides, _without_opening, _without_ending):
            forms = list(dict.fromkeys([*forms, *(shorter for form in forms[:20] for shorter in shorten(form))]))
    return list(dict.fromkeys(_spoken(order) for form in forms for order in _orders(form)))


def _words(terms: Terms) -> list[str]:
    return [term.word for term in terms]


def _attributes(said: list[str]) -> bool:
    return said[0] in _ATTRIBUTING or said[:2] == ["de", "acuerdo"]


def _is_harmless(part: Terms) -> bool:
    """Can the sentence do without it? What a record says stands; what somebody says does not."""
    said = [word for word in _words(part) if word not in _UNSPOKEN]
    if not said or said[0] in _REPORTING or said[-1] in _REPORTING:
        return False
    if _attributes(said):
        return not _RECORDS.isdisjoint(said) and QUALIFIERS.isdisjoint(set(said) - _ATTRIBUTING)
    return QUALIFIERS.isdisjoint(said) and not any(
        each.bound in ("up to", "at least") for term in part for each in term.figures
    )


def _adds_news(part: Terms, before: Terms) -> bool:
    """Whether what follows a comma is more news about the same thing."""
    opening = _words(part[:4])
    if not _is_harmless(part) or "medida" in opening:
        return False
    if not _RELATIVES.isdisjoint(opening[opening[0] in _CIRCUMSTANCES :]) or _attributes(opening):
        return True
    if opening[0] in _CIRCUMSTANCES:
        is_past = any(_PAST.fullmatch(term.text) for term in before)
        return is_past and _PRESENT.isdisjoint(_words(before))
    if opening[0] in _DEFINITE | {"its", "their", "su"}:
        return any(map(_RANKING.fullmatch, opening[1:3]))
    return opening[0] in _ADDING or _PARTICIPLE.fullmatch(opening[0]) is not None


def _opens_a_clause(part: Terms) -> bool:
    """After "and": a verb, as in "and employs 80 people", and not the next item of a list."""
    first = part[0]
    has_object = len(part) > 1 and (bool(part[1].figures) or part[1].word in _ARTICLES)
    is_verb = first.text.islower() and not first.figures and first.word not in _ARTICLES | _PREPOSITIONS and has_object
    return is_verb or first.word in _OPENS_A_CLAUSE or _PAST.fullmatch(first.text) is not None


def _without_asides(terms: Terms) -> Iterator[Terms]:
    """Without an abbreviation in brackets, or a remark between commas."""
    said = _words(terms)
    for start, word in enumerate(said):
        closing = {"(": ")", ",": ",", "—": "—"}.get(word)
        if not start or closing is None or closing not in said[start + 1 :]:
            continue
        end = said.index(closing, start + 1)
        aside = terms[start + 1 : end]
        if word == "(":
            names = [each for each in aside if each.word not in _UNSPOKEN | _ARTICLES]
            is_name = all(each.text.isupper() and not each.figures for each in names) or aside[0].word in '"“«'
            is_needless = is_name and _is_harmless(aside)
        else:
            is_remark = bool(aside) and (
                aside[0].word in _RELATIVES | _ARTICLES or _PARTICIPLE.fullmatch(aside[0].word)
            )
            is_needless = bool(is_remark) and _is_harmless(aside)
            is_needless &= said[0] not in _PREPOSITIONS | _CONDITIONS or "," in said[:start]
        if is_needless:
            yield terms[:start] + terms[end + 1 :]


def _without_opening(terms: Terms) -> Iterator[Terms]:
    """Without a record's name, or a first statement that stands on its own."""
    said = _words(terms)
    if "," in said and _attributes(said):
        if _is_harmless(terms[: said.index(",")]):
            yield terms[said.index(",") + 1 :]
        return
    for end, word in enumerate(said[:-1]):
        if word in _SUBORDINATORS | QUALIFIERS | _REPORTING or word == ":" or said[0] in _PREPOSITIONS:
            return
        if word == ";":
            yield terms[end + 1 :]
        elif word == "," and said[end + 1] in ("but", "pero", "while", "whereas"):
            yield terms[end + 2 :]


def _without_ending(terms: Terms) -> Iterator[Terms]:
    said = _words(terms)
    for end, word in enumerate(said[:-1]):
        rest = terms[end + 1 :]
        if end < 2 or said[:end].count("(") > said[:end].count(")"):
            continue
        if word in (",", "—"):
            # The commas of a list part no statements.
            is_listed = rest[0].word in _ARTICLES | {"and", "y"} and not {"between", "entre", ":"}.isdisjoint(
                said[:end]
            )
            is_needless = not is_listed and _adds_news(rest, terms[:end])
        else:
            is_joint = word == ";" or (word in ("and", "y") and _opens_a_clause(rest))
            is_needless = is_joint and _is_harmless(rest) and ":" not in said[:end]
        if is_needless:
            yield terms[:end]


def _orders(terms: Terms) -> list[Terms]:
    """As it stands; with its time, place or condition at the end; with "from" before "to"; and in the active voice."""
    while terms and terms[-1].word in _UNSPOKEN:
        terms = terms[:-1]
    forms, said = [terms], _words(terms)
    start, end = _movable(terms)
    rest = terms[:start] + terms[end + (said[end : end + 1] == [","]) :]
    # "In May it agreed to close" is not "it agreed to close in May".
    has_two_times = any(each.is_date for term in terms[start:end] for each in term.figures) and _INFINITIVE.search(
        " ".join(term.text for term in rest)
    )
    if end and not has_two_times and _is_one_clause(rest):
        forms.append(rest + terms[start:end])
    leading = {word: index for index, word in enumerate(said[:-1]) if terms[index + 1].amount}
    to, origin = leading.get("to", 0), leading.get("from", 0)
    if 0 < to < origin and _is_one_clause(terms):
        forms.append(terms[:to] + terms[origin:] + terms[to:origin])
    return [*forms, *(active for form in forms for active in _in_the_active(form))]


def _is_one_clause(terms: Terms) -> bool:
    return (_SUBORDINATORS | {",", ";", "and", "y"}).isdisjoint(_words(terms))


def _movable(terms: Terms) -> tuple[int, int]:
    """Where the phrase that opens the sentence starts and ends, or else a date that follows its verb."""
    said = _words(terms)
    if "," in said and said[0] in _MOVABLE:
        return 0, said.index(",")
    for start in (0, *(index + 1 for index, term in enumerate(terms) if _PAST.fullmatch(term.text))):
        phrase = list(takewhile(lambda term: term.word in _OF_A_DATE or _is_a_time(term), terms[start:]))
        dates = [index for index, term in enumerate(phrase) if _is_a_time(term) and term.figures[0].is_date]
        if dates and said[start] in ("in", "on", "during", "en", "durante", "el"):
            return start, start + dates[-1] + 1
    return 0, 0


def _is_a_time(term: Term) -> bool:
    return any(each.is_date or each.kind == "ordinal" for each in term.figures)


def _in_the_active(terms: Terms) -> Iterator[Terms]:
    said = _words(terms)
    verb = next((index + 1 for index, word in enumerate(said[:-1]) if word in _PASSIVE), 0)
    by = next((index for index, word in enumerate(said) if index > verb and word in ("by", "por")), 0)
    if not (verb and by) or not (_SUBORDINATORS | QUALIFIERS | {",", ";", "and", "y"}).isdisjoint(said):
        return
    end = next((index for index in range(by + 1, len(said)) if said[index] in _PREPOSITIONS | {"por"}), len(said))
    spanish = re.fullmatch(r"(\w+)([ai])d[oa]s?", said[verb]) if said[by] == "por" else None
    endings = {"a": ("o", "aron"), "i": ("io", "ieron")}[spanish[2]] if spanish else ()
    for past in [spanish[1] + ending for ending in endings] if spanish else [said[verb]]:
        yield (*terms[by + 1 : end], Term(past, past), *terms[: verb - 1], *terms[verb + 1 : by], *terms[end:])


def _spoken(terms: Terms) -> Terms:
    """Without what changes nothing: most punctuation, the article of «un 5 %», the "of" of "May of 2020"."""
    kept, terms = [], _with_plain_rates(terms)
    for index, term in enumerate(terms):
        following = terms[index + 1] if index + 1 < len(terms) else Term("", "")
        kinds = {"percent" if each.unit and each.unit.measure == "percent" else each.kind for each in following.figures}
        is_idle = (term.word in ("un", "el", "la") and "percent" in kinds) or (
            term.word in _DEFINITE and kinds & {"ordinal", "day"}
        )
        is_idle = is_idle or (
            term.word in ("of", "de") and kinds == {"year"} and terms[index - 1].word in ("quarter", "trimestre")
        )
        # "The staff, who signed" are all of them; "the staff who signed" are not.
        if not is_idle and (term.word not in _UNSPOKEN or (term.word == "," and following.word in ("who", "que"))):
            kept.append(term if term.figures else term._replace(word=_respelled(term)))
    return tuple(kept)


def _with_plain_rates(terms: Terms) -> Terms:
    """After an amount, "a month", "monthly" and «al mes» are all "per month"."""
    for start in reversed([index + 1 for index, term in enumerate(terms) if term.amount and term.amount.unit]):
        for end in range(start + 1, min(start + 3, len(terms)) + 1):
            *joint, last = " ".join(_words(terms[start:end])).split() or [""]
            is_adverb = not joint and last.endswith(("ly", "al", "ales", "mente", "diarios", "diarias"))
            if last in PERIODS and (is_adverb or " ".join(joint) in _EACH):
                terms = (*terms[:start], Term("per", "per"), Term(PERIODS[last], PERIODS[last]), *terms[end:])
                break
    return terms


def _respelled(term: Term) -> str:
    """British and American spellings as one. A name keeps its own."""
    return _RESPELLINGS.sub(lambda found: "z" * (found[0] in "cs"), term.word) if term.text[1:].islower() else term.word


def _paired(ours: Terms, theirs: Terms) -> Pairs | None:
    """The figures that stand in the same places, if all else is the same."""
    if len(ours) != len(theirs):
        return None
    pairs = list(zip(ours, theirs, strict=True))
    if all((one.figures and other.figures) or one.word == other.word for one, other in pairs):
        return [(one, other) for one, other in pairs if one.figures and other.figures]
    return None


def _paired_across(ours: Terms, theirs: Terms, language: Language) -> Pairs | None:
    english, spanish = (
        tuple(term for term in side if term.word not in _DEFINITE)
        for side in ((ours, theirs) if language == "en" else (theirs, ours))
    )
    pairs = _translated(english, spanish) if len(english) <= _MOST_TRANSLATED else None
    return pairs if pairs is None or language == "en" else [(one, other) for other, one in pairs]


def _translated(english: Terms, spanish: Terms) -> Pairs | None:
    """Word for word, but that "van prices" are «precios de furgonetas» and "net debt" is «deuda neta»."""
    pairs: Pairs = []
    while english and spanish:
        if english[0].figures and spanish[0].figures:
            pairs.append((english[0], spanish[0]))
        if (english[0].figures and spanish[0].figures) or _is_translation(english[0], spanish[0]):
            english, spanish = english[1:], spanish[1:]
            continue
        last = 2 if _words(spanish[1:2]) == ["de"] else 1
        if len(english) < 2 or len(spanish) <= last:
            return None
        if not (_is_translation(english[0], spanish[last]) and _is_translation(english[1], spanish[0])):
            return None
        english, spanish = english[2:], spanish[last + 1 :]
    return None if english or spanish else pairs


def _is_translation(english: Term, spanish: Term) -> bool:
    is_name = english.word == spanish.word and (
        (english.text[:1].isupper() and spanish.text[:1].isupper()) or english.word in ("per", *PERIODS.values())
    )
    return not (english.figures or spanish.figures) and (
        is_name or translates(english.text.lower() or english.word, spanish.word)
    )
