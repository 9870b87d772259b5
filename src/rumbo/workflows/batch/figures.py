"""What code can say of a finished table: counts, ranges and totals, and what needs a look. In the reader's language."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import fsum
from pathlib import PurePath
from statistics import median

from babel.numbers import format_decimal

from rumbo.language.figures import read_figures
from rumbo.language.glossary import language_of
from rumbo.language.qualifiers import PERIODS
from rumbo.language.scanning import decimal_mark, scan
from rumbo.language.units import Unit
from rumbo.messages import current_language, say
from rumbo.workflows.batch.plan import Column
from rumbo.workflows.batch.table import Cell, Table
from rumbo.workflows.batch.wording import counted, some_of

_MOST_VALUES = 8
_MOST_GROUPS = 3
_MOST_WORDS = 7


def figures_of(table: Table) -> Iterator[str]:
    done = [row for row in table.rows if row.status == "done"]
    whole = counted(len(table.rows), table.by)
    yield say(f"Done: {len(done)} of {whole}.", f"Hecho: {len(done)} de {whole}.")
    if any(row.route for row in done):
        yield say("Routes: ", "Rutas: ") + _shares([row.route or say("none", "ninguna") for row in done], len(done))
    for column in table.columns:
        if done and column.kind != "written":
            yield f"{column.name}: {_about(column, [row.cells[column.name] for row in done])}"


def notes_on(table: Table) -> Iterator[str]:
    rows = table.rows
    doubtful = {
        say("Failed", "Fallaron"): [row.item for row in table.failed],
        say("Left out, wholly or in part", "Quedan fuera, del todo o en parte"): [
            PurePath(each.source).name for each in table.unreadable
        ],
        say("The votes differ", "Los votos difieren"): [r.item for r in rows if any(c.votes for c in r.cells.values())],
        say("Code objected to an answer", "El código puso reparos a una respuesta"): [
            row.item for row in rows if any(cell.warning for cell in row.cells.values())
        ],
        say("Too long to read whole, so searched", "Demasiado largos para leerlos enteros; se buscó en ellos"): [
            row.item for row in rows if row.searched
        ],
    }
    yield from (f"{what} ({len(names)}): {some_of(names)}." for what, names in doubtful.items() if names)


def _about(column: Column, cells: Sequence[Cell]) -> str:
    answered = [cell for cell in cells if cell.value is not None]
    values = [cell.value or "" for cell in answered]
    if column.kind == "judged":
        return _shares([cell.value or say("no majority", "sin mayoría") for cell in cells], len(cells))
    found = say(f"found in {len(values)} of {len(cells)}.", f"consta en {len(values)} de {len(cells)}.")
    if amounts := list(_amounts(answered)):
        return " ".join([found, *amounts])
    return f"{found} {_shares(values, len(cells))}" if 2 * len(set(values)) <= len(values) > 0 else found


def _shares(values: Sequence[str], of: int) -> str:
    counts = Counter(values).most_common()
    parts = [f"{value} {count} ({_percent(count, of)})" for value, count in counts[:_MOST_VALUES]]
    if rest := sum(count for _, count in counts[_MOST_VALUES:]):
        parts.append(say(f"all others {rest}", f"el resto {rest}") + f" ({_percent(rest, of)})")
    return ", ".join(parts) + "."


def _percent(count: int, of: int) -> str:
    share = round(100 * count / of)
    return ("<1" if share == 0 else ">99" if share == 100 and count < of else str(share)) + say("%", "\u00a0%")


def _amounts(cells: Sequence[Cell]) -> Iterator[str]:
    """Amounts are put together only in one unit and at one rate: so much a month is never added to so much a year."""
    groups: dict[tuple[Unit, frozenset[str]], list[tuple[float, str]]] = defaultdict(list)
    mark = decimal_mark("\n".join(cell.value or "" for cell in cells))
    language = language_of("\n".join(cell.quote or "" for cell in cells)) or current_language()
    for cell in cells:
        value, quote = cell.value or "", cell.quote or ""
        figures = read_figures(value, language_of(quote) or language, decimal_mark(quote) or mark)
        amounts = [each for each in figures if not each.is_incidental]
        is_bare = len(value.split()) <= _MOST_WORDS  # A whole sentence is not an amount, though it has one.
        if is_bare and len({(each.kind, each.value) for each in amounts}) == 1 and (amount := amounts[-1]).unit:
            rate = (_rate(value) or _rate(quote)) if amount.unit.is_money else frozenset()
            groups[amount.unit, rate].append((amount.signed, value))
    for (unit, _), group in sorted(groups.items(), key=lambda each: -len(each[1]))[:_MOST_GROUPS]:
        if (count := len(group)) > 1:
            numbers, least, most = [number for number, _ in group], min(group)[1], max(group)[1]
            only = say(f"Only of {count} that can be compared: ", f"Solo de {count} comparables: ")
            span = say(f"from {least} to {most}; median ", f"de {least} a {most}; mediana ") + _number(median(numbers))
            total = f"; total {_number(fsum(numbers))}" if unit.is_money else ""
            yield (f"{only}{span}" if count < len(cells) else span[0].upper() + span[1:]) + f"{total}."


def _rate(text: str) -> frozenset[str]:
    """What an amount is for each of: a year, a month, a user."""
    tokens = scan(text)
    each = {tokens.word(n + 1) for n, token in enumerate(tokens) if token.word in ("per", "por", "/")}
    named = {token.word for token in tokens if token.word in PERIODS}
    return frozenset(PERIODS.get(word, word) for word in each | named if word.isalpha())


def _number(value: float) -> str:
    return format_decimal(round(value, 2), locale=current_language())
