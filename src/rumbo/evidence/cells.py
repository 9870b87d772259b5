"""Is a claim a cell of a table, with its row, column, period, unit, scale and sign?"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rumbo.evidence.agreement import Agreement, agreement, are_comparable
from rumbo.evidence.conflicts import Conflict, are_at_odds
from rumbo.evidence.origins import is_placed
from rumbo.evidence.statements import RATE, Field, Statement, Term, Terms, term_agreement, terms_of
from rumbo.language.figures import unit_of_label
from rumbo.language.glossary import root
from rumbo.language.qualifiers import LIMITS, NOT_YET_FACT, PERIODS, QUALIFIERS, speaks_of_a_fall, word_set
from rumbo.language.scanning import scan
from rumbo.language.units import unit_after
from rumbo.language.words import fold
from rumbo.messages import Language
from rumbo.sources.table_units import unit_in

_MOST_TERMS = 80
_FILLERS = word_set(
    """the a an of in on at for as and its their there is are was were has have had during
    el la los las lo un una de en para y e su sus se es son fue fueron era eran ha han hay hubo tiene tienen tuvo
    tuvieron tenía durante"""
)
# Verbs that only tie a thing to its figure.
_NEUTRAL = word_set(
    """stood stands amounted amounts came comes totalled totaled totals reached recorded reported posted registered
    showed shows made generated carried carries handled processed produced delivered shipped served logged achieved
    earned earns held holds received receives takes took lasts spent paid pays charges charged set
    asciende ascienden ascendió ascendieron alcanza alcanzó alcanzaron sitúa situó situaron suma sumó sumaron supuso
    registra registró registraron obtuvo obtuvieron logró generó produjo transportó atendió gestionó tramitó recibió
    recibe cuenta contaba contó con dispone cobra cobran percibe paga pagan pagó gastó dura cerró fija presenta"""
)
# Words of a heading that a sentence has no need to repeat.
_OPTIONAL = word_set(
    """amount amounts value balance number no figure quantity count date actual total year years ended ending end fiscal
    fy financial period importe valor saldo número cantidad cifra fecha real año ejercicio periodo"""
)
_SCALE_WORDS = word_set("thousand thousands million millions billion billions miles mil millón millones m k bn mn")
_PART_PERIODS = word_set("quarter quarterly months weeks half interim trimestre trimestral meses semestre")
_SIGNED = word_set("profit income result earnings margin growth change beneficio resultado margen variación")
_JOINTS = word_set("and against while y frente mientras") | {",", ";"}
_SYNONYMS = {
    word: names.split()[0]
    for names in (
        "cost costs price prices priced",
        "coste costes costo precio precios cuesta cuestan costo costaron",
        "staff employees headcount employs employed",
        "plantilla empleados emplea trabajadores",
        "sales sold",
        "ventas vendio vendieron vendidas vendidos",
        "spend spent spending",
        "pay paid pays",
        "bid quote quoted",
        "expiry expires expiration",
    )
    for word in names.split()
} | PERIODS
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class Place(NamedTuple):
    """A cell that a claim's words name, and the figure that the claim gives for it."""

    row: Statement
    field: Field
    said: Term


def proving_rows(claim: Statement, sources: Sequence[Statement]) -> list[Statement]:
    """The rows whose cells the claim states, if it states nothing else."""
    rows: list[Statement] = []
    for clause in _clauses(claim):
        places = _places(clause, claim.language, sources) or _places(clause, claim.language, rows[-1:], is_named=True)
        if not places or not all(map(_is_stated, places)):
            return []
        rows.append(places[0].row)
    return rows


def find_cell_conflict(claim: Statement, sources: Sequence[Statement]) -> Conflict | None:
    """The claim names one cell, which has another value, and its figure is nowhere that it could rightly be from."""
    for clause in _clauses(claim):
        places = _places(clause, claim.language, sources)
        if len({place.field.cell.value for place in places}) == 1 and _is_denied(places[0], claim):
            row, field, said = places[0]
            if field.printed and not any(_may_be_from(places[0], each) for each in sources):
                note = row.unit if field.meant == field.printed else field.cell.unit or row.unit
                return Conflict(said, field.printed._replace(text=f"{field.cell.value} {note}".strip()), row)
    return None


