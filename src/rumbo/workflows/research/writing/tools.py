"""A model's bounded tool loop, and the tools with which it searches, reads and cites a run's sources."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from rumbo.errors import RumboError
from rumbo.evidence.selection import best_hits, choose_passages
from rumbo.language.tokens import estimate_tokens
from rumbo.models.conversation import Conversation, ModelReply, describe_tool
from rumbo.models.prompt import Turn, size_of, storable
from rumbo.models.schemas import problems_in
from rumbo.models.tool_calls import ParsedReply
from rumbo.sources.outline import in_section, on_pages, outline_of
from rumbo.sources.passage import Passage
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.shared import source as shown
from rumbo.workflows.shared.prompts import Prompt, as_data, render_part

_MOST_CALLS_A_TURN = 12
_MOST_FUTILE_TURNS = 2
_LEAST_ROOM = 1000

_SOURCES = Path(shown.__file__).with_name("sources.j2")
_RESULTS = 6
_NEIGHBOURS_BEFORE, _NEIGHBOURS_AFTER = 2, 4
_TAG_TOKENS = 20
_TOKENS_AN_ENTRY = 14


class ToolError(Exception):
    """Why a call did nothing, in words for the model."""


@dataclass(frozen=True)
class Tool:
    """`run` is given the arguments, and the tokens that its answer may have. The model's docstring describes it."""

    arguments: type[BaseModel]
    run: Callable[[Any, int], str]


