"""Outlines and edited plans, as people write them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import category

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.messages import say
from rumbo.paths import typed_path
from rumbo.workflows.research.plan import MOST_SECTIONS, Plan, PlannedSection, make_plan, titled

_LARGEST_FILE = 20_000_000
_LONGEST_TITLE = 300
_LIST_MARK = re.compile(r"^(?:(?:#{1,6}|[-*+•–]|\d{1,2}(?:\.\d{1,2})*(?:\.-|[.)]))\s+)+")


@dataclass(frozen=True)
class _Edit:
    title: str
    id: str = ""
    description: str | None = None
    research: bool | None = None
    queries: tuple[str, ...] | None = None


def read_outline(path: str | Path) -> tuple[str, ...]:
    return outline_from(_read(Path(path)).splitlines())


def outline_from(lines: Iterable[str]) -> tuple[str, ...]:
    """One title a line, less blank lines, rules, bullets and numbering."""
    titles = [_LIST_MARK.sub("", " ".join(line.split())) for line in lines]
    return _checked(tuple(title for title in titles if any(map(str.isalnum, title))))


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
    return "\n".join([advice, msgspec.toml.encode({"title": plan.title}).decode(), *parts])


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise bad_plan(f"The plan is not valid TOML: {error}.", f"El plan no es TOML válido: {error}.") from None


def edited_plan(edit: str | Path | Plan | dict[str, Any], shown: Plan, topic: str) -> Plan:
    """A person's edit of the plan shown: JSON or TOML, or an outline. What it omits stays as shown."""
    value = parse_plan_file(Path(edit)) if isinstance(edit, str | Path) else msgspec.to_builtins(edit)
    value = value.get("plan", value) if isinstance(value, dict) else {"sections": value}
    try:
        entries = msgspec.convert(value, dict[str, Any]).get("sections", [])
        entries = [{"title": each} if isinstance(each, str) else each for each in msgspec.convert(entries, list)]
        edits = msgspec.convert(entries, list[_Edit], strict=False)
        title = msgspec.convert(value.get("title") or shown.title, str)
    except msgspec.ValidationError as error:
        raise bad_plan(f"The plan is not valid: {error}.", f"El plan no es válido: {error}.") from None
    _checked(tuple(each.title.strip() for each in edits))
    unclaimed = list(shown.sections)
    sections = [_apply(each, unclaimed, topic) for each in edits]
    return make_plan(title, sections, used_ids=[section.id for section in shown.sections])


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


def parse_plan_file(path: Path) -> Any:
    text = _read(path)
    if path.suffix.lower() == ".toml":
        return read_toml(text)
    try:
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            return msgspec.json.decode(text)
    except (ValueError, RecursionError) as error:
        raise bad_plan(f"Cannot read {path}: {error}.", f"No se puede leer {path}: {error}.") from None
    return list(outline_from(text.splitlines()))


def _read(path: Path) -> str:
    from rumbo.files.decoding import decode

    try:
        with typed_path(path).open("rb") as file:
            return decode(file.read(_LARGEST_FILE), None)
    except OSError as error:
        cause = cause_of(error)
        raise bad_plan(f"Cannot read {path}: {cause.en}.", f"No se puede leer {path}: {cause.es}.") from None


def _checked(titles: tuple[str, ...]) -> tuple[str, ...]:
    if not 0 < len(titles) <= MOST_SECTIONS:
        raise bad_plan(
            f"A plan or outline needs from 1 to {MOST_SECTIONS} sections, and this one has {len(titles)}.",
            f"Un plan o índice necesita entre 1 y {MOST_SECTIONS} secciones, y este tiene {len(titles)}.",
        )
    for number, title in enumerate(titles, 1):
        if not 0 < len(title) <= _LONGEST_TITLE or any(category(each) in ("Cc", "Cs") for each in title):
            raise bad_plan(
                f"Section {number} needs a title: plain text of at most {_LONGEST_TITLE} characters.",
                f"La sección {number} necesita un título: texto simple de {_LONGEST_TITLE} caracteres como mucho.",
            )
    return titles


def bad_plan(en: str, es: str) -> RumboError:
    return RumboError("bad_plan", en, es)
