"""Searching the user's documents, listing them, and reading one's outline, pages or sections."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from rumbo.errors import RumboError
from rumbo.messages import Message, say
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.progress import Progress
from rumbo.sources.passage import DocumentInfo, OutlineEntry, Passage

if TYPE_CHECKING:
    from rumbo.sources.library import Library

T = TypeVar("T")

WARNING = "warning"
"""How the strand of a `Progress` begins when it carries something that the user should know."""


@dataclass(frozen=True, slots=True)
class NotRead:
    source: str
    message: str


class FromDocuments(list[T]):
    """A list that also names the files, or parts of them, that could not be read."""

    def __init__(self, items: Iterable[T], library: "Library") -> None:
        super().__init__(items)
        self.unreadable = [NotRead(each.source, str(each.reason)) for each in library.unreadable]


@operation(
    "find",
    Effect.READS,
    "Find the passages of your documents that best answer a question.",
    "Busca los pasajes de tus documentos que mejor responden a una pregunta.",
    key="passages",
    role="member",
    post_only=True,
    tool=ToolPolicy(
        "searching the documents for",
        "buscando en los documentos",
        small="query docs",
        outside_text="found",
        on_documents=True,
        default_documents=True,
    ),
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
) -> FromDocuments[Passage]:
    paths = several(docs)
    _check(query, limit)
    library = open_library(workspace, paths, by_meaning=True)
    if advice := library.language_advice(query):
        workspace.on_progress(Progress(f"{WARNING} language", say("Language", "Idioma"), advice, finished=True))
    hits = library.search(query, limit, usable_sources(workspace, library, paths))
    return FromDocuments((hit.passage for hit in hits), library)


def open_library(
    workspace: Workspace, paths: Sequence[str], *, needs_one: bool = False, by_meaning: bool = False
) -> "Library":
    """Names each document that could not be read. With `needs_one`, having none is an error."""
    from rumbo.sources.library import Library

    if not paths:
        raise RumboError(
            "docs_not_found",
            "There is nowhere to search. Name a file or folder with --docs.",
            "No hay dónde buscar. Indica un archivo o una carpeta con --docs.",
        )
    library = Library.open(workspace.settings, paths, workspace.on_progress, by_meaning=by_meaning)
    warnings = [(each.source, each.reason) for each in library.unreadable]
    if not library.documents:
        where = ", ".join(paths)
        nothing = Message(f"There is no readable document in {where}.", f"No hay ningún documento legible en {where}.")
        warnings.append((where, nothing))
        if needs_one:
            raise RumboError("docs_unreadable", warnings[0][1].en, warnings[0][1].es)
    for number, (label, text) in enumerate(warnings):
        workspace.on_progress(Progress(f"{WARNING} {number}", label, text, finished=True))
    return library


def usable_sources(workspace: Workspace, library: "Library", paths: Sequence[str]) -> set[str] | None:
    """For a model, the documents less Rumbo's own reports, unless those were named or are all there is. Else None."""
    if not workspace.for_model:
        return None
    from rumbo.workflows.shared.exports import exported_files

    sources = {each.source for each in library.contents()}
    reports = sources & exported_files(workspace.db) - set(paths)
    return sources - reports if reports and reports != sources else None


def _check(query: str, limit: int) -> None:
    if not query.strip():
        raise RumboError(
            "empty_query",
            "The query is empty. Write a question or a few words.",
            "La consulta está vacía. Escribe una pregunta o unas palabras.",
        )
    if limit < 1:
        raise RumboError(
            "bad_limit",
            f"The limit must be 1 or more, not {limit}.",
            f"El límite debe ser 1 o más, no {limit}.",
        )


@dataclass(frozen=True, slots=True)
class Reading:
    """It has either the `outline` or the `text`. `parts` counts the parts that the text makes, if one was asked for."""

    source: str
    title: str
    date: str | None
    status: str
    pages: int | None
    outline: list[OutlineEntry]
    text: str = ""
    part: int | None = None
    parts: int | None = None


@operation(
    "documents",
    Effect.READS,
    "List your documents, with their titles, dates and pages.",
    "Enumera tus documentos, con su título, su fecha y sus páginas.",
    key="documents",
    role="member",
    post_only=True,
    tool=ToolPolicy(
        "listing the documents",
        "consultando los documentos",
        outside_text="found",
        on_documents=True,
        default_documents=True,
    ),
)
def documents(
    workspace: Workspace,
    *,
    docs: Annotated[
        Sequence[str | Path] | str | Path,
        About("A file or folder; repeatable", "Archivo o carpeta; repetible", metavar="PATH"),
    ],
) -> FromDocuments[DocumentInfo]:
    paths = several(docs)
    library = open_library(workspace, paths)
    usable = usable_sources(workspace, library, paths)
    return FromDocuments((each for each in library.contents() if usable is None or each.source in usable), library)


@operation(
    "read",
    Effect.READS,
    "Read a document's outline, some pages, a section, or all of it.",
    "Lee el índice de un documento, unas páginas, una sección o todo él.",
    role="member",
    post_only=True,
    tool=ToolPolicy("reading", "leyendo", on_documents=True, every_parameter=True),
)
def read(
    workspace: Workspace,
    file: Annotated[str | Path, About("Its path", "Su ruta", metavar="FILE")],
    *,
    outline: Annotated[bool, About("Only its headings", "Solo sus encabezados")] = False,
    pages: Annotated[str | int | None, About("Pages or slides: 3-5", "Páginas o diapositivas: 3-5")] = None,
    section: Annotated[
        str | None, About("A heading, or its first words", "Un encabezado o sus primeras palabras", metavar="TITLE")
    ] = None,
    document: Annotated[
        str | None,
        About("Which one, in a folder or an upload", "Cuál, en una carpeta o una subida", metavar="NAME"),
    ] = None,
    part: Annotated[
        int | None, About("Only this part of a long text, from 1", "Solo esta parte de un texto largo, desde 1")
    ] = None,
) -> Reading:
    from rumbo.sources.outline import as_text, in_pieces, in_section, on_pages, outline_of

    library = open_library(workspace, [str(file)], needs_one=True)
    found = _chosen(library, document)
    passages = library.passages_of(found.source)
    if section is not None:
        passages = in_section(passages, section)
    if pages is not None:
        passages = on_pages(passages, str(pages))
    about = found.source, found.title, found.date, found.status, found.pages
    if outline:
        return Reading(*about, outline_of(passages))
    if part is None:
        return Reading(*about, [], as_text(passages))
    pieces = in_pieces(passages)
    if not 1 <= part <= len(pieces):
        raise RumboError(
            "bad_part",
            f"There is no part {part}. Ask for one from 1 to {len(pieces)}.",
            f"No hay parte {part}. Pide una de la 1 a la {len(pieces)}.",
        )
    return Reading(*about, [], as_text(pieces[part - 1]), part, len(pieces))


def _chosen(library: "Library", name: str | None) -> DocumentInfo:
    contents = {each.source: each for each in library.contents()}
    if name is None and len(contents) > 1:
        raise RumboError(
            "unknown_document",
            f"There are {len(contents)} documents there. Give one file, or choose one with --document.",
            f"Ahí hay {len(contents)} documentos. Indica un solo archivo o elige uno con --document.",
        )
    return contents[library.source_called(name)] if name else next(iter(contents.values()))
