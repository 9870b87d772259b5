"""A person's own plan, or their edit of one, from a file or a mapping."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import msgspec

from rumbo.messages import Message
from rumbo.workflows.plan_files import converted, plan_in, read_plan_file
from rumbo.workflows.planning.constraints import constraints_in, merged
from rumbo.workflows.planning.matching import identified
from rumbo.workflows.planning.merging import merged_edits
from rumbo.workflows.planning.outline import Outline, read_outline
from rumbo.workflows.planning.plan import OWN_REASON, Constraint, Finding, Plan, Step, StepKind
from rumbo.workflows.planning.reader import Reader
from rumbo.workflows.planning.steps import check_count, checked_steps
from rumbo.workflows.planning.wording import plan_as_text

Typed = str | Path | Sequence[str] | dict[str, Any]
"""A file's path; its lines; or a mapping with "steps" and perhaps "constraints", or with the "text" of a list."""


@dataclass(frozen=True)
class _GivenStep:
    goal: str
    reason: str | None = None
    id: str = ""
    kind: StepKind = "task"
    owner: str | None = None
    owners: tuple[str, ...] = ()
    days: float | None = None
    hours: float | None = None
    after: tuple[int, ...] | None = None
    not_before: date | None = None
    due: date | None = None
    at: datetime | None = None


@dataclass(frozen=True)
class _GivenConstraint:
    text: str = ""
    meaning: str = ""


@dataclass(frozen=True)
class _Given:
    steps: tuple[str | _GivenStep, ...]
    constraints: tuple[str | _GivenConstraint, ...] | None = None


def outline_of(typed: Typed, reader: Reader, known: Sequence[Constraint] = ()) -> Outline:
    left_out: list[Message] = []
    value = read_plan_file(Path(typed), left_out) if isinstance(typed, str | Path) else msgspec.to_builtins(typed)
    value = {"text": value} if isinstance(value, str) else plan_in(value, "steps")
    if isinstance(value.get("text"), str) and "steps" not in value:
        outline = read_outline(value["text"], reader, known)
        return replace(outline, unread=(*outline.unread, *(Finding("unread", (), str(each)) for each in left_out)))
    given: _Given = converted(value, _Given, strict=False)
    if all(isinstance(each, str) for each in given.steps):
        outline = read_outline("\n".join(map(str, given.steps)), reader, known)
    else:
        check_count(len(given.steps))
        outline = Outline(checked_steps([_step(number, each, reader) for number, each in enumerate(given.steps, 1)]))
    if given.constraints is None:
        return outline
    by_meaning, goals = {each.meaning: [each] for each in known}, [step.goal for step in outline.steps]
    texts = (each if isinstance(each, str) else each.meaning or each.text for each in given.constraints)
    read = (each for text in texts for each in by_meaning.get(text) or constraints_in(text, reader, goals))
    return replace(outline, constraints=tuple(read), has_constraints_part=True)


def edited_plan(typed: Typed, shown: Plan, reader: Reader) -> Plan:
    """Yet to be reviewed. Steps keep their evidence; with no part for constraints, those shown stand.

    Given both "steps" and "text", it takes what each of them changes.
    """
    if isinstance(typed, dict) and isinstance(typed.get("text"), str) and "steps" in typed:
        edits = ({"steps": typed["steps"]}, {"text": plan_as_text(shown)}, {"text": typed["text"]})
        return merged_edits(shown, *(edited_plan(each, shown, reader) for each in edits))
    outline = outline_of(typed, reader, shown.constraints)
    evidence = {step.id: step.evidence for step in shown.steps}
    steps = tuple(replace(each, evidence=evidence.get(each.id, ())) for each in identified(outline.steps, shown.steps))
    kept = () if outline.has_constraints_part else shown.constraints
    return Plan(steps=steps, constraints=merged(kept, outline.constraints, reader.language), unchecked=outline.unread)


def _step(number: int, given: str | _GivenStep, reader: Reader) -> Step:
    given = _GivenStep(given) if isinstance(given, str) else given
    fields: dict[str, Any] = asdict(given) | {
        "reason": OWN_REASON.in_(reader.language) if given.reason is None else given.reason,
        "owners": tuple(filter(None, (given.owner, *given.owners))),
        "after": (number - 1,)[: number - 1] if given.after is None else given.after,
        "at": given.at and (given.at if given.at.tzinfo else given.at.replace(tzinfo=reader.now.tzinfo)),
    }
    del fields["owner"]
    return Step(**fields)
