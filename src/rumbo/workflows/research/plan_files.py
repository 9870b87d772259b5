"""A report's plan as a file to edit, and reading the edit back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from rumbo.messages import say
from rumbo.workflows.research.plan import LISTS, Plan, PlannedSection, make_plan, titled
from rumbo.workflows.shared.plan_files import (
    bad_plan,
    checked_titles,
    converted,
    plain_value,
    plan_in,
)

_LONGEST_LIST = 10_000


@dataclass(frozen=True)
class _Edit:
    title: str
    id: str = ""
    description: str | None = None
    research: bool | None = None
    queries: tuple[str, ...] | None = None


def plan_as_toml(plan: Plan) -> str:
    """The plan as a file to edit, which `edited_plan` reads back."""
    advice = say(
        "# Reorder, remove, add or reword sections; only `title` is needed.\n"
        "# A section with `research = false` is written last, from the others.\n",
        "# Reordena, quita, añade o cambia secciones; solo hace falta `title`.\n"
        "# Una sección con `research = false` se escribe al final, a partir de las demás.\n",
    )
    tables = [
        {"title": each.title, "description": each.description, "research": each.research}
        | ({"queries": each.queries} if each.research else {})
        for each in plan.sections
    ]
    parts = [f"[[sections]]\n{msgspec.toml.encode(table).decode()}" for table in tables]
    head = {"title": plan.title} | {name: lines for name in LISTS if (lines := getattr(plan, name))}
    return "\n".join([advice, msgspec.toml.encode(head).decode(), *parts])


def edited_plan(edit: str | Path | Plan | dict[str, Any], shown: Plan, topic: str) -> Plan:
    """A person's edit of the plan shown: JSON or TOML, or an outline. What it omits stays as shown."""
    value = plan_in(plain_value(edit), "sections")
    entries = [
        {"title": each} if isinstance(each, str) else each for each in converted(value.get("sections", []), list)
    ]
    edits = converted(entries, list[_Edit], strict=False)
    title = converted(value.get("title") or shown.title, str)
    checked_titles(tuple(each.title.strip() for each in edits))
    unclaimed = list(shown.sections)
    sections = [_apply(each, unclaimed, topic) for each in edits]
    lists: dict[str, Any] = {name: _lines(value.get(name, getattr(shown, name))) for name in LISTS}
    return replace(make_plan(title, sections, used_ids=[section.id for section in shown.sections]), **lists)


def _lines(given: Any) -> tuple[str, ...]:
    lines = tuple(filter(None, (" ".join(line.split()) for line in converted(given, tuple[str, ...]))))
    if sum(map(len, lines)) > _LONGEST_LIST:
        raise bad_plan(
            f"A plan's points, facts and assumptions may each have {_LONGEST_LIST} characters at most.",
            f"Los puntos, los datos y los supuestos de un plan admiten {_LONGEST_LIST} caracteres cada uno.",
        )
    return lines


def _apply(edit: _Edit, unclaimed: list[PlannedSection], topic: str) -> PlannedSection:
    title = " ".join(edit.title.split())
    namesakes = sorted((each for each in unclaimed if each.title == title), key=lambda each: each.id != edit.id)
    if namesakes:
        unclaimed.remove(namesakes[0])
    base = namesakes[0] if namesakes else titled(title, queries=[f"{title} {topic}"])
    research = base.research if edit.research is None else edit.research
    queries = base.queries if edit.queries is None else tuple(filter(None, map(str.strip, edit.queries)))
    return replace(
        base,
        description=base.description if edit.description is None else edit.description,
        research=research,
        queries=queries if research else (),
    )