def _clauses(claim: Statement) -> list[Terms]:
    """The claim cut after each amount but the last. A date that it gives once holds for all the parts."""
    terms = claim.terms
    if len(terms) > _MOST_TERMS or "?" in claim.words:
        return []
    amounts = [index for index, term in enumerate(terms) if _is_value(term)]
    cuts = [0]
    for one, following in pairwise(amounts):
        cuts += [index for index in range(one, following) if terms[index].word in _JOINTS][:1]
    parts = [terms[start + bool(start) : end] for start, end in pairwise([*cuts, len(terms)])]
    dates = {term.word: term for term in terms if term.figures and term.figures[0].is_date}
    undated = [not any(term.word in dates for term in part) for part in parts]
    if len(dates) > 1 and any(undated):
        return [terms]
    return [(*part, *dates.values()) if lacks else part for part, lacks in zip(parts, undated, strict=True)]


def _is_value(term: Term) -> bool:
    return bool(term.figures) and term.figures[0].kind == "amount" and not term.figures[0].is_incidental


def _keys(terms: Terms, language: Language) -> list[Hashable]:
    """What each telling word or figure is, however it is inflected or written."""
    keys: list[Hashable] = []
    for term in terms:
        if term.figures and term.figures[0].is_incidental and term.figures[0].unit:
            keys.append(_key(term.word.split()[-1], language))
        elif term.figures:
            keys += [(each.kind, each.value, each.bound, each.unit) for each in term.figures]
        elif term.word in "%+<>/" or (term.word[:1].isalnum() and (term.word not in _FILLERS or term.text == "A")):
            keys.append(_key(term.text.lower().replace("’", "'").removesuffix("'s") or term.word, language))
    return keys


def _key(word: str, language: Language) -> str:
    return _SYNONYMS.get(fold(word)) or root(word, language)


@lru_cache(maxsize=16384)
def _keys_of(text: str, language: Language) -> tuple[Hashable, ...]:
    return tuple(_keys(terms_of(text, language), language))


@lru_cache(maxsize=16384)
def _needed(label: str, language: Language, *, is_column: bool) -> tuple[Hashable, ...]:
    """The words of a label that a claim must have: not its unit, nor the mark of a note."""

    def telling(found: re.Match[str]) -> str:
        terms = terms_of(found[0], language)
        has_date = any(each.is_date for term in terms for each in term.figures)
        limiting = QUALIFIERS | _PART_PERIODS | PERIODS.keys() | {"/"}
        is_unit = bool(unit_of_label(found[0])[0]) and not {"/", "per", "por"} & {term.word for term in terms}
        is_limit = any(term.word in limiting for term in terms) and not unit_in(found[0]) and not is_unit
        is_other = not speaks_of_a_fall(frozenset(term.word for term in terms)) and any(t.text.istitle() for t in terms)
        return found[0] if has_date or is_limit or (is_other and not is_unit) else " "

    terms = terms_of(_BRACKETS.sub(telling, label), language)
    has_year = any(each.kind == "year" for term in terms for each in term.figures)
    kept = []
    for term in terms:
        found = unit_after(scan(term.text), 0) if term.text else None
        is_unit = term.word in _SCALE_WORDS or term.word == "000" or bool(found and found[0].is_money)
        if is_column and (is_unit or term.word in _OPTIONAL or term.word in "%/"):
            continue
        is_closing_day = is_column and has_year and any(each.kind == "day" for each in term.figures)
        kept.append(
            term._replace(figures=tuple(each for each in term.figures if each.kind == "year"))
            if is_closing_day
            else term
        )
    return tuple(
        _keys(
            tuple(term for term in kept if term.figures or not term.word[:1].isdecimal() or "." in term.word), language
        )
    )


