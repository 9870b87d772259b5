"""The shapes of the model's replies. A source's id is an enum, so a writer cannot cite what it was not shown."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from rumbo.workflows.judging import lacks_schema
from rumbo.workflows.prompts import clipped, one_of

Title = Annotated[str, Field(min_length=1, max_length=200)]
Cell = Annotated[str, Field(max_length=300)]
Text = Annotated[str, Field(max_length=2000)]

_QUERY: Any = clipped(str, 200)
_QUERIES = clipped(list[_QUERY], 8)
_PURPOSE = clipped(str, 600)


class Ready(BaseModel):
    ready: bool


SectionPlan = create_model(
    "SectionPlan",
    title=Title,
    description=_PURPOSE,
    queries=_QUERIES,
)


def plan_schema(most: int) -> type[BaseModel]:
    return create_model("ReportPlan", title=Title, sections=_list(SectionPlan, most + 4, 1))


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


def text_schema(ids: Sequence[str], *, is_small: bool, table: bool, research: bool) -> type[BaseModel]:
    """A small model must cite for every sentence: allowed to infer, it never cites at all."""
    paragraphs, sentences = (2, 4) if is_small else (10, 12)
    id = _source_id(ids)
    paragraph = _list(_sentence(id, must_cite=is_small), sentences, 1)
    fields: dict[str, Any] = {"paragraphs": _list(paragraph, paragraphs, 0 if research else 1)}
    if table:
        row = create_model("Row", sources=_list(id, 3, 1), cells=_list(Cell, 6, 2))
        fields["table"] = create_model("Table", caption=Cell, columns=_list(Cell, 6, 2), rows=_list(row, 24)) | None
    if research:
        fields["unanswered"] = lacks_schema()
    return create_model("SectionText", **fields)


def mending_schema(ids: Sequence[str], names: Sequence[str]) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(names, _sentence(_source_id(ids)))
    return create_model("Rewrites", **fields)


def _sentence(id: Any, must_cite: bool = False) -> type[BaseModel]:
    return create_model("Sentence", sources=_list(id, 4, 1) if must_cite else clipped(list[id], 4), text=Text)


def _source_id(ids: Sequence[str]) -> Any:
    return one_of("SourceId", ids or ["none"])


def _list(item: Any, most: int, fewest: int = 0) -> Any:
    return Annotated[list[item], Field(min_length=fewest or None, max_length=most)]
