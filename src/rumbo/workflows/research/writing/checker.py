"""Checking a manuscript's statements: code first, and the grader for all that code cannot prove."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rumbo.evidence.check import ClaimCheck, check_passages
from rumbo.evidence.origins import invents_an_address, unplaced_figures
from rumbo.evidence.provenance import Calculation, Citation, Input, ShownFigure, base_inputs, needed_for
from rumbo.evidence.scales import stated_scale
from rumbo.evidence.shown_figures import find_shown
from rumbo.language.words import detect_language, terms
from rumbo.messages import Message
from rumbo.models.errors import BadReply
from rumbo.report.structure import Check
from rumbo.sources.passage import Passage
from rumbo.workflows.research.assembly import citation_of
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.manuscript import ASSUMED, CHART, PASSAGE, PROPOSAL, Statement
from rumbo.workflows.research.writing.tools import SourceTools
from rumbo.workflows.shared.grading import REASONS, GradingCase, GradingContext, Working, judge
from rumbo.workflows.shared.source import Source

# Shorter sentences do not show their language reliably.
_WORDS_TO_TELL_LANGUAGE = 12
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_CODE_NAME = re.compile(r"\b[^\W\d]\w*-\d{1,3}\b")  # F-35, x86-64
_SCALE_WORDS = {
    10**3: Message("thousand", "mil"),
    10**6: Message("million", "millones"),
    10**9: Message("billion", "mil millones"),
}

_OTHER_LANGUAGE = Message("It is not in the report's language.", "No está en el idioma del informe.")
_INVENTED_ADDRESS = Message(
    "It gives a web address that its source does not.", "Da una dirección web que no está en su fuente."
)
_UNGRADED = Message("Neither code nor the grader confirmed it.", "Ni el código ni el revisor la confirmaron.")


@dataclass(frozen=True, kw_only=True)
class StatementCheck:
    """How a statement stands. It fails if it has a `problem`; with no `check` yet, it waits for the grader."""

    check: Check | None = None
    citations: tuple[Citation, ...] = ()
    figures: tuple[ShownFigure, ...] = ()
    rests_on: tuple[str, ...] = ()
    problem: str = ""


Key = tuple[str, frozenset[str], frozenset[Calculation]]
"""What makes a statement the same one: its words, its passages, and its calculations as they stand."""


@dataclass(frozen=True)
class _Reading:
    """What code makes of a statement on its own. `unplaced` are figures that only the rest of the report can give."""

    result: StatementCheck
    passages: tuple[Passage, ...] = ()
    unplaced: tuple[str, ...] = ()


class ManuscriptChecker:
    """A statement is graded once, however often the manuscript is checked. `settled` ones are not graded at all."""

    def __init__(
        self,
        context: ModelContext,
        sources: SourceTools,
        user_texts: Sequence[str],
        settled: Mapping[Key, StatementCheck],
    ) -> None:
        self._context, self._sources, self._user_texts = context, sources, user_texts
        self._language = context.request.language
        self._settled = settled
        self._readings: dict[tuple[Statement, Key], _Reading] = {}
        self._graded: dict[tuple[Statement, Key], StatementCheck] = {}
        self.grader_failed = False

    def check(
        self, statements: Sequence[Statement], calculations: Sequence[Calculation], text: str
    ) -> dict[Statement, StatementCheck]:
        """`text` is the whole that they stand in, for the grader."""
        keys = {each: self._key(each, calculations) for each in statements}
        results = self._results(keys, calculations)
        if waiting := [each for each, result in results.items() if not (result.check or result.problem)]:
            self._grade([(each, keys[each]) for each in waiting], calculations, text)
        return self._results(keys, calculations)

    def _key(self, statement: Statement, calculations: Sequence[Calculation]) -> Key:
        ids = frozenset(each.id for each in map(self._sources.passage, statement.marks) if each)
        return statement.claim or statement.text, ids, frozenset(needed_for(statement.marks, calculations))

    def _results(
        self, keys: Mapping[Statement, Key], calculations: Sequence[Calculation]
    ) -> dict[Statement, StatementCheck]:
        """A figure may be repeated from a statement that stands and has its origin, unless it was calculated."""
        for statement, key in keys.items():
            if (statement, key) not in self._readings:
                settled = self._settled.get(key)
                reading = _Reading(settled) if settled else self._read(statement, calculations)
                self._readings[statement, key] = reading
        readings = {each[0]: self._readings[each] for each in keys.items()}
        results = {each[0]: self._graded.get(each, readings[each[0]].result) for each in keys.items()}
        origins = [each for each, reading in readings.items() if not (reading.unplaced or results[each].problem)]
        said = [_without(each.text, results[each].figures) for each in origins]
        said += [each.formula for each in calculations if not each.is_input]
        said += dict.fromkeys(passage.document for each in origins for passage in readings[each].passages)
        pool = "\n".join(said)
        # A year within the period that the report covers names a time, and whether rightly is the grader's question.
        years = range(min(map(int, _YEAR.findall(pool)), default=9999), int(self._context.today[:4]) + 1)
        for statement, reading in readings.items():
            figures = (each for each in reading.unplaced if not (_YEAR.fullmatch(each) and int(each) in years))
            if lacking := [figure for figure in figures if unplaced_figures(figure, [pool])]:
                results[statement] = self._failure(_no_origin(lacking))
        return results

    def _read(self, statement: Statement, calculations: Sequence[Calculation]) -> _Reading:
        text, marks = statement.text, [mark for mark in statement.marks if mark not in (PROPOSAL, ASSUMED, CHART)]
        if unknown := [mark for mark in marks if PASSAGE.fullmatch(mark) and not self._sources.passage(mark)]:
            return _Reading(self._failure(_no_such_passage(unknown[0])))
        passages = self._narrowed(statement, [each for each in map(self._sources.passage, marks) if each])
        names = [mark for mark in marks if not PASSAGE.fullmatch(mark)]
        showing = find_shown(
            text, names, calculations, self._language, cell=0 if statement.claim else None, context=statement.context
        )
        skipped = [*((it.start, it.end) for it in showing.figures), *(it.span() for it in _CODE_NAME.finditer(text))]
        texts = [*self._user_texts, self._context.today, *(part for each in passages for part in _texts(each))]
        texts += [it.quote for each in base_inputs(names, calculations) for it in each.citations]
        is_own = PROPOSAL in statement.marks or ASSUMED in statement.marks
        unplaced = self._unplaced(statement, texts, skipped)
        # A conclusion may rest on a calculation without showing it, but not show another figure in its place.
        known = {each.name for each in calculations}
        if wrong := [why for name, why in showing.missing.items() if name not in known or (unplaced and not is_own)]:
            return _Reading(StatementCheck(problem=" ".join(wrong)))
        if len(text.split()) >= _WORDS_TO_TELL_LANGUAGE and detect_language(text) not in (self._language, None):
            return _Reading(self._failure(_OTHER_LANGUAGE))
        if invents_an_address(text, [*texts, *(each.source for each in passages)]):
            return _Reading(self._failure(_INVENTED_ADDRESS))
        result = StatementCheck(figures=showing.figures, rests_on=tuple(names))
        if passages:
            finding = check_passages(statement.claim or text, passages)
            # A figure of the writer's own is bound to differ from the source's.
            if finding.supported is False and not (names or is_own):
                return _Reading(self._failure(finding.reason))
            is_proved = finding.supported and not (names or is_own or unplaced)
            check: Check | None = None if not is_proved else "quoted" if finding.verbatim else "checked"
            result = replace(result, check=check, citations=_citations(text, finding, passages, bool(is_proved)))
        return _Reading(result, tuple(passages), () if is_own else tuple(unplaced))

    def _unplaced(self, statement: Statement, texts: Sequence[str], skip: Sequence[tuple[int, int]] = ()) -> list[str]:
        """A cell's figure may be in the scale that its heading gives."""
        figures = unplaced_figures(statement.text, texts, skip=skip)
        if scale := _SCALE_WORDS.get(int(stated_scale(statement.context.replace("%", "")))):
            return [each for each in figures if unplaced_figures(f"{each} {scale.in_(self._language)}", texts)]
        return figures

    def _narrowed(self, statement: Statement, passages: list[Passage]) -> list[Passage]:
        """Of the tables cited for a whole row or column, those that have this cell's figure."""
        if not (statement.claim and len(passages) > 1 and self._unplaced(statement, [])):
            return passages
        having = [each for each in passages if each.table and not self._unplaced(statement, [each.text])]
        return having or passages

    def _grade(self, waiting: Sequence[tuple[Statement, Key]], calculations: Sequence[Calculation], text: str) -> None:
        context = self._context
        cases = [self._case(each[0], self._readings[each], calculations) for each in waiting]
        try:
            setting = GradingContext(tuple(self._user_texts), text, context.today)
            judgement = judge(context.gateway, cases, step="grade", setting=setting)
        except BadReply:
            self.grader_failed = True
            self._graded |= dict.fromkeys(waiting, self._failure(_UNGRADED))
            return
        for each, verdict, remark in zip(waiting, judgement.verdicts, judgement.remarks, strict=True):
            result = self._readings[each].result
            if verdict == "supported":
                self._graded[each] = replace(result, check=_check_of(each[0], result, calculations))
            else:
                self._graded[each] = StatementCheck(problem=f"{REASONS[verdict].in_(self._language)} {remark}".strip())

    def _case(self, statement: Statement, reading: _Reading, calculations: Sequence[Calculation]) -> GradingCase:
        names = reading.result.rests_on
        roles = {"proposal": PROPOSAL in statement.marks, "assumption": ASSUMED in statement.marks}
        roles |= {"heading": statement.is_title, "cell": bool(statement.claim)}
        used = [*map(Calculation.of_input, base_inputs(names, calculations)), *needed_for(names, calculations)]
        return GradingCase(
            statement.claim or statement.text,
            tuple(map(Source.of, reading.passages)),
            role=" ".join(role for role, applies in roles.items() if applies),
            calculations=names,
            workings=tuple(self._working(each) for each in dict.fromkeys(used)),
        )

    def _working(self, calculation: Calculation) -> Working:
        cited = calculation.inputs[0].citations if calculation.is_input else ()
        passages = self._context.corpus.stored([each.passage for each in cited]).values()
        text = working_of(calculation).replace("{", "{{").replace("}", "}}") + " {}" * len(passages)
        return Working(calculation.name, text, tuple(map(Source.of, passages)))

    def _failure(self, problem: Message) -> StatementCheck:
        return StatementCheck(problem=problem.in_(self._language))


