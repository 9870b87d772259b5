"""The options that several of the project's operations share."""

from typing import Annotated, TypeVar

from rumbo.operations.core.declaration import About

Yes = Annotated[bool, About("Apply without asking", "Aplica sin preguntar")]
Force = Annotated[bool, About("Go ahead despite a guard, with a warning", "Sigue adelante pese a un aviso")]
InProject = Annotated[str | None, About("The project", "El proyecto", metavar="NAME")]
Description = Annotated[str | None, About("Description", "Descripción")]
Limit = Annotated[int | None, About("At most this many", "Como mucho, estas")]
Offset = Annotated[int, About("Skip this many", "Salta estas")]
T = TypeVar("T")


def part_of(items: list[T], offset: int, limit: int | None) -> list[T]:
    return items[max(offset, 0) :][: None if limit is None else max(limit, 0)]
