"""Each claim of a report, checked by code against what it cites and against the user's documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rumbo.errors import RumboError
from rumbo.evidence.candidates import likeliest_passages
from rumbo.evidence.check import ClaimCheck, Figures, check_passages
from rumbo.evidence.origins import unplaced_figures
from rumbo.messages import Message, joined, say
from rumbo.progress import Listener, Progress
from rumbo.report.structure import Citation
from rumbo.settings import Settings
from rumbo.sources.document import Document
from rumbo.sources.passage import Passage, Unreadable
from rumbo.sources.readers import read_document, read_file
from rumbo.workflows.verification.claims import Cited, ReportClaim, read_claims
from rumbo.workflows.verification.corpus import MOST_PASSAGES, CitedCorpus, is_page

MOST_SENTENCES = 10_000
MOST_SOURCES = 1_000

# Markdown reads [1][2] as the one link "1" to source 2, when the numbers are defined as links.
_ADJACENT_MARKERS = re.compile(rb"(\[\d{1,3}\])(?=\[\d{1,3}\])")
_NO_SOURCE = Message(
    "It cites nothing, and no source at hand deals with it.",
    "No cita nada, y ninguna fuente disponible trata de ello.",
)
_ANALYSIS = Message("It is marked as the writer's own inference.", "Está marcada como deducción de quien redacta.")
_NO_ADDRESS = Message("The report gives no link or file for it.", "El informe no da su enlace ni su archivo.")


@dataclass(frozen=True)
class Verdict:
    """What code leaves open, a grader may judge from `passages`."""

    text: str
    supported: bool | None
    reason: Message
    figures: Figures
    citations: tuple[Citation, ...] = ()
    passages: tuple[Passage, ...] = ()
    is_analysis: bool = False
    is_partial: bool = False
    """Whether something that it cites could not be read."""


@dataclass(frozen=True)
class CheckedReport:
    text: str
    verdicts: list[Verdict]
    unreadable: list[Unreadable]


def verify_report(
    settings: Settings, report: Path | str, docs: Sequence[str | Path], on_progress: Listener
) -> CheckedReport:
    """`report` is a file, or Markdown text."""
    path = report if isinstance(report, Path) else None
    name = path.name if path else say("text", "texto")
    document = _read(report)
    claims, listed = read_claims(document)
    everything = _all_cited(claims, listed)
    _check_size(name, len(claims), len(everything))
    corpus = CitedCorpus(settings, path, document, docs, on_progress)
    corpus.read(_targets(everything))
    grounds = ["\n".join(claim.text for claim in claims if not claim.is_analysis)]
    verdicts = []
    for done, claim in enumerate(claims):
        if done % 20 == 0:
            on_progress(Progress("verify", name, Message("checking", "cotejando"), done, len(claims)))
        if claim.is_analysis:
            verdicts.append(_as_analysis(claim.text, grounds))
        elif claim.cited:
            verdicts.append(_against_its_sources(claim, corpus))
        else:
            verdicts.append(_against_any_source(claim, claim.nearby or everything, corpus))
    failures = [Unreadable(each.label, _failure(each, corpus)) for each in everything if _has_failed(each, corpus)]
    return CheckedReport("\n".join(block.text for block in document.blocks), verdicts, [*failures, *corpus.unreadable])


def cites_the_web(text: str) -> bool:
    """Whether verifying this Markdown would fetch a page."""
    return any(map(is_page, _targets(_all_cited(*read_claims(_read(text))))))


def _all_cited(claims: Sequence[ReportClaim], listed: Sequence[Cited]) -> list[Cited]:
    return list(dict.fromkeys([*(each for claim in claims for each in claim.cited), *listed]))


def _read(report: Path | str) -> Document:
    if isinstance(report, str):
        return read_document(_ADJACENT_MARKERS.sub(rb"\1 ", report.encode(errors="replace")), "text.md")
    # A clause's number is no figure of its claim.
    document = read_file(report, with_numbers=False)
    if report.suffix.lower() in (".md", ".markdown"):
        data, count = _ADJACENT_MARKERS.subn(rb"\1 ", report.read_bytes())
        return read_document(data, report.name) if count else document
    return document


def _check_size(name: str, sentences: int, sources: int) -> None:
    if sentences > MOST_SENTENCES or sources > MOST_SOURCES:
        raise RumboError(
            "report_too_large",
            f"“{name}” has {sentences} sentences and {sources} sources; the limits are {MOST_SENTENCES} "
            f"and {MOST_SOURCES}. Split it and check each part.",
            f"«{name}» tiene {sentences} frases y {sources} fuentes; los límites son {MOST_SENTENCES} "
            f"y {MOST_SOURCES}. Divídelo y coteja cada parte.",
        )


def _targets(cited: Sequence[Cited]) -> list[str]:
    return [each.target for each in cited if each.target]


def _has_failed(cited: Cited, corpus: CitedCorpus) -> bool:
    return cited.target is None or cited.target in corpus.failures


def _failure(cited: Cited, corpus: CitedCorpus) -> Message:
    return corpus.failures[cited.target] if cited.target else _NO_ADDRESS


def _as_analysis(text: str, grounds: Sequence[str]) -> Verdict:
    reason = _ANALYSIS
    if unplaced := ", ".join(unplaced_figures(text, grounds)):
        own = Message(f"No other sentence has: {unplaced}.", f"Ninguna otra frase da: {unplaced}.")
        reason = joined([reason, own])
    figures: Figures = "unknown" if unplaced else "match" if unplaced_figures(text, ()) else "none"
    return Verdict(text, None, reason, figures, is_analysis=True)


def _against_its_sources(claim: ReportClaim, corpus: CitedCorpus) -> Verdict:
    """Code cannot tell whether a source denies a claim in other words, so no other document stands in for one."""
    verdict = _verdict(claim.text, corpus.cited_passages(claim.text, _targets(claim.cited)), is_cited=True)
    if verdict.supported:
        return verdict
    own = _verdict(claim.text, corpus.own_passages(claim.text))
    if failed := [each for each in claim.cited if _has_failed(each, corpus)]:
        if own.supported and not verdict.passages:
            return own
        # What the other sources lack may be in the one that could not be read.
        return _unreachable(verdict, failed, corpus)
    if not own.supported:
        return verdict
    name = Path(own.citations[0].source).name
    elsewhere = Message(f"“{name}”, which it does not cite, says it.", f"Lo dice «{name}», que la frase no cita.")
    return replace(verdict, reason=joined([verdict.reason, elsewhere]))


def _against_any_source(claim: ReportClaim, cited: Sequence[Cited], corpus: CitedCorpus) -> Verdict:
    text = claim.text
    passages = list(dict.fromkeys([*corpus.cited_passages(text, _targets(cited)), *corpus.own_passages(text)]))
    verdict = _verdict(text, likeliest_passages(text, passages, MOST_PASSAGES) or passages[:MOST_PASSAGES])
    if not verdict.supported and (failed := [each for each in claim.nearby if _has_failed(each, corpus)]):
        return _unreachable(verdict, failed, corpus)
    return verdict if verdict.passages else replace(verdict, reason=_NO_SOURCE)


def _verdict(text: str, passages: Sequence[Passage], *, is_cited: bool = False) -> Verdict:
    finding = check_passages(text, passages)
    citations = tuple(_citations(text, passages, finding, is_cited))
    return Verdict(text, finding.supported, finding.reason, finding.figures, citations, tuple(passages))


def _citations(text: str, passages: Sequence[Passage], finding: ClaimCheck, is_cited: bool) -> Iterator[Citation]:
    """All of a proof or a conflict; otherwise the best quote, and those that add a figure or a cited source."""
    quoted = [replace(passages[quote.evidence], text=quote.text) for quote in finding.quotes]
    if finding.supported is None:
        ranked, quoted = likeliest_passages(text, quoted, len(quoted)) or quoted, []
        for each in ranked:
            texts = [kept.text for kept in quoted]
            is_new = len(unplaced_figures(text, [*texts, each.text])) < len(unplaced_figures(text, texts))
            quoted += [each] * (is_new or not quoted or (is_cited and each.source not in {e.source for e in quoted}))
    for each in quoted:
        yield Citation(source=each.source, locator=each.locator, quote=each.text, passage=each.id)


def _unreachable(verdict: Verdict, failed: Sequence[Cited], corpus: CitedCorpus) -> Verdict:
    label, why = failed[0].label, _failure(failed[0], corpus)
    reason = Message(f"The source {label} is unreachable. {why.en}", f"La fuente {label} es inaccesible. {why.es}")
    unread = tuple(Citation(source=each.label, locator="", quote="", passage="") for each in failed)
    figures = "unknown" if verdict.figures == "differ" else verdict.figures
    citations = (*verdict.citations, *unread)
    return replace(verdict, supported=None, reason=reason, figures=figures, citations=citations, is_partial=True)
