"""The questions that a model is asked about one item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from rumbo.language.words import words
from rumbo.messages import Language
from rumbo.models.gateway import Gateway
from rumbo.sources.passage import Passage
from rumbo.workflows.batch.choosing import as_text
from rumbo.workflows.batch.items import Content
from rumbo.workflows.batch.plan import By, Column, Plan, Route
from rumbo.workflows.patterns.parallelising import ballots
from rumbo.workflows.prompts import LANGUAGE_NAMES, Prompt, render

PROMPTS = Path(__file__).parent / "prompts"
UNITS: dict[By, str] = {"document": "document", "row": "table row"}
OTHER = "(other)"

# Past this, searching costs less than reading everything, and answers are less often lost in the middle.
MOST_READ = 16_000
MOST_READ_TO_ROUTE = 1500
_ALLOWANCES = {"extracted": 250, "judged": 150, "written": 800}
_PROBLEMS_ROOM = 300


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
