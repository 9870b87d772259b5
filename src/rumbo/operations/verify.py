"""Checking a report, or one claim, against its sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.models.limits import Limits, Usage
from rumbo.operations.arguments import several
from rumbo.operations.declaration import About, Effect, operation
from rumbo.operations.workspace import Workspace
from rumbo.paths import typed_path
from rumbo.report.structure import Citation, Skipped

MOST_EVIDENCE = 10_000_000


@dataclass(frozen=True)
class CheckedClaim:
    """`supported` is None where code cannot tell. `quotes` are the sentences that it was compared with."""

    supported: bool | None
    reason: str
    quotes: tuple[str, ...]


@dataclass(frozen=True)
class VerifiedSentence:
    text: str
    supported: bool | None
    reason: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class Verification:
    sentences: tuple[VerifiedSentence, ...]
    unreadable: tuple[Skipped, ...]
    usage: Usage


@operation(
    "check",
    Effect.READS,
    "Check whether a text supports a claim.",
    "Comprueba si un texto respalda una afirmación.",
)
def check(
    workspace: Workspace,
    claim: Annotated[str, About("One sentence", "Una frase")],
    evidence: Annotated[
        Sequence[str] | str,
        About("The text or texts that should support it", "El texto o los textos que deberían respaldarla"),
    ],
) -> CheckedClaim:
    from rumbo.evidence.check import check_claim

    texts = several(evidence)
    if not claim.strip():
        raise RumboError(
            "empty_claim",
            "The claim is empty. Write the sentence to check.",
            "La afirmación está vacía. Escribe la frase que quieres cotejar.",
        )
    if sum(map(len, texts)) > MOST_EVIDENCE:
        raise RumboError(
            "evidence_too_large",
            "The evidence is over 10 million characters long. Find the passages first with “rumbo find”.",
            "El texto supera los 10 millones de caracteres. Busca antes los pasajes con «rumbo find».",
        )
    finding = check_claim(claim, texts)
    return CheckedClaim(finding.supported, str(finding.reason), tuple(quote.text for quote in finding.quotes))


@operation(
    "verify",
    Effect.READS,
    "Check each sentence of a report against its links and your documents.",
    "Coteja cada frase de un informe con sus enlaces y con tus documentos.",
)
def verify(
    workspace: Workspace,
    file: Annotated[str | Path, About("A Markdown, Word or PDF report", "Un informe en Markdown, Word o PDF")],
    *,
    docs: Annotated[
        Sequence[str | Path] | str | Path,
        About("A file or folder of sources; repeatable", "Archivo o carpeta de fuentes; repetible", metavar="PATH"),
    ] = (),
    model: Annotated[
        str | None,
        About(
            'A grader for what code does not veto, or "none"',
            "Revisor de lo que el código no veta, o «none»",
            metavar="M",
        ),
    ] = None,
) -> Verification:
    from rumbo.models.choice import choose_models
    from rumbo.workflows.verification.verdicts import verify_report

    path = typed_path(file)
    settings, usage = workspace.settings, Usage()
    models = choose_models(settings, model)
    verdicts, unreadable = verify_report(settings, path, several(docs), workspace.on_progress)
    if models:
        from rumbo.models.gateway import outside_a_run
        from rumbo.workflows.verification.grading import graded

        gateway, ledger = outside_a_run(
            settings, workspace.db, models, Limits.from_settings(settings), workspace.actor.id
        )
        verdicts, usage = graded(verdicts, gateway, workspace.on_progress), ledger.usage()
    return Verification(
        tuple(VerifiedSentence(each.text, each.supported, str(each.reason), each.citations) for each in verdicts),
        tuple(Skipped(source=each.source, reason=str(each.reason)) for each in unreadable),
        usage,
    )
