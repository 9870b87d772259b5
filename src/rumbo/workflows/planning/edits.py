"""A person's own plan, or their edit of one, from a file or a mapping."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import msgspec

from rumbo.errors import cause_of
from rumbo.files.refusals import MAX_FILE_BYTES, RefusedError
from rumbo.paths import typed_path
from rumbo.workflows.planning.constraints import constraints_in, merged
from rumbo.workflows.planning.matching import identified
from rumbo.workflows.planning.outline import Outline, read_outline
from rumbo.workflows.planning.plan import OWN_REASON, Constraint, Plan, Step, StepKind, bad_plan
from rumbo.workflows.planning.reader import Reader
from rumbo.workflows.planning.steps import check_count, checked_steps

Typed = str | Path | Sequence[str] | dict[str, Any]
"""A file's path; its lines; or a mapping with "steps" and perhaps "constraints", or with the "text" of a list."""

_LONGEST_TEXT = 5_000_000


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
    value = _parsed(Path(typed)) if isinstance(typed, str | Path) else msgspec.to_builtins(typed)
    value = value.get("plan", value) if isinstance(value, dict) else {"steps": value}
    if isinstance(value, dict) and isinstance(value.get("text"), str) and "steps" not in value:
        return read_outline(value["text"], reader, known)
    try:
        given = msgspec.convert(value, _Given, strict=False)
    except msgspec.ValidationError as error:
        raise bad_plan(f"The plan is not valid: {error}.", f"El plan no es válido: {error}.") from None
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
    """Yet to be reviewed. Steps keep their evidence; with no part for constraints, those shown stand."""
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


def _parsed(path: Path) -> Any:
    from rumbo.files.decoding import decode

    try:
        with typed_path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith((b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")):
            from rumbo.workflows.planning.outline_document import outline_text

            return {"text": outline_text(data, path.name)}
        text = decode(data[:_LONGEST_TEXT], None).lstrip("\ufeff")
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        return msgspec.json.decode(text) if is_json else {"text": text}
    except RefusedError as error:
        raise error.named(str(path)) from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = cause_of(error)
        raise bad_plan(f"Cannot read {path}: {cause.en}.", f"No se puede leer {path}: {cause.es}.") from None
