"""Approval requests for a draft, a call or a plan: the text for the person, and the result for the model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from rumbo.messages import Message, one_line, say
from rumbo.operations.project.change_labels import LABELS, DateWording, differences
from rumbo.operations.project.results import ChangeInfo, Outcome
from rumbo.operations.runs.research import ResearchRun
from rumbo.operations.runs.results import Run
from rumbo.runs.spending import describe_range, describe_spending, limit_warning
from rumbo.tools.tool import Call, Json, Result
from rumbo.workflows.research.plan import LISTS, SMALL_MODEL

_CHANGES_SHOWN = 25
_NOT_IN_A_QUESTION = {"id", "role", "research", "kind", "evidence", "share", "verdict", "per", "meaning"}
_PLAN_LABELS = {name: LABELS[name] for name in ("days", "hours", "due", "not_before")} | {
    "after": Message("after step", "tras el paso"),
    "queries": Message("searches", "búsquedas"),
    "start": Message("starts", "empieza"),
    "finish": Message("ends", "termina"),
}


@dataclass(frozen=True)
class ApprovalRequest:
    """`about` is "draft:ID", "call:ID" or "plan:ID:VERSION". `pending` is the result while nobody answers."""

    about: str
    message: str
    pending: Result


def about_draft(preview: Outcome, reasons: Sequence[str], shown: Result) -> ApprovalRequest:
    rest = len(preview.changes) - _CHANGES_SHOWN
    lines = [_change_line(each) for each in preview.changes[:_CHANGES_SHOWN]]
    if rest > 0:
        lines.append(say(f"… and {rest} more", f"… y {rest} más") + f": rumbo preview show {preview.id}")
    warnings = [one_line(each["message"]) for each in shown.data.get("warnings", [])]
    message = _paragraphs([say("Apply these changes?", "¿Aplicar estos cambios?")], lines, warnings, reasons)
    return _question(f"draft:{preview.id}", message, replace(shown, data=shown.data | {"applied": False}), reasons)


def about_call(call: Call, run: str, reasons: Sequence[str]) -> ApprovalRequest:
    message = _paragraphs([say("Allow this?", "¿Lo permites?")], [str(call)], reasons)
    return _question(f"call:{run}", message, Result({}), reasons)


def about_plan(run: Run, shown: Result) -> ApprovalRequest:
    """The whole plan is shown, since approving it also approves the searches in it."""
    estimate = run.estimate
    price = [f"{run.model}: {describe_spending(estimate.calls, estimate.tokens, estimate.usd)}"] if run.model else []
    notes = [describe_range(estimate), limit_warning(run.kind, estimate, run.limits)] if run.model else []
    price += map(str, filter(None, [*notes, isinstance(run, ResearchRun) and run.small_model and SMALL_MODEL]))
    title = say(f"Approve this plan for “{run.topic}”?", f"¿Apruebas este plan para «{run.topic}»?")
    unreadable = [f"! {one_line(each.text)}" for each in run.unreadable[:_CHANGES_SHOWN]]
    if rest := len(run.unreadable[_CHANGES_SHOWN:]):
        unreadable.append(say(f"… and {rest} more", f"… y {rest} más"))
    message = _paragraphs([title], _outline(msgspec.json.decode(msgspec.json.encode(run.plan))), unreadable, price)
    return _question(f"plan:{run.run}:{run.version}", message, shown, [])


def left_unanswered(about: str) -> Result:
    return Result(_waiting(about, []))


def _question(about: str, message: str, shown: Result, reasons: Sequence[str]) -> ApprovalRequest:
    return ApprovalRequest(about, message, replace(shown, data=shown.data | _waiting(about, reasons)))


def _waiting(about: str, reasons: Sequence[str]) -> Json:
    kind, id, *_ = f"{about}:".split(":")
    key, command = ("id", f"rumbo confirm {id}") if kind == "draft" else ("run", f"rumbo runs approve {id}")
    next_ = say(
        f"Not done yet: only the person can approve it. Ask them to run “{command}”, or to open Rumbo's web app.",
        f"Aún no está hecho: solo la persona puede aprobarlo. Pídele que ejecute «{command}» o abra la web de Rumbo.",
    )
    return {key: id, "status": "awaiting_approval", "next": next_} | ({"reasons": list(reasons)} if reasons else {})


def _change_line(change: ChangeInfo) -> str:
    details = [
        f"{each.label}: " + f"{each.before} → " * (each.before is not None) + each.after
        for each in differences(change, DateWording(), with_titles=True)
    ]
    mark = {"added": "+", "changed": "~", "removed": "−"}[change.action]
    named = f"{mark} {change.id} {change.name}"
    return one_line(f"{named} ({'; '.join(details)})" if details else named)


def _outline(item: Json, number: str = "") -> Iterator[str]:
    """Any kind's plan: an item on a line, and the items that it holds beneath."""
    if "message" in item:
        yield f"! {one_line(item['message'])}"
        return
    said, inner = [], []
    for name, value in item.items():
        values = value if isinstance(value, list) else [value]
        if not value or name in _NOT_IN_A_QUESTION:
            continue
        if name in LISTS:
            inner += [f"{LISTS[name]}:", *(f"- {one_line(each)}" for each in values)]
        elif isinstance(values[0], dict):
            inner += [line for number, each in enumerate(values, 1) for line in _outline(each, f"{number}. ")]
        else:
            label = _PLAN_LABELS.get(name)
            said.append(f"{label}: " * bool(label) + "; ".join(map(str, values)))
    if said:
        yield number + one_line(" · ".join(said))
    yield from inner


def _paragraphs(*groups: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map("\n".join, groups)))
