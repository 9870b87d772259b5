"""The model's part in planning: steps with their reasons, and never a date."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model

from rumbo.language.decimals import decimal_text
from rumbo.language.words import words
from rumbo.messages import one_line
from rumbo.project.records import Evidence, Person
from rumbo.project.workdays import OwnDays
from rumbo.workflows.planning.desk import Desk
from rumbo.workflows.planning.matching import identified
from rumbo.workflows.planning.plan import FEWEST_STEPS, MOST_STEPS, Constraint, Plan, Step
from rumbo.workflows.planning.reader import Reader
from rumbo.workflows.planning.steps import tidied
from rumbo.workflows.prompts import Prompt, ask_about, clipped

_MOST_PEOPLE = 60
_MOST_FINDINGS, _FEW_FINDINGS = 80, 8
_FEW_STEPS = 8
_TOKENS_A_STEP = 220
_LONGEST_STEP = 1000
_LONGEST_MEETING = 8
_UNKNOWN = {"kind": "task", "owners": [], "length": 0, "unit": "days", "after": [], "evidence": []}
_DAYS = {"days": 1, "weeks": 5}


def draft_steps(desk: Desk, reader: Reader, plan: Plan, feedback: Sequence[str], objections: Sequence[str]) -> Plan:
    """New steps for the plan, which has its constraints, and the earlier steps if there are any."""
    named = {word for name in plan.people for word in words(name)}
    people = sorted(reader.people, key=lambda name: named.isdisjoint(words(name)))[:_MOST_PEOPLE]
    ids = _findings(desk, plan)
    advice = desk.findings.recommendation if desk.findings else []
    most = max(_FEW_STEPS, min(len(plan.steps) + 2, MOST_STEPS)) if desk.is_small else MOST_STEPS

    def prompt_for(shown: Sequence[Evidence]) -> Prompt:
        return desk.prompt(
            "plan",
            most=most,
            people=people,
            findings=[{"id": ids[each], "text": each.text, "recommends": each in advice} for each in shown],
            constraints=[_as_told(each, plan, reader) for each in plan.constraints],
            earlier=[_as_shown(number, step, {each: ids[each] for each in shown}) for number, step in plan.numbered()],
            feedback=feedback,
            objections=objections,
        )

    reply, _ = ask_about(
        desk.gateway,
        "planner",
        list(ids),
        prompt_for,
        lambda shown: _schema(people, [ids[each] for each in shown], most),
        step="plan",
        output_tokens=most * _TOKENS_A_STEP,
    )
    by_id = {id_: each for each, id_ in ids.items()}
    steps = [_step(number, each, by_id) for number, each in enumerate(reply.model_dump()["steps"], 1)]
    stated = {step.id: {"not_before": step.not_before, "due": step.due, "at": step.at} for step in plan.steps}
    dated: list[Any] = [(step, stated.get(step.id, {})) for step in identified(steps, plan.steps)]
    return Plan(
        steps=tuple(tidied(replace(step, **dates)) for step, dates in dated),
        constraints=plan.constraints,
        unchecked=tuple(each for each in plan.unchecked if each.code == "overridden"),
    )


def _findings(desk: Desk, plan: Plan) -> dict[Evidence, str]:
    """Those already linked come first, then the recommendation, then those nearest to the goal."""
    if desk.findings is None:
        return {}
    linked = [each for step in plan.steps for each in step.evidence]
    ranked = [each for _, each in desk.findings.ranked(desk.request.goal)]
    most = _FEW_FINDINGS if desk.is_small else _MOST_FINDINGS
    chosen = list(dict.fromkeys([*linked, *desk.findings.recommendation[: most // 2], *ranked]))[:most]
    # An id means the same in every round.
    numbers = {each: number for number, each in enumerate(dict.fromkeys([*desk.findings.sentences, *linked]), 1)}
    return {each: f"F{numbers[each]}" for each in chosen}


def _as_told(constraint: Constraint, plan: Plan, reader: Reader) -> str:
    """A deadline comes with its working days counted, so that the model need not."""
    if constraint.kind != "deadline" or constraint.day is None:
        return constraint.meaning
    starts = (each.day for each in plan.constraints if each.kind == "start" and each.day and not each.work)
    first, office = max([reader.now.date(), *starts]), OwnDays(Person(id="", name="", zone="UTC"), reader.country)

    def working_days_to(last: date) -> int:
        return sum(bool(office[first + timedelta(step)]) for step in range((last - first).days + 1))

    finishes = [
        step.finish for n, step in plan.numbered() if step.finish and (n in constraint.steps or not constraint.work)
    ]
    taken = f"; the plan so far takes {working_days_to(max(finishes))}" if finishes else ""
    return f"{constraint.meaning} ({working_days_to(constraint.day)} working days from the start{taken})"


def _as_shown(number: int, step: Step, ids: Mapping[Evidence, str]) -> str:
    length = decimal_text(step.hours or step.days or 0, "en") + (" hours" if step.hours else " days")
    parts = {
        "kind": step.kind,
        "owners": ", ".join(step.owners),
        "length": length,
        "after": ", ".join(map(str, step.after)),
        "evidence": ", ".join(ids[each] for each in step.evidence if each in ids),
        "reason": step.reason,
    }
    return f"{number}. {step.goal} | " + " | ".join(f"{name}: {value}" for name, value in parts.items() if value)


def _has_words(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("must not be empty")
    return one_line(text)


def _schema(people: Sequence[str], ids: Sequence[str], most: int) -> type[BaseModel]:
    def text(longest: int) -> Any:
        return Annotated[clipped(str, longest), Field(min_length=1), AfterValidator(_has_words)]

    def some_of(values: Sequence[str | int], count: int) -> Any:
        return clipped(list[Literal[tuple(values)]], count)  # type: ignore[misc]

    fields: dict[str, Any] = {"goal": text(160), "reason": text(400), "kind": Literal["task", "meeting", "milestone"]}
    if people:
        fields["owners"] = some_of(people, min(len(people), 12))
    fields["length"] = Annotated[float, AfterValidator(lambda length: length if 0 < length <= _LONGEST_STEP else 0)]
    fields["unit"] = Literal["days", "hours", "weeks"]
    fields["after"] = some_of(range(1, most + 1), most)
    if ids:
        fields["evidence"] = some_of(ids, 3)
    # Every field is asked for, but only the goal and the reason are worth another call.
    filled = BeforeValidator(lambda given: _UNKNOWN | given if isinstance(given, dict) else given)
    step: Any = Annotated[create_model("Step", **fields), filled]
    steps: Any = Annotated[list[step], Field(min_length=FEWEST_STEPS, max_length=most)]
    return create_model("Plan", steps=steps)


def _step(number: int, given: dict[str, Any], findings: Mapping[str, Evidence]) -> Step:
    length, unit = given["length"] or None, given["unit"]
    # What takes days is work, whatever it is called.
    is_long = length and length > {"hours": _LONGEST_MEETING, "days": 1, "weeks": 0}[unit]
    return Step(
        goal=given["goal"].rstrip("."),
        reason=given["reason"],
        kind="task" if is_long else given["kind"],
        owners=tuple(given.get("owners", ())),
        days=length * _DAYS[unit] if length and unit in _DAYS else None,
        hours=length if unit == "hours" else None,
        after=tuple(each for each in given["after"] if each != number),
        evidence=tuple(dict.fromkeys(findings[id_] for id_ in given.get("evidence", ()))),
    )
