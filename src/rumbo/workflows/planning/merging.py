"""A three-way merge of two edits of one plan: one made step by step, and one made to its text."""

from dataclasses import replace
from typing import Any

from rumbo.errors import RumboError
from rumbo.workflows.planning.plan import Plan

_EDITABLE = ("goal", "reason", "kind", "owners", "days", "hours", "after", "not_before", "due", "at")

Changes = dict[str, dict[str, Any]]


def merged_edits(shown: Plan, by_steps: Plan, shown_as_text: Plan, by_text: Plan) -> Plan:
    """Each edit is compared with what it set out from, since text rounds and rewords. Constraints are the text's."""
    ours, theirs = _changes(shown, by_steps), _changes(shown_as_text, by_text)
    before = {step.id: step for step in shown.steps}
    steps = {step.id: step for step in (*by_text.steps, *by_steps.steps)}
    removed = before.keys() - (_fields(by_steps).keys() & _fields(by_text).keys())
    for id, step in (steps | before).items():
        one, other = ours.get(id, {}), theirs.get(id, {})
        is_lost = id in removed and (one.keys() | other.keys()) - {"after"}
        if is_lost or any(other.get(name, value) != value for name, value in one.items()):
            raise _conflict(f"“{step.goal}”", f"«{step.goal}»")
    order = [id for id in _order(shown, by_steps, by_text) if id not in removed]
    numbers = {id: number for number, id in enumerate(order, 1)}
    values = _fields(by_text) | _fields(by_steps)
    merged = []
    for id in order:
        fields = values[id] | theirs.get(id, {})
        fields["after"] = tuple(numbers[each] for each in fields["after"] if each in numbers)
        merged.append(replace(steps[id], **fields))
    return replace(by_text, steps=tuple(merged))


def _fields(plan: Plan) -> Changes:
    """By step id. `after` has ids too, since the two edits may number the steps differently."""
    ids = {number: step.id for number, step in plan.numbered()}
    return {
        step.id: {name: getattr(step, name) for name in _EDITABLE}
        | {"after": tuple(ids[number] for number in step.after if number in ids)}
        for step in plan.steps
    }


def _changes(before: Plan, after: Plan) -> Changes:
    old = _fields(before)
    return {
        id: {name: value for name, value in fields.items() if id not in old or old[id][name] != value}
        for id, fields in _fields(after).items()
    }


def _order(shown: Plan, *edits: Plan) -> list[str]:
    """That of the edit which moved steps, with the other's new steps after the ones that they follow there."""
    before, one, other = (list(_fields(plan)) for plan in (shown, *edits))
    shared = {*before} & {*one} & {*other}
    was, first, second = ([id for id in ids if id in shared] for ids in (before, one, other))
    if len({tuple(was), tuple(first), tuple(second)}) == 3:
        raise _conflict("The order", "El orden")
    order, rest = (other, one) if first == was else (one, other)
    for position, id in enumerate(rest):
        if id not in order:
            order.insert(order.index(rest[position - 1]) + 1 if position else 0, id)
    return order


def _conflict(en: str, es: str) -> RumboError:
    return RumboError(
        "bad_plan",
        f"{en} was changed one way in the steps and another in the text. Make them agree, or undo one of the two.",
        f"{es} se ha cambiado de una forma en los pasos y de otra en el texto. Iguálalos o deshaz uno de los dos.",
    )
