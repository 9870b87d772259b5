"""A table's summary: counts and totals by code, and a model's remarks, kept only if their rows support them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from math import fsum
from pathlib import PurePath
from statistics import median
from typing import Any

from babel.numbers import format_decimal
from pydantic import BaseModel, create_model

from rumbo.evidence.origins import unplaced_figures
from rumbo.language.figures import read_figures
from rumbo.language.glossary import language_of
from rumbo.language.qualifiers import PERIODS
from rumbo.language.tokenizer import decimal_mark, scan
from rumbo.language.tokens import estimate_tokens
from rumbo.language.units import Unit
from rumbo.messages import current_language, say
from rumbo.models.gateway import Gateway
from rumbo.report.characters import one_line
from rumbo.workflows.batch.labels import counted, some_of, value_of
from rumbo.workflows.batch.plan import Column
from rumbo.workflows.batch.questions import PROMPTS, spread
from rumbo.workflows.batch.table import Cell, Row, Table
from rumbo.workflows.shared.grading import GradingCase, GradingContext, judge
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, ask_about, clipped, render
from rumbo.workflows.shared.source import Source

_MOST_VALUES = 8
_MOST_GROUPS = 3
_MOST_WORDS = 7

MOST_READ_TO_REMARK = 8000
_LONGEST_VALUE = 300

_Remark: Any = create_model("Remark", rows=clipped(list[str], 12), text=str)
_Remarks: type[BaseModel] = create_model("Remarks", remarks=clipped(list[_Remark], 4))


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


def remarks_on(gateway: Gateway, table: Table, figures: Sequence[str], today: date) -> tuple[str, ...]:
    lines = [_line(row) for row in table.rows if row.status == "done"]
    fitting = MOST_READ_TO_REMARK * len(lines) // sum(estimate_tokens(line) + 8 for line in lines)
    numbered = [(f"R{n}", line) for n, line in enumerate(spread(lines, max(fitting, 1)), 1)]

    def prompt_for(rows: Sequence[tuple[str, str]]) -> Prompt:
        values = {"instruction": table.instruction, "figures": figures, "total": len(lines)}
        return render(PROMPTS / "remarks.j2", language=LANGUAGE_NAMES[table.language], rows=dict(rows), **values)

    reply, shown = ask_about(
        gateway, "planner", numbered, prompt_for, lambda _: _Remarks, step="synthesis", output_tokens=700
    )
    rows, cases = dict(shown), {}
    for remark in reply.model_dump()["remarks"]:
        text, cited = one_line(remark["text"]), [rows[id] for id in remark["rows"] if id in rows]
        if text and cited and not unplaced_figures(text, cited, with_counts=True):
            cases[text] = GradingCase(text, tuple(Source("The table", row) for row in cited))
    # A remark may compare its rows with the others, so the grader reads them all.
    setting = GradingContext((table.instruction,), "\n".join([*figures, *rows.values()]), today.isoformat())
    verdicts = judge(gateway, list(cases.values()), step="synthesis", setting=setting).verdicts
    return tuple(text for text, verdict in zip(cases, verdicts, strict=True) if verdict == "supported")


def _line(row: Row) -> str:
    cells = [(name, value_of(cell) + (f" ({cell.reason})" if cell.reason else "")) for name, cell in row.cells.items()]
    texts = [("", row.text)] if row.text else []
    parts = [
        f"{name}: ".lstrip(": ") + (value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]} […]")
        for name, value in (*texts, *cells)
    ]
    return one_line(" | ".join([row.item, *parts]))
