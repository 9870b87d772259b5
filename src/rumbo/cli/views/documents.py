"""Search results, a folder's documents and one document's text in the terminal."""

import re
from pathlib import Path
from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.operations.documents.reading import WARNING, Reading
from rumbo.progress import Progress
from rumbo.sources.passage import DocumentInfo, Passage


def execute(call: Call) -> Any:
    """Keeps warnings out of the progress display, which vanishes when the work ends."""
    warnings: list[Progress] = []

    def listen(progress: Progress) -> None:
        (warnings.append if progress.strand.startswith(WARNING) else call.screen.progress)(progress)

    call.workspace.on_progress = listen
    result = call.run()
    for warning in warnings:
        # A reason gives the file's name only, which several subfolders may share.
        named = re.compile(f"(?<=[“«]){re.escape(Path(warning.label).name)}(?=[”»])")
        call.screen.warn(short_path(warning.label).join(named.split(str(warning.stage), maxsplit=1)))
    return result


def find(passages: list[Passage], screen: Screen) -> None:
    if not passages:
        screen.line(say("No passage matches. Try other words.", "Ningún pasaje coincide. Prueba con otras palabras."))
    for number, passage in enumerate(passages, 1):
        if number > 1:
            screen.line()
        place = "".join(f" · {each}" for each in (passage.locator, passage.status) if each)
        screen.line((f"{number}. {short_path(passage.source)}", "bold"), (place, "cyan"))
        for line in passage.text.split("\n"):
            screen.line(line, indent=3)


def short_path(source: str) -> str:
    path = Path(source)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source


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
