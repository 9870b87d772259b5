"""The labels that all formats of a batch's table share."""

from collections.abc import Sequence

from rumbo.messages import Message, say
from rumbo.workflows.batch.plan import By, ColumnKind
from rumbo.workflows.batch.table import Cell, Row, Synthesis

NOT_FOUND = Message("not found", "no encontrado")
UNDECIDED = Message("no majority", "sin mayoría")
FAILED = Message("failed", "falló")
ITEM = Message("Item", "Elemento")
ITEMS = Message("Items", "Elementos")
TABLE = Message("Table", "Tabla")
TEXT = Message("Text", "Texto")
ROUTE = Message("Route", "Ruta")
SYNTHESIS = Message("Synthesis", "Síntesis")
_FIGURES = Message("Figures, by code", "Cifras, calculadas por el código")
_REMARKS = Message("The model's reading", "Lectura del modelo")
_NOTES = Message("To look at", "Para revisar")
KINDS: dict[ColumnKind, Message] = {
    "extracted": Message("extracted", "extraído"),
    "judged": Message("judged", "valorado"),
    "written": Message("written", "redactado"),
}
MEANINGS: dict[ColumnKind, Message] = {
    "extracted": Message(
        "Code found the quote in the text, and the value in the quote.",
        "El código encontró la cita en el texto, y el valor en la cita.",
    ),
    "judged": Message(
        "The model's verdict. Code cannot check it.", "Es el juicio del modelo. El código no lo comprueba."
    ),
    "written": Message(
        "The model's own text. Code checks only its figures.", "Es texto del modelo. El código solo coteja sus cifras."
    ),
}
_MOST_NAMED = 5


def counted(count: int, by: By) -> str:
    en, es = ("document", "documento") if by == "document" else ("row", "fila")
    return f"{count} {say(en, es)}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (say(f" and {rest} more", f" y {rest} más") if rest > 0 else "")


def parts_of(synthesis: Synthesis) -> list[tuple[str, tuple[str, ...]]]:
    """Those that have something to say, each under its title."""
    parts = {_FIGURES: synthesis.figures, _REMARKS: synthesis.remarks, _NOTES: synthesis.notes}
    return [(str(title), lines) for title, lines in parts.items() if lines]


def value_of(cell: Cell | None) -> str:
    """A failed row has no cells."""
    if cell is None:
        return str(FAILED)
    return str({"not_found": NOT_FOUND, "undecided": UNDECIDED}.get(cell.status, cell.value))


def doubts_about(cell: Cell) -> list[str]:
    votes = " / ".join(vote or str(NOT_FOUND) for vote in cell.votes)
    differ = say(f"The votes differ: {votes}.", f"Los votos difieren: {votes}.")
    return [text for text in (votes and differ, cell.warning) if text]


def note_on(row: Row) -> str | None:
    if row.searched:
        read, total = row.searched
        return say(
            f"Too long to read whole: searched, and {read} of its {total} passages read.",
            f"Demasiado largo para leerlo entero: se buscó en él y se leyeron {read} de sus {total} pasajes.",
        )
    return row.error
