"""Checks a claim against its evidence, quotations and formulas included. Code answers only what it can prove."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isclose
from typing import Literal

from babel.numbers import format_decimal

from rumbo.evidence.candidates import likeliest, shared_words
from rumbo.evidence.cells import find_cell_conflict, proving_rows
from rumbo.evidence.conflicts import find_conflict
from rumbo.evidence.formula import Formula, parse_formula
from rumbo.evidence.origins import figures_of, is_count_in_words, is_placed, is_quantity
from rumbo.evidence.restatement import restates
from rumbo.evidence.statements import Agreement, Evidence, Statement, Term, are_comparable, read_evidence, rounding
from rumbo.language.figure import Figure
from rumbo.language.figures import unit_of_label
from rumbo.language.glossary import LITTLE_WORDS, language_of
from rumbo.language.qualifiers import speaks_of_a_fall, speaks_of_a_rise, word_set
from rumbo.language.sentences import split_sentences, takes_back
from rumbo.language.words import STOP_WORDS, detect_language, words
from rumbo.messages import Language, Message, joined
from rumbo.sources.passage import Passage
from rumbo.sources.table import unit_in

_QUOTED = re.compile(
    r"""«([^«»]+)» | “([^“”]+)” | (?<![\w"])"([^"]+)"
    | (?<!\w)‘(.{1,500}?)’(?!\w) | (?<![\w'])'([^\W\d].{0,500}?)'(?!\w)""",
    re.VERBOSE,
)
_OMISSION = re.compile(r"\[[^\]]*\]|\(?(?:…|\.\s?\.\s?\.)\)?")
# Fewer words in quotation marks are as often the writer's own label.
_FEWEST_WORDS = 4

_CONSTANTS = {0, 1, 2, 3, 4, 6, 7, 12, 24, 30, 52, 60, 100, 360, 365, 366, 1e3, 1e6, 1e9}
_COPULAS = word_set("is are was were es son fue fueron")
_CHANGES = word_set("change variation variación cambio")
_SCALES = (1.0, 1e3, 1e6, 1e9)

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


def absent_quotations(
    claim: str, language: Language, texts: Sequence[str], languages: Collection[Language]
) -> list[str]:
    """Not those that may be a title, or a translation from one of the texts' `languages`."""
    quotations = [found[found.lastindex or 0] for found in _QUOTED.finditer(claim)]
    spoken = [f" {' '.join(_singular(text))} " for text in texts] if quotations else []
    return [
        quotation
        for quotation in quotations
        if len(words(quotation)) >= _FEWEST_WORDS
        and any(word.islower() and word.isalpha() and word not in STOP_WORDS[language] for word in quotation.split())
        and set(languages) == {detect_language(quotation) or language}
        and not any(_is_in(quotation, text) for text in spoken)
    ]


def _singular(text: str) -> list[str]:
    """A quoted word is often made plural, or singular, to fit its sentence."""
    return [word.removesuffix("s") for word in words(text)]


def _is_in(quotation: str, text: str) -> bool:
    position = 0
    for piece in filter(None, map(_singular, _OMISSION.split(quotation))):
        position = text.find(f" {' '.join(piece)} ", position)
        if position < 0:
            return False
    return True


@dataclass(frozen=True)
class FormulaResult:
    """`stated` is the claim's figure that is the result, or else the one that should have been."""

    value: float
    stated: Term | None
    agreement: Agreement
    absent: tuple[float, ...]
    """The formula's numbers that are neither in the evidence nor ordinary constants."""
    rows: tuple[Statement, ...]


def check_result(claim: Statement, formula: Formula, sources: Sequence[Statement]) -> FormulaResult:
    value = float(formula.value())
    numbers = [abs(float(number)) for number in formula.numbers]
    holders = {number: _holders(number, sources) for number in dict.fromkeys(numbers)}
    years = {each.value for source in sources for each in source.figures if each.kind == "year"}
    spans = {last - first + extra for first in years for last in years if last > first for extra in (0, 1)}
    constants = _CONSTANTS | spans | set(range(len(numbers) + 1))
    absent = tuple(number for number, found in holders.items() if not found and number not in constants)
    inputs = [pair for number, found in holders.items() for pair in found if number not in _CONSTANTS]
    inputs = inputs or [pair for found in holders.values() for pair in found]
    figures, scales = [figure for figure, _ in inputs], _scales(inputs, sources)
    candidates = [term for term in claim.terms if term.amount and is_quantity(term)]
    scored = [
        (_agreement(claim, term, value, figures, scales, "/" in formula.text), _likelihood(term, numbers), term)
        for term in candidates
    ]
    best, _, stated = max(scored, key=lambda each: each[:2], default=(Agreement.LOOSE, (), None))
    if best == Agreement.NONE and [term.figures[0].kind for term in candidates] == ["year"]:
        best, stated = Agreement.LOOSE, None
    rows = tuple(dict.fromkeys(found[0][1] for number, found in holders.items() if found and number not in _CONSTANTS))
    return FormulaResult(value, stated, best, absent, rows)


def _scales(inputs: Sequence[tuple[Figure, Statement]], sources: Sequence[Statement]) -> set[float]:
    """What the result may be in. A table that states no scale may have it somewhere else."""
    notes = {unit_in(text) for source in sources for text in (source.text[-300:], source.unit, *source.context)}
    stated = {figure.scale for figure, source in inputs if source.cells}
    stated |= {unit_of_label(note)[1] for note in notes if note}
    is_unstated = stated <= {1} and any(source.cells for _, source in inputs)
    return set(_SCALES) if is_unstated else stated | {figure.scale for figure, _ in inputs}


def _likelihood(term: Term, numbers: Sequence[float]) -> tuple[bool, bool, int]:
    """That it is the result: the last amount that is not an input."""
    figure = term.figures[0]
    return figure.kind == "amount", figure.value / figure.scale not in numbers, figure.start


def _holders(number: float, sources: Sequence[Statement]) -> list[tuple[Figure, Statement]]:
    """Each figure that the number may stand for, with the scale that is still to be applied to it."""
    found = []
    for source in sources:
        for figure in source.figures:
            if figure.kind not in ("amount", "year", "day", "ordinal"):
                continue
            is_share = figure.unit is not None and figure.unit.measure == "percent"
            for value in figure.values:
                shares = (value / 100, 1 + value / 100, 1 - value / 100) if is_share else ()
                scales = [scale for scale in _SCALES if scale <= figure.scale and isclose(number * scale, value)]
                if scales or any(isclose(number, each) for each in shares):
                    found.append((replace(figure, scale=scales[0] if scales else 1), source))
    return found


def _agreement(
    claim: Statement, term: Term, value: float, inputs: Sequence[Figure], scales: set[float], is_ratio: bool
) -> Agreement:
    """Millions over millions have no scale. Otherwise, so many euros are not so many millions of them."""
    said = term.figures[0]
    if said.kind == "year":
        return Agreement.SAME if round(abs(value)) == said.value else Agreement.NONE
    factors = scales | {1}
    is_money = said.unit is not None and said.unit.is_money
    if said.unit and said.unit.measure in ("percent", "points"):
        factors = {1, 100, 100 / said.unit.size}
    elif is_money and said.scale == 1 and inputs and all(each.scale > 1 for each in inputs) and not is_ratio:
        factors = scales - {1}
    found = max(rounding(said, each, abs(value) * factor) for each in said.values for factor in factors)
    currencies = [each.unit for each in inputs if each.unit and each.unit.is_money]
    if is_money and currencies and not any(are_comparable(said.unit, each) for each in currencies):
        found = min(found, Agreement.LOOSE)
    return min(found, _of_signs(claim, term, value)) if said.value else found


def _of_signs(claim: Statement, term: Term, value: float) -> Agreement:
    """A fall may be given without its sign, and worked out either way round. A rise may not be negative."""
    if term.figures[0].is_negative or value >= 0:
        return Agreement.SAME if term.figures[0].is_negative == (value < 0) else Agreement.NONE
    before = claim.terms[: claim.terms.index(term)]
    lead = [each.word for each in before[-2:] if each.word != "de"]
    is_equated = bool(lead) and lead[-1] in _COPULAS
    after = frozenset(each.word for each in claim.terms[len(before) + 1 : len(before) + 4])
    if is_equated and not _CHANGES.isdisjoint(claim.words) and not speaks_of_a_fall(after):
        return Agreement.NONE
    if speaks_of_a_fall(claim.words):
        return Agreement.SAME
    return Agreement.NONE if is_equated or speaks_of_a_rise(claim.words) else Agreement.LOOSE


@dataclass(frozen=True)
class Quote:
    """An exact stretch of the text at index `evidence`."""

    evidence: int
    text: str


@dataclass(frozen=True)
class ClaimCheck:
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
) -> ClaimCheck:
    """`context` holds the titles and headings of the evidence. A bad `formula` raises `bad_formula`."""
    language = _language(claim, evidence)
    # Of several texts, it is not known which has which heading.
    shared = (*context, "") if len(evidence) > 1 else tuple(context)
    return _check(claim, language, [Evidence(text, shared, language) for text in evidence], formula)


def check_passages(claim: str, passages: Sequence[Passage], *, formula: str | None = None) -> ClaimCheck:
    evidence = [Evidence(each.text, (each.title, *each.headings), each.language) for each in passages]
    return _check(claim, _language(claim, [each.text for each in passages]), evidence, formula)


def _language(claim: str, texts: Sequence[str]) -> Language:
    return language_of(claim) or language_of(" ".join(text[:1000] for text in texts[:20])) or "en"


def _check(text: str, language: Language, evidence: Sequence[Evidence], formula: str | None) -> ClaimCheck:
    parsed = parse_formula(formula) if formula is not None else None
    comparison = _Comparison(Statement(text[:LONGEST_CLAIM], language), evidence, formula or "")
    copied = _copied(text, comparison.sources) if parsed is None else ()
    if copied and copied[-1] not in comparison.taken_back:
        return comparison.proved(_VERBATIM, copied, verbatim=True)
    if len(text) > LONGEST_CLAIM:
        return ClaimCheck(None, _TOO_LONG, quotes=comparison.bearing(), figures="unknown")
    if not comparison.sources and parsed is None:
        return ClaimCheck(None, _NO_EVIDENCE, figures="unknown" if comparison.quantities else "none")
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

    def finding(self) -> ClaimCheck:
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
                return ClaimCheck(False, veto, (veto,), self._quotes([conflict.source]), "differ")
        return self._open(self._unplaced(self.quantities), _FIGURES_MATCH if self.quantities else _OTHER_WORDS)

    def with_formula(self, formula: Formula) -> ClaimCheck:
        result = check_result(self._claim, formula, self.sources)
        quotes = self._quotes(result.rows) or self.bearing()
        value = _number(result.value)
        if result.stated and result.agreement == Agreement.NONE:
            said = result.stated.text
            veto = Message(f"The formula gives {value.en}, not “{said}”.", f"La fórmula da {value.es}, no «{said}».")
            return ClaimCheck(False, veto, (veto,), quotes, "differ")
        if result.absent:
            absent = _number(result.absent[0])
            reason = Message(
                f"The formula's {absent.en} is not in the source.",
                f"El {absent.es} de la fórmula no está en la fuente.",
            )
            return ClaimCheck(None, reason, quotes=quotes, figures="unknown")
        if result.agreement < Agreement.FOUND:
            reason = Message(
                f"The formula gives {value.en}, which may or may not be what the sentence says.",
                f"La fórmula da {value.es}, y no está claro que sea lo que dice la frase.",
            )
            return ClaimCheck(None, reason, quotes=quotes, figures="unknown")
        # "The average of the 3 years" counts the formula's terms.
        used = {*(abs(float(number)) for number in formula.numbers), *range(len(formula.numbers) + 1)}
        others = (
            term
            for term in self.quantities
            if term != result.stated and not is_count_in_words(term) and term.figures[0].value not in used
        )
        return self._open(self._unplaced(others), _FORMULA_MATCHES, quotes)

    def proved(self, reason: Message, proof: Sequence[Statement], *, verbatim: bool = False) -> ClaimCheck:
        return ClaimCheck(True, reason, (), self._quotes(proof), "match" if self.quantities else "none", verbatim)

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

    def _open(self, unplaced: Sequence[str], reason: Message, quotes: tuple[Quote, ...] = ()) -> ClaimCheck:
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
        return ClaimCheck(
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
