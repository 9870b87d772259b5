"""One writer for the whole report: it reads, calculates, writes, and mends what fails the check."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain as joined
from itertools import zip_longest
from typing import Self

from pydantic import BaseModel, Field

from rumbo.evidence.calculation_inputs import Calculate
from rumbo.evidence.calculations import calculate
from rumbo.evidence.provenance import Calculation
from rumbo.language.tokens import estimate_tokens
from rumbo.messages import Message, say
from rumbo.models.errors import BadReply, BudgetReached
from rumbo.models.tool_calls import ParsedReply
from rumbo.report.structure import Report
from rumbo.sources.passage import Passage
from rumbo.sources.table import whole_table
from rumbo.workflows.patterns import Block, chain, refine
from rumbo.workflows.patterns.block import named
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.writing.checker import ManuscriptChecker, StatementCheck, working_of
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.conversion import GAPS, ManuscriptBuilder, opens_before_headings, placed
from rumbo.workflows.research.writing.expected_calls import CONTENTS_TOKENS, BudgetGuard, report_words
from rumbo.workflows.research.writing.manuscript import Paragraph, Statement, marks_in, parse, require_language, tidied
from rumbo.workflows.research.writing.reader import Findings
from rumbo.workflows.research.writing.tools import SourceTools, Tool, ToolError, ToolLoop, describe_tools
from rumbo.workflows.shared.cost import ExpectedCall
from rumbo.workflows.shared.prompts import as_data

_TOKENS_A_WORD = 5  # Room for marks, tables and a report that runs long.
_SHARE_FOR_EVIDENCE = 0.45
_PARTS_OF_A_WHOLE_TABLE = 4
_TURNS_TO_EDIT = 3

_LAST_TURN = "That was your last turn with tools. Reply now with the text."
_REPAIR = """These failed the check, and will be removed unless you mend them with `edit`. Where one is true, keep its \
point: cite the passage that states it, have its figure calculated, or mark it as a proposal or an assumption. \
Otherwise say what the source says, or take it out and mend what leant on it.
"""
_LAST_READING = """This is the report as it stands. Read it once more as its reader. Does it answer every point, \
consistently from the opening to the end? Does any figure, assumption or piece of advice contradict another? Is \
anything said twice, left dangling, or hard to follow? Mend what matters in one call of `edit`, or reply "Done."
"""
_REWRITE = "Reply with the whole text again, with those mended."
_CUT_SHORT = Message(
    "The run was near one of its limits, so the writer's own reading and repairs were cut short.",
    "La ejecución estaba cerca de uno de sus límites, así que se acortaron la lectura y las correcciones del redactor.",
)


class Replacement(BaseModel):
    old: str = Field(description="A stretch of your Markdown, marks included, just long enough to occur only once.")
    new: str


class Edit(BaseModel):
    """Changes the text that you have written, once you are asked to. Put all the changes in one call."""

    replacements: list[Replacement]


@dataclass(frozen=True, kw_only=True)
class WritingTask:
    """A new report; or `changes` to an `earlier` one; or a `question` about that one.

    `moved` has, for each passage of the earlier report, the one that now stands in its place, if any.
    """

    plan: Plan
    findings: Mapping[str, Findings]
    earlier: Report | None = None
    calculations: Sequence[Calculation] = ()
    gaps: Sequence[str] = ()
    moved: Mapping[str, Passage | None] = field(default_factory=dict)
    changes: Sequence[str] = ()
    question: str = ""


class Writer:
    """Each step returns the writer, for the next."""

    def __init__(self, context: ModelContext, assignment: WritingTask, guard: BudgetGuard | None) -> None:
        self._context, self._assignment, self._guard = context, assignment, guard
        self._plan, self._language = assignment.plan, context.request.language
        pages = dict.fromkeys(url for each in assignment.findings.values() for url in each.pages)
        self.sources = SourceTools(context, list(pages))
        said = [context.request.topic, *context.feedback, *self._plan.facts, assignment.question]
        self._user_texts = list(filter(None, said))
        self._text = ""
        self._is_done = False
        self.calculations = list(assignment.calculations)
        self.paragraphs: dict[str, list[Paragraph]] = {}
        self.results: dict[Statement, StatementCheck] = {}
        self.faults: list[Message] = []

    def collect_evidence(self) -> Self:
        """Opens the conversation with as much of the evidence as leaves room to work."""
        context, assignment, plan = self._context, self._assignment, self._plan
        words, gateway = report_words(context, plan), context.gateway
        self._length = min(1000 + _TOKENS_A_WORD * words, gateway.room("writer", 0) // 3)
        conversation = gateway.conversation("writer", step="write", max_output_tokens=self._length)
        tools = {} if context.is_small else self._tools()
        turns = context.request.effort.turns + 1 if tools else 0
        room = int(_SHARE_FOR_EVIDENCE * conversation.room(describe_tools(tools)))
        evidence = self.sources.show(self._evidence(), room)
        transcriber = ManuscriptBuilder(assignment.earlier, self._id_of) if assignment.earlier else None
        manuscript = transcriber.manuscript(plan, assignment.gaps) if transcriber else ""
        self._proof = ManuscriptChecker(
            context, self.sources, self._user_texts, transcriber.settled if transcriber else {}
        )
        prompt = context.prompt(
            "ask" if assignment.question else "write",
            tools=bool(tools),
            turns=turns,
            words=words,
            gaps=GAPS.in_(self._language),
            contents=context.contents([context.request.topic], CONTENTS_TOKENS) if tools else "",
            evidence=evidence,
            findings=list(self._findings()),
            calculations="\n".join(map(self._working, self.calculations)),
            plan=plan,
            opens_before_headings=opens_before_headings(plan),
            manuscript=manuscript,
            changes=assignment.changes,
            question=assignment.question,
        )
        # An answer is graded in the light of the report that it follows.
        self._before, self._text = (f"{manuscript}\n\n", "") if assignment.question else ("", manuscript)
        self._loop = ToolLoop(conversation, prompt, tools, context.request.effort.turn_tokens)
        self._loop.turns_left = turns
        return self

    def write(self) -> Self:
        self._begin(Message("writing", "redactando"))
        loop = self._loop
        if loop.turns_left and not self._text and not self._can_afford(2):
            loop.turns_left = 0
        if not (loop.turns_left or self._text or self._context.is_small):
            loop.tell(_LAST_TURN)
        self._is_done = False
        loop.think(None if self._text else self._require_text)
        if not loop.last.calls:
            text = tidied(loop.last.text)
            self._text = text if not self._text or self._is_whole(text) else self._text
            self._is_done = True
        elif self._text:
            self.use_tools()
            has_edited = any(call["name"] == "edit" for call in loop.last.calls) and not loop.failed
            self._is_done = has_edited or not loop.turns_left
        return self

    def has_written(self) -> bool:
        return self._is_done

    def use_tools(self) -> Self:
        if self._loop.awaits_tools:
            calls = [call["name"] for call in self._loop.last.calls]
            self._begin(Message("reading and calculating", "leyendo y calculando"), calls)
            self._loop.use_tools(reserve=0 if self._text else self._length * 2)
        return self

    def check(self) -> Self:
        self._begin(Message("checking", "comprobando"))
        names = {each.name for each in self.calculations}
        self.paragraphs = placed(parse(self._text, names, self._language), self._plan, self._language)
        statements = [each for some in self.paragraphs.values() for paragraph in some for each in paragraph.statements]
        unmarked = "\n".join(marks_in(line, names)[0] for line in (self._before + self._text).splitlines())
        self.results = self._proof.check(statements, self.calculations, unmarked)
        return self

    def nothing_to_repair(self) -> bool:
        return self._proof.grader_failed or not self._problems()

    def repair(self) -> Self:
        if not self.nothing_to_repair():
            problems = self._problems()
            request = _REPAIR + as_data("\n".join(f"- {each}" for each in problems))
            request += f"\n{_REWRITE}" * self._context.is_small
            stage = Message("mending what failed the check", "corrigiendo lo que no pasó la comprobación")
            self._revise(request, stage, problems)
        return self

    def last_reading(self) -> Self:
        is_one_answer = self._context.request.depth == "quick" and len(self._plan.sections) == 1
        if not (is_one_answer or self._assignment.earlier or self._context.is_small or self._proof.grader_failed):
            shown = f"<draft>\n{as_data(self._text)}\n</draft>\n" * (self._loop.room > 2 * self._length)
            self._revise(shown + _LAST_READING, Message("reading the whole once more", "releyendo el conjunto"))
        return self

    @property
    def grader_failed(self) -> bool:
        return self._proof.grader_failed

    def _revise(self, request: str, stage: Message, details: Sequence[str] = ()) -> None:
        """A writer that fails now, or cannot be afforded, leaves the text as it is."""
        if not self._can_afford(1):
            return
        self._begin(stage, details)
        self._loop.tell(request)
        self._loop.turns_left = _TURNS_TO_EDIT
        try:
            _writing()(self)
        except BadReply:
            return
        except BudgetReached:
            self.faults.append(_CUT_SHORT)

    def _problems(self) -> list[str]:
        failed = [f"“{each.claim or each.text}”: {it.problem}" for each, it in self.results.items() if it.problem]
        empty = [each.title for each in self._plan.sections if not self.paragraphs[each.id]]
        return [*failed, *(f"Nothing stands under “## {title}”." for title in empty if not self._assignment.question)]

    def _require_text(self, said: ParsedReply) -> None:
        if said.calls and not self._loop.turns_left:
            raise ValueError("you have no more turns with tools, so it must be the text")
        if not said.calls:
            require_language([marks_in(tidied(said.text))[0]], self._language)
            has_findings = any(each.found for each in self._assignment.findings.values())
            if has_findings and not self._assignment.question and not re.search(r"\[[^\]]+\]", said.text):
                raise ValueError("no sentence ends with the id of a passage in square brackets")

    def _is_whole(self, text: str) -> bool:
        """Whether a reply is the text over again, and not a remark."""
        headings = [len(re.findall(r"^## ", each, re.MULTILINE)) for each in (text, self._text)]
        return headings[0] >= headings[1] and 2 * len(text) > len(self._text) and text != "Done."

    def _tools(self) -> dict[str, Tool]:
        return self.sources.tools | {"calculate": Tool(Calculate, self._calculate), "edit": Tool(Edit, self._edit)}

    def _calculate(self, request: Calculate, _: int) -> str:
        corpus = self._context.corpus
        outcome = calculate(
            request,
            self.calculations,
            self.sources.passage,
            self._user_texts,
            document=corpus.passages_of,
            language=self._language,
        )
        self.calculations = list(outcome.calculations)
        # A column's figures may come from parts of its table that nobody was shown.
        cited = [citation for each in self.calculations for figure in each.inputs for citation in figure.citations]
        if unkept := [each for each in cited if each.passage not in corpus.stored([each.passage])]:
            parts = (passage for source in {each.source for each in unkept} for passage in corpus.passages_of(source))
            corpus.keep(part for part in parts if part.id in {each.passage for each in unkept})
        return outcome.reply()

    def _edit(self, edit: Edit, _: int) -> str:
        if not self._text:
            raise ToolError("There is nothing to edit yet. Reply with the text.")
        failures = []
        for each in edit.replacements:
            found = list(re.finditer(r"\s+".join(map(re.escape, each.old.split())), self._text))
            if len(found) == 1:
                self._text = self._text[: found[0].start()] + each.new.strip(" ") + self._text[found[0].end() :]
            else:
                failures.append(f"Not replaced, as it occurs {len(found)} times: {each.old[:200]}")
        if failures:
            raise ToolError("\n".join([*failures, "Any others were replaced."]))
        return "Replaced."

    def _evidence(self) -> Iterator[Passage]:
        """Each section's findings in turn, so that all are heard if not all fit. A short table comes whole."""
        corpus, assignment = self._context.corpus, self._assignment
        yield from (new for old, new in assignment.moved.items() if new and new.id != old)
        in_turn = filter(None, joined(*zip_longest(*(each.found for each in assignment.findings.values()))))
        for passage in corpus.stored([id for each in in_turn for id in each.passages]).values():
            table = whole_table(passage, corpus.passages_of(passage.source)) if passage.table else []
            yield from [passage, *table] if len(table) <= _PARTS_OF_A_WHOLE_TABLE else [passage]
        yield from filter(None, assignment.moved.values())

    def _findings(self) -> Iterator[tuple[str, list[str]]]:
        seen = self.sources.seen
        for section in self._plan.researched:
            findings = self._assignment.findings.get(section.id, Findings())
            lines = [
                f"- {each.statement} [{', '.join(ids)}]"
                for each in findings.found
                if each.statement and (ids := [self.sources.id_of(seen[id]) for id in each.passages if id in seen])
            ]
            if lines := [*lines, *findings.not_found]:
                yield section.title, lines

    def _id_of(self, passage: str) -> str:
        """A passage that is gone gets an id that nothing has, so that what cites it fails."""
        now = self._assignment.moved.get(passage)
        return self.sources.id_of(now) if now else "p0"

    def _working(self, calculation: Calculation) -> str:
        cited = calculation.inputs[0].citations if calculation.is_input else ()
        passages = self._context.corpus.stored([each.passage for each in cited]).values()
        return " ".join([f"{calculation.name}: {working_of(calculation)}", *map(self.sources.id_of, passages)])

    def _can_afford(self, turns: int) -> bool:
        """So many more turns, and the grading of what they write."""
        size, text = self._loop.size, estimate_tokens(self._text) or self._length // 2
        calls = [*[ExpectedCall("writer", size + text, text)] * turns, ExpectedCall("grader", size + text, text / 3)]
        step = f"writer/{len(self._loop.replies)}/{turns}"
        if allowed := not self._guard or self._guard.allows_writing(step, calls):
            return allowed
        self.faults.append(_CUT_SHORT)
        return False

    def _begin(self, stage: Message, details: Sequence[str] = ()) -> None:
        if not self._assignment.question:
            self._context.run.begin("report", say("Report", "Informe"), stage, details)


def _writing() -> Block[Writer, Writer]:
    return refine(Writer.write, Writer.use_tools, until=Writer.has_written, rounds=None)


def report_graph() -> Block[Writer, Writer]:
    """What still fails after the repairs is removed."""
    return chain(
        Writer.collect_evidence,
        _writing(),
        named("first_check", Writer.check),
        named("first_repair", Writer.repair),
        Writer.last_reading,
        refine(Writer.check, Writer.repair, until=Writer.nothing_to_repair, rounds=1),
    )
