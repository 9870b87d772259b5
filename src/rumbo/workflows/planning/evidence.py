"""The sentences of a report that stand behind a step, and whether they still do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

from peewee import Database

from rumbo.language.words import terms
from rumbo.messages import speaking
from rumbo.project.records import Evidence, Quotation
from rumbo.report.structure import Report, Section
from rumbo.report.workings import basis_of, changeable_inputs, label_of, quantity
from rumbo.workflows.research.edition import editions_of

_MOST_LINKED = 3
_LEAST_SHARE = 0.3
_NEARLY_THE_BEST = 0.7
_REWORDED = 70


@dataclass(frozen=True)
class ReportEvidence:
    """What the latest version of a run's report says: its facts, its sums and its advice."""

    run: str
    report: Report

    @classmethod
    def of(cls, db: Database, run: str) -> "ReportEvidence | None":
        editions = editions_of(db, run)
        return cls(run, editions[-1].report) if editions else None

    @cached_property
    def sentences(self) -> list[Evidence]:
        """Those of the body first, since a summary only repeats them."""
        found: dict[str, Evidence] = {}
        for section in sorted(self._sections, key=lambda section: section.role != "body"):
            for each in section.sentences:
                cited = tuple(Quotation(c.source, c.locator, c.quote, c.passage) for c in each.citations)
                found.setdefault(each.text, Evidence(self.run, section.title, each.text, cited))
        return list(found.values())

    @cached_property
    def recommendation(self) -> list[Evidence]:
        """Its answer and its conclusion, which a plan sets out to follow. A brief recommends nothing."""
        said = {it.text for each in self._sections if each.role in ("summary", "conclusion") for it in each.sentences}
        # A report of one section has its answer in the first paragraph.
        said = said or {it.text for each in self.report.sections[:1] for it in each.sentences if it.block == 0}
        return [each for each in self.sentences if each.text in said] if self.report.method.model else []

    @cached_property
    def workings(self) -> list[str]:
        """Its assumptions, the user's figures and the results of its calculations, a line each."""
        with speaking(self.report.language):
            given = [f"{label_of(it)}: {quantity(it)} ({basis_of(it)})" for it in changeable_inputs(self.report)]
            results = [it for it in self.report.calculations if not it.is_input]
            return [*given, *(f"{label_of(it)}: {quantity(it)}" for it in results)]

    def ranked(self, text: str) -> list[tuple[float, Evidence]]:
        """Every sentence, with the share of the text's words that it has, rare ones counting more. Best first."""
        counts = Counter(term for each in self._terms for term in each)
        weights = {
            term: log(1 + len(self._terms) / max(counts[term], 1)) * (1 if counts[term] else 0.5)
            for term in terms(text, self.report.language)
        }
        whole = sum(weights.values()) or 1
        shares = (sum(weight for term, weight in weights.items() if term in each) / whole for each in self._terms)
        return sorted(zip(shares, self.sentences, strict=True), key=lambda pair: -pair[0])

    def behind(self, text: str) -> tuple[Evidence, ...]:
        best = self.ranked(text)[:_MOST_LINKED]
        return tuple(each for share, each in best if share >= max(_LEAST_SHARE, _NEARLY_THE_BEST * best[0][0]))

    def still_says(self, evidence: Evidence) -> bool:
        """A sentence may be reworded, or move, as long as the report rests on the same words of the same source.

        One that cites nothing, such as advice or a sum, must still be there, on the same figures.
        """
        if not evidence.citations:
            return evidence.text in self._standing
        return all(any(each.quote in text for text in self._cited.get(each.source, ())) for each in evidence.citations)

    def successor(self, evidence: Evidence) -> Evidence | None:
        """The sentence that took the place of one whose source changed."""
        from rapidfuzz.fuzz import ratio

        def likeness(other: Evidence) -> float:
            quotes = (ratio(old.quote, new.quote) for old in evidence.citations for new in other.citations)
            return max(quotes, default=0) if evidence.citations else ratio(evidence.text, other.text)

        best = max(filter(self.still_says, self.sentences), key=likeness, default=None)
        return best if best and likeness(best) >= _REWORDED else None

    def as_it_is_now(self, linked: Sequence[Evidence]) -> tuple[Evidence, ...]:
        current = (each if self.still_says(each) else self.successor(each) for each in linked)
        return tuple(dict.fromkeys(filter(None, current)))

    @cached_property
    def _sections(self) -> list[Section]:
        opening = Section(id="", title=self.report.title, role="summary", sentences=self.report.highlights)
        return [opening, *self.report.sections]

    @cached_property
    def _standing(self) -> set[str]:
        return {each.text for section in self._sections for each in section.sentences if not each.outdated}

    @cached_property
    def _terms(self) -> list[set[str]]:
        return [set(terms(each.text, self.report.language)) for each in self.sentences]

    @cached_property
    def _cited(self) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for passage in self.report.passages:
            texts.setdefault(passage.source, []).append(passage.text)
        return texts
