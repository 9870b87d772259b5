"""Columns, routes and edited plans, as people write them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from rumbo.messages import Message, say
from rumbo.models.choice import usable_model
from rumbo.report.characters import one_line
from rumbo.workflows.batch import plan as sizes
from rumbo.workflows.batch.plan import Column, Plan, Route
from rumbo.workflows.shared.plan_files import bad_plan, converted, plain_value, plan_in

T = TypeVar("T", Column, Route)

_COLUMNS = Message("columns", "columnas")
_ROUTES = Message("routes", "rutas")
_CHOICES = Message("choices", "opciones")


def plan_as_toml(plan: Plan) -> str:
    """The plan as a file to edit, which `edited_plan` reads back."""
    advice = say(
        "# Reorder, remove, add or reword columns. `kind` is extracted, judged or written.\n"
        "# Add [[routes]] with `name`, `when`, `instruction` and `model` to treat kinds of item differently.\n",
        "# Reordena, quita, añade o cambia columnas. `kind` es extracted, judged o written.\n"
        "# Añade [[routes]] con `name`, `when`, `instruction` y `model` para tratar distinto cada tipo de elemento.\n",
    )
    parts = [advice, msgspec.toml.encode({"instruction": plan.instruction, "guidance": plan.guidance}).decode()]
    for key, entries in (("columns", plan.columns), ("routes", plan.routes)):
        tables = ({name: value for name, value in vars(each).items() if value} for each in entries)
        parts += [f"[[{key}]]\n{msgspec.toml.encode(table).decode()}" for table in tables]
    return "\n".join(parts)


def edited_plan(edit: Any, shown: Plan) -> Plan:
    """JSON or TOML, or one column name a line. A column given by its name alone stays as it was shown."""
    value = plan_in(plain_value(edit), "columns")
    if not value.keys() & {"columns", "routes", "instruction", "guidance"}:
        raise bad_plan("The plan has no `columns`.", "El plan no tiene `columns`.")
    known = {column.name: msgspec.to_builtins(column) for column in shown.columns}
    entries = converted(value.get("columns", list(known)), list[str | dict[str, Any]])
    entries = [{"name": each} if isinstance(each, str) else each for each in entries]
    columns = _entries([known.get(str(e.get("name")), e) if len(e) == 1 else e for e in entries], Column)
    require_names([column.name for column in columns], _COLUMNS, 1, sizes.MOST_COLUMNS)
    for column, entry in zip(columns, entries, strict=True):
        require_names(column.choices, _CHOICES, 0, sizes.MOST_CHOICES)
        if column.choices and entry.get("kind", "judged") != "judged":
            raise bad_plan(
                f'“{column.name}” has choices, so it needs kind = "judged".',
                f'«{column.name}» tiene opciones, así que necesita kind = "judged".',
            )
    instruction, guidance = (_text(value.get(key, getattr(shown, key))) for key in ("instruction", "guidance"))
    return Plan(
        instruction or shown.instruction,
        tuple(replace(each, kind="judged") if each.choices else each for each in columns),
        guidance,
        routes_from(value["routes"]) if "routes" in value else shown.routes,
    )


def routes_from(given: Any) -> tuple[Route, ...]:
    """A file with `routes`, or the list itself."""
    value = plain_value(given)
    routes = _entries(value.get("routes") if isinstance(value, dict) else value, Route)
    require_names([route.name for route in routes], _ROUTES, 0, sizes.MOST_ROUTES)
    return tuple(replace(each, model=str(usable_model(each.model)) if each.model else None) for each in routes)


def require_names(
    names: Sequence[str], of: Message = _COLUMNS, fewest: int = 0, most: int = sizes.MOST_COLUMNS
) -> None:
    if not fewest <= len(names) <= most:
        raise bad_plan(
            f"A batch takes from {fewest} to {most} {of.en}, not {len(names)}.",
            f"Un lote admite entre {fewest} y {most} {of.es}, no {len(names)}.",
        )
    for number, name in enumerate(names):
        is_repeated = name.casefold() in map(str.casefold, names[:number])
        if is_repeated or not 0 < len(name) <= sizes.LONGEST_NAME or name != one_line(name):
            raise bad_plan(
                f"The {of.en} need different names, on one line of at most {sizes.LONGEST_NAME} characters. "
                f"Change “{one_line(name)[:60]}”.",
                f"Las {of.es} necesitan nombres distintos, en una línea de {sizes.LONGEST_NAME} caracteres como mucho. "
                f"Cambia «{one_line(name)[:60]}».",
            )


def _entries(value: Any, kind: type[T]) -> list[T]:
    """A mistyped key is refused: a route whose `model` was misspelt would go to another model unnoticed."""
    entries = converted(value, list[dict[str, Any]])
    for entry in entries:
        for key in entry.keys() - kind.__dataclass_fields__.keys():
            known = ", ".join(kind.__dataclass_fields__)
            raise bad_plan(f"“{key}” is not one of: {known}.", f"«{key}» no es ninguna de estas claves: {known}.")
    tidy = [{key: _text(each) if isinstance(each, str) else each for key, each in entry.items()} for entry in entries]
    return [converted(entry, kind) for entry in tidy]


def _text(value: Any) -> str:
    text = one_line(converted(value, str))
    if len(text) > sizes.LONGEST_INSTRUCTION:
        raise bad_plan(
            f"“{text[:40]}…” is over {sizes.LONGEST_INSTRUCTION} characters long. Shorten it.",
            f"«{text[:40]}…» pasa de {sizes.LONGEST_INSTRUCTION} caracteres. Acórtalo.",
        )
    return text
