"""Scoring quotations against a topic or a section, and picking the best that do not repeat each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from rumbo.messages import Language
from rumbo.sources.index.entry import heading_of
from rumbo.sources.passage import Hit, Passage
from rumbo.workflows.research.quoting.quotations import Quotation, quotations_in, words_in
from rumbo.workflows.research.quoting.subject import Subject, all_terms, heading_terms, is_signature, terms_of_headings

VERDICT = re.compile(
    r"\b(?:we recommend|recommends|conclude[sd]?|advises|proposes|supports the|"
    r"recom(?:ienda|iendan|endamos)|conclu(?:ye|yen|imos)|aconseja|propone|apoya)\b",
    re.IGNORECASE,
)

_GOOD_HIT = 0.38
_LEAST_FIT = 0.15
_SOURCES_OF_BOILERPLATE = 3
_OTHER_LANGUAGE = 0.7
_ANOTHER_ROW = 0.3
_A_PART_ANSWERED, _A_PART_RAISED = 0.5, 0.9

_WORTH_QUOTING = 0.35
_TOO_ALIKE = 0.6
_MOST_CANDIDATES = 300
_FOLLOWS_ON = 1.25
_WORDS_A_PASSAGE = 40


@dataclass(frozen=True)
class Scored:
    """`directness` is how much of the subject the quotation names by itself."""

    quotation: Quotation
    score: float
    directness: float = 1


def is_about(subject: Subject, hits: Sequence[Hit]) -> bool:
    """Whether any of the best passages is on the subject, rather than sharing a word with it by chance."""
    return any(_treats(subject, hit) for hit in hits[:5])


def _treats(subject: Subject, hit: Hit) -> bool:
    """A long request scores low, so words in common count too. One word is not enough if another is in no source."""
    found, language = all_terms(hit.passage), hit.passage.language
    share, matched = subject.share(found, language), {*subject.matches(found, language)}
    in_title = subject.matches(terms_of_headings(hit.passage, [hit.passage.title]), language)
    has_half_and_every_name = subject.breadth(found, language) >= 0.5 and subject.names <= matched
    return (
        len(in_title) >= 2
        or share >= 0.55
        or (bool(subject.essential) and matched >= subject.essential)
        or (hit.score >= _GOOD_HIT and (len(matched) >= 2 or not subject.unknown))
        or (len(matched) >= 2 and share >= 0.3 and has_half_and_every_name)
        or (len(matched) >= 4 and share >= 0.2)
    )


def score_for_fact(subject: Subject, hits: Sequence[Hit], language: Language) -> list[Scored]:
    """The answer to a question is in the sentence most like it, or next to that one."""
    scored = []
    for hit in hits:
        passage, relevance = hit.passage, hit.score / hits[0].score
        quotations = quotations_in(passage)
        known = heading_terms(passage)
        own = [
            0.7 * subject.share(each.terms, passage.language)
            + 0.3 * subject.share(each.terms | known, passage.language)
            for each in quotations
        ]
        # Among rows, "Net income" answers better than "Net interest income", and those beside it do not answer.
        exact = [bool(each.label) and subject.purity(each.label, passage.language) == 1 for each in quotations]
        for index, each in enumerate(quotations):
            if any(exact) and each.line.row:
                scored.append(Scored(each, relevance**2 * (1 if exact[index] else _ANOTHER_ROW)))
                continue
            beside = max(own[max(index - 1, 0) : index + 2])
            likeness = (0.7 * own[index] + 0.3 * beside) / (max(own) or 1)
            scored.append(Scored(each, relevance**2 * (0.4 + 0.6 * likeness) * each.fluency**0.5))
    return _finished(scored, language)


def with_every_part(scored: Sequence[Scored], parts: Sequence[Subject]) -> list[Scored]:
    """Raises the best answer to each part of a question, so that one part cannot crowd out the others."""
    raised = {}
    for part in parts:
        fits = {each: part.share(each.quotation.terms, each.quotation.passage.language) for each in scored}
        if answers := [each for each in scored if fits[each] >= _A_PART_ANSWERED]:
            best = max(answers, key=lambda each: (not each.quotation.line.row, fits[each] * each.score**0.5))
            raised[best] = replace(best, score=max(best.score, _A_PART_RAISED * scored[0].score))
    return sorted((raised.get(each, each) for each in scored), key=lambda each: -each.score)


def score_for_theme(subject: Subject, hits: Sequence[Hit], language: Language) -> list[Scored]:
    """On a theme the passage counts for more than the sentence, since a run of sentences explains more than one."""
    mass = Counter[str]()
    for hit in hits:
        mass[hit.passage.source] += round(100 * hit.score)
    scored = []
    for hit in hits:
        passage, quotations = hit.passage, quotations_in(hit.passage, whole_tables=True)
        relevance = 0.6 * hit.score / hits[0].score + 0.4 * subject.breadth(all_terms(passage), passage.language)
        # A document that keeps coming back to the subject is about it; one that mentions it once is not.
        devotion = 0.75 + 0.25 * (mass[passage.source] / (max(mass.values()) or 1)) ** 0.5
        worth = relevance * devotion * _standing(subject, passage, quotations)
        given = 0.25 + 0.45 * subject.breadth(terms_of_headings(passage, [heading_of(passage)]), passage.language)
        for each in quotations:
            direct = subject.share(each.terms, passage.language) + subject.breadth(each.terms, passage.language)
            scored.append(Scored(each, worth * (given + (1 - given) * direct / 2) * _substance(each), direct / 2))
    return _finished(scored, language)


def fit_to_title(titles: Sequence[Subject], quotation: Quotation) -> float:
    """How surely a quotation belongs under a title, given in several wordings."""
    passage = quotation.passage
    nearest = terms_of_headings(passage, passage.headings[1:][-2:] or passage.headings)
    places = ((nearest, 0.5), (heading_terms(passage), 0.25), (quotation.terms, 0.5))
    return max(sum(weight * title.share(found, passage.language) for found, weight in places) for title in titles)


def score_for_title(
    topic: Subject, titles: Sequence[Subject], passages: Sequence[Passage], sources: Collection[str], language: Language
) -> list[Scored]:
    """`sources` are those that may be quoted even where a passage does not name the topic."""
    scored = []
    for passage in passages:
        quotations = quotations_in(passage, whole_tables=True)
        fits = [fit_to_title(titles, each) for each in quotations]
        on_topic = topic.breadth(all_terms(passage), passage.language)
        on_topic += topic.breadth(heading_terms(passage), passage.language)
        is_headed_so = min(fits, default=0) >= 3 * _LEAST_FIT and len(fits) > 1 and bool(passage.headings)
        # Away from the topic, one mention of a title's word is chance.
        is_treated = passage.source in sources and sum(fit >= 3 * _LEAST_FIT for fit in fits) > 1
        if on_topic or is_headed_so or is_treated:
            worth = (0.2 + on_topic) * _standing(titles[0], passage, quotations)
            scored += [
                Scored(each, worth * fit**0.5 * _substance(each))
                for each, fit in zip(quotations, fits, strict=True)
                if fit >= _LEAST_FIT
            ]
    return _finished(scored, language)


def _standing(subject: Subject, passage: Passage, quotations: Sequence[Quotation]) -> float:
    """Prose under a heading that is the subject stands above a short entry in a reference."""
    heading = heading_of(passage)
    found = terms_of_headings(passage, [heading])
    named = subject.purity(found, passage.language) * subject.share(found, passage.language)
    prose = sum(len(each.line.text.split()) for each in quotations if each.fluency > 0.6)
    return (1 + 0.5 * named) * (0.4 + 0.6 * min(1, prose / 35)) * (0.7 if is_signature(heading) else 1)


def _substance(quotation: Quotation) -> float:
    line = quotation.line
    leads = (1.1 if line.opens_paragraph else 1) / (1 + 0.07 * quotation.rank)
    concrete = 1.1 if re.search(r"\d", line.text) else 1
    return quotation.fluency * leads * concrete * (1.25 if VERDICT.search(line.text) else 1)


def notices_in(passages: Iterable[Passage]) -> set[str]:
    """Sentences that open several documents, such as a disclaimer."""
    titles = defaultdict(set)
    for passage in passages:
        for each in quotations_in(passage) if passage.position == 0 else ():
            titles[each.line.text].add(passage.title)
    return {text for text, documents in titles.items() if len(documents) >= _SOURCES_OF_BOILERPLATE}


def _finished(scored: Sequence[Scored], language: Language) -> list[Scored]:
    """Best first, preferring the report's language, and with notices far behind."""
    notices = notices_in({each.quotation.passage for each in scored})

    def weighed(each: Scored) -> Scored:
        in_language = 1 if each.quotation.passage.language == language else _OTHER_LANGUAGE
        return replace(each, score=each.score * in_language * (0.2 if each.quotation.line.text in notices else 1))

    return sorted(map(weighed, scored), key=lambda each: -each.score)


