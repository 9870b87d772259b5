"""A report's plan."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count
from typing import get_args

from rumbo.language.words import words
from rumbo.messages import Message
from rumbo.report.structure import Role

LISTS = {
    "points": Message("It will answer", "Responderá a"),
    "facts": Message("It takes from you", "Toma de ti"),
    "assumptions": Message("It will assume, unless the sources say", "Supondrá, si las fuentes no lo dicen"),
}
"""A plan's lists of sentences, each with its heading."""
SMALL_MODEL = Message(
    "The model is treated as small: it gets no tools, so the report will be short and have no calculations. "
    "If it is a capable one, start again with RUMBO_SMALL_MODEL=false, and its window in RUMBO_CONTEXT_WINDOW.",
    "El modelo se trata como pequeño: no usa herramientas, así que el informe será breve y sin cálculos. "
    "Si es un modelo capaz, empieza de nuevo con RUMBO_SMALL_MODEL=false y su ventana en RUMBO_CONTEXT_WINDOW.",
)

_TITLES: dict[Role, str] = {
    "summary": "answer|the answer|respuesta|la respuesta|"
    "summary|executive summary|abstract|in short|in brief|key findings|key points|key takeaways|"
    "tl dr|resumen|resumen ejecutivo|sintesis|en breve|en resumen|puntos clave|ideas clave|sumario",
    "introduction": "introduction|intro|introduccion|presentacion",
    "conclusion": "conclusion|conclusions|conclusiones|recommendation|recommendations|recomendacion|"
    "recomendaciones|conclusions and recommendations|conclusion and recommendations|final thoughts|"
    "closing remarks|conclusiones y recomendaciones|conclusion y recomendaciones|consideraciones finales",
}


@dataclass(frozen=True, kw_only=True)
class PlannedSection:
    """`description` is its purpose. A section that needs no research is written last, from the others."""

    id: str = ""
    title: str
    description: str = ""
    research: bool = True
    role: Role = "body"
    queries: tuple[str, ...] = ()

    @property
    def is_drawn(self) -> bool:
        """Whether it is a brief's section for one document or heading, which nobody has retitled."""
        return self.id == drawn_id(self.title)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`points` are what was asked, `facts` what the user said, and `assumptions` what stands in for the unsaid."""

    title: str
    points: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    sections: tuple[PlannedSection, ...]

    def section(self, id: str) -> PlannedSection:
        return next(section for section in self.sections if section.id == id)

    @property
    def researched(self) -> list[PlannedSection]:
        return [section for section in self.sections if section.research]


def drawn_id(title: str) -> str:
    return "q" + blake2b(title.encode(errors="replace"), digest_size=3).hexdigest()


def role_of(title: str) -> Role:
    """The role that a title such as «Resumen ejecutivo» announces."""
    spelled = " ".join(word for word in words(title) if not word.isdigit())
    return next((role for role, titles in _TITLES.items() if spelled in titles.split("|")), "body")


def titled(title: str, description: str = "", queries: Iterable[str] = ()) -> PlannedSection:
    role = role_of(title)
    research = role == "body"
    return PlannedSection(
        title=title,
        description=description,
        research=research,
        role=role,
        queries=tuple(queries) if research else (),
    )


def make_plan(title: str, sections: Sequence[PlannedSection], used_ids: Iterable[str] = ()) -> Plan:
    """A plan in which every section has an id of its own, and something is researched."""
    if not any(section.research for section in sections):
        sections = [replace(sections[0], research=True), *sections[1:]]
    taken = {section.id for section in sections} | set(used_ids)
    fresh = (name for number in count(1) if (name := f"s{number}") not in taken)
    named: dict[str, PlannedSection] = {}
    for section in sections:
        id = section.id if section.id and section.id not in named else next(fresh)
        named[id] = replace(section, id=id)
    return Plan(title=title, sections=tuple(named.values()))


def with_added(sections: Sequence[PlannedSection], added: Sequence[PlannedSection]) -> tuple[PlannedSection, ...]:
    """Each new section goes where its role belongs: a topic before the conclusion, a summary first."""
    order = get_args(Role)
    result = list(sections)
    for new in added:
        earlier = [index for index, each in enumerate(result) if order.index(each.role) <= order.index(new.role)]
        result.insert(max(earlier, default=-1) + 1, new)
    return tuple(result)
