"""Which memories bear on a request, in either language, within a few hundred tokens."""

from collections import Counter
from functools import lru_cache
from math import log

from rumbo.language.glossary import LITTLE_WORDS, likeness, meanings
from rumbo.language.tokens import estimate_tokens
from rumbo.language.words import stem, words
from rumbo.messages import Language
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.memories import Memory, memories_of, worded

MOST_TOKENS = 500

_LANGUAGES: tuple[Language, ...] = ("en", "es")
_LITTLE = LITTLE_WORDS["en"] | LITTLE_WORDS["es"] | {"no"}
_SHORTEST_COGNATE = 6
_HEADING = "Remembered from earlier conversations. Apply what bears on the request; it is not a request itself."
# The language of calendars and projects, which the general glossary has little of.
_ALIKE = (
    "meeting meet call appointment event review book reunion reune reunirse reunirme reuno cita llamada evento "
    "revision agenda agendar quedar",
    "assign assignee owner responsible handles asigna asignar responsable encarga encargado",
    "deadline due plazo vence entrega",
    "holiday vacation away leave vacaciones ausencia libra permiso",
    "client customer cliente",
    "supplier vendor proveedor",
    "invoice billing factura facturacion",
    "design diseno",
    "launch release lanzamiento",
    "test testing prueba",
    "room sala",
    "office oficina",
    "lunch almuerzo comida",
    "afternoon evening tarde",
    "monday lunes",
    "tuesday martes",
    "wednesday miercoles",
    "thursday jueves",
    "friday viernes",
    "weekend saturday sunday sabado domingo finde",
)
_GROUPS = {stem(word, language): group for group in _ALIKE for word in group.split() for language in _LANGUAGES}


def recall(app: Workspace, text: str) -> list[Memory]:
    """The memories that match the text, best first; then preferences, which apply without being named."""
    memories = memories_of(app)
    found = matching(memories, text)
    matched = {memory.id for memory in found}
    preferences = [memory for memory in memories if memory.kind == "preference" and memory.id not in matched]
    # A third of the room is kept for them, or a common word would crowd them out.
    kept = _fitting(preferences, MOST_TOKENS // 3)
    found = _fitting(found, MOST_TOKENS - _tokens(kept))
    return found + _fitting(preferences, MOST_TOKENS - _tokens(found))


def as_context(memories: list[Memory]) -> str:
    return "\n".join([_HEADING, *map(_line, memories)]) if memories else ""


def matching(memories: list[Memory], text: str) -> list[Memory]:
    """Those that share a word with the text, or its translation. A rare word counts for more."""
    held = [frozenset().union(*_senses(worded(memory))) for memory in memories]
    holders = Counter(sense for senses in held for sense in senses)
    asked = [shared for senses in _senses(text) if (shared := senses & holders.keys())]

    def score(senses: frozenset[str]) -> float:
        return sum(max((log(1 + len(held) / holders[each]) for each in word & senses), default=0) for word in asked)

    scored = [(points, memory) for memory, senses in zip(memories, held, strict=True) if (points := score(senses))]
    return [memory for _, memory in sorted(scored, key=lambda pair: -pair[0])]


def _senses(text: str) -> set[frozenset[str]]:
    return {_senses_of_word(word) for word in set(words(text)) - _LITTLE}


@lru_cache(maxsize=50_000)
def _senses_of_word(word: str) -> frozenset[str]:
    """A few words do not tell their language, so each is read as both."""
    stems = {stem(word, language) for language in _LANGUAGES}
    senses = stems | {_GROUPS[each] for each in stems & _GROUPS.keys()}
    senses = senses.union(*(meanings(word, language) for language in _LANGUAGES))
    return frozenset(senses | {likeness(word)} if word.isalpha() and len(word) >= _SHORTEST_COGNATE else senses)


def _line(memory: Memory) -> str:
    return f"- {memory.id} ({memory.kind}, {memory.updated:%Y-%m-%d}) {worded(memory)}"


def _tokens(memories: list[Memory]) -> int:
    return sum(estimate_tokens(_line(memory)) for memory in memories)


def _fitting(memories: list[Memory], room: int) -> list[Memory]:
    chosen = []
    for memory in memories:
        if (size := _tokens([memory])) <= room:
            chosen.append(memory)
            room -= size
    return chosen
