"""Finds the table cells that a sentence names by row and column, with no word left over."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rumbo.evidence.statements import Field, Statement, Term, Terms, terms_of
from rumbo.language.figures import unit_of_label
from rumbo.language.glossary import root
from rumbo.language.qualifiers import (
    LIMITS,
    NOT_YET_FACT,
    PERIODS,
    QUALIFIERS,
    speaks_of_a_fall,
    word_classes,
    word_set,
)
from rumbo.language.units import PERCENT, is_currency
from rumbo.language.words import fold
from rumbo.messages import Language
from rumbo.sources.table import note_mark, unit_in

Keys = frozenset[Hashable]

_LONGEST_TITLE, _WIDEST_ROW = 12, 200
_FILLERS = word_set(
    """the a an of in on at for per as and its their there is are was were has have had during
    el la los las lo un una de en para y e su sus se es son fue fueron era eran ha han hay hubo tiene tienen tuvo
    tuvieron tenía durante por"""
)
# Words that only tie a thing to its figure.
_NEUTRAL = word_set(
    """stood stands amounted amounts came comes totalled totaled totals shows showed holds held takes lasts includes
    offers employs set worth time end fiscal fy pays charges
    asciende ascienden ascendió ascendieron sitúa situó situaron suma sumó sumaron supuso supusieron eleva elevó cuenta
    contaba contó dispone incluye ofrece emplea cobra cobran percibe paga pagan dura fija presenta
    cierre ejercicio"""
)
# These say that it happened, which holds of sales or calls, but not of a budget or of the vans in a depot.
_HAPPENED = word_set(
    """reached recorded reported posted registered made generated carried carries handled processed produced delivered
    shipped served logged achieved earned earns received receives took completed sold vendió
    alcanza alcanzó alcanzaron registra registró registraron obtuvo obtuvieron logró generó produjo transportó atendió
    gestionó tramitó realizó recibió recibe cerró"""
)
_FLOWS = re.compile(
    r"\b(?:sales|revenue|turnover|income|profit|loss|result|margin|earning|ebit|growth|expense|cost|rate|output|product"
    r"|passenger|visit|call|order|complaint|claim|incident|accident|ticket|patient|parcel|deliver|applicat|request|unit"
    r"|ton|venta|ingreso|factura|benefici|perdida|margen|gasto|tasa|produc|pasajer|viajer|llamada|pedido|reclamaci"
    r"|incidenci|queja|paciente|envio|solicitud|consulta|expediente)"
)
_SPENT, _SPENDING = word_set("spent gastó gastaron"), word_set("actual actuals real ejecutado gasto")
# What every column of a table may be about, without a sentence having to say so.
_MEASURES = word_set("net sales revenue revenues shares units group consolidated ventas ingresos")
_MEASURED_IN = re.compile(
    r"^(?:FY ?)?\d{4} (?:no\.?|number|tonnes|tons|units|kwh|mwh|gwh|cents|pence)\b", re.IGNORECASE
)
# A sentence has no need to repeat these words of a heading.
_OPTIONAL = word_set(
    """amount amounts value balance number no figure quantity count date actual total year years ended ending end fiscal
    fy financial period audited unaudited importe valor saldo número cantidad cifra fecha real año ejercicio periodo
    thousand thousands million millions billion billions miles mil millón millones m k bn mn 000 000s s us"""
) | {"%", "/"}
_PART_PERIODS = word_set("quarter quarterly months weeks half h1 h2 ytd interim trimestre trimestral meses semestre")
_PERIOD_COLUMNS = word_set("year date month period año ejercicio fecha mes periodo")
_TRANSFERS = word_set("paid pays received receives charged charges paga pagó pagan recibe recibió cobra")
_SYNONYMS = PERIODS | word_classes(
    "cost costs price prices priced",
    "coste costes costo precio precios cuesta cuestan costaron",
    "staff employees headcount employs employed",
    "plantilla empleados emplea trabajadores",
    "sales sold",
    "ventas vendio vendieron vendidas vendidos",
    "spend spent spending",
    "pay paid pays",
    "produccion produjo produjeron",
    "bid quote quoted",
    "expiry expires expiration",
    "vencimiento vence vencen",
    "inicio inicia empieza comienza empezo comenzo",
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ENDED = re.compile(r"(?:fiscal|financial) \w+ end(?:ed|ing)\b", re.IGNORECASE)
_REMARK = re.compile(r"\b(?:(?:as )?(?:restated|reported)\d?|reexpresado|(?:see )?not[ea] \d+)\b", re.IGNORECASE)
_YEAR_BESIDE_A_UNIT = re.compile(r"(?<![\d.,])((?:19|20)\d\d)(?![\d.,/-])")
_WHOLE_YEAR = re.compile(
    r"\b(?:(?:5[23]|fifty-(?:two|three))[ -]weeks?|(?:12|twelve|doce)[ -](?:months?|meses))\b", re.I
)


class NamedCell(NamedTuple):
    row: Statement
    field: Field
    said: Term
    """The figure that the sentence gives for it."""
    is_in_full: bool
    """False if the sentence leaves out what all the columns are of: "Net sales 2018", "Net sales 2019"."""


def named_cells(clause: Terms, sources: Sequence[Statement], *, is_row_known: bool = False) -> list[NamedCell]:
    found = []
    rows = [each for each in sources if 0 < len(each.cells) <= _WIDEST_ROW]
    for index, said in enumerate(clause if rows else ()):
        rest = _without_figure(clause, index) if said.figures and not said.figures[0].is_incidental else None
        for row in rows if rest is not None else ():
            if is_row_known or _names_row(rest or (), row):
                fields = (field for field in row.fields if _could_hold(field, said))
                found += [
                    NamedCell(
                        row, field, said, column_keys(field, row.language) <= set(_keys(rest or (), row.language))
                    )
                    for field in fields
                    if _names_column(rest or (), row, field) and _adds_nothing(rest or (), row, field)
                ]
    best = max((_fullness(each, clause) for each in found), default=None)
    return [each for each in found if _fullness(each, clause) == best]


def _fullness(cell: NamedCell, clause: Terms) -> tuple[int, bool, bool]:
    """Of "Sales" and "Sales abroad", a sentence that has both words speaks of the second."""
    label, language = cell.field.cell.row, cell.row.language
    remaining = iter(_keys(clause, language))
    is_word_for_word = all(key in remaining for key in _keys(_terms(label, language), language))
    return len(_label_keys(label, language)), is_word_for_word, cell.is_in_full


def column_keys(field: Field, language: Language) -> Keys:
    """What a sentence must say of the column, and of the words beside the figure: "€5 per month"."""
    beside = tuple(term for term in field.terms if not term.figures)
    return _heading_keys(field.cell.column, language) | set(_keys(beside, language))


@lru_cache(maxsize=16384)
def keys_of(text: str, language: Language) -> Keys:
    return frozenset(_keys(_terms(text, language), language))


def _terms(label: str, language: Language) -> Terms:
    """In a heading, "2019 €m" is a year and a unit."""
    has_unit = unit_of_label(label) != (None, 1) or _MEASURED_IN.match(label)
    return terms_of(_YEAR_BESIDE_A_UNIT.sub(r"\1 ;", label) if has_unit else label, language)


@lru_cache(maxsize=4096)
def _keys(terms: Terms, language: Language) -> tuple[Hashable, ...]:
    """What each telling word or figure is, however it is inflected or written."""
    keys: list[Hashable] = []
    for term in terms:
        if term.figures and term.figures[0].is_incidental and term.figures[0].unit:
            keys.append(_key(term.word.split()[-1], language))
        elif term.figures:
            keys += [(each.kind, each.value, each.bound, each.unit) for each in term.figures]
        elif term.word in ("%", "+", "<", ">", "/") or (term.word[:1].isalnum() and term.word not in _FILLERS):
            keys.append(_key(term.text.lower().replace("’", "'").removesuffix("'s") or term.word, language))
        elif term.text == "A" and term is not terms[0]:
            keys.append("a")
    return tuple(keys)


def _key(word: str, language: Language) -> str:
    return _SYNONYMS.get(fold(word)) or root(word, language)


def _without_notes(label: str, language: Language) -> Terms:
    """Brackets often hold a unit or a note's mark, but "(Spain)", "(2019)" and "(per month)" tell what it is."""

    def if_telling(found: re.Match[str]) -> str:
        terms = terms_of(found[0], language)
        said = frozenset(term.word for term in terms)
        if any(each.is_date for term in terms for each in term.figures):
            return found[0]
        if unit_in(found[0]) or unit_of_label(found[0])[0]:
            return found[0] if said & ({"/", "per", "por"} | LIMITS) and "except" not in said else " "
        is_name = any(term.text.istitle() and not term.figures for term in terms) and "note" not in said
        is_limit = not said.isdisjoint(QUALIFIERS | _PART_PERIODS | PERIODS.keys())
        return found[0] if is_limit or (is_name and not speaks_of_a_fall(said)) else " "

    return _terms(_BRACKETS.sub(if_telling, label), language)


