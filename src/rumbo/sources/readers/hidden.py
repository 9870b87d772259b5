"""Leaving out a sheet's hidden rows and columns, which its author did not mean to be read, and saying so."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from rumbo.messages import Message
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers.draft import Draft
from rumbo.sources.readers.grid import Grid

_MOST_LISTED = 10


def leave_out_hidden(grid: Grid, rows: Sequence[range], columns: Sequence[range], draft: Draft, sheet: str) -> None:
    """Rows and columns count from 1. Only those that hold something are named."""
    lost_rows = _among(grid.rows, rows)
    lost_columns = _among({column for row in grid.rows.values() for column in row}, columns) if columns else []
    for number in lost_rows:
        del grid.rows[number]
    if lost := set(lost_columns):
        shown = ((n, {at: cell for at, cell in row.items() if at not in lost}) for n, row in grid.rows.items())
        grid.rows = {number: row for number, row in shown if row}
    said = [
        *_listed([str(number) for number in lost_rows], "row", "fila"),
        *_listed([_letters(number) for number in lost_columns], "column", "columna"),
    ]
    if said:
        en, es = " and ".join(each.en for each in said), " y ".join(each.es for each in said)
        reason = Message(
            f"What is hidden in sheet {sheet} of “{draft.name}” was left out: {en}. Unhide it to have it read.",
            f"Se omite lo que está oculto en la hoja {sheet} de «{draft.name}»: {es}. Muéstralo para que se lea.",
        )
        draft.unreadable.append(Unreadable(draft.name, reason))


def _among(numbers: Iterable[int], ranges: Sequence[range]) -> list[int]:
    ordered = sorted(ranges, key=lambda each: each.start)
    starts = [each.start for each in ordered]
    return sorted(each for each in numbers if each in ordered[bisect_right(starts, each) - 1]) if ordered else []


def _listed(names: Sequence[str], en: str, es: str) -> list[Message]:
    plural, listed = "s" * (len(names) > 1), ", ".join(names[:_MOST_LISTED]) + "…" * (len(names) > _MOST_LISTED)
    return [Message(f"{en}{plural} {listed}", f"{es}{plural} {listed}")] if names else []


def _letters(column: int) -> str:
    rest, last = divmod(column - 1, 26)
    return (_letters(rest) if rest else "") + chr(ord("A") + last)
