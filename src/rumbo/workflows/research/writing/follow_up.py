"""A brief answer to a question about a finished report, from its findings and sources, with the same proof."""

from contextlib import ExitStack
from dataclasses import replace

import msgspec

from rumbo.language.words import detect_language
from rumbo.models.gateway import Gateway
from rumbo.report.structure import Report
from rumbo.runs.context import RunContext
from rumbo.workflows.research.assembly import Contents, compile_report
from rumbo.workflows.research.corpus import Corpus
from rumbo.workflows.research.edition import editions_of
from rumbo.workflows.research.request import ResearchRequest
from rumbo.workflows.research.writing.author import History
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.conversion import SectionBuilder, calculations_behind
from rumbo.workflows.research.writing.writer import Writer, WritingTask, report_graph


def answer_question(run: RunContext, gateway: Gateway, question: str) -> Report:
    """As a report of one section, whose sources keep their numbers. `gateway` is the asker's, and pays.

    Nobody approves a question, which a model may have written, so no search is sent out for it.
    """
    editions = editions_of(run.db, run.record.id)
    last, history = editions[-1], History(run, editions)
    language = detect_language(question) or last.report.language
    request = replace(msgspec.convert(run.record.request, ResearchRequest), depth="quick", language=language)
    assignment = WritingTask(
        plan=last.plan,
        findings=history.last_findings(),
        earlier=last.report,
        calculations=last.report.calculations,
        moved={each.id: each for each in last.report.passages},
        question=question,
    )
    with ExitStack() as resources:
        corpus = Corpus(run, request, last.reading, resources, may_search=False)
        writer = report_graph()(
            Writer(ModelContext(run, gateway, request, corpus, history.feedback()), assignment, None)
        )
        publisher = SectionBuilder(writer.results, language)
        section = publisher.section("answer", question, [it for some in writer.paragraphs.values() for it in some])
        calculations = calculations_behind(section.sentences, writer.calculations)
        contents = Contents(title=question, sections=[section], calculations=calculations, removed=publisher.removed)
        answer = compile_report(run, request, corpus, contents)
    numbers = {each.source: each.number for each in last.report.sources}
    sources = [replace(each, number=numbers.setdefault(each.source, len(numbers) + 1)) for each in answer.sources]
    return replace(answer, version=last.report.version, sources=tuple(sorted(sources, key=lambda it: it.number)))