@lru_cache(maxsize=16384)
def _label_keys(label: str, language: Language) -> tuple[Hashable, ...]:
    return _keys(_without_notes(label, language), language)


@lru_cache(maxsize=16384)
def _heading_keys(heading: str, language: Language) -> Keys:
    heading = _REMARK.sub(" ", _WHOLE_YEAR.sub("year", heading))
    if (ended := _ENDED.match(heading)) and word_set(ended[0]).isdisjoint(_PART_PERIODS | NOT_YET_FACT):
        heading = heading[ended.end() :]
    terms = _without_notes(heading, language)
    has_year = any(each.kind == "year" for term in terms for each in term.figures)
    kept = []
    for term in terms:
        if has_year and any(each.kind == "day" for each in term.figures):
            # "December 31, 2019" is how accounts say 2019.
            kept.append(term._replace(word="", figures=tuple(each for each in term.figures if each.kind == "year")))
        elif not (
            _OPTIONAL.issuperset(term.word.replace("$", "").replace("£", "").replace("€", "").split())
            or is_currency(term.word)
        ):
            kept.append(term)
    return frozenset(_keys(tuple(kept), language))


def _without_figure(clause: Terms, index: int) -> Terms | None:
    """None if a preposition makes the figure something else: «subió a 5»."""
    before = clause[:index]
    if before and before[-1].word in ("to", "a", "en", "con"):
        is_time = any(each.is_date or (each.unit and each.unit.measure == "time") for each in clause[index].figures)
        if len(before) > 1 and before[-2].word in _NEUTRAL | _HAPPENED:
            before = before[:-1]
        elif not is_time:
            return None
    return before + clause[index + 1 :]


