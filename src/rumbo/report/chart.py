"""Decides whether a table is a numeric series, and lays out its bars. When unsure, it draws nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rumbo.files.totals import rows_of_sums
from rumbo.language.figures import find_figures
from rumbo.language.numerals import decimal_mark_of, decimal_marks, digit_readings
from rumbo.language.tokenizer import Tokens, scan
from rumbo.language.units import Unit
from rumbo.language.words import fold, words
from rumbo.messages import Language

FEWEST_BARS, MOST_BARS = 3, 24
MOST_CHARTS = 2
LONGEST_LABEL, LONGEST_FIGURE = 60, 24

# Headings under which each row measures something else.
_MIXED = re.compile(
    r"\b(metric|indicator|measure|criteri|feature|aspect|parameter|characteristic|specification|variable"
    r"|indicador|magnitud|caracteristica|parametro|especificacion|kpi)"
)
_VAGUE = re.compile(r"(values?|valor(es)?|figures?|cifras?|datos?|data|results?|resultados?|)")
_IDENTIFIER = re.compile(
    r"#|id|no|n|rank|ranking|position|puesto|posicion|order|orden|priority|prioridad|version|year|ano"
    r"|(\w+ )?(code|port|page|phone)|(codigo|puerto|pagina|telefono)( \w+)?"
)
_UNIT = re.compile(r"\(.*?\)|\[.*?\]|[%€$£]|, \S+$")
_YEAR = re.compile(r"(1[5-9]|20|21)\d\d")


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


@dataclass(frozen=True, kw_only=True)
class Bar:
    """`start` and `length` are parts of the plot's width. `figure` is the cell as it was written."""

    label: str
    figure: str
    start: float
    length: float


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Horizontal bars that grow from `zero`, in the table's order."""

    title: str
    zero: float
    bars: tuple[Bar, ...]

    @property
    def description(self) -> str:
        return f"{self.title}. " + "; ".join(f"{bar.label}: {bar.figure}" for bar in self.bars)


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds short figures, which read best aligned to the right."""
    filled = [cell for cell in cells if cell.strip("-–— ")]
    return bool(filled) and all(len(c) <= LONGEST_FIGURE and re.match(r"\W{0,3}\d", c) for c in filled)


def find_charts(titles: Sequence[str], rows: Sequence[Sequence[str]], language: Language) -> tuple[Chart, ...]:
    """A chart for each column that measures one thing, in one unit, for the rows' labels."""
    totals = rows_of_sums([{str(place): cell for place, cell in enumerate(row)} for row in rows], language)
    rows = [row for place, row in enumerate(rows) if place not in totals]
    labels = [row[0] for row in rows]
    if not FEWEST_BARS <= len(labels) <= MOST_BARS or len(set(labels)) < len(labels):
        return ()
    if not all(0 < len(label) <= LONGEST_LABEL for label in labels):
        return ()
    charts = []
    for index, title in enumerate(titles[1:], 1):
        cells = [row[index] for row in rows]
        if max(map(len, cells)) > LONGEST_FIGURE or _are_identifiers(title, cells):
            continue
        amounts = read_column(cells, language)
        if amounts and _of_one_scale(amounts, labels) and _one_unit(amounts, titles[0], title, labels):
            charts.append(_lay_out(title, labels, cells, [amount.value for amount in amounts]))
    return tuple(charts[:MOST_CHARTS])


def _are_identifiers(title: str, cells: Sequence[str]) -> bool:
    counting = [str(number) for number in range(1, len(cells) + 1)]
    years = all(map(_YEAR.fullmatch, cells)) and not _UNIT.search(title)
    return years or list(cells) == counting or bool(_IDENTIFIER.fullmatch(" ".join(words(title)) or title))


def _of_one_scale(amounts: Sequence[Amount], labels: Sequence[str]) -> bool:
    """Rows that are thousands of times apart measure different things, unless they are years."""
    sizes = [abs(amount.value) for amount in amounts if amount.value]
    return bool(sizes) and (max(sizes) <= 2000 * min(sizes) or all(_YEAR.search(label) for label in labels))


def _one_unit(amounts: Sequence[Amount], label_title: str, title: str, labels: Sequence[str]) -> bool:
    units = {(amount.unit, amount.rest) for amount in amounts}
    if units != {(None, "")}:
        return len(units) == 1
    if _UNIT.search(title) or all(_YEAR.search(label) for label in labels):
        return True
    # Bare numbers may take their units from their rows: "Price (€)" above "Range (km)".
    in_labels = {tuple(_UNIT.findall(label)) for label in labels}
    unnamed = not label_title or _VAGUE.fullmatch(fold(title)) or _MIXED.search(fold(label_title))
    return len(in_labels) == 1 and not unnamed


def _lay_out(title: str, labels: Sequence[str], cells: Sequence[str], values: Sequence[float]) -> Chart:
    low = min(0.0, *values)
    span = max(0.0, *values) - low
    bars = (
        Bar(label=label, figure=cell, start=(min(value, 0) - low) / span, length=abs(value) / span)
        for label, cell, value in zip(labels, cells, values, strict=True)
    )
    return Chart(title=title, zero=abs(low) / span, bars=tuple(bars))