def _places(clause: Terms, language: Language, sources: Sequence[Statement], *, is_named: bool = False) -> list[Place]:
    """The cells whose row and column the clause names, with no word left over. With `is_named`, the row is known."""
    found = []
    for index, said in enumerate(clause):
        if not said.figures or said.figures[0].is_incidental:
            continue
        rest = _around(clause, index)
        for row in (each for each in sources if each.cells) if rest is not None else ():
            keys = _keys(rest or (), row.language)
            label = _needed(row.cells[0].row, row.language, is_column=False)
            if is_named or (label and _is_within(label, keys)):
                fields = (each for each in row.fields if each.printed and _is_same_kind(said, each.printed))
                found += [Place(row, each, said) for each in fields if _names(rest or (), row, each, is_named)]
    return found


def _around(clause: Terms, index: int) -> Terms | None:
    """The clause without its figure. None if a preposition makes the figure something else: «subió a 5»."""
    before = clause[:index]
    if before and before[-1].word in ("to", "a", "en"):
        is_tied = len(before) > 1 and before[-2].word in _NEUTRAL
        if not is_tied and not any(
            each.is_date or (each.unit and each.unit.measure == "time") for each in clause[index].figures
        ):
            return None
        before = before[:-1] if is_tied else before
    return before + clause[index + 1 :]


def _is_within(label: Sequence[Hashable], keys: Sequence[Hashable]) -> bool:
    """In order, if the label has a direction: "loans to the parent from the branch"."""
    if {"to", "from", "by"}.isdisjoint(label):
        return set(label) <= set(keys)
    remaining = iter(keys)
    return all(key in remaining for key in label)


def _is_same_kind(said: Term, printed: Term) -> bool:
    return bool(said.amount) == bool(printed.amount)


def _names(rest: Terms, row: Statement, field: Field, is_named: bool) -> bool:
    language, cell = row.language, field.cell
    keys = _keys(rest, language)
    beside = tuple(term for term in field.terms if not term.figures)
    needed = {*_needed(cell.column, language, is_column=True), *_keys(beside, language)}
    if not needed <= set(keys):
        return False
    described = [each for each in row.fields if each is not field and _describes(each)]
    around = [cell.section, cell.caption, *row.context[-1:], *(f"{e.cell.column} {e.cell.value}" for e in described)]
    limits = {term.word for text in (*around, *cell.notes) for term in terms_of(text, language)}
    limits &= NOT_YET_FACT | LIMITS | _PART_PERIODS
    if not {_key(word, language) for word in limits} <= set(keys) | set(_keys_of(cell.column, language)):
        return False
    own = {key for text in (cell.row, cell.column, cell.value) for key in _keys_of(text, language)}
    rivals = {
        key
        for each in row.fields
        if each.printed and not _describes(each)
        for key in _keys_of(each.cell.column, language)
    }
    known = {key for text in around[1:3] for key in _keys_of(text, language) if isinstance(key, str)}
    known |= {key for text in (cell.section, *around[2 + len(row.context[-1:]) :]) for key in _keys_of(text, language)}
    if not any(isinstance(key, tuple) and key[0] == "year" for key in own | known | rivals):
        years = {
            key
            for text in (cell.caption, *row.context[-1:])
            for key in _keys_of(text, language)
            if isinstance(key, tuple) and key[0] == "year"
        }
        known |= years if len(years) == 1 else set()
    left = set(_keys(tuple(term for term in rest if term.word not in _NEUTRAL), language)) - own
    is_of_another_column = not (set(keys) - own).isdisjoint(
        rivals - {key for e in described for key in _keys_of(e.cell.column, language)}
    )
    named = [
        keys.index(first[0])
        for each in described
        if (first := _keys_of(each.cell.value, language)) and isinstance(first[0], str) and first[0] in keys
    ]
    return (
        left <= known
        and not is_of_another_column
        and (named == sorted(named) or not {"pay", "pag", "receiv", "recib"} & set(keys))
    )


