"""Making a report of quotations with no model, and following feedback of the form "add X" or "remove Y"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rumbo.errors import RumboError
from rumbo.language.words import terms
from rumbo.messages import Language, Message
from rumbo.report.structure import Report, Section, Sentence
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate
from rumbo.sources.passage import Passage
from rumbo.workflows.research.assembly import Contents, citation_of, compile_report, with_disagreements
from rumbo.workflows.research.author import Revision, nothing_found
from rumbo.workflows.research.corpus import Corpus, Searcher
from rumbo.workflows.research.edition import Edition
from rumbo.workflows.research.plan import Plan, PlannedSection, titled
from rumbo.workflows.research.quoting.author import QuotingAuthor
from rumbo.workflows.research.quoting.layout import Draft
from rumbo.workflows.research.quoting.quotations import without_repeats
from rumbo.workflows.research.refresh import compare_evidence
from rumbo.workflows.research.request import ResearchRequest

_REMOVE = r"remove|drop|delete|cut|skip|without|quita|quitar|elimina|eliminar|borra|borrar|suprime|sin"
_ADD = (
    r"add|include|cover|also|more|expand|focus|añade|anade|añadir|agrega|agregar|incluye|incluir|"
    r"más|mas|amplía|amplia|ampliar|céntrate|centrate"
)
_CLAUSE = re.compile(rf"[.;\n]\s+|;|,?\s+(?:and|y|e)\s+(?=(?:{_REMOVE}|{_ADD})\b)|,\s+(?=(?:{_REMOVE}|{_ADD})\b)", re.I)
_COURTESY = re.compile(r"¡?(?:thanks|thank you|please|(?:muchas )?gracias|por favor)\W*", re.IGNORECASE)
_ORDER = re.compile(
    rf"(?:please,? |por favor,? )?(?:(?P<remove>{_REMOVE})|{_ADD})\s+"
    r"(?:(?:a|an|the|one|new|more|section|part|on|about|of|for|called|titled|un|una|el|la|los|las|nueva|más|"
    r"secci[oó]n|apartado|parte|sobre|de|en|acerca)\s+)*(?P<subject>.+?)(?:\s+section)?\W*",
    re.IGNORECASE,
)

_HIGHLIGHTS = 4
_SENTENCES_WORTH_HIGHLIGHTS = 15


def follow(
    feedback: str, sections: Sequence[PlannedSection], topic: str, language: Language
) -> tuple[list[PlannedSection], list[PlannedSection]]:
    """The sections kept, and those to add."""
    kept, added = list(sections), []
    for clause in filter(None, map(str.strip, _CLAUSE.split(feedback))):
        if _COURTESY.fullmatch(clause):
            continue
        order = _ORDER.fullmatch(clause)
        if not order:
            raise _not_understood(clause)
        subject = order["subject"].strip("\"'«»“”")
        if order["remove"]:
            kept.remove(_named(subject, sections, kept, language))
        else:
            title = subject[:1].upper() + subject[1:]
            added.append(titled(title, queries=[f"{title} {topic}"]))
    return kept, added


def _named(
    name: str, shown: Sequence[PlannedSection], kept: Sequence[PlannedSection], language: Language
) -> PlannedSection:
    if name.isdecimal() and 0 < int(name) <= len(shown) and shown[int(name) - 1] in kept:
        return shown[int(name) - 1]
    wanted = set(terms(name, language))
    matching = [section for section in kept if wanted and wanted <= set(terms(section.title, language))]
    if matching:
        return min(matching, key=lambda section: len(section.title))
    titles = "; ".join(section.title for section in kept)
    raise RumboError(
        "unknown_section",
        f"No section is about “{name}”. The sections are: {titles}.",
        f"Ninguna sección trata de «{name}». Las secciones son: {titles}.",
    )


def _not_understood(clause: str) -> RumboError:
    return RumboError(
        "needs_model",
        f"Without a model, “{clause}” cannot be followed. Say “add X” or “remove Y”.",
        f"Sin un modelo no se puede seguir «{clause}». Di «añade X» o «quita Y».",
    )


class Brief:
    def __init__(
        self,
        context: RunContext,
        request: ResearchRequest,
        corpus: Corpus,
        last: Edition | None,
        searcher: Searcher | None = None,
    ) -> None:
        self._context, self._request, self._corpus, self._last = context, request, corpus, last
        self._quoter = QuotingAuthor(request, corpus)
        self._searcher = searcher or Searcher(context, request, corpus, self._quoter.public_queries)
        self._drafts = context.artifacts(f"draft/{context.record.lap}", Draft)

    def survey(self) -> None:
        self._quoter.survey()

    def plan(self, earlier: Plan | None, feedback: Sequence[str]) -> tuple[Plan, Estimate]:
        plan = self._following(earlier, feedback[-1]).plan if earlier else self._quoter.plan()
        return plan, Estimate(usd=0, seconds=1 + 2 * self._request.web)

    def revise(self, feedback: str) -> Revision:
        assert self._last
        return self._following(self._last.plan, feedback)

    def refresh(self) -> Revision:
        assert self._last
        plan, drafts = self._last.plan, self._earlier_drafts()
        differences = {
            each.id: compare_evidence(self._searcher, each, draft.asked, {*draft.shown, *draft.considered}, draft.cited)
            for each in plan.researched
            for draft in [drafts[each.id]]
        }
        reasons = {id: reason for id, each in differences.items() if (reason := each.reason)}
        added = self._quoter.sections_for(plan, {passage.id for each in differences.values() for passage in each.new})
        return replace(Revision.of(plan, plan.sections, added, dict.fromkeys(reasons, ""), {}), reasons=reasons)

    def carry_over(self, revision: Revision) -> None:
        assert self._last
        drafts, researched = self._earlier_drafts(), {section.id for section in revision.plan.researched}
        is_same = researched == {each.id for each in self._last.plan.researched} - {*revision.instructions}
        kept = [each.id for each in revision.plan.sections if each.research or is_same]
        self._drafts.put({id: drafts[id] for id in kept if id in drafts and id not in revision.instructions})

    def ready(self, plan: Plan) -> list[str]:
        drafts = self._drafts.all()
        if unwritten := [section.id for section in plan.researched if section.id not in drafts]:
            return unwritten
        has_findings = any(drafts[section.id].cited for section in plan.researched)
        return [section.id for section in plan.sections if section.id not in drafts and has_findings]

    def work(self, plan: Plan, section: PlannedSection, revision: Revision) -> None:
        if section.research:
            draft = self._researched(plan, section, revision.queries.get(section.id, ()))
        else:
            self._context.begin(section.id, section.title, Message("writing", "redactando"))
            text = self._quoter.write_from(plan, section, self._drafts.some([each.id for each in plan.researched]))
            draft = Draft(claims=text.claims, blocks=text.blocks)
        kept, plural = len(draft.claims), "s" * (len(draft.claims) != 1)
        outcome = Message(f"{kept} sentence{plural}", f"{kept} frase{plural}")
        self._context.note(section.id, section.title, outcome, draft.faults)
        self._drafts.put({section.id: draft})

    def report(self, plan: Plan, revision: Revision) -> Report:
        drafts, language = self._drafts.all(), self._request.language
        queries = [query for each in plan.researched for query in drafts[each.id].asked]
        if not any(drafts[section.id].cited for section in plan.researched):
            raise nothing_found(self._request, self._corpus, queries)
        passages = self._corpus.stored([id for draft in drafts.values() for id in (*draft.cited, *draft.shown)])
        # A section that someone asked for by name has first claim to a sentence.
        researched = [each.id for each in sorted(plan.researched, key=lambda each: each.is_drawn)]
        drawn = {each.id for each in plan.sections if each.is_drawn}
        sections = [_section(each, drafts[each.id], passages) for each in plan.sections]
        sections = list(with_disagreements(without_repeats(sections, researched, language), passages, drawn))
        sections = [each for each in sections if each.sentences or each.id not in drawn]
        gaps = [
            f"{each.title}: {gap}"
            for each in sections
            for gap in [*self._why_empty(each, plan.section(each.id), drafts[each.id]), *drafts[each.id].faults]
        ]
        contents = Contents(
            title=plan.title,
            sections=sections,
            highlights=_highlights(sections),
            gaps=[*gaps, *self._quoter.caveats()],
            queries=queries,
        )
        return compile_report(self._context, self._request, self._corpus, contents)

    def _following(self, plan: Plan, feedback: str) -> Revision:
        kept, added = follow(feedback, plan.sections, self._request.topic, self._request.language)
        return Revision.of(plan, kept, added, {}, {})

    def _researched(self, plan: Plan, section: PlannedSection, more_queries: Sequence[str]) -> Draft:
        search = self._searcher.search(section, more_queries)
        holding = self._corpus.holding(search.pages)
        passages = self._quoter.choose(section, holding, search.queries)
        self._corpus.keep(passages)
        draft = Draft(
            asked=search.queries,
            pages=search.pages,
            shown={each.id: "" for each in passages},
            considered=tuple(self._corpus.leading(search.pages, search.queries)),
            faults=search.faults,
        )
        if not passages:
            return draft
        places = [f"{each.source} · {each.locator}" for each in passages]
        self._context.begin(section.id, section.title, Message("writing", "redactando"), places)
        text = self._quoter.write(plan, section, passages, holding)
        return replace(draft, claims=text.claims, blocks=text.blocks)

    def _why_empty(self, section: Section, planned: PlannedSection, draft: Draft) -> list[str]:
        if section.sentences:
            return []
        if draft.claims:
            why = Message("It had nothing to add to the other sections.", "No añadía nada a las demás secciones.")
        elif planned.research:
            why = Message("Nothing on this was found in the sources.", "No se encontró nada sobre esto en las fuentes.")
        else:
            why = Message("There was too little to write it from.", "No había material suficiente para escribirla.")
        return [why.in_(self._request.language)]

    def _earlier_drafts(self) -> dict[str, Draft]:
        return self._context.artifacts(f"draft/{self._last.lap}", Draft).all() if self._last else {}


def _section(planned: PlannedSection, draft: Draft, passages: Mapping[str, Passage]) -> Section:
    sentences = tuple(
        Sentence(
            text=claim.text,
            check="quoted",
            citations=tuple(citation_of(passages[each.passage], each.quote) for each in claim.quotes),
            block=claim.block,
            cells=claim.cells,
        )
        for claim in draft.claims
    )
    return Section(id=planned.id, title=planned.title, role=planned.role, sentences=sentences, blocks=draft.blocks)


def _highlights(sections: Sequence[Section]) -> tuple[Sentence, ...]:
    """Each section's leading finding, for a long brief whose plan has no summary."""
    written = [section for section in sections if section.sentences]
    is_long = sum(len(section.sentences) for section in written) >= _SENTENCES_WORTH_HIGHLIGHTS
    if not is_long or any(section.role == "summary" for section in written):
        return ()
    leads = [section.sentences[0] for section in written if section.role != "introduction"]
    return tuple(replace(each, block=0) for each in leads if not each.cells)[:_HIGHLIGHTS]
