"""A finished report, with what is needed to revise it."""

from dataclasses import dataclass, replace

from peewee import Database

from rumbo.report.structure import Report
from rumbo.runs.artifacts import Artifacts
from rumbo.sources.passage import Unreadable
from rumbo.workflows.research.plan import Plan


@dataclass(frozen=True)
class Edition:
    """The `lap` of the run that wrote it, and the `reading` of the web that it rests on."""

    report: Report
    plan: Plan
    lap: int
    reading: int


def editions_of(db: Database, run: str) -> list[Edition]:
    """Oldest first."""
    editions = Artifacts(db, run, "edition", Edition).all().values()
    return sorted(editions, key=lambda edition: (edition.lap, edition.report.version))


def add_version(db: Database, run: str, last: Edition, report: Report) -> None:
    """One that code made from the last edition, without another lap."""
    Artifacts(db, run, "edition", Edition).put({f"{last.lap}.{report.version}": replace(last, report=report)})


def answers_in(db: Database, run: str) -> Artifacts[Report]:
    """The answers to follow-up questions, each under the time when it was given."""
    return Artifacts(db, run, "follow-up", Report)


def answers_of(db: Database, run: str) -> list[Report]:
    """Oldest first."""
    return [answer for _, answer in sorted(answers_in(db, run).all().items())]


def unreadable_in(db: Database, run: str) -> Artifacts[list[Unreadable]]:
    """The sources that could not be read, to be shown with the plan. The newest list is under "latest"."""
    return Artifacts(db, run, "unreadable", list[Unreadable])


def small_model_in(db: Database, run: str) -> Artifacts[bool]:
    """Under "latest", whether the model was treated as small when the plan was made."""
    return Artifacts(db, run, "small model", bool)
