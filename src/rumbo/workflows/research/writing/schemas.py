"""The shapes of the replies that a model gives in JSON."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from rumbo.workflows.prompts import clipped, one_of

Title = Annotated[str, Field(min_length=1, max_length=200)]

_QUERY: Any = clipped(str, 200)
_QUERIES = clipped(list[_QUERY], 8)
_LINE: Any = clipped(str, 400)
_PURPOSE = clipped(str, 900)


class Ready(BaseModel):
    ready: bool


SectionPlan = create_model("SectionPlan", title=Title, description=_PURPOSE, research=(bool, True), queries=_QUERIES)

Review = create_model("Review", missing=clipped(list[_LINE], 3))


def plan_schema(most: int) -> type[BaseModel]:
    lines: Any = (clipped(list[_LINE], 15), Field(default_factory=list))
    sections = _list(SectionPlan, most + 4, 1)
    return create_model("ReportPlan", title=Title, points=lines, facts=lines, assumptions=lines, sections=sections)


def public_queries_schema(names: Sequence[str], count: int) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(names, clipped(list[_QUERY], count))
    return create_model("WebQueries", **fields)


def revision_schema(ids: Sequence[str]) -> type[BaseModel]:
    id = one_of("SectionId", ids)
    rewrite = create_model("Rewrite", section=id, title=Title, instruction=_PURPOSE, queries=_QUERIES)
    return create_model(
        "Revision",
        rewrite=_list(rewrite, len(ids)),
        remove=_list(id, len(ids)),
        add=_list(SectionPlan, 5),
    )


def _list(item: Any, most: int, fewest: int = 0) -> Any:
    return Annotated[list[item], Field(min_length=fewest or None, max_length=most)]
