"""The page of a PDF that a run's report cites."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rumbo.errors import RumboError
from rumbo.files.refusals import MAX_FILE_BYTES, RefusedError, parsing
from rumbo.language.words import words
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.results import describe_run, runs_of
from rumbo.progress import ignore
from rumbo.report.marks import pages_of
from rumbo.sources.document import OCR_MARK
from rumbo.sources.uploads import is_upload, on_disk, own_name
from rumbo.workflows.research.edition import answers_of

MOST_QUOTES = 20


def cited_page(workspace: Workspace, run: str, passage_id: str, quotes: Sequence[str], value: str) -> bytes:
    """As a PNG. Only a page that the report cites can be had, and only while it still has the cited words."""
    from rumbo.sources.ocr import INSTALL, Ocr, is_installed
    from rumbo.sources.readers.pdf.picture import highlighted_page

    record = runs_of(workspace).find(run)
    report = describe_run(workspace, record).report
    texts = [report, *answers_of(workspace.db, record.id)] if report else []
    cited = {each.passage for text in texts for each in text.citations()}
    passage = next((each for text in texts for each in text.passages if each.id == passage_id), None)
    if passage is None or passage.id not in cited or passage.is_from_web or not pages_of(passage.locator):
        raise RumboError("not_found", "This report cites no such page.", "Este informe no cita esa página.")
    name = Path(passage.source).name
    said = " ".join(words(passage.text))
    quoted = [each for each in quotes[:MOST_QUOTES] if words(each) and " ".join(words(each)) in said]
    data = _content(workspace, passage.source, record.request.get("docs", ()))
    if data is None:
        raise RumboError(
            "not_found",
            f"The page cannot be shown: {name} is no longer where it was read.",
            f"No se puede mostrar la página: {name} ya no está donde se leyó.",
        )
    ocr = Ocr.of(workspace.settings, ignore) if passage.locator.endswith(OCR_MARK) else None
    if ocr and not is_installed():
        raise RumboError("not_found", INSTALL.en, INSTALL.es)
    with suppress(RefusedError), parsing(".pdf"):
        if picture := highlighted_page(data, pages_of(passage.locator), passage.text, quoted, value, ocr):
            return picture
    raise RumboError(
        "stale",
        f"{name} has changed since it was read: these words are no longer on {passage.locator}.",
        f"{name} ha cambiado desde que se leyó: estas palabras ya no están en {passage.locator}.",
    )


def _content(workspace: Workspace, source: str, docs: Sequence[str]) -> bytes | None:
    """A source that is not an absolute path is the name of one of the run's uploaded files."""
    with suppress(OSError, RumboError):
        files = [Path(source)]
        if not files[0].is_absolute():
            copies = on_disk(workspace.settings, [*filter(is_upload, docs)])
            files = [Path(each) for each in copies if own_name(str(each)) == source]
        if files and files[0].is_file() and files[0].stat().st_size <= MAX_FILE_BYTES:
            return files[0].read_bytes()
    return None