def _could_hold(field: Field, said: Term) -> bool:
    if field.meant is None or field.printed is None or bool(field.meant.amount) != bool(said.amount):
        return False
    ours, printed, meant = (term.figures[0].unit for term in (said, field.printed, field.meant))
    return (ours == PERCENT) == (meant == PERCENT) or not (ours or printed) or not meant


def _names_row(rest: Terms, row: Statement) -> bool:
    label, keys = _label_keys(row.cells[0].row, row.language), _keys(rest, row.language)
    # "Loans to the parent from the branch" has a direction.
    remaining = keys if {"to", "from", "by"}.isdisjoint(label) else iter(keys)
    return bool(label) and all(key in remaining for key in label)


def _names_column(rest: Terms, row: Statement, field: Field) -> bool:
    language = row.language
    keys = set(_keys(rest, language))
    missing = column_keys(field, language) - keys
    if not missing:
        return True
    # A sentence that gives only a row and a year is about what every year's column is about.
    is_plain = all(map(_is_date, keys - keys_of(field.cell.row, language))) and any(map(_is_date, keys))
    others = (keys_of(each.cell.column, language) for each in row.fields if each is not field)
    is_a_measure = missing <= _all_keys(_MEASURES, language) or _MEASURED_IN.search(field.cell.column) is not None
    is_shared = not any(map(_is_date, missing)) and any(missing <= each for each in others)
    return is_plain and is_a_measure and is_shared


