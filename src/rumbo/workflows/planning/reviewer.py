"""A run's means of checking its plans, for the workflow and for a person's edits alike."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

from peewee import Database

from rumbo.messages import Language, speaking
from rumbo.project.actors import actor_of
from rumbo.project.state import State
from rumbo.runs.artifacts import Artifacts
from rumbo.settings import Settings
from rumbo.workflows.planning.evidence import Findings
from rumbo.workflows.planning.handover import Destination
from rumbo.workflows.planning.plan import Plan, Request
from rumbo.workflows.planning.reader import Reader
from rumbo.workflows.planning.review import reviewed

ProjectCopy = Callable[[], AbstractContextManager[State]]
"""Opens the project as it is now. Nothing done to the copy is saved."""


def reader_of(db: Database, state: State, settings: Settings, language: Language) -> Reader:
    people = [person.name for person in state.people.values()]
    me = actor_of(db, settings).person_among(state.people)
    return Reader(state.now, language, settings.lang, settings.country, people, me.name if me else settings.me)


def applied_plans(db: Database, run: str) -> Artifacts[Plan]:
    """By version, each plan that was put to the project."""
    return Artifacts(db, run, "applied", Plan)


def destination(db: Database, run: str, version: int, project: str | None = None) -> Destination:
    return Destination(run, version, {int(key): plan for key, plan in applied_plans(db, run).all().items()}, project)


@dataclass(frozen=True)
class Reviewer:
    db: Database
    settings: Settings
    run: str
    request: Request
    project_copy: ProjectCopy

    @cached_property
    def findings(self) -> Findings | None:
        return Findings.of(self.db, self.request.report) if self.request.report else None

    def reader(self, plan: Plan) -> Reader:
        with self.project_copy() as state:
            return reader_of(self.db, state, self.settings, self.request.language).knowing(plan.people)

    def linked(self, plan: Plan, *, guess: bool) -> Plan:
        """With the report as it is now. With `guess`, a step with no evidence gets what shares its words."""
        if (findings := self.findings) is None:
            return plan
        steps = (replace(step, evidence=findings.as_it_is_now(step.evidence)) for step in plan.steps)
        guessed = (
            step if step.evidence or not guess else replace(step, evidence=findings.behind(step.goal)) for step in steps
        )
        return replace(plan, steps=tuple(guessed))

    def review(self, plan: Plan) -> Plan:
        to = destination(self.db, self.run, 0)
        with self.project_copy() as state, speaking(self.request.language):
            return reviewed(state, plan, to, self.request.language)
