"""Writes a report to a file, in the format that its suffix names."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

from rumbo.atomic_write import save_file, unwritable
from rumbo.errors import RumboError
from rumbo.paths import typed_path
from rumbo.report.structure import Report

SUFFIXES = (".md", ".html", ".pdf", ".docx", ".xlsx", ".json")


def check_destination(path: str | Path, suffixes: Sequence[str] = SUFFIXES) -> Path:
    """The absolute path, once it is known that a report can be written there. Leaves nothing behind."""
    destination = typed_path(path)
    try:
        _check_name(destination, suffixes)
        if destination.exists():
            destination.open("ab").close()
        TemporaryFile(dir=destination.resolve().parent).close()
    except (OSError, ValueError) as error:
        raise unwritable(destination, error) from error
    return destination


def write_report(report: Report, path: Path) -> None:
    destination = check_destination(path)
    save_file(destination, _render(report, destination.suffix.lower()))


def _render(report: Report, suffix: str) -> bytes:
    match suffix:
        case ".md":
            from rumbo.report.markdown import render_markdown

            return render_markdown(report).encode()
        case ".html":
            from rumbo.report.html import render_html

            return render_html(report).encode()
        case ".pdf":
            from rumbo.report.pdf import render_pdf

            return render_pdf(report)
        case ".docx":
            from rumbo.report.word import render_word

            return render_word(report)
        case ".xlsx":
            from rumbo.report.workbook import render_workbook

            return render_workbook(report)
        case _:
            import msgspec.json

            from rumbo.report.characters import encodable, rewrite

            return msgspec.json.format(msgspec.json.encode(rewrite(report, encodable))) + b"\n"


def _check_name(path: Path, suffixes: Sequence[str]) -> None:
    if path.exists() and not path.is_file():
        raise RumboError(
            "bad_destination",
            f"“{path}” is {'a folder' if path.is_dir() else 'not an ordinary file'}. "
            "Give the name of a file, such as report.html.",
            f"«{path}» {'es una carpeta' if path.is_dir() else 'no es un archivo corriente'}. "
            "Indica el nombre de un archivo, como informe.html.",
        )
    if path.suffix.lower() not in suffixes:
        others, last = ", ".join(suffixes[:-1]), suffixes[-1]
        raise RumboError(
            "unknown_format",
            f"“{path.name}” does not name a report format. End it in {others} or {last}.",
            f"«{path.name}» no indica un formato de informe. Haz que termine en {others} o {last}.",
        )
