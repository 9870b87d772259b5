"""The gateway, request and evidence that the planner and the analyst share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rumbo.models.gateway import Gateway
from rumbo.workflows.planning.evidence import ReportEvidence
from rumbo.workflows.planning.plan import PlanRequest
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, render

_PROMPTS = Path(__file__).with_name("prompts")
_MOST_WORKINGS, _FEW_WORKINGS = 60, 8


@dataclass(frozen=True)
class PlanningContext:
    gateway: Gateway
    request: PlanRequest
    findings: ReportEvidence | None

    @property
    def is_small(self) -> bool:
        """A small model is asked for less, since it tends to fill whatever it is allowed."""
        return self.gateway.is_small("writer")

    @property
    def workings(self) -> list[str]:
        return self.findings.workings[: _FEW_WORKINGS if self.is_small else _MOST_WORKINGS] if self.findings else []

    def prompt(self, name: str, **values: Any) -> Prompt:
        language = LANGUAGE_NAMES[self.request.language]
        return render(
            _PROMPTS / f"{name}.j2", goal=self.request.goal, language=language, workings=self.workings, **values
        )
