"""A section's first searches, and which of them may leave the machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rumbo.messages import Message
from rumbo.runs.context import RunContext
from rumbo.workflows.research.plan import PlannedSection
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves

_WEB_DOWN = Message(
    "The web search failed, so only the documents were used.",
    "La búsqueda en la web falló, así que solo se usaron los documentos.",
)


@dataclass(frozen=True)
class Search:
    """`pages` are the addresses found, which have been read. `faults` are mishaps that the report must state."""

    queries: tuple[str, ...]
    pages: tuple[str, ...]
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Searcher:
    """`public_queries` gives a section's queries as written without sight of the user's documents."""

    context: RunContext
    request: Request
    shelves: Shelves
    public_queries: Callable[[PlannedSection], Sequence[str]]

    def search(self, section: PlannedSection, more: Sequence[str] = ()) -> Search:
        queries = tuple(dict.fromkeys([*more, *section.queries])) or (f"{section.title} {self.request.topic}",)
        self.context.begin(section.id, section.title, Message("searching", "buscando"), queries)
        leads, error = self.shelves.web.search(self._for_the_web(section, queries))
        if error and not self.request.docs:
            raise error
        pages = tuple(lead.url for lead in leads)
        self.shelves.web.require_some(pages)
        return Search(queries, pages, (_WEB_DOWN.in_(self.request.language),) if error else ())

    def _for_the_web(self, section: PlannedSection, wanted: Sequence[str]) -> Sequence[str]:
        """A query written with the documents in sight could give them away."""
        if not self.request.mixes_private_and_web:
            return wanted if self.request.web else ()
        if self.context.record.unattended:
            return self.public_queries(section)
        return section.queries  # A person read these in the plan, and approved it.
