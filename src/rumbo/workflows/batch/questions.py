"""The model calls for one item, and which parts of the item they are shown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model

from rumbo.language.tokens import estimate_tokens
from rumbo.language.words import words
from rumbo.messages import Language
from rumbo.models.gateway import Gateway
from rumbo.settings import Settings
from rumbo.sources.passage import Passage
from rumbo.sources.passage_set import PassageSet
from rumbo.workflows.batch.items import Content
from rumbo.workflows.batch.plan import By, Column, Plan, Route
from rumbo.workflows.patterns.builders import ballots
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, render

T = TypeVar("T")

_HITS_A_QUERY = 40

PROMPTS = Path(__file__).parent / "prompts"
UNITS: dict[By, str] = {"document": "document", "row": "table row"}
OTHER = "(other)"

# Past this, searching costs less than reading everything, and answers are less often lost in the middle.
MOST_READ = 16_000
MOST_READ_TO_ROUTE = 1500
_ALLOWANCES = {"extracted": 250, "judged": 150, "written": 800}
_PROBLEMS_ROOM = 300


def by_relevance(passages: Sequence[Passage], queries: Sequence[str], settings: Settings) -> list[Passage]:
    """The passages that the queries find, each query's best in turn."""
    index = PassageSet(passages, settings)
    rounds = zip_longest(*(index.search(query, _HITS_A_QUERY) for query in queries))
    return list({hit.passage.id: hit.passage for hits in rounds for hit in hits if hit}.values())


def first_reading(
    passages: Sequence[Passage], queries: Sequence[str], budget: int, settings: Settings
) -> list[Passage]:
    """Best first. The opening and the close say what a document is, whatever is asked of it."""
    if tokens_of(passages) <= budget:
        return list(passages)
    found = by_relevance(passages, queries, settings)
    best = len(queries)
    return within([*found[:best], passages[0], *found[best : 2 * best], passages[-1], *found, *passages], budget)


def within(passages: Sequence[Passage], budget: int, *, but: Collection[str] = ()) -> list[Passage]:
    """The first that fit, each once; at least one."""
    chosen: list[Passage] = []
    for passage in {each.id: each for each in passages if each.id not in but}.values():
        budget -= tokens_of([passage])
        if budget < 0 and chosen:
            break
        chosen.append(passage)
    return chosen


def tokens_of(passages: Sequence[Passage]) -> int:
    return sum(estimate_tokens(passage.text) for passage in passages)


def as_text(passages: Sequence[Passage]) -> str:
    """In the document's order, under their headings, with a mark where something was left out."""
    lines: list[str] = []
    before: Passage | None = None
    for passage in sorted(passages, key=lambda each: each.position):
        if passage.position > (before.position + 1 if before else 0):
            lines.append("[…]")
        for depth, heading in enumerate(passage.headings, 1):
            if not (before and before.headings[:depth] == passage.headings[:depth]) and heading != passage.text:
                lines.append(f"{'#' * depth} {heading}")
        lines.append(passage.text)
        before = passage
    return "\n".join(lines)


def spread(items: Sequence[T], count: int) -> list[T]:
    """So many of the items, evenly from the first to the last."""
    if count >= len(items):
        return list(items)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]


class Extracted(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    quote: str | None
    value: str | None


@dataclass(frozen=True)
class Questions:
    gateway: Gateway
    plan: Plan
    by: By
    language: Language

    def budget(self, route: Route | None) -> int:
        """The tokens of an item that one call can read. The rest of the room is for headings and corrections."""
        model = route.model if route else None
        room = self.gateway.room("writer", self._allowance(self.plan.columns, model), model=model)
        return min(MOST_READ, int(0.9 * (room - self.overhead(route) - _PROBLEMS_ROOM)))

    def overhead(self, route: Route | None) -> int:
        return self._prompt(Content("", ()), (), self.plan.columns, route, {}).tokens

    def answers(
        self,
        name: str,
        content: Content,
        shown: Sequence[Passage],
        columns: Sequence[Column],
        route: Route | None,
        problems: Mapping[str, str],
    ) -> dict[str, Any]:
        """The model's entries, by column name."""
        prompt, model = self._prompt(content, shown, columns, route, problems), route.model if route else None
        reply = self.gateway.ask(
            "writer",
            prompt.system,
            prompt.user,
            _row_schema(tuple(columns)),
            step=name,
            max_output_tokens=self._allowance(columns, model),
            model=model,
        )
        return dict(zip((column.name for column in columns), reply.model_dump().values(), strict=True))

    def route_for(self, name: str, content: Content, shown: Sequence[Passage]) -> str:
        prompt = self.routing_prompt(content, shown)
        schema = _kind_schema(tuple(route.name for route in self.plan.routes))
        reply = self.gateway.ask("grader", prompt.system, prompt.user, schema, step=name, max_output_tokens=100)
        return str(reply.model_dump()["kind"])

    def routing_prompt(self, content: Content, shown: Sequence[Passage]) -> Prompt:
        values = {"instruction": self.plan.instruction, "routes": self.plan.routes, "other": OTHER}
        return render(PROMPTS / "route.j2", unit=UNITS[self.by], name=content.name, text=as_text(shown), **values)

    def _allowance(self, columns: Sequence[Column], model: str | None) -> int:
        wanted = sum(_ALLOWANCES[column.kind] for column in columns)
        return min(wanted, self.gateway.room("writer", 0, model=model) // 3)

    def _prompt(
        self,
        content: Content,
        shown: Sequence[Passage],
        columns: Sequence[Column],
        route: Route | None,
        problems: Mapping[str, str],
    ) -> Prompt:
        keyed = _keyed(columns)
        return render(
            PROMPTS / "item.j2",
            unit=UNITS[self.by],
            language=LANGUAGE_NAMES[self.language],
            instruction=self.plan.instruction,
            guidance=self.plan.guidance,
            route=route,
            columns=keyed,
            kinds={column.kind for column in columns},
            open_verdicts=any(column.kind == "judged" and not column.choices for column in columns),
            name=content.name,
            text=as_text(shown),
            partial=len(shown) < len(content.passages),
            problems={key: problems[column.name] for key, column in keyed.items() if column.name in problems},
            ballot=max(ballots.get(), default=1),
        )


def _keyed(columns: Sequence[Column]) -> dict[str, Column]:
    """Under keys that any provider takes, and that still tell a model what they are."""
    keyed: dict[str, Column] = {}
    for number, column in enumerate(columns, 1):
        key = "_".join(word for word in words(column.name) if word.isascii())[:40]
        while not key or key in keyed:
            key += f"_{number}" if key else f"column_{number}"
        keyed[key] = column
    return keyed


@lru_cache(maxsize=256)
def _row_schema(columns: tuple[Column, ...]) -> type[BaseModel]:
    def entry(number: int, column: Column) -> Any:
        if column.kind == "judged":
            verdict: Any = Literal[column.choices] if column.choices else str
            return create_model(f"Verdict{number}", reason=str, value=verdict)
        return Extracted if column.kind == "extracted" else str

    fields: dict[str, Any] = {
        f"entry_{number}": (entry(number, column), Field(alias=key))
        for number, (key, column) in enumerate(_keyed(columns).items(), 1)
    }
    return create_model("Row", **fields)


@lru_cache(maxsize=16)
def _kind_schema(names: tuple[str, ...]) -> type[BaseModel]:
    kind: Any = Literal[(*names, OTHER)]
    return create_model("Kind", kind=kind)
