"""Research as a job for the plan → approve → fan out → synthesise graph."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec
from langgraph.graph import StateGraph

from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate, Json
from rumbo.workflows.research.author import Author, Revision
from rumbo.workflows.research.corpus import Corpus
from rumbo.workflows.research.edition import Edition, editions_of, small_model_in, unreadable_in
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.quoting.brief import Brief
from rumbo.workflows.research.refresh import as_next_version
from rumbo.workflows.research.request import ResearchRequest
from rumbo.workflows.shared.fan_out import approved_fan_out


@contextmanager
def research_workflow(context: RunContext) -> Iterator[StateGraph[Any]]:
    with ExitStack() as resources:
        yield approved_fan_out(Research(context, resources))


class Research:
    """On a later lap the plan comes from the last edition, and untouched work is carried over."""

    def __init__(self, context: RunContext, resources: ExitStack) -> None:
        record = context.record
        self._context = context
        self._feedback = (record.errand or {}).get("feedback")
        editions = [each for each in editions_of(context.db, record.id) if each.lap < record.lap]
        self._last = editions[-1] if editions else None
        self._reading = self._last.reading if self._last and self._feedback else record.lap
        request = msgspec.convert(record.request, ResearchRequest)
        self._corpus = Corpus(context, request, self._reading, resources)
        self._revisions = context.artifacts("revision", Revision)
        self._author: Author
        if context.gateway:
            from rumbo.workflows.research.writing.author import ModelAuthor

            self._author = ModelAuthor(context, request, self._corpus, editions)
        else:
            self._author = Brief(context, request, self._corpus, self._last)

    def survey(self) -> None:
        if not self._last:
            self._begin(Message("looking at the sources", "examinando las fuentes"))
            self._author.survey()

    def plan(self, earlier: Json | None, feedback: list[str]) -> tuple[Json, Estimate]:
        self._begin(Message("planning", "planificando"), *feedback[-1:])
        if self._last:
            plan, estimate = self._replan(self._last), self._context.record.estimate or Estimate()
        else:
            plan, estimate = self._author.plan(msgspec.convert(earlier, Plan | None), feedback)
        unreadable_in(self._context.db, self._context.record.id).put({"latest": self._corpus.unreadable()})
        if gateway := self._context.gateway:
            small_model_in(self._context.db, self._context.record.id).put({"latest": gateway.is_small("writer")})
        titles = [section.title for section in plan.sections]
        self._context.note("plan", "Plan", Message("ready", "listo"), titles)
        return msgspec.to_builtins(plan), estimate

    def ready(self, plan: Json) -> list[str]:
        return self._author.ready(msgspec.convert(plan, Plan))

    def work(self, plan: Json, item: str) -> None:
        whole = msgspec.convert(plan, Plan)
        self._author.work(whole, whole.section(item), self._revision(whole))

    def synthesise(self, plan: Json) -> None:
        whole, lap = msgspec.convert(plan, Plan), self._context.record.lap
        revision = self._revision(whole)
        report = self._author.report(whole, revision)
        if self._last:
            report = as_next_version(report, self._last.report, revision.reasons)
        self._context.artifacts("edition", Edition).put({str(lap): Edition(report, whole, lap, self._reading)})
        self._context.note("report", say("Report", "Informe"), Message("compiled", "compilado"))

    def _replan(self, last: Edition) -> Plan:
        revision = self._author.revise(self._feedback) if self._feedback else self._author.refresh()
        if self._feedback and revision.plan == last.plan and not revision.instructions:
            raise _touches_nothing(self._feedback)
        self._revisions.put({str(self._context.record.lap): revision})
        self._author.carry_over(revision)
        return revision.plan

    def _revision(self, plan: Plan) -> Revision:
        return self._revisions.get(str(self._context.record.lap)) or Revision(plan)

    def _begin(self, stage: Message, *details: str) -> None:
        self._context.begin("plan", "Plan", stage, details)


def _touches_nothing(feedback: str) -> RumboError:
    return RumboError(
        "nothing_to_revise",
        f"“{feedback}” touches no section, so the report is unchanged. Name the section and what should change.",
        f"«{feedback}» no afecta a ninguna sección, y el informe no cambia. Indica la sección y qué debe cambiar.",
    )
