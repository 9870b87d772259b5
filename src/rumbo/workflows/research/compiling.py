"""From finished drafts to one report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from rumbo.evidence.disagreement import Statement, find_disagreements
from rumbo.evidence.origins import unplaced_figures
from rumbo.messages import Message
from rumbo.report.structure import (
    Block,
    Check,
    Citation,
    Method,
    Removal,
    Report,
    Section,
    Sentence,
    Skipped,
    Source,
)
from rumbo.runs.context import RunContext
from rumbo.sources.passage import Passage
from rumbo.workflows.research.draft import Claim, Draft
from rumbo.workflows.research.plan import Plan, PlannedSection
from rumbo.workflows.research.repetition import without_repeats
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves

_HIGHLIGHTS = 4
_SENTENCES_WORTH_HIGHLIGHTS = 15
_DISAGREEMENTS_A_SECTION = 3


def compile_report(
    context: RunContext,
    request: Request,
    shelves: Shelves,
    plan: Plan,
    drafts: Mapping[str, Draft],
    caveats: Sequence[str],
) -> Report:
    passages = shelves.stored([id for draft in drafts.values() for id in (*draft.cited, *draft.seen)])
    pairs = [(planned, drafts[planned.id]) for planned in plan.sections]
    # A section that someone asked for by name has first claim to a sentence.
    researched = [each.id for each in sorted(plan.researched, key=lambda each: each.is_drawn)]
    sections = [_section(planned, draft, passages) for planned, draft in pairs]
    sections = without_repeats(sections, researched, request.language, most_moved=2 if context.gateway else None)
    sections = list(_with_disagreements(sections, list(passages.values()), {e.id for e in plan.sections if e.is_drawn}))
    sections = [each for each in sections if each.sentences or not plan.section(each.id).is_drawn]
    sentences = [sentence for section in sections for sentence in section.sentences]
    cited = {each.passage: passages[each.passage] for sentence in sentences for each in sentence.citations}
    gaps = [gap for each in sections for gap in _gaps(each, plan.section(each.id), drafts[each.id], request)]
    grounds = [request.topic, *(sentence.text for sentence in sentences)]
    return Report(
        title=plan.title if plan.title == request.topic or _adds_nothing(plan.title, grounds) else request.topic,
        topic=request.topic,
        language=request.language,
        date=context.now().date().isoformat(),
        highlights=_highlights(sections),
        sections=tuple(sections),
        gaps=tuple(dict.fromkeys([*gaps, *caveats])),
        sources=_sources(list(cited.values())),
        passages=tuple(cited.values()),
        removed=tuple(
            Removal(section=planned.title, text=claim.text, reason=claim.reason)
            for planned, draft in pairs
            for claim in draft.claims
            if not claim.stands
        ),
        unreadable=tuple(Skipped(source=e.source, reason=e.reason.in_(request.language)) for e in shelves.unreadable()),
        method=_method(context, request, shelves, [draft for _, draft in pairs]),
    )


def _section(planned: PlannedSection, draft: Draft, passages: Mapping[str, Passage]) -> Section:
    sentences = tuple(_sentence(claim, passages) for claim in draft.standing)
    grounds = [planned.title, *(sentence.text for sentence in sentences)]
    # Only a model cites whole passages; a brief's captions are its sources' own headings.
    by_model = {claim.block for claim in draft.standing if not all(each.quote for each in claim.evidence)}
    blocks = tuple(
        replace(block, caption="") if index in by_model and not _adds_nothing(block.caption, grounds) else block
        for index, block in enumerate(draft.blocks)
    )
    return Section(id=planned.id, title=planned.title, role=planned.role, sentences=sentences, blocks=blocks)


def _adds_nothing(heading: str, grounds: Sequence[str]) -> bool:
    """A model's title or caption may bring in no figure or name. In Title Case, capitals do not mark names."""
    return not unplaced_figures(heading, grounds)


def _sentence(claim: Claim, passages: Mapping[str, Passage]) -> Sentence:
    citations = tuple(_citation(passages[each.passage], each.quote) for each in claim.quotes)
    verbatim = any(claim.text.rstrip(".") == each.quote.rstrip(".") for each in citations)
    check: Check = "quoted" if verbatim else "checked" if citations else "analysis"
    return Sentence(text=claim.text, check=check, citations=citations, block=claim.block, cells=claim.cells)


