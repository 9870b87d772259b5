"""Checking a report, or one claim, against its sources."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from rumbo.errors import RumboError
from rumbo.models.limits import Limits, Usage
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.paths import typed_path
from rumbo.report.structure import Citation, Skipped

MOST_EVIDENCE = 10_000_000

Figures = Literal["match", "differ", "unknown", "none"]

_PIPE_TABLE = re.compile(r"^ *\|? *:?-+:? *\| *:?-+", re.MULTILINE)


@dataclass(frozen=True)
class CheckedClaim:
    """`supported` is None where code cannot tell. `quotes` are the sentences that it was compared with."""

    supported: bool | None
    reason: str
    quotes: tuple[str, ...]
    figures: Figures


@dataclass(frozen=True)
class VerifiedSentence:
    text: str
    supported: bool | None
    reason: str
    citations: tuple[Citation, ...]
    figures: Figures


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
    role="member",
    post_only=True,
    tool=ToolPolicy("checking", "comprobando", outside_text="never"),
)
def check(
    workspace: Workspace,
    claim: Annotated[str, About("One sentence", "Una frase")],
    evidence: Annotated[
        Sequence[str] | str,
        About("The text or texts that should support it", "El texto o los textos que deberían respaldarla"),
    ],
    *,
    formula: Annotated[
        str | None,
        About(
            "Arithmetic on the evidence's numbers that gives the claim's figure: (166 + 178) / 2",
            "La cuenta, con los números del texto, que da la cifra de la frase: (166 + 178) / 2",
        ),
    ] = None,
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
    finding = check_claim(claim, [_with_rows(text) for text in texts], formula=formula)
    quotes = tuple(quote.text for quote in finding.quotes)
    return CheckedClaim(finding.supported, str(finding.reason), quotes, finding.figures)


def _with_rows(text: str) -> str:
    """A Markdown table is read as it would be in a file."""
    if not _PIPE_TABLE.search(text):
        return text
    from rumbo.sources.readers import read_document
    from rumbo.sources.splitting import split_into_passages

    passages = split_into_passages(read_document(text.encode(errors="replace"), "evidence.md"), "")
    return "\n".join(line for each in passages for line in (*each.headings[-1:], each.text))


def _leaves_machine(arguments: Mapping[str, Any]) -> bool:
    """A report's links are fetched to verify it."""
    if isinstance(text := arguments.get("text"), str) and not arguments.get("file"):
        from rumbo.workflows.verification.verdicts import cites_the_web

        with suppress(RumboError):
            return cites_the_web(text)
    return True


@operation(
    "verify",
    Effect.READS,
    "Check each sentence of a report against its links and your documents.",
    "Coteja cada frase de un informe con sus enlaces y con tus documentos.",
    role="member",
    post_only=True,
    tool=ToolPolicy(
        "verifying", "verificando", long_results=True, default_documents=True, leaves_machine=_leaves_machine
    ),
)
def verify(
    workspace: Workspace,
    file: Annotated[
        str | Path | None, About("A Markdown, Word or PDF report", "Un informe en Markdown, Word o PDF")
    ] = None,
    *,
    text: Annotated[
        str | None, About("A draft in Markdown, instead of a file", "Un borrador en Markdown, en vez de un archivo")
    ] = None,
    docs: Annotated[
        Sequence[str | Path] | str | Path,
        About("A file or folder of sources; repeatable", "Archivo o carpeta de fuentes; repetible", metavar="PATH"),
    ] = (),
    model: Annotated[
        str | None,
        About(
            'A grader for what code cannot tell, or "none"',
            "Revisor de lo que el código no resuelve, o «none»",
            metavar="M",
        ),
    ] = None,
) -> Verification:
    from rumbo.models.choice import choose_models
    from rumbo.workflows.verification.verdicts import verify_report

    if (file is None) == (text is None):
        raise RumboError(
            "no_report",
            "Give the report to check: either a file, or its text with --text.",
            "Indica el informe que quieres cotejar: o un archivo, o su texto con --text.",
        )
    report = text or "" if file is None else typed_path(file)
    settings, usage = workspace.settings, Usage()
    models = choose_models(settings, model)
    checked = verify_report(settings, report, several(docs), workspace.on_progress)
    verdicts = checked.verdicts
    if models:
        from rumbo.models.gateway import outside_a_run
        from rumbo.workflows.verification.grading import graded

        gateway, ledger = outside_a_run(
            settings, workspace.db, models, Limits.from_settings(settings), workspace.actor.id, with_embeddings=True
        )
        verdicts, usage = (
            graded(checked, gateway, datetime.now(settings.zone).date(), workspace.on_progress),
            ledger.usage(),
        )
    return Verification(
        tuple(
            VerifiedSentence(each.text, each.supported, str(each.reason), each.citations, each.figures)
            for each in verdicts
        ),
        tuple(Skipped(source=each.source, reason=str(each.reason)) for each in checked.unreadable),
        usage,
    )
