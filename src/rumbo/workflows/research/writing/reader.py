"""One section's research: a model reads with tools and returns findings. `rumbo graph section` draws it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from rumbo.messages import Message
from rumbo.models.errors import BadReply
from rumbo.workflows.patterns import Block, chain, refine
from rumbo.workflows.research.corpus import Search
from rumbo.workflows.research.plan import Plan, PlannedSection
from rumbo.workflows.research.writing import planner
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.expected_calls import CONTENTS_TOKENS, CUT_SHORT, BudgetGuard
from rumbo.workflows.research.writing.manuscript import marks_in, tidied
from rumbo.workflows.research.writing.tools import SourceTools, ToolLoop

FINDINGS_TOKENS = 2500
TURNS_WHEN_SENT_BACK = 2

_NOT_FOUND = "NOT FOUND"
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_LAST_TURN = "That was your last turn with tools. Reply now with your findings."
_SENT_BACK = "A reviewer finds this missing. Look for it, then reply with the further findings only:\n"
_STOPPED = Message(
    "Its researcher gave no usable findings, so it was written from the passages found until then.",
    "Su investigador no dio hallazgos utilizables, así que se escribió con los pasajes hallados hasta entonces.",
)


@dataclass(frozen=True)
class Finding:
    """With no statement, they are passages that nobody has summed up."""

    statement: str
    passages: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Findings:
    """`known` are the passages that were seen, or were the best matches of the searches `asked` at the start.

    `queries` are all the searches made, and `faults` mishaps that the report must state.
    """

    found: tuple[Finding, ...] = ()
    not_found: tuple[str, ...] = ()
    asked: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()

    def after(self, earlier: "Findings") -> "Findings":
        """A revision's findings, with those of the section's earlier reading."""
        names = ("found", "asked", "queries", "pages", "known")
        merged: Any = {name: tuple(dict.fromkeys([*getattr(self, name), *getattr(earlier, name)])) for name in names}
        return replace(self, **merged)


class SectionReader:
    """Each step returns the reader, for the next."""

    def __init__(
        self,
        context: ModelContext,
        guard: BudgetGuard,
        plan: Plan,
        section: PlannedSection,
        search: Search,
        instruction: str,
    ) -> None:
        self._context, self._guard, self._section, self._search = context, guard, section, search
        self._sources = SourceTools(context, search.pages)
        self._about = {
            "section": section,
            "instruction": instruction,
            "others": [each for each in plan.researched if each != section],
            "drawn": [each for each in plan.sections if not each.research and each.role != "summary"],
            "contents": "" if context.is_small else context.contents(search.queries, CONTENTS_TOKENS),
        }
        self._regrades = 0 if context.is_small else context.request.effort.regrades
        self._is_stopped = self._is_sent_back = False
        self._faults: list[Message] = []

    def first_search(self) -> Self:
        context, effort = self._context, self._context.request.effort
        output = min(FINDINGS_TOKENS, context.gateway.room("writer", 0) // 4)
        conversation = context.gateway.conversation(
            "writer", step=f"read: {self._section.title} ({self._section.id})", max_output_tokens=output
        )
        turns = 0 if context.is_small else effort.turns
        found = self._sources.first_search(self._search.queries, min(effort.first_tokens, conversation.room() // 2))
        prompt = context.prompt("read", **self._about, turns=turns, queries=self._search.queries, found=found)
        self._loop = ToolLoop(conversation, prompt, self._sources.tools if turns else {}, effort.turn_tokens)
        self._loop.turns_left = turns
        self._is_stopped = not (turns or self._sources.seen)
        return self

    def read(self) -> Self:
        if self._is_stopped or not self._can_afford(1):
            self._is_stopped = True
            return self
        if self._loop.turns_left and not self._can_afford(2):
            self._loop.turns_left = 0
        if not (self._loop.turns_left or self._context.is_small):
            self._loop.tell(_LAST_TURN)
        self._begin(Message("reading", "leyendo"))
        try:
            self._loop.think()
        except BadReply:
            self._stop()
        else:
            if self._loop.last.calls and not self._loop.turns_left:
                self._stop()
        return self

    def has_findings(self) -> bool:
        return self._is_stopped or not self._loop.last.calls

    def use_tools(self) -> Self:
        calls = [
            f"{call['name']}: {' · '.join(map(str, call['args'].values()))}"[:200] for call in self._loop.last.calls
        ]
        self._begin(Message("searching and opening sources", "buscando y abriendo fuentes"), calls)
        self._loop.use_tools()
        return self

    def grade(self) -> Self:
        self._is_sent_back = False
        if self._is_stopped or not self._regrades or not self._can_afford(3):
            return self
        self._regrades -= 1
        self._begin(Message("checking what is missing", "comprobando qué falta"))
        prompt = self._context.prompt("review", **self._about, findings="\n".join(self._for_the_grader()))
        try:
            step = f"review: {self._section.title}"
            reply = self._context.gateway.ask(
                "grader", prompt.system, prompt.user, planner.Review, step=step, max_output_tokens=500
            )
        except BadReply:
            return self
        if missing := [*filter(str.strip, reply.model_dump()["missing"])]:
            self._loop.tell(_SENT_BACK + "\n".join(f"- {each}" for each in missing))
            self._loop.turns_left, self._is_sent_back = TURNS_WHEN_SENT_BACK, True
        return self

    def is_complete(self) -> bool:
        return not self._is_sent_back

    def findings(self) -> Findings:
        search, sources, language = self._search, self._sources, self._context.request.language
        lines = list(self._lines())
        found = [each for each in lines if each.passages]
        not_found = [each.statement for each in lines if not each.passages and _NOT_FOUND in each.statement.upper()]
        if self._is_stopped or not (found or not_found):
            unread = dict.fromkeys([*sources.opened, *([] if found else sources.seen)])
            found += [Finding("", (id,)) for id in unread]
        return Findings(
            found=tuple(dict.fromkeys(found)),
            not_found=tuple(not_found),
            asked=search.queries,
            queries=tuple(dict.fromkeys(sources.queries)),
            pages=tuple(sources.pages),
            known=tuple({**sources.seen, **self._context.corpus.leading(search.pages, search.queries)}),
            faults=(*search.faults, *dict.fromkeys(each.in_(language) for each in self._faults)),
        )

    def _lines(self) -> Iterator[Finding]:
        for line in (line for reply in self._loop.replies for line in tidied(reply.text).splitlines()):
            statement, marks = marks_in(_BULLET.sub("", line.strip()))
            yield Finding(statement, tuple(each.id for each in map(self._sources.passage, marks) if each))

    def _for_the_grader(self) -> Iterator[str]:
        for each in (each for each in self._lines() if each.statement):
            cited = (self._sources.seen[id] for id in each.passages)
            places = dict.fromkeys(f"{passage.file}, {passage.locator}" for passage in cited)
            yield f"- {each.statement}" + f" ({'; '.join(places)})" * bool(places)

    def _can_afford(self, calls: int) -> bool:
        step = f"{self._section.id}/{len(self._loop.replies)}/{calls}"
        if not (allowed := self._guard.allows_reading(step, calls, self._loop.size)):
            self._faults.append(CUT_SHORT)
        return allowed

    def _stop(self) -> None:
        self._is_stopped = True
        self._faults.append(_STOPPED)

    def _begin(self, stage: Message, details: Sequence[str] = ()) -> None:
        self._context.run.begin(self._section.id, self._section.title, stage, details)


def section_graph() -> Block[SectionReader, SectionReader]:
    """Both loops bound themselves: a depth has so many turns with tools, and so many reviews."""
    reading = refine(SectionReader.read, SectionReader.use_tools, until=SectionReader.has_findings, rounds=None)
    return chain(
        SectionReader.first_search,
        refine(chain(reading, SectionReader.grade), until=SectionReader.is_complete, rounds=None),
    )
