"""Showing a folder's contents, and what was read of a document."""

from rumbo.cli.screen import Screen
from rumbo.cli.views.find import conduct, short_path
from rumbo.messages import say
from rumbo.operations.documents.reading import Reading
from rumbo.sources.passage import DocumentInfo

__all__ = ["conduct", "documents", "read"]


def documents(found: list[DocumentInfo], screen: Screen) -> None:
    for each in found:
        screen.line((short_path(each.source), "bold"), (_details(each), "cyan"))
        screen.line(each.title, indent=3)


def read(reading: Reading, screen: Screen) -> None:
    screen.line((reading.title, "bold"))
    screen.line((short_path(reading.source) + _details(reading), "cyan"))
    screen.line()
    for entry in reading.outline:
        screen.line(entry.title, (entry.place, "cyan"), indent=2 * (entry.level - 1))
    for line in reading.text.splitlines():
        screen.line((line, "bold" if line.startswith("#") else ""))
    if not reading.outline and not reading.text:
        screen.line(say("It has no headings.", "No tiene encabezados."))
    if reading.part:
        screen.note(say(f"Part {reading.part} of {reading.parts}.", f"Parte {reading.part} de {reading.parts}."))


def _details(document: DocumentInfo | Reading) -> str:
    count = document.pages
    pages = "" if not count else say("1 page", "1 página") if count == 1 else say(f"{count} pages", f"{count} páginas")
    return "".join(f" · {each}" for each in (document.date, document.status, pages) if each)
