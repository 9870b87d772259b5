"""A follow-up question about a run's report."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.models.choice import choose_models
from rumbo.models.limits import Limits, Usage
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.options import Model, RunName
from rumbo.operations.core.signature import typed_text
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import runs_of
from rumbo.report.structure import Report, Sentence
from rumbo.runs import errors
from rumbo.workflows.research.edition import answers_in, editions_of

LONGEST_QUESTION = 2000


@dataclass(frozen=True)
class FollowUp:
    """`answer` has the same sentences, with their layout, sources and calculations, and any that failed the check."""

    run: str
    sentences: tuple[Sentence, ...]
    answer: Report
    usage: Usage


@operation(
    "runs ask",
    Effect.READS,
    "Answer a question about a report from its sources, with citations.",
    "Responde a una pregunta sobre un informe a partir de sus fuentes, con citas.",
    role="member",
    own_runs_only=True,
    tool=ToolPolicy("asking about the run", "preguntando por la ejecución"),
)
def ask_run(
    workspace: Workspace,
    run: RunName,
    question: Annotated[str, About("What you want to know", "Qué quieres saber")],
    *,
    model: Model = None,
) -> FollowUp:
    from rumbo.models.gateway import outside_a_run
    from rumbo.runs.context import ReadingContext
    from rumbo.workflows.research.writing.follow_up import answer_question

    settings, db, record = workspace.settings, workspace.db, runs_of(workspace).find(run)
    question = " ".join(typed_text(question, LONGEST_QUESTION, "The question", "la pregunta").split())
    if record.kind != "research":
        raise RumboError(
            "no_report",
            f"Run {record.id} is not research, so it has no report to ask about. See: rumbo runs list",
            f"La ejecución {record.id} no es una investigación y no tiene informe. Consulta: rumbo runs list",
        )
    if not editions_of(db, record.id):
        raise errors.no_report(record)
    # The documents go to the model that has already seen them, unless another is named.
    models = record.models if record.models and not model else choose_models(settings, model)
    if not models:
        raise RumboError(
            "no_model",
            "Answering a question needs a model. Choose one with “rumbo setup”, --model or RUMBO_MODEL.",
            "Para responder hace falta un modelo. Elige uno con «rumbo setup», --model o RUMBO_MODEL.",
        )
    gateway, ledger = outside_a_run(
        settings, db, models, Limits.from_settings(settings), workspace.actor.id, with_embeddings=True
    )
    context = ReadingContext(record, settings, db, workspace.on_progress)
    answer, usage = answer_question(context, gateway, question), ledger.usage()
    tokens = usage.input_tokens + usage.output_tokens
    method = replace(answer.method, model=models.writer, calls=usage.calls, tokens=tokens, usd=usage.usd)
    answer = replace(answer, method=method)
    answers_in(db, record.id).put({datetime.now(UTC).isoformat(): answer})
    return FollowUp(record.id, answer.sections[0].sentences, answer, usage)
