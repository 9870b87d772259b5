"""A research request, and the effort that each depth allows."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from rumbo.messages import Language

DepthName = Literal["quick", "standard", "deep"]


@dataclass(frozen=True)
class Depth:
    """How much is read and written.

    A section's reader starts from `first_tokens` of search results. It may use its tools in `turns` replies, reading
    up to `turn_tokens` in each, and is sent back by the grader up to `regrades` times. `words` guides the whole report.
    """

    sections: int
    queries: int
    pages_a_query: int
    first_tokens: int
    turns: int
    turn_tokens: int
    regrades: int
    words: int
    brief_words: int


DEPTHS: dict[DepthName, Depth] = {
    "quick": Depth(3, 2, 3, first_tokens=3000, turns=3, turn_tokens=7000, regrades=0, words=500, brief_words=280),
    "standard": Depth(5, 3, 5, first_tokens=4000, turns=4, turn_tokens=12000, regrades=1, words=1500, brief_words=600),
    "deep": Depth(8, 4, 8, first_tokens=6000, turns=6, turn_tokens=14000, regrades=2, words=3000, brief_words=1400),
}


@dataclass(frozen=True, kw_only=True)
class ResearchRequest:
    """Paths are absolute, since the run may go on from another folder."""

    topic: str
    language: Language
    depth: DepthName = "standard"
    outline: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()
    web: bool = False
    urls: tuple[str, ...] = ()
    search: str | None = None
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    since: date | None = None
    out: tuple[str, ...] = ()

    @property
    def effort(self) -> Depth:
        return DEPTHS[self.depth]

    @property
    def mixes_private_and_web(self) -> bool:
        return self.web and bool(self.docs)
