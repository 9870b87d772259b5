"""What a run's laps have kept for a model's later work: the user's feedback, the findings, and the stated gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

from rumbo.runs.artifacts import Artifacts
from rumbo.runs.context import RunContext
from rumbo.workflows.research.edition import Edition
from rumbo.workflows.research.quoting.draft import Draft
from rumbo.workflows.research.writing.reader import Finding, Findings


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
