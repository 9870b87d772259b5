"""Reads a table's column as amounts, or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass

from rumbo.language.figures import find_figures
from rumbo.language.numerals import decimal_mark_of, decimal_marks, digit_readings
from rumbo.language.scanning import Tokens, scan
from rumbo.language.units import Unit
from rumbo.messages import Language


@dataclass(frozen=True)
class Amount:
    """`rest` is what the cell says besides its figure and a known unit, such as "vans" or "a year"."""

    value: float
    unit: Unit | None
    rest: str


def read_column(cells: Sequence[str], language: Language) -> list[Amount] | None:
    """None unless every cell is one exact amount and it is clear how the column writes decimals."""
    scanned = [scan(cell.removeprefix("+")) for cell in cells]
    usual, shown = "," if language == "es" else ".", set(decimal_marks(" ".join(cells)))
    doubtful = [
        decimal_mark_of(token.word, readings[1])
        for tokens in scanned
        for token in tokens
        if len(readings := digit_readings(token.word)) > 1
    ]
    # Three decimals are likelier to be another country's thousands, unless all cells have them.
    if doubtful and (len(shown) > 1 or (not shown and usual in doubtful and doubtful != [usual] * len(cells))):
        return None
    for tokens in scanned:
        tokens.decimal_mark = min(shown, default=usual)
    amounts = [amount for tokens in scanned if (amount := _read_cell(tokens, language))]
    return amounts if len(amounts) == len(cells) else None


def _read_cell(tokens: Tokens, language: Language) -> Amount | None:
    figures = find_figures(tokens, language)
    if not figures or figures[0].kind not in ("amount", "year") or figures[0].bound or figures[0].start:
        return None
    figure = figures[0]
    rest = tokens.phrase(figure.end, len(tokens))
    is_rate = rest.startswith(("/", "per ", "por ", "cada "))
    if figure.spelled or figure.is_fraction or (len(figures) > 1 and not is_rate):
        return None
    return Amount(figure.signed, figure.unit, rest)
