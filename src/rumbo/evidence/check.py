"""Does the evidence say what a sentence says? Code answers only what it can prove."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from babel.numbers import format_decimal

from rumbo.evidence.agreement import Agreement
from rumbo.evidence.candidates import likeliest, shared_words
from rumbo.evidence.cells import find_cell_conflict, proving_rows
from rumbo.evidence.conflicts import find_conflict
from rumbo.evidence.formula import Formula, parse_formula
from rumbo.evidence.origins import figures_of, is_count_in_words, is_placed, is_quantity
from rumbo.evidence.quotations import absent_quotations
from rumbo.evidence.restatement import restates
from rumbo.evidence.results import check_result
from rumbo.evidence.statements import Evidence, Statement, Term, read_evidence
from rumbo.language.cohesion import takes_back
from rumbo.language.glossary import LITTLE_WORDS, language_of
from rumbo.language.sentences import split_sentences
from rumbo.messages import Language, Message, joined
from rumbo.sources.passage import Passage

Figures = Literal["match", "differ", "unknown", "none"]

LONGEST_CLAIM = 2_000
_MOST_STATEMENTS = 400
_MOST_QUOTES = 3

_VERBATIM = Message("The source says it word for word.", "La fuente lo dice palabra por palabra.")
_RESTATED = Message("It is the source's own statement.", "Es lo mismo que afirma la fuente.")
_IN_A_TABLE = Message(
    "The source's table gives it, in that row and column.", "La tabla de la fuente lo da, en esa fila y columna."
)
_FIGURES_MATCH = Message(
    "Its figures are in the source. Its meaning was not judged.",
    "Sus cifras están en la fuente. No se ha juzgado su sentido.",
)
_FORMULA_MATCHES = Message(
    "The formula gives its figure. Whether it is the right formula was not judged.",
    "La fórmula da su cifra. No se ha juzgado si es la fórmula adecuada.",
)
_OTHER_WORDS = Message(
    "The source does not say it in these words. Its meaning was not judged.",
    "La fuente no lo dice con estas palabras. No se ha juzgado su sentido.",
)
_NO_EVIDENCE = Message("There is no source to compare it with.", "No hay ninguna fuente con la que cotejarla.")
_TOO_LONG = Message(
    "It is too long to compare. Check it a sentence at a time.",
    "Es demasiado larga para cotejarla. Hazlo frase a frase.",
)


@dataclass(frozen=True)
class Quote:
    """An exact stretch of the text at index `evidence`."""

    evidence: int
    text: str


@dataclass(frozen=True)
class Finding:
    """`supported` is True with a proof, False with a veto, and otherwise None.

    `quotes` are the proof or the conflict; with neither, what bears most on the claim in each text.
    """

    supported: bool | None
    reason: Message
    vetoes: tuple[Message, ...] = ()
    quotes: tuple[Quote, ...] = ()
    figures: Figures = "none"
    verbatim: bool = False


def check_claim(
    claim: str, evidence: Sequence[str], *, context: Sequence[str] = (), formula: str | None = None
) -> Finding:
    """`context` holds the titles and headings of the evidence. A bad `formula` raises `bad_formula`."""
    language = _language(claim, evidence)
    # Of several texts, it is not known which has which heading.
    shared = (*context, "") if len(evidence) > 1 else tuple(context)
    return _check(claim, language, [Evidence(text, shared, language) for text in evidence], formula)


def check_passages(claim: str, passages: Sequence[Passage], *, formula: str | None = None) -> Finding:
    evidence = [Evidence(each.text, (each.title, *each.headings), each.language) for each in passages]
    return _check(claim, _language(claim, [each.text for each in passages]), evidence, formula)


def _language(claim: str, texts: Sequence[str]) -> Language:
    return language_of(claim) or language_of(" ".join(text[:1000] for text in texts[:20])) or "en"


def _check(text: str, language: Language, evidence: Sequence[Evidence], formula: str | None) -> Finding:
    parsed = parse_formula(formula) if formula is not None else None
    comparison = _Comparison(Statement(text[:LONGEST_CLAIM], language), evidence, formula or "")
    copied = _copied(text, comparison.sources) if parsed is None else ()
    if copied and copied[-1] not in comparison.taken_back:
        return comparison.proved(_VERBATIM, copied, verbatim=True)
    if len(text) > LONGEST_CLAIM:
        return Finding(None, _TOO_LONG, quotes=comparison.bearing(), figures="unknown")
    if not comparison.sources and parsed is None:
        return Finding(None, _NO_EVIDENCE, figures="unknown" if comparison.quantities else "none")
    return comparison.with_formula(parsed) if parsed else comparison.finding()


class _Comparison:
    def __init__(self, claim: Statement, evidence: Sequence[Evidence], formula: str) -> None:
        self._claim, self._evidence = claim, evidence
        self._places = [(index, each) for index, text in enumerate(read_evidence(evidence)) for each in text]
        self.taken_back = {
            one for (_, one), (_, following) in pairwise(self._places) if takes_back(following.text, following.language)
        }
        if len(self._places) > _MOST_STATEMENTS:
            distinct = list({(each.text, each.context): (index, each) for index, each in self._places}.values())
            shared = shared_words(
                f"{claim.text} {formula}", claim.language, [(s.text, s.language) for _, s in distinct]
            )
            self._places = [distinct[place] for place in sorted(likeliest(shared, _MOST_STATEMENTS) or [0])]
        self.sources = [each for _, each in self._places]
        contexts = dict.fromkeys(text for each in evidence for text in each.context if text)
        self._titles = [Statement(text, language_of(text) or claim.language) for text in contexts]
        self.quantities = [term for term in claim.terms if is_quantity(term)]

    def finding(self) -> Finding:
        claim = self._claim
        parts = split_sentences(claim.text, claim.language)
        sentences = [claim] if len(parts) < 2 else [Statement(part, claim.language) for part in parts]
        proofs = [self._proof(each) for each in sentences]
        if all(proofs) or all(proofs := [self._proof(claim)]):
            return self.proved(_IN_A_TABLE if proofs[0][0].cells else _RESTATED, [s for proof in proofs for s in proof])
        for each in sentences:
            conflict = find_cell_conflict(each, self.sources) or find_conflict(each, self.sources, self._titles)
            if conflict and not self._proof(each):
                said, given = conflict.said.text, conflict.given.text
                veto = Message(f"The source says “{given}”, not “{said}”.", f"La fuente dice «{given}», no «{said}».")
                return Finding(False, veto, (veto,), self._quotes([conflict.source]), "differ")
        return self._open(self._unplaced(self.quantities), _FIGURES_MATCH if self.quantities else _OTHER_WORDS)

    def with_formula(self, formula: Formula) -> Finding:
        result = check_result(self._claim, formula, self.sources)
        quotes = self._quotes(result.rows) or self.bearing()
        value = _number(result.value)
        if result.stated and result.agreement == Agreement.NONE:
            said = result.stated.text
            veto = Message(f"The formula gives {value.en}, not “{said}”.", f"La fórmula da {value.es}, no «{said}».")
            return Finding(False, veto, (veto,), quotes, "differ")
        if result.absent:
            absent = _number(result.absent[0])
            reason = Message(
                f"The formula's {absent.en} is not in the source.",
                f"El {absent.es} de la fórmula no está en la fuente.",
            )
            return Finding(None, reason, quotes=quotes, figures="unknown")
        if result.agreement < Agreement.FOUND:
            reason = Message(
                f"The formula gives {value.en}, which may or may not be what the sentence says.",
                f"La fórmula da {value.es}, y no está claro que sea lo que dice la frase.",
            )
            return Finding(None, reason, quotes=quotes, figures="unknown")
        # "The average of the 3 years" counts the formula's terms.
        used = {*(abs(float(number)) for number in formula.numbers), *range(len(formula.numbers) + 1)}
        others = (
            term
            for term in self.quantities
            if term != result.stated and not is_count_in_words(term) and term.figures[0].value not in used
        )
        return self._open(self._unplaced(others), _FORMULA_MATCHES, quotes)

    def proved(self, reason: Message, proof: Sequence[Statement], *, verbatim: bool = False) -> Finding:
        return Finding(True, reason, (), self._quotes(proof), "match" if self.quantities else "none", verbatim)

    def _proof(self, claim: Statement) -> list[Statement]:
        standing = (each for each in self.sources if each not in self.taken_back)
        return [each for each in standing if restates(claim, each)][:1] or proving_rows(claim, self.sources)

    def _unplaced(self, terms: Iterable[Term]) -> list[str]:
        known = figures_of([*self.sources, *self._titles])
        # "140 vans" is not the source's €140.
        counts = [each for each in known if not (each.unit and each.unit.is_money)]
        little = LITTLE_WORDS[self._claim.language]
        counting = {
            term
            for term, following in pairwise(self._claim.terms)
            if term.amount and not term.amount.unit and following.text.islower() and following.word not in little
        }
        return list(dict.fromkeys(t.text for t in terms if not is_placed(t, counts if t in counting else known)))

    def _open(self, unplaced: Sequence[str], reason: Message, quotes: tuple[Quote, ...] = ()) -> Finding:
        """With no proof and no conflict of figures, only a quotation can still settle it."""
        figures: Figures = "unknown" if unplaced else "match" if self.quantities else "none"
        texts = [text for each in self._evidence for text in (each.text, *each.context)]
        vetoes = tuple(
            Message(f"The quotation “{each}” is not in the source.", f"La cita «{each}» no está en la fuente.")
            for each in absent_quotations(
                self._claim.text, self._claim.language, texts, {s.language for s in self.sources}
            )
        )
        if unplaced:
            en, es = (", ".join(f"{a}{each}{b}" for each in unplaced[:5]) for a, b in ("“”", "«»"))
            reason = Message(f"Not found in the source: {en}.", f"No aparece en la fuente: {es}.")
        return Finding(
            False if vetoes else None, joined(vetoes) if vetoes else reason, vetoes, quotes or self.bearing(), figures
        )

    def bearing(self) -> tuple[Quote, ...]:
        """Of each text, the statement with most of the claim, and then those that add a figure or two words to it."""
        claim = self._claim
        shared = shared_words(claim.text, claim.language, [(each.text, each.language) for each in self.sources])
        texts: dict[int, dict[Statement, set[str | Term]]] = {}
        for (index, each), found in zip(self._places, shared, strict=True):
            placed = {term for term in self.quantities if is_placed(term, each.figures)}
            texts.setdefault(index, {})[each] = {*(word for word in found if word.isalpha()), *placed}
        chosen = []
        for has in texts.values():
            for turn in range(_MOST_QUOTES):
                best, _ = max(has.items(), key=lambda each: _worth(each[1]))
                if turn and _worth(has[best]) < 2:
                    break
                chosen.append(best)
                has = {each: found - has[best] for each, found in has.items()}
        return self._quotes(chosen)

    def _quotes(self, statements: Sequence[Statement]) -> tuple[Quote, ...]:
        """Sentences that follow one another make one quote."""
        quotes: list[Quote] = []
        wanted = set(statements)
        for index, statement in self._places:
            if statement not in wanted or any(
                each.evidence == index and statement.text in each.text for each in quotes
            ):
                continue
            text = statement.text
            if quotes and quotes[-1].evidence == index and f"{quotes[-1].text} {text}" in self._evidence[index].text:
                text = f"{quotes.pop().text} {text}"
            quotes.append(Quote(index, text))
        return tuple(quotes)


def _worth(found: Iterable[str | Term]) -> int:
    return sum(1 if isinstance(each, str) or each.figures[0].is_date else 3 for each in found)


def _number(value: float) -> Message:
    pattern = "#,##0.##" if abs(value) >= 100 else "@@@@" if 0 < abs(value) < 0.01 else "#,##0.####"
    return Message(*(format_decimal(value, pattern, locale=language) for language in ("en", "es")))


def _copied(claim: str, sources: Sequence[Statement]) -> Sequence[Statement]:
    """The whole sentences that the claim repeats, if that is all it does."""
    wanted = " ".join(claim.split()).rstrip(".")
    if wanted[:1] + wanted[-1:] in ("“”", "«»", '""') and not any(each.text == claim for each in sources):
        wanted = wanted[1:-1].rstrip(".")
    texts = [" ".join(each.text.split()) for each in sources]
    for start in range(len(texts)):
        text, end = texts[start], start + 1
        while wanted.startswith(text + " ") and end < len(texts):
            text, end = f"{text} {texts[end]}", end + 1
        if wanted and text.rstrip(".") == wanted:
            return sources[start:end]
    return []
