"""From a model's entry to a cell, and from several votes' cells to one."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from rumbo.evidence.origins import unplaced_figures
from rumbo.language.figures import read_figures
from rumbo.language.words import terms, words
from rumbo.messages import Language, Message
from rumbo.report.characters import encodable, one_line
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.plan import Column, Plan
from rumbo.workflows.batch.proof import places_of, says
from rumbo.workflows.batch.table import Cell
from rumbo.workflows.patterns import Tally

_NO_ANSWER = {"", "null", "none", "n a", "not found", "not stated", "unknown", "no encontrado", "no consta"}
_NO_QUOTE = Message(
    "The model's answer was discarded: its quote is not in the text.",
    "Se descartó la respuesta del modelo: su cita no está en el texto.",
)
_NOT_IN_QUOTE = Message(
    "The model's answer was discarded: its quote does not say it.",
    "Se descartó la respuesta del modelo: su cita no dice eso.",
)


def checked_cell(
    column: Column, entry: Any, passages: Sequence[Passage], plan: Plan, language: Language
) -> tuple[Cell, str | None]:
    """The cell, and what to tell the model if code objects to its entry."""
    if column.kind == "extracted":
        return _extracted(one_line(entry["value"] or ""), one_line(entry["quote"] or ""), passages, language)
    if column.kind == "judged":
        return Cell("judged", one_line(entry["value"]), reason=one_line(entry["reason"]) or None), None
    text = "\n".join(map(one_line, encodable(entry).strip().splitlines()))
    asked = " ".join([plan.instruction, plan.guidance, column.description, *(r.instruction for r in plan.routes)])
    sources = ["\n".join((*each.headings, each.text)) for each in passages]
    if absent := ", ".join(unplaced_figures(text, [*sources, asked])):
        warning = Message(f"Figures that are not in the text: {absent}.", f"Cifras que no están en el texto: {absent}.")
        return Cell("written", text, warning=warning.in_(language)), f"the source does not have these figures: {absent}"
    return Cell("written", text), None


def _extracted(value: str, quote: str, passages: Sequence[Passage], language: Language) -> tuple[Cell, str | None]:
    places = list(places_of(quote, passages)) if value else []
    if found := next((place for place in places if says(place, value, language)), None):
        return Cell("quoted", value, found.text, found.passage.locator or None), None
    if " ".join(words(value)) in _NO_ANSWER:
        return Cell("not_found"), None
    if places:
        problem = f'the value "{value[:200]}" is not in the words of its quote'
        return Cell("not_found", warning=_NOT_IN_QUOTE.in_(language)), problem
    return Cell("not_found", warning=_NO_QUOTE.in_(language)), f'the quote "{quote[:200]}" is not in the source'


def by_majority(votes: Sequence[dict[str, Cell]], language: Language) -> dict[str, Cell]:
    """Prose cannot be voted on, so it comes from the vote that sided with the majority most often."""

    def meaning(cell: Cell) -> Hashable:
        return _meaning(cell, language)

    tallies = {
        name: Tally.of([vote[name] for vote in votes], meaning)
        for name, cell in votes[0].items()
        if cell.status != "written"
    }
    typical = max(votes, key=lambda vote: sum(meaning(vote[n]) == meaning(t.winner) for n, t in tallies.items()))
    return {name: _decided(tallies[name]) if name in tallies else cell for name, cell in typical.items()}


def _decided(tally: Tally[Cell]) -> Cell:
    if tally.unanimous:
        return tally.winner
    values = tuple(cell.value for cell in tally.votes)
    return replace(tally.winner, votes=values) if tally.majority else Cell("undecided", votes=values)


def _meaning(cell: Cell, language: Language) -> Hashable:
    """Extractions such as "30 days" and "thirty (30) days' notice" are one answer."""
    if cell.value is None or cell.status == "judged":
        return cell.value and cell.value.casefold()
    if figures := read_figures(cell.value, language):
        units = {figure.unit for figure in figures} - {None}
        return frozenset(figure.signed for figure in figures), frozenset(units)
    return tuple(terms(cell.value, language)) or cell.value.casefold()
