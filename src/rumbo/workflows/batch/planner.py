"""Proposing a table's columns, from the instruction and a few samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
from pydantic import BaseModel, create_model

from rumbo.errors import RumboError
from rumbo.models.gateway import Gateway
from rumbo.report.characters import one_line
from rumbo.workflows.batch import questions
from rumbo.workflows.batch.items import Content, Inventory
from rumbo.workflows.batch.plan import LONGEST_NAME, MOST_CHOICES, MOST_COLUMNS, BatchRequest, Column, ColumnKind, Plan
from rumbo.workflows.batch.questions import PROMPTS, UNITS
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, ask_about, clipped, render

_TOKENS_A_SAMPLE = 900
_DETAILS: dict[str, Any] = {
    "description": clipped(str, 400),
    "kind": ColumnKind,
    "choices": clipped(list[clipped(str, LONGEST_NAME)], MOST_CHOICES),  # type: ignore[misc]
    "keywords": clipped(list[clipped(str, 40)], 6),  # type: ignore[misc]
}
_Described = create_model("Described", **_DETAILS)
_Proposed: Any = create_model("Column", name=clipped(str, LONGEST_NAME), **_DETAILS)


def propose(
    gateway: Gateway,
    request: BatchRequest,
    inventory: Inventory,
    samples: Sequence[Content],
    earlier: Plan | None,
    feedback: Sequence[str],
) -> Plan:
    """Columns that the person named are kept by code, until their own feedback asks for others."""
    names = () if feedback else request.columns
    routes = earlier.routes if earlier else request.routes
    instruction = earlier.instruction if earlier else request.instruction

    def prompt_for(shown: Sequence[Content]) -> Prompt:
        texts = [questions.as_text(questions.within(each.passages, _TOKENS_A_SAMPLE)) for each in shown]
        return render(
            PROMPTS / "columns.j2",
            count=len(inventory.items),
            unit=UNITS[inventory.by],
            language=LANGUAGE_NAMES[request.language],
            instruction=instruction,
            names=names,
            routes=routes,
            samples=[{"name": each.name, "text": text} for each, text in zip(shown, texts, strict=True)],
            earlier=msgspec.json.encode({"columns": earlier.columns, "guidance": earlier.guidance}).decode()
            if earlier
            else "",
            feedback=feedback,
        )

    def validate(reply: BaseModel) -> None:
        if not _columns(reply, names):
            raise ValueError("give at least one column, with a name")

    schema = _schema(names, bool(feedback))
    allowance = 1500 + 120 * len(earlier.columns if earlier else names)
    reply, _ = ask_about(
        gateway,
        "planner",
        samples,
        prompt_for,
        lambda _: schema,
        step="columns",
        output_tokens=allowance,
        validate=validate,
    )
    return Plan(instruction, _columns(reply, names), one_line(getattr(reply, "guidance", "")), routes)


def as_named(request: BatchRequest, earlier: Plan | None) -> Plan:
    """With no model the columns are the person's own, and only their edit can change them."""
    if earlier:
        raise RumboError(
            "needs_model",
            "Following feedback takes a model. Edit the plan instead, or choose a model with: rumbo setup",
            "Para atender un comentario hace falta un modelo. Edita el plan o elige un modelo con: rumbo setup",
        )
    return Plan(request.instruction, tuple(map(Column, request.columns)))


def _schema(names: Sequence[str], has_feedback: bool) -> type[BaseModel]:
    fields: dict[str, Any] = {f"column_{number}": _Described for number in range(1, len(names) + 1)}
    fields = fields or {"columns": clipped(list[_Proposed], MOST_COLUMNS)}
    return create_model("Columns", **fields, **({"guidance": clipped(str, 2000)} if has_feedback else {}))


def _columns(reply: BaseModel, names: Sequence[str]) -> tuple[Column, ...]:
    given = reply.model_dump()
    entries = [entry | {"name": name} for name, entry in zip(names, given.values(), strict=False)] or given["columns"]
    columns: dict[str, Column] = {}
    for entry in entries:
        choices, keywords = (
            tuple(dict.fromkeys(filter(None, map(one_line, entry[key])))) for key in ("choices", "keywords")
        )
        column = Column(one_line(entry["name"]), entry["kind"], one_line(entry["description"]), keywords=keywords)
        if column.name:  # A single choice would leave nothing to judge.
            is_choice = column.kind == "judged" and len(choices) > 1
            columns.setdefault(column.name.casefold(), replace(column, choices=choices if is_choice else ()))
    return tuple(columns.values())
