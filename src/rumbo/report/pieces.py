"""What a reader sees, in the few shapes that every format knows how to draw. All text is final."""

from dataclasses import dataclass
from typing import Literal

from rumbo.messages import Language
from rumbo.report.chart import Chart
from rumbo.report.structure import Check, Citation


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style. `calculation` names the one whose figure it is."""

    text: str
    style: Literal["bold", "italic", "code"] | None = None
    calculation: str = ""


@dataclass(frozen=True)
class Mark:
    """A citation of the source numbered `source`, or with none a tag such as "[analysis]"."""

    text: str
    source: int | None = None


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A sentence or a cell, in quotation marks if it is quoted. With no `check`, it has no proof to open."""

    spans: tuple[Span, ...]
    marks: tuple[Mark, ...] = ()
    check: Check | None = None
    citations: tuple[Citation, ...] = ()
    calculations: tuple[str, ...] = ()
    is_gap: bool = False
    is_outdated: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def plain(text: str) -> Claim:
    return Claim(spans=(Span(text),))


@dataclass(frozen=True)
class Subheading:
    text: str
    kind: Literal["subheading"] = "subheading"


@dataclass(frozen=True, kw_only=True)
class Prose:
    """A paragraph has one item. `note` goes under a list, and is about all of it."""

    kind: Literal["paragraph", "list", "numbered"]
    caption: str = ""
    items: tuple[tuple[Claim, ...], ...]
    note: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool
    has_sources: bool = False


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Every row has a cell for each column. `source` and `note` go under it, and are about all of it."""

    kind: Literal["table"] = "table"
    caption: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Claim, ...], ...]
    source: Claim | None = None
    note: str = ""
    charts: tuple[Chart, ...] = ()
    shares: tuple[float, ...] = ()
    """On paper, the part of the width that each column takes."""


@dataclass(frozen=True)
class Side:
    claim: Claim
    origin: str


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """`rows` hold two or three sides each."""

    kind: Literal["disagreement"] = "disagreement"
    caption: str
    rows: tuple[tuple[Side, ...], ...]


@dataclass(frozen=True)
class Note:
    text: str
    kind: Literal["note"] = "note"


@dataclass(frozen=True)
class ListItem:
    text: str
    detail: str = ""


@dataclass(frozen=True)
class ItemList:
    """A list whose items may have a line of detail. As `facts`, each item is the label of its detail."""

    items: tuple[ListItem, ...]
    kind: Literal["items", "facts"] = "items"


@dataclass(frozen=True, kw_only=True)
class Reference:
    """`address` is empty when it is also the title; `cited` names the places cited."""

    number: int
    title: str
    address: str
    link: str | None
    date: str
    cited: str


@dataclass(frozen=True)
class References:
    entries: tuple[Reference, ...]
    kind: Literal["references"] = "references"


Piece = Subheading | Prose | TableLayout | Disagreement | Note | ItemList | References


@dataclass(frozen=True, kw_only=True)
class Part:
    """An annex is about the report rather than its subject, and is set smaller."""

    anchor: str
    title: str
    pieces: tuple[Piece, ...]
    annex: bool = False


@dataclass(frozen=True, kw_only=True)
class ReportLayout:
    """In reading order. `summary` or `highlights` opens it; with no `contents_title` it has no contents."""

    language: Language
    label: str
    title: str
    running_title: str
    subtitle: str
    dateline: str
    notice: str
    summary: Part | None
    highlights: Prose | None
    contents_title: str
    parts: tuple[Part, ...]
