"""Walking the user's documents: what a folder holds, a document's outline, and its pages or sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rumbo.errors import RumboError
from rumbo.operations.core.arguments import several
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.find import FromDocuments, open_library, usable_sources
from rumbo.sources.passage import DocumentInfo, OutlineEntry

if TYPE_CHECKING:
    from rumbo.sources.library import Library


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
