"""Plan → approve → fan out → synthesise, for any job that splits into items. `rumbo graph research` draws it."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import msgspec
from langgraph.graph import StateGraph
from langgraph.types import interrupt

from rumbo.errors import RumboError
from rumbo.runs.record import Answer, Estimate, Json, StopReason
from rumbo.workflows.patterns import chain, orchestrate, refine
from rumbo.workflows.patterns.builders import AT_ONCE


class Job(Protocol):
    """Plans are plain JSON. Results are the job's to keep, so it knows which items are done."""

    def survey(self) -> None:
        """Looks at the material, before any plan."""

    def plan(self, earlier: Json | None, feedback: list[str]) -> tuple[Json, Estimate]:
        """A plan and its price. `feedback` is all that the person has said, oldest first."""

    def ready(self, plan: Json) -> list[str]:
        """The ids of the items that can be worked on now, in parallel. Empty when all are done."""

    def work(self, plan: Json, item: str) -> None:
        """Does one item. A RumboError leaves it for when the run resumes; the others go on."""

    def synthesise(self, plan: Json) -> None:
        """Makes one result from all the items."""


@dataclass(frozen=True)
class FanOutState:
    """`remark` is feedback still to be followed, and `refusal` why the last could not be."""

    plan: Json | None = None
    estimate: Estimate | None = None
    feedback: tuple[str, ...] = ()
    remark: str | None = None
    refusal: StopReason | None = None


def approved_fan_out(job: Job, at_once: int = AT_ONCE) -> StateGraph[Any]:
    steps = _Steps(job)
    return chain(
        steps.survey,
        refine(chain(steps.plan, steps.approve), until=approved, rounds=None),
        orchestrate(
            steps.dispatch, steps.work, steps.synthesise, at_once=at_once, in_waves=True, on_failure=_wait_for_resume
        ),
    ).graph(FanOutState)


def approved(proposal: FanOutState) -> bool:
    return not proposal.remark


def _wait_for_resume(error: RumboError) -> None:
    interrupt({"halt": msgspec.to_builtins(StopReason.of(error))})


@dataclass(frozen=True)
class _Steps:
    job: Job

    def survey(self, proposal: FanOutState) -> FanOutState:
        self.job.survey()
        return proposal

    def plan(self, proposal: FanOutState) -> FanOutState:
        feedback = (*proposal.feedback, proposal.remark) if proposal.remark else proposal.feedback
        try:
            plan, estimate = self.job.plan(proposal.plan, list(feedback))
        except RumboError as error:
            if not proposal.remark or StopReason.of(error).is_temporary:
                raise
            return replace(proposal, refusal=StopReason.of(error))  # The earlier plan stands.
        return FanOutState(plan, estimate, feedback)

    def approve(self, proposal: FanOutState) -> FanOutState:
        question = {"plan": proposal.plan, "estimate": proposal.estimate, "refusal": proposal.refusal}
        answer = msgspec.convert(interrupt(msgspec.to_builtins(question)), Answer)
        return replace(proposal, remark=answer.feedback, plan=answer.plan or proposal.plan)

    def dispatch(self, proposal: FanOutState) -> list[str]:
        return self.job.ready(proposal.plan or {})

    def work(self, proposal: FanOutState, item: str) -> None:
        self.job.work(proposal.plan or {}, item)

    def synthesise(self, proposal: FanOutState, results: list[None]) -> FanOutState:
        self.job.synthesise(proposal.plan or {})
        return proposal
