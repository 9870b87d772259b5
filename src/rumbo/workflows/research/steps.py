"""What each node of a section's graph does: a draft in, a draft out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rumbo.messages import Message
from rumbo.models.failures import BadReply
from rumbo.runs.context import RunContext
from rumbo.sources.passage import Passage
from rumbo.workflows.research import proof
from rumbo.workflows.research.author import Author, Commission
from rumbo.workflows.research.draft import Basis, Draft, Text
from rumbo.workflows.research.plan import PlannedSection
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves

_WEB_DOWN = Message(
    "The web search failed, so only the documents were used.",
    "La búsqueda en la web falló, así que solo se usaron los documentos.",
)
_WRITER_FAILED = Message(
    "The model gave no usable text, so this section only quotes its sources and may be incomplete.",
    "El modelo no dio un texto utilizable, así que esta sección solo cita sus fuentes y puede estar incompleta.",
)
_ADDITION_FAILED = Message(
    "The model gave no usable text for what was missing.",
    "El modelo no dio un texto utilizable para lo que faltaba.",
)
_GRADER_FAILED = Message(
    "The grader gave no usable verdict, so only sentences that code could confirm were kept.",
    "El revisor no dio un veredicto utilizable, así que solo quedan las frases que el código pudo confirmar.",
)
_UNGRADED = Message("Neither code nor the grader confirmed it.", "Ni el código ni el revisor la confirmaron.")


@dataclass(frozen=True)
class SectionSteps:
    """`understudy` quotes when the author's reply is of no use."""

    context: RunContext
    request: Request
    shelves: Shelves
    author: Author
    understudy: Author
    commission: Commission
    extra_queries: Sequence[str] = ()

    @property
    def section(self) -> PlannedSection:
        return self.commission.section

    def kind(self, draft: Draft) -> str:
        return "researched" if self.section.research else "summary"

    def queries(self, draft: Draft) -> Draft:
        first = [*self.extra_queries, *self.section.queries] or [f"{self.section.title} {self.request.topic}"]
        queries = tuple(dict.fromkeys(self._follow_ups(draft) if draft.round else first))
        return replace(draft, round=draft.round + 1, queries=queries, asked=draft.asked + queries, graded=False)

    def search(self, draft: Draft) -> Draft:
        again = Message("searching for what is missing", "buscando lo que falta")
        self._begin(again if draft.round > 1 else Message("searching", "buscando"), draft.queries)
        leads, error = self.shelves.web.search(self.web_queries(draft.queries))
        if error and draft.round == 1:
            if not self.request.docs:
                raise error
            draft = self._with_fault(draft, _WEB_DOWN)
        pages = tuple(dict.fromkeys([*draft.pages, *(lead.url for lead in leads)]))
        self.shelves.web.require_some(pages)
        return replace(draft, pages=pages)

    def web_queries(self, wanted: Sequence[str]) -> Sequence[str]:
        """What may leave the machine. A query written with the documents in sight could give them away."""
        if not self.request.mixes_private_and_web:
            return wanted if self.request.web else ()
        if self.context.record.unattended:
            return self.author.public_queries(self.section)
        return self.section.queries  # A person read these in the plan, and approved it.

    def choose(self, draft: Draft) -> Draft:
        extracts = self.author.choose(self.commission, self.shelves.holding(draft.pages), draft)
        self.shelves.keep(each.passage for each in extracts)
        parts = {each.passage.id: each.part for each in extracts}
        return replace(draft, passages=tuple(parts), shown=draft.shown | parts)

    def write(self, draft: Draft) -> Draft:
        passages = list(self.shelves.stored(draft.passages).values())
        if self.section.research and not passages:
            return replace(draft, graded=True, round=self.request.effort.rounds)
        self._begin(Message("writing", "redactando"), [f"{each.source} · {each.locator}" for each in passages])
        try:
            text = self._written_by(self.author, passages, draft)
        except BadReply:
            text = Text() if draft.standing else self._written_by(self.understudy, passages, draft)
            draft = self._with_fault(draft, _ADDITION_FAILED if draft.standing else _WRITER_FAILED)
        claims = tuple(replace(claim, block=claim.block + len(draft.blocks)) for claim in text.claims)
        draft = replace(draft, unanswered=text.missing, written_from=Basis.of(self.commission.finished.values()))
        return replace(draft, claims=draft.claims + claims, blocks=draft.blocks + text.blocks)

    def urgency(self, draft: Draft) -> str:
        """An addition that is likely to be the last need not hold up the summary, which is checked by itself."""
        is_likely_last = draft.round == self.request.effort.rounds or not draft.unanswered
        has_closing = not all(each.research for each in self.commission.plan.sections)
        is_addition = draft.round > 1 and draft.cited and not draft.graded
        return "beside the summary" if is_addition and is_likely_last and has_closing else "now"

    def check_by_code(self, draft: Draft) -> Draft:
        return replace(self.check(draft), is_pending=True)

    def check(self, draft: Draft) -> Draft:
        cited = [excerpt.passage for claim in draft.claims for excerpt in claim.evidence]
        inherited = [id for each in self.commission.finished.values() for id in each.cited]
        passages = self.shelves.stored([*cited, *draft.seen, *inherited])
        return replace(
            draft,
            claims=proof.check_new(draft.claims, passages, self.commission.findings, self.request),
        )

    def grade(self, draft: Draft) -> Draft:
        to_review = self.section.research and not draft.graded
        if to_review and not draft.claims:
            return replace(draft, complete=False, missing=draft.unanswered)
        if not any(claim.state == "open" or (to_review and claim.state == "quoted") for claim in draft.claims):
            return draft
        self._begin(Message("checking", "comprobando"))
        try:
            return replace(self.author.grade(self.commission, draft), graded=True)
        except BadReply:
            reason = _UNGRADED.in_(self.request.language)
            claims = tuple(
                replace(
                    claim,
                    state="passed" if claim.sure else "failed",
                    reason=claim.reason or reason,
                    rewritten=True,
                )
                if claim.state == "open"
                else claim
                for claim in draft.claims
            )
            return self._with_fault(replace(draft, claims=claims, graded=True), _GRADER_FAILED)

    def nothing_to_mend(self, draft: Draft) -> bool:
        return not any(claim.state == "failed" and not claim.rewritten for claim in draft.claims)

    def nothing_to_look_for(self, draft: Draft) -> bool:
        may_search = self.section.research and not draft.is_pending and draft.round < self.request.effort.rounds
        return not (may_search and not draft.complete and self._follow_ups(draft))

    def mend(self, draft: Draft) -> Draft:
        failed = {i: claim for i, claim in enumerate(draft.claims) if claim.state == "failed" and not claim.rewritten}
        reasons = [f"{claim.text} — {claim.reason}" for claim in failed.values()]
        self._begin(
            Message("rewriting what failed the check", "reescribiendo lo que no pasó la comprobación"),
            reasons,
        )
        try:
            mended = dict(zip(failed, self.author.mend(self.commission, list(failed.values())), strict=True))
        except BadReply:
            mended = failed
        claims = (replace(mended[i], rewritten=True) if i in mended else claim for i, claim in enumerate(draft.claims))
        return replace(draft, claims=tuple(claims))

    def settle(self, draft: Draft) -> Draft:
        if draft.is_pending:
            return draft
        draft = replace(draft, claims=proof.settle(draft.claims, self.commission.findings, self.request))
        draft = replace(draft, considered=tuple(self.shelves.leading(draft.pages, draft.asked)))
        kept = len(draft.standing)
        plural = "" if kept == 1 else "s"
        outcome = Message(f"{kept} sentence{plural}", f"{kept} frase{plural}")
        self.context.note(self.section.id, self.section.title, outcome, draft.faults)
        return draft

    def _written_by(self, author: Author, passages: Sequence[Passage], draft: Draft) -> Text:
        if self.section.research:
            return author.write(self.commission, passages, draft)
        return author.write_from(self.commission)

    def _follow_ups(self, draft: Draft) -> list[str]:
        """Searches for what is missing; failing those, the section's own purpose."""
        wanted = [each.query or each.question for each in draft.missing]
        wanted = wanted or ([self.section.description] if draft.graded else [])
        return [query for query in wanted if query.strip() and query not in draft.asked][: self.request.effort.queries]

    def _with_fault(self, draft: Draft, fault: Message) -> Draft:
        return replace(draft, faults=tuple(dict.fromkeys([*draft.faults, fault.in_(self.request.language)])))

    def _begin(self, stage: Message, details: Sequence[str] = ()) -> None:
        self.context.begin(self.section.id, self.section.title, stage, details)