def working_of(calculation: Calculation) -> str:
    """For a model: its value and how it came about. After an input from a source, that source is to be named."""
    value = f"{calculation.value:.8g} {calculation.unit}".strip() + f" ({calculation.label})" * bool(calculation.label)
    return f"{value}, {_origin(calculation.inputs[0])}" if calculation.is_input else f"{calculation.formula} = {value}"


def _origin(figure: Input) -> str:
    return {"source": "from", "user": "given by the reader"}.get(figure.origin, f"assumed: {figure.note}")


def _check_of(statement: Statement, result: StatementCheck, calculations: Sequence[Calculation]) -> Check:
    shown = {each.calculation for each in result.figures} & {*result.rests_on}
    origins = {each.inputs[0].origin if each.is_input else "calculation" for each in calculations if each.name in shown}
    if "calculation" in origins:
        return "calculated"
    if "assumption" in origins or ASSUMED in statement.marks:
        return "assumption"
    return "checked" if (result.citations or "source" in origins) and PROPOSAL not in statement.marks else "analysis"


def _texts(passage: Passage) -> list[str]:
    return [passage.text, "\n".join([passage.document, *passage.headings])]


def _citations(text: str, finding: ClaimCheck, passages: Sequence[Passage], is_proved: bool) -> tuple[Citation, ...]:
    """The grader reads passages whole. Less of one is quoted only if the rest adds no word or figure of the claim."""
    citations: list[Citation] = []
    for index, passage in enumerate(passages):
        quotes = [quote.text for quote in finding.quotes if quote.evidence == index]
        if not is_proved and not (quotes and _holds_all(text, quotes, passage)):
            quotes = [passage.text]
        citations += [citation_of(passage, quote) for quote in quotes]
    return tuple(citations)


def _holds_all(text: str, quotes: Sequence[str], passage: Passage) -> bool:
    within, without = ([*some, passage.document] for some in ([passage.text], quotes))
    has_figures = unplaced_figures(text, within) == unplaced_figures(text, without)
    if passage.table and unplaced_figures(text, []):
        return has_figures
    language = passage.language
    left_out = {*terms(passage.text, language)} - {*terms(" ".join(quotes), language)}
    return has_figures and detect_language(text) in (language, None) and not left_out & {*terms(text, language)}


def _without(text: str, figures: Iterable[ShownFigure]) -> str:
    for each in figures:
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    return text


def _no_origin(figures: Sequence[str]) -> Message:
    listed = "; ".join(figures)
    return Message(
        f"No cited source, calculation or word of the user's gives: {listed}.",
        f"Ninguna fuente citada, cálculo ni dato del usuario da: {listed}.",
    )


def _no_such_passage(mark: str) -> Message:
    return Message(f"It cites {mark}, which is no passage.", f"Cita {mark}, que no es ningún pasaje.")
