"""Code's part in checking a draft: before the grader, and again before anything is published."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.fuzz import partial_ratio

from rumbo.evidence.addresses import invents_an_address
from rumbo.evidence.check import Finding, check_claim
from rumbo.evidence.origins import unplaced_figures
from rumbo.language.cohesion import leans_back, without_connective
from rumbo.language.words import detect_language, terms
from rumbo.messages import Language, Message
from rumbo.sources.passage import Passage
from rumbo.workflows.research.draft import Claim, Excerpt
from rumbo.workflows.research.request import Request

# Shorter sentences do not show their language reliably.
_WORDS_TO_TELL_LANGUAGE = 8
_DOUBTS_SHOWN = 2
_NEARLY_A_COPY = 93

_OTHER_LANGUAGE = Message("It is not in the report's language.", "No está en el idioma del informe.")
_INVENTED_ADDRESS = Message(
    "It gives a web address that its source does not.", "Da una dirección web que no está en su fuente."
)
_NO_GROUNDS = Message("It rests on no checked sentence.", "No se apoya en ninguna frase comprobada.")
_ORPHANED = Message("It refers to a sentence that was removed.", "Se refiere a una frase que se eliminó.")


def check_new(
    claims: Sequence[Claim], passages: Mapping[str, Passage], findings: Sequence[str], request: Request
) -> tuple[Claim, ...]:
    """Checks each new claim. `findings` are other sections' checked sentences, which analysis may use."""
    language = request.language
    cited = [
        _against_sources(claim, passages, language) if claim.state == "new" and _cites(claim, passages) else claim
        for claim in claims
    ]
    grounds = [*findings, *(claim.text for claim in cited if claim.evidence and claim.state != "failed")]

    def uncited(claim: Claim) -> Claim:
        """An inference stays the writer's own. Only a sentence that cannot be one is looked for in the sources."""
        inference = _as_analysis(claim, grounds, request)
        sourced = _against_sources(claim, passages if inference.state == "failed" else {}, language)
        return inference if sourced.state == "new" else sourced

    return tuple(uncited(claim) if claim.state == "new" else claim for claim in cited)


def settle(claims: Sequence[Claim], findings: Sequence[str], request: Request) -> tuple[Claim, ...]:
    """The final state of each claim, now that it is known which of its neighbours were removed."""
    kept = list(_knit(claims, request.language))
    grounds = [*findings, *(claim.text for claim in kept if claim.evidence and claim.stands)]
    for index, claim in enumerate(kept):
        if claim.stands and not claim.evidence:
            again = _as_analysis(claim, grounds, request)
            kept[index] = again if again.state == "failed" else claim
    return tuple(_knit(kept, request.language))


def _cites(claim: Claim, passages: Mapping[str, Passage]) -> bool:
    """A copy of a source's sentence, give or take a slip, cites it without saying so."""
    copies = (partial_ratio(claim.text, each.text, score_cutoff=_NEARLY_A_COPY) for each in passages.values())
    return bool(claim.evidence) or any(copies)


def _against_sources(claim: Claim, passages: Mapping[str, Passage], language: Language) -> Claim:
    """The claim checked against what it cites, or against a passage that does support it."""
    if len(claim.text.split()) >= _WORDS_TO_TELL_LANGUAGE and detect_language(claim.text) not in (
        language,
        None,
    ):
        return _failed(claim, _OTHER_LANGUAGE, language)
    evidence = claim.evidence
    finding = _check(claim.text, evidence, passages) if evidence else None
    if evidence and invents_an_address(claim.text, [passages[excerpt.passage].text for excerpt in evidence]):
        return _failed(claim, _INVENTED_ADDRESS, language)
    if finding is None:
        return claim
    if finding.supported is False:
        return _failed(claim, finding.reason, language)
    return replace(
        claim,
        state="quoted" if finding.verbatim else "open",
        evidence=evidence,
        quotes=_quotes(claim.text, finding, evidence, passages),
        sure=bool(finding.supported),
        reason="" if finding.supported else finding.reason.in_(language),
    )


def _quotes(
    text: str, finding: Finding, evidence: Sequence[Excerpt], passages: Mapping[str, Passage]
) -> tuple[Excerpt, ...]:
    """The check's own quotes, and one from each other cited passage that may bear out a part of the sentence."""
    quotes = [(quote.evidence, quote.text) for quote in finding.quotes]
    for index, excerpt in enumerate(evidence):
        if all(index != quoted for quoted, _ in quotes):
            language = passages[excerpt.passage].language
            lacking = {*terms(text, language)} - {*terms(" ".join(quote for _, quote in quotes), language)}
            more = _check(text, [excerpt], passages).quotes
            # Across languages shared words cannot tell, so a doubtful sentence keeps all that it cites.
            is_translated = detect_language(text) not in (language, None) and not finding.supported
            useful = (each for each in more if is_translated or len(lacking & {*terms(each.text, language)}) > 1)
            quotes += [(index, each.text) for each in useful]
    return tuple(
        dict.fromkeys(Excerpt(evidence[index].passage, quote) for index, quote in sorted(quotes, key=lambda q: q[0]))
    )


def _check(text: str, evidence: Sequence[Excerpt], passages: Mapping[str, Passage]) -> Finding:
    cited = [passages[excerpt.passage] for excerpt in evidence]
    texts = [excerpt.quote or passage.text for excerpt, passage in zip(evidence, cited, strict=True)]
    return check_claim(text, texts, context=[name for each in cited for name in (each.title, *each.headings)])


def _as_analysis(claim: Claim, grounds: Sequence[str], request: Request) -> Claim:
    language = request.language
    if not grounds:
        return _failed(claim, _NO_GROUNDS, language)
    if invents_an_address(claim.text, grounds):
        return _failed(claim, _INVENTED_ADDRESS, language)
    if unplaced := ", ".join(unplaced_figures(claim.text, grounds)):
        return _failed(claim, Message(f"No source gives {unplaced}.", f"Ninguna fuente da {unplaced}."), language)
    return replace(claim, state="open")


def _knit(claims: Sequence[Claim], language: Language) -> Iterator[Claim]:
    """A sentence that followed a removed one loses its "However," or, if it needs that one, goes too."""
    previous = None
    for claim in claims:
        after_gap = previous is not None and previous.block == claim.block and not previous.stands
        if after_gap and claim.state == "passed" and not claim.cells:
            text = without_connective(claim.text, language)
            claim = _failed(claim, _ORPHANED, language) if leans_back(text, language) else replace(claim, text=text)
        yield (previous := claim)


def _names_in(topic: str) -> str:
    """An inference may name what the user asked about. The topic's figures are not facts."""
    return " ".join(word for word in topic.split() if not word.islower() and not any(map(str.isdigit, word)))


def _failed(claim: Claim, reason: Message, language: Language) -> Claim:
    return replace(claim, state="failed", reason=reason.in_(language))