def _describes(field: Field) -> bool:
    """A cell that says what its row is about: a name, or the year of a column of years."""
    if field.printed is None:
        return any(term.word[:1].isalpha() for term in field.terms) or field.cell.is_label
    return field.printed.figures[0].is_date and field.cell.column.lower() in (
        "year",
        "año",
        "ejercicio",
        "date",
        "fecha",
        "month",
        "mes",
        "period",
        "periodo",
    )


def _is_stated(place: Place) -> bool:
    said, printed, meant = place.said, place.field.printed, place.field.meant
    if printed is None or meant is None:
        return False
    if term_agreement(said, printed) == Agreement.SAME:
        return True
    if said.amount and meant.amount and said.amount.unit is None and meant.amount.unit and meant.amount.unit.is_money:
        meant = meant._replace(figures=(replace(meant.amount, unit=None),))
    if said.amount and meant.amount and term_agreement(said, meant) != Agreement.SAME and printed.amount:
        # The cell copied as it is printed, but for its currency sign.
        is_bare = said.amount.unit is None and said.amount.scale == 1
        return is_bare and agreement(said.amount, replace(printed.amount, unit=None)) == Agreement.SAME
    is_rate = not place.field.has_sure_scale and RATE.search(f"{place.field.cell.row} {place.field.cell.section}")
    return term_agreement(said, meant) == Agreement.SAME and not is_rate


def _is_denied(place: Place, claim: Statement) -> bool:
    said, field = place.said, place.field
    if field.printed is None or field.meant is None or _is_stated(place):
        return False
    if not (said.amount and field.printed.amount and field.meant.amount):
        return are_at_odds(said, field.printed)
    ours, printed, meant = said.amount, field.printed.amount, field.meant.amount
    if (
        ours.kind == "year"
        and printed.kind != "year"
        and not any(_is_value(term) or term.amount for term in claim.terms if term != said)
    ):
        return False
    if agreement(ours, meant) >= Agreement.LOOSE:
        is_loss = meant.is_negative and not ours.is_negative and not speaks_of_a_fall(claim.words)
        return is_loss and not _SIGNED.isdisjoint(claim.words) and claim.words.isdisjoint(("tax", "taxes", "impuesto"))
    if ours.unit and meant.unit and not are_comparable(ours.unit, meant.unit):
        return ours.values == meant.values and ours.unit.is_money == meant.unit.is_money
    bare = replace(ours, unit=None)
    if agreement(bare, replace(printed, unit=None)) >= Agreement.LOOSE:
        # So many euros, where the table counts thousands of them.
        return field.has_sure_scale and bool(ours.unit and ours.unit.is_money and meant.unit) and not printed.unit
    # A table may state its scale somewhere else, and give a share as a decimal.
    factors = (100, 1e3, 1e6, 1e9) if meant.scale == 1 or not field.has_sure_scale else ()
    is_share = ours.unit is not None and ours.unit.measure in ("percent", "times") and meant.unit != ours.unit
    return not is_share and all(
        agreement(bare, replace(printed.scaled(each), unit=None)) == Agreement.NONE for each in factors
    )


def _may_be_from(place: Place, source: Statement) -> bool:
    """Has this statement the claim's figure, in some place that is not plainly another row or column of that table?"""
    row, field, said = place
    if not is_placed(said, source.figures):
        return False
    columns = {cell.column for cell in source.cells}
    if (
        source.context != row.context
        or field.cell.column not in columns
        or source.cells[0].caption != field.cell.caption
    ):
        return True
    label, column = (
        set(_keys_of(field.cell.row, row.language)),
        set(_needed(field.cell.column, row.language, is_column=True)),
    )
    theirs = set(_keys_of(source.cells[0].row, row.language))
    if source is not row and not (label <= theirs or theirs <= {"total"}):
        return False
    holders = (
        each
        for each in source.fields
        if each is not field
        and each.meant
        and each.printed
        and is_placed(said, each.meant.figures + each.printed.figures)
    )
    return any(column <= set(_keys_of(each.cell.column, row.language)) for each in holders)
