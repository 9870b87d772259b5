"""A brief's section, as it is stored."""

from dataclasses import dataclass, field

from rumbo.report.structure import Block


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a stored passage."""

    passage: str
    quote: str = ""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A sentence or a row, with the words that it quotes. Stored drafts by a model have other states too."""

    text: str
    quotes: tuple[Excerpt, ...] = ()
    block: int = 0
    cells: tuple[str, ...] = ()
    state: str = "quoted"


@dataclass(frozen=True, kw_only=True)
class Text:
    """A claim's `block` indexes `blocks`."""

    claims: tuple[Claim, ...] = ()
    blocks: tuple[Block, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Draft(Text):
    """`shown` has the passages that it was chosen from, and `considered` the best matches of the searches `asked`.

    `faults` are mishaps that the report must state.
    """

    asked: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    shown: dict[str, str] = field(default_factory=dict)
    considered: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()

    @property
    def standing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.state in ("quoted", "passed")]

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(quote.passage for claim in self.standing for quote in claim.quotes))
