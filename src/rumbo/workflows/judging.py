"""A model's judgement of sentences against their evidence. It settles doubts; it never sees a vetoed sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, create_model

from rumbo.messages import Message
from rumbo.models.gateway import Gateway
from rumbo.workflows.prompts import Prompt, ask_about, clipped, one_of, render
from rumbo.workflows.source import Source, by_document, numbered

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
_SENTENCES_A_CALL = 40
_VERDICT = one_of("Verdict", get_args(Verdict))


@dataclass(frozen=True)
class Case:
    """A sentence to judge. With no evidence, it is an inference from the others."""

    text: str
    evidence: tuple[Source, ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Review:
    """Asks, in the same call, whether the sentences make a complete section."""

    topic: str
    title: str
    purpose: str
    words: int
    language: str
    query_language: str


def lacks_schema() -> Any:
    """Things that a section lacks, each a `query` (first, so that searching can start) and its `question`."""
    lack: Any = create_model("Lack", query=clipped(str, 200), question=clipped(str, 300))
    return clipped(list[lack], 3)


@dataclass
class Judgement:
    verdicts: list[Verdict] = field(default_factory=list)
    complete: bool = True
    missing: list[dict[str, str]] = field(default_factory=list)


def judge(
    gateway: Gateway,
    cases: Sequence[Case],
    *,
    step: str,
    settled: Sequence[str] = (),
    review: Review | None = None,
    on_text: Callable[[str], None] | None = None,
) -> Judgement:
    """One call, or as many as the model's window needs. `settled` are checked sentences around the cases."""
    judgement = Judgement()
    while True:
        rest = cases[len(judgement.verdicts) :]
        passed = [case.text for case, verdict in zip(cases, judgement.verdicts, strict=False) if verdict == "supported"]
        reply, shown = _ask(gateway, rest, step, [*settled, *passed], review, on_text)
        judgement.verdicts += [reply[f"s{number}"] for number in range(1, shown + 1)]
        judgement.complete = reply.get("complete", True)
        judgement.missing = [] if judgement.complete else reply["missing"]
        if shown == len(rest):
            return judgement


def _ask(
    gateway: Gateway,
    rest: Sequence[Case],
    step: str,
    settled: Sequence[str],
    review: Review | None,
    on_text: Callable[[str], None] | None,
) -> tuple[dict[str, Any], int]:
    # As many characters as the window has tokens: about a quarter of it.
    context = "\n".join(settled)[-gateway.room("grader", 0) :]

    def review_for(cases: Sequence[Case]) -> Review | None:
        return review if len(cases) == len(rest) else None  # Only the last call has seen it all.

    def prompt_for(cases: Sequence[Case]) -> Prompt:
        ids = numbered(source for case in cases for source in case.evidence)
        needs_context = review_for(cases) or any(not case.evidence for case in cases)
        return render(
            _PROMPT,
            documents=by_document(ids.items()),
            sentences=[
                {
                    "id": f"s{n}",
                    "text": case.text,
                    "cites": [ids[s] for s in case.evidence],
                    "doubts": case.doubts,
                }
                for n, case in enumerate(cases, 1)
            ],
            settled=context if needs_context else "",
            review=review_for(cases),
        )

    def schema_for(cases: Sequence[Case]) -> type[BaseModel]:
        fields: dict[str, Any] = {f"s{n}": _VERDICT for n in range(1, len(cases) + 1)}
        if review_for(cases):
            fields = {"complete": bool, "missing": lacks_schema()} | fields  # First, so that searching can start.
        return create_model("Grade", **fields)

    batch = rest[:_SENTENCES_A_CALL]
    reply, shown = ask_about(
        gateway,
        "grader",
        batch,
        prompt_for,
        schema_for,
        step=step,
        output_tokens=300 + 15 * len(batch),
        on_text=on_text,
    )
    return reply.model_dump(), len(shown)
