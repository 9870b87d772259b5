"""A section while it is being written. All of it is plain JSON, to live in a checkpoint."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from rumbo.report.structure import Block


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a stored passage; with no `quote`, the whole of it."""

    passage: str
    quote: str = ""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A sentence on its way to the report.

    It starts `new`. Code makes it `failed`, `quoted`, or `open` for the grader, who makes it `passed`
    or `failed`. `evidence` is what it cites, and `quotes` the exact words there that bear it out.
    Without evidence it is the writer's analysis. `shared` is how much of its wording is in its quotes.
    """

    text: str
    evidence: tuple[Excerpt, ...] = ()
    block: int = 0
    cells: tuple[str, ...] = ()
    state: Literal["new", "open", "quoted", "passed", "failed"] = "new"
    quotes: tuple[Excerpt, ...] = ()
    sure: bool = False
    shared: float = 1
    doubts: tuple[str, ...] = ()
    reason: str = ""
    rewritten: bool = False

    @property
    def stands(self) -> bool:
        return self.state in ("quoted", "passed")

    @property
    def is_likely_to_stand(self) -> bool:
        return self.stands or (self.state == "open" and self.sure)


@dataclass(frozen=True)
class Missing:
    """Something that a section should say and does not, with a search that might find it."""

    question: str
    query: str = ""


@dataclass(frozen=True, kw_only=True)
class Text:
    """What an author wrote in one go. A claim's `block` indexes `blocks`."""

    claims: tuple[Claim, ...] = ()
    blocks: tuple[Block, ...] = ()
    missing: tuple[Missing, ...] = ()


@dataclass(frozen=True)
class Basis:
    """How many claims some drafts have, and the sentences among them that a summary may use."""

    claims: int = 0
    usable: tuple[str, ...] = ()

    @classmethod
    def of(cls, drafts: Iterable["Draft"]) -> "Basis":
        claims = [claim for draft in drafts for claim in draft.claims]
        return cls(len(claims), tuple(claim.text for claim in claims if claim.is_likely_to_stand))

    def holds_in(self, later: "Basis") -> bool:
        """Whether nothing has been added since, and nothing usable withdrawn."""
        return self.claims == later.claims and {*self.usable} <= {*later.usable}


@dataclass(frozen=True, kw_only=True)
class Draft:
    """`passages` are this round's, and `considered` the best matches, seen or not.

    `shown` has every round's passages, each with the part that the writer saw, or nothing if it saw it whole.
    `missing` is what the grader found lacking, and `unanswered` what the writer did not find.
    It `is_pending` while its last addition waits for the grader. `faults` are mishaps that the report must state.
    `written_from` is what the other sections said when a summary was written.
    """

    round: int = 0
    queries: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()
    shown: dict[str, str] = field(default_factory=dict)
    considered: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    blocks: tuple[Block, ...] = ()
    graded: bool = False
    is_pending: bool = False
    written_from: Basis = Basis()
    complete: bool = True
    missing: tuple[Missing, ...] = ()
    unanswered: tuple[Missing, ...] = ()
    faults: tuple[str, ...] = ()

    @property
    def seen(self) -> list[str]:
        return list(self.shown)

    @property
    def standing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.stands]

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(quote.passage for claim in self.standing for quote in claim.quotes))

    @property
    def gaps(self) -> list[str]:
        return [each.question for each in (self.missing or self.unanswered) if each.question]