def pick(scored: Sequence[Scored], words: int, *, documents: int, variety: float) -> list[Quotation]:
    """In order of worth, favouring runs of sentences from few passages.

    Each quotation from a passage makes the next from there worth `variety` times as much.
    """
    left = [each for each in scored[:_MOST_CANDIDATES] if each.score >= _WORTH_QUOTING * scored[0].score > 0]
    most_passages = max(3, words // _WORDS_A_PASSAGE)
    picked: list[Quotation] = []
    places: set[tuple[str, int]] = set()
    passages, sources = Counter[str](), Counter[str]()

    def worth(each: Scored) -> float:
        passage, rank = each.quotation.passage, each.quotation.rank
        adjoins = (passage.id, rank - 1) in places or (passage.id, rank + 1) in places
        tiredness = passages[passage.id] + sources[passage.source] / 6
        return each.score * (_FOLLOWS_ON if adjoins else 1) * float(variety**tiredness)

    while left:
        left.remove(best := max(left, key=worth))
        quotation, passage = best.quotation, best.quotation.passage
        quoted = {line.text for each in picked for line in each.lines}
        new = [line for line in quotation.lines if line.text not in quoted]
        scattered = len({*sources, passage.source}) > documents or len({*passages, passage.id}) > most_passages
        if not new or scattered or (picked and words_in(new) > words) or _repeats(quotation, picked):
            continue
        picked.append(quotation)
        places.add((passage.id, quotation.rank))
        words -= words_in(new)
        passages[passage.id] += 1
        sources[passage.source] += 1
    return picked


def _repeats(quotation: Quotation, picked: Sequence[Quotation]) -> bool:
    return not quotation.line.row and any(quotation.gist.repeats(each.gist, _TOO_ALIKE) for each in picked)
