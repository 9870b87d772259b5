"""The grader: a model judges sentences against their evidence. It never sees one that code has rejected."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, create_model

from rumbo.messages import Message
from rumbo.models.gateway import Gateway
from rumbo.workflows.shared.prompts import Prompt, ask_about, one_of, render
from rumbo.workflows.shared.source import Source, by_document, numbered

Verdict = Literal["supported", "not_stated", "contradicted", "overstated"]

REASONS: dict[Verdict, Message] = {
    "supported": Message("The grader found it in the source.", "El revisor lo encontró en la fuente."),
    "not_stated": Message(
        "The grader found that the source does not say all of this.",
        "Según el revisor, la fuente no dice todo esto.",
    ),
    "contradicted": Message(
        "The grader found that the source says otherwise.", "Según el revisor, la fuente dice otra cosa."
    ),
    "overstated": Message(
        "The grader found it surer or broader than the source.",
        "Según el revisor, va más allá que la fuente.",
    ),
}

_PROMPT = Path(__file__).with_suffix(".j2")
_SENTENCES_A_CALL, _SENTENCES_IF_SMALL = 200, 20
_VERDICT = one_of("Verdict", get_args(Verdict))


@dataclass(frozen=True)
class Working:
    """A calculation in one line, with a {} for each of `sources`, which its inputs come from."""

    name: str
    text: str
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class GradingCase:
    """A sentence to judge. `role` says what its writer offers it as, if not as a fact.

    `calculations` are the names of those that it shows, and `workings` all that those rest on.
    """

    text: str
    evidence: tuple[Source, ...] = ()
    doubts: tuple[str, ...] = ()
    role: str = ""
    calculations: tuple[str, ...] = ()
    workings: tuple[Working, ...] = ()


@dataclass(frozen=True)
class GradingContext:
    """The report that the sentences stand in: what its reader said, and its text."""

    reader: tuple[str, ...]
    text: str
    today: str


@dataclass
class Grades:
    """A verdict for each case, and the grader's own words on each, which are empty if it is supported."""

    verdicts: list[Verdict] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class _Remark(BaseModel):
    id: str
    why: str


def judge(
    gateway: Gateway, cases: Sequence[GradingCase], *, step: str, setting: GradingContext | None = None
) -> Grades:
    """In as few calls as the model can take, made at once."""
    most = _SENTENCES_IF_SMALL if gateway.is_small("grader") else _SENTENCES_A_CALL
    size = ceil(len(cases) / ceil(len(cases) / most)) if cases else 1
    with ThreadPoolExecutor() as pool:
        parts = [
            pool.submit(copy_context().run, _judge_all, gateway, cases[start : start + size], step, setting)
            for start in range(0, len(cases), size)
        ]
    rulings = [ruling for part in parts for ruling in part.result()]
    return Grades([verdict for verdict, _ in rulings], [remark for _, remark in rulings])


def _judge_all(
    gateway: Gateway, cases: Sequence[GradingCase], step: str, setting: GradingContext | None
) -> list[tuple[Verdict, str]]:
    # As many characters as the window has tokens: about a quarter of it.
    report = setting.text[: gateway.room("grader", 0)] if setting else ""

    def prompt_for(some: Sequence[GradingCase]) -> Prompt:
        workings = dict.fromkeys(working for case in some for working in case.workings)
        cited = [source for case in some for source in case.evidence]
        ids = numbered([*cited, *(source for working in workings for source in working.sources)])
        return render(
            _PROMPT,
            documents=by_document(ids.items()),
            workings=[f"{each.name}: {each.text.format(*map(ids.get, each.sources))}" for each in workings],
            sentences=[(f"s{n}", case, [ids[source] for source in case.evidence]) for n, case in enumerate(some, 1)],
            setting=setting,
            report=report,
        )

    rulings: list[tuple[Verdict, str]] = []
    while rest := cases[len(rulings) :]:
        answer, shown = ask_about(
            gateway, "grader", rest, prompt_for, _schema, step=step, output_tokens=400 + 30 * len(rest)
        )
        reply = answer.model_dump()
        remarks = {each["id"]: " ".join(each["why"].split()) for each in reply["faults"]}
        for id in (f"s{number}" for number in range(1, len(shown) + 1)):
            rulings.append((reply[id], "" if reply[id] == "supported" else remarks.get(id, "")))
    return rulings


def _schema(cases: Sequence[GradingCase]) -> type[BaseModel]:
    verdicts: dict[str, Any] = {f"s{number}": _VERDICT for number in range(1, len(cases) + 1)}
    return create_model("Grade", faults=(list[_Remark], Field(default_factory=list)), **verdicts)
