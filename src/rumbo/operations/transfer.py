"""Importing and exporting a project as a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rumbo.operations.declaration import About, Effect, operation
from rumbo.operations.overwriting import Overwrite, replacing
from rumbo.operations.project_access import looking
from rumbo.operations.project_editing import editing
from rumbo.operations.project_options import InProject, Yes
from rumbo.operations.project_results import Notice, Outcome
from rumbo.operations.workspace import Workspace
from rumbo.paths import typed_path

_SUFFIXES = ".json, .csv, .xlsx, .xml (Microsoft Project), .ics"
File = Annotated[str | Path, About(f"A file: {_SUFFIXES}", f"Un archivo: {_SUFFIXES}", metavar="FILE")]


@dataclass(frozen=True)
class Exported:
    path: str
    people: int
    tasks: int
    events: int
    warnings: list[Notice]


@operation(
    "import",
    Effect.WRITES,
    "Import people, tasks and events. The same file again changes nothing.",
    "Importa personas, tareas y eventos. Repetir el mismo archivo no cambia nada.",
)
def import_file(app: Workspace, path: File, *, project: InProject = None, yes: Yes = True) -> Outcome:
    """Imports a file. From Python it applies at once; `yes=False` raises the preview instead."""
    from rumbo.exchange.formats import is_calendar, read_project
    from rumbo.exchange.history import History
    from rumbo.exchange.importing import merge
    from rumbo.sources.uploads import own_name

    file = typed_path(path)
    if is_calendar(file):
        return _import_calendar(app, file, project, yes)
    contents, left_out = read_project(file, app.settings.country)
    with editing(app, "import", yes=yes, force=True) as edit:
        remarks = merge(edit.state, contents, own_name(str(file)), edit.project_or_new(project), History(app.db))
        for message in (*left_out, *remarks):
            edit.warn("import", None, message.en, message.es)
        return edit.conclude(always_ask=True)


@operation("export", Effect.WRITES, "Export people, tasks and events.", "Exporta personas, tareas y eventos.")
def export_file(app: Workspace, path: File, *, project: InProject = None, yes: Overwrite = False) -> Exported:
    from rumbo.exchange.formats import is_calendar, require_writable_format

    file = typed_path(path)
    require_writable_format(file)
    with replacing(app, file, yes):
        return (_export_calendar if is_calendar(file) else _export_project)(app, file, project)


def _export_project(app: Workspace, file: Path, project: str | None) -> Exported:
    from rumbo.exchange.exporting import gather
    from rumbo.exchange.formats import write_project

    with looking(app) as look:
        contents, left_out = gather(look.state, look.project(project))
    left_out += write_project(contents, file)
    warnings = [Notice("export", None, str(message)) for message in left_out]
    return Exported(str(file), len(contents.people), len(contents.tasks), len(contents.events), warnings)


def _import_calendar(app: Workspace, file: Path, project: str | None, yes: bool) -> Outcome:
    from rumbo.exchange.formats import read_file
    from rumbo.exchange.ical.entries import UNREMARKABLE
    from rumbo.exchange.ical.importing import merge_calendar
    from rumbo.exchange.ical.properties import parse

    calendar = read_file(file, parse)
    with editing(app, "import", yes=yes, force=True) as edit:
        edit.unremarkable = UNREMARKABLE
        for message in merge_calendar(edit.state, calendar, edit.project_or_new(project)):
            edit.warn("import", None, message.en, message.es)
        return edit.conclude(always_ask=True)


def _export_calendar(app: Workspace, file: Path, project: str | None) -> Exported:
    from rumbo.exchange.ical.exporting import write_calendar
    from rumbo.saving import save_file

    with looking(app) as look:
        written = write_calendar(look.state, look.project(project))
    save_file(file, written.data)
    warnings = [Notice("export", None, str(message)) for message in written.left_out]
    return Exported(str(file), written.people, written.tasks, written.events, warnings)
