"""What a topic or a section's title is about, as weighted words."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from rumbo.language.words import STOP_WORDS, detect_language, fold, stem, terms, words
from rumbo.messages import Language
from rumbo.sources.index.query import capitalised_in
from rumbo.sources.passage import Passage, Searchable

# Words of the request itself, as in "write a short report on…".
_ASKING = frozenset(
    words(
        """research investigate summarise summarize explain describe tell me us write give brief overview please
        know need want say says according regarding name named called kind type prepare produce make report
        summary assessment analysis analyse analyze detailed comprehensive short including main documents files
        folder investiga investigar resume resumir resumen explica explicar describe describir cuentame dime escribe
        redacta dame favor saber quiero necesito dicen dice segun acerca nombre llama llamaba tipo prepara haz
        informe analisis analiza detallado completo breve incluyendo principal principales documentos archivos
        carpeta panorama"""
    )
)
_WH_QUESTION = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|why|how)\b|^name\b|"
    r"\b(?:qué|cuál|cuáles|quién|quiénes|cuándo|dónde|adónde|cómo|cuánt[oa]s?|cuán)\b|"
    r"(?:^|¿)(?:\w+ )?(?:que|cual|cuales|quien|quienes|cuando|donde|como|cuant[oa]s?)\b",
    re.IGNORECASE,
)
_BEFORE_A_NOUN = frozenset(
    words("the an our of in on for with about from what which el la los las un una al del de en con para sobre que")
)
_JOINT = re.compile(r"[,;?] |\b(?:and|y|e) ")
_MOST_REWORDED = 2
_LEAST_UNKNOWN_WEIGHT = 3.0


class Subject:
    def __init__(self, text: str, indexes: Sequence[Searchable], language: Language, apart_from: str = "") -> None:
        own = detect_language(text) or language
        little = STOP_WORDS[own]
        found = [word for word in dict.fromkeys(words(text)) if word not in little]
        known = {stem(word, language) for word in words(apart_from)}
        self.names_nothing = bool(found) and set(found) <= _ASKING
        found = [word for word in found if word not in _ASKING] or found
        found = [word for word in found if stem(word, language) not in known] or found
        rarity = {word: max((index.rarity(word) for index in indexes), default=0) for word in found}
        self.unknown = [word for word in re.findall(r"[^\W_]+", text) if rarity.get(fold(word)) == 0]
        particular = {word for word in found if stem(word, own) not in _general_terms(own)}
        if all(rarity[word] for word in particular):
            found = [word for word in found if rarity[word]] or found  # The rest could be asked of anything.
        # A word that no source has is the most telling of all.
        rarest = max([_LEAST_UNKNOWN_WEIGHT, *rarity.values()])
        self.weights = {word: rarity[word] or rarest for word in found}
        self.names = capitalised_in(text) & self.weights.keys()
        things = self.names | (_things_in(words(text), particular) or particular)
        reworded = {word for word in particular - things if not rarity[word]}
        self.essential = particular - reworded if len(reworded) <= _MOST_REWORDED else particular
        """What a passage on it must name. A verb or an adjective that no source has may be there in other words."""
        self.asks_for_a_fact = bool(_WH_QUESTION.search(text))

    def matches(self, found: Collection[str], language: Language) -> list[str]:
        return [word for word in self.weights if stem(word, language) in found]

    def share(self, found: Collection[str], language: Language) -> float:
        """How much of the subject the terms cover, from 0 to 1."""
        return sum(self.weights[word] for word in self.matches(found, language)) / (sum(self.weights.values()) or 1)

    def breadth(self, found: Collection[str], language: Language) -> float:
        """Like `share`, with every word counting the same."""
        return len(self.matches(found, language)) / (len(self.weights) or 1)

    def purity(self, found: Collection[str], language: Language) -> float:
        """How much of the terms is the subject."""
        return min(1, len(self.matches(found, language)) / (len(found) or 1))


def _things_in(sequence: Sequence[str], particular: Collection[str]) -> set[str]:
    """The first particular word after each article or preposition, which is most likely a noun."""
    things, is_due = set(), False
    for word in sequence:
        if word in particular and is_due:
            things.add(word)
        is_due = word in _BEFORE_A_NOUN or (is_due and word not in particular)
    return things


@cache
def _general_terms(language: Language) -> frozenset[str]:
    lines = Path(__file__).with_name("general.txt").read_text(encoding="utf-8").splitlines()[1:]
    return frozenset(terms(" ".join(line.split("|")[language == "es"] for line in lines), language))


def facets_of(topic: str) -> tuple[str, list[str]]:
    """ "Electric vans: cost, range and risks" as its theme and its aspects. Most topics have none."""
    theme, _, rest = topic.partition(": ")
    facets = [facet.strip() for facet in re.split(r",? (?:and|y|e) (?=[^,;]+$)|[,;] ", rest.rstrip(". "))]
    if not (2 <= len(facets) <= 8 and all(0 < len(facet.split()) <= 4 for facet in facets)) or "?" in rest:
        return topic, []
    return theme, [facet[0].upper() + facet[1:] for facet in facets]


def parts_of(topic: str) -> list[str]:
    """The things that it asks of, if it joins several: "What does it cost, and what are the deadlines and risks?"."""
    parts = [part for part in _JOINT.split(topic) if words(part)]
    return parts if len(parts) > 1 else []


def is_signature(heading: str) -> bool:
    """Whether it names a piece of code, as the entries of a reference do."""
    return bool(re.search(r"\w\(|\w_\w|[a-z]\.[A-Za-z]", heading))


def terms_of_headings(passage: Passage, headings: Sequence[str]) -> frozenset[str]:
    """Less a function's parameters, which say little of what the text under it is about."""
    return frozenset(terms(" ".join(re.sub(r"(?<=\w)\(.*", "", each) for each in headings), passage.language))


def heading_terms(passage: Passage) -> frozenset[str]:
    return terms_of_headings(passage, [passage.title, *passage.headings])


def all_terms(passage: Passage) -> frozenset[str]:
    return heading_terms(passage).union(terms(passage.text, passage.language))
