"""Checks a claim against a table's cell, with its row, column, period, unit, scale and sign."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rumbo.evidence.cell_lookup import NamedCell, column_keys, keys_of, named_cells
from rumbo.evidence.conflicts import Conflict, are_at_odds, may_follow
from rumbo.evidence.origins import is_placed
from rumbo.evidence.statements import Agreement, Statement, Term, Terms, agreement, are_comparable, term_agreement
from rumbo.language.figure import Figure
from rumbo.language.qualifiers import speaks_of_a_fall, word_set

_MOST_TERMS = 80
_JOINTS = word_set("and against while y frente mientras") | {",", ";"}
_SIGNED = word_set("profit income result earnings margin growth change beneficio resultado margen variación")
_RESULTS = {"loss": ("result", "profit", "income"), "perdida": ("resultado", "beneficio"), "perdidas": ("resultado",)}
_DEDUCTED = word_set("tax taxes impuesto impuestos")
_OUTGOINGS = word_set("loss losses cost costs expense expenses pérdida pérdidas coste costes gasto gastos")
_CREDITS = _SIGNED | _DEDUCTED | word_set("gain gains benefit credit recovery ganancia ganancias ingreso ingresos")
_UNSTATED_SCALES = (100, 1e3, 1e6, 1e9)


def proving_rows(claim: Statement, sources: Sequence[Statement]) -> list[Statement]:
    """The rows whose cells the claim states, if it states nothing else."""
    for clauses in [*_readings(claim), *_as_negative_results(claim.terms)]:
        rows: list[Statement] = []
        for clause in clauses:
            cells = named_cells(clause, sources) or named_cells(clause, rows[-1:], is_row_known=True)
            if not cells or not all(map(_is_stated, cells)):
                break
            rows.append(cells[0].row)
        else:
            return rows
    return []


def find_cell_conflict(claim: Statement, sources: Sequence[Statement]) -> Conflict | None:
    """The claim names one cell, which has another value, and its figure is nowhere that it could rightly be from."""
    for clause in (clause for clauses in _readings(claim) for clause in clauses):
        cells = named_cells(clause, sources)
        if len({each.field.cell.value for each in cells}) != 1 or not cells[0].is_in_full:
            continue
        row, field, said, _ = cells[0]
        # Another part of the table, which is not at hand, may have a row of the same name.
        is_sure = keys_of(field.cell.section, row.language) <= keys_of(claim.text, row.language)
        if not is_sure and not any(each.cells and is_placed(said, each.figures) for each in sources):
            continue
        if _may_be_worked_out(cells[0], sources):
            continue
        if field.printed and _is_denied(cells[0], claim) and not any(_may_be_from(cells[0], each) for each in sources):
            note = (field.cell.unit or row.unit) if field.is_surely_scaled else ""
            return Conflict(
                said,
                field.printed._replace(text=f"{field.cell.value} ({note.strip('().')})" if note else field.cell.value),
                row,
            )
    return None


def _readings(claim: Statement) -> list[list[Terms]]:
    """The claim whole, and cut after each amount but the last. A date that it gives once holds for all the parts."""
    terms = claim.terms
    if len(terms) > _MOST_TERMS or "?" in claim.words:
        return []
    amounts = [index for index, term in enumerate(terms) if term.figures and term.figures[0].kind == "amount"]
    cuts = [-1]
    for one, following in pairwise(amounts):
        cuts += [index for index in range(one, following) if terms[index].word in _JOINTS][:1]
    parts = [terms[start + 1 : end] for start, end in pairwise([*cuts, len(terms)])]
    dates = {term.word: term for term in terms if term.figures and term.figures[0].is_date}
    undated = [not any(term.word in dates for term in part) for part in parts]
    if len(parts) == 1 or (len(dates) > 1 and any(undated)):
        return [[terms]]
    return [[terms], [(*part, *dates.values()) if lacks else part for part, lacks in zip(parts, undated, strict=True)]]


def _as_negative_results(terms: Terms) -> Iterator[list[Terms]]:
    """A loss of 5 is a result of -5."""
    for name in {name for term in terms for name in _RESULTS.get(term.word, ())} if len(terms) <= _MOST_TERMS else ():
        named = (Term(name, name) if term.word in _RESULTS else term for term in terms)
        yield [tuple(_negative(term) for term in named)]


def _negative(term: Term) -> Term:
    return term._replace(figures=tuple(replace(each, is_negative=each.kind == "amount") for each in term.figures))


def _bare(figure: Figure) -> Figure:
    return replace(figure, unit=None)


def _is_stated(cell: NamedCell) -> bool:
    """As the table means it, or just as it prints it."""
    said, printed, meant = cell.said, cell.field.printed, cell.field.meant
    if printed is None or meant is None:
        return False
    readings = [printed] if cell.field.is_rate else [printed, meant]
    if cell.field.is_rate and cell.field.has_exceptions and printed.amount and meant.amount:
        readings.append(printed._replace(figures=(replace(printed.amount, unit=meant.amount.unit),)))
    if _is_outgoing(cell.row) and said.amount:
        readings += [each._replace(figures=(replace(each.figures[0], is_negative=False),)) for each in readings]
    if any(term_agreement(said, each) == Agreement.SAME for each in readings):
        return True
    if said.amount is None or said.amount.unit:
        return False
    amounts = (each.amount for each in readings if each.amount and each.amount.unit and each.amount.unit.is_money)
    return any(agreement(said.amount, _bare(each)) == Agreement.SAME for each in amounts)


def _is_outgoing(row: Statement) -> bool:
    """A loss or a cost that is in brackets in every column: the brackets only repeat its name."""
    label = word_set(row.cells[0].row)
    signs = [each.printed.amount.is_negative for each in row.fields if each.printed and each.printed.amount]
    return len(signs) > 1 and all(signs) and bool(label & _OUTGOINGS) and not label & _CREDITS


def _is_denied(cell: NamedCell, claim: Statement) -> bool:
    said, field = cell.said, cell.field
    if field.printed is None or field.meant is None or _is_stated(cell):
        return False
    ours, printed, meant = said.amount, field.printed.amount, field.meant.amount
    if not (ours and printed and meant):
        return are_at_odds(said, field.printed)
    if ours.kind == "year" != printed.kind and sum(bool(term.amount) for term in claim.terms) == 1:
        return False
    if ours.unit and meant.unit and not are_comparable(ours.unit, meant.unit):
        return ours.values == meant.values and ours.unit.is_money == meant.unit.is_money
    if agreement(ours, meant) >= Agreement.LOOSE:
        # Accounts put costs in brackets too, and nobody calls those negative.
        is_loss = meant.is_negative and not ours.is_negative and not speaks_of_a_fall(claim.words)
        return is_loss and not _SIGNED.isdisjoint(claim.words) and _DEDUCTED.isdisjoint(claim.words)
    if agreement(_bare(ours), _bare(printed)) >= Agreement.LOOSE:
        # So many euros, where the table counts thousands of them.
        return field.is_surely_scaled and bool(ours.unit and ours.unit.is_money and meant.unit) and not printed.unit
    if ours.unit and not meant.unit and not ours.unit.is_money:
        return False
    scales = () if field.is_surely_scaled else _UNSTATED_SCALES
    return all(agreement(_bare(ours), _bare(printed.scaled(each))) == Agreement.NONE for each in scales)


def _may_be_worked_out(cell: NamedCell, sources: Sequence[Statement]) -> bool:
    """As "the desks cost $2,880" is, from their price and a quantity in their row or in the text around it."""
    row, field, said, _ = cell
    if not (said.amount and field.meant and field.meant.amount):
        return False
    beside = (each.meant for each in row.fields if each is not field and each.meant)
    around = (term for each in sources if not each.cells and each.context == row.context for term in each.terms)
    others = (figure for term in (*beside, *around) for figure in term.figures if figure.kind == "amount")
    return any(may_follow(said.amount, field.meant.amount, each) for each in others if each.value != 1)


def _may_be_from(cell: NamedCell, source: Statement) -> bool:
    """Has this statement the claim's figure, in a place that is not plainly another row or column of that table?"""
    row, field, said, _ = cell
    if not is_placed(said, source.figures):
        return False
    is_same_table = source.context == row.context and any(
        (each.column, each.caption) == (field.cell.column, field.cell.caption) for each in source.cells
    )
    if not is_same_table:
        return True
    label = keys_of(source.cells[0].row, row.language)
    if not (keys_of(field.cell.row, row.language) <= label or label <= {"total"}):
        return False
    return any(
        is_placed(said, (*each.meant.figures, *each.printed.figures))
        and column_keys(field, row.language) <= keys_of(each.cell.column, row.language)
        for each in source.fields
        if each is not field and each.meant and each.printed
    )
