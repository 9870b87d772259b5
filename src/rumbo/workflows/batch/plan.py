"""What was asked of a batch, and the plan for it: the table's columns, and the routes."""

from dataclasses import dataclass
from typing import Literal

from rumbo.messages import Language

By = Literal["document", "row"]
ColumnKind = Literal["extracted", "judged", "written"]

MOST_COLUMNS = 30
MOST_CHOICES = 100
MOST_ROUTES = 20
MOST_VOTES = 9
MOST_ITEMS = 50_000
LONGEST_NAME = 100
LONGEST_INSTRUCTION = 8000


@dataclass(frozen=True)
class Column:
    """An extracted value stands in the item; a judged one is the model's verdict, one of `choices` if there are any;
    a written one is new text. `keywords` help to search a long document."""

    name: str
    kind: ColumnKind = "extracted"
    description: str = ""
    choices: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @property
    def query(self) -> str:
        return " ".join([self.name, *self.keywords] if self.keywords else [self.name, self.description])


@dataclass(frozen=True)
class Route:
    """Items of the kind that `when` describes get this instruction too, and this model."""

    name: str
    when: str = ""
    instruction: str = ""
    model: str | None = None


@dataclass(frozen=True)
class Plan:
    """`guidance` holds what the person's feedback asks of every item, beyond the columns."""

    instruction: str
    columns: tuple[Column, ...]
    guidance: str = ""
    routes: tuple[Route, ...] = ()


@dataclass(frozen=True, kw_only=True)
class BatchRequest:
    """Paths are absolute, since the run may go on from another folder. `open_limits` are those that nobody set."""

    instruction: str
    language: Language
    docs: tuple[str, ...]
    by: By | None = None
    columns: tuple[str, ...] = ()
    routes: tuple[Route, ...] = ()
    votes: int = 1
    fresh: bool = False
    out: tuple[str, ...] = ()
    open_limits: tuple[str, ...] = ()
