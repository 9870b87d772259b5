"""Research as a job for the plan → approve → fan out → synthesise graph."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import msgspec
from langgraph.graph import StateGraph

from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate, Json
from rumbo.workflows.fan_out import approved_fan_out
from rumbo.workflows.research import refreshing
from rumbo.workflows.research.author import Author, Commission, Revision
from rumbo.workflows.research.compiling import compile_report
from rumbo.workflows.research.draft import Basis, Draft
from rumbo.workflows.research.edition import Edition, editions_of, unreadable_in
from rumbo.workflows.research.nothing_found import nothing_found, nothing_passed
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.quoting.author import QuotingAuthor
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.section import finish_section, write_section
from rumbo.workflows.research.shelves import Shelves
from rumbo.workflows.research.steps import SectionSteps
from rumbo.workflows.research.web_access import Lead

_REWRITE_FAILED = Message(
    "The requested rewrite gave no sentence that passed the check, so the earlier text stands.",
    "La reescritura pedida no dio ninguna frase que pasara la comprobación, así que se mantiene el texto anterior.",
)


@contextmanager
def research_workflow(context: RunContext, ahead: Future[tuple[Lead, ...]] | None) -> Iterator[StateGraph[Any]]:
    with ExitStack() as resources:
        yield approved_fan_out(Research(context, resources, ahead))


class Research:
    """On a later lap the plan comes from the last edition, and untouched sections are carried over."""

    def __init__(self, context: RunContext, resources: ExitStack, ahead: Future[tuple[Lead, ...]] | None) -> None:
        record = context.record
        self._context = context
        self._request = msgspec.convert(record.request, Request)
        self._errand = record.errand or {}
        self._last = next((e for e in reversed(editions_of(context.db, record.id)) if e.lap < record.lap), None)
        self._reading = self._last.reading if self._last and "feedback" in self._errand else record.lap
        self._shelves = Shelves(context, self._request, self._reading, resources, ahead)
        self._drafts = context.notebook(f"draft/{record.lap}", Draft)
        self._pending = context.notebook(f"pending/{record.lap}", Draft)
        self._revisions = context.notebook("revision", Revision)
        self._quoter = QuotingAuthor(self._request, self._shelves)
        self._author = self._model_author() or self._quoter

    def survey(self) -> None:
        if not self._last:
            self._begin(Message("looking at the sources", "examinando las fuentes"))
            self._author.survey()

    def plan(self, earlier: Json | None, feedback: list[str]) -> tuple[Json, Estimate]:
        self._begin(Message("planning", "planificando"), *feedback[-1:])
        if self._last:
            plan, estimate = self._replan(self._last), self._context.record.estimate or Estimate()
        else:
            plan = self._author.plan(msgspec.convert(earlier, Plan | None), feedback)
            estimate = self._author.estimate(plan)
        unreadable_in(self._context.db, self._context.record.id).put({"latest": self._shelves.unreadable()})
        titles = [section.title for section in plan.sections]
        self._context.note("plan", "Plan", Message("ready", "listo"), titles)
        return msgspec.to_builtins(plan), estimate

    def ready(self, plan: Json) -> list[str]:
        whole, drafts = msgspec.convert(plan, Plan), self._drafts.all()
        findings = self._findings(whole)
        if unwritten := [section.id for section in whole.researched if section.id not in findings]:
            return unwritten
        basis = Basis.of(findings.values())
        current = {id for id, draft in drafts.items() if id in findings or draft.written_from.holds_in(basis)}
        has_findings = any(draft.cited for draft in findings.values())
        return [section.id for section in whole.sections if section.id not in current and has_findings]

    def work(self, plan: Json, item: str) -> None:
        commission = self._commission(msgspec.convert(plan, Plan), item)
        steps, pending = self._steps(commission), self._pending.get(item)
        draft = finish_section(steps, pending) if pending else write_section(steps)
        if draft.is_pending:
            self._pending.put({item: draft})
            return
        if commission.earlier and commission.section.research and not draft.cited:
            earlier = self._earlier_drafts()[item]
            draft = replace(earlier, faults=(*earlier.faults, _REWRITE_FAILED.in_(self._request.language)))
        self._drafts.put({item: draft})

    def synthesise(self, plan: Json) -> None:
        whole, drafts, lap = msgspec.convert(plan, Plan), self._drafts.all(), self._context.record.lap
        if not any(drafts[section.id].cited for section in whole.researched):
            if removed := [claim for draft in drafts.values() for claim in draft.claims]:
                raise nothing_passed(removed)
            tried = [query for each in drafts.values() for query in each.asked]
            shown = len({id for each in drafts.values() for id in each.seen}) if self._context.gateway else 0
            raise nothing_found(self._request, self._shelves, tried, shown)
        report = compile_report(self._context, self._request, self._shelves, whole, drafts, self._author.caveats())
        if self._last:
            report = refreshing.as_next_version(report, self._last.report, self._revision().reasons)
        self._context.notebook("edition", Edition).put({str(lap): Edition(report, whole, lap, self._reading)})
        self._context.note("report", say("Report", "Informe"), Message("compiled", "compilado"))

    def _replan(self, last: Edition) -> Plan:
        drafts = self._earlier_drafts()
        if feedback := self._errand.get("feedback"):
            revision = self._author.revise(last.plan, drafts, feedback)
            if revision.plan == last.plan and not revision.instructions:
                raise _touches_nothing(feedback)
        else:
            steps = {each.id: self._steps(Commission(last.plan, each)) for each in last.plan.researched}
            revision = refreshing.what_changed(last.plan, drafts, steps, self._author)
        researched = {section.id for section in revision.plan.researched}
        findings_change = researched != {each.id for each in last.plan.researched} or researched & {
            *revision.instructions
        }
        kept = [
            section.id
            for section in revision.plan.sections
            if section.id in drafts
            and section.id not in revision.instructions
            and (section.research or not findings_change)
        ]
        self._revisions.put({str(self._context.record.lap): revision})
        self._drafts.put({id: drafts[id] for id in kept})
        return revision.plan

    def _commission(self, plan: Plan, id: str) -> Commission:
        commission = Commission(plan, plan.section(id))
        if instruction := self._revision().instructions.get(id):
            earlier = self._earlier_drafts().get(id, Draft()).standing
            commission = replace(commission, instruction=instruction, earlier=tuple(each.text for each in earlier))
        return commission if commission.section.research else replace(commission, finished=self._findings(plan))

    def _findings(self, plan: Plan) -> dict[str, Draft]:
        """A pending version even once it is graded, so that a resumed run asks the same, unless it no longer holds."""
        ids = [section.id for section in plan.researched]
        findings = self._pending.some(ids)
        for id, done in self._drafts.some(ids).items():
            if id not in findings or not Basis.of([findings[id]]).holds_in(Basis.of([done])):
                findings[id] = done
        return {id: findings[id] for id in ids if id in findings}

    def _steps(self, commission: Commission) -> SectionSteps:
        queries = self._revision().queries.get(commission.section.id, ())
        return SectionSteps(
            self._context, self._request, self._shelves, self._author, self._quoter, commission, queries
        )

    def _revision(self) -> Revision:
        return self._revisions.get(str(self._context.record.lap)) or Revision(Plan(title="", sections=()))

    def _earlier_drafts(self) -> dict[str, Draft]:
        return self._context.notebook(f"draft/{self._last.lap}", Draft).all() if self._last else {}

    def _model_author(self) -> Author | None:
        if self._context.gateway is None:
            return None
        from rumbo.workflows.research.writing.author import ModelAuthor
        from rumbo.workflows.research.writing.desk import Desk

        return ModelAuthor(Desk(self._context, self._context.gateway, self._request, self._shelves))

    def _begin(self, stage: Message, *details: str) -> None:
        self._context.begin("plan", "Plan", stage, details)


def _touches_nothing(feedback: str) -> RumboError:
    return RumboError(
        "nothing_to_revise",
        f"“{feedback}” touches no section, so the report is unchanged. Name the section and what should change.",
        f"«{feedback}» no afecta a ninguna sección, y el informe no cambia. Indica la sección y qué debe cambiar.",
    )