def _adds_nothing(rest: Terms, row: Statement, field: Field) -> bool:
    """Every other word is the row's or the table's, and the table puts no limit on it that the sentence lacks."""
    language, cell = row.language, field.cell
    keys = _keys(rest, language)
    own = keys_of(cell.row, language) | keys_of(cell.column, language) | column_keys(field, language)
    described = [each.cell for each in row.fields if each is not field and _describes(each)]
    about = [cell.section, *(text for each in described for text in (each.column, each.value))]
    titles = [cell.caption or row.lead, *row.context[-1:]]
    notes = [note for note in cell.notes if note_mark(note) == ""]
    limits = {word for text in (*about, *titles, *notes) for word in _limits_in(text)} - word_set(cell.row)
    if any(_key(word, language) not in keys for word in limits):
        return False
    section = _label_keys(cell.section, language)
    known = _all_keys(about if set(section) <= set(keys) else about[1:], language)
    others = _all_keys((each.cell.column for each in row.fields if each.printed and not _describes(each)), language)
    titled = _all_keys((each for each in titles if each.count(" ") < _LONGEST_TITLE), language)
    years = {key for key in titled if _is_date(key)}
    is_undated = not any(map(_is_date, own | known | others)) and len(years) == 1
    known |= {key for key in titled if isinstance(key, str) or (is_undated and key in years)} - others
    neutral = _neutral_words(f"{cell.column} {cell.row}")
    telling = set(_keys(tuple(term for term in rest if term.word not in neutral), language))
    if not telling <= own | known or not others.isdisjoint(set(keys) - own - known):
        return False
    # Who paid whom is in the order of the names.
    places = [keys.index(key) for each in described for key in _label_keys(each.value, language)[:1] if key in keys]
    return places == sorted(places) or _TRANSFERS.isdisjoint(term.word for term in rest)


def _neutral_words(labels: str) -> frozenset[str]:
    said = word_set(labels)
    if not said.isdisjoint(NOT_YET_FACT | LIMITS | {"budget", "presupuesto", "capacity", "capacidad"}):
        return _NEUTRAL
    nothing = frozenset[str]()
    return (
        _NEUTRAL | (_HAPPENED if _FLOWS.search(fold(labels)) else nothing) | (_SPENT if said & _SPENDING else nothing)
    )


@lru_cache(maxsize=4096)
def _limits_in(text: str) -> frozenset[str]:
    """What a long sentence above a table says is "excluded" is seldom a limit on its figures."""
    said = word_set(_WHOLE_YEAR.sub("year", text.replace(unit_in(text) or "\0", " ")))
    limits = LIMITS - {"except"} if text.count(" ") < _LONGEST_TITLE else {"vat", "iva"}
    return said & (NOT_YET_FACT | _PART_PERIODS | limits)


def _all_keys(texts: Iterable[str], language: Language) -> Keys:
    return frozenset(key for text in texts for key in keys_of(text, language))


def _is_date(key: Hashable) -> bool:
    return isinstance(key, tuple) and key[0] in ("year", "month", "day")


def _describes(field: Field) -> bool:
    """A cell that says what its row is about: a name, or the year in a column of years."""
    if field.printed is None:
        return field.cell.is_label or any(term.word[:1].isalpha() for term in field.terms)
    return field.printed.figures[0].is_date and fold(field.cell.column) in _PERIOD_COLUMNS