def _citation(passage: Passage, quote: str) -> Citation:
    return Citation(source=passage.source, locator=passage.locator, quote=quote, passage=passage.id)


def _with_disagreements(
    sections: Sequence[Section], passages: Sequence[Passage], dispensable: set[str]
) -> Iterator[Section]:
    """Where sources give different figures, their own words go side by side, once in the report."""
    by_id = {passage.id: passage for passage in passages}
    groups: dict[str, list[tuple[Statement, ...]]] = {section.id: [] for section in sections}
    shown: set[str] = set()
    # A summary that quotes one figure must show the other beside it. Otherwise they go where the detail is.
    quotes_first = [
        each for each in sections if each.role == "summary" and {s.check for s in each.sentences} == {"quoted"}
    ]
    for section in quotes_first + sorted(sections, key=lambda each: each.role != "body"):
        cited = [Statement(by_id[c.passage], c.quote) for each in section.sentences for c in each.citations]
        for group in find_disagreements(list(dict.fromkeys(cited)), passages):
            if len(groups[section.id]) < _DISAGREEMENTS_A_SECTION and not shown & {each.text for each in group}:
                groups[section.id].append(group)
                shown |= {each.text for each in group}
    for section in sections:
        sentences = [each for each in section.sentences if each.text not in shown or each.cells]
        if not (sentences or groups[section.id] or section.id in dispensable):
            sentences = list(section.sentences)
        for block, group in enumerate(groups[section.id], len(section.blocks)):
            sentences += [
                Sentence(
                    text=each.text,
                    check="quoted",
                    citations=(_citation(each.passage, each.text),),
                    block=block,
                )
                for each in group
            ]
        blocks = section.blocks + (Block(kind="disagreement"),) * len(groups[section.id])
        yield replace(section, sentences=tuple(sentences), blocks=blocks)


def _gaps(section: Section, planned: PlannedSection, draft: Draft, request: Request) -> Iterator[str]:
    state = None
    if section.sentences:
        if not draft.complete and not draft.gaps:
            state = Message("The grader found this section incomplete.", "El revisor vio incompleta esta sección.")
    elif draft.standing:
        state = Message("It had nothing to add to the other sections.", "No añadía nada a las demás secciones.")
    elif draft.claims:
        state = Message("No sentence passed the check.", "Ninguna frase pasó la comprobación.")
    elif planned.research:
        state = Message("Nothing on this was found in the sources.", "No se encontró nada sobre esto en las fuentes.")
    else:
        state = Message("There was too little to write it from.", "No había material suficiente para escribirla.")
    for gap in [*([state.in_(request.language)] if state else []), *draft.gaps, *draft.faults]:
        yield f"{section.title}: {gap}"


def _highlights(sections: Sequence[Section]) -> tuple[Sentence, ...]:
    """Each section's leading finding, for a long report whose plan has no summary."""
    written = [section for section in sections if section.sentences]
    is_long = sum(len(section.sentences) for section in written) >= _SENTENCES_WORTH_HIGHLIGHTS
    if not is_long or any(section.role == "summary" for section in written):
        return ()
    leads = [section.sentences[0] for section in written if section.role != "introduction"]
    return tuple(replace(each, block=0) for each in leads if not each.cells)[:_HIGHLIGHTS]


def _sources(cited: Sequence[Passage]) -> tuple[Source, ...]:
    by_source = {passage.source: passage for passage in cited}
    return tuple(
        Source(number=number, source=source, title=each.title or PurePath(source).name, date=each.date)
        for number, (source, each) in enumerate(by_source.items(), 1)
    )


def _method(context: RunContext, request: Request, shelves: Shelves, drafts: Sequence[Draft]) -> Method:
    usage, models = context.ledger.usage(), context.record.models
    return Method(
        model=models.writer if models else None,
        depth=request.depth,
        documents=shelves.documents(),
        pages=shelves.web.pages_read(),
        queries=tuple(dict.fromkeys([*(query for draft in drafts for query in draft.asked), *shelves.web.queries()])),
        calls=usage.calls,
        tokens=usage.input_tokens + usage.output_tokens,
        usd=usage.usd,
    )
