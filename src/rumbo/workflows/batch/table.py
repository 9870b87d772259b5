"""A batch's result as data. Every format is rendered from it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from peewee import Database

from rumbo.messages import Language
from rumbo.runs.artifacts import Artifacts
from rumbo.workflows.batch.plan import By, Column, Plan, Route

CellStatus = Literal["quoted", "not_found", "judged", "written", "undecided"]


@dataclass(frozen=True)
class Cell:
    """Only a `quoted` value is checked: code found `quote` in the item, and the value in the quote.

    `reason` is why the model judged so. `votes` has each vote's value, if they differ.
    """

    status: CellStatus
    value: str | None = None
    quote: str | None = None
    locator: str | None = None
    reason: str | None = None
    warning: str | None = None
    votes: tuple[str | None, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Row:
    """`text` is a table row's own, and `fields` its cells by heading.

    A document too long to read whole was `searched`: so many passages of so many.
    """

    id: str
    item: str
    source: str
    locator: str | None = None
    text: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    status: Literal["done", "failed"] = "done"
    error: str | None = None
    route: str | None = None
    searched: tuple[int, int] | None = None
    reused: bool = False
    cells: dict[str, Cell] = field(default_factory=dict)


@dataclass(frozen=True)
class Skipped:
    """A file, or a part of one, that could not be read or is no item."""

    source: str
    reason: str


@dataclass(frozen=True)
class Synthesis:
    """Code works out the `figures` and the `notes` on what to look at. The `remarks` are the model's."""

    figures: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Table:
    """`headings` are those of the user's own columns, where the items are rows."""

    instruction: str
    language: Language
    version: int
    by: By
    columns: tuple[Column, ...]
    guidance: str = ""
    routes: tuple[Route, ...] = ()
    headings: tuple[str, ...] = ()
    rows: tuple[Row, ...]
    synthesis: Synthesis = Synthesis()
    unreadable: tuple[Skipped, ...] = ()

    @property
    def plan(self) -> Plan:
        return Plan(self.instruction, self.columns, self.guidance, self.routes)

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.status == "failed"]

    def says_the_same_as(self, other: "Table") -> bool:
        ours, theirs = ([replace(row, reused=False) for row in each.rows] for each in (self, other))
        return (self.plan, self.unreadable, ours) == (other.plan, other.unreadable, theirs)


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What a plan covers. `reused` items were answered by an earlier run; `long` ones will be searched."""

    items: int
    by: By
    reused: int = 0
    long: int = 0
    votes: int = 1
    same_columns_as: str | None = None
    unreadable: tuple[Skipped, ...] = ()


@dataclass(frozen=True)
class Preview:
    """What is shown with a plan."""

    scope: Scope
    trial: tuple[Row, ...]


def previews(db: Database, run: str) -> Artifacts[Preview]:
    """The newest is under "latest"."""
    return Artifacts(db, run, "preview", Preview)


def outages(db: Database, run: str, lap: int) -> Artifacts[str]:
    """The ids of the items that failed because the model was unavailable, by their answers' keys."""
    return Artifacts(db, run, f"outage/{lap}", str)


def tables(db: Database, run: str) -> Artifacts[Table]:
    """By version."""
    return Artifacts(db, run, "table", Table)


def table_of(db: Database, run: str, lap: int) -> Table | None:
    """The newest table up to that lap of the run."""
    return next(filter(None, (tables(db, run).get(str(each)) for each in range(lap, 0, -1))), None)
