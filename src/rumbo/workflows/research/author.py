"""Whoever makes the report: a model, or the quoting author that needs none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.report.structure import Report
from rumbo.runs.record import Estimate
from rumbo.workflows.research.plan import Plan, PlannedSection, make_plan, with_added


@dataclass(frozen=True)
class Revision:
    """A finished report's new plan, with an instruction (perhaps empty) for each section to redo, by id."""

    plan: Plan
    instructions: dict[str, str] = field(default_factory=dict)
    queries: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reasons: dict[str, Message] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        earlier: Plan,
        kept: Sequence[PlannedSection],
        added: Sequence[PlannedSection],
        instructions: Mapping[str, str],
        queries: Mapping[str, tuple[str, ...]],
    ) -> "Revision":
        """Nobody approves a revision, so its queries stay out of the plan, whose queries may go to the web."""
        if not kept and not added:
            raise RumboError(
                "nothing_left",
                "That would remove every section, so the report is unchanged.",
                "Eso eliminaría todas las secciones, así que el informe no cambia.",
            )
        named = make_plan(earlier.title, [*kept, *added], [each.id for each in earlier.sections]).sections
        new = named[len(kept) :]
        sections = with_added(named[: len(kept)], [replace(each, queries=()) for each in new])
        return cls(
            replace(earlier, sections=sections),
            dict(instructions),
            {**queries, **{s.id: s.queries for s in new}},
        )


class Author(Protocol):
    def survey(self) -> None:
        """Looks at the sources, and raises if they have nothing on the topic."""

    def plan(self, earlier: Plan | None, feedback: Sequence[str]) -> tuple[Plan, Estimate]: ...

    def revise(self, feedback: str) -> Revision:
        """What the feedback changes in the last edition."""

    def refresh(self) -> Revision:
        """What the sources, as they are now, change in the last edition."""

    def carry_over(self, revision: Revision) -> None:
        """Takes the work that the revision leaves alone into this lap."""

    def ready(self, plan: Plan) -> list[str]:
        """The sections that can be worked on now."""

    def work(self, plan: Plan, section: PlannedSection, revision: Revision) -> None: ...

    def report(self, plan: Plan, revision: Revision) -> Report: ...