class ToolLoop:
    """Turns are only ever appended, so a provider's cache serves all but the last.

    Nothing is stored: after a crash the ledger gives the same replies to the same turns.
    """

    def __init__(self, conversation: Conversation, prompt: Prompt, tools: Mapping[str, Tool], turn_tokens: int) -> None:
        self._conversation, self._tools, self._turn_tokens = conversation, tools, turn_tokens
        self._described = describe_tools(tools)
        self._turns: list[Turn] = [{"role": "system", "content": storable(prompt.system)}]
        self._made: set[str] = set()
        self._futile = 0
        self.turns_left = 0
        self.replies: list[ModelReply] = []
        self.failed = False
        """Whether a call of the last turn failed."""
        self.tell(prompt.user)

    @property
    def size(self) -> int:
        return size_of(self._turns)

    @property
    def room(self) -> int:
        """The tokens that can still be added."""
        return self._conversation.room(self._described) - self.size

    @property
    def last(self) -> ModelReply:
        return self.replies[-1]

    @property
    def awaits_tools(self) -> bool:
        return "tool_calls" in self._turns[-1]

    def tell(self, text: str) -> None:
        self._turns.append({"role": "user", "content": storable(text)})

    def think(self, validate: Callable[[ParsedReply], None] | None = None) -> None:
        self.replies.append(self._conversation.reply(self._turns, self._described, validate=validate))
        self._turns.append(self._conversation.as_turn(self.last))

    def use_tools(self, reserve: int = 0) -> None:
        """Answers the last reply's calls, leaving `reserve` tokens of room."""
        calls, left = self.last.calls, min(self._turn_tokens, self.room - reserve - _LEAST_ROOM // 2)
        answers = dict.fromkeys(range(len(calls)), (f"Not done: at most {_MOST_CALLS_A_TURN} calls a turn.", True))
        # Those that read go last, so that they have the tokens that the others leave.
        waiting = sorted(range(len(calls))[:_MOST_CALLS_A_TURN], key=lambda number: calls[number]["name"] == "read")
        for place, number in enumerate(waiting):
            try:
                answers[number] = self._run(calls[number], left // (len(waiting) - place)), False
            except ToolError as error:
                answers[number] = str(error), True
            left -= estimate_tokens(answers[number][0])
        for call, (text, failed) in zip(calls, answers.values(), strict=True):
            about = {"tool_call_id": call["id"], "name": call["name"], "failed": failed}
            self._turns.append({"role": "tool", "content": storable(text), **about})
        failures = [failed for _, failed in answers.values()]
        self.failed = any(failures)
        self._futile = self._futile + 1 if all(failures) else 0
        is_spent = self._futile >= _MOST_FUTILE_TURNS or self.room - reserve < _LEAST_ROOM
        self.turns_left = 0 if is_spent else self.turns_left - 1

    def _run(self, call: dict[str, Any], tokens: int) -> str:
        if not (tool := self._tools.get(call["name"])):
            raise ToolError(f"There is no such tool, only: {', '.join(self._tools)}.")
        if (made := json.dumps([call["name"], call["args"]], sort_keys=True)) in self._made:
            raise ToolError("This very call was already made. Its answer is above.")
        try:
            answer = tool.run(tool.arguments.model_validate(call["args"]), tokens)
        except ValidationError as error:
            raise ToolError(f"Bad arguments: {problems_in(error)}") from None
        except RumboError as error:
            # A search that may not be paid for stops the run, or the report would be written without it.
            if error.code in ("interrupted", "budget_reached", "model_unavailable"):
                raise
            raise ToolError(error.text.en) from None
        self._made.add(made)
        return answer


def describe_tools(tools: Mapping[str, Tool]) -> list[dict[str, Any]]:
    return [describe_tool(tool.arguments) | {"name": name} for name, tool in tools.items()]


class ListDocuments(BaseModel):
    """Lists the reader's documents that match some words, with their titles and dates."""

    words: str


class Search(BaseModel):
    """Finds the passages that best match a few keywords, worded as the sources would word them."""

    query: str = Field(max_length=400)
    documents: list[str] = Field([], description="Names of documents to keep to. Default: all.")


class SearchWeb(BaseModel):
    """Searches the web, and gives the results with their best passages."""

    query: str = Field(max_length=300)


class Outline(BaseModel):
    """Gives a document's headings and where each begins, and a web page's links."""

    document: str


class Read(BaseModel):
    """Reads a document's pages, one of its sections, or all of it; or the text and whole table around a passage."""

    document: str = Field("", description="Its name, or a web page's id such as w3.")
    pages: str | int = Field("", description='Such as "41" or "39-42".')
    section: str = Field("", description="A heading, or its first words.")
    around: str = Field("", description="In place of the rest: a passage's id.")


class SourceTools:
    """For one conversation. A model never writes an address: it opens a page by an id that it was given."""

    def __init__(self, context: ModelContext, pages: Sequence[str] = ()) -> None:
        self._context, self._corpus = context, context.corpus
        self._names = {each.source: name for name, each in context.documents.items()}
        self._addresses: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self._by_id: dict[str, Passage] = {}
        self.pages = list(pages)
        self.queries: list[str] = []
        self.seen: dict[str, Passage] = {}
        self.opened: list[str] = []
        """The passages that the model chose to read."""

    @property
    def tools(self) -> dict[str, Tool]:
        tools = {"search": Tool(Search, self._search), "outline": Tool(Outline, self._outline)}
        tools["read"] = Tool(Read, self._read)
        if self._names:
            tools["list_documents"] = Tool(ListDocuments, lambda it, tokens: self._context.contents([it.words], tokens))
        if self._corpus.web.takes_any_query:
            tools["search_web"] = Tool(SearchWeb, self._search_web)
        return tools

    def id_of(self, passage: Passage) -> str:
        id = self._ids.setdefault(passage.id, f"p{len(self._ids) + 1}")
        self._by_id[id] = passage
        return id

    def passage(self, id: str) -> Passage | None:
        return self._by_id.get(id.strip().lower())

    def first_search(self, queries: Sequence[str], tokens: int) -> str:
        self.queries += queries
        return self.show(choose_passages(self._corpus.holding(self.pages), queries, tokens), tokens) or "No match."

    def show(self, passages: Iterable[Passage], tokens: int) -> str:
        """Those that fit and are new, best first, set out in their documents' order."""
        new = [each for each in dict.fromkeys(passages) if each.id not in self.seen]
        fitting = self._within(new, tokens)
        self._corpus.keep(fitting)
        self.seen |= {each.id: each for each in fitting}
        order = list(dict.fromkeys(each.source for each in fitting))
        fitting.sort(key=lambda each: (order.index(each.source), each.position))
        sources = [(self._as_source(each), self.id_of(each)) for each in fitting]
        return render_part(_SOURCES, documents=shown.by_document(sources))

    def _within(self, passages: Sequence[Passage], tokens: int) -> list[Passage]:
        def fits(passage: Passage) -> bool:
            nonlocal tokens
            tokens -= estimate_tokens(shown.Source.of(passage).text) + _TAG_TOKENS
            return tokens >= 0

        return [*takewhile(fits, passages)] or list(passages[:1])

    def _as_source(self, passage: Passage) -> shown.Source:
        source = shown.Source.of(passage)
        name = self._names.get(passage.source) or self._page_id(passage.source)
        has_number = passage.locator not in passage.headings
        return shown.Source(
            source.name if name == passage.file else f"{name}: {source.name}",
            source.text,
            ", ".join(filter(None, (passage.locator * has_number, source.place))),
        )

    def _page_id(self, address: str) -> str:
        return self._addresses.setdefault(address, f"w{len(self._addresses) + 1}")

    def _search(self, asked: Search, tokens: int) -> str:
        named = [self._source_called(name) for name in asked.documents]
        pages = (each for source in named if source not in self._names for each in self._passages_of(source))
        within = [*named, *{each.source for each in pages}] or None
        self.queries.append(asked.query)
        return self._results(asked.query, self.pages, within, tokens)

    def _results(self, query: str, pages: Sequence[str], within: Sequence[str] | None, tokens: int) -> str:
        hits = best_hits(self._corpus.holding(pages, within), query, 2 * _RESULTS)
        found = [hit.passage for hit in hits if hit.score > 0]
        known = [self._ids[each.id] for each in found[:_RESULTS] if each.id in self.seen]
        text = self.show([each for each in found if each.id not in self.seen][:_RESULTS], tokens)
        again = f"Among the best, and shown elsewhere: {', '.join(known)}" if known else ""
        return "\n".join(filter(None, (text, again))) or "No match. Try other words."

    def _search_web(self, asked: SearchWeb, tokens: int) -> str:
        leads, error = self._corpus.web.search([asked.query])
        if error := error or self._corpus.web.doubt(asked.query):
            raise error
        self.queries.append(asked.query)
        urls = [lead.url for lead in leads]
        self.pages += [url for url in urls if url not in self.pages]
        listed = [f"{self._page_id(lead.url)}: {lead.title} ({lead.url[:120]})" for lead in leads]
        return "\n".join([*map(as_data, listed), self._results(asked.query, urls, None, tokens)])

    def _outline(self, asked: Outline, tokens: int) -> str:
        source = self._source_called(asked.document)
        entries = outline_of(self._passages_of(source), max(tokens // _TOKENS_AN_ENTRY, 10))
        lines = [
            f"{'#' * each.level} {each.title}" + f" ({each.locator})" * (each.locator != each.title) for each in entries
        ]
        links = self._corpus.web.links_of(source) if source not in self._names else []
        lines += [f"Link {self._page_id(link.url)}: {link.title} ({link.url[:120]})" for link in links]
        return as_data("\n".join(lines)) or "It has no headings. Read its pages, or search in it."

    def _read(self, asked: Read, tokens: int) -> str:
        passages = self._around(asked.around) if asked.around else self._chosen(asked)
        known = [self._ids[each.id] for each in passages if each.id in self.seen]
        lines = [self.show(passages, tokens), f"Shown elsewhere: {', '.join(known)}" if known else ""]
        self.opened += [each.id for each in passages if each.id in self.seen]
        if rest := [each for each in passages if each.id not in self.seen]:
            lines.append(f"Not shown, for lack of room: {len(rest)} more passages, from {rest[0].locator} on.")
            lines.append("Ask for those pages or a narrower section, or read around the last passage.")
        return "\n".join(filter(None, lines))

    def _chosen(self, asked: Read) -> list[Passage]:
        passages = self._passages_of(self._source_called(asked.document))
        if asked.section:
            passages = in_section(passages, asked.section)
        return on_pages(passages, str(asked.pages)) if asked.pages else passages

    def _around(self, id: str) -> list[Passage]:
        if not (passage := self.passage(id)):
            raise ToolError(f"No passage has the id {id}.")
        first, last = passage.position - _NEIGHBOURS_BEFORE, passage.position + _NEIGHBOURS_AFTER
        document = self._corpus.passages_of(passage.source) or [passage]
        return [each for each in document if first <= each.position <= last or 0 != each.table == passage.table]

    def _source_called(self, name: str) -> str:
        pages = {id: address for address, id in self._addresses.items()}
        if address := pages.get(name.partition(":")[0].strip().lower()) or (name in self._addresses and name):
            return address
        library = self._corpus.library
        if library and (source := library.source_called(name)) in self._names:
            return source
        raise ToolError(f"“{name[:100]}” is not a document's name, nor the id of a page that you were shown.")

    def _passages_of(self, source: str) -> list[Passage]:
        if source in self._names:
            return self._corpus.passages_of(source)
        passages = self._corpus.passages_of(source) or self._corpus.web.open(source)
        if source not in self.pages and self._corpus.web.has_read(source):
            self.pages.append(source)
        return passages
