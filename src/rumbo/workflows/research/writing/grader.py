"""The model as grader."""

from dataclasses import replace

from rumbo.messages import Message
from rumbo.workflows.judging import REASONS, Case, Review, judge
from rumbo.workflows.prompts import LANGUAGE_NAMES
from rumbo.workflows.research.author import Commission
from rumbo.workflows.research.draft import Claim, Draft
from rumbo.workflows.research.writing.desk import Desk
from rumbo.workflows.research.writing.scouting import scout
from rumbo.workflows.research.writing.tidying import as_missing
from rumbo.workflows.source import Source

# A grader is not asked about a sentence with less of its wording in its source: a small one agrees to inventions.
_LEAST_SHARED, _LEAST_SHARED_IF_SMALL = 0.2, 0.7
_UNRELATED = Message("Too much of it is not in its source.", "Buena parte de la frase no está en su fuente.")


class Grader:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def grade(self, commission: Commission, draft: Draft) -> Draft:
        section, desk = commission.section, self._desk
        draft = replace(draft, claims=tuple(map(self._unless_unrelated, draft.claims)))
        claims = {index: claim for index, claim in enumerate(draft.claims) if claim.state == "open"}
        review = None
        if section.research and not draft.graded:
            purpose = f"{section.description or section.title} {commission.instruction}".strip()
            language = LANGUAGE_NAMES[self._desk.request.language]
            review = Review(
                desk.request.topic, section.title, purpose, desk.section_words, language, desk.query_languages[0]
            )
        if not claims and not review:
            return draft
        judgement = judge(
            desk.gateway,
            [Case(claim.text, self._grounds(claim), claim.doubts) for claim in claims.values()],
            step=f"grade: {section.title}",
            settled=[*commission.findings, *(claim.text for claim in draft.standing)],
            review=review,
            on_text=scout(desk) if review and draft.round < desk.request.effort.rounds else None,
        )
        for index, verdict in zip(claims, judgement.verdicts, strict=True):
            failed = replace(claims[index], state="failed", reason=REASONS[verdict].in_(self._desk.request.language))
            claims[index] = replace(failed, state="passed", reason="") if verdict == "supported" else failed
        draft = replace(draft, claims=tuple(claims.get(index, claim) for index, claim in enumerate(draft.claims)))
        missing = tuple(map(as_missing, judgement.missing))
        return replace(draft, complete=judgement.complete, missing=missing) if review else draft

    def _unless_unrelated(self, claim: Claim) -> Claim:
        is_small = self._desk.is_small("grader")
        if claim.state == "open" and claim.shared < (_LEAST_SHARED_IF_SMALL if is_small else _LEAST_SHARED):
            return replace(claim, state="failed", reason=_UNRELATED.in_(self._desk.request.language))
        return claim

    def _grounds(self, claim: Claim) -> tuple[Source, ...]:
        """What the grader reads: all that is cited or, if code found the sentence there, its place."""
        if not claim.sure or claim.cells or any(each.quote for each in claim.evidence):
            return self._desk.sources(claim.evidence)
        passages = self._desk.shelves.stored([excerpt.passage for excerpt in claim.evidence])
        return tuple(
            Source.around(passage, [each.quote for each in claim.quotes if each.passage == id])
            for id, passage in passages.items()
        )
