"""A report by a model: its planner, a reader for each section, one writer, and the history of earlier revisions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.fuzz import ratio

from rumbo.evidence.calculations import refreshed
from rumbo.evidence.provenance import Citation, base_inputs
from rumbo.messages import Message
from rumbo.models.errors import BadReply, PromptTooLong
from rumbo.report.structure import Report, Section, Sentence
from rumbo.runs.artifacts import Artifacts
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate
from rumbo.sources.passage import Passage
from rumbo.workflows.research.assembly import Contents, compile_report, with_disagreements
from rumbo.workflows.research.author import Revision, nothing_found, nothing_passed
from rumbo.workflows.research.corpus import Corpus, Searcher
from rumbo.workflows.research.edition import Edition
from rumbo.workflows.research.plan import Plan, PlannedSection
from rumbo.workflows.research.quoting.layout import Draft
from rumbo.workflows.research.refresh import compare_evidence
from rumbo.workflows.research.request import ResearchRequest
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.conversion import MISSING, OPENING, SectionBuilder, calculations_behind
from rumbo.workflows.research.writing.expected_calls import BudgetGuard, estimate
from rumbo.workflows.research.writing.planner import Planner
from rumbo.workflows.research.writing.reader import Finding, Findings, SectionReader, section_graph
from rumbo.workflows.research.writing.writer import Writer, WritingTask, report_graph

_REFITS = 3
_THE_SAME_PASSAGE = 60

_WRITER_FAILED = Message(
    "The model gave no usable text, so this only quotes the sources and may be incomplete.",
    "El modelo no dio un texto utilizable, así que esto solo cita las fuentes y puede estar incompleto.",
)
_GRADER_FAILED = Message(
    "The grader gave no usable verdict, so only what code could prove was kept.",
    "El revisor no dio un veredicto utilizable, así que solo queda lo que el código pudo probar.",
)
_REWRITE_FAILED = Message(
    "The requested rewrite gave no sentence that passed the check, so the earlier text stands.",
    "La reescritura pedida no dio ninguna frase que pasara la comprobación, así que se mantiene el texto anterior.",
)
_NOT_WRITTEN = Message("Nothing was written on this that passed the check.", "Nada sobre esto pasó la comprobación.")


@dataclass(frozen=True)
class History:
    """Only the laps that gave one of the `editions` count, and the present one."""

    run: RunContext
    editions: Sequence[Edition]

    def feedback(self) -> list[str]:
        laps = dict.fromkeys([*self._laps, str(self.run.record.lap)])
        return [remark for remarks in self._lines("feedback").some(laps).values() for remark in remarks]

    def keep_feedback(self, feedback: Sequence[str]) -> None:
        self._lines("feedback").put({str(self.run.record.lap): list(feedback)})

    def last_gaps(self) -> list[str]:
        """Those that the writer stated, which a revision may close."""
        return next(reversed(self._lines("gaps").some(self._laps).values()), [])

    def keep_gaps(self, gaps: Sequence[str]) -> None:
        self._lines("gaps").put({str(self.run.record.lap): list(gaps)})

    def findings_of(self, lap: int) -> Artifacts[Findings]:
        return self.run.artifacts(f"findings/{lap}", Findings)

    def last_findings(self) -> dict[str, Findings]:
        """A report that was stored as drafts, section by section, has their sentences for findings."""
        for edition in reversed(self.editions):
            if findings := self.findings_of(edition.lap).all():
                return findings
            if drafts := self.run.artifacts(f"draft/{edition.lap}", Draft).all():
                return {id: _as_findings(draft) for id, draft in drafts.items()}
        return {}

    @property
    def _laps(self) -> list[str]:
        return [str(each.lap) for each in self.editions]

    def _lines(self, kind: str) -> Artifacts[list[str]]:
        return self.run.artifacts(kind, list[str])


def _as_findings(draft: Draft) -> Findings:
    found = (Finding(each.text, tuple(quote.passage for quote in each.quotes)) for each in draft.standing)
    return Findings(
        found=tuple(each for each in found if each.passages),
        asked=draft.asked,
        queries=draft.asked,
        pages=draft.pages,
        known=(*draft.shown, *draft.considered),
    )


class ModelAuthor:
    def __init__(self, run: RunContext, request: ResearchRequest, corpus: Corpus, editions: Sequence[Edition]) -> None:
        assert run.gateway
        self._run, self._request, self._corpus = run, request, corpus
        self._history = History(run, editions)
        self._last = editions[-1] if editions else None
        self._context = ModelContext(run, run.gateway, request, corpus, self._history.feedback())
        self._planner = Planner(self._context)
        self._searcher = Searcher(run, request, corpus, self._planner.public_queries)
        self._findings = self._history.findings_of(run.record.lap)
        self._guards: dict[Plan, BudgetGuard] = {}

    def survey(self) -> None:
        self._planner.survey()

    def plan(self, earlier: Plan | None, feedback: Sequence[str]) -> tuple[Plan, Estimate]:
        plan = self._planner.plan(earlier, feedback)
        self._heed(feedback)
        return plan, estimate(self._context, plan)

    def revise(self, feedback: str) -> Revision:
        assert self._last
        revision = self._planner.revise(self._last.plan, self._last.report, feedback)
        self._heed([feedback])
        outdated = {each.id for each in self._last.report.sections if any(it.outdated for it in each.sentences)}
        due = {each.id: "Its figures have changed." for each in revision.plan.sections if each.id in outdated}
        return replace(revision, instructions=due | revision.instructions)

    def refresh(self) -> Revision:
        assert self._last
        plan, report, findings = self._last.plan, self._last.report, self._history.last_findings()
        reasons, instructions, queries = {}, {}, {}
        for section in plan.sections:
            found = findings.get(section.id, Findings())
            written = [each for each in report.sections if each.id == section.id]
            cited = [citation.passage for each in written for citation in _citations(each, report)]
            difference = compare_evidence(self._searcher, section, found.asked, found.known, cited)
            if reason := difference.reason:
                reasons[section.id] = reason
                instructions[section.id] = f"Bring it up to date. {reason.en}"
                queries[section.id] = found.asked if difference.new else ()
        return Revision(plan, instructions, queries, reasons)

    def carry_over(self, revision: Revision) -> None:
        earlier = self._history.last_findings()
        ids = [each.id for each in revision.plan.researched if not revision.queries.get(each.id)]
        self._findings.put({id: earlier[id] for id in ids if id in earlier})

    def ready(self, plan: Plan) -> list[str]:
        done = self._findings.all()
        return [section.id for section in plan.researched if section.id not in done]

    def work(self, plan: Plan, section: PlannedSection, revision: Revision) -> None:
        search = self._searcher.search(section, revision.queries.get(section.id, ()))
        instruction = revision.instructions.get(section.id, "")
        reader = SectionReader(self._context, self._guard(plan), plan, section, search, instruction)
        findings = section_graph()(reader).findings()
        if earlier := self._history.last_findings().get(section.id):
            findings = findings.after(earlier)
        count, plural = len(findings.found), "s" * (len(findings.found) != 1)
        outcome = Message(f"{count} finding{plural}", f"{count} hallazgo{plural}")
        self._run.note(section.id, section.title, outcome, [*findings.not_found, *findings.faults])
        self._findings.put({section.id: findings})

    def report(self, plan: Plan, revision: Revision) -> Report:
        findings = self._findings.some([each.id for each in plan.researched])
        queries = [query for each in findings.values() for query in each.queries]
        if self._last and plan == self._last.plan and not revision.instructions:
            return self._with_present_places(self._last.report)
        if not self._last and not any(each.found for each in findings.values()):
            shown = len({id for each in findings.values() for id in each.known})
            raise nothing_found(self._request, self._corpus, queries, shown)
        try:
            writer = self._written(self._assignment(plan, findings, revision))
        except BadReply:
            if self._last:
                raise
            return self._quoted(plan)
        return compile_report(self._run, self._request, self._corpus, self._contents(writer, plan, findings, queries))

    def _heed(self, feedback: Sequence[str]) -> None:
        self._history.keep_feedback(feedback)
        self._context = replace(self._context, feedback=self._history.feedback())

    def _guard(self, plan: Plan) -> BudgetGuard:
        return self._guards.setdefault(plan, BudgetGuard(self._context, plan))

    def _written(self, assignment: WritingTask, refits: int = _REFITS) -> Writer:
        try:
            return report_graph()(Writer(self._context, assignment, self._guard(assignment.plan)))
        except PromptTooLong:  # The window was smaller than believed, and the gateway now knows.
            if not refits:
                raise
            return self._written(assignment, refits - 1)

    def _assignment(self, plan: Plan, findings: Mapping[str, Findings], revision: Revision) -> WritingTask:
        if not self._last:
            return WritingTask(plan=plan, findings=findings)
        report, feedback = self._last.report, (self._run.record.errand or {}).get("feedback")
        changes = [f"The reader asks: {feedback}"] if feedback else []
        changes += [f"“{plan.section(id).title}”: {what}" for id, what in revision.instructions.items()]
        written = {each.id for each in report.sections if each.sentences}
        changes += [f"Write “{each.title}”." for each in plan.sections if each.id not in written]
        outdated = [each.text for each in _sentences(report) if each.outdated]
        changes += [f"A figure that this rests on has changed: {text}" for text in outdated]
        assignment = WritingTask(
            plan=plan,
            findings=findings,
            earlier=report,
            calculations=report.calculations,
            gaps=self._history.last_gaps(),
            moved={each.id: each for each in report.passages},
            changes=changes,
        )
        return assignment if feedback else self._up_to_date(assignment, report)

    def _up_to_date(self, assignment: WritingTask, report: Report) -> WritingTask:
        """With the sources as they are now, and the calculations redone on them."""
        corpus = self._corpus
        outcome = refreshed(report.calculations, corpus.passages_of)
        cited = {citation.passage for each in outcome.calculations for it in each.inputs for citation in it.citations}
        sources = {each.source for each in report.passages}
        corpus.keep(each for source in sources for each in corpus.passages_of(source) if each.id in cited)
        present = corpus.as_they_are_now(report.passages)
        moved = {each.id: present.get(each.id) or self._successor(each) for each in report.passages}
        now = {each.name: each for each in outcome.calculations}
        changes = [*assignment.changes, *(f"{name} is now {now[name].value:.8g}." for name in outcome.accepted)]
        changes += [f"{each.name} no longer holds. {each.reason}" for each in outcome.refused]
        stale = [each for each in _sentences(report) if any(it.passage not in present for it in each.citations)]
        changes += [f"The source of this has changed, or is gone if it is marked p0: {each.text}" for each in stale]
        found = corpus.stored([id for some in assignment.findings.values() for e in some.found for id in e.passages])
        still = corpus.as_they_are_now(list(found.values()))
        findings = {
            id: replace(some, found=tuple(each for each in some.found if {*each.passages} <= still.keys()))
            for id, some in assignment.findings.items()
        }
        self._findings.put(findings)
        return replace(assignment, findings=findings, calculations=outcome.calculations, moved=moved, changes=changes)

    def _successor(self, old: Passage) -> Passage | None:
        """The passage of the same document that is an edited form of this one. What cites it is checked again."""
        new = max(self._corpus.passages_of(old.source), key=lambda each: ratio(each.text, old.text), default=None)
        return new if new and ratio(new.text, old.text) >= _THE_SAME_PASSAGE else None

    def _contents(
        self, writer: Writer, plan: Plan, findings: Mapping[str, Findings], queries: Sequence[str]
    ) -> Contents:
        language = self._request.language
        publisher = SectionBuilder(writer.results, language)
        prose = [each for each in writer.paragraphs[OPENING] if each.kind != "table"]
        opening = publisher.section(OPENING, plan.title, prose).sentences
        sections = [
            replace(publisher.section(each.id, each.title, writer.paragraphs[each.id]), role=each.role)
            for each in plan.sections
        ]
        lost = {each.id for each in sections if not each.sentences} & self._restorable(writer).keys()
        sections = [replace(self._restorable(writer)[e.id], title=e.title) if e.id in lost else e for e in sections]
        missing = [each.text for each in publisher.section(MISSING, plan.title, writer.paragraphs[MISSING]).sentences]
        sentences = [*opening, *(each for section in sections for each in section.sentences)]
        if not any(each.citations or each.figures for each in sentences):
            if publisher.removed:
                raise nothing_passed(publisher.removed)
            raise nothing_found(self._request, self._corpus, queries, len(writer.sources.seen))
        self._history.keep_gaps(missing)
        faults = [*writer.faults, *[_GRADER_FAILED] * writer.grader_failed]
        gaps = [*missing, *(f"{each.title}: {_NOT_WRITTEN.in_(language)}" for each in sections if not each.sentences)]
        gaps += [f"{plan.section(id).title}: {fault}" for id, each in findings.items() for fault in each.faults]
        gaps += [f"{each.title}: {_REWRITE_FAILED.in_(language)}" for each in sections if each.id in lost]
        passages = writer.sources.seen | self._corpus.stored([it.passage for e in sentences for it in e.citations])
        return Contents(
            title=plan.title,
            sections=[self._placed_now(each) for each in with_disagreements(sections, passages)],
            highlights=[replace(each, block=0) for each in opening],
            calculations=calculations_behind(sentences, writer.calculations),
            gaps=[*gaps, *(each.in_(language) for each in faults)],
            removed=publisher.removed,
            queries=[*queries, *writer.sources.queries],
        )

    def _restorable(self, writer: Writer) -> dict[str, Section]:
        """After feedback, the earlier sections whose figures still hold, without the disagreements that code adds."""
        if not (self._last and "feedback" in (self._run.record.errand or {})):
            return {}
        report, restorable = self._last.report, {}
        for section in report.sections:
            own = [each for each in section.sentences if section.blocks[each.block].kind != "disagreement"]
            if own and {*calculations_behind(own, report.calculations)} <= {*writer.calculations}:
                restorable[section.id] = replace(section, sentences=tuple(own))
        return restorable

    def _with_present_places(self, report: Report) -> Report:
        contents = Contents(
            title=report.title,
            sections=[self._placed_now(each) for each in report.sections],
            highlights=report.highlights,
            calculations=report.calculations,
            gaps=report.gaps,
            removed=report.removed,
            queries=report.method.queries,
        )
        self._history.keep_gaps(self._history.last_gaps())
        return compile_report(self._run, self._request, self._corpus, contents)

    def _placed_now(self, section: Section) -> Section:
        """The same words may now be on another page or line."""
        passages = self._corpus.stored([it.passage for each in section.sentences for it in each.citations])

        def moved(citations: Sequence[Citation]) -> tuple[Citation, ...]:
            return tuple(replace(each, locator=passages[each.passage].locator) for each in citations)

        sentences = (
            replace(
                each,
                citations=moved(each.citations),
                cell_proofs=tuple(replace(cell, citations=moved(cell.citations)) for cell in each.cell_proofs),
            )
            for each in section.sentences
        )
        return replace(section, sentences=tuple(sentences))

    def _quoted(self, plan: Plan) -> Report:
        from rumbo.workflows.research.quoting.brief import Brief

        brief, unrevised = Brief(self._run, self._request, self._corpus, None, self._searcher), Revision(plan)
        while ids := brief.ready(plan):
            for id in ids:
                brief.work(plan, plan.section(id), unrevised)
        report = brief.report(plan, unrevised)
        return replace(report, gaps=(_WRITER_FAILED.in_(self._request.language), *report.gaps))


def _sentences(report: Report) -> list[Sentence]:
    return [*report.highlights, *(each for section in report.sections for each in section.sentences)]


def _citations(section: Section, report: Report) -> Iterator[Citation]:
    """Its sentences' own, and those of the figures that their calculations use."""
    for sentence in section.sentences:
        yield from sentence.citations
        yield from (
            citation for each in base_inputs(sentence.rests_on, report.calculations) for citation in each.citations
        )
