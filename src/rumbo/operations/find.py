"""Searching the user's documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.operations.arguments import several
from rumbo.operations.declaration import About, Effect, operation
from rumbo.operations.workspace import Workspace
from rumbo.progress import Progress
from rumbo.sources.passage import Passage

WARNING = "warning"
"""How the strand of a `Progress` begins when it carries something that the user should know."""


@operation(
    "find",
    Effect.READS,
    "Find the passages of your documents that best answer a question.",
    "Busca los pasajes de tus documentos que mejor responden a una pregunta.",
    key="passages",
)
def find(
    workspace: Workspace,
    query: Annotated[str, About("A question, or a few words", "Una pregunta o unas palabras")],
    *,
    docs: Annotated[
        Sequence[str | Path] | str | Path,
        About(
            "A file or folder to search; repeatable",
            "Archivo o carpeta donde buscar; repetible",
            metavar="PATH",
        ),
    ],
    limit: Annotated[int, About("How many passages (5 by default)", "Cuántos pasajes (5 por defecto)")] = 5,
) -> list[Passage]:
    from rumbo.sources.library import Library

    paths = several(docs)
    _check(query, paths, limit)
    library = Library.open(workspace.settings, paths, workspace.on_progress)
    warnings = [(each.source, each.reason) for each in library.unreadable]
    if not library.documents:
        where = ", ".join(paths)
        nothing = Message(f"There is no readable document in {where}.", f"No hay ningún documento legible en {where}.")
        warnings.append((where, nothing))
    if advice := library.language_advice(query):
        warnings.append((say("Language", "Idioma"), advice))
    for number, (label, text) in enumerate(warnings):
        workspace.on_progress(Progress(f"{WARNING} {number}", label, text, finished=True))
    return [hit.passage for hit in library.search(query, limit)]


def _check(query: str, paths: Sequence[str], limit: int) -> None:
    if not query.strip():
        raise RumboError(
            "empty_query",
            "The query is empty. Write a question or a few words.",
            "La consulta está vacía. Escribe una pregunta o unas palabras.",
        )
    if not paths:
        raise RumboError(
            "docs_not_found",
            "There is nowhere to search. Name a file or folder with --docs.",
            "No hay dónde buscar. Indica un archivo o una carpeta con --docs.",
        )
    if limit < 1:
        raise RumboError(
            "bad_limit",
            f"The limit must be 1 or more, not {limit}.",
            f"El límite debe ser 1 o más, no {limit}.",
        )
