"""Which quotations move to a brief's summary, introduction and conclusion."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from rumbo.report.structure import Role
from rumbo.workflows.research.plan import PlannedSection
from rumbo.workflows.research.quoting.arranging import document_title
from rumbo.workflows.research.quoting.quotations import Quotation
from rumbo.workflows.research.quoting.scoring import VERDICT, Scored
from rumbo.workflows.research.quoting.subject import Subject, terms_of_headings


def share_out(
    closing: Sequence[PlannedSection], scored: Sequence[Scored], quoted: Mapping[str, set[str]], most: int
) -> dict[str, list[Quotation]]:
    """Each closing section gets whole quotations, from different sections, none of which is left empty."""
    left = {id: set(texts) for id, texts in quoted.items()}
    needed = {line.text for each in scored for line in each.quotation.lines[:-1] if _owner(each.quotation, quoted)}
    shares: dict[str, list[Quotation]] = {section.id: [] for section in closing}
    for turn in range(most):
        for section in sorted(closing, key=lambda each: each.role != "summary"):
            drawn_on = {_owner(each, quoted) for each in shares[section.id]}
            ranked = sorted(scored, key=partial(_worth, section.role), reverse=True)
            for quotation in (each.quotation for each in ranked if turn == 0 or section.role == "summary"):
                owner = _owner(quotation, left)
                texts = {line.text for line in quotation.lines}
                movable = quotation.line.text not in needed and not quotation.line.row
                if owner and owner not in drawn_on and movable and left[owner] - texts:
                    left[owner] -= texts
                    shares[section.id].append(quotation)
                    break
    return shares


def _owner(quotation: Quotation, quoted: Mapping[str, set[str]]) -> str | None:
    return next((id for id, texts in quoted.items() if all(line.text in texts for line in quotation.lines)), None)


def _worth(role: Role, scored: Scored) -> float:
    """A verdict suits a conclusion best, and a summary well."""
    is_verdict = VERDICT.search(scored.quotation.line.text)
    stands_alone = 0.3 + scored.directness
    return scored.score * stands_alone * ({"summary": 1.5, "conclusion": 4}.get(role, 1) if is_verdict else 1)


def opening(topic: Subject, scored: Sequence[Scored], left_out: Collection[str]) -> list[Quotation]:
    """For an introduction: how the most fitting document begins."""
    fresh = [
        each
        for each in scored
        if each.quotation.rank < 4
        and each.quotation.passage.position < 2
        and len(each.quotation.passage.headings) < 2
        and each.quotation.fluency > 0.7
        and not any(line.text in left_out for line in each.quotation.lines)
    ]

    def fits(each: Scored) -> float:
        passage = each.quotation.passage
        return topic.purity(terms_of_headings(passage, [document_title(passage)]), passage.language)

    fresh.sort(key=fits, reverse=True)
    return [each.quotation for each in fresh if each.quotation.passage == fresh[0].quotation.passage][:2]
