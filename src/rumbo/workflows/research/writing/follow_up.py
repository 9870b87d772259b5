"""A brief answer to a question about a finished report, from its findings and sources, with the same proof."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import msgspec

from rumbo.evidence.provenance import Calculation
from rumbo.models.gateway import Gateway
from rumbo.report.structure import Removal, Sentence
from rumbo.runs.context import RunContext
from rumbo.workflows.research.edition import editions_of
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.history import History
from rumbo.workflows.research.writing.publishing import Publisher, calculations_behind
from rumbo.workflows.research.writing.writer import Assignment, Writer, report_graph


@dataclass(frozen=True)
class FollowUp:
    sentences: tuple[Sentence, ...]
    calculations: tuple[Calculation, ...]
    removed: tuple[Removal, ...]


def answer_question(run: RunContext, gateway: Gateway, question: str) -> FollowUp:
    """The run must have a report. It is only read: `gateway` is the asker's, and pays."""
    editions = editions_of(run.db, run.record.id)
    last, history = editions[-1], History(run, editions)
    request = msgspec.convert(run.record.request, Request)
    assignment = Assignment(
        plan=last.plan,
        findings=history.last_findings(),
        earlier=last.report,
        calculations=last.report.calculations,
        moved={each.id: each for each in last.report.passages},
        question=question,
    )
    with ExitStack() as resources:
        shelves = Shelves(run, request, last.reading, resources)
        context = ModelContext(run, gateway, replace(request, depth="quick"), shelves, history.feedback())
        writer = report_graph()(Writer(context, assignment, None))
    publisher = Publisher(writer.results, request.language)
    answer = publisher.section("", question, [each for some in writer.paragraphs.values() for each in some])
    return FollowUp(
        answer.sentences, calculations_behind(answer.sentences, writer.calculations), tuple(publisher.removed)
    )
